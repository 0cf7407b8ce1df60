"""Values a leaf by a short depth-first search: quiescence search at depth 0."""

from __future__ import annotations

import functools
from typing import Any

from plyforge.evaluation import Model
from plyforge.jit import entry
from plyforge.search.agent import Request
from plyforge.search.alphabeta import AlphaBeta
from plyforge.search.deepening import DeepeningSearch
from plyforge.search.path import PathSearch
from plyforge.search.scores import INFINITY
from plyforge.search.star import Star1

TABLE_NODES = 1 << 15


@functools.cache
def _probing(has_chance: bool) -> Any:
    kind: Any = Star1 if has_chance else AlphaBeta

    class Probing(kind):
        @entry
        def probe_leaf(self, ply: int, side: int, depth: int) -> float:
            value: float = self.search(ply, side, depth, -INFINITY, INFINITY, 0)
            return value

    return Probing


def prober_for(tree: PathSearch, model: Model, depth: int, quiescence: bool) -> DeepeningSearch:
    """A search that works on the tree's own line of play and spends its budget. It is compiled once for all trees."""
    has_chance = tree.rules.facts.has_chance
    prober = _probing(has_chance)(tree.rules, model, quiescence=quiescence, table=depth > 1)
    for shared in ("limits", "all_states", "all_keys", "states", "keys", "earlier_filter"):
        setattr(prober, shared, getattr(tree, shared))
    if has_chance:
        prober.probing = -1
    elif depth > 1:
        prober.table.fit(Request(nodes=TABLE_NODES))
    found: DeepeningSearch = prober
    return found
