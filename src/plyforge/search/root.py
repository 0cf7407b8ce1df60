"""The moves at the root of a depth-first search, best first, each with its score and its line."""

from __future__ import annotations

import numpy as np

from plyforge.jit import Ints, Struct, Vector, inline
from plyforge.jit.primitives import copy_record
from plyforge.search.lines import LINE_LENGTH
from plyforge.search.proofs import ESTIMATED


class RootMove(Struct):
    move: int
    score: float  # a true value for the best `wanted` moves, and an upper bound for the rest
    flags: int  # what the score rests on
    row: int  # where its line is stored
    nodes: int  # that have been spent on it


class Root(Struct):
    moves: Vector[RootMove]
    count: int
    wanted: int  # how many of the best moves get a true value
    rows: Ints
    spare: RootMove

    def __init__(self, most_moves: int) -> None:
        self.moves = Vector(RootMove, most_moves)
        self.rows = np.zeros((most_moves, LINE_LENGTH), np.int64)
        self.spare = RootMove()
        self.wanted = 1

    def codes(self, index: int) -> tuple[int, ...]:
        """A move's line, for Python."""
        length, *moves = self.rows[self.moves.array["row"][index]].tolist()
        return tuple(moves[:length])

    def reset(self, moves: Ints, count: int) -> None:
        self.count = count
        for index in range(count):
            entry = self.moves[index]
            entry.move = moves[index]
            entry.score = 0.0
            entry.flags = ESTIMATED
            entry.row = index
            entry.nodes = 0

    @inline
    def line(self, index: int) -> Ints:
        """A move's line, as its length and then its moves."""
        return self.rows[self.moves[index].row * LINE_LENGTH :]

    @inline
    def floor(self, index: int, alpha: float) -> float:
        """The score that a move must beat to be among those that are wanted."""
        return max(alpha, self.moves[self.wanted - 1].score) if index >= self.wanted else alpha

    def sort_by_effort(self) -> None:
        """After the moves that are wanted, put those first that have been hardest to refute."""
        rising = self.spare
        for last in range(self.wanted + 1, self.count):
            copy_record(rising, self.moves[last])
            index = last
            while index > self.wanted and self.moves[index - 1].nodes < rising.nodes:
                copy_record(self.moves[index], self.moves[index - 1])
                index -= 1
            copy_record(self.moves[index], rising)

    def promote(self, index: int, line: Ints) -> None:
        """Store the line of a move that has earned a place among the best, and move it up to that place."""
        stored = self.line(index)
        for step in range(line[0] + 1):
            stored[step] = line[step]
        rising = self.spare
        copy_record(rising, self.moves[index])
        while index > 0 and (index >= self.wanted or self.moves[index - 1].score < rising.score):
            copy_record(self.moves[index], self.moves[index - 1])
            index -= 1
        copy_record(self.moves[index], rising)
