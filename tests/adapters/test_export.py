import csv

import numpy as np
import pytest
from command_support import NIM, TIC_TAC_TOE
from support import CONNECT_FOUR

import plyforge as pf

AWKWARD = """
from plyforge import Game, number

class Awkward(Game):
    plies = number()
    def moves(self):
        yield from range(self.plies < 2)
    def play(self, move):
        self.plies += 1
    def result(self):
        return -1
    def move_name(self, move):
        return '=SUM("é")'
"""


def table(game, folder, suffix, name=None):
    file = folder.parent / f"table{suffix}"
    count = pf.export(game, folder, file, name)
    if suffix == ".npz":
        return dict(np.load(file, allow_pickle=False))
    with file.open(encoding="utf-8", newline="") as text:
        rows = list(csv.DictReader(text, quoting=csv.QUOTE_NONNUMERIC))
    assert len(rows) == count
    return rows


def test_a_matchs_games_replay(tmp_path):
    result = pf.match(TIC_TAC_TOE, "alphabeta:depth=2", "random", 7, out=tmp_path / "match", workers=1)
    rows, arrays = (table(TIC_TAC_TOE, tmp_path / "match", suffix) for suffix in (".csv", ".npz"))
    ends = [pf.position(TIC_TAC_TOE, row["start"], row["moves"]) for row in rows]
    assert [end.result for end in ends] == [row["result"] for row in rows] == arrays["result"].tolist()
    assert tuple(row["result"] * (-1 if row["player_0"] == "random" else 1) for row in rows) == result.points
    assert all((row["nodes_0"] == 0) == (row["player_0"] == "random") for row in rows)
    cut = np.split(arrays["codes"], arrays["plies"].cumsum()[:-1])
    assert [list(map(str, codes)) for codes in cut] == [end.history for end in ends]


def test_a_tournaments_tables(tmp_path):
    folder = tmp_path / "event"
    result = pf.tournament(TIC_TAC_TOE, ["random", "mcts:nodes=9", "alphabeta:depth=2"], 4, out=folder, workers=1)
    assert len(table(TIC_TAC_TOE, folder, ".csv")) == 12
    assert table(TIC_TAC_TOE, folder, ".csv", "ratings") == [vars(each) for each in result.ratings]
    assert table(TIC_TAC_TOE, folder, ".npz", "matches")["score"].tolist() == [each.score for each in result.matches]


def test_a_runs_positions_and_curve(tmp_path):
    run = pf.train(CONNECT_FOUR, tmp_path / "run", games=30, workers=1)
    rows, arrays = (table(CONNECT_FOUR, run.folder, suffix) for suffix in (".csv", ".npz"))
    assert arrays["field_board"].shape == (run.metrics[-1]["positions"], 6, 7)
    last = pf.position(CONNECT_FOUR, rows[-1]["position"])
    assert (last.game.board == arrays["field_board"][-1]).all() and last.turn == rows[-1]["side"] == arrays["side"][-1]
    assert [row["target"] for row in rows] == pytest.approx(arrays["target"], abs=1e-6)
    assert table(CONNECT_FOUR, run.folder, ".npz", "curve")["games"].tolist() == [row["games"] for row in run.metrics]


def test_text_stays_text(tmp_path):
    (game := tmp_path / "awkward.py").write_text(AWKWARD, "utf-8")
    pf.match(game, "random", "random", 1, openings="none", out=tmp_path / "match")
    (row,) = table(game, tmp_path / "match", ".csv")
    assert (row["moves"], row["result"]) == ('\'=SUM("é"), =SUM("é")', -1)


@pytest.mark.parametrize(
    ("game", "folder", "out", "name", "words"),
    [
        (NIM, "match", "kept.txt", None, "End its name in"),
        (NIM, "nowhere", "kept.csv", None, "holds no match"),
        (NIM, "match", "kept.csv", "ratings", "Choose from: games"),
        (TIC_TAC_TOE, "match", "kept.csv", None, "belongs to Nim"),
    ],
)
def test_a_bad_request_replaces_nothing(game, folder, out, name, words, tmp_path):
    pf.match(NIM, "random", "random", 2, out=tmp_path / "match")
    (tmp_path / out).write_text("mine")
    with pytest.raises(pf.PlyforgeError, match=words):
        pf.export(game, tmp_path / folder, tmp_path / out, name)
    assert (tmp_path / out).read_text() == "mine"
