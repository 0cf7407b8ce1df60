"""One-ply greedy play, for games with chance. Positions learn lambda-returns, which are linear in the result."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from plyforge.evaluation import Model
from plyforge.evaluation.greedy import Greedy
from plyforge.game.turns import CHANCE
from plyforge.learning.episodes.examples import NOT_KEPT
from plyforge.learning.episodes.replay_actor import ReplayActor, Task
from plyforge.learning.selfplay.schedules import trace_after


class GreedyActor(ReplayActor):
    greedy: Greedy
    sees_dice: bool  # whether a position looks different to the network once the dice have fallen
    after_dice: bool

    def __init__(self, model: Model, settings: Mapping[str, Any]) -> None:
        super().__init__(model.rules, settings)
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
            self.trajectory.add(example, 0.0, 1.0)  # it has no value of its own, and takes the next step's return
            return best
        explores = self.ply < self.opening or self.happens(self.exploration)
        move = self.random_move(count) if explores else best
        value = self.scale.of_result(self.greedy.best_value * (1 - 2 * state.turn))
        self.trajectory.add(example, value, self.trace if move == best else 0.0)
        return move

    def truncate(self) -> None:
        self.finish(0.0)  # a game of this length is drawn
