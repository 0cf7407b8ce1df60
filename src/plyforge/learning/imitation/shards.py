"""The recorded decisions, shuffled and split into shards, so that all their choices need not fit in memory."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from plyforge.analysis.agreement import GameLine
from plyforge.game.rules import Rules
from plyforge.jit import Words, program_of
from plyforge.learning.imitation.choices import Choices, Expander

CACHE_BYTES = 500 << 20
MOVES_A_SHARD = 60_000  # about
FEWEST_SHARDS = 16
SAMPLE_BYTES = 4 << 20
SAMPLE_LEAVES = 30_000


class Shards:
    """A shard's choices are worked out when they are first wanted, and kept while there is room."""

    def __init__(self, rules: Rules, at_chance: bool) -> None:
        self.rules = rules
        self.expander = Expander(rules, at_chance)
        program_of(Expander)
        self.fill([], 0)

    def fill(self, games: Sequence[GameLine], seed: int) -> None:
        rules = self.rules
        plies = sum(len(game.codes) for game in games)
        self.states = rules.new_states(plies + 2)
        self.moves = np.zeros(plies + 1, np.int64)
        self.decisions = 0
        for start, codes in games:
            states = self.states[self.decisions :]
            moves = self.moves[self.decisions :]
            self.decisions += self.expander.unroll(rules.record(start), codes, len(codes), states, moves)
        wanted = max(int(self.decisions * rules.facts.typical_moves / MOVES_A_SHARD), FEWEST_SHARDS)
        shuffled = np.random.default_rng(seed).permutation(self.decisions)
        self.orders = np.array_split(shuffled, min(wanted, max(self.decisions, 1)))
        self.cache: dict[int, list[Choices]] = {}
        self.cached_bytes = 0

    def __len__(self) -> int:
        return len(self.orders)

    def __getitem__(self, number: int) -> list[Choices]:
        if number in self.cache:
            return self.cache[number]
        order = self.orders[number]
        parts = []
        while len(order):
            taken = self.expander.expand(self.states, self.moves, order, len(order))
            parts.append(self.expander.take())
            order = order[taken:]
        if self.cached_bytes < CACHE_BYTES:
            self.cache[number] = parts
            self.cached_bytes += sum(part.size for part in parts)
        return parts

    def sample(self) -> Words:
        """Some leaves, by which to judge the sizes of terms and values."""
        wanted = min(SAMPLE_LEAVES, SAMPLE_BYTES // self.rules.size)
        found = [self.rules.new_states(0)]
        for number in range(len(self)):
            if sum(map(len, found)) >= wanted:
                break
            found += [part.leaves for part in self[number]]
        return padded(self.rules, np.concatenate(found)[:wanted])


def padded(rules: Rules, states: Words) -> Words:
    """A copy that compiled code may read past the end of."""
    copy = rules.new_states(len(states))
    copy[:] = states
    return copy
