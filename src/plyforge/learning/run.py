"""A run's folder, and what a finished run gives."""

from __future__ import annotations

import base64
import html
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plyforge.arena.result import MatchResult
from plyforge.evaluation.model_file import MODEL_FILE
from plyforge.storage.folder import RESULT_FILE
from plyforge.storage.labels import damaged

CHECKPOINT_FILE = "checkpoint.safetensors"
CHECKPOINT_FORMAT = 1
METRICS_FILE = "metrics.jsonl"
CURVE_FILE = "curve.png"
RUN_FILES = (MODEL_FILE, CHECKPOINT_FILE, METRICS_FILE, CURVE_FILE, RESULT_FILE)


def read_metrics(folder: Path) -> list[dict[str, Any]]:
    """The learning curve so far, even while the run goes on."""
    try:
        return [json.loads(line) for line in (folder / METRICS_FILE).read_bytes().splitlines()]
    except FileNotFoundError:
        return []
    except ValueError as error:
        raise damaged(folder / METRICS_FILE, "list of metrics", error) from None


@dataclass(frozen=True)
class Run:
    """Give it to a player as `eval`."""

    folder: Path
    games: int
    seconds: float  # of learning alone
    gain: MatchResult  # against the untrained player

    @property
    def model(self) -> Path:
        return self.folder / MODEL_FILE

    @property
    def metrics(self) -> list[dict[str, Any]]:
        return read_metrics(self.folder)

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {"model": str(self.model), "games": self.games, "seconds": self.seconds, "gain": self.gain.as_dict()}

    def __fspath__(self) -> str:
        return str(self.folder)

    def _summary(self) -> str:
        return f"Learned from {self.games:,} games in {self.seconds:.0f} s. The model is {self.model}."

    def __str__(self) -> str:
        return f"{self._summary()}\n{self.gain}"

    def _repr_html_(self) -> str:
        picture = base64.b64encode((self.folder / CURVE_FILE).read_bytes()).decode()
        curve = f'<img alt="The learning curve" width="720" src="data:image/png;base64,{picture}">'
        return f"<p>{html.escape(self._summary())}</p>{curve}{self.gain._repr_html_()}"
