"""Strictly legal moves. Checks and pins narrow each piece's targets, so no move is tried and taken back."""

from __future__ import annotations

from typing import Any

from plyforge.games.chess.attacks import (
    BISHOP_REACH,
    KING_REACH,
    KNIGHT_REACH,
    ROOK_REACH,
    between,
    bishop_attacks,
    enemy_attacks,
    enemy_pawn_attacks,
    in_check,
    ray_through,
    rook_attacks,
    sliders_attacking,
    steppers_checking,
)
from plyforge.games.chess.board import (
    ARRIVING_SHIFT,
    BISHOP,
    FILE_A,
    FILE_H,
    KING,
    KINGSIDE,
    KNIGHT,
    PLAYER_SHIFT,
    QUEEN,
    QUEENSIDE,
    RANK_3,
    RANK_8,
    ROOK,
    TARGET_SHIFT,
    UNCHANGED,
    ChessState,
    own_king,
)
from plyforge.jit import inline
from plyforge.jit.primitives import lowest_bit, popcount, unsigned

# Of the mover's back rank: what must be empty, what must be safe, and where the king lands.
KINGSIDE_GAP = 0b01100000
KINGSIDE_PATH = 0b01110000
KINGSIDE_TARGET = 0b01000000
QUEENSIDE_GAP = 0b00001110
QUEENSIDE_PATH = 0b00011100
QUEENSIDE_TARGET = 0b00000100


@inline
def _constraints(game: ChessState, king: int) -> tuple[int, int]:
    """Where pieces other than the king may land, in view of checks; and which are pinned."""
    occupied = game.own | game.enemy
    checkers = steppers_checking(game, king)
    pinned = 0
    aiming = (BISHOP_REACH[king] & game.diagonal | ROOK_REACH[king] & game.straight) & game.enemy
    while aiming:
        slider = lowest_bit(aiming)
        aiming &= aiming - 1
        blockers = between(king, slider) & occupied
        checkers |= 0 if blockers else 1 << slider
        pinned |= 0 if blockers & (blockers - 1) else blockers & game.own
    if not checkers:
        return unsigned(~game.own), pinned
    return 0 if checkers & (checkers - 1) else checkers | between(king, lowest_bit(checkers)), pinned


@inline
def _king_targets(game: ChessState, king: int, wanted: int, castling: int) -> int:
    steps = KING_REACH[king] & wanted
    occupied = game.own | game.enemy
    if not steps:  # a king that can castle has an empty square beside it
        return steps
    attacked = enemy_attacks(game, occupied ^ 1 << king)
    targets = steps & ~attacked
    if castling & KINGSIDE and not (occupied & KINGSIDE_GAP | attacked & KINGSIDE_PATH):
        targets |= KINGSIDE_TARGET
    if castling & QUEENSIDE and not (occupied & QUEENSIDE_GAP | attacked & QUEENSIDE_PATH):
        targets |= QUEENSIDE_TARGET
    return targets


@inline
def _pawn_targets(game: ChessState, king: int, allowed: int, pinned: int) -> tuple[int, int, int, int]:
    """Of single steps, double steps, and captures towards the a-file and the h-file."""
    pawns = game.pawns & game.own
    empty = ~(game.own | game.enemy)
    free = pawns & ~pinned
    single = (free | pawns & FILE_A << (king & 7)) << 8 & empty
    double = (single & RANK_3) << 8 & empty
    # A pinned pawn captures along its pin: from one of the king's diagonals to the same one.
    slanted = pawns & BISHOP_REACH[king]
    prey = game.enemy & allowed
    left = ((free & ~FILE_A) << 7 | (slanted & ~FILE_A) << 7 & BISHOP_REACH[king]) & prey
    right = ((free & ~FILE_H) << 9 | (slanted & ~FILE_H) << 9 & BISHOP_REACH[king]) & prey
    return single & allowed, double & allowed, left, right


def en_passant_capturers(game: ChessState) -> int:
    """The pawns that may take on `game.en_passant`. Two pawns leave a rank at once, so each is tried."""
    king = own_king(game)
    target = 1 << game.en_passant
    legal = 0
    survivors = game.enemy & ~(target >> 8)
    pawns = enemy_pawn_attacks(target) & game.pawns & game.own
    while pawns:
        pawn = 1 << lowest_bit(pawns)
        pawns ^= pawn
        occupied = game.own ^ pawn | target | survivors
        if not (steppers_checking(game, king) | sliders_attacking(game, king, occupied)) & survivors:
            legal |= pawn
    return legal


