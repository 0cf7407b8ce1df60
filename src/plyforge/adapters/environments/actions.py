"""Numbers a game's moves from 0, as learners need, though its own codes may be tuples or 64-bit words.

Random games show which moves there are, and each of those keeps one number. Where they are small integers, that is the
move itself. A move that those games never showed borrows a number that is free in its position, so every legal move
can be played. If the moves are too many to list, they all borrow, and action n is the position's nth move.
"""

from __future__ import annotations

import functools
import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from plyforge.errors import PlyforgeError
from plyforge.game import hooks
from plyforge.game.facts import MOST_PLIES, MOST_PYTHON_PLIES, random_game
from plyforge.game.game import Game
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE
from plyforge.jit import Int8s, Ints, Struct, entry, inline

MOST_LISTED = 16_384
LEAST_GAMES = 100
DENSE = 4  # integers serve as they are, if at least one in so many is a move
ROOM = 4  # times the most moves that a position was seen to have


@dataclass
class _Sample:
    codes: set[int] = field(default_factory=set)
    most: int = 0  # in one position
    last_news: int = 0  # the ply that last showed a new move

    def add(self, moves: list[int], ply: int) -> None:
        self.most = max(self.most, len(moves))
        if len(self.codes) <= MOST_LISTED and not self.codes.issuperset(moves):
            self.codes.update(moves)
            self.last_news = ply


def _random_games(rules: Rules) -> Iterator[list[tuple[bytes, list[int]]]]:
    generator = random.Random(0)
    return (list(random_game(rules, generator)) for _ in itertools.count())


@functools.cache
def _samples(rules: Rules) -> tuple[_Sample, _Sample, int]:
    """Of the players' moves and of chance's outcomes, and the plies that were seen."""
    decisions = _Sample()
    outcomes = _Sample()
    plies = 0
    for games, line in enumerate(_random_games(rules), 1):
        for state, moves in line:
            plies += 1
            (outcomes if rules.turn_of(state) == CHANCE else decisions).add(moves, plies)
        is_stale = games >= LEAST_GAMES and plies > 10 * max(decisions.last_news, outcomes.last_news)
        if is_stale or plies >= (MOST_PLIES if rules.is_compiled else MOST_PYTHON_PLIES):
            break
    return decisions, outcomes, plies


class Actions(Struct):
    count: int
    listed: int  # the first numbers, which belong to `codes`
    codes: Ints  # in rising order
    is_dense: bool  # each code is its own number
    numbers: Ints  # of the moves that were last numbered

    def __init__(self, rules: Rules, least: int = 0, of_chance: bool = False) -> None:
        if not isinstance(least, int) or not 0 <= least <= 1 << 24:
            raise PlyforgeError(f"actions must be a whole number from 0 to {1 << 24:,}, not {least!r}.")
        *samples, plies = _samples(rules)
        sample = samples[of_chance]
        codes: Sequence[int] = sorted(sample.codes)
        spare = 0 if plies > 2 * sample.last_news else sample.most
        if len(codes) > MOST_LISTED:
            is_stated = hooks.MAX_MOVES.of(rules.game) != Game.max_moves
            codes = []
            spare = rules.max_moves if is_stated else min(ROOM * sample.most, rules.max_moves)
        elif codes and codes[-1] < DENSE * len(codes):
            codes = range(codes[-1] + 1)
            self.is_dense = True
        self.name = rules.name
        self.listed = len(codes)
        self.count = max(len(codes) + spare, least, 1)
        self.codes = np.array([*codes, 0], np.int64)
        self.numbers = np.zeros(rules.max_moves, np.int64)

    @inline
    def listed_number(self, code: int) -> int:
        """Or -1."""
        if self.is_dense:
            return code if code < self.listed else -1
        low = 0
        high = self.listed
        while low < high:
            middle = (low + high) // 2
            if self.codes[middle] < code:
                low = middle + 1
            else:
                high = middle
        return low if low < self.listed and self.codes[low] == code else -1

    @entry
    def number(self, moves: Ints, count: int, mask: Int8s) -> bool:
        """Fill `numbers` for these legal moves, and mark them in the mask. Say whether all found room."""
        actions = self.count
        numbers = self.numbers
        for action in range(actions):
            mask[action] = 0
        if count > actions:
            return False
        for index in range(count):
            numbers[index] = self.listed_number(moves[index])
            if numbers[index] >= 0:
                mask[numbers[index]] = 1
        free = self.listed
        for index in range(count):
            if numbers[index] < 0:
                while mask[free % actions]:
                    free += 1
                numbers[index] = free % actions
                mask[free % actions] = 1
        return True

    def codes_by_action(self, codes: Sequence[int]) -> dict[int, int]:
        if not self.number(np.array(codes, np.int64), len(codes), np.empty(self.count, np.int8)):
            raise self.too_few()
        return dict(zip(self.numbers[: len(codes)].tolist(), codes, strict=True))

    def too_few(self) -> PlyforgeError:
        return PlyforgeError(
            f"A position of {self.name} has more moves than the {self.count:,} actions that random games suggested. "
            f"Ask for more, as in actions={2 * self.count}."
        )
