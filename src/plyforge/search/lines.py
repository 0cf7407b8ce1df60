"""The principal variation of each ply, in a triangular table. A stored line is its length, then its moves."""

from __future__ import annotations

import numpy as np

from plyforge.jit import Ints, Struct, inline
from plyforge.search.path import MAX_PLY

LINE_LENGTH = 64  # words, so a line keeps one move fewer


class Lines(Struct):
    rows: Ints

    def __init__(self) -> None:
        self.rows = np.zeros((MAX_PLY + 2, LINE_LENGTH), np.int64)

    @inline
    def at(self, ply: int) -> Ints:
        return self.rows[ply * LINE_LENGTH :]

    @inline
    def clear(self, ply: int) -> None:
        self.rows[ply * LINE_LENGTH] = 0

    @inline
    def adopt(self, ply: int, move: int) -> None:
        """The best line at this ply is now `move`, followed by the next ply's line."""
        line = self.at(ply)
        rest = self.at(ply + 1)
        length = min(rest[0], LINE_LENGTH - 2)
        for step in range(1, length + 1):
            line[step + 1] = rest[step]
        line[0] = length + 1
        line[1] = move
