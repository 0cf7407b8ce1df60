"""Lazy SMP: several threads each run the whole search, and help one another only through the shared table."""

from __future__ import annotations

import dataclasses

from plyforge.game.position import Position
from plyforge.jit.limits import Control
from plyforge.search.agent import Agent, Analysis, Request, Wrapper
from plyforge.search.pvs import PrincipalVariation
from plyforge.threads import ThreadPool


class LazySmp(Wrapper):
    """`inner` is the main thread's agent. It is `search`, or a wrapper around it."""

    def __init__(self, inner: Agent, search: PrincipalVariation, threads: int) -> None:
        super().__init__(inner)
        self.search = search
        self.helpers = [
            PrincipalVariation(search.rules, search.model, tuning=search.tuning) for _ in range(threads - 1)
        ]
        for helper in self.helpers:
            helper.table = search.table
            helper.probcut_margins = search.probcut_margins
        self.pool = ThreadPool(len(self.helpers))

    def new_game(self, seed: int) -> None:
        for agent in (self.inner, *self.helpers):
            agent.new_game(seed)

    def close(self) -> None:
        self.pool.close()
        super().close()

    def _with_all_nodes(self, analysis: Analysis) -> Analysis:
        helped = sum(helper.limits.nodes for helper in self.helpers)
        return dataclasses.replace(analysis, nodes=analysis.nodes + helped)

    def think(self, position: Position, request: Request) -> Analysis:
        if len(position.codes) == 1 and not request.always_search:
            return self.inner.think(position, request)
        self.warm_up()
        self.search.reserve(request)  # the table must not move while the helpers use it
        nodes_each = request.nodes and max(request.nodes // (1 + len(self.helpers)), 1)
        for helper in self.helpers:
            helper.limits.start(nodes_each)  # so that no report counts the nodes of the last search

        tell = request.report
        report = (lambda analysis: tell(self._with_all_nodes(analysis))) if tell else None
        control = Control()
        helping = []
        try:
            for helper in self.helpers:
                helping.append(self.pool.submit(helper.assist, position, request.among, nodes_each, control))
            analysis = self.inner.think(position, dataclasses.replace(request, nodes=nodes_each, report=report))
        finally:
            control.stop()
            for done in helping:
                self.pool.result(done)
        return self._with_all_nodes(analysis)
