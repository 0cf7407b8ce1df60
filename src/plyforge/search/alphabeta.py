"""Alpha-beta (Knuth and Moore, 1975), fail-soft: minimax's value, from far fewer nodes.

With the table on, a position that was searched deeper before lends its deeper value.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import ClassVar

from plyforge.evaluation import Model
from plyforge.game.position import Position
from plyforge.game.rules import Rules, State
from plyforge.jit import inline
from plyforge.search.agent import Request
from plyforge.search.deepening import every_depth, needed_depths
from plyforge.search.depth_first import DepthFirst
from plyforge.search.ordering import NO_MOVE, HistoryOrdering
from plyforge.search.path import GOES_ON
from plyforge.search.proofs import PROVEN
from plyforge.search.scores import INFINITY, moved_away
from plyforge.search.table import DEFAULT_MEGABYTES, LOWER, UPPER, Table, bound_of, flags_at
from plyforge.settings import Declaration, positive


class AlphaBeta(DepthFirst):
    table: Table
    ordering: HistoryOrdering
    uses_table: bool
    uses_ordering: bool

    options: ClassVar[Mapping[str, Declaration]] = {**DepthFirst.options, "ordering": bool, "hash": positive(float)}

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
        self.table = Table(hash)
        self.ordering = HistoryOrdering()
        self.uses_table = table
        self.uses_ordering = ordering

    def new_game(self, seed: int) -> None:
        super().new_game(seed)
        self.table.forget()
        self.ordering.clear()

    def reserve(self, request: Request) -> None:
        if self.uses_table:
            self.table.fit(request)

    def prepare(self, position: Position, request: Request) -> None:
        self.table.next_search()
        super().prepare(position, request)

    def depths(self, request: Request) -> Iterable[int]:
        return every_depth(request) if self.uses_table else needed_depths(request)

    @inline
    def sorts_root(self) -> bool:
        return self.uses_ordering and self.uses_table

    @inline
    def make(self, ply: int, move: int) -> State:
        path = self.path
        child = path.make(ply, move)
        self.table.prefetch(path.keys[ply + 1])
        return child

    def search(self, ply: int, side: int, depth: int, alpha: float, beta: float, top: int) -> float:
        # 1. Stop at the horizon, and at the end of the game.
        if self.is_leaf(ply, depth):
            return self.leaf(ply, side, alpha, beta, top)
        moves = self.moves[top:]
        count = self.rules.moves(self.state(ply), moves)
        result = self.path.ending(ply, count > 0)
        if result != GOES_ON:
            return self.finished(ply, side, result, count > 0)

        # 2. The table may settle the position. A value inside the window is searched again, for its line.
        key = self.path.keys[ply]
        slot = self.table.find(key)
        table_move = NO_MOVE
        if self.uses_table and self.table.holds(slot, key, slot.move):
            table_move = slot.move
            known = moved_away(slot.score, ply)
            if slot.depth >= depth and (slot.bound & LOWER and known >= beta or slot.bound & UPPER and known <= alpha):
                self.flags = flags_at(slot.depth)
                return known

        # 3. Order the moves.
        ranks = self.priorities[top:]
        if self.uses_ordering:
            self.rank(ply, top, count)
            self.ordering.rank(ply, side, table_move, moves, ranks, count)

        # 4. Search them, until one is too good for the opponent to allow.
        best = -INFINITY
        best_move = table_move
        flags = PROVEN
        for index in range(count):
            move = self.pick(top, index, count) if self.uses_ordering else moves[index]
            value = self.visit(ply, move, side, depth - 1, max(alpha, best), beta, top + count)
            if self.limits.stopped:
                return 0.0
            flags |= self.flags
            if value > best:
                best = value
                if value >= beta:
                    best_move = move
                    flags = self.flags  # one refutation is proof enough
                    self.ordering.reward(ply, side, depth, moves, ranks, index)
                    break
                if value > alpha:
                    best_move = move
                    self.lines.adopt(ply, move)

        # 5. Remember the result.
        self.flags = flags
        if self.uses_table:
            self.table.remember(key, ply, best_move, best, 0.0, depth, bound_of(best, alpha, beta), flags)
        return best
