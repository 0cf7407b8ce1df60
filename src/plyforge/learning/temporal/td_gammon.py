"""TD-Gammon's learning (Tesauro, 1992): greedy self-play, and TD(lambda) with eligibility traces after every move."""

from __future__ import annotations

from collections.abc import Generator
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from plyforge.errors import PlyforgeError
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
from plyforge.game.rules import Rules, State
from plyforge.game.turns import CHANCE
from plyforge.jit import Float32s, Floats, aligned_zeros, entry, program_of
from plyforge.jit.primitives import lanes, store
from plyforge.jit.random_numbers import Random, derive_seed
from plyforge.learning.episodes.actor import Actor
from plyforge.learning.learner import Budget, Learner, Recipe
from plyforge.settings import check_limits

GAMES_A_STEP = 20  # between looks at the budget
FLOOR = 1e-20  # added to the traces, so that they never decay into slow subnormal numbers
LIMITS = {"hidden": (TILE, 100 * TILE), "rate": (0, 10), "last_rate": (0, 10), "trace": (0, 1), "traced": (0, 10**12)}


class GammonActor(Actor):
    greedy: Greedy
    network: TDGammonEvaluator  # its parameters change as it plays
    size: int  # of the parameters
    rate: float
    trace: float  # lambda
    traces: Float32s  # a set of parameters for each output
    errors: Floats  # by output
    slopes: Floats  # by output
    earlier: State  # the position before the last roll
    is_roll: bool  # whether the ply in hand is one

    # Since the last look at the metrics.
    squared_error: float
    updates: int

    def __init__(self, model: TDGammonNetwork) -> None:
        super().__init__(model.rules)
        self.longest = self.rules.max_plies
        self.network = model.evaluator()
        self.greedy = Greedy(self.network)
        self.greedy.moves = self.moves
        self.greedy.limits = self.limits
        self.size = model.parameters.size
        self.traces = aligned_zeros((OUTPUTS, self.size), np.float32)
        self.errors = np.zeros(OUTPUTS)
        self.slopes = np.zeros(OUTPUTS)
        self.earlier = self.rules.record(self.rules.start)

    def begin(self) -> None:
        self.rules.copy(self.start, self.earlier)
        if self.trace:
            for index in range(OUTPUTS * self.size):
                self.traces[index] = 0

    def choose(self, count: int) -> int:
        self.is_roll = self.position().turn == CHANCE
        return self.greedy.choose(self.position(), count)

    def observe(self, move: int) -> None:
        if not self.is_roll:
            self.update(self.earlier, self.position(), self.rate, self.trace)
            self.rules.copy(self.position(), self.earlier)

    @entry
    def update(self, earlier: State, later: State, rate: float, trace: float) -> None:
        """Move the outputs for `earlier` towards those for `later`, or towards its result."""
        network = self.network
        errors = self.errors
        if self.rules.can_move(later, self.moves):
            network.evaluate(later)
            for output in range(OUTPUTS):
                errors[output] = network.outputs[output]
        else:
            result = self.rules.result(later)
            errors[WIN] = result > 0
            errors[GAMMON] = result > 1
            errors[LOST_GAMMON] = result < -1
        network.evaluate(earlier)
        self.squared_error += (errors[WIN] - network.outputs[WIN]) ** 2
        self.updates += 1
        for output in range(OUTPUTS):
            errors[output] = rate * (errors[output] - network.outputs[output])
        if trace == 0:  # only the rows of the active inputs change
            self.add_gradient(network.parameters, errors)
        else:
            self.update_through_traces(trace)

    def update_through_traces(self, trace: float) -> None:
        parameters = self.network.parameters
        errors = self.errors
        for output in range(OUTPUTS):
            for other in range(OUTPUTS):
                self.slopes[other] = other == output
            self.add_gradient(self.traces[output * self.size :], self.slopes)
        for at in range(0, self.size, TILE):
            weights = lanes(parameters[at:], TILE)
            for output in range(OUTPUTS):
                eligible = lanes(self.traces[output * self.size + at :], TILE)
                weights += eligible * errors[output]
                store(self.traces[output * self.size + at :], eligible * trace + FLOOR)
            store(parameters[at:], weights)

    @entry
    def add_gradient(self, target: Float32s, factors: Floats) -> None:
        """Add each output's gradient at the last position, times its factor. `target` may be the parameters."""
        network = self.network
        slopes = self.slopes
        hidden = network.hidden
        parameters = network.parameters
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


class TDGammon(Learner):
    """One thread learns, however many workers there are, since every move changes the weights."""

    models: ClassVar[tuple[str, ...]] = ("td-gammon",)

    @classmethod
    def defaults(cls, rules: Rules, model: str) -> dict[str, Any]:
        return {"hidden": 2 * TILE, "rate": 0.1, "last_rate": 0.01, "trace": 0.7, "traced": 10_000}

    def __init__(self, rules: Rules, recipe: Recipe, folder: Path) -> None:
        super().__init__(rules, recipe, folder)
        check_limits(self.settings, LIMITS)
        hidden = self.settings["hidden"]
        if hidden % TILE:
            raise PlyforgeError(f"The setting hidden must be a multiple of {TILE}, not {hidden}.")
        self.network = TDGammonNetwork.untrained(rules, hidden, derive_seed("weights", recipe.seed))
        self.actor = GammonActor(self.network)
        program_of(GammonActor)

    def learn(self, budget: Budget) -> Generator[None, None, None]:
        settings = self.settings
        actor = self.actor
        while True:
            actor.rate = settings["rate"] + (settings["last_rate"] - settings["rate"]) * budget.share(self.games)
            actor.trace = settings["trace"] if self.games < settings["traced"] else 0.0
            actor.greedy.random = Random("dice", self.recipe.seed, self.games)
            self.games += actor.play(budget.at_most(GAMES_A_STEP, self.games), budget.seconds_left)
            yield

    def model(self) -> Model:
        return TDGammonNetwork(self.rules, self.network.parameters)

    def metrics(self) -> dict[str, Any]:
        actor = self.actor
        loss = {"loss": actor.squared_error / actor.updates} if actor.updates else {}
        actor.squared_error = 0.0
        actor.updates = 0
        return loss

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        return self.network.tensors(), {}

    def restore(self, tensors: Tensors, notes: dict[str, Any]) -> None:
        self.network.parameters[:] = tensors["parameters"]
