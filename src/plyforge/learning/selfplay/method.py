"""Workers play games with the latest weights; this thread keeps their positions in a ring, and fits the model."""

from __future__ import annotations

import collections
import contextlib
import dataclasses
import math
from collections.abc import Callable, Generator, Mapping
from concurrent import futures
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np

from plyforge.core.chance import derive_seed
from plyforge.core.errors import PlyforgeError, unknown
from plyforge.core.limits import Control
from plyforge.core.position import Position
from plyforge.core.rules import Rules
from plyforge.evaluation.model import Model, Tensors
from plyforge.evaluation.network import TILE
from plyforge.jit import program_of
from plyforge.learning.learner import Budget, Learner, Recipe
from plyforge.learning.selfplay.descent import Descent
from plyforge.learning.selfplay.harvest import Batch, Harvest
from plyforge.learning.selfplay.rolling import Rolling
from plyforge.learning.selfplay.searching import Searching
from plyforge.learning.temporal.players import PositionStudent
from plyforge.learning.trainable import MODELS, model_defaults, new_fitter
from plyforge.parallel import Job, start_workers
from plyforge.settings import check_limits

STYLES: dict[str, Any] = {"descent": Descent, "search": Searching, "greedy": Rolling}
LONGEST_DESCENT = 50  # typical plies; its cost grows with their square
RING_BYTES = 160 << 20  # the most that the default ring takes
FIRST_FIT = 2000  # positions
IGNORANT_POSITIONS = 100_000
SHALLOW_POSITIONS = 1_000_000
LAST_RATE = 0.02  # of the first
TASK_NODES = 200_000  # at least: some tens of milliseconds
REMOTE_FACTOR = 20
LIMITS = {
    "nodes": (1, 10**8),
    "trace": (0, 1),
    "exploration": (0, 1),
    "opening": (0, 1000),
    "ring": (1, 10**8),
    "reuse": (0.01, 1000),
}


class Task(NamedTuple):
    model: Model
    seed: int
    games: int
    positions: int  # learned so far


@dataclasses.dataclass
class _Playing(Job[Task, Batch]):
    rules: Rules
    settings: Mapping[str, Any]
    style: Any  # the player's class
    options: Any  # what it takes after the harvest and the model

    def worker(self, resources: contextlib.ExitStack, control: Control) -> Callable[[Task], Batch]:
        settings, players = self.settings, list[Any]()
        harvest = Harvest(self.rules, settings["opening"], settings["exploration"], settings["trace"])

        def play(task: Task) -> Batch:
            if self.style in STYLES.values():
                # An ignorant network learns only from results. A good one learns most from deeper searches.
                harvest.trace = 1 - (1 - settings["trace"]) * (1 - math.exp(-task.positions / IGNORANT_POSITIONS))
                harvest.nodes = int(self.options * math.sqrt(max(task.positions / SHALLOW_POSITIONS, 1)))
            if not players:
                players.append(self.style(harvest, task.model, self.options))
            player = players[0]
            player.use(task.model, task.seed)
            player.limits.start()
            player.limits.hears_signals = False
            with harvest.watch.running(control=control):
                player.play_games(task.games)
            return harvest.take(player.limits.nodes)

        return play


