"""Values a leaf by a short depth-first search, which at depth 0 is quiescence search."""

from __future__ import annotations

from collections.abc import Callable

from plyforge.evaluation import Model
from plyforge.game.rules import Rules
from plyforge.jit import Struct, inline
from plyforge.jit.limits import Limits
from plyforge.search.agent import Request
from plyforge.search.alphabeta import AlphaBeta
from plyforge.search.depth_first import DepthFirst
from plyforge.search.path import Path
from plyforge.search.proofs import ESTIMATED
from plyforge.search.star import Star1

TABLE_NODES = 1 << 15


class Prober(Struct):
    """It works on a tree's own path and spends its budget. It calls the search by address, which is compiled once."""

    search: DepthFirst
    value_at: Callable[[DepthFirst, int, int, int], float]
    depth: int

    def __init__(self, rules: Rules, model: Model, path: Path, limits: Limits, depth: int, quiescence: bool) -> None:
        kind = Star1 if rules.facts.has_chance else AlphaBeta
        search = kind(rules, model, quiescence=quiescence, table=depth > 1)
        search.path = path
        search.limits = limits
        search.reserve(Request(nodes=TABLE_NODES))
        super().__init__(search=search, value_at=search.value_at, depth=depth)

    @inline
    def value(self, ply: int, side: int) -> float:
        return self.value_at(self.search, ply, side, self.depth)

    @inline
    def was_proven(self) -> bool:
        return not self.search.flags & ESTIMATED
