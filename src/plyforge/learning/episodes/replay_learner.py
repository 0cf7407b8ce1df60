"""Workers play games with recent weights, and the model is fitted to their examples.

A single worker plays and fits by turns. Several work in rounds, each of which has tasks that play, and shards that fit
the examples of earlier rounds. Results are taken in the order of their tasks, so no race decides what is learned.
"""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import time
from abc import abstractmethod
from collections.abc import Callable, Generator, Mapping
from pathlib import Path
from typing import Any, ClassVar, TypeAlias

from plyforge.errors import PlyforgeError
from plyforge.evaluation.model import Model, Tensors
from plyforge.evaluation.nested import inner_settings, inner_tensors, restore_inner
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.jit import program_of
from plyforge.jit.limits import Control
from plyforge.jit.random_numbers import derive_seed
from plyforge.learning.episodes.replay_actor import Batch, ReplayActor, Task
from plyforge.learning.episodes.replay_buffer import ReplayBuffer
from plyforge.learning.fitting.shards import Fitted, Shard, averaged, fit_shard
from plyforge.learning.learner import Budget, Learner, Recipe
from plyforge.learning.trainable import MODELS, annealed, new_fitter
from plyforge.parallel import Job, Workers, start_workers
from plyforge.settings import check_limits

BUFFER_BYTES = 160 << 20  # the most that a replay buffer's states take by default
FIRST_FIT_POSITIONS = 2000  # fitting begins after so many positions...
FIRST_FIT_GAMES = 20  # ...or so many games
TAUGHT_POSITIONS = 1_000_000  # what a teacher's weights count as, so that the schedules skip their first steps
TASK_SECONDS = 0.5  # at most, if the budget is one of time
TASK_BYTES = 8 << 20  # of states, at most
REMOTE_FACTOR = 20  # a task for a cluster is so much larger
FITTING_SHARE = 0.3  # of the time of playing, up to which `most_reuse` raises the fitting
WORKERS_TO_A_SHARD = 2  # fitting takes up to half of the work
LIMITS = {
    "trace": (0, 1),
    "exploration": (0, 1),
    "opening": (0, 1000),
    "ring": (1, 10**8),
    "reuse": (0.01, 1000),
    "most_reuse": (0, 1000),
}

ActorClass: TypeAlias = Callable[[Model, Mapping[str, Any]], ReplayActor]


