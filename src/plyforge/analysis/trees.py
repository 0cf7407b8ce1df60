"""Looking into a search: its tree, trees typed as text, and the errors that selective searches reckon with."""

from __future__ import annotations

import dataclasses

from plyforge.evaluation import load_model
from plyforge.game.position import Position
from plyforge.games import GameLike, load_rules
from plyforge.games.positions import position
from plyforge.players.player import PlayerLike
from plyforge.players.player import player as make_player
from plyforge.search.selective import error_plot
from plyforge.search.trees import SearchTree, traced, typed
from plyforge.search.trees.tracing import DEFAULT_NODES
from plyforge.storage.files import FilePath


def search_tree(start: GameLike | Position, player: PlayerLike, *, most_nodes: int = DEFAULT_NODES) -> SearchTree:
    """What the player looks at in a position. The search is as it would be, and at most so many nodes are kept."""
    root = position(start)
    who = make_player(player)
    with who.start(root.rules) as seat:
        request = dataclasses.replace(seat.request, always_search=True)
        return traced(seat.agent, root, request, most_nodes, str(who))[1]


def typed_tree(text: str) -> Position:
    """The root of a small tree such as `max(min(3 12) min(2 4))`, which any player can search."""
    return typed(text).position


def plot_errors(game: GameLike, file: FilePath, *, eval: FilePath | None = None) -> None:
    """Save a picture of how far an evaluator's values move in one ply, beside the normal that is fitted to that."""
    rules = load_rules(game)
    rules.require_two("A plot of the errors", "Judge the evaluator by a match.")
    error_plot.plot_errors(load_model(rules, eval), file)
