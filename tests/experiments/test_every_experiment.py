"""Each experiment from end to end, on budgets still smaller than its quick ones."""

import csv
import json
from importlib import import_module

import pytest
from samuel_support import searched_games
from support import engine, short_runs

import plyforge as pf
from plyforge.experiments import EXPERIMENTS, mgss_othello
from plyforge.experiments.lab import Lab
from plyforge.experiments.xiangqi_values import Variant


@pytest.fixture
def reproduce(tmp_path, monkeypatch):
    """`sizes` maps a quick budget to a smaller one, and the keywords replace constants of the experiment's module."""

    def run(name, sizes, records=(), **constants):
        def size(_lab, _full, quick):
            return sizes.get(tuple(quick) if isinstance(quick, list) else quick, quick)

        monkeypatch.setattr(Lab, "size", size)
        for constant, value in constants.items():
            monkeypatch.setattr(import_module(f"plyforge.experiments.{EXPERIMENTS[name].module}"), constant, value)
        with short_runs():
            [report] = pf.reproduce(name, tmp_path, quick=True, records=records, workers=1).reports
        check_files(report)
        return report

    return run


def check_files(report):
    assert json.loads((report.folder / "claims.json").read_bytes())["claims"] == report.as_dict()["claims"] != []
    assert not any("nan" in claim.measured.split() for claim in report.claims)
    for name, table in report.tables.items():
        with (report.folder / f"{name}.csv").open(encoding="utf-8") as file:
            assert len(list(csv.DictReader(file))) == len(table.rows) > 0
    assert report.plots
    for name in report.plots:
        assert (report.folder / name).read_bytes().startswith(b"\x89PNG")


def rows_by(report, table, key):
    return {row[key]: row for row in report.tables[table].rows}


@pytest.fixture(scope="module")
def master_games(tmp_path_factory):
    return searched_games("checkers", 40, tmp_path_factory.mktemp("games"), "alphabeta:depth=1")


def test_every_experiment_is_run_here():
    assert {f"test_{name.replace('-', '_')}" for name in EXPERIMENTS} <= set(globals())


def test_alpha_beta(reproduce):
    report = reproduce("alpha-beta", {10: 4}, JUDGE_DEPTH=4)
    assert len(report.claims) == 6 and report.verdict != "fails" and report.claims[0].holds


def test_samuel_book(reproduce, master_games):
    report = reproduce("samuel-book", {16: 2}, master_games, PLAY_DEPTH=1)
    material, *learned = (row["first %"].mean for row in report.tables["agreement"].rows)
    assert len(learned) == 7
    assert min(learned) > material + 5


def test_samuel_rote(reproduce, master_games):
    report = reproduce("samuel-rote", {100_000: 6000, 30: 2}, master_games, SAMUELS=2000, MARKS=(2000, 6000))
    small, large = report.tables["memory"].rows
    assert small["games"] < large["games"]
    assert large["hit rate %"].mean > 0
    assert large["mean effective depth"].mean > 3
    assert list(rows_by(report, "scores", "positions")) == [0, 2000, 6000]


def test_samuel_terms(reproduce):
    report = reproduce("samuel-terms", {(4, 14, 42): (2, 6), 20: 2}, DEPTH=2)
    shares = [row["active %"].mean for row in report.tables["terms"].rows]
    assert sum(shares) == pytest.approx(16 * 100)
    assert len(shares) > 16


def test_xiangqi_values(reproduce):
    variants = Variant(2, True, False, 0, 12), Variant(2, True, True, 0, 12)
    report = reproduce("xiangqi-values", {}, VARIANTS=variants)
    for row in report.tables["values"].rows:
        assert 1 >= row["rook"].mean > row["pawn"].mean > 0
        assert row["minister"].mean != row["guard"].mean  # they start equal


def test_knightcap(reproduce):
    report = reproduce("knightcap", {(30, 40): [20, 40], 20: 6, 10: 2, 3: 1}, PUBLISHED_GAMES=40)
    last = rows_by(report, "curves", "method")
    assert list(last) == ["TDLeaf", "TD", "TreeStrap"]
    assert all(row["games"] == 40 and row["Elo"].mean > 0 for row in last.values())


def test_td_gammon(reproduce):
    engine("gnubg")
    report = reproduce("td-gammon", {(1000, 5000): [5000], 100: 10, 3000: 50, 40: 2, 2: 1})
    against_random, *against_gnubg = report.claims
    assert float(against_random.measured.partition("%")[0]) > 90
    assert ["of 2 games" in claim.measured for claim in against_gnubg] == [True, True]


def test_book_learning(reproduce):
    engine("stockfish")
    sizes = {(40, 10, 20, 6): (20, 10, 4, 1), 200: 40, (4, 2): (2, 1), 30: 4}
    players = {"LEARNER": "alphabeta:depth=1", "OPPONENT": "alphabeta:depth=3", "CHESS_LEARNER": "alphabeta:depth=1"}
    report = reproduce("book-learning", sizes, **players, STOCKFISH_DEPTH=1)
    variety = {rule: row["variety"].mean for rule, row in rows_by(report, "othello-frozen", "rule").items()}
    assert variety["crafty"] < variety["no learning"]
    assert list(rows_by(report, "chess-repeats", "rule")) == list(variety)


def test_mgss_othello(reproduce):
    report = reproduce("mgss-othello", {8: 2, 4: 2}, _tuned=lambda *_: {"cost": 0.01, "nodes": 200})
    rows = report.tables["depths"].rows
    assert len(rows) == 5 * 5
    assert all(0 < row["time choosing %"] < 100 for row in rows)


def test_a_cost_is_tuned_to_a_share_of_the_rivals_nodes():
    rival = "alphabeta:depth=3"
    tuned = pf.player("mgss-sets", **mgss_othello._tuned("mgss-sets", rival, 0, 4))
    ours, theirs = pf.match("othello", tuned, rival, 4, workers=1).nodes_per_move
    assert ours / theirs == pytest.approx(mgss_othello.SHARE, abs=0.25)


def test_mgss_chess(reproduce):
    report = reproduce("mgss-chess", {}, BUDGETS=(100, 300), REFERENCE=300)
    rows = report.tables["strength"].rows
    assert rows[1]["player"] == "alphabeta" and rows[1]["score %"].mean == 50  # it is the opponent too
    assert all(0 < row["nodes a move"] < 1.5 * int(row["setting"].removeprefix("nodes=")) for row in rows)


def test_mgss_backgammon(reproduce):
    report = reproduce("mgss-backgammon", {6: 2}, BUDGETS=(300,))
    nodes = {player: row["nodes a move"] for player, row in rows_by(report, "strength", "player").items()}
    assert nodes["star2"] < nodes["mgss"]


def test_rivest_connect_four(reproduce):
    report = reproduce("rivest-connect-four", {10: 4}, CALLS=(300, 1000))
    few, many, *timed = report.tables["scores"].rows
    assert few["nodes a move"] < 310 < many["nodes a move"] < 1010
    assert few["its nodes"] <= 300 < many["its nodes"] <= 1000
    assert ["time=" in row["player"] for row in timed] == [True, True]


def test_selective(reproduce):
    report = reproduce("selective", {}, NODES=50, GAMES=("othello",))
    rows = rows_by(report, "othello", "player")
    assert len(rows) == 10
    assert all(rows[a][b] + rows[b][a] == 100 for a in rows for b in rows if a != b)
    assert sum(row["score %"].mean for row in rows.values()) == pytest.approx(50 * len(rows))
