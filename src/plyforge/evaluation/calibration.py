"""Maps an evaluator's values to the chance of winning, by a logistic fit to its own quick games."""

from __future__ import annotations

import json
from collections.abc import Callable

import numpy as np

from plyforge.evaluation.evaluator import Evaluator
from plyforge.evaluation.greedy import Greedy
from plyforge.game.rules import Rules, State
from plyforge.game.turns import CHANCE
from plyforge.jit import Floats, entry
from plyforge.storage.cache import read_cache, write_cache

SAMPLES = 20_000
RANDOM_SHARE = 0.1


class _Sampler(Greedy):
    @entry
    def sample(self, start: State, values: Floats, scores: Floats, wanted: int) -> int:
        """Write values for player 0, each with player 0's score in its game, and return how many."""
        rules = self.rules
        state = self.rules.at(self.states, 0)
        filled = 0
        for _ in range(wanted):
            first = filled
            result = 0.0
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


def fitted_scale(rules: Rules, fingerprint: str, new_evaluator: Callable[[], Evaluator]) -> float:
    """The scale of a model, which is cached under its fingerprint."""
    name = f"{fingerprint}-{rules.digest}.scale"
    if stored := read_cache(name):
        return float(json.loads(stored))
    sampler = _Sampler(new_evaluator(), "calibration")
    values, scores = np.zeros((2, SAMPLES))
    with sampler.limits.running():
        count = sampler.sample(rules.record(rules.start), values, scores, SAMPLES)
    scale = logistic_scale(values[:count], scores[:count])
    write_cache(name, json.dumps(scale).encode())
    return scale
