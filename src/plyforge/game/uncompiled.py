"""Runs a game's class as plain Python, where a fault has a file and a line."""

from __future__ import annotations

import contextlib
import ctypes
import math
import sys
import threading
import time
from collections.abc import Iterator
from numbers import Integral, Real
from typing import Any

import numpy as np

from plyforge.errors import GameError
from plyforge.game import hooks
from plyforge.game.contract import Answer, Cycle, Hook, Trial
from plyforge.game.game import Game, pack, unpack
from plyforge.game.move_codes import code_of, move_of
from plyforge.game.turns import CHANCE, players_of
from plyforge.jit.faults import Fault
from plyforge.jit.interpreted import python_array
from plyforge.jit.kinds import kind_of
from plyforge.source_lines import arose_in_users_code, fault_at, fault_from, fault_in
from plyforge.threads import Thread

PATIENCE = 5.0  # seconds for one call of one method
SETUP_PATIENCE = 60.0  # it runs only once, and may build large tables

_calls = threading.local()  # `count` is a list of one number, which this thread's watchdog reads


@contextlib.contextmanager
def watchdog(patience: float | None = None) -> Iterator[None]:
    """Raise TimeoutError in this thread if no hook is called for so many seconds, unless a debugger is at work."""
    count = vars(_calls).setdefault("count", [0])
    done = threading.Event()
    thread = threading.get_ident()

    def watch() -> None:
        seen = count[0]
        while not done.wait(patience or PATIENCE):
            if seen == count[0]:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(TimeoutError))
            seen = count[0]

    if sys.gettrace() is None:
        Thread(watch)
    try:
        yield
    finally:
        done.set()


def note_progress() -> None:
    vars(_calls).setdefault("count", [0])[0] += 1


def as_fault(error: BaseException) -> GameError:
    if isinstance(error, TimeoutError) and not error.args:  # the watchdog's
        error.args = ("this loop never ends",)
    return fault_from(error)


