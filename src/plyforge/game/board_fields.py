"""What a class's fields and first moves show about its board: cells, a floor to drop to, pits, and pawns."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from plyforge.game import uncompiled
from plyforge.game.game import Game, fields_of, pack, unpack
from plyforge.game.move_codes import move_of
from plyforge.game.turns import CHANCE, players_of

LONGEST_ROW = 16

F = TypeVar("F", bound=Callable[..., Any])


def _once(function: F) -> F:
    """For each game's class, which type checkers do not take for hashable."""
    return cast(F, functools.cache(function))


class Grid(NamedTuple):
    """A field of cells, laid out in rows."""

    field: str
    rows: int
    columns: int
    layer_rows: int  # a board of three dimensions is drawn a layer at a time


@_once
def grids_of(game: type[Game]) -> tuple[Grid, ...]:
    grids = []
    for name, field in fields_of(game).items():
        if field.kinds:
            columns = field.shape[-1]
            side = math.isqrt(field.count)
            if len(field.shape) == 1:
                columns = side if side > 2 and side * side == field.count else min(columns, LONGEST_ROW)
            rows = -(-field.count // columns)
            grids.append(Grid(name, rows, columns, field.shape[-2] if len(field.shape) > 2 else rows))
    return tuple(grids)


def cell_values(game: Game) -> Any:
    """Every cell of every board, in one row."""
    return np.concatenate([np.asarray(getattr(game, grid.field)).ravel() for grid in grids_of(type(game))])


def _children(game: Game) -> dict[int, Game]:
    """By move, at a decision."""
    cls = type(game)
    moves = [] if game.turn == CHANCE else uncompiled.moves_of(cls, pack(game))
    return {move: unpack(cls, uncompiled.after(cls, pack(game), move)) for move in moves}


@_once
def floor_row(cls: type[Game]) -> int | None:
    """The row on which pieces land, if the game begins by dropping one into any column of its only board."""
    grids = grids_of(cls)
    start = cls()
    if len(grids) != 1 or not 2 < grids[0].rows == grids[0].layer_rows or start.turn == CHANCE:
        return None
    grid = grids[0]
    if cell_values(start).any() or len(uncompiled.moves_of(cls, pack(start))) != grid.columns:
        return None
    children = _children(start).values()
    filled = sorted(at for child in children for at in np.flatnonzero(cell_values(child)))
    edges = (row for row in (0, grid.rows - 1) if filled == list(range(row * grid.columns, (row + 1) * grid.columns)))
    return next(edges, None)


@_once
def spot_names(game: type[Game]) -> tuple[str, ...]:
    """Beside `cell_values`: `row,column`, after the field's name if there are several. Dropping takes a column."""
    grids = grids_of(game)
    names = []
    for grid in grids:
        for place in np.ndindex(fields_of(game)[grid.field].shape):
            index = ",".join(map(str, place))
            names.append(f"{grid.field} {index}" if len(grids) > 1 else index)
    if floor_row(game) is not None:
        return tuple(f"column {at % grids[0].columns}" for at in range(len(names)))
    return tuple(names)


class Pits(NamedTuple):
    """A field with a row of counts for each player, where a move is the index of the count that it takes from."""

    field: str
    playable: int  # the rest of a row are stores


@_once
def pits_of(cls: type[Game]) -> Pits | None:
    rows = [name for name, field in fields_of(cls).items() if len(field.shape) == 2 and field.shape[0] == 2]
    if players_of(cls) != 2 or grids_of(cls) or not rows:
        return None
    start = cls()
    children = {move_of(cls, code): child for code, child in _children(start).items()}
    for name in rows:
        before = np.asarray(getattr(start, name))
        if len(children) > 1 and set(children) <= set(range(before.shape[1])):
            places = {(start.turn, move): child for move, child in children.items()}
            if all(getattr(child, name)[place] < before[place] for place, child in places.items()):
                return Pits(name, max(children) + 1)
    return None


class Pawns(NamedTuple):
    """A field with each player's row and column."""

    field: str
    has_corners: bool  # whether the cells lie between the pawns' squares, as walls do
    across: frozenset[int] = frozenset()  # the kinds of cell that bar the way between two rows
    upright: frozenset[int] = frozenset()


def _bars(cls: type[Game], name: str, kind: int, step: tuple[int, int]) -> bool:
    """Whether a cell of this kind, on a corner of a pawn's square, keeps it from taking a step."""
    game = cls()
    getattr(game, name)[game.turn, 0] = getattr(game, name)[game.turn, 1] = 1
    target = 1 + step[0], 1 + step[1]

    def reaches() -> bool:
        return any(tuple(np.asarray(getattr(child, name))[game.turn]) == target for child in _children(game).values())

    is_open = reaches()
    getattr(game, grids_of(cls)[0].field)[1, 1] = kind
    return is_open and not reaches()


@_once
def pawns_of(cls: type[Game]) -> Pawns | None:
    fields = fields_of(cls)
    pairs = [name for name, field in fields.items() if field.shape == (players_of(cls), 2) and not field.kinds]
    grids = grids_of(cls)
    if not pairs or len(grids) != 1 or len(shape := fields[grids[0].field].shape) != 2 or min(shape) < 2:
        return None
    start = cls()
    for name in pairs:
        squares = np.asarray(getattr(start, name))
        is_on_board = (squares >= 0).all() and (squares <= shape).all()
        if not is_on_board or len(np.unique(squares, axis=0)) < max(len(squares), 2):
            continue
        if any((np.asarray(getattr(child, name)) != squares).any() for child in _children(start).values()):
            if (squares < shape).all():
                return Pawns(name, has_corners=False)
            kinds = range(1, fields[grids[0].field].kinds or 0)
            across, upright = ({kind for kind in kinds if _bars(cls, name, kind, step)} for step in ((1, 0), (0, 1)))
            return Pawns(name, True, frozenset(across), frozenset(upright))
    return None


def pawn_spot(game: Game, pawns: Pawns, player: int) -> str:
    row, column = np.asarray(getattr(game, pawns.field))[player].tolist()
    return f"square {row},{column}" if pawns.has_corners else f"{row},{column}"
