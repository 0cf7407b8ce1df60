import chess
import numpy as np
import pytest
from chess_support import move_buffer, sample
from support import position

from plyforge import Position
from plyforge.game import hooks
from plyforge.game.hooks import TACTICAL

VALUES = dict(zip(chess.PIECE_TYPES, (1, 3, 3, 5, 9, 0), strict=True))


def terms(at):
    values = np.zeros(len(at.rules.game.term_names), np.float32)
    at.rules.routine(hooks.WRITE_TERMS)(at.state, values)
    return dict(zip(at.rules.game.term_names, values.tolist(), strict=True))


def priorities(at):
    out = move_buffer(at)
    at.rules.priorities(at.state, np.array(at.codes, np.int64), len(at.codes), out)
    return dict(zip(map(at.name_of, at.codes), out.tolist(), strict=False))


def test_noisy_moves_are_the_tactical_ones():
    for at, board in sample():
        out = move_buffer(at)
        noisy = sorted(at.name_of(int(code)) for code in out[: at.rules.noisy(at.state, out)])
        wanted = [m for m in board.legal_moves if (m.promotion == chess.QUEEN if m.promotion else board.is_capture(m))]
        assert noisy == sorted(move.uci() for move in wanted)
        for name, value in priorities(at).items():
            assert (value >= TACTICAL) == (name in noisy)
            assert not 0 < value < TACTICAL or board.gives_check(chess.Move.from_uci(name))


def test_big_victims_and_small_attackers_come_first():
    order = priorities(position("chess", "7k/8/2q1r3/3P4/3N4/8/8/K7 w"))
    assert sorted(order, key=order.get, reverse=True)[:4] == ["d5c6", "d4c6", "d5e6", "d4e6"]


def plain_exchange(board, square):
    """What the side to move gains by taking on the square with its cheapest piece, if it likes."""
    origins = sorted(board.attackers(board.turn, square), key=board.piece_type_at)
    if not origins:
        return 0
    after = board.copy()
    after.set_piece_at(square, after.remove_piece_at(origins[0]))
    after.turn = not board.turn
    if board.piece_type_at(origins[0]) == chess.KING and after.is_attacked_by(after.turn, square):
        return 0
    return max(0, VALUES[board.piece_type_at(square)] - plain_exchange(after, square))


def lead(board, player):
    return sum(VALUES[piece.piece_type] * (1 if piece.color == player else -1) for piece in board.piece_map().values())


def test_exchanges_agree_with_a_plain_recursion():
    for at, board in sample()[::2]:
        if board.turn == chess.BLACK:  # equal attackers are taken in the order that the mover sees them
            board = board.mirror()
            at = position("chess", board.fen())
        for code in at.codes:
            after = board.copy()
            move = chess.Move.from_uci(at.name_of(code))
            after.push(move)
            gain = lead(after, board.turn) - lead(board, board.turn)
            assert at.rules.exchange(at.state, code) == gain - plain_exchange(after, move.to_square), (at, move)


@pytest.mark.parametrize(
    ("fen", "after"),
    [
        ("4k3/8/8/3pP3/8/8/8/4K2R w K d6 0 2", "4k3/8/8/3pP3/8/8/8/4K2R b K - 0 2"),
        ("4k2r/8/8/8/8/8/4P3/4K3 w", None),
        ("4r2k/8/8/8/8/8/8/4K1N1 w", None),
    ],
)
def test_null_move(fen, after):
    at = position("chess", fen)
    child = at.rules.record(at.state)
    allowed = at.rules.skip(at.state, child)
    assert (Position(at.rules, child.memory.tobytes()).text if allowed else None) == after


def test_material_and_its_terms():
    for at, board in sample():
        assert at.rules.material(at.state) == lead(board, board.turn)
        assert list(terms(at).items())[:5] == [
            (chess.piece_name(piece), len(board.pieces(piece, board.turn)) - len(board.pieces(piece, not board.turn)))
            for piece in chess.PIECE_TYPES[:5]
        ]


def test_every_term_varies_and_changes_sign_with_the_mover():
    used = set()
    for at, board in sample():
        values = terms(at)
        used |= {name for name, value in values.items() if value}
        if not board.is_check():
            passed = board.copy()
            passed.push(chess.Move.null())
            for name, value in terms(position("chess", passed.fen())).items():
                assert value == (values[name] if name.startswith("tempo") else -values[name]), name
    assert used == set(position("chess").rules.game.term_names)


def test_pawn_terms():
    values = terms(position("chess", "7k/6p1/P7/8/8/7P/7P/7K w"))
    assert [values[f"{name}_end"] for name in ("passed_rank_6", "passed_rank_3", "pawn_doubled")] == [1, 0, 1]
    assert (values["pawn_isolated_end"], values["pawn_isolated_middle"]) == (2, 0)


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        ("4k3/p7/8/8/3N4/8/P7/4K3 w", "4k3/p7/8/8/8/8/P7/4K2N w"),  # a central knight
        ("7k/8/P7/8/8/8/8/4K3 w", "7k/8/8/8/8/P7/8/4K3 w"),  # an advanced passed pawn
        ("rq4k1/5ppp/8/8/8/8/5PPP/RQ4K1 w", "rq4k1/5ppp/8/8/5PPP/8/8/RQ4K1 w"),  # shelter
        ("7k/8/5K2/8/8/8/8/R7 w", "8/8/8/4k3/8/8/8/RK6 w"),  # a cornered king
        ("7k/8/8/8/8/8/P7/K7 w", "7k/8/8/8/8/8/B7/K7 w"),  # a pawn can win, and a bishop cannot
    ],
)
def test_the_evaluation_knows_the_basics(better, worse):
    better = position("chess", better)
    worse = position("chess", worse)
    assert better.rules.evaluate(better.state) > worse.rules.evaluate(worse.state)
