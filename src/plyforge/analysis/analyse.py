"""Asking a player about a position."""

from __future__ import annotations

import dataclasses

from plyforge.analysis.cube import with_cube
from plyforge.game.position import Position
from plyforge.games import GameLike
from plyforge.games.positions import position
from plyforge.jit.limits import Control
from plyforge.players.player import DEFAULT_PLAYER, PlayerLike
from plyforge.players.player import player as make_player
from plyforge.players.seat import Seat
from plyforge.search.agent import ALL_MOVES, Analysis, Request


def analyse(
    start: GameLike | Position,
    player: PlayerLike = DEFAULT_PLAYER,
    *,
    all_moves: bool = False,
    lines: int = 1,
    control: Control | None = None,
) -> Analysis:
    """The player's move, value and best line. The best `lines` moves, or `all_moves`, get true values."""
    analysed = position(start)
    with make_player(player).start(analysed.rules) as seat:
        request = request_of(seat, ALL_MOVES if all_moves else lines, control)
        return with_cube(seat, request, seat.think(analysed, request))


def request_of(seat: Seat, lines: int, control: Control | None = None) -> Request:
    return dataclasses.replace(seat.request, lines=max(lines, 1), control=control)
