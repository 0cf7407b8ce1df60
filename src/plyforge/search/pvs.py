"""The tournament search: principal variation search with aspiration windows, reductions and forward pruning.

Scores are whole numbers, in units that mean the same chance of winning in every game (about a centipawn), so
one set of margins serves all. A game with `null_move` also opts into futility and late-move pruning, and one
with `exchange_value` into pruning of losing captures. The others get ProbCut (Buro, 1995), whose margins are
measured from the evaluator. A position that recurs within the search counts as ended at once.
"""

from __future__ import annotations

import math

import numpy as np

from plyforge.core.limits import Control
from plyforge.core.position import Position
from plyforge.core.rules import TACTICAL, Rules
from plyforge.evaluation import Model
from plyforge.jit import Floats, Int8s, Int32s, Ints, entry, inline
from plyforge.search.agent import Line, Request
from plyforge.search.alphabeta import (
    HINT_WEIGHT,
    HISTORY_BITS,
    KILLER_RANK,
    TACTICAL_RANK,
    AlphaBeta,
    move_hash,
    nudge,
)
from plyforge.search.deepening import ESTIMATED, LINE_LENGTH, MAX_DEPTH, NO_MOVE, DeepeningSearch
from plyforge.search.path import GOES_ON, MAX_PLY
from plyforge.search.probcut import shallow_depth
from plyforge.search.scores import DECISIVE, INFINITY, moved_away
from plyforge.search.table import DEFAULT_MEGABYTES, EXACT, LOWER, PROVEN_DEPTH, UPPER

UNITS_PER_LOGIT = 174.0  # the usual scale of centipawns: 400 of them are odds of 10 to 1
MOST_UNITS = 30_000.0
UNKNOWN = -40_000.0  # no estimate: the side to move must respond
FOLLOW_BITS = 17
BAD_TACTICAL_RANK = -(1 << 20)

# Margins, in units and plies. They start from values usual in chess engines.
ASPIRATION = 20.0
REVERSE_FUTILITY, REVERSE_FUTILITY_DEPTH = 75.0, 8
FUTILITY_BASE, FUTILITY, FUTILITY_DEPTH = 120.0, 90.0, 7
QUIET_EXCHANGE, TACTICAL_EXCHANGE, CHECK_EXCHANGE = -0.6, -1.0, -2.0  # pawns a ply
PROMISING_RANK = 4000
HASTE_DEPTH = 4
HISTORY_PER_PLY = 10_000
REDUCTIONS = np.array([[0.75 + math.log(d or 1) * math.log(n or 1) / 2.3 for n in range(64)] for d in range(64)])


