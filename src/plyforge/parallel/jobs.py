"""A job is work that comes in independent tasks, and runs alike wherever it is sent."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from plyforge.jit.limits import Control

T = TypeVar("T")
R = TypeVar("R")


class Job(Generic[T, R]):
    """Work whose results depend on the tasks alone. For a cluster, the job, its tasks and its results must pickle."""

    def worker(self, resources: contextlib.ExitStack, control: Control) -> Callable[[T], R]:
        """Return the function that does a task. Each thread asks once, and `control` tells it when to give up."""
        raise NotImplementedError


class RunningJob(Generic[T, R]):
    """A job's workers in one process. Each thread that calls it gets a worker of its own."""

    def __init__(self, job: Job[T, R]) -> None:
        self.job = job
        self.control = Control()
        self._resources = contextlib.ExitStack()
        self._local = threading.local()
        self._lock = threading.Lock()

    def __call__(self, task: T) -> R:
        if not hasattr(self._local, "run"):
            with self._lock:
                self._local.run = self.job.worker(self._resources, self.control)
        result: R = self._local.run(task)
        return result

    def close(self) -> None:
        self.control.stop()
        self._resources.close()
