"""One-ply greedy play, for games with chance. Positions learn lambda-returns, which are linear in the result."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from plyforge.evaluation import Model
from plyforge.evaluation.greedy import Greedy
from plyforge.game.rules import State
from plyforge.game.turns import CHANCE
from plyforge.jit import inline
from plyforge.learning.episodes.examples import NOT_KEPT, Examples
from plyforge.learning.episodes.replay_actor import ReplayActor, Task
from plyforge.learning.selfplay.schedules import trace_after


class GreedyActor(ReplayActor):
    greedy: Greedy
    sees_dice: bool  # whether a position looks different to the network once the dice have fallen
    after_dice: bool

    def __init__(self, model: Model, settings: Mapping[str, Any], examples: Examples | None = None) -> None:
        super().__init__(model.rules, settings, examples=examples)
        self.longest = self.rules.max_plies
        self.sees_dice = "fields" in model.settings()["inputs"]
        self.greedy = Greedy(model.evaluator())
        self.greedy.moves = self.moves
        self.greedy.limits = self.limits

    def prepare(self, task: Task) -> None:
        self.trace = trace_after(task.positions, self.settings["trace"])
        self.reseed(task.seed)
        self.greedy.random = self.random
        self.greedy.evaluator = task.model.evaluator()

    def begin(self) -> None:
        super().begin()
        self.after_dice = False

    def choose(self, count: int) -> int:
        state = self.position()
        example = self.examples.keep(state) if self.sees_dice or not self.after_dice else NOT_KEPT
        best = self.greedy.choose(state, count)
        self.after_dice = state.turn == CHANCE
        if self.after_dice:
            self.add_chance(example)
            return best
        explores = self.ply < self.opening or self.happens(self.exploration)
        move = self.random_move(count) if explores else best
        self.add_decision(example, state, best, self.trace if move == best else 0.0, count)
        return move

    @inline
    def add_chance(self, example: int) -> None:
        """It has no value of its own, and takes the next step's return."""
        self.trajectory.add(example, 0.0, 1.0)

    @inline
    def add_decision(self, example: int, state: State, best: int, trace: float, count: int) -> None:
        """`best` is the greedy one of the `count` moves."""
        self.trajectory.add(example, self.scale.of_result(self.greedy.best_value * (1 - 2 * state.turn)), trace)

    def truncate(self) -> None:
        self.finish(0.0)  # a game of this length is drawn
