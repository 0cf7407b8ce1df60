"""Minimax, and with chance nodes expectiminimax (Michie, 1966): every line to the full depth, nothing pruned.

Depth counts decisions. Quiescence search, if it is on, does prune, which changes no value.
"""

from __future__ import annotations

from typing import ClassVar

from plyforge.game.turns import CHANCE
from plyforge.jit import inline
from plyforge.search.depth_first import DepthFirst
from plyforge.search.path import GOES_ON
from plyforge.search.proofs import PROVEN
from plyforge.search.scores import INFINITY


def average_outcomes(search: DepthFirst, ply: int, side: int, depth: int, top: int, count: int) -> float:
    """The expected value of a chance node, whose outcomes are at `top`."""
    outcomes = search.moves[top:]
    probabilities = search.probabilities[top:]
    search.rules.chances(search.state(ply), outcomes, count, probabilities)
    average = 0.0
    flags = PROVEN
    for index in range(count):
        if probabilities[index] == 0:
            continue
        value = search.visit(ply, outcomes[index], side, depth, -INFINITY, INFINITY, top + count)
        if search.limits.stopped:
            break
        average += probabilities[index] * value
        flags |= search.flags
    search.flags = flags
    return average


class Expectiminimax(DepthFirst):
    handles_chance: ClassVar[bool] = True

    @inline
    def sorts_root(self) -> bool:
        return False

    def visit_root_move(self, index: int, side: int, depth: int, alpha: float, beta: float) -> float:
        return self.visit(0, self.root.moves[index].move, side, depth - 1, -INFINITY, INFINITY, 0)

    def search(self, ply: int, side: int, depth: int, alpha: float, beta: float, top: int) -> float:
        # 1. Stop at the horizon, and at the end of the game.
        if self.is_leaf(ply, depth):
            return self.leaf(ply, side, alpha, beta, top)
        count = self.rules.moves(self.state(ply), self.moves[top:])
        result = self.path.ending(ply, count > 0)
        if result != GOES_ON:
            return self.finished(ply, side, result, count > 0)

        # 2. Chance takes the average, and a player takes the best.
        if self.state(ply).turn == CHANCE:
            return average_outcomes(self, ply, side, depth, top, count)
        return self.decide(ply, side, depth, top, count)

    @inline
    def decide(self, ply: int, side: int, depth: int, top: int, count: int) -> float:
        """The value of the best of the moves at `top`."""
        moves = self.moves[top:]
        best = -INFINITY
        flags = PROVEN
        for index in range(count):
            value = self.visit(ply, moves[index], side, depth - 1, -INFINITY, INFINITY, top + count)
            if self.limits.stopped:
                break
            flags |= self.flags
            if value > best:
                best = value
                self.lines.adopt(ply, moves[index])
        self.flags = flags
        return best


class Minimax(Expectiminimax):
    handles_chance: ClassVar[bool] = False
