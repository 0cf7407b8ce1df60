"""PB* (Berliner and McConnell, 1996): B* with probabilities, in two phases.

While selecting, the root's player is the optimist and looks for a better move. While verifying, the opponent is,
and looks for a refutation. A leaf's optimistic value is `width` standard errors beyond its expected one. With
`palay`, every child adds to the optimist's chance, as in Palay's backup of independent distributions (1983).
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import ClassVar

from plyforge.core.rules import Rules
from plyforge.evaluation import Model
from plyforge.jit import Struct, Vector, entry, inline
from plyforge.search.agent import Request
from plyforge.search.scores import INFINITY
from plyforge.search.selective.best_first import UNLIKELY, Shared, within
from plyforge.search.selective.bstar import Bounded
from plyforge.search.selective.growth import NOWHERE, Node

THRESHOLD = 0.17  # Rocinante's
WIDTH = 3.0
LEAST_TURN = 64  # nodes that a phase may take before the other has its turn


class Promise(Struct):
    target: float  # NaN if the note is void
    chance: float


class PBStar(Bounded):
    promises: Vector[Promise]  # two to a note: for each optimist
    threshold: float
    palay: bool
    verifying: bool
    turn_end: int

    options: ClassVar[Mapping[str, type]] = {**Bounded.options, "threshold": float, "palay": bool}
    worth_name: ClassVar[str] = "promise"
    extra_note_bytes: ClassVar[int] = 32

    def __init__(
        self,
        rules: Rules,
        model: Model,
        threshold: float = THRESHOLD,
        palay: bool = False,
        width: float = WIDTH,
        **shared: Shared,
    ) -> None:
        super().__init__(rules, model, width, **shared)
        self.promises, self.palay = Vector(Promise, 2 * len(self.notes)), palay
        self.threshold = within("threshold", threshold, 0, 1)

    def prepare(self, request: Request) -> None:
        self.verifying, self.turn_end = True, 0

    def revise(self, node: Node) -> bool:
        super().revise(node)
        self.promises[2 * node.note].target = self.promises[2 * node.note + 1].target = math.nan
        return True

    @entry
    def promise(self, index: int, way: int, target: float) -> float:
        """The chance that a node's value, times `way`, reaches the target."""
        node = self.nodes[index]
        real, hope = way * node.value, self.hope(node, way)
        if hope <= target or real >= target:
            return 0.0 if hope <= target else 1.0
        if node.count == 0:
            return (hope - target) / (hope - real)
        note = self.promises[2 * node.note + (way < 0)]
        if not self.is_fresh(note.target, target):
            self.rework += 0 if math.isnan(note.target) else node.count
            chance = 0.0 if node.sign == way else 1.0
            for child in range(node.first, node.first + node.count):
                one = self.promise(child, way, target)
                chance = (
                    chance * one
                    if node.sign != way
                    else chance + one - chance * one
                    if self.palay
                    else max(chance, one)
                )
            note.target, note.chance = target, chance
        return note.chance

    @inline
    def most_promising(self, node: Node, way: int, target: float, without: int) -> int:
        best, self.worth = NOWHERE, -1.0
        for index in range(node.first, node.first + node.count):
            if index != without and self.hope(self.nodes[index], way) > target:
                chance = self.promise(index, way, target)
                if chance > self.worth:
                    best, self.worth = index, chance
        return best

    def descend(self, index: int, way: int, target: float) -> int:
        """By the greatest chance where the optimist moves, and by the best real value elsewhere."""
        worth, node = self.promise(index, way, target), self.nodes[index]
        while node.count:
            index = (
                self.most_promising(node, way, target, NOWHERE) if node.sign == way else self.best_child(node, NOWHERE)
            )
            node = self.nodes[index]
        self.worth = worth
        return index

    def select(self) -> int:
        root = self.nodes[0]
        best, rival_hope = self.best_child(root, NOWHERE), -INFINITY
        for index in range(root.first, root.first + root.count):
            rival_hope = rival_hope if index == best else max(rival_hope, self.hope(self.nodes[index], 1))
        target, second = max((root.value + rival_hope) / 2, root.value), self.nodes[self.best_child(root, best)].value
        challenged = self.most_promising(root, 1, target, best) != NOWHERE and self.worth >= self.threshold
        shaky = self.hope(self.nodes[best], -1) > -second and self.promise(best, -1, -second) >= self.threshold
        if not (challenged or shaky):
            return self.halt(UNLIKELY)

        # A phase ends when its question is answered, or it has had its share of what is left.
        if not (shaky if self.verifying else challenged) or self.limits.nodes >= self.turn_end:
            spent = self.limits.nodes
            self.verifying = shaky and not (self.verifying and challenged)
            self.turn_end = spent + min(max(spent, LEAST_TURN), (self.limits.max_nodes - spent) // 2)
        if self.verifying:
            return self.descend(best, -1, -second)
        return self.descend(self.most_promising(root, 1, target, NOWHERE), 1, target)
