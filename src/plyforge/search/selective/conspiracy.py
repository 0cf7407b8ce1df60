"""Conspiracy numbers (McAllester, 1988): grow the tree until many leaves would have to change to move its value.

Values are rounded onto a ladder of levels around the root's, whose two ends are proven results. The setting `grain` is
the spacing of the levels. Each node keeps its numbers for every level, so none goes stale. The threshold rises whenever
only one level is likely.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from plyforge.evaluation import Model
from plyforge.game.rules import Rules
from plyforge.jit import Int16s, Struct, Vector, aligned_zeros, entry, i16, inline
from plyforge.jit.primitives import clamp, lanes, store, total
from plyforge.search.agent import Request
from plyforge.search.scores import DECISIVE
from plyforge.search.selective.best_first import SETTLED, BestFirst, Shared
from plyforge.search.selective.nodes import CLOSED, NOWHERE, Node
from plyforge.settings import Declaration, between

LEVELS = 32
TOP = LEVELS - 1
MIDDLE = LEVELS // 2
NEVER = 16_000  # no conspiracy will do; two of them fit in 16 bits
SPACING = 0.5  # of the usual error


class Count(Struct):
    leaves: i16


def _leaf_rows() -> np.ndarray:
    """The conspiracy numbers of a leaf, by whether it is closed and by its level."""
    steps = np.arange(LEVELS) - np.arange(LEVELS)[:, None]
    rows = aligned_zeros((2, LEVELS, 2 * LEVELS), np.int16)
    rows[:] = np.multiply.outer([1, NEVER], np.hstack([steps > 0, steps < 0]))
    return rows


class Conspiracy(BestFirst):
    """A row holds the leaves that must change for a node to rise to each level, then to fall to each."""

    notes: Vector[Count]
    rows: Int16s  # the same memory
    leaf_rows: Int16s
    spacing: float  # of the levels
    middle: float  # the value of the middle level
    likely: int  # a conspiracy of fewer leaves is likely
    threshold: int

    options: ClassVar[Mapping[str, Declaration]] = {
        **BestFirst.options,
        "grain": between(float, 1e-9),
        "threshold": between(int, 2),
    }
    note: ClassVar[type] = Count
    notes_each: ClassVar[int] = 2 * LEVELS
    worth_name: ClassVar[str] = "conspirators"

    def __init__(
        self, rules: Rules, model: Model, grain: float | None = None, threshold: int = NEVER, **shared: Shared
    ) -> None:
        super().__init__(rules, model, **shared)
        self.rows = self.notes.memory.view(np.int16)
        self.leaf_rows = _leaf_rows()
        self.spacing = SPACING * self.measured.deviation if grain is None else self.in_own_units(grain)
        self.threshold = min(threshold, NEVER)

    def prepare(self, request: Request) -> None:
        self.middle = 0.0
        self.likely = 2

    def shown_worth(self) -> float:
        return int(self.worth)

    @inline
    def level(self, value: float) -> int:
        if abs(value) >= DECISIVE:
            return TOP if value > 0 else 0
        return int(min(max((value - self.middle) / self.spacing + MIDDLE + 0.5, 1.0), TOP - 1.0))

    @inline
    def row(self, node: Node) -> Int16s:
        if node.count and not node.flags & CLOSED:
            return self.rows[node.note * 2 * LEVELS :]
        return self.leaf_rows[((LEVELS if node.flags & CLOSED else 0) + self.level(node.value)) * 2 * LEVELS :]

    @entry
    def number(self, index: int, value: float) -> int:
        """How many leaves must change for a node to have this value."""
        node = self.nodes[index]
        level = self.level(value)
        number: int = self.row(node)[level if level > self.level(node.value) else LEVELS + level]
        return number

    def revise(self, node: Node) -> bool:
        """The mover needs one child to go its way, and all to go the other."""
        row = self.rows[node.note * 2 * LEVELS :]
        wanted = 0 if node.sign > 0 else LEVELS  # the half of the row that goes the mover's way
        sums = lanes(self.leaf_rows, LEVELS) * 0
        least = sums + NEVER
        for index in range(node.first, node.first + node.count):
            numbers = self.row(self.nodes[index])
            least -= clamp(least - lanes(numbers[wanted:], LEVELS), 0, NEVER)
            sums = clamp(sums + lanes(numbers[LEVELS - wanted :], LEVELS), 0, NEVER)
        least_moved = clamp(least - lanes(row[wanted:], LEVELS), -1, 1)
        sums_moved = clamp(sums - lanes(row[LEVELS - wanted :], LEVELS), -1, 1)
        store(row[wanted:], least)
        store(row[LEVELS - wanted :], sums)
        return bool(total(least_moved * least_moved + sums_moved * sums_moved))

    def centre(self) -> None:
        """Move the ladder, since the root's value has come near one of its ends."""
        self.middle = self.spacing * math.floor(self.nodes[0].value / self.spacing + 0.5)
        for index in range(self.tree.used - 1, -1, -1):
            if self.nodes[index].count:
                self.revise(self.nodes[index])

    def select(self) -> int:
        root = self.nodes[0]
        if abs(self.level(root.value) - MIDDLE) > (MIDDLE - 4 if self.tree.notes_used > 1 else 0):
            self.centre()

        # 1. Raise the threshold until another level is likely, and stop if that takes it too high.
        row = self.row(root)
        now = self.level(root.value)
        self.likely = max(self.likely, min(row[now + 1], row[LEVELS + now - 1]) + 1)
        if self.likely > self.threshold:
            return self.halt(SETTLED)

        # 2. Of the range of likely levels, try to rule out the end that lies further away.
        high = low = now
        while high < TOP and row[high + 1] < self.likely:
            high += 1
        while low > 0 and row[LEVELS + low - 1] < self.likely:
            low -= 1
        way = 1 if high - now >= now - low else -1
        column = high if way > 0 else LEVELS + low
        self.worth = row[column]

        # 3. Go down to a leaf of the least conspiracy for that level.
        index = 0
        node = root
        while node.count:
            least = NEVER
            index = NOWHERE
            for child in range(node.first, node.first + node.count):
                needed = self.row(self.nodes[child])[column]
                if 0 < needed < least:
                    least = needed
                    index = child
                    if node.sign != way:  # every child must conspire, so the first will do
                        break
            node = self.nodes[index]
        return index
