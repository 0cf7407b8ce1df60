"""Pig: roll a die as often as you dare, and hold to bank the total. A 1 loses it. The first to 100 wins."""

from plyforge import CHANCE, Game, number, numbers

GOAL = 100
ROLL, HOLD = 0, 1


class Pig(Game):
    banked = numbers(2, high=GOAL + 5)
    at_risk = number(high=GOAL + 5)
    roller = number(high=1)  # whose go it is, which `turn` does not say while the die is in the air

    def moves(self):
        if max(self.banked[0], self.banked[1]) >= GOAL:
            return
        if self.turn == CHANCE:
            yield from range(1, 7)
        else:
            yield ROLL
            if self.at_risk:
                yield HOLD

    def play(self, move):
        if self.turn != CHANCE:
            if move == ROLL:
                self.turn = CHANCE
            else:
                self.bank(self.at_risk)
        elif move == 1:
            self.bank(0)
        elif self.banked[self.roller] + self.at_risk + move >= GOAL:
            self.bank(self.at_risk + move)
        else:
            self.at_risk += move
            self.turn = self.roller

    def bank(self, points):
        self.banked[self.roller] += points
        self.at_risk = 0
        self.roller = self.turn = 1 - self.roller

    def result(self):
        return 1 if self.banked[0] >= GOAL else -1

    def move_name(self, move):
        return str(move) if self.turn == CHANCE else ("roll", "hold")[move]
