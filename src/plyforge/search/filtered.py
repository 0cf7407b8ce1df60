"""Expectiminimax that searches only the likely moves: the strongest search for games with chance.

As in GNU Backgammon's move filters, each depth weeds out the root's moves for the next. Below the root, the
evaluator picks the move to follow, or two if they are close.
"""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Callable, Iterable

from plyforge.evaluation import Model
from plyforge.game import hooks
from plyforge.game.position import Position
from plyforge.game.rules import Rules, State
from plyforge.game.turns import CHANCE
from plyforge.jit import entry
from plyforge.search.agent import Line, Request
from plyforge.search.deepening import every_depth
from plyforge.search.minimax import Expectiminimax
from plyforge.search.proofs import ESTIMATED, PROVEN
from plyforge.search.scores import INFINITY

# Depth 2 searches at most so many root moves, within this margin of the best. Both halve with each further depth.
ROOT_MOVES = 8
ROOT_MARGIN = 0.12  # of a typical result
CLOSE = 0.01  # of a typical result
LEAD_UNIT = 1.3  # typical stakes; by it, a player who can just cash a backgammon game wins three in four
HOPEFUL = 0.8  # of the time that a depth is expected to take


class Filtered(Expectiminimax):
    typical_result: float  # from the root
    candidates: int  # how many of the root's moves are still searched
    has_own_depths: bool
    depth_from_here: Callable[[State, int], int]

    def __init__(self, rules: Rules, model: Model) -> None:
        super().__init__(rules, model)
        self.typical_result = rules.facts.typical_result
        if hooks.DEPTH_FROM_HERE.is_called(rules.game):
            self.has_own_depths = True
            self.depth_from_here = rules.routine(hooks.DEPTH_FROM_HERE)
        if hooks.TYPICAL_STAKE.is_called(rules.game):
            rules.routine(hooks.TYPICAL_STAKE)  # compiled now, off the clock

    def prepare(self, position: Position, request: Request) -> None:
        super().prepare(position, request)
        if hooks.TYPICAL_STAKE.is_called(self.rules.game):
            self.typical_result = self.rules.routine(hooks.TYPICAL_STAKE)(position.state)

    def best_lines(self, count: int, complete: bool) -> tuple[Line, ...]:
        """Where the stakes have risen, the same value means a smaller lead."""
        lines = super().best_lines(count, complete)
        if not hooks.TYPICAL_STAKE.is_called(self.rules.game) or not self.rules.facts.graded:
            return lines
        leads = ((line.estimate or 0) / (self.typical_result * LEAD_UNIT) for line in lines)
        chances = (functools.partial(float, (1 + math.tanh(lead)) / 2) for lead in leads)
        return tuple(dataclasses.replace(line, chance=chance) for line, chance in zip(lines, chances, strict=True))

    def depths(self, request: Request) -> Iterable[int]:
        return every_depth(request)

    def has_time_to_deepen(self, request: Request) -> bool:
        """The next depth can change the move only if it finishes two candidates."""
        limits = self.limits
        expected = HOPEFUL * self.next_nodes() * limits.seconds / max(limits.nodes, 1)
        return request.time is None or limits.seconds + expected <= request.time

    @entry
    def next_nodes(self) -> int:
        """What the two best moves will take. A depth costs about as much as the last, for each fall of the dice."""
        nodes = 0
        for index in range(min(self.root.count, 2)):
            entry = self.root.moves[index]
            child = self.make(0, entry.move)
            if self.has_own_depths and child.turn != CHANCE and self.rules.moves(child, self.moves):
                child = self.make(1, self.moves[0])  # past a decision that takes no depth
            nodes += entry.nodes * (self.rules.count(child, self.moves) if child.turn == CHANCE else 1)
        return nodes

    def count_candidates(self, depth: int) -> int:
        root = self.root
        if depth == 1 or not root.moves[0].flags & ESTIMATED:  # a result is proven only if no move is left out
            return root.count
        halvings = min(depth - 2, 8)
        least = root.moves[0].score - ROOT_MARGIN * self.typical_result / (1 << halvings)
        kept = max(root.wanted, 2)
        while kept < min(self.candidates, ROOT_MOVES >> halvings) and root.moves[kept].score >= least:
            kept += 1
        return min(kept, root.count)

    @entry
    def iterate(self, depth: int) -> int:
        # 1. Choose the candidates by their values at the last depth.
        root = self.root
        self.candidates = self.count_candidates(depth)

        # 2. Search them as if they were the only moves, and sort them all by their true values.
        count = root.count
        wanted = root.wanted
        root.count = root.wanted = self.candidates
        searched = self.search_root(depth, -INFINITY, INFINITY)
        root.count = count
        root.wanted = wanted
        if searched < self.candidates:
            return searched

        # 3. The best move is only as sure as the values of the rest.
        for index in range(wanted, count):
            root.moves[0].flags |= root.moves[index].flags
        return count

    def search(self, ply: int, side: int, depth: int, alpha: float, beta: float, top: int) -> float:
        if self.has_own_depths and depth > 0:
            depth = self.depth_from_here(self.state(ply), depth)
        return super().search(ply, side, depth, alpha, beta, top)

    def decide(self, ply: int, side: int, depth: int, top: int, count: int) -> float:
        if depth <= 1 or count == 1:
            return super().decide(ply, side, depth, top, count)

        # 1. Find the two moves that the evaluator likes best.
        moves = self.moves[top:]
        first = second = 0
        first_value = second_value = -INFINITY
        flags = PROVEN
        for index in range(count):
            value = self.visit(ply, moves[index], side, 0, -INFINITY, INFINITY, top + count)
            flags |= self.flags
            if value > first_value:
                second, second_value = first, first_value
                first, first_value = index, value
            elif value > second_value:
                second, second_value = index, value

        # 2. Search the first, and the second if it is close and there is depth enough to part them.
        best = self.visit(ply, moves[first], side, depth - 1, -INFINITY, INFINITY, top + count)
        self.lines.adopt(ply, moves[first])
        if first_value - second_value < CLOSE * self.typical_result and depth > 2:
            value = self.visit(ply, moves[second], side, depth - 1, -INFINITY, INFINITY, top + count)
            if value > best:
                best = value
                self.lines.adopt(ply, moves[second])
        self.flags = flags
        return best
