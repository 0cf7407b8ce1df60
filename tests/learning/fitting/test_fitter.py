import numpy as np
import pytest
from learning_support import fitter_for
from support import CONNECT_FOUR, KALAH, PIG, random_positions

from plyforge.evaluation.terms import sample_states

CASES = [(CONNECT_FOUR, "network"), ("othello", "patterns"), (CONNECT_FOUR, "patterns"), ("checkers", "polynomial")]


def shaken(fitter, size=0.02):
    fitter.parameters += np.random.default_rng(1).normal(0, size, fitter.size).astype(np.float32)
    return fitter


@pytest.mark.parametrize(("game", "model"), CASES)
def test_gradients_match_finite_differences(game, model):
    fitter = shaken(fitter_for(game, model))
    step = 1e-3
    state = fitter.rules.record(random_positions(game, 1, seed=3)[0].state)
    fitter.forward(state)
    fitter.backward(1.0)
    generator = np.random.default_rng(0)
    moving = np.flatnonzero(fitter.gradient)
    assert len(moving) > 5
    for index in [*generator.choice(moving, 150), *moving[-3:], *generator.choice(fitter.size, 50)]:
        was = fitter.parameters[index]
        ends = []
        for change in (step, -step):
            fitter.parameters[index] = was + change
            ends.append(fitter.forward(state))
        fitter.parameters[index] = was
        assert (ends[0] - ends[1]) / (2 * step) == pytest.approx(fitter.gradient[index], abs=2e-3)


@pytest.mark.parametrize(("game", "model"), [*CASES, (PIG, "polynomial"), (KALAH, "material")])
def test_the_model_that_plays_gives_the_output_that_is_trained(game, model):
    fitter = shaken(fitter_for(game, model))
    for each in random_positions(game, 5):
        output = fitter.forward(fitter.rules.record(each.state))
        wanted = np.tanh(output) if game == PIG else output
        assert fitter.playing_model().value_of(each) == pytest.approx(wanted, abs=0.02 if model == "network" else 1e-5)


@pytest.mark.parametrize("loss", ["entropy", "squared"])
def test_planted_weights_are_recovered(loss):
    planted = shaken(fitter_for("xiangqi", "material"), 0.1)
    fitter = fitter_for("xiangqi", "material", loss=loss)
    states = sample_states(fitter.rules)
    targets = np.tanh(planted.outputs(states))
    for rate in (0.01, 0.001):
        fitter.fit(states, targets, len(states), 400, 64, rate)
    assert fitter.model().weights == pytest.approx(planted.model().weights, abs=0.02)


def test_a_planted_tables_predictions_are_recovered():
    planted = shaken(fitter_for(CONNECT_FOUR, "patterns"))
    fitter = fitter_for(CONNECT_FOUR, "patterns")
    states = sample_states(fitter.rules, 30_000)
    targets = np.tanh(planted.outputs(states))
    fitter.fit(states, targets, len(states) - 1000, 8000, 64, 0.01)
    assert np.corrcoef(fitter.outputs(states[-1000:]), targets[-1000:])[0, 1] > 0.8
