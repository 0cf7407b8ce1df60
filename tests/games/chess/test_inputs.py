"""The network's inputs, against facts worked out with python-chess."""

import chess
import numpy as np
from chess_support import sample
from support import position

from plyforge.games.chess import inputs

SIDES = (chess.WHITE, chess.BLACK)


def written(at):
    words = np.zeros(inputs.WORDS, np.uint64)
    return at.rules.inputs(at.state, words), words.tolist()


def seen_by_mover(board):
    seen = board if board.turn == chess.WHITE else board.mirror()
    return seen.transform(chess.flip_horizontal) if chess.square_file(seen.king(chess.WHITE)) < 4 else seen


def test_the_planes_are_the_pieces_as_the_mover_sees_them():
    for at, board in sample():
        (head, words) = written(at)
        seen = seen_by_mover(board)
        assert head == (len(board.piece_map()) - 1) // 8
        assert words[:12] == [seen.pieces_mask(piece, side) for side in SIDES for piece in chess.PIECE_TYPES]


def mobility(board):
    guarded = {to for pawn in board.pieces(chess.PAWN, chess.BLACK) for to in board.attacks(pawn)}
    barred = guarded | {*board.pieces(chess.PAWN, chess.WHITE), board.king(chess.WHITE)}
    word = 0
    for piece in range(1, 5):
        for square in board.pieces(piece + 1, chess.WHITE):
            bit = int(inputs.RUN_START[piece] + inputs.LEVEL[32 * piece + len(set(board.attacks(square)) - barred)])
            word |= 1 << bit + int(inputs.RUN_LENGTH[piece]) * (word >> bit & 1 and piece < 4)
    return word


def pawns(board):
    own, others = (
        [(square % 8, square // 8) for square in board.pieces(chess.PAWN, side)] for side in (chess.WHITE, chess.BLACK)
    )
    files = [file for file, _ in own]
    word = 0
    for file, rank in own:
        stoppers = [r for f, r in others if abs(f - file) <= 1] + [r for f, r in own if f == file]
        word |= (max(stoppers) <= rank) << 8 * rank + file
        word |= (file - 1 not in files and file + 1 not in files) << file
        word |= (files.count(file) > 1) << 56 + file
    return word


def test_mobility_and_pawns_agree_for_both_sides():
    for at, board in sample():
        words, views = written(at)[1], (seen := seen_by_mover(board), seen.mirror())
        assert words[inputs.MOBILITY : inputs.PAWNS] == [mobility(view) for view in views]
        assert words[inputs.PAWNS : inputs.ATTACK] == [pawns(view) for view in views]


def test_a_sides_facts_do_not_depend_on_who_moves_and_nearly_all_occur():
    used = [0, 0]
    for at, board in sample():
        words = written(at)[1]
        used = [used[0] | words[inputs.ATTACK], used[1] | words[inputs.STRUCTURE]]
        if not board.is_check():
            passed = board.copy()
            passed.push(chess.Move.null())
            other = written(position("chess", passed.fen()))[1]
            assert all(words[at : at + 2] == other[at : at + 2][::-1] for at in (inputs.ATTACK, inputs.STRUCTURE))
    assert used[0] | 0b111 << 7 == (1 << 27) - 1  # random games never press a king that hard
    assert used[1].bit_count() >= 36


def test_a_safe_check_and_a_loose_piece():
    def attack(fen):
        return written(position("chess", fen))[1][inputs.ATTACK]

    knight_check = 1 << 14
    loose_piece = 1 << 20
    assert attack("4k3/8/8/3N4/8/8/P7/4K3 w - - 0 1") & knight_check
    assert not attack("3bk3/8/8/3N4/8/8/P7/4K3 w - - 0 1") & knight_check
    assert attack("4k3/8/1b6/3N4/8/8/P7/7K w - - 0 1") & loose_piece
    assert not attack("4k3/p7/1b6/3N4/8/8/P7/7K w - - 0 1") & loose_piece
