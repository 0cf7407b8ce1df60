"""A model is knowledge that threads share. An evaluator applies it, and belongs to one thread."""

from __future__ import annotations

import functools
import hashlib
import json
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Self, TypeAlias

from numpy.typing import NDArray

from plyforge.core.position import Position
from plyforge.core.rules import Rules, State
from plyforge.jit import Struct, inline

Tensors: TypeAlias = dict[str, NDArray[Any]]


class Evaluator(Struct):
    """A subclass sets `compute` to one of its entries.

    It may keep what it worked out for the last position, and update that. Since it finds the changes itself,
    searches need not tell it about moves, and best-first searches gain as much as depth-first ones.
    """

    compute: Callable[[Evaluator, State], float]
    rules: Rules
    at_chance: bool  # whether it can judge a chance node; if not, searches look past the dice

    @inline
    def value(self, state: State) -> float:
        """Of an unfinished position, for `rules.viewer(state)`."""
        return self.compute(self, state)


class Model(ABC):
    """With chance, values are expected results. Without, they are in any unit that grows with the advantage."""

    kind: ClassVar[str]

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.recipe: dict[str, Any] = {}  # how it was learned

    @abstractmethod
    def evaluator(self) -> Evaluator: ...

    def tensors(self) -> Tensors:
        return {}

    def settings(self) -> dict[str, Any]:
        """What `restore` needs besides the tensors, as JSON."""
        return {}

    @classmethod
    def restore(cls, rules: Rules, tensors: Tensors, settings: dict[str, Any]) -> Self:
        """Raises ValueError or KeyError for parts that do not fit together, or do not fit the game."""
        return cls(rules)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.restore, (self.rules, self.tensors(), self.settings())

    @functools.cached_property
    def fingerprint(self) -> str:
        """Differs between models that give different values."""
        digest = hashlib.blake2b(json.dumps([self.rules.name, self.kind, self.settings()]).encode(), digest_size=12)
        for _, tensor in sorted(self.tensors().items()):
            digest.update(tensor.tobytes())
        return digest.hexdigest()

    def known_scale(self) -> float | None:
        return None

    @functools.cached_property
    def scale(self) -> float:
        """The value at which the odds of winning are e to 1."""
        from plyforge.evaluation.calibration import fitted_scale

        return self.known_scale() or fitted_scale(self)

    def win_chance(self, value: float) -> float:
        """The expected score, a draw counting half."""
        return 0.5 + 0.5 * math.tanh(value / self.scale / 2) if value else 0.5

    def in_game_units(self, value: float) -> float:
        return value

    def value_of(self, position: Position) -> float:
        """For one look at a position. To judge many, keep an `evaluator`."""
        evaluator = self.evaluator()
        return evaluator.compute(evaluator, self.rules.record(position.state))

    def explain(self, position: Position) -> dict[str, float] | None:
        """Each term's share of the value, if the value is such a sum."""
        return None
