"""B* (Berliner, 1979): show that one move is best, without finding its value.

Each node has an interval. Lacking true bounds, a leaf's is `width` standard errors to either side of its expected
value, and children overwrite their parent's. Out of budget, it plays the move with the greatest midpoint.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from plyforge.evaluation import Model
from plyforge.game.rules import Rules
from plyforge.jit import Struct, Vector, entry, inline
from plyforge.search.scores import INFINITY
from plyforge.search.selective.best_first import SEPARATED, BestFirst, Shared
from plyforge.search.selective.nodes import CLOSED, NOWHERE, Node
from plyforge.settings import Declaration, between

WIDTH = 2.0


class Interval(Struct):
    low: float
    high: float
    high_depth: int  # of the leaf that `high` came from
    prospect: int  # the mover's most hopeful child among those whose value is in doubt


class Bounded(BestFirst):
    """A search whose notes are intervals, as B* and PB* need."""

    notes: Vector[Interval]
    width: float

    options: ClassVar[Mapping[str, Declaration]] = {**BestFirst.options, "width": between(float, 0, 1000)}
    note: ClassVar[type] = Interval

    def __init__(self, rules: Rules, model: Model, width: float = WIDTH, **shared: Shared) -> None:
        super().__init__(rules, model, **shared)
        self.width = width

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
        deviation = self.tree.errors.buckets[node.bucket].deviation
        return max(way * self.tree.expected(node) + self.width * deviation, way * node.value)

    @inline
    def high_depth(self, node: Node) -> int:
        return self.notes[node.note].high_depth if node.count else node.depth

    def revise(self, node: Node) -> bool:
        note = self.notes[node.note]
        sign = node.sign
        before = note.low, note.high, note.high_depth
        low = high = -sign * INFINITY
        best_hope = -INFINITY
        for index in range(node.first, node.first + node.count):
            child = self.nodes[index]
            child_low = -self.hope(child, -1)
            child_high = self.hope(child, 1)
            low = sign * max(sign * low, sign * child_low)
            if sign * child_high > sign * high:
                high = child_high
                note.high_depth = self.high_depth(child)
            hope = child_high if sign > 0 else -child_low
            if hope > best_hope and child_low < child_high:
                best_hope = hope
                note.prospect = index
        note.low = low
        note.high = high
        return before != (low, high, note.high_depth)


class BStar(Bounded):
    alternate: bool
    disproved_last: bool

    options: ClassVar[Mapping[str, Declaration]] = {**Bounded.options, "alternate": bool}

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
        # 1. The leader is the move with the highest upper bound.
        root = self.nodes[0]
        leader = NOWHERE
        high = low = -INFINITY
        for index in range(root.first, root.first + root.count):
            move_high = self.hope(self.nodes[index], 1)
            move_low = -self.hope(self.nodes[index], -1)
            if move_high > high or (move_high == high and move_low > low):
                leader = index
                low, high = move_low, move_high

        # 2. Its rivals are the moves whose intervals reach into its own. Without any, it is shown to be best.
        rival = NOWHERE
        rival_high = low
        rival_depths = 0
        for index in range(root.first, root.first + root.count):
            move_high = self.hope(self.nodes[index], 1)
            if index != leader and move_high > low:
                rival_depths += self.high_depth(self.nodes[index]) ** 2
                if move_high > rival_high:
                    rival = index
                    rival_high = move_high
        if rival == NOWHERE:
            return self.halt(SEPARATED)

        # 3. Prove the best, or disprove the rest. That can be done only if the leader has the highest lower bound too.
        cheaper = not self.disproved_last if self.alternate else rival_depths < self.high_depth(self.nodes[leader]) ** 2
        self.disproved_last = cheaper and low >= -self.hope(root, -1)

        # 4. Follow each mover's best prospect down to a leaf.
        index = rival if self.disproved_last else leader
        while self.nodes[index].count:
            index = self.notes[self.nodes[index].note].prospect
        return index
