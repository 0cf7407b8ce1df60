"""Examples that teach a policy as well as a value."""

from __future__ import annotations

import numpy as np

from plyforge.evaluation.model import Tensors
from plyforge.game.rules import Rules, State
from plyforge.jit import Float32s, Ints, inline
from plyforge.learning.episodes.examples import NOT_KEPT, Examples

# The moves that were searched, and some others. The policy is learned among those alone, which has the same optimum
# as learning it among all, and costs the same however many moves a game has.
KEPT_MOVES = 24


class PolicyExamples(Examples):
    descriptions: Ints  # of each example's moves, as the model describes them; a 0 ends the list
    policies: Float32s

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules, row_bytes=self.row_bytes(rules))
        self.descriptions = np.zeros((self.capacity, KEPT_MOVES), np.int64)
        self.policies = np.zeros((self.capacity, KEPT_MOVES), np.float32)

    @staticmethod
    def row_bytes(rules: Rules) -> int:
        return rules.size + 12 * KEPT_MOVES

    def columns(self) -> Tensors:
        return super().columns() | {"descriptions": self.descriptions, "policies": self.policies}

    @inline
    def keep_with_room_for_moves(self, state: State) -> int:
        example = self.keep(state)
        for index in range(KEPT_MOVES if example != NOT_KEPT else 0):
            self.descriptions[example * KEPT_MOVES + index] = 0
            self.policies[example * KEPT_MOVES + index] = 0.0
        return example
