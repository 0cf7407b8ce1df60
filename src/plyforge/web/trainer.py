"""One run or study at a time. It belongs to the server, and goes on when its page is closed."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from plyforge.errors import PlyforgeError
from plyforge.game.rules import Rules
from plyforge.learning.run import CHECKPOINT_FILE
from plyforge.learning.train import train
from plyforge.parallel import worker_count
from plyforge.storage.folder import is_claimed
from plyforge.study.study import study
from plyforge.web import limits
from plyforge.web.folder import RunsFolder
from plyforge.web.jobs import CLOSING_SECONDS, Job

WORK: dict[str, Callable[..., object]] = {"train": train, "study": study}


@dataclass
class Started:
    kind: str  # as a recipe's `job`
    path: Path
    asked: dict[str, Any]
    job: Job = field(init=False)
    ended: float = 0.0

    def failure(self) -> str | None:
        """Unless someone has taken the run further since."""
        checkpoint = self.path / CHECKPOINT_FILE
        return None if checkpoint.exists() and checkpoint.stat().st_mtime > self.ended else self.job.error


class Trainer:
    def __init__(self, folder: RunsFolder) -> None:
        self.folder = folder
        self.started: dict[str, Started] = {}
        self._lock = threading.Lock()

    def start(self, kind: str, name: str, rules: Rules, **asked: Any) -> None:
        """`asked` holds keywords of `train` or `study`."""
        started = Started(kind, self.folder.path(name), {"game": rules.name, **asked})

        def work(job: Job) -> None:
            workers = max(worker_count(None) - 1, 1)  # one core is left for the pages
            try:
                WORK[kind](rules, started.path, workers=workers, progress=job.note, control=job.control, **asked)
            except PlyforgeError:
                if not job.control.stopped:
                    raise
            finally:
                started.ended = time.time()

        with self._lock:
            if busy := [each for each, other in self.started.items() if other.job.running]:
                raise limits.BusyError(f"{busy[0]} is learning, and one run at a time is the limit. Stop it first.")
            if is_claimed(started.path):
                raise limits.BusyError(f"Another program is at work on {name}. Wait for it, or stop it there.")
            started.job = Job(work)
            self.started[name] = started

    def stop(self, name: str) -> None:
        if name in self.started:
            self.started[name].job.control.stop()

    def close(self) -> None:
        """Wait for the checkpoint."""
        for started in list(self.started.values()):
            started.job.control.stop()
            started.job.thread.join(CLOSING_SECONDS)
