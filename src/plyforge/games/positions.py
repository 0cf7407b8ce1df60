"""Making a position, and counting from it."""

from __future__ import annotations

import random
from collections.abc import Iterable
from typing import Any

from plyforge.errors import PositionError
from plyforge.game import perft as counting
from plyforge.game.facts import random_move
from plyforge.game.game import Game, pack
from plyforge.game.loading import compile_game
from plyforge.game.options import values_of
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE
from plyforge.games import GameLike, load_rules


def _start_of(source: GameLike | Position | Game) -> Position:
    if isinstance(source, Position):
        return source
    if not isinstance(source, Game):
        return Position(load_rules(source))
    try:
        return Position(compile_game(type(source)), pack(source))
    except OverflowError as error:
        raise PositionError(f"This {type(source).__name__} is no position: {error}.") from None


def position(game: GameLike | Position | Game, text: str | None = None, moves: str | Iterable[str] = "") -> Position:
    """The game's start or the position in `text`, after `moves`: their names, or text with commas or spaces.

    An instance of a game's class stands for the position that it now holds.
    """
    start = _start_of(game)
    if text is not None:
        start = Position.parse(start.rules, text)
    return start.after_text(moves) if moves and isinstance(moves, str) else start.after(*moves)


def after_random_moves(rules: Rules, plies: int, generator: random.Random) -> Position:
    """From the start, or fewer if the game ends."""
    end = Position(rules)
    while end.ply < plies and not end.over:
        end = end.play(random_move(rules, end.state, list(end.codes), generator))
    return end


def turn_of(shown: Position) -> int | str:
    return "chance" if shown.turn == CHANCE else shown.turn


def show(start: GameLike | Position) -> dict[str, Any]:
    """A position as plain data: `position`, `turn`, `moves`, `over`, `result` and `options`."""
    shown = position(start)
    ending = {"over": shown.over, "result": shown.result, "options": values_of(shown.rules.game)}
    return {"position": shown.text, "turn": turn_of(shown), "moves": shown.moves, **ending}


def perft(start: GameLike | Position, depth: int) -> counting.Perft:
    """How many lines of so many plies there are. Draw rules are ignored, and a chance outcome is a ply."""
    return counting.perft(position(start), depth)
