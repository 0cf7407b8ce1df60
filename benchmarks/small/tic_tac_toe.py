"""Tic-tac-toe. A move is a cell, counted row by row."""

from plyforge import Game, cells, number, option

SIZE = option("size", 3)
LINE = option("line", 3)
DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))


class TicTacToe(Game):
    board = cells(SIZE, SIZE, kinds=3)
    winner = number(high=2)

    def moves(self):
        if not self.winner:
            for cell in range(SIZE * SIZE):
                if self.board[divmod(cell, SIZE)] == 0:
                    yield cell

    def play(self, move):
        row, column = divmod(move, SIZE)
        self.board[row, column] = self.turn + 1
        for down, right in DIRECTIONS:
            if self.run(row, column, down, right) + self.run(row, column, -down, -right) + 1 >= LINE:
                self.winner = self.turn + 1
        self.turn = 1 - self.turn

    def run(self, row, column, down, right):
        length = 0
        while 0 <= row + down < SIZE and 0 <= column + right < SIZE:
            row += down
            column += right
            if self.board[row, column] != self.turn + 1:
                break
            length += 1
        return length

    def result(self):
        return (0, 1, -1)[self.winner]
