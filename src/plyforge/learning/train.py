"""Drives any method of learning: checks the request, keeps the folder, and proves the gain."""

from __future__ import annotations

import contextlib
import json
import math
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from plyforge.arena.result import MatchResult
from plyforge.errors import PlyforgeError
from plyforge.evaluation.advice import write_advice
from plyforge.evaluation.model_file import MODEL_FILE, read_model, write_model
from plyforge.game.rules import Rules
from plyforge.games import GameLike, load_rules
from plyforge.jit.limits import Control, Progress, patient_interrupt
from plyforge.jit.random_numbers import derive_seed
from plyforge.learning import curve
from plyforge.learning.checkpoint import resume, write_checkpoint
from plyforge.learning.learner import Budget, Learner, Recipe, learner_class
from plyforge.learning.recipes import recipe_for
from plyforge.learning.run import CURVE_FILE, HALFWAY_FILE, METRICS_FILE, RUN_FILES, Run
from plyforge.learning.standing import MOST_SECONDS, Judge, Standing
from plyforge.learning.timed_match import TimedMatch, games_within
from plyforge.parallel import worker_count
from plyforge.storage.files import FilePath, paths_of, write_atomically
from plyforge.storage.folder import RESULT_FILE, claimed, write_json

CHECKPOINT_SECONDS = 20.0
CHECKPOINT_SHARE = 0.02  # of the time, at most: a large replay buffer is saved less often
LATEST_HALFWAY = 0.7  # of the budget
MOST_POINTS = 40  # on the curve, about
MEASURING_SHARE = 0.1  # of the learning time, which the curve's matches take on top of it

# The most that the closing match may have.
GAIN_GAMES = 200
GAIN_PLIES = 25_000

# Only a slow game has it cut short. With a budget of time, that is after a share of the budget, within these limits.
GAIN_SHARE = 1 / 6
LEAST_GAIN_SECONDS = 20.0
GAIN_SECONDS = 120.0


class StoppedError(PlyforgeError):
    """The run was stopped through its `control`. Nothing is lost."""


def _budget(minutes: float | None, games: int | None, default_minutes: float | None) -> Budget:
    if minutes is not None and games is not None:
        raise PlyforgeError("Give either minutes or games, not both.")
    if games is not None and not (isinstance(games, int) and games >= 1):
        raise PlyforgeError(f"games must be a whole number, at least 1, not {games}.")
    if minutes is not None and not 0 < minutes < math.inf:
        raise PlyforgeError(f"minutes must be more than 0, not {minutes}.")
    if games:
        return Budget(games, None)
    minutes = minutes or default_minutes
    return Budget(None, 60 * minutes if minutes else None)


