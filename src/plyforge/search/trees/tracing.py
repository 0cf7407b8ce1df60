"""Runs any player with a recorder that suits it."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any, cast

from plyforge.errors import PlyforgeError
from plyforge.game.position import Position
from plyforge.game.turns import CHANCE
from plyforge.search.agent import Agent, Analysis, Request
from plyforge.search.depth_first import DepthFirst
from plyforge.search.mcts import MonteCarlo
from plyforge.search.selective.best_first import BestFirst
from plyforge.search.trees.depth_first import record_depth_first
from plyforge.search.trees.expansions import record_best_first
from plyforge.search.trees.finished import SearchTree
from plyforge.search.trees.playouts import record_playouts
from plyforge.search.trees.tree import Ending, Tree, tidy
from plyforge.search.trees.typed_text import MOST_NODES as MOST_LISTED_WHOLE

DEFAULT_NODES = 500
MOST_NODES = 100_000


def _blank_tree(root: Position, name: str, most_nodes: int) -> Tree:
    """A small game tree is listed in full and in its own order, so that two searches of it share their ids."""
    tree = Tree(root, name, most_nodes)
    positions = [root]
    for position in positions:
        codes = () if position.over else position.codes
        if len(positions) + len(codes) > min(tree.most_nodes, MOST_LISTED_WHOLE):
            return tree
        positions.extend(map(position.play, codes))
    for node, position in enumerate(tree.positions):
        for code in () if position.over else position.codes:
            tree.child(node, code)
    return tree


def _searches(agent: Agent) -> Iterator[Agent]:
    """The searches that can be recorded, within a player that may wrap them in books, levels or threads."""
    if isinstance(agent, DepthFirst | MonteCarlo | BestFirst):
        yield agent
    else:
        for part in {id(part): part for part in vars(agent).values() if isinstance(part, Agent)}.values():
            yield from _searches(part)


def _list_lines(tree: Tree, analysis: Analysis) -> None:
    """For a player that shows nothing of its search, list the lines that it answers with."""
    for line in analysis.lines:
        if nodes := tree.line(line.codes):
            changes = {node: {"state": "done", "value": tidy(line.value)} for node in nodes}
            tree.step("expand", nodes[0], f"Expect {' '.join(line.names(analysis.position))}.", changes)


def traced(
    agent: Agent, position: Position, request: Request, most_nodes: int = DEFAULT_NODES, name: str = ""
) -> tuple[Analysis, SearchTree]:
    """Think as the agent would, and keep at most so many nodes of its tree. `name` is for the tree's title."""
    position.rules.require_two("A search tree", "Analyse with --all-moves instead.")
    if not 2 <= most_nodes <= MOST_NODES:
        raise PlyforgeError(f"A tree cannot keep {most_nodes} nodes. Choose from 2 to {MOST_NODES:,}.")
    if position.over or position.turn == CHANCE:
        way_out = "Take a move back." if position.over else "Add the outcome to the moves."
        raise PlyforgeError(f"Nobody is to move in {position.text}, so there is nothing to search. {way_out}")
    blank = functools.partial(_blank_tree, position, name or type(agent).__name__, most_nodes)
    recorded: list[tuple[Tree, Ending]] = []

    def think(search: Any, asked: Position, wanted: Request) -> Analysis:
        record: Any = record_depth_first if isinstance(search, DepthFirst) else record_playouts
        record = record_best_first if isinstance(search, BestFirst) else record
        if asked is not position:
            return cast(Analysis, type(search).think(search, asked, wanted))
        analysis, ending = record(search, asked, wanted, tree := blank())
        recorded.append((tree, ending))
        return cast(Analysis, analysis)

    searches = list(_searches(agent))
    try:
        for search in searches:
            vars(search)["think"] = functools.partial(think, search)
        analysis = agent.think(position, request)
    finally:
        for search in searches:
            vars(search).pop("think", None)
    tree, ending = recorded[-1] if recorded else (blank(), {})
    if not tree.steps:
        _list_lines(tree, analysis)
    tree.conclude(analysis, ending)
    return analysis, SearchTree(tree.as_dict())
