"""Drives any method of learning: checks the request, keeps the folder, and proves the gain."""

from __future__ import annotations

import contextlib
import json
import math
import tempfile
import time
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from plyforge.arena.match import match
from plyforge.arena.result import MatchResult
from plyforge.core.chance import derive_seed
from plyforge.core.errors import PlyforgeError
from plyforge.core.folder import RESULT_FILE, claimed, write_json
from plyforge.core.limits import Control, Progress, patient_interrupt
from plyforge.core.storage import FilePath, paths_of, write_atomically
from plyforge.core.stored import damaged, read_tensors, write_tensors
from plyforge.evaluation.model_file import MODEL_FILE, read_model, write_model
from plyforge.games import GameLike, load_rules
from plyforge.learning import curve
from plyforge.learning.learner import Budget, Learner, learner_class
from plyforge.learning.recipes import recipe_for
from plyforge.learning.run import (
    CHECKPOINT_FILE,
    CHECKPOINT_FORMAT,
    CURVE_FILE,
    METRICS_FILE,
    RUN_FILES,
    Run,
)
from plyforge.parallel import worker_count

CHECKPOINT_SECONDS = 20.0
MOST_POINTS = 40  # on the curve, about
MEASURING_SHARE = 0.1  # of the learning time, on top of it
FIRST_MATCH_SECONDS = 1.5  # at most; the rest was compiling
GAIN_GAMES, GAIN_PLIES = 200, 25_000  # at most
GAIN_SECONDS = 120.0  # only a very slow game is cut short


class StoppedError(PlyforgeError):
    """The run was stopped through its `control`. Nothing is lost."""


def _budget(minutes: float | None, games: int | None, default: float | None) -> Budget:
    if minutes is not None and games is not None:
        raise PlyforgeError("Give either minutes or games, not both.")
    if games is not None and not (isinstance(games, int) and games >= 1):
        raise PlyforgeError(f"games must be a whole number, at least 1, not {games}.")
    if minutes is not None and not 0 < minutes < math.inf:
        raise PlyforgeError(f"minutes must be more than 0, not {minutes}.")
    minutes = None if games else minutes or default
    return Budget(games, minutes and 60 * minutes)


def _checksum(texts: Iterable[str]) -> str:
    """Of a checkpoint's notes; its arrays have their own."""
    return str(zlib.crc32("".join(texts).encode()))


