"""Pattern tables (Buro, 1997), also called n-tuple networks (Lucas, 2008).

The cells of a placement are the digits of an index into its shape's table, and the output is the sum of the entries
of all placements. Each stage has its own tables. Placements that list the same cells in another order are looked up
once, and the entries that they would exchange are tied together.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from plyforge.evaluation.evaluator import Evaluator
from plyforge.evaluation.model import Model, Tensors
from plyforge.evaluation.polynomial import bounded_sum, sum_bound
from plyforge.evaluation.shapes import MOST_ENTRIES, Shape, bitboard_words, check_shapes, describe_patterns
from plyforge.game import hooks
from plyforge.game.game import fields_of
from plyforge.game.rules import Rules, State
from plyforge.jit import Float32s, Int8s, Int32s, Ints, Struct, Words, aligned_zeros, entry, inline
from plyforge.jit.kinds import layout_of
from plyforge.jit.primitives import lowest_bit, view


def _folded(shape: Shape, kinds: int) -> tuple[Shape, np.ndarray]:
    """The placements to look up, and for each index the least that is tied to it."""
    kept: dict[frozenset[int], list[int]] = {}
    orders = set()
    for place in shape:
        first = kept.setdefault(frozenset(place), place)
        orders.add(tuple(first.index(cell) for cell in place))
    length = len(shape[0])
    least = np.arange(kinds**length)
    images = [least.reshape((kinds,) * length, order="F").transpose(order).ravel("F") for order in orders]
    while not np.array_equal(least, lower := functools.reduce(np.minimum, (least[image] for image in images))):
        least = lower
    return list(kept.values()), least


class Tuples(Struct):
    """Reads a state's placements. It holds nothing that changes, so threads may share it."""

    rules: Rules
    count: int  # of placements; the last is the constant, with no cells
    entries: int  # of one stage
    stages: int
    cells: int
    board_at: int  # of a `cells` field, in bytes
    boards: int  # how many bitboards, if that is what the board is
    words: Ints
    kind_of: Int8s  # by a cell's bits
    kinds: int
    starts: Int32s  # each placement's table
    first_use: Int32s  # by cell, into the two below
    used_by: Int32s
    powers: Int32s
    staged: bool
    own_stage: Callable[[State], int]

    def __init__(self, rules: Rules, description: dict[str, Any]) -> None:
        self.rules = rules
        self.description = description
        self.cells = description["cells"]
        self.kinds = description["kinds"]
        self.stages = description["stages"]
        self._find_board()
        check_shapes(description["shapes"], self.cells)
        if not 0 < self.stages * sum(self.kinds ** len(shape[0]) for shape in description["shapes"]) <= MOST_ENTRIES:
            raise ValueError("its tables are too large")
        self.staged = description["staged"]
        stages = max(hooks.PATTERN_STAGES.of(rules.game), 1) if self.staged else 2
        if (self.staged and not rules.has(hooks.PATTERN_STAGE)) or stages != self.stages:
            raise ValueError("the game's stages have changed since the model was trained")
        if self.staged:
            self.own_stage = rules.routine(hooks.PATTERN_STAGE)

        self.placements: list[list[int]] = []
        shapes: list[Shape] = [*description["shapes"], [[]]]
        starts = []
        ties = []
        size = 0
        for shape in shapes:
            places, least = _folded(shape, self.kinds)
            self.placements += places
            starts += [size] * len(places)
            ties.append(size + least)
            size += len(least)
        distinct, weight_at = np.unique(np.concatenate(ties), return_inverse=True)
        self.weight_at = weight_at.astype(np.int32)  # for each entry, its weight
        self.weight_count = len(distinct)
        self.count = len(starts)
        self.entries = size
        self.starts = np.array(starts, np.int32)
        uses = [(cell, at, self.kinds**n) for at, place in enumerate(self.placements) for n, cell in enumerate(place)]
        cells, self.used_by, self.powers = np.ascontiguousarray(np.array(sorted(uses), np.int32).T)
        self.first_use = np.searchsorted(cells, np.arange(self.cells + 1)).astype(np.int32)

    def _find_board(self) -> None:
        description = self.description
        fields = fields_of(self.rules.game)
        if "field" in description:
            field = fields.get(description["field"])
            if field and (field.count, field.kinds, field.width) == (self.cells, self.kinds, 1):
                self.board_at = layout_of(self.rules.game).fields[field.name][0]
                return
        elif all(name in fields and fields[name].is_bitboard for name in description["bitboards"]):
            self.words = np.array(bitboard_words(self.rules, description["bitboards"]), np.int64)
            self.boards = len(self.words)
            self.kind_of = np.zeros(1 << len(self.words), np.int8)
            if self.boards and self.cells == 64 and max(description["codes"]) < len(self.kind_of):
                self.kind_of[description["codes"]] = range(self.kinds)
                return
        raise ValueError("the board has changed since the model was trained")

    @inline
    def stage(self, state: State) -> int:
        return min(max(self.own_stage(state), 0), self.stages - 1) if self.staged else self.rules.viewer(state)

    @inline
    def change(self, cell: int, kind: int, kinds: Int8s, indices: Int32s) -> None:
        step = kind - kinds[cell]
        used_by = self.used_by
        powers = self.powers
        kinds[cell] = kind
        for use in range(self.first_use[cell], self.first_use[cell + 1]):
            indices[used_by[use]] += step * powers[use]

    @inline
    def update(self, state: State, known: Words, kinds: Int8s, indices: Int32s) -> None:
        """Bring `indices` from the position that `known` and `kinds` describe to this one."""
        if self.boards:
            changed = known[0] & 0
            words = view(Words, state)
            for board in range(self.boards):
                changed |= known[board] ^ words[self.words[board]]
                known[board] = words[self.words[board]]
            while changed:
                cell = lowest_bit(changed)
                code = 0
                changed &= changed - 1
                for board in range(self.boards):
                    code += (1 << board) * (known[board] >> cell & 1 != 0)
                self.change(cell, self.kind_of[code], kinds, indices)
        else:
            cells = view(Int8s, state)[self.board_at :]
            for first in range(0, self.cells, 64):
                differing = 0
                for cell in range(first, min(first + 64, self.cells)):
                    differing |= (cells[cell] != kinds[cell]) << cell - first
                while differing:
                    cell = first + lowest_bit(differing)
                    differing &= differing - 1
                    self.change(cell, min(max(cells[cell], 0), self.kinds - 1), kinds, indices)


