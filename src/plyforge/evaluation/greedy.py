"""One-ply play by an evaluator, for the quick games of calibration and of self-play with chance."""

from __future__ import annotations

import numpy as np

from plyforge.evaluation.evaluator import Evaluator
from plyforge.game.rules import Rules, State
from plyforge.game.turns import CHANCE
from plyforge.jit import Floats, Ints, Struct, Words
from plyforge.jit.limits import Limits
from plyforge.jit.random_numbers import Random

HUGE = 1e30


class Greedy(Struct):
    """Plays the move whose position looks best, with no search."""

    rules: Rules
    evaluator: Evaluator
    random: Random
    limits: Limits
    states: Words  # the position, and a child
    moves: Ints
    probabilities: Floats
    linear: bool  # results and values are on one scale
    best_value: float  # of the last choice, for its mover

    def __init__(self, evaluator: Evaluator, *seed: object) -> None:
        rules = evaluator.rules
        super().__init__(rules=rules, evaluator=evaluator, random=Random(*seed), limits=Limits(rules.program))
        self.states = rules.new_states(3)
        self.moves = np.zeros(2 * rules.max_moves, np.int64)
        self.probabilities = np.zeros(rules.max_moves)
        self.linear = rules.facts.has_chance

    def value_for(self, side: int, state: State, spare: Ints) -> float:
        rules = self.rules
        if not rules.can_move(state, spare):
            return rules.result(state) * (1 - 2 * side) * (1.0 if self.linear else HUGE)
        if state.turn == CHANCE and not self.evaluator.at_chance:
            return 0.0
        value = self.evaluator.value(state)
        return value if rules.viewer(state) == side else -value

    def choose(self, state: State, count: int) -> int:
        """One of the `count` moves in `moves`; at a chance node, by its probability."""
        if state.turn == CHANCE:
            self.rules.chances(state, self.moves, count, self.probabilities)
            return self.moves[self.random.pick(self.probabilities, count)]
        child = self.rules.at(self.states, 1)
        first = self.random.below(count)
        best = 0
        self.best_value = -np.inf
        for step in range(count):  # from a random start, so that ties vary
            move = self.moves[first + step - (count if first + step >= count else 0)]
            self.rules.make(state, move, child)
            value = self.value_for(state.turn, child, self.moves[count:])
            if value > self.best_value:
                best = move
                self.best_value = value
        self.limits.spend(count)
        return best

    def advance(self, move: int) -> None:
        state = self.rules.at(self.states, 0)
        child = self.rules.at(self.states, 1)
        self.rules.make(state, move, child)
        self.rules.copy(child, state)
