"""The shapes for pattern tables. They are those of Edax: 46 placements, and 226,315 entries a stage."""

from __future__ import annotations

from plyforge.games.othello.board import squares, transformed
from plyforge.jit.primitives import lowest_bit

STAGES = 6
DISCS_PER_STAGE = 10
_SHAPES = (
    "a1 b1 c1 a2 b2 c2 a3 b3 c3",
    "a5 a4 a3 a2 a1 b2 b1 c1 d1 e1",
    "b2 a1 b1 c1 d1 e1 f1 g1 h1 g2",
    "a1 c1 d1 c2 d2 e2 f2 e1 f1 h1",
    *(" ".join(f"{column}{row}" for column in "abcdefgh") for row in (2, 3, 4)),
    *(" ".join(f"{column}{row}" for row, column in enumerate("abcdefgh"[first:], 1)) for first in range(5)),
)
SHAPES = tuple(
    tuple(tuple(lowest_bit(transformed(squares(name), symmetry)) for name in shape.split()) for symmetry in range(8))
    for shape in _SHAPES
)
