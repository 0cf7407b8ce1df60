"""For a game with cycles whose positions do not fit: a search that deepens until it finds a forced result."""

from __future__ import annotations

from typing import ClassVar

import numpy as np

from plyforge.evaluation.model import Tensors
from plyforge.jit.limits import Control
from plyforge.search.agent import ALL_MOVES, Request
from plyforge.search.pvs import PrincipalVariation
from plyforge.solving.method import Answer, Method, Problem
from plyforge.solving.solved import Solved

MOST_BYTES = 256 << 20  # of its table, all of which a file keeps


class ForcedWins(Method):
    name: ClassVar[str] = "deepening search"
    title = "deepening search"
    serves_any_root: ClassVar[bool] = True

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.search = PrincipalVariation(self.rules, problem.model, min(problem.most_bytes / 2, MOST_BYTES) / 2**20)
        self.search.reserve(Request())
        self.limits = self.search.limits
        self.earlier_nodes = 0
        self.latest: Answer | None = None

    @property
    def positions(self) -> int:
        return self.earlier_nodes + self.limits.nodes

    def work(self, seconds: float, control: Control) -> None:
        self.earlier_nodes += self.limits.nodes
        lines = ALL_MOVES if self.problem.all_moves else 1
        request = Request(time=seconds, lines=lines, always_search=True, control=control)
        analysis = self.search.think(self.problem.position, request)
        values = {line.codes[0]: line.value or 0 for line in analysis.lines}
        is_whole = not self.problem.all_moves or len(values) == len(self.problem.position.codes)
        exact = is_whole and all(line.exact for line in analysis.lines)
        # Its reductions may hide a quicker win, so the distance is not told.
        self.latest = Answer(analysis.value or 0, analysis.code, None, values if self.problem.all_moves else {}, exact)
        self.answer = self.latest if exact else None
        self.has_given_up = not exact and not self.limits.stopped

    def guess(self) -> Answer | None:
        return self.latest

    def state(self) -> tuple[Solved, Tensors]:
        work = {"table": self.search.table.slots.memory, "nodes": np.array([self.positions], np.int64)}
        return Solved.empty(self.rules), work

    def restore(self, solved: Solved, tensors: Tensors) -> None:
        memory = self.search.table.slots.memory
        if tensors["table"].shape == memory.shape:  # with another size of memory it starts anew
            memory[:] = tensors["table"]
        self.earlier_nodes = int(tensors["nodes"][0])
