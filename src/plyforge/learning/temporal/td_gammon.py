"""TD-Gammon's learning (Tesauro, 1992): greedy self-play, and TD(lambda) with eligibility traces after every move."""

from __future__ import annotations

from collections.abc import Generator
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from plyforge.core.chance import Random, derive_seed
from plyforge.core.errors import PlyforgeError
from plyforge.core.game import CHANCE
from plyforge.core.rules import Rules, State
from plyforge.evaluation.greedy import Greedy
from plyforge.evaluation.model import Model, Tensors
from plyforge.evaluation.td_gammon import (
    GAMMON,
    LAST_ROW,
    LOST_GAMMON,
    OUTPUT_ROW,
    OUTPUTS,
    TILE,
    WIN,
    TDGammonEvaluator,
    TDGammonNetwork,
)
from plyforge.jit import Float32s, Floats, Words, aligned_zeros, entry, program_of
from plyforge.jit.primitives import lanes, store
from plyforge.learning.learner import Budget, Learner, Recipe
from plyforge.settings import check_limits

CHUNK = 20  # games between looks at the budget
FADED = 1e-20  # added to the traces, so that they never decay into slow subnormal numbers
LIMITS = {"hidden": (TILE, 100 * TILE), "rate": (0, 10), "last_rate": (0, 10), "trace": (0, 1), "traced": (0, 10**12)}


class GammonStudent(Greedy):
    network: TDGammonEvaluator  # `evaluator` again; its parameters change as it plays
    size: int
    traces: Float32s  # a set of parameters for each output
    errors: Floats  # by output, like the next
    slopes: Floats
    earlier: Words  # the position before the last roll
    squares: float
    steps: int

    def __init__(self, model: TDGammonNetwork) -> None:
        self.network, self.size = model.evaluator(), model.parameters.size
        super().__init__(self.network)
        self.traces, self.earlier = aligned_zeros((OUTPUTS, self.size), np.float32), self.rules.new_states(2)
        self.errors, self.slopes = np.zeros((2, OUTPUTS))

    @entry
    def add_gradient(self, target: Float32s, factors: Floats) -> None:
        """Add each output's gradient at the last position, times its factor. `target` may be the parameters."""
        network, slopes = self.network, self.slopes
        hidden, parameters = network.hidden, network.parameters
        for output in range(OUTPUTS):
            slopes[output] = factors[output] * network.outputs[output] * (1 - network.outputs[output])
            target[LAST_ROW * hidden + output] += slopes[output]
        for first in range(0, hidden, TILE):
            units = lanes(network.units[first:], TILE)
            change = units * 0.0
            for output in range(OUTPUTS):
                at = (OUTPUT_ROW + output) * hidden + first
                change += lanes(parameters[at:], TILE) * slopes[output]
                store(target[at:], lanes(target[at:], TILE) + units * slopes[output])
            change = change * (units - units * units)
            for index in range(network.active_count):
                row = network.active[index]
                weights = target[row * hidden + first :]
                store(weights, lanes(weights, TILE) + change * network.inputs[row])

    @entry
    def update(self, earlier: State, later: State, rate: float, trace: float) -> None:
        """Move the outputs for `earlier` towards those for `later`, or towards its result."""
        network, errors, parameters = self.network, self.errors, self.network.parameters
        if self.rules.can_move(later, self.moves):
            network.evaluate(later)
            for output in range(OUTPUTS):
                errors[output] = network.outputs[output]
        else:
            result = self.rules.result(later)
            errors[WIN], errors[GAMMON], errors[LOST_GAMMON] = result > 0, result > 1, result < -1
        network.evaluate(earlier)
        self.squares, self.steps = self.squares + (errors[WIN] - network.outputs[WIN]) ** 2, self.steps + 1
        for output in range(OUTPUTS):
            errors[output] = rate * (errors[output] - network.outputs[output])
        if trace == 0:  # only the rows of the active inputs change
            self.add_gradient(parameters, errors)
            return
        for output in range(OUTPUTS):
            for other in range(OUTPUTS):
                self.slopes[other] = other == output
            self.add_gradient(self.traces[output * self.size :], self.slopes)
        for at in range(0, self.size, TILE):
            weights = lanes(parameters[at:], TILE)
            for output in range(OUTPUTS):
                eligible = lanes(self.traces[output * self.size + at :], TILE)
                weights += eligible * errors[output]
                store(self.traces[output * self.size + at :], eligible * trace + FADED)
            store(parameters[at:], weights)

    @entry
    def play_games(self, start: State, games: int, rate: float, trace: float) -> None:
        rules, state, earlier = self.rules, self.rules.at(self.states, 0), self.rules.at(self.earlier, 0)
        for _ in range(games):
            for at in range(OUTPUTS * self.size if trace else 0):
                self.traces[at] = 0
            rules.copy(start, state)
            rules.copy(start, earlier)
            for _ in range(rules.max_plies):
                count, is_roll = rules.moves(state, self.moves), state.turn == CHANCE
                if count == 0:
                    break
                self.advance(self.choose(state, count))
                if not is_roll:
                    self.update(earlier, state, rate, trace)
                    rules.copy(state, earlier)


class TDGammon(Learner):
    """One thread learns, however many workers there are, since every move changes the weights."""

    models: ClassVar[tuple[str, ...]] = ("td-gammon",)

    @classmethod
    def defaults(cls, rules: Rules, model: str) -> dict[str, Any]:
        return {"hidden": 2 * TILE, "rate": 0.1, "last_rate": 0.01, "trace": 0.7, "traced": 10_000}

    def __init__(self, rules: Rules, recipe: Recipe, folder: Path) -> None:
        super().__init__(rules, recipe, folder)
        check_limits(recipe.settings, LIMITS)
        if (hidden := recipe.settings["hidden"]) % TILE:
            raise PlyforgeError(f"The setting hidden must be a multiple of {TILE}, not {hidden}.")
        self.network = TDGammonNetwork.untrained(rules, hidden, derive_seed("weights", recipe.seed))
        self.student = GammonStudent(self.network)
        program_of(GammonStudent)

    def learn(self, budget: Budget) -> Generator[None, None, None]:
        settings, start = self.recipe.settings, self.rules.record(self.rules.start)
        while True:
            games = min(CHUNK, budget.games - self.games) if budget.games else CHUNK
            rate = settings["rate"] + (settings["last_rate"] - settings["rate"]) * budget.share(self.games)
            self.student.random = Random("dice", self.recipe.seed, self.games)
            self.student.play_games(start, games, rate, settings["trace"] * (self.games < settings["traced"]))
            self.games += games
            yield

    def model(self) -> Model:
        return TDGammonNetwork(self.rules, self.network.parameters)

    def metrics(self) -> dict[str, Any]:
        student = self.student
        loss = {"loss": student.squares / student.steps} if student.steps else {}
        student.squares, student.steps = 0.0, 0
        return loss

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        return self.network.tensors(), {}

    def restore(self, tensors: Tensors, notes: dict[str, Any]) -> None:
        self.network.parameters[:] = tensors["parameters"]
