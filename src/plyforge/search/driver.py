"""Runs a depth-first search to a fixed depth from compiled code, for callers that search whole games.

It calls the search by address, so neither is compiled again for the other.
"""

from __future__ import annotations

from collections.abc import Callable

from plyforge.evaluation import Model
from plyforge.game.rules import Rules, State
from plyforge.game.turns import CHANCE
from plyforge.jit import Struct, inline
from plyforge.search.agent import Request
from plyforge.search.alphabeta import AlphaBeta
from plyforge.search.deepening import MAX_DEPTH
from plyforge.search.depth_first import DepthFirst
from plyforge.search.path import GOES_ON
from plyforge.search.star import Star2

MANY_MOVES = 8


class Driver(Struct):
    """The position is the search's root. Set it with `search.path.start_from` and `search.path.play_at_root`."""

    rules: Rules
    search: DepthFirst
    set_root: Callable[[DepthFirst, int], None]
    iterate: Callable[[DepthFirst, int], int]
    first_depth: int
    depth: int
    result: float  # for player 0, once `legal` has given 0

    def __init__(self, search: DepthFirst, depth: int) -> None:
        super().__init__(rules=search.rules, search=search, set_root=search.set_root, iterate=search.iterate)
        self.depth = min(depth, MAX_DEPTH)
        request = Request(depth=self.depth)
        self.first_depth = min(search.depths(request))
        search.reserve(request)

    @inline
    def root(self) -> State:
        return self.search.state(0)

    def legal(self) -> int:
        """Put the root's moves in `search.moves`, and return their number, which is 0 if the game is over."""
        count = self.rules.moves(self.root(), self.search.moves)
        self.result = self.search.path.ending(0, count > 0)
        return count if self.result == GOES_ON else 0

    def any_move(self, count: int) -> int:
        """A random one of the moves, or at a chance node an outcome by its probability."""
        search = self.search
        if self.root().turn != CHANCE:
            return search.moves[search.random.below(count)]
        self.rules.chances(self.root(), search.moves, count, search.probabilities)
        return search.moves[search.random.pick(search.probabilities, count)]

    def shuffle(self, count: int) -> None:
        """Shuffle the moves, so that ties fall at random."""
        moves = self.search.moves
        for index in range(1, count):
            other = self.search.random.below(index + 1)
            moves[index], moves[other] = moves[other], moves[index]

    def think(self, count: int, wanted: int) -> bool:
        """Search the moves, of which the best `wanted` get true values. Return False if the search was stopped."""
        self.search.root.wanted = wanted
        self.set_root(self.search, count)
        for depth in range(self.first_depth, self.depth + 1):
            if self.iterate(self.search, depth) < count:
                return False
        return True


def usual_depth(rules: Rules) -> int:
    """Samuel's three plies, or two where dice and many moves make the third too dear."""
    return 2 if rules.facts.has_chance and rules.facts.typical_moves > MANY_MOVES else 3


def plain_driver(model: Model, depth: int) -> Driver:
    """A driver without a transposition table, so that the evaluator may change between moves."""
    rules = model.rules
    search = Star2(rules, model) if rules.facts.has_chance else AlphaBeta(rules, model, table=False, hash=0)
    return Driver(search, depth)
