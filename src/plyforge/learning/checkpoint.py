"""A run's checkpoint: the learner's state, and how far the run has come."""

from __future__ import annotations

import dataclasses
import json
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import safetensors

from plyforge.errors import PlyforgeError
from plyforge.evaluation.model_file import MODEL_FILE, read_model
from plyforge.learning.learner import Learner
from plyforge.learning.run import CHECKPOINT_FILE, CHECKPOINT_FORMAT
from plyforge.storage.labels import damaged
from plyforge.storage.tensors import read_tensors, write_tensors


@dataclasses.dataclass
class History:
    """What a run knows besides its learner's state."""

    recipe: dict[str, Any]
    seconds: float = 0.0  # of learning
    metrics: list[dict[str, Any]] = dataclasses.field(default_factory=list)
    ended: bool = False  # the method has nothing left to do
    gain: dict[str, Any] | None = None  # the closing match, once it has been played
    standing: dict[str, Any] | None = None  # likewise, the matches against UCT and the like
    halfway_of: list[float | None] | None = None  # the budget, in games and seconds, whose halfway model is kept
    minutes: float | None = None  # the latest budget, if it was one of time


def _checksum(notes: Iterable[str]) -> str:
    """The arrays have a checksum of their own."""
    return str(zlib.crc32("".join(notes).encode()))


def write_checkpoint(learner: Learner, history: History) -> None:
    tensors, state = learner.state()
    notes = {"run": {"games": learner.games, **vars(history)}, "learner": state}
    label = {"format": CHECKPOINT_FORMAT, "crc": _checksum(map(json.dumps, notes.values())), **learner.rules.label}
    write_tensors(learner.folder / CHECKPOINT_FILE, tensors, label, notes)


def read_history(folder: Path) -> dict[str, Any]:
    """How far a run has safely come: `games` and the fields of `History`. It is empty before the first checkpoint."""
    path = folder / CHECKPOINT_FILE
    if not path.exists():
        return {}
    try:
        with safetensors.safe_open(path, "numpy") as file:
            return dict(json.loads(file.metadata()["run"]))
    except (safetensors.SafetensorError, OSError, KeyError, ValueError, TypeError) as error:
        raise damaged(path, "checkpoint", error) from None


def resume(learner: Learner, recipe: dict[str, Any]) -> History:
    """Restore the learner from its folder, unless the run is new."""
    path = learner.folder / CHECKPOINT_FILE
    if (learner.folder / MODEL_FILE).exists():
        read_model(learner.rules, learner.folder / MODEL_FILE)  # what we cannot read, we do not replace
        if not path.exists():
            raise PlyforgeError(f"{path} is missing, so the run cannot go on. Restore it, or choose a new folder.")
    if not path.exists():
        return History(recipe)
    tensors, metadata = read_tensors(path, learner.rules, "checkpoint", CHECKPOINT_FORMAT)
    try:
        checksum = _checksum([metadata["run"], metadata["learner"]])
        if metadata.get("crc", checksum) != checksum:
            raise ValueError("its checksum is wrong")
        run = json.loads(metadata["run"])
        if run["recipe"] != {key: recipe.get(key) for key in run["recipe"]}:
            raise ValueError("it comes from another run")
        learner.games = run["games"]
        learner.restore(tensors, json.loads(metadata["learner"]))
        return History(
            recipe,
            run["seconds"],
            run["metrics"],
            run["ended"],
            run["gain"],
            run.get("standing"),
            run.get("halfway_of"),
            run.get("minutes"),
        )
    except (KeyError, ValueError, TypeError) as error:
        raise damaged(path, "checkpoint", error) from None
