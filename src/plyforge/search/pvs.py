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
from plyforge.jit import Floats, Int8s, Ints, entry, inline
from plyforge.jit.limits import Control
from plyforge.search.agent import Request
from plyforge.search.deepening import MAX_DEPTH, every_depth
from plyforge.search.depth_first import DepthFirst
from plyforge.search.ordering import KILLER_RANK, NO_MOVE, TACTICAL_RANK, ContinuationOrdering, is_quiet
from plyforge.search.path import GOES_ON, MAX_PLY
from plyforge.search.probcut import shallow_depth
from plyforge.search.proofs import ESTIMATED, PROVEN
from plyforge.search.scores import DECISIVE, INFINITY, moved_away
from plyforge.search.table import DEFAULT_MEGABYTES, LOWER, NO_BOUND, PROVEN_DEPTH, UPPER, Table, bound_of, flags_at

UNITS_PER_LOGIT = 174.0  # the usual scale of centipawns: 400 of them are odds of 10 to 1
MOST_UNITS = 30_000.0
UNKNOWN = -40_000.0  # stands for no score, such as the estimate of a position whose mover must respond

# Margins are in units, and depths in plies. They start from values that are usual in chess engines.
ASPIRATION = 20.0
ASPIRATION_DEPTH = 4
WIDEST_ASPIRATION = 400.0
REVERSE_FUTILITY = 75.0
REVERSE_FUTILITY_DEPTH = 8
NULL_MOVE_DEPTH = 2
NULL_MOVE_UNITS_PER_PLY = 200
UNKNOWN_NODE_DEPTH = 4  # from here, a node without a move in the table is searched a ply less deep
SINGULAR_DEPTH = 7
SINGULAR_SHORTFALL = 3  # the table's score may come from a search that was so much shallower
FUTILITY_BASE = 120.0
FUTILITY = 90.0
FUTILITY_DEPTH = 7
BAD_HISTORY_PER_PLY = -4000
BAD_HISTORY_DEPTH = 4
PROMISING_RANK = 4000
QUICKER_WIN_DEPTH = 4

# The material, in pawns for each ply of depth, that a move may lose and still be searched.
QUIET_EXCHANGE = -0.6
TACTICAL_EXCHANGE = -1.0
CHECK_EXCHANGE = -2.0
EXCHANGE_DEPTH = 8

# Late-move reductions, by depth and by the move's place in the order.
REDUCTIONS = np.array([[0.75 + math.log(d or 1) * math.log(n or 1) / 2.3 for n in range(64)] for d in range(64)])
REDUCTION_DEPTH = 3
HISTORY_PER_PLY = 10_000
CAUTIOUS_REDUCTIONS = 0.7  # their weight in a game that has not opted into pruning


