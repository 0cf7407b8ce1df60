"""What each release stored must open whole, say what it said then, and go on."""

import csv
import json
import shutil
import sqlite3
from pathlib import Path

import format_support as samples
import pytest
from format_support import BUILT_IN, FORMATS, GAMES, MATCH_GAMES, NOUGHTS, RUN_GAMES, RUNS, without_times

import plyforge as pf
from plyforge.evaluation.model_file import KINDS
from plyforge.learning.learner import METHODS
from plyforge.web.sheets import Place, Shelf

RELEASES = sorted(path.parent for path in FORMATS.glob("*/known.json"))
CLOSE = {"abs": 1e-4}  # another processor may round differently


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def known(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "copy"))
    return json.loads(Path("known.json").read_bytes())


since_0_2 = pytest.mark.parametrize("known", RELEASES[1:], ids=lambda path: path.name, indirect=True)


def counted(result):
    """Without its intervals, which are worked out anew."""
    return {key: value for key, value in result.items() if not key.endswith(("_low", "_high"))}


def test_every_method_and_kind_of_model_has_a_small_sample():
    files = [path for release in RELEASES for path in release.rglob("*") if path.is_file()]
    models = b"".join(path.read_bytes() for path in files if path.name == "model.safetensors").replace(b"\\", b"")
    assert set(RUNS) == set(METHODS)
    assert all(f'"kind":"{kind}"'.encode() in models.replace(b": ", b":") for kind in KINDS)
    assert sum(path.stat().st_size for path in files) < 1_500_000 * (len(RELEASES) + 1)


@pytest.mark.parametrize("name", GAMES)
def test_positions_and_moves_keep_their_keys(name, known):
    assert samples.keys(name, known["keys"][name]["moves"]) == known["keys"][name]


@pytest.mark.parametrize("method", RUNS)
def test_a_run_plays_as_it_did_and_goes_on(method, known, caplog):
    then = known["runs"][method]
    assert samples.run_values(method) == pytest.approx(then["values"], **CLOSE)
    again = samples.train(method)  # which writes the model anew, from the checkpoint
    assert again.games == RUN_GAMES and then["gain"].items() <= without_times(again.gain).items()
    assert samples.run_values(method) == pytest.approx(then["values"], **CLOSE)
    longer = samples.train(method, RUN_GAMES + 4)
    assert longer.games == RUN_GAMES + 4 and longer.metrics[: len(again.metrics)] == again.metrics
    assert not caplog.text


@since_0_2
@pytest.mark.parametrize("kind", samples.LATER_MODELS)
def test_a_model_of_a_later_kind_gives_the_values_that_it_did(kind, known):
    assert samples.later_values(kind) == pytest.approx(known["models"][kind], rel=1e-3, abs=1e-3)


@since_0_2
def test_a_tuning_and_a_study_are_reported_again(known):
    assert samples.tune().settings == pytest.approx(known["tuning"])
    assert samples.study().variants[0]["findings"] == known["study"]


@since_0_2
@pytest.mark.usefixtures("known")
def test_a_game_in_play_is_read_whole():
    kept = Shelf(Path()).get(Place(**samples.IN_PLAY))
    stored = json.loads(Path(".playing/sample-checkers.json").read_bytes())
    assert stored["sheet"].items() <= kept.sheet.model_dump(mode="json").items()
    assert (kept.sheet.moves, kept.lesson.sentences) == (["11-15", "22-18"], ["Nothing."])


@since_0_2
@pytest.mark.usefixtures("known")
@pytest.mark.parametrize(
    ("tables", "game", "text", "moves", "value", "plies"),
    [
        ("noughts.listed", NOUGHTS, None, "0 1", 1, 5),
        ("noughts.proven", NOUGHTS, None, "0 1", 1, None),
        ("checkers", "checkers", "B:WK22:BK10", "", 1, None),
    ],
)
def test_stored_tables_still_know_their_positions(tables, game, text, moves, value, plies):
    analysis = pf.analyse(pf.position(game, text, moves), pf.player("random", tables=f"tables/{tables}"))
    assert (analysis.value, analysis.exact, analysis.lines[0].plies_to_result) == (value, True, plies)


