"""The default picture of fields of `cells`: squares, hexagons, points on lines, or columns to drop into."""

from __future__ import annotations

import math
from typing import NamedTuple

from plyforge.drawing.picture import BLACK, SQUARE, WHITE, Picture
from plyforge.game.board_fields import Grid, Pawns, cell_values, floor_row, grids_of, pawn_spot, pawns_of, spot_names
from plyforge.game.game import Game, fields_of
from plyforge.game.layout import Layout, Point
from plyforge.game.number_pictures import (
    CAPTION,
    EDGE,
    INK,
    PALETTE,
    TILE,
    WOOD,
    captions,
    colours_of,
    draw_captions,
    spoken,
)
from plyforge.game.turns import players_of

BLUE = "#2457b8"
HOLE = "#12306c"
RED = "#e5483d"
YELLOW = "#f7c933"
HEXAGON_ROWS = math.sqrt(3) / 2  # how far apart they are
HEXAGON_RADIUS = 55
CORNER = 44  # the size of a spot between four squares


def draw_drops(game: Game, picture: Picture, grid: Grid) -> None:
    picture.colours = (RED, YELLOW, *PALETTE)[: max(players_of(type(game)), 2)]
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


class Block(NamedTuple):
    """A board, or one layer of a board of three dimensions."""

    field: str
    places: tuple[Point, ...]

    @property
    def size(self) -> Point:
        return SQUARE * (max(x for x, _ in self.places) + 1), SQUARE * (max(y for _, y in self.places) + 1)

    def centres(self, left: float, top: float, flipped: bool) -> list[Point]:
        width, height = self.size
        centres = [(SQUARE * (x + 0.5), SQUARE * (y + 0.5)) for x, y in self.places]
        return [(left + width - x, top + height - y) if flipped else (left + x, top + y) for x, y in centres]


def _blocks(game: type[Game], layout: Layout) -> list[Block]:
    blocks = []
    for grid in grids_of(game):
        count = min(grid.layer_rows * grid.columns, fields_of(game)[grid.field].count)
        if grid.field == layout.field:
            blocks.append(Block(grid.field, layout.places))
        else:
            in_rows = tuple((at % grid.columns, at // grid.columns) for at in range(count))
            blocks += [Block(grid.field, in_rows)] * (grid.rows // grid.layer_rows)
    return blocks


def _draw_square(picture: Picture, x: float, y: float) -> None:
    picture.shape("rect", x=x - 48, y=y - 48, width=96, height=96, rx=7, fill=TILE)


def _draw_cells(picture: Picture, names: list[str], centres: list[Point], layout: Layout) -> None:
    for first, second in layout.lines:
        (x1, y1), (x2, y2) = centres[first], centres[second]
        picture.shape("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=TILE, stroke_width=8)
    for name, (x, y) in zip(names, centres, strict=True):
        if layout.is_hexagonal:
            angles = [math.pi * corner / 3 for corner in range(6)]
            corners = [(x + HEXAGON_RADIUS * math.sin(at), y + HEXAGON_RADIUS * math.cos(at)) for at in angles]
            picture.shape("polygon", points=" ".join("{:.0f},{:.0f}".format(*each) for each in corners), fill=TILE)
        elif layout.lines:
            picture.shape("circle", cx=x, cy=y, r=42, fill=TILE)
        else:
            _draw_square(picture, x, y)
        picture.spot(name, x, y, SQUARE, SQUARE * (HEXAGON_ROWS if layout.is_hexagonal else 1))


def _draw_pawns(game: Game, picture: Picture, pawns: Pawns) -> None:
    for player in range(players_of(type(game))):
        if (spot := pawn_spot(game, pawns, player)) in picture.spots:
            with picture.piece(spot, f"pawn {player}"):
                picture.disc(picture.colours[player], 34)
                picture.ring(22)


def draw_boards(game: Game, picture: Picture, layout: Layout) -> None:
    cls = type(game)
    blocks = _blocks(cls, layout)
    pawns = pawns_of(cls)
    lines = captions(game, pawns.field if pawns else "")
    width, height = blocks[0].size
    across = math.ceil(math.sqrt(len(blocks))) if width <= 2 * height else 1
    lefts = [float(EDGE)]
    for column in range(across):
        lefts.append(lefts[-1] + max(block.size[0] for block in blocks[column::across]) + EDGE)
    tops = [float(EDGE)]
    for first in range(0, len(blocks), across):
        tops.append(tops[-1] + max(block.size[1] for block in blocks[first : first + across]) + EDGE)
    picture.frame(lefts[-1], tops[-1] + CAPTION * len(lines) - EDGE / 2, WOOD)

    names = iter(spot_names(cls))
    for index, block in enumerate(blocks):
        left = lefts[index % across]
        top = tops[index // across]
        if len(grids_of(cls)) > 1:
            picture.text(left, top - EDGE / 2, spoken(block.field), 24, fill=INK, text_anchor="start")
        own = [next(names) for _ in block.places]
        centres = block.centres(left, top, picture.flipped)
        _draw_cells(picture, own, centres, layout if block.field == layout.field else Layout())

    colours = colours_of(cls)
    # Beyond a kind for each player, colours alone would be hard to tell apart.
    is_numbered = max(fields_of(cls)[grid.field].kinds or 0 for grid in grids_of(cls)) > max(players_of(cls), 2) + 2
    for name, kind in zip(spot_names(cls), cell_values(game).tolist(), strict=True):
        if kind:
            colour = colours[(kind - 1 + (players_of(cls) if pawns else 0)) % len(colours)]
            with picture.piece(name, f"piece {kind}"):
                picture.disc(colour, 38)
                if is_numbered:
                    picture.text(0, 0, kind, 36 if kind < 100 else 22, fill=BLACK if colour == WHITE else WHITE)
    if pawns:
        _draw_pawns(game, picture, pawns)
    draw_captions(lines, picture)


def draw_walls(game: Game, picture: Picture, pawns: Pawns) -> None:
    """Pawns on squares, and the cells on the corners between those."""
    (grid,) = grids_of(type(game))
    lines = captions(game, pawns.field)
    squares = Block("", tuple((column, row) for row in range(grid.rows + 1) for column in range(grid.columns + 1)))
    width, height = squares.size
    picture.frame(width + 2 * EDGE, height + 1.5 * EDGE + CAPTION * len(lines), WOOD)
    for (column, row), (x, y) in zip(squares.places, squares.centres(EDGE, EDGE, picture.flipped), strict=True):
        picture.shape("rect", x=x - 42, y=y - 42, width=84, height=84, rx=7, fill=TILE)
        picture.spot(f"square {row},{column}", x, y)
    corners = Block("", tuple((column, row) for row in range(grid.rows) for column in range(grid.columns)))
    centres = corners.centres(EDGE + SQUARE / 2, EDGE + SQUARE / 2, picture.flipped)
    for name, kind, (x, y) in zip(spot_names(type(game)), cell_values(game).tolist(), centres, strict=True):
        picture.spot(name, x, y, CORNER, CORNER)
        if kind:
            wide = 184 if kind in pawns.across else 16
            high = 184 if kind in pawns.upright else 16
            with picture.piece(name, f"piece {kind}"):
                picture.shape("rect", x=-wide / 2, y=-high / 2, width=wide, height=high, rx=6, fill=RED)
    _draw_pawns(game, picture, pawns)
    draw_captions(lines, picture)
