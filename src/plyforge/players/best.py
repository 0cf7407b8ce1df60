"""The strongest search and model that we have for a game, at full strength or at a level."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

from plyforge.evaluation import Model, shipped_file
from plyforge.evaluation.advice import SEARCHES
from plyforge.game.rules import Rules
from plyforge.players.levels import TOP_LEVEL, Handicapped, level_of
from plyforge.players.pvs import PvsPlayer
from plyforge.search.agent import ANY_NUMBER, Agent, Wrapper
from plyforge.search.filtered import Filtered
from plyforge.search.maxn import MaxN
from plyforge.search.mcts import MonteCarlo
from plyforge.search.paranoid import Paranoid
from plyforge.search.puct.agent import Puct
from plyforge.search.unaided import Unaided
from plyforge.settings import Declaration, Range, between, one_of


def usual_search(model: Model) -> str:
    """For a model that no run has advised on."""
    return "puct" if model.has_policy else "minimax"


def _search(rules: Rules, model: Model, search: str, **options: Any) -> Agent:
    if search == "mcts":
        return MonteCarlo(rules)
    if search == "puct":
        return Puct(rules, model, **{key: value for key, value in options.items() if key in Puct.options})
    if rules.players != 2:
        if model.kind == "zero":
            return MonteCarlo(rules)
        return (MaxN if rules.players == 1 or rules.facts.has_chance else Paranoid)(rules, model)
    if getattr(model, "inner", model).kind == "zero":  # rote memory wraps its evaluator
        return Unaided(rules, model)
    return Filtered(rules, model) if rules.facts.has_chance else PvsPlayer(rules, model, **options)


class Best(Wrapper):
    options: ClassVar[Mapping[str, Declaration]] = {
        **PvsPlayer.options,
        "level": between(int, 1, TOP_LEVEL),
        "search": one_of(*SEARCHES),
    }
    players: ClassVar[range] = ANY_NUMBER

    @staticmethod
    def default_eval(rules: Rules) -> str | None:
        return "shipped" if shipped_file(rules) else None

    @staticmethod
    def tunable(rules: Rules) -> dict[str, Range]:
        return {} if rules.facts.has_chance else PvsPlayer.tunable(rules)

    def __init__(self, rules: Rules, model: Model, level: int = TOP_LEVEL, **options: Any) -> None:
        search = _search(rules, model, **{"search": usual_search(model)} | model.advice | options)
        super().__init__(search if level == TOP_LEVEL else Handicapped(search, level_of(rules, level)))
