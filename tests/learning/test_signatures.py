"""What each method learns from a fixed seed. A change that should change nothing must keep these figures.

Processors round floats differently, and a last digit can turn a game. So each run ends at its first fit, and all its
games are played by the untrained model. Counts are then exact, and weights are pinned with a tolerance.
"""

import numpy as np
import pytest
from learning_support import learn, learner_for
from support import CONNECT_FOUR, KALAH, PIG, random_line

import plyforge as pf
from plyforge.games import load_rules
from plyforge.games.record_files import record_suffix
from plyforge.learning.learner import Budget


def size_of(tensors):
    return sum(np.abs(each.astype(float)).sum() for each in tensors.values() if each.dtype.kind == "f")


@pytest.mark.parametrize(
    ("game", "method", "model", "games", "settings", "positions", "targets", "weights"),
    [
        (CONNECT_FOUR, "selfplay", "network", 4, {"ring": 600}, 457, 108.55, 907.631),
        (KALAH, "selfplay", "network", 20, {"style": "search"}, 582, 186.37, 4060.8),
        (PIG, "selfplay", "network", 8, {"opening": 4, "ring": 900}, 1086, 676.56, 1199.11),
        (CONNECT_FOUR, "td", "patterns", 20, {}, 254, 57.617, 15.6189),
        (PIG, "td", "network", 8, {"opening": 4, "ring": 900}, 922, 54.774, 1198.8),
        ("checkers", "tdleaf", "polynomial", 8, {"ring": 700}, 1111, 356.79, 2.83078),
        (KALAH, "tdleaf", "material", 20, {"opponent": "random"}, 402, 30.346, 0.0537753),
        (KALAH, "treestrap", "material", 20, {}, 195, 142.36, 0.0382764),
    ],
)
def test_a_method_with_a_replay_buffer(game, method, model, games, settings, positions, targets, weights):
    learner = learn(learner_for(game, method, model, **settings), Budget(games, None, 1))
    kept, notes = learner.state()
    assert notes["positions"] == positions
    assert np.abs(kept["targets"]).sum() == pytest.approx(targets, rel=1e-4)
    assert size_of(learner.model().tensors()) == pytest.approx(weights, rel=1e-4)


@pytest.mark.parametrize(
    ("game", "method", "games", "weights"),
    [("backgammon", "td-gammon", 2, 811.382), ("checkers", "samuel", 2, 11.23904), ("checkers", "rote", 2, 808.2495)],
)
def test_a_method_that_learns_as_it_plays(game, method, games, weights):
    kept, _ = learn(learner_for(game, method), Budget(games, None, 1)).state()
    assert size_of(kept) == pytest.approx(weights, rel=1e-5)


@pytest.mark.parametrize(
    ("method", "model", "weights"),
    [("book", "polynomial", 4.2986), ("book", "signature", 81254), ("fit", "material", 1.5188)],
)
def test_a_method_that_learns_from_records(method, model, weights, tmp_path):
    ends = (random_line("checkers", seed)[-1] for seed in range(10))
    file = tmp_path / f"games{record_suffix(load_rules('checkers'))}"
    pf.write_records("checkers", [pf.Record(end, end.result) for end in ends], file)
    learner = learn(learner_for("checkers", method, model, (file,)), Budget(None, None, 1))
    assert size_of(learner.model().tensors()) == pytest.approx(weights, rel=1e-3)
