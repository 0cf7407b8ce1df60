import signal

import pytest
from book_support import built, check_graph, rows, shown, start, teach, wait_until
from support import CONNECT_FOUR, KALAH, PIG, position

import plyforge as pf
from plyforge.learning.growing import Grower
from plyforge.memory.book.book import Book
from plyforge.memory.book.judge import Judge
from plyforge.search.agent import Request

WHO = "alphabeta:depth=3"
GRAPH = "SELECT * FROM graph"
GROWN = "SELECT value FROM about WHERE name = 'grown'"


def expansions(path, drop_out, count):
    """For Black's book in checkers: each new node's ply, and whether every move to it was the best."""
    root = position("checkers")
    found = []
    with Book(root.rules, path, writable=True) as book:
        grower = Grower(book, root, 99, drop_out)
        judge = Judge(root.rules, request=Request(depth=2))
        for _ in range(count):
            expansion = grower.choose(0)
            best = {0: True, 1: True}
            for after in expansion.position.line()[1:]:
                values = {move.code: move.value for move in book.lookup(after.parent)}
                best[after.parent.turn] &= values[after.last_code] == max(values.values())
            found.append((expansion.position, best))
            grower.record(expansion, [judge.leaves(survey) for survey in expansion.surveys])
    return found


def test_harsh_drop_out_follows_only_best_lines(tmp_path):
    found = expansions(tmp_path / "b.book", 1e-9, 40)
    assert all(best[0] and best[1] for _, best in found) and max(each.ply for each, _ in found) > 6


def test_no_drop_out_takes_every_reply_before_going_deeper(tmp_path):
    found = expansions(tmp_path / "b.book", 1e9, 60)
    assert all(best[0] for _, best in found)
    at, deep = next((at, each) for at, (each, _) in enumerate(found) if each.ply == 3)
    assert sum(each.parent == deep.line()[1] for each, _ in found[:at]) == 7


@pytest.mark.parametrize("game", ["chess", "backgammon", CONNECT_FOUR, KALAH, PIG])
def test_any_game_grows_on_several_workers(tmp_path, game):
    who = "star2:depth=1" if game in ("backgammon", PIG) else "alphabeta:depth=2"
    report = pf.book_grow(game, tmp_path / "b.book", who, positions=25, workers=2)
    assert (report.changes, report.positions) == (25, 25) and len(check_graph(report.book)) >= 25
    first = next(each for each in [position(game), *map(position(game).play, position(game).codes)] if each.turn < 2)
    assert pf.analyse(first, pf.player("random", book=report.book)).reason.startswith("book: the best negamaxed")


def test_growing_keeps_the_moves_on_record_and_outlives_a_reset(tmp_path):
    book = built(tmp_path, "othello", ["f5 d6", "f5 f6", "f5 f4"])
    pf.book_grow(position("othello", moves="f5"), book, "random", positions=10, workers=1)
    assert all(move.value and move.weight for move in shown(book, "othello", "f5").values())
    grown = rows(book, GRAPH)
    teach(book, "buro", "othello", "f5 d6 c3 d3 c4 f4 f6 f3 e6 e7", -1)
    pf.book_reset("othello", book)
    assert rows(book, GRAPH) == grown
    assert pf.book_reset("othello", book, grown=True).moves == 4


def test_growing_ends_by_itself(tmp_path):
    assert "no line" in pf.book_grow("othello", tmp_path / "a.book", WHO, plies=2, workers=1).reason
    assert "time" in pf.book_grow("othello", tmp_path / "b.book", WHO, minutes=0.001, workers=1).reason
    for settings in ({"player": "alphabeta:eval=missing"}, {"positions": 0}, {"workers": 0}):
        with pytest.raises(pf.PlyforgeError):
            pf.book_grow("othello", tmp_path / "c.book", **settings)
    assert not (tmp_path / "c.book").exists()


def test_it_resumes_after_a_kill_an_interrupt_and_a_full_disk(tmp_path):
    resource = pytest.importorskip("resource")
    whole = tmp_path / "whole.book"
    book = tmp_path / "b.book"
    pf.book_grow("othello", whole, WHO, positions=500, workers=1)
    command = "book", "grow", "othello", book, "--player", WHO, "--positions", 500, "--workers", 1
    for least, stop, code in (10, signal.SIGKILL, -9), (60, signal.SIGINT, 130):
        process = start(*command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler))
        wait_until(book, GROWN, least, process)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1] and process.returncode == code
    room = book.stat().st_size + 4096
    process = start(*command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert "Free some space" in process.communicate()[1] and process.returncode == 2
    assert 0 < pf.book_grow("othello", book, WHO, positions=500, workers=1).changes < 440
    assert rows(book, GRAPH) == rows(whole, GRAPH)


def test_a_cluster_grows_a_book_and_learns_into_one(tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {
        "processes": False,
        "protocol": "tcp://",
        "host": "127.0.0.1",
        "n_workers": 1,
        "threads_per_worker": 2,
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.Client(**options) as client:
        book = pf.book_grow(CONNECT_FOUR, tmp_path / "b.book", WHO, positions=12, cluster=client).book
        pf.match(CONNECT_FOUR, f"{WHO},book={book},learn=buro", "random", 2, cluster=client)
    assert rows(book, GROWN) == [("12",)] and rows(book, "SELECT count(*) FROM games") == [(2,)]
    check_graph(book)
