"""Samuel's learning by generalisation (1959): how the errors of a polynomial choose its terms and their weights.

Each active term keeps its correlation with the sign of the error, and its weight is a power of two that follows from
that. The weakest term makes way for the next in reserve. Material is fixed.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from plyforge.errors import PlyforgeError
from plyforge.evaluation.polynomial import Polynomial, bounded_sum, sum_bound
from plyforge.evaluation.terms import Terms
from plyforge.jit import Float32s, Floats, Ints, Struct, entry
from plyforge.jit.random_numbers import derive_seed
from plyforge.learning.trainable import has_fixed_material
from plyforge.search.scores import DECISIVE

# N in `correlation += (agreement - correlation) / N` doubles from the first to the last as a term is used.
FIRST_MEMORY = 16
LAST_MEMORY = 256

USUAL_DEVIATION = 4.0  # a term that varies more has its weight cut down to match


class Generaliser(Struct):
    terms: Terms
    weights: Floats
    sizes: Floats  # the largest weight that each term may have
    correlations: Floats
    uses: Ints
    tallies: Ints  # how often each term has been the weakest
    order: Ints  # the terms that are no material: the active ones, then the queue of the reserve
    learnable: int  # the length of `order`
    active: int
    earlier: Float32s  # the terms' values in the position that is to learn
    span: float
    threshold: float
    patience: int
    bound: float  # on the size of a value

    def __init__(self, start: Polynomial, settings: Mapping[str, Any], seed: int) -> None:
        rules = start.rules
        count = start.terms.count
        fixed = start.terms.material if has_fixed_material(rules) else ()
        free = np.array([term for term in range(count) if term not in fixed], np.int64)
        if not len(free):
            raise PlyforgeError(f"{rules.name} has no terms but material, which samuel keeps fixed. Use tdleaf.")
        unit = 1.0 if has_fixed_material(rules) else rules.facts.typical_result
        self.terms = start.terms
        self.weights = start.weights.copy()
        self.sizes = settings["largest"] * unit / np.maximum(start.terms.sample.std(axis=0) / USUAL_DEVIATION, 1)
        self.correlations = np.zeros(count)
        self.uses = np.zeros(count, np.int64)
        self.tallies = np.zeros(count, np.int64)
        self.order = np.random.default_rng(derive_seed("terms", seed)).permutation(free)
        self.learnable = len(free)
        self.active = min(settings["active"], len(free))
        self.earlier = np.zeros(count, np.float32)
        self.span = settings["span"]
        self.threshold = settings["threshold"] * unit
        self.patience = settings["patience"]
        self.bound = sum_bound(rules)

    def strongest_first(self) -> list[int]:
        """The active terms."""
        return sorted(self.order[: self.active].tolist(), key=lambda term: -abs(self.correlations[term]))

    @entry
    def reweigh(self) -> None:
        """The weights are signed powers of two, from 1 to 2 ** span, scaled so that the largest is in `sizes`."""
        strongest = 0.0
        for place in range(self.active):
            strongest = max(strongest, abs(self.correlations[self.order[place]]))
        for place in range(self.learnable):
            term = self.order[place]
            correlation = self.correlations[term]
            self.weights[term] = 0.0
            if place < self.active and correlation != 0:
                power = math.floor(self.span * abs(correlation) / strongest + 0.5) - self.span
                self.weights[term] = math.copysign(self.sizes[term] * 2.0**power, correlation)

    @entry
    def correlate(self, error: float, emphasis: float) -> None:
        """`error` is the backed-up value less the static value of the position in `earlier`."""
        for place in range(self.active):
            term = self.order[place]
            if self.earlier[term] != 0:
                self.uses[term] += 1
                memory = FIRST_MEMORY
                while memory < LAST_MEMORY and self.uses[term] >= 2 * memory:
                    memory *= 2
                agreement = 1.0 if (self.earlier[term] > 0) == (error > 0) else -1.0
                self.correlations[term] += (agreement - self.correlations[term]) * emphasis / memory

    def tally(self) -> None:
        """The term with the least correlation gets a mark, and with enough of them goes to the back of the queue."""
        order = self.order
        weakest = 0
        for place in range(self.active):
            if abs(self.correlations[order[place]]) < abs(self.correlations[order[weakest]]):
                weakest = place
        term = order[weakest]
        self.tallies[term] += 1
        if self.tallies[term] >= self.patience and self.learnable > self.active:
            for place in range(weakest, self.learnable - 1):
                order[place] = order[place + 1]
            order[self.learnable - 1] = term
            self.correlations[term] = 0.0
            self.uses[term] = 0
            self.tallies[term] = 0

    def learn_from(self, backed_up: float, material_changed: bool) -> None:
        static = 0.0
        for term in range(self.terms.count):
            static += self.weights[term] * self.earlier[term]
        error = backed_up - bounded_sum(static, self.bound)
        if abs(error) >= self.threshold and error != 0:
            # A change of material counts double, and a won or lost game fourfold.
            emphasis = 2.0 if material_changed else 1.0
            if abs(backed_up) >= DECISIVE:
                emphasis = 4.0
            self.correlate(error, emphasis)
        self.tally()
        self.reweigh()
