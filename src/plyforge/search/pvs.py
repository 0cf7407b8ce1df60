"""Principal variation search (Marsland and Campbell, 1982), with aspiration windows, reductions and forward pruning.

Scores are whole numbers, in units that mean the same chance of winning in every game (about a centipawn), so
one set of margins serves all. A game with `null_move` also opts into futility and late-move pruning, and one
with `exchange_value` into pruning of losing captures. The others get ProbCut (Buro, 1995), whose margins are
measured from the evaluator. A position that recurs within the search counts as ended at once.
"""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from plyforge.evaluation import Model
from plyforge.game import hooks
from plyforge.game.hooks import TACTICAL
from plyforge.game.position import Position
from plyforge.game.rules import Rules, State
from plyforge.jit import Floats, Ints, entry, inline
from plyforge.jit.limits import Control
from plyforge.search.agent import Request
from plyforge.search.corrections import Corrections
from plyforge.search.deepening import MAX_DEPTH, every_depth
from plyforge.search.depth_first import DepthFirst
from plyforge.search.move_pruning import MovePruning
from plyforge.search.ordering import (
    KILLER_RANK,
    NO_MOVE,
    TACTICAL_RANK,
    UNSEARCHED_RANK,
    ContinuationOrdering,
    is_quiet,
)
from plyforge.search.path import GOES_ON, MAX_PLY
from plyforge.search.probcut import shallow_depth
from plyforge.search.proofs import ESTIMATED, PROVEN
from plyforge.search.quiescence import quiescence_search
from plyforge.search.reductions import Reductions
from plyforge.search.scores import DECISIVE, INFINITY, moved_away
from plyforge.search.table import (
    DEFAULT_MEGABYTES,
    EXACT,
    LOWER,
    NO_BOUND,
    PROVEN_DEPTH,
    UPPER,
    WAS_ON_MAIN_LINE,
    Table,
    bound_of,
    flags_at,
)
from plyforge.search.tuning import Tuning, tuning_of

UNITS_PER_LOGIT = 174.0  # the usual scale of centipawns: 400 of them are odds of 10 to 1
MOST_UNITS = 30_000.0
UNKNOWN = -40_000.0  # stands for no score, such as the estimate of a position whose mover must respond

# The depths, in plies, at which each device is used. `tuning` has the margins.
ASPIRATION_DEPTH = 4
REVERSE_FUTILITY_DEPTH = 7
RAZORING_DEPTH = 4
NULL_MOVE_DEPTH = 2
THREAT_DEPTH = 5  # from here, a pass is followed by at least one full ply, which sees a threat of mate
WINNING_CAPTURE_DEPTH = 5  # at which the capture is searched one ply deep
UNKNOWN_NODE_DEPTH = 4  # from here, a node without a move in the table is searched a ply less deep
SINGULAR_DEPTH = 6
SINGULAR_SHORTFALL = 3  # the table's score may come from a search that was so much shallower
QUICKER_WIN_DEPTH = 4

WIDEST_ASPIRATION = 400.0
SURPRISING_FALL = 50  # units below the static estimate, at which the move that caused it earns credit


