"""Paranoid search (Sturtevant and Korf, 2000): all the others play against the root's mover, so alpha-beta can prune.

Chance is averaged, with a full window.
"""

from __future__ import annotations

import math

from plyforge.search.seat_search import SeatSearch


class Paranoid(SeatSearch):
    def value_of_child(self, depth: int, to_beat: float) -> float:
        return self.search(1, depth, to_beat, math.inf)

    def search(self, ply: int, depth: int, alpha: float, beta: float) -> float:
        """The worth for the root's mover."""
        root = self.path.state(0)
        count = self.open_node(ply, depth)
        if count == 0:
            return self.worth_for(root, ply)
        state = self.path.state(ply)
        moves = self.moves_at(ply)
        if self.rules.is_chance(state):
            expected = 0.0
            for index in range(count):
                self.path.make(ply, moves[index])
                chance = self.chances[ply * self.rules.max_moves + index]
                expected += chance * self.search(ply + 1, depth, -math.inf, math.inf)
            return expected
        is_ours = state.turn == root.turn
        for index in range(count):
            self.path.make(ply, moves[index])
            value = self.search(ply + 1, depth - 1, alpha, beta)
            if is_ours:
                alpha = max(alpha, value)
            else:
                beta = min(beta, value)
            if alpha >= beta:
                break
        return alpha if is_ours else beta
