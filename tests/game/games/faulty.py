"""One game with many faults, which random play never meets: a position's `fault` field chooses one."""

import math

from plyforge import Game, cells, number

WORTH = {0: 1}


class Faulty(Game):
    board = cells(3, kinds=2)
    plies = number()
    fault = number()

    def moves(self):
        if self.plies == 2 and self.fault == 1:
            yield -1  # 1: A move is an integer from 0
        if self.plies == 2 and self.fault == 2:
            yield from range(100_000)  # 2: Too many moves
        if self.plies < 4:
            yield from (0, 1)

    def play(self, move):
        self.plies += 1
        self.turn = 1 - self.turn
        fault = self.fault if self.plies == 2 else 0
        if fault == 3:
            self.board[move + 3] = 1  # 3: IndexError
        if fault == 4:
            self.plies = [move, 1][10**9 * fault]  # 4: IndexError
        if fault == 5:
            self.plies += 40_000  # 5: 40002 does not fit in plies
        if fault == 6:
            self.board[0] = 2  # 6: 2 does not fit in board
        if fault == 7:
            self.turn = 3  # 7: Use 0, 1 or plyforge.CHANCE
        if fault == 8:
            self.plies //= move  # 8: ZeroDivisionError
        if fault == 9:
            self.plies = WORTH[move]  # 9: KeyError
        if fault == 10:
            self.plies = self.bottomless(move)
        if fault == 11:
            raise ValueError("my own words")  # 11: my own words
        while fault == 12: pass  # 12: this loop never ends  # noqa: E701  # fmt: skip

    def bottomless(self, depth):
        return self.bottomless(depth + 1) * 2 % 7 + self.bottomless(depth + 2)  # 10: RecursionError

    def result(self):  # 13: must return a finite number
        if self.fault != 13:
            return 1

    def evaluate(self):  # 14: must return a finite number
        return math.nan if self.fault == 14 and self.plies else 0.0
