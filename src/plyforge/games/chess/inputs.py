"""The network's inputs: where the pieces stand, and facts that it would be slow to work out from that alone.

    0-11   the mover's pawns to king, then the opponent's, mirrored so that the mover's king is on files e to h
    12-13  for each side, how many squares each of its pieces can reach
    14-15  its passed pawns, with the files of its isolated pawns on rank 1 and of its doubled ones on rank 8
    16-17  its attack: on the king, by safe checks, and on loose or greater pieces
    18-19  its structure: the king's shelter, rooks' files, bishops, and the way of its foremost passed pawn

A count sets one bit of a run. What each fact is worth is left to self-play.
"""

from __future__ import annotations

from typing import Any

from plyforge.games.chess.attacks import (
    KING_REACH,
    KNIGHT_REACH,
    beside,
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
    LIGHT_SQUARES,
    QUEEN,
    RANK_1,
    ROOK,
    ChessState,
    kings,
    own_king,
    planes,
)
from plyforge.games.chess.structure import below, distance, doubled, files_of, isolated, king_zone, passed, shelter
from plyforge.jit import inline
from plyforge.jit.primitives import lowest_bit, popcount, reverse_bits, swap_bytes, table, unsigned

PLANES = 12
MOBILITY, PAWNS, ATTACK, STRUCTURE, WORDS = range(PLANES, PLANES + 10, 2)
# The king is at home, castled, on the second rank, or further up. It is never on files a to d.
KING_BUCKETS = (0, 0, 0, 0, 0, 0, 1, 1) + (2,) * 8 + (3,) * 48
HEADS = 4
PIECES_PER_HEAD = 8
NO_FAMILY = -1

