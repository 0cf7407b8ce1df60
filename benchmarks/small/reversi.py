"""Othello on a small board. The result is the lead in discs; with `empties`, the winner gets the empty squares."""

from plyforge import Game, cells, option

SIZE = option("size", 4)
EMPTIES = option("empties", False)
DIRECTIONS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]


class Reversi(Game):
    board = cells(SIZE, SIZE, kinds=3)

    def setup(self):
        middle = SIZE // 2
        self.board[middle - 1 : middle + 1, middle - 1 : middle + 1] = [[2, 1], [1, 2]]

    def flanked(self, row, column, down, right):
        count = 0
        while True:
            row += down
            column += right
            if not (0 <= row < SIZE and 0 <= column < SIZE) or self.board[row, column] == 0:
                return 0
            if self.board[row, column] == self.turn + 1:
                return count
            count += 1

    def moves(self):
        for row in range(SIZE):
            for column in range(SIZE):
                if self.board[row, column] == 0 and any(self.flanked(row, column, *step) for step in DIRECTIONS):
                    yield row, column

    def play(self, move):
        row, column = move
        for down, right in DIRECTIONS:
            for step in range(self.flanked(row, column, down, right) + 1):
                self.board[row + step * down, column + step * right] = self.turn + 1
        self.turn = 1 - self.turn
        if not any(True for _ in self.moves()):  # a pass
            self.turn = 1 - self.turn

    def result(self):
        lead = (self.board == 1).sum() - (self.board == 2).sum()
        spare = (self.board == 0).sum() if EMPTIES else 0
        return lead + spare if lead > 0 else lead - spare if lead < 0 else 0
