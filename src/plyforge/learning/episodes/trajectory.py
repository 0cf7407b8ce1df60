"""The lambda-return (Sutton and Barto, chapter 12), which is the forward view of TD(lambda).

With the weights fixed during a game, pulling each position's value towards its lambda-return changes them just as
eligibility traces would. Values are on the scale of targets, and player 0's unless said otherwise.
"""

from __future__ import annotations

import numpy as np

from plyforge.jit import Floats, Struct, Vector, entry, inline
from plyforge.learning.episodes.examples import Examples


class Step(Struct):
    example: int  # the one that learns from this step, or NOT_KEPT
    value: float
    trace: float  # lambda: the weight of what follows, against `value`
    offset: float  # the example's own value, less `value`
    ignored_sign: int  # a change of this sign to the next step's value teaches nothing; 0 if every change counts


class Trajectory(Struct):
    """The values along an episode, or along the part of it since the last labelling."""

    examples: Examples
    steps: Vector[Step]
    worths: Floats  # for each step, all of them, if `add_worths` is used
    length: int
    looks_ahead: bool

    def __init__(self, examples: Examples, looks_ahead: bool) -> None:
        """If a step's value `looks_ahead` of its example, it is the first term of that example's return.

        Otherwise it is the very value that is being learned, and the return begins at the next step.
        """
        self.examples = examples
        self.looks_ahead = looks_ahead
        self.steps = Vector(Step, examples.rules.max_plies + 2)
        self.worths = np.zeros((examples.rules.max_plies + 2, examples.worth_count))

    @inline
    def add(self, example: int, value: float, trace: float) -> None:
        step = self.steps[self.length]
        step.example = example
        step.value = value
        step.trace = trace
        step.offset = 0.0
        step.ignored_sign = 0
        self.length += 1

    @inline
    def add_worths(self, example: int, worths: Floats, trace: float) -> None:
        count = self.examples.worth_count
        for seat in range(count):
            self.worths[self.length * count + seat] = worths[seat]
        self.add(example, 0.0, trace)

    @inline
    def last(self) -> Step:
        return self.steps[self.length - 1]

    @entry
    def label(self, final_value: float) -> None:
        """Give each step's example its lambda-return, and start again. `final_value` follows the last step."""
        self.label_seat(0, final_value)
        self.length = 0

    def label_worths(self, final_worths: Floats) -> None:
        """The same for each of the worths."""
        count = self.examples.worth_count
        for seat in range(count):
            for index in range(self.length):
                self.steps[index].value = self.worths[index * count + seat]
            self.label_seat(seat, final_worths[seat])
        self.length = 0

    def label_seat(self, seat: int, final_value: float) -> None:
        next_value = final_value
        next_return = final_value
        for index in range(self.length - 1, -1, -1):
            step = self.steps[index]
            change = next_value - step.value
            if change * step.ignored_sign > 0:
                next_return -= change
            own_return = step.value + step.trace * (next_return - step.value)
            self.examples.label(step.example, own_return if self.looks_ahead else next_return + step.offset, seat)
            next_value = step.value
            next_return = own_return
