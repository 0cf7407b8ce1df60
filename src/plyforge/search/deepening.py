"""What the depth-first searches share: the root, iterative deepening, leaves and quiescence.

A subclass writes `search`. Every edge of the tree passes through `visit`, so a subclass can watch them all.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import ClassVar

import numpy as np

from plyforge.core.game import CHANCE
from plyforge.core.position import Position
from plyforge.core.rules import Rules
from plyforge.evaluation import Evaluator, Model
from plyforge.jit import Floats, Ints, Struct, Vector, entry, inline
from plyforge.search.agent import Analysis, Line, Request
from plyforge.search.path import GOES_ON, MAX_PLY, PathSearch
from plyforge.search.scores import DECISIVE, INFINITY, line_of, result_score, with_open_rivals

MAX_DEPTH = 120
LINE_LENGTH = 64
MOST_SORTED = 48  # of thousands of moves, only so many are picked in order
NO_MOVE = -1

# Why a value may not be the position's true one.
ESTIMATED = 1  # it rests on an evaluation, or on pruning
PATH_DEPENDENT = 2  # it rests on a repetition or a draw counter


def every_depth(request: Request) -> range:
    return range(1, min(request.depth or MAX_DEPTH, MAX_DEPTH) + 1)


class RootMove(Struct):
    move: int
    score: float  # a true value for the best `wanted` moves, else an upper bound
    doubts: int
    line: int  # which row of `root_lines` is its own
    nodes: int


class DeepeningSearch(PathSearch):
    evaluator: Evaluator
    linear: bool  # a game of chance: results count as they are
    bound: float  # on the size of an estimate
    quiescence: bool
    doubts: int  # about the value that was last returned
    priorities: Ints  # beside `moves`
    lines: Ints  # for each ply, the length of its best line and then the line
    root: Vector[RootMove]
    root_count: int
    root_lines: Ints
    wanted: int
    probabilities: Floats  # beside `moves`

    options: ClassVar[Mapping[str, type]] = {"quiescence": bool, "table": bool}

    def __init__(self, rules: Rules, model: Model, quiescence: bool = True, table: bool = True) -> None:
        super().__init__(rules)
        self.model, self.evaluator = model, model.evaluator()
        self.linear = rules.facts.linear
        self.bound = rules.facts.max_result if self.linear else DECISIVE / 2
        self.quiescence = quiescence and rules.has_quiescence
        self.priorities, self.probabilities = self.move_stack(np.int64), self.move_stack(np.float64)
        self.lines = np.zeros((MAX_PLY + 2, LINE_LENGTH), np.int64)
        self.root, self.wanted = Vector(RootMove, rules.max_moves), 1
        self.root_lines = np.zeros((rules.max_moves, LINE_LENGTH), np.int64)

    # Python: one call of `iterate` for each depth.

    def depths(self, request: Request) -> Iterable[int]:
        """A search that remembers nothing gains nothing from deepening, unless it may be cut short."""
        depths = every_depth(request)
        return depths[-1:] if request.depth and request.nodes is None and request.time is None else depths

    def reserve(self, request: Request) -> None:
        """Take the memory that the search will need, before its clock starts."""

    def prepare(self, position: Position, request: Request) -> None:
        self.place(position)
        codes = request.among or position.codes
        self.moves[: len(codes)] = codes
        self.wanted = min(request.lines, len(codes))
        self.set_root(len(codes))

    def is_enough(self, request: Request, depth: int) -> bool:
        """Whether to stop between iterations, with time still left."""
        return request.aim is not None and self.limits.seconds > 0.6 * request.aim

    def think(self, position: Position, request: Request) -> Analysis:
        self.warm_up()
        self.reserve(request)
        with self.limits.running(request.nodes, request.time, request.control):
            self.prepare(position, request)
            if self.root_count == 1 and request.lines == 1 and not request.always_search:
                return self.unsearched(position, "only move")
            analysis = self.deepen(position, request)
        self.report_chance()
        return analysis

    def deepen(self, position: Position, request: Request) -> Analysis:
        lines: tuple[Line, ...] = ()
        reached, reason = 0, "depth limit"
        for depth in self.depths(request):
            searched = self.iterate(depth)
            if searched == self.root_count or (searched and (self.wanted == 1 or not lines)):
                lines = self.best_lines(min(self.wanted, searched), searched == self.root_count)
            if searched < self.root_count:
                reason = self.why_stopped()
                break
            reached = depth
            if request.report:
                request.report(Analysis(position, lines, depth, self.limits.nodes, self.limits.seconds))
            if self.is_solved(lines, depth) or self.is_enough(request, depth):
                reason = "solved" if lines[0].exact else "time limit"
                break
        if not lines:
            return self.unsearched(position, reason)
        return Analysis(position, lines, reached, self.limits.nodes, self.limits.seconds, reason)

    def is_solved(self, lines: tuple[Line, ...], depth: int) -> bool:
        """A win that lies beyond the depth may not be the shortest, unless the whole tree was seen."""
        doubts = self.root.array["doubts"]
        return all(
            line.exact and (not doubts[index] & ESTIMATED or (line.plies_to_result or 0) <= depth)
            for index, line in enumerate(lines)
        )

    def best_lines(self, count: int, complete: bool) -> tuple[Line, ...]:
        lines = []
        for _, score, doubts, row, _ in self.root.array[:count].tolist():
            stored = self.root_lines[row].tolist()
            proven = complete and not doubts & ESTIMATED
            lines.append(line_of(self.model, tuple(stored[1 : 1 + stored[0]]), self.to_estimate(score), proven))
        # When only some moves are listed, the doubts of the first include those of the rest.
        settled = complete and (count < self.root_count or all(line.exact for line in lines))
        return tuple(lines) if settled else with_open_rivals(self.rules, tuple(lines))

    def to_estimate(self, score: float) -> float:
        """From this search's units to the evaluator's."""
        return score

    def unsearched(self, position: Position, reason: str) -> Analysis:
        line = line_of(self.model, (self.root[0].move,), self.to_estimate(self.root_estimate()), False)
        return Analysis(position, (line,), 0, self.limits.nodes, self.limits.seconds, reason)

    # The root

    @entry
    def root_estimate(self) -> float:
        return self.estimate(0, self.state(0).turn)

    @entry
    def set_root(self, count: int) -> None:
        """Take the first `count` of `moves` as the root's."""
        self.order_root(count)
        self.root_count = count
        for index in range(count):
            entry = self.root[index]
            entry.move, entry.score, entry.doubts, entry.line, entry.nodes = self.moves[index], 0.0, ESTIMATED, index, 0

    def order_root(self, count: int) -> None:
        pass

    def sort_root_by_hints(self, count: int) -> None:
        self.rank(0, 0, count)
        for index in range(count):
            self.pick(0, index, count)

    @entry
    def iterate(self, depth: int) -> int:
        """Search every root move, and sort the best to the front. Gives how many were done before a stop."""
        return self.search_root(depth, -INFINITY, INFINITY)

    def search_root(self, depth: int, alpha: float, beta: float) -> int:
        side, others = self.state(0).turn, 0
        for index in range(self.root_count):
            entry, before = self.root[index], self.limits.nodes
            floor = max(alpha, self.root[self.wanted - 1].score) if index >= self.wanted else alpha
            score = self.visit_root_move(index, side, depth, floor, beta)
            entry.nodes += self.limits.nodes - before
            if self.limits.stopped:
                return index
            entry.score, entry.doubts = score, self.doubts
            others |= self.doubts
            if score > floor or index < self.wanted:
                self.adopt_line(0, entry.move)
                for step in range(self.lines[0] + 1):
                    self.root_lines[entry.line * LINE_LENGTH + step] = self.lines[step]
                self.promote(index)
            if score >= beta:
                break
        if self.wanted < self.root_count:  # the best move is only as sure as the refutations of the rest
            self.root[0].doubts |= others
        return self.root_count

    def visit_root_move(self, index: int, side: int, depth: int, alpha: float, beta: float) -> float:
        return self.visit(0, self.root[index].move, side, depth - 1, alpha, beta, 0)

    def promote(self, index: int) -> None:
        entry = self.root[index]
        move, score, doubts, line, nodes = entry.move, entry.score, entry.doubts, entry.line, entry.nodes
        while index > 0 and (index >= self.wanted or self.root[index - 1].score < score):
            entry, above = self.root[index], self.root[index - 1]
            entry.move, entry.score, entry.doubts = above.move, above.score, above.doubts
            entry.line, entry.nodes = above.line, above.nodes
            index -= 1
        entry = self.root[index]
        entry.move, entry.score, entry.doubts, entry.line, entry.nodes = move, score, doubts, line, nodes

    # The tree. `top` is where the free part of the move stack begins.

    def search(self, ply: int, side: int, depth: int, alpha: float, beta: float, top: int) -> float:
        """The position's value for `side`, who is to move unless it is a chance node. It sets `doubts`."""
        raise NotImplementedError

    @inline
    def visit(self, ply: int, move: int, side: int, depth: int, alpha: float, beta: float, top: int) -> float:
        """The value for `side` of the position after `move`. It is meaningless once `limits.stopped`."""
        if self.limits.spend(1):
            return 0.0
        turn = self.make(ply, move).turn
        self.lines[(ply + 1) * LINE_LENGTH] = 0
        if turn == CHANCE and not self.linear:
            return self.unexpected_chance(ply + 1, side, top)
        if turn == side or turn == CHANCE:
            return self.search(ply + 1, side, depth, alpha, beta, top)
        return -self.search(ply + 1, turn, depth, -beta, -alpha, top)

    def unexpected_chance(self, ply: int, side: int, top: int) -> float:
        """Scores without chance cannot be averaged, and no player may choose the outcome, so the value is unknown."""
        can_move = self.rules.can_move(self.state(ply), self.moves[top:])
        result = self.ending(ply, can_move)
        if result != GOES_ON:
            return self.finished(ply, side, result, can_move)
        self.met_chance = True
        self.doubts = ESTIMATED
        return 0.0

    @inline
    def adopt_line(self, ply: int, move: int) -> None:
        """The best line here is now `move`, then the next ply's line."""
        line, rest = self.lines[ply * LINE_LENGTH :], self.lines[(ply + 1) * LINE_LENGTH :]
        length = min(rest[0], LINE_LENGTH - 2)
        for step in range(1, length + 1):
            line[step + 1] = rest[step]
        line[0], line[1] = length + 1, move

    @inline
    def finished(self, ply: int, side: int, result: float, by_history: bool) -> float:
        self.doubts = PATH_DEPENDENT if by_history else 0
        own = -result if side else result
        return own if self.linear else result_score(own, ply)

    @inline
    def estimate(self, ply: int, side: int) -> float:
        state = self.state(ply)
        self.doubts = ESTIMATED
        if state.turn == CHANCE and not self.evaluator.at_chance:
            return 0.0
        value = min(max(self.evaluator.value(state), -self.bound), self.bound)
        return -value if state.turn == CHANCE and self.rules.viewer(state) != side else value

    @inline
    def is_leaf(self, ply: int, depth: int) -> bool:
        if ply >= MAX_PLY:
            return True
        return depth <= 0 and (self.state(ply).turn != CHANCE or self.evaluator.at_chance)

    @inline
    def rank(self, ply: int, top: int, count: int) -> None:
        """Fill in the game's hints for the moves at `top`."""
        if self.rules.has_priorities:
            self.rules.priorities(self.state(ply), self.moves[top:], count, self.priorities[top:])
        else:
            for index in range(top, top + count):
                self.priorities[index] = 0

    @inline
    def pick(self, top: int, index: int, count: int) -> int:
        """Bring the most promising of the remaining moves to `index`, and return it."""
        moves, priorities = self.moves[top:], self.priorities[top:]
        if index < MOST_SORTED:
            best, highest = index, priorities[index]
            for other in range(index + 1, count):
                if priorities[other] > highest:
                    best, highest = other, priorities[other]
            moves[index], moves[best] = moves[best], moves[index]
            priorities[index], priorities[best] = highest, priorities[index]
        return moves[index]

    @inline
    def leaf(self, ply: int, side: int, alpha: float, beta: float, top: int) -> float:
        can_move = self.rules.can_move(self.state(ply), self.moves[top:])
        result = self.ending(ply, can_move)
        if result != GOES_ON:
            return self.finished(ply, side, result, can_move)
        if self.quiescence and ply < MAX_PLY and self.state(ply).turn != CHANCE:
            return self.quiesce(ply, side, alpha, beta, top)
        return self.estimate(ply, side)

    @inline
    def skips_noisy(self, ply: int, move: int, hint: int, best: float) -> bool:
        """Whether quiescence search leaves the move out. An exact search leaves out none."""
        return False

    @inline
    def wants_line(self, alpha: float, beta: float) -> bool:
        return True

    def quiesce(self, ply: int, side: int, alpha: float, beta: float, top: int) -> float:
        """Follow noisy moves until the evaluation can be trusted. The mover may stand pat, unless forced."""
        rules, state = self.rules, self.state(ply)
        best, doubts = -INFINITY, 0
        if rules.must_respond(state):
            count = rules.moves(state, self.moves[top:])
        else:
            best, doubts = self.estimate(ply, side), ESTIMATED
            if best >= beta:
                return best
            count = rules.noisy(state, self.moves[top:])
        self.rank(ply, top, count)
        for index in range(count):
            move = self.pick(top, index, count)
            if self.skips_noisy(ply, move, self.priorities[top + index], best):
                doubts |= ESTIMATED
                continue
            value = self.visit(ply, move, side, -1, max(alpha, best), beta, top + count)
            doubts |= self.doubts
            if value > best:
                best = value
                if self.wants_line(alpha, beta):
                    self.adopt_line(ply, move)
            if best >= beta or self.limits.stopped:
                break
        self.doubts = doubts
        return best
