"""A game between a person and a player, which takes all other seats, for any front end."""

from __future__ import annotations

import dataclasses
import secrets
from typing import Any

from plyforge.arena.referee import Dice, lost_by
from plyforge.errors import PlyforgeError
from plyforge.game import hooks, uncompiled
from plyforge.game.position import Position
from plyforge.game.turns import CHANCE
from plyforge.jit.limits import Control
from plyforge.players.resignation import ResignedError
from plyforge.players.seat import Seat
from plyforge.records.record import Record
from plyforge.search.agent import Analysis

PERSON = "You"


class Session:
    """Call `step` until it is the person's turn, then `play`. When the game ends the seat may learn from it, once."""

    def __init__(self, start: Position, seat: Seat, person: int, seed: int | None = None) -> None:
        seed = secrets.randbits(62) if seed is None else seed
        self.position = start
        self.seat = seat
        self.person = person
        self.first_ply = start.ply
        self.resigned = False
        self.seat_resigned = False
        self.stated_result: Any = None  # of a game on record that ended away from the board
        self.has_learned = False
        self._dice = Dice(seed)
        self._analyses: list[Analysis] = []
        seat.new_game(seed)

    @property
    def result(self) -> Any:
        """As `Position.result`."""
        players = self.position.rules.players
        if self.stated_result is not None:
            return self.stated_result
        if not self.resigned and not self.seat_resigned:
            return self.position.result
        stake = uncompiled.call(self.position.game, hooks.STAKE) if self.position.rules.has(hooks.STAKE) else 1
        return lost_by(self.position.turn if self.seat_resigned else self.person, players, stake)

    @property
    def waits_for_person(self) -> bool:
        return self.result is None and self.position.turn == self.person

    def step(self, control: Control | None = None) -> Analysis | None:
        """Roll the dice, or have the player move. A search that is stopped plays nothing, nor does a resignation."""
        if self.position.turn == CHANCE:
            self._reach(self._dice.roll(self.position))
            return None
        try:
            analysis = self.seat.think(self.position, dataclasses.replace(self.seat.request, control=control))
        except ResignedError:
            self.seat_resigned = True
            self._reach(self.position)
            return None
        if control and control.stopped:
            return None
        self._analyses.append(analysis)
        self._reach(self.position.play(analysis.code))
        return analysis

    def play(self, move: str) -> None:
        if not self.waits_for_person:
            raise PlyforgeError("The game is over." if self.result is not None else "It is not your turn.")
        self._reach(self.position.after(move))

    def undo(self) -> None:
        """Take back a resignation, or else go back to the person's last choice."""
        if self.resigned or self.stated_result is not None:
            self.resigned = False
            self.stated_result = None
            return
        earlier = self.position.line()[self.first_ply : -1]
        own = [position for position in earlier if position.turn == self.person]
        if not own:
            raise PlyforgeError("There is no move of yours to take back.")
        self.position = ([each for each in own if len(each.codes) > 1] or own)[-1]
        self.seat_resigned = False
        self._analyses = [each for each in self._analyses if each.position.ply < self.position.ply]

    def resign(self) -> None:
        self.resigned = self.resigned or self.result is None
        self._reach(self.position)

    def _reach(self, position: Position) -> None:
        self.position = position
        if self.result is not None and not self.has_learned:
            self.learn()

    def learn(self) -> None:
        self.has_learned = True
        self.seat.game_over(self.position, 1 - self.person, self.result, self._analyses)

    def record(self) -> Record:
        names = tuple(PERSON if side == self.person else self.seat.name for side in range(self.position.rules.players))
        return Record(self.position, self.result, names)
