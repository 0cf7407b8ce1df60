"""The tournament search: its solver against plain alpha-beta, and its pruning against matches and test suites."""

import itertools

import pytest
from search_support import think
from support import CONNECT_FOUR, data, position, random_line

import plyforge as pf
from plyforge.evaluation import load_model
from plyforge.search.probcut import deviations
from plyforge.search.solver import Solver


def endings(count, empty):
    lines = (random_line("othello", seed) for seed in itertools.count())
    found = (next((p for p in line if p.text.count("-") == empty and not p.over), None) for line in lines)
    return list(itertools.islice(filter(None, found), count))


@pytest.mark.parametrize("empty", [1, 2, 5, 9, 13])
def test_the_solver_agrees_with_alpha_beta(empty):
    for start in endings(6, empty):
        expected = think("alphabeta", start, all_moves=True, depth=40)
        solved = think("pvs", start, nodes=10**8)
        assert expected.exact and solved.exact
        assert solved.value == expected.value == expected.values[solved.move]
        assert think("pvs", start, all_moves=True, nodes=10**8).values == expected.values


def test_the_solvers_line_reaches_its_value():
    for start in endings(3, 15):
        solved = think("pvs", start, nodes=10**8)
        assert start.after(*solved.pv).result == solved.value * (1 - 2 * start.turn)


def test_the_solver_needs_no_search_to_know_that_nothing_beats_a_wipe_out():
    (start,) = endings(1, 16)
    solver = Solver(start.rules, load_model(start.rules))
    with solver.limits.running(None, None, None):
        solver.place(start)
        solver.moves[: len(start.codes)] = start.codes
        assert solver.test_root(len(start.codes), 64.5) == 64
    assert solver.limits.nodes == len(start.codes)


def test_a_solution_that_is_cut_short_is_not_called_exact():
    (start,) = endings(1, 16)
    needed = think("pvs", start, nodes=10**8).nodes
    assert not think("pvs", start, nodes=needed // 3).exact


def test_the_first_ffo_endings():
    for record in pf.read_records("othello", data("othello/fforum-1-19.obf")):
        solved = think("best", record.end, nodes=10**8)
        assert solved.exact and solved.move in record.best and solved.value == max(record.scores.values())


def test_probcut_margins_are_measured_and_save_nodes():
    start = position("othello", moves="f5 d6 c3 d3 c4")
    assert all(0.05 < deviation < 2 for deviation in deviations(load_model(start.rules))[1:9])
    assert not deviations(load_model(position(CONNECT_FOUR).rules)).any()  # a zero evaluator never errs
    assert think("pvs", start, depth=11).nodes < 0.7 * think("pvs:probcut=0", start, depth=11).nodes


def test_it_beats_alpha_beta_at_chess_on_equal_nodes():
    assert pf.match("chess", "pvs:nodes=4000", "alphabeta:nodes=4000", 30, workers=1).score_low > 0.5


def test_threads_find_the_mate_and_count_all_their_nodes():
    mate = position("chess", "r1b1kb1r/pppp1ppp/5q2/4n3/3KP3/2N3PN/PPP4P/R1BQ1B1R b kq - 0 1")
    found = think("pvs:threads=3", mate, nodes=3_000_000)
    assert (found.move, found.lines[0].plies_to_result) == ("f8c5", 5)
    assert 300_000 < think("pvs:threads=2", position("chess"), nodes=600_000).nodes <= 600_000


@pytest.mark.parametrize(
    ("fen", "move"),
    [
        ("2rr3k/pp3pp1/1nnqbN1p/3pN3/2pP4/2P3Q1/PPB4P/R4RK1 w - - 0 1", "g3g6"),
        ("r2rb1k1/pp1q1p1p/2n1p1p1/2bp4/5P2/PP1BPR1Q/1BPN2PP/R5K1 w - - 0 1", "h3h7"),
    ],
)
def test_pruning_spares_the_checks_that_follow_a_sacrifice(fen, move):
    assert think("pvs", position("chess", fen), nodes=300_000).move == move
