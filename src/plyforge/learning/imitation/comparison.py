"""Comparison training, which turns choices into weights: by Samuel's counts, or by a softmax over the moves."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from plyforge.evaluation.terms import Terms, terms_of
from plyforge.game.rules import Rules, State
from plyforge.jit import Float32s, Floats, Struct, entry
from plyforge.learning.fitting.fitter import Fitter
from plyforge.learning.imitation.choices import Choices

MATERIAL_RATE = 0.002  # a decision
NEGLIGIBLE = 0.003  # a slope that is not worth a pass back
SAME = 1e-6


def correlation(lower: np.ndarray, higher: np.ndarray) -> np.ndarray:
    """Samuel's C = (L - H) / (L + H), or 0 without data."""
    return np.divide(lower - higher, lower + higher, out=np.zeros_like(lower), where=lower + higher > 0)


class Criterion(Struct):
    """What both rules share: they compare a decision's moves, starting from the material that each keeps."""

    rules: Rules
    scores: Floats  # by move

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules=rules, scores=np.zeros(rules.max_moves + 1))

    def weigh_material(self, choices: Choices, first: int, end: int) -> int:
        """Put each move's material in `scores`, and return the number of moves."""
        count = choices.move_of[end - 1] + 1
        for move in range(count):
            self.scores[move] = 0.0
        for leaf in range(first, end):
            self.scores[choices.move_of[leaf]] += choices.weights[leaf] * choices.material[leaf]
        return count

    def is_level(self, move: int) -> bool:
        """Whether the move keeps as much material as the recorded one. If not, that is reason enough to part them."""
        return abs(self.scores[move] - self.scores[0]) < SAME


class Correlator(Criterion):
    """For each term, counts the other moves for which it is lower, or higher, than for the recorded one."""

    terms: Terms
    values: Float32s
    recorded: Floats
    other: Floats
    lower: Floats
    higher: Floats

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.terms = terms_of(rules)
        self.values = np.zeros(self.terms.count, np.float32)
        self.counts = np.zeros((2, self.terms.count))
        self.recorded, self.other = np.zeros_like(self.counts)
        self.lower, self.higher = self.counts

    @entry
    def count(self, choices: Choices) -> None:
        terms = self.terms.count
        values = self.values
        recorded = self.recorded
        other = self.other
        for decision in range(choices.count):
            leaf = int(choices.ends[decision])
            end = int(choices.ends[decision + 1])
            for move in range(self.weigh_material(choices, leaf, end)):
                sums = other if move else recorded
                for term in range(terms):
                    sums[term] = 0.0
                while leaf < end and choices.move_of[leaf] == move:
                    self.terms.write(self.rules.at(choices.leaves, leaf), values)
                    for term in range(terms):
                        sums[term] += choices.weights[leaf] * values[term]
                    leaf += 1
                if move and self.is_level(move):
                    for term in range(terms):
                        self.lower[term] += other[term] < recorded[term] - SAME
                        self.higher[term] += other[term] > recorded[term] + SAME


class ComparisonTrainer(Criterion):
    """Trains any fitter. A move's score is the fitter's output plus `material_weight` times its material."""

    fitter: Fitter
    forward: Callable[[Fitter, State], float]
    backward: Callable[[Fitter, float], None]
    step: Callable[[Fitter, float, int], None]
    outputs: Floats
    material_weight: float
    waiting: int  # decisions in the gradient
    loss: float  # summed over `seen` decisions
    seen: int

    def __init__(self, fitter: Fitter) -> None:
        super().__init__(fitter.rules)
        self.outputs = np.zeros(len(self.scores))
        self.material_weight = 1.0
        self.fitter = fitter
        self.forward = fitter.forward  # type: ignore[assignment]
        self.backward = fitter.backward  # type: ignore[assignment]
        self.step = fitter.step  # type: ignore[assignment]

    def backpropagate(self, choices: Choices, leaf: int, slope: float) -> None:
        self.forward(self.fitter, self.rules.at(choices.leaves, leaf))
        self.backward(self.fitter, slope * choices.weights[leaf])

    @entry
    def count(self, choices: Choices) -> None:
        """Samuel's rule: each other move counts one against its cells, and one for those of the recorded move."""
        for decision in range(choices.count):
            first = choices.ends[decision]
            end = choices.ends[decision + 1]
            others = 0
            for move in range(1, self.weigh_material(choices, first, end)):
                others += self.is_level(move)
            for leaf in range(first, end):
                if others and self.is_level(choices.move_of[leaf]):
                    self.backpropagate(choices, leaf, 1.0 if choices.move_of[leaf] else -1.0 * others)

    def compare(self, choices: Choices, first: int, end: int, rate_factor: float) -> None:
        count = self.weigh_material(choices, first, end)
        outputs = self.outputs
        highest = -math.inf
        total = 0.0
        for move in range(count):
            outputs[move] = self.material_weight * self.scores[move]
        for leaf in range(first, end):
            output = self.forward(self.fitter, self.rules.at(choices.leaves, leaf))
            outputs[choices.move_of[leaf]] += choices.weights[leaf] * output
        for move in range(count):
            highest = max(highest, outputs[move])
        for move in range(count):
            outputs[move] = math.exp(outputs[move] - highest)
            total += outputs[move]
        self.loss -= math.log(max(outputs[0] / total, SAME))
        self.seen += 1
        slope = 0.0
        for move in range(count):  # the outputs become the loss's slopes
            outputs[move] = outputs[move] / total - (move == 0)
            slope += outputs[move] * self.scores[move]
        self.material_weight -= MATERIAL_RATE * rate_factor * min(max(slope, -3.0), 3.0)
        for leaf in range(first, end):
            if abs(outputs[choices.move_of[leaf]]) > NEGLIGIBLE:
                self.backpropagate(choices, leaf, outputs[choices.move_of[leaf]])

    @entry
    def descend(self, choices: Choices, batch: int, rate: float, rate_factor: float) -> None:
        """Raise the recorded moves' probabilities under a softmax. `rate_factor` scales all the rates."""
        for decision in range(choices.count):
            self.compare(choices, choices.ends[decision], choices.ends[decision + 1], rate_factor)
            self.waiting += 1
            if self.waiting == batch or decision == choices.count - 1:
                self.step(self.fitter, rate * rate_factor * self.waiting / batch, self.waiting)
                self.waiting = 0
