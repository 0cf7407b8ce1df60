import contextlib
import sqlite3
import subprocess
import sys

import numpy as np
import pytest
from learning_support import learn, learner_for
from samuel_support import resumed_and_straight, searched_games, short_matches  # noqa: F401
from support import CONNECT_FOUR, KALAH, PIG, position, random_positions

import plyforge as pf
from plyforge.evaluation import load_model
from plyforge.evaluation.remembered import RECORD, Remembered, RoteTable
from plyforge.learning.learner import Budget
from plyforge.memory.rote import RoteWriter, survivors
from plyforge.memory.rote_file import RoteFile
from plyforge.memory.rote_report import describe


def rows(file, query="SELECT count(*) FROM records"):
    with contextlib.closing(sqlite3.connect(file)) as db, db:
        return db.execute(query).fetchall()


def seat_with(file, game="checkers", who="alphabeta:depth=3,table=false"):
    return pf.player(who, memory=file).start(position(game).rules)


def depth_of(seat, at):
    return seat.model.evaluator().depth_of(at.rules.record(at.state))


def scribe_for(game, source=None):
    return RoteWriter(Remembered(load_model(position(game).rules, source), RoteTable(), refreshes=True))


def note(writer, at, value, depth=3, codes=None):
    codes = np.array(codes or at.codes[:1], np.int64)
    writer.note(at.rules.record(at.state), codes, len(codes), value, depth, False)


def test_the_table_against_a_dictionary():
    generator = np.random.default_rng(0)
    table = RoteTable()
    plain = {}
    for _ in range(5):
        records = np.zeros(3000, RECORD)
        records["key"] = generator.integers(-4000, 4000, 3000) << 7
        records["depth"] = generator.integers(1, 5, 3000)
        records["value"] = generator.random(3000)
        table.merge(records)
        for key, value, _, depth in records.tolist():
            if depth >= plain.get(key, (0, 0))[1]:
                plain[key] = value, depth
    assert {key: (value, depth) for key, value, _, depth in table.records().tolist()} == plain


def test_equal_positions_share_a_key_that_never_changes():
    def key(at):
        return scribe_for(at.rules).reader.key_of(at.rules.record(at.state))

    black, white = (position("checkers", text) for text in ("B:W21,K30:B1,10", "W:W32,23:B12,K3"))
    assert key(black) == key(white) != key(position("checkers", "W:W21,K30:B1,10"))
    assert len({key(position("othello", moves=move)) for move in ("f5", "d3", "c4", "e6")}) == 1
    assert key(position("checkers")) == -2038808274460293101


def test_chained_records_reach_six_then_nine():
    writer = scribe_for("checkers")
    line = position("checkers", moves="11-15 23-19 8-11 22-17 4-8 17-13").line()
    note(writer, line[6], 0.0)
    for ply in (3, 0):
        note(writer, line[ply], 0.0, codes=[at.last_code for at in line[ply + 1 : ply + 4]])
    note(writer, line[0], 5.0)
    states = [line[0].rules.record(line[ply].state) for ply in (6, 3, 0)]
    assert [writer.reader.depth_of(state) for state in states] == [3, 6, 9]
    assert writer.reader.evaluate(states[2]) == 0  # the shallower record did not replace it


def test_a_remembered_win_is_seen_from_beyond_the_horizon_and_the_nearer_is_worth_more(tmp_path):
    start = position(CONNECT_FOUR, moves="2 2 3 3")
    assert pf.analyse(start, "alphabeta:depth=1").value == 0
    with seat_with(tmp_path / "m", CONNECT_FOUR, "alphabeta:depth=2") as seat:
        seat.think(start.after("4"))
    with seat_with(tmp_path / "m", CONNECT_FOUR, "alphabeta:depth=1") as seat:
        found = seat.think(start)
        assert (found.move, found.value, found.exact) == ("4", pytest.approx(1, abs=0.01), False)
        assert 0 < seat.model.value_of(start) < -seat.model.value_of(start.after("4"))
        assert depth_of(seat, start) == 3


def test_a_refreshed_record_outlives_an_unused_one():
    writer = scribe_for("checkers")
    used = position("checkers")
    unused = position("checkers", moves="11-15")
    note(writer, used, 0.5)
    note(writer, unused, 0.25)
    writer.table.clock = 50
    writer.reader.evaluate(used.rules.record(used.state))
    records = writer.table.records()
    assert records[survivors(records, 60, 10)]["value"].tolist() == [pytest.approx(0.5, abs=0.02)]


def test_a_full_store_sheds_the_stale_then_the_shallow():
    records = np.zeros(12, RECORD)
    records["depth"] = np.arange(1, 13)
    assert records["depth"][survivors(records, 0, 10, records["depth"] == 12)].tolist() == list(range(3, 12))