class _Training:
    def __init__(self, learner: Learner, budget: Budget, described: dict[str, Any]) -> None:
        self.learner, self.budget, self.described = learner, budget, described
        self.rules, self.folder = learner.rules, learner.folder
        self.untrained = learner.player(trained=False)
        self.metrics: list[dict[str, Any]] = []
        self.ended = False  # the method has nothing left to do
        self.gain: dict[str, Any] | None = None
        self.next_point = self.next_match = 0.0

    def resume(self) -> None:
        path = self.folder / CHECKPOINT_FILE
        if (self.folder / MODEL_FILE).exists():
            read_model(self.rules, self.folder / MODEL_FILE)  # what we cannot read, we do not replace
            if not path.exists():
                raise PlyforgeError(f"{path} is missing, so the run cannot go on. Restore it, or choose a new folder.")
        if path.exists():
            tensors, metadata = read_tensors(path, self.rules, "checkpoint", CHECKPOINT_FORMAT)
            try:
                found = _checksum([metadata["run"], metadata["learner"]])
                if metadata.get("crc", found) != found:
                    raise ValueError("its checksum is wrong")
                run = json.loads(metadata["run"])
                if run["recipe"] != {key: self.described.get(key) for key in run["recipe"]}:
                    raise ValueError("it comes from another run")
                self.learner.games, self.budget.spent = run["games"], run["seconds"]
                self.metrics, self.ended, self.gain = run["metrics"], run["ended"], run["gain"]
                self.learner.restore(tensors, json.loads(metadata["learner"]))
            except (KeyError, ValueError, TypeError) as error:
                raise damaged(path, "checkpoint", error) from None

    def save(self) -> None:
        """The checkpoint first: the other files follow from it."""
        (tensors, notes), games, seconds = self.learner.state(), self.learner.games, self.budget.spent
        run = {"games": games, "seconds": seconds, "metrics": self.metrics, "ended": self.ended, "gain": self.gain}
        parts = {"run": run | {"recipe": self.described}, "learner": notes}
        label = {"format": CHECKPOINT_FORMAT, "crc": _checksum(map(json.dumps, parts.values())), **self.rules.label}
        write_tensors(self.folder / CHECKPOINT_FILE, tensors, label, parts)
        model = self.learner.model()
        model.recipe = {**self.described, "games": games}
        write_model(model, self.folder / MODEL_FILE)
        self.save_metrics()

    def save_metrics(self) -> None:
        write_atomically(self.folder / METRICS_FILE, "".join(json.dumps(row) + "\n" for row in self.metrics).encode())

    def add_point(self, with_match: bool) -> None:
        began, spent = time.perf_counter(), self.budget.spent
        row = {"games": self.learner.games, "seconds": round(spent, 2), **self.learner.metrics()}
        if with_match:
            row |= curve.measure(self.rules, self.learner.player(trained=True), self.budget)
            cost = min(time.perf_counter() - began, math.inf if self.next_match else FIRST_MATCH_SECONDS)
            self.next_match = spent + cost / MEASURING_SHARE
        self.metrics.append(row)
        self.next_point = spent + max(0.5, (self.budget.seconds or 3 * spent) / MOST_POINTS)
        self.save_metrics()

    @property
    def is_done(self) -> bool:
        return self.ended or self.budget.share(self.learner.games) >= 1

    def learn(self, control: Control, progress: Progress) -> None:
        budget, learner, self.gain = self.budget, self.learner, None
        if not self.metrics:
            self.add_point(with_match=True)
        saved = began = time.perf_counter()
        with contextlib.closing(learner.learn(budget)) as steps:
            for _ in steps:
                budget.spent += time.perf_counter() - began
                progress(budget.share(learner.games), f"{learner.games:,} games")
                if self.is_done or control.stopped:
                    break
                if budget.spent >= self.next_point:
                    self.add_point(with_match=budget.spent >= self.next_match)
                if time.perf_counter() - saved >= CHECKPOINT_SECONDS:
                    saved = time.perf_counter()
                    self.save()
                began = time.perf_counter()
            else:
                budget.spent += time.perf_counter() - began
                self.ended = not self.is_done
        self.save()

    def stopped(self) -> StoppedError:
        return StoppedError(f"The run in {self.folder} was stopped. Start it again to go on.")

    def prove(self, control: Control, progress: Progress) -> MatchResult:
        def listen(_share: float, standing: str) -> None:
            progress(1.0, f"playing the untrained player {standing}".strip())
            if control.stopped:
                raise self.stopped()

        if self.gain is None:
            listen(0.0, "")
            self.add_point(with_match=True)
            trained, seed = self.learner.player(trained=True), derive_seed("gain", self.learner.recipe.seed)
            games, workers = curve.games_within(self.rules, GAIN_GAMES, GAIN_PLIES), self.budget.local_workers
            gain = match(
                self.rules,
                trained,
                self.untrained,
                games,
                seed=seed,
                seconds=GAIN_SECONDS,
                workers=workers,
                progress=listen,
            )
            self.gain = vars(gain) | {"players": ("trained", "untrained")}
        self.save()
        return MatchResult.from_dict(self.gain)


def train(
    game: GameLike,
    out: FilePath | None = None,
    *,
    method: str = "selfplay",
    model: str | None = None,
    minutes: float | None = None,
    games: int | None = None,
    records: FilePath | Iterable[FilePath] = (),
    seed: int = 0,
    workers: int | None = None,
    cluster: Any = None,
    settings: dict[str, Any] | None = None,
    progress: Progress | None = None,
    control: Control | None = None,
) -> Run:
    """Learn an evaluator in the folder `out`, or in a new temporary one, then play it against the untrained player.

    The same call resumes the run, and may raise `minutes` or `games`, which count from the run's beginning.
    `records` are files of games, for the methods that learn from them; `settings` change a method's defaults.
    """
    method = method.lower()
    budget = _budget(minutes, games, learner_class(method).default_minutes)
    budget.workers, budget.cluster = worker_count(workers), cluster
    rules, report = load_rules(game), progress or (lambda _share, _words: None)
    folder = Path(tempfile.mkdtemp(prefix="plyforge-run-") if out is None else out).expanduser()
    recipe = recipe_for(rules, folder, method, model, seed, paths_of(records), settings or {})
    described = recipe.described()
    learner = learner_class(method)(rules, recipe, folder)

    with claimed(folder, "train", rules.label | described | {"chosen": recipe.chosen}, RUN_FILES + learner.files):
        training, control = _Training(learner, budget, described), control or Control()
        training.resume()
        if not training.is_done:
            with patient_interrupt(control):
                training.learn(control, report)
        if not training.is_done:
            raise training.stopped()
        gain = training.prove(control, report)
        run = Run(folder, learner.games, round(budget.spent, 3), gain)
        curve.plot(f"{rules.name}: {method}, {recipe.model}", training.metrics, folder / CURVE_FILE)
        write_json(folder / RESULT_FILE, run.as_dict() | {"model": MODEL_FILE})
    return run
