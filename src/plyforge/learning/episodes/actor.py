"""The episode loop. Every method that plays its own games extends `Actor`, and overrides some of its hooks."""

from __future__ import annotations

import numpy as np

from plyforge.game.rules import Rules, State
from plyforge.jit import Ints, Struct, entry, inline
from plyforge.jit.limits import Control, Limits
from plyforge.jit.random_numbers import Random
from plyforge.search.depth_first import DepthFirst
from plyforge.search.ordering import NO_MOVE
from plyforge.search.path import GOES_ON, Path, move_stack

LONGEST_GAME = 400  # plies, after which an actor may truncate a game that could go round in circles


class Actor(Struct):
    """Plays games from the start. The loop applies the rules, and the hooks choose the moves and learn."""

    rules: Rules
    path: Path  # its root is the position in play
    moves: Ints
    limits: Limits
    random: Random
    start: State
    longest: int  # the plies after which an episode is truncated
    ply: int

    def __init__(self, rules: Rules, search: DepthFirst | None = None) -> None:
        """An actor that searches shares the parts of its search, so that the search knows the game so far."""
        self.rules = rules
        self.path = search.path if search else Path(rules)
        self.moves = search.moves if search else move_stack(rules, np.int64)
        self.limits = search.limits if search else Limits(rules.program)
        self.random = search.random if search else Random(0)
        self.start = self.rules.record(self.rules.start)
        self.longest = self.rules.max_plies + 1

    def reseed(self, seed: int) -> None:
        self.random.state = Random(seed).state

    # The hooks. Each episode ends with exactly one of `finish`, `truncate` and `abandon`.

    def begin(self) -> None:
        """An episode begins."""

    def choose(self, count: int) -> int:
        """Return one of the `count` moves or outcomes in `moves`, or NO_MOVE to truncate the episode.

        It must count its work with `limits.spend`, which is how the loop learns that it must stop.
        """
        raise NotImplementedError

    def observe(self, move: int) -> None:
        """The move has been played."""

    def finish(self, result: float) -> None:
        """The game has ended by its rules, with this result for player 0."""

    def truncate(self) -> None:
        """The episode ends before the game does."""

    def abandon(self) -> None:
        """The actor was stopped in the middle of a choice, and the episode does not count."""

    # The loop

    @entry
    def begin_episode(self) -> None:
        self.path.start_from(self.start)
        self.ply = 0
        self.begin()

    @entry
    def step(self) -> bool:
        """Play one ply, and say whether the episode goes on."""
        if self.ply == self.longest:
            self.truncate()
            return False
        count = self.rules.moves(self.position(), self.moves)
        result = self.path.ending(0, count > 0)
        if result != GOES_ON:
            self.finish(result)
            return False
        move = self.choose(count)
        if self.limits.stopped:
            self.abandon()
            return False
        if move == NO_MOVE:
            self.truncate()
            return False
        self.path.play_at_root(move)
        self.ply += 1
        self.observe(move)
        return True

    @entry
    def play_episodes(self, episodes: int) -> int:
        for played in range(episodes):
            self.begin_episode()
            while self.step():
                pass
            if self.limits.stopped:
                return played
        return episodes

    def play(self, episodes: int, seconds: float | None = None, control: Control | None = None) -> int:
        """Play so many episodes, unless the time runs out or `control` stops. Return how many count."""
        with self.limits.running(seconds=seconds, control=control):
            return self.play_episodes(episodes)

    # For the hooks

    @inline
    def position(self) -> State:
        return self.path.state(0)

    @inline
    def random_move(self, count: int) -> int:
        return self.moves[self.random.below(count)]

    @inline
    def happens(self, probability: float) -> bool:
        return self.random.uniform() < probability
