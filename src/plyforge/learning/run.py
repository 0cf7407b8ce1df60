"""A run's folder, and what a finished run gives."""

from __future__ import annotations

import base64
import html
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from plyforge.arena.result import MatchResult
from plyforge.evaluation.advice import ADVICE_FILE
from plyforge.evaluation.model_file import MODEL_FILE
from plyforge.learning.standing import Standing, verdict_of
from plyforge.storage.folder import RESULT_FILE
from plyforge.storage.labels import damaged

CHECKPOINT_FILE = "checkpoint.safetensors"
CHECKPOINT_FORMAT = 1
METRICS_FILE = "metrics.jsonl"
CURVE_FILE = "curve.png"
HALFWAY_FILE = "halfway.safetensors"
RUN_FILES = (MODEL_FILE, ADVICE_FILE, HALFWAY_FILE, CHECKPOINT_FILE, METRICS_FILE, CURVE_FILE, RESULT_FILE)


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
    _standing: Standing | None = field(default=None, repr=False)
    _choice: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)

    @property
    def baseline(self) -> MatchResult | None:
        """`best` with this run, against `mcts` at equal time."""
        return self._standing.baseline if self._standing else None

    @property
    def verdict(self) -> str:
        """By the interval of `baseline`: "stronger", "weaker" or "unclear"."""
        return verdict_of(self.baseline) if self.baseline else "unclear"

    @property
    def summary(self) -> str:
        """How it does against UCT, and whether more training is likely to help, in sentences."""
        return str(self._standing or "")

    @property
    def model(self) -> Path:
        return self.folder / MODEL_FILE

    @property
    def metrics(self) -> list[dict[str, Any]]:
        return read_metrics(self.folder)

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "model": str(self.model),
            "games": self.games,
            "seconds": self.seconds,
            "gain": self.gain.as_dict(),
            "baseline": self.baseline and self.baseline.as_dict(),
            "verdict": self.verdict,
            "summary": self.summary,
            "search": self._standing and self._standing.advice["search"],
        }

    def __fspath__(self) -> str:
        return str(self.folder)

    def _heading(self) -> str:
        heading = f"Learned from {self.games:,} games in {self.seconds:.0f} s. The model is {self.model}."
        if "against" in self._choice:
            trial = "In a trial the model {model} scored {score:.0%} in {games} games against {against}, and went on."
            return f"{heading}\n{trial.format(**self._choice)}"
        return heading

    def __str__(self) -> str:
        return f"{self._heading()}\n{self.gain}\n{self.summary}"

    def _repr_html_(self) -> str:
        picture = base64.b64encode((self.folder / CURVE_FILE).read_bytes()).decode()
        curve = f'<img alt="The learning curve" width="720" src="data:image/png;base64,{picture}">'
        return (
            f"<p>{html.escape(self._heading())}</p>{curve}{self.gain._repr_html_()}<p>{html.escape(self.summary)}</p>"
        )
