"""What an experiment works with. It is run again from the top to resume, and skips what it has done.

def run(lab: Lab) -> None:
    runs = [lab.train(f"td-{seed}", "chess", method="td", games=lab.size(500, 20), seed=seed) for seed in lab.seeds(5, 2)]
    score = score_of(*(run.gain for run in runs))
    lab.table("scores", "Against the untrained player", [{"method": "td", "score %": score.times(100)}])
    with lab.plot("scores", "Scores") as (axes,):
        draw_bars(axes, {"td": score})
    lab.claim("TD learns", "it won most games", f"{score:.0%}", above("its score", score, 0.5, ".0%"))
"""  # noqa: E501

from __future__ import annotations

import contextlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from plyforge.arena.match import match
from plyforge.arena.result import MatchResult
from plyforge.drawing.plots import new_figure, save_figure
from plyforge.experiments.report import Claim, Report, Table
from plyforge.experiments.verdicts import HOLDS, Judgement
from plyforge.games import GameLike
from plyforge.jit.limits import Progress
from plyforge.learning.run import Run
from plyforge.learning.train import train
from plyforge.players.player import PlayerLike
from plyforge.storage.files import write_atomically
from plyforge.storage.folder import Journal

STEPS_FILE = "steps.jsonl"

T = TypeVar("T")


class Lab:
    """Each step, run and match has a name of its own, which must be fit for a folder."""

    def __init__(
        self, report: Report, sources: tuple[Path, ...], seed: int, workers: int | None, progress: Progress
    ) -> None:
        self.report = report
        self.folder = report.folder
        self.quick = report.quick
        self.sources = sources
        self.seed = seed
        self.workers = workers
        self.minutes: float | None = None  # how long a run learns, in the experiments that are judged by time
        self._progress = progress
        self._journal = Journal(self.folder / STEPS_FILE)
        self._done = {entry["name"]: entry["value"] for entry in self._journal}

    def size(self, full: T, quick: T) -> T:
        return quick if self.quick else full

    def seeds(self, full: int, quick: int) -> range:
        """So many seeds, which no other `--seed` shares."""
        return range(1000 * self.seed, 1000 * self.seed + self.size(full, quick))

    def progress(self, name: str) -> Progress:
        """Announce a piece of work. Return the function that hears how far it has come."""
        label = f"{self.report.name}, {name}"
        self._progress(0.0, label)
        return lambda share, words: self._progress(share, f"{label}: {words}")

    # Work

    def step(self, name: str, work: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        """Call `work` once for the folder, and keep its result. That passes through JSON, and may hold arrays."""
        if name not in self._done:
            self.progress(name)
            value = json.loads(json.dumps(work(*arguments, **keywords), default=lambda item: item.tolist()))
            self._journal.append({"name": name, "value": value})
            self._done[name] = value
        return self._done[name]

    def train(self, name: str, game: GameLike, **options: Any) -> Run:
        """Train in runs/NAME, where it resumes. The same name with a larger budget goes on from there."""
        options = {"seed": self.seed, "workers": self.workers, "progress": self.progress(name), **options}
        return train(game, self.folder / "runs" / name, **options)

    def match(
        self, name: str, game: GameLike, a: PlayerLike, b: PlayerLike, games: int, *, keep: bool = False, **options: Any
    ) -> MatchResult:
        """Play a match as a step. A long one should `keep` its games in matches/NAME, to resume game by game."""

        def play() -> dict[str, Any]:
            usual: dict[str, Any] = {"seed": self.seed, "workers": self.workers, "progress": self.progress(name)}
            out = self.folder / "matches" / name if keep else None
            return vars(match(game, a, b, games, out=out, **usual | options))

        return MatchResult.from_dict(self.step(f"match {name}", play))

    # Findings

    def claim(self, claim: str, published: str, measured: str, judged: Judgement) -> None:
        self.report.claims.append(Claim(claim, published, measured, judged.verdict == HOLDS, *judged))

    def note(self, text: str) -> None:
        """Add a sentence on the method, or on what was left out."""
        self.report.notes.append(text)

    def table(self, name: str, title: str, rows: Sequence[Mapping[str, Any]]) -> None:
        """Write NAME.csv and NAME.md."""
        self.report.tables[name] = table = Table(title, rows)
        write_atomically(self.folder / f"{name}.csv", table.csv().encode())
        write_atomically(self.folder / f"{name}.md", table.markdown().encode())

    @contextlib.contextmanager
    def plot(self, name: str, title: str, columns: int = 1, rows: int = 1) -> Iterator[list[Any]]:
        """Yield Matplotlib axes, and afterwards write NAME.png."""
        figure, axes = new_figure(title, columns, rows)
        yield axes
        save_figure(figure, self.folder / f"{name}.png")
        self.report.plots[f"{name}.png"] = title
