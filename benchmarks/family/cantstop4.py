"""Can't Stop for four. Roll four dice, pair them, and climb with up to three runners. Three columns win.

A roll is one of the 126 sorted sets of dice. A climb is first * 13 + second, the columns to advance, with
second 0 if there is only one. After a climb comes ROLL or STOP. A roll that allows no climb loses the runners.
"""

from collections import Counter
from itertools import product

from plyforge import CHANCE, Game, number, numbers

COLUMNS = range(2, 13)
HEIGHT = {column: 13 - 2 * abs(column - 7) for column in COLUMNS}
WAYS = Counter(tuple(sorted(dice)) for dice in product(range(1, 7), repeat=4))
ROLLS = sorted(WAYS)
ROLL, STOP = 0, 1


class CantStop(Game):
    players = 4
    camps = numbers(4, 13)  # each player's saved height, by column
    runners = numbers(13)  # 0 where there is none
    dice = numbers(4)  # 0 once they are used
    roller = number()

    def setup(self):
        self.turn = CHANCE

    def claimed(self, player):
        return [column for column in COLUMNS if self.camps[player, column] == HEIGHT[column]]

    def climbs(self):
        closed = {column for player in range(4) for column in self.claimed(player)}
        running = {column for column in COLUMNS if self.runners[column]}
        a, b, c, d = self.dice
        found = set()
        for pair in [(a + b, c + d), (a + c, b + d), (a + d, b + c)]:
            usable = sorted(
                column for column in pair
                if column not in closed and self.runners[column] < HEIGHT[column] and len(running | {column}) <= 3
            )  # fmt: skip
            if len(usable) == 2 and len(running | set(usable)) <= 3:
                found.add(usable[0] * 13 + usable[1])
            else:
                found.update(column * 13 for column in usable)
        return sorted(found)

    def moves(self):
        if any(len(self.claimed(player)) >= 3 for player in range(4)):
            return []
        if self.turn == CHANCE:
            return list(range(len(ROLLS)))
        return self.climbs() if self.dice[0] else [ROLL, STOP]

    def probability(self, outcome):
        return WAYS[ROLLS[outcome]] / 6**4

    def play(self, move):
        if self.turn == CHANCE:
            self.dice[:] = ROLLS[move]
            self.turn = self.roller
            if not self.climbs():
                self.hand_over()
        elif move == ROLL:
            self.turn = CHANCE
        elif move == STOP:
            for column in COLUMNS:
                self.camps[self.roller, column] = max(self.camps[self.roller, column], self.runners[column])
            self.hand_over()
        else:
            for column in divmod(move, 13):
                if column:
                    height = max(self.runners[column], self.camps[self.roller, column])
                    self.runners[column] = min(height + 1, HEIGHT[column])
            self.dice[:] = 0

    def hand_over(self):
        self.runners[:] = 0
        self.dice[:] = 0
        self.roller, self.turn = (self.roller + 1) % 4, CHANCE

    def result(self):
        return tuple(int(len(self.claimed(player)) >= 3) for player in range(4))
