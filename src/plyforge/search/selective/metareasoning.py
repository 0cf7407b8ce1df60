"""What the MGSS family shares: a step is worth the improvement that it is expected to make to the move played."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import ClassVar

from plyforge.evaluation import Model
from plyforge.game.rules import Rules
from plyforge.jit import inline
from plyforge.search.agent import Request
from plyforge.search.selective.best_first import BARRIER, NOT_WORTH_IT, BestFirst, Shared
from plyforge.search.selective.nodes import NOWHERE, Node
from plyforge.settings import Declaration, between

NODES_A_SECOND = 1e7  # more than any game allows, since time that is saved is lost
UNLIMITED_BUDGET = 100_000  # the cost of a search that has only a depth is that for so many nodes
LEAST_PROOF_NODES = 256
PROOF_SHARE = 0.05  # of the budget


def cost_for(budget: float) -> float:
    """A cost, in usual errors, at which clear choices stop early and close ones use the budget.

    This is the cost at which `mgss-sets`, left alone, takes twice the budget in an Othello middle game: a curve
    fitted from 200 to 40,000 nodes.
    """
    return math.exp(-1.0 - 2.3 * (2 * budget) ** 0.19)


class Metareasoner(BestFirst):
    cost: float  # of a step, in the evaluator's units
    fallback: bool
    last_gain: float  # of the best step when the search last chose
    replies_each: float  # the nodes that an outcome of chance costs
    pick: int  # the node that the last call of `weigh_move` would expand

    options: ClassVar[Mapping[str, Declaration]] = {**BestFirst.options, "cost": between(float, 0), "fallback": bool}
    notes_each: ClassVar[int] = 2  # for rising and for falling, since the best move changes often
    worth_name: ClassVar[str] = "gain"

    def __init__(
        self, rules: Rules, model: Model, cost: float | None = None, fallback: bool = False, **shared: Shared
    ) -> None:
        super().__init__(rules, model, **shared)
        self.stated_cost = None if cost is None else self.in_own_units(cost)
        self.fallback = fallback
        self.replies_each = 1 + self.tree.replies * rules.facts.typical_moves

    def prepare(self, request: Request) -> None:
        seconds = request.aim or request.time
        budgets = [budget for budget in (request.nodes, seconds and seconds * NODES_A_SECOND) if budget]
        budget = min(budgets, default=UNLIMITED_BUDGET)
        self.cost = self.measured.deviation * cost_for(budget) if self.stated_cost is None else self.stated_cost
        self.last_gain = 0.0
        self.proofs.budget = max(int(min(budget, 1e15) * PROOF_SHARE), LEAST_PROOF_NODES)

    def shown_worth(self) -> float:
        return self.worth / self.in_own_units(1)

    def last_choice(self) -> dict[str, float]:
        return {"gain": self.last_gain / self.in_own_units(1), "cost": self.cost / self.in_own_units(1)}

    def weigh_move(self, index: int, way: int, threshold: float) -> float:
        """The best gain from a step below a root move whose value, times `way`, must pass a threshold. Sets `pick`."""
        raise NotImplementedError

    @inline
    def work(self, leaf: Node) -> float:
        """The nodes that expanding a leaf would cost."""
        return leaf.moves * (1.0 if leaf.sign else self.replies_each)

    @inline
    def note_index(self, node: Node, way: int) -> int:
        return 2 * node.note + (way < 0)

    def select(self) -> int:
        # 1. The move changes if another rises above the best, or if the best falls below the second.
        tree = self.tree
        root = self.nodes[0]
        best = tree.best_child(root, NOWHERE)
        best_value = self.nodes[best].value
        second_value = self.nodes[tree.best_child(root, best)].value

        # 2. Find the step that is expected to gain most.
        chosen = NOWHERE
        self.worth = 0.0
        for index in range(root.first, root.first + root.count):
            way = -1 if index == best else 1
            gain = self.weigh_move(index, way, -second_value if index == best else best_value)
            if gain > self.worth:
                chosen = self.pick
                self.worth = gain

        # 3. Take it if it repays its cost. Otherwise stop, or fall back on the expected line.
        self.last_gain = self.worth
        if self.worth > self.cost:
            return chosen
        reason = BARRIER if chosen == NOWHERE else NOT_WORTH_IT
        self.worth = 0.0
        chosen = tree.principal_leaf() if self.fallback else NOWHERE
        return self.halt(reason) if chosen == NOWHERE else chosen