class PrincipalVariation(DepthFirst):
    table: Table
    tuning: Tuning
    ordering: ContinuationOrdering
    corrections: Corrections
    pruning: MovePruning
    reductions: Reductions
    units_per_value: float  # of the evaluator
    prunes: bool
    probcut_margins: Floats  # by depth; zero where there is no ProbCut
    last_score: float  # of the last whole iteration
    root_depth: int

    # By ply.
    estimates: Floats  # from -2, with their corrections
    excluded: Ints  # the move that a test for a singular extension leaves out

    def __init__(
        self, rules: Rules, model: Model, hash: float = DEFAULT_MEGABYTES, tuning: Tuning | None = None
    ) -> None:
        super().__init__(rules, model)
        self.path.inner_repetitions = 2
        self.table = Table(hash)
        self.prunes = rules.has(hooks.NULL_MOVE)
        self.tuning = tuning or tuning_of(rules, {})
        self.ordering = ContinuationOrdering(rules, self.tuning)
        self.corrections = Corrections(rules, self.tuning)
        self.reductions = Reductions(self.tuning, self.ordering)
        self.pruning = MovePruning(rules, self.path, self.tuning)
        self.units_per_value = UNITS_PER_LOGIT / model.scale
        self.probcut_margins = np.zeros(MAX_PLY)
        self.estimates = np.zeros(MAX_PLY + 4)[2:]
        self.excluded = np.full(MAX_PLY + 2, NO_MOVE, np.int64)

    # In Python

    def new_game(self, seed: int) -> None:
        super().new_game(seed)
        self.table.forget()
        self.ordering.clear()
        self.corrections.clear()
        self.reductions.clear()
        self.estimates[:] = 0
        self.last_score = 0

    def reserve(self, request: Request) -> None:
        self.table.fit(request)

    def prepare(self, position: Position, request: Request) -> None:
        self.table.next_search()
        super().prepare(position, request)

    def depths(self, request: Request) -> Iterable[int]:
        return every_depth(request)

    def full_width_depth(self, depth: int) -> int:
        """Reductions may hide a quicker win for a while."""
        return depth // 2 - 1

    def to_estimate(self, score: float) -> float:
        return score if abs(score) >= DECISIVE else score / self.units_per_value

    def assist(self, position: Position, among: tuple[int, ...], nodes: int | None, control: Control) -> None:
        """Search until stopped, to fill a table that another thread's search shares, and which that search ages."""
        with self.limits.running(nodes, None, control):
            super().prepare(position, Request(among=among))
            self.deepen_quietly()

    # The root

    @entry
    def deepen_quietly(self) -> None:
        for depth in range(1, MAX_DEPTH + 1):
            if self.iterate(depth) < self.root.count:
                break

    @entry
    def iterate(self, depth: int) -> int:
        """Search in a narrow window around the last score, and widen it until the score falls inside."""
        root = self.root
        self.root_depth = depth
        self.estimates[0] = UNKNOWN if self.rules.must_respond(self.state(0)) else self.root_estimate()
        narrow = depth >= ASPIRATION_DEPTH and root.wanted == 1 and abs(self.last_score) < DECISIVE
        width = float(int(self.tuning.aspiration)) if narrow else INFINITY
        alpha = self.last_score - width
        beta = self.last_score + width
        fails_high = 0
        if self.prunes:
            root.sort_by_effort()
        while True:
            self.reductions.cut_offs[1] = self.reductions.cut_offs[2] = 0
            # A move that keeps failing high is good enough already, so its score is sought less deep.
            searched = self.search_root(depth - min(fails_high, 3) * self.prunes, alpha, beta)
            score = root.moves[0].score
            if searched < root.count:
                return min(max(searched if score > alpha else 0, fails_high > 0), root.count - 1)
            if alpha < score < beta:
                self.last_score = score
                return searched
            width = 2 * width if width < WIDEST_ASPIRATION and abs(score) < DECISIVE else INFINITY
            if score <= alpha:
                alpha = score - width
                fails_high = 0
            else:
                beta = score + width
                fails_high = fails_high + 1 if abs(score) < DECISIVE else 0

    def visit_root_move(self, index: int, side: int, depth: int, alpha: float, beta: float) -> float:
        move = self.root.moves[index].move
        self.ordering.play(0, move, False)
        if index < self.root.wanted:
            self.reductions.expects_cut[1] = False
            return self.visit(0, move, side, depth - 1, alpha, beta, 0)
        return self.scout(0, move, side, depth - 1, int(self.reductions.usual(depth, index)) - 1, alpha, beta, 0)

    @entry
    def score_move(self, ply: int, move: int, depth: int, top: int) -> float:
        """The score of one move from a position on the path, for a caller that shares the path and the move stack."""
        self.ordering.play(ply, move, False)
        return self.visit(ply, move, self.state(ply).turn, depth, -INFINITY, INFINITY, top)

    # The tree

    def search(self, ply: int, side: int, depth: int, alpha: float, beta: float, top: int) -> float:
        # 1. Stop at the horizon, and at the end of the game.
        if depth <= 0 or ply >= MAX_PLY:
            return self.leaf(ply, side, alpha, beta, top)
        rules = self.rules
        ordering = self.ordering
        reductions = self.reductions
        state = self.state(ply)
        can_move = rules.can_move(state, self.moves[top:])
        result = self.path.ending(ply, can_move)
        if result != GOES_ON:
            return self.finished(ply, side, result, can_move)
        on_main_line = beta - alpha > 1
        excluded = self.excluded[ply]

        # 2. Look in the table, which may settle a position off the main line.
        key = self.path.keys[ply]
        slot = self.table.find(key)
        table_move = slot.move
        known = moved_away(slot.score, ply)
        known_depth = slot.depth
        bound = slot.bound
        static = slot.estimate
        hit = self.table.holds(slot, key, table_move) and excluded == NO_MOVE
        if not hit:
            table_move = NO_MOVE
            bound = NO_BOUND
        if not on_main_line and known_depth >= depth and bound & (LOWER if known >= beta else UPPER):
            self.flags = flags_at(known_depth)
            return known
        was_on_main_line = on_main_line or bound & WAS_ON_MAIN_LINE != 0

        # 3. Find the static estimate, whether it has risen, and whether the last move was rightly reduced.
        forced = rules.must_respond(state)
        if excluded == NO_MOVE:
            if not hit:
                static = UNKNOWN if forced else self.estimate(ply, side)
                self.table.store(key, NO_MOVE, 0.0, static, 0, NO_BOUND)
            self.note_estimate(ply, side, static)
        estimate = self.estimates[ply]
        improving = not forced and estimate > self.estimates[ply - 2]
        if excluded == NO_MOVE and self.can_judge_last_move(ply, side):
            depth += reductions.in_hindsight(ply, depth, estimate + self.estimates[ply - 1])
        ordering.killers[ply + 1] = NO_MOVE
        reductions.cut_offs[ply + 2] = 0

        # 4. Prune the whole position, by reverse futility, razoring, a null move or ProbCut.
        if not on_main_line and not forced and excluded == NO_MOVE and abs(beta) < DECISIVE:
            knows_better = bound & (LOWER if known > estimate else UPPER) and abs(known) < DECISIVE
            value = self.prune_position(ply, side, depth, beta, known if knows_better else estimate, improving, top)
            if value == UNKNOWN and depth >= WINNING_CAPTURE_DEPTH and not self.limits.stopped:
                value = self.try_winning_captures(ply, side, depth, beta, known if bound & UPPER else INFINITY, top)
            if value != UNKNOWN or self.limits.stopped:
                self.flags = ESTIMATED
                return value

        # 5. Reduce a position of which nothing is known, and extend the table's move if it is singular.
        extension = 0
        if self.prunes and table_move == NO_MOVE:
            if depth >= UNKNOWN_NODE_DEPTH and excluded == NO_MOVE and (on_main_line or reductions.expects_cut[ply]):
                depth -= 1
        elif self.prunes and depth >= SINGULAR_DEPTH and ply < 2 * self.root_depth:
            if bound & LOWER and known_depth >= depth - SINGULAR_SHORTFALL and abs(known) < DECISIVE:
                bar = known - int(self.tuning.singular * depth)
                others = self.search_without(ply, side, (depth - 1) // 2, table_move, bar, top)
                if max(bar, beta) <= others < DECISIVE and not on_main_line:  # another move cuts too
                    self.flags = ESTIMATED
                    return others
                extension = reductions.singular_extension(ply, bar - others, known >= beta, on_main_line)
        elif not forced and bound & EXACT == LOWER and ply < 2 * self.root_depth:
            extension = reductions.surprise_extension(ply, alpha - estimate)
        if self.limits.stopped:
            return 0.0

        # 6. Generate the moves. If the table has one, it is tried before the others are even generated.
        moves = self.moves[top:]
        ranks = self.priorities[top:]
        count = 1
        if table_move == NO_MOVE:
            count = ordering.generate(state, ply, table_move, moves, ranks)
        else:
            moves[0] = table_move
            self.rank(ply, top, 1)
            ranks[0] = TACTICAL_RANK if ranks[0] >= TACTICAL else 0
        quiet_limit = self.pruning.quiet_limit(depth, improving)
        node_reduction = reductions.for_all(
            ply,
            not improving and not forced,
            on_main_line + was_on_main_line,
            table_move != NO_MOVE and not is_quiet(ranks[0]),
            estimate - static,
        )
        self.lines.clear(ply)

        best = -INFINITY
        best_index = -1
        flags = PROVEN
        index = 0
        while index < count:
            move = table_move if index == 0 and table_move != NO_MOVE else self.pick(top, index, count)
            rank = ranks[index]
            floor = max(alpha, best)
            reduction = reductions.usual(depth, index + 1) - reductions.relief(side, move, rank)
            seeks_quicker_win = floor >= DECISIVE and depth <= QUICKER_WIN_DEPTH  # which may begin with any move

            # 7. Prune late quiet moves, futile moves, and moves that lose material.
            is_left_out = move == excluded
            if self.prunes and not forced and best > -DECISIVE and not seeks_quicker_win and not is_left_out:
                if index >= quiet_limit and rank < KILLER_RANK:
                    quiet_limit = count
                    count = self.pruning.drop_quiet_moves(ply, moves, ranks, index, count)
                    flags |= ESTIMATED
                    continue
                reduced = min(max(depth - 1 - int(reduction), 0), depth)
                is_left_out = self.pruning.is_hopeless(ply, move, rank, depth, reduced, floor - estimate)
            if is_left_out:
                ranks[index] = UNSEARCHED_RANK
                flags |= ESTIMATED
                index += 1
                continue

            # 8. Search the first move with the full window. The only answer to a threat is extended.
            ordering.play(ply, move, is_quiet(rank))
            if best == -INFINITY:
                if forced and count == 1 and (table_move == NO_MOVE or rules.count(state, moves[1:]) == 1):
                    extension = 1
                reductions.expects_cut[ply + 1] = not on_main_line and not reductions.expects_cut[ply]
                value = self.visit(ply, move, side, depth - 1 + extension, floor, beta, top + count)

            # 9. Search a later move with a null window, and less deep the less it promises.
            else:
                reduction += node_reduction + reductions.for_refuted(ply)
                plies = 0 if seeks_quicker_win or index < 1 + on_main_line else int(reduction)
                value = self.scout(ply, move, side, depth - 1, plies, floor, beta, top + count)
            if self.limits.stopped:
                return 0.0

            # 10. Keep the best move, and stop at one that is too good for the opponent to allow.
            flags |= self.flags
            if value > best:
                best = value
                if value >= beta:
                    best_index = index
                    flags = self.flags  # one refutation is proof enough
                    reductions.cut_offs[ply] += 1
                    break
                if value > alpha:
                    best_index = index
                    self.lines.adopt(ply, move)
            if index == 0 and table_move != NO_MOVE:
                count = ordering.generate(state, ply, table_move, moves, ranks)
            index += 1

        # 11. Learn which moves are good, and how far the estimate was out.
        self.flags = flags
        if best_index >= 0:
            ordering.reward(ply, side, depth, moves, ranks, best_index)
        elif excluded == NO_MOVE and (on_main_line or reductions.expects_cut[ply] or best < estimate - SURPRISING_FALL):
            ordering.reward_played(ply - 1, self.state(ply - 1).turn, depth, self.tuning.history_refuter)
        if best >= beta and max(abs(best), abs(beta)) < DECISIVE:  # a shallow cut-off overstates its margin
            best = float(math.ceil((best * depth + beta * self.tuning.blending) / (depth + self.tuning.blending)))
        if excluded != NO_MOVE:
            return max(best, alpha - MOST_UNITS)
        bound = bound_of(best, alpha, beta)
        was_quiet = best_index < 0 or is_quiet(ranks[best_index])
        if was_quiet and not forced and abs(best) < DECISIVE and bound & (LOWER if best > estimate else UPPER):
            self.corrections.learn(state, ordering.last_moves(ply), best - estimate, depth)

        # 12. Remember the result.
        best_move = moves[best_index] if best_index >= 0 else table_move
        bound |= WAS_ON_MAIN_LINE * was_on_main_line
        self.table.remember(key, ply, best_move, best, static, min(depth, PROVEN_DEPTH - 1), bound, flags)
        return best

    @inline
    def scout(
        self, ply: int, move: int, side: int, depth: int, reduction: int, alpha: float, beta: float, top: int
    ) -> float:
        """Try to show cheaply that a move is no better than alpha, and search it fully only if that fails."""
        reductions = self.reductions
        reduced = max(min(depth - reduction, depth), min(depth, 1))
        reductions.expects_cut[ply + 1] = reduced < depth or not reductions.expects_cut[ply]
        reductions.reduced_by[ply + 1] = depth - reduced
        value = self.visit(ply, move, side, reduced, alpha, alpha + 1, top)
        reductions.reduced_by[ply + 1] = 0
        if value > alpha and reduced < depth and not self.limits.stopped:
            depth += self.prunes and ply > 0 and alpha + self.tuning.deeper + depth < value < DECISIVE
            reductions.expects_cut[ply + 1] = not reductions.expects_cut[ply]
            depth -= ply > 0 and value < alpha + self.tuning.shallower
            if depth > reduced:
                value = self.visit(ply, move, side, depth, alpha, alpha + 1, top)
            if value > alpha:
                self.ordering.reward_played(ply, side, depth + 1, self.tuning.history_scout)
        if alpha < value < beta and not self.limits.stopped:
            reductions.expects_cut[ply + 1] = False
            value = self.visit(ply, move, side, depth, alpha, beta, top)
        return value

    @inline
    def make(self, ply: int, move: int) -> State:
        path = self.path
        child = path.make(ply, move)
        self.table.prefetch(path.keys[ply + 1])
        return child

    @inline
    def wants_line(self, alpha: float, beta: float) -> bool:
        return beta - alpha > 1

    # Estimates

    @inline
    def estimate(self, ply: int, side: int) -> float:
        self.flags = ESTIMATED
        units = min(max(self.evaluator.value(self.state(ply)) * self.units_per_value, -MOST_UNITS), MOST_UNITS)
        return float(int(units))

    @inline
    def corrected(self, ply: int, static: float) -> float:
        if static == UNKNOWN:
            return UNKNOWN
        return self.corrections.applied_to(static, self.state(ply), self.ordering.last_moves(ply))

    @inline
    def note_estimate(self, ply: int, side: int, static: float) -> None:
        estimate = self.estimates[ply] = self.corrected(ply, static)
        if self.can_judge_last_move(ply, side):
            self.ordering.note_surprise(ply - 1, 1 - side, -estimate - self.estimates[ply - 1])

    @inline
    def can_judge_last_move(self, ply: int, side: int) -> bool:
        """Whether it was the opponent's, and there are estimates from before it and after it."""
        has_both = self.estimates[ply] != UNKNOWN and self.estimates[ply - 1] != UNKNOWN
        return self.prunes and has_both and self.state(ply - 1).turn != side

    # Quiescence search

    def quiesce(self, ply: int, side: int, alpha: float, beta: float, top: int) -> float:
        key = self.path.keys[ply]
        slot = self.table.find(key)
        known = moved_away(slot.score, ply)
        known_depth = slot.depth
        bound = slot.bound
        static = slot.estimate
        hit = self.table.holds(slot, key, slot.move)
        if not hit:
            bound = NO_BOUND
            static = UNKNOWN if self.rules.must_respond(self.state(ply)) else self.estimate(ply, side)
        elif beta - alpha <= 1 and bound & (LOWER if known >= beta else UPPER):
            self.flags = flags_at(known_depth)
            return known

        stand_pat = self.estimates[ply] = self.corrected(ply, static)
        if static == UNKNOWN:
            stand_pat = -INFINITY
        elif bound & (LOWER if known > stand_pat else UPPER) and abs(known) < DECISIVE:
            stand_pat = known
        best, move = quiescence_search(self, ply, side, stand_pat, alpha, beta, top)
        if not self.limits.stopped and (not hit or known_depth == 0):
            self.table.remember(key, ply, move, best, static, 0, LOWER if best >= beta else UPPER, self.flags)
        return best

    @inline
    def noisy_ceiling(self, ply: int, move: int, best: float, alpha: float) -> float:
        if best <= -DECISIVE:
            return INFINITY
        estimate = self.estimates[ply]
        is_trusted = self.prunes and estimate != UNKNOWN and alpha < DECISIVE
        return self.pruning.noisy_ceiling(ply, move, estimate if is_trusted else INFINITY, alpha)

    # Extensions

    @inline
    def search_without(self, ply: int, side: int, depth: int, move: int, bar: float, top: int) -> float:
        """A bound on the position's other moves, which tells whether any reaches the bar."""
        self.excluded[ply] = move
        others = self.search(ply, side, depth, bar - 1, bar, top)
        self.excluded[ply] = NO_MOVE
        return others

    # Forward pruning

    def prune_position(
        self, ply: int, side: int, depth: int, beta: float, guess: float, improving: bool, top: int
    ) -> float:
        """A bound that makes searching the moves needless, or UNKNOWN. The window is null."""
        tuning = self.tuning
        if self.prunes:
            if depth <= REVERSE_FUTILITY_DEPTH and guess - tuning.reverse_futility * (depth - improving) >= beta:
                return float(math.floor((guess + beta) / 2))
            follows_a_move = self.ordering.played[ply - 1] != NO_MOVE  # rather than a pass
            if depth <= RAZORING_DEPTH and follows_a_move and guess + tuning.razoring * depth * depth < beta:
                value = self.leaf(ply, side, beta - 1, beta, top)
                return value if value < beta else UNKNOWN
            if depth >= NULL_MOVE_DEPTH and guess >= beta and follows_a_move:
                reduction = tuning.null_move + depth / 3 + min((guess - beta) / tuning.null_move_units, 4)
                return self.try_null_move(ply, max(depth - int(reduction), depth >= THREAT_DEPTH), beta, top)
        elif margin := self.probcut_margins[depth]:
            high = beta + margin
            if guess >= beta and self.search(ply, side, shallow_depth(depth), high - 1, high, top) >= high:
                return beta
            low = beta - 1 - margin
            if guess < beta and self.search(ply, side, shallow_depth(depth), low, low + 1, top) <= low:
                return beta - 1
        return UNKNOWN

    def try_winning_captures(self, ply: int, side: int, depth: int, beta: float, ceiling: float, top: int) -> float:
        """ProbCut as chess engines use it: a lower bound if a capture is far above beta in a shallow search."""
        margin = int(self.tuning.winning_capture)
        bar = beta + margin
        if not margin or ceiling < bar:
            return UNKNOWN
        state = self.state(ply)
        count = self.rules.noisy(state, self.moves[top:])
        self.rank(ply, top, count)
        for index in range(count):
            move = self.pick(top, index, count)
            if self.estimates[ply] + self.tuning.noisy_pawn * self.rules.exchange(state, move) < bar:
                continue
            self.ordering.play(ply, move, False)
            self.reductions.expects_cut[ply + 1] = not self.reductions.expects_cut[ply]
            value = self.visit(ply, move, side, 0, bar - 1, bar, top + count)
            if value >= bar:
                value = self.visit(ply, move, side, depth - WINNING_CAPTURE_DEPTH + 1, bar - 1, bar, top + count)
            if value >= bar:
                return value - margin if value < DECISIVE else value
        return UNKNOWN

    def try_null_move(self, ply: int, depth: int, beta: float, top: int) -> float:
        """A lower bound of at least beta if the mover could pass and still reach it, or else UNKNOWN."""
        child = self.state(ply + 1)
        if not self.rules.skip(self.state(ply), child) or self.limits.spend(1):
            return UNKNOWN
        keys = self.path.keys
        keys[ply + 1] = self.rules.key(child)
        self.ordering.play(ply, NO_MOVE, False)
        self.reductions.expects_cut[ply + 1] = not self.reductions.expects_cut[ply]
        key = keys[ply]
        keys[ply] = 0  # a return to this position by way of a pass is no repetition
        value = -self.search(ply + 1, child.turn, depth, -beta, 1 - beta, top)
        keys[ply] = key
        return UNKNOWN if value < beta else value if value < DECISIVE else beta
