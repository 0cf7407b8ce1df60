"""Piece values by TD(lambda) in self-play, as in Cheng's "How to Win a Chinese Chess Game".

A feature is the mover's lead in one kind of piece, divided by how many a side starts with, and Y is their weighted
sum. Each side has its own weights and trace, and compares its own successive turns.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from plyforge.evaluation.polynomial import MaterialPolynomial
from plyforge.evaluation.terms import Terms
from plyforge.game.rules import Rules
from plyforge.jit import Float32s, Floats, Struct, entry
from plyforge.learning.episodes.actor import Actor
from plyforge.learning.temporal.search import FixedDepthSearch

RATE = 0.01
TRACE = 0.01  # lambda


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
        """It is this side's turn. Before its first, the trace is zero, so nothing changes."""
        self.move_towards(self.value(features))
        self.last = self.value(features)
        slope = 1 - self.last * self.last if self.squashed else 1.0
        for index in range(self.count):
            self.trace[index] = TRACE * self.trace[index] + slope * features[index]

    @entry
    def finish(self, outcome: int) -> None:
        """The outcome is 1, 0 or -1 for this side. The published reward is twice the size of the last Y."""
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


class PieceValueActor(Actor):
    search: FixedDepthSearch
    first: Side
    second: Side
    terms: Terms
    counts: Floats  # of each kind at the start
    leads: Float32s
    features: Floats
    piece_values: Floats  # the evaluator's weights
    result: float  # of the last game, for player 0

    def __init__(self, rules: Rules, counts: Sequence[int], depth: int, quiescence: bool, squashed: bool) -> None:
        model = MaterialPolynomial(rules)
        self.search = FixedDepthSearch(model, depth, quiescence)
        super().__init__(self.search.rules, self.search)
        self.first = Side(len(counts), squashed)
        self.second = Side(len(counts), squashed)
        self.terms = model.terms
        self.counts = np.array(counts, np.float64)
        self.leads = np.zeros(model.terms.count, np.float32)
        self.features = np.zeros(len(counts))
        self.piece_values = model.weights

    def choose(self, count: int) -> int:
        side = self.second if self.position().turn else self.first
        self.terms.write(self.position(), self.leads)
        for index in range(side.count):
            self.features[index] = self.leads[index] / self.counts[index]
        side.observe(self.features)
        for index in range(side.count):
            self.piece_values[index] = side.weights[index] / self.counts[index]
        self.search.score_from(0, self.search.depth)
        return self.search.best_move(0)

    def finish(self, result: float) -> None:
        self.result = result
        outcome = int(result > 0) - int(result < 0)
        self.first.finish(outcome)
        self.second.finish(-outcome)
        self.first.normalise()
        self.second.normalise()


def learn_piece_values(
    rules: Rules, counts: Sequence[int], games: int, seed: int, *, depth: int, quiescence: bool, squashed: bool = False
) -> tuple[np.ndarray, list[float]]:
    """Return the weights at the start and after each game, by game, side and kind, and the games' results."""
    actor = PieceValueActor(rules, counts, depth, quiescence, squashed)
    actor.search.new_game(seed)
    weights = np.ones((games + 1, 2, len(counts)))
    results = []
    for game in range(1, games + 1):
        actor.play(1)
        results.append(actor.result)
        weights[game] = actor.first.weights, actor.second.weights
    return weights, results
