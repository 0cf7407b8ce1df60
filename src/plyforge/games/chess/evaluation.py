"""The built-in evaluation. Its weights follow chess lore and are not tuned: learning starts where it ends.

Weights are in hundredths of a pawn. Each has a middlegame and an endgame value, packed in one integer so
that they add together, and the two sums are blended by the material left.
"""

from __future__ import annotations

from plyforge.games.chess import structure
from plyforge.games.chess.attacks import beside, own_pawn_attacks, piece_attacks
from plyforge.games.chess.board import (
    BISHOP,
    KING,
    KNIGHT,
    PAWN,
    PIECE_VALUES,
    QUEEN,
    ROOK,
    ChessState,
    enemy_king,
    kings,
    own_king,
    planes,
    turn_over,
)
from plyforge.games.chess.structure import CENTRALITY, FULL_PHASE
from plyforge.jit.primitives import duplicate, lowest_bit, popcount, table, unsigned

END_SHIFT = 20
END_ROUNDING = 1 << END_SHIFT - 1  # makes up for what a negative middlegame value borrows


def _pair(middle: int, end: int) -> int:
    return (end << END_SHIFT) + middle


MATERIAL = (_pair(85, 105), _pair(325, 310), _pair(335, 325), _pair(465, 545), _pair(980, 1000), 0)
PER_CENTRALITY = (0, _pair(9, 7), _pair(4, 4), _pair(1, 0), _pair(1, 5), _pair(0, 11))
MIDDLEGAME_BY_FILE = {PAWN: (-6, -2, 0, 4, 4, 2, 0, -6), ROOK: (-4, -2, 2, 8, 8, 4, -2, -4)}
MIDDLEGAME_BY_FILE[KING] = (15, 30, 15, -20, -10, -10, 32, 18)
MIDDLEGAME_BY_RANK = {
    PAWN: (0, 0, 0, 2, 6, 14, 25, 0),
    KNIGHT: (-8, 0, 0, 2, 8, 14, 4, -15),
    BISHOP: (-10, 4, 4, 2, 2, 2, -4, -10),
    ROOK: (0, -6, -4, -2, 2, 6, 20, 10),
    KING: (0, -15, -45, -70, -85, -95, -100, -100),
}
CENTRE_PAWN = _pair(16, 0)
PER_MOVE = table([0, _pair(5, 4), _pair(5, 5), _pair(3, 4), _pair(1, 3)])
USUAL_MOVES = table([0, 4, 5, 6, 11])
DOUBLED = _pair(-8, -20)
ISOLATED = _pair(-10, -12)
CONNECTED = _pair(7, 6)
PASSED_BY_RANK = table([_pair(*each) for each in ((0, 0), (0, 8), (0, 12), (8, 28), (22, 55), (45, 100), (75, 155))])
PASSER_ESCORT = _pair(0, 3)  # for each step that its king is nearer than the other, and each rank past the third
BISHOP_PAIR = _pair(28, 50)
ROOK_OPEN_FILE = _pair(16, 4)
ROOK_HALF_OPEN_FILE = _pair(14, 6)
PAWN_THREAT = _pair(40, 30)
SHELTER_NEAR = _pair(16, 0)
SHELTER_FAR = _pair(8, 0)
KING_OPEN_FILE = _pair(-14, 0)
ATTACK_UNITS = table([0, 3, 2, 2, 3])  # for each attacked square around the king; the bonus is half their square
GREATEST_ATTACK = 400
MATING_NET = _pair(0, 10)  # for each step that the kings are close, against a lone king
TEMPO = 12
DRAWISH_DIVISOR = 8  # without pawns, a minor piece more does not win


