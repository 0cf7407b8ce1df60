"""Measuring a player against the moves on record."""

from __future__ import annotations

import itertools

from plyforge.arena.agreement import Agreement, GameLine, agreement
from plyforge.arena.player import PlayerLike
from plyforge.arena.player import player as player_of
from plyforge.core.errors import PlyforgeError
from plyforge.core.limits import Progress
from plyforge.core.storage import FilePath
from plyforge.games import GameLike, load_rules
from plyforge.games.records import readable


def agree(
    game: GameLike,
    *files: FilePath,
    player: PlayerLike,
    every: int = 1,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Agreement:
    """How often the player would choose the moves of the files' games; or of every so many-th game.

    `alphabeta:depth=1,eval=RUN` measures an evaluator with captures resolved. `every=5` takes the games that
    the method `book` leaves out with `holdout=5`.
    """
    if not isinstance(every, int) or every < 1:
        raise PlyforgeError(f"every must be a whole number, at least 1, not {every}.")
    rules, who = load_rules(game), player_of(player)
    games = (GameLine.to(record.end) for record in itertools.islice(readable(rules, files), every - 1, None, every))
    return agreement(rules, games, who, seed, workers, progress)
