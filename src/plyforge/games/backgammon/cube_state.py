"""The cube and the score, and how a game's end changes them.

A turn has up to four parts. The player on roll may double, the opponent answers, the dice fall, and the play is made.
The first two are the decisions with no dice.
"""

from __future__ import annotations

from plyforge.game.fields import number, numbers
from plyforge.game.turns import CHANCE
from plyforge.games.backgammon.board import BAR, OFF, OPENING, ROW
from plyforge.games.backgammon.cubeful import MOST_CUBE
from plyforge.games.backgammon.match_equity import LONGEST_MATCH, Needs
from plyforge.games.backgammon.rules import OPENING_PIPS, Backgammon
from plyforge.jit.primitives import table

CENTRED = 2
MOST_POINTS = 3 * MOST_CUBE
OPENING_ROW = table([OPENING.get(place, 0) for place in range(ROW)], "int8")


class CubeState(Backgammon):
    cube = number(high=MOST_CUBE)
    owner = number(high=CENTRED)
    score = numbers(2, high=LONGEST_MATCH + MOST_POINTS)  # for money, nothing until the game is over
    length = number(high=LONGEST_MATCH)  # 0 for money
    is_crawford = number(high=1)  # whether this is the game without doubles
    jacoby = number(high=1)

    def needs(self, side: int) -> Needs:
        return (self.length - self.score[side], self.length - self.score[1 - side]) if self.length else (0, 0)

    def has_legal_move(self) -> bool:
        return bool(max(self.score[0], self.score[1]) < max(self.length, 1))

    def is_opening(self) -> bool:
        return self.cube == 1 and super().is_opening()

    def is_about_cube(self) -> bool:
        return bool(self.turn != CHANCE and not self.roll)

    def is_doubled(self) -> bool:
        return bool(self.turn == 1 - self.on_roll)

    def has_access(self, side: int) -> bool:
        """Whether the rules let this player double. In a match of one point there is no cube."""
        return self.owner != 1 - side and not self.is_crawford and self.cube < MOST_CUBE and self.length != 1

    def counts_gammons(self) -> bool:
        return not self.jacoby or self.owner != CENTRED

    def begin_turn(self) -> None:
        self.turn = self.on_roll if self.has_access(self.on_roll) and not self.is_opening() else CHANCE

    def end_by_bearing_off(self) -> None:
        size = super().result()
        self.end_game(int(size < 0), self.cube * (abs(size) if self.counts_gammons() else 1))

    def end_game(self, winner: int, points: int) -> None:
        """The last game of all keeps its board."""
        was_close = max(self.score[0], self.score[1]) == self.length - 1
        self.score[winner] += points
        self.turn = CHANCE
        if self.has_legal_move():
            self.is_crawford = self.score[winner] == self.length - 1 and not was_close
            self.cube = 1
            self.owner = CENTRED
            self.on_roll = 0
            for side in range(2):
                self.pips[side] = OPENING_PIPS
                for place in range(OFF, BAR + 1):
                    self.checkers[side, place] = OPENING_ROW[place]
