"""For one player: an n-tuple network (Szubert and Jaśkowski, 2014) that gives the score still to come.

A tuple is a few cells or numbers. Each thing that it can hold has a weight, and the output is the sum over the tuples.
The weights lie in one hash table, so good play may reach values that no random game has shown.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from typing import Any, Self, TypeAlias

import numpy as np

from plyforge.evaluation.evaluator import Evaluator
from plyforge.evaluation.model import Model, Tensors
from plyforge.game.rules import Rules, State
from plyforge.geometry.description import Board, Geometry, Step, described_fields
from plyforge.geometry.finding import geometry_of
from plyforge.geometry.reader import bits_of
from plyforge.jit import Float32s, Int32s, Ints, Struct, Vector, Words, entry, i32, inline
from plyforge.jit.primitives import highest_bit, signed, unsigned, view

Item: TypeAlias = tuple[str, int]  # a field, and an index in it

LONGEST = 6
LINE = tuple((0, column) for column in range(4))
RECTANGLE = tuple(itertools.product(range(2), range(3)))
MOST_PAIRED = 12  # numbers
MOST_WEIGHTS = 1 << 22
LEAST_WEIGHTS = 1 << 10
ROOM = 8  # weights for each that could be used, so that few are shared by accident
MOST_VALUES = 32  # that a number is expected to take
EXACT_BITS = 7  # a larger number keeps only its leading bits
LEADING_BITS = 3
MIXERS = (
    0x9E3779B97F4A7C15,
    0xC2B2AE3D27D4EB4F,
    0x165667B19E3779F9,
    0xD6E8FEB86659FD93,
    0xA0761D6478BD642F,
    0xE7037ED1A0B428DB,
)
TABLE_MIXER = 0x8EBC6AF09C88C6E3


def _placements(board: Board) -> Iterator[tuple[int, ...]]:
    """Every line and rectangle that fits, and then each cell that none of them covers."""
    covered: set[int] = set()
    for shape in (LINE, RECTANGLE):
        upright: tuple[Step, ...] = tuple(step[::-1] for step in shape)
        for cells in np.concatenate([board.beside(shape), board.beside(upright)]).tolist():
            if min(cells) >= 0:
                covered.update(cells)
                yield tuple(cells)
    rest = sorted(set(range(len(board.cells))) - covered)
    yield from (tuple(rest[first : first + len(LINE)]) for first in range(len(rest)))


def _board_tables(geometry: Geometry, board: Board) -> Iterator[list[list[Item]]]:
    """The tuples of each table, which are one placement in all its symmetries."""
    maps = [board.cell_map(matrix) or [] for matrix in geometry.symmetries]
    done: set[frozenset[int]] = set()
    for placement in _placements(board):
        if frozenset(placement) not in done:
            images = sorted({tuple(cell_map[cell] for cell in placement) for cell_map in maps})
            done.update(map(frozenset, images))
            for layer in (layer for plane in board.planes for layer in plane.layers):
                items = [(layer.field, layer.first + cell * layer.stride) for cell in board.cells]
                yield [[items[cell] for cell in image] for image in images]


def _number_tables(geometry: Geometry) -> Iterator[list[list[Item]]]:
    items = [(number.field, number.item) for number in geometry.numbers]
    pairs = itertools.combinations(items, 2) if len(items) <= MOST_PAIRED else itertools.pairwise(items)
    runs = [items[first : first + LONGEST] for first in range(0, len(items) - 2, LONGEST // 2)]
    yield from ([list(group)] for group in (*zip(items), *pairs, *runs))


def describe_tuples(rules: Rules) -> dict[str, Any]:
    geometry = geometry_of(rules)
    tables = [table for board in geometry.boards for table in _board_tables(geometry, board)]
    tables += _number_tables(geometry)
    spans = {
        name: 2 if dtype == "uint64" else np.ptp(rules.facts.ranges[name]) + 1 for name, dtype, _ in geometry.fields
    }
    contents = sum(math.prod(min(int(spans[field]), MOST_VALUES) for field, _ in table[0]) for table in tables)
    return {
        "fields": [[name, dtype, list(shape)] for name, dtype, shape in geometry.fields],
        "tables": [[[list(item) for item in members] for members in table] for table in tables],
        "weights": min(max(1 << (ROOM * contents).bit_length(), LEAST_WEIGHTS), MOST_WEIGHTS),
        "has_running_score": rules.facts.has_running_score,
    }


class Source(Struct):
    word: i32
    left: i32  # shifts that bring the item down, with its sign
    right: i32


class TupleReader(Struct):
    """For one thread."""

    rules: Rules
    has_running_score: bool
    sources: Vector[Source]
    source_count: int
    values: Ints  # of the sources, and then a zero that fills up the short tuples
    members: Int32s  # LONGEST for each tuple
    salts: Ints  # of each tuple's table
    count: int
    shift: int

    def __init__(self, rules: Rules, description: dict[str, Any]) -> None:
        super().__init__(rules=rules, has_running_score=description["has_running_score"])
        tuples = [(table, members) for table, all_of in enumerate(description["tables"]) for members in all_of]
        items = sorted({(field, index) for _, members in tuples for field, index in members})
        self.source_count = len(items)
        self.sources = Vector(Source, len(items))
        for number, item in enumerate(items):
            bits = bits_of(rules.game, *item)
            self.sources.array[number] = bits.start // 64, 64 - bits.start % 64 - len(bits), 64 - len(bits)
        self.values = np.zeros(len(items) + 1, np.int64)
        numbers = {item: number for number, item in enumerate(items)}
        self.count = len(tuples)
        self.members = np.full((len(tuples), LONGEST), len(items), np.int32)
        for row, (_, members) in zip(self.members, tuples, strict=True):
            row[: len(members)] = [numbers[field, index] for field, index in members]
        self.salts = np.array([signed((table + 1) * TABLE_MIXER) for table, _ in tuples], np.int64)
        self.shift = 65 - int(description["weights"]).bit_length()

    @inline
    def read(self, state: State, out: Int32s) -> None:
        """Write the place of each tuple's weight."""
        values = self.values
        for number in range(self.source_count):
            source = self.sources[number]
            value = signed(view(Words, state)[source.word] << source.left) >> source.right
            size = highest_bit(abs(value)) + 1
            dropped = size - LEADING_BITS if size > EXACT_BITS else 0
            values[number] = value >> dropped << dropped
        for number in range(self.count):
            members = self.members[number * LONGEST :]
            mixed = self.salts[number]
            for place in range(LONGEST):
                mixed += signed(values[members[place]] * MIXERS[place])
            out[number] = unsigned(unsigned(mixed ^ mixed >> 29) * TABLE_MIXER) >> self.shift

    @inline
    def total(self, weights: Float32s, places: Int32s) -> float:
        total = 0.0
        for number in range(self.count):
            total += weights[places[number]]
        return total

    @inline
    def score_so_far(self, state: State) -> float:
        return self.rules.result(state) if self.has_running_score else 0.0


