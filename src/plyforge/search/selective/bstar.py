"""B* (Berliner, 1979): show that one move is best, without finding its value.

Each node has an interval. Lacking true bounds, a leaf's is `width` standard errors to either side of its expected
value, and children overwrite their parent's. Out of budget, it plays the move with the greatest midpoint.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from plyforge.core.rules import Rules
from plyforge.evaluation import Model
from plyforge.jit import Struct, Vector, entry, inline
from plyforge.search.scores import INFINITY
from plyforge.search.selective.best_first import SEPARATED, BestFirst, Shared, within
from plyforge.search.selective.growth import CLOSED, NOWHERE, Node

WIDTH = 2.0


class Interval(Struct):
    low: float
    high: float
    high_depth: int  # of the leaf that `high` came from
    prospect: int  # the mover's most hopeful child among those whose value is in doubt


class Bounded(BestFirst):
    """A tree of intervals."""

    notes: Vector[Interval]
    width: float

    options: ClassVar[Mapping[str, type]] = {**BestFirst.options, "width": float}
    note: ClassVar[type] = Interval

    def __init__(self, rules: Rules, model: Model, width: float = WIDTH, **shared: Shared) -> None:
        super().__init__(rules, model, **shared)
        self.width = within("width", width, 0, 1000)

    def describe(self, index: int) -> dict[str, float]:
        return super().describe(index) | {"low": -self.hope_of(index, -1), "high": self.hope_of(index, 1)}

    @entry
    def hope_of(self, index: int, way: int) -> float:
        return self.hope(self.nodes[index], way)

    @inline
    def hope(self, node: Node, way: int) -> float:
        """The upper end of the interval of the value times `way`."""
        if node.flags & CLOSED:
            return way * node.value
        if node.count:
            return self.notes[node.note].high if way > 0 else -self.notes[node.note].low
        return max(
            way * self.expected(node) + self.width * self.errors.buckets[node.bucket].deviation, way * node.value
        )

    @inline
    def high_depth(self, node: Node) -> int:
        return self.notes[node.note].high_depth if node.count else node.depth

    def revise(self, node: Node) -> bool:
        note, sign = self.notes[node.note], node.sign
        before = note.low, note.high, note.high_depth
        low, high, best_hope = -sign * INFINITY, -sign * INFINITY, -INFINITY
        for index in range(node.first, node.first + node.count):
            child = self.nodes[index]
            child_low, child_high = -self.hope(child, -1), self.hope(child, 1)
            low, hope = sign * max(sign * low, sign * child_low), child_high if sign > 0 else -child_low
            if sign * child_high > sign * high:
                high, note.high_depth = child_high, self.high_depth(child)
            if hope > best_hope and child_low < child_high:
                best_hope, note.prospect = hope, index
        note.low, note.high = low, high
        return before != (low, high, note.high_depth)


class BStar(Bounded):
    alternate: bool
    disproved_last: bool

    options: ClassVar[Mapping[str, type]] = {**Bounded.options, "alternate": bool}

    def __init__(self, rules: Rules, model: Model, alternate: bool = False, **shared: Shared) -> None:
        super().__init__(rules, model, **shared)
        self.alternate = alternate

    @inline
    def start_note(self, node: Node) -> None:
        self.disproved_last |= node.ply == 0

    @inline
    def merit(self, move: Node) -> float:
        return (self.hope(move, 1) - self.hope(move, -1)) / 2

    def select(self) -> int:
        root = self.nodes[0]
        leader, high, low = NOWHERE, -INFINITY, -INFINITY
        for index in range(root.first, root.first + root.count):
            bounds = self.hope(self.nodes[index], 1), -self.hope(self.nodes[index], -1)
            if bounds[0] > high or (bounds[0] == high and bounds[1] > low):
                leader, high, low = index, bounds[0], bounds[1]
        rival, rival_high, rival_depths = NOWHERE, low, 0
        for index in range(root.first, root.first + root.count):
            if index != leader and self.hope(self.nodes[index], 1) > low:
                rival_depths += self.high_depth(self.nodes[index]) ** 2
                if self.hope(self.nodes[index], 1) > rival_high:
                    rival, rival_high = index, self.hope(self.nodes[index], 1)
        if rival == NOWHERE:
            return self.halt(SEPARATED)

        # The rest can be disproved only if the leader has the greatest lower bound too.
        cheaper = not self.disproved_last if self.alternate else rival_depths < self.high_depth(self.nodes[leader]) ** 2
        self.disproved_last = cheaper and low >= -self.hope(root, -1)
        index = rival if self.disproved_last else leader
        while self.nodes[index].count:
            index = self.notes[self.nodes[index].note].prospect
        return index
