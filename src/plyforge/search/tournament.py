"""The `pvs` player: the tournament search with measured ProbCut margins, on one thread or several.

Several threads use lazy SMP: each runs the whole search, and they help one another only through the table.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from concurrent import futures
from typing import ClassVar

from plyforge.core.errors import PlyforgeError
from plyforge.core.limits import Control
from plyforge.core.position import Position
from plyforge.core.rules import Rules
from plyforge.evaluation import Model
from plyforge.search.agent import Analysis, Request, Wrapper
from plyforge.search.probcut import deviations
from plyforge.search.pvs import UNITS_PER_LOGIT, PrincipalVariation
from plyforge.search.solver import Solver
from plyforge.search.table import DEFAULT_MEGABYTES
from plyforge.settings import positive

MOST_THREADS = 256
PROBCUT = 1.5  # standard deviations


class Tournament(Wrapper):
    options: ClassVar[Mapping[str, type]] = {"hash": positive(float), "threads": positive(int), "probcut": float}
    handles_chance: ClassVar[bool] = False

    def __init__(
        self, rules: Rules, model: Model, hash: float = DEFAULT_MEGABYTES, threads: int = 1, probcut: float = PROBCUT
    ) -> None:
        if threads > MOST_THREADS or probcut < 0:
            raise PlyforgeError(f"threads may be at most {MOST_THREADS}, and probcut at least 0, which turns it off.")
        self.search = (Solver if Solver.suits(rules) else PrincipalVariation)(rules, model, hash)
        super().__init__(self.search)
        self.helpers = [PrincipalVariation(rules, model, hash) for _ in range(threads - 1)]
        self.pool = futures.ThreadPoolExecutor(len(self.helpers), "plyforge-search") if self.helpers else None
        if probcut and not self.search.prunes:
            self.search.probcut_margins = (deviations(model) * probcut * UNITS_PER_LOGIT).round()
        for helper in self.helpers:
            helper.table, helper.probcut_margins = self.search.table, self.search.probcut_margins

    def warm_up(self) -> None:
        for search in (self.search, *self.helpers):
            search.warm_up()

    def new_game(self, seed: int) -> None:
        for search in (self.search, *self.helpers):
            search.new_game(seed)

    def close(self) -> None:
        if self.pool:
            self.pool.shutdown()

    def think(self, position: Position, request: Request) -> Analysis:
        if not self.pool or (len(position.codes) == 1 and not request.always_search):
            return self.search.think(position, request)
        self.warm_up()
        self.search.reserve(request)  # the table must not move while they use it
        share, control = request.nodes and max(request.nodes // (1 + len(self.helpers)), 1), Control()
        for helper in self.helpers:
            helper.limits.start(share)

        def with_all_nodes(analysis: Analysis) -> Analysis:
            return dataclasses.replace(analysis, nodes=analysis.nodes + sum(h.limits.nodes for h in self.helpers))

        tell = request.report
        report = (lambda analysis: tell(with_all_nodes(analysis))) if tell else None
        helping = [self.pool.submit(each.assist, position, request.among, share, control) for each in self.helpers]
        try:
            analysis = self.search.think(position, dataclasses.replace(request, nodes=share, report=report))
        finally:
            control.stop()
            for done in helping:
                done.result()
        return with_all_nodes(analysis)
