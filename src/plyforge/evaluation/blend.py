"""The game's material plus a multiple of a learned judgement.

What is learned from the moves on record only ranks the moves of one position, and sees few lopsided ones. So, as in
Samuel's program, material stays outside it and keeps the last word.
"""

from __future__ import annotations

from typing import Any, Self

from plyforge.evaluation.evaluator import Evaluator
from plyforge.evaluation.model import Model, Tensors
from plyforge.evaluation.nested import inner_settings, inner_tensors, restore_inner
from plyforge.evaluation.polynomial import bounded_sum, sum_bound
from plyforge.game import hooks
from plyforge.game.position import Position
from plyforge.game.rules import Rules, State
from plyforge.jit import entry


class BlendEvaluator(Evaluator):
    inner: Evaluator
    factor: float
    with_material: bool
    bound: float

    @entry
    def evaluate(self, state: State) -> float:
        material = self.rules.material(state) if self.with_material else 0.0
        return bounded_sum(material + self.factor * self.inner.value(state), self.bound)


class Blend(Model):
    kind = "blend"

    def __init__(self, inner: Model, factor: float, with_material: bool) -> None:
        super().__init__(inner.rules)
        self.inner = inner
        self.factor = factor
        self.with_material = with_material

    @classmethod
    def restore(cls, rules: Rules, tensors: Tensors, settings: dict[str, Any]) -> Self:
        if settings["with_material"] and not rules.has(hooks.MATERIAL_BALANCE):
            raise ValueError("the game no longer has `material_balance`")
        inner = restore_inner(rules, tensors, settings["inner"])
        return cls(inner, float(settings["factor"]), bool(settings["with_material"]))

    def tensors(self) -> Tensors:
        return inner_tensors(self.inner)

    def settings(self) -> dict[str, Any]:
        return {"inner": inner_settings(self.inner), "factor": self.factor, "with_material": self.with_material}

    def evaluator(self) -> Evaluator:
        inner: Any = self.inner.evaluator()
        inner.bound = 0  # with chance it is the sum that must stay within the results
        evaluator: Any = BlendEvaluator(
            rules=self.rules,
            at_chance=inner.at_chance,
            inner=inner,
            factor=self.factor,
            with_material=self.with_material,
            bound=sum_bound(self.rules),
        )
        evaluator.compute = evaluator.evaluate
        return evaluator

    def explain(self, position: Position) -> dict[str, float] | None:
        if not self.with_material:
            return None
        material = self.rules.material(self.rules.record(position.state))
        return {"material": material, self.inner.kind: self.value_of(position) - material}
