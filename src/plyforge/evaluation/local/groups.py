"""Groups of joined stones, kept up to date. Only those on or beside a cell that has changed are found again.

A stone has one feature, which tells of its group. An empty cell has one for each colour, which tells of the groups that
a stone there would join.
"""

from __future__ import annotations

import numpy as np

from plyforge.evaluation.local.shapes import tied_tables
from plyforge.geometry.description import NEUTRAL, ORTHOGONAL, Board, Geometry
from plyforge.jit import Int32s, Ints, Struct, Vector, i32, inline
from plyforge.jit.primitives import highest_bit, lowest_bit, signed

SIDES = tuple(sorted(ORTHOGONAL))
NEAR = 4  # a group's distance from a side of the board is told up to so many steps
REACHES = (NEAR + 1) ** len(SIDES)
SIZES = 8
BUCKETS = np.array([0, 1, 2, 3, 4, 4, 5, 5, 5, 6, 6, 6, 6, 6, 6, 7], np.int32)
LAST_BUCKETED = len(BUCKETS) - 1
REACH_INDICES = np.array(
    [(byte & 15).bit_count() * (NEAR + 1) + (byte >> 4).bit_count() for byte in range(256)], np.int32
)
PLAYERS_COLOURS = 0b110  # a bit for each
NAME_BITS = 12
NAME_MASK = (1 << NAME_BITS) - 1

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
    """A cell. A stone also tells of its group, in bits that an empty cell can OR together without a branch."""

    first_traits: int  # if the stone has the first colour: its group's reach, or one bit for its liberties and size
    second_traits: int
    names: int  # for each colour, the group's number and its complement, which overlap once two groups are joined
    colour: i32
    degree: i32
    nearness: i32
    found_in: i32  # the last update in which its group was found, or it was listed as an empty cell
    met_by: i32  # the last flood that came to it
    contacts: i32  # with that flood's group


