"""Cubeful equity from the five outcomes of a cubeless game (Janowski, "Take-Points in Money Games", 1993).

It is a mix of two models. With a dead cube the game is played to its end. With a live one the chance of winning changes
smoothly, so a player doubles exactly where the opponent is about to drop. Matches use the same formulas, with worths
from the match equity table in place of points. Everything is for the player on roll.
"""

from __future__ import annotations

from typing import Any

from plyforge.games.backgammon.board import BackgammonState, survey
from plyforge.games.backgammon.features import in_contact
from plyforge.games.backgammon.match_equity import Needs, worth
from plyforge.jit import inline

MOST_CUBE = 64
TINY = 1e-9

# The live model's share, as in GNU Backgammon. A short race leaves fewer chances to double at the right moment.
CONTACT_EFFICIENCY = 0.68
RACE_EFFICIENCY = 0.55
RACE_EFFICIENCY_PER_PIP = 0.00125
LEAST_EFFICIENCY = 0.6
MOST_EFFICIENCY = 0.7

# The chance of winning; the shares of wins that are gammons or better, and backgammons; the same shares of losses.
Prospects = tuple[float, float, float, float, float]


@inline
def prospects_of(win: float, win_gammon: float, win_most: float, lose_gammon: float, lose_most: float) -> Prospects:
    """From the five outcomes, which a network may give slightly out of order."""
    gammons_won = min(win_gammon / max(win, TINY), 1.0)
    gammons_lost = min(lose_gammon / max(1 - win, TINY), 1.0)
    most_won = min(win_most / max(win, TINY), gammons_won)
    most_lost = min(lose_most / max(1 - win, TINY), gammons_lost)
    return win, gammons_won, most_won, gammons_lost, most_lost


@inline
def efficiency_of(game: BackgammonState) -> float:
    occupied, _, enemy, _ = survey(game, game.on_roll)
    if in_contact(occupied, enemy):
        return CONTACT_EFFICIENCY
    in_race = RACE_EFFICIENCY + RACE_EFFICIENCY_PER_PIP * game.pips[game.on_roll]
    return float(min(max(in_race, LEAST_EFFICIENCY), MOST_EFFICIENCY))


@inline
def _mean_worth(worths: Any, needs: Needs, stake: int, gammons: float, backgammons: float) -> float:
    """Of a win, or with a negative stake of a loss."""
    single = (1 - gammons) * worth(worths, needs, stake)
    double = (gammons - backgammons) * worth(worths, needs, 2 * stake)
    return single + double + backgammons * worth(worths, needs, 3 * stake)


@inline
def _ends(worths: Any, needs: Needs, cube: int, prospects: Prospects) -> tuple[float, float]:
    """The mean worths of a loss and of a win."""
    loss = _mean_worth(worths, needs, -cube, prospects[3], prospects[4])
    return loss, _mean_worth(worths, needs, cube, prospects[1], prospects[2])


@inline
def _is_live(cube: int, needed: int) -> bool:
    """Whether a player who needs so many points could gain by doubling."""
    return cube < (needed or MOST_CUBE)


def _window(worths: Any, needs: Needs, cube: int, prospects: Prospects) -> tuple[float, float]:
    """The chances of winning below which the player drops a double, and above which the opponent does."""
    own, other = needs
    if not own:
        loss, win = _ends(worths, needs, 1, prospects)
        return (-loss - 0.5) / (win - loss + 0.5), (1 - loss) / (win - loss + 0.5)

    # In a match each level of the cube rests on the next, up to one at which it is dead for both.
    level = cube
    while 2 * level < max(own, other):
        level *= 2
    take_point = 0.0
    cash_point = 1.0
    while level >= cube:
        loss, win = _ends(worths, needs, 2 * level, prospects)
        top, high = (cash_point, worth(worths, needs, 2 * level)) if _is_live(2 * level, own) else (1.0, win)
        bottom, low = (take_point, worth(worths, needs, -2 * level)) if _is_live(2 * level, other) else (0.0, loss)
        take_point = top * (worth(worths, needs, -level) - loss) / max(high - loss, TINY)
        cash_point = bottom + (1 - bottom) * (worth(worths, needs, level) - low) / max(win - low, TINY)
        level //= 2
    return take_point, cash_point


@inline
def _along(chance: float, start: float, low: float, end: float, high: float) -> float:
    return low + (high - low) * (chance - start) / max(end - start, TINY)


def equity(
    worths: Any,
    needs: Needs,
    cube: int,
    access: tuple[bool, bool],
    counts_gammons: bool,
    prospects: Prospects,
    efficiency: float,
) -> float:
    """If the player now rolls. `access` says whether that player, and whether the opponent, may double later."""
    chance = prospects[0]
    cashed = worth(worths, needs, cube)
    dropped = worth(worths, needs, -cube)
    loss, win = _ends(worths, needs, cube, prospects) if counts_gammons else (dropped, cashed)
    dead = loss + chance * (win - loss)
    can_cash = access[0] and _is_live(cube, needs[0])
    can_be_cashed = access[1] and _is_live(cube, needs[1])
    if not can_cash and not can_be_cashed:
        return dead

    take_point, cash_point = _window(worths, needs, cube, prospects)
    start, low = (take_point, dropped) if can_be_cashed else (0.0, loss)
    end, high = (cash_point, cashed) if can_cash else (1.0, win)
    if chance < start:
        live = _along(chance, 0.0, loss, start, low)
    elif chance > end:
        live = _along(chance, end, high, 1.0, win)
    else:
        live = _along(chance, start, low, end, high)
    return dead + efficiency * (live - dead)


@inline
def taken_equity(worths: Any, needs: Needs, cube: int, prospects: Prospects, efficiency: float) -> float:
    """If the player doubles from this value, and the opponent takes."""
    return equity(worths, needs, 2 * cube, (False, True), True, prospects, efficiency)
