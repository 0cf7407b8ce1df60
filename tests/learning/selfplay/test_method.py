"""The default method of learning."""

import numpy as np
import pytest
from learning_support import learn, learner_for
from search_support import Twice
from support import CONNECT_FOUR, HEX, KALAH, PIG

import plyforge as pf
from plyforge.learning.learner import Budget


def trained(game, games, stop_at=None, workers=1, model="network", **settings):
    return learn(learner_for(game, "selfplay", model, **settings), Budget(games, None, workers), stop_at)


@pytest.mark.parametrize(
    ("game", "games"), [(CONNECT_FOUR, 2000), (KALAH, 500), (PIG, 20_000), ("checkers", 1000), ("backgammon", 2000)]
)
def test_it_beats_the_untrained_player(game, games):
    untrained = learner_for(game, "selfplay", "network").player(trained=False)
    assert pf.match(game, trained(game, games).player(trained=True), untrained, 60, workers=1).score_low > 0.55


@pytest.mark.parametrize(("game", "games"), [(CONNECT_FOUR, 2500), (PIG, 1500), (HEX, 600)])
def test_the_local_network_beats_its_untrained_self(game, games):
    untrained = learner_for(game, "selfplay", "local").player(trained=False)
    learned = trained(game, games, model="local").player(trained=True)
    assert pf.match(game, learned, untrained, 60, workers=1).score_low > 0.55


@pytest.mark.parametrize("workers", [1, 2, 4])
@pytest.mark.parametrize(
    ("game", "model", "style"),
    [
        (KALAH, "network", "descent"),
        ("checkers", "network", "search"),
        (PIG, "network", "greedy"),
        (CONNECT_FOUR, "local", "gumbel"),
    ],
)
def test_a_restored_learner_ends_with_the_same_weights(game, model, style, workers):
    whole = trained(game, 400, None, workers, model, style=style)
    first = trained(game, 400, 60, workers, model, style=style)
    assert first.games < 400
    second = learner_for(game, "selfplay", model, style=style)
    second.games = first.games
    second.restore(*first.state())
    learn(second, Budget(400, None, workers))
    assert second.model().fingerprint == whole.model().fingerprint != first.model().fingerprint


def test_workers_play_different_games_and_exactly_so_many():
    learner = trained("othello", 101, workers=2, style="search")
    states = learner.buffer["states"]
    assert learner.games == 101
    assert len(np.unique(states, axis=0)) > 0.9 * len(states)


@pytest.mark.parametrize("style", ["descent", "search"])
def test_targets_keep_their_sign_when_a_player_moves_twice(style):
    targets = trained(Twice, 20, style=style, opening=0, exploration=0.0).buffer["targets"]
    assert len(targets) == 40
    assert (targets > 0.99).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"hidden": 200}, "multiple of 128"),
        ({"trace": 2}, "from 0 to 1"),
        ({"style": "greedy"}, "chance"),
        ({"style": "gumbel"}, "only the model local"),
        ({"candidates": 1}, "from 2 to"),
        ({"local.candidates": 1}, "from 2 to"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(settings, message, tmp_path):
    with pytest.raises(pf.PlyforgeError, match=message):
        pf.train(CONNECT_FOUR, tmp_path / "run", games=1, settings=settings)
    assert not (tmp_path / "run").exists()
