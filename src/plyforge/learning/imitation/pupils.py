"""What learns from the choices: a polynomial or a network. `tables` has the third kind."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from plyforge.core.rules import Rules
from plyforge.evaluation.blend import Blend
from plyforge.evaluation.model import Model, Tensors
from plyforge.evaluation.polynomial import Polynomial
from plyforge.evaluation.terms import terms_of
from plyforge.jit import Words, program_of
from plyforge.learning.imitation.choices import Choices
from plyforge.learning.imitation.teachers import Comparer, Correlator, correlation
from plyforge.learning.learner import Recipe
from plyforge.learning.linear_fitting import PolynomialFitter
from plyforge.learning.trainable import has_fixed_material, new_fitter


class Pupil(ABC):
    """It learns in stages, each of so many passes over the lessons."""

    passes: list[float]
    comparer: Comparer

    def __init__(self, rules: Rules, recipe: Recipe) -> None:
        self.rules, self.recipe, self.settings = rules, recipe, recipe.settings
        self.anchored, self.counts = has_fixed_material(rules), recipe.settings.get("rule") == "counts"
        self.at_chance = terms_of(rules).at_chance
        self.passes = [1.0 if self.counts else self.settings["epochs"]]
        program_of(Comparer)

    def begin(self, stage: int, sample: Words) -> None:  # noqa: B027
        pass

    def study(self, choices: Choices, batch: int, pace: float) -> None:
        self.comparer.descend(choices, batch, self.settings["rate"], pace)

    @abstractmethod
    def model(self, sample: Words) -> Model:
        """`sample` is empty until something has been learned."""

    def factor(self, outputs: np.ndarray) -> float:
        """What gives the outputs the deviation `spread`, or their learned weight against material if that is less."""
        unit = 1.0 if self.anchored else self.rules.facts.typical_result
        deviation = float(outputs.std()) if len(outputs) else 0.0
        factor = self.settings["spread"] * unit / deviation if deviation > 1e-9 else 0.0
        weight = self.comparer.material_weight if self.anchored and not self.counts else 0.0
        return min(factor, 1 / weight) if weight > 0 else factor

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        return self.comparer.fitter.state(), {"material_weight": self.comparer.material_weight}

    def restore(self, tensors: Tensors, notes: dict[str, Any]) -> None:
        self.comparer.fitter.restore(tensors)
        self.comparer.material_weight = notes["material_weight"]


class PolynomialPupil(Pupil):
    def __init__(self, rules: Rules, recipe: Recipe) -> None:
        super().__init__(rules, recipe)
        self.start = Polynomial.from_material(rules) if self.anchored else Polynomial(rules)
        self.fitter = PolynomialFitter(Polynomial(rules), 1.0, self.settings["decay"], recipe.seed)
        self.fitter.gains[list(self.start.terms.material) if self.anchored else []] = 0
        self.comparer, self.correlator = Comparer(self.fitter), Correlator(rules)
        if self.counts:
            program_of(Correlator)

    def study(self, choices: Choices, batch: int, pace: float) -> None:
        if self.counts:
            self.correlator.count(choices)
        else:
            super().study(choices, batch, pace)

    def model(self, sample: Words) -> Model:
        learned = correlation(*self.correlator.counts) if self.counts else self.fitter.model().weights
        learned = learned * (self.fitter.gains != 0)
        factor = self.factor(np.einsum("ij,j", self.start.terms.table(sample), learned))
        return Polynomial(self.rules, self.start.weights + factor * learned)

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        tensors, notes = super().state()
        return tensors | {"counts": self.correlator.counts}, notes

    def restore(self, tensors: Tensors, notes: dict[str, Any]) -> None:
        super().restore(tensors, notes)
        self.correlator.counts[:] = tensors["counts"]


class NetworkPupil(Pupil):
    def __init__(self, rules: Rules, recipe: Recipe) -> None:
        super().__init__(rules, recipe)
        self.comparer = Comparer(new_fitter(rules, recipe))
        self.at_chance = self.comparer.fitter.model().evaluator().at_chance

    def model(self, sample: Words) -> Model:
        fitter = self.comparer.fitter
        return Blend(fitter.model(), self.factor(fitter.outputs(sample)), self.anchored)
