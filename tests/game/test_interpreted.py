"""With `compiled = False` any Python runs, through the same searches and learners."""

import _thread
import ctypes
import fractions
import functools
import random
import re
import subprocess
import sys

import pytest
from command_support import RACE, SHAPES, TIC_TAC_TOE
from support import CONNECT_FOUR, ROOT, short_runs

import plyforge as pf
from plyforge.errors import NeedsPythonError
from plyforge.evaluation import load_model
from plyforge.game import rules
from plyforge.search.selective import sampling


@functools.cache
def as_python(game):
    return type("Slow", (pf.game(game),), {"compiled": False})


class Words(pf.Game):
    """Nothing here could be compiled."""

    compiled = False
    left = pf.number(high=9)
    fault = pf.number()

    def setup(self):
        self.left = 9

    def moves(self):
        return sorted({len(word) for word in re.findall(r"\w+", "a to the") if len(word) <= self.left})

    def play(self, count):
        self.left -= count
        self.turn = 1 - self.turn
        if self.left == 2 and self.fault == 1:
            random.choice([])
        if self.left == 2 and self.fault == 2:
            raise KeyboardInterrupt

    def result(self):
        return fractions.Fraction(10**30 if self.turn else -(10**30), 10**30)


@pytest.mark.parametrize(
    ("game", "player"),
    [
        (TIC_TAC_TOE, "mcts:nodes=30"),
        (RACE, "expectiminimax:depth=4"),
        (RACE, "mcts:nodes=30"),
        (f"{SHAPES}:Chase", "alphabeta:depth=6"),
        (f"{SHAPES}:DotsAndBoxes", "alphabeta:depth=4"),
        (CONNECT_FOUR, "pvs:depth=4"),
    ],
)
def test_a_search_goes_the_same_way_as_compiled(game, player):
    compiled, slow = (pf.analyse(each, player) for each in (game, as_python(game)))
    assert (slow.move, slow.value, slow.nodes) == (compiled.move, compiled.value, compiled.nodes)


def test_any_python_is_checked_solved_and_learned(tmp_path):
    assert "As Python, it plays" in str(pf.check(Words, seconds=0.05))
    best = pf.analyse(Words, "alphabeta:depth=9")
    assert (best.move, best.value, best.exact) == ("1", 1, True)
    with short_runs():
        pf.train(Words, games=8, out=tmp_path / "run", workers=2)
    assert pf.match(Words, f"best:eval={tmp_path / 'run'},depth=9", "random", games=2, workers=2).wins >= 1


def test_a_selective_search_measures_its_errors_on_fewer_nodes(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_PYTHON_NODES", 2000)
    model = load_model(pf.position(as_python(CONNECT_FOUR)).rules, None)
    assert 0 < len(sampling.sample_errors(model)) < 2000


def test_an_exception_ends_even_an_endless_search_and_has_its_line():
    line = Words.play.__code__.co_firstlineno + 4
    with pytest.raises(pf.GameError, match=rf"test_interpreted\.py:{line}: IndexError(.|\n)*playing"):
        pf.analyse(pf.position(Words, "left=9 fault=1"), "mcts:time=100000")
    assert pf.perft(Words, 2).leaves == 9


def test_ctrl_c_within_a_method():
    with pytest.raises(KeyboardInterrupt):
        pf.analyse(pf.position(Words, "left=9 fault=2"), "mcts:time=100000")


def enter_a_method_while_ctrl_c_waits():
    start = pf.position(Words)
    program = start.rules.program
    key = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p)(program["key"].address)
    lost = []
    sys.unraisablehook = lost.append
    # No bytecode runs between the two calls, as none does between a signal and compiled code's next call.
    calls = [_thread.interrupt_main, functools.partial(key, start.state)]
    assert list(map(functools.partial.__call__, map(functools.partial, calls))) == [None, 0] and not lost
    with pytest.raises(KeyboardInterrupt):
        program.raise_fault_since(0)


def test_ctrl_c_that_waits_as_a_method_is_entered():
    """In a fresh process. Once filelock has added its audit hook, newer Pythons run bytecode before any C call."""
    script = "from game.test_interpreted import enter_a_method_while_ctrl_c_waits as enter; enter()"
    hearing = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"  # even under nohup
    subprocess.run([sys.executable, "-c", f"{hearing}; {script}"], cwd=ROOT / "tests", check=True)


def test_a_class_without_source_runs_as_python_with_one_warning(monkeypatch, caplog):
    def refuse(*_arguments, **_keywords):
        raise NeedsPythonError("no source")

    monkeypatch.setattr(rules, "load_program", refuse)
    game = type("Typed", (pf.game(TIC_TAC_TOE),), {"error_bucket": lambda self: 0})
    assert pf.check(game, seconds=0.05).compiled is False and pf.perft(game, 2).leaves == 72
    assert len(caplog.messages) == 1 and "compiled = False" in caplog.messages[0]


@pytest.mark.parametrize("member", [pf.number(), lambda self: 0])
def test_a_field_or_method_named_compiled_is_no_setting(member):
    game = type("Old", (pf.game(f"{SHAPES}:Nim"),), {"compiled": member})
    assert pf.position(game).rules.is_compiled