@contextlib.contextmanager
def users_code() -> Iterator[None]:
    """Whatever the block raises is a fault of the game."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise as_fault(error) from None


def call(game: Game, hook: Hook, *arguments: Any) -> Any:
    """Call the class's method, which may raise anything, or else the hook's default."""
    note_progress()
    if hook.takes_move:
        arguments = (move_of(type(game), arguments[0]),)
    try:
        if hook.default and not hook.of(type(game)):
            return hook.default(game, *arguments)
        return getattr(game, hook.name)(*arguments)
    except (Exception, SystemExit) as error:
        raise as_fault(error) from None


def _arranged(cls: type[Game]) -> bytes:
    with users_code(), watchdog(SETUP_PATIENCE):
        try:
            return pack(cls())
        except TimeoutError as error:
            advice = "If it only needs longer, do its slow work at the top of the file, outside the class"
            error.args = error.args or (f"setup has not finished after {SETUP_PATIENCE:g} s. {advice}",)
            raise


def start_of(cls: type[Game]) -> bytes:
    """The state that `setup` arranges. Unless that is slow, it is run twice, to see that it leaves nothing to luck."""
    began = time.monotonic()
    start = _arranged(cls)
    if time.monotonic() - began < PATIENCE and _arranged(cls) != start:
        advice = "To deal or shuffle, begin with `turn` at plyforge.CHANCE, and yield the outcomes in `moves`."
        raise fault_in(hooks.SETUP.of(cls), f"setup must arrange the same start every time. {advice}")
    return start


def _yielded_moves(game: Game, hook: Hook) -> list[int]:
    most = hooks.MAX_MOVES.of(type(game))
    source = call(game, hook)

    def fault(message: str) -> GameError:
        if frame := getattr(source, "gi_frame", None):
            return fault_at(frame.f_code.co_filename, frame.f_lineno, message)
        return fault_in(hook.of(type(game)), message)

    if not hasattr(source, "__iter__"):
        raise fault(f"{hook.name} must yield its moves or return a list of them, but it returned {source!r}.")
    moves = []
    with users_code():
        for move in source:
            try:
                moves.append(code_of(type(game), move))
            except OverflowError as error:
                raise fault(str(error)) from None
            if len(moves) > most:
                raise fault(f"Too many moves: over {most} in one position. If that is right, set `max_moves`.")
    return moves


def _is_finite(value: Any) -> bool:
    return isinstance(value, Real | np.bool_) and math.isfinite(value)


def _for_each_player(game: Game, hook: Hook, value: Any) -> list[float]:
    players = players_of(type(game))
    if hook is hooks.EVALUATE and _is_finite(value):
        return [float(value) * (seat == viewer_of(game)) for seat in range(players)]
    numbers = list(value) if isinstance(value, tuple | list | np.ndarray) else []
    if len(numbers) != players or not all(map(_is_finite, numbers)):
        message = f"{hook.name} must return a tuple of {players} numbers, one for each player"
        raise fault_in(hook.of(type(game)), f"{message}, but it returned {value!r}.")
    return [float(number) for number in numbers]


def viewer_of(game: Game) -> int:
    return int(call(game, hooks.NEXT_MOVER) if game.turn == CHANCE else game.turn)


def _returned(game: Game, hook: Hook, value: Any) -> Any:
    """The value as a search would receive it."""
    if hook.returns is None:
        return None
    if hook.returns is bool:
        with users_code():
            return bool(value)
    method = hook.of(type(game))
    if hook.is_for_all(type(game)):
        return _for_each_player(game, hook, value)
    if not _is_finite(value):
        is_several = hook.entry_for_all and isinstance(value, tuple | list)
        advice = " Only a class with `players` of three or more gives one for each player." if is_several else ""
        raise fault_in(method, f"{hook.name} must return a finite number, but it returned {value!r}.{advice}")
    if hook.returns is float:
        return float(value)
    if value != math.floor(float(value)) and not isinstance(value, Integral):
        raise fault_in(method, f"{hook.name} must return a whole number, but it returned {value!r}.")
    return int(value)


def new_buffer(cls: type[Game], hook: Hook) -> np.ndarray:
    assert hook.buffer
    pointer: Any = kind_of(hook.buffer.kind)
    return np.zeros(hook.buffer.length(cls), pointer.dtype)


def ask(cls: type[Game], state: bytes, hook: Hook, *arguments: Any) -> Answer:
    """Call a hook that can be compiled, and hold it to its signature."""
    game = unpack(cls, state)
    given = [[unpack(cls, each) for each in value] if isinstance(value, Cycle) else value for value in arguments]
    out = None
    if hook.buffer:
        buffer = new_buffer(cls, hook)
        value = _returned(game, hook, call(game, hook, *given, python_array(buffer)))
        if hook.returns is list:
            value = buffer[:value].tolist()
        else:
            out = buffer.tolist()
    elif hook.returns is list:
        value = _yielded_moves(game, hook)
    else:
        value = _returned(game, hook, call(game, hook, *given))
    try:
        afterwards = pack(game)
    except OverflowError as error:
        raise fault_in(hook.of(cls), f"{error}.") from None
    if afterwards != state and not hook.changes_state:
        raise fault_in(hook.of(cls), f"{hook.name} changes the game. Only play may.")
    return Answer(value, out, afterwards if hook.changes_state else None)


def moves_of(cls: type[Game], state: bytes) -> list[int]:
    moves: list[int] = ask(cls, state, hooks.MOVES.in_use(cls)).value
    return moves


def after(cls: type[Game], state: bytes, move: int) -> bytes:
    return ask(cls, state, hooks.PLAY, move).state or state


def placed(error: GameError, game: Game, hook: Hook | None = None, arguments: tuple[Any, ...] = ()) -> GameError:
    """The fault, naming the position too."""
    if "This happened in" in str(error):
        return error
    doing = ""
    if arguments and hook and hook.takes_move:
        arguments = (move_of(type(game), arguments[0]),)
    if arguments and hook is hooks.PLAY:
        doing = f", playing {arguments[0]}"
    elif arguments and hook:
        doing = f", with {hook.parameters.rpartition(' ')[2]} {arguments[-1]}"
    return GameError(f"{error}\nThis happened in {game!r}{doing}.")


@contextlib.contextmanager
def happening_in(game: Game, hook: Hook | None = None, arguments: tuple[Any, ...] = ()) -> Iterator[None]:
    try:
        yield
    except GameError as error:
        raise placed(error, game, hook, arguments) from None


def hook_behind(cls: type[Game], entry: str) -> Hook:
    """The class's method that an entry of one of its programs calls. Failing their own, counts come from `moves`."""
    behind = (hook for hook in hooks.HOOKS.values() if entry in (hook.entry or hook.name, hook.entry_for_all))
    return next((hook for hook in behind if hook.of(cls)), hooks.MOVES).in_use(cls)


def takes_a_number(hook: Hook) -> bool:
    """Whether its entry is given its argument, which the record of a fault then holds."""
    return hook.parameters in ("move", "index") and hook is not hooks.MOVE_PRIORITY


def explain(rules: Any, fault: Fault) -> GameError:
    """Why an entry failed. Python's account is the fuller, so the hook is called again, uncompiled."""
    cls = rules.game
    state = fault.record
    game = unpack(cls, state)
    hook = hook_behind(cls, fault.key)
    given = (fault.argument,) if takes_a_number(hook) else ()
    told = placed(as_fault(fault.error), game, hook, given)
    if fault.is_limit or arose_in_users_code(fault.error):
        return told
    try:
        with watchdog(), contextlib.redirect_stdout(sys.stderr):
            calls: Any = [given]
            if hook.parameters not in ("", "out") and not takes_a_number(hook):
                with happening_in(game):
                    moves = moves_of(cls, state)
                calls = hook.calls(Trial(cls, rules, state, moves, moves))
            for arguments in calls:
                with happening_in(game, hook, arguments):
                    ask(cls, state, hook, *arguments)
    except GameError as error:
        return error
    return told
