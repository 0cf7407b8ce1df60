"""How compiled code learns that it must stop: a node budget, a deadline, another thread, or Ctrl-C."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Callable, Iterator

from plyforge.core.native import Struct, inline
from plyforge.core.native.host import Host

UNLIMITED = 1 << 62
POLL_NANOSECONDS = 50_000
SIGNAL_NANOSECONDS = 30_000_000
LONGEST_STRIDE = 4096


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

    def __init__(self) -> None:
        self.host = Host.shared()
        self.max_nodes = self.deadline = UNLIMITED
        self.began = 0

    def start(self, nodes: int | None = None, seconds: float | None = None) -> None:
        self.began = self.last_poll = self.last_signal_check = time.perf_counter_ns()
        self.nodes, self.next_poll, self.stride = 0, 0, 1
        self.max_nodes = UNLIMITED if nodes is None else min(nodes, UNLIMITED)
        self.stopped = self.interrupted = False
        self.hears_signals = threading.current_thread() is threading.main_thread()
        self.allow(seconds)

    def allow(self, seconds: float | None) -> None:
        """Set the deadline, counted from the start. Another thread may move it during a search."""
        self.deadline = UNLIMITED if seconds is None else self.began + int(min(seconds, 1e9) * 1e9)

    @property
    def seconds(self) -> float:
        return (time.perf_counter_ns() - self.began) / 1e9

    @contextlib.contextmanager
    def running(
        self, nodes: int | None = None, seconds: float | None = None, cancelled: Callable[[], bool] = bool
    ) -> Iterator[None]:
        """Start, and afterwards raise the KeyboardInterrupt that compiled code could only note."""
        self.start(nodes, seconds)
        if cancelled():
            self.stopped = True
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
        if self.nodes >= self.max_nodes or now >= self.deadline or self.interrupted:
            self.stopped = True
