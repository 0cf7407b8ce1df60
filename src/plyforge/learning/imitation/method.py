"""The method `book`: reads the games, and takes an imitator through its stages."""

from __future__ import annotations

import itertools
import math
import time
from collections.abc import Generator
from pathlib import Path
from typing import Any, ClassVar

from plyforge.analysis.agreement import GameLine
from plyforge.errors import PlyforgeError
from plyforge.evaluation.model import Model, Tensors
from plyforge.evaluation.network import TILE
from plyforge.game.rules import Rules
from plyforge.jit.random_numbers import derive_seed
from plyforge.learning.imitation.grouping import GROUPINGS
from plyforge.learning.imitation.imitators import Imitator, NetworkImitator, PolynomialImitator
from plyforge.learning.imitation.shards import Shards, padded
from plyforge.learning.imitation.tables import TableImitator
from plyforge.learning.learner import Budget, Learner, Recipe
from plyforge.learning.recorded import recorded_games, require_moves
from plyforge.learning.trainable import LAST_RATE
from plyforge.settings import check_choices, check_limits

IMITATORS: dict[str, type[Imitator]] = {
    "network": NetworkImitator,
    "polynomial": PolynomialImitator,
    "signature": TableImitator,
}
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
# With a budget of time, the shares of it by which reading and learning must end.
READING_ENDS = 0.4
LEARNING_ENDS = 0.97

GAMES_A_STEP = 200  # that are read between looks at the budget
FEWEST_BATCHES = 200  # in a pass; with few games, batches shrink
SAVED_FIELDS = ("plan", "read", "stage", "done", "began")


class BookMoves(Learner):
    """A budget of games takes the first so many. Another budget than the last starts the learning again."""

    models: ClassVar[tuple[str, ...]] = tuple(IMITATORS)
    takes_records: ClassVar[bool] = True
    needs_records: ClassVar[bool] = True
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
        self.shards = Shards(rules, self.imitator.at_chance)
        self.model().evaluator()

    def start_afresh(self, plan: list[Any]) -> None:
        self.imitator = IMITATORS[self.recipe.model](self.rules, self.recipe)
        self.sample = self.rules.new_states(0)  # of the leaves, once something has been learned
        self.plan = plan  # the budget's games and seconds
        self.games = 0
        self.read: int | None = None  # how many games, once that is settled
        self.stage = -1
        self.done = 0  # shards of the stage
        self.began = 0.0  # seconds that had been spent before this plan

    def time_gone(self, budget: Budget) -> float:
        """The share of this plan's time that is gone. Without a budget of time it is 0."""
        return (budget.spent - self.began) / (budget.seconds - self.began) if budget.seconds else 0.0

    def read_games(self, budget: Budget) -> Generator[None, None, list[GameLine]]:
        """Return those that are not held out."""
        games: list[GameLine] = []
        for game in itertools.islice(recorded_games(self.rules, self.recipe.sources), self.read or budget.games):
            games.append(game)
            if len(games) % GAMES_A_STEP == 0:
                yield
                if self.read is None and self.time_gone(budget) > READING_ENDS:
                    break
        self.read = len(games)
        holdout = self.settings["holdout"]
        return [game for number, game in enumerate(games, 1) if not holdout or number % holdout]

    def learn(self, budget: Budget) -> Generator[None, None, None]:
        if self.plan != [budget.games, budget.seconds]:
            self.start_afresh([budget.games, budget.seconds])
            self.began = budget.spent
        games = yield from self.read_games(budget)
        self.shards.fill(games, derive_seed("lessons", self.recipe.seed))  # another word would change the order
        has_skipped = yield from self.learn_stages(budget)
        while has_skipped:  # the run must not be over for good, so that more minutes can do it properly
            time.sleep(0.01)
            yield

    def learn_stages(self, budget: Budget) -> Generator[None, None, bool]:
        """Shards are skipped if the time would not suffice. Return whether any were."""
        shards = self.shards
        sample = shards.sample()
        if not len(sample):
            raise PlyforgeError("The records hold no move that was chosen from several. Give more games.")
        lengths = [math.ceil(passes * len(shards)) for passes in self.imitator.passes]
        total = sum(lengths)
        batch = max(min(self.settings["batch"], shards.decisions // FEWEST_BATCHES), 1)
        first_time = min(self.time_gone(budget), READING_ENDS)
        has_skipped = False
        for stage in range(max(self.stage, 0), len(lengths)):
            if stage > self.stage:
                self.stage = stage
                self.done = 0
                self.imitator.begin(stage, sample)
            before = sum(lengths[:stage])
            while self.done < lengths[stage]:
                for choices in shards[(before + self.done) % len(shards)]:
                    self.imitator.learn_from(choices, batch, 1 - (1 - LAST_RATE) * self.done / lengths[stage])
                due = int(total * (self.time_gone(budget) - first_time) / (LEARNING_ENDS - first_time)) - before
                has_skipped |= due > self.done + 1
                self.done = min(max(self.done + 1, due), lengths[stage])
                self.sample = sample
                self.games = (self.read or 0) * (before + self.done) // total
                yield
        return has_skipped

    def model(self) -> Model:
        return self.imitator.model(self.sample)

    def metrics(self) -> dict[str, Any]:
        trainer = self.imitator.trainer
        loss = {"loss": trainer.loss / trainer.seen} if trainer.seen else {}
        trainer.loss = 0.0
        trainer.seen = 0
        return loss

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        tensors, notes = self.imitator.state()
        return tensors | {"sample": self.sample}, notes | {name: getattr(self, name) for name in SAVED_FIELDS}

    def restore(self, tensors: Tensors, notes: dict[str, Any]) -> None:
        self.imitator.restore(tensors, notes)
        self.sample = padded(self.rules, tensors["sample"])
        for name in SAVED_FIELDS:
            setattr(self, name, notes[name])
