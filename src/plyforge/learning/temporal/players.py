"""Players that learn as they search. Each leaves positions and their targets in a `Harvest`.

TD(lambda) is taken in its forward view. With the weights fixed during a game, pulling each value Y[t] towards
Y[t] + the sum over j >= t of lambda^(j-t) * (Y[j+1] - Y[j]) changes them just as eligibility traces would.
Values are those of tanh(output), and always player 0's.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from plyforge.core.game import CHANCE
from plyforge.core.rules import TACTICAL
from plyforge.evaluation import Model
from plyforge.jit import Floats, Ints, entry, inline
from plyforge.learning.selfplay.harvest import NOT_KEPT, Harvest
from plyforge.learning.selfplay.searching import LONGEST_GAME
from plyforge.search.deepening import LINE_LENGTH, NO_MOVE
from plyforge.search.path import GOES_ON, MAX_PLY
from plyforge.search.scores import DECISIVE, INFINITY, result_of
from plyforge.search.star import Star1

DEEPEST_QUIESCENCE = 8  # plies; an untrained evaluator would otherwise follow every order of captures
SHUFFLES = 1 << 16


class Student(Star1):
    """Searches to a fixed depth by alpha-beta, or Star1. It has no table, which would cut lines short and go stale."""

    harvest: Harvest
    depth: int
    longest: int  # plies of a game; the last value then stands in for the result
    weighs_exchanges: bool
    blind_to_dice: bool  # a position looks the same before and after them
    killers: Ints
    score: float  # of the last search, for player 0
    offsets: Floats  # by step: the kept position's own value, less the step's

    def __init__(self, harvest: Harvest, model: Model, settings: Mapping[str, Any]) -> None:
        rules = harvest.rules
        super().__init__(rules, model, settings.get("quiescence", True))
        self.harvest, self.limits, self.depth, self.probing = harvest, harvest.watch, settings.get("depth", 1), -1
        self.longest = rules.max_plies + 1 if self.linear or not rules.facts.cycles else LONGEST_GAME
        self.weighs_exchanges, self.blind_to_dice = rules.has("exchange_value"), rules.has("next_mover")
        self.killers, self.offsets = np.zeros(MAX_PLY + 2, np.int64), np.zeros(len(harvest.values))

    def use(self, model: Model, seed: int) -> None:
        self.evaluator, self.killers[:] = model.evaluator(), NO_MOVE
        self.new_game(seed)

    # The search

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
            self.killers[ply] = self.lines[ply * LINE_LENGTH + 1]
            self.searched(ply, side, value, alpha, beta, top)
        return value

    @inline
    def searched(self, ply: int, side: int, value: float, alpha: float, beta: float, top: int) -> None:
        """Hears of each decision that has been searched."""

    def search_from(self, ply: int, depth: int) -> float:
        """For player 0."""
        side, self.lines[ply * LINE_LENGTH] = self.rules.viewer(self.state(ply)), 0
        return self.search(ply, side, depth, -INFINITY, INFINITY, 0) * (1 - 2 * side)

    @inline
    def squashed(self, score: float) -> float:
        if self.linear:
            return self.harvest.target_of(score)
        return self.harvest.target_of(result_of(score)) if abs(score) >= DECISIVE else math.tanh(score)

    def static(self, ply: int) -> float:
        side = self.rules.viewer(self.state(ply))
        return self.squashed(self.estimate(ply, side)) * (1 - 2 * side)

    def is_calm(self, ply: int, move: int, top: int) -> bool:
        """Whether quiescence search would leave the position alone, given its best move."""
        if not self.quiescence:
            return True
        self.moves[top] = move
        self.rules.priorities(self.state(ply), self.moves[top:], 1, self.priorities[top:])
        return self.priorities[top] < TACTICAL and not self.rules.must_respond(self.state(ply))

    def outcome(self, ply: int) -> int:
        count = self.rules.moves(self.state(ply), self.moves)
        self.rules.chances(self.state(ply), self.moves, count, self.probabilities)
        return self.moves[self.random.pick(self.probabilities, count)]

    def is_over(self, ply: int) -> bool:
        return self.ending(ply, self.rules.can_move(self.state(ply), self.moves)) != GOES_ON

    # The lesson

    def study(self, move: int, after_dice: bool) -> None:
        """Learn from the root. If it is a decision, it has been searched, and `move` was found best."""

    def note(self, ply: int, value: float, keep: bool) -> None:
        """A step in the series of values. The position at `ply` learns from the differences that follow."""
        self.offsets[self.harvest.steps] = 0.0
        if keep and self.linear:
            self.offsets[self.harvest.steps] = self.static(ply) - value
        self.harvest.note(self.harvest.keep(self.state(ply)) if keep else NOT_KEPT, value, 1.0)

    @entry
    def doubt_gain(self, side: int) -> None:
        """The opponent's move was not foreseen: if `side` now gains, that is a blunder, and teaches nothing."""
        if self.harvest.steps:
            self.harvest.trust[self.harvest.steps - 1] = -1.0 - side

    @entry
    def end_game(self, result: float) -> None:
        self.close_series(self.harvest.target_of(result))
        self.harvest.games += 1

    def close_series(self, following: float) -> None:
        harvest, total = self.harvest, 0.0
        for step in range(harvest.steps - 1, -1, -1):
            value, trust = harvest.values[step], harvest.trust[step]
            difference = following - value
            if trust < 0 and difference * (2 * trust + 3) > 0:
                difference = 0.0
            total, following = difference + harvest.trace * total, value
            harvest.label(harvest.places[step], value + self.offsets[step] + total)
        harvest.steps = 0

    # The game

    @entry
    def choose(self, after_dice: bool) -> int:
        """The best move at the root, or an outcome of chance; and learn from it."""
        if self.state(0).turn == CHANCE:
            self.study(NO_MOVE, after_dice)
            return self.outcome(0)
        self.score = self.search_from(0, self.depth)
        move = self.lines[1]
        if not self.limits.stopped:
            self.study(move, after_dice)
        return move

    def play_game(self) -> None:
        harvest, state, after_dice = self.harvest, self.state(0), False
        opening, self.score = harvest.opening_plies(self.random), 0.0
        self.start_from(harvest.start)
        for ply in range(self.longest):
            count = self.rules.moves(state, self.moves)
            result = self.ending(0, count > 0)
            if result != GOES_ON:
                self.end_game(result)
                return
            move, is_chance = self.moves[self.random.below(count)], state.turn == CHANCE
            if is_chance or ply >= opening:
                best = self.choose(after_dice)
                if self.limits.stopped:
                    break
                if not is_chance and move != best and self.random.uniform() < harvest.exploration:
                    self.close_series(self.squashed(self.score))  # nothing is learned across a random move
                else:
                    move = best
            elif harvest.steps:
                self.close_series(harvest.values[harvest.steps - 1])
            self.play_at_root(move)
            after_dice = is_chance
        self.close_series(self.squashed(self.score))
        harvest.games += 1

    @entry
    def play_games(self, games: int) -> None:
        while self.harvest.games < games and not self.limits.stopped:
            self.play_game()


