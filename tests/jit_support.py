"""Runs a function of a game's state both as Python and compiled, and compares the answers, types and all."""

import ctypes
import functools
import random
import warnings

import numpy as np

import plyforge as pf
from plyforge.game.game import pack, unpack
from plyforge.jit import Floats
from plyforge.jit.kinds import signature_of
from plyforge.jit.program import load_program

MOST_NUMBERS = 20_000
DEEPEST = 6
NONE, BOOLEAN, INTEGER, FLOAT, STRING, TUPLE, LIST, SET, DICT, ARRAY = range(10)


class Sample(pf.Game):
    a = pf.number()
    b = pf.number()
    k = pf.number(high=8)
    bits = pf.bitboard()
    masks = pf.bitboards(2)
    board = pf.cells(3, 3, kinds=3)
    row = pf.cells(6, kinds=100)
    scores = pf.numbers(4)

    def neighbours(self, r, c):
        for dr, dc in ((0, 1), (1, 0), (0, -1), (-1, 0)):
            if 0 <= r + dr < 3 and 0 <= c + dc < 3:
                yield r + dr, c + dc

    def first(self, mark):
        for index, cell in enumerate(self.board.flat):
            if cell == mark:
                return index

    @property
    def mover(self):
        return self.turn + 1


def sample_states(count, seed=0):
    generator = random.Random(seed)
    states = []
    for index in range(count):
        game = Sample()
        size = (3, 20, 30_000)[index % 3]
        game.turn = generator.randrange(2)
        game.a = generator.randint(-size, size)
        game.b = generator.randint(-size, size)
        game.k = generator.randrange(9)
        game.bits = generator.getrandbits((64, 64, 5, 33)[index % 4])
        game.masks = [generator.getrandbits(64), generator.getrandbits(10)]
        game.board = [[generator.randrange(3) for _ in range(3)] for _ in range(3)]
        game.row = [generator.randrange(min(size, 100)) for _ in range(6)]
        game.scores = [generator.randint(-size, size) for _ in range(4)]
        states.append(pack(game))
    return states


def _flattener(inner):
    """Describes a value by floats, as Python and compiled. Recursion would join the types of unrelated lists."""

    def flatten(value, numbers):
        if value is None:
            numbers.append(NONE)
        elif isinstance(value, (bool, np.bool_)):
            numbers += (BOOLEAN, int(value))
        elif isinstance(value, (int, np.integer)):
            numbers += (INTEGER, float(int(value) >> 32), float(int(value) & 0xFFFFFFFF))
        elif isinstance(value, (float, np.floating)):
            numbers += (FLOAT, float(value) if value == value else 0.125)
        elif isinstance(value, str):
            numbers += (STRING, len(value))
            numbers += (ord(letter) for letter in value)
        elif isinstance(value, np.ndarray):
            numbers += (ARRAY, *value.shape)
            for item in value.flat:
                inner(item, numbers)
        else:
            kind = TUPLE if isinstance(value, tuple) else SET if isinstance(value, (set, frozenset)) else LIST
            numbers += (DICT if isinstance(value, dict) else kind, len(value))
            for item in value.items() if isinstance(value, dict) else value:
                inner(item, numbers)

    return flatten


def _too_deep(_value, _numbers):
    raise RecursionError


flatten = functools.reduce(lambda inner, _: _flattener(inner), range(DEEPEST), _too_deep)


def _entry(function):
    def described(game, out):
        numbers = []
        flatten(function(game), numbers)
        for index, number in enumerate(numbers[:MOST_NUMBERS]):
            out[index] = number
        return min(len(numbers), MOST_NUMBERS)

    return described


def compiled(function, checked=True):
    """Gives a function of a state, whose answer is the description and the state afterwards, or None on a fault."""
    entries = {"described": (_entry(function), signature_of([Sample, Floats], int))}
    program = load_program("sample", entries, checked=checked)
    out = np.zeros(MOST_NUMBERS)

    def run(state):
        memory = ctypes.create_string_buffer(state, len(state))
        try:
            return out[: program["described"](memory, out)].tolist(), bytes(memory)
        except pf.GameError:
            return None

    return run


def in_python(function, state):
    """The same, and the value or the exception itself."""
    game = unpack(Sample, state)
    numbers = []
    try:
        with warnings.catch_warnings(action="ignore"):
            value = function(game)
        flatten(value, numbers)
        return (numbers[:MOST_NUMBERS], pack(game)), value
    except Exception as error:
        return None, error


def assert_same(function, states):
    """Where Python raises, the compiled code must fail too. It must not do so in every state."""
    run = compiled(function)
    answers = 0
    for state in states:
        expected, value = in_python(function, state)
        assert run(state) == expected, f"in {unpack(Sample, state)}, where Python gives {value!r}"
        answers += expected is not None
    assert answers, value
