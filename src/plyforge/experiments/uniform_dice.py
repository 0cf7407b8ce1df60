"""A game whose tree has one shape throughout, for counting nodes."""

from collections.abc import Iterator

from plyforge.game.fields import number
from plyforge.game.game import Game
from plyforge.game.turns import CHANCE

CHOICES = 4
GOAL = 50


class UniformDice(Game):
    """A tug of war. A turn is a roll of a die with `rolls` faces, then a choice of how hard to pull."""

    rolls = number()
    lead = number()
    mover = number()

    def setup(self) -> None:
        self.rolls = 6

    def moves(self) -> Iterator[int]:
        if abs(self.lead) < GOAL:
            yield from range(self.rolls if self.turn == CHANCE else CHOICES)

    def play(self, move: int) -> None:
        if self.turn == CHANCE:
            self.lead += (move % 5) * (1 - 2 * self.mover)
            self.turn = self.mover
        else:
            self.lead += move * (1 - 2 * self.turn)
            self.mover = 1 - self.turn
            self.turn = CHANCE

    def result(self) -> int:
        return 1 if self.lead > 0 else -1

    def next_mover(self) -> int:
        return self.mover
