"""Rolit, which is Othello for three or four. Place a ball, turn the balls that you trap, and end with the most.

A ball goes on an empty cell beside another ball. It traps each unbroken line of other colours that ends in one of your
own. You must trap something if you can. The game ends when the board is full.

A move is (row, column).
"""

from plyforge import Game, cells, option

PLAYERS = option("players", 3)
SIZE = option("size", 8)
STEPS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]


class Rolit(Game):
    players = PLAYERS
    player_names = ("Red", "Yellow", "Green", "Blue")[:PLAYERS]
    board = cells(SIZE, SIZE, kinds=5)  # 0 is empty; all four colours start on the board, however many play

    def setup(self):
        middle = SIZE // 2
        self.board[middle - 1 : middle + 1, middle - 1 : middle + 1] = [[1, 2], [4, 3]]

    def at(self, row, column):
        return self.board[row, column] if 0 <= row < SIZE and 0 <= column < SIZE else 0

    def trapped(self, row, column, down, right):
        """How many balls the mover would trap from this cell, in one direction."""
        for distance in range(1, SIZE):
            ball = self.at(row + distance * down, column + distance * right)
            if ball == 0:
                break
            if ball == self.turn + 1:
                return distance - 1
        return 0

    def moves(self):
        beside = [
            (row, column)
            for row in range(SIZE)
            for column in range(SIZE)
            if self.board[row, column] == 0 and any(self.at(row + down, column + right) for down, right in STEPS)
        ]
        trapping = [move for move in beside if any(self.trapped(*move, *step) for step in STEPS)]
        return trapping or beside

    def play(self, move):
        row, column = move
        for down, right in STEPS:
            for distance in range(1, 1 + self.trapped(row, column, down, right)):
                self.board[row + distance * down, column + distance * right] = self.turn + 1
        self.board[row, column] = self.turn + 1
        self.turn = (self.turn + 1) % PLAYERS

    def result(self):
        balls = tuple((self.board == player + 1).sum() for player in range(PLAYERS))
        return balls if PLAYERS > 2 else balls[0] - balls[1]
