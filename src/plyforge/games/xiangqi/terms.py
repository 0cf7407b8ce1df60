"""The named terms: each is the mover's count less the opponent's."""

from __future__ import annotations

from typing import Any

from plyforge.games.xiangqi.attacks import (
    army,
    between,
    both,
    first,
    occupancy,
    pieces,
    reach,
    rest,
    size,
    some,
    without,
)
from plyforge.games.xiangqi.tables import (
    CANNON,
    FILE_OF,
    GENERAL,
    GUARD,
    HALF,
    KIND_MASK,
    KNIGHT,
    PAWN,
    RANK_OF,
    ROOK,
    SQUARES,
)
from plyforge.jit.primitives import table

# The first six are in the order of the kinds, and so are the three mobilities.
TERM_NAMES = (
    "rook",
    "knight",
    "cannon",
    "minister",
    "guard",
    "pawn",
    "rook_mobility",
    "knight_mobility",
    "cannon_mobility",
    "crossed_pawn",
    "pawn_near_palace",
    "last_rank_pawn",
    "central_pawn",
    "knight_advance",
    "knight_centrality",
    "palace_knight",
    "rook_advance",
    "central_cannon",
    "hollow_cannon",
    "pinning_cannon",
    "linked_defender",
    "general_exposure",
    "attack_on_missing_guards",
    "cannon_screens",
    "tempo",
)
(
    ROOK_MOBILITY,
    KNIGHT_MOBILITY,
    CANNON_MOBILITY,
    CROSSED_PAWN,
    PAWN_NEAR_PALACE,
    LAST_RANK_PAWN,
    CENTRAL_PAWN,
    KNIGHT_ADVANCE,
    KNIGHT_CENTRALITY,
    PALACE_KNIGHT,
    ROOK_ADVANCE,
    CENTRAL_CANNON,
    HOLLOW_CANNON,
    PINNING_CANNON,
    LINKED_DEFENDER,
    GENERAL_EXPOSURE,
    ATTACK_ON_MISSING_GUARDS,
    CANNON_SCREENS,
    TEMPO,
) = range(6, len(TERM_NAMES))
TERM_COUNT = len(TERM_NAMES)
HALF_THE_PIECES = 16


def _placement(kind: int, square: int) -> list[tuple[int, int]]:
    """The two (term, amount) pairs that a red piece earns by its square alone."""
    rank = square // 9
    off_centre = abs(square % 9 - 4)
    earned = {}
    if kind == PAWN and rank == 9:
        earned = {LAST_RANK_PAWN: 1}
    elif kind == PAWN and rank >= 5:
        earned = {CROSSED_PAWN: 1, PAWN_NEAR_PALACE: 4 - off_centre + (rank > 5)}
    elif kind == PAWN:
        earned = {CENTRAL_PAWN: int(off_centre == 0)}
    elif kind == KNIGHT and (rank, off_centre) == (1, 0):
        earned = {PALACE_KNIGHT: 1}
    elif kind == KNIGHT:
        earned = {KNIGHT_ADVANCE: min(rank, 14 - rank), KNIGHT_CENTRALITY: min(4 - off_centre, 2)}
    elif kind == ROOK:
        earned = {ROOK_ADVANCE: min(rank, 4) + (off_centre < 4)}
    elif kind == CANNON:
        earned = {CENTRAL_CANNON: int(off_centre == 0 and rank < 7)}
    elif kind == GENERAL:
        earned = {GENERAL_EXPOSURE: 2 * rank + off_centre}
    elif off_centre == 0:
        earned = {LINKED_DEFENDER: 1}
    return [*earned.items(), (TEMPO, 0), (TEMPO, 0)][:2]


PLACEMENT = table([[_placement(kind, square) for square in range(SQUARES)] for kind in range(GENERAL + 1)], "uint8")


def _add_side(game: Any, side: int, sign: int, out: Any) -> None:
    occupied = occupancy(game)
    ours = army(game, side)
    their_general = game.generals[~side & 1]
    sources = ours
    invaders = 0
    while some(sources):
        source = first(sources)
        sources = rest(sources)
        kind = game.board[source] & KIND_MASK
        seen = SQUARES - 1 - source if side else source
        out[PLACEMENT[kind, seen, 0, 0]] += sign * PLACEMENT[kind, seen, 0, 1]
        out[PLACEMENT[kind, seen, 1, 0]] += sign * PLACEMENT[kind, seen, 1, 1]
        if kind != GENERAL:
            out[kind - ROOK] += sign
        if kind <= CANNON:
            out[ROOK_MOBILITY + kind - ROOK] += sign * size(without(reach(kind, source, occupied), ours))
            invaders += seen >= HALF
        if kind == CANNON:
            out[CANNON_SCREENS] += sign * (size(occupied) - HALF_THE_PIECES)
            if FILE_OF[source] == FILE_OF[their_general] or RANK_OF[source] == RANK_OF[their_general]:
                screens = size(both(between(source, their_general), occupied))
                out[HOLLOW_CANNON] += sign * (screens == 0)
                out[PINNING_CANNON] += sign * (screens == 2)
    out[ATTACK_ON_MISSING_GUARDS] += sign * invaders * (2 - size(pieces(game, 1 - side, GUARD)))


def add_terms(game: Any, out: Any) -> None:
    for side in range(2):
        _add_side(game, side, 1 if side == game.turn else -1, out)
    out[TEMPO] += 1
