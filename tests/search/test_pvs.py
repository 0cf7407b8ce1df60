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


def test_a_lead_fades_as_the_fifty_moves_run_out():
    def value(quiet_plies):
        return think("pvs", position("chess", f"6k1/8/8/3b4/8/8/8/R3K3 w - - {quiet_plies} 90"), depth=3).value

    assert 0 < value(80) < 0.6 * value(0)


def test_a_shallow_search_finds_the_escape_of_a_threatened_piece():
    """Black's pawn can attack a knight that has safe squares. That wins nothing, even at the horizon."""
    at = position("chess", "rnbqkb1r/pppppppp/5n2/4N3/8/8/PPPPPPPP/RNBQKB1R b KQkq - 0 3")
    assert think("pvs:eval=material", at, depth=2).value == 0


def test_quiescence_search_tries_every_safe_answer_to_a_check():
    """After Rxa8+ the first answer in the list, Rc8, loses a rook. Others lose nothing more."""
    at = position("chess", "n5k1/2r2pp1/7p/8/8/8/5PPP/R5K1 w - - 0 1")
    assert think("pvs:eval=material", at, depth=1).value == pytest.approx(0, abs=0.1)
