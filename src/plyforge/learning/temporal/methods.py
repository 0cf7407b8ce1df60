"""The methods `td`, `tdleaf` and `treestrap`."""

from __future__ import annotations

import statistics
from collections.abc import Generator
from pathlib import Path
from typing import Any, ClassVar

from plyforge.game import hooks
from plyforge.game.rules import Rules
from plyforge.jit.random_numbers import derive_seed
from plyforge.learning.episodes.replay_learner import ActorClass, ReplayLearner, default_capacity
from plyforge.learning.learner import Budget, Recipe
from plyforge.learning.temporal.actors import LeafActor, PositionActor, TemporalActor, TreeActor
from plyforge.learning.temporal.sparring import Sparring, SparringActor
from plyforge.learning.trainable import POLYNOMIALS, classic_model, model_defaults
from plyforge.players.player import player
from plyforge.settings import check_limits

DEEPEST = 12
ITSELF = "self"

# Moves in a typical position. Beyond each of these, a default depth may be less.
FEW_MOVES = 20
MANY_MOVES = 200


class TD(ReplayLearner):
    actor: ClassVar[type[TemporalActor]] = PositionActor

    @classmethod
    def default_model(cls, rules: Rules) -> str:
        return classic_model(rules)

    @classmethod
    def default_depth(cls, rules: Rules) -> int:
        return 1

    @classmethod
    def defaults(cls, rules: Rules, model: str) -> dict[str, Any]:
        settings = {
            "depth": cls.default_depth(rules),
            "quiescence": True,
            "trace": 0.7,
            "exploration": 0.02 if rules.has_quiescence else 0.1,
            "opening": min(8, int(rules.facts.typical_plies / 2)),
            "ring": default_capacity(rules, 50_000 if model in POLYNOMIALS else 200_000),
            "reuse": 2.0,
        }
        if rules.facts.has_chance:
            settings |= {"exploration": 0.03, "opening": 0}
        return settings | model_defaults(rules, model)

    def actor_class(self) -> ActorClass:
        check_limits(self.settings, {"depth": (1, DEEPEST)})
        return self.actor


class TDLeaf(TD):
    actor = LeafActor

    @classmethod
    def default_depth(cls, rules: Rules) -> int:
        return 1 if rules.facts.has_chance or rules.facts.typical_moves > MANY_MOVES else 2

    @classmethod
    def defaults(cls, rules: Rules, model: str) -> dict[str, Any]:
        return super().defaults(rules, model) | {"opponent": ITSELF, "reuse": 4.0}

    def __init__(self, rules: Rules, recipe: Recipe, folder: Path) -> None:
        self.opponent = None
        if recipe.settings["opponent"].lower() != ITSELF:
            self.opponent = player(recipe.settings["opponent"])
            self.opponent.start(rules).close()  # so that one that cannot play is refused now
        self.scores: list[float] = []  # against it, since the last look at the metrics
        super().__init__(rules, recipe, folder)

    def actor_class(self) -> ActorClass:
        usual = super().actor_class()
        return SparringActor if self.opponent else usual

    def learn(self, budget: Budget) -> Generator[None, None, None]:
        if self.opponent is None:
            yield from super().learn(budget)
            return
        with self.opponent.start(self.rules) as seat:
            sparring = Sparring(seat, self.fitter.playing_model(), self.settings)
            while True:
                seed = derive_seed(self.recipe.seed, self.games)
                batch, score = yield from sparring.play(self.fitter.playing_model(), seed, side=self.games % 2)
                self.learn_from(batch, budget)
                self.scores.append(score)
                yield

    def metrics(self) -> dict[str, Any]:
        metrics = super().metrics()
        if self.scores:
            metrics["against_opponent"] = statistics.fmean(self.scores)
            self.scores.clear()
        return metrics


class TreeStrap(TD):
    actor = TreeActor

    @classmethod
    def default_depth(cls, rules: Rules) -> int:
        if rules.facts.has_chance:  # the positions before the dice must lie inside the tree, unless they look alike
            return 1 if rules.has(hooks.NEXT_MOVER) and rules.has(hooks.WRITE_INPUTS) else 2
        if rules.facts.typical_moves > MANY_MOVES:
            return 1
        return 2 if rules.facts.typical_moves > FEW_MOVES else 3

    @classmethod
    def defaults(cls, rules: Rules, model: str) -> dict[str, Any]:
        return super().defaults(rules, model) | {"root_only": False, "reuse": 1.0}
