"""MGSS* (Russell and Wefald, 1989): expand the leaf with the greatest value of computation, while it repays its cost.

A step is valued as if it were the last, so the search halts once every change of move needs two leaves to change:
the meta-greedy barrier. `tempo`, `per_child` and `fallback` are remedies of ours.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from plyforge.evaluation import Model
from plyforge.game.rules import Rules
from plyforge.jit import Vector, inline
from plyforge.search.scores import INFINITY
from plyforge.search.selective.best_first import Shared
from plyforge.search.selective.metareasoning import Metareasoner
from plyforge.search.selective.nodes import Node
from plyforge.search.selective.normal import capped_gain
from plyforge.search.selective.single_step import Gain, void_gains, weigh, weigh_children
from plyforge.settings import Declaration


class Mgss(Metareasoner):
    notes: Vector[Gain]
    per_child: bool

    options: ClassVar[Mapping[str, Declaration]] = {**Metareasoner.options, "per_child": bool, "replies": bool}
    handles_chance: ClassVar[bool] = True
    note: ClassVar[type] = Gain

    def __init__(self, rules: Rules, model: Model, per_child: bool = False, **shared: Shared) -> None:
        super().__init__(rules, model, **shared)
        self.per_child = per_child

    @inline
    def revise(self, node: Node) -> bool:
        void_gains(self.notes, node)
        return True

    def weigh_move(self, index: int, way: int, threshold: float) -> float:
        return weigh(self, index, way, threshold, INFINITY)

    def weigh_leaf(self, node: Node, way: int, threshold: float, cap: float) -> float:
        deviation = self.tree.errors.buckets[node.bucket].deviation
        gain = capped_gain(way * self.tree.expected(node), deviation, threshold, cap)
        return gain / self.work(node) if self.per_child else gain

    def weigh_inner(self, index: int, way: int, threshold: float, cap: float) -> float:
        return weigh_children(self, self.nodes[index], way, threshold, cap)
