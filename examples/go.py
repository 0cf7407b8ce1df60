"""Go: take turns to place a stone or pass, capture what you surround, and end with more of the board.

The rules are Tromp and Taylor's, but with simple ko and without suicide. A group is stones of one colour that are
joined along the lines, and it is captured when it has no liberty: no empty point beside it. Two passes in a row end the
game. A player's area is their stones, and the empty regions that touch only their stones. White adds KOMI.

A move is row * SIZE + column with row 0 on top, or PASS. Moves are named as in the Go Text Protocol: A1 is at the
bottom left, and there is no column I.

Known gaps:
- There is no superko. A longer cycle, such as a triple ko, is drawn when a position comes for the third time.
- The board is scored as it stands, so capture dead stones before you pass.
- There are no handicap stones.
"""

from plyforge import Game, cells, number, option

SIZE = option("size", 9)
KOMI = option("komi", 7.5)

POINTS = SIZE * SIZE
PASS = POINTS
NO_KO = POINTS
EMPTY, BLACK, WHITE = 0, 1, 2
LETTERS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"[:SIZE]


def points_beside(point):
    row, column = divmod(point, SIZE)
    around = ((row - 1, column), (row, column - 1), (row, column + 1), (row + 1, column))
    return [y * SIZE + x for y, x in around if 0 <= y < SIZE and 0 <= x < SIZE]


NEIGHBOURS = [points_beside(point) for point in range(POINTS)]


class Go(Game):
    board = cells(SIZE, SIZE, kinds=3)
    ko = number(high=NO_KO)  # the point where the mover may not recapture at once
    passes = number(high=2)  # in a row
    player_names = ("Black", "White")

    def setup(self):
        self.ko = NO_KO

    def at(self, point):
        return self.board[point // SIZE, point % SIZE]

    def put(self, point, colour):
        self.board[point // SIZE, point % SIZE] = colour

    def moves(self):
        if self.passes < 2:
            for point in range(POINTS):
                if self.at(point) == EMPTY and point != self.ko and not self.is_suicide(point):
                    yield point
            yield PASS

    def is_suicide(self, point):
        """Whether the mover's stone would have no liberty here, even after its captures."""
        for near in NEIGHBOURS[point]:
            if self.at(near) == EMPTY:
                return False
        for near in NEIGHBOURS[point]:
            is_friend = self.at(near) == self.turn + 1
            survives = self.has_liberty(near, besides=point)
            if is_friend and survives:
                return False  # the stone shares that group's liberty
            if not is_friend and not survives:
                return False  # the stone captures that group
        return True

    def has_liberty(self, stone, besides):
        """Whether the stone's group has a liberty besides one point. The first that turns up ends the search."""
        colour = self.at(stone)
        seen = {stone}
        waiting = [stone]
        while waiting:
            for near in NEIGHBOURS[waiting.pop()]:
                if self.at(near) == EMPTY and near != besides:
                    return True
                if self.at(near) == colour and near not in seen:
                    seen.add(near)
                    waiting.append(near)
        return False

    def play(self, move):
        self.ko = NO_KO
        if move == PASS:
            self.passes += 1
        else:
            self.passes = 0
            self.place_stone(move)
        self.turn = 1 - self.turn

    def place_stone(self, point):
        enemy = WHITE if self.turn == 0 else BLACK
        is_surrounded = all(self.at(near) == enemy for near in NEIGHBOURS[point])
        self.put(point, self.turn + 1)
        captured = []
        for near in NEIGHBOURS[point]:
            if self.at(near) == enemy and not self.has_liberty(near, besides=point):
                for stone in self.region(near):
                    self.put(stone, EMPTY)
                    captured.append(stone)
        if is_surrounded and len(captured) == 1:  # taking back at once would bring back the same board
            self.ko = captured[0]

    def region(self, start):
        """The points that are joined to this one and hold the same: a group of stones, or an empty region."""
        points = [start]
        seen = {start}
        for point in points:  # the list grows as we go
            for near in NEIGHBOURS[point]:
                if self.at(near) == self.at(start) and near not in seen:
                    seen.add(near)
                    points.append(near)
        return points

    def result(self):
        area = [0, 0, 0]  # by colour
        counted = set()
        for point in range(POINTS):
            if self.at(point) != EMPTY:
                area[self.at(point)] += 1
            elif point not in counted:
                region = self.region(point)
                counted.update(region)
                area[self.owner(region)] += len(region)
        lead = area[BLACK] - area[WHITE] - KOMI
        if lead == 0:  # only if KOMI is a whole number
            return 0
        return 1 if lead > 0 else -1

    def owner(self, region):
        """The one colour that an empty region touches, or EMPTY if it touches both or neither."""
        touched = {self.at(near) for point in region for near in NEIGHBOURS[point]}
        if (BLACK in touched) == (WHITE in touched):
            return EMPTY
        return BLACK if BLACK in touched else WHITE

    # The rules end here. The rest is how moves and boards are written.

    def move_name(self, move):
        if move == PASS:
            return "pass"
        row, column = divmod(move, SIZE)
        return f"{LETTERS[column]}{SIZE - row}"

    def board_text(self):
        lines = ["   " + " ".join(LETTERS)]
        for row in range(SIZE):
            stones = " ".join(".XO"[colour] for colour in self.board[row])
            lines.append(f"{SIZE - row:2} {stones}")
        return "\n".join(lines)
