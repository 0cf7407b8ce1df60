"""Runs a job's tasks in this thread, in several, or on a Dask cluster.

Compiled code holds no GIL, so threads run in parallel, share one compiled program, and need no `fork`.
"""

from __future__ import annotations

import collections
import contextlib
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from typing import Any, Generic, Self, TypeVar

from plyforge.core.errors import PlyforgeError
from plyforge.core.limits import Control

T = TypeVar("T")
R = TypeVar("R")

MOST_WORKERS = 256
SWITCH_SECONDS = 0.0002  # a search wants the GIL between iterations, and Python's usual 5 ms is half a move


class Job(Generic[T, R]):
    """Work whose results depend on the tasks alone. For a cluster, the job, its tasks and its results must pickle."""

    def worker(self, resources: contextlib.ExitStack, control: Control) -> Callable[[T], R]:
        """Called once in each thread. Gives what does a task there."""
        raise NotImplementedError


def worker_count(wanted: int | None) -> int:
    if wanted is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not 1 <= wanted <= MOST_WORKERS:
        raise PlyforgeError(f"The number of workers must be from 1 to {MOST_WORKERS}, not {wanted}.")
    return wanted


class PerThread(Generic[T, R]):
    """A job's workers in one process: one for each thread that calls."""

    def __init__(self, job: Job[T, R]) -> None:
        self.job, self.control = job, Control()
        self._resources, self._local, self._lock = contextlib.ExitStack(), threading.local(), threading.Lock()

    def __call__(self, task: T) -> R:
        if not hasattr(self._local, "run"):
            with self._lock:
                self._local.run = self.job.worker(self._resources, self.control)
        result: R = self._local.run(task)
        return result

    def close(self) -> None:
        self.control.stop()
        self._resources.close()


class Workers(Generic[T, R]):
    """Threads. With one worker, a task runs in the caller's own thread as it is submitted."""

    is_remote = False

    def __init__(self, job: Job[T, R], count: int) -> None:
        self.count, self._run = count, PerThread(job)
        self._pool = futures.ThreadPoolExecutor(count, "plyforge") if count > 1 else None
        self._switch_seconds = sys.getswitchinterval()
        sys.setswitchinterval(SWITCH_SECONDS)

    def submit(self, task: T) -> futures.Future[R]:
        if self._pool:
            return self._pool.submit(self._run, task)
        done: futures.Future[R] = futures.Future()
        done.set_result(self._run(task))
        return done

    def ordered(self, tasks: Iterable[T], ahead: int = 4) -> Iterator[R]:
        """Results in the order of their tasks. Each worker is given at most so many tasks ahead."""
        pending: collections.deque[futures.Future[R]] = collections.deque()
        for task in tasks:
            pending.append(self.submit(task))
            while pending and (len(pending) >= ahead * self.count or pending[0].done()):
                yield wait_for(pending.popleft())
        while pending:
            yield wait_for(pending.popleft())

    def close(self) -> None:
        self._run.control.stop()
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        self._run.close()
        sys.setswitchinterval(self._switch_seconds)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()


def wait_for(future: futures.Future[R]) -> R:
    """In short waits, since on Windows Ctrl-C cannot end a long one."""
    while not futures.wait([future], 0.2).done:
        pass
    return future.result()


def start_workers(job: Job[T, R], count: int | None = None, cluster: Any = None) -> Workers[T, R]:
    """`cluster` is a Dask scheduler's address or a client; `count` is then ignored."""
    if cluster is None:
        return Workers(job, worker_count(count))
    from plyforge.arena.cluster import ClusterWorkers

    return ClusterWorkers(job, cluster)