class TupleEvaluator(Evaluator):
    reader: TupleReader
    weights: Float32s
    places: Int32s
    looks_ahead: bool
    moves: Ints
    child: State

    @inline
    def final_score(self, afterstate: State) -> float:
        self.reader.read(afterstate, self.places)
        return self.reader.score_so_far(afterstate) + self.reader.total(self.weights, self.places)

    @entry
    def evaluate(self, state: State) -> float:
        """The weights know only the positions after a move, so once chance has had its say, each move is tried."""
        rules = self.rules
        if rules.is_chance(state) or not self.looks_ahead:
            return self.final_score(state)
        best = -math.inf
        count = rules.moves(state, self.moves)
        for index in range(count):
            rules.make(state, self.moves[index], self.child)
            goes_on = rules.can_move(self.child, self.moves[count:])
            best = max(best, self.final_score(self.child) if goes_on else rules.result(self.child))
        return best


class Tuples(Model):
    """Its value is the expected final score, in the game's units."""

    kind = "tuples"

    def __init__(self, rules: Rules, description: dict[str, Any], weights: Float32s | None = None) -> None:
        super().__init__(rules)
        self.description = description
        self.weights = np.zeros(description["weights"], np.float32) if weights is None else weights

    @classmethod
    def restore(cls, rules: Rules, tensors: Tensors, settings: dict[str, Any]) -> Self:
        weights = tensors["weights"]
        if settings["fields"] != [[name, dtype, list(shape)] for name, dtype, shape in described_fields(rules.game)]:
            raise ValueError("its fields have changed since the model was trained")
        if weights.dtype != np.float32 or weights.shape != (settings["weights"],) or weights.size.bit_count() != 1:
            raise ValueError("its weights do not fit its table")
        TupleReader(rules, settings)  # which refuses a tuple that is not in the game
        return cls(rules, settings, weights)

    def tensors(self) -> Tensors:
        return {"weights": self.weights}

    def settings(self) -> dict[str, Any]:
        return self.description

    def evaluator(self) -> Evaluator:
        rules = self.rules
        reader = TupleReader(rules, self.description)
        evaluator: Any = TupleEvaluator(rules=rules, at_chance=True, reader=reader, weights=self.weights)
        evaluator.places = np.zeros(reader.count, np.int32)
        evaluator.looks_ahead = rules.facts.has_chance
        evaluator.moves = np.zeros(2 * rules.max_moves, np.int64)
        evaluator.child = rules.record(rules.start)
        evaluator.compute = evaluator.evaluate
        return evaluator
