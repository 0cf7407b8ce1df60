"""The pruning of principal variation search, against a match and test positions."""

import pytest
from search_support import think
from support import position

import plyforge as pf


def test_it_beats_alpha_beta_at_chess_on_equal_nodes():
    assert pf.match("chess", "pvs:nodes=4000", "alphabeta:nodes=4000", 30, workers=1).score_low > 0.5


@pytest.mark.parametrize(
    ("fen", "move"),
    [
        ("2rr3k/pp3pp1/1nnqbN1p/3pN3/2pP4/2P3Q1/PPB4P/R4RK1 w - - 0 1", "g3g6"),
        ("r2rb1k1/pp1q1p1p/2n1p1p1/2bp4/5P2/PP1BPR1Q/1BPN2PP/R5K1 w - - 0 1", "h3h7"),
    ],
)
def test_pruning_spares_the_checks_that_follow_a_sacrifice(fen, move):
    assert think("pvs", position("chess", fen), nodes=300_000).move == move
