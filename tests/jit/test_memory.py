"""Compiled code cannot leak, and where memory or the stack runs out it says so."""

import ctypes
import itertools

import numpy as np
import psutil
import pytest
from jit_support import Sample, assert_same, sample_states

import plyforge as pf
from plyforge.game.game import unpack
from plyforge.jit.kinds import signature_of
from plyforge.jit.program import load_program

STATE = sample_states(1)[0]


def routine(function):
    return load_program("memory", {"run": (function, signature_of([Sample], int))}, checked=True)["run"]


def run(function):
    return routine(function)(ctypes.create_string_buffer(STATE))


def some_cells(count):
    cells = [1] * count  # more than the arena's first chunk, so it comes from the system
    yield from cells


def leaves_a_generator(g):
    cells = some_cells(10_000)
    return next(cells) + g.k


def returns_early(g):
    for cell in some_cells(10_000):
        return cell + g.k
    return 0


def raises(g):
    cells = [g.k] * 10_000
    return cells[g.k + 10_000]


def catches(g):
    try:
        return raises(g)
    except IndexError:
        return 1


@pytest.mark.parametrize("function", [leaves_a_generator, returns_early, raises, catches])
def test_memory_stays_flat(function):
    compiled = routine(function)
    raw = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p)(compiled.address)  # as a search calls it
    before = psutil.Process().memory_info().rss
    for _ in range(5000):  # 400 MB, if each call leaked its list
        raw(STATE)
    assert psutil.Process().memory_info().rss - before < 20e6


def total_of(count):
    return sum(list(range(count)))


def test_one_long_call_reuses_its_memory():
    def churn(g):  # 1.6 GB in all, which is beyond the limit for one call
        total = 0
        for _ in range(10_000):
            row = [g.k] * 10_000
            total += row[-1] + total_of(10_000)
        return total

    assert run(churn) == 10_000 * (unpack(Sample, STATE).k + total_of(10_000))


def remember(rows, length):
    rows.append(list(range(length)))
    return length


def numbered(count):
    kept = []
    for number in range(count):
        kept.append([number] * 3)
        yield number
    yield sum(row[0] for row in kept)


def test_what_escapes_from_a_round_or_a_call_is_not_overwritten():
    def escapes(g):
        rows = []
        grown = []
        by_length = {}
        squares = set()
        last = []
        numbers = numbered(40)
        for length in range(40):
            remember(rows, length)
            waste = [-1] * 3000
            grown += waste[: g.k]
            by_length[length % 7] = (length, [length])
            squares.add(length * 99)
            if length % 9 == g.k:
                last = [length, next(numbers)]
        return rows, grown, by_length, squares, last, list(numbers)

    assert_same(escapes, sample_states(6))


def runs_away(g):
    items = [g.k]
    while items:
        items.append(1)  # runs out of memory
    return 0


def never_stops(g):
    return len(list(itertools.count(g.k)))  # runs out of memory


def huge_scratch(g):
    return pf.scratch(10**10)[g.k]  # runs out of memory


def huge_array(g):
    return np.zeros((1 << 32, 1 << 32), int)[0, g.k]  # runs out of memory


def huge_list(g):
    return len([g.k] * 2**61)  # runs out of memory


def bottomless(g, depth=0):
    marks = pf.scratch(4096)
    return marks[bottomless(g, depth + 1)]  # RecursionError


def nested(depth):
    yield from nested(depth + 1)  # RecursionError


def bottomless_generator(g):
    return next(nested(g.k))


@pytest.mark.parametrize(
    "function", [runs_away, never_stops, huge_scratch, huge_array, huge_list, bottomless, bottomless_generator]
)
def test_a_limit_is_told_with_its_line(function):
    with pytest.raises(pf.GameError) as raised:
        run(function)
    message, line = str(raised.value).splitlines()
    assert message.startswith(__file__) and line.partition("# ")[2] in message and "# " in line


def walk(depth):
    marks = pf.scratch(4096)
    marks[depth] = 1
    return depth and marks[walk(depth - 1) + 1] + depth - 1


def test_scratch_takes_no_stack():
    assert run(lambda g: walk(900)) == 900
