"""Piece values by TD(lambda) in self-play, as in Cheng's "How to Win a Chinese Chess Game".

A feature is the mover's lead in one kind of piece, divided by how many a side starts with, and Y is their weighted
sum. Each side has its own weights and trace, and compares its own successive turns.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from plyforge.core.rules import Rules
from plyforge.evaluation.polynomial import MaterialPolynomial
from plyforge.evaluation.terms import Terms
from plyforge.jit import Float32s, Floats, Struct, entry
from plyforge.learning.selfplay.harvest import Harvest
from plyforge.learning.temporal.players import Student
from plyforge.search.path import GOES_ON

RATE, TRACE = 0.01, 0.01


class Side(Struct):
    count: int
    weights: Floats
    trace: Floats
    last: float  # Y at its last turn
    squashed: bool  # Y passes through tanh, and the reward is the result

    def __init__(self, count: int, squashed: bool = False) -> None:
        super().__init__(count=count, weights=np.ones(count), trace=np.zeros(count), squashed=squashed)

    def value(self, features: Floats) -> float:
        total = 0.0
        for index in range(self.count):
            total += self.weights[index] * features[index]
        return math.tanh(total) if self.squashed else total

    def move_towards(self, target: float) -> None:
        for index in range(self.count):
            self.weights[index] += RATE * (target - self.last) * self.trace[index]

    @entry
    def observe(self, features: Floats) -> None:
        """At its turn. Before the first, the trace is zero."""
        self.move_towards(self.value(features))
        self.last = self.value(features)
        slope = 1 - self.last * self.last if self.squashed else 1.0
        for index in range(self.count):
            self.trace[index] = TRACE * self.trace[index] + slope * features[index]

    @entry
    def finish(self, outcome: int) -> None:
        """1 if it won, 0 for a draw, -1 if it lost. The published reward is twice the size of the last Y."""
        self.move_towards(outcome * (1.0 if self.squashed else 2 * abs(self.last)))
        for index in range(self.count):
            self.trace[index] = 0

    @entry
    def normalise(self) -> None:
        largest = 0.0
        for index in range(self.count):
            largest = max(largest, self.weights[index])
        for index in range(self.count):
            self.weights[index] = max(self.weights[index], 0.0) / largest if largest else 1.0


class PieceValueStudent(Student):
    first: Side
    second: Side
    terms: Terms
    counts: Floats  # of each kind at the start
    leads: Float32s
    features: Floats
    piece_values: Floats  # the evaluator's weights

    def __init__(self, rules: Rules, counts: Sequence[int], depth: int, quiescence: bool, squashed: bool) -> None:
        model = MaterialPolynomial(rules)
        super().__init__(Harvest(rules, 0, 0.0, 0.0), model, {"depth": depth, "quiescence": quiescence})
        self.first, self.second = Side(len(counts), squashed), Side(len(counts), squashed)
        self.terms, self.piece_values, self.counts = model.terms, model.weights, np.array(counts, np.float64)
        self.leads, self.features = np.zeros(model.terms.count, np.float32), np.zeros(len(counts))

    @entry
    def learn_from_game(self) -> float:
        """Gives the result."""
        self.start_from(self.harvest.start)
        state, result = self.state(0), GOES_ON
        while result == GOES_ON and not self.limits.stopped:
            side = self.second if state.turn else self.first
            self.terms.write(state, self.leads)
            for index in range(side.count):
                self.features[index] = self.leads[index] / self.counts[index]
            side.observe(self.features)
            for index in range(side.count):
                self.piece_values[index] = side.weights[index] / self.counts[index]
            move = self.choose(False)
            if not self.limits.stopped:
                self.play_at_root(move)
                result = self.ending(0, self.rules.can_move(state, self.moves))
        outcome = int(result > 0) - int(result < 0)
        self.first.finish(outcome)
        self.second.finish(-outcome)
        self.first.normalise()
        self.second.normalise()
        return result


def learn_piece_values(
    rules: Rules, counts: Sequence[int], games: int, seed: int, *, depth: int, quiescence: bool, squashed: bool = False
) -> tuple[np.ndarray, list[float]]:
    """The weights at the start and after each game, by game, side and kind; and the games' results."""
    student = PieceValueStudent(rules, counts, depth, quiescence, squashed)
    student.new_game(seed)
    weights, results = np.ones((games + 1, 2, len(counts))), []
    for game in range(games):
        with student.limits.running():
            results.append(student.learn_from_game())
        weights[game + 1] = student.first.weights, student.second.weights
    return weights, results
