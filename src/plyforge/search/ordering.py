"""Move ordering. Each move gets a rank, and the search picks the highest that is left.

An ordering writes the ranks over the game's hints, and learns from each move that causes a cut-off.
"""

from __future__ import annotations

import numpy as np

from plyforge.game import hooks
from plyforge.game.hooks import TACTICAL
from plyforge.game.rules import Rules, State
from plyforge.jit import Int32s, Ints, Struct, inline
from plyforge.jit.primitives import signed, unsigned
from plyforge.search.path import MAX_PLY

NO_MOVE = -1
MOST_SORTED = 48  # of thousands of moves, only so many are picked in order

HISTORY_BITS = 13
HISTORY_LIMIT_BITS = 14  # a count stays within 2 ** this
CONTINUATION_BITS = 17
CONTINUATION_ROW_BITS = 9  # the moves that follow one move lie this close together, in few cache lines
HINT_WEIGHT = 32  # a hint of 500 counts as much as the best history

TABLE_RANK = 1 << 60
TACTICAL_RANK = 1 << 30
KILLER_RANK = 1 << 20
BAD_TACTICAL_RANK = -(1 << 20)
LOSING_EXCHANGE = -0.5  # pawns


@inline
def write_hints(rules: Rules, state: State, moves: Ints, count: int, hints: Ints) -> None:
    """Write the game's `move_priority` for each move, or zeros if it has none."""
    if rules.has_priorities:
        rules.priorities(state, moves, count, hints)
    else:
        for index in range(count):
            hints[index] = 0


@inline
def pick_next(moves: Ints, ranks: Ints, index: int, count: int) -> int:
    """Bring the highest of the remaining moves to `index`, and return it."""
    if index < MOST_SORTED:
        best = index
        highest = ranks[index]
        for other in range(index + 1, count):
            if ranks[other] > highest:
                best = other
                highest = ranks[other]
        moves[index], moves[best] = moves[best], moves[index]
        ranks[index], ranks[best] = highest, ranks[index]
    return moves[index]


@inline
def move_hash(move: int, side: int, bits: int) -> int:
    """An index for any move, whatever the game packs into it."""
    return signed(unsigned((2 * move + side + 1) * 0x9E3779B97F4A7C15) >> 64 - bits)


@inline
def update_history(counts: Int32s, index: int, bonus: int) -> None:
    """Move a count by `bonus`, less and less as it nears the limit."""
    counts[index] += bonus - (counts[index] * abs(bonus) >> HISTORY_LIMIT_BITS)


class HistoryOrdering(Struct):
    """The table's move, tactical moves, the ply's killer, and then the rest by history (Schaeffer, 1989) and hints."""

    history: Int32s
    killers: Ints  # by ply

    def __init__(self) -> None:
        self.history = np.zeros(1 << HISTORY_BITS, np.int32)
        self.killers = np.full(MAX_PLY + 2, NO_MOVE, np.int64)

    def clear(self) -> None:
        self.history[:] = 0
        self.killers[:] = NO_MOVE

    @inline
    def rank(self, ply: int, side: int, table_move: int, moves: Ints, ranks: Ints, count: int) -> None:
        history = self.history
        killer = self.killers[ply]
        for index in range(count):
            move = moves[index]
            hint = ranks[index]
            rank = HINT_WEIGHT * hint + history[move_hash(move, side, HISTORY_BITS)]
            rank = KILLER_RANK if move == killer and not hint else rank
            rank = TACTICAL_RANK + hint if hint >= TACTICAL else rank
            ranks[index] = TABLE_RANK if move == table_move else rank

    def reward(self, ply: int, side: int, depth: int, moves: Ints, ranks: Ints, index: int) -> None:
        """The move at `index` caused a cut-off, and those before it did not."""
        if TACTICAL_RANK <= ranks[index] < TABLE_RANK:
            return
        self.killers[ply] = moves[index]
        bonus = min(16 * depth * depth, 2000)
        update_history(self.history, move_hash(moves[index], side, HISTORY_BITS), bonus)
        for earlier in range(index):
            update_history(self.history, move_hash(moves[earlier], side, HISTORY_BITS), -bonus)


