"""Everyday Python gives the same answers compiled. Each `case_` method is compared on random states."""

import collections
import copy
import ctypes
import dataclasses
import enum
import functools
import itertools
import math
import operator
import random

import numpy as np
import pytest

import plyforge as pf
from plyforge.game.game import pack, unpack
from plyforge.jit.kinds import signature_of
from plyforge.jit.program import load_program

LINES = [(0, 1, 2), (3, 4, 5), (0, 4, 8)]
WORTH = {2: -10, 0: 0, 1: 10}
WEIGHTED = [(0, 0.5), (4, 1.5)]
Step = collections.namedtuple("Step", "down right")
STEPS = [Step(0, 1), Step(1, 0)]


class Piece(enum.IntEnum):
    NONE, CROSS, NOUGHT = range(3)


@dataclasses.dataclass(frozen=True)
class Settings:
    size: int = 3


SETTINGS = Settings()


def inside(row, column, *, size=3):
    return 0 <= row < size and 0 <= column < size


class Idioms(pf.Game):
    board = pf.cells(3, 3, kinds=3)
    flat = pf.cells(9, kinds=3)
    count = pf.number()
    bits = pf.bitboard()
    NEXT = {0: 1, 1: 2, 2: 0}

    def set_bits(self):
        left = self.bits
        while left:
            yield pf.lowest_bit(left)
            left &= left - 1

    def first_cross(self):
        for index in range(4):
            if self.flat[index] == 1:
                return index

    def reaches_bottom(self, row, column, seen):
        seen.add((row, column))
        for step in STEPS:
            cell = row + step.down, column + step.right
            if inside(*cell) and cell not in seen and self.board[cell] and self.reaches_bottom(*cell, seen):
                return True
        return row == 2

    def __secret(self):
        return 4

    def case_dictionaries(self):
        total = sum(key * worth for key, worth in WORTH.items()) + sum(WORTH) + len(WORTH.values())
        return total + WORTH[self.NEXT[self.flat[0]]] + WORTH.get(self.count, 7) + (self.count in WORTH)

    def case_constants(self):
        self.count = Piece.NOUGHT
        weight = sum(self.flat[index] * weight for index, weight in WEIGHTED)
        return weight + self.count * SETTINGS.size + (Piece(self.flat[0]) == Piece.CROSS) + LINES[1:][0][0]

    def case_nested_comprehensions(self):
        index = self.count
        shadowing = sum(sum(index for index in range(index)) for index in range(index)) + index
        full = len([line for line in LINES if all(self.flat[at] for at in line)])
        return shadowing + 100 * full + max(sum(self.flat[at] + self.__secret() for at in line) for line in LINES)

    def case_first_and_best(self):
        best = max(range(3), key=lambda row: sum(cell for cell in self.board[row]))
        least = min((index for index in range(3) if self.flat[index] == 2), default=-1)
        return 100 * best + 10 * least + next((row for row in reversed(range(3)) if not self.board[row, 0]), 7)

    def case_iterators(self):
        total = sum(self.board[row, column] * row for row, column in itertools.product(range(3), repeat=2))
        total += sum(self.flat[a] * b for a, b in itertools.combinations(range(4), 2))
        total += functools.reduce(operator.xor, self.flat) + sum(map(abs, filter(lambda cell: cell > 1, self.flat)))
        return total + next(cell for cell in reversed(self.flat)) + all(self.flat[:2]) + any(self.flat[:2])

    def case_generators(self):
        listed = []
        listed.extend(self.set_bits())
        return sum(self.set_bits()) + max(self.set_bits()) + (3 in self.set_bits()) + len(listed)

    def case_none(self):
        found = self.first_cross()
        if found is not None:
            self.count = found
        return (found == 0) + 2 * (found != 1) + 4 * (not found) + 8 * (found or 7) + 100 * self.count

    def case_recursion_with_an_empty_set(self):
        return self.reaches_bottom(0, 0, set())

    def case_numpy(self):
        seen = np.zeros((3, 3), dtype=bool)
        seen[self.board == 1] = True
        lines = (self.board > 0).all(axis=0).sum() + np.trace(self.board) + self.flat[[0, 4, 8]].sum()
        return 100 * seen.sum() + lines + self.flat.tolist().count(1)

    def case_mixed_tuples(self):
        total = (self.flat[0], self.count, 3)[self.flat[1]] + (1, -1)[self.turn == 0] + self.flat[self.count > 2]
        for item in (self.flat[0], self.count, 300):
            total += item
        return total

    def case_copy(self):
        other = copy.deepcopy(self)
        other.count += 1
        return other.count - self.count

    def case_arithmetic(self):
        return math.isqrt(self.count) + math.comb(self.count, 2) + -self.count // 2 + bin(self.bits).count("1")


CASES = {name: method for name, method in vars(Idioms).items() if name.startswith("case_")}


@pytest.fixture(scope="module")
def states():
    generator = random.Random(0)
    found = []
    for _ in range(40):
        game = Idioms()
        game.flat = [generator.randrange(3) for _ in range(9)]
        game.board = game.flat.reshape(3, 3)
        game.turn = generator.randrange(2)
        game.count = generator.randrange(9)
        game.bits = generator.getrandbits(64)
        found.append(pack(game))
    return found


@pytest.mark.parametrize("name", CASES)
def test_compiled_as_python(name, states):
    compiled = load_program("idiom", {"case": (CASES[name], signature_of([Idioms], float))}, checked=True)["case"]
    for state in states:
        assert compiled(ctypes.create_string_buffer(state)) == CASES[name](unpack(Idioms, state))
