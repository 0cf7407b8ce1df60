"""Making a position, and counting from it."""

from __future__ import annotations

from typing import Any

from plyforge.core import perft as counting
from plyforge.core.game import CHANCE
from plyforge.core.position import Position
from plyforge.games import GameLike, load_rules


def position(game: GameLike | Position, text: str | None = None, moves: str = "") -> Position:
    """The game's start or the position in `text`, after `moves`, which commas or spaces separate."""
    if isinstance(game, Position) and text is None:
        return game.after_text(moves)
    rules = game.rules if isinstance(game, Position) else load_rules(game)
    return (Position(rules) if text is None else Position.parse(rules, text)).after_text(moves)


def show(start: GameLike | Position) -> dict[str, Any]:
    """A position as plain data: `position`, `turn`, `moves`, `over` and `result`."""
    shown = position(start)
    turn = "chance" if shown.turn == CHANCE else shown.turn
    return {"position": shown.text, "turn": turn, "moves": shown.moves, "over": shown.over, "result": shown.result}


def perft(start: GameLike | Position, depth: int) -> counting.Perft:
    """How many lines of so many plies there are. Draw rules are ignored, and a chance outcome is a ply."""
    return counting.perft(position(start), depth)
