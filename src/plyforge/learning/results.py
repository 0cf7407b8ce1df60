"""The method fit: regression from positions on record to their games' results, as in Texel's tuning and Logistello.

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

from plyforge.core.chance import derive_seed
from plyforge.core.errors import PlyforgeError
from plyforge.core.game import CHANCE
from plyforge.core.rules import Rules
from plyforge.evaluation import load_model
from plyforge.evaluation.calibration import logistic_scale
from plyforge.evaluation.model import Model, Tensors
from plyforge.evaluation.shapes import has_board
from plyforge.games.record_files import readable
from plyforge.jit import Words, entry
from plyforge.learning.learner import Budget, Learner, Recipe
from plyforge.learning.linear_fitting import PolynomialFitter
from plyforge.learning.selfplay.harvest import Harvest
from plyforge.learning.selfplay.method import LAST_RATE
from plyforge.learning.temporal.methods import TD
from plyforge.learning.temporal.players import LeafStudent
from plyforge.learning.trainable import MODELS, POLYNOMIALS, model_defaults, new_fitter
from plyforge.records.record import Record
from plyforge.settings import check_limits

MOST_BYTES = 1 << 30  # of positions
CHECKS = 40  # looks at the held-out games, about
LEAST_BATCHES = 2000  # so that a small file moves the weights too
STEP_SAMPLES = 100_000  # at most, between looks at the budget
LIMITS = {"epochs": (0.01, 10**4), "held_out": (0, 0.9), "opening": (0, 1000)}

log = logging.getLogger("plyforge")


class _Gatherer(LeafStudent):
    @entry
    def gather(self, states: Words, count: int, result: float) -> None:
        """Keep the quiet end of each position, unless the game is over there."""
        harvest = self.harvest
        for index in range(count):
            self.start_from(self.rules.at(states, index))
            self.search_from(0, 0)
            leaf = self.follow_line()
            if not self.is_over(leaf):
                harvest.label(harvest.keep(self.state(leaf)), harvest.target_of(result))


def _finished_games(rules: Rules, sources: tuple[Path, ...]) -> Iterator[tuple[Record, float]]:
    for record in readable(rules, sources):
        if (result := record.end.result if record.result is None else record.result) is not None:
            yield record, result


def _examples(rules: Rules, recipe: Recipe, at_chance: bool) -> tuple[Words, np.ndarray, np.ndarray]:
    """States, targets, and where each game's end. The games are shuffled, so that any part of them is a fair sample."""
    harvest, games, size = Harvest(rules, 0, 0.0, 0.0), [], 0
    gatherer = _Gatherer(harvest, load_model(rules), {"depth": 0})
    turns = (0, 1, CHANCE) if at_chance else (0, 1)
    for record, result in _finished_games(rules, recipe.sources):
        line = record.end.line()
        line = line[min(recipe.settings["opening"], len(line) // 2) :]
        if chosen := [position.state for position in line if position.turn in turns]:
            states = np.frombuffer(bytearray(b"".join(chosen)), np.uint64)
            with gatherer.limits.running():
                gatherer.gather(states, len(chosen), result)
            if len((batch := harvest.take(0)).targets):
                games.append(batch)
                if (size := size + batch.states.nbytes) > MOST_BYTES:
                    log.warning("Only the first %d games fit in memory, so the rest are left out.", len(games))
                    break
    if not games:
        raise PlyforgeError(
            f"No game of {rules.name} with a result was found in {', '.join(map(str, recipe.sources))}. "
            "Give a file of finished games; `plyforge records` says what a file holds."
        )
    games = [games[index] for index in np.random.default_rng(derive_seed("games", recipe.seed)).permutation(len(games))]
    ends = np.cumsum([0] + [len(game.targets) for game in games])
    states = np.concatenate([*(game.states for game in games), rules.new_states(8)])
    return states, np.concatenate([game.targets for game in games]), ends


class FitToResults(Learner):
    """A budget of games says how many of those on record to use. `games` rises to that number as the work is done."""

    models: ClassVar[tuple[str, ...]] = MODELS
    takes_records = True
    default_minutes = None

    @classmethod
    def default_model(cls, rules: Rules) -> str:
        model = TD.default_model(rules)
        if model != "network":
            return model
        return "patterns" if has_board(rules) and not rules.has("write_terms") else "polynomial"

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
        self.states, self.targets, self.ends = _examples(rules, recipe, self.fitter.model().evaluator().at_chance)
        if recipe.settings.get("start") == "material" and not rules.facts.has_chance:
            self._fit_slope()
        self.best, self.best_loss = self.fitter.parameters.copy(), math.inf
        self.done = self.checked = 0.0  # the share of the work, now and at the last look at the held-out games
        self.figures: dict[str, Any] = {}

    def _fit_slope(self) -> None:
        """Texel's K: it is fitted once, to the starting weights, and then stays."""
        fitter = self.fitter
        assert isinstance(fitter, PolynomialFitter)
        count = min(len(self.targets), 500_000)
        scale = logistic_scale(self._outputs(0, count).astype(np.float64), (self.targets[:count] + 1) / 2)
        factor = min(max(0.5 / scale, 0.25), 4.0)  # a few games must not make nonsense of the unit
        fitter.slope, fitter.parameters[:] = fitter.slope * factor, fitter.parameters * factor

    def _outputs(self, first: int, last: int) -> np.ndarray:
        outputs = np.zeros(last - first, np.float32)
        self.fitter.write_outputs(self.states[first:], last - first, outputs)
        return outputs

    def _check(self, first: int, last: int) -> None:
        """Keep the weights if they are the best so far. With nothing held out, the latest are."""
        loss = (
            float(np.mean((np.tanh(self._outputs(first, last)) - self.targets[first:last]) ** 2)) if last > first else 0
        )
        if loss <= self.best_loss:
            self.best[:], self.best_loss = self.fitter.parameters, loss
        self.checked = self.done
        self.figures |= {"held_out_loss": loss, "kept_loss": self.best_loss} if last > first else {}

    def learn(self, budget: Budget) -> Generator[None, None, None]:
        settings, used = self.recipe.settings, min(budget.games or len(self.ends), len(self.ends) - 1)
        held = int(used * settings["held_out"])
        split, last, batch = int(self.ends[used - held]), int(self.ends[used]), settings["batch"]
        if self.figures.get("games_used", used) != used:  # a larger budget: other games are held out now
            self.done, self.checked, self.best_loss = 0.0, 0.0, math.inf
        self.figures |= {"games_used": used, "positions": split}
        batches = max(int(settings["epochs"] * split / batch), LEAST_BATCHES)
        step = max(min(STEP_SAMPLES // batch, batches // CHECKS), 1)
        while self.done < 1:
            rate = settings["rate"] * (1 - (1 - LAST_RATE) * max(self.done, budget.share(0)))
            self.figures["loss"] = self.fitter.fit(self.states, self.targets, split, step, batch, rate) / (step * batch)
            self.done = min(self.done + step / batches, 1.0)
            if self.done - self.checked >= 1 / CHECKS or self.done == 1 or budget.seconds:
                self._check(split, last)
            self.games = used if self.done == 1 else int(used * self.done)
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
        self.best[:], self.best_loss = tensors["best"], float(notes["best_loss"])
        self.done, self.checked, self.figures = notes["done"], notes["checked"], notes["figures"]
