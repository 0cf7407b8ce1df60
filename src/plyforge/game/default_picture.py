"""The picture of a game that draws none: its `cells` as boards, or else its text or its numbers."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from plyforge.drawing.picture import BLACK, SQUARE, WHITE, Picture
from plyforge.game import hooks, uncompiled
from plyforge.game.game import Game, fields_of, pack, unpack
from plyforge.game.turns import CHANCE, players_of

EDGE = 36
CAPTION = 44
LONGEST_ROW = 16
WOOD = "#6b4a32"
TILE = "#e6c692"
INK = "#f3e3c8"
BLUE = "#2457b8"
HOLE = "#12306c"
RED = "#e5483d"
YELLOW = "#f7c933"
PALETTE = (BLACK, WHITE, "#c8402f", "#2f6fc1", "#2f8f5b", "#8452b5", "#c96f12", "#137f8a")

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


@_once
def floor_row(cls: type[Game]) -> int | None:
    """The row on which pieces land, if the game begins by dropping one into any column of its only board."""
    grids = grids_of(cls)
    start = cls()
    if len(grids) != 1 or not 2 < grids[0].rows == grids[0].layer_rows or start.turn == CHANCE:
        return None
    grid = grids[0]
    moves = uncompiled.moves_of(cls, pack(start))
    before = cell_values(start)
    if len(moves) != grid.columns or before.any():
        return None
    children = (unpack(cls, uncompiled.after(cls, pack(start), move)) for move in moves)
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


def _small_print(game: Game) -> list[str]:
    """Scores, dice and the like. Longer arrays beside a board mostly follow from it."""
    most = max(players_of(type(game)), 4)
    small = {name: field for name, field in fields_of(type(game)).items() if field.count <= most and not field.kinds}
    values = {name: np.ravel(getattr(game, name)) for name in small if name != "turn" and not small[name].is_bitboard}
    return [f"{name} {' : '.join(map(str, value))}" for name, value in values.items() if value.any()]


def _draw_drops(game: Game, picture: Picture, grid: Grid) -> None:
    picture.colours = (RED, YELLOW)
    height = grid.rows * SQUARE
    picture.frame(grid.columns * SQUARE + EDGE, height + EDGE + CAPTION / 2, BLUE)
    board = cell_values(game).reshape(grid.rows, grid.columns)[:: 1 if floor_row(type(game)) else -1]
    for column in range(grid.columns):
        x = EDGE / 2 + SQUARE * ((grid.columns - 1 - column if picture.flipped else column) + 0.5)
        picture.spot(f"column {column}", x, (height + EDGE) / 2, SQUARE, height)
        picture.text(x, height + EDGE - 2, column, 22, fill="#b9cdf5")
        for row, kind in enumerate(board[:, column].tolist()):
            y = EDGE / 2 + SQUARE * (row + 0.5)
            picture.shape("circle", cx=x, cy=y, r=42, fill=HOLE)
            if kind:
                with picture.piece(f"column {column}", f"piece {kind}", (x, y)):
                    picture.disc((RED, YELLOW, *PALETTE)[(kind - 1) % (2 + len(PALETTE))])
                    picture.ring(29 if kind % 2 else 17)


def _draw_boards(game: Game, picture: Picture, grids: tuple[Grid, ...]) -> None:
    blocks = [(grid, first) for grid in grids for first in range(0, grid.rows, grid.layer_rows)]
    across = math.ceil(math.sqrt(len(blocks))) if grids[0].columns <= 2 * grids[0].layer_rows else 1
    wide = max(grid.columns for grid in grids) * SQUARE + EDGE
    tops = [EDGE]
    for first in range(0, len(blocks), across):
        tops.append(tops[-1] + max(grid.layer_rows for grid, _ in blocks[first : first + across]) * SQUARE + EDGE)
    picture.frame(across * wide + EDGE, tops[-1], WOOD)
    cells = zip(spot_names(type(game)), cell_values(game).tolist(), strict=True)
    for index, (grid, _) in enumerate(blocks):
        field = fields_of(type(game))[grid.field]
        left = EDGE + index % across * wide
        top = tops[index // across]
        if len(grids) > 1:
            picture.text(left, top - EDGE / 2, grid.field, 20, fill=INK, text_anchor="start")
        count = min(grid.layer_rows * grid.columns, field.count)
        for at in range(count):
            (name, kind) = next(cells)
            (row, column) = divmod(count - 1 - at if picture.flipped else at, grid.columns)
            x, y = left + SQUARE * (column + 0.5), top + SQUARE * (row + 0.5)
            picture.shape("rect", x=x - 48, y=y - 48, width=96, height=96, rx=7, fill=TILE)
            picture.spot(name, x, y)
    kinds = max(fields_of(type(game))[grid.field].kinds or 0 for grid in grids)
    for name, kind in zip(spot_names(type(game)), cell_values(game).tolist(), strict=True):
        if kind:
            with picture.piece(name, f"piece {kind}"):
                picture.disc(colour := PALETTE[(kind - 1) % len(PALETTE)], 38)
                if kinds > 3:
                    picture.text(0, 0, kind, 36 if kind < 100 else 22, fill=BLACK if colour == WHITE else WHITE)
    picture.text(picture.width / 2, picture.height - EDGE / 2, "  ·  ".join(_small_print(game)), 22, fill=INK)


def _draw_text(text: str, picture: Picture) -> None:
    lines = text.splitlines() or [""]
    size = 32
    picture.frame(max(0.61 * size * max(map(len, lines)), 300) + 2 * EDGE, 1.3 * size * len(lines) + 2 * EDGE, WOOD)
    for row, line in enumerate(lines):
        y = EDGE + 1.3 * size * (row + 0.5)
        kept = line.replace(" ", "\xa0")
        picture.text(EDGE, y, kept, size, fill=INK, font_family="monospace", text_anchor="start")


def _tables(game: Game) -> dict[str, Any]:
    """Each field as rows of numbers; a bitboard has eight rows, from its lowest bit."""
    tables = {}
    for name, field in fields_of(type(game)).items():
        values = np.array(getattr(game, name), field.dtype).ravel()
        if field.is_bitboard:
            tables[name] = np.unpackbits(values.view(np.uint8), bitorder="little").reshape(-1, 8).tolist()
        elif name != "turn":
            columns = min(field.shape[-1], LONGEST_ROW) if field.shape else 1
            tables[name] = [values[first : first + columns].tolist() for first in range(0, field.count, columns)]
    return tables


def _draw_numbers(game: Game, picture: Picture) -> None:
    tables = _tables(game)
    placed = []
    room = max([6, *(len(rows[0]) for rows in tables.values())]) * SQUARE
    left = 0.0
    top = float(EDGE)
    right = 0.0
    bottom = float(EDGE)
    for name, rows in tables.items():
        width = max(len(rows[0]) * SQUARE, 15 * len(name))
        if left and left + width > room:
            left = 0
            top = bottom
        placed.append((name, rows, EDGE + left, top + CAPTION))
        right = max(right, left + width)
        bottom = max(bottom, top + CAPTION + len(rows) * SQUARE + EDGE)
        left += width + EDGE
    picture.frame(right + 2 * EDGE, bottom + EDGE / 2, WOOD)
    for name, rows, left, top in placed:
        bits = fields_of(type(game))[name].is_bitboard
        picture.text(left + 6, top - CAPTION / 2 - 4, name, 24, fill=INK, text_anchor="start")
        for row, values in enumerate(rows):
            for column, value in enumerate(values):
                x, y = left + SQUARE * (column + 0.5), top + SQUARE * (row + 0.5)
                picture.shape("rect", x=x - 46, y=y - 46, width=92, height=92, rx=26, fill=TILE)
                if not bits:
                    size = 42 if -99 < value < 999 else 24
                    picture.text(x, y, value, size, font_weight=600, opacity=1 if value else 0.35)
                elif value:
                    picture.shape("circle", cx=x, cy=y, r=32, fill=BLACK)
        for column in range(len(rows[0]) if len(rows[0]) > 1 else 0):
            picture.text(left + SQUARE * (column + 0.5), top + len(rows) * SQUARE + 16, column, 20, fill=INK)


def draw(game: Game, picture: Picture) -> None:
    grids = grids_of(type(game))
    if grids and floor_row(type(game)) is not None:
        _draw_drops(game, picture, grids[0])
    elif grids:
        _draw_boards(game, picture, grids)
    elif hooks.BOARD_TEXT.of(type(game)):
        _draw_text(str(uncompiled.call(game, hooks.BOARD_TEXT)), picture)
    else:
        _draw_numbers(game, picture)
