"""Endings that depend on a game's history, as the searches see them."""

from support import position

from plyforge.players.player import player
from plyforge.search.agent import ALL_MOVES, Request


def test_search_sees_perpetual_check_coming():
    at = position("xiangqi", "3k5/9/9/9/R8/9/9/9/9/5K3 w", "a5d5 d9e9 d5e5 e9d9 e5d5 d9e9 d5e5 e9d9")
    with player("alphabeta").start(at.rules) as seat:
        analysis = seat.think(at, Request(depth=3, lines=ALL_MOVES))
    assert analysis.values["e5d5"] == -1 and analysis.move != "e5d5" and analysis.value > 0


def test_playouts_end_where_kings_can_circle_for_ever():
    at = position("checkers", "B:WK32:BK1")
    with player("mcts:nodes=100000").start(at.rules) as seat:
        analysis = seat.think(at)
    assert analysis.move in at.moves and analysis.nodes == 100_000 and abs(analysis.value) <= 1
