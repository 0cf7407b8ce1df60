"""The strongest search and model that we have for a game."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

from plyforge.core.position import Position
from plyforge.core.rules import Rules
from plyforge.evaluation import Model, shipped_file
from plyforge.search.agent import Agent, Analysis, Request
from plyforge.search.pvs import PrincipalVariation
from plyforge.search.star import Star2


class Best(Agent):
    options: ClassVar[Mapping[str, type]] = PrincipalVariation.options

    @staticmethod
    def default_eval(rules: Rules) -> str | None:
        return "shipped" if shipped_file(rules) else None

    def __init__(self, rules: Rules, model: Model, **options: Any) -> None:
        self.search: Agent = (
            Star2(rules, model) if rules.facts.has_chance else PrincipalVariation(rules, model, **options)
        )

    def think(self, position: Position, request: Request) -> Analysis:
        return self.search.think(position, request)

    def warm_up(self) -> None:
        self.search.warm_up()

    def new_game(self, seed: int) -> None:
        self.search.new_game(seed)
