"""How `go` becomes limits."""

import io

import pytest

from plyforge.adapters.uci import serve
from plyforge.adapters.uci.go import Go, budget
from plyforge.search.agent import Request
from plyforge.search.table import Table


@pytest.mark.parametrize("clock, increment, period", [(2, 0.02, 0), (60, 0, 40), (1, 5, 0), (10, 0, 1), (300, 0, 0)])
def test_taking_the_most_every_move_with_lag_never_loses_on_time(clock, increment, period):
    left = clock
    for move in range(80):
        aim, most = budget(left, increment, period and period - move % period, 0.03)
        left -= most + 0.005
        assert 0 < aim <= most and left > 0
        left += increment + (clock if period and (move + 1) % period == 0 else 0)


def limits(text, side=0, own=None, own_time=None):
    return Go.read(text.split()).limits(own or Request(time=1), own_time, side, 0.03, 0)


def test_each_side_spends_its_own_clock():
    text = "wtime 600000 btime 1000 winc 0 binc 0"
    assert limits(text).aim > 10 and limits(text, 1).time < 0.3
    assert limits("wtime 10000 movestogo 2").aim > 3 * limits("wtime 10000").aim


def test_the_players_limits_hold_unless_go_names_others():
    assert limits("") == Request(time=1)
    assert limits("depth 9") == Request(depth=9)
    assert limits("infinite") == Request()
    assert limits("movetime 5000").time == pytest.approx(4.97)
    assert limits("wtime 600000", own=Request(depth=2, time=0.1), own_time=0.1) == Request(2, None, 0.1, 0.1)


def test_the_table_is_allocated_before_readyok_and_never_on_the_clock(monkeypatch):
    out, resize, said_before = io.StringIO(), Table._resize, []
    monkeypatch.setattr("gc.freeze", lambda: None)
    monkeypatch.setattr(Table, "_resize", lambda *arguments: (said_before.append(out.getvalue()), resize(*arguments)))
    serve("chess", "alphabeta:hash=4,depth=2", ["isready", "go depth 1", "go depth 9 nodes 50000"], out)
    assert set(said_before) == {""} and out.getvalue().count("bestmove") == 2
