"""The layers after the cells' channels, in floats. The evaluator and the fitter share them."""

from __future__ import annotations

import math

from plyforge.evaluation.local.moves import FIELD, FIELD_MASK
from plyforge.evaluation.local.wiring import FLAT_SITES
from plyforge.game.rules import Rules
from plyforge.geometry.description import MOST_ROLES
from plyforge.jit import Float32s, Struct, aligned_zeros, inline
from plyforge.jit.primitives import lanes, maximum, store, total, unsigned

CHANNELS = 32  # the length of every row
CEILING = 4.0  # of a channel
SUM_WEIGHT = 2.0  # the sum over the cells counts as so many times their mean

# The inputs of the hidden layer.
SUMS = 0
MAXIMA = CHANNELS
FLAT_INPUTS = 2 * CHANNELS
INPUTS = FLAT_INPUTS + FLAT_SITES * CHANNELS

# The rows of `dense`.
HIDDEN_WEIGHTS = 0
HIDDEN_BIAS = HIDDEN_WEIGHTS + INPUTS
OUTPUT_WEIGHTS = HIDDEN_BIAS + 1
CONTEXT_WEIGHTS = OUTPUT_WEIGHTS + 1
CONTEXT_BIAS = CONTEXT_WEIGHTS + CHANNELS
ROLES = CONTEXT_BIAS + 1  # a set for each side
GATES = ROLES + 2 * MOST_ROLES  # how much of the context is added to each role
LATER_OUTPUTS = GATES + 2 * MOST_ROLES  # with three or more players, the output weights of all but the first


def dense_rows(rules: Rules) -> int:
    return LATER_OUTPUTS + rules.worth_count - 1


@inline
def output_row(seat: int) -> int:
    return LATER_OUTPUTS + seat - 1 if seat else OUTPUT_WEIGHTS


@inline
def squashed(output: float) -> float:
    return 1 - 2 / (1 + math.exp(2 * output))  # tanh, but quicker


@inline
def row(rows: Float32s, number: int) -> Float32s:
    return lanes(rows[number * CHANNELS :], CHANNELS)


@inline
def set_row(rows: Float32s, number: int, values: Float32s) -> None:
    store(rows[number * CHANNELS :], values)


@inline
def add_to_row(rows: Float32s, number: int, values: Float32s) -> None:
    set_row(rows, number, row(rows, number) + values)


class Head(Struct):
    dense: Float32s
    move_rows: Float32s

    # Of the last position.
    channels: Float32s  # of each cell
    inputs: Float32s
    hidden: Float32s
    context: Float32s
    vectors: Float32s  # for each role

    def __init__(self, dense: Float32s, move_rows: Float32s, cells: int) -> None:
        super().__init__(dense=dense, move_rows=move_rows)
        self.channels = aligned_zeros((cells, CHANNELS), "float32")
        self.inputs = aligned_zeros(INPUTS, "float32")
        self.hidden, self.context = aligned_zeros((2, CHANNELS), "float32")
        self.vectors = aligned_zeros((MOST_ROLES, CHANNELS), "float32")

    @inline
    def fill_hidden(self) -> None:
        """From `inputs`."""
        dense = self.dense
        inputs = self.inputs
        # Two sums, so that each addition need not wait for the last.
        even = row(dense, HIDDEN_BIAS)
        odd = even * 0.0
        for index in range(0, INPUTS, 2):
            even += row(dense, HIDDEN_WEIGHTS + index) * inputs[index]
            odd += row(dense, HIDDEN_WEIGHTS + index + 1) * inputs[index + 1]
        store(self.hidden, maximum(even + odd, 0.0))

    @inline
    def output(self, seat: int) -> float:
        output: float = total(row(self.hidden, 0) * row(self.dense, output_row(seat)))
        return output

    @inline
    def prepare_policy(self, first_role: int) -> None:
        dense = self.dense
        context = row(dense, CONTEXT_BIAS)
        for index in range(CHANNELS):
            context += row(dense, CONTEXT_WEIGHTS + index) * self.hidden[index]
        store(self.context, context)
        for role in range(MOST_ROLES):
            gate = row(dense, GATES + first_role + role)
            set_row(self.vectors, role, row(dense, ROLES + first_role + role) + gate * context)

    @inline
    def logit(self, description: int) -> float:
        products = row(self.move_rows, (description & FIELD_MASK) - 1) * row(self.context, 0)
        touches = unsigned(description) >> FIELD
        while touches:
            cell = (touches & FIELD_MASK) // MOST_ROLES - 1
            products += row(self.channels, cell) * row(self.vectors, touches % MOST_ROLES)
            touches >>= FIELD
        logit: float = total(products)
        return logit
