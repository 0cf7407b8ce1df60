"""Alpha-beta (Knuth and Moore, 1975), fail-soft: minimax's value, from far fewer nodes.

Moves are tried in this order: the table's, tactical ones, the ply's killer, then by history and the game's
hints. With the table on, a position that was searched deeper before lends its deeper value.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import ClassVar

import numpy as np

from plyforge.core.position import Position
from plyforge.core.rules import TACTICAL, Rules, State
from plyforge.evaluation import Model
from plyforge.jit import Int32s, Ints, inline
from plyforge.jit.primitives import signed, unsigned
from plyforge.search.agent import Request
from plyforge.search.deepening import ESTIMATED, NO_MOVE, PATH_DEPENDENT, DeepeningSearch, every_depth
from plyforge.search.path import GOES_ON, MAX_PLY
from plyforge.search.scores import DECISIVE, INFINITY, moved_away
from plyforge.search.table import DEFAULT_MEGABYTES, EXACT, LOWER, PROVEN_DEPTH, UPPER, Table
from plyforge.settings import positive

HISTORY_BITS = 13
HISTORY_LIMIT_BITS = 14  # a count stays within 2 ** this
HINT_WEIGHT = 32  # a hint of 500 counts as much as the best history
KILLER_RANK, TACTICAL_RANK, TABLE_RANK = 1 << 20, 1 << 30, 1 << 60


@inline
def move_hash(move: int, side: int, bits: int) -> int:
    """An index for any move, whatever the game packs into it."""
    return signed(unsigned((2 * move + side + 1) * 0x9E3779B97F4A7C15) >> 64 - bits)


@inline
def nudge(counts: Int32s, index: int, bonus: int) -> None:
    """Move a history count by `bonus`, less and less as it nears the limit."""
    counts[index] += bonus - (counts[index] * abs(bonus) >> HISTORY_LIMIT_BITS)


class AlphaBeta(DeepeningSearch):
    table: Table
    uses_table: bool
    ordering: bool
    history: Int32s
    killers: Ints

    options: ClassVar[Mapping[str, type]] = {**DeepeningSearch.options, "ordering": bool, "hash": positive(float)}

    def __init__(
        self,
        rules: Rules,
        model: Model,
        quiescence: bool = True,
        table: bool = True,
        ordering: bool = True,
        hash: float = DEFAULT_MEGABYTES,
    ) -> None:
        super().__init__(rules, model, quiescence)
        self.table, self.uses_table, self.ordering = Table(hash), table, ordering
        self.history = np.zeros(1 << HISTORY_BITS, np.int32)
        self.killers = np.full(MAX_PLY + 2, NO_MOVE, np.int64)

    def new_game(self, seed: int) -> None:
        super().new_game(seed)
        self.table.forget()
        self.history[:], self.killers[:] = 0, NO_MOVE

    def depths(self, request: Request) -> Iterable[int]:
        return every_depth(request) if self.uses_table else super().depths(request)

    def reserve(self, request: Request) -> None:
        if self.uses_table:
            self.table.fit(request)

    def prepare(self, position: Position, request: Request) -> None:
        self.table.next_search()
        super().prepare(position, request)

    def order_root(self, count: int) -> None:
        if self.ordering and self.uses_table:
            self.sort_root_by_hints(count)

    @inline
    def make(self, ply: int, move: int) -> State:
        child = super().make(ply, move)
        self.table.expect(self.keys[ply + 1])
        return child

    @inline
    def order(self, ply: int, side: int, first: int, top: int, count: int) -> None:
        self.rank(ply, top, count)
        for index in range(top, top + count):
            move, hint = self.moves[index], self.priorities[index]
            rank = HINT_WEIGHT * hint + self.history[move_hash(move, side, HISTORY_BITS)]
            rank = KILLER_RANK if move == self.killers[ply] and not hint else rank
            self.priorities[index] = TABLE_RANK if move == first else TACTICAL_RANK + hint if hint >= TACTICAL else rank

    def reward(self, ply: int, side: int, depth: int, top: int, index: int) -> None:
        """The move at `index` cut off, and those before it did not."""
        if not TACTICAL_RANK <= self.priorities[top + index] < TABLE_RANK:
            self.killers[ply], bonus = self.moves[top + index], min(16 * depth * depth, 2000)
            nudge(self.history, move_hash(self.moves[top + index], side, HISTORY_BITS), bonus)
            for earlier in range(top, top + index):
                nudge(self.history, move_hash(self.moves[earlier], side, HISTORY_BITS), -bonus)

    @inline
    def remember(self, ply: int, move: int, score: float, estimate: float, depth: int, bound: int) -> None:
        """Store a result with `doubts`. What holds on one path only is never kept as proven."""
        if self.doubts & PATH_DEPENDENT and abs(score) >= DECISIVE:
            bound = 0
        kept_depth = depth if self.doubts else PROVEN_DEPTH
        self.table.store(self.keys[ply], move, moved_away(score, -ply), estimate, kept_depth, bound)

    def search(self, ply: int, side: int, depth: int, alpha: float, beta: float, top: int) -> float:
        if self.is_leaf(ply, depth):
            return self.leaf(ply, side, alpha, beta, top)
        count = self.rules.moves(self.state(ply), self.moves[top:])
        result = self.ending(ply, count > 0)
        if result != GOES_ON:
            return self.finished(ply, side, result, count > 0)

        # The table may settle the position. A value inside the window is searched again, for its line.
        first = NO_MOVE
        slot = self.table.find(self.keys[ply])
        if self.uses_table and self.table.holds(slot, self.keys[ply], slot.move):
            first, known = slot.move, moved_away(slot.score, ply)
            if slot.depth >= depth and (slot.bound & LOWER and known >= beta or slot.bound & UPPER and known <= alpha):
                self.doubts = 0 if slot.depth == PROVEN_DEPTH else ESTIMATED
                return known

        if self.ordering:
            self.order(ply, side, first, top, count)
        best, best_move, doubts = -INFINITY, first, 0
        for index in range(count):
            move = self.pick(top, index, count) if self.ordering else self.moves[top + index]
            value = self.visit(ply, move, side, depth - 1, max(alpha, best), beta, top + count)
            if self.limits.stopped:
                return 0.0
            doubts |= self.doubts
            if value > best:
                best = value
                if value >= beta:
                    best_move, doubts = move, self.doubts  # one refutation is proof enough
                    self.reward(ply, side, depth, top, index)
                    break
                if value > alpha:
                    best_move = move
                    self.adopt_line(ply, move)

        self.doubts = doubts
        if self.uses_table:
            self.remember(ply, best_move, best, 0.0, depth, LOWER if best >= beta else EXACT if best > alpha else UPPER)
        return best
