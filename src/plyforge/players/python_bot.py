"""A user's own class as a player."""

from __future__ import annotations

import contextlib
import ctypes
import hashlib
import inspect
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from plyforge.errors import MoveError, PlyforgeError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.game.user_files import run_file, sources_behind
from plyforge.resolver import class_in_file, split_class_path
from plyforge.search.agent import ANY_NUMBER, Agent, Analysis, ForfeitError, Line, Request
from plyforge.settings import Declaration, positive
from plyforge.source_lines import fault_from
from plyforge.threads import ThreadPool

GRACE = 5.0  # seconds beyond `time`, if there is no `timeout`


def bot_in_file(text: str) -> Any:
    advice = "Write a class with a method choose(self, position)."
    return class_in_file(text, run_file, "player", advice, fits=lambda each: hasattr(each, "choose"))


def digest_of_bot(bot: Any) -> str | None:
    """Of its file and the neighbours that it imports, or of the source of a class that was given itself."""
    if isinstance(bot, str):
        bot_in_file(bot)  # which says what is wrong with it
        sources = sources_behind(split_class_path(bot)[0].expanduser())
    else:
        sources = []
        for cls in (bot if isinstance(bot, type) else type(bot)).__mro__:
            with contextlib.suppress(OSError, TypeError):
                sources.append(inspect.getsource(cls).encode())
    lines = (line for source in sources for line in source.splitlines())
    return hashlib.sha256(b"\n".join(lines)).hexdigest()[:12] if sources else None


class _OverrunError(BaseException):
    """Ends a bot that has had its time. Its own `except Exception` cannot catch it."""


class _Watched:
    """A thread of the bot's own, which can be given up. The bot is made there too, since some libraries insist."""

    def __init__(self) -> None:
        self.pool = ThreadPool(1)
        self.thread = self.pool.result(self.pool.submit(threading.get_ident))

    def call(self, seconds: float | None, function: Callable[..., Any], *arguments: Any) -> Any:
        future = self.pool.submit(function, *arguments)
        with contextlib.suppress(TimeoutError):
            future.exception(seconds)
        if future.done():
            return future.result()
        # This ends a loop in Python. One in a C library runs on until the process ends.
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self.thread), ctypes.py_object(_OverrunError))
        raise _OverrunError


class PythonBot(Agent):
    """Any class with `choose(position)`, which returns a move's name. Each worker makes one of its own."""

    options: ClassVar[Mapping[str, Declaration]] = {"path": object, "timeout": positive(float)}
    players: ClassVar[range] = ANY_NUMBER
    evaluates: ClassVar[bool] = False
    paces_itself = True

    def __init__(self, rules: Rules, path: Any = None, timeout: float | None = None) -> None:
        if not path:
            raise PlyforgeError("A python player needs its class. Write python:path=bot.py:Class.")
        self.source = bot_in_file(path) if isinstance(path, str) else path
        self.timeout = timeout
        self.watched = _Watched() if timeout else None
        self.bot = self.watched.call(None, self._new_bot) if self.watched else self._new_bot()

    def _new_bot(self) -> Any:
        try:
            return self.source() if isinstance(self.source, type) else self.source
        except (Exception, SystemExit) as error:
            raise fault_from(error) from None

    def _choose(self, position: Position) -> Any:
        try:
            return self.bot.choose(position)
        except (Exception, SystemExit) as error:
            raise ForfeitError(f"{type(self.bot).__name__}.choose raised an error. {fault_from(error)}") from error

    def _choose_within(self, seconds: float, position: Position) -> Any:
        if self.watched is None:
            self.watched = _Watched()
            self.bot = self.watched.call(None, self._new_bot)
        try:
            return self.watched.call(min(seconds, threading.TIMEOUT_MAX), self._choose, position)
        except _OverrunError:
            self.watched = None
            raise ForfeitError(
                f"{type(self.bot).__name__}.choose took over {seconds:g} s. Raise its timeout."
            ) from None

    def think(self, position: Position, request: Request) -> Analysis:
        began = time.perf_counter()
        seconds = self.timeout or (request.time and request.time + GRACE)
        move = self._choose_within(seconds, position) if seconds else self._choose(position)
        try:
            code = position.code_of(move)
        except MoveError as error:
            name = type(self.bot).__name__
            raise ForfeitError(f"{name}.choose must return one of position.moves, but {error}") from None
        return Analysis(position, (Line((code,)),), seconds=time.perf_counter() - began)
