"""One training run at a time. It belongs to the server, and goes on when its page is closed."""

from __future__ import annotations

import contextlib
import json
import threading
from typing import Any

from plyforge.errors import PlyforgeError
from plyforge.evaluation.model_file import MODEL_FILE
from plyforge.game.rules import Rules
from plyforge.learning.run import read_metrics
from plyforge.learning.train import StoppedError, train
from plyforge.parallel import worker_count
from plyforge.storage.folder import RESULT_FILE
from plyforge.web import limits
from plyforge.web.folder import RunsFolder
from plyforge.web.jobs import CLOSING_SECONDS, Job


class Trainer:
    def __init__(self, folder: RunsFolder) -> None:
        self.folder = folder
        self._started: dict[str, tuple[Job, dict[str, Any]]] = {}  # with what was asked for
        self._lock = threading.Lock()

    def start(self, name: str, rules: Rules, **recipe: Any) -> None:
        """`recipe` holds keywords of `train`."""
        path = self.folder.path(name)

        def work(job: Job) -> None:
            def note(share: float, words: str) -> None:
                job.progress = {"share": share, "words": words}

            with contextlib.suppress(StoppedError):  # one core is left for the pages
                train(rules, path, workers=max(worker_count(None) - 1, 1), progress=note, control=job.control, **recipe)

        with self._lock:
            if busy := [each for each, (job, _) in self._started.items() if job.running]:
                raise limits.BusyError(f"{busy[0]} is learning, and one run at a time is the limit. Stop it first.")
            self._started[name] = Job(work), {"game": rules.name, **recipe}

    def stop(self, name: str) -> None:
        if name in self._started:
            self._started[name][0].control.stop()

    def close(self) -> None:
        """Wait for the checkpoint."""
        for job, _ in list(self._started.values()):
            job.control.stop()
            job.thread.join(CLOSING_SECONDS)

    def _described(self, name: str, recipe: dict[str, Any]) -> dict[str, Any]:
        job, asked = self._started.get(name, (None, {}))
        running = bool(job and job.running)  # asked first, so the files are no older
        path = self.folder.path(name)
        metrics = []
        result = {}
        error = job and job.error
        try:
            metrics = read_metrics(path)
            if (path / RESULT_FILE).is_file():
                result = json.loads((path / RESULT_FILE).read_bytes())
        except (OSError, ValueError) as fault:
            error = f"The files of {name} are damaged ({fault}). Resume the run to write them again."
        last = metrics[-1] if metrics else {}
        finished = bool(result) and not running and result.get("games", 0) >= last.get("games", 0)
        state = "finished" if finished else "stopped"
        if job and running:
            state = "stopping" if job.control.stopped else "learning"
        return {key: recipe.get(key) or asked.get(key) for key in ("game", "method", "model")} | {
            "name": name,
            "state": "failed" if error and not running else state,
            "error": error,
            "progress": job.progress if job and running else None,
            "minutes": asked.get("minutes"),
            "games": last.get("games", 0),
            "seconds": last.get("seconds", 0),
            "metrics": metrics,
            "gain": result.get("gain") if finished else None,
            "playable": (path / MODEL_FILE).is_file(),
            "resumable": bool(recipe),
            "from_records": bool(recipe.get("from") or asked.get("records")),
        }

    def runs(self) -> list[dict[str, Any]]:
        """Those in the folder, after any that has not got so far."""
        recipes = self.folder.runs()
        described = []
        for name in [*(name for name in reversed(list(self._started)) if name not in recipes), *recipes]:
            with contextlib.suppress(PlyforgeError):
                described.append(self._described(name, recipes.get(name, {})))
        return described
