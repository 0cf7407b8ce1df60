"""Every search that claims a value gives the true one, on any small tree. Turns fall at random, and ties are common."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selective_support import SEVEN, true_value

import plyforge as pf
from plyforge.search.agent import ALL_MOVES, Request

LEAVES = st.integers(-4, 4).map(str)
quick = settings(max_examples=40, derandomize=True, deadline=None)


def trees(*words):
    def nodes(children):
        text = "{}~{}({})".format
        return st.builds(text, st.sampled_from(words), LEAVES, st.lists(children, min_size=1, max_size=3).map(" ".join))

    moves = st.lists(st.recursive(LEAVES, nodes, max_leaves=12), min_size=2, max_size=3)
    return moves.map(lambda moves: f"max({' '.join(moves)})")


def think(player, root, **request):
    with pf.player(player).start(root.rules) as seat:
        return seat.think(root, Request(**request))


def check_every_move(player, text):
    root = pf.typed_tree(text)
    expected = {name: true_value(root.after(name)) for name in root.moves}
    assert think(player, root, depth=60, lines=ALL_MOVES).values == pytest.approx(expected, abs=1e-6)
    best = think(player, root, depth=60)
    assert best.exact
    assert best.value == pytest.approx(max(expected.values()), abs=1e-6) == expected[best.move]


@pytest.mark.parametrize("player", ["minimax", "alphabeta:hash=0.1", "alphabeta:table=false,ordering=false"])
@quick
@given(trees("max", "min"))
def test_a_whole_search_gives_the_minimax_values(player, text):
    check_every_move(player, text)


@pytest.mark.parametrize("player", ["expectiminimax", "star1", "star2"])
@quick
@given(trees("max", "min", "chance"))
def test_a_whole_search_gives_the_expected_values(player, text):
    check_every_move(player, text)


@pytest.mark.parametrize("player", [f"{kind}:hash=0.1" for kind in ("alphabeta", "puct", *SEVEN)] + ["star2"])
@quick
@given(trees("max", "min"), st.integers(1, 40), st.sampled_from([1, 2, ALL_MOVES]))
def test_a_search_that_is_cut_short_calls_only_the_truth_exact(player, text, nodes, lines):
    root = pf.typed_tree(text)
    found = think(player, root, nodes=nodes, lines=lines)
    if found.exact:
        assert found.value == pytest.approx(true_value(root))
    for line in found.lines:
        if line.exact:
            assert line.value == pytest.approx(true_value(root.play(line.codes[0])))
