"""Tuning a player's settings by play."""

import pytest
from command_support import objects
from support import CONNECT_FOUR

import plyforge as pf

WEAK = "mcts:nodes=2"
VARY = {"nodes": (1, 40)}


def test_it_finds_that_more_playouts_are_better(tmp_path):
    tuned = pf.tune(CONNECT_FOUR, WEAK, VARY, games=600, out=tmp_path)
    assert tuned.start == {"nodes": 2} and tuned.settings["nodes"] > 12 and tuned.gain.score > 0.6
    assert pf.player(tuned.file) == tuned.player


def test_workers_and_a_stop_change_nothing(tmp_path):
    def stop_midway(share, _text):
        if share > 0.6:
            raise KeyboardInterrupt

    whole = pf.tune(CONNECT_FOUR, WEAK, VARY, games=96, workers=1)
    with pytest.raises(KeyboardInterrupt):
        pf.tune(CONNECT_FOUR, WEAK, VARY, games=96, workers=2, out=tmp_path, progress=stop_midway)
    assert pf.tune(CONNECT_FOUR, WEAK, VARY, games=96, workers=2, out=tmp_path).settings == whole.settings


def test_pvs_names_its_own_settings():
    (found,) = objects("tune", "checkers", "pvs:nodes=50,hash=1,probcut=0", "--games", "2")
    assert "tuning.reduction" in found["settings"] and found["games"] == 2


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        (None, "Name what to tune"),
        ({"explore": (0, 1)}, "exploration"),
        ({"exploration": (2, 1)}, "the smaller first"),
        ({"exploration": None}, "no usual range"),
        ({"nodes": (-5, 5)}, "nodes"),
    ],
)
def test_bad_ranges_are_refused_before_any_game(vary, message, tmp_path):
    with pytest.raises(pf.PlyforgeError, match=message):
        pf.tune(CONNECT_FOUR, WEAK, vary, out=tmp_path / "tuned")
    assert not (tmp_path / "tuned").exists()
