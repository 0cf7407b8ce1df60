"""How compiled code learns that it must stop: a node budget, a deadline, a fault, another thread, or Ctrl-C."""

from __future__ import annotations

import contextlib
import signal
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from typing import TypeAlias

from plyforge.jit import Ints, Struct, inline
from plyforge.jit.faults import serial_of
from plyforge.jit.host import Host
from plyforge.jit.program import Program

UNLIMITED = 1 << 62
POLL_NANOSECONDS = 50_000
SIGNAL_NANOSECONDS = 30_000_000
LONGEST_STRIDE = 4096
Progress: TypeAlias = Callable[[float, str], None]  # hears the share of a long job that is done, and a few words

_this_thread = threading.local()  # `limits` holds those that it has started or watched


class Limits(Struct):
    """Counts nodes, and looks at the clock about every 50 microseconds, whatever a node costs."""

    nodes: int
    max_nodes: int
    deadline: int
    stopped: bool  # any thread may set it
    interrupted: bool
    next_poll: int
    stride: int
    last_poll: int
    last_signal_check: int
    host: Host
    hears_signals: bool
    fault_serial: Ints
    serial_at_start: int

    def __init__(self, game: Program | None = None) -> None:
        """A fault in `game` stops the work, since nothing that follows from it is worth waiting for."""
        self.fault_serial = serial_of(game)
        self.serial_at_start = int(self.fault_serial[0])
        self.host = Host.shared()
        self.max_nodes = self.deadline = UNLIMITED
        self.began = 0

    def start(self, nodes: int | None = None, seconds: float | None = None) -> None:
        self.began = self.last_poll = self.last_signal_check = time.perf_counter_ns()
        self.nodes = self.next_poll = 0
        self.stride = 1
        self.join_this_thread()
        self.max_nodes = UNLIMITED if nodes is None else min(nodes, UNLIMITED)
        self.stopped = self.interrupted = False
        self.serial_at_start = int(self.fault_serial[0])
        self.hears_signals = threading.current_thread() is threading.main_thread()
        self.deadline = UNLIMITED if seconds is None else self.began + int(min(seconds, 1e9) * 1e9)

    def join_this_thread(self) -> None:
        vars(_this_thread).setdefault("limits", weakref.WeakSet()).add(self)

    @staticmethod
    def stop_this_thread() -> None:
        """End whatever it is at work on. For Python that compiled code has called, which cannot raise through it."""
        for limits in getattr(_this_thread, "limits", ()):
            limits.stopped = True

    @property
    def seconds(self) -> float:
        return (time.perf_counter_ns() - self.began) / 1e9

    @property
    def late(self) -> bool:
        return time.perf_counter_ns() >= self.deadline

    @contextlib.contextmanager
    def running(
        self, nodes: int | None = None, seconds: float | None = None, control: Control | None = None
    ) -> Iterator[None]:
        """Start, and afterwards raise the KeyboardInterrupt that compiled code could only note."""
        self.start(nodes, seconds)
        with (control or Control()).watching(self):
            yield
        if self.interrupted:
            raise KeyboardInterrupt

    @inline
    def spend(self, nodes: int) -> bool:
        """Count nodes, and say whether to stop."""
        self.nodes += nodes
        if self.nodes >= self.next_poll:
            self.poll()
        return self.stopped

    def poll(self) -> None:
        now = self.host.now()
        quick = now - self.last_poll < POLL_NANOSECONDS
        self.stride = min(2 * self.stride, LONGEST_STRIDE) if quick else max(self.stride // 2, 1)
        self.last_poll = now
        self.next_poll = min(self.nodes + self.stride, self.max_nodes)
        if self.hears_signals and now - self.last_signal_check > SIGNAL_NANOSECONDS:
            self.last_signal_check = now
            self.interrupted |= self.host.was_interrupted()
        has_failed = self.fault_serial[0] != self.serial_at_start
        if self.nodes >= self.max_nodes or now >= self.deadline or self.interrupted or has_failed:
            self.stopped = True


class Control:
    """Lets another thread end searches, whether they are running or yet to start."""

    def __init__(self) -> None:
        self.stopped = False
        self._deadline = UNLIMITED
        self._watched: list[Limits] = []
        self._lock = threading.Lock()

    def stop(self) -> None:
        self.stopped = True
        self._apply()

    def stop_after(self, seconds: float) -> None:
        self._deadline = time.perf_counter_ns() + int(seconds * 1e9)
        self._apply()

    def _apply(self) -> None:
        with self._lock:
            for limits in self._watched:
                limits.deadline = min(limits.deadline, self._deadline)
                if self.stopped:
                    limits.stopped = True

    @contextlib.contextmanager
    def watching(self, limits: Limits) -> Iterator[None]:
        limits.join_this_thread()
        with self._lock:
            self._watched.append(limits)
        self._apply()
        try:
            yield
        finally:
            with self._lock:
                self._watched.remove(limits)


@contextlib.contextmanager
def patient_interrupt(control: Control) -> Iterator[Control]:
    """Ctrl-C only stops `control`, and is raised once the block has tidied up. A second one is raised at once."""
    usual = signal.getsignal(signal.SIGINT)
    heard = []
    if threading.current_thread() is not threading.main_thread() or usual is not signal.default_int_handler:
        yield control
        return

    def hear(*_arguments: object) -> None:
        signal.signal(signal.SIGINT, usual)
        heard.append(True)
        control.stopped = True  # `stop` takes a lock, which the interrupted code may hold

    signal.signal(signal.SIGINT, hear)
    try:
        yield control
    finally:
        signal.signal(signal.SIGINT, usual)
    if heard:
        raise KeyboardInterrupt
