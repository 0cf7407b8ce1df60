"""The method `fit`: regression from positions on record to their games' results, as in Texel's tuning and Logistello.

Each position is replaced by the quiet one at the end of its quiescence search. Whole games are held out, and the
model that is kept is the one that predicted them best.
"""

from __future__ import annotations

import logging
import math
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from plyforge.errors import PlyforgeError
from plyforge.evaluation import load_model
from plyforge.evaluation.calibration import logistic_scale
from plyforge.evaluation.model import Model, Tensors
from plyforge.evaluation.shapes import has_board
from plyforge.game import hooks
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE
from plyforge.games.record_files import readable
from plyforge.jit import Struct, Words, entry
from plyforge.jit.random_numbers import derive_seed
from plyforge.learning.episodes.examples import Examples
from plyforge.learning.episodes.replay_buffer import ReplayBuffer
from plyforge.learning.fitting.linear import PolynomialFitter
from plyforge.learning.learner import Budget, Learner, Recipe
from plyforge.learning.temporal.search import FixedDepthSearch
from plyforge.learning.trainable import MODELS, POLYNOMIALS, annealed, classic_model, model_defaults, new_fitter
from plyforge.search.targets import TargetScale
from plyforge.settings import check_limits

MOST_BYTES = 1 << 30  # of positions
CHECKS = 40  # looks at the held-out games, about
LEAST_BATCHES = 2000  # so that a small file moves the weights too
STEP_SAMPLES = 100_000  # at most, between looks at the budget
SLOPE_SAMPLES = 500_000  # at most
LIMITS = {"epochs": (0.01, 10**4), "held_out": (0, 0.9), "opening": (0, 1000)}

log = logging.getLogger("plyforge")


class _QuietLeaves(Struct):
    search: FixedDepthSearch
    examples: Examples
    scale: TargetScale

    def __init__(self, rules: Rules) -> None:
        self.search = FixedDepthSearch(load_model(rules), depth=0)
        self.examples = Examples(rules)
        self.scale = TargetScale(rules)

    def of_game(self, positions: list[Position], result: float) -> Tensors:
        """An example for the end of each position's quiescence search, unless the game is over there."""
        states = np.frombuffer(bytearray(b"".join(position.state for position in positions)), np.uint64)
        with self.search.limits.running():
            self.collect(states, len(positions), result)
        return self.examples.take()

    @entry
    def collect(self, states: Words, count: int, result: float) -> None:
        search = self.search
        for index in range(count):
            search.path.start_from(search.rules.at(states, index))
            search.score_from(0, 0)
            leaf = search.follow_principal_variation()
            if not search.is_over(leaf):
                self.examples.label(self.examples.keep(search.state(leaf)), self.scale.of_result(result))