# By piece, from the pawn, which has none: a run of bits, over which so many squares are spread. A second piece of the
# kind at the same level takes a second run.
_LEVELS = (1, 7, 9, 10, 12)
_SQUARES = (1, 8, 11, 13, 21)
RUN_START = table([0, 0, 14, 32, 52], "uint8")
RUN_LENGTH = table(_LEVELS, "uint8")
LEVEL = table([min(-(-n * _LEVELS[p] // _SQUARES[p]), _LEVELS[p] - 1) for p in range(5) for n in range(32)], "uint8")
Reach = tuple[int, int, int, int, int, int]  # the mobility word; attacks by knights to queens; pressure on the king


@inline
def _mirrored(squares: int) -> int:
    return swap_bytes(reverse_bits(squares))


@inline
def _count(number: int, most: int, start: int) -> int:
    """Zero sets no bit, so a run takes `most` of them."""
    return (1 << min(number, most)) >> 1 << start


@inline
def _reach_of(piece: int, pieces: int, occupied: int, area: int, zone: int) -> tuple[int, int, int]:
    word = unsigned(0)
    attacked = unsigned(0)
    pressure = 0
    while pieces:
        attacks = piece_attacks(piece, lowest_bit(pieces), occupied)
        bit = unsigned(1 << RUN_START[piece] + LEVEL[32 * piece + popcount(attacks & area)])
        word |= bit | (0 if piece == QUEEN else (word & bit) << RUN_LENGTH[piece])
        attacked |= attacks
        pressure += popcount(attacks & zone) + (attacks & zone != 0)
        pieces &= pieces - 1
    return word, attacked, pressure


@inline
def _reach(game: ChessState, own: int, enemy: int, guarded: int) -> Reach:
    """`guarded` is by the enemy's pawns."""
    kinds = planes(game)
    occupied = own | enemy
    zone = king_zone(lowest_bit(kings(game) & enemy))
    area = unsigned(~(own & (game.pawns | kings(game)) | guarded))
    knights = _reach_of(KNIGHT, kinds[KNIGHT] & own, occupied, area, zone)
    bishops = _reach_of(BISHOP, kinds[BISHOP] & own, occupied, area, zone)
    rooks = _reach_of(ROOK, kinds[ROOK] & own, occupied, area, zone)
    queens = _reach_of(QUEEN, kinds[QUEEN] & own, occupied, area, zone)
    word = knights[0] | bishops[0] | rooks[0] | queens[0]
    pressure = knights[2] + bishops[2] + rooks[2] + queens[2]
    return word, knights[1], bishops[1], rooks[1], queens[1], pressure


@inline
def _attack(game: ChessState, own: int, enemy: int, by_pawns: int, reach: Reach, defended: int) -> int:
    """`defended` is by all but the enemy's king."""
    kinds = planes(game)
    king = lowest_bit(kings(game) & enemy)
    (_, knights, bishops, rooks, queens, pressure) = reach
    lesser = by_pawns | knights | bishops
    attacked = lesser | rooks | queens | KING_REACH[lowest_bit(kings(game) & own)]
    safe = unsigned(~(own | defended | KING_REACH[king]))
    diagonal = bishop_attacks(king, own | enemy) & safe
    straight = rook_attacks(king, own | enemy) & safe
    loose = enemy & attacked & ~(defended | KING_REACH[king] | kings(game))
    return unsigned(
        _count(pressure + 1 >> 1, 10, 0)
        | _count(popcount(KING_REACH[king] & attacked & ~defended), 4, 10)
        | (KNIGHT_REACH[king] & knights & safe != 0) << 14
        | (diagonal & bishops != 0) << 15
        | (straight & rooks != 0) << 16
        | ((diagonal | straight) & queens != 0) << 17
        | _count(popcount(loose & game.pawns), 2, 18)
        | _count(popcount(loose & ~game.pawns), 2, 20)
        | _count(popcount(enemy & by_pawns & ~game.pawns), 2, 22)
        | (enemy & kinds[ROOK] & lesser != 0) << 24
        | (enemy & kinds[QUEEN] & (lesser | rooks) != 0) << 25
        | (enemy & (kinds[KNIGHT] & bishops | kinds[BISHOP] & knights) != 0) << 26
    )


@inline
def _seen(squares: int, is_enemy: bool) -> int:
    return swap_bytes(squares) if is_enemy else squares


@inline
def _passer(passers: int, king: int, other_king: int, occupied: int) -> int:
    """For the foremost, once it is on rank 4: each king's distance from the square ahead, and whether that is taken."""
    if passers >> 24 == 0:
        return 0
    ahead = 71 - lowest_bit(reverse_bits(passers))
    kings_steps = _count(distance(king, ahead) + 1, 6, 0) | _count(distance(other_king, ahead) + 1, 6, 6)
    return kings_steps | (occupied >> ahead & 1) << 12


@inline
def _structure(game: ChessState, is_enemy: bool) -> tuple[int, int]:
    """The words of the pawns and of the structure, with the side's pawns going up."""
    side = game.enemy if is_enemy else game.own
    kinds = planes(game)
    other_side = (game.own | game.enemy) ^ side
    pawns = _seen(game.pawns & side, is_enemy)
    others = _seen(game.pawns & other_side, is_enemy)
    king = lowest_bit(_seen(kings(game) & side, is_enemy))
    other_king = lowest_bit(_seen(kings(game) & other_side, is_enemy))
    rooks = _seen(kinds[ROOK] & side, is_enemy)
    bishops = kinds[BISHOP] & side
    passers = passed(pawns, others)
    files = files_of(pawns)
    front = shelter(king)
    guarded = own_pawn_attacks(pawns)
    colour = unsigned(LIGHT_SQUARES if bishops & LIGHT_SQUARES else ~LIGHT_SQUARES)
    lone_bishop = popcount(bishops) == 1
    outposts = _seen(game.knights & side, is_enemy) & guarded & ~below(beside(others))
    word = (
        _count(popcount(front & ~(pawns | pawns >> 8)), 3, 0)
        | _count(popcount(front & ~files), 3, 3)
        | _count(popcount(rooks & ~files & files_of(others)), 2, 6)
        | _count(popcount(rooks & ~files & ~files_of(others)), 2, 8)
        | _count(popcount(pawns & guarded), 5, 10)
        | _count(popcount(pawns & beside(pawns) & ~(RANK_1 << 8)) >> 1, 2, 15)
        | _count(popcount(game.pawns & side & colour) if lone_bishop else 0, 6, 17)
        | (popcount(bishops) > 1) << 23
        | (lone_bishop & (kinds[BISHOP] & colour == bishops) & (kinds[BISHOP] != bishops)) << 24
        | (outposts >> 24 != 0) << 25
        | _passer(passers, king, other_king, _seen(game.own | game.enemy, is_enemy)) << 26
    )
    return unsigned(passers | files_of(isolated(pawns)) & RANK_1 | files_of(doubled(pawns)) << 56), unsigned(word)


@inline
def _mirror(out: Any, first: int) -> None:
    """The words that are boards, of the side whose words begin at `first`."""
    for plane in range(first, first + PLANES):
        out[plane] = _mirrored(out[plane])
    for word in range(first + PAWNS, first + PAWNS + 2):
        out[word] = _mirrored(out[word])


def write_inputs(game: ChessState, out: Any) -> int:
    kinds = planes(game)
    own = game.own
    enemy = game.enemy
    for piece in range(6):
        out[piece] = kinds[piece] & own
        out[6 + piece] = kinds[piece] & enemy

    by_own_pawns = own_pawn_attacks(game.pawns & own)
    by_enemy_pawns = enemy_pawn_attacks(game.pawns & enemy)
    ours = _reach(game, own, enemy, by_enemy_pawns)
    theirs = _reach(game, enemy, own, by_own_pawns)
    by_own = by_own_pawns | ours[1] | ours[2] | ours[3] | ours[4]
    by_enemy = by_enemy_pawns | theirs[1] | theirs[2] | theirs[3] | theirs[4]
    out[MOBILITY] = ours[0]
    out[MOBILITY + 1] = theirs[0]
    out[ATTACK] = _attack(game, own, enemy, by_own_pawns, ours, by_enemy)
    out[ATTACK + 1] = _attack(game, enemy, own, by_enemy_pawns, theirs, by_own)
    out[PAWNS], out[STRUCTURE] = _structure(game, False)
    out[PAWNS + 1], out[STRUCTURE + 1] = _structure(game, True)

    if own_king(game) & 7 < 4:
        _mirror(out, 0)
    return (popcount(own | enemy) - 1) // PIECES_PER_HEAD


def write_sides(game: ChessState, out: Any) -> int:
    """The opponent sees the same facts with the sides exchanged, so nothing is worked out twice."""
    head = write_inputs(game, out)
    for piece in range(6):
        out[WORDS + piece] = swap_bytes(out[6 + piece])
        out[WORDS + 6 + piece] = swap_bytes(out[piece])
    for word in range(PLANES, WORDS):
        out[WORDS + word] = out[word ^ 1]
    if lowest_bit(out[WORDS + KING]) & 7 < 4:
        _mirror(out, WORDS)
    return head


def _families() -> tuple[int, ...]:
    """The groups of inputs that share a weight in training: each plane, and each rank of the pawns' words.

    The other facts are common enough to be learned one by one.
    """
    families = [word for word in range(PLANES) for _ in range(64)] + [NO_FAMILY] * 128
    families += [PLANES + bit // 8 for bit in range(128)]
    return (*families, *[NO_FAMILY] * (64 * (WORDS - ATTACK)))


FAMILIES = _families()
