"""The search of the classic methods: alpha-beta or Star1 to a fixed depth.

It has no transposition table, which would cut principal variations short and go stale as the weights change.
"""

from __future__ import annotations

import numpy as np

from plyforge.evaluation import Model
from plyforge.game import hooks
from plyforge.game.hooks import TACTICAL
from plyforge.game.turns import CHANCE
from plyforge.jit import Ints, inline
from plyforge.search.ordering import NO_MOVE
from plyforge.search.path import GOES_ON, MAX_PLY
from plyforge.search.scores import INFINITY
from plyforge.search.star import Star1

DEEPEST_QUIESCENCE = 8  # plies; an untrained evaluator would otherwise follow every order of captures
SHUFFLES = 1 << 16


class FixedDepthSearch(Star1):
    depth: int
    weighs_exchanges: bool
    killers: Ints
    foreseen: int  # the key of the root mover's next turn in the line that was last followed, or 0

    def __init__(self, model: Model, depth: int, quiescence: bool = True) -> None:
        super().__init__(model.rules, model, quiescence)
        self.depth = depth
        self.weighs_exchanges = self.rules.has(hooks.EXCHANGE_VALUE)
        self.killers = np.zeros(MAX_PLY + 2, np.int64)

    def use(self, model: Model, seed: int) -> None:
        self.evaluator = model.evaluator()
        self.killers[:] = NO_MOVE
        self.new_game(seed)

    # How it differs from Star1

    @inline
    def rank(self, ply: int, top: int, count: int) -> None:
        """At the root, moves of equal promise come in random order, so that games vary."""
        super().rank(ply, top, count)
        for index in range(top, top + count):
            if ply == 0:
                self.priorities[index] = self.priorities[index] * SHUFFLES + self.random.below(SHUFFLES)
            elif self.moves[index] == self.killers[ply]:
                self.priorities[index] = max(self.priorities[index], TACTICAL - 1)

    @inline
    def visit(self, ply: int, move: int, side: int, depth: int, alpha: float, beta: float, top: int) -> float:
        """Quiescence search leaves out the captures that lose material."""
        if depth < 0 and self.weighs_exchanges:
            state = self.state(ply)
            if self.rules.exchange(state, move) < 0 and not self.rules.must_respond(state):
                return -INFINITY
        return super().visit(ply, move, side, depth, alpha, beta, top)

    def quiesce(self, ply: int, side: int, alpha: float, beta: float, top: int) -> float:
        if ply >= self.depth + DEEPEST_QUIESCENCE:
            return self.estimate(ply, side)
        return super().quiesce(ply, side, alpha, beta, top)

    def decide(self, ply: int, side: int, depth: int, alpha: float, beta: float, top: int, count: int) -> float:
        value = super().decide(ply, side, depth, alpha, beta, top, count)
        if not self.limits.stopped:
            self.killers[ply] = self.best_move(ply)
            self.searched(ply, side, value, alpha, beta, top)
        return value

    @inline
    def searched(self, ply: int, side: int, value: float, alpha: float, beta: float, top: int) -> None:
        """A subclass hears here of each decision that has been searched."""

    # For learners. Scores are player 0's.

    def score_from(self, ply: int, depth: int) -> float:
        side = self.rules.viewer(self.state(ply))
        self.lines.clear(ply)
        return self.search(ply, side, depth, -INFINITY, INFINITY, 0) * (1 - 2 * side)

    def static_score(self, ply: int) -> float:
        side = self.rules.viewer(self.state(ply))
        return self.estimate(ply, side) * (1 - 2 * side)

    @inline
    def best_move(self, ply: int) -> int:
        return self.lines.at(ply)[1]

    def is_quiet(self, ply: int, top: int) -> bool:
        """Whether quiescence search would leave alone the decision that has just been searched."""
        if not self.quiescence:
            return True
        self.moves[top] = self.best_move(ply)
        self.rules.priorities(self.state(ply), self.moves[top:], 1, self.priorities[top:])
        return self.priorities[top] < TACTICAL and not self.rules.must_respond(self.state(ply))

    def is_over(self, ply: int) -> bool:
        return self.path.ending(ply, self.rules.can_move(self.state(ply), self.moves)) != GOES_ON

    def draw_outcome(self, ply: int) -> int:
        count = self.rules.moves(self.state(ply), self.moves)
        self.rules.chances(self.state(ply), self.moves, count, self.probabilities)
        return self.moves[self.random.pick(self.probabilities, count)]

    def is_inner_chance(self, ply: int, depth: int) -> bool:
        return self.state(ply).turn == CHANCE and not self.is_leaf(ply, depth) and not self.is_over(ply)

    def follow_principal_variation(self) -> int:
        """Play out the best line of the last search on the path, and return the ply of its leaf.

        Where the line meets chance, one outcome is drawn and searched, which gives the same gradient on average.
        """
        side = self.state(0).turn
        depth = self.depth
        ply = 0
        self.foreseen = 0
        while True:
            line = self.lines.at(ply)
            for index in range(1, line[0] + 1):
                child = self.make(ply, line[index])
                ply += 1
                depth -= 1
                if child.turn == side and not self.foreseen:
                    self.foreseen = self.path.keys[ply]
            if not self.is_inner_chance(ply, depth):
                return ply
            while self.is_inner_chance(ply, depth):
                self.make(ply, self.draw_outcome(ply))
                ply += 1
            self.score_from(ply, depth)
            if self.limits.stopped:
                return ply
