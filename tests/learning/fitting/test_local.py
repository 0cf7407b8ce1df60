"""The local network's gradients, of its value and of its policy, against finite differences."""

import numpy as np
import pytest
from learning_support import fitter_for
from support import CONNECT_FOUR, DESIGNED, GO, HEX, random_positions

from plyforge.evaluation.local.head import CHANNELS
from plyforge.learning.episodes.policy_examples import KEPT_MOVES

STEP = 1e-3


@pytest.mark.parametrize("game", [GO, HEX, CONNECT_FOUR, "othello", "backgammon", DESIGNED["ultimate"]])
@pytest.mark.parametrize("value_weight", [1.0, 0.0])
def test_gradients_match_finite_differences(game, value_weight):
    fitter = fitter_for(game, "local")
    generator = np.random.default_rng(0)
    fitter.parameters[CHANNELS:] += generator.normal(0, 0.03, fitter.size - CHANNELS).astype(np.float32)
    position = random_positions(game, 1, seed=3, plies=40)[0]
    state = fitter.rules.record(position.state)
    describer = fitter.model().evaluator()
    descriptions = np.zeros(KEPT_MOVES, np.int64)
    policy = np.zeros(KEPT_MOVES, np.float32)
    codes = position.codes[:KEPT_MOVES]
    descriptions[: len(codes)] = [describer.describe(state, code) for code in codes]
    policy[: len(codes)] = generator.dirichlet([0.3] * len(codes))

    def loss():
        output = fitter.forward(state)
        cross_entropy = fitter.learn_policy(descriptions, policy)
        fitter.backward(value_weight)
        return value_weight * output + cross_entropy

    loss()
    gradient = fitter.gradient.copy()
    gradient[:CHANNELS] = 0  # the row that stands for none is never moved
    layers = np.split(np.arange(fitter.size), [fitter.moves_at * CHANNELS, fitter.dense_at * CHANNELS])
    moving = [generator.choice(layer[np.abs(gradient[layer]) > 1e-3], 50) for layer in layers]
    misses = 0
    for index in [*np.concatenate(moving), *generator.integers(CHANNELS, fitter.size, 30)]:
        was = fitter.parameters[index]
        ends = []
        for change in (STEP, -STEP):
            fitter.parameters[index] = was + change
            ends.append(loss())
        fitter.parameters[index] = was
        misses += (ends[0] - ends[1]) / (2 * STEP) != pytest.approx(gradient[index], abs=1e-3, rel=0.02)
    assert misses <= 3  # a step may cross the bend of a ReLU, or change which cell has a maximum
