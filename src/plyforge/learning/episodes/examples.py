"""Training examples: positions, each with a target for the tanh of the model's output."""

from __future__ import annotations

import numpy as np

from plyforge.evaluation.model import Tensors
from plyforge.game.rules import Rules, State
from plyforge.jit import Float32s, Struct, Words, inline

MOST_BYTES = 32 << 20  # the system provides only the pages that are touched
NOT_KEPT = -1


class Examples(Struct):
    """Collects examples in compiled code. A position is kept when it is met, and labelled once its target is known.

    A subclass that learns more than a value adds its arrays to `columns`, and the replay buffer then keeps them too.
    """

    rules: Rules
    states: Words
    targets: Float32s  # for each state's viewer
    worths: Float32s  # where there are several: the targets of all players, or player 0's for a network of chances
    worth_count: int
    count: int
    capacity: int

    def __init__(self, rules: Rules, row_bytes: int | None = None, worth_count: int = 0) -> None:
        self.rules = rules
        self.worth_count = worth_count or rules.worth_count
        self.capacity = max(MOST_BYTES // (row_bytes or rules.size), 64)
        self.states = rules.new_states(self.capacity + 1)
        self.targets = np.zeros(self.capacity, np.float32)
        self.worths = np.zeros((self.capacity, self.worth_count), np.float32)

    def columns(self) -> Tensors:
        for_all = {"worths": self.worths} if self.worth_count > 1 else {}
        return {"states": self.states, "targets": self.targets} | for_all

    def take(self) -> Tensors:
        """Return what has been collected, with a row for each example, and start again."""
        taken = {name: column[: self.count].copy() for name, column in self.columns().items()}
        self.count = 0
        return taken

    @inline
    def keep(self, state: State) -> int:
        """Return the example's number, or NOT_KEPT if there is no room."""
        if self.count == self.capacity:
            return NOT_KEPT
        self.rules.copy(state, self.rules.at(self.states, self.count))
        self.count += 1
        return self.count - 1

    @inline
    def label(self, example: int, target: float, seat: int = 0) -> None:
        """The target is one of the worths, which with two players is player 0's."""
        if example != NOT_KEPT:
            rules = self.rules
            viewer = rules.viewer(rules.at(self.states, example))
            if self.worth_count > 1:
                self.worths[example * self.worth_count + seat] = target
            if seat == rules.worth_index(viewer):
                self.targets[example] = target * rules.worth_sign(viewer)
