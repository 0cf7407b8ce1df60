"""The built-in evaluation and move ordering."""

from __future__ import annotations

from plyforge.games.othello.board import CORNERS, DISCS, flips, legal_squares, neighbours
from plyforge.games.othello.terms import C_SQUARES, CLASS_MASKS, X_SQUARES, balance, stable_edges
from plyforge.jit.primitives import popcount, table, unsigned

# In discs, with 60 squares empty and with none; in between, the two are blended.
DISC = (-0.3, 0.4)
MOBILITY = (1.0, 1.5)
FRONTIER = (-0.8, -0.3)
CORNER = (8.0, 2.0)
CORNER_MOVE = (3.0, 2.0)
STABLE = (1.0, 1.0)
OPEN_X = (-8.0, -2.0)
OPEN_C = (-2.0, -1.0)
PARITY = (0.0, 1.5)
GREATEST = 63.0

CLASS_PRIORITIES = (60, 10, 36, 32, 0, 22, 24, 34, 30, 30)  # in the order of `terms.CLASSES`
SQUARE_PRIORITIES = table(
    [sum(p for p, mask in zip(CLASS_PRIORITIES, CLASS_MASKS, strict=True) if mask >> s & 1) for s in range(65)], "int64"
)
REPLY_PRIORITY = 16
MOST_REPLIES = 40
# Between these, counting replies saves more than it costs.
FEWEST_EMPTY = 5
MOST_EMPTY = 24


def _blend(weights: tuple[float, float], opening: float) -> float:
    return weights[1] + (weights[0] - weights[1]) * opening


def evaluate(own: int, other: int) -> float:
    """The final disc difference that the mover may expect."""
    empty = unsigned(~(own | other))
    moves = legal_squares(own, other)
    replies = legal_squares(other, own)
    risky = neighbours(empty & CORNERS)
    opening = popcount(empty) * (1 / 60)
    value = _blend(DISC, opening) * (popcount(own) - popcount(other))
    value += _blend(MOBILITY, opening) * (popcount(moves) - popcount(replies))
    value += _blend(FRONTIER, opening) * balance(own, other, neighbours(empty))
    value += _blend(CORNER, opening) * balance(own, other, CORNERS)
    value += _blend(CORNER_MOVE, opening) * balance(moves, replies, CORNERS)
    value += _blend(STABLE, opening) * (popcount(stable_edges(own)) - popcount(stable_edges(other)))
    value += _blend(OPEN_X, opening) * balance(own, other, risky & X_SQUARES)
    value += _blend(OPEN_C, opening) * balance(own, other, risky & C_SQUARES)
    value += _blend(PARITY, opening) * (2 * (popcount(empty) & 1) - 1)
    return max(-GREATEST, min(value, GREATEST))


def move_priority(own: int, other: int, move: int) -> int:
    """Good squares first, and towards the end the moves that leave the fewest replies."""
    priority = SQUARE_PRIORITIES[move]
    if FEWEST_EMPTY <= 64 - popcount(own | other) <= MOST_EMPTY:
        flipped = flips(own, other, move)
        replies = legal_squares(other ^ flipped, own | flipped | DISCS[move])
        priority += REPLY_PRIORITY * (MOST_REPLIES - popcount(replies) - popcount(replies & CORNERS))
    return priority
