"""What the searches have in common: turns, distances, repetitions and limits."""

import threading

import pytest
from search_support import Doomed, Twice, think
from support import position

import plyforge as pf
from plyforge.search.agent import Request

SEARCHES = ["minimax", "alphabeta", "pvs", "best"]


@pytest.mark.parametrize("kind", [*SEARCHES, "mcts"])
def test_a_player_who_may_move_again_wins(kind):
    analysis = think(kind, position(Twice), nodes=500)
    assert analysis.pv == ["1", "1"] and analysis.value > 0.9


@pytest.mark.parametrize("kind", SEARCHES)
def test_a_lost_side_takes_the_longest_way(kind):
    analysis = think(kind, position(Doomed), depth=10)
    assert (analysis.move, analysis.value, analysis.exact) == ("1", -1, True)


@pytest.mark.parametrize("kind", ["alphabeta", "pvs"])
def test_mate_distances_survive_in_the_table(kind):
    start = position("chess", "7k/8/5K2/8/8/8/8/R7 w - - 0 1")
    with pf.player(kind, depth=7).start(start.rules) as seat:
        first = seat.think(start)
        second = seat.think(start.after("Kg6", "Kg8"))
    assert (first.lines[0].plies_to_result, first.exact) == (3, True)
    assert (second.lines[0].plies_to_result, second.move) == (1, "a1a8")


@pytest.mark.parametrize("kind", ["alphabeta", "pvs"])
def test_a_lost_side_repeats_the_position(kind):
    start = position("chess", "rq2k1n1/8/8/8/8/8/8/4K1N1 b - - 0 1", "Nf6 Nf3 Ng8 Ng1 Nf6 Nf3 Ng8")
    analysis = think(f"{kind}:eval=material", start, depth=3)
    assert (analysis.move, analysis.value) == ("f3g1", 0)


@pytest.mark.parametrize("kind", [*SEARCHES, "mcts"])
def test_limits(kind):
    start = position("othello")
    assert 0 < think(kind, start, nodes=777).nodes <= 777
    assert think(kind, start, nodes=1).move in start.moves
    assert pf.analyse(position("checkers", "B:W26,27:B22"), kind).nodes == 0


@pytest.mark.parametrize("kind", ["minimax", "alphabeta", "mcts", "pvs:threads=2"])
def test_another_thread_stops_a_search_without_limits(kind):
    start = position("chess")
    control = pf.Control()
    with pf.player(kind).start(start.rules) as seat:
        seat.warm_up()
        threading.Timer(0.05, control.stop).start()
        analysis = seat.think(start, Request(control=control))
    assert analysis.reason == "stopped" and analysis.move in start.moves


def test_a_new_game_forgets_the_last():
    start = position("checkers")
    with pf.player("pvs", nodes=20_000).start(start.rules) as seat:
        first = seat.think(start)
        seat.new_game(0)
        again = seat.think(start)
    assert (first.pv, first.value, first.depth) == (again.pv, again.value, again.depth)
