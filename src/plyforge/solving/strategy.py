"""A win that was found without regard to draw counters and earlier repetitions is tried with them."""

from __future__ import annotations

import collections

import numpy as np

from plyforge.game.position import Position
from plyforge.game.rules import State
from plyforge.jit import Ints, inline
from plyforge.jit.limits import Limits
from plyforge.solving.graph import Graph
from plyforge.solving.solved import ABSENT, Solved
from plyforge.solving.tables import reaches


class Strategy(Graph):
    """The positions in which the winner plays the table's move, and the loser plays any."""

    solved: Solved
    winner: int
    spent_keys: Ints  # of the positions whose next occurrence ends the game
    spent_count: int

    @inline
    def followed_moves(self, state: State, count: int) -> int:
        rules = self.rules
        if rules.has_drawn and rules.drawn(state):
            return 0
        for index in range(self.spent_count if self.expanded else 0):
            if self.spent_keys[index] == rules.key(state):
                return 0
        if state.turn != self.winner:
            return count
        best = 0
        best_value = -np.inf
        fewest_plies = 0
        for index in range(count):
            rules.make(state, self.moves[index], self.child)
            place = self.solved.place_of(self.child)
            if place == ABSENT:
                continue
            value = self.solved.highs[place] * -1 if self.winner else self.solved.lows[place] * 1
            if value > best_value or (value == best_value and self.solved.plies[place] < fewest_plies):
                best = index
                best_value = value
                fewest_plies = self.solved.plies[place]
        self.moves[0] = self.moves[best]
        return 1


def spent_positions(position: Position) -> list[Position]:
    """Those that have come so often that once more ends the game."""
    repetitions = position.rules.repetitions
    occurrences = collections.Counter(position.line() if repetitions else ())
    return [each for each, count in occurrences.items() if count >= repetitions - 1]


def has_spent_others(position: Position) -> bool:
    """The position itself does not count, since best play never returns to it."""
    return any(each != position for each in spent_positions(position))


def holds_in_play(solved: Solved, position: Position, value: float, limits: Limits, most_bytes: float) -> bool:
    """Whether the winner gets player 0's `value`, whatever the loser does. Draw rules cannot spoil a draw."""
    rules = position.rules
    spent = spent_positions(position)
    if not value or position.over or (solved.key_words == rules.words and not spent):
        return True
    strategy = Strategy(rules, limits, position.state, rules.words)
    strategy.solved = solved
    strategy.winner = int(value < 0)
    strategy.spent_keys = np.array([rules.key(each.state) for each in spent], np.int64)  # type: ignore[arg-type]
    strategy.spent_count = len(spent)
    if not strategy.explore(most_bytes) or strategy.expanded < strategy.count:
        return False
    has_ended = ~strategy.goes_on()
    results = strategy.results[: strategy.count][has_ended] * np.sign(value)
    return bool(has_ended.any()) and reaches(results.min(), abs(value))
