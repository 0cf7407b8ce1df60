"""Star1 and Star2 (Ballard, 1983): alpha-beta for trees with chance nodes.

Values lie within the game's bound on results, so a chance node can stop once its unseen outcomes cannot bring it
into the window. Star2 first probes one move of each outcome, which tightens those bounds cheaply. Where no bound is
known, every outcome is searched.
"""

from __future__ import annotations

from typing import ClassVar

import numpy as np

from plyforge.errors import PlyforgeError
from plyforge.evaluation import Model
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE
from plyforge.jit import Floats, inline
from plyforge.search.agent import Analysis, Request
from plyforge.search.depth_first import DepthFirst
from plyforge.search.minimax import average_outcomes
from plyforge.search.path import GOES_ON, move_stack
from plyforge.search.proofs import PROVEN
from plyforge.search.scores import INFINITY

NOT_PROBING = -1


class Star1(DepthFirst):
    lows: Floats  # beside `moves`: a lower bound on the value of each outcome
    highs: Floats  # and an upper bound
    result_bound: float
    largest_result: float  # that this search has met
    probing: int  # the ply of a decision at which only the likeliest move is searched
    probe_was_whole: bool  # the last probe saw all that there was: a leaf, or a single move

    handles_chance: ClassVar[bool] = True

    def __init__(self, rules: Rules, model: Model, quiescence: bool = True, table: bool = True) -> None:
        super().__init__(rules, model, quiescence)
        self.lows = move_stack(rules, np.float64)
        self.highs = move_stack(rules, np.float64)
        self.result_bound = rules.result_bound
        self.probing = NOT_PROBING

    def think(self, position: Position, request: Request) -> Analysis:
        self.probing = NOT_PROBING
        self.largest_result = 0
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

    def search(self, ply: int, side: int, depth: int, alpha: float, beta: float, top: int) -> float:
        # 1. Stop at the horizon, and at the end of the game.
        if self.is_leaf(ply, depth):
            return self.leaf(ply, side, alpha, beta, top)
        state = self.state(ply)
        count = self.rules.moves(state, self.moves[top:])
        result = self.path.ending(ply, count > 0)
        if result != GOES_ON:
            return self.finished(ply, side, result, count > 0)

        # 2. Chance takes the average, and a player's decision is searched by alpha-beta.
        if state.turn == CHANCE:
            return self.average(ply, side, depth, alpha, beta, top, count)
        return self.decide(ply, side, depth, alpha, beta, top, count)

    def decide(self, ply: int, side: int, depth: int, alpha: float, beta: float, top: int, count: int) -> float:
        is_probe = self.probing == ply
        best = -INFINITY
        flags = PROVEN
        self.rank(ply, top, count)
        for index in range(1 if is_probe else count):
            move = self.pick(top, index, count)
            value = self.visit(ply, move, side, depth - 1, max(alpha, best), beta, top + count)
            flags |= self.flags
            if value > best:
                best = value
                self.lines.adopt(ply, move)
            if best >= beta or self.limits.stopped:
                break
        self.flags = flags
        if is_probe:
            self.probe_was_whole = count == 1
        return best

    def average(self, ply: int, side: int, depth: int, alpha: float, beta: float, top: int, count: int) -> float:
        if self.result_bound == INFINITY:
            return average_outcomes(self, ply, side, depth, top, count)

        # 1. At first an outcome may have any value. Star2 narrows that by probing.
        lows = self.lows
        highs = self.highs
        self.rules.chances(self.state(ply), self.moves[top:], count, self.probabilities[top:])
        for index in range(top, top + count):
            lows[index] = -self.result_bound
            highs[index] = self.result_bound
        flags = self.probe(ply, side, depth, alpha, beta, top, count)
        low = self.expected(lows, top, count)
        high = self.expected(highs, top, count)

        for index in range(top, top + count):
            if low >= beta or high <= alpha or self.limits.stopped:
                break
            chance = self.probabilities[index]
            if chance == 0 or lows[index] == highs[index]:
                continue

            # 2. Search the outcome between the values at which the others can no longer matter.
            floor = highs[index] - (high - alpha) / chance
            ceiling = lows[index] + (beta - low) / chance
            window = max(floor, lows[index]), min(ceiling, highs[index])
            value = self.visit(ply, self.moves[index], side, depth, window[0], window[1], top + count)
            value = min(max(value, lows[index]), highs[index])
            flags |= self.flags

            # 3. Narrow the bounds on the average, and stop if they have left the window.
            low += chance * (value - lows[index])
            high += chance * (value - highs[index])
            lows[index] = highs[index] = value
            if value <= floor or value >= ceiling:
                self.flags = flags
                return min(high, alpha) if value <= floor else max(low, beta)
        self.flags = flags
        return low if low >= beta else high if high <= alpha else self.expected(lows, top, count)

    def expected(self, values: Floats, top: int, count: int) -> float:
        total = 0.0
        for index in range(top, top + count):
            total += self.probabilities[index] * values[index]
        return total

    def probe(self, ply: int, side: int, depth: int, alpha: float, beta: float, top: int, count: int) -> int:
        """Tighten `lows` and `highs` before the search proper, and return the flags of what was learned."""
        return PROVEN


class Star2(Star1):
    def probe(self, ply: int, side: int, depth: int, alpha: float, beta: float, top: int, count: int) -> int:
        if depth <= 0:
            return PROVEN
        most = self.result_bound
        low = -most
        high = most
        flags = PROVEN
        outer_probe = self.probing
        for index in range(top, top + count):
            # 1. One move of ours proves a lower bound, and one of theirs an upper. Skip those that cannot cut.
            chance = self.probabilities[index]
            outcome = self.moves[index]
            self.rules.make(self.state(ply), outcome, self.state(ply + 1))
            mover = self.state(ply + 1).turn
            is_ours = mover == side
            if chance == 0 or mover == CHANCE or (beta >= most if is_ours else alpha <= -most):
                continue

            # 2. Search only the likeliest move after this outcome.
            floor = -most if is_ours else max(most - (high - alpha) / chance, -most)
            ceiling = min((beta - low) / chance - most, most) if is_ours else most
            self.probing = ply + 1
            self.probe_was_whole = True
            value = self.visit(ply, outcome, side, depth, floor, ceiling, top + count)
            self.probing = outer_probe
            value = min(max(value, -most), most)
            flags |= self.flags

            # 3. Keep the bound. If the probe saw all that there was, it is both bounds.
            is_exact = self.probe_was_whole and floor < value < ceiling
            if is_ours or is_exact:
                low += chance * (value + most)
                self.lows[index] = value
            if not is_ours or is_exact:
                high += chance * (value - most)
                self.highs[index] = value
            if low >= beta or high <= alpha or self.limits.stopped:
                break
        return flags
