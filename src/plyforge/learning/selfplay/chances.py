"""Greedy play for a network of chances, each of whose outputs learns its own lambda-return."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from plyforge.evaluation import Model
from plyforge.game.rules import State
from plyforge.jit import Floats, inline
from plyforge.learning.episodes.examples import Examples
from plyforge.learning.selfplay.greedy import GreedyActor


class ChancesActor(GreedyActor):
    results: Floats
    worths: Floats  # as `Evaluator.compute_all` gives them

    def __init__(self, model: Model, settings: Mapping[str, Any]) -> None:
        results = model.settings()["results"]
        super().__init__(model, settings, Examples(model.rules, worth_count=len(results) - 1))
        self.results = np.array(results, np.float64)
        self.worths = np.zeros(len(results) - 1)

    @inline
    def note_result(self, result: float) -> None:
        for output in range(self.examples.worth_count):
            self.worths[output] = 1.0 if result > self.results[output] else -1.0

    @inline
    def add_chance(self, example: int) -> None:
        self.trajectory.add_worths(example, self.worths, 1.0)

    @inline
    def add_decision(self, example: int, state: State, best: int, trace: float, count: int) -> None:
        rules = self.rules
        evaluator = self.greedy.evaluator
        child = rules.at(self.greedy.states, 1)
        rules.make(state, best, child)
        if rules.can_move(child, self.moves[count:]):
            evaluator.compute_all(evaluator, child, self.worths)
        else:
            self.note_result(rules.result(child))
        self.trajectory.add_worths(example, self.worths, trace)

    def finish(self, result: float) -> None:
        self.note_result(result)
        self.trajectory.label_worths(self.worths)