class Reader(Struct):
    """Keeps the indices of the last position for each turn, and updates them by the cells that differ."""

    tuples: Tuples
    known: Words
    kinds: Int8s
    indices: Int32s

    def __init__(self, tuples: Tuples) -> None:
        self.tuples = tuples
        self.known = np.zeros((3, max(tuples.boards, 1)), np.uint64)
        self.kinds = np.zeros((3, tuples.cells), np.int8)
        self.indices = np.tile(tuples.starts, (3, 1))

    @inline
    def read(self, state: State) -> Int32s:
        tuples = self.tuples
        turn = state.turn
        indices = self.indices[turn * tuples.count :]
        tuples.update(state, self.known[turn * tuples.boards :], self.kinds[turn * tuples.cells :], indices)
        return indices


class PatternEvaluator(Evaluator):
    reader: Reader
    tables: Float32s
    bound: float

    @entry
    def evaluate(self, state: State) -> float:
        tuples = self.reader.tuples
        indices = self.reader.read(state)
        table = self.tables[tuples.stage(state) * tuples.entries :]
        even = 0.0
        odd = 0.0
        for at in range(1, tuples.count, 2):  # two sums, since each addition waits for the last
            even = even + table[indices[at - 1]]
            odd = odd + table[indices[at]]
        output = even + odd + (table[indices[tuples.count - 1]] if tuples.count & 1 else 0.0)
        return bounded_sum(output * self.bound, self.bound) if self.bound else output


class Patterns(Model):
    """As with the network, tanh(output) estimates the result. `weights` has a row for each stage."""

    kind = "patterns"

    def __init__(self, tuples: Tuples, weights: Float32s | None = None) -> None:
        super().__init__(tuples.rules)
        shape = tuples.stages, tuples.weight_count
        self.tuples = tuples
        self.weights = np.zeros(shape, np.float32) if weights is None else weights
        if self.weights.shape != shape or self.weights.dtype != np.float32:
            raise ValueError("its tables do not fit its patterns")

    @classmethod
    def untrained(cls, rules: Rules) -> Self:
        return cls(Tuples(rules, describe_patterns(rules)))

    @classmethod
    def restore(cls, rules: Rules, tensors: Tensors, settings: dict[str, Any]) -> Self:
        return cls(Tuples(rules, settings), tensors["weights"])

    def tensors(self) -> Tensors:
        return {"weights": self.weights}

    def settings(self) -> dict[str, Any]:
        return self.tuples.description

    def known_scale(self) -> float | None:
        facts = self.rules.facts
        return None if facts.graded or facts.has_chance else 0.5

    def in_game_units(self, value: float) -> float:
        facts = self.rules.facts
        return value if facts.has_chance else bounded_sum(value * facts.typical_result, facts.max_result)

    @functools.cached_property
    def _tables(self) -> Float32s:
        tables = aligned_zeros((self.tuples.stages, self.tuples.entries), np.float32)
        return np.take(self.weights, self.tuples.weight_at, axis=1, out=tables, mode="clip")

    def evaluator(self) -> Evaluator:
        evaluator: Any = PatternEvaluator(
            rules=self.rules,
            at_chance=self.rules.has(hooks.NEXT_MOVER),
            reader=Reader(self.tuples),
            tables=self._tables,
            bound=sum_bound(self.rules),
        )
        evaluator.compute = evaluator.evaluate
        return evaluator
