"""The game of the stored samples. It stands for a user's file, so it must never change."""

from plyforge import Game, cells, number

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
WORTH = [0.1, 0.0, 0.1, 0.0, 0.3, 0.0, 0.1, 0.0, 0.1]


class Noughts(Game):
    board = cells(9, kinds=3)
    winner = number(high=2)
    term_names = ("edges", "corners", "centre")

    def moves(self):
        for square in range(9):
            if not self.winner and not self.board[square]:
                yield square

    def play(self, square):
        self.board[square] = mark = self.turn + 1
        for a, b, c in LINES:
            if self.board[a] == mark and self.board[b] == mark and self.board[c] == mark:
                self.winner = mark
        self.turn = 1 - self.turn

    def result(self):
        return (self.winner == 1) - (self.winner == 2)

    def owner(self, square):
        return 0 if self.board[square] == 0 else 1 if self.board[square] == self.turn + 1 else -1

    def evaluate(self):
        total = 0.0
        for square in range(9):
            total += WORTH[square] * self.owner(square)
        return total

    def write_terms(self, out):
        for square in range(9):
            out[2 if square == 4 else 1 - square % 2] += self.owner(square)
