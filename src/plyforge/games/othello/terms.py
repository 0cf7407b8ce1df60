"""Named features of a position. Each but `parity` is the mover's count less the opponent's."""

from __future__ import annotations

from typing import Any

from plyforge.games.othello.board import COLUMN_A, CORNERS, legal_squares, neighbours, squares, transformed
from plyforge.jit.primitives import popcount, table, unsigned

# One square of each class that the symmetries make.
CLASSES = {"corners": "a1", "c_squares": "b1", "a_squares": "c1", "b_squares": "d1", "x_squares": "b2"}
CLASSES |= {"c2_squares": "c2", "d2_squares": "d2", "c3_squares": "c3", "d3_squares": "d3", "centre": "d4"}
NAMES = (
    *("discs", "mobility", "potential_mobility", "frontier", "corner_moves", "safe_moves", "stable_edges"),
    *("open_x_squares", "open_c_squares", "must_pass", "parity", *CLASSES),
)
DISCS, MOBILITY, POTENTIAL, FRONTIER, CORNER_MOVES, SAFE_MOVES, STABLE = range(7)
OPEN_X, OPEN_C, MUST_PASS, PARITY, FIRST_CLASS = range(7, 12)
CLASS_COUNT = len(CLASSES)
CLASS_MASKS = table(
    [sum({transformed(squares(name), symmetry) for symmetry in range(8)}) for name in CLASSES.values()], "uint64"
)
X_SQUARES = CLASS_MASKS[4]
C_SQUARES = CLASS_MASKS[1]
EDGE_ROWS = 0xFF000000000000FF
EDGE_COLUMNS = COLUMN_A | COLUMN_A << 7
TOP_AND_BOTTOM_INSIDE = EDGE_ROWS & ~CORNERS


def stable_edges(discs: int) -> int:
    """The edge discs that an unbroken run joins to a corner of their colour."""
    stable = discs & CORNERS
    if stable:
        along_rows = discs & TOP_AND_BOTTOM_INSIDE
        along_columns = discs & EDGE_COLUMNS
        for _ in range(6):
            stable |= (stable << 1 | stable >> 1) & along_rows | (stable << 8 | stable >> 8) & along_columns
    return stable


def balance(own: int, other: int, mask: int) -> int:
    return popcount(own & mask) - popcount(other & mask)


def write_terms(out: Any, own: int, other: int) -> None:
    empty = unsigned(~(own | other))
    moves = legal_squares(own, other)
    replies = legal_squares(other, own)
    risky = neighbours(empty & CORNERS)
    out[DISCS] = popcount(own) - popcount(other)
    out[MOBILITY] = popcount(moves) - popcount(replies)
    out[POTENTIAL] = balance(neighbours(other), neighbours(own), empty)
    out[FRONTIER] = balance(own, other, neighbours(empty))
    out[CORNER_MOVES] = balance(moves, replies, CORNERS)
    out[SAFE_MOVES] = balance(moves, replies, unsigned(~risky))
    out[STABLE] = popcount(stable_edges(own)) - popcount(stable_edges(other))
    out[OPEN_X] = balance(own, other, risky & X_SQUARES)
    out[OPEN_C] = balance(own, other, risky & C_SQUARES)
    out[MUST_PASS] = int(moves == 0) - int(replies == 0)
    out[PARITY] = 2 * (popcount(empty) & 1) - 1  # +1 if, without passes, the mover has the last move
    for index in range(CLASS_COUNT):
        out[FIRST_CLASS + index] = balance(own, other, CLASS_MASKS[index])
