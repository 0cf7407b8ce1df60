import json
import sys
import types

import pytest
from samuel_support import searched_games

import plyforge as pf
from plyforge.cli import main
from plyforge.experiments import EXPERIMENTS, Experiment
from plyforge.experiments.intervals import interval
from plyforge.experiments.verdicts import counted


@pytest.fixture
def trial(monkeypatch):
    """Two experiments in place of the real ones. `trial.work` is what their steps call."""
    module = types.SimpleNamespace(work=lambda seed: seed + 1)

    def run(lab):
        found = interval(lab.step(f"seed {seed}", module.work, seed) for seed in lab.seeds(3, 2))
        lab.table("found", "Found", [{"files": len(lab.sources), "mean": found}])
        lab.claim("It is small", "under 2", f"{found:.1f}", counted("it is", found.mean < 2))

    module.run = run
    monkeypatch.setitem(sys.modules, "plyforge.experiments.trial", module)
    for name in list(EXPERIMENTS):
        monkeypatch.delitem(EXPERIMENTS, name)
    monkeypatch.setitem(EXPERIMENTS, "plain", Experiment("trial", "Plain"))
    monkeypatch.setitem(EXPERIMENTS, "masters", Experiment("trial", "Masters", "checkers", True))
    return module


def test_a_stopped_experiment_goes_on_from_its_last_step(trial, tmp_path):
    calls = []

    def work(seed):
        calls.append(seed)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return seed + 1

    trial.work = work
    with pytest.raises(KeyboardInterrupt):
        pf.reproduce("plain", tmp_path)
    with (tmp_path / "plain" / "steps.jsonl").open("a") as journal:
        journal.write('{"name": "seed 1", "val')  # as a kill leaves it
    [claim] = pf.reproduce("plain", tmp_path).claims
    assert calls == [0, 1, 1, 2] and claim.measured.startswith("2.0") and claim.holds is False
    assert pf.reproduce("plain", tmp_path, quick=True).claims[0].holds is True
    with pytest.raises(pf.PlyforgeError, match="its seed is 0, not 1"):
        pf.reproduce("plain", tmp_path, seed=1)


def test_master_games_go_to_those_that_need_them(trial, tmp_path):
    assert list(pf.reproduce(out=tmp_path).left_out) == ["masters"]
    with pytest.raises(pf.PlyforgeError, match="--from"):
        pf.reproduce("masters", tmp_path)
    (notes := tmp_path / "notes.pdn").write_text("no games")
    with pytest.raises(pf.PlyforgeError, match="holds no games of checkers"):
        pf.reproduce("masters", tmp_path, records=notes)
    found = pf.reproduce(out=tmp_path, records=searched_games("checkers", 1, tmp_path))
    assert [report.tables["found"].rows[0]["files"] for report in found.reports] == [0, 1]


def test_the_command(trial, tmp_path, capsys):
    def printed(*arguments):
        with pytest.raises(SystemExit, match="0"):
            main(["reproduce", *map(str, arguments), "--json"])
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    assert [each["name"] for each in printed()[0]["experiments"]] == ["plain", "masters"]
    ran, left_out = printed("--quick", "--out", tmp_path)
    assert (
        list(ran["claims"][0]) == ["claim", "published", "measured", "holds", "verdict", "rule"]
        and "--from" in left_out["left_out"]
    )
