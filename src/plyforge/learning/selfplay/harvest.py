"""What the ways of playing share: the positions that they gather, each with a target for tanh(output)."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from plyforge.core.chance import Random
from plyforge.core.limits import Limits
from plyforge.core.rules import Rules, State
from plyforge.jit import Float32s, Floats, Ints, Struct, Words, inline

ROOM_BYTES = 32 << 20
WIN_SHARE = 0.4  # where wins have sizes, the part of the target that the least of them earns
NOT_KEPT = -1


class Batch(NamedTuple):
    states: Words
    targets: Float32s  # for each state's viewer
    games: int
    nodes: int


class Harvest(Struct):
    rules: Rules
    watch: Limits  # polled once a move
    start: State
    states: Words
    targets: Float32s
    count: int
    room: int
    games: int

    linear: bool
    graded: bool
    max_result: float
    typical_result: float

    opening: int  # the most random plies that open a game
    exploration: float  # the share of later moves that are random
    trace: float  # lambda
    nodes: int  # for a move's search; no iteration begins beyond them

    # The game in play: for each step, player 0's value, how much later steps count, and its place in `states`.
    values: Floats
    trust: Floats
    places: Ints
    steps: int

    def __init__(self, rules: Rules, opening: int, exploration: float, trace: float) -> None:
        facts = rules.facts
        super().__init__(rules=rules, watch=Limits(), opening=opening, exploration=exploration, trace=trace)
        self.start, self.room = rules.record(rules.start), max(ROOM_BYTES // rules.size, 64)
        self.states, self.targets = rules.new_states(self.room + 1), np.zeros(self.room, np.float32)
        self.linear, self.graded = facts.has_chance, facts.graded
        self.max_result, self.typical_result = facts.max_result, facts.typical_result
        self.values, self.trust = np.zeros((2, rules.max_plies + 2))
        self.places = np.zeros(rules.max_plies + 2, np.int64)

    def take(self, nodes: int) -> Batch:
        batch = Batch(self.states[: self.count].copy(), self.targets[: self.count].copy(), self.games, nodes)
        self.count = self.games = self.steps = 0
        return batch

    def target_of(self, result: float) -> float:
        if self.linear:
            return min(max(result / self.max_result, -1.0), 1.0)
        size = WIN_SHARE + (1 - WIN_SHARE) * math.tanh(abs(result) / self.typical_result) if self.graded else 1.0
        return size if result > 0 else -size if result < 0 else 0.0

    @inline
    def opening_plies(self, random: Random) -> int:
        return random.below(self.opening + 1)

    @inline
    def keep(self, state: State) -> int:
        """Gives its place, for `label`."""
        if self.count == self.room:
            return NOT_KEPT
        self.rules.copy(state, self.rules.at(self.states, self.count))
        self.count += 1
        return self.count - 1

    @inline
    def label(self, place: int, target: float) -> None:
        """The target is player 0's."""
        if place != NOT_KEPT:
            self.targets[place] = -target if self.rules.viewer(self.rules.at(self.states, place)) else target

    @inline
    def note(self, place: int, value: float, trust: float) -> None:
        self.places[self.steps], self.values[self.steps], self.trust[self.steps] = place, value, trust
        self.steps += 1

    def end_game(self, target: float) -> None:
        """Label the noted steps with their lambda-returns."""
        for step in range(self.steps - 1, -1, -1):
            target = self.values[step] + self.trust[step] * (target - self.values[step])
            self.label(self.places[step], target)
        self.steps, self.games = 0, self.games + 1
