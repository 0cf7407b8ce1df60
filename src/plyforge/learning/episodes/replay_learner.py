"""Workers play games with the latest weights. This thread keeps their examples, and fits the model to them."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
from abc import abstractmethod
from collections.abc import Callable, Generator, Mapping
from concurrent import futures
from pathlib import Path
from typing import Any, ClassVar, TypeAlias

from plyforge.errors import PlyforgeError
from plyforge.evaluation.model import Model, Tensors
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.jit import program_of
from plyforge.jit.limits import Control
from plyforge.jit.random_numbers import derive_seed
from plyforge.learning.episodes.replay_actor import Batch, ReplayActor, Task
from plyforge.learning.episodes.replay_buffer import ReplayBuffer
from plyforge.learning.learner import Budget, Learner, Recipe
from plyforge.learning.trainable import MODELS, annealed, new_fitter
from plyforge.parallel import Job, Workers, start_workers
from plyforge.settings import check_limits

BUFFER_BYTES = 160 << 20  # the most that a replay buffer's states take by default
FIRST_FIT_POSITIONS = 2000  # fitting begins after so many positions...
FIRST_FIT_GAMES = 20  # ...or so many games
TASK_NODES = 200_000  # usually some tens of milliseconds
TASK_SECONDS = 0.5  # at most, if the budget is one of time
TASK_BYTES = 8 << 20  # of states, at most
REMOTE_FACTOR = 20  # a task for a cluster is so much larger
LIMITS = {
    "trace": (0, 1),
    "exploration": (0, 1),
    "opening": (0, 1000),
    "ring": (1, 10**8),
    "reuse": (0.01, 1000),
}

ActorClass: TypeAlias = Callable[[Model, Mapping[str, Any]], ReplayActor]


def default_capacity(rules: Rules, wanted: int) -> int:
    """For the setting `ring`, which is the replay buffer's capacity."""
    return min(wanted, BUFFER_BYTES // rules.size)


@dataclasses.dataclass
class _Playing(Job[Task, Batch]):
    actor_class: ActorClass
    untrained: Model
    settings: Mapping[str, Any]

    def worker(self, resources: contextlib.ExitStack, control: Control) -> Callable[[Task], Batch]:
        return functools.partial(self.actor_class(self.untrained, self.settings).run, control=control)


class ReplayLearner(Learner):
    """A subclass gives its `defaults` and its `actor_class`."""

    models: ClassVar[tuple[str, ...]] = MODELS

    def __init__(self, rules: Rules, recipe: Recipe, folder: Path) -> None:
        super().__init__(rules, recipe, folder)
        check_limits(self.settings, LIMITS)
        if Position(rules).over:
            raise PlyforgeError(
                f"{rules.name} is over before its first move, so there is nothing to learn. Check `moves`."
            )
        self.fitter = new_fitter(rules, recipe)
        self.job = _Playing(self.actor_class(), self.fitter.playing_model(), self.settings)
        actor = self.job.actor_class(self.job.untrained, self.settings)
        program_of(type(actor))
        self.buffer = ReplayBuffer(self.settings["ring"], actor.examples.columns())
        self.tasks = 0
        self.nodes = 0
        self.samples_due = 0.0  # that the fitter has yet to draw
        self.games_a_second: float | None = None  # in the last task

        # Since the last look at the metrics.
        self.squared_error = 0.0
        self.samples = 0

    @abstractmethod
    def actor_class(self) -> ActorClass:
        """Return the class that plays the games, or refuse the settings."""

    def model(self) -> Model:
        return self.fitter.model()

    def games_per_task(self, budget: Budget, is_remote: bool) -> int:
        """Enough games to outweigh copying the weights, and few enough that their examples all fit."""
        if not self.games:
            return 1
        factor = REMOTE_FACTOR if is_remote else 1
        nodes = max(TASK_NODES, self.fitter.copy_cost()) * factor
        positions = min(self.buffer.capacity, TASK_BYTES // self.rules.size)
        games = self.games * min(nodes / (self.nodes + 1), positions / (self.buffer.added + 1), 1)
        # Where a node is slow, the weights would otherwise go stale. A budget of games must not depend on the clock.
        if budget.seconds and self.games_a_second is not None:
            games = min(games, self.games_a_second * TASK_SECONDS * factor)
        return max(int(games), 1)

    def learn(self, budget: Budget) -> Generator[None, None, None]:
        pending: dict[futures.Future[Batch], int] = {}  # with the games of each task
        with start_workers(self.job, budget.workers, budget.cluster) as pool:
            while True:
                self.submit_tasks(pool, pending, budget)
                pool.wait(pending)
                # Fitting all that is ready would let the workers run out of tasks, and then this thread would wait.
                ready = [future for future in pending if future.done()]
                for future in ready[: max(pool.count // 2, 1)]:
                    del pending[future]
                    self.learn_from(future.result(), budget)
                yield

    def submit_tasks(
        self, pool: Workers[Task, Batch], pending: dict[futures.Future[Batch], int], budget: Budget
    ) -> None:
        model = None
        while len(pending) < pool.enough_tasks:
            games = budget.at_most(self.games_per_task(budget, pool.is_remote), self.games + sum(pending.values()))
            if games <= 0:
                break
            model = model or self.fitter.playing_model()
            seed = derive_seed(self.recipe.seed, self.tasks)
            pending[pool.submit(Task(model, seed, games, self.buffer.added, budget.seconds_left))] = games
            self.tasks += 1

    def learn_from(self, batch: Batch, budget: Budget) -> None:
        rate = annealed(self.settings["rate"], budget.share(self.games))
        self.buffer.add(batch.examples)
        self.games += batch.games
        self.nodes += batch.nodes
        self.games_a_second = batch.games / max(batch.seconds, 1e-6)
        self.samples_due += len(batch.examples["states"]) * self.settings["reuse"]
        if self.buffer.added >= min(FIRST_FIT_POSITIONS, self.buffer.capacity) or self.games >= FIRST_FIT_GAMES:
            self.fit(rate)

    def fit(self, rate: float) -> None:
        """Draw the samples that are due, in whole minibatches."""
        buffer = self.buffer
        size = self.settings["batch"]
        minibatches = int(self.samples_due // size)
        self.samples_due %= size
        self.fitter.use(buffer.tensors())
        self.squared_error += self.fitter.fit(buffer["states"], buffer["targets"], len(buffer), minibatches, size, rate)
        self.samples += minibatches * size

    def metrics(self) -> dict[str, Any]:
        loss = {"loss": self.squared_error / self.samples} if self.samples else {}
        self.squared_error = 0.0
        self.samples = 0
        return {"positions": self.buffer.added, "nodes": self.nodes, **loss}

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        notes = {"tasks": self.tasks, "positions": self.buffer.added, "nodes": self.nodes, "owed": self.samples_due}
        return self.fitter.state() | self.buffer.tensors(), notes

    def restore(self, tensors: Tensors, notes: dict[str, Any]) -> None:
        self.fitter.restore(tensors)
        self.buffer.restore(tensors, notes["positions"])
        self.tasks = notes["tasks"]
        self.nodes = notes["nodes"]
        self.samples_due = notes["owed"]
