"""Workers on a Dask cluster. Dask runs a dead worker's tasks again elsewhere, and each result is taken once."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import pickle
import secrets
import threading
import time
from collections.abc import Collection
from concurrent import futures
from typing import Any

import plyforge
from plyforge.errors import PlyforgeError
from plyforge.parallel.jobs import Job, R, RunningJob, T
from plyforge.parallel.workers import Workers
from plyforge.threads import POLL_SECONDS, Thread

CONNECT_SECONDS = 10
WORKER_SECONDS = 60  # the wait for a first worker, or for one to replace the last
HEARTBEAT_SECONDS = 5
IDLE_SECONDS = 600  # after so long without a task, a job's coordinator is taken for dead
KILLED = (
    "One task has killed every worker that took it, as a crash in a bot's library or a lack of memory does. "
    "See the workers' logs, and mend the cause. With --out the finished work is kept, and the same command goes on."
)


@dataclasses.dataclass
class _HostedJob:
    """A job in a worker's process."""

    run: RunningJob[Any, Any]
    busy_threads: int = 0
    last_used: float = 0.0


_lock = threading.Lock()
_hosted: dict[str, _HostedJob] = {}


def _run(token: str, version: str, job: bytes, task: bytes) -> Any:
    """Jobs and tasks come as bytes, so that the scheduler never has to compile the game to unpickle them."""
    if version != plyforge.__version__:
        raise PlyforgeError(f"A worker has Plyforge {plyforge.__version__}, not {version}. Install the same on all.")
    with _lock:
        if token not in _hosted:
            _finish_idle_jobs()
            _hosted[token] = _HostedJob(RunningJob(pickle.loads(job)))
        hosted = _hosted[token]
        unpacked = pickle.loads(task)
        hosted.busy_threads += 1
    try:
        return hosted.run(unpacked)
    finally:
        with _lock:
            hosted.busy_threads -= 1
            hosted.last_used = time.monotonic()


def _finish(token: str) -> None:
    if hosted := _hosted.pop(token, None):
        hosted.run.close()


def _finish_idle_jobs() -> None:
    for token, hosted in list(_hosted.items()):
        if not hosted.busy_threads and time.monotonic() - hosted.last_used > IDLE_SECONDS:
            _finish(token)


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise PlyforgeError("A cluster needs Dask. Install Plyforge with its extra, plyforge[cluster].") from None
    way_out = "Start `dask scheduler`, and give its address, such as tcp://127.0.0.1:8786."
    if not isinstance(address, str) or not address.strip():  # Dask would start a cluster of its own
        raise PlyforgeError(f"{address!r} is no cluster. {way_out}")
    try:
        return distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise PlyforgeError(f"Cannot reach a Dask scheduler at {address} ({error}). {way_out}") from None


def _failure(cause: object) -> PlyforgeError:
    return PlyforgeError(
        f"The cluster failed ({cause}). See that the scheduler and its workers run, each with Plyforge installed, "
        "then repeat the command."
    )


class ClusterWorkers(Workers[T, R]):
    is_remote = True

    def __init__(self, job: Job[T, R], cluster: Any) -> None:
        self._token = secrets.token_hex(8)
        self._pending: dict[futures.Future[R], Any] = {}  # each of our futures, with Dask's
        self._numbers = itertools.count()  # of the tasks
        self._closed = threading.Event()
        with contextlib.ExitStack() as resources:
            self._client = cluster if hasattr(cluster, "submit") else resources.enter_context(_connect(cluster))
            import cloudpickle

            try:
                self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
            except TimeoutError:
                address = self._client.scheduler.address
                raise PlyforgeError(f"The cluster has no workers. Start some with `dask worker {address}`.") from None
            self.count = sum(self._client.nthreads().values()) or 1
            self._pack = cloudpickle.dumps
            self._job = self._client.submit(bytes, self._pack(job), pure=False)  # a task, so that a loss is made good
            self._monitor = Thread(self._watch_workers)
            self._resources = resources.pop_all()

    def _watch_workers(self) -> None:
        """Workers come and go. Without any, or without the scheduler, the tasks in hand would wait for ever."""
        last_seen = time.monotonic()
        while not self._closed.wait(HEARTBEAT_SECONDS):
            with contextlib.suppress(Exception):  # whatever Dask raises, no worker was seen
                if threads := sum(self._client.nthreads().values()):
                    self.count = threads
                    last_seen = time.monotonic()
            if time.monotonic() - last_seen > WORKER_SECONDS:
                for future in list(self._pending):
                    self._settle(future, error=_failure(f"it has had no worker for {WORKER_SECONDS} s"))

    def submit(self, task: T) -> futures.Future[R]:
        future: futures.Future[R] = futures.Future()
        arguments = self._token, plyforge.__version__, self._job, self._pack(task)
        try:
            # Left to itself, Dask may run the first task last. Results are kept in order, so all would wait for it.
            remote = self._client.submit(_run, *arguments, pure=False, priority=-next(self._numbers))
        except Exception as error:
            raise _failure(error) from None
        self._pending[future] = remote
        self._client.loop.add_callback(self._fetch, future, remote)
        return future

    def wait(self, pending: Collection[futures.Future[R]]) -> None:
        futures.wait(pending, POLL_SECONDS, futures.FIRST_COMPLETED)
        if not self._monitor.is_alive:
            raise MemoryError("a thread has died")

    async def _fetch(self, future: futures.Future[R], remote: Any) -> None:
        """On the client's event loop. A thread that waited for a lost result would keep the process from ending."""
        try:
            self._settle(future, await self._client.gather(remote, asynchronous=True))
        except PlyforgeError as error:
            self._settle(future, error=error)
        except BaseException as error:  # Dask's own errors include a CancelledError
            is_killed = type(error).__name__ == "KilledWorker"
            self._settle(
                future, error=PlyforgeError(KILLED) if is_killed else _failure(f"{type(error).__name__}: {error}")
            )

    def _settle(self, future: futures.Future[R], result: Any = None, error: Exception | None = None) -> None:
        if self._pending.pop(future, None) is None:
            return
        if error:
            future.set_exception(error)
        else:
            future.set_result(result)

    def close(self) -> None:
        self._closed.set()
        abandoned = list(self._pending.values())
        self._pending = {}
        with self._resources, contextlib.suppress(Exception):  # the scheduler may be gone
            if self._client.status == "running":
                self._client.cancel(abandoned)
                self._client.run(_finish, self._token, on_error="ignore")
