"""Expectiminimax that searches only the likely moves: the strongest search for games with chance.

As in GNU Backgammon's move filters, each depth weeds out the root's moves for the next. Below the root, the
evaluator picks the move to follow, or two if they are close.
"""

from __future__ import annotations

from collections.abc import Iterable

from plyforge.core.game import CHANCE
from plyforge.core.rules import Rules
from plyforge.evaluation import Model
from plyforge.jit import entry
from plyforge.search.agent import Request
from plyforge.search.deepening import ESTIMATED, every_depth
from plyforge.search.minimax import Expectiminimax
from plyforge.search.path import GOES_ON
from plyforge.search.scores import INFINITY

# Margins are shares of a typical result.
ROOT_MARGIN, ROOT_MOVES = 0.12, 8  # for depth 2; both halve with each further depth
CLOSE = 0.01
HOPEFUL = 0.8  # of the time that a depth is expected to take


class Filtered(Expectiminimax):
    typical: float
    candidates: int  # of the root's moves, how many are still searched

    def __init__(self, rules: Rules, model: Model) -> None:
        super().__init__(rules, model)
        self.typical = rules.facts.typical_result

    def depths(self, request: Request) -> Iterable[int]:
        return every_depth(request)

    def is_enough(self, request: Request, depth: int) -> bool:
        """The next depth can change the move only if it finishes two candidates, so else it is not begun."""
        limits = self.limits
        expected = HOPEFUL * self.next_nodes() * limits.seconds / max(limits.nodes, 1)
        is_hopeless = request.time is not None and limits.seconds + expected > request.time
        return is_hopeless or super().is_enough(request, depth)

    @entry
    def next_nodes(self) -> int:
        """For the two best moves. A depth costs about as much as the last, for each fall of the dice."""
        nodes = 0
        for index in range(min(self.root_count, 2)):
            child = self.make(0, self.root[index].move)
            nodes += self.root[index].nodes * (self.rules.count(child, self.moves) if child.turn == CHANCE else 1)
        return nodes

    @entry
    def iterate(self, depth: int) -> int:
        count, wanted = self.root_count, self.wanted
        if depth == 1 or not self.root[0].doubts & ESTIMATED:  # a result is proven only if no move is left out
            self.candidates = count
        else:
            least, kept = self.root[0].score - ROOT_MARGIN * self.typical / (1 << min(depth - 2, 8)), max(wanted, 2)
            while kept < min(self.candidates, ROOT_MOVES >> min(depth - 2, 8)) and self.root[kept].score >= least:
                kept += 1
            self.candidates = min(kept, count)
        self.root_count = self.wanted = self.candidates  # every one is sorted by its true value
        searched = self.search_root(depth, -INFINITY, INFINITY)
        self.root_count, self.wanted = count, wanted
        if searched < self.candidates:
            return searched
        for index in range(wanted, count):
            self.root[0].doubts |= self.root[index].doubts
        return count

    def search(self, ply: int, side: int, depth: int, alpha: float, beta: float, top: int) -> float:
        state, moves = self.state(ply), self.moves[top:]
        if depth <= 1 or state.turn == CHANCE or self.is_leaf(ply, depth):
            return super().search(ply, side, depth, alpha, beta, top)
        count = self.rules.moves(state, moves)
        if count <= 1 or self.ending(ply, True) != GOES_ON:
            return super().search(ply, side, depth, alpha, beta, top)

        first, second, highest, next_highest, doubts = 0, 0, -INFINITY, -INFINITY, 0
        for index in range(count):
            value = self.visit(ply, moves[index], side, 0, -INFINITY, INFINITY, top + count)
            doubts |= self.doubts
            if value > highest:
                first, second, highest, next_highest = index, first, value, highest
            elif value > next_highest:
                second, next_highest = index, value
        best = self.visit(ply, moves[first], side, depth - 1, -INFINITY, INFINITY, top + count)
        self.adopt_line(ply, moves[first])
        if highest - next_highest < CLOSE * self.typical and depth > 2:
            value = self.visit(ply, moves[second], side, depth - 1, -INFINITY, INFINITY, top + count)
            if value > best:
                best = value
                self.adopt_line(ply, moves[second])
        self.doubts = doubts
        return best
