"""Quiescence search."""

from search_support import think
from support import position


def test_quiescence_sees_the_recapture():
    start = position("chess", "4k3/8/2p5/3p4/8/8/8/3QK3 w - - 0 1")
    assert think("alphabeta:eval=material,quiescence=false", start, depth=1).move == "d1d5"
    assert think("alphabeta:eval=material", start, depth=1).move != "d1d5"
