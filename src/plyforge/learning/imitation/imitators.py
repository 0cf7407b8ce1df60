"""An imitator learns one kind of model from the choices. Signature tables have theirs in `tables`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from plyforge.evaluation.blend import Blend
from plyforge.evaluation.model import Model, Tensors
from plyforge.evaluation.polynomial import Polynomial
from plyforge.evaluation.terms import terms_of
from plyforge.game.rules import Rules
from plyforge.jit import Words, program_of
from plyforge.learning.fitting.linear import PolynomialFitter
from plyforge.learning.imitation.choices import Choices
from plyforge.learning.imitation.comparison import ComparisonTrainer, Correlator, correlation
from plyforge.learning.learner import Recipe
from plyforge.learning.trainable import has_fixed_material, new_fitter


class Imitator(ABC):
    """It learns in stages, each of so many passes over the shards."""

    passes: list[float]
    trainer: ComparisonTrainer

    def __init__(self, rules: Rules, recipe: Recipe) -> None:
        self.rules = rules
        self.recipe = recipe
        self.settings = recipe.settings
        self.fixed_material = has_fixed_material(rules)
        self.by_counts = recipe.settings.get("rule") == "counts"
        self.at_chance = terms_of(rules).at_chance
        self.passes = [1.0 if self.by_counts else self.settings["epochs"]]
        program_of(ComparisonTrainer)

    def begin(self, stage: int, sample: Words) -> None:  # noqa: B027
        """A stage begins. `sample` holds some of the leaves."""

    def learn_from(self, choices: Choices, batch: int, rate_factor: float) -> None:
        self.trainer.descend(choices, batch, self.settings["rate"], rate_factor)

    @abstractmethod
    def model(self, sample: Words) -> Model:
        """`sample` is empty until something has been learned."""

    def factor(self, outputs: np.ndarray) -> float:
        """The factor that gives the outputs the deviation `spread`, or their weight against material if less."""
        unit = 1.0 if self.fixed_material else self.rules.facts.typical_result
        deviation = float(outputs.std()) if len(outputs) else 0.0
        factor = self.settings["spread"] * unit / deviation if deviation > 1e-9 else 0.0
        weight = self.trainer.material_weight if self.fixed_material and not self.by_counts else 0.0
        return min(factor, 1 / weight) if weight > 0 else factor

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        return self.trainer.fitter.state(), {"material_weight": self.trainer.material_weight}

    def restore(self, tensors: Tensors, notes: dict[str, Any]) -> None:
        self.trainer.fitter.restore(tensors)
        self.trainer.material_weight = notes["material_weight"]


class PolynomialImitator(Imitator):
    def __init__(self, rules: Rules, recipe: Recipe) -> None:
        super().__init__(rules, recipe)
        self.start = Polynomial.from_material(rules) if self.fixed_material else Polynomial(rules)
        self.fitter = PolynomialFitter(Polynomial(rules), 1.0, self.settings["decay"], recipe.seed)
        self.fitter.gains[list(self.start.terms.material) if self.fixed_material else []] = 0
        self.trainer = ComparisonTrainer(self.fitter)
        self.correlator = Correlator(rules)
        if self.by_counts:
            program_of(Correlator)

    def learn_from(self, choices: Choices, batch: int, rate_factor: float) -> None:
        if self.by_counts:
            self.correlator.count(choices)
        else:
            super().learn_from(choices, batch, rate_factor)

    def model(self, sample: Words) -> Model:
        learned = correlation(*self.correlator.counts) if self.by_counts else self.fitter.model().weights
        learned = learned * (self.fitter.gains != 0)
        factor = self.factor(np.einsum("ij,j", self.start.terms.table(sample), learned))
        return Polynomial(self.rules, self.start.weights + factor * learned)

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        tensors, notes = super().state()
        return tensors | {"counts": self.correlator.counts}, notes

    def restore(self, tensors: Tensors, notes: dict[str, Any]) -> None:
        super().restore(tensors, notes)
        self.correlator.counts[:] = tensors["counts"]


class NetworkImitator(Imitator):
    def __init__(self, rules: Rules, recipe: Recipe) -> None:
        super().__init__(rules, recipe)
        self.trainer = ComparisonTrainer(new_fitter(rules, recipe))
        self.at_chance = self.trainer.fitter.model().evaluator().at_chance

    def model(self, sample: Words) -> Model:
        fitter = self.trainer.fitter
        return Blend(fitter.model(), self.factor(fitter.outputs(sample)), self.fixed_material)
