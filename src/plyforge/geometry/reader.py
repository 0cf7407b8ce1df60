"""Reads a state as levels, in compiled code: a kind for each cell of each plane, then a level for each number.

Each of those is a *source*. With an exchange of colours there are two views, and view 1 shows the boards as the second
player sees them.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

import numpy as np

from plyforge.game.game import Game, fields_of
from plyforge.game.rules import Rules, State
from plyforge.geometry.description import Geometry, Layer, Number, Plane
from plyforge.jit import Int32s, Ints, Struct, Vector, Words, entry, i32, inline
from plyforge.jit.kinds import layout_of
from plyforge.jit.primitives import lowest_bit, signed, view

MOST_LEVELS = 32  # of a number that names no cell
FINE_BITS = 16
UNREAD = -1


def bits_of(game: type[Game], field: str, item: int) -> range:
    """Where an item lies in a state."""
    declared = fields_of(game)[field]
    width = 1 if declared.is_bitboard else 8 * declared.width
    if not 0 <= item * width < 8 * declared.width * declared.count:
        raise ValueError(f"the field {field} has no item {item}")
    first = 8 * layout_of(game).fields[field][0] + item * width
    return range(first, first + width)


def level_count(number: Number) -> int:
    values = number.high - number.low + 1
    return values if number.names else min(values, MOST_LEVELS)


def _coarseness(low: int, high: int) -> int:
    return max((high - low).bit_length() - FINE_BITS, 0)


def _kind_table(plane: Plane) -> np.ndarray:
    """The kind of all that the layers could hold. What the sample did not meet counts as the nearest that it did."""
    values = np.array(list(itertools.product(*(range(layer.low, layer.high + 1) for layer in plane.layers))))
    distances = [np.abs(values - content).sum(axis=1) for content in plane.contents]
    return np.asarray(np.argmin(distances, axis=0))


class Part(Struct):
    """One item of a source."""

    word: i32
    left: i32  # shifts that bring it down, with its sign
    right: i32
    mask: i32  # all ones, or 1 for a bit, which has no sign
    weight: i32
    coarseness: i32  # the low bits of a wide number that are dropped
    low: int
    high: int


class Reader(Struct):
    rules: Rules
    count: int  # of sources
    parts: Vector[Part]
    first_part: Int32s  # of each source, and one more
    first_level: Int32s  # of each source, in `levels`
    levels: Int32s  # by the weighted sum of a source's parts
    source_at: Int32s  # for each bit of a state

    def __init__(self, rules: Rules, geometry: Geometry, seen_by: int = 0) -> None:
        self.rules = rules
        self.source_at = np.full(8 * rules.size, UNREAD, np.int32)
        self.rows: list[tuple[int, ...]] = []
        self.starts = [0]
        tables: list[np.ndarray] = []
        table_of_source = []
        exchange = geometry.exchange if seen_by else None
        for index, (board, plane) in enumerate(geometry.planes):
            kinds = _kind_table(plane)
            cells = np.array(board.cells)
            if exchange:
                kinds = np.array(exchange.kinds[index])[kinds]
                cells[board.cell_map(exchange.matrix)] = board.cells
            for cell in cells.tolist():
                self._add_source(plane.layers, cell)
                table_of_source.append(len(tables))
            tables.append(kinds)
        for number in geometry.numbers:
            self._add_source([Layer(number.field, number.item, 0, number.low, number.high)], 0)
            table_of_source.append(len(tables))
            # A number is not mirrored, so each view has levels of its own.
            values = (number.high - number.low >> _coarseness(number.low, number.high)) + 1
            tables.append(np.arange(values) * level_count(number) // values + seen_by * level_count(number))
        self.count = len(table_of_source)
        self.most_differing = len(self.rows) + 1
        self.levels = np.concatenate(tables).astype(np.int32)
        self.first_level = np.cumsum([0, *map(len, tables)], dtype=np.int32)[table_of_source]
        self.first_part = np.array(self.starts, np.int32)
        self.parts = Vector(Part, len(self.rows))
        self.parts.array[:] = self.rows

    def _add_source(self, layers: Sequence[Layer], cell: int) -> None:
        for index, layer in enumerate(layers):
            bits = bits_of(self.rules.game, layer.field, layer.first + cell * layer.stride)
            word, lowest = divmod(bits.start, 64)
            weight = math.prod(later.high - later.low + 1 for later in layers[index + 1 :])
            mask = 1 if len(bits) == 1 else -1
            shifts = 64 - lowest - len(bits), 64 - len(bits)
            self.rows.append((word, *shifts, mask, weight, _coarseness(layer.low, layer.high), layer.low, layer.high))
            self.source_at[bits] = len(self.starts) - 1
        self.starts.append(len(self.rows))

    def read(self, states: np.ndarray) -> np.ndarray:
        """The levels of states, with a row for each."""
        levels = np.zeros((len(states), self.count), np.int32)
        self.write_levels(np.ascontiguousarray(states), len(states), levels)
        return levels

    @entry
    def write_levels(self, states: Words, count: int, out: Int32s) -> None:
        for index in range(count):
            for source in range(self.count):
                out[index * self.count + source] = self.level(self.rules.at(states, index), source)

    @inline
    def level(self, state: State, source: int) -> int:
        joint = self.first_level[source]
        for index in range(self.first_part[source], self.first_part[source + 1]):
            part = self.parts[index]
            value = signed(view(Words, state)[part.word] << part.left) >> part.right & part.mask
            joint += (min(max(value, part.low), part.high) - part.low >> part.coarseness) * part.weight
        level: int = self.levels[joint]
        return level

    @inline
    def differing(self, one: State, other: State, out: Ints) -> int:
        """Write the sources whose bits differ, and return how many. One that has several layers may come twice."""
        count = 0
        last = UNREAD
        for word in range(self.rules.words):
            bits = view(Words, one)[word] ^ view(Words, other)[word]
            while bits:
                source = self.source_at[64 * word + lowest_bit(bits)]
                bits &= bits - 1
                out[count] = source
                count += source != last and source != UNREAD
                last = source
        return count
