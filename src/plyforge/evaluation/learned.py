"""What the networks share: tensors and settings, and the meaning of their output."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plyforge.evaluation.model import Model, Tensors
from plyforge.game.rules import Rules
from plyforge.jit import aligned_zeros


def quantised(values: np.ndarray, one: int) -> np.ndarray:
    whole = aligned_zeros(values.shape, np.int16)
    np.rint(values * np.float32(one), out=whole, casting="unsafe")
    return whole


def result_sizes(rules: Rules) -> dict[str, float]:
    """The settings that tie a network's output to the game's results, whatever a later sample finds."""
    return {"max_result": rules.facts.max_result, "typical_result": rules.facts.typical_result}


class Learned(Model):
    """tanh(output) estimates `target(result)`. With chance that is linear, and the value is in the game's units."""

    def __init__(self, rules: Rules, tensors: Tensors, settings: dict[str, Any]) -> None:
        super().__init__(rules)
        self._tensors = tensors
        self._settings = settings

    def tensors(self) -> Tensors:
        return self._tensors

    def settings(self) -> dict[str, Any]:
        return self._settings

    @property
    def bound(self) -> float:
        """If not 0, the value is bound * tanh(output)."""
        if self.rules.players > 2:
            return 1.0  # of a worth
        return float(self._settings["max_result"]) if self.rules.facts.has_chance else 0.0

    @property
    def is_graded(self) -> bool:
        """Whether wins come in different sizes."""
        return not math.isclose(self._settings["typical_result"], self._settings["max_result"])

    def known_scale(self) -> float | None:
        return None if self.is_graded or self.rules.facts.has_chance else 0.5

    def in_game_units(self, value: float) -> float:
        if self.rules.players > 2:
            return (1 + value) / 2
        most = self._settings["max_result"]
        typical = self._settings["typical_result"]
        return value if self.rules.facts.has_chance else most * math.tanh(value * typical / most)