def _examples_by_game(rules: Rules, recipe: Recipe, at_chance: bool) -> Iterator[Tensors]:
    leaves = _QuietLeaves(rules)
    for record in readable(rules, recipe.sources):
        result = record.end.result if record.result is None else record.result
        if result is None:
            continue
        line = record.end.line()
        first = min(recipe.settings["opening"], len(line) // 2)
        positions = [position for position in line[first:] if at_chance or position.turn != CHANCE]
        examples = leaves.of_game(positions, result)
        if len(examples["states"]):
            yield examples


def _read_examples(rules: Rules, recipe: Recipe, at_chance: bool) -> tuple[ReplayBuffer, list[int]]:
    """Also return the row at which each game begins, and the total. Shuffled games make any part a fair sample."""
    games = []
    count = 0
    for examples in _examples_by_game(rules, recipe, at_chance):
        games.append(examples)
        count += len(examples["states"])
        if count * rules.size > MOST_BYTES:
            log.warning("Only the first %d games fit in memory, so the rest are left out.", len(games))
            break
    if not games:
        raise PlyforgeError(
            f"No game of {rules.name} with a result was found in {', '.join(map(str, recipe.sources))}. "
            "Give a file of finished games; `plyforge records` says what a file holds."
        )
    buffer = ReplayBuffer(count, games[0])
    starts = [0]
    for index in np.random.default_rng(derive_seed("games", recipe.seed)).permutation(len(games)):
        buffer.add(games[index])
        starts.append(buffer.added)
    return buffer, starts


class FitToResults(Learner):
    """A budget of games says how many of those on record to use. `games` rises to that number as the work is done."""

    models: ClassVar[tuple[str, ...]] = MODELS
    takes_records = True
    needs_records = True
    default_minutes = None

    @classmethod
    def default_model(cls, rules: Rules) -> str:
        model = classic_model(rules)
        if model != "network":
            return model
        return "patterns" if has_board(rules) and not rules.has(hooks.WRITE_TERMS) else "polynomial"

    @classmethod
    def defaults(cls, rules: Rules, model: str) -> dict[str, Any]:
        opening = 0 if rules.facts.has_chance else min(8, int(rules.facts.typical_plies / 10))
        settings = {"epochs": 8.0, "held_out": 0.1, "opening": opening} | model_defaults(rules, model)
        if model in POLYNOMIALS:
            return settings | {"batch": 256, "loss": "squared"}
        return settings | ({"rate": 0.01, "decay": 1.0} if model == "patterns" else {"decay": 0.3})

    def __init__(self, rules: Rules, recipe: Recipe, folder: Path) -> None:
        super().__init__(rules, recipe, folder)
        if not recipe.sources:
            raise PlyforgeError("The method fit learns from games on record. Give a file of them with --from.")
        check_limits(recipe.settings, LIMITS)
        self.fitter = new_fitter(rules, recipe)
        self.buffer, self.starts = _read_examples(rules, recipe, self.fitter.model().evaluator().at_chance)
        if self.settings.get("start") == "material" and not rules.facts.has_chance:
            self._fit_slope()
        self.best = self.fitter.parameters.copy()
        self.best_loss = math.inf
        self.done = 0.0  # the share of the work
        self.checked = 0.0  # that share at the last look at the held-out games
        self.figures: dict[str, Any] = {}

    def _fit_slope(self) -> None:
        """The slope is the K of Texel's tuning. It is fitted once, to the starting weights, and then stays."""
        fitter = self.fitter
        assert isinstance(fitter, PolynomialFitter)
        outputs = fitter.outputs(self.buffer["states"][:SLOPE_SAMPLES])
        scores = (self.buffer["targets"][:SLOPE_SAMPLES] + 1) / 2
        scale = logistic_scale(outputs.astype(np.float64), scores)
        factor = min(max(0.5 / scale, 0.25), 4.0)  # a few games must not make nonsense of the unit
        fitter.slope *= factor
        fitter.parameters[:] *= factor

    def _keep_if_best(self, held_out: slice) -> None:
        """With nothing held out, the latest weights count as the best."""
        targets = self.buffer["targets"][held_out]
        loss = 0.0
        if len(targets):
            values = np.tanh(self.fitter.outputs(self.buffer["states"][held_out]))
            loss = float(np.mean((values - targets) ** 2))
            self.figures |= {"held_out_loss": loss, "kept_loss": min(loss, self.best_loss)}
        if loss <= self.best_loss:
            self.best[:] = self.fitter.parameters
            self.best_loss = loss
        self.checked = self.done

    def learn(self, budget: Budget) -> Generator[None, None, None]:
        settings = self.settings
        used = budget.at_most(len(self.starts) - 1, 0)
        split = self.starts[used - int(used * settings["held_out"])]
        if self.figures.get("games_used", used) != used:  # a larger budget: other games are held out now
            self.done = self.checked = 0.0
            self.best_loss = math.inf
        self.figures |= {"games_used": used, "positions": split}
        size = settings["batch"]
        batches = max(int(settings["epochs"] * split / size), LEAST_BATCHES)
        step = max(min(STEP_SAMPLES // size, batches // CHECKS), 1)
        while self.done < 1:
            rate = annealed(settings["rate"], max(self.done, budget.share(0)))
            squared_error = self.fitter.fit(self.buffer["states"], self.buffer["targets"], split, step, size, rate)
            self.figures["loss"] = squared_error / (step * size)
            self.done = min(self.done + step / batches, 1.0)
            if self.done - self.checked >= 1 / CHECKS or self.done == 1 or budget.seconds:
                self._keep_if_best(slice(split, self.starts[used]))
            self.games = int(used * self.done)
            yield

    def model(self) -> Model:
        latest = self.fitter.parameters.copy()
        self.fitter.parameters[:] = self.best
        model = self.fitter.model()
        self.fitter.parameters[:] = latest
        return model

    def metrics(self) -> dict[str, Any]:
        return dict(self.figures)

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        notes = {"done": self.done, "checked": self.checked, "best_loss": str(self.best_loss), "figures": self.figures}
        return self.fitter.state() | {"best": self.best}, notes

    def restore(self, tensors: Tensors, notes: dict[str, Any]) -> None:
        self.fitter.restore(tensors)
        self.best[:] = tensors["best"]
        self.best_loss = float(notes["best_loss"])
        self.done = notes["done"]
        self.checked = notes["checked"]
        self.figures = notes["figures"]
