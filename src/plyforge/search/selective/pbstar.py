"""PB* (Berliner and McConnell, 1996): B* with probabilities, in two phases.

While selecting, the root's player is the optimist and looks for a better move. While verifying, the opponent is,
and looks for a refutation. A leaf's optimistic value is `width` standard errors beyond its expected one. With
`palay`, every child adds to the optimist's chance, as in Palay's backup of independent distributions (1983).
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from plyforge.evaluation import Model
from plyforge.game.rules import Rules
from plyforge.jit import Struct, Vector, entry, inline
from plyforge.search.agent import Request
from plyforge.search.scores import INFINITY
from plyforge.search.selective.best_first import UNLIKELY, Shared
from plyforge.search.selective.bstar import Bounded
from plyforge.search.selective.freshness import VOID
from plyforge.search.selective.nodes import NOWHERE, Node
from plyforge.settings import Declaration, between

THRESHOLD = 0.17  # as in the program Rocinante
WIDTH = 3.0
LEAST_TURN = 64  # nodes that a phase may take before the other has its turn


class Promise(Struct):
    target: float  # VOID if the note holds nothing
    chance: float


class PBStar(Bounded):
    promises: Vector[Promise]  # two to a note: for each optimist
    threshold: float
    palay: bool
    verifying: bool
    turn_end: int  # the count of nodes at which the other phase has its turn

    options: ClassVar[Mapping[str, Declaration]] = {**Bounded.options, "threshold": between(float, 0, 1), "palay": bool}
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
        self.promises = Vector(Promise, 2 * len(self.notes))
        self.palay = palay
        self.threshold = threshold

    def prepare(self, request: Request) -> None:
        self.verifying = True
        self.turn_end = 0

    def revise(self, node: Node) -> bool:
        super().revise(node)
        self.promises[2 * node.note].target = self.promises[2 * node.note + 1].target = VOID
        return True

    @entry
    def promise(self, index: int, way: int, target: float) -> float:
        """The chance that a node's value, times `way`, reaches the target."""
        node = self.nodes[index]
        real = way * node.value
        hope = self.hope(node, way)
        if hope <= target or real >= target:
            return 0.0 if hope <= target else 1.0
        if node.count == 0:
            return (hope - target) / (hope - real)
        note = self.promises[2 * node.note + (way < 0)]
        if not self.freshness.is_fresh(note.target, target):
            self.freshness.charge(note.target, node.count)
            chance = 0.0 if node.sign == way else 1.0
            for child in range(node.first, node.first + node.count):
                one = self.promise(child, way, target)
                if node.sign != way:  # the mover resists, so every child must reach the target
                    chance *= one
                elif self.palay:
                    chance = chance + one - chance * one
                else:
                    chance = max(chance, one)
            note.target = target
            note.chance = chance
        return note.chance

    @inline
    def most_promising(self, node: Node, way: int, target: float, without: int) -> int:
        """The child that is likeliest to reach the target, other than `without`. `worth` is set to its chance."""
        best = NOWHERE
        self.worth = -1.0
        for index in range(node.first, node.first + node.count):
            if index != without and self.hope(self.nodes[index], way) > target:
                chance = self.promise(index, way, target)
                if chance > self.worth:
                    best = index
                    self.worth = chance
        return best

    def descend(self, index: int, way: int, target: float) -> int:
        """Go down to a leaf, by the greatest chance where the optimist moves, and by the best real value elsewhere."""
        worth = self.promise(index, way, target)
        node = self.nodes[index]
        while node.count:
            if node.sign == way:
                index = self.most_promising(node, way, target, NOWHERE)
            else:
                index = self.tree.best_child(node, NOWHERE)
            node = self.nodes[index]
        self.worth = worth
        return index

    def select(self) -> int:
        # 1. The target lies midway between the best move's real value and the highest hope of the others.
        root = self.nodes[0]
        best = self.tree.best_child(root, NOWHERE)
        second = self.nodes[self.tree.best_child(root, best)].value
        rival_hope = -INFINITY
        for index in range(root.first, root.first + root.count):
            rival_hope = rival_hope if index == best else max(rival_hope, self.hope(self.nodes[index], 1))
        target = max((root.value + rival_hope) / 2, root.value)

        # 2. Stop if no other move is likely to reach it, and the best is unlikely to fall below the second.
        challenged = self.most_promising(root, 1, target, best) != NOWHERE and self.worth >= self.threshold
        shaky = self.hope(self.nodes[best], -1) > -second and self.promise(best, -1, -second) >= self.threshold
        if not (challenged or shaky):
            return self.halt(UNLIKELY)

        # 3. A phase ends when its question is answered, or when it has had its share of what is left.
        spent = self.limits.nodes
        if not (shaky if self.verifying else challenged) or spent >= self.turn_end:
            self.verifying = shaky and not (self.verifying and challenged)
            self.turn_end = spent + min(max(spent, LEAST_TURN), (self.limits.max_nodes - spent) // 2)

        # 4. Look for a refutation of the best move, or for a better one.
        if self.verifying:
            return self.descend(best, -1, -second)
        return self.descend(self.most_promising(root, 1, target, NOWHERE), 1, target)
