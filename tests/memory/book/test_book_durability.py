"""Real processes, really killed."""

import shutil

import pytest
from book_support import built, check_graph, rows, shown, start, teach, wait_until
from support import random_line

import plyforge as pf
from plyforge.memory.book.results import Romi

LEARNED = "SELECT * FROM learned"
GAMES = "SELECT count(*) FROM games"


def random_games(path, seeds):
    ends = [random_line("othello", seed)[-1] for seed in seeds]
    pf.write_records("othello", (pf.Record(end, end.result) for end in ends), path)
    return path


def test_kills_lose_nothing_and_learn_nothing_twice(tmp_path):
    games = random_games(tmp_path / "g.jsonl", range(150))
    whole = tmp_path / "a.book"
    killed = tmp_path / "b.book"
    pf.book_learn("othello", whole, games, rule="romi")
    for least in (5, 30, 60):
        process = start("book", "learn", "othello", killed, games, "--rule", "romi")
        wait_until(killed, GAMES, least, process)
        process.kill()
        process.communicate()
        assert sum(move.played for move in shown(killed, "othello").values()) >= least - 10
    assert 0 < pf.book_learn("othello", killed, games).games <= 90
    assert rows(killed, LEARNED) == rows(whole, LEARNED) and rows(killed, "PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize("rule", ["romi", "buro"])
def test_several_processes_learn_into_one_new_book(tmp_path, rule):
    book = tmp_path / "new.book"
    who = f"alphabeta:depth=1,book={book},learn={rule}"
    processes = [start("match", "othello", who, "random", "--games", 12, "--workers", 2, "--seed", n) for n in range(3)]
    assert [(process.communicate()[1], process.returncode)[1] for process in processes] == [0, 0, 0]
    assert rows(book, GAMES) == [(36,)] and rows(book, "PRAGMA integrity_check") == [("ok",)]
    decisive = rows(book, f"{GAMES} WHERE result != 0")[0][0]
    assert decisive <= sum(move.games for move in shown(book, "othello").values()) <= 36
    assert bool(check_graph(book)) == (rule == "buro")


def test_half_a_games_learning_is_undone(tmp_path, monkeypatch):
    book = built(tmp_path, "chess", ["e4 e5"])
    whole = Romi.apply
    before = shutil.copy(book, tmp_path / "before").read_bytes()

    def interrupted(self):
        whole(self)
        raise KeyboardInterrupt

    monkeypatch.setattr(Romi, "apply", interrupted)
    with pytest.raises(KeyboardInterrupt):
        teach(book, "romi", "chess", "e4 e5 Nf3", 1)
    assert book.read_bytes() == before
