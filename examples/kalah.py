"""Kalah with six pits a side and four seeds a pit. A move is one of the mover's pits, 0 to 5.

Sow a pit's seeds anticlockwise, skipping the opponent's store. Ending in your own store earns another
turn. Ending in an empty pit of your own captures that seed and those opposite, if there are any.
"""

from plyforge import Game, numbers, option

PITS = option("pits", 6)
SEEDS = option("seeds", 4)
LONE_CAPTURE = option("lone_capture", False)  # whether the last seed is captured even if there are none opposite
STORE = PITS  # each side's store follows its pits


class Kalah(Game):
    seeds = numbers(2, PITS + 1, high=2 * PITS * SEEDS)
    max_result = 2 * PITS * SEEDS

    def setup(self):
        self.seeds[:, :PITS] = SEEDS

    def in_pits(self, side):
        return sum(self.seeds[side, pit] for pit in range(PITS))

    def moves(self):
        if self.in_pits(1 - self.turn):  # the game ends when either side is bare
            for pit in range(PITS):
                if self.seeds[self.turn, pit]:
                    yield pit

    def play(self, pit):
        mover = side = self.turn
        hand = self.seeds[side, pit]
        self.seeds[side, pit] = 0
        for _ in range(hand):
            pit += 1
            if pit > STORE or (pit == STORE and side != mover):
                side, pit = 1 - side, 0
            self.seeds[side, pit] += 1
        if pit == STORE:
            return  # the same player moves again
        opposite = PITS - 1 - pit
        if side == mover and self.seeds[side, pit] == 1 and (LONE_CAPTURE or self.seeds[1 - side, opposite]):
            self.seeds[side, STORE] += 1 + self.seeds[1 - side, opposite]
            self.seeds[side, pit] = self.seeds[1 - side, opposite] = 0
        self.turn = 1 - mover

    def result(self):
        """The difference in seeds. Those left in a side's pits are that side's."""
        return self.seeds[0, STORE] + self.in_pits(0) - self.seeds[1, STORE] - self.in_pits(1)
