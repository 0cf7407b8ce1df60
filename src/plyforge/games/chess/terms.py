"""Named terms for learners: the mover's count less the opponent's.

The five piece counts come first. Every pattern then gives two terms: `_middle` fades as pieces leave the
board, and `_end` grows. Patterns that belong to a piece are centred on a usual value, so that they say
little about material, and wide-ranging ones are scaled down, so that one learning rate suits all.
"""

from __future__ import annotations

from typing import Any

from plyforge.games.chess import structure
from plyforge.games.chess.attacks import (
    KING_REACH,
    beside,
    enemy_attacks,
    enemy_pawn_attacks,
    own_pawn_attacks,
    piece_attacks,
)
from plyforge.games.chess.board import (
    BISHOP,
    FILE_A,
    FILE_H,
    KING,
    KNIGHT,
    LIGHT_SQUARES,
    PIECE_NAMES,
    QUEEN,
    RANK_1,
    RANK_4,
    RANK_5,
    RANK_6,
    RANK_7,
    ROOK,
    ChessState,
    enemy_king,
    own_king,
    planes,
    turn_over,
)
from plyforge.games.chess.evaluation import USUAL_MOVES
from plyforge.games.chess.structure import CENTRALITY, FULL_PHASE, distance, files_of
from plyforge.jit.primitives import duplicate, lowest_bit, popcount, scratch, table, unsigned

CENTRE = 0x0000001818000000
WINGS = 0xC7  # of a rank: the files where a castled king stands

_scales: dict[str, float] = {}


def _pattern(name: str, scale: float = 1.0) -> int:
    _scales[name] = scale
    return len(_scales) - 1


def _by_piece(name: str, scale: float = 1.0) -> int:
    """Four patterns, knight to queen. Add the piece to the result."""
    return [_pattern(f"{piece}_{name}", scale) for piece in PIECE_NAMES[KNIGHT:KING]][0] - KNIGHT


def _by_rank(name: str, lowest: int) -> int:
    """A pattern for each rank up to the seventh. Add the rank, counted from 0, to the result."""
    return [_pattern(f"{name}_rank_{rank}") for rank in range(lowest, 8)][0] - (lowest - 1)


PAWN_RANK = _by_rank("pawn", 3)
CENTRE_PAWN = _pattern("pawn_centre")
EDGE_PAWN = _pattern("pawn_edge")
DOUBLED = _pattern("pawn_doubled")
ISOLATED = _pattern("pawn_isolated")
SUPPORTED = _pattern("pawn_supported")
ABREAST = _pattern("pawn_abreast", 1 / 2)
PASSED_RANK = _by_rank("passed", 2)
PASSED_BLOCKED = _pattern("passed_blocked", 1 / 2)
PASSED_SUPPORTED = _pattern("passed_supported")
PASSED_OWN_KING = _pattern("passed_own_king", 1 / 6)
PASSED_ENEMY_KING = _pattern("passed_enemy_king", 1 / 6)
MOBILITY = _by_piece("mobility", 1 / 4)
CRAMPED = _by_piece("cramped")
CENTRAL = _by_piece("centrality", 1 / 2)
AT_HOME = _by_piece("back_rank")
KING_ATTACK = _by_piece("king_attack", 1 / 2)
SAFE_CHECK = _by_piece("safe_check")
OUTPOST = _pattern("outpost")
BISHOP_PAIR = _pattern("bishop_pair")
BISHOP_PAWNS = _pattern("bishop_pawns", 1 / 2)
ROOK_OPEN = _pattern("rook_open_file")
ROOK_HALF_OPEN = _pattern("rook_half_open_file")
ROOK_SEVENTH = _pattern("rook_seventh")
KING_CENTRAL = _pattern("king_centrality", 1 / 2)
KING_ADVANCE = _pattern("king_advance", 1 / 2)
KING_WING = _pattern("king_on_wing")
CASTLING = _pattern("castling_rights")
SHELTER_NEAR = _pattern("shelter_near")
SHELTER_FAR = _pattern("shelter_far")
KING_OPEN_FILES = _pattern("king_open_files")
STORM = _pattern("pawn_storm")
BESIEGERS = _pattern("king_besiegers", 1 / 2)
PAWN_THREAT = _pattern("pawn_threat")
PIECE_THREAT = _pattern("piece_threat")
HANGING = _pattern("hanging")
TEMPO = _pattern("tempo")

PATTERNS = len(_scales)
SCALES = table(list(_scales.values()))
TERM_NAMES = (
    *PIECE_NAMES[:KING],
    *(f"{piece}_end" for piece in PIECE_NAMES[:KING]),
    *(f"{name}_{stage}" for name in _scales for stage in ("middle", "end")),
)
FIRST_PATTERN = 2 * KING


