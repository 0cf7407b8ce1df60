"""Threads whose end is always noticed.

When memory runs out, a new thread can die before it runs a line of Python, and a running one can die while it reports
its error. `threading.Thread.start` and `ThreadPoolExecutor` then wait for ever. Here the waiting side gets MemoryError.
"""

from __future__ import annotations

import _thread
import contextlib
import functools
import queue
import sys
import weakref
from collections.abc import Callable, Collection
from concurrent import futures
from typing import Any, TypeVar

from plyforge.exhaustion import has_room

R = TypeVar("R")

MOST_THREADS = 256  # of one search, or one job
POLL_SECONDS = 0.2  # waits are short, since on Windows Ctrl-C cannot end a long one
STARTING_BYTES = 16 << 20  # for a stack and the first frames


class _Token:
    """Only the arguments of a thread hold it, so it is freed when the thread ends, however that happens."""


def _run(work: Callable[[], None], finished: _thread.LockType, token: _Token) -> None:
    del token  # a traceback of this frame must not keep it
    try:
        work()
    finally:
        finished.release()


class Thread:
    """A daemon thread, which starts at once."""

    def __init__(self, work: Callable[[], None]) -> None:
        if not has_room(STARTING_BYTES):  # it would die at once, and Python would print a puzzling warning
            raise MemoryError("there is no room for another thread")
        token = _Token()
        self._token = weakref.ref(token)
        self._finished = _thread.allocate_lock()
        self._finished.acquire()
        try:
            _thread.start_new_thread(_run, (work, self._finished, token))
        except RuntimeError as error:
            raise MemoryError("the system cannot start another thread") from error

    @property
    def is_alive(self) -> bool:
        return self._token() is not None

    def join(self) -> None:
        # While Python shuts down, a daemon thread no longer runs and would never finish.
        while self.is_alive and not sys.is_finalizing():
            if self._finished.acquire(timeout=POLL_SECONDS):
                self._finished.release()
                return


def _run_next(calls: queue.SimpleQueue[Any]) -> bool:
    """A function of its own, so that an idle thread holds nothing of its last call."""
    call = calls.get()
    if call is None:
        calls.put(None)  # for the next thread
        return False
    future, function, arguments = call
    try:
        future.set_result(function(*arguments))
    except BaseException as error:
        future.set_exception(error)
    return True


def _serve(calls: queue.SimpleQueue[Any]) -> None:
    while _run_next(calls):
        pass


class ThreadPool:
    """Up to `size` threads that take calls in order. Wait through `wait` or `result`, which notice a dead thread."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._threads: list[Thread] = []
        self._calls: queue.SimpleQueue[Any] = queue.SimpleQueue()
        weakref.finalize(self, self._calls.put, None)  # so that a pool that is never closed leaves no threads

    def submit(self, function: Callable[..., R], *arguments: Any) -> futures.Future[R]:
        if len(self._threads) < self._size:
            self._threads.append(Thread(functools.partial(_serve, self._calls)))
        future: futures.Future[R] = futures.Future()
        self._calls.put((future, function, arguments))
        return future

    def wait(self, pending: Collection[futures.Future[R]]) -> None:
        """Wait until one of the calls is done, or for a short while."""
        futures.wait(pending, POLL_SECONDS, futures.FIRST_COMPLETED)
        if not all(thread.is_alive for thread in self._threads):
            raise MemoryError("a thread has died")

    def result(self, future: futures.Future[R]) -> R:
        while not future.done():
            self.wait([future])
        return future.result()

    def close(self) -> None:
        """Wait for the calls that have begun, and drop the rest."""
        with contextlib.suppress(queue.Empty):
            while True:
                self._calls.get_nowait()
        self._calls.put(None)
        for thread in self._threads:
            thread.join()
