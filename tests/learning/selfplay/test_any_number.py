"""Learning where there are not two players."""

import numpy as np
import pytest
from family_support import ROLIT, TILES, Pebbles, Rerolls
from learning_support import fitter_for, learn, learner_for
from support import position, short_runs

import plyforge as pf
from plyforge.evaluation.local.head import output_row
from plyforge.learning.learner import Budget


def trained(game, games, stop_at=None, workers=1):
    return learn(learner_for(game, "selfplay"), Budget(games, None, workers), stop_at)


def test_the_score_to_come_is_learned_on_the_games_own_scale():
    model = trained(Rerolls, 30_000).model()
    assert model.value_of(position(Rerolls, moves="1 1")) == pytest.approx(4.25e6, rel=0.05)
    assert model.value_of(position(Rerolls, moves="6")) == 6e6


def test_2048_gains_quickly():
    learner = trained(TILES, 600, workers=2)
    result = pf.match(TILES, learner.player(trained=True), "expectimax:depth=1", 12, workers=1)
    assert result.points_low > result.results[1]


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("game", [Rerolls, Pebbles])
def test_a_restored_learner_ends_with_the_same_weights(game, workers):
    first = trained(game, 400, 50, workers)
    second = learner_for(game, "selfplay")
    second.games = first.games
    second.restore(*first.state())
    learn(second, Budget(400, None, workers))
    assert (
        second.model().fingerprint == trained(game, 400, None, workers).model().fingerprint != first.model().fingerprint
    )


def test_each_seat_learns_its_own_worth():
    learner = trained(Pebbles, 6000)
    shares = (1 + learner.buffer["worths"]) / 2
    assert shares.sum(axis=1).mean() == pytest.approx(1, abs=0.05)
    evaluator = learner.model().evaluator()
    worths = np.zeros((500, 3))
    for state, out in zip(learner.buffer["states"][-500:], worths, strict=True):
        evaluator.evaluate_all(learner.rules.record(state.tobytes()), out)
    targets = learner.buffer["worths"][-500:]
    assert (((worths - targets) ** 2).mean(axis=0) < 0.7 * targets.var(axis=0)).all()


def test_the_other_seats_gradients_match_finite_differences():
    fitter = fitter_for(Pebbles, "local")
    state = fitter.rules.record(position(Pebbles, moves="4:0").state)
    targets = np.array([0.5, 0, -0.75], np.float32)

    def loss():
        fitter.forward(state)
        rows = fitter.parameters.reshape(-1, 32)[[fitter.dense_at + output_row(seat) for seat in (0, 2)]]
        outputs = rows.astype(float) @ fitter.head.hidden
        return np.sum(np.log(np.cosh(outputs)) - targets[::2] * outputs)

    loss()
    fitter.learn_other_seats(targets)
    fitter.backward(0.0)
    for index in np.random.default_rng(0).choice(np.flatnonzero(np.abs(fitter.gradient[32:]) > 1e-3) + 32, 60):
        was = fitter.parameters[index]
        ends = []
        for change in (1e-3, -1e-3):
            fitter.parameters[index] = was + change
            ends.append(loss())
        fitter.parameters[index] = was
        assert (ends[0] - ends[1]) / 2e-3 == pytest.approx(fitter.gradient[index], abs=2e-3)


@pytest.mark.parametrize("game", [Rerolls, f"{ROLIT}:size=4"])
def test_a_default_run_is_stored_judged_and_played(game, tmp_path):
    with short_runs():
        run = pf.train(game, tmp_path, games=300, workers=1)
        assert pf.train(game, tmp_path, games=310, workers=1).games == 310
    assert run.baseline.seats == position(game).rules.players and "Against plain UCT" in run.summary
    assert pf.match(game, pf.player("best", eval=run, nodes=200), "random", 60, workers=1).score_low > run.baseline.par
