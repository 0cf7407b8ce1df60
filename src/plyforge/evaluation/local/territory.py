"""Whose each empty cell is: which colour can walk there through empty cells, and which is there first.

Both colours spread a step at a time on bitboards of several words, so this costs little more than a few patterns.
"""

from __future__ import annotations

import numpy as np

from plyforge.geometry.description import Geometry
from plyforge.jit import Int32s, Ints, Struct, Vector, inline, u64
from plyforge.jit.primitives import copy_record, lowest_bit

FEATURES = 32  # a bit each for: either colour can get there, one is near, and either is there first
NEAR = 2  # steps


class Word(Struct):
    """64 places of the board. Each row has a spare place, so that no step leads round its end."""

    empty: u64
    first_stones: u64
    second_stones: u64

    first_reach: u64
    second_reach: u64
    first_next: u64
    second_next: u64
    first_leads: u64
    second_leads: u64
    near: u64


class Territory(Struct):
    words: Vector[Word]  # with an empty one at each end
    count: int
    reported: Vector[Word]
    places: Int32s  # of each cell
    cells: Int32s  # at each place
    shifts: Ints
    shift_count: int

    # What the last update found: each cell whose feature has changed, and then that feature.
    news: Ints
    news_count: int

    def __init__(self, geometry: Geometry) -> None:
        rows, columns = np.array(geometry.boards[0].places).T
        width = int(columns.max()) + 2
        self.places = (64 + rows * width + columns).astype(np.int32)
        self.count = int(self.places.max()) // 64
        self.cells = np.zeros(64 * (self.count + 1), np.int32)
        self.cells[self.places] = np.arange(len(rows))
        self.shifts = np.array([down * width + right for down, right in geometry.neighbours if (down, right) > (0, 0)])
        self.shift_count = len(self.shifts)
        self.words = Vector(Word, self.count + 2)
        self.reported = Vector(Word, self.count + 2)
        self.news = np.zeros(2 * len(rows), np.int64)

    @inline
    def put(self, cell: int, colour: int) -> None:
        word = self.words[self.places[cell] >> 6]
        bit = 1 << (self.places[cell] & 63)
        word.empty = word.empty & ~bit | bit * (colour == 0)
        word.first_stones = word.first_stones & ~bit | bit * (colour == 1)
        word.second_stones = word.second_stones & ~bit | bit * (colour == 2)

    @inline
    def spread(self, before: int, here: int, after: int) -> int:
        """The places of a word that lie beside those of it and of the words on either side."""
        beside = here
        for index in range(self.shift_count):
            shift = self.shifts[index]
            beside |= here << shift | before >> 64 - shift | here >> shift | after << 64 - shift
        return beside

    @inline
    def step(self) -> bool:
        """Say whether either colour got any further."""
        words = self.words
        for index in range(1, self.count + 1):
            before, word, after = words[index - 1], words[index], words[index + 1]
            word.first_next = self.spread(before.first_reach, word.first_reach, after.first_reach) & word.empty
            word.second_next = self.spread(before.second_reach, word.second_reach, after.second_reach) & word.empty
        grew = False
        for index in range(1, self.count + 1):
            word = words[index]
            grew |= (word.first_next & ~word.first_reach | word.second_next & ~word.second_reach) != 0
            word.first_reach |= word.first_next
            word.second_reach |= word.second_next
            word.first_leads |= word.first_next & ~word.second_next
            word.second_leads |= word.second_next & ~word.first_next
        return grew

    def update(self) -> None:
        words = self.words
        for index in range(1, self.count + 1):
            word = words[index]
            word.first_reach = word.first_stones
            word.second_reach = word.second_stones
            word.first_leads = word.second_leads = 0
        for _ in range(NEAR):
            self.step()
        for index in range(1, self.count + 1):
            words[index].near = words[index].first_next | words[index].second_next
        while self.step():
            pass
        self.news_count = 0
        for index in range(1, self.count + 1):
            self.report(index)

    @inline
    def report(self, index: int) -> None:
        now = self.words[index]
        last = self.reported[index]
        changed = now.first_next ^ last.first_next | now.second_next ^ last.second_next | now.near ^ last.near
        changed |= now.first_leads ^ last.first_leads | now.second_leads ^ last.second_leads
        while changed:
            bit = lowest_bit(changed)
            changed &= changed - 1
            feature = (now.first_next >> bit & 1) + 2 * (now.second_next >> bit & 1) + 4 * (now.near >> bit & 1)
            feature += 8 * (now.first_leads >> bit & 1) + 16 * (now.second_leads >> bit & 1)
            self.news[2 * self.news_count] = self.cells[64 * index + bit]
            self.news[2 * self.news_count + 1] = feature
            self.news_count += 1
        copy_record(last, now)
