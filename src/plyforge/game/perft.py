"""Counts the lines of play of a given length: the standard test of a move generator."""

from __future__ import annotations

import time
from dataclasses import dataclass

import numpy as np

from plyforge.errors import PlyforgeError
from plyforge.game import hooks
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.jit import Ints, Struct, Words, entry, program_of
from plyforge.jit.limits import Limits

DEEPEST = 500


@dataclass(frozen=True)
class Perft:
    leaves: int
    seconds: float


class _Counter(Struct):
    rules: Rules
    limits: Limits
    states: Words
    count_endings: bool

    @entry
    def count(self, ply: int, depth: int, moves: Ints) -> int:
        rules = self.rules
        state = rules.at(self.states, ply)
        child = rules.at(self.states, ply + 1)
        number = rules.count(state, moves) if depth == 1 else rules.moves(state, moves)
        if number == 0 or depth == 1:
            return max(number, int(self.count_endings))
        leaves = 0
        if depth == 2:
            least = int(self.count_endings)
            spare = moves[number:]
            for index in range(number):
                rules.make(state, moves[index], child)
                leaves += max(rules.count(child, spare), least)
        elif not self.limits.spend(number):
            for index in range(number):
                rules.make(state, moves[index], child)
                leaves += self.count(ply + 1, depth - 1, moves[number:])
        return leaves


def perft(position: Position, depth: int) -> Perft:
    """Draw rules are ignored, and a chance outcome is a ply."""
    if not 0 <= depth <= DEEPEST:
        raise PlyforgeError(f"The depth must be from 0 to {DEEPEST}, not {depth}.")
    rules = position.rules
    limits = Limits(rules.program)
    states = rules.new_states(depth + 1)
    states[0] = np.frombuffer(position.state, np.uint64)
    moves = np.zeros((depth + 1) * rules.max_moves, np.int64)
    endings = hooks.PERFT_COUNTS_ENDINGS.of(rules.game)
    counter = _Counter(rules=rules, limits=limits, states=states, count_endings=endings)
    program_of(_Counter)
    with limits.running():
        began = time.perf_counter()
        leaves = counter.count(0, depth, moves) if depth else 1
        return Perft(leaves, time.perf_counter() - began)
