"""The built-in estimate, move ordering and static exchange, all in pawns that have not crossed the river."""

from __future__ import annotations

from typing import Any

from plyforge.games.xiangqi.attacks import attackers, first, occupancy, pieces, rest, single, size, some, without
from plyforge.games.xiangqi.tables import EMPTY, GENERAL, HALF, KIND_MASK, PAWN, ROOK, SIDE, SQUARES
from plyforge.games.xiangqi.terms import TERM_COUNT, TERM_NAMES, add_terms
from plyforge.jit.primitives import scratch, table

# Set by judgement from the customary piece values, not fitted to any games.
WEIGHT_OF = {
    "rook": 10.0,
    "knight": 4.0,
    "cannon": 4.6,
    "minister": 2.0,
    "guard": 2.0,
    "pawn": 1.0,
    "rook_mobility": 0.05,
    "knight_mobility": 0.11,
    "cannon_mobility": 0.02,
    "crossed_pawn": 0.4,
    "pawn_near_palace": 0.14,
    "last_rank_pawn": -0.3,
    "central_pawn": 0.25,
    "knight_advance": 0.07,
    "knight_centrality": 0.08,
    "palace_knight": -0.4,
    "rook_advance": 0.07,
    "central_cannon": 0.2,
    "hollow_cannon": 0.9,
    "pinning_cannon": 0.15,
    "linked_defender": 0.15,
    "general_exposure": -0.15,
    "attack_on_missing_guards": 0.25,
    "cannon_screens": 0.025,
    "tempo": 0.1,
}
WEIGHTS = table([WEIGHT_OF[name] for name in TERM_NAMES], "float64")
EVALUATION_SCALE = 2.5

TACTICAL = 1000
GENERAL_WORTH = 100_00
CROSSING_BONUS = 80


def _worth(piece: int, square: int) -> int:
    side, kind = divmod(piece, SIDE)
    if kind in (EMPTY, GENERAL):
        return GENERAL_WORTH if kind else 0
    return round(100 * WEIGHT_OF[TERM_NAMES[kind - ROOK]]) + CROSSING_BONUS * (kind == PAWN and square // HALF != side)


# In hundredths of a pawn, by piece and square.
WORTH = table([[_worth(piece, square) for square in range(SQUARES)] for piece in range(2 * SIDE)], "int16")
RANKING = table([0, 6, 4, 5, 2, 3, 1, 7], "uint8")  # the kinds, from the cheapest up


def estimate(game: Any) -> float:
    terms = scratch(TERM_COUNT)
    total = 0.0
    add_terms(game, terms)
    for index in range(TERM_COUNT):
        total += WEIGHTS[index] * terms[index]
    return total


def material(game: Any) -> float:
    total = 0.0
    for kind in range(ROOK, GENERAL):
        total += WEIGHTS[kind - ROOK] * (size(pieces(game, game.turn, kind)) - size(pieces(game, 1 - game.turn, kind)))
    return total


def capture_priority(game: Any, source: int, target: int) -> int:
    """The most valuable victim first, and then the least valuable attacker."""
    victim = game.board[target]
    return TACTICAL + WORTH[victim & 15, target] - RANKING[game.board[source] & KIND_MASK] if victim else 0


def exchange(game: Any, source: int, target: int) -> float:
    """Each side captures with its cheapest piece for as long as that pays. Screens and legs count; pins do not."""
    gains = scratch(32)
    depth = 0
    side = game.turn
    occupied = occupancy(game)
    gains[0] = WORTH[game.board[target], target]
    while True:
        at_stake = WORTH[game.board[source], target]
        occupied = without(occupied, single(source))
        side = 1 - side
        sources = attackers(game, side, target, occupied)
        if not some(sources):
            break
        depth += 1
        gains[depth] = at_stake - gains[depth - 1]
        source = first(sources)
        while some(sources):
            if RANKING[game.board[first(sources)] & KIND_MASK] < RANKING[game.board[source] & KIND_MASK]:
                source = first(sources)
            sources = rest(sources)
    while depth:
        depth -= 1
        gains[depth] = -gains[depth + 1] if -gains[depth + 1] < gains[depth] else gains[depth]
    return float(gains[0] / 100)
