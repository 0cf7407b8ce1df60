"""Work that takes a while runs in a thread, and its page asks after it.

A browser keeps only six connections to a server, for all its tabs together. So no request waits long, and a
page that has stopped asking is taken to be closed.
"""

from __future__ import annotations

import logging
import secrets
import threading
import time
from collections.abc import Callable
from typing import Any

from plyforge.errors import PlyforgeError
from plyforge.exhaustion import OUT_OF_MEMORY, is_out_of_memory
from plyforge.jit.limits import Control
from plyforge.web import limits

WAIT_SECONDS = 0.2
CLOSING_SECONDS = 30.0

log = logging.getLogger("plyforge")


def message_of(error: Exception) -> str:
    """For the page. What is no fault of the user's also goes to the terminal."""
    if isinstance(error, PlyforgeError):
        return str(error)
    if is_out_of_memory(error):
        return OUT_OF_MEMORY
    log.error("The web app failed.", exc_info=error)
    return f"The server failed with {type(error).__name__}. Its terminal says more."


class Job:
    """`work` may set `progress` as it goes, and must heed `control`."""

    def __init__(self, work: Callable[[Job], Any]) -> None:
        self.id = secrets.token_urlsafe(12)
        self.control = Control()
        self.asked = time.monotonic()
        self.progress: Any = None
        self.result: Any = None
        self.error: str | None = None
        self.status = 200  # as a refusal would have it
        self.thread = threading.Thread(target=self._run, args=(work,), name="plyforge-job", daemon=True)
        self.thread.start()

    def _run(self, work: Callable[[Job], Any]) -> None:
        try:
            self.result = work(self)
        except Exception as error:
            self.status = limits.status_of(error)
            self.error = message_of(error)

    def note(self, share: float, words: str) -> None:
        """As the `progress` of the library's long functions."""
        self.progress = {"share": share, "words": words}

    @property
    def running(self) -> bool:
        return self.thread.is_alive()


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()

    @property
    def running(self) -> int:
        return sum(job.running for job in list(self._jobs.values()))

    def start(self, work: Callable[[Job], Any]) -> Job:
        with self._lock:
            if self.running >= limits.SEARCHES:
                raise limits.BusyError(
                    f"{limits.SEARCHES} searches are running, which is the limit. Wait for one, or close a tab."
                )
            job = Job(work)
            self._jobs[job.id] = job
        return job

    def find(self, name: str) -> Job:
        if not (job := self._jobs.get(name)):
            raise limits.GoneError("That search has been stopped. Try again.")
        return job

    def report(self, job: Job) -> dict[str, Any]:
        """How it stands after a short wait. Its end is told once."""
        job.asked = time.monotonic()
        job.thread.join(WAIT_SECONDS)
        if job.running:
            return {"job": job.id, "done": False, "progress": job.progress}
        self._jobs.pop(job.id, None)
        return {"job": job.id, "done": True, "result": job.result, "error": job.error, "status": job.status}

    def run(self, work: Callable[[Job], Any]) -> dict[str, Any]:
        return self.report(self.start(work))

    def stop(self, name: str) -> None:
        if job := self._jobs.get(name):
            job.control.stop()

    def sweep(self) -> None:
        for job in list(self._jobs.values()):
            if time.monotonic() - job.asked > limits.ABANDONED_SECONDS:
                job.control.stop()
                if not job.running:
                    self._jobs.pop(job.id, None)

    def close(self) -> None:
        jobs = list(self._jobs.values())
        for job in jobs:
            job.control.stop()
        for job in jobs:
            job.thread.join(CLOSING_SECONDS)
