"""Fitters for the models that are sums: the polynomial and the pattern tables."""

from __future__ import annotations

import math

import numpy as np

from plyforge.evaluation.patterns import Patterns, Reader
from plyforge.evaluation.polynomial import Polynomial, sum_bound
from plyforge.evaluation.terms import Terms
from plyforge.game.rules import State
from plyforge.jit import Float32s, Int8s, Int32s, Ints, entry
from plyforge.learning.fitting.fitter import Fitter

SLOPE_MEMORY = 0.999  # of an entry's squared gradients, each time that it is stepped
PRIOR = 4.0  # added to them, so that an entry's first steps grow with the evidence


class PolynomialFitter(Fitter):
    """A parameter is a term's share of the output when the term has its usual size, so one rate suits all terms."""

    terms: Terms
    gains: Float32s  # what brings each term to its usual size of 1
    values: Float32s  # the terms of the last `forward`, times their gains

    def __init__(self, start: Polynomial, slope: float, decay: float, *seed: object) -> None:
        """The output is `slope` times the sum of the weighted terms."""
        sample = start.terms.sample
        sizes = np.sqrt(((sample**2).sum(axis=0) + 1) / (np.count_nonzero(sample, axis=0) + 1))
        super().__init__(start.rules, start.weights * slope * sizes, decay, *seed)
        self.kind = type(start)
        self.slope = slope
        self.terms = start.terms
        self.gains = (1 / sizes).astype(np.float32)
        self.values = np.zeros(len(sizes), np.float32)

    def _with_slope(self, slope: float) -> Polynomial:
        facts = self.rules.facts
        weights = self.parameters[: self.terms.count].astype(np.float64) * self.gains
        return self.kind(self.rules, weights / slope, None if facts.graded else 0.5 / slope)

    def model(self) -> Polynomial:
        return self._with_slope(self.slope)

    def playing_model(self) -> Polynomial:
        return self._with_slope(1 / (sum_bound(self.rules) or 1))

    @entry
    def forward(self, state: State) -> float:
        values = self.values
        gains = self.gains
        parameters = self.parameters
        output = 0.0
        self.terms.write(state, values)
        for index in range(self.terms.count):
            values[index] *= gains[index]
            output += parameters[index] * values[index]
        return output

    @entry
    def backward(self, slope: float) -> None:
        gradient = self.gradient
        values = self.values
        for index in range(self.terms.count):
            gradient[index] += slope * values[index]


class PatternFitter(Fitter):
    """Only the entries that a batch met are stepped, and an entry's steps shrink the more often it is met.

    Where the game names stages, a further set of tables is added to them all, so that they learn from one another.
    """

    reader: Reader
    weight_at: Int32s
    stride: int  # weights in a stage
    common_at: int  # where that further set lies, or 0
    active: Ints  # the parameters of the last `forward`
    active_count: int
    is_touched: Int8s
    touched: Int32s
    touched_count: int

    def __init__(self, start: Patterns, decay: float, *seed: object) -> None:
        tuples = start.tuples
        common = np.zeros(tuples.weight_count if tuples.staged and tuples.stages > 1 else 0)
        super().__init__(start.rules, np.concatenate([start.weights.ravel(), common]), decay, *seed)
        self.reader = Reader(tuples)
        self.weight_at = tuples.weight_at
        self.stride = tuples.weight_count
        self.common_at = start.weights.size if common.size else 0
        self.active = np.zeros(2 * tuples.count, np.int64)
        self.is_touched = np.zeros(self.size, np.int8)
        self.touched = np.zeros(self.size + 1, np.int32)

    def copy_cost(self) -> int:
        return self.size // 4

    def model(self) -> Patterns:
        tuples = self.reader.tuples
        weights = self.parameters[: tuples.stages * self.stride].reshape(tuples.stages, -1)
        common = self.parameters[self.common_at :][: self.stride] if self.common_at else np.float32(0)
        return Patterns(tuples, weights + common)

    @entry
    def forward(self, state: State) -> float:
        tuples = self.reader.tuples
        indices = self.reader.read(state)
        active = self.active
        first = tuples.stage(state) * self.stride
        count = tuples.count
        output = 0.0
        for at in range(count):
            weight = self.weight_at[indices[at]]
            active[at] = first + weight
            active[count + at] = self.common_at + weight
        self.active_count = 2 * count if self.common_at else count
        for at in range(self.active_count):
            output += self.parameters[active[at]]
        return output

    @entry
    def backward(self, slope: float) -> None:
        gradient = self.gradient
        touched = self.touched
        is_touched = self.is_touched
        count = self.touched_count
        for at in range(self.active_count):
            index = self.active[at]
            gradient[index] += slope
            touched[count] = index
            count += 1 - is_touched[index]  # a branch here could not be predicted
            is_touched[index] = 1
        self.touched_count = count

    @entry
    def step(self, rate: float, samples: int) -> None:
        parameters = self.parameters
        gradient = self.gradient
        variance = self.variance
        for at in range(self.touched_count):
            index = self.touched[at]
            slope = gradient[index] + self.decay * parameters[index]
            variance[index] = variance[index] * SLOPE_MEMORY + slope * slope
            parameters[index] -= rate * slope / math.sqrt(variance[index] + PRIOR)
            gradient[index] = 0
            self.is_touched[index] = 0
        self.touched_count = 0
        self.steps += 1
