"""A cube decision in backgammon, as its players read one: the equities of no double, take and drop."""

from __future__ import annotations

import dataclasses
from typing import Any

from plyforge.evaluation.network import Network
from plyforge.game import hooks
from plyforge.game.game import pack
from plyforge.game.position import Position
from plyforge.players.seat import Seat
from plyforge.search.agent import ALL_MOVES, Analysis, Request

OUTCOMES = ("win", "win_gammon", "win_backgammon", "lose_gammon", "lose_backgammon")


def _action(no_double: float, take: float) -> str:
    answer = "take" if take < 1 else "drop"
    if min(take, 1) > no_double:
        return f"double, {answer}"
    return f"too good, {answer}" if no_double > 1 else f"no double, {answer}"


def _cube(seat: Seat, request: Request, analysis: Analysis) -> dict[str, Any] | None:
    """For the player on roll, scaled so that winning the cube's present value is 1 and losing it is -1."""
    from plyforge.games.backgammon.match_equity import WORTHS, worth

    game = analysis.position.game
    game.turn = game.on_roll
    undoubled = Position(analysis.position.rules, pack(game))
    # Both are searched as deep as the answer was, so that they can be compared.
    alike = dataclasses.replace(request, depth=max(analysis.depth, 1), lines=ALL_MOVES)
    rolled = seat.think(undoubled, alike).values.get("roll")
    taken = seat.think(undoubled.after("double"), alike).values.get("take")
    if rolled is None or taken is None:  # a player without opinions
        return None
    lost, won = (worth(WORTHS, game.needs(game.on_roll), sign * game.cube) for sign in (-1, 1))
    no_double, take = ((2 * value - won - lost) / (won - lost) for value in (rolled, -taken))
    found: dict[str, Any] = {"no_double": no_double, "take": take, "drop": 1.0, "action": _action(no_double, take)}
    if isinstance(seat.model, Network):
        no_backgammon, no_gammon, *wins = seat.model.chances_in(undoubled)
        found["outcomes"] = dict(zip(OUTCOMES, (*wins, 1 - no_gammon, 1 - no_backgammon), strict=True))
    return found


def with_cube(seat: Seat, request: Request, analysis: Analysis) -> Analysis:
    """The analysis with `cube` filled in, if it is of a cube decision by a search with an evaluator."""
    game = analysis.position.game
    is_ours = hooks.JUDGED_AS.of(type(game)) and hasattr(game, "is_about_cube")
    if not (is_ours and game.is_about_cube() and seat.model):
        return analysis
    return dataclasses.replace(analysis, cube=_cube(seat, request, analysis))
