"""The targets that Gumbel self-play gives the policy."""

import numpy as np
import pytest
from learning_support import learn, learner_for
from support import CONNECT_FOUR, PIG

from plyforge.game.position import Position
from plyforge.learning.learner import Budget


def examples_of(game, games):
    learner = learn(learner_for(game, "selfplay", "local"), Budget(games, None, 1))
    return learner, zip(*(learner.buffer[name] for name in ("states", "descriptions", "policies")), strict=True)


def test_a_move_that_wins_at_once_gets_the_policy():
    learner, examples = examples_of(CONNECT_FOUR, 15)
    describer = learner.model().evaluator()
    shares = []
    for state, descriptions, policy in examples:
        position = Position(learner.rules, state.tobytes())
        record = learner.rules.record(position.state)
        wins = [describer.describe(record, code) for code in position.codes if position.play(code).result]
        if wins and len(position.codes) > 1:
            shares.append(policy[np.isin(descriptions, wins)].sum())
    assert len(shares) > 10 and min(shares) > 0.9


def test_each_decision_has_a_distribution_and_chance_has_none():
    learner, examples = examples_of(PIG, 3)
    kinds = set()
    for state, descriptions, policy in examples:
        position = Position(learner.rules, state.tobytes())
        is_decision = position.turn in (0, 1) and len(position.codes) > 1
        kinds.add(is_decision)
        assert np.count_nonzero(descriptions) == is_decision * len(position.codes)
        assert policy[descriptions != 0].sum() == pytest.approx(float(is_decision), abs=1e-5)
    assert kinds == {False, True}
