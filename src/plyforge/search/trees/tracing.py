"""Runs any player with a recorder that suits it."""

from __future__ import annotations

from plyforge.core.errors import PlyforgeError
from plyforge.core.game import CHANCE
from plyforge.core.position import Position
from plyforge.search.agent import Agent, Analysis, Request, Wrapper
from plyforge.search.deepening import DeepeningSearch
from plyforge.search.mcts import MonteCarlo
from plyforge.search.selective.best_first import BestFirst
from plyforge.search.trees.depth_first import trace_depth_first
from plyforge.search.trees.expansions import trace_best_first
from plyforge.search.trees.playouts import trace_playouts
from plyforge.search.trees.tree import Tree, tidy
from plyforge.search.trees.typed_text import MOST_NODES as MOST_LISTED_WHOLE

DEFAULT_NODES, MOST_NODES = 500, 100_000


def _list_whole_game(tree: Tree) -> None:
    """A small game tree is listed in full and in its own order, so that two searches of it share their ids."""
    positions = [tree.positions[0]]
    for position in positions:
        codes = () if position.over else position.codes
        if len(positions) + len(codes) > min(tree.most_nodes, MOST_LISTED_WHOLE):
            return
        positions.extend(map(position.play, codes))
    for node, position in enumerate(tree.positions):
        for code in () if position.over else position.codes:
            tree.child(node, code)


def _trace_lines(agent: Agent, position: Position, request: Request, tree: Tree) -> Analysis:
    """Of a player that shows nothing of its search, the lines that it answers with."""
    analysis = agent.think(position, request)
    for line in analysis.lines:
        nodes = [0]
        for code in line.codes:
            if (node := tree.child(nodes[-1], code)) is None:
                break
            nodes.append(node)
        changes = {node: {"state": "done", "value": tidy(line.value)} for node in nodes[1:]}
        if changes:
            tree.step("expand", nodes[1], f"Expect {' '.join(line.names(position))}.", changes)
    tree.conclude(analysis)
    return analysis


def traced(
    agent: Agent, position: Position, request: Request, most_nodes: int = DEFAULT_NODES, name: str = ""
) -> tuple[Analysis, Tree]:
    """Think as the agent would, and keep at most so many nodes of its tree. `name` is for the tree's title."""
    if not 2 <= most_nodes <= MOST_NODES:
        raise PlyforgeError(f"A tree cannot keep {most_nodes} nodes. Choose from 2 to {MOST_NODES:,}.")
    if position.over or position.turn == CHANCE:
        way_out = "Take a move back." if position.over else "Add the outcome to the moves."
        raise PlyforgeError(f"Nobody is to move in {position.text}, so there is nothing to search. {way_out}")
    tree = Tree(position, name or type(agent).__name__, most_nodes)
    _list_whole_game(tree)
    while isinstance(agent, Wrapper):
        agent = agent.inner
    if isinstance(agent, DeepeningSearch):
        return trace_depth_first(agent, position, request, tree), tree
    if isinstance(agent, MonteCarlo):
        return trace_playouts(agent, position, request, tree), tree
    if isinstance(agent, BestFirst):
        return trace_best_first(agent, position, request, tree), tree
    return _trace_lines(agent, position, request, tree), tree
