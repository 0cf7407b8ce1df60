"""The moves with their priorities, from one look at all that is attacked.

Near the horizon a search tries only a few quiet moves. If none of them saves a threatened piece, it takes that piece
for lost, so the escapes must come first, and the moves that walk into a capture last.
"""

from __future__ import annotations

from typing import Any

from plyforge.games.chess import exchange, generation
from plyforge.games.chess.attacks import (
    KING_REACH,
    KNIGHT_REACH,
    bishop_attacks,
    enemy_pawn_attacks,
    own_pawn_attacks,
    piece_attacks,
    rook_attacks,
)
from plyforge.games.chess.board import (
    BISHOP,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    ChessState,
    arriving_piece,
    enemy_king,
    leaving_piece,
    origin_of,
    own_king,
    planes,
    target_of,
)
from plyforge.jit import inline
from plyforge.jit.primitives import lowest_bit, scratch, table, unsigned

DANGER_PRIORITY = table([100, 300, 300, 400, 500, 0])  # by piece: gained by leaving a danger, and lost by entering one
Cover = tuple[int, int]  # the squares that are attacked at least once, and those attacked at least twice


@inline
def _with_pieces(cover: Cover, piece: int, pieces: int, occupied: int) -> Cover:
    once, twice = cover
    while pieces:
        attacks = piece_attacks(piece, lowest_bit(pieces), occupied)
        twice |= once & attacks
        once |= attacks
        pieces &= pieces - 1
    return once, twice


@inline
def _own_cover(game: ChessState) -> Cover:
    """A slider attacks through another that it backs up."""
    occupied = game.own | game.enemy
    diagonal = game.diagonal & game.own
    straight = game.straight & game.own
    by_pawns = own_pawn_attacks(game.pawns & game.own)
    by_king = KING_REACH[own_king(game)]
    cover = (by_pawns | by_king, by_pawns & by_king)
    cover = _with_pieces(cover, KNIGHT, game.knights & game.own, occupied)
    cover = _with_pieces(cover, BISHOP, diagonal, occupied ^ diagonal)
    return _with_pieces(cover, ROOK, straight, occupied ^ straight)


@inline
def _enemy_attacks(game: ChessState, piece: int) -> int:
    none = unsigned(0)
    occupied = game.own | game.enemy
    return _with_pieces((none, none), piece, planes(game)[piece] & game.enemy, occupied)[0]


@inline
def _write_dangers(game: ChessState, dangers: Any) -> None:
    """For each kind of piece, the squares on which a lesser one takes it, or on which it is taken for nothing."""
    by_pawns = enemy_pawn_attacks(game.pawns & game.enemy)
    by_minors = by_pawns | _enemy_attacks(game, KNIGHT) | _enemy_attacks(game, BISHOP)
    by_rooks = by_minors | _enemy_attacks(game, ROOK)
    by_any = by_rooks | _enemy_attacks(game, QUEEN) | KING_REACH[enemy_king(game)]
    once, twice = _own_cover(game)
    # A piece attacks the square that it moves to, so there a guard is a second attack. A pawn does not.
    unguarded = by_any & ~(once & game.own | twice)
    dangers[PAWN] = by_any & ~once
    dangers[KNIGHT] = dangers[BISHOP] = unguarded | by_pawns
    dangers[ROOK] = unguarded | by_minors
    dangers[QUEEN] = unguarded | by_rooks
    dangers[KING] = 0


@inline
def _write_checks(game: ChessState, checks: Any) -> None:
    """For each kind of piece, the squares from which it gives check."""
    king = enemy_king(game)
    checks[PAWN] = enemy_pawn_attacks(unsigned(1 << king))
    checks[KNIGHT] = KNIGHT_REACH[king]
    checks[BISHOP] = bishop_attacks(king, game.own | game.enemy)
    checks[ROOK] = rook_attacks(king, game.own | game.enemy)
    checks[QUEEN] = checks[BISHOP] | checks[ROOK]
    checks[KING] = 0


def write_hinted_moves(game: ChessState, out: Any) -> int:
    count = generation.write_legal(game, out, False)
    dangers = scratch(6)
    checks = scratch(6)
    _write_dangers(game, dangers)
    _write_checks(game, checks)
    for index in range(count):
        move = out[index]
        piece = leaving_piece(move)
        target = target_of(move)
        if game.enemy >> target & 1 | (piece != arriving_piece(move)) | exchange.is_en_passant(game, move):
            out[count + index] = exchange.priority(game, move)
        else:
            is_check = checks[piece] >> target & 1  # which may be worth a sacrifice
            safer = (dangers[piece] >> origin_of(move) & 1) - (dangers[piece] >> target & 1 & ~is_check)
            out[count + index] = exchange.CHECK_PRIORITY * is_check + DANGER_PRIORITY[piece] * safer
    return count
