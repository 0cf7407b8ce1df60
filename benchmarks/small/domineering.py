"""Domineering: one player lays dominoes upright, the other across. Whoever cannot lay one loses."""

from plyforge import Game, cells, option

SIZE = option("size", 5)


class Domineering(Game):
    board = cells(SIZE, SIZE, kinds=2)
    player_names = ("Vertical", "Horizontal")

    def moves(self):
        down = 1 - self.turn
        right = self.turn
        for row in range(SIZE - down):
            for column in range(SIZE - right):
                if not self.board[row, column] and not self.board[row + down, column + right]:
                    yield row, column

    def play(self, move):
        row, column = move
        self.board[row, column] = 1
        self.board[row + 1 - self.turn, column + self.turn] = 1
        self.turn = 1 - self.turn

    def result(self):
        return 1 if self.turn else -1
