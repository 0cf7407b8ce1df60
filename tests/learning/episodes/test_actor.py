"""The episode loop, against `Position`, which applies the same rules in Python."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from learning_support import learner_for
from support import CONNECT_FOUR, PIG, position

from plyforge.jit import Ints
from plyforge.learning.episodes.actor import Actor
from plyforge.learning.episodes.replay_actor import Task
from plyforge.learning.learner import Budget
from plyforge.search.ordering import NO_MOVE

FINISHED = 1
TRUNCATED = 2
ABANDONED = 3


class Recorder(Actor):
    codes: Ints
    gives_up_at: int
    ending: int
    result: float

    def __init__(self, game, seed=0):
        super().__init__(position(game).rules)
        self.reseed(seed)
        self.codes = np.zeros(self.longest, np.int64)
        self.gives_up_at = -1

    def choose(self, count):
        self.limits.spend(1)
        return NO_MOVE if self.ply == self.gives_up_at else self.random_move(count)

    def observe(self, move):
        self.codes[self.ply - 1] = move

    def finish(self, result):
        self.ending = FINISHED
        self.result = result

    def truncate(self):
        self.ending = TRUNCATED

    def abandon(self):
        self.ending = ABANDONED


@pytest.mark.parametrize("game", [CONNECT_FOUR, PIG, "checkers"])
@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(0, 10**6))
def test_an_episode_ends_when_and_as_the_game_does(game, seed):
    actor = Recorder(game, seed)
    assert actor.play(2) == 2
    end = position(game)
    for code in actor.codes[: actor.ply].tolist():
        assert not end.over
        end = end.play(code)
    assert (actor.ending, actor.result) == (FINISHED, end.result)


@pytest.mark.parametrize("field", ["longest", "gives_up_at"])
def test_a_truncated_episode_counts(field):
    actor = Recorder(CONNECT_FOUR)
    setattr(actor, field, 5)
    assert (actor.play(3), actor.ply, actor.ending) == (3, 5, TRUNCATED)


def test_an_episode_that_runs_out_of_time_does_not():
    actor = Recorder(CONNECT_FOUR)
    assert (actor.play(3, seconds=0), actor.ending) == (0, ABANDONED)


@pytest.mark.parametrize(
    ("game", "method"),
    [(CONNECT_FOUR, "selfplay"), ("checkers", "selfplay"), (PIG, "selfplay"), ("checkers", "treestrap")],
)
def test_an_abandoned_episode_leaves_no_example_and_no_trace(game, method):
    job = learner_for(game, method, "network").job
    stopped, fresh = (job.actor_class(job.untrained, job.recipe.settings) for _ in range(2))
    task = Task(job.untrained, seed=0, games=2, positions=0)
    batch = stopped.run(task._replace(seconds=0))
    assert (batch.games, len(batch.examples["states"])) == (0, 0)
    assert np.array_equal(stopped.run(task).examples["targets"], fresh.run(task).examples["targets"])


@pytest.mark.parametrize("method", ["selfplay", "tdleaf", "samuel", "rote"])
def test_no_method_plays_on_once_its_time_is_spent(method):
    learner = learner_for("checkers", method)
    steps = learner.learn(Budget(None, 1.0, 1, spent=1.0))
    next(steps)
    steps.close()
    assert learner.games == 0
