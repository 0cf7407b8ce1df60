"""The linear polynomial (Shannon, 1950; Samuel, 1959): a weight for each term."""

from __future__ import annotations

import math
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from plyforge.evaluation.evaluator import Evaluator
from plyforge.evaluation.model import Model, Tensors
from plyforge.evaluation.terms import Terms, sample_states, terms_of
from plyforge.game import hooks
from plyforge.game.position import Position
from plyforge.game.rules import Rules, State
from plyforge.jit import Float32s, Floats, entry, inline


@inline
def bounded_sum(total: float, bound: float) -> float:
    """With chance a sum is bent to stay within the greatest result, `bound`. Without, `bound` is 0."""
    return bound * (1 - 2 / (1 + math.exp(2 * total / bound))) if bound else total


def sum_bound(rules: Rules) -> float:
    """The `bound` for `bounded_sum`."""
    return rules.facts.max_result if rules.facts.has_chance else 0.0


class PolynomialEvaluator(Evaluator):
    terms: Terms
    weights: Floats  # a learner may change them between searches
    values: Float32s  # the terms of the last position
    bound: float

    @entry
    def evaluate(self, state: State) -> float:
        weights = self.weights
        values = self.values
        total = 0.0
        self.terms.write(state, values)
        for index in range(self.terms.count):
            total += weights[index] * values[index]
        return bounded_sum(total, self.bound)


class Polynomial(Model):
    """Values are in the units of the weights. `scale` is the value at which the odds are e to 1, if that is known."""

    kind = "polynomial"
    material_only: ClassVar[bool] = False

    def __init__(self, rules: Rules, weights: ArrayLike | None = None, scale: float | None = None) -> None:
        super().__init__(rules)
        self.terms = terms_of(rules, self.material_only)
        self._scale = scale
        self.weights = np.zeros(self.terms.count) if weights is None else np.array(weights, np.float64)
        if self.weights.shape != (self.terms.count,):
            raise ValueError(f"it needs {self.terms.count} weights")

    @classmethod
    def from_material(cls, rules: Rules, scale: float | None = None) -> Self:
        """The polynomial that agrees with the game's `material_balance`, or all zeros if it has none."""
        model = cls(rules, scale=scale)
        if rules.has(hooks.MATERIAL_BALANCE):
            states = sample_states(rules)
            material = list(model.terms.material)
            balances = [rules.material(rules.record(state.tobytes())) for state in states]
            model.weights[material] = np.linalg.lstsq(model.terms.sample[:, material], balances)[0].round(4)
        return model

    @classmethod
    def restore(cls, rules: Rules, tensors: Tensors, settings: dict[str, Any]) -> Self:
        """Weights go by name, so the game may gain terms, or reorder them."""
        model = cls(rules, scale=settings["scale"] and float(settings["scale"]))
        for name, weight in zip(settings["terms"], tensors["weights"].tolist(), strict=True):
            if name not in model.terms.names:
                raise ValueError(f"the game no longer has the term {name!r}")
            model.weights[model.terms.names.index(name)] = weight
        return model

    def tensors(self) -> Tensors:
        return {"weights": self.weights}

    def settings(self) -> dict[str, Any]:
        return {"terms": list(self.terms.names), "scale": self._scale}

    @property
    def weight_of(self) -> dict[str, float]:
        return dict(zip(self.terms.names, self.weights.tolist(), strict=True))

    def known_scale(self) -> float | None:
        return None if self.rules.facts.has_chance else self._scale

    def evaluator(self) -> Evaluator:
        terms = self.terms
        evaluator: Any = PolynomialEvaluator(
            rules=self.rules,
            at_chance=terms.at_chance,
            terms=terms,
            weights=self.weights,
            values=np.zeros(terms.count, np.float32),
            bound=sum_bound(self.rules),
        )
        evaluator.compute = evaluator.evaluate
        return evaluator

    def explain(self, position: Position) -> dict[str, float]:
        """The shares add up to `value_of`. With chance, `(bound)` is what keeps the sum within the greatest result."""
        weights = self.weight_of
        shares = {name: weights[name] * value + 0.0 for name, value in self.terms.of(position).items() if weights[name]}
        if self.rules.facts.has_chance:
            shares["(bound)"] = self.value_of(position) - sum(shares.values())
        return shares


class MaterialPolynomial(Polynomial):
    kind = "material"
    material_only = True