def test_a_draw_by_repetition_is_not_stored(tmp_path):
    at = position("checkers", "B:WK32,K31:BK1", "1-5 32-28 5-1 28-32 1-5 32-28 5-1")
    with seat_with(tmp_path / "m") as seat:
        seat.think(at)
    assert rows(tmp_path / "m") == [(0,)]


def test_another_evaluators_records_are_kept_but_not_used(tmp_path, caplog):
    start = position("checkers")
    with seat_with(file := tmp_path / "m") as seat:
        seat.think(start)
    with seat_with(file, who="alphabeta:depth=3,eval=material") as seat:
        assert depth_of(seat, start) == 0 and "by another evaluator (builtin)" in caplog.text
    with seat_with(file) as seat:
        assert depth_of(seat, start) == 3
    assert describe(file, load_model(start.rules, "material"))["stale"] == 2


def test_seats_learn_from_each_other_and_keep_to_the_capacity(tmp_path):
    start = position("checkers")
    RoteFile(file := tmp_path / "m", load_model(start.rules), capacity=30).close()
    with seat_with(file) as first, seat_with(file) as second:
        first.think(start)
        for seat in (first, second):
            seat.game_over(start, 0, 0, [])
        assert depth_of(second, start) == 3
        for at in random_positions("checkers", 60):
            second.think(at)
    assert rows(file) == [(27,)]


WRITER = """
import sys, numpy as np
from pathlib import Path
from plyforge.evaluation import load_model
from plyforge.evaluation.remembered import RECORD
from plyforge.games import load_rules
from plyforge.memory.rote_file import RoteFile
file, records = RoteFile(Path(sys.argv[1]), load_model(load_rules("checkers"))), np.ones(1000, RECORD)
for batch in range(1000):
    records["key"] = int(sys.argv[2]) + 1000 * batch + np.arange(1000)
    file.write(records, {"moves": 1})
    print(flush=True)
"""


def test_writers_that_are_killed_leave_whole_transactions(tmp_path):
    command = [sys.executable, "-c", WRITER, file := tmp_path / "m"]
    writers = [subprocess.Popen([*command, str(first)], stdout=subprocess.PIPE) for first in (0, 10**9)]
    for writer in writers:
        with writer:
            assert all(writer.stdout.readline() for _ in range(3))
            writer.kill()
    [(batches,)] = rows(file, "SELECT value FROM meta WHERE name = 'moves'")
    assert batches >= 6 and rows(file) == [(1000 * batches,)] and rows(file, "PRAGMA integrity_check") == [("ok",)]


def test_files_that_are_not_ours_are_refused_and_left_alone(tmp_path):
    seat_with(ours := tmp_path / "ours").close()
    with pytest.raises(pf.PlyforgeError, match="belongs to checkers"):
        seat_with(ours, CONNECT_FOUR)
    rows(ours, "UPDATE meta SET value = 2 WHERE name = 'format'")
    (text := tmp_path / "text").write_text("my notes " * 200)
    rows(other := tmp_path / "other", "CREATE TABLE mine (a)")
    for file, message in ((ours, "newer Plyforge"), (text, "no Plyforge rote memory"), (other, "no Plyforge rote")):
        before = file.read_bytes()
        with pytest.raises(pf.PlyforgeError, match=message):
            seat_with(file)
        assert file.read_bytes() == before


@pytest.mark.parametrize("game", ["checkers", CONNECT_FOUR, KALAH, PIG])
def test_self_play_fills_a_memory_that_searches_meet(game):
    learner = learn(learner_for(game, "rote"), Budget(30, None))
    assert learner.table.count > 200 and learner.metrics()["hit_rate"] > 0


@pytest.mark.usefixtures("short_matches")
def test_a_run_from_records_serves_as_eval_and_as_memory(tmp_path):
    run = pf.train("checkers", tmp_path / "run", method="rote", records=searched_games("checkers", 5, tmp_path))
    start = position("checkers")
    model = load_model(position("checkers").rules, run)
    assert run.games == 5 and run.metrics[-1]["deepest"] >= 6
    assert rows(run.folder / "memory.sqlite") == [(model.table.count,)]
    with seat_with(run.folder) as seat:
        assert seat.model.value_of(start) == model.value_of(start) != model.inner.value_of(start)


@pytest.mark.usefixtures("short_matches")
def test_a_resumed_run_ends_with_the_same_records(tmp_path):
    options = {"method": "rote", "games": 14, "settings": {"capacity": 300}}
    resumed, straight = resumed_and_straight("checkers", tmp_path, (3, 6), **options)
    assert resumed == straight
