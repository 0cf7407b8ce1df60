"""The evaluators that need no learning."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

from plyforge.core.errors import PlyforgeError
from plyforge.core.native import entry
from plyforge.core.rules import Rules, State
from plyforge.evaluation.model import Evaluator, Model


class _GameMethod(Evaluator):
    method: Callable[[State], float]

    @entry
    def ask(self, state: State) -> float:
        return self.method(state)

    @entry
    def zero(self, state: State) -> float:
        return 0.0


class Zero(Model):
    kind = "zero"

    def evaluator(self) -> Evaluator:
        evaluator: Any = _GameMethod(rules=self.rules, at_chance=True)
        evaluator.compute = evaluator.zero
        return evaluator

    def known_scale(self) -> float | None:
        return 1.0


class HandWritten(Model):
    kind: ClassVar[str] = "builtin"
    method, routine = "evaluate", "evaluate"

    def __init__(self, rules: Rules) -> None:
        if not rules.has(self.method):
            raise PlyforgeError(
                f"eval={self.kind} needs a method `{self.method}`, which {rules.name} lacks. "
                "Write one, use eval=zero, or train a model and give its folder."
            )
        super().__init__(rules)

    def evaluator(self) -> Evaluator:
        rules = self.rules
        evaluator: Any = _GameMethod(
            rules=rules, method=getattr(rules, self.routine), at_chance=rules.has("next_mover")
        )
        evaluator.compute = evaluator.ask
        return evaluator

    def settings(self) -> dict[str, Any]:
        return {"code": self.rules.method_digest(self.method)}

    def known_scale(self) -> float | None:
        return getattr(self.rules.game, "evaluation_scale", None)


class Material(HandWritten):
    kind = "material"
    method, routine = "material_balance", "material"
