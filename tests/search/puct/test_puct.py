"""Tree search with priors: its proofs against exact searches, its chance, its reuse, its threads and its memory."""

import pytest
from learning_support import fitter_for
from search_support import Doomed, Twice, think
from support import CONNECT_FOUR, PIG, ROOT, position, random_positions

import plyforge as pf
from plyforge.evaluation.local.head import CONTEXT_BIAS
from plyforge.search.agent import Request

NOUGHTS = str(ROOT / "tests" / "formats" / "noughts.py")


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("has_policy", [False, True])
def test_its_proofs_are_those_of_minimax(threads, has_policy):
    model = fitter_for(NOUGHTS, "local").model() if has_policy else "builtin"
    for each in random_positions(NOUGHTS, 12):
        true = think("minimax", each, all_moves=True, depth=9).values
        found = think(pf.player("puct", eval=model, threads=threads, hash=64), each, nodes=2_000_000)
        assert found.exact and found.value == max(true.values()) == true[found.move]


def test_it_values_every_move_if_asked():
    each = position(NOUGHTS, moves="4 1")
    assert think("puct", each, True, nodes=500_000).values == think("minimax", each, True, depth=9).values


def test_it_moves_twice_to_win_and_loses_slowly():
    assert think("puct", position(Twice), nodes=100).move == "1"
    doomed = think("puct", position(Doomed), nodes=100)
    assert (doomed.move, doomed.value, doomed.exact) == ("1", -1, True)


def test_chance_is_weighed_by_its_odds():
    tree = pf.typed_tree("max(chance(4 -1 -1 3) chance(min(1 2) max(0 1)))")
    found = think("puct", tree, all_moves=True, nodes=5000)
    assert found.exact and found.values == pytest.approx(think("expectiminimax", tree, True, depth=9).values)
    assert think("puct", position(PIG, "turn=0 banked=60,90 at_risk=40 roller=0"), nodes=2000).move == "hold"


def test_the_tree_is_kept_along_the_game_and_dropped_for_another():
    start = position(CONNECT_FOUR)
    with pf.player("puct:hash=16").start(start.rules) as seat:
        root = seat.agent.tree.nodes[0]
        line = seat.think(start, Request(nodes=5000)).lines[0].codes
        later = start.play(line[0]).play(line[1])
        seat.think(later, Request(nodes=100))
        assert root.visits > 150
        seat.think(position(CONNECT_FOUR, moves="0 0 0"), Request(nodes=100))
        assert root.visits == 101


@pytest.mark.parametrize("threads", [1, 2])
def test_a_full_tree_is_pruned_and_the_search_goes_on(threads):
    threatened = position(CONNECT_FOUR, moves="3 0 3 0 3")
    found = think(f"puct:hash=0.2,threads={threads}", threatened, nodes=30_000)
    assert found.move == "3" and found.nodes > 15_000


def test_it_follows_the_priors_where_values_are_alike():
    model = fitter_for(CONNECT_FOUR, "local").model()
    start = position(CONNECT_FOUR)
    own_row = (model.evaluator().describe(start.rules.record(start.state), 6) & 0xFFFF) - 1
    dense = model.tensors()["dense"]
    dense[:] = 0
    dense[CONTEXT_BIAS] = 1
    model.tensors()["moves"][own_row] = 0.1
    assert think(pf.player("puct", eval=model), start, nodes=30).lines[0].codes[0] == 6