@inline
def is_quiet(rank: int) -> bool:
    """Whether `ContinuationOrdering` took the move for neither a good nor a bad tactical one."""
    return BAD_TACTICAL_RANK // 2 < rank < TACTICAL_RANK


class ContinuationOrdering(Struct):
    """Good tactical moves, the killer, quiet moves, and last the tactical moves that lose material.

    A quiet move is ranked by the sum of its histories: alone, and as the continuation of each of the last two moves.
    A further history is one more term in `history_of` and in `credit`.
    """

    rules: Rules
    weighs_exchanges: bool
    history: Int32s
    continuations: Int32s
    killers: Ints  # by ply
    played: Ints  # by ply, from -2: the moves of the line that is being searched

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.weighs_exchanges = rules.has(hooks.EXCHANGE_VALUE)
        self.history = np.zeros(1 << HISTORY_BITS, np.int32)
        self.continuations = np.zeros(1 << CONTINUATION_BITS, np.int32)
        self.killers = np.full(MAX_PLY + 2, NO_MOVE, np.int64)
        self.played = np.zeros(MAX_PLY + 4, np.int64)[2:]

    def clear(self) -> None:
        self.history[:] = 0
        self.continuations[:] = 0
        self.killers[:] = NO_MOVE
        self.played[:] = 0

    @inline
    def continuation(self, earlier_move: int, slot: int) -> int:
        return move_hash(earlier_move, 0, CONTINUATION_BITS) ^ slot >> HISTORY_BITS - CONTINUATION_ROW_BITS

    @inline
    def history_of(self, ply: int, side: int, move: int) -> int:
        slot = move_hash(move, side, HISTORY_BITS)
        after_theirs = self.continuations[self.continuation(self.played[ply - 1], slot)]
        after_ours = self.continuations[self.continuation(~self.played[ply - 2], slot)]
        return self.history[slot] + after_theirs + after_ours

    @inline
    def credit(self, ply: int, side: int, move: int, bonus: int) -> None:
        slot = move_hash(move, side, HISTORY_BITS)
        update_history(self.history, slot, bonus)
        update_history(self.continuations, self.continuation(self.played[ply - 1], slot), bonus)
        update_history(self.continuations, self.continuation(~self.played[ply - 2], slot), bonus)

    def generate(self, state: State, ply: int, table_move: int, moves: Ints, ranks: Ints) -> int:
        """Write the moves and their ranks, with the table's move in front, and return their number."""
        rules = self.rules
        count = rules.moves(state, moves)
        write_hints(rules, state, moves, count, ranks)
        side = state.turn
        found = 0
        for index in range(count):
            move = moves[index]
            hint = ranks[index]
            found = index if move == table_move else found
            if hint >= TACTICAL:
                loses = self.weighs_exchanges and rules.exchange(state, move) < LOSING_EXCHANGE
                ranks[index] = (BAD_TACTICAL_RANK if loses else TACTICAL_RANK) + hint
            elif move == self.killers[ply] and not hint:
                ranks[index] = KILLER_RANK
            else:
                ranks[index] = HINT_WEIGHT * hint + self.history_of(ply, side, move)
        moves[0], moves[found] = moves[found], moves[0]
        ranks[0], ranks[found] = ranks[found], ranks[0]
        return count

    def reward(self, ply: int, side: int, depth: int, moves: Ints, ranks: Ints, index: int) -> None:
        """The move at `index` caused a cut-off, and those before it did not."""
        if not is_quiet(ranks[index]):
            return
        self.killers[ply] = moves[index]
        bonus = min(150 * depth - 50, 1600)
        self.credit(ply, side, moves[index], bonus)
        for earlier in range(index):
            if is_quiet(ranks[earlier]):
                self.credit(ply, side, moves[earlier], -bonus)