def count_moves(game: ChessState) -> int:
    king = own_king(game)
    occupied = game.own | game.enemy
    allowed, pinned = _constraints(game, king)
    single, double, left, right = _pawn_targets(game, king, allowed, pinned)
    count = popcount(single | double) + popcount(left) + popcount(right)
    if (single | left | right) & RANK_8:
        count += 3 * (popcount(single & RANK_8) + popcount(left & RANK_8) + popcount(right & RANK_8))
    if game.en_passant:
        count += popcount(en_passant_capturers(game))
    pieces = game.knights & game.own & ~pinned
    while pieces:
        count += popcount(KNIGHT_REACH[lowest_bit(pieces)] & allowed)
        pieces &= pieces - 1
    pieces = game.diagonal & game.own & ~pinned
    while pieces:
        count += popcount(bishop_attacks(lowest_bit(pieces), occupied) & allowed)
        pieces &= pieces - 1
    pieces = game.straight & game.own & ~pinned
    while pieces:
        count += popcount(rook_attacks(lowest_bit(pieces), occupied) & allowed)
        pieces &= pieces - 1
    pieces = _pinned_sliders(game, king, pinned)
    while pieces:
        count += popcount(_along_pin(king, lowest_bit(pieces), occupied) & allowed)
        pieces &= pieces - 1
    return count + popcount(_king_targets(game, king, unsigned(~game.own), game.castling))


@inline
def _pinned_sliders(game: ChessState, king: int, pinned: int) -> int:
    """Those that can move along their pin."""
    return pinned & (game.diagonal & BISHOP_REACH[king] | game.straight & ROOK_REACH[king])


def _along_pin(king: int, square: int, occupied: int) -> int:
    return (bishop_attacks(square, occupied) | rook_attacks(square, occupied)) & ray_through(king, square)


@inline
def has_move(game: ChessState) -> bool:
    king = own_king(game)
    never_pinned = ~(BISHOP_REACH[king] | ROOK_REACH[king]) | FILE_A << (king & 7)  # as far as a step forward goes
    if (game.pawns & game.own & never_pinned) << 8 & ~(game.own | game.enemy) and not in_check(game):
        return True
    return count_moves(game) > 0


@inline
def _write_targets(out: Any, count: int, move: int, targets: int) -> int:
    while targets:
        out[count] = move | lowest_bit(targets) << TARGET_SHIFT
        count += 1
        targets &= targets - 1
    return count


@inline
def _write_pawn_moves(out: Any, count: int, player: int, targets: int, step: int, least_promotion: int) -> int:
    promotions = targets & RANK_8
    targets = targets & ~RANK_8
    while targets:
        target = lowest_bit(targets)
        out[count] = player | target << TARGET_SHIFT | target - step
        count += 1
        targets &= targets - 1
    while promotions:
        target = lowest_bit(promotions)
        for piece in range(QUEEN, least_promotion - 1, -1):
            out[count] = player | piece << ARRIVING_SHIFT | target << TARGET_SHIFT | target - step
            count += 1
        promotions &= promotions - 1
    return count


@inline
def _slider_move(game: ChessState, square: int, plain_piece: int) -> int:
    return (QUEEN if (game.diagonal & game.straight) >> square & 1 else plain_piece) * UNCHANGED | square


@inline
def write_legal(game: ChessState, out: Any, noisy: bool) -> int:
    """Write every move, or only captures and promotions, these to a queen alone."""
    king = own_king(game)
    occupied = game.own | game.enemy
    player = game.turn << PLAYER_SHIFT
    allowed, pinned = _constraints(game, king)
    single, double, left, right = _pawn_targets(game, king, allowed, pinned)
    wanted = game.enemy if noisy else unsigned(~game.own)
    least = QUEEN if noisy else KNIGHT
    allowed &= wanted

    count = _write_pawn_moves(out, 0, player, left, 7, least)
    count = _write_pawn_moves(out, count, player, right, 9, least)
    pieces = en_passant_capturers(game) if game.en_passant else 0
    while pieces:
        count = _write_targets(out, count, player | lowest_bit(pieces), 1 << game.en_passant)
        pieces &= pieces - 1
    pieces = game.knights & game.own & ~pinned
    while pieces:
        square = lowest_bit(pieces)
        count = _write_targets(out, count, player | KNIGHT * UNCHANGED | square, KNIGHT_REACH[square] & allowed)
        pieces &= pieces - 1
    pieces = game.diagonal & game.own & ~pinned
    while pieces:
        square = lowest_bit(pieces)
        targets = bishop_attacks(square, occupied) & allowed
        count = _write_targets(out, count, player | _slider_move(game, square, BISHOP), targets)
        pieces &= pieces - 1
    pieces = game.straight & game.own & ~pinned
    while pieces:
        square = lowest_bit(pieces)
        targets = rook_attacks(square, occupied) & allowed
        count = _write_targets(out, count, player | _slider_move(game, square, ROOK), targets)
        pieces &= pieces - 1
    pieces = _pinned_sliders(game, king, pinned)
    while pieces:
        square = lowest_bit(pieces)
        move = player | _slider_move(game, square, BISHOP if game.diagonal >> square & 1 else ROOK)
        count = _write_targets(out, count, move, _along_pin(king, square, occupied) & allowed)
        pieces &= pieces - 1
    count = _write_pawn_moves(out, count, player, single & RANK_8 if noisy else single, 8, least)
    if not noisy:
        count = _write_pawn_moves(out, count, player, double, 16, least)
    targets = _king_targets(game, king, wanted, 0 if noisy else game.castling)
    return _write_targets(out, count, player | KING * UNCHANGED | king, targets)
