"""Star1 and Star2 (Ballard, 1983): alpha-beta for trees with chance nodes.

Values lie within the game's bound on results, so a chance node can stop once its unseen outcomes cannot bring it
into the window. Star2 first probes one move of each outcome, which tightens those bounds cheaply. Where no bound is
known, every outcome is searched.
"""

from __future__ import annotations

from typing import ClassVar

import numpy as np

from plyforge.core.errors import PlyforgeError
from plyforge.core.game import CHANCE
from plyforge.core.position import Position
from plyforge.core.rules import Rules
from plyforge.evaluation import Model
from plyforge.jit import Floats, inline
from plyforge.search.agent import Analysis, Request
from plyforge.search.deepening import DeepeningSearch
from plyforge.search.path import GOES_ON
from plyforge.search.scores import INFINITY


class Star1(DeepeningSearch):
    lows: Floats  # beside `moves`: what is known of each outcome
    highs: Floats
    probing: int  # the ply of a decision at which only the likeliest move is searched, or -1
    probe_was_whole: bool  # the last probe saw all there was: a leaf, or a single move
    largest_result: float
    result_bound: float

    handles_chance: ClassVar[bool] = True

    def __init__(self, rules: Rules, model: Model, quiescence: bool = True, table: bool = True) -> None:
        super().__init__(rules, model, quiescence)
        self.lows, self.highs = self.move_stack(np.float64), self.move_stack(np.float64)
        self.result_bound = rules.result_bound

    def think(self, position: Position, request: Request) -> Analysis:
        self.probing, self.largest_result = -1, 0
        analysis = super().think(position, request)
        if self.linear and self.largest_result > self.result_bound:
            raise PlyforgeError(
                f"A game of {self.rules.name} ended with a result of size {self.largest_result:g}, beyond the "
                f"{self.result_bound:g} that this search relies on. Raise `max_result` in the game's class."
            )
        return analysis

    @inline
    def finished(self, ply: int, side: int, result: float, by_history: bool) -> float:
        self.largest_result = max(self.largest_result, abs(result))
        return super().finished(ply, side, result, by_history)

    def order_root(self, count: int) -> None:
        self.sort_root_by_hints(count)

    def search(self, ply: int, side: int, depth: int, alpha: float, beta: float, top: int) -> float:
        if self.is_leaf(ply, depth):
            return self.leaf(ply, side, alpha, beta, top)
        count = self.rules.moves(self.state(ply), self.moves[top:])
        result = self.ending(ply, count > 0)
        if result != GOES_ON:
            return self.finished(ply, side, result, count > 0)
        if self.state(ply).turn == CHANCE:
            return self.average(ply, side, depth, alpha, beta, top, count)
        return self.decide(ply, side, depth, alpha, beta, top, count)

    def decide(self, ply: int, side: int, depth: int, alpha: float, beta: float, top: int, count: int) -> float:
        is_probe, best, doubts = self.probing == ply, -INFINITY, 0
        self.rank(ply, top, count)
        for index in range(1 if is_probe else count):
            move = self.pick(top, index, count)
            value = self.visit(ply, move, side, depth - 1, max(alpha, best), beta, top + count)
            doubts |= self.doubts
            if value > best:
                best = value
                self.adopt_line(ply, move)
            if best >= beta or self.limits.stopped:
                break
        self.doubts = doubts
        if is_probe:
            self.probe_was_whole = count == 1
        return best

    def probe(self, ply: int, side: int, depth: int, alpha: float, beta: float, top: int, count: int) -> int:
        """Tighten `lows` and `highs` before the search proper. Gives the doubts of what it learned."""
        return 0

    def expected(self, bounds: Floats, top: int, count: int) -> float:
        total = 0.0
        for index in range(top, top + count):
            total += self.probabilities[index] * bounds[index]
        return total

    def average_all(self, ply: int, side: int, depth: int, top: int, count: int) -> float:
        total = 0.0
        doubts = 0
        for index in range(top, top + count):
            if self.probabilities[index] > 0:
                value = self.visit(ply, self.moves[index], side, depth, -INFINITY, INFINITY, top + count)
                total += self.probabilities[index] * value
                doubts |= self.doubts
        self.doubts = doubts
        return total

    def average(self, ply: int, side: int, depth: int, alpha: float, beta: float, top: int, count: int) -> float:
        lows, highs = self.lows, self.highs
        self.rules.chances(self.state(ply), self.moves[top:], count, self.probabilities[top:])
        if self.result_bound == INFINITY:
            return self.average_all(ply, side, depth, top, count)
        for index in range(top, top + count):
            lows[index], highs[index] = -self.result_bound, self.result_bound
        doubts = self.probe(ply, side, depth, alpha, beta, top, count)
        low, high = self.expected(lows, top, count), self.expected(highs, top, count)
        for index in range(top, top + count):
            if low >= beta or high <= alpha or self.limits.stopped:
                break
            chance = self.probabilities[index]
            if chance == 0 or lows[index] == highs[index]:
                continue
            # The values of this outcome at which the others can no longer matter.
            floor = highs[index] - (high - alpha) / chance
            ceiling = lows[index] + (beta - low) / chance
            window = max(floor, lows[index]), min(ceiling, highs[index])
            value = self.visit(ply, self.moves[index], side, depth, window[0], window[1], top + count)
            value = min(max(value, lows[index]), highs[index])
            doubts |= self.doubts
            low, high = low + chance * (value - lows[index]), high + chance * (value - highs[index])
            lows[index] = highs[index] = value
            if value <= floor or value >= ceiling:
                self.doubts = doubts
                return min(high, alpha) if value <= floor else max(low, beta)
        self.doubts = doubts
        return low if low >= beta else high if high <= alpha else self.expected(lows, top, count)


class Star2(Star1):
    def probe(self, ply: int, side: int, depth: int, alpha: float, beta: float, top: int, count: int) -> int:
        rules, lows, highs, doubts = self.rules, self.lows, self.highs, 0
        low, high, outer = -self.result_bound, self.result_bound, self.probing
        for index in range(top, top + count if depth > 0 else top):
            chance, move = self.probabilities[index], self.moves[index]
            rules.make(self.state(ply), move, self.state(ply + 1))
            mover = self.state(ply + 1).turn
            # One move of ours proves a lower bound, and one of theirs an upper: useless if that cannot cut.
            if (
                chance == 0
                or mover == CHANCE
                or (beta >= self.result_bound if mover == side else alpha <= -self.result_bound)
            ):
                continue
            floor = (
                max(self.result_bound - (high - alpha) / chance, -self.result_bound)
                if mover != side
                else -self.result_bound
            )
            ceiling = (
                min((beta - low) / chance - self.result_bound, self.result_bound)
                if mover == side
                else self.result_bound
            )
            self.probing, self.probe_was_whole = ply + 1, True
            value = self.visit(ply, move, side, depth, floor, ceiling, top + count)
            self.probing, value = outer, min(max(value, -self.result_bound), self.result_bound)
            doubts |= self.doubts
            whole = self.probe_was_whole and floor < value < ceiling
            if mover == side or whole:
                low, lows[index] = low + chance * (value + self.result_bound), value
            if mover != side or whole:
                high, highs[index] = high + chance * (value - self.result_bound), value
            if low >= beta or high <= alpha or self.limits.stopped:
                break
        return doubts
