"""Groups of joined stones, kept up to date. Only those on or beside a cell that has changed are found again.

A stone has one feature, which tells of its group. An empty cell has one for each colour, which tells of the groups that
a stone there would join.
"""

from __future__ import annotations

import numpy as np

from plyforge.evaluation.local.shapes import tied_tables
from plyforge.geometry.description import ORTHOGONAL, Board, Geometry
from plyforge.jit import Int32s, Ints, Struct, Vector, i32, inline
from plyforge.jit.primitives import popcount

SIDES = tuple(sorted(ORTHOGONAL))
NEAR = 4  # a group's distance from a side of the board is told up to so many steps
REACHES = (NEAR + 1) ** len(SIDES)
SIZES = 8
BUCKETS = np.array([0, 1, 2, 3, 4, 4, 5, 5, 5, 6, 6, 6, 6, 6, 6, 7], np.int32)
LAST_BUCKETED = len(BUCKETS) - 1
ROW = 8  # of the table of neighbours

# A feature is one of BLOCK in a block of its colour. The feature 0 stands for none.
BLOCK = REACHES
STONE, BESIDE_ONE, BESIDE_SEVERAL, BLOCKS = range(4)
FEATURES = 1 + 2 * BLOCKS * BLOCK


def feature_rows(geometry: Geometry) -> np.ndarray:
    """The row of each feature but the first, counted from 0. Reaches that mirror each other share one."""
    rows = np.arange(FEATURES - 1).reshape(2, BLOCKS, BLOCK)
    if geometry.groups == "edges":
        tied = tied_tables([SIDES], NEAR + 1, geometry.symmetries)[SIDES]
        for block in (STONE, BESIDE_ONE, BESIDE_SEVERAL):
            rows[:, block] = rows[:, block, :1] + tied
    return rows.ravel()


def _nearness(board: Board) -> np.ndarray:
    """For each cell, NEAR bits for each side, of which the more are set the nearer the side is."""
    beside = board.beside(SIDES)
    bits = np.zeros(len(beside), np.int32)
    for side in range(len(SIDES)):
        cells = np.arange(len(beside))
        for distance in range(NEAR):
            cells = np.where(cells < 0, cells, beside[cells, side])
            bits |= (cells < 0) << NEAR * side + distance
    return bits


class Point(Struct):
    """A cell, and the group whose first stone it is."""

    degree: i32
    nearness: i32
    group: i32
    found_in: i32  # the last update in which its group was found, or it was listed as an empty cell
    counted_for: i32  # the last group that counted it as a liberty
    contacts: i32  # with that group

    size: i32
    liberties: i32
    reach: i32  # the nearness of all its stones


