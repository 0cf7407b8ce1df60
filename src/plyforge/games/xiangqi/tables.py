"""The board's geometry, worked out once.

A square is `9 * rank + file`, from Red's left corner. A set of squares is a pair of 45-bit words,
one for each side of the river, Red's first; a table of sets has that pair as its last axis.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np

from plyforge.jit.primitives import table

Squares: TypeAlias = tuple[int, int]

FILES = 9
RANKS = 10
SQUARES = 90
HALF = 45
WHOLE_HALF = (1 << HALF) - 1
RED, BLACK = 0, 1

# A piece is its kind plus SIDE times its owner, and a move is `source << MOVE_SHIFT | target`.
EMPTY, ROOK, KNIGHT, CANNON, MINISTER, GUARD, PAWN, GENERAL = range(8)
SIDE = 8
KIND_MASK = 7
MOVE_SHIFT = 7
TARGET_MASK = 127

# As (ranks, files), in the order of the bits that say which neighbours are occupied.
STRAIGHT = ((-1, 0), (0, -1), (0, 1), (1, 0))
DIAGONAL = ((-1, -1), (-1, 1), (1, -1), (1, 1))


def in_palace(rank: int, file: int) -> bool:
    return 3 <= file <= 5 and not 2 < rank < 7


def _sets(points_from: Callable[[int, int], Iterable[tuple[int, int]]]) -> Any:
    """A set for each square. Points off the board are dropped."""
    rows = []
    for square in range(SQUARES):
        points = {(r, f) for r, f in points_from(*divmod(square, FILES)) if 0 <= r < RANKS and 0 <= f < FILES}
        bits = sum(1 << FILES * rank + file for rank, file in points)
        rows.append((bits & WHOLE_HALF, bits >> HALF))
    return np.array(rows, np.uint64)


def _leaps(steps: Iterable[tuple[int, int]], points_past: Callable[..., Iterable[tuple[int, int]]]) -> Any:
    """By square and by occupied neighbours, the points that lie past the free ones."""
    leaps = np.zeros((SQUARES, 16, 2), np.uint64)
    for bit, step in enumerate(steps):
        free = np.arange(16) >> bit & 1 == 0
        leaps[:, free] |= _sets(lambda r, f, step=step: points_past(r, f, *step))[:, None]  # type: ignore[misc]
    return table(leaps)


def _palace_steps(steps: Iterable[tuple[int, int]]) -> Any:
    return _sets(lambda r, f: [(r + dr, f + df) for dr, df in steps if in_palace(r, f) and in_palace(r + dr, f + df)])


def _pawn_steps(side: int, forward: int) -> Any:
    def points(rank: int, file: int) -> list[tuple[int, int]]:
        crossed = rank // 5 != side
        return [(rank + forward, file)] + [(rank, file - 1), (rank, file + 1)] * crossed

    return _sets(points)


def _steps() -> Any:
    steps = np.zeros((2 * SIDE, SQUARES, 2), np.uint64)
    steps[GUARD::SIDE] = _palace_steps(DIAGONAL)
    steps[GENERAL::SIDE] = _palace_steps(STRAIGHT)
    steps[PAWN] = _pawn_steps(RED, 1)
    steps[PAWN + SIDE] = _pawn_steps(BLACK, -1)
    return table(steps)


def _slides() -> Any:
    occupied = np.arange(1 << RANKS)
    slides = np.zeros((2, RANKS, 1 << RANKS), np.int64)
    for start in range(RANKS):
        for ray in (range(start + 1, RANKS), range(start - 1, -1, -1)):
            passed = np.zeros_like(occupied)
            for point in ray:
                here = occupied >> point & 1
                slides[0, start] |= (passed == 0) << point
                slides[1, start] |= np.where(here, passed == 1, passed == 0) << point
                passed += here
    return table(slides, "uint16")


SINGLE = table(_sets(lambda r, f: [(r, f)]))
BELOW = table(np.cumsum(SINGLE.view(np.ndarray), axis=0))  # the square and all with a lower number
LINES = table(_sets(lambda r, f: [(r, x) for x in range(FILES) if x != f] + [(y, f) for y in range(RANKS) if y != r]))
CORNERS = table(_sets(lambda r, f: [(r + dr, f + df) for dr, df in DIAGONAL]))

STEPS = _steps()  # by piece and square, for those that nothing can block
PAWN_SOURCES = table([_pawn_steps(RED, -1), _pawn_steps(BLACK, 1)])  # whence a side's pawn attacks the square
KNIGHT_LEAPS = _leaps(STRAIGHT, lambda r, f, dr, df: [(r + 2 * dr + s * df, f + 2 * df + s * dr) for s in (-1, 1)])
KNIGHT_SOURCES = _leaps(DIAGONAL, lambda r, f, dr, df: [(r + 2 * dr, f + df), (r + dr, f + 2 * df)])
MINISTER_LEAPS = _leaps(DIAGONAL, lambda r, f, dr, df: [(r + 2 * dr, f + 2 * df)] * ((r + 2 * dr) // 5 == r // 5))

# By rook (0) or cannon (1), its place on a line and the line's occupied points: where it can move or capture.
SLIDES = _slides()
RANK_OF = table(np.arange(SQUARES) // FILES, "uint8")
FILE_OF = table(np.arange(SQUARES) % FILES, "uint8")
