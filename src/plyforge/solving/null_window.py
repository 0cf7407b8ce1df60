"""The test at the heart of the endgame solver: does the result of a position reach a bound?

It is alpha-beta with a null window, to the end of the game. Far from the end, a heuristic search orders the moves;
near it, the game's hints do. It ignores repetitions and draw rules, and gives up at chance or at a line without end.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE
from plyforge.jit import Ints, Struct, entry, inline
from plyforge.jit.limits import Limits
from plyforge.search.ordering import NO_MOVE, TABLE_RANK, pick_next, write_hints
from plyforge.search.path import MAX_PLY, Path
from plyforge.search.pvs import MOST_UNITS, PrincipalVariation
from plyforge.search.scores import DECISIVE, INFINITY
from plyforge.search.table import NO_BOUND, Table

STEP = 2.0**-10  # results that differ by less are taken for equal

# From so many plies before the end...
HINTED = 3  # ...moves are ordered by the game's hints,
REMEMBERED = 7  # ...bounds are kept in a table,
EVALUATED = 11  # ...moves are ordered by the evaluator, and by how few replies they leave,
SEARCHED = 15  # ...and by a search, which deepens by a ply for each two more.
REPLY_UNITS = 60.0  # what each reply that a move leaves costs it in the order


class NullWindowTest(Struct):
    """It works on the path and the move stack of the search that orders its moves, and spends that search's budget."""

    rules: Rules
    limits: Limits
    path: Path
    moves: Ints
    ranks: Ints
    guide: PrincipalVariation
    score_move: Callable[[PrincipalVariation, int, int, int, int], float]
    bounds: Table  # a slot's score is a lower bound on the result, and its estimate an upper bound
    result_bound: float
    best_move: int  # the move that decided the last test
    gave_up: bool

    def __init__(self, guide: PrincipalVariation, megabytes: float) -> None:
        super().__init__(guide=guide, score_move=guide.score_move)
        self.rules = guide.rules
        self.limits = guide.limits
        self.path = guide.path
        self.moves = guide.moves
        self.ranks = guide.priorities
        self.bounds = Table(megabytes)
        self.result_bound = guide.rules.result_bound

    @entry
    def plies_left(self) -> int:
        return self.rules.plies_left(self.path.state(0))

    @entry
    def test_moves(self, count: int, bound: float) -> float:
        """Test the root, with the first `count` of `moves` as its only moves, in that order."""
        for index in range(count):
            self.ranks[index] = -index
        return self.try_moves(0, self.path.state(0).turn, bound, self.plies_left(), 0, count, True)

    @entry
    def test_root(self, bound: float) -> float:
        """Test the root without trusting the table's bounds, so that `best_move` is set."""
        state = self.path.state(0)
        left = self.plies_left()
        count = self.rules.moves(state, self.moves)
        key = self.path.keys[0]
        slot = self.bounds.find(key)
        self.order_moves(0, left, slot.move if self.bounds.holds(slot, key, slot.move) else NO_MOVE, 0, count)
        return self.try_moves(0, state.turn, bound, left, 0, count, True)

    def test(self, ply: int, side: int, bound: float, left: int, top: int) -> float:
        """If the mover's result reaches `bound`, a lower bound on it that does too. Otherwise an upper bound."""
        # 1. Stop at the end of the game, and give up where no proof can be had.
        rules = self.rules
        state = self.path.state(ply)
        count = rules.moves(state, self.moves[top:])
        if count == 0:
            return rules.result(state) * (1 - 2 * side)
        if state.turn == CHANCE or ply >= min(MAX_PLY, self.path.plies_allowed):
            self.gave_up = True
            self.limits.stopped = True
            return 0.0

        # 2. A bound beyond every result needs no search.
        if not -self.result_bound < bound <= self.result_bound:
            return math.copysign(self.result_bound, bound)

        # 3. Near the end, a table and a careful order cost more than they save.
        if left < REMEMBERED or count == 1:
            ordered = left >= HINTED and count > 1
            if ordered:
                write_hints(rules, state, self.moves[top:], count, self.ranks[top:])
            return self.try_moves(ply, side, bound, left, top, count, ordered)

        # 4. The bounds in the table may answer the question.
        key = rules.key(state)
        self.path.keys[ply] = key
        slot = self.bounds.find(key)
        table_move = slot.move
        low = slot.score
        high = 0.0 + slot.estimate
        if not self.bounds.holds(slot, key, table_move):
            table_move = NO_MOVE
            low = -INFINITY
            high = INFINITY
        if low >= bound or high < bound:
            return low if low >= bound else high

        # 5. Try the moves in a careful order, and remember the new bound.
        self.order_moves(ply, left, table_move, top, count)
        value = self.try_moves(ply, side, bound, left, top, count, True)
        if not self.limits.stopped:
            if value >= bound:
                self.bounds.store(key, self.best_move, value, high, left, NO_BOUND)
            else:
                self.bounds.store(key, table_move, low, value, left, NO_BOUND)
        return value

    @inline
    def try_moves(self, ply: int, side: int, bound: float, left: int, top: int, count: int, ordered: bool) -> float:
        state = self.path.state(ply)
        child = self.path.state(ply + 1)
        moves = self.moves[top:]
        best = -INFINITY
        best_move = NO_MOVE
        for index in range(count):
            move = pick_next(moves, self.ranks[top:], index, count) if ordered else moves[index]
            if self.limits.spend(1):
                break
            self.rules.make(state, move, child)
            if child.turn == side:
                value = self.test(ply + 1, side, bound, left - 1, top + count)
            else:
                value = -self.test(ply + 1, 1 - side, STEP / 2 - bound, left - 1, top + count)
            if value > best:
                best = value
                best_move = move
                if best >= bound:
                    break
        self.best_move = best_move
        return best

    def order_moves(self, ply: int, left: int, table_move: int, top: int, count: int) -> None:
        if left < EVALUATED:
            write_hints(self.rules, self.path.state(ply), self.moves[top:], count, self.ranks[top:])
        depth = max((left - SEARCHED) // 2 + 1, 0)
        for index in range(top, top + count):
            move = self.moves[index]
            if move == table_move:
                self.ranks[index] = TABLE_RANK
            elif left >= EVALUATED:
                score = self.score_move(self.guide, ply, move, depth, top + count)
                score = math.copysign(MOST_UNITS, score) if abs(score) >= DECISIVE else score
                replies = self.rules.count(self.path.state(ply + 1), self.moves[top + count :])
                self.ranks[index] = int(score - REPLY_UNITS * replies)
