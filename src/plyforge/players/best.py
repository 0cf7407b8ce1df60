"""The strongest search and model that we have for a game, at full strength or at a level."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

from plyforge.evaluation import Model, shipped_file
from plyforge.game.rules import Rules
from plyforge.players.levels import TOP_LEVEL, Handicapped
from plyforge.players.pvs import PvsPlayer
from plyforge.search.agent import Agent, Wrapper
from plyforge.search.filtered import Filtered
from plyforge.search.unaided import Unaided
from plyforge.settings import Declaration, between


class Best(Wrapper):
    options: ClassVar[Mapping[str, Declaration]] = {**PvsPlayer.options, "level": between(int, 1, TOP_LEVEL)}

    @staticmethod
    def default_eval(rules: Rules) -> str | None:
        return "shipped" if shipped_file(rules) else None

    def __init__(self, rules: Rules, model: Model, level: int = TOP_LEVEL, **options: Any) -> None:
        search: Agent
        if getattr(model, "inner", model).kind == "zero":  # rote memory wraps its evaluator
            search = Unaided(rules, model)
        elif rules.facts.has_chance:
            search = Filtered(rules, model)
        else:
            search = PvsPlayer(rules, model, **options)
        super().__init__(search if level == TOP_LEVEL else Handicapped(rules, search, level))
