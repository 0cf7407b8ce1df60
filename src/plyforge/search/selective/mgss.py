"""MGSS* (Russell and Wefald, 1989): expand the leaf with the greatest value of computation, while it repays its cost.

A step is valued as if it were the last, so the search halts once every change of move needs two leaves to change:
the meta-greedy barrier. `tempo`, `per_child` and `fallback` are remedies of ours. In place of the original's
priority queue, whose entries go stale, each node remembers its best leaf and the bounds for which that holds.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import ClassVar

from plyforge.core.rules import Rules
from plyforge.evaluation import Model
from plyforge.jit import Struct, Vector, inline
from plyforge.search.scores import INFINITY
from plyforge.search.selective.best_first import Shared
from plyforge.search.selective.growth import CLOSED, NOWHERE, Node
from plyforge.search.selective.metareasoning import Metareasoner
from plyforge.search.selective.normal import capped_gain


class Gain(Struct):
    threshold: float  # NaN if the note is void
    cap: float
    gain: float
    pick: int


class SingleStep(Metareasoner):
    """The walk that finds the relevant nodes. Times `way`, a node's value must pass `threshold`, and is worth no
    more once it passes `cap`."""

    notes: Vector[Gain]

    note: ClassVar[type] = Gain

    @inline
    def revise(self, node: Node) -> bool:
        self.notes[2 * node.note].threshold = self.notes[2 * node.note + 1].threshold = math.nan
        return True

    def weigh_move(self, index: int, way: int, threshold: float) -> float:
        return self.weigh(index, way, threshold, INFINITY)

    def weigh_leaf(self, node: Node, way: int, threshold: float, cap: float) -> float:
        raise NotImplementedError

    def weigh_inner(self, index: int, way: int, threshold: float, cap: float) -> float:
        raise NotImplementedError

    def weigh(self, index: int, way: int, threshold: float, cap: float) -> float:
        node, self.pick = self.nodes[index], index
        if node.flags & CLOSED or threshold >= self.bound:
            return 0.0
        if node.count == 0:
            return self.weigh_leaf(node, way, threshold, cap)
        note = self.notes[self.note_index(node, way)]
        if not (self.is_fresh(note.threshold, threshold) and self.is_fresh(note.cap, cap)):
            self.rework += 0 if math.isnan(note.threshold) else 4 * node.count  # a gain is slow to work out
            note.gain = self.weigh_inner(index, way, threshold, cap)
            note.threshold, note.cap, note.pick = threshold, cap, self.pick
        self.pick = note.pick
        return note.gain

    def weigh_children(self, node: Node, way: int, threshold: float, cap: float) -> float:
        if node.sign == -way:  # the mover resists: only its best child matters, and only up to its second best
            best = self.best_child(node, NOWHERE)
            second = way * self.nodes[self.best_child(node, best)].value if node.count > 1 else INFINITY
            return self.weigh(best, way, threshold, min(cap, second)) if second > threshold else 0.0
        pick, most = NOWHERE, 0.0
        for index in range(node.first, node.first + node.count):
            child = self.nodes[index]
            share = 1.0 if node.sign else child.probability
            others = 0.0 if node.sign else way * (node.value - share * child.value)
            gain = share * self.weigh(index, way, (threshold - others) / share, (cap - others) / share)
            if gain > most:
                pick, most = self.pick, gain
        self.pick = pick
        return most


class Mgss(SingleStep):
    per_child: bool
    replies_each: float  # the nodes that an outcome of chance costs

    options: ClassVar[Mapping[str, type]] = {**Metareasoner.options, "per_child": bool, "replies": bool}
    handles_chance: ClassVar[bool] = True

    def __init__(self, rules: Rules, model: Model, per_child: bool = False, **shared: Shared) -> None:
        super().__init__(rules, model, **shared)
        self.per_child, self.replies_each = per_child, 1 + self.replies * rules.facts.typical_moves

    def weigh_leaf(self, node: Node, way: int, threshold: float, cap: float) -> float:
        gain = capped_gain(way * self.expected(node), self.errors.buckets[node.bucket].deviation, threshold, cap)
        return gain / (node.moves * (1.0 if node.sign else self.replies_each)) if self.per_child else gain

    def weigh_inner(self, index: int, way: int, threshold: float, cap: float) -> float:
        return self.weigh_children(self.nodes[index], way, threshold, cap)
