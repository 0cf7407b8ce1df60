"""The built-in evaluation. Weights are in hundredths of a man, set by judgement."""

from __future__ import annotations

from typing import Any

from plyforge.games.checkers.board import (
    BOARD,
    CENTRE,
    DOUBLE_CORNERS,
    above,
    below,
    rows,
    squares,
    steps_between,
    turned,
)
from plyforge.jit.primitives import popcount, table

MAN = 100
KING = 135
GUARD = 7  # a man on the back row
BRIDGE = 10  # the pair that keeps all men out
CENTRE_MAN = 4
CENTRE_KING = 8
EDGE_KING = -6
STEP = 3
RUNAWAY = 18  # a man that is about to be crowned
PURSUIT = 5  # a king of the stronger side near an enemy
REFUGE = 12  # a king of the weaker side in a double corner
TRADE = 250  # times the lead's share of all material, so that the stronger side exchanges
ENDING = 10  # pieces; with no more than these, men should advance
ADVANCE = 3

EDGES = rows(0, 7) | squares(5, 13, 21, 12, 20, 28)


def _by_side(black: int) -> Any:
    return table([black, turned(black)], "uint64")


GUARDS = _by_side(squares(1, 2, 3))
BRIDGES = _by_side(squares(1, 3))
FAR_HALF = _by_side(rows(4, 5, 6))
FAR_QUARTER = _by_side(rows(2, 3, 6))
LAST_ROW = _by_side(rows(7))


def _side_score(side: int, own: int, other: int, kings: int) -> int:
    men = own & ~kings
    own_kings = own & kings
    empty = BOARD & ~(own | other)
    rising, falling = (own_kings, own) if side else (own, own_kings)
    score = STEP * (popcount(steps_between(rising, empty)) + popcount(steps_between(empty, falling)))
    score += CENTRE_MAN * popcount(men & CENTRE)
    score += CENTRE_KING * popcount(own_kings & CENTRE) + EDGE_KING * popcount(own_kings & EDGES)
    open_crowns = empty & LAST_ROW[side]
    score += RUNAWAY * popcount(men & (above(open_crowns) if side else below(open_crowns)))
    if other & ~kings:
        score += GUARD * popcount(men & GUARDS[side]) + BRIDGE * (men & BRIDGES[side] == BRIDGES[side])
    if popcount(own | other) <= ENDING:
        score += ADVANCE * (4 * popcount(men & FAR_HALF[side]) + 2 * popcount(men & FAR_QUARTER[side]))
    return score


def _hunt(hunters: int, hunted: int, kings: int) -> int:
    """What brings a won ending to its end when no capture is within the search's sight."""
    score = -REFUGE * popcount(hunted & kings & DOUBLE_CORNERS)
    near = hunted
    near |= above(near) | below(near)
    for _ in range(4):
        near |= above(near) | below(near)
        score += PURSUIT * popcount(hunters & kings & near)
    return score


def evaluate(black: int, white: int, kings: int) -> int:
    """For Black, in hundredths of a man."""
    black_material = MAN * popcount(black) + (KING - MAN) * popcount(black & kings)
    white_material = MAN * popcount(white) + (KING - MAN) * popcount(white & kings)
    lead = black_material - white_material
    score = lead + int(TRADE * lead / (black_material + white_material + 1))
    score += _side_score(0, black, white, kings) - _side_score(1, white, black, kings)
    surplus = popcount(black) - popcount(white)
    if kings and surplus and popcount(black | white) <= ENDING:
        score += _hunt(black, white, kings) if surplus > 0 else -_hunt(white, black, kings)
    return score
