import shutil

import pytest
from book_support import built, rows, teach
from support import position

import plyforge as pf
from plyforge.experiments.book_games import CachedMatches, Contestant, variety
from plyforge.memory.book.book import Book

LINES = ["f5 d6 c3", "f5 d6 c5", "f5 f6 e6", "f5 f4 e3", "f5 f4 c3"]
RULES = position("othello").rules


@pytest.mark.parametrize("rule", ["crafty", "romi", "buro"])
def test_remembered_searches_give_the_games_of_a_match(tmp_path, rule):
    one = built(tmp_path, "othello", LINES)
    two = shutil.copy(one, tmp_path / "two.book")
    a = pf.player("alphabeta:depth=2")
    b = pf.player("alphabeta:depth=3")
    pf.match("othello", pf.player(a, book=one, learn=rule), b, 10, seed=3)
    CachedMatches(RULES).contest(Contestant(a, two, rule), Contestant(b), 10, 3)
    assert rows(one, "SELECT moves FROM games") == rows(two, "SELECT moves FROM games")


def test_variety_counts_equally_likely_lines(tmp_path):
    path = built(tmp_path, "othello", ["f5 d6", "f5 f6", "d3 c3", "d3 c5"])
    with Book(RULES, path) as book:
        assert variety(book) == pytest.approx(2)
        teach(path, "crafty", "othello", "d3 c3", -1)
        assert variety(book) == pytest.approx(2**0.5)
