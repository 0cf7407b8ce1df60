"""The tournament search, with an exact solver for games that know how long they can last, such as Othello.

The solver asks only whether the result reaches a bound, and closes in on it by such tests (MTD(f); Plaat and
others, 1996). Far from the end, shallow searches order the moves; near it, the game's hints do.
"""

from __future__ import annotations

import math

from plyforge.core.game import CHANCE, game_score
from plyforge.core.position import Position
from plyforge.core.rules import Rules
from plyforge.evaluation import Model
from plyforge.jit import entry, inline
from plyforge.search.agent import Analysis, Line, Request
from plyforge.search.deepening import NO_MOVE
from plyforge.search.path import MAX_HISTORY, MAX_PLY
from plyforge.search.pvs import MOST_UNITS, PrincipalVariation
from plyforge.search.scores import DECISIVE, INFINITY, whole
from plyforge.search.table import DEFAULT_MEGABYTES, Table

STEP = 2.0**-10  # results that differ by less are taken for equal
FARTHEST = 60  # plies to the end

# From so many plies to the end...
HINTED = 3  # ...moves are ordered by the game's hints
REMEMBERED = 7  # ...bounds are kept in a table
EVALUATED = 11  # ...moves are ordered by the evaluator, and by how few replies they leave
SEARCHED = 15  # ...and by a search, which deepens by a ply for each two more
REPLY_UNITS = 60.0
NODES_AT_THE_END = 10.0  # the expected size of a solution is this times the cube root of the branching, each ply
PREPARATION = 0.02  # of that size, spent on finding a first guess


