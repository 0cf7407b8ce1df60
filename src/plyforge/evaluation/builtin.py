"""The evaluators that need no learning."""

from __future__ import annotations

import functools
import hashlib
import itertools
import math
import random
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from plyforge.errors import PlyforgeError
from plyforge.evaluation.evaluator import Evaluator
from plyforge.evaluation.model import Model
from plyforge.game import hooks
from plyforge.game.contract import Hook
from plyforge.game.facts import random_game
from plyforge.game.rules import Rules, State
from plyforge.game.turns import CHANCE
from plyforge.jit import Floats, entry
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
    values: list[str] = []
    began = 0
    for ply in range(PROBE_PLIES):
        moves = sorted(rules.legal(state))
        if not moves or rules.drawn(state) or ply - began >= min(LONGEST_PROBE, rules.max_plies):
            state = rules.start
            began = ply
            continue
        if rules.turn_of(state) != CHANCE:
            numbers = (
                rules.for_each_player(hook, state) if hook.is_for_all(rules.game) else [rules.routine(hook)(state)]
            )
            values += (f"{number * PROBE_SCALE:z.0f}" for number in numbers)
        state = rules.child(state, moves[derive_seed(ply) % len(moves)])
    return hashlib.blake2b(" ".join(values).encode(), digest_size=12).hexdigest()


@functools.lru_cache(maxsize=16)
def _usual_lead(rules: Rules) -> float:
    """How far apart the estimates of three or more players usually lie."""
    lines = (random_game(rules, random.Random(seed)) for seed in itertools.count())
    states = itertools.islice(itertools.chain.from_iterable(lines), PROBE_PLIES)
    decisions = [state for state, moves in states if moves and rules.turn_of(state) != CHANCE]
    leads = [float(np.ptp(rules.for_each_player(hooks.EVALUATE, state))) for state in decisions]
    return float(np.mean(leads or [0])) or 1.0


class _GameMethod(Evaluator):
    method: Callable[[State], float]
    slope: float  # of the softmax that turns the estimates of three or more into shares; 0 for no estimates
    worths: Floats

    @entry
    def ask_for_all(self, state: State, out: Floats) -> None:
        players = self.rules.players
        for seat in range(players):
            out[seat] = 0.0
        if self.slope:
            self.rules.estimates(state, out)
        greatest = out[0]
        for seat in range(players):
            greatest = max(greatest, out[seat])
        total = 0.0
        for seat in range(players):
            out[seat] = math.exp((out[seat] - greatest) * self.slope)
            total += out[seat]
        for seat in range(players):
            out[seat] = 2 * out[seat] / total - 1

    @entry
    def ask_for_viewer(self, state: State) -> float:
        self.ask_for_all(state, self.worths)
        return self.worths[self.rules.viewer(state)]

    def for_all(self, slope: float) -> Evaluator:
        self.slope = slope
        self.worths = np.zeros(self.rules.players)
        self.compute = self.ask_for_viewer  # type: ignore[assignment]
        self.compute_all = self.ask_for_all  # type: ignore[assignment]
        return self

    @entry
    def ask(self, state: State) -> float:
        return self.method(state)

    @entry
    def zero(self, state: State) -> float:
        return 0.0


class Zero(Model):
    kind = "zero"

    def evaluator(self) -> Evaluator:
        rules = self.rules
        evaluator: Any = _GameMethod(rules=rules, at_chance=True, method=rules.result)
        # Alone, to know nothing is to expect no more than the score so far.
        evaluator.compute = evaluator.ask if rules.facts.has_running_score else evaluator.zero
        return evaluator.for_all(0.0) if rules.players > 2 else evaluator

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
        return evaluator.for_all(1 / (self.known_scale() or _usual_lead(rules))) if rules.players > 2 else evaluator

    def settings(self) -> dict[str, Any]:
        return {"opinions": _opinions(self.rules, self.hook)}

    def known_scale(self) -> float | None:
        return hooks.EVALUATION_SCALE.of(self.rules.game)


class Material(HandWritten):
    kind = "material"
    hook = hooks.MATERIAL_BALANCE

    def __init__(self, rules: Rules) -> None:
        rules.require_two("eval=material", "Write `evaluate`, and use eval=builtin.")
        super().__init__(rules)


UNLEARNED: dict[str, type[Model]] = {"builtin": HandWritten, "material": Material, "zero": Zero}