class Groups(Struct):
    points: Vector[Point]  # with one more, which stands for all that is off the board
    neighbours: Int32s
    width: int  # of a row of those
    buckets: Int32s
    reach_indices: Int32s  # by a byte of a nearness, which holds two sides
    by_liberties: bool
    updates: int
    floods: int
    seeds: Ints
    stones: Ints
    empties: Ints
    empty_count: int

    # What the last update found: three numbers for each cell whose features may have changed.
    news: Ints
    news_count: int

    def __init__(self, geometry: Geometry, tables: tuple[np.ndarray, np.ndarray]) -> None:
        self.neighbours, nearness = tables
        cells, self.width = self.neighbours.shape
        self.points = Vector(Point, cells + 1)
        self.points.array["degree"][:cells] = (self.neighbours < cells).sum(axis=1)
        self.points.array["nearness"][:cells] = nearness
        self.points.array["colour"][cells] = NEUTRAL
        self.buckets = BUCKETS
        self.reach_indices = REACH_INDICES
        self.by_liberties = geometry.groups == "liberties"
        self.seeds = np.zeros(cells * (self.width + 1) + 1, np.int64)
        self.stones, self.empties = np.zeros((2, cells + 2), np.int64)
        self.news = np.zeros(3 * cells, np.int64)

    @staticmethod
    def tables(geometry: Geometry) -> tuple[np.ndarray, np.ndarray]:
        """What all threads can share."""
        board = geometry.boards[0]
        beside = board.beside(geometry.neighbours)
        return np.where(beside < 0, len(beside), beside).astype(np.int32), _nearness(board)

    def update(self, colours: Int32s, changed: Ints, count: int) -> None:
        """Each width is compiled apart, so that the loops over neighbours are unrolled."""
        if self.width == 4:
            self.update_with(4, colours, changed, count)
        elif self.width == 6:
            self.update_with(6, colours, changed, count)
        else:
            self.update_with(8, colours, changed, count)

    @inline
    def update_with(self, width: int, colours: Int32s, changed: Ints, count: int) -> None:
        self.updates = self.updates + 1 & 0x7FFFFFFF
        self.news_count = 0
        self.empty_count = 0
        seeds = 0
        for index in range(count):
            seeds = self.recolour(width, changed[index], colours, seeds)
        for index in range(seeds):
            if self.points[self.seeds[index]].found_in != self.updates:
                self.flood(width, self.seeds[index])
        for index in range(self.empty_count):
            self.survey(width, self.empties[index])

    @inline
    def recolour(self, width: int, cell: int, colours: Int32s, seeds: int) -> int:
        """Add the stones whose groups must be found again to so many `seeds`, and return how many there are then."""
        point = self.points[cell]
        colour = colours[cell]
        # A stone changes the liberties of both colours, but the reach of its own alone.
        concerned = PLAYERS_COLOURS & (-1 if self.by_liberties else 1 << point.colour | 1 << colour)
        point.colour = colour
        point.first_traits = point.second_traits = point.names = 0
        if colour == NEUTRAL:
            self.report(cell, 0, 0)
        self.list_if_empty(cell, colour)
        self.seeds[seeds] = cell
        seeds += PLAYERS_COLOURS >> colour & 1
        for step in range(width):
            near = self.neighbours[cell * width + step]
            self.list_if_empty(near, colours[near])
            self.seeds[seeds] = near
            seeds += concerned >> colours[near] & 1
        return seeds

    @inline
    def list_if_empty(self, cell: int, colour: int) -> None:
        point = self.points[cell]
        self.empties[self.empty_count] = cell
        self.empty_count += (colour == 0) & (point.found_in != self.updates)
        point.found_in = self.updates if colour == 0 else point.found_in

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
        index: int = self.reach_indices[nearness & 0xFF] * (NEAR + 1) ** 2 + self.reach_indices[nearness >> 8]
        return index

    @inline
    def flood(self, width: int, first: int) -> None:
        """Find a stone's group. Which neighbour holds what cannot be predicted, so nothing here branches on it."""
        points = self.points
        stones = self.stones
        empties = self.empties
        empty_count = self.empty_count
        updates = self.updates
        colour = points[first].colour
        self.floods = flood = self.floods + 1 & 0x7FFFFFFF
        points[first].met_by = flood
        stones[0] = first
        size = 1
        liberties = 0
        eyes = 0
        reach = 0
        done = 0
        while done < size:
            neighbours = self.neighbours[stones[done] * width :]
            reach |= points[stones[done]].nearness
            done += 1
            for step in range(width):
                cell = neighbours[step]
                point = points[cell]
                is_new = point.met_by != flood
                is_empty = point.colour == 0
                point.met_by = flood
                point.contacts = contacts = 1 + point.contacts * (not is_new)
                liberties += is_new & is_empty
                eyes += is_empty & (contacts == point.degree)
                stones[size] = cell
                size += is_new & (point.colour == colour)
                empties[empty_count] = cell
                empty_count += is_empty & (point.found_in != updates)
                point.found_in += is_empty * (updates - point.found_in)
        self.empty_count = empty_count

        traits = reach
        index = self.reach_index(reach)
        if self.by_liberties:
            traits = signed(1 << min(liberties, SIZES - 1) * SIZES + SIZES - 1 - self.bucket(size))
            index = (min(eyes, 2) * SIZES + self.bucket(size)) * SIZES + self.bucket(liberties)
        names = (first | (first ^ NAME_MASK) << NAME_BITS) << 2 * NAME_BITS * (colour - 1)
        for done in range(size):
            stone = points[stones[done]]
            stone.found_in = updates
            stone.first_traits = traits * (colour == 1)
            stone.second_traits = traits * (colour == 2)
            stone.names = names
            self.report(stones[done], self.feature(colour, STONE, index), 0)

    @inline
    def survey(self, width: int, cell: int) -> None:
        """Report an empty cell's features."""
        first_traits = 0
        second_traits = 0
        names = 0
        room = 0
        for step in range(width):
            point = self.points[self.neighbours[cell * width + step]]
            first_traits |= point.first_traits
            second_traits |= point.second_traits
            names |= point.names
            room += point.colour == 0
        nearness = self.points[cell].nearness
        first = self.beside(1, first_traits, names, room, nearness)
        self.report(cell, first, self.beside(2, second_traits, names >> 2 * NAME_BITS, room, nearness))

    @inline
    def beside(self, colour: int, traits: int, names: int, room: int, nearness: int) -> int:
        """The feature of an empty cell for one colour."""
        has_any = (names | names >> NAME_BITS) & NAME_MASK != 0
        has_several = names & names >> NAME_BITS & NAME_MASK != 0
        if self.by_liberties:
            # The liberties that a stone here would have: those beside it, and those of the weakest and strongest group.
            weakest = lowest_bit(traits)
            liberties = room + weakest // SIZES - 1 + has_several * (highest_bit(traits | 1) // SIZES - 1)
            index = (min(weakest // SIZES, 5) * SIZES + weakest % SIZES) * SIZES + self.bucket(max(liberties, 0))
        else:
            index = self.reach_index(traits | nearness)
        return has_any * self.feature(colour, BESIDE_ONE + has_several, index)