class Solver(PrincipalVariation):
    bounds: Table  # a slot's score is a lower bound on the result, and its estimate an upper
    greatest: float  # no result is larger
    proof: int  # the move that decided the last test
    gave_up: bool  # it has met chance or a line without end, so it is no use in this game

    def __init__(self, rules: Rules, model: Model, hash: float = DEFAULT_MEGABYTES) -> None:
        super().__init__(rules, model, hash / 2)
        self.bounds = Table(hash / 2)
        self.greatest = rules.result_bound

    @staticmethod
    def suits(rules: Rules) -> bool:
        """The solver ignores repetitions. That is safe unless a second occurrence ends the game, or the game so far
        has one: a proof that ends never needs to pass through a position twice."""
        return rules.has("plies_to_end") and not rules.has_drawn and not rules.facts.cycles and rules.repetitions != 2

    def new_game(self, seed: int) -> None:
        super().new_game(seed)
        self.bounds.forget()
        self.gave_up = False

    def reserve(self, request: Request) -> None:
        super().reserve(request)
        self.bounds.fit(request)

    # Python: when to solve, and the series of tests.

    def is_time_to_solve(self, request: Request, depth: int) -> bool:
        left, limits = self.plies_left(), self.limits
        if not 0 < left <= min(request.depth or FARTHEST, FARTHEST) or 2 * left + 2 > self.plies_allowed:
            return False
        if self.gave_up or self.has_repeated():
            return False
        expected = NODES_AT_THE_END * self.rules.facts.typical_moves ** (left / 3) * self.wanted
        seconds = request.aim or request.time
        affordable = min(request.nodes or math.inf, seconds * limits.nodes / limits.seconds if seconds else math.inf)
        return depth >= left or (PREPARATION * expected <= limits.nodes and expected <= 2 * affordable)

    def has_repeated(self) -> bool:
        keys = self.all_keys[MAX_HISTORY - self.earlier : MAX_HISTORY + 1].tolist()
        return len(set(keys)) < len(keys)

    def is_enough(self, request: Request, depth: int) -> bool:
        return super().is_enough(request, depth) or self.is_time_to_solve(request, depth)

    def deepen(self, position: Position, request: Request) -> Analysis:
        guess = super().deepen(position, request)
        if guess.exact or self.limits.stopped or not self.is_time_to_solve(request, guess.depth):
            return guess
        self.bounds.next_search()
        moves = self.root.array["move"][: self.root_count].tolist()
        groups = [moves] if self.wanted == 1 else [[move] for move in moves]
        found = [self.close_in(position, group, guess.value or 0) for group in groups]
        if self.gave_up:
            self.limits.stopped = bool(request.control and request.control.stopped)
            self.limits.next_poll = 0  # any other limit that has been reached is noticed at the next node
            return super().deepen(position, request)
        if self.limits.stopped:  # a proven win is still worth more than a guess
            lines, depth = (found[0],) if self.wanted == 1 and (found[0].value or 0) > 0 else guess.lines, guess.depth
        else:
            lines = tuple(sorted(found, key=lambda line: -(line.value or 0))[: self.wanted])
            depth = self.plies_left()
        reason = self.why_stopped() if self.limits.stopped else "solved"
        analysis = Analysis(position, lines, depth, self.limits.nodes, self.limits.seconds, reason)
        if request.report:
            request.report(analysis)
        return analysis

    def close_in(self, position: Position, moves: list[int], guess: float) -> Line:
        """The best of the root's `moves`. If it is stopped, the value is a lower bound."""
        low, high, bound = -INFINITY, INFINITY, float(round(guess))
        while low < high - STEP / 2:
            self.moves[: len(moves)] = moves
            value = self.test_root(len(moves), bound)
            if self.limits.stopped:
                return Line((moves[0],), whole(low) if low > 0 else None, chance=lambda: 1.0)
            if value >= bound:
                low, bound = value, value + STEP
                moves.insert(0, moves.pop(moves.index(self.proof)))
            else:
                high = bound = value
        codes = self.best_line(position, moves[0], low)
        return Line(codes, whole(low + 0.0), True, chance=lambda: game_score(low))

    def best_line(self, position: Position, move: int, value: float) -> tuple[int, ...]:
        """Each move is one that keeps the value. The table makes this cheap."""
        codes, now = [move], position.play(move)
        while not now.over:
            self.place(now)
            self.moves[: len(now.codes)] = now.codes
            self.test_line(value if now.turn == position.turn else -value)
            if self.limits.stopped:
                break
            codes.append(self.proof)
            now = now.play(self.proof)
        self.place(position)
        return tuple(codes)

    # Compiled

    @entry
    def plies_left(self) -> int:
        return self.rules.plies_left(self.state(0))

    @entry
    def test_root(self, count: int, bound: float) -> float:
        for index in range(count):
            self.priorities[index] = -index
        return self.try_moves(0, self.state(0).turn, bound, self.plies_left(), 0, count, True)

    @entry
    def test_line(self, bound: float) -> float:
        state = self.state(0)
        left, count = self.rules.plies_left(state), self.rules.moves(state, self.moves)
        slot = self.bounds.find(self.keys[0])
        self.sort_for_proof(
            0, left, slot.move if self.bounds.holds(slot, self.keys[0], slot.move) else NO_MOVE, 0, count
        )
        return self.try_moves(0, state.turn, bound, left, 0, count, True)

    @inline
    def try_moves(self, ply: int, side: int, bound: float, left: int, top: int, count: int, ordered: bool) -> float:
        state, child, best, best_move = self.state(ply), self.state(ply + 1), -INFINITY, NO_MOVE
        for index in range(count):
            move = self.pick(top, index, count) if ordered else self.moves[top + index]
            if self.limits.spend(1):
                break
            self.rules.make(state, move, child)
            if child.turn == side:
                value = self.test(ply + 1, side, bound, left - 1, top + count)
            else:
                value = -self.test(ply + 1, 1 - side, STEP / 2 - bound, left - 1, top + count)
            if value > best:
                best, best_move = value, move
                if best >= bound:
                    break
        self.proof = best_move
        return best

    def sort_for_proof(self, ply: int, left: int, first: int, top: int, count: int) -> None:
        side, depth = self.state(ply).turn, (left - SEARCHED) // 2 + 1
        if left < EVALUATED:
            self.rank(ply, top, count)
        for index in range(top, top + count):
            move = self.moves[index]
            if move == first:
                self.priorities[index] = 1 << 60
            elif left >= EVALUATED:
                self.played[ply] = move
                score = self.visit(ply, move, side, max(depth, 0), -INFINITY, INFINITY, top + count)
                replies = self.rules.count(self.state(ply + 1), self.moves[top + count :])
                score = math.copysign(MOST_UNITS, score) if abs(score) >= DECISIVE else score
                self.priorities[index] = int(score - REPLY_UNITS * replies)

    def test(self, ply: int, side: int, bound: float, left: int, top: int) -> float:
        """At least `bound` if the mover's result is, and then a lower bound on it; else an upper bound."""
        rules, state = self.rules, self.state(ply)
        count = rules.moves(state, self.moves[top:])
        if count == 0:
            return rules.result(state) * (1 - 2 * side)
        if state.turn == CHANCE or ply >= min(MAX_PLY, self.plies_allowed):
            self.gave_up = self.limits.stopped = True
            return 0.0
        if not -self.greatest < bound <= self.greatest:  # searching would prove it only by trying everything
            return math.copysign(self.greatest, bound)
        if left < REMEMBERED or count == 1:
            ordered = left >= HINTED and count > 1
            if ordered:
                self.rank(ply, top, count)
            return self.try_moves(ply, side, bound, left, top, count, ordered)

        key = self.keys[ply] = rules.key(state)
        slot = self.bounds.find(key)
        first, low, high = slot.move, slot.score, 0.0 + slot.estimate
        if not self.bounds.holds(slot, key, first):
            first, low, high = NO_MOVE, -INFINITY, INFINITY
        if low >= bound or high < bound:
            return low if low >= bound else high
        self.sort_for_proof(ply, left, first, top, count)
        value = self.try_moves(ply, side, bound, left, top, count, True)
        if not self.limits.stopped:
            if value >= bound:
                self.bounds.store(key, self.proof, value, high, left, 0)
            else:
                self.bounds.store(key, first, low, value, left, 0)
        return value
