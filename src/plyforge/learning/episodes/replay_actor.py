"""Actors that play with fixed weights, and hand back examples for a replay buffer."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from plyforge.evaluation.model import Model, Tensors
from plyforge.game.rules import Rules
from plyforge.jit.limits import Control
from plyforge.learning.episodes.actor import Actor
from plyforge.learning.episodes.examples import Examples
from plyforge.learning.episodes.trajectory import Trajectory
from plyforge.search.depth_first import DepthFirst
from plyforge.search.targets import TargetScale


class Task(NamedTuple):
    model: Model
    seed: int
    games: int
    positions: int  # how many the model has learned from
    seconds: float | None = None  # the game that is in play after so long is abandoned


class Batch(NamedTuple):
    examples: Tensors
    games: int
    nodes: int
    seconds: float


class ReplayActor(Actor):
    """A subclass is made from a model and the method's settings, once in each worker."""

    examples: Examples
    trajectory: Trajectory
    scale: TargetScale
    trace: float  # lambda
    exploration: float  # the share of moves after the opening that are random
    longest_opening: int

    # Of the episode in play.
    opening: int  # the random plies that open it
    first_example: int

    task_nodes: ClassVar[int] = 200_000  # usually some tens of milliseconds

    def __init__(
        self,
        rules: Rules,
        settings: Mapping[str, Any],
        search: DepthFirst | None = None,
        looks_ahead: bool = True,
        examples: Examples | None = None,
    ) -> None:
        super().__init__(rules, search)
        self.settings = settings
        self.examples = examples or Examples(self.rules)
        self.trajectory = Trajectory(self.examples, looks_ahead)
        self.scale = TargetScale(self.rules)
        self.trace = settings["trace"]
        self.exploration = settings["exploration"]
        self.longest_opening = settings["opening"]

    def prepare(self, task: Task) -> None:
        """Take the task's model and seed. Nothing that an earlier task left may change the games."""
        raise NotImplementedError

    def run(self, task: Task, control: Control | None = None) -> Batch:
        self.prepare(task)
        return self.take_batch(self.play(task.games, task.seconds, control))

    def take_batch(self, games: int) -> Batch:
        return Batch(self.examples.take(), games, self.limits.nodes, self.limits.seconds)

    def begin(self) -> None:
        self.opening = self.random.below(self.longest_opening + 1)
        self.first_example = self.examples.count

    def finish(self, result: float) -> None:
        self.trajectory.label(self.scale.of_result(result))

    def abandon(self) -> None:
        self.examples.count = self.first_example
        self.trajectory.length = 0