def _count_pawns(game: ChessState, counts: Any) -> None:
    pawns = game.pawns & game.own
    guarded = own_pawn_attacks(pawns)
    passers = structure.passed(pawns, game.pawns & game.enemy)
    for rank in range(2, 7):
        counts[PAWN_RANK + rank] = popcount(pawns >> 8 * rank & RANK_1)
    counts[CENTRE_PAWN] = popcount(pawns & CENTRE)
    counts[EDGE_PAWN] = popcount(pawns & (FILE_A | FILE_H))
    counts[DOUBLED] = popcount(structure.doubled(pawns))
    counts[ISOLATED] = popcount(structure.isolated(pawns))
    counts[SUPPORTED] = popcount(pawns & guarded)
    counts[ABREAST] = popcount(pawns & beside(pawns))
    counts[PAWN_THREAT] = popcount(guarded & game.enemy & ~game.pawns)
    counts[PASSED_SUPPORTED] = popcount(passers & guarded)
    while passers:
        square = lowest_bit(passers)
        passers &= passers - 1
        stop = square + 8
        urgency = max((square >> 3) - 2, 0)
        counts[PASSED_RANK + (square >> 3)] += 1
        counts[PASSED_BLOCKED] += urgency if (game.own | game.enemy) >> stop & 1 else 0
        counts[PASSED_OWN_KING] += urgency * (3 - distance(own_king(game), stop))
        counts[PASSED_ENEMY_KING] += urgency * (3 - distance(enemy_king(game), stop))


def _count_king(game: ChessState, counts: Any) -> None:
    king = own_king(game)
    pawns = game.pawns & game.own
    front = structure.shelter(king)
    counts[KING_CENTRAL] = CENTRALITY[king]
    counts[KING_ADVANCE] = king >> 3
    counts[KING_WING] = WINGS >> (king & 7) & 1
    counts[CASTLING] = popcount(game.castling & 3)
    counts[SHELTER_NEAR] = popcount(pawns & front)
    counts[SHELTER_FAR] = popcount(pawns & unsigned(front << 8))
    counts[KING_OPEN_FILES] = popcount(front & ~files_of(pawns))
    counts[STORM] = popcount(game.pawns & game.enemy & unsigned(front << 8 | front << 16))


def _count_posts(game: ChessState, counts: Any) -> None:
    kinds = planes(game)
    pawns = game.pawns & game.own
    bishops = kinds[BISHOP] & game.own
    rooks = kinds[ROOK] & game.own
    contested = enemy_pawn_attacks(game.pawns & game.enemy)
    outposts = (RANK_4 | RANK_5 | RANK_6) & own_pawn_attacks(pawns) & ~(contested | structure.below(contested))
    counts[OUTPOST] = popcount((game.knights & game.own | bishops) & outposts)
    counts[BISHOP_PAIR] = structure.has_bishop_pair(game)
    light_excess = popcount(pawns & LIGHT_SQUARES) - popcount(pawns & ~LIGHT_SQUARES)
    counts[BISHOP_PAWNS] = light_excess * (popcount(bishops & LIGHT_SQUARES) - popcount(bishops & ~LIGHT_SQUARES))
    counts[ROOK_OPEN] = popcount(rooks & ~files_of(game.pawns))
    counts[ROOK_HALF_OPEN] = popcount(rooks & ~files_of(pawns)) - counts[ROOK_OPEN]
    counts[ROOK_SEVENTH] = popcount(rooks & RANK_7)


def _count_activity(game: ChessState, counts: Any) -> None:
    kinds = planes(game)
    occupied = game.own | game.enemy
    other_king = enemy_king(game)
    area = structure.mobility_area(game)
    zone = structure.king_zone(other_king)
    defended = enemy_attacks(game, occupied)
    attacked = own_pawn_attacks(game.pawns & game.own) | KING_REACH[own_king(game)]
    besiegers = 0
    for piece in range(KNIGHT, KING):
        pieces = kinds[piece] & game.own
        checks = piece_attacks(piece, other_king, occupied) & ~(defended | game.own)
        dearer = game.enemy & (game.straight if piece < ROOK else kinds[QUEEN] if piece == ROOK else 0)
        counts[AT_HOME + piece] = popcount(pieces & RANK_1)
        while pieces:
            square = lowest_bit(pieces)
            pieces &= pieces - 1
            reach = piece_attacks(piece, square, occupied)
            attacked |= reach
            besiegers += reach & zone != 0
            counts[MOBILITY + piece] += popcount(reach & area) - USUAL_MOVES[piece]
            counts[CRAMPED + piece] += popcount(reach & area) < 3
            counts[CENTRAL + piece] += CENTRALITY[square] - 3
            counts[KING_ATTACK + piece] += popcount(reach & zone)
            counts[SAFE_CHECK + piece] += reach & checks != 0
            counts[PIECE_THREAT] += popcount(reach & dearer)
    counts[BESIEGERS] = besiegers * (besiegers - 1) >> 1  # pairs, since attackers are worth more together
    counts[HANGING] = popcount(attacked & game.enemy & ~(defended | 1 << other_king))


def _count_patterns(game: ChessState, counts: Any) -> None:
    _count_pawns(game, counts)
    _count_king(game, counts)
    _count_posts(game, counts)
    _count_activity(game, counts)


def write_terms(game: ChessState, out: Any) -> None:
    other = duplicate(game)
    own_counts = scratch(PATTERNS)
    enemy_counts = scratch(PATTERNS)
    turn_over(other)
    _count_patterns(game, own_counts)
    _count_patterns(other, enemy_counts)
    own_counts[TEMPO] = 1
    kinds = planes(game)
    middle = structure.phase(game) / FULL_PHASE
    for piece in range(KING):
        lead = popcount(kinds[piece] & game.own) - popcount(kinds[piece] & game.enemy)
        out[piece] = lead
        out[KING + piece] = lead * (1 - middle)
    for pattern in range(PATTERNS):
        value = (own_counts[pattern] - enemy_counts[pattern]) * SCALES[pattern]
        out[FIRST_PATTERN + 2 * pattern] = value * middle
        out[FIRST_PATTERN + 2 * pattern + 1] = value * (1 - middle)
