"""Small games for one, three and more players."""

from support import EXAMPLES

import plyforge as pf

ROLIT = str(EXAMPLES / "rolit.py")
TILES = str(EXAMPLES / "twenty_forty_eight.py")


def make_pig(players=3, goal=20):
    class Pig(pf.Game):
        """With the rules of OpenSpiel's `pig`, in which a player who has enough must hold."""

        banked = pf.numbers(players, high=goal + 6)
        at_risk = pf.number(high=goal + 6)
        roller = pf.number(high=players)

        def moves(self):
            if max(self.banked) >= goal:
                return []
            if self.turn == pf.CHANCE:
                return list(range(6))
            return [1] if self.banked[self.turn] + self.at_risk >= goal else [0, 1]

        def play(self, move):
            if self.turn == pf.CHANCE:
                self.at_risk += move + 1
                self.turn = self.roller
                if move == 0:
                    self.hand_over()
            elif move == 0:
                self.turn = pf.CHANCE
            else:
                self.banked[self.turn] += self.at_risk
                self.hand_over()

        def hand_over(self):
            self.at_risk = 0
            self.turn = self.roller = (self.roller + 1) % players

        def result(self):
            return [1 if points >= goal else -1 / (players - 1) for points in self.banked]

    Pig.players = players
    return Pig


class Pebbles(pf.Game):
    """Three take turns to empty one of five pits into their hand, or now and then to toss a coin for two points."""

    players = 3
    pits = pf.numbers(5)
    hands = pf.numbers(3)
    tosser = pf.number()

    def setup(self):
        self.pits[:] = 7, 5, 4, 2, 1

    def moves(self):
        if self.turn == pf.CHANCE:
            return [0, 1]
        return [(pit, toss) for pit in range(5) if self.pits[pit] for toss in range(1 + (pit == 2))]

    def probability(self, outcome):
        return 0.25 if outcome else 0.75

    def play(self, move):
        if self.turn == pf.CHANCE:
            self.hands[self.tosser] += 8 * move - 2
            self.turn = (self.tosser + 1) % 3
            return
        pit, toss = move
        self.hands[self.turn] += self.pits[pit]
        self.pits[pit] = 0
        self.tosser = self.turn
        self.turn = pf.CHANCE if toss else (self.turn + 1) % 3

    def result(self):
        return tuple(self.hands)

    def evaluate(self):
        return self.hands[0], self.hands[1], self.hands[2]


class Rerolls(pf.Game):
    """Roll a die up to three times, and keep the last roll. A point is worth a million. The best play gives 14/3."""

    players = 1
    rolls = pf.number(high=3)
    die = pf.number(high=6)
    score = pf.number(high=6_000_000)

    def setup(self):
        self.turn = pf.CHANCE

    def moves(self):
        if self.turn == pf.CHANCE:
            return list(range(1, 7))
        return [] if self.score else [0, 1] if self.rolls < 3 else [0]

    def play(self, move):
        if self.turn == pf.CHANCE:
            self.die = move
            self.rolls += 1
            self.turn = 0
        elif move:
            self.turn = pf.CHANCE
        else:
            self.score = 1_000_000 * self.die

    def result(self):
        return self.score
