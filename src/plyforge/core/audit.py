"""Runs a game's class as plain Python, where a fault has a file and a line."""

from __future__ import annotations

import contextlib
import copy
import ctypes
import inspect
import math
import sys
import threading
from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any

import numpy as np

from plyforge.core.errors import GameError
from plyforge.core.game import CHANCE, Game, hook, pack
from plyforge.core.source import fault_at, fault_from, fault_in
from plyforge.core.threads import Thread
from plyforge.jit.primitives import ALL_BITS, PythonArray

PATIENCE = 5.0  # seconds for one call of one method


class _Bits(PythonArray):
    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, int(value) & ALL_BITS)


def class_fault(game: type[Game], message: str) -> GameError:
    with contextlib.suppress(OSError, TypeError):
        return fault_at(inspect.getfile(game), inspect.getsourcelines(game)[1], message)
    methods = [member for member in vars(game).values() if inspect.isfunction(member)]
    return fault_in(methods[0], message) if methods else GameError(message)


@contextlib.contextmanager
def watchdog() -> Iterator[list[int]]:
    """Raise TimeoutError in this thread if the yielded counter stands still, unless a debugger is at work."""
    progress, done, thread = [0], threading.Event(), threading.get_ident()

    def watch() -> None:
        seen = -1
        while not done.wait(PATIENCE):
            if seen == progress[0]:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(TimeoutError))
            seen = progress[0]

    if sys.gettrace() is None:
        Thread(watch)
    try:
        yield progress
    finally:
        done.set()


def call(game: Game, name: str, *arguments: Any) -> Any:
    """Call a method, which may raise anything."""
    try:
        return getattr(game, name)(*arguments)
    except (Exception, SystemExit) as error:
        raise _fault(error) from None


def start_of(cls: type[Game]) -> bytes:
    """The state that `setup` arranges."""
    try:
        with watchdog():
            first, second = pack(cls()), pack(cls())
    except (Exception, SystemExit) as error:
        raise _fault(error) from None
    if first != second:
        advice = "To deal or shuffle, begin with `turn` at plyforge.CHANCE, and yield the outcomes in `moves`."
        raise fault_in(hook(cls, "setup"), f"setup must arrange the same start every time. {advice}")
    return first


def _fault(error: BaseException) -> GameError:
    if isinstance(error, TimeoutError):
        error.args = ("this loop never ends",)
    return fault_from(error)


def _whole(value: Any) -> bool:
    return isinstance(value, Integral | np.bool_)


def moves_of(game: Game, yielder: str = "moves", writer: str = "write_moves") -> list[int]:
    cls = type(game)
    if hook(cls, writer):
        out = np.zeros(cls.max_moves, np.int64).view(PythonArray)
        return list(out[: call(game, writer, out)])
    source, moves = call(game, yielder), []

    def fault(message: str) -> GameError:
        if frame := getattr(source, "gi_frame", None):
            return fault_at(frame.f_code.co_filename, frame.f_lineno, message)
        return fault_in(hook(cls, yielder), message)

    if not hasattr(source, "__iter__"):
        raise fault(f"{yielder} must yield its moves or return a list of them, but it returned {source!r}.")
    try:
        for move in source:
            if not _whole(move) or not 0 <= move < 1 << 63:
                raise fault(f"A move is an integer from 0 to 2**63 - 1, not {move!r}. Pack its parts into one.")
            moves.append(int(move))
            if len(moves) > cls.max_moves:
                raise fault(f"Too many moves: over {cls.max_moves} in one position. If that is right, set `max_moves`.")
    except (Exception, SystemExit) as error:
        raise _fault(error) from None
    return moves


def after(game: Game, move: int) -> Game:
    child = copy.copy(game)
    call(child, "play", move)
    try:
        pack(child)
    except OverflowError as error:
        raise fault_in(type(game).play, f"{error}.") from None
    return child


def number_from(game: Game, name: str, *arguments: Any) -> float:
    value = call(game, name, *arguments)
    if not isinstance(value, Real | np.bool_) or not math.isfinite(value):
        raise fault_in(getattr(type(game), name), f"{name} must return a finite number, but it returned {value!r}.")
    return float(value)


def observe(game: Game) -> dict[str, Any]:
    """All that the class says about one position, by the name of the method that says it."""
    cls, before = type(game), pack(game)
    seen: dict[str, Any] = {}

    def note(name: str, value: Any) -> None:
        seen[name] = value
        if pack(game) != before:
            raise fault_in(hook(cls, name) or hook(cls, f"write_{name}"), f"{name} changes the game. Only play may.")

    moves = moves_of(game)
    note("moves", moves)
    if not moves:
        note("result", number_from(game, "result"))
        return seen
    tests = ["drawn"] if game.turn == CHANCE else ["drawn", "must_respond", "has_legal_move"]
    values = ["evaluate", "material_balance"] if game.turn != CHANCE or hook(cls, "next_mover") else []
    for name in (*tests, *values, "legal_move_count"):
        if hook(cls, name):
            note(name, bool(call(game, name)) if name in tests else number_from(game, name))
    each = "probability" if game.turn == CHANCE else "move_priority"
    if hook(cls, each):
        note(each, [number_from(game, each, move) for move in moves])
    if game.turn != CHANCE and (hook(cls, "noisy_moves") or hook(cls, "write_noisy_moves")):
        note("noisy_moves", moves_of(game, "noisy_moves", "write_noisy_moves"))
    if hook(cls, "write_inputs"):
        bits = np.zeros(getattr(cls, "input_words", 0), np.uint64).view(_Bits)
        note("write_inputs", [number_from(game, "write_inputs", bits), *bits])
    return seen


@contextlib.contextmanager
def happening_in(game: Game, move: int | None = None) -> Iterator[None]:
    """A fault in the block also names the position."""
    try:
        yield
    except GameError as error:
        playing = "" if move is None else f", playing {move}"
        raise GameError(f"{error}\nThis happened in {game!r}{playing}.") from None


def explain(game: Game, move: int | None) -> GameError:
    """Why compiled code failed in this position, perhaps while it played `move`."""
    try:
        with happening_in(game, move), watchdog(), contextlib.redirect_stdout(sys.stderr):
            observe(game) if move is None else after(game, move)
            if hook(type(game), "write_terms"):
                call(game, "write_terms", np.zeros(len(getattr(game, "term_names", ()))))
            if hook(type(game), "write_material"):
                call(game, "write_material", np.zeros(len(getattr(game, "material_names", ()))))
    except GameError as error:
        return error
    return class_fault(
        type(game),
        f"The compiled class fails in {game!r}, though it runs as Python. "
        "Look for arithmetic that needs more than 64 bits, a large value put into a copy of a field (which is as "
        "narrow as the field), or a fault in an optional method.",
    )
