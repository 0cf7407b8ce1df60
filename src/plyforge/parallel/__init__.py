"""Runs a job's tasks in this thread, in several, or on a Dask cluster."""

from __future__ import annotations

from typing import Any

from plyforge.parallel.cluster import ClusterWorkers
from plyforge.parallel.jobs import Job, R, T
from plyforge.parallel.workers import ThreadWorkers, Workers, worker_count

__all__ = ["Job", "ThreadWorkers", "Workers", "start_workers", "worker_count"]


def start_workers(job: Job[T, R], count: int | None = None, cluster: Any = None) -> Workers[T, R]:
    """Start `count` threads, or use `cluster`, which is a Dask client or a scheduler's address."""
    if cluster is None:
        return ThreadWorkers(job, worker_count(count))
    return ClusterWorkers(job, cluster)
