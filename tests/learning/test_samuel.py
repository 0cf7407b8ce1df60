import numpy as np
import pytest
from learning_support import learn, learner_for
from samuel_support import resumed_and_straight, short_matches  # noqa: F401
from support import CONNECT_FOUR, KALAH, PIG

from plyforge.learning.learner import Budget


def test_sixteen_terms_are_active_and_the_rest_wait():
    learner = learner_for("checkers", "samuel", patience=8)
    alpha = learner.alpha
    first_active = set(alpha.strongest_first())
    first_beta = learner.beta.copy()
    for game in range(4):
        learner.actor.side = game % 2
        learner.actor.play(1)
        assert (learner.beta == first_beta).all()
        assert alpha.weights[:2].tolist() == [1, 1.5]
        assert sorted(alpha.order) == list(range(2, 40))
        assert not alpha.weights[alpha.order[16:]].any()
        assert abs(alpha.weights[2:]).max() == 1 / 8
    assert set(alpha.strongest_first()) != first_active


def test_a_term_that_always_agrees_gets_the_top_weight():
    alpha = learner_for("checkers", "samuel").alpha
    generator = np.random.default_rng(0)
    faithful, contrary = alpha.order[:2]
    for error in generator.choice([-1.0, 1.0], 200):
        alpha.earlier[:] = generator.choice([-1, 0, 1], 40)
        alpha.earlier[faithful] = error
        alpha.earlier[contrary] = -error
        alpha.correlate(error, 1.0)
    alpha.reweigh()
    assert (alpha.weights[faithful], alpha.weights[contrary]) == (1 / 8, -1 / 8)
    powers = np.log2(abs(alpha.weights[alpha.order[2:16]]))
    assert (powers == powers.round()).all() and powers.max() < -10


def test_beta_follows_a_win_and_three_losses_cost_the_leading_term():
    learner = learner_for("checkers", "samuel")
    alpha = learner.alpha
    leader, second = alpha.order[:2]
    alpha.correlations[[leader, second]] = 0.5, -0.4
    alpha.reweigh()
    for result in (1, -1, 0, -1):
        learner.judge(result)
    assert learner.beta[leader] == alpha.weights[leader] == 1 / 8
    learner.judge(-1)
    assert (alpha.weights[leader], alpha.weights[second], learner.beta[leader]) == (0, -1 / 8, 1 / 8)


@pytest.mark.parametrize("game", [CONNECT_FOUR, KALAH, PIG])
def test_the_examples_get_weights(game):
    learner = learn(learner_for(game, "samuel"), Budget(30, None))
    assert learner.adoptions and learner.model().weights.any()


@pytest.mark.usefixtures("short_matches")
def test_a_resumed_run_ends_with_the_same_weights(tmp_path):
    resumed, straight = resumed_and_straight("checkers", tmp_path, (3, 5), method="samuel", games=16)
    assert resumed == straight
