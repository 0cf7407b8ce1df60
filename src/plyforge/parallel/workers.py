"""What all pools of workers offer, and the pool of threads.

Compiled code holds no GIL, so threads run in parallel, share one compiled program, and need no `fork`.
"""

from __future__ import annotations

import collections
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Collection, Generator, Iterable, Iterator
from concurrent import futures
from typing import Generic, Self

from plyforge.errors import PlyforgeError
from plyforge.parallel.jobs import Job, R, RunningJob, T
from plyforge.threads import ThreadPool

MOST_WORKERS = 256
SWITCH_SECONDS = 0.0002  # a search wants the GIL between iterations, and Python's usual 5 ms is half a move


def worker_count(wanted: int | None) -> int:
    if wanted is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not 1 <= wanted <= MOST_WORKERS:
        raise PlyforgeError(f"The number of workers must be from 1 to {MOST_WORKERS}, not {wanted}.")
    return wanted


class Workers(ABC, Generic[T, R]):
    count: int  # the tasks that can run at once
    is_remote = False

    @abstractmethod
    def submit(self, task: T) -> futures.Future[R]: ...

    @abstractmethod
    def wait(self, pending: Collection[futures.Future[R]]) -> None:
        """Wait until one of the tasks is done, or for a short while. Raise if a task can never be done."""

    @abstractmethod
    def close(self) -> None:
        """Abandon the tasks that are left."""

    @property
    def enough_tasks(self) -> int:
        """How many tasks in hand keep every worker busy."""
        return 2 * self.count if self.count > 1 or self.is_remote else 1

    def result(self, future: futures.Future[R]) -> R:
        while not future.done():
            self.wait([future])
        return future.result()

    def results(self, pending: list[futures.Future[R]]) -> Generator[None, None, list[R]]:
        """Yield now and then while it waits, so that the caller can report and be stopped."""
        while unfinished := [future for future in pending if not future.done()]:
            self.wait(unfinished[-1:])
            if not unfinished[-1].done():
                yield
        return [future.result() for future in pending]

    def ordered(self, tasks: Iterable[T], ahead: int = 4) -> Iterator[R]:
        """Yield the results in the order of their tasks. Each worker is given at most `ahead` tasks at a time."""
        pending: collections.deque[futures.Future[R]] = collections.deque()
        for task in tasks:
            pending.append(self.submit(task))
            while pending and (len(pending) >= ahead * self.count or pending[0].done()):
                yield self.result(pending.popleft())
        while pending:
            yield self.result(pending.popleft())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()


class ThreadWorkers(Workers[T, R]):
    """With one worker, a task runs in the caller's own thread as it is submitted."""

    def __init__(self, job: Job[T, R], count: int) -> None:
        self.count = count
        self._job = RunningJob(job)
        self._pool = ThreadPool(count)
        self._usual_switch_seconds = sys.getswitchinterval()
        sys.setswitchinterval(SWITCH_SECONDS)

    def submit(self, task: T) -> futures.Future[R]:
        if self.count > 1:
            return self._pool.submit(self._job, task)
        done: futures.Future[R] = futures.Future()
        done.set_result(self._job(task))
        return done

    def wait(self, pending: Collection[futures.Future[R]]) -> None:
        self._pool.wait(pending)

    def hurry_after(self, seconds: float) -> None:
        """From then on every search ends at once, so a task that finishes later must be thrown away."""
        self._job.control.stop_after(seconds)

    def close(self) -> None:
        self._job.control.stop()
        self._pool.close()
        self._job.close()
        sys.setswitchinterval(self._usual_switch_seconds)
