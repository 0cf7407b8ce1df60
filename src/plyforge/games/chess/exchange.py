"""What a move wins at once, and what is left of that after the captures on its square."""

from __future__ import annotations

from plyforge.game.hooks import TACTICAL
from plyforge.games.chess.attacks import attackers, between, own_pawn_attacks, piece_attacks, sliders_attacking
from plyforge.games.chess.board import (
    KING,
    KNIGHT,
    PAWN,
    PIECE_VALUES,
    QUEEN,
    ChessState,
    arriving_piece,
    enemy_king,
    leaving_piece,
    origin_of,
    piece_on,
    target_of,
)
from plyforge.jit import inline
from plyforge.jit.primitives import lowest_bit, table

CHECK_PRIORITY = 400
_REACH = table(  # by piece and square, on an empty board; a king gives no check
    [[own_pawn_attacks(1 << square) for square in range(64)]]
    + [[piece_attacks(piece, square, 0) for square in range(64)] for piece in range(KNIGHT, KING)]
    + [[0] * 64],
    "uint64",
)


@inline
def is_en_passant(game: ChessState, move: int) -> bool:
    return (target_of(move) == game.en_passant) & (leaving_piece(move) == PAWN)  # no pawn goes to square 0


@inline
def immediate_gain(game: ChessState, move: int) -> int:
    """In pawns, by capture and promotion."""
    target = target_of(move)
    taken = PIECE_VALUES[piece_on(game, target)] if game.enemy >> target & 1 else int(is_en_passant(game, move))
    return taken + PIECE_VALUES[arriving_piece(move)] - PIECE_VALUES[leaving_piece(move)]


@inline
def _checks_directly(game: ChessState, piece: int, target: int) -> bool:
    king = enemy_king(game)
    return _REACH[piece, target] >> king & 1 != 0 and not between(target, king) & (game.own | game.enemy)


@inline
def priority(game: ChessState, move: int) -> int:
    """The most valuable victim first, then the least valuable attacker. Then checks; lesser promotions are quiet."""
    piece = leaving_piece(move)
    arriving = arriving_piece(move)
    if piece == arriving and not game.enemy >> target_of(move) & 1 and not is_en_passant(game, move):
        return CHECK_PRIORITY * _checks_directly(game, piece, target_of(move))
    if piece != arriving and arriving != QUEEN:
        return 0
    return TACTICAL + 8 * immediate_gain(game, move) + KING - piece


@inline
def _cheapest(game: ChessState, pieces: int) -> int:
    """The square of the least valuable."""
    bishops = game.diagonal & ~game.straight
    rooks = game.straight & ~game.diagonal
    chosen = pieces & game.pawns or pieces & game.knights or pieces & bishops or pieces & rooks
    return lowest_bit(chosen or pieces & game.diagonal or pieces)


def static_exchange(game: ChessState, move: int) -> int:
    """Each side recaptures with its cheapest piece, or stops. Pins, and promotions in reply, are ignored."""
    target = target_of(move)
    occupied = (game.own | game.enemy) & ~(1 << origin_of(move) | 1 << target)
    if is_en_passant(game, move):
        occupied ^= 1 << target - 8
    pending = attackers(game, target, occupied)
    balance = immediate_gain(game, move)
    at_stake = PIECE_VALUES[arriving_piece(move)]
    # Alpha-beta along a single line: the opponent can settle for `most`, and the mover for `least`.
    least = -PIECE_VALUES[KING]
    most = balance
    side = game.enemy
    sign = -1
    while pending & side and least < most:
        square = _cheapest(game, pending & side)
        piece = piece_on(game, square)
        if piece == KING and pending & ~side:
            break
        balance += sign * at_stake
        if sign < 0:
            least = max(least, min(balance, most))
        else:
            most = min(most, max(balance, least))
        at_stake = PIECE_VALUES[piece]
        occupied ^= 1 << square
        pending = (pending | sliders_attacking(game, target, occupied)) & occupied
        side = side ^ (game.own | game.enemy)
        sign = -sign
    return most if sign < 0 else least
