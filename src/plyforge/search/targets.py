"""Results and scores on the scale from -1 to 1, on which networks learn and `puct` averages."""

from __future__ import annotations

import math

from plyforge.game.rules import Rules
from plyforge.jit import Struct, inline
from plyforge.search.scores import DECISIVE, result_of

WIN_SHARE = 0.4  # where wins have sizes, the part of the target that the least of them earns


class TargetScale(Struct):
    """Maps a game's results and a search's scores to targets, which lie between -1 and 1."""

    linear: bool
    graded: bool
    max_result: float
    typical_result: float
    most: float

    def __init__(self, rules: Rules) -> None:
        self.linear = rules.facts.linear
        self.graded = rules.facts.graded
        self.max_result = rules.facts.max_result if rules.players <= 2 else 1.0  # of a worth
        self.most = math.inf if rules.players == 1 else 1.0  # alone, good play goes far beyond what was sampled
        self.typical_result = rules.facts.typical_result

    def of_result(self, result: float) -> float:
        if self.linear:
            return min(max(result / self.max_result, -self.most), self.most)
        if result == 0:
            return 0.0
        size = 1.0
        if self.graded:
            size = WIN_SHARE + (1 - WIN_SHARE) * math.tanh(abs(result) / self.typical_result)
        return math.copysign(size, result)

    @inline
    def of_score(self, score: float) -> float:
        """The score must be in the units of the model's output, unless it is decisive."""
        if self.linear:
            return self.of_result(score)
        if abs(score) >= DECISIVE:
            return self.of_result(result_of(score))
        return math.tanh(score)
