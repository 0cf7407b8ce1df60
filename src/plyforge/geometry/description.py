"""A game's geometry, as plain data. A model stores it, so that it does not depend on what a later sample finds."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from plyforge.game.game import Game, fields_of

Step: TypeAlias = tuple[int, int]  # rows down, and columns to the right
Matrix: TypeAlias = tuple[int, int, int, int]  # turns or mirrors a step; row by row

IDENTITY: Matrix = (1, 0, 0, 1)
ORTHOGONAL: tuple[Step, ...] = ((-1, 0), (0, 1), (1, 0), (0, -1))
RISING: tuple[Step, ...] = ((-1, 1), (1, -1))
FALLING: tuple[Step, ...] = ((-1, -1), (1, 1))
NEUTRAL = 3
MOST_ROLES = 16
VARIES = MOST_ROLES - 1  # the role of a cell that a move does not always change in the same way


def turned(step: Step, matrix: Matrix) -> Step:
    return matrix[0] * step[0] + matrix[1] * step[1], matrix[2] * step[0] + matrix[3] * step[1]


@dataclass(frozen=True)
class Layer:
    """An item of a field for each cell. Cell `i` has the item `first + i * stride`; a bitboard's items are bits."""

    field: str
    first: int
    stride: int
    low: int
    high: int


@dataclass(frozen=True)
class Plane:
    """Layers that are read together, such as a bitboard for each colour. What a cell holds in them is its kind."""

    layers: tuple[Layer, ...]
    contents: tuple[tuple[int, ...], ...]  # of each kind, a value for each layer; kind 0 is the empty cell

    @property
    def kinds(self) -> int:
        return len(self.contents)


@dataclass(frozen=True)
class Board:
    """Planes that lie on the same cells."""

    planes: tuple[Plane, ...]
    size: int  # of its array
    width: int  # of its array; 0 if the field has no rows
    cells: tuple[int, ...]  # those in use
    places: tuple[Step, ...]  # the row and column of each

    def cell_map(self, matrix: Matrix) -> list[int] | None:
        """Where each cell goes when the board is turned about its centre, or None if it would not cover itself."""
        places = np.array(self.places)
        centre = places.mean(axis=0)
        images = np.round((places - centre) @ np.reshape(matrix, (2, 2)).T + centre, 6).tolist()
        numbers = {place: number for number, place in enumerate(self.places)}
        found = [numbers.get(tuple(image), -1) for image in images]
        return None if -1 in found else found

    def beside(self, steps: tuple[Step, ...]) -> np.ndarray:
        """For each cell, the cell that each step leads to, or -1 off the board."""
        numbers = {place: number for number, place in enumerate(self.places)}
        found = [
            [numbers.get((row + down, column + right), -1) for down, right in steps] for row, column in self.places
        ]
        return np.array(found, np.int64)

    def edges(self) -> np.ndarray:
        """For each cell, a bit for each of the four sides on which the board ends."""
        return np.asarray((self.beside(ORTHOGONAL) < 0) @ (1 << np.arange(4)))


@dataclass(frozen=True)
class Number:
    """An item of a field that is no board."""

    field: str
    item: int
    low: int
    high: int
    names: Literal["", "cell", "row", "column"] = ""  # of the first board
    origin: int = 0  # the value that names the first of those


@dataclass(frozen=True)
class Exchange:
    """How the boards look to the second player, if that player is to see them as the first does."""

    matrix: Matrix
    kinds: tuple[tuple[int, ...], ...]  # for each plane, what each kind becomes


@dataclass(frozen=True)
class Touch:
    """The cells that a move changes every time. Cells are counted through all boards, and seen by the mover."""

    side: int
    move: int
    cells: tuple[int, ...]
    roles: tuple[int, ...]  # the kind that each becomes, counted through the planes of its board, or VARIES


@dataclass(frozen=True)
class Geometry:
    fields: tuple[tuple[str, str, tuple[int, ...]], ...]  # the name, type and shape of each that is read
    boards: tuple[Board, ...]  # the largest first
    numbers: tuple[Number, ...]  # `turn` first
    symmetries: tuple[Matrix, ...] = (IDENTITY,)
    numbers_turn: bool = False  # whether a symmetry changes a number that names no cell
    exchange: Exchange | None = None
    neighbours: tuple[Step, ...] = ORTHOGONAL + RISING + FALLING
    groups: Literal["", "liberties", "edges"] = ""  # what matters about the joined stones of the first plane
    territory: bool = False  # whether it matters which colour is nearer to the empty cells of that plane
    touches: tuple[Touch, ...] = ()

    @property
    def cell_count(self) -> int:
        return sum(len(board.cells) for board in self.boards)

    @property
    def planes(self) -> list[tuple[Board, Plane]]:
        return [(board, plane) for board in self.boards for plane in board.planes]

    @property
    def views(self) -> int:
        return 2 if self.exchange else 1

    @property
    def colours(self) -> np.ndarray:
        """For each kind of the first plane: 0 if it is the empty cell, 1 or 2 for a player's, and else NEUTRAL."""
        kinds = np.arange(self.boards[0].planes[0].kinds, dtype=np.int32)
        others = np.array(self.exchange.kinds[0]) if self.exchange else kinds
        if (others == kinds).all():
            return np.minimum(kinds, NEUTRAL)
        return np.select([kinds == 0, kinds < others, kinds > others], [0, 1, 2], NEUTRAL).astype(np.int32)

    def as_json(self) -> str:
        return str(_adapter().dump_json(self).decode())

    @staticmethod
    def from_json(text: str | bytes) -> Geometry:
        geometry: Geometry = _adapter().validate_json(text)
        return geometry


def described_fields(game: type[Game]) -> tuple[tuple[str, str, tuple[int, ...]], ...]:
    """The fields that say which position it is."""
    return tuple((name, field.dtype, field.shape) for name, field in fields_of(game).items() if field.hashed)


@functools.cache
def _adapter() -> Any:
    import pydantic  # it takes a tenth of a second, which only those who need a geometry should pay

    return pydantic.TypeAdapter(Geometry)
