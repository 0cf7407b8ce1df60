import itertools
import random
import subprocess
import sys

import chess
import pytest
from chess_support import move_buffer, oracle, perft_suites, sample
from support import position, published_perft

from plyforge import PositionError
from plyforge.game.perft import perft

MOST_LEAVES = 5_000_000


def test_perft_of_the_public_suites():
    rows = [row for row in (*perft_suites(), *published_perft("chess")) if row[2] <= MOST_LEAVES]
    assert len(rows) > 700
    assert [(fen, depth, perft(position("chess", fen), depth).leaves) for fen, depth, _ in rows] == rows


def test_chess960_rights_are_dropped_as_python_chess_drops_them():
    def walk(board, depth):
        return sum(walk(_after(board, move), depth - 1) for move in board.legal_moves) if depth else 1

    fens = {fen for fen, _, _ in perft_suites(chess960=True)}
    assert len(fens) == 6
    for fen in fens:
        assert perft(position("chess", fen), 3).leaves == walk(chess.Board(fen), 3)


def test_random_games_agree_with_python_chess():
    for at, board in itertools.islice(oracle["paired_positions"](0), 1500):
        assert oracle["ours"](at) == oracle["theirs"](board)


def test_scattered_pieces_agree_with_python_chess():
    """Boards that no game would reach are rich in pins, multiple checks and odd en passant captures."""
    generator = random.Random(0)
    compared = 0
    for _ in range(2500):
        board = chess.Board(None)
        file = generator.randrange(8)
        board.ep_square = 40 + file
        squares = [square for square in range(8, 56) if square not in (32 + file, 40 + file, 48 + file)]
        letters = ["K", "k", *generator.choices("PPPNBRQpnbrq", k=generator.randrange(8))]
        for square, letter in zip([32 + file, *generator.sample(squares, len(letters))], ["p", *letters], strict=True):
            board.set_piece_at(square, chess.Piece.from_symbol(letter))
        board = board.mirror() if generator.random() < 0.5 else board
        if board.was_into_check():
            with pytest.raises(PositionError, match="is in check, but is not to move"):
                position("chess", board.fen())
            continue
        at = position("chess", board.fen(en_passant="fen"))
        legal = [move.uci() for move in board.pseudo_legal_moves if not _after(board, move).was_into_check()]
        assert sorted(map(at.name_of, at.codes)) == sorted(legal), board.fen(en_passant="fen")
        assert at.rules.count(at.state, move_buffer(at)) == len(legal)
        assert at.rules.can_move(at.state, move_buffer(at)) == bool(legal)
        compared += 1
    assert compared > 1000


def _after(board, move):
    after = board.copy()
    after.push(move)
    return after


def test_the_class_runs_uncompiled():
    for at, _ in sample()[::10]:
        assert at.game.moves() == list(at.codes)


def test_a_pinned_pawn_cannot_take_en_passant():
    at = position("chess", "8/8/8/1K1pP2r/8/8/8/7k w - d6 0 2")
    assert "e5d6" not in at.moves
    assert at.text == "8/8/8/1K1pP2r/8/8/8/7k w - - 0 2"


def test_an_illegal_en_passant_does_not_hide_a_repetition():
    at = position("chess", "k3r3/3p4/8/4P3/8/8/8/4K1N1 b - - 0 1", "d5" + " Nf3 Kb8 Ng1 Ka8" * 2)
    assert (at.parent.result, at.result) == (None, 0)


def test_a_legal_en_passant_makes_another_position():
    assert not position("chess", "k7/3p4/8/4P3/8/8/8/4K1N1 b - - 0 1", "d5" + " Nf3 Kb8 Ng1 Ka8" * 2).over


def test_mate_outranks_fifty_moves():
    at = position("chess", "7k/8/6K1/8/8/8/8/R7 w - - 99 80")
    assert (at.result, at.after("Ra8").result, at.after("Ra7").result) == (None, 1, 0)


@pytest.mark.parametrize(
    ("rank", "drawn"),
    [("8", True), ("N7", True), ("b7", True), ("B1b5", True), ("Bb6", False), ("NN6", False), ("Nb6", False)],
)
def test_bare_material(rank, drawn):
    assert position("chess", f"4k3/8/8/8/{rank}/8/8/7K b").over == drawn


def test_stalemate_and_blacks_win():
    assert position("chess", "7k/5Q2/8/8/8/8/8/K7 b").result == 0
    assert position("chess", moves="f3 e5 g4 Qh4#").result == -1


def test_counters_stop_short_of_overflow():
    assert position("chess", "7k/8/8/8/8/8/8/KR6 b - - 30000 30000", "Kh7").text.endswith(" 30000 30000")


def test_playing_and_reading_do_without_python_chess():
    code = "import sys, plyforge.games.chess.rules, plyforge.games.chess.records; sys.exit('chess' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
