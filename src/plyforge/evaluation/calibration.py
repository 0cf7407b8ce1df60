"""Maps an evaluator's values to the chance of winning, by a logistic fit to its own quick games."""

from __future__ import annotations

import json

import numpy as np

from plyforge.core.chance import Random
from plyforge.core.game import CHANCE
from plyforge.core.limits import Limits
from plyforge.core.native import Floats, Ints, Struct, Words, entry
from plyforge.core.rules import Rules, State
from plyforge.core.storage import read_cache, write_cache
from plyforge.evaluation.model import Evaluator, Model

SAMPLES = 20_000
RANDOM_SHARE = 0.1
HUGE = 1e30


class Greedy(Struct):
    """Plays the move whose position looks best, with no search."""

    rules: Rules
    evaluator: Evaluator
    random: Random
    limits: Limits
    states: Words  # the position, and a child
    moves: Ints
    probabilities: Floats
    linear: bool  # results and values are on one scale
    best_value: float  # of the last choice, for its mover

    def __init__(self, evaluator: Evaluator, *seed: object) -> None:
        rules = evaluator.rules
        super().__init__(rules=rules, evaluator=evaluator, random=Random(*seed), limits=Limits())
        self.states, self.moves = rules.new_states(3), np.zeros(2 * rules.max_moves, np.int64)
        self.probabilities, self.linear = np.zeros(rules.max_moves), rules.facts.has_chance

    def value_for(self, side: int, state: State, spare: Ints) -> float:
        rules = self.rules
        if not rules.can_move(state, spare):
            return rules.result(state) * (1 - 2 * side) * (1.0 if self.linear else HUGE)
        if state.turn == CHANCE and not self.evaluator.at_chance:
            return 0.0
        value = self.evaluator.value(state)
        return value if rules.viewer(state) == side else -value

    def choose(self, state: State, count: int) -> int:
        """One of the `count` moves in `moves`; at a chance node, by its probability."""
        if state.turn == CHANCE:
            self.rules.chances(state, self.moves, count, self.probabilities)
            return self.moves[self.random.pick(self.probabilities, count)]
        child, first = self.rules.at(self.states, 1), self.random.below(count)
        best, self.best_value = 0, -np.inf
        for step in range(count):  # from a random start, so that ties vary
            move = self.moves[first + step - (count if first + step >= count else 0)]
            self.rules.make(state, move, child)
            value = self.value_for(state.turn, child, self.moves[count:])
            if value > self.best_value:
                best, self.best_value = move, value
        self.limits.spend(count)
        return best

    def advance(self, move: int) -> None:
        state, child = self.rules.at(self.states, 0), self.rules.at(self.states, 1)
        self.rules.make(state, move, child)
        self.rules.copy(child, state)


class _Sampler(Greedy):
    @entry
    def sample(self, start: State, values: Floats, scores: Floats, wanted: int) -> int:
        """Values for player 0, each with player 0's score in its game."""
        rules, state, filled = self.rules, self.rules.at(self.states, 0), 0
        for _ in range(wanted):
            first, result = filled, 0.0
            rules.copy(start, state)
            for _ in range(rules.max_plies):
                count = rules.moves(state, self.moves)
                if count == 0 or rules.drawn(state):
                    result = rules.result(state) if count == 0 else 0.0
                    break
                if state.turn != CHANCE and filled < wanted and not rules.must_respond(state):
                    values[filled] = self.evaluator.value(state) * (1 - 2 * state.turn)
                    filled += 1
                explore = state.turn != CHANCE and self.random.uniform() < RANDOM_SHARE
                self.advance(self.moves[self.random.below(count)] if explore else self.choose(state, count))
            for index in range(first, filled):
                scores[index] = 1.0 if result > 0 else 0.0 if result < 0 else 0.5
            if filled == wanted or self.limits.stopped:
                break
        return filled


def logistic_scale(values: np.ndarray, scores: np.ndarray) -> float:
    """The s for which 1 / (1 + exp(-value / s)) fits the scores best, by bisection on the gradient."""
    size = float(np.sqrt(np.mean(values**2))) if len(values) else 0.0
    if not size:
        return 1.0
    low, high = size / 50, size * 50
    for _ in range(30):
        middle = (low * high) ** 0.5
        too_sure = np.dot(values, 0.5 + 0.5 * np.tanh(values / middle / 2) - scores) > 0
        low, high = (middle, high) if too_sure else (low, middle)
    return float(low)


def fitted_scale(model: Model) -> float:
    name = f"{model.fingerprint}-{model.rules.program.digest}.scale"
    if stored := read_cache(name):
        return float(json.loads(stored))
    sampler, (values, scores) = _Sampler(model.evaluator(), "calibration"), np.zeros((2, SAMPLES))
    with sampler.limits.running():
        count = sampler.sample(model.rules.record(model.rules.start), values, scores, SAMPLES)
    scale = logistic_scale(values[:count], scores[:count])
    write_cache(name, json.dumps(scale).encode())
    return scale
