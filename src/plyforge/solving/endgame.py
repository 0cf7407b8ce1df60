"""An exact solver for games that know how long they can last, such as Othello.

A heuristic search deepens until the end seems within reach. The solver then closes in on the result from that search's
guess, by tests of whether it reaches a bound (MTD(f); Plaat and others, 1996).
"""

from __future__ import annotations

import dataclasses
import functools
import math

from plyforge.game import hooks
from plyforge.game.game import game_score
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.jit import program_of
from plyforge.jit.limits import Control
from plyforge.search.agent import Analysis, Line, Request, Wrapper, why_stopped
from plyforge.search.deepening import deepen
from plyforge.search.pvs import PrincipalVariation
from plyforge.search.scores import INFINITY, whole
from plyforge.solving.null_window import STEP, NullWindowTest

FARTHEST = 60  # plies from the end
NODES_AT_THE_END = 10.0  # a solution is expected to take this many, times the cube root of the branching for each ply
PREPARATION = 0.02  # the share of those nodes that is first spent on finding a guess


class EndgameSolver(Wrapper):
    def __init__(self, search: PrincipalVariation, megabytes: float) -> None:
        super().__init__(search)
        self.search = search
        self.limits = search.limits
        self.prover = NullWindowTest(search, megabytes)

    @staticmethod
    def suits(rules: Rules) -> bool:
        """A proof that ends need never pass through a position twice, so the solver can ignore repetitions.

        That fails if a second occurrence ends the game, or if the game so far has one, which `is_due` looks for.
        """
        return (
            rules.has(hooks.PLIES_TO_END) and not rules.has_drawn and not rules.facts.cycles and rules.repetitions != 2
        )

    def warm_up(self) -> None:
        super().warm_up()
        program_of(NullWindowTest)

    def new_game(self, seed: int) -> None:
        super().new_game(seed)
        self.prover.bounds.forget()
        self.prover.gave_up = False

    def think(self, position: Position, request: Request) -> Analysis:
        # 1. Search for a guess, until it is time to solve.
        self.warm_up()
        self.prover.bounds.fit(request)
        guess = self.search.think(position, dataclasses.replace(request, until=functools.partial(self.is_due, request)))
        if request.leaves_no_choice(position) or guess.exact or self.limits.stopped:
            return guess
        if not self.is_due(request, guess.depth):
            return guess

        # 2. Solve, within what is left of the same limits.
        control = request.control or Control()
        with control.watching(self.limits):
            analysis = self.solve(position, request, guess)

            # 3. If the game turns out not to suit the solver, the search goes on.
            if self.prover.gave_up:
                self.limits.stopped = control.stopped
                self.limits.next_poll = 0  # any other limit that has been reached is noticed at the next node
                analysis = deepen(self.search, position, request)
            elif request.report:
                request.report(analysis)
        if self.limits.interrupted:
            raise KeyboardInterrupt
        return analysis

    def is_due(self, request: Request, depth: int) -> bool:
        """Whether to solve the root, now that the search has finished this depth."""
        path = self.search.path
        left = self.prover.plies_left()
        if not 0 < left <= min(request.depth or FARTHEST, FARTHEST) or 2 * left + 2 > path.plies_allowed:
            return False
        if self.prover.gave_up or path.has_repeated():
            return False
        expected = NODES_AT_THE_END * self.search.rules.facts.typical_moves ** (left / 3) * self.search.root.wanted
        seconds = request.aim or request.time
        in_time = seconds * self.limits.nodes / self.limits.seconds if seconds else math.inf
        affordable = min(request.nodes or math.inf, in_time)
        return depth >= left or (PREPARATION * expected <= self.limits.nodes and expected <= 2 * affordable)

    def solve(self, position: Position, request: Request, guess: Analysis) -> Analysis:
        limits = self.limits
        wanted = self.search.root.wanted
        moves = self.search.root.moves.array["move"][: self.search.root.count].tolist()
        self.prover.bounds.next_search()
        groups = [moves] if wanted == 1 else [[move] for move in moves]
        found = [self.close_in(position, group, guess.value or 0) for group in groups]
        if limits.stopped:
            wins = wanted == 1 and (found[0].value or 0) > 0  # a proven win is still worth more than a guess
            lines = (found[0],) if wins else guess.lines
            return Analysis(position, lines, guess.depth, limits.nodes, limits.seconds, why_stopped(limits))
        lines = tuple(sorted(found, key=lambda line: -(line.value or 0))[:wanted])
        return Analysis(position, lines, self.prover.plies_left(), limits.nodes, limits.seconds, "solved")

    def close_in(self, position: Position, moves: list[int], guess: float) -> Line:
        """The best of the root's `moves`. If the solver is stopped, the value is a lower bound."""
        prover = self.prover
        low, high = -INFINITY, INFINITY
        bound = float(round(guess))
        while low < high - STEP / 2:
            prover.moves[: len(moves)] = moves
            value = prover.test_moves(len(moves), bound)
            if self.limits.stopped:
                return Line((moves[0],), whole(low) if low > 0 else None, chance=lambda: 1.0)
            if value >= bound:
                low = value
                bound = value + STEP
                moves.remove(prover.best_move)
                moves.insert(0, prover.best_move)
            else:
                high = bound = value
        codes = self.best_line(position, moves[0], low)
        return Line(codes, whole(low + 0.0), True, chance=lambda: game_score(low))

    def best_line(self, position: Position, move: int, value: float) -> tuple[int, ...]:
        """Each move is one that keeps the value. The table makes this cheap."""
        prover = self.prover
        codes = [move]
        now = position.play(move)
        while now.is_decision and not now.over:
            prover.path.place(now)
            prover.test_root(value if now.turn == position.turn else -value)
            if self.limits.stopped:
                break
            codes.append(prover.best_move)
            now = now.play(prover.best_move)
        prover.path.place(position)
        return tuple(codes)
