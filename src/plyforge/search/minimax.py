"""Minimax, and with chance nodes expectiminimax (Michie, 1966): every line to the full depth, nothing pruned.

Depth counts decisions. Quiescence search, if it is on, does prune, which changes no value.
"""

from __future__ import annotations

from typing import ClassVar

from plyforge.core.game import CHANCE
from plyforge.search.deepening import DeepeningSearch
from plyforge.search.path import GOES_ON
from plyforge.search.scores import INFINITY


class Minimax(DeepeningSearch):
    def visit_root_move(self, index: int, side: int, depth: int, alpha: float, beta: float) -> float:
        return self.visit(0, self.root[index].move, side, depth - 1, -INFINITY, INFINITY, 0)

    def search(self, ply: int, side: int, depth: int, alpha: float, beta: float, top: int) -> float:
        if self.is_leaf(ply, depth):
            return self.leaf(ply, side, alpha, beta, top)
        state, moves = self.state(ply), self.moves[top:]
        count = self.rules.moves(state, moves)
        result = self.ending(ply, count > 0)
        if result != GOES_ON:
            return self.finished(ply, side, result, count > 0)

        is_chance = state.turn == CHANCE
        if is_chance:
            self.rules.chances(state, moves, count, self.probabilities[top:])
        value, doubts = 0.0 if is_chance else -INFINITY, 0
        for index in range(count):
            if is_chance and self.probabilities[top + index] == 0:
                continue
            child = self.visit(ply, moves[index], side, depth - (not is_chance), -INFINITY, INFINITY, top + count)
            if self.limits.stopped:
                break
            doubts |= self.doubts
            if is_chance:
                value += self.probabilities[top + index] * child
            elif child > value:
                value = child
                self.adopt_line(ply, moves[index])
        self.doubts = doubts
        return value


class Expectiminimax(Minimax):
    handles_chance: ClassVar[bool] = True
