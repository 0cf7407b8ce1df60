"""Min/max approximation (Rivest, 1987): expand the leaf on which a smoothed root value depends most.

An edge weighs more the further its child falls short of the best one, and the leaf at the end of the lightest path
is expanded. Values are mapped onto 1 to 1023. The default weight is that of the paper's experiments; `power` gives
the derivative of the power mean instead. An outcome of chance weighs -log of its probability, which is our addition.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import ClassVar

from plyforge.evaluation import Model
from plyforge.game.rules import Rules
from plyforge.jit import Struct, Vector, inline
from plyforge.search.scores import INFINITY
from plyforge.search.selective.best_first import BestFirst, Shared
from plyforge.search.selective.nodes import CLOSED, Node
from plyforge.settings import Declaration, between

EDGE_WEIGHT = 0.05
MIDDLE = 512.0
HALF_RANGE = 511.0
LARGEST_SETTING = 10**12


class Penalty(Struct):
    penalty: float  # the least weight of a path to an open leaf
    pick: int  # that leaf


class Rivest(BestFirst):
    notes: Vector[Penalty]
    power: float  # 0 for the experiments' weights
    edge: float
    scale: float

    options: ClassVar[Mapping[str, Declaration]] = {
        **BestFirst.options,
        "power": between(float, 1, LARGEST_SETTING),
        "edge": between(float, 0, LARGEST_SETTING),
    }
    handles_chance: ClassVar[bool] = True
    note: ClassVar[type] = Penalty
    worth_name: ClassVar[str] = "penalty"

    def __init__(
        self, rules: Rules, model: Model, power: float | None = None, edge: float = EDGE_WEIGHT, **shared: Shared
    ) -> None:
        super().__init__(rules, model, **shared)
        self.power = 0 if power is None else power
        self.edge = edge
        self.scale = HALF_RANGE / self.measured.reach

    @inline
    def positive(self, value: float) -> float:
        return MIDDLE + min(max(value * self.scale, -HALF_RANGE), HALF_RANGE)

    def revise(self, node: Node) -> bool:
        """Find the lightest path from the node to an open leaf. An edge weighs `base`, and more for its shortfall."""
        note = self.notes[node.note]
        best = self.positive(node.value)
        base = math.log(node.count) if self.power else self.edge
        factor = self.power - 1 if self.power else 1.0
        note.penalty = INFINITY
        for index in range(node.first, node.first + node.count):
            child = self.nodes[index]
            below = self.notes[child.note].penalty if child.count else 0.0
            if child.flags & CLOSED or below >= note.penalty:
                continue
            if node.sign:
                # A logarithm is slow, and most children are too far off to need it: it exceeds their relative gap.
                value = self.positive(child.value)
                if below + base + factor * abs(best - value) / max(best, value) > note.penalty:
                    continue
                penalty = below + base + factor * abs(math.log(best / value))
            else:
                penalty = below - math.log(child.probability)
            if penalty < note.penalty:
                note.penalty = penalty
                note.pick = self.notes[child.note].pick if child.count else index
        return True

    def select(self) -> int:
        note = self.notes[self.nodes[0].note]
        self.worth = note.penalty
        return note.pick
