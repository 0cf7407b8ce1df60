"""What the search makes of a static estimate. It fades as a draw rule comes near, and is corrected by history.

The correction history says how far searches have strayed from the estimate in positions that look alike. Chess engines
keep it by the pawn structure and the like. Here each word of the state has a table, so it serves any game: two
positions look alike if they share a word, such as the bitboard of the pawns or a row of cells.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from plyforge.game import hooks
from plyforge.game.rules import Rules, State
from plyforge.jit import Int16s, Ints, Struct, inline
from plyforge.jit.primitives import signed, unsigned, view
from plyforge.search.ordering import HISTORY_LIMIT_BITS, update_history
from plyforge.search.tuning import Tuning

TABLE_BITS = 13
MOST_WORDS = 12
BONUS = 3.0  # for each unit of error and ply of depth
LARGEST_BONUS = 4096


class Corrections(Struct):
    counts: Int16s  # a table for the last two moves, and then one for each word
    words: int
    units_per_count: float
    fading: float  # 0 if the game has no `draw_nearness`
    draw_nearness: Callable[[State], float]

    def __init__(self, rules: Rules, tuning: Tuning) -> None:
        self.words = min(rules.identity_size // 8, MOST_WORDS)
        self.counts = np.zeros((1 + self.words, 1 << TABLE_BITS), np.int16)
        self.units_per_count = tuning.correction / (1 << HISTORY_LIMIT_BITS)
        if rules.has(hooks.DRAW_NEARNESS):
            self.fading = tuning.fading
            self.draw_nearness = rules.routine(hooks.DRAW_NEARNESS)

    def clear(self) -> None:
        self.counts[:] = 0

    @inline
    def slot(self, table: int, state: State, last_moves: int) -> int:
        word = view(Ints, state)[table - 1] if table else last_moves
        mixed = unsigned((word ^ unsigned(word) >> 29) * 0x9E3779B97F4A7C15)
        return table << TABLE_BITS | signed(mixed >> 64 - TABLE_BITS) ^ state.turn

    @inline
    def applied_to(self, static: float, state: State, last_moves: int) -> float:
        """In whole units."""
        if self.fading:
            static = float(int(static * (1 - self.fading * self.draw_nearness(state))))
        if not self.units_per_count:
            return static
        total = 0
        for table in range(1 + self.words):
            total += self.counts[self.slot(table, state, last_moves)]
        return static + float(int(total * self.units_per_count))

    def learn(self, state: State, last_moves: int, error: float, depth: int) -> None:
        """A search of this depth found a score that lies so far above the corrected estimate."""
        if self.units_per_count:
            bonus = int(min(max(BONUS * error * depth, -LARGEST_BONUS), LARGEST_BONUS))
            for table in range(1 + self.words):
                update_history(self.counts, self.slot(table, state, last_moves), bonus)
