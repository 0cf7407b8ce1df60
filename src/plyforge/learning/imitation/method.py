"""The method `book`: reads the games, and takes a pupil through its stages."""

from __future__ import annotations

import itertools
import math
import time
from collections.abc import Generator
from pathlib import Path
from typing import Any, ClassVar

from plyforge.analysis.agreement import GameLine
from plyforge.core.chance import derive_seed
from plyforge.core.errors import PlyforgeError
from plyforge.core.rules import Rules
from plyforge.evaluation.model import Model, Tensors
from plyforge.evaluation.network import TILE
from plyforge.learning.imitation.choices import Lessons, padded
from plyforge.learning.imitation.pupils import NetworkPupil, PolynomialPupil, Pupil
from plyforge.learning.imitation.tables import GROUPINGS, TablePupil
from plyforge.learning.learner import Budget, Learner, Recipe
from plyforge.learning.recorded import recorded_games, require_moves
from plyforge.settings import check_choices, check_limits

PUPILS: dict[str, type[Pupil]] = {"network": NetworkPupil, "polynomial": PolynomialPupil, "signature": TablePupil}
CHOICES = {"rule": ("softmax", "counts"), "grouping": GROUPINGS}
LIMITS = {
    "epochs": (0.01, 1000),
    "batch": (1, 10**5),
    "rate": (0, 1),
    "decay": (0, 10),
    "spread": (0, 1000),
    "holdout": (0, 10**6),
    "tables": (1, 81),
    "phases": (1, 32),
}
READING_SHARE, LEARNING_ENDS = 0.4, 0.97  # of a budget of time
GAMES_A_BREATH = 200
FEWEST_BATCHES = 200  # in a pass; with few games, batches shrink
LAST_PACE = 0.02


class BookMoves(Learner):
    """A budget of games takes the first so many. Another budget than the last starts the learning again."""

    models: ClassVar[tuple[str, ...]] = tuple(PUPILS)
    takes_records: ClassVar[bool] = True
    default_minutes: ClassVar[float | None] = None

    @classmethod
    def defaults(cls, rules: Rules, model: str) -> dict[str, Any]:
        settings: dict[str, Any] = {"holdout": 0, "spread": 0.25, "batch": 256, "decay": 0.0}
        if model == "network":
            return settings | {"inputs": "board", "hidden": TILE, "epochs": 8.0, "rate": 0.005, "decay": 0.02}
        if model == "polynomial":
            return settings | {"rule": "softmax", "epochs": 1.0, "rate": 0.01}
        layout = {"tables": 9, "shape": "7x5x3x3", "levels": "15x25", "phases": 6, "grouping": "dealt"}
        return settings | layout | {"rule": "softmax", "epochs": 2.0, "rate": 0.005}

    def __init__(self, rules: Rules, recipe: Recipe, folder: Path) -> None:
        super().__init__(rules, recipe, folder)
        settings = recipe.settings
        if not recipe.sources:
            raise PlyforgeError("The method book learns from the moves on record. Give a file of games with --from.")
        check_limits(settings, LIMITS)
        check_choices(settings, CHOICES)
        if settings["holdout"] == 1:
            raise PlyforgeError("holdout=1 would leave out every game. Give 0 for none, or 5 for every fifth.")
        require_moves(rules, recipe.sources)
        self.start_afresh([None, None])
        self.lessons = Lessons(rules, self.pupil.at_chance)
        self.model().evaluator()

    def start_afresh(self, plan: list[Any]) -> None:
        self.pupil, self.sample = PUPILS[self.recipe.model](self.rules, self.recipe), self.rules.new_states(0)
        self.plan, self.games = plan, 0
        self.read: int | None = None  # how many games, once that is settled
        self.stage, self.done = -1, 0  # lessons of the stage
        self.began = 0.0  # seconds that had been spent before

    def hurry(self, budget: Budget) -> float:
        """The share of this plan's time that is gone; 0 without a budget of time."""
        return (budget.spent - self.began) / (budget.seconds - self.began) if budget.seconds else 0.0

    def read_games(self, budget: Budget) -> Generator[None, None, list[GameLine]]:
        games: list[GameLine] = []
        for game in itertools.islice(recorded_games(self.rules, self.recipe.sources), self.read or budget.games):
            games.append(game)
            if len(games) % GAMES_A_BREATH == 0:
                yield
                if self.read is None and self.hurry(budget) > READING_SHARE:
                    break
        self.read, holdout = len(games), self.recipe.settings["holdout"]
        return [game for number, game in enumerate(games, 1) if not holdout or number % holdout]

    def learn(self, budget: Budget) -> Generator[None, None, None]:
        if self.plan != [budget.games, budget.seconds]:
            self.start_afresh([budget.games, budget.seconds])
            self.began = budget.spent
        lessons, pupil, seed = self.lessons, self.pupil, self.recipe.seed
        lessons.deal((yield from self.read_games(budget)), derive_seed("lessons", seed))
        sample, read = lessons.sample(), self.read or 0
        if not len(sample):
            raise PlyforgeError("The records hold no move that was chosen from several. Give more games.")
        lengths = [math.ceil(passes * len(lessons)) for passes in pupil.passes]
        batch = max(min(self.recipe.settings["batch"], lessons.decisions // FEWEST_BATCHES), 1)
        first_hurry, hurried = min(self.hurry(budget), READING_SHARE), False
        for stage in range(max(self.stage, 0), len(lengths)):
            if stage > self.stage:
                self.stage, self.done = stage, 0
                pupil.begin(stage, sample)
            before, length = sum(lengths[:stage]), lengths[stage]
            while self.done < length:
                for choices in lessons[(before + self.done) % len(lessons)]:
                    pupil.study(choices, batch, 1 - (1 - LAST_PACE) * self.done / length)
                due = int(sum(lengths) * (self.hurry(budget) - first_hurry) / (LEARNING_ENDS - first_hurry)) - before
                hurried |= due > self.done + 1
                self.done, self.sample = min(max(self.done + 1, due), length), sample
                self.games = read * (before + self.done) // sum(lengths)
                yield
        while hurried:  # so that the run is not over for good, and more minutes can do it properly
            time.sleep(0.01)
            yield

    def model(self) -> Model:
        return self.pupil.model(self.sample)

    def metrics(self) -> dict[str, Any]:
        comparer = self.pupil.comparer
        loss = {"loss": comparer.loss / comparer.seen} if comparer.seen else {}
        comparer.loss, comparer.seen = 0.0, 0
        return loss

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        tensors, notes = self.pupil.state()
        own = {name: getattr(self, name) for name in ("plan", "read", "stage", "done", "began")}
        return tensors | {"sample": self.sample}, notes | own

    def restore(self, tensors: Tensors, notes: dict[str, Any]) -> None:
        self.pupil.restore(tensors, notes)
        self.sample = padded(self.rules, tensors["sample"])
        for name in ("plan", "read", "stage", "done", "began"):
            setattr(self, name, notes[name])
