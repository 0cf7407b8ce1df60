import numpy as np
import pytest
from learning_support import learn, learner_for
from support import random_line

from plyforge.arena.match import match
from plyforge.evaluation.td_gammon import LAST_ROW, OUTPUT_ROW
from plyforge.game.turns import CHANCE
from plyforge.learning.learner import Budget
from plyforge.players.player import player


@pytest.fixture
def learner():
    return learner_for("backgammon", "td-gammon", hidden=40)


def turns(learner):
    line = random_line("backgammon", 1, 2000)
    return [learner.rules.record(each.state) for each in line if each.turn == CHANCE], line[-1].result


def outputs(learner, state):
    learner.actor.network.evaluate(state)
    return learner.actor.network.outputs.copy()


def gradients(learner, state):
    found = np.zeros((3, *learner.network.parameters.shape), np.float32)
    outputs(learner, state)
    for target, factors in zip(found, np.eye(3), strict=True):
        learner.actor.add_gradient(target, factors)
    return found


def test_the_network_is_two_layers_of_sigmoids(learner):
    parameters = learner.network.parameters
    parameters *= 20
    found = outputs(learner, turns(learner)[0][30])
    inputs = learner.actor.network.inputs
    units = 1 / (1 + np.exp(-inputs @ parameters[:OUTPUT_ROW]))
    wanted = 1 / (1 + np.exp(-parameters[OUTPUT_ROW:LAST_ROW] @ units - parameters[LAST_ROW, :3]))
    assert found == pytest.approx(wanted, abs=1e-3)


def test_gradients_match_finite_differences(learner):
    state = turns(learner)[0][30]
    parameters = learner.network.parameters
    found = gradients(learner, state)
    for row in range(LAST_ROW + 1):
        was = parameters[row, 1]
        ends = []
        for change in (0.01, -0.01):
            parameters[row, 1] = was + change
            ends.append(outputs(learner, state))
        parameters[row, 1] = was
        assert (ends[0] - ends[1]) / 0.02 == pytest.approx(found[:, row, 1], abs=1e-5, rel=0.01)


@pytest.mark.parametrize("trace", [0.0, 0.7])
def test_traces_equal_the_explicit_sum(learner, trace):
    states, result = turns(learner)
    parameters = learner.network.parameters
    seen = []
    for earlier, later in zip(states[-6:], states[-5:], strict=False):
        target = np.array([result > 0, result > 1, result < -1]) if later is states[-1] else outputs(learner, later)
        seen.append(gradients(learner, earlier))
        eligible = sum(trace**age * gradient for age, gradient in enumerate(seen[::-1]))
        wanted = parameters + 0.1 * np.tensordot(target - outputs(learner, earlier), eligible, 1)
        learner.actor.update(earlier, later, 0.1, trace)
        assert np.abs(parameters - wanted).max() < 1e-6


def test_after_5000_games_it_beats_random_play(learner):
    model = learn(learner, Budget(5000, None, 1)).model()
    assert match("backgammon", player("star2", depth=1, eval=model), "random", 100, workers=1).score >= 0.95
