"""2048, by Gabriele Cirulli: slide the tiles, merge equal ones, and score their sum.

After each slide a new tile falls on a random empty cell: a 2, or one time in ten a 4. The game ends when nothing can
slide. It goes on past the tile 2048.

A cell holds the exponent of its tile, so 3 stands for an 8. A slide is a direction, and a new tile is
(row, column, exponent).
"""

from plyforge import CHANCE, Game, cells, number, option

SIZE = option("size", 4)
DIRECTIONS = ("left", "right", "up", "down")


def place(direction, line, step):
    """The cell that lies so many steps from the wall towards which the tiles slide."""
    along = SIZE - 1 - step if direction % 2 else step
    return (line, along) if direction < 2 else (along, line)


class TwentyFortyEight(Game):
    players = 1
    board = cells(SIZE, SIZE, kinds=SIZE * SIZE + 2)
    score = number(high=2_000_000_000)
    falling = number(high=2)  # the new tiles that are still to come

    def setup(self):
        self.falling = 2
        self.turn = CHANCE

    def moves(self):
        if self.turn == CHANCE:
            for row in range(SIZE):
                for column in range(SIZE):
                    if self.board[row, column] == 0:
                        yield row, column, 1
                        yield row, column, 2
        else:
            for direction in range(4):
                if self.can_slide(direction):
                    yield direction

    def can_slide(self, direction):
        for line in range(SIZE):
            for step in range(1, SIZE):
                tile = self.board[place(direction, line, step)]
                if tile and self.board[place(direction, line, step - 1)] in (0, tile):
                    return True
        return False

    def probability(self, outcome):
        empty_cells = (self.board == 0).sum()
        return (0.9 if outcome[2] == 1 else 0.1) / empty_cells

    def play(self, move):
        if self.turn == CHANCE:
            row, column, exponent = move
            self.board[row, column] = exponent
            self.falling -= 1
        else:
            for line in range(SIZE):
                self.slide(move, line)
            self.falling = 1
        self.turn = CHANCE if self.falling else 0

    def slide(self, direction, line):
        filled = 0
        open_tile = 0  # the last one, unless it has just been merged
        for step in range(SIZE):
            tile = self.board[place(direction, line, step)]
            self.board[place(direction, line, step)] = 0
            if tile and tile == open_tile:
                self.board[place(direction, line, filled - 1)] = tile + 1
                self.score += 2 << tile
                open_tile = 0
            elif tile:
                self.board[place(direction, line, filled)] = tile
                filled += 1
                open_tile = tile

    def result(self):
        return self.score

    # The rules end here. The rest is how moves and boards are written.

    def move_name(self, move):
        if self.turn != CHANCE:
            return DIRECTIONS[move]
        row, column, exponent = move
        return f"{2**exponent}@{chr(ord('a') + column)}{SIZE - row}"

    def board_picture(self, picture):
        picture.frame(100 * SIZE + 40, 100 * SIZE + 100, "#6b4a32")
        picture.text(50 * SIZE + 20, 100 * SIZE + 60, f"Score {self.score:,}", 30, fill="#f3e3c8")
        for row in range(SIZE):
            for column in range(SIZE):
                x, y = 70 + 100 * column, 70 + 100 * row
                power = int(self.board[row, column])
                colour = f"hsl({45 - 3 * power}, 70%, {max(85 - 2 * power, 45)}%)"
                picture.shape("rect", x=x - 46, y=y - 46, width=92, height=92, rx=8, fill=colour)
                picture.text(x, y, 2**power if power else "", 30, font_weight=600)

    def board_text(self):
        rows = (" ".join(f"{2**tile if tile else '.':>5}" for tile in row) for row in self.board.tolist())
        return "\n".join([*rows, f"Score: {self.score}"])