class Groups(Struct):
    points: Vector[Point]
    neighbours: Int32s
    buckets: Int32s
    by_liberties: bool
    updates: int
    floods: int
    stones: Ints
    empties: Ints
    empty_count: int

    # What the last update found: three numbers for each cell whose features may have changed.
    news: Ints
    news_count: int

    def __init__(self, geometry: Geometry, tables: tuple[np.ndarray, np.ndarray]) -> None:
        self.neighbours, nearness = tables
        cells = len(nearness)
        self.points = Vector(Point, cells)
        self.points.array["degree"] = (self.neighbours >= 0).sum(axis=1)
        self.points.array["nearness"] = nearness
        self.buckets = BUCKETS
        self.by_liberties = geometry.groups == "liberties"
        self.stones, self.empties = np.zeros((2, cells + 1), np.int64)
        self.news = np.zeros(3 * cells, np.int64)

    @staticmethod
    def tables(geometry: Geometry) -> tuple[np.ndarray, np.ndarray]:
        """What all threads can share."""
        board = geometry.boards[0]
        neighbours = np.full((len(board.cells), ROW), -1, np.int32)
        neighbours[:, : len(geometry.neighbours)] = -np.sort(-board.beside(geometry.neighbours))
        return neighbours, _nearness(board)

    def update(self, colours: Int32s, changed: Ints, count: int) -> None:
        self.updates = self.updates + 1 & 0x7FFFFFFF
        self.news_count = 0
        self.empty_count = 0
        for index in range(count):
            cell = changed[index]
            self.review(colours, cell)
            for step in range(self.points[cell].degree):
                self.review(colours, self.neighbours[cell * ROW + step])
        for index in range(self.empty_count):
            cell = self.empties[index]
            self.report(cell, self.beside(colours, cell, 1), self.beside(colours, cell, 2))

    @inline
    def review(self, colours: Int32s, cell: int) -> None:
        point = self.points[cell]
        if point.found_in == self.updates:
            return
        if colours[cell] == 0:
            self.list_empty(cell)
        elif colours[cell] <= 2:
            self.flood(colours, cell)
        else:
            point.found_in = self.updates
            self.report(cell, 0, 0)

    @inline
    def list_empty(self, cell: int) -> None:
        point = self.points[cell]
        self.empties[self.empty_count] = cell
        self.empty_count += point.found_in != self.updates
        point.found_in = self.updates

    @inline
    def report(self, cell: int, first: int, second: int) -> None:
        news = self.news[3 * self.news_count :]
        news[0] = cell
        news[1] = first
        news[2] = second
        self.news_count += 1

    @inline
    def bucket(self, count: int) -> int:
        bucket: int = self.buckets[min(count, LAST_BUCKETED)]
        return bucket

    @inline
    def feature(self, colour: int, block: int, index: int) -> int:
        return 1 + (BLOCKS * (colour - 1) + block) * BLOCK + index

    @inline
    def reach_index(self, nearness: int) -> int:
        index = 0
        for side in range(len(SIDES)):
            index = index * (NEAR + 1) + popcount(nearness >> NEAR * side & (1 << NEAR) - 1)
        return index

    def flood(self, colours: Int32s, first: int) -> None:
        colour = colours[first]
        stones = self.stones
        updates = self.updates
        self.floods = flood = self.floods + 1 & 0x7FFFFFFF
        stones[0] = first
        self.points[first].found_in = updates
        size = 1
        liberties = 0
        eyes = 0
        reach = 0
        done = 0
        while done < size:
            stone = self.points[stones[done]]
            neighbours = self.neighbours[stones[done] * ROW :]
            done += 1
            stone.group = first
            reach |= stone.nearness
            for step in range(stone.degree):
                cell = neighbours[step]
                point = self.points[cell]
                if colours[cell] == 0:
                    is_new = point.counted_for != flood
                    point.counted_for = flood
                    point.contacts = 1 if is_new else point.contacts + 1
                    liberties += is_new
                    eyes += point.contacts == point.degree
                    self.list_empty(cell)
                elif colours[cell] == colour and point.found_in != updates:
                    point.found_in = updates
                    stones[size] = cell
                    size += 1
        group = self.points[first]
        group.size = size
        group.liberties = liberties
        group.reach = reach

        feature = self.feature(colour, STONE, self.reach_index(reach))
        if self.by_liberties:
            index = (min(eyes, 2) * SIZES + self.bucket(size)) * SIZES + self.bucket(liberties)
            feature = self.feature(colour, STONE, index)
        for done in range(size):
            self.report(stones[done], feature, 0)

    @inline
    def beside(self, colours: Int32s, cell: int, colour: int) -> int:
        """The feature of an empty cell for one colour."""
        neighbours = self.neighbours[cell * ROW :]
        degree = self.points[cell].degree
        reach = self.points[cell].nearness
        groups = 0
        liberties = 0  # that a stone there would have; one that two groups share counts twice
        weakest = 1 << 40  # the liberties of the group that has fewest, and then its size, negated
        for step in range(degree):
            liberties += colours[neighbours[step]] == 0
            if colours[neighbours[step]] != colour:
                continue
            first = self.points[neighbours[step]].group
            is_new = True
            for earlier in range(step):
                if colours[neighbours[earlier]] == colour and self.points[neighbours[earlier]].group == first:
                    is_new = False
            if is_new:
                group = self.points[first]
                groups += 1
                reach |= group.reach
                liberties += group.liberties - 1
                weakest = min(weakest, group.liberties * SIZES + SIZES - 1 - self.bucket(group.size))
        if groups == 0:
            return 0
        block = BESIDE_ONE if groups == 1 else BESIDE_SEVERAL
        if not self.by_liberties:
            return self.feature(colour, block, self.reach_index(reach))
        index = min(weakest // SIZES, 5) * SIZES + weakest % SIZES
        return self.feature(colour, block, index * SIZES + self.bucket(liberties))
