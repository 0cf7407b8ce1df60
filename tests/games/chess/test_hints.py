"""The priorities that come with the moves, against python-chess's view of what is attacked."""

import chess
import numpy as np
import pytest
from support import position, random_line

from plyforge.game import hooks
from plyforge.games.chess.exchange import CHECK_PRIORITY
from plyforge.games.chess.hints import DANGER_PRIORITY

VALUES = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9, chess.KING: 100}


def hinted(at):
    out = np.zeros(2 * at.rules.max_moves, np.int64)
    count = at.rules.routine(hooks.WRITE_HINTED_MOVES)(at.state, out)
    return dict(zip(out[:count].tolist(), out[count : 2 * count].tolist(), strict=True))


def is_guarded(board, origin, square):
    """By a piece other than that on `origin`. A slider guards through one that it backs up."""
    backed = board.piece_type_at(origin) in (chess.BISHOP, chess.ROOK, chess.QUEEN)
    occupied = board.occupied & ~(backed << origin)
    return bool(board.attackers(board.turn, square, occupied) - {origin})


def is_in_danger(board, origin, square):
    """Whether the piece on `origin` would be, on `square`."""
    attackers = [VALUES[board.piece_type_at(each)] for each in board.attackers(not board.turn, square)]
    is_cheaper = bool(attackers) and min(attackers) < VALUES[board.piece_type_at(origin)]
    return is_cheaper or (bool(attackers) and not is_guarded(board, origin, square))


@pytest.mark.parametrize("seed", range(3))
def test_a_quiet_move_gains_by_leaving_a_danger_and_loses_by_entering_one(seed):
    changes = set()
    for at in random_line("chess", seed)[:80]:
        board = chess.Board(at.text)
        hints = hinted(at)
        assert list(hints) == list(at.codes)
        for code, hint in hints.items():
            move = chess.Move.from_uci(at.name_of(code))
            piece = board.piece_type_at(move.from_square)
            plain = at.game.move_priority(code)
            safer = 0
            if piece != chess.KING and not board.is_capture(move) and not move.promotion:
                origin = move.from_square
                enters = not plain and is_in_danger(board, origin, move.to_square)  # a check loses nothing
                safer = is_in_danger(board, origin, origin) - enters
            assert hint == plain + safer * DANGER_PRIORITY[piece - 1], (at.text, move)
            changes.add(safer)
    assert changes == {-1, 0, 1}


def test_a_check_keeps_its_priority():
    at = position("chess", "4k3/8/8/8/8/8/8/R3K3 w - - 0 1")
    assert [at.name_of(code) for code, hint in hinted(at).items() if hint == CHECK_PRIORITY] == ["a1a8"]
