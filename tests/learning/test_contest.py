"""The default run, which chooses its model by play."""

import json

import pytest
from command_support import posix_only, started, wait_until
from support import CONNECT_FOUR, HEX, short_runs

import plyforge as pf
from plyforge.evaluation.model_file import read_model
from plyforge.games import load_rules
from plyforge.learning import contest
from plyforge.learning.learner import Budget
from plyforge.learning.selfplay.method import SelfPlay

SMALL = {"LEAST_GAMES": 1200, "MOST_GAMES": 30}


@pytest.fixture(autouse=True)
def small_contests(monkeypatch):
    for name, value in SMALL.items():
        monkeypatch.setattr(contest, name, value)
    with short_runs():
        yield


def kind_of(run):
    return read_model(load_rules(CONNECT_FOUR), run.model).kind


@pytest.mark.parametrize(("stunted", "winner"), [("local", "network"), ("network", "local")])
def test_the_model_that_plays_better_gets_the_rest(stunted, winner, tmp_path, monkeypatch):
    monkeypatch.setitem(contest.MOVE_NODES, stunted, 2)
    run = pf.train(CONNECT_FOUR, tmp_path, games=1200, workers=1)
    assert kind_of(run) == winner and run.games == 1200
    assert f"the model {winner} scored" in str(run) and f"against {stunted}" in str(run)
    assert json.loads((tmp_path / "recipe.json").read_bytes())["model"] == "auto"
    assert kind_of(pf.train(CONNECT_FOUR, tmp_path, games=1210, workers=1)) == winner


@pytest.mark.parametrize(
    ("game", "budget", "changed", "model"),
    [
        (HEX, Budget(None, 120), (), "auto"),
        (HEX, Budget(None, 5), (), "local"),
        (CONNECT_FOUR, Budget(100, None), (), "network"),
        (HEX, Budget(None, 120), ("rate",), "network"),  # as it meant before there was a choice
        (HEX, Budget(None, 120), ("candidates",), "local"),
        (HEX, Budget(None, 120), ("local.rate",), "auto"),
        ("chess", Budget(None, 120), (), "network"),
    ],
)
def test_who_takes_part(game, budget, changed, model):
    assert SelfPlay.model_for(load_rules(game), budget, changed) == model


@posix_only
def test_two_workers_give_the_same_weights_after_stops_in_each_stage_and_a_kill(tmp_path):
    def train(out, **options):
        return pf.train(CONNECT_FOUR, tmp_path / out, games=3000, workers=2, **options)

    whole = train("whole")
    for stop_at in (0.03, 0.15):
        control = pf.Control()
        with pytest.raises(pf.StoppedError):
            train("cut", control=control, progress=lambda share, _, c=control, at=stop_at: share > at and c.stop())
    checkpoint = tmp_path / "cut" / "checkpoint.safetensors"
    saved = checkpoint.read_bytes()
    prelude = (
        f"from plyforge.learning import contest, train; train.CHECKPOINT_SECONDS = 0; vars(contest).update({SMALL})"
    )
    with started(
        "train", CONNECT_FOUR, "--games", 3000, "--workers", 2, "--out", tmp_path / "cut", prelude=prelude
    ) as process:
        wait_until(process, lambda: checkpoint.read_bytes() != saved)
    assert train("cut").model.read_bytes() == whole.model.read_bytes()
