"""Ends a game of self-play that has long been decided."""

from __future__ import annotations

from plyforge.jit import Struct, inline
from plyforge.jit.random_numbers import Random

PLIES = 8
PLAYED_OUT = 0.2  # the share of games that go on regardless, so that the model also learns how to finish


class Resignation(Struct):
    threshold: float  # a game is resigned after PLIES plies beyond this value
    lopsided_plies: int
    is_allowed: bool

    @inline
    def begin(self, random: Random) -> None:
        self.lopsided_plies = 0
        self.is_allowed = random.uniform() >= PLAYED_OUT

    @inline
    def is_due(self, lead: float) -> bool:
        """Hear the worth of the player who is ahead, at one more ply."""
        self.lopsided_plies = self.lopsided_plies + 1 if lead > self.threshold else 0
        return self.is_allowed and self.lopsided_plies >= PLIES
