"""The methods td, tdleaf and treestrap. They share self-play's workers, ring of positions and fitters."""

from __future__ import annotations

import math
from collections.abc import Generator
from pathlib import Path
from typing import Any, ClassVar

from plyforge.core.rules import Rules
from plyforge.learning.learner import Budget, Recipe
from plyforge.learning.selfplay.method import RING_BYTES, SelfPlay
from plyforge.learning.temporal.players import LeafStudent, PositionStudent, Student, TreeStudent
from plyforge.learning.temporal.sparring import Sparring
from plyforge.learning.trainable import POLYNOMIALS, model_defaults
from plyforge.players.player import player
from plyforge.settings import check_limits

DEEPEST = 12
FEW_MOVES, MANY_MOVES = 20, 200  # in a typical position; with more, the default depth is less
ITSELF = "self"


class TD(SelfPlay):
    student: ClassVar[type[Student]] = PositionStudent

    @classmethod
    def default_model(cls, rules: Rules) -> str:
        if rules.facts.has_chance:
            return "network"
        if rules.has_quiescence and rules.has("write_terms"):
            return "polynomial"
        return "patterns" if hasattr(rules.game, "pattern_shapes") else "network"

    @classmethod
    def default_depth(cls, rules: Rules) -> int:
        return 1

    @classmethod
    def defaults(cls, rules: Rules, model: str) -> dict[str, Any]:
        facts, few_weights = rules.facts, model in POLYNOMIALS
        settings: dict[str, Any] = {"depth": cls.default_depth(rules), "quiescence": True, "trace": 0.7}
        settings["exploration"] = 0.03 if facts.has_chance else 0.02 if rules.has_quiescence else 0.1
        settings["opening"] = 0 if facts.has_chance else min(8, int(facts.typical_plies / 2))
        settings["ring"] = min(50_000 if few_weights else 200_000, RING_BYTES // rules.size)
        return settings | {"reuse": 2.0} | model_defaults(rules, model)

    def style(self) -> tuple[Any, Any]:
        check_limits(self.settings, {"depth": (1, DEEPEST)})
        return self.student, dict(self.settings)


class TDLeaf(TD):
    student = LeafStudent

    @classmethod
    def default_depth(cls, rules: Rules) -> int:
        return 1 if rules.facts.has_chance or rules.facts.typical_moves > MANY_MOVES else 2

    @classmethod
    def defaults(cls, rules: Rules, model: str) -> dict[str, Any]:
        return super().defaults(rules, model) | {"opponent": ITSELF, "reuse": 4.0}

    def __init__(self, rules: Rules, recipe: Recipe, folder: Path) -> None:
        self.opponent = None if recipe.settings["opponent"].lower() == ITSELF else player(recipe.settings["opponent"])
        if self.opponent:
            self.opponent.start(rules).close()
        super().__init__(rules, recipe, folder)
        self.scores: list[float] = []  # since the last look at the metrics

    def learn(self, budget: Budget) -> Generator[None, None, None]:
        if self.opponent is None:
            yield from super().learn(budget)
            return
        with self.opponent.start(self.rules) as seat:
            sparring = Sparring(seat, self.fitter.playing_model(), self.settings)
            while True:
                batch, score = yield from sparring.play(self.fitter.playing_model(), self.recipe.seed, self.games)
                self.absorb(batch, budget.share(self.games))
                self.scores.append(score)
                yield

    def metrics(self) -> dict[str, Any]:
        scores, self.scores = self.scores, []
        return super().metrics() | ({"against_opponent": math.fsum(scores) / len(scores)} if scores else {})


class TreeStrap(TD):
    student = TreeStudent

    @classmethod
    def default_depth(cls, rules: Rules) -> int:
        if rules.facts.has_chance:  # the positions before the dice must lie inside the tree, unless they look alike
            return 1 if rules.has("next_mover") and rules.has("write_inputs") else 2
        return 3 - (rules.facts.typical_moves > FEW_MOVES) - (rules.facts.typical_moves > MANY_MOVES)

    @classmethod
    def defaults(cls, rules: Rules, model: str) -> dict[str, Any]:
        return super().defaults(rules, model) | {"root_only": False, "reuse": 1.0}
