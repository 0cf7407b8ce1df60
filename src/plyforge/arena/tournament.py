"""A tournament: a match for each pairing, all on the same openings."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from plyforge.arena.match import check_games, conditions_of, identity_of, match
from plyforge.arena.openings import Openings, rereadable
from plyforge.arena.result import MatchResult
from plyforge.arena.standings import TournamentResult
from plyforge.errors import PlyforgeError
from plyforge.games import GameLike, load_rules
from plyforge.jit.limits import Progress
from plyforge.players.player import PlayerLike, player
from plyforge.storage.files import FilePath
from plyforge.storage.folder import RESULT_FILE, claimed, write_json

PLOT_FILE = "ratings.png"
MOST_PLAYERS = 64


def match_folders(folder: Path) -> list[Path]:
    """Each is named by its two players' places in the list, from 1."""
    return sorted(folder.glob("[0-9][0-9]-[0-9][0-9]"))


def _check_names(names: list[str]) -> None:
    if not 2 <= len(names) <= MOST_PLAYERS:
        raise PlyforgeError(f"A tournament takes from 2 to {MOST_PLAYERS} players, not {len(names)}.")
    if twice := [name for name in names if names.count(name) > 1]:
        raise PlyforgeError(f"{twice[0]} is listed twice. List it once, or give each copy a seed of its own.")


def tournament(
    game: GameLike,
    players: Iterable[PlayerLike],
    games: int = 100,
    *,
    gauntlet: bool = False,
    openings: Openings = None,
    out: FilePath | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: Any = None,
    progress: Progress | None = None,
) -> TournamentResult:
    """Every player meets every other `games` times. In a `gauntlet` only the first meets the rest.

    The folder `out` keeps every game: the same call resumes it, and may add games, or players at the list's end.
    """
    check_games(games)
    entrants = [player(each) for each in ([players] if isinstance(players, str) else players)]
    names = [str(each) for each in entrants]
    rules = load_rules(game)
    openings = rereadable(openings)
    _check_names(names)
    for each in entrants:  # a faulty player should not come to light after hours
        each.start(rules).close()
    pairings = [pairing for pairing in itertools.combinations(range(len(names)), 2) if not (gauntlet and pairing[0])]
    if rules.players > 2:  # each plays among copies of the other
        pairings += [(b, a) for a, b in pairings]
    folder = None if out is None else Path(out).expanduser()
    results: dict[tuple[int, int], MatchResult] = {}

    def report(share: float, words: str) -> None:
        if progress:
            progress((len(results) + share) / len(pairings), f"match {len(results) + 1} of {len(pairings)}, {words}")

    with contextlib.ExitStack() as held:
        if folder:
            recipe = {f"player {place}": identity_of(rules, each) for place, each in enumerate(entrants, 1)}
            files = RESULT_FILE, PLOT_FILE, "01-02"
            held.enter_context(claimed(folder, "tournament", conditions_of(rules, openings, seed) | recipe, files))
        for a, b in pairings:
            results[a, b] = match(
                rules,
                entrants[a],
                entrants[b],
                games,
                openings=openings,
                out=folder and folder / f"{a + 1:02}-{b + 1:02}",
                seed=seed,
                workers=workers,
                cluster=cluster,
                progress=report,
            )
        result = TournamentResult.of(rules.name, names, results, 0 if gauntlet else None)
        if folder:
            write_json(folder / RESULT_FILE, result.as_dict())
            result.plot(folder / PLOT_FILE)
    return result