def default_capacity(rules: Rules, wanted: int) -> int:
    """For the setting `ring`, which is the replay buffer's capacity."""
    return min(wanted, BUFFER_BYTES // rules.size)


@dataclasses.dataclass
class _Work(Job[Task | Shard, Any]):
    actor_class: ActorClass
    untrained: Model
    recipe: Recipe

    def worker(self, resources: contextlib.ExitStack, control: Control) -> Callable[[Task | Shard], Batch | Fitted]:
        actor = self.actor_class(self.untrained, self.recipe.settings)
        fitter = functools.cache(lambda: new_fitter(self.untrained.rules, self.recipe))
        return lambda task: fit_shard(fitter(), task) if isinstance(task, Shard) else actor.run(task, control)


Pool: TypeAlias = Workers[Task | Shard, Any]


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
        # Workers are sent their weights, and may be on machines that lack the files.
        portable = dataclasses.replace(recipe, sources=(), settings={**recipe.settings, "teacher": ""})
        self.job = _Work(self.actor_class(), self.fitter.playing_model(), portable)
        actor = self.job.actor_class(self.job.untrained, self.settings)
        program_of(type(actor))
        self.task_nodes = actor.task_nodes
        self.ahead: list[Task] = []  # the tasks of the round that is in play
        self.buffer = ReplayBuffer(self.settings["ring"], actor.examples.columns())
        self.tasks = 0
        self.nodes = 0
        self.samples_due = 0.0  # that the fitter has yet to draw
        self.games_a_second: float | None = None  # in the last task
        self.samples_a_second: float | None = None  # in the last fitting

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
        nodes = max(self.task_nodes, self.fitter.copy_cost()) * factor
        positions = min(self.buffer.capacity, TASK_BYTES // self.rules.size)
        games = self.games * min(nodes / (self.nodes + 1), positions / (self.buffer.added + 1), 1)
        # Where a node is slow, the weights would otherwise go stale. A budget of games must not depend on the clock.
        if budget.seconds and self.games_a_second is not None:
            games = min(games, self.games_a_second * TASK_SECONDS * factor)
        return max(int(games), 1)

    def next_tasks(self, count: int, budget: Budget, is_remote: bool) -> list[Task]:
        """Up to `count` tasks to follow those that are `ahead`."""
        tasks: list[Task] = []
        model = None
        positions = self.buffer.added + (TAUGHT_POSITIONS if self.settings.get("teacher") else 0)
        for number in range(self.tasks, self.tasks + count):
            promised = self.games + sum(task.games for task in self.ahead + tasks)
            games = budget.at_most(self.games_per_task(budget, is_remote), promised)
            if games <= 0:
                break
            model = model or self.fitter.playing_model()
            tasks.append(Task(model, derive_seed(self.recipe.seed, number), games, positions, budget.seconds_left))
        return tasks

    def learn(self, budget: Budget) -> Generator[None, None, None]:
        with start_workers(self.job, budget.workers, budget.cluster) as pool:
            # The round that was in play at the checkpoint is played again, if the budget still has room for it.
            promised = sum(task.games for task in self.ahead)
            fits = budget.at_most(promised, self.games) == promised and pool.enough_tasks > 1
            self.ahead = [task._replace(seconds=budget.seconds_left) for task in self.ahead if fits]
            yield from (
                self.learn_in_rounds(pool, budget) if pool.enough_tasks > 1 else self.learn_by_turns(pool, budget)
            )

    def learn_by_turns(self, pool: Pool, budget: Budget) -> Generator[None, None, None]:
        while True:
            for task in self.next_tasks(1, budget, is_remote=False):
                self.tasks += 1
                self.learn_from(pool.submit(task).result(), budget)
            yield

    def learn_in_rounds(self, pool: Pool, budget: Budget) -> Generator[None, None, None]:
        """The state changes only between the waits, all at once, so a checkpoint may be made during any of them."""
        playing = [pool.submit(task) for task in self.ahead]
        while True:
            # The shards go first, since the next round waits for them. The games keep the other workers busy.
            shards = self.next_shards(pool, budget)
            fitting = [pool.submit(shard) for shard in shards]
            tasks = self.next_tasks(pool.enough_tasks, budget, pool.is_remote)
            next_playing = [pool.submit(task) for task in tasks]
            batches = yield from pool.results(playing)
            fitted = yield from pool.results(fitting)

            if shards:
                self.fitter.restore(averaged(shards[0].start, [each.state for each in fitted]))
                for shard, each in zip(shards, fitted, strict=True):
                    self.count_fitted(shard.minibatches, each.squared_error, each.seconds)
            for batch in batches:
                self.keep(batch, budget)
            self.tasks += len(tasks)
            self.ahead = tasks
            playing = next_playing
            if not tasks:  # the last games are in
                self.fit(annealed(self.settings["rate"], 1.0))
            yield

    def next_shards(self, pool: Pool, budget: Budget) -> list[Shard]:
        size = self.settings["batch"]
        due = self.minibatches_due()
        count = min(-(-pool.count // WORKERS_TO_A_SHARD), due)
        rate = annealed(self.settings["rate"], budget.share(self.games))
        shards = []
        for number in range(count):
            seed = derive_seed(self.recipe.seed, "shard", self.tasks, number)
            # Threads can share the buffer, which stays as it is until they have finished.
            examples = self.buffer.drawn(due // count * size, seed) if pool.is_remote else self.buffer.tensors()
            shards.append(Shard(self.fitter.state(), examples, due // count, size, rate, seed))
        return shards

    def keep(self, batch: Batch, budget: Budget) -> None:
        self.buffer.add(batch.examples)
        self.games += batch.games
        self.nodes += batch.nodes
        self.games_a_second = batch.games / max(batch.seconds, 1e-6)
        positions = len(batch.examples["states"])
        samples = positions * self.settings["reuse"]
        if budget.seconds and self.samples_a_second:  # where games are slow, each position is worth more fitting
            affordable = FITTING_SHARE * batch.seconds * self.samples_a_second
            samples = max(samples, min(affordable, positions * self.settings.get("most_reuse", 0)))
        self.samples_due += samples

    def learn_from(self, batch: Batch, budget: Budget) -> None:
        rate = annealed(self.settings["rate"], budget.share(self.games))
        self.keep(batch, budget)
        self.fit(rate)

    def has_enough_examples(self) -> bool:
        return self.buffer.added >= min(FIRST_FIT_POSITIONS, self.buffer.capacity) or self.games >= FIRST_FIT_GAMES

    def minibatches_due(self) -> int:
        return int(self.samples_due // self.settings["batch"]) if self.has_enough_examples() else 0

    def fit(self, rate: float) -> None:
        """Draw the samples that are due, in whole minibatches, in this thread."""
        if self.has_enough_examples():
            minibatches = self.minibatches_due()
            began = time.thread_time()
            error = self.fitter.fit_to(self.buffer.tensors(), minibatches, self.settings["batch"], rate)
            self.count_fitted(minibatches, error, time.thread_time() - began)

    def count_fitted(self, minibatches: int, squared_error: float, seconds: float) -> None:
        samples = minibatches * self.settings["batch"]
        if samples and seconds:
            self.samples_a_second = samples / seconds
        self.samples_due -= samples
        self.samples += samples
        self.squared_error += squared_error

    def metrics(self) -> dict[str, Any]:
        loss = {"loss": self.squared_error / self.samples} if self.samples else {}
        self.squared_error = 0.0
        self.samples = 0
        return {"positions": self.buffer.added, "nodes": self.nodes, **loss}

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        notes = {"tasks": self.tasks, "positions": self.buffer.added, "nodes": self.nodes, "owed": self.samples_due}
        tensors = self.fitter.state() | self.buffer.tensors()
        if self.ahead:
            model = self.ahead[0].model
            tasks = [(task.seed, task.games, task.positions) for task in self.ahead]
            return tensors | inner_tensors(model), notes | {"ahead": tasks, "ahead_model": inner_settings(model)}
        return tensors, notes

    def restore(self, tensors: Tensors, notes: dict[str, Any]) -> None:
        self.fitter.restore(tensors)
        self.buffer.restore(tensors, notes["positions"])
        self.tasks = notes["tasks"]
        self.nodes = notes["nodes"]
        self.samples_due = notes["owed"]
        if "ahead" in notes:
            model = restore_inner(self.rules, tensors, notes["ahead_model"])
            self.ahead = [Task(model, *task) for task in notes["ahead"]]