class SelfPlay(Learner):
    models: ClassVar[tuple[str, ...]] = MODELS

    @classmethod
    def defaults(cls, rules: Rules, model: str) -> dict[str, Any]:
        facts = rules.facts
        settings = {"style": "descent", "hidden": TILE, "nodes": 20, "trace": 0.7, "exploration": 0.1}
        settings |= {"opening": min(8, int(facts.typical_plies / 2)), "ring": 200_000, "reuse": 1.0}
        settings |= {"batch": 256, "rate": 0.001, "decay": 0.1, "families": hasattr(rules.game, "input_families")}
        if facts.has_chance:
            settings |= {"style": "greedy", "exploration": 0.03, "trace": 0.5, "opening": 0, "decay": 0.01}
        elif facts.cycles or rules.has_quiescence or facts.typical_plies > LONGEST_DESCENT:
            settings |= {"style": "search", "exploration": 0.05, "ring": 500_000, "reuse": 6.0, "decay": 0.03}
        if model != "network":
            del settings["hidden"], settings["families"]
            settings |= model_defaults(rules, model)
        return settings | {"ring": min(int(str(settings["ring"])), RING_BYTES // rules.size)}

    def __init__(self, rules: Rules, recipe: Recipe, folder: Path) -> None:
        super().__init__(rules, recipe, folder)
        self.settings = settings = recipe.settings
        _check(rules, settings)
        self.fitter = new_fitter(rules, recipe)
        self.job = _Playing(rules, settings, *self.style())
        self.states, self.targets = rules.new_states(settings["ring"] + 1), np.zeros(settings["ring"], np.float32)
        self.tasks = self.positions = self.nodes = 0  # so far
        self.owed = 0.0  # samples that the fitter has yet to take
        self.squares, self.samples = 0.0, 0  # since the last look at the metrics
        program_of(self.job.style)

    def style(self) -> tuple[Any, Any]:
        """The class that plays the games, and its options."""
        name = self.settings["style"]
        if name not in STYLES:
            raise unknown("style", name, STYLES)
        if self.rules.facts.has_chance != (name == "greedy"):
            raise PlyforgeError("Games with chance learn with style=greedy, and others with style=descent or search.")
        if name == "greedy" and self.recipe.model != "network":  # it may have to look past the dice
            return PositionStudent, {}
        return STYLES[name], self.settings["nodes"]

    def model(self) -> Model:
        return self.fitter.model()

    def games_per_task(self, is_remote: bool) -> int:
        """Enough to outweigh copying the weights, and few enough to fit in a harvest."""
        if not self.games:
            return 1
        nodes = max(TASK_NODES, self.fitter.copy_cost()) * (REMOTE_FACTOR if is_remote else 1)
        positions = min(len(self.targets), (8 << 20) // self.rules.size)
        return max(int(self.games * min(nodes / (self.nodes + 1), positions / (self.positions + 1), 1)), 1)

    def learn(self, budget: Budget) -> Generator[None, None, None]:
        pending: collections.deque[futures.Future[Batch]] = collections.deque()
        promised = self.games
        with start_workers(self.job, budget.workers, budget.cluster) as pool:
            while True:
                model = self.fitter.playing_model()
                while len(pending) < pool.enough_tasks and promised != budget.games:
                    games = min(self.games_per_task(pool.is_remote), (budget.games or promised + 10**9) - promised)
                    pending.append(
                        pool.submit(Task(model, derive_seed(self.recipe.seed, self.tasks), games, self.positions))
                    )
                    self.tasks, promised = self.tasks + 1, promised + games
                pool.wait(pending)
                # Fitting all that is ready would let the workers run out of tasks, and then this thread would wait.
                for done in [each for each in pending if each.done()][: max(pool.count // 2, 1)]:
                    pending.remove(done)
                    self.absorb(done.result(), budget.share(self.games))
                yield

    def absorb(self, batch: Batch, share: float) -> None:
        settings, ring, count = self.settings, len(self.targets), len(batch.targets)
        places = np.arange(self.positions, self.positions + count) % ring
        self.states[places], self.targets[places] = batch.states, batch.targets
        self.games, self.nodes, self.positions = (
            self.games + batch.games,
            self.nodes + batch.nodes,
            self.positions + count,
        )
        self.owed += count * settings["reuse"]
        if self.positions >= min(FIRST_FIT, ring) or self.games >= FIRST_FIT // 100:
            batches, self.owed = divmod(self.owed, settings["batch"])
            rate = settings["rate"] * (1 - (1 - LAST_RATE) * share)
            filled = min(self.positions, ring)
            self.squares += self.fitter.fit(self.states, self.targets, filled, int(batches), settings["batch"], rate)
            self.samples += int(batches) * settings["batch"]

    def metrics(self) -> dict[str, Any]:
        loss = {"loss": self.squares / self.samples} if self.samples else {}
        self.squares, self.samples = 0.0, 0
        return {"positions": self.positions, "nodes": self.nodes, **loss}

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        filled = min(self.positions, len(self.targets))
        notes = {name: getattr(self, name) for name in ("tasks", "positions", "nodes", "owed")}
        return self.fitter.state() | {"states": self.states[:filled], "targets": self.targets[:filled]}, notes

    def restore(self, tensors: Tensors, notes: dict[str, Any]) -> None:
        self.fitter.restore(tensors)
        filled = len(tensors["targets"])
        self.states[:filled], self.targets[:filled] = tensors["states"], tensors["targets"]
        self.tasks, self.positions, self.nodes, self.owed = (
            notes[key] for key in ("tasks", "positions", "nodes", "owed")
        )


def _check(rules: Rules, settings: Mapping[str, Any]) -> None:
    check_limits(settings, LIMITS)
    if Position(rules).over:
        raise PlyforgeError(f"{rules.name} is over before its first move, so there is nothing to learn. Check `moves`.")
