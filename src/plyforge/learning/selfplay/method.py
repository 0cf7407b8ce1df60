"""The method `selfplay`, which picks a style of play that suits the game."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, ClassVar

from plyforge.errors import PlyforgeError
from plyforge.evaluation.network import TILE
from plyforge.game import hooks
from plyforge.game.rules import Rules
from plyforge.geometry.boards import MOST_CELLS
from plyforge.geometry.finding import geometry_of
from plyforge.learning.contest import Contest, favourite, has_room_for_contest, prefixed
from plyforge.learning.episodes.policy_examples import KEPT_MOVES
from plyforge.learning.episodes.replay_learner import ActorClass, ReplayLearner, default_capacity
from plyforge.learning.learner import AUTOMATIC, Budget, Learner, Recipe
from plyforge.learning.selfplay.afterstates import AfterstateLearner
from plyforge.learning.selfplay.chances import ChancesActor
from plyforge.learning.selfplay.descent import DescentActor
from plyforge.learning.selfplay.greedy import GreedyActor
from plyforge.learning.selfplay.gumbel import GumbelActor
from plyforge.learning.selfplay.searching import SearchActor
from plyforge.learning.temporal.actors import PositionActor
from plyforge.learning.trainable import model_defaults
from plyforge.settings import check_choices, check_limits

STYLES: dict[str, ActorClass] = {
    "descent": DescentActor,
    "search": SearchActor,
    "greedy": GreedyActor,
    "gumbel": GumbelActor,
}
LONGEST_DESCENT = 50  # typical plies; its cost grows with their square
MOST_REUSE = 8  # times `reuse`
RETURNS_IN_A_GAME = 4  # the local network's lambda-returns look about a quarter of a game ahead


class SelfPlay(ReplayLearner):
    models = (AUTOMATIC, *ReplayLearner.models)
    former_settings: ClassVar[Mapping[str, Any]] = {"chances": False}

    @classmethod
    def models_for(cls, rules: Rules) -> tuple[str, ...]:
        return {1: AfterstateLearner.models, 2: cls.models}.get(rules.players, ("local",))

    @classmethod
    def default_model(cls, rules: Rules) -> str:
        """A game that writes the network's inputs has chosen the network."""
        if rules.players != 2:
            return cls.models_for(rules)[0]
        return "network" if rules.has(hooks.WRITE_INPUTS) or geometry_of(rules).cell_count > MOST_CELLS else AUTOMATIC

    @classmethod
    def model_for(cls, rules: Rules, budget: Budget, changed: Collection[str]) -> str:
        """A setting means something else to each model, so one that is changed speaks for the first that has it."""
        if changed and rules.players == 2:
            having = (
                model for model in ("network", "local", AUTOMATIC) if cls.defaults(rules, model).keys() >= set(changed)
            )
            return next(having, "network")
        model = cls.default_model(rules)
        return favourite(rules) if model == AUTOMATIC and not has_room_for_contest(budget) else model

    @classmethod
    def for_recipe(cls, rules: Rules, recipe: Recipe, folder: Path) -> Learner:
        if rules.players == 1:
            return AfterstateLearner(rules, recipe, folder)
        return Contest(rules, recipe, folder, cls) if recipe.model == AUTOMATIC else cls(rules, recipe, folder)

    @classmethod
    def defaults(cls, rules: Rules, model: str) -> dict[str, Any]:
        if rules.players == 1:
            return AfterstateLearner.defaults(rules, model)
        if model == AUTOMATIC:
            network = cls.defaults(rules, "network")
            network["most_reuse"] = MOST_REUSE * network["reuse"]
            return prefixed("local", cls.defaults(rules, "local")) | prefixed("network", network)
        facts = rules.facts
        settings: dict[str, Any] = {
            "style": "descent",
            "hidden": TILE,
            "nodes": 20,
            "most_nodes": 0,
            "trace": 0.7,
            "exploration": 0.1,
            "opening": min(8, int(facts.typical_plies / 2)),
            "ring": 200_000,
            "reuse": 1.0,
            "most_reuse": 0.0,
            "batch": 256,
            "rate": 0.001,
            "decay": 0.1,
        }
        if facts.has_chance:
            settings |= {"style": "greedy", "exploration": 0.03, "trace": 0.5, "opening": 0, "decay": 0.01}
        elif facts.cycles or rules.has_quiescence or facts.typical_plies > LONGEST_DESCENT:
            settings |= {"style": "search", "exploration": 0.05, "ring": 500_000, "reuse": 6.0, "decay": 0.03}
        if model == "network":
            settings["families"] = hooks.INPUT_FAMILIES.is_stated(rules.game)
            settings |= {"sides": False, "buckets": False, "teacher": ""}
            settings["chances"] = facts.has_chance and bool(hooks.POSSIBLE_RESULTS.of(rules.game))
        else:
            del settings["hidden"]
            settings |= model_defaults(rules, model)
        if model == "local":
            settings |= {"style": "gumbel", "nodes": 16, "candidates": 8, "exploration": 0.0}
            settings["trace"] = round(min(max(1 - RETURNS_IN_A_GAME / facts.typical_plies, 0.9), 0.99), 3)
            settings |= {
                "opening": min(settings["opening"], 5),
                "ring": 100_000,
                "reuse": 3.0,
                "most_reuse": 3.0 * MOST_REUSE,
            }
        return settings | {"ring": default_capacity(rules, settings["ring"])}

    def actor_class(self) -> ActorClass:
        check_limits(self.settings, {"nodes": (1, 10**8), "most_nodes": (0, 10**8), "candidates": (2, KEPT_MOVES)})
        check_choices(self.settings, {"style": tuple(STYLES)})
        style = self.settings["style"]
        if style != "gumbel":
            self.rules.require_two(f"style={style}", "Use style=gumbel.")
        if style == "gumbel":
            if self.recipe.model != "local":
                raise PlyforgeError("style=gumbel learns priors for moves, which only the model local has. Use that.")
            check_limits(self.settings, {"nodes": (1, 10**4)})
        elif self.rules.facts.has_chance != (style == "greedy"):
            raise PlyforgeError("Games with chance learn with style=greedy, and others with style=descent or search.")
        if style == "greedy" and self.recipe.model != "network":
            return PositionActor  # such a model may have no value before the dice, so a search must look past them
        return ChancesActor if self.settings.get("chances") else STYLES[style]
