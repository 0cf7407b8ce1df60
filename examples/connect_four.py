"""Connect Four: drop a disc into a column; four in a line win. A move is the column, 0 to 6."""

from plyforge import Game, cells, number, numbers, option

ROWS = option("rows", 6)
COLUMNS = option("columns", 7)
DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))


class ConnectFour(Game):
    board = cells(ROWS, COLUMNS, kinds=3)  # 0 is empty, 1 and 2 are the players' discs; row 0 is on top
    height = numbers(COLUMNS)
    winner = number()  # 0 until someone wins, then their disc

    def moves(self):
        if not self.winner:
            for column in range(COLUMNS):
                if self.height[column] < ROWS:
                    yield column

    def play(self, column):
        row = ROWS - 1 - self.height[column]
        disc = self.turn + 1
        self.board[row, column] = disc
        self.height[column] += 1
        self.turn = 1 - self.turn
        for down, right in DIRECTIONS:
            if self.run(row, column, down, right) + self.run(row, column, -down, -right) >= 3:
                self.winner = disc

    def run(self, row, column, down, right):
        """How many discs like this one follow it in a direction."""
        disc = self.board[row, column]
        length = 0
        row, column = row + down, column + right
        while 0 <= row < ROWS and 0 <= column < COLUMNS and self.board[row, column] == disc:
            row, column = row + down, column + right
            length += 1
        return length

    def result(self):
        return (0, 1, -1)[self.winner]
