"""The `pvs` player: principal variation search, with measured ProbCut margins, an endgame solver and threads."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from plyforge.evaluation import Model
from plyforge.game.rules import Rules
from plyforge.search.agent import Agent, Wrapper
from plyforge.search.lazy_smp import LazySmp
from plyforge.search.probcut import deviations
from plyforge.search.pvs import UNITS_PER_LOGIT, PrincipalVariation
from plyforge.search.table import DEFAULT_MEGABYTES
from plyforge.search.tuning import PREFIX, ranges_for, tuning_of
from plyforge.settings import Declaration, Range, between, positive
from plyforge.solving.endgame import EndgameSolver
from plyforge.threads import MOST_THREADS

PROBCUT = 1.5  # standard deviations


class PvsPlayer(Wrapper):
    options: ClassVar[Mapping[str, Declaration]] = {
        "hash": positive(float),
        "threads": between(int, 1, MOST_THREADS),
        "probcut": between(float, 0),
        PREFIX: float,
    }
    handles_chance: ClassVar[bool] = False

    @staticmethod
    def tunable(rules: Rules) -> dict[str, Range]:
        return ranges_for(rules)

    def __init__(
        self,
        rules: Rules,
        model: Model,
        hash: float = DEFAULT_MEGABYTES,
        threads: int = 1,
        probcut: float = PROBCUT,
        **tuned: float,
    ) -> None:
        solves = EndgameSolver.suits(rules)
        megabytes = hash / 2 if solves else hash  # the solver has a table of its own
        search = PrincipalVariation(rules, model, megabytes, tuning_of(rules, tuned))
        if probcut and not search.prunes:
            search.probcut_margins = (deviations(model) * probcut * UNITS_PER_LOGIT).round()
        agent: Agent = EndgameSolver(search, megabytes) if solves else search
        super().__init__(LazySmp(agent, search, threads) if threads > 1 else agent)