def _placement(piece: int, square: int) -> int:
    by_file = MIDDLEGAME_BY_FILE.get(piece, (0,) * 8)
    by_rank = MIDDLEGAME_BY_RANK.get(piece, (0,) * 8)
    central = PER_CENTRALITY[piece] * (CENTRALITY[square] - 3)
    central += CENTRE_PAWN * (piece == PAWN and CENTRALITY[square] == 6)
    return MATERIAL[piece] + central + _pair(by_file[square % 8] + by_rank[square // 8], 0)


PLACEMENT = table([_placement(piece, square) for piece in range(6) for square in range(64)])


def material(game: ChessState) -> int:
    """The mover's lead, in pawns."""
    lead = 0
    kinds = planes(game)
    for piece in range(KING):
        lead += PIECE_VALUES[piece] * (popcount(kinds[piece] & game.own) - popcount(kinds[piece] & game.enemy))
    return lead


def _pawns_and_king(game: ChessState) -> int:
    pawns = game.pawns & game.own
    king = own_king(game)
    other_king = enemy_king(game)
    guarded = own_pawn_attacks(pawns)
    front = structure.shelter(king)
    score = (
        PLACEMENT[KING << 6 | king]
        + DOUBLED * popcount(structure.doubled(pawns))
        + ISOLATED * popcount(structure.isolated(pawns))
        + CONNECTED * popcount(pawns & (guarded | beside(pawns)))
        + PAWN_THREAT * popcount(guarded & game.enemy & ~game.pawns)
        + SHELTER_NEAR * popcount(pawns & front)
        + SHELTER_FAR * popcount(pawns & unsigned(front << 8))
        + KING_OPEN_FILE * popcount(front & ~structure.files_of(pawns))
    )
    if game.enemy == 1 << other_king:
        score += MATING_NET * (7 - structure.distance(king, other_king))
    passers = structure.passed(pawns, game.pawns & game.enemy)
    while pawns:
        score += PLACEMENT[lowest_bit(pawns)]
        pawns &= pawns - 1
    while passers:
        square = lowest_bit(passers)
        nearer = structure.distance(other_king, square + 8) - structure.distance(king, square + 8)
        score += PASSED_BY_RANK[square >> 3] + PASSER_ESCORT * nearer * max((square >> 3) - 2, 0)
        passers &= passers - 1
    return score


def _pieces(game: ChessState) -> int:
    kinds = planes(game)
    occupied = game.own | game.enemy
    area = structure.mobility_area(game)
    zone = structure.king_zone(enemy_king(game))
    rooks = kinds[ROOK] & game.own
    score = (
        BISHOP_PAIR * structure.has_bishop_pair(game)
        + ROOK_HALF_OPEN_FILE * popcount(rooks & ~structure.files_of(game.pawns & game.own))
        + ROOK_OPEN_FILE * popcount(rooks & ~structure.files_of(game.pawns))
    )
    units = 0
    besiegers = 0
    for piece in range(KNIGHT, KING):
        pieces = kinds[piece] & game.own
        while pieces:
            square = lowest_bit(pieces)
            pieces &= pieces - 1
            reach = piece_attacks(piece, square, occupied)
            score += PLACEMENT[piece << 6 | square] + PER_MOVE[piece] * (popcount(reach & area) - USUAL_MOVES[piece])
            units += ATTACK_UNITS[piece] * popcount(reach & zone)
            besiegers += reach & zone != 0
    if besiegers > 1 and kinds[QUEEN] & game.own:
        score += min(units * units >> 1, GREATEST_ATTACK)
    return score


def estimate(game: ChessState) -> float:
    """For the mover, in pawns."""
    other = duplicate(game)
    turn_over(other)
    packed = _pawns_and_king(game) + _pieces(game) - _pawns_and_king(other) - _pieces(other)
    end = (packed + END_ROUNDING) >> END_SHIFT
    middle = packed - (end << END_SHIFT)
    phase = structure.phase(game)
    score = (middle * phase + end * (FULL_PHASE - phase)) / FULL_PHASE
    leader = (game.own if score > 0 else game.enemy) & ~kings(game)
    two_knights = leader == leader & game.knights and popcount(leader) == 2
    if not leader & game.pawns and (two_knights or abs(material(game)) <= PIECE_VALUES[BISHOP]):
        score /= DRAWISH_DIVISOR
    return (score + TEMPO) / 100
