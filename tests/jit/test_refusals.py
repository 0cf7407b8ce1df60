"""What does not compile is refused at its line, in the user's words, with the way out."""

import datetime
import importlib
import random
import runpy
import sys
import time

import numpy as np
import pytest
from jit_support import compiled

import plyforge as pf
from plyforge.errors import NeedsPythonError

SEEN = set()
WEIGHTS = np.zeros(3)
HUGE = 2**81


def with_keywords(**options):
    return len(options)


def nests_for_ever(g):
    nest = ()
    for _ in range(g.k):
        nest = (nest,)
    return g.k


def uses_with(g):
    with open("log") as file:
        return file.read()


REFUSED = [
    (lambda g: SEEN.add(g.k), "is constant"),
    (lambda g: WEIGHTS.fill(g.k), "is constant"),
    (lambda g: g.bits & HUGE, "64 bits"),
    (lambda g: random.randrange(g.k), "plyforge.CHANCE"),
    (lambda g: np.random.rand(g.k), "plyforge.CHANCE"),
    (lambda g: time.time() + g.k, "time.time cannot be used"),
    (lambda g: datetime.date(2000, 1, g.k), "datetime.date cannot be used"),
    (lambda g: np.loadtxt("weights")[g.k], "numpy.loadtxt cannot be used"),
    (lambda g: with_keywords(**dict.fromkeys("ab", g.k)), "Name each argument"),
    (lambda g: g.k + [1], "`+` does not take an int and a list"),
    (lambda g: [1, 2][g.k / 2], "must be a whole number, not a float"),
    (lambda g: {[g.k]}, "make a tuple of it"),
    (lambda g: len(g.k), "an int has no length"),
    (lambda g: g.row.lenght, "an array has no lenght"),
    (lambda g: g.board[0, 0, g.k], "too many indices"),
    (uses_with, "open cannot be used"),
]


@pytest.mark.parametrize(("function", "words"), REFUSED)
def test_a_refusal(function, words):
    with pytest.raises(pf.GameError) as raised:
        compiled(function)
    line = function.__code__.co_firstlineno + (function.__name__ != "<lambda>")
    assert str(raised.value).startswith(f"{__file__}:{line}: ")
    assert words in str(raised.value) and "`compiled = False`" in str(raised.value)


def test_a_type_that_nests_without_end_comes_to_rest():
    compiled(nests_for_ever)  # as tuples of any length, which may hold their like


def test_source_that_has_changed_since_it_ran_is_not_compiled(tmp_path, monkeypatch):
    file = tmp_path / "edited_rules.py"
    file.write_text("def width(g):\n    return g.k + 2\n")
    monkeypatch.syspath_prepend(tmp_path)
    width = importlib.import_module("edited_rules").width
    file.write_text("def width(g):\n    return g.k + 4\n")
    with pytest.raises(NeedsPythonError):
        compiled(width)


@pytest.mark.skipif(sys.version_info < (3, 15), reason="the syntax is new in Python 3.15")
@pytest.mark.parametrize("unpacking", ["[*row for row in g.board]", "{**{k: 1} for k in g.row}"])
def test_unpacking_in_a_comprehension_is_refused(unpacking, tmp_path):
    file = tmp_path / "unpacking.py"
    file.write_text(f"def method(g):\n    return len({unpacking})\n")
    with pytest.raises(pf.GameError, match="does not exist in compiled code"):
        compiled(runpy.run_path(str(file))["method"])
