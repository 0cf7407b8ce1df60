"""A line of moves as a page shows it: who made each, and what it is called there."""

from __future__ import annotations

import itertools
from typing import Annotated, Any

from pydantic import Field

from plyforge.game import hooks, uncompiled
from plyforge.game.commentary import constant_names, effect_of
from plyforge.game.position import Position
from plyforge.game.steps import steps_of
from plyforge.game.turns import CHANCE
from plyforge.games import built_in_name
from plyforge.games.positions import turn_of
from plyforge.games.record_files import written_moves
from plyforge.geometry.layouts import layout_of
from plyforge.web import limits
from plyforge.web.players import RequestBody, ShortText


class Line(RequestBody):
    """A game's start, or the position in `position`, and the moves that follow it."""

    game: ShortText
    position: Annotated[str, Field(max_length=limits.TEXT)] | None = None
    moves: Annotated[list[ShortText], Field(max_length=limits.PLIES)] = []


def _explained(before: Position, code: int, name: str) -> str:
    """A bare number says nothing to someone who has not read the code, unless it is a place on the board."""
    if steps_of(before, code):
        return name
    if constant := constant_names(before).get(code):
        return constant
    effect = effect_of(before.play(code))
    return f"{name} ({effect})" if effect else name


def labels_of(start: Position, codes: list[int] | tuple[int, ...]) -> list[str]:
    """Of a line of moves."""
    names = written_moves(start, codes)
    if start.rules.has(hooks.MOVE_NAME):
        return names
    positions = itertools.accumulate(codes, Position.play, initial=start)
    return list(map(_explained, positions, codes, names))


def label_of(before: Position, name: str) -> str:
    return labels_of(before, [before.code_of(name)])[0]


def _owners(line: list[Position]) -> list[int]:
    """Whose turn each position belongs to. Unless the game tells who rolls, a roll goes with the move beside it."""
    rules = line[0].rules
    roller = layout_of(rules).roller
    rolls_first = Position(rules).turn == CHANCE
    owners = []
    nearest = 0
    for position in reversed(line) if rolls_first else line:
        if position.turn != CHANCE:
            nearest = position.turn
        elif rules.has(hooks.NEXT_MOVER):
            nearest = uncompiled.call(position.game, hooks.NEXT_MOVER)
        elif roller:
            nearest = getattr(position.game, roller)
        owners.append(int(nearest) % rules.players)
    return owners[::-1] if rolls_first else owners


def start_text(end: Position) -> str | None:
    """Of a line's first position, unless that is the game's start."""
    start = end.line()[0]
    return None if start.state == end.rules.start else start.text


def line_of(end: Position) -> dict[str, Any]:
    line = end.line()
    start = line[0]
    is_numbered = built_in_name(end.rules.game) in ("chess", "xiangqi")  # their positions count the moves
    return {
        "game": end.rules.name,
        "position": start_text(end),
        "moves": end.history,
        "turns": [turn_of(each) for each in line],
        "owners": _owners(line),
        "labels": labels_of(start, [each.last_code for each in line[1:]]),
        "first_number": int(start.text.split()[-1]) if is_numbered else 1,
    }
