"""A model is knowledge about positions, which threads share and a file keeps. Each thread has its own evaluator."""

from __future__ import annotations

import functools
import hashlib
import json
import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from plyforge.evaluation.calibration import fitted_scale
from plyforge.evaluation.evaluator import Evaluator
from plyforge.game.position import Position
from plyforge.game.rules import Rules

Tensors: TypeAlias = dict[str, NDArray[Any]]


class Model(ABC):
    """With chance, values are expected results. Without, they are in any unit that grows with the advantage."""

    kind: ClassVar[str]
    has_policy: ClassVar[bool] = False  # whether its evaluator gives priors for moves

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.recipe: dict[str, Any] = {}  # how it was learned
        self.advice: dict[str, Any] = {}  # keys for `best`, which play has shown to suit it

    @abstractmethod
    def evaluator(self) -> Evaluator: ...

    def tensors(self) -> Tensors:
        """The arrays that a file keeps."""
        return {}

    def settings(self) -> dict[str, Any]:
        """What `restore` needs besides the tensors, as JSON."""
        return {}

    @classmethod
    def restore(cls, rules: Rules, tensors: Tensors, settings: dict[str, Any]) -> Self:
        """Rebuild a stored model. Raise ValueError or KeyError if its parts do not fit together, or fit no longer."""
        return cls(rules)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.restore, (self.rules, self.tensors(), self.settings()), {"advice": self.advice}

    @functools.cached_property
    def fingerprint(self) -> str:
        """A digest that differs between models that give different values."""
        digest = hashlib.blake2b(json.dumps([self.rules.name, self.kind, self.settings()]).encode(), digest_size=12)
        for _, tensor in sorted(self.tensors().items()):
            digest.update(tensor.tobytes())
        return digest.hexdigest()

    def known_scale(self) -> float | None:
        """The `scale`, if it need not be measured."""
        return None

    @functools.cached_property
    def scale(self) -> float:
        """The value at which the odds of winning are e to 1."""
        if self.rules.players != 2:  # values are results or shares as they stand
            return 1.0
        return self.known_scale() or fitted_scale(self.rules, self.fingerprint, self.evaluator)

    def win_chance(self, value: float) -> float:
        """The expected score, a draw counting half."""
        return 0.5 + 0.5 * math.tanh(value / self.scale / 2) if value else 0.5

    def in_game_units(self, value: float) -> float:
        """Convert a value to the units of the game's `result`."""
        return value

    def value_of(self, position: Position) -> float:
        """The value of one position. To judge many, keep an `evaluator`."""
        evaluator = self.evaluator()
        return evaluator.compute(evaluator, self.rules.record(position.state))

    def priors_in(self, position: Position) -> list[float] | None:
        """At a decision, the policy's share for each of `codes`; None if the model has no policy."""
        if not self.has_policy:
            return None
        evaluator = self.evaluator()
        state = self.rules.record(position.state)
        logits = np.zeros(len(position.codes), np.float32)
        evaluator.compute(evaluator, state)
        evaluator.write_logits(evaluator, state, np.array(position.codes, np.int64), len(logits), logits)
        odds = np.exp(logits - logits.max())
        return [float(share) for share in odds / odds.sum()]

    def explain(self, position: Position) -> dict[str, float] | None:
        """Each term's share of the value, if the value is such a sum."""
        return None
