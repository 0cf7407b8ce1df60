import numpy as np
import pytest
from learning_support import learn, learner_for
from samuel_support import resumed_and_straight, short_matches  # noqa: F401
from support import CONNECT_FOUR, KALAH, PIG

from plyforge.learning.learner import Budget


def test_sixteen_terms_are_active_and_the_rest_wait():
    learner = learner_for("checkers", "samuel", patience=8)
    contest, first = learner.contest, set(learner.contest.order[:16].tolist())
    for game in range(4):
        beta = contest.beta.copy()
        contest.play(learner.rules.record(learner.rules.start), game % 2)
        assert (contest.beta == beta).all() and contest.alpha[:2].tolist() == [1, 1.5]
        assert sorted(contest.order) == list(range(2, 40)) and not contest.alpha[contest.order[16:]].any()
        assert abs(contest.alpha[2:]).max() == 1 / 8
    assert set(contest.order[:16].tolist()) != first


def test_a_term_that_always_agrees_gets_the_top_weight():
    contest, generator = learner_for("checkers", "samuel").contest, np.random.default_rng(0)
    faithful, contrary = contest.order[:2]
    for error in generator.choice([-1.0, 1.0], 200):
        contest.earlier[:] = generator.choice([-1, 0, 1], 40)
        contest.earlier[faithful], contest.earlier[contrary] = error, -error
        contest.correlate(error, 1.0)
    contest.reweigh()
    assert (contest.alpha[faithful], contest.alpha[contrary]) == (1 / 8, -1 / 8)
    powers = np.log2(abs(contest.alpha[contest.order[2:16]]))
    assert (powers == powers.round()).all() and powers.max() < -10


def test_beta_follows_a_win_and_three_losses_cost_the_leading_term():
    learner = learner_for("checkers", "samuel")
    contest, (leader, second) = learner.contest, learner.contest.order[:2]
    contest.correlations[[leader, second]] = 0.5, -0.4
    contest.reweigh()
    for result in (1, -1, 0, -1):
        learner.judge(result)
    assert contest.beta[leader] == contest.alpha[leader] == 1 / 8
    learner.judge(-1)
    assert (contest.alpha[leader], contest.alpha[second], contest.beta[leader]) == (0, -1 / 8, 1 / 8)


@pytest.mark.parametrize("game", [CONNECT_FOUR, KALAH, PIG])
def test_the_examples_get_weights(game):
    learner = learn(learner_for(game, "samuel"), Budget(30, None))
    assert learner.adoptions and learner.model().weights.any()


@pytest.mark.usefixtures("short_matches")
def test_a_resumed_run_ends_with_the_same_weights(tmp_path):
    resumed, straight = resumed_and_straight("checkers", tmp_path, (3, 5), method="samuel", games=16)
    assert resumed == straight
