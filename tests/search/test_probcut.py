"""ProbCut's margins."""

from search_support import think
from support import CONNECT_FOUR, position

from plyforge.evaluation import load_model
from plyforge.search.probcut import deviations


def test_probcut_margins_are_measured_and_save_nodes():
    start = position("othello", moves="f5 d6 c3 d3 c4")
    assert all(0.05 < deviation < 2 for deviation in deviations(load_model(start.rules))[1:9])
    assert not deviations(load_model(position(CONNECT_FOUR).rules)).any()  # a zero evaluator never errs
    assert think("pvs", start, depth=13).nodes < 0.7 * think("pvs:probcut=0", start, depth=13).nodes
