"""The default method of learning."""

import contextlib

import numpy as np
import pytest
from search_support import Twice
from support import CONNECT_FOUR, KALAH, PIG, position

import plyforge as pf
from plyforge.jit import entry
from plyforge.learning.learner import Budget, Recipe
from plyforge.learning.selfplay.harvest import Harvest
from plyforge.learning.selfplay.method import SelfPlay


def learner_for(game, tmp_path, seed=0, **settings):
    rules = position(game).rules
    return SelfPlay(
        rules, Recipe("selfplay", "network", seed, (), SelfPlay.defaults(rules, "network") | settings), tmp_path
    )


def learn(learner, games, until=None, workers=1):
    with contextlib.closing(learner.learn(Budget(games, None, workers))) as steps:
        while learner.games < (until or games):
            next(steps)
    return learner


@pytest.mark.parametrize(
    ("game", "games"), [(CONNECT_FOUR, 2000), (KALAH, 500), (PIG, 20_000), ("checkers", 1000), ("backgammon", 2000)]
)
def test_it_beats_the_untrained_player(game, games, tmp_path):
    learner = learner_for(game, tmp_path)
    untrained = learner.player(trained=False)
    assert pf.match(game, learn(learner, games).player(trained=True), untrained, 60, workers=1).score_low > 0.55


@pytest.mark.parametrize(("game", "style"), [(KALAH, "descent"), ("checkers", "search"), (PIG, "greedy")])
def test_a_restored_learner_ends_with_the_same_weights(game, style, tmp_path):
    whole = learn(learner_for(game, tmp_path, style=style), 400)
    first, second = (
        learn(learner_for(game, tmp_path, style=style), 400, until=100),
        learner_for(game, tmp_path, style=style),
    )
    assert first.games < 400
    second.games = first.games
    second.restore(*first.state())
    assert learn(second, 400).model().fingerprint == whole.model().fingerprint != first.model().fingerprint


def test_workers_play_different_games_and_exactly_so_many(tmp_path):
    learner = learn(learner_for("othello", tmp_path, style="search"), 101, workers=2)
    states = learner.state()[0]["states"]
    assert learner.games == 101 and len(np.unique(states, axis=0)) > 0.9 * len(states)


@pytest.mark.parametrize("style", ["descent", "search"])
def test_targets_keep_their_sign_when_a_player_moves_twice(style, tmp_path):
    tensors, _ = learn(learner_for(Twice, tmp_path, style=style, opening=0, exploration=0.0), 20).state()
    assert len(tensors["targets"]) == 40 and (tensors["targets"] > 0.99).all()


def test_lambda_returns_equal_their_definition():
    class Labeller(Harvest):
        @entry
        def label_game(self, result: float) -> None:
            for step in range(3):
                self.note(self.keep(self.start), 0.1 * (step + 1), 0.5)
            self.end_game(result)

    harvest = Labeller(position(CONNECT_FOUR).rules, 0, 0.0, 0.5)
    harvest.label_game(1.0)
    expected = [0.1 / 2 + 0.2 / 4 + 0.3 / 8 + 1 / 8, 0.2 / 2 + 0.3 / 4 + 1 / 4, 0.3 / 2 + 1 / 2]
    assert harvest.take(0).targets.tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"hidden": 200}, "multiple of 128"), ({"trace": 2}, "from 0 to 1"), ({"style": "greedy"}, "chance")],
)
def test_bad_settings_are_refused_before_anything_is_written(settings, message, tmp_path):
    with pytest.raises(pf.PlyforgeError, match=message):
        pf.train(CONNECT_FOUR, tmp_path / "run", games=1, settings=settings)
    assert not (tmp_path / "run").exists()
