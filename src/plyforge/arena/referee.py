"""Plays one game between seats, one for each player."""

from __future__ import annotations

import dataclasses
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from plyforge.game import hooks
from plyforge.game.position import Position
from plyforge.game.turns import CHANCE, MOST_PLAYERS
from plyforge.jit.limits import Control
from plyforge.jit.random_numbers import derive_seed
from plyforge.players.resignation import ResignedError
from plyforge.players.seat import Seat
from plyforge.search.agent import Analysis, ForfeitError

HOPELESS = 0.04  # a chance of winning
AGREEING_MOVES = 3  # of each player


class AbandonedError(Exception):
    """The game was stopped from outside, and counts for nothing."""


class Dice:
    """A stream of luck for each player, so that a second game can deal the same luck to the other program."""

    def __init__(self, seed: int) -> None:
        self.streams = [random.Random(derive_seed("dice", seed, side)) for side in range(MOST_PLAYERS)]

    def roll(self, position: Position) -> Position:
        """The position after a chance node's outcome."""
        rules = position.rules
        earlier = position.parent
        while earlier is not None and earlier.turn == CHANCE:
            earlier = earlier.parent
        state: object = position.state
        side = rules.viewer(state) if rules.has(hooks.NEXT_MOVER) else earlier.turn if earlier else 0  # type: ignore[arg-type]
        return position.play(self.streams[side].choices(position.codes, position.probabilities)[0])


@dataclass(frozen=True)
class Played:
    """A finished game. Lists are by player."""

    end: Position
    result: Any  # as `Position.result`
    analyses: list[list[Analysis]]
    seconds: list[float]
    forfeit: int | None = None  # the side that forfeited
    reason: str = ""  # for a forfeit or a resignation


def lost_by(loser: int, players: int, size: float) -> Any:
    """The result of a game that one player gives up."""
    if players > 2:
        return tuple(-size if side == loser else 0 for side in range(players))
    return size * (2 * loser - 1)


def _agreed_loser(analyses: list[list[Analysis]]) -> int | None:
    """The side that both players have long given up on."""
    chances = [[analysis.win_chance for analysis in each[-AGREEING_MOVES:]] for each in analyses]
    if any(len(each) < AGREEING_MOVES or None in each for each in chances):
        return None
    for side in range(2):
        hopes = [*chances[side], *(1 - (chance or 0) for chance in chances[1 - side])]
        if all((hope or 0) < HOPELESS for hope in hopes):
            return side
    return None


def play_game(
    seats: Sequence[Seat],
    opening: Position,
    seed: int = 0,
    dice_seed: int = 0,
    control: Control | None = None,
    adjudicates: bool = False,
) -> Played:
    """`seats[0]` plays as player 0. Afterwards each seat may learn from the game.

    With `adjudicates`, a game of two ends as soon as both players agree that it is decided.
    """
    position = opening
    dice = Dice(dice_seed)
    seconds = [0.0] * len(seats)
    analyses: list[list[Analysis]] = [[] for _ in seats]
    requests = [dataclasses.replace(seat.request, control=control) for seat in seats]
    side = 0
    loser = None  # of a game that was not played out
    forfeit = None
    reason = ""
    try:
        for side, seat in enumerate(seats):
            seat.new_game(derive_seed(seed, side))
        while not position.over:
            if position.turn == CHANCE:
                position = dice.roll(position)
                continue
            side = position.turn
            began = time.perf_counter()
            analysis = seats[side].think(position, requests[side])
            seconds[side] += time.perf_counter() - began
            if control and control.stopped:
                raise AbandonedError
            analyses[side].append(analysis)
            position = position.play(analysis.code)
            if adjudicates and side == 1 and not position.over and (loser := _agreed_loser(analyses)) is not None:
                break
    except ForfeitError as error:
        if control and control.stopped:
            raise AbandonedError from None
        loser = side
        forfeit = None if isinstance(error, ResignedError) else side
        reason = str(error)
    result = position.result or 0
    if loser is not None:  # the worst result, so that failing or resigning never pays
        result = lost_by(loser, len(seats), position.rules.facts.max_result)
    for side, seat in enumerate(seats):
        seat.game_over(position, side, result, analyses[side])
    return Played(position, result, analyses, seconds, forfeit, reason)
