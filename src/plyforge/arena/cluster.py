"""Workers on a Dask cluster. Dask runs a dead worker's tasks again elsewhere, and each result is taken once."""

from __future__ import annotations

import contextlib
import pickle
import secrets
import threading
from concurrent import futures
from typing import Any

from plyforge.arena.workers import Job, PerThread, R, T, Workers
from plyforge.core.errors import PlyforgeError

CONNECT_SECONDS = 10

_lock = threading.Lock()
_open: dict[str, PerThread[Any, Any]] = {}  # in a worker's process: the jobs that it has begun


def _run(token: str, job: bytes, task: bytes) -> Any:
    """Jobs and tasks come as bytes, so that the scheduler never has to compile the game to unpickle them."""
    with _lock:
        if token not in _open:
            _open[token] = PerThread(pickle.loads(job))
        run, unpacked = _open[token], pickle.loads(task)
    return run(unpacked)


def _finish(token: str) -> None:
    if run := _open.pop(token, None):
        run.close()


def _connect(cluster: Any) -> Any:
    try:
        import distributed
    except ImportError:
        raise PlyforgeError("A cluster needs Dask. Install Plyforge with its extra, plyforge[cluster].") from None
    try:
        return distributed.Client(cluster, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PlyforgeError(
            f"Cannot reach a Dask scheduler at {cluster} ({error}). Start `dask scheduler`, and give its address."
        ) from None


class ClusterWorkers(Workers[T, R]):
    is_remote = True

    def __init__(self, job: Job[T, R], cluster: Any) -> None:
        self._resources = contextlib.ExitStack()
        self._client = cluster if hasattr(cluster, "submit") else self._resources.enter_context(_connect(cluster))
        import cloudpickle

        try:
            self._client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            self._resources.close()
            raise PlyforgeError(f"The cluster has no workers. Start some with `dask worker {cluster}`.") from None
        self.count = sum(self._client.nthreads().values())
        self._pack, self._token = cloudpickle.dumps, secrets.token_hex(8)
        self._job = self._client.submit(bytes, self._pack(job), pure=False)  # a task, so that a loss is made good
        self._executor = self._client.get_executor(pure=False)

    def submit(self, task: T) -> futures.Future[R]:
        future: futures.Future[R] = self._executor.submit(_run, self._token, self._job, self._pack(task))
        return future

    def close(self) -> None:
        with self._resources, contextlib.suppress(OSError):
            self._executor.shutdown(wait=False)
            self._client.run(_finish, self._token, on_error="ignore")