class PrincipalVariation(DepthFirst):
    table: Table
    ordering: ContinuationOrdering
    units_per_value: float  # of the evaluator
    prunes: bool
    weighs_exchanges: bool
    reduction_weight: float
    probcut_margins: Floats  # by depth; zero where there is no ProbCut
    last_score: float  # of the last whole iteration

    # By ply.
    estimates: Floats  # from -2
    expects_cut: Int8s
    excluded: Ints  # the move that a test for a singular extension leaves out

    def __init__(self, rules: Rules, model: Model, hash: float = DEFAULT_MEGABYTES) -> None:
        super().__init__(rules, model)
        self.path.inner_repetitions = 2
        self.table = Table(hash)
        self.ordering = ContinuationOrdering(rules)
        self.units_per_value = UNITS_PER_LOGIT / model.scale
        self.prunes = rules.has(hooks.NULL_MOVE)
        self.weighs_exchanges = rules.has(hooks.EXCHANGE_VALUE)
        self.reduction_weight = 1.0 if self.prunes else CAUTIOUS_REDUCTIONS
        self.probcut_margins = np.zeros(MAX_PLY)
        self.estimates = np.zeros(MAX_PLY + 4)[2:]
        self.expects_cut = np.zeros(MAX_PLY + 2, np.int8)
        self.excluded = np.full(MAX_PLY + 2, NO_MOVE, np.int64)

    # In Python

    def new_game(self, seed: int) -> None:
        super().new_game(seed)
        self.table.forget()
        self.ordering.clear()
        self.estimates[:] = 0
        self.expects_cut[:] = 0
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
        self.estimates[0] = UNKNOWN if self.rules.must_respond(self.state(0)) else self.root_estimate()
        narrow = depth >= ASPIRATION_DEPTH and self.root.wanted == 1 and abs(self.last_score) < DECISIVE
        width = ASPIRATION if narrow else INFINITY
        alpha = self.last_score - width
        beta = self.last_score + width
        while True:
            searched = self.search_root(depth, alpha, beta)
            score = self.root.moves[0].score
            if searched < self.root.count:
                return searched if score > alpha else 0
            if alpha < score < beta:
                self.last_score = score
                return searched
            width = 2 * width if width < WIDEST_ASPIRATION and abs(score) < DECISIVE else INFINITY
            if score <= alpha:
                alpha = score - width
            else:
                beta = score + width

    def visit_root_move(self, index: int, side: int, depth: int, alpha: float, beta: float) -> float:
        move = self.root.moves[index].move
        self.ordering.played[0] = move
        if index < self.root.wanted:
            return self.visit(0, move, side, depth - 1, alpha, beta, 0)
        return self.scout(0, move, side, depth - 1, self.usual_reduction(depth, index) - 1, alpha, beta, 0)

    @entry
    def score_move(self, ply: int, move: int, depth: int, top: int) -> float:
        """The score of one move from a position on the path, for a caller that shares the path and the move stack."""
        self.ordering.played[ply] = move
        return self.visit(ply, move, self.state(ply).turn, depth, -INFINITY, INFINITY, top)

    # The tree

    def search(self, ply: int, side: int, depth: int, alpha: float, beta: float, top: int) -> float:
        # 1. Stop at the horizon, and at the end of the game.
        if depth <= 0 or ply >= MAX_PLY:
            return self.leaf(ply, side, alpha, beta, top)
        rules = self.rules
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
        hit = self.table.holds(slot, key, table_move) and excluded == NO_MOVE
        if not hit:
            table_move = NO_MOVE
            bound = NO_BOUND
        if not on_main_line and known_depth >= depth and bound & (LOWER if known >= beta else UPPER):
            self.flags = flags_at(known_depth)
            return known

        # 3. Find the static estimate, and whether it has risen since this side's last move.
        forced = rules.must_respond(state)
        estimate = self.estimates[ply] if excluded != NO_MOVE else slot.estimate
        if excluded == NO_MOVE and not hit:
            estimate = UNKNOWN if forced else self.estimate(ply, side)
        self.estimates[ply] = estimate
        self.ordering.killers[ply + 1] = NO_MOVE
        improving = not forced and estimate > self.estimates[ply - 2]

        # 4. Prune the whole position, by reverse futility, a null move or ProbCut.
        if not on_main_line and not forced and excluded == NO_MOVE and abs(beta) < DECISIVE:
            knows_better = bound & (LOWER if known > estimate else UPPER) and abs(known) < DECISIVE
            value = self.prune_position(ply, side, depth, beta, known if knows_better else estimate, improving, top)
            if value != UNKNOWN or self.limits.stopped:
                self.flags = ESTIMATED
                return value

        # 5. Reduce a position of which nothing is known, and extend the table's move if it is singular.
        extension = 0
        if self.prunes and table_move == NO_MOVE:
            if depth >= UNKNOWN_NODE_DEPTH and excluded == NO_MOVE:
                depth -= 1
        elif self.prunes and depth >= SINGULAR_DEPTH:
            if bound & LOWER and known_depth >= depth - SINGULAR_SHORTFALL and abs(known) < DECISIVE:
                extension = self.singular_extension(ply, side, depth, table_move, known, beta, top)
        if self.limits.stopped:
            return 0.0

        # 6. Generate the moves. If the table has one, it is tried before the others are even generated.
        moves = self.moves[top:]
        ranks = self.priorities[top:]
        count = 1
        if table_move == NO_MOVE:
            count = self.ordering.generate(state, ply, table_move, moves, ranks)
        else:
            moves[0] = table_move
            self.rank(ply, top, 1)
            ranks[0] = TACTICAL_RANK if ranks[0] >= TACTICAL else 0
        quiet_limit = (3 + depth * depth) // (2 - improving)
        self.lines.clear(ply)

        best = -INFINITY
        best_move = table_move
        flags = PROVEN
        index = 0
        while index < count:
            move = table_move if index == 0 and table_move != NO_MOVE else self.pick(top, index, count)
            if move == excluded:
                index += 1
                continue
            rank = ranks[index]
            floor = max(alpha, best)
            reduction = self.usual_reduction(depth, index + 1)
            seeks_quicker_win = floor >= DECISIVE and depth <= QUICKER_WIN_DEPTH  # which may begin with any move

            # 7. Prune late quiet moves, futile moves, and moves that lose material.
            if self.prunes and not forced and best > -DECISIVE and not seeks_quicker_win:
                if index >= quiet_limit and rank < KILLER_RANK:
                    quiet_limit = count
                    count = self.drop_quiet_moves(ply, top, index, count)
                    flags |= ESTIMATED
                    continue
                if self.is_hopeless(ply, index, depth, max(depth - 1 - reduction, 0), floor, top):
                    index += 1
                    flags |= ESTIMATED
                    continue

            # 8. Search the first move with the full window. The only answer to a threat is extended.
            self.ordering.played[ply] = move
            if best == -INFINITY:
                if forced and count == 1 and (table_move == NO_MOVE or rules.count(state, moves[1:]) == 1):
                    extension = 1
                self.expects_cut[ply + 1] = not on_main_line and not self.expects_cut[ply]
                value = self.visit(ply, move, side, depth - 1 + extension, floor, beta, top + count)

            # 9. Search a later move with a null window, and less deep the less it promises.
            else:
                if depth < REDUCTION_DEPTH or seeks_quicker_win or rank >= TACTICAL_RANK or index < 1 + on_main_line:
                    reduction = 0
                elif self.prunes:
                    reduction += self.expects_cut[ply] + (not improving) - on_main_line - forced
                    reduction -= 1 if rank == KILLER_RANK or not is_quiet(rank) else int(rank / HISTORY_PER_PLY)
                else:
                    reduction -= on_main_line
                value = self.scout(ply, move, side, depth - 1, reduction, floor, beta, top + count)
            if self.limits.stopped:
                return 0.0

            # 10. Keep the best move, and stop at one that is too good for the opponent to allow.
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
            if index == 0 and table_move != NO_MOVE:
                count = self.ordering.generate(state, ply, table_move, moves, ranks)
            index += 1

        # 11. Remember the result, unless a move was left out.
        self.flags = flags
        if excluded != NO_MOVE:
            return max(best, alpha - MOST_UNITS)
        bound = bound_of(best, alpha, beta)
        self.table.remember(key, ply, best_move, best, estimate, min(depth, PROVEN_DEPTH - 1), bound, flags)
        return best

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

    @inline
    def make(self, ply: int, move: int) -> State:
        path = self.path
        child = path.make(ply, move)
        self.table.prefetch(path.keys[ply + 1])
        return child

    @inline
    def estimate(self, ply: int, side: int) -> float:
        self.flags = ESTIMATED
        units = min(max(self.evaluator.value(self.state(ply)) * self.units_per_value, -MOST_UNITS), MOST_UNITS)
        return float(int(units))

    @inline
    def wants_line(self, alpha: float, beta: float) -> bool:
        return beta - alpha > 1

    # Extensions and reductions

    @inline
    def usual_reduction(self, depth: int, place: int) -> int:
        return int(REDUCTIONS[min(depth, 63), min(place, 63)] * self.reduction_weight)

    def singular_extension(
        self, ply: int, side: int, depth: int, move: int, known: float, beta: float, top: int
    ) -> int:
        """The plies to add for the table's move if no other comes near it. They are negative if another cuts too."""
        bar = known - 2 * depth
        self.excluded[ply] = move
        others = self.search(ply, side, (depth - 1) // 2, bar - 1, bar, top)
        self.excluded[ply] = NO_MOVE
        if others < bar:
            return 1
        return -2 if bar >= beta else -1 if known >= beta else 0

    # Forward pruning

    def prune_position(
        self, ply: int, side: int, depth: int, beta: float, guess: float, improving: bool, top: int
    ) -> float:
        """A bound that makes searching the moves needless, or UNKNOWN. The window is null."""
        if self.prunes:
            if depth <= REVERSE_FUTILITY_DEPTH and guess - REVERSE_FUTILITY * (depth - improving) >= beta:
                return (guess + beta) // 2
            if depth >= NULL_MOVE_DEPTH and guess >= beta and self.ordering.played[ply - 1] != NO_MOVE:
                reduction = 4 + depth // 4 + min(int(guess - beta) // NULL_MOVE_UNITS_PER_PLY, 3)
                return self.try_null_move(ply, depth - reduction, beta, top)
        elif margin := self.probcut_margins[depth]:
            high = beta + margin
            if guess >= beta and self.search(ply, side, shallow_depth(depth), high - 1, high, top) >= high:
                return beta
            low = beta - 1 - margin
            if guess < beta and self.search(ply, side, shallow_depth(depth), low, low + 1, top) <= low:
                return beta - 1
        return UNKNOWN

    def try_null_move(self, ply: int, depth: int, beta: float, top: int) -> float:
        """A lower bound of at least beta if the mover could pass and still reach it, or else UNKNOWN."""
        child = self.state(ply + 1)
        if not self.rules.skip(self.state(ply), child) or self.limits.spend(1):
            return UNKNOWN
        keys = self.path.keys
        keys[ply + 1] = self.rules.key(child)
        self.ordering.played[ply] = NO_MOVE
        self.expects_cut[ply + 1] = not self.expects_cut[ply]
        key = keys[ply]
        keys[ply] = 0  # a return to this position by way of a pass is no repetition
        value = -self.search(ply + 1, child.turn, depth, -beta, 1 - beta, top)
        keys[ply] = key
        return UNKNOWN if value < beta else value if value < DECISIVE else beta

    @inline
    def forces_a_reply(self, ply: int, move: int) -> bool:
        self.rules.make(self.state(ply), move, self.state(ply + 1))
        return self.rules.must_respond(self.state(ply + 1))

    def drop_quiet_moves(self, ply: int, top: int, index: int, count: int) -> int:
        """Of the moves from `index` on, keep only sacrifices and promising checks. Return the new count."""
        kept = top + index
        for late in range(top + index, top + count):
            move = self.moves[late]
            rank = self.priorities[late]
            self.moves[kept] = move
            self.priorities[kept] = rank
            kept += not is_quiet(rank) or (rank > PROMISING_RANK and self.forces_a_reply(ply, move))
        return kept - top

    def is_hopeless(self, ply: int, index: int, depth: int, reduced: int, alpha: float, top: int) -> bool:
        """Whether a game that opts into pruning may skip the move, which would be searched to the depth `reduced`."""
        move = self.moves[top + index]
        rank = self.priorities[top + index]
        least_exchange = TACTICAL_EXCHANGE * depth
        if is_quiet(rank):
            futile = reduced <= FUTILITY_DEPTH and self.estimates[ply] + FUTILITY_BASE + FUTILITY * reduced <= alpha
            has_bad_history = depth <= BAD_HISTORY_DEPTH and rank < BAD_HISTORY_PER_PLY * depth
            if not futile and not has_bad_history:
                least_exchange = QUIET_EXCHANGE * max(reduced, 1)
            elif self.forces_a_reply(ply, move):
                least_exchange = CHECK_EXCHANGE * depth
            else:
                return True
        if not self.weighs_exchanges or depth > EXCHANGE_DEPTH or rank >= KILLER_RANK:
            return False
        return self.rules.exchange(self.state(ply), move) < least_exchange

    @inline
    def skips_noisy(self, ply: int, move: int, hint: int, best: float) -> bool:
        if not self.weighs_exchanges or best <= -DECISIVE:
            return False
        return hint < TACTICAL or self.rules.exchange(self.state(ply), move) < 0
