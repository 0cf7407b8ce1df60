import json

import numpy as np
import pytest
from learning_support import learn, learner_for
from support import CONNECT_FOUR, KALAH, PIG, engine

from plyforge.arena.match import match
from plyforge.errors import PlyforgeError
from plyforge.learning.learner import Budget
from plyforge.players.player import player


def score_against_untrained(learner, games):
    kind = "star2" if learner.rules.facts.has_chance else "alphabeta"
    untrained = player(kind, depth=2, eval=learner.model())
    trained = player(untrained, eval=learn(learner, Budget(games, None, 1)).model())
    return match(learner.rules, trained, untrained, 60, workers=1).score


@pytest.mark.parametrize(
    ("game", "method", "model", "games"),
    [
        (CONNECT_FOUR, "td", "patterns", 6000),
        (KALAH, "tdleaf", "polynomial", 1000),
        (KALAH, "treestrap", "material", 300),
        (PIG, "td", "network", 2000),
        (PIG, "tdleaf", "polynomial", 1000),
        (PIG, "treestrap", "polynomial", 1000),
        (PIG, "selfplay", "polynomial", 4000),
    ],
)
def test_a_short_run_gains(game, method, model, games):
    assert score_against_untrained(learner_for(game, method, model), games) > 0.7


def test_tdleaf_gains_from_games_against_another_player():
    learner = learner_for(KALAH, "tdleaf", "polynomial", opponent="mcts:nodes=20")
    assert score_against_untrained(learner, 200) > 0.7
    assert 0 < learner.metrics()["against_opponent"] < 1


def test_tdleaf_learns_from_an_outside_engine():
    learner = learner_for("chess", "tdleaf", opponent=f"uci:cmd={engine('stockfish')},depth=1", ring=10)
    before = learner.model().weights
    assert not np.array_equal(learn(learner, Budget(2, None, 1)).model().weights, before)


@pytest.mark.parametrize(
    ("game", "method", "model", "games", "settings"),
    [
        (CONNECT_FOUR, "td", "patterns", 300, {}),
        (PIG, "tdleaf", "network", 100, {}),
        (KALAH, "treestrap", "polynomial", 100, {}),
        (KALAH, "tdleaf", "polynomial", 50, {"opponent": "random"}),
        ("backgammon", "td-gammon", None, 60, {}),
    ],
)
def test_a_resumed_run_ends_with_the_same_weights(game, method, model, games, settings):
    whole, first, second = (learner_for(game, method, model, **settings) for _ in range(3))
    budget = Budget(games, None, 1)
    untrained = whole.model().fingerprint
    tensors, notes = learn(first, budget, games // 2).state()
    second.games = first.games
    second.restore(tensors, json.loads(json.dumps(notes)))
    assert 0 < first.games < games
    assert learn(second, budget).model().fingerprint == learn(whole, budget).model().fingerprint != untrained


@pytest.mark.parametrize(
    ("method", "model", "settings", "message"),
    [
        ("td", "patterns", {}, "need a board"),
        ("td", "polynomial", {"depth": 99}, "depth must be from 1 to 12"),
        ("td", "polynomial", {"trace": 2}, "trace must be from 0 to 1"),
        ("td", "polynomial", {"start": "material"}, "needs `material_balance`"),
        ("treestrap", "network", {"loss": "cubed"}, "entropy"),
        ("tdleaf", "polynomial", {"opponent": "nobody"}, "kind of player"),
        ("td-gammon", None, {}, "cannot read Kalah"),
        ("fit", None, {}, "--from"),
    ],
)
def test_what_cannot_work_is_refused(method, model, settings, message):
    with pytest.raises(PlyforgeError, match=message):
        learner_for(KALAH, method, model, **settings)
