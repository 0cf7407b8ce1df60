"""Games of many shapes, each written in a style of its own, as their makers might."""

import copy
from collections import deque
from enum import IntEnum
from itertools import product

import numpy as np

import plyforge as pf
from plyforge import CHANCE, Game, bitboard, bitboards, cells, number, numbers

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class TicTacToe(Game):
    """Lists, generator expressions, and a helper that may answer None."""

    board = cells(9, kinds=3)

    def winner(self):
        for line in LINES:
            for player in (0, 1):
                if all(self.board[square] == player + 1 for square in line):
                    return player

    def moves(self):
        if self.winner() is not None:
            return []
        return [square for square, mark in enumerate(self.board) if not mark]

    def play(self, square):
        self.board[square] = self.turn + 1
        self.turn ^= 1

    def result(self):
        if self.winner() == 0:
            return 1
        elif self.winner() == 1:
            return -1
        elif 0 not in self.board:
            return 0


class Nim(Game):
    """Returns an empty list here and a range there, and has names for its moves."""

    left = number()

    def setup(self):
        self.left = 10

    def moves(self):
        if self.left == 0:
            return []
        return range(1, min(3, self.left) + 1)

    def play(self, count):
        self.left -= count
        self.turn = not self.turn

    def result(self):
        return 1 if self.turn else -1

    def move_name(self, count):
        return f"take{count}"


class Misere(Nim):
    """Inherits."""

    def setup(self):
        super().setup()
        self.left -= 1

    def result(self):
        return -super().result()


SIZE = 4
STEPS = [(0, 1), (1, 0), (-1, 0), (0, -1), (1, -1), (-1, 1)]
NEIGHBOURS = {
    (r, c): [(r + a, c + b) for a, b in STEPS if 0 <= r + a < SIZE and 0 <= c + b < SIZE]
    for r, c in product(range(SIZE), repeat=2)
}


class Hex(Game):
    """A flood fill, with a dictionary, a queue and a set."""

    board = cells(SIZE, SIZE, kinds=3)
    won = number()

    def moves(self):
        for row, column in product(range(SIZE), repeat=2):
            if not self.won and not self.board[row][column]:
                yield row * SIZE + column

    def play(self, move):
        start = divmod(move, SIZE)
        self.board[start] = self.turn + 1
        queue = deque([start])
        seen = {start}
        while queue:
            for cell in NEIGHBOURS[queue.popleft()]:
                if cell not in seen and self.board[cell] == self.turn + 1:
                    seen.add(cell)
                    queue.append(cell)
        if len({cell[self.turn] for cell in seen}) == SIZE:
            self.won = 1 - 2 * self.turn
        self.turn = 1 - self.turn

    def result(self):
        return self.won


class Piece(IntEnum):
    NONE, WHITE, BLACK = range(3)


class Breakthrough(Game):
    """An enumeration, NumPy, and a copy to try a move on."""

    board = cells(5, 4, kinds=len(Piece))

    def setup(self):
        self.board[0] = Piece.WHITE
        self.board[-1] = Piece.BLACK

    @property
    def own(self):
        return Piece.BLACK if self.turn else Piece.WHITE

    def steps(self, row, column):
        ahead = row + (-1 if self.turn else 1)
        for to in (column - 1, column, column + 1):
            if 0 <= to < 4 and self.board[ahead, to] != self.own and (to != column or not self.board[ahead, to]):
                yield (row * 4 + column) * 20 + ahead * 4 + to

    def moves(self):
        if Piece.BLACK not in self.board[0] and not np.any(self.board[-1] == Piece.WHITE):
            for row, column in np.argwhere(self.board == self.own):
                yield from self.steps(row, column)

    def play(self, move):
        source, target = divmod(move, 20)
        self.board[divmod(target, 4)] = self.own
        self.board[divmod(source, 4)] = Piece.NONE
        self.turn = 1 - self.turn

    def result(self):
        return 1 if self.turn else -1

    def move_priority(self, move):
        child = copy.deepcopy(self)
        child.play(move)
        return np.count_nonzero(self.board) - np.count_nonzero(child.board)


BOXES = [
    sum(1 << edge for edge in (2 * r + c, 2 * r + c + 2, 58 + 3 * r + c, 59 + 3 * r + c))
    for r in (0, 1)
    for c in (0, 1)
]
EDGES = 0b111111 << 58 | 0b111111


class DotsAndBoxes(Game):
    """A bitboard that uses its top bit, and extra turns."""

    lines = bitboard()
    boxes = numbers(2)

    def moves(self):
        free = EDGES & ~self.lines
        while free:
            yield (free & -free).bit_length() - 1
            free &= free - 1

    def play(self, edge):
        self.lines |= 1 << edge
        closed = sum(box >> edge & 1 and self.lines & box == box for box in BOXES)
        self.boxes[self.turn] += closed
        if not closed:
            self.turn = 1 - self.turn

    def result(self):
        return self.boxes[0] - self.boxes[1]


class Auction(Game):
    """Thousands of moves, which are huge integers."""

    bids = bitboards(2)

    def moves(self):
        if not self.bids[1]:
            yield from range(2**63 - 5000, 2**63 - 1)
            yield 2**63 - 1

    def play(self, bid):
        self.bids[self.turn] = bid
        self.turn = 1 - self.turn

    def result(self):
        return 1 if (self.bids[0] ^ self.bids[1]) % 7 else -1


class LoadedRace(Game):
    """Weighted chance: walk one step, or gamble on three."""

    ODDS = {0: 0.5, 1: 0.1, 3: 0.4}
    place = numbers(2)
    mover = number(high=1)

    def moves(self):
        if max(self.place) < 6:
            yield from [0, 1, 3] if self.turn == CHANCE else [0, 1]

    def probability(self, outcome):
        return self.ODDS[outcome]

    def play(self, move):
        if self.turn != CHANCE and move:
            self.turn = CHANCE
        else:
            self.place[self.mover] += move if self.turn == CHANCE else 1
            self.turn = self.mover = 1 - self.mover

    def result(self):
        return 1.0 if self.place[0] >= 6 else -1.0


class Chase(Game):
    """Positions repeat, and a counter that is no part of them draws."""

    place = numbers(2, high=6)
    plies = number(hashed=False)

    def setup(self):
        self.place[1] = 3

    def moves(self):
        seen = pf.scratch(7)
        for step in (1, -1, 6, 2):
            if self.place[0] != self.place[1] and not seen[to := (self.place[self.turn] + step) % 7]:
                seen[to] = 1
                yield to

    def play(self, to):
        self.place[self.turn] = to
        self.plies += 1
        self.turn = 1 - self.turn

    def drawn(self):
        if self.plies >= 30:
            return True

    def result(self):
        return 1 if self.turn else -1
