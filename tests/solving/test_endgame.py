"""The endgame solver, against plain alpha-beta and published endings."""

import itertools

import pytest
from search_support import think
from support import data, random_line

import plyforge as pf
from plyforge.evaluation import load_model
from plyforge.search.pvs import PrincipalVariation
from plyforge.solving.null_window import NullWindowTest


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
    solver = NullWindowTest(PrincipalVariation(start.rules, load_model(start.rules)), 1)
    with solver.limits.running(None, None, None):
        solver.path.place(start)
        solver.moves[: len(start.codes)] = start.codes
        assert solver.test_moves(len(start.codes), 64.5) == 64
    assert solver.limits.nodes == len(start.codes)


def test_a_solution_that_is_cut_short_is_not_called_exact():
    (start,) = endings(1, 16)
    needed = think("pvs", start, nodes=10**8).nodes
    assert not think("pvs", start, nodes=needed // 3).exact


def test_the_first_ffo_endings():
    for record in pf.read_records("othello", data("othello/fforum-1-19.obf")):
        solved = think("best", record.end, nodes=10**8)
        assert solved.exact and solved.move in record.best and solved.value == max(record.scores.values())