class PositionStudent(Student):
    """TD(lambda) (Sutton, 1988): the series is of the static values of the calm positions that are played."""

    def study(self, move: int, after_dice: bool) -> None:
        if move == NO_MOVE:
            wanted = self.evaluator.at_chance
        else:
            wanted = not (after_dice and self.blind_to_dice) and self.is_calm(0, move, 0)
        if wanted:
            self.note(0, self.static(0), True)


class LeafStudent(Student):
    """TDLeaf(lambda) (Baxter, Tridgell and Weaver, 1998): the series is of searched values, and their leaves learn.

    Where the principal variation meets chance, one outcome is drawn and followed, which gives the same mean gradient.
    """

    foreseen: int  # the key of the position that the last search foresaw for its mover's next turn

    @entry
    def follow_line(self) -> int:
        """Lay out the principal variation of the last search, and give the ply of its leaf."""
        ply, depth, side, self.foreseen = 0, self.depth, self.state(0).turn, 0
        while True:
            line = self.lines[ply * LINE_LENGTH :]
            for step in range(1, line[0] + 1):
                child = self.make(ply, line[step])
                ply, depth = ply + 1, depth - 1
                if child.turn == side and not self.foreseen:
                    self.foreseen = self.keys[ply]
            if self.state(ply).turn != CHANCE or self.is_leaf(ply, depth) or self.is_over(ply):
                return ply
            while self.state(ply).turn == CHANCE and not self.is_leaf(ply, depth) and not self.is_over(ply):
                self.make(ply, self.outcome(ply))
                ply += 1
            self.search_from(ply, depth)
            if self.limits.stopped:
                return ply

    def study(self, move: int, after_dice: bool) -> None:
        if move != NO_MOVE:
            leaf = self.follow_line()
            self.note(leaf, self.squashed(self.score), not self.is_over(leaf))


class TreeStudent(Student):
    """TreeStrap (Veness, Silver, Uther and Blair, 2009): each calm decision in the tree learns from its own search.

    It learns only if its static value breaks the bound that the search found. A proven result counts as that result,
    since in many games nothing else tells a blank evaluator what winning is.
    """

    root_only: bool  # RootStrap

    def __init__(self, harvest: Harvest, model: Model, settings: Mapping[str, Any]) -> None:
        super().__init__(harvest, model, settings)
        self.root_only = settings.get("root_only", False)

    @inline
    def searched(self, ply: int, side: int, value: float, alpha: float, beta: float, top: int) -> None:
        if (ply == 0 or not self.root_only) and self.is_calm(ply, self.killers[ply], top):
            static = self.estimate(ply, side)
            if (static < value and value > alpha) or (static > value and value < beta):
                self.harvest.label(self.harvest.keep(self.state(ply)), self.squashed(value) * (1 - 2 * side))
