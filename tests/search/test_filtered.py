"""The move filter, against the whole of expectiminimax."""

import pytest
from search_support import think
from support import random_positions

from plyforge.evaluation import load_model
from plyforge.search.agent import Request
from plyforge.search.filtered import HOPEFUL, Filtered


def test_the_filter_loses_little_for_far_fewer_nodes():
    lost = 0.0
    nodes = [0, 0]
    for start in random_positions("backgammon", 30, seed=3, plies=60):
        full = think("expectiminimax:eval=builtin", start, all_moves=True, depth=2)
        filtered = think("best:eval=builtin", start, depth=2)
        assert filtered.value == pytest.approx(full.values[filtered.move])
        lost = lost + full.value - filtered.value
        nodes = [nodes[0] + full.nodes, nodes[1] + filtered.nodes]
    assert lost / 30 < 0.01 and nodes[1] < nodes[0] / 2


def test_the_filter_expects_about_the_nodes_that_its_next_depth_takes():
    ratios = []
    for start in random_positions("backgammon", 15):
        search = Filtered(start.rules, load_model(start.rules, "shipped"))
        search.think(start, Request(depth=2))
        expected = search.next_nodes()
        assert search.has_time_to_deepen(Request(time=600)) and not search.has_time_to_deepen(Request(time=1e-6))
        search.think(start, Request(depth=3))
        ratios.append(search.root.moves.array["nodes"][:2].sum() / expected)
    assert HOPEFUL < sorted(ratios)[7] < 5  # too few only wastes time; too many loses a depth
