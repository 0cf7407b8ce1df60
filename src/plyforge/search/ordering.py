"""Move ordering. Each move gets a rank, and the search picks the highest that is left.

An ordering writes the ranks over the game's hints, and learns from each move that causes a cut-off.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from plyforge.game import hooks
from plyforge.game.hooks import TACTICAL
from plyforge.game.rules import Rules, State
from plyforge.jit import Int8s, Int16s, Ints, Struct, inline
from plyforge.jit.primitives import signed, unsigned
from plyforge.search.path import MAX_PLY
from plyforge.search.tuning import Tuning

NO_MOVE = -1
MOST_SORTED = 48  # of thousands of moves, only so many are picked in order

HISTORY_BITS = 13
HISTORY_LIMIT_BITS = 14  # a count stays within 2 ** this
CONTINUATION_BITS = 19
CONTINUATION_ROW_BITS = 9  # the moves that follow one move lie this close together, in few cache lines
CONTINUED_PLIES = 4  # how far back the earliest of the moves lies
HINT_WEIGHT = 32  # a hint of 500 counts as much as the best history
TACTICAL_HINT_WEIGHT = 512  # and so does a tactical one of 32, which in chess is four pawns
BONUS_PLIES = 9  # a deeper search teaches no more
LARGEST_BONUS = 4096
LARGEST_SURPRISE = 1500

TABLE_RANK = 1 << 60
TACTICAL_RANK = 1 << 50
KILLER_RANK = 1 << 40
BAD_TACTICAL_RANK = -(1 << 50)
UNSEARCHED_RANK = -TABLE_RANK  # of a move that was pruned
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
def update_history(counts: Int16s, index: int, bonus: int) -> None:
    """Move a count by `bonus`, less and less as it nears the limit."""
    counts[index] += bonus - (counts[index] * abs(bonus) >> HISTORY_LIMIT_BITS)


class HistoryOrdering(Struct):
    """The table's move, tactical moves, the ply's killer, and then the rest by history (Schaeffer, 1989) and hints."""

    history: Int16s
    killers: Ints  # by ply

    def __init__(self) -> None:
        self.history = np.zeros(1 << HISTORY_BITS, np.int16)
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
    return abs(rank) <= KILLER_RANK


class ContinuationOrdering(Struct):
    """Good tactical moves, the killer, quiet moves, and last the tactical moves that lose material.

    A quiet move is ranked by the sum of its histories: alone, and as the continuation of the moves one, two and four
    plies earlier. A tactical move is ranked by its hint and its capture history.
    """

    rules: Rules
    tuning: Tuning
    weighs_exchanges: bool
    has_own_hints: bool
    write_hinted_moves: Callable[[State, Ints], int]
    arrival_bits: int
    history: Int16s
    captures: Int16s
    continuations: Int16s
    killers: Ints  # by ply

    # By ply, from -CONTINUED_PLIES: the moves of the line that is being searched.
    played: Ints
    rows: Ints  # where their continuations lie
    played_quietly: Int8s

    def __init__(self, rules: Rules, tuning: Tuning) -> None:
        self.rules = rules
        self.tuning = tuning
        self.weighs_exchanges = rules.has(hooks.EXCHANGE_VALUE)
        if rules.has(hooks.WRITE_HINTED_MOVES):
            self.has_own_hints = True
            self.write_hinted_moves = rules.routine(hooks.WRITE_HINTED_MOVES)
        self.arrival_bits = hooks.ARRIVAL_BITS.of(rules.game)
        self.history = np.zeros(1 << HISTORY_BITS, np.int16)
        self.captures = np.zeros(1 << HISTORY_BITS, np.int16)
        self.continuations = np.zeros(1 << CONTINUATION_BITS, np.int16)
        self.killers = np.full(MAX_PLY + 2, NO_MOVE, np.int64)
        plies = CONTINUED_PLIES + MAX_PLY + 2
        self.played = np.zeros(plies, np.int64)[CONTINUED_PLIES:]
        self.rows = np.zeros(plies, np.int64)[CONTINUED_PLIES:]
        self.played_quietly = np.zeros(plies, np.int8)[CONTINUED_PLIES:]

    def clear(self) -> None:
        for counts in self.history, self.captures, self.continuations, self.played, self.rows, self.played_quietly:
            counts[:] = 0
        self.killers[:] = NO_MOVE

    @inline
    def play(self, ply: int, move: int, quietly: bool) -> None:
        """The search is about to follow the move."""
        self.played[ply] = move
        self.rows[ply] = move_hash(move & self.arrival_bits, 0, CONTINUATION_BITS)
        self.played_quietly[ply] = quietly

    @inline
    def last_moves(self, ply: int) -> int:
        """A key for the two moves that led to the position."""
        return self.rows[ply - 1] << CONTINUATION_BITS | self.rows[ply - 2]

    @inline
    def column(self, side: int, move: int) -> int:
        return move_hash(move & self.arrival_bits, side, CONTINUATION_ROW_BITS)

    @inline
    def history_of(self, ply: int, side: int, move: int) -> int:
        column = self.column(side, move)
        after_theirs = self.continuations[self.rows[ply - 1] ^ column]
        after_ours = self.continuations[self.rows[ply - 2] ^ column]
        after_our_earlier = self.continuations[self.rows[ply - 4] ^ column]
        return self.history[move_hash(move, side, HISTORY_BITS)] + after_theirs + after_ours + (after_our_earlier >> 1)

    @inline
    def capture_history(self, side: int, move: int) -> int:
        return int(self.captures[move_hash(move, side, HISTORY_BITS)])

    def credit(self, ply: int, side: int, move: int, quiet: bool, bonus: int) -> None:
        slot = move_hash(move, side, HISTORY_BITS)
        if not quiet:
            update_history(self.captures, slot, bonus)
            return
        column = self.column(side, move)
        update_history(self.history, slot, bonus)
        update_history(self.continuations, self.rows[ply - 1] ^ column, bonus)
        update_history(self.continuations, self.rows[ply - 2] ^ column, bonus)
        update_history(self.continuations, self.rows[ply - 4] ^ column, bonus >> 1)

    def generate(self, state: State, ply: int, table_move: int, moves: Ints, ranks: Ints) -> int:
        """Write the moves and their ranks, with the table's move in front, and return their number."""
        rules = self.rules
        if self.has_own_hints:
            count = self.write_hinted_moves(state, moves)
            hints = moves[count:]
        else:
            count = rules.moves(state, moves)
            write_hints(rules, state, moves, count, ranks)
            hints = ranks
        side = state.turn
        found = 0
        for index in range(count):
            move = moves[index]
            hint = hints[index]
            found = index if move == table_move else found
            if hint >= TACTICAL:
                loses = self.weighs_exchanges and rules.exchange(state, move) < LOSING_EXCHANGE
                rank = TACTICAL_HINT_WEIGHT * hint + self.capture_history(side, move)
                ranks[index] = rank + (BAD_TACTICAL_RANK if loses else TACTICAL_RANK)
            elif move == self.killers[ply] and not hint:
                ranks[index] = KILLER_RANK
            else:
                ranks[index] = HINT_WEIGHT * hint + self.history_of(ply, side, move)
        moves[0], moves[found] = moves[found], moves[0]
        ranks[0], ranks[found] = ranks[found], ranks[0]
        return count

    @inline
    def bonus_at(self, depth: int, for_each_ply: float) -> int:
        return min(int(for_each_ply * (min(depth, BONUS_PLIES) - 0.4)), LARGEST_BONUS)

    def reward(self, ply: int, side: int, depth: int, moves: Ints, ranks: Ints, index: int) -> None:
        """The move at `index` was the best, and better than those before it."""
        quiet = is_quiet(ranks[index])
        if quiet:
            self.killers[ply] = moves[index]
        self.credit(ply, side, moves[index], quiet, self.bonus_at(depth, self.tuning.history_bonus))
        malus = self.bonus_at(depth, self.tuning.history_malus)
        for earlier in range(index):
            was_quiet = is_quiet(ranks[earlier])
            if ranks[earlier] != UNSEARCHED_RANK and (quiet or not was_quiet):
                self.credit(ply, side, moves[earlier], was_quiet, -malus)

    @inline
    def reward_played(self, ply: int, side: int, depth: int, for_each_ply: float) -> None:
        """The move at this ply of the line has done better than was expected of it."""
        if for_each_ply and self.played_quietly[ply]:
            self.credit(ply, side, self.played[ply], True, self.bonus_at(depth, for_each_ply))

    @inline
    def note_surprise(self, ply: int, side: int, gain: float) -> None:
        """The move at this ply has raised its player's static estimate by so much."""
        if self.played_quietly[ply]:
            bonus = min(max(gain * self.tuning.history_surprise, -LARGEST_SURPRISE), LARGEST_SURPRISE)
            update_history(self.history, move_hash(self.played[ply], side, HISTORY_BITS), int(bonus))
