"""Max^n (Luckhardt and Irani, 1986): each player takes the move that is best for themselves, and chance is averaged.

Of moves that are equally good for the mover, the first is taken. With one player this is expectimax.
"""

from __future__ import annotations

import math
from typing import ClassVar

from plyforge.search.seat_search import SeatSearch


class MaxN(SeatSearch):
    def value_of_child(self, depth: int, to_beat: float) -> float:
        self.search(1, depth)
        return self.worth_for(self.path.state(0), 1)

    def search(self, ply: int, depth: int) -> None:
        """Write the worths at this ply."""
        rules = self.rules
        count = self.open_node(ply, depth)
        state = self.path.state(ply)
        is_chance = rules.is_chance(state)
        worths = self.worths_at(ply)
        below = self.worths_at(ply + 1)
        best = -math.inf
        for index in range(count):
            self.path.make(ply, self.moves_at(ply)[index])
            self.search(ply + 1, depth - (not is_chance))
            if is_chance:
                chance = self.chances[ply * rules.max_moves + index]
                for seat in range(rules.worth_count):
                    worths[seat] = (worths[seat] if index else 0.0) + chance * below[seat]
            elif self.worth_for(state, ply + 1) > best:
                best = self.worth_for(state, ply + 1)
                for seat in range(rules.worth_count):
                    worths[seat] = below[seat]


class Expectimax(MaxN):
    players: ClassVar[range] = range(1, 2)
