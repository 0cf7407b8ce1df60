"""Whose turn it is: a player's, counted from 0, or chance's.

A game of one or two players stores chance as 2, in its states and so in its files, and its class may write a plain 2.
In a larger game 2 is a player, so `CHANCE` has a number of its own. Where chance is stored as 2, compiled code takes
`CHANCE` for 2, and Python reads a 2 that equals both.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from numbers import Integral
from typing import Any

from plyforge.jit.kinds import Renumbered

MOST_PLAYERS = 8
CHANCE_OF_TWO = 2  # how a game of one or two players stores chance


class _Chance(Renumbered):
    former = CHANCE_OF_TWO

    def __hash__(self) -> int:
        return CHANCE_OF_TWO  # so that a stored 2 finds it in a dictionary

    def __reduce__(self) -> str:
        return "CHANCE"


CHANCE: int = _Chance(MOST_PLAYERS)
"""The `turn` at which dice are rolled or a card is drawn."""


def _taking_chance_for_two(compare: Callable[[Any, Any], Any]) -> Callable[[int, Any], Any]:
    return lambda _self, other: compare(CHANCE_OF_TWO, CHANCE_OF_TWO if other is CHANCE else other)


class _Two(_Chance):
    """It extends `_Chance` because Python then asks it first, on whichever side of a comparison it stands."""

    __eq__ = _taking_chance_for_two(operator.eq)
    __ne__ = _taking_chance_for_two(operator.ne)
    __lt__ = _taking_chance_for_two(operator.lt)
    __le__ = _taking_chance_for_two(operator.le)
    __gt__ = _taking_chance_for_two(operator.gt)
    __ge__ = _taking_chance_for_two(operator.ge)
    __hash__ = _Chance.__hash__

    def __reduce__(self) -> str:
        return "TWO"


TWO: int = _Two(CHANCE_OF_TWO)


def players_of(game: type) -> int:
    """A class may also use the name `players` for a field, a method or a table of its own."""
    players = getattr(game, "players", 2)
    if type(players) is int:  # as Python, every reading of `turn` comes here
        return players
    return int(players) if isinstance(players, Integral) and not isinstance(players, bool) else 2


def chance_of(players: int) -> int:
    """The turn of chance, as a game of this size stores it."""
    return CHANCE if players > 2 else TWO


def turn_of(state: bytes, players: int) -> int:
    return state[0] if state[0] < players else chance_of(players)


def for_players(players: int) -> str:
    return "for one player" if players == 1 else f"for {players} players"