class _Training:
    """A run in its folder, which it resumes."""

    def __init__(
        self, learner: Learner, budget: Budget, described: dict[str, Any], control: Control, progress: Progress
    ) -> None:
        self.learner = learner
        self.budget = budget
        self.control = control
        self.progress = progress
        learner.note_untrained()
        self.history = resume(learner, described)
        budget.spent = self.history.seconds

        # In seconds of learning.
        self.next_point = 0.0
        self.next_match = 0.0

    @property
    def is_done(self) -> bool:
        return self.history.ended or self.budget.share(self.learner.games) >= 1

    def stopped(self) -> StoppedError:
        return StoppedError(f"The run in {self.learner.folder} was stopped. Start it again to go on.")

    def save(self) -> None:
        """The checkpoint comes first, since the other files follow from it."""
        self.history.seconds = self.budget.spent
        write_checkpoint(self.learner, self.history)
        model = self.learner.model()
        model.recipe = {**self.history.recipe, "games": self.learner.games}
        write_model(model, self.learner.folder / MODEL_FILE)
        self.save_metrics()

    def save_metrics(self) -> None:
        lines = "".join(json.dumps(row) + "\n" for row in self.history.metrics)
        write_atomically(self.learner.folder / METRICS_FILE, lines.encode())

    def add_point(self, with_match: bool) -> None:
        spent = self.budget.spent
        row = {"games": self.learner.games, "seconds": round(spent, 2), **self.learner.metrics()}
        if with_match:
            figures, seconds = curve.measure(self.learner.rules, self.learner.player(trained=True), self.budget)
            row |= figures
            self.next_match = spent + seconds / MEASURING_SHARE
        self.history.metrics.append(row)
        expected_length = self.budget.seconds or 3 * spent
        self.next_point = spent + max(0.5, expected_length / MOST_POINTS)
        self.save_metrics()

    def keep_halfway_model(self) -> None:
        """To tell in the end whether the second half of the run still gained."""
        budget = [self.budget.games, self.budget.seconds]
        if self.budget.share(self.learner.games) >= 0.5 and self.history.halfway_of != budget:
            # A budget that was raised just a little has had its halfway point already.
            if self.budget.share(self.learner.games) < LATEST_HALFWAY:
                write_model(self.learner.model(), self.learner.folder / HALFWAY_FILE)
            self.history.halfway_of = budget

    def learn(self) -> None:
        budget = self.budget
        learner = self.learner
        self.history.gain = self.history.standing = None
        self.history.minutes = budget.seconds and budget.seconds / 60
        if not self.history.metrics:
            self.add_point(with_match=True)
        began = time.perf_counter()
        next_save = began + CHECKPOINT_SECONDS
        with contextlib.closing(learner.learn(budget)) as steps:
            for _ in steps:
                budget.spent += time.perf_counter() - began
                self.progress(budget.share(learner.games), f"{learner.games:,} games")
                if self.is_done or self.control.stopped:
                    break
                self.keep_halfway_model()
                if budget.spent >= self.next_point:
                    self.add_point(with_match=budget.spent >= self.next_match)
                if (now := time.perf_counter()) >= next_save:
                    self.save()
                    next_save = now + max(CHECKPOINT_SECONDS, (time.perf_counter() - now) / CHECKPOINT_SHARE)
                began = time.perf_counter()
            else:
                budget.spent += time.perf_counter() - began
                self.history.ended = not self.is_done
        self.save()

    def prove(self) -> MatchResult:
        """Play the closing match, unless the checkpoint has it already."""
        if self.history.gain is None:
            self.report("playing the untrained player")
            self.add_point(with_match=True)
            gain = self.closing_match().play(lambda standing: self.report(f"playing the untrained player {standing}"))
            self.history.gain = vars(gain) | {"players": ("trained", "untrained")}
        self.save()
        return MatchResult.from_dict(self.history.gain)

    def closing_match(self) -> TimedMatch:
        seconds = GAIN_SECONDS
        if self.budget.seconds:
            seconds = min(max(GAIN_SHARE * self.budget.seconds, LEAST_GAIN_SECONDS), GAIN_SECONDS)
        return TimedMatch(
            self.learner.rules,
            (self.learner.player(trained=True), self.learner.untrained_player()),
            games_within(self.learner.rules, GAIN_GAMES, GAIN_PLIES),
            seconds,
            seed=derive_seed("gain", self.learner.recipe.seed),
            workers=self.budget.local_workers,
            grace=seconds,
        )

    def judge(self, most_seconds: float = MOST_SECONDS) -> Standing:
        """Play the matches that tell where the run stands, unless the checkpoint has them, and advise `best`."""
        folder = self.learner.folder
        model = read_model(self.learner.rules, folder / MODEL_FILE)
        if self.history.standing is None:
            halfway = read_model(model.rules, folder / HALFWAY_FILE) if (folder / HALFWAY_FILE).exists() else None
            plies = self.learner.typical_plies()
            judge = Judge(model, self.budget, self.learner.recipe.seed, self.report, plies, most_seconds)
            self.history.standing = judge.standing(halfway).as_json()
            write_checkpoint(self.learner, self.history)
        standing = Standing.from_json(self.history.standing)
        model.advice = standing.advice
        write_advice(model, folder)
        return standing

    def report(self, words: str) -> None:
        self.progress(1.0, words)
        if self.control.stopped:
            raise self.stopped()


@contextlib.contextmanager
def learned(
    rules: Rules, folder: Path, recipe: Recipe, budget: Budget, control: Control, progress: Progress
) -> Iterator[_Training]:
    """Hold the folder, and learn until the budget is spent. What to measure then is the caller's choice."""
    described = recipe.described()
    learner = learner_class(recipe.method).for_recipe(rules, recipe, folder)
    with claimed(folder, "train", rules.label | described | {"chosen": recipe.chosen}, RUN_FILES + learner.files):
        training = _Training(learner, budget, described, control, progress)
        if not training.is_done:
            with patient_interrupt(control):
                training.learn()
        if not training.is_done:
            raise training.stopped()
        yield training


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
    """Learn an evaluator in the folder `out`, or in a new temporary one, then play it against the untrained player
    and against UCT.

    The same call resumes the run, and may raise `minutes` or `games`, which count from the run's beginning.
    `records` are files of games, for the methods that learn from them; `settings` change a method's defaults.
    """
    method = method.lower()
    budget = _budget(minutes, games, learner_class(method).default_minutes)
    budget.workers = worker_count(workers)
    budget.cluster = cluster
    rules = load_rules(game)
    folder = Path(tempfile.mkdtemp(prefix="plyforge-run-") if out is None else out).expanduser()
    recipe = recipe_for(rules, folder, method, model, seed, paths_of(records), settings or {}, budget)
    with learned(rules, folder, recipe, budget, control or Control(), progress or (lambda *_: None)) as training:
        learner = training.learner
        gain = training.prove()
        run = Run(folder, learner.games, round(budget.spent, 3), gain, training.judge(), learner.choice())
        title = f"{rules.name}: {method}, {learner.choice().get('model', recipe.model)}"
        curve.plot(title, training.history.metrics, folder / CURVE_FILE, rules.players)
        write_json(folder / RESULT_FILE, run.as_dict() | {"model": MODEL_FILE})
    return run
