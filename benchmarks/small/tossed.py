"""Tic-tac-toe in which a coin says who begins, so that it is fair by construction."""

from tic_tac_toe import TicTacToe

from plyforge import CHANCE


class Tossed(TicTacToe):
    def setup(self):
        self.turn = CHANCE

    def moves(self):
        if self.turn == CHANCE:
            yield from (0, 1)
        else:
            yield from TicTacToe.moves(self)

    def play(self, move):
        if self.turn == CHANCE:
            self.turn = move
        else:
            TicTacToe.play(self, move)
