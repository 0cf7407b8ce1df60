"""Hex, by Piet Hein and John Nash: take turns to place a stone, and join your two sides of the board with a chain.

     a b c
    1 . . X       Black (X) moves first, and joins the top to the bottom.
     2 O X .      White (O) joins the left to the right.
      3 . X O     Here Black has won, with c1, b2 and b3.

The rules are those of OpenSpiel's `hex`. A move is row * SIZE + column, and a1 is at the top left.
Known gap: there is no swap rule, so Black keeps the whole advantage of the first move.
"""

from plyforge import Game, cells, number, option

SIZE = option("size", 9)
EMPTY, BLACK, WHITE = 0, 1, 2
LETTERS = "abcdefghijklmnopqrstuvwxyz"[:SIZE]
# Each row lies half a cell to the right of the one above, so a cell touches six others.
STEPS = ((-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0))


class Hex(Game):
    board = cells(SIZE, SIZE, kinds=3)
    winner = number(high=WHITE)  # EMPTY until someone wins, then their colour
    player_names = ("Black", "White")

    def moves(self):
        if not self.winner:
            for row in range(SIZE):
                for column in range(SIZE):
                    if self.board[row, column] == EMPTY:
                        yield row * SIZE + column

    def play(self, move):
        row, column = divmod(move, SIZE)
        colour = self.turn + 1
        self.board[row, column] = colour
        if self.joins_sides(row, column):
            self.winner = colour
        self.turn = 1 - self.turn

    def joins_sides(self, row, column):
        """Whether this stone's chain touches both of its owner's sides."""
        colour = self.board[row, column]
        chain = {(row, column)}
        waiting = [(row, column)]
        lines = set()  # the rows that a black chain reaches, or the columns that a white one does
        while waiting:
            row, column = waiting.pop()
            lines.add(row if colour == BLACK else column)
            for down, right in STEPS:
                near = (row + down, column + right)
                on_board = 0 <= row + down < SIZE and 0 <= column + right < SIZE
                if on_board and self.board[near] == colour and near not in chain:
                    chain.add(near)
                    waiting.append(near)
        return 0 in lines and SIZE - 1 in lines

    def result(self):
        return 1 if self.winner == BLACK else -1  # a full board always has a winner

    # The rules end here. The rest is how moves and boards are written.

    def move_name(self, move):
        row, column = divmod(move, SIZE)
        return f"{LETTERS[column]}{row + 1}"

    def board_text(self):
        lines = ["  " + " ".join(LETTERS)]
        for row in range(SIZE):
            stones = " ".join(".XO"[colour] for colour in self.board[row])
            lines.append(f"{' ' * row}{row + 1:2} {stones}")
        lines.append("X joins top and bottom, O joins left and right")
        return "\n".join(lines)
