"""The evaluators that need no learning."""

from __future__ import annotations

import functools
import hashlib
import math
from collections.abc import Callable
from typing import Any, ClassVar

from plyforge.errors import PlyforgeError
from plyforge.evaluation.evaluator import Evaluator
from plyforge.evaluation.model import Model
from plyforge.game import hooks
from plyforge.game.contract import Hook
from plyforge.game.facts import turn_of
from plyforge.game.game import CHANCE
from plyforge.game.rules import Rules, State
from plyforge.jit import entry
from plyforge.jit.random_numbers import derive_seed

PROBE_PLIES = 1500
LONGEST_PROBE = 250
PROBE_SCALE = 1000 * math.pi  # irrational, so that round values do not lie on the edge between two whole numbers


@functools.lru_cache(maxsize=16)
def _opinions(rules: Rules, hook: Hook) -> str:
    """A digest of the method's values along fixed games. Rote memories and matches store it, so it must never change.

    Unlike a digest of the code, it outlasts a new Python, a new Plyforge and a rewrite that keeps the values.
    """
    state: Any = rules.start
    values = []
    began = 0
    for ply in range(PROBE_PLIES):
        moves = sorted(rules.legal(state))
        if not moves or rules.drawn(state) or ply - began >= min(LONGEST_PROBE, rules.max_plies):
            state = rules.start
            began = ply
            continue
        if turn_of(state) != CHANCE:
            values.append(f"{rules.routine(hook)(state) * PROBE_SCALE:z.0f}")
        state = rules.child(state, moves[derive_seed(ply) % len(moves)])
    return hashlib.blake2b(" ".join(values).encode(), digest_size=12).hexdigest()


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
    hook = hooks.EVALUATE

    def __init__(self, rules: Rules) -> None:
        if not rules.has(self.hook):
            raise PlyforgeError(
                f"eval={self.kind} needs a method `{self.hook.name}`, which {rules.name} lacks. "
                "Write one, use eval=zero, or train a model and give its folder."
            )
        super().__init__(rules)

    def evaluator(self) -> Evaluator:
        rules = self.rules
        evaluator: Any = _GameMethod(
            rules=rules, method=rules.routine(self.hook), at_chance=rules.has(hooks.NEXT_MOVER)
        )
        evaluator.compute = evaluator.ask
        return evaluator

    def settings(self) -> dict[str, Any]:
        return {"opinions": _opinions(self.rules, self.hook)}

    def known_scale(self) -> float | None:
        return hooks.EVALUATION_SCALE.of(self.rules.game)


class Material(HandWritten):
    kind = "material"
    hook = hooks.MATERIAL_BALANCE


UNLEARNED: dict[str, type[Model]] = {"builtin": HandWritten, "material": Material, "zero": Zero}
