"""An engine's clock: how much of it a move may take, and what is done before it runs."""

from __future__ import annotations

import gc

from plyforge.game.position import Position
from plyforge.game.turns import CHANCE
from plyforge.jit.limits import Control
from plyforge.players.seat import Seat
from plyforge.search.agent import Request

MOVES_LEFT = 24  # what a game is taken to last from any position, if the clock must do for all of it
MOVES_IN_RESERVE = 20  # the overhead of so many moves is never planned with
INCREMENT_SHARE = 0.7  # less than all, so that a low clock recovers
STRETCH = 3.5  # a search may take so many times its aim
CLOCK_SHARE = 0.3  # the most for one move
LAST_MOVE_SHARE = 0.8  # the most for the last move before a time control
SHORTEST = 0.001


def budget(clock: float, increment: float, moves_to_go: int | None, overhead: float) -> tuple[float, float]:
    """The seconds to aim at, and the most to take. The increment comes after the move, so it is not spent yet."""
    moves = min(moves_to_go or MOVES_LEFT, MOVES_LEFT)
    spare = max(clock - overhead * min(moves, MOVES_IN_RESERVE), 0)
    aim = spare / moves + INCREMENT_SHARE * increment
    share = max(CLOCK_SHARE, LAST_MOVE_SHARE / moves)
    most = max(min(STRETCH * aim, share * (clock - overhead)), SHORTEST)
    return min(max(aim, SHORTEST), most), most


def get_off_the_clock(seat: Seat) -> None:
    """Do now everything slow that the seat's first move would need."""
    seat.warm_up()
    position = Position(seat.rules)
    while position.turn == CHANCE and not position.over:
        position = position.play(position.codes[0])
    if seat.model and not position.over:  # a search without limits takes its whole table, even if it is stopped at once
        stopped = Control()
        stopped.stop()
        seat.agent.think(position, Request(control=stopped, always_search=True))
    gc.collect()
    gc.freeze()  # a collection of all that compiling leaves behind would lose a fast game
