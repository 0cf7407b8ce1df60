"""Reads the tree that Monte Carlo search leaves behind: its most visited part, with the counts at the end."""

from __future__ import annotations

import heapq

from plyforge.game.position import Position
from plyforge.search.agent import Analysis, Request
from plyforge.search.mcts import MonteCarlo
from plyforge.search.trees.tree import Ending, Fields, Tree, tidy


def record_playouts(agent: MonteCarlo, position: Position, request: Request, tree: Tree) -> tuple[Analysis, Ending]:
    analysis = type(agent).think(agent, position, request)
    nodes = agent.nodes.array
    scale = agent.rules.facts.typical_result * (1 - 2 * position.turn)
    expansions: list[tuple[int, int, dict[int, Fields]]] = []
    pending = [(0, 0, 0)] if analysis.nodes else []
    room = tree.most_nodes - 1
    while pending:
        _, index, node = heapq.heappop(pending)
        *_, first, count = nodes[index].tolist()
        tried = [child for child in range(first, first + count) if nodes["visits"][child]]
        if node and len(tried) > room:
            tree.truncated = True
            continue
        changes: dict[int, Fields] = {}
        for child in sorted(tried, key=lambda child: -nodes["visits"][child]):
            move, payoff, visits, _, below = nodes[child].tolist()
            if (listed := tree.child(node, move)) is not None:
                changes[listed] = {"state": "done", "visits": visits, "value": tidy(scale * payoff / visits)}
                if below > 0:
                    heapq.heappush(pending, (-visits, child, listed))
        expansions.append((first, node, changes))
        room -= len(tried)
    for order, (_, node, changes) in enumerate(sorted(expansions, key=lambda expansion: expansion[0]), 1):
        changes[node] = {"state": "done", "order": order}
        tree.step("expand", node, f"Expand {tree.label(node)}.", changes)
    return analysis, {}
