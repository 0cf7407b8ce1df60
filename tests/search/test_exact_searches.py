"""Minimax and alpha-beta, against a plain search in Python."""

import threading

import pytest
from search_support import Doomed, Twice, plain_for_mover, think
from support import CONNECT_FOUR, KALAH, position, random_positions

import plyforge as pf
from plyforge.evaluation import load_model
from plyforge.evaluation.network import Network
from plyforge.search.agent import Request

GAMES = [CONNECT_FOUR, KALAH, "checkers", "othello", "chess", "xiangqi"]
SEARCHES = ["minimax", "alphabeta", "pvs", "best"]


def model_for(rules):
    return load_model(rules) if rules.has("evaluate") else Network.untrained(rules, 128, 0)


@pytest.mark.parametrize("game", GAMES)
def test_textbook_forms_give_the_plain_value(game):
    for start in random_positions(game, 5):
        model, depth = model_for(start.rules), 2 if len(start.codes) > 12 else 3
        expected = pytest.approx(plain_for_mover(start, depth, model))
        for kind in ("minimax", "alphabeta"):
            searcher = pf.player(kind, quiescence=False, table=False, eval=model)
            assert think(searcher, start, depth=depth).value == expected


@pytest.mark.parametrize("game", GAMES)
def test_alpha_beta_gives_minimax_values_for_every_move_from_fewer_nodes(game):
    saved = 0
    for start in random_positions(game, 6, seed=1, plies=30):
        model, depth = model_for(start.rules), 2 if game in ("chess", "xiangqi") else 4
        full = think(pf.player("minimax", eval=model), start, all_moves=True, depth=depth)
        pruned = think(pf.player("alphabeta", table=False, eval=model), start, all_moves=True, depth=depth)
        assert pruned.values == pytest.approx(full.values)
        best = think(pf.player("alphabeta", table=False, eval=model), start, depth=depth)
        assert full.values[best.move] == pytest.approx(full.value)
        saved += full.nodes - best.nodes
    assert saved > 0


def test_the_table_changes_no_value_where_a_position_has_one_depth():
    for start in random_positions(CONNECT_FOUR, 10, seed=2, plies=12):
        model = model_for(start.rules)
        with_table, without = (
            think(pf.player("alphabeta", table=t, eval=model), start, depth=7) for t in (True, False)
        )
        assert with_table.value == pytest.approx(without.value)


def test_minimax_counts_each_position_made():
    start = position(CONNECT_FOUR)
    assert think("minimax", start, depth=4).nodes == sum(pf.perft(start, depth).leaves for depth in (1, 2, 3, 4))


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
        first, second = seat.think(start), seat.think(start.after("Kg6", "Kg8"))
    assert (first.lines[0].plies_to_result, first.exact) == (3, True)
    assert (second.lines[0].plies_to_result, second.move) == (1, "a1a8")


def test_quiescence_sees_the_recapture():
    start = position("chess", "4k3/8/2p5/3p4/8/8/8/3QK3 w - - 0 1")
    assert think("alphabeta:eval=material,quiescence=false", start, depth=1).move == "d1d5"
    assert think("alphabeta:eval=material", start, depth=1).move != "d1d5"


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
    start, control = position("chess"), pf.Control()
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