def test_a_run_keeps_the_defaults_that_it_began_with(known, monkeypatch):
    from plyforge.learning.samuel import Samuel

    usual = Samuel.defaults
    monkeypatch.setattr(Samuel, "defaults", lambda *given: usual(*given) | {"span": 7, "new": 1})
    assert samples.train("samuel", RUN_GAMES + 1).games == RUN_GAMES + 1
    with pytest.raises(pf.PlyforgeError, match="its ring is 300"):  # but what the user chose must be repeated
        pf.train(NOUGHTS, "runs/selfplay", games=RUN_GAMES)


def test_a_match_is_reported_again_and_goes_on(known):
    assert samples.games_in(NOUGHTS, "match/games.jsonl")[:2] == known["games"]["noughts"]
    assert counted(known["match"]).items() <= without_times(then := samples.match()).items()
    assert samples.match(MATCH_GAMES + 2).points[:-2] == then.points


@pytest.mark.parametrize("game", BUILT_IN)
def test_a_journal_and_a_record_hold_the_same_game(game, known):
    assert samples.games_in(game, *Path("matches", game).glob("games.*")) == known["games"][game]
    pf.export(game, f"matches/{game}", "games.csv")
    (row,) = csv.DictReader(Path("games.csv").read_text(encoding="utf-8").splitlines())
    assert row["moves"] == known["games"][game][0][1]


def test_a_tournament_is_reported_again_and_goes_on(known):
    for now, then in zip(samples.tournament().ratings, known["ratings"], strict=True):
        assert (now.player, now.wins, now.losses) == (then["player"], then["wins"], then["losses"])
        assert now.elo == pytest.approx(then["elo"], abs=0.01)
    assert samples.tournament(6).games == 18


def test_books_keep_their_moves_and_learning_and_grow_on(known):
    for name, moves in known["books"].items():
        for now, then in zip(samples.book_moves(name), moves, strict=True):
            assert then.items() <= now.items()
    assert pf.book_learn(NOUGHTS, "noughts.book", "match/games.jsonl", rule="lower").games == 0  # it knows them all
    assert pf.book_grow(NOUGHTS, "noughts.book", "alphabeta:depth=2", positions=7, workers=1).changes == 2


def test_a_rote_memory_is_still_used_and_added_to(known, caplog):
    def count():
        with sqlite3.connect("checkers.rote") as database:
            return database.execute("SELECT count(DISTINCT evaluator), count(*) FROM records").fetchone()

    before = count()
    assert samples.values("checkers", memory="checkers.rote") == pytest.approx(known["memory"], **CLOSE)
    assert samples.values("checkers") != pytest.approx(known["memory"], **CLOSE)
    assert count()[0] == 1 and count()[1] > before[1] and not caplog.text


def test_a_rote_memory_goes_by_its_evaluators_values_and_not_its_code(known, caplog, monkeypatch):
    monkeypatch.setattr("plyforge.memory.rote_player._warned", set())
    source = Path(NOUGHTS).read_text(encoding="utf-8")
    Path("rewritten.py").write_text(source.replace("total", "worth"), encoding="utf-8")
    Path("changed.py").write_text(source.replace("0.3", "0.31"), encoding="utf-8")
    pf.analyse("rewritten.py", "alphabeta:depth=1,eval=runs/rote,memory=runs/rote")
    assert not caplog.text
    pf.analyse("changed.py", "alphabeta:depth=1,memory=runs/rote")
    assert "another evaluator" in caplog.text


def test_a_tree_is_read_and_drawn(known):
    tree = pf.read_tree("tree.json")
    assert (tree.move, tree.value, len(tree.nodes)) == ("a", 3, 7) and "plays a" in tree.svg()
    assert tree.as_dict() == json.loads(Path("tree.json").read_bytes())
    for text, cause in (('{"format": 2}', "newer Plyforge"), ('{"format": 1}', "damaged"), ("<svg", "damaged")):
        Path("tree.json").write_text(text)
        with pytest.raises(pf.PlyforgeError, match=cause):
            pf.read_tree("tree.json")
