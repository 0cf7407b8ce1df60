"""How the runs and studies in the folder stand. It is all read from their files and locks, whoever started them."""

from __future__ import annotations

import contextlib
import json
from pathlib import Path
from typing import Any

from plyforge.errors import PlyforgeError
from plyforge.evaluation.model_file import MODEL_FILE
from plyforge.learning.checkpoint import read_history
from plyforge.learning.run import CHECKPOINT_FILE, read_metrics
from plyforge.learning.standing import Standing, verdict_of
from plyforge.storage.folder import RESULT_FILE, is_claimed, read_recipe
from plyforge.storage.labels import damaged
from plyforge.study.study import REPORT_FILE, STUDY_FILE
from plyforge.web.folder import RunsFolder
from plyforge.web.trainer import Trainer


def recipes_in(folder: RunsFolder, job: str) -> dict[str, dict[str, Any]]:
    """By name, the newest first. A run whose recipe is damaged has an empty one."""
    recipes: dict[str, dict[str, Any]] = {}
    for name in folder.jobs():
        try:
            if (recipe := read_recipe(folder.path(name))).get("job") == job:
                recipes[name] = recipe
        except PlyforgeError:
            if job == "train" and (folder.root / name / CHECKPOINT_FILE).exists():
                recipes[name] = {}
    return recipes


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (OSError, ValueError, TypeError) as error:
        raise damaged(path, "result", error) from None


class _Reading:
    """One job's folder. Damage to one of its files is noted, and the rest are still read."""

    def __init__(self, trainer: Trainer, name: str) -> None:
        self.name = name
        self.root = trainer.folder.root
        self.path = trainer.folder.path(name)
        self.started = trainer.started.get(name)
        self.job = self.started.job if self.started and self.started.job.running else None
        self.is_active = bool(self.job) or is_claimed(self.path)  # asked first, so the files are no older
        self.faults: list[str] = []

    def read(self, reader: Any, path: Path) -> Any:
        try:
            return reader(path)
        except PlyforgeError as error:
            self.faults.append(str(error))
            return {}

    def state(self, is_finished: bool, active: str) -> dict[str, Any]:
        failure = self.started.failure() if self.started and not self.is_active else None
        state = "failed" if failure else "finished" if is_finished else "stopped"
        if self.is_active:
            state = "stopping" if self.job and self.job.control.stopped else active
        error = failure or " ".join(self.faults)
        return {
            "name": self.name,
            "state": state,
            "error": error.replace(f"{self.root}/", "") or None,
            "progress": self.job and self.job.progress,
            "elsewhere": self.is_active and not self.job,
        }


def _run(folder: _Reading, recipe: dict[str, Any]) -> dict[str, Any]:
    path = folder.path
    asked = folder.started.asked if folder.started else {}
    if not recipe and not asked:
        folder.read(read_recipe, path)
    history = folder.read(read_history, path)
    newest = folder.read(read_metrics, path)
    result = folder.read(_read_json, path / RESULT_FILE)

    # What a run has learned since its checkpoint counts only while it lives.
    metrics = newest if folder.is_active and newest else history.get("metrics", [])
    reached = metrics[-1] if folder.is_active and metrics else history
    is_finished = bool(result and history.get("gain")) and not folder.is_active
    standing = Standing.from_json(history["standing"]) if is_finished and history.get("standing") else None
    return folder.state(is_finished, "learning") | {
        **{key: recipe.get(key) or asked.get(key) for key in ("game", "method", "model")},
        "minutes": asked.get("minutes") if folder.job else history.get("minutes"),
        "games": reached.get("games", 0),
        "seconds": reached.get("seconds", 0),
        "metrics": metrics,
        "gain": result.get("gain") if is_finished else None,
        "verdict": standing and verdict_of(standing.baseline),
        "summary": standing and str(standing),
        "playable": (path / MODEL_FILE).is_file(),
        "resumable": bool(recipe),
        "from_records": bool(recipe.get("from") or asked.get("records")),
    }


def _study(folder: _Reading, recipe: dict[str, Any]) -> dict[str, Any]:
    asked = folder.started.asked if folder.started else {}
    found = folder.read(_read_json, folder.path / STUDY_FILE)
    variants = [{key: variant[key] for key in ("label", "findings")} for variant in found.get("variants", ())]
    return folder.state(bool(found), "studying") | {
        "games": [label["game"] for label in recipe.get("variants", ())] or [asked.get("game")],
        "minutes": recipe.get("minutes") or asked.get("minutes"),
        "findings": found.get("findings", []),
        "variants": variants,
        "has_report": (folder.path / REPORT_FILE).is_file(),
    }


def described(trainer: Trainer, job: str) -> list[dict[str, Any]]:
    """The runs or the studies in the folder, after any that has not got so far."""
    recipes = recipes_in(trainer.folder, job)
    begun = [name for name, started in list(trainer.started.items()) if started.kind == job and name not in recipes]
    found = []
    for name in [*reversed(begun), *recipes]:
        with contextlib.suppress(PlyforgeError):  # it has just become a link
            found.append((_run if job == "train" else _study)(_Reading(trainer, name), recipes.get(name, {})))
    return found