class PrincipalVariation(AlphaBeta):
    grain: float  # units to one of the evaluator's
    prunes: bool
    weighs_exchanges: bool
    reduction_weight: float
    probcut_margins: Floats  # by depth; zero where there is no ProbCut
    follow_ups: Int32s  # history of a move after the one or two before it
    estimates: Floats  # by ply, like the three below
    played: Ints
    expects_cut: Int8s
    excluded: Ints
    last_score: float

    def __init__(self, rules: Rules, model: Model, hash: float = DEFAULT_MEGABYTES) -> None:
        super().__init__(rules, model, hash=hash)
        self.grain = UNITS_PER_LOGIT / model.scale
        self.prunes, self.weighs_exchanges = rules.has("null_move"), rules.has("exchange_value")
        self.reduction_weight = 1.0 if self.prunes else 0.7
        self.probcut_margins = np.zeros(MAX_PLY)
        self.follow_ups = np.zeros(1 << FOLLOW_BITS, np.int32)
        self.estimates, self.expects_cut = np.zeros(MAX_PLY + 4)[2:], np.zeros(MAX_PLY + 2, np.int8)
        self.played = np.zeros(MAX_PLY + 4, np.int64)[2:]
        self.excluded = np.full(MAX_PLY + 2, NO_MOVE, np.int64)

    def new_game(self, seed: int) -> None:
        super().new_game(seed)
        self.follow_ups[:], self.estimates[:], self.expects_cut[:], self.played[:], self.last_score = 0, 0, 0, 0, 0

    def assist(self, position: Position, among: tuple[int, ...], nodes: int | None, control: Control) -> None:
        """Search until stopped, to fill a table that another thread's search shares."""
        with self.limits.running(nodes, None, control):
            DeepeningSearch.prepare(self, position, Request(among=among))
            self.deepen_quietly()

    @entry
    def deepen_quietly(self) -> None:
        for depth in range(1, MAX_DEPTH + 1):
            if self.iterate(depth) < self.root_count:
                break

    def is_solved(self, lines: tuple[Line, ...], depth: int) -> bool:
        """Reductions may hide a quicker win for a while."""
        return super().is_solved(lines, depth // 2 - 1)

    def to_estimate(self, score: float) -> float:
        return score if abs(score) >= DECISIVE else score / self.grain

    @inline
    def repetitions_within(self) -> int:
        return 2

    @inline
    def estimate(self, ply: int, side: int) -> float:
        self.doubts = ESTIMATED
        units = min(max(self.evaluator.value(self.state(ply)) * self.grain, -MOST_UNITS), MOST_UNITS)
        return float(int(units))

    # The root

    @entry
    def iterate(self, depth: int) -> int:
        """Search in a narrow window around the last score, and widen it until the score falls inside."""
        self.estimates[0] = UNKNOWN if self.rules.must_respond(self.state(0)) else self.root_estimate()
        narrow = depth >= 4 and self.wanted == 1 and abs(self.last_score) < DECISIVE
        width = ASPIRATION if narrow else INFINITY
        alpha, beta = self.last_score - width, self.last_score + width
        while True:
            searched = self.search_root(depth, alpha, beta)
            score = self.root[0].score
            if searched < self.root_count:
                return searched if score > alpha else 0
            if alpha < score < beta:
                self.last_score = score
                return searched
            width = 2 * width if width < 400 and abs(score) < DECISIVE else INFINITY
            alpha, beta = (score - width, beta) if score <= alpha else (alpha, score + width)

    def visit_root_move(self, index: int, side: int, depth: int, alpha: float, beta: float) -> float:
        move = self.played[0] = self.root[index].move
        if index < self.wanted:
            return self.visit(0, move, side, depth - 1, alpha, beta, 0)
        reduction = int(REDUCTIONS[min(depth, 63), min(index, 63)] * self.reduction_weight) - 1
        return self.scout(0, move, side, depth - 1, reduction, alpha, beta, 0)

    # Ordering

    @inline
    def follow_index(self, earlier: int, slot: int) -> int:
        """The moves that follow one move lie together, in few cache lines."""
        return move_hash(earlier, 0, FOLLOW_BITS) ^ slot >> HISTORY_BITS - 9

    @inline
    def standing(self, ply: int, side: int, move: int) -> int:
        slot = move_hash(move, side, HISTORY_BITS)
        after_theirs = self.follow_ups[self.follow_index(self.played[ply - 1], slot)]
        return self.history[slot] + after_theirs + self.follow_ups[self.follow_index(~self.played[ply - 2], slot)]

    @inline
    def credit(self, ply: int, side: int, move: int, bonus: int) -> None:
        slot = move_hash(move, side, HISTORY_BITS)
        nudge(self.history, slot, bonus)
        nudge(self.follow_ups, self.follow_index(self.played[ply - 1], slot), bonus)
        nudge(self.follow_ups, self.follow_index(~self.played[ply - 2], slot), bonus)

    def arrange(self, ply: int, side: int, first: int, top: int) -> int:
        """Generate and rank the moves, with `first` in front. Gives their number."""
        state, moves, ranks = self.state(ply), self.moves[top:], self.priorities[top:]
        count = self.rules.moves(state, moves)
        self.rank(ply, top, count)
        found = 0
        for index in range(count):
            move, hint = moves[index], ranks[index]
            found = index if move == first else found
            if hint >= TACTICAL:
                loses = self.weighs_exchanges and self.rules.exchange(state, move) < -0.5
                ranks[index] = (BAD_TACTICAL_RANK if loses else TACTICAL_RANK) + hint
            elif move == self.killers[ply] and not hint:
                ranks[index] = KILLER_RANK
            else:
                ranks[index] = HINT_WEIGHT * hint + self.standing(ply, side, move)
        moves[0], moves[found], ranks[0], ranks[found] = moves[found], moves[0], ranks[found], ranks[0]
        return count

    @inline
    def is_quiet(self, rank: int) -> bool:
        return BAD_TACTICAL_RANK // 2 < rank < TACTICAL_RANK

    def reward(self, ply: int, side: int, depth: int, top: int, index: int) -> None:
        if self.is_quiet(self.priorities[top + index]):
            self.killers[ply], bonus = self.moves[top + index], min(150 * depth - 50, 1600)
            self.credit(ply, side, self.moves[top + index], bonus)
            for earlier in range(top, top + index):
                if self.is_quiet(self.priorities[earlier]):
                    self.credit(ply, side, self.moves[earlier], -bonus)

    # The tree

    @inline
    def scout(
        self, ply: int, move: int, side: int, depth: int, reduction: int, alpha: float, beta: float, top: int
    ) -> float:
        """Try to show cheaply that a move is no better than alpha, and search it fully only if that fails."""
        reduced = max(min(depth - reduction, depth), min(depth, 1))
        self.expects_cut[ply + 1] = reduced < depth or not self.expects_cut[ply]
        value = self.visit(ply, move, side, reduced, alpha, alpha + 1, top)
        if value > alpha and reduced < depth and not self.limits.stopped:
            self.expects_cut[ply + 1] = not self.expects_cut[ply]
            value = self.visit(ply, move, side, depth, alpha, alpha + 1, top)
        if alpha < value < beta and not self.limits.stopped:
            self.expects_cut[ply + 1] = False
            value = self.visit(ply, move, side, depth, alpha, beta, top)
        return value

    def cut_early(self, ply: int, side: int, depth: int, beta: float, guess: float, improving: bool, top: int) -> float:
        """A bound that makes searching the moves needless, or UNKNOWN. The window is null."""
        if self.prunes:
            if depth <= REVERSE_FUTILITY_DEPTH and guess - REVERSE_FUTILITY * (depth - improving) >= beta:
                return (guess + beta) // 2
            if depth >= 2 and guess >= beta and self.played[ply - 1] != NO_MOVE:
                return self.try_passing(ply, depth - 4 - depth // 4 - min(int(guess - beta) // 200, 3), beta, top)
        elif margin := self.probcut_margins[depth]:
            shallow, high, low = shallow_depth(depth), beta + margin, beta - 1 - margin
            if guess >= beta and self.search(ply, side, shallow, high - 1, high, top) >= high:
                return beta
            if guess < beta and self.search(ply, side, shallow, low, low + 1, top) <= low:
                return beta - 1
        return UNKNOWN

    def try_passing(self, ply: int, depth: int, beta: float, top: int) -> float:
        child = self.state(ply + 1)
        if not self.rules.skip(self.state(ply), child) or self.limits.spend(1):
            return UNKNOWN
        self.keys[ply + 1], self.played[ply] = self.rules.key(child), NO_MOVE
        self.expects_cut[ply + 1] = not self.expects_cut[ply]
        key, self.keys[ply] = self.keys[ply], 0
        value = -self.search(ply + 1, child.turn, depth, -beta, 1 - beta, top)
        self.keys[ply] = key
        return UNKNOWN if value < beta else value if value < DECISIVE else beta

    @inline
    def forces_a_reply(self, ply: int, move: int) -> bool:
        self.rules.make(self.state(ply), move, self.state(ply + 1))
        return self.rules.must_respond(self.state(ply + 1))

    def drop_quiet_moves(self, ply: int, top: int, index: int, count: int) -> int:
        """Of the moves from `index` on, keep only sacrifices and promising checks. Gives the new count."""
        kept = top + index
        for late in range(top + index, top + count):
            move, rank = self.moves[late], self.priorities[late]
            self.moves[kept], self.priorities[kept] = move, rank
            kept += not self.is_quiet(rank) or (rank > PROMISING_RANK and self.forces_a_reply(ply, move))
        return kept - top

    def is_hopeless(self, ply: int, index: int, depth: int, shortened: int, alpha: float, top: int) -> bool:
        """Whether a game that opts into pruning may skip the move."""
        move, rank = self.moves[top + index], self.priorities[top + index]
        least = TACTICAL_EXCHANGE * depth
        if self.is_quiet(rank):
            futile = shortened <= FUTILITY_DEPTH and self.estimates[ply] + FUTILITY_BASE + FUTILITY * shortened <= alpha
            if not futile and not (depth <= 4 and rank < -4000 * depth):
                least = QUIET_EXCHANGE * max(shortened, 1)
            elif self.forces_a_reply(ply, move):
                least = CHECK_EXCHANGE * depth
            else:
                return True
        if not self.weighs_exchanges or depth > 8 or rank >= KILLER_RANK:
            return False
        return self.rules.exchange(self.state(ply), move) < least

    def extension(self, ply: int, side: int, depth: int, move: int, known: float, beta: float, top: int) -> int:
        """Plies to add for the table's move if no other comes near it; negative if another cuts off too."""
        bar, self.excluded[ply] = known - 2 * depth, move
        others = self.search(ply, side, (depth - 1) // 2, bar - 1, bar, top)
        self.excluded[ply] = NO_MOVE
        return 1 if others < bar else -2 if bar >= beta else -1 if known >= beta else 0

    def search(self, ply: int, side: int, depth: int, alpha: float, beta: float, top: int) -> float:
        if depth <= 0 or ply >= MAX_PLY:
            return self.leaf(ply, side, alpha, beta, top)
        rules, state, key, excluded = self.rules, self.state(ply), self.keys[ply], self.excluded[ply]
        can_move = rules.can_move(state, self.moves[top:])
        result = self.ending(ply, can_move)
        if result != GOES_ON:
            return self.finished(ply, side, result, can_move)
        on_main_line = beta - alpha > 1

        # 1. The table.
        slot = self.table.find(key)
        first, known, known_depth, bound = slot.move, moved_away(slot.score, ply), slot.depth, slot.bound
        hit = self.table.holds(slot, key, first) and excluded == NO_MOVE
        if not hit:
            first, bound = NO_MOVE, 0
        if not on_main_line and known_depth >= depth and bound & (LOWER if known >= beta else UPPER):
            self.doubts = 0 if known_depth == PROVEN_DEPTH else ESTIMATED
            return known

        # 2. The static estimate, and whether it has risen since this side's last move.
        forced = rules.must_respond(state)
        estimate = self.estimates[ply] if excluded != NO_MOVE else slot.estimate
        if excluded == NO_MOVE and not hit:
            estimate = UNKNOWN if forced else self.estimate(ply, side)
        self.estimates[ply], self.killers[ply + 1] = estimate, NO_MOVE
        improving = not forced and estimate > self.estimates[ply - 2]

        # 3. Forward pruning of the whole position.
        if not on_main_line and not forced and excluded == NO_MOVE and abs(beta) < DECISIVE:
            better = bound & (LOWER if known > estimate else UPPER) and abs(known) < DECISIVE
            value = self.cut_early(ply, side, depth, beta, known if better else estimate, improving, top)
            if value != UNKNOWN or self.limits.stopped:
                self.doubts = ESTIMATED
                return value
        if first == NO_MOVE and depth >= 4 and excluded == NO_MOVE and self.prunes:
            depth -= 1  # nothing is known here, so it is probably unimportant
        extension = 0
        if self.prunes and depth >= 7 and bound & LOWER and known_depth >= depth - 3 and abs(known) < DECISIVE:
            extension = self.extension(ply, side, depth, first, known, beta, top) if first != NO_MOVE else 0

        if self.limits.stopped:
            return 0.0

        # 4. The moves. The table's is tried before the others are even generated.
        best, best_move, doubts, index, count = -INFINITY, first, 0, 0, 1
        if first == NO_MOVE:
            count = self.arrange(ply, side, first, top)
        else:
            self.moves[top] = first
            self.rank(ply, top, 1)
            self.priorities[top] = TACTICAL_RANK if self.priorities[top] >= TACTICAL else 0
        quiet_limit = (3 + depth * depth) // (2 - improving) if self.prunes and not forced else count + 100_000
        self.lines[ply * LINE_LENGTH] = 0
        while index < count:
            move = first if index == 0 and first != NO_MOVE else self.pick(top, index, count)
            rank, floor = self.priorities[top + index], max(alpha, best)
            reduction = int(REDUCTIONS[min(depth, 63), min(index + 1, 63)] * self.reduction_weight)
            if move == excluded:
                index += 1
                continue
            hastens = floor >= DECISIVE and depth <= HASTE_DEPTH  # a quicker win may begin with any move
            if self.prunes and not forced and best > -DECISIVE and not hastens:
                if index >= quiet_limit and rank < KILLER_RANK:
                    count, quiet_limit = self.drop_quiet_moves(ply, top, index, count), count
                    doubts |= ESTIMATED
                    continue
                if self.is_hopeless(ply, index, depth, max(depth - 1 - reduction, 0), floor, top):
                    index, doubts = index + 1, doubts | ESTIMATED
                    continue

            self.played[ply] = move
            if best == -INFINITY:
                only = (
                    count == 1 and (first == NO_MOVE or rules.count(state, self.moves[top + 1 :]) == 1)
                    if forced
                    else False
                )
                self.expects_cut[ply + 1] = not on_main_line and not self.expects_cut[ply]
                value = self.visit(ply, move, side, depth - 1 + (1 if only else extension), floor, beta, top + count)
            else:
                if depth < 3 or hastens or rank >= TACTICAL_RANK or index < 1 + on_main_line:
                    reduction = 0
                elif self.prunes:
                    reduction += self.expects_cut[ply] + (not improving) - on_main_line - forced
                    reduction -= 1 if rank == KILLER_RANK or not self.is_quiet(rank) else int(rank / HISTORY_PER_PLY)
                else:
                    reduction -= on_main_line
                value = self.scout(ply, move, side, depth - 1, reduction, floor, beta, top + count)
            if self.limits.stopped:
                return 0.0
            doubts |= self.doubts
            if value > best:
                best = value
                if value >= beta:
                    best_move, doubts = move, self.doubts
                    self.reward(ply, side, depth, top, index)
                    break
                if value > alpha:
                    best_move = move
                    self.adopt_line(ply, move)
            if index == 0 and first != NO_MOVE:
                count = self.arrange(ply, side, first, top)
            index += 1

        self.doubts = doubts
        if excluded != NO_MOVE:
            return max(best, alpha - MOST_UNITS)
        bound = LOWER if best >= beta else EXACT if best > alpha else UPPER
        self.remember(ply, best_move, best, estimate, min(depth, PROVEN_DEPTH - 1), bound)
        return best

    @inline
    def skips_noisy(self, ply: int, move: int, hint: int, best: float) -> bool:
        if not self.weighs_exchanges or best <= -DECISIVE:
            return False
        return hint < TACTICAL or self.rules.exchange(self.state(ply), move) < 0

    @inline
    def wants_line(self, alpha: float, beta: float) -> bool:
        return beta - alpha > 1
