"""Follows the positions that it is shown, and lists the slots whose rows may have changed since the last one.

It finds the changes itself, so a search need not tell it about moves.
"""

from __future__ import annotations

import numpy as np

from plyforge.evaluation.local.groups import Groups
from plyforge.evaluation.local.territory import Territory
from plyforge.evaluation.local.wiring import Slot, Term, Wiring
from plyforge.game.rules import Rules, State
from plyforge.geometry.description import NEUTRAL
from plyforge.geometry.reader import Reader
from plyforge.jit import Int32s, Ints, Struct, Vector, inline


class Tracker(Struct):
    """For one view. Its user takes the new row of each slot in `stale`, by `refresh`."""

    rules: Rules
    reader: Reader
    table: Int32s
    terms: Vector[Term]
    first_term: Int32s
    first_slot: Int32s
    slots: Vector[Slot]
    slot_count: int

    # What is worked out from the colours on the first board. An index is 0 or more if the model has those features.
    coloured_cells: int
    colour_of: Int32s  # each kind
    colours: Int32s
    groups: Groups
    group_index: int
    territory: Territory
    territory_index: int

    last: State
    levels: Int32s
    has_begun: bool
    sources: Ints
    changed_cells: Ints
    stale: Int32s
    stale_count: int

    def __init__(self, wiring: Wiring, view: int) -> None:
        self.rules = wiring.rules
        self.reader = reader = wiring.readers[view]
        self.table = wiring.table
        self.terms = wiring.terms
        self.first_term = wiring.first_term
        self.first_slot = wiring.first_slot
        self.slot_count = len(wiring.slots)
        self.slots = Vector(Slot, self.slot_count)
        self.slots.memory[:] = wiring.slots.memory
        geometry = wiring.geometry
        self.group_index = self.territory_index = -1
        if geometry.groups or geometry.territory:
            self.coloured_cells = len(geometry.boards[0].cells)
            self.colour_of = geometry.colours
            self.colours = np.array([0] * self.coloured_cells + [NEUTRAL], np.int32)  # the last is off the board
        if wiring.group_tables:
            self.groups = Groups(geometry, wiring.group_tables)
            self.group_index = wiring.group_index
        if geometry.territory:
            self.territory = Territory(geometry)
            self.territory_index = wiring.territory_index
        self.last = self.rules.record(self.rules.start)
        self.levels = np.zeros(reader.count, np.int32)
        self.sources = np.zeros(reader.most_differing, np.int64)
        self.changed_cells = np.zeros(reader.count + 1, np.int64)
        self.stale = np.zeros(self.slot_count + 1, np.int32)

    @inline
    def follow(self, state: State) -> None:
        self.stale_count = 0
        count = self.reader.differing(self.last, state, self.sources) if self.has_begun else self.begin()
        self.rules.copy(state, self.last)
        slots = self.slots
        terms = self.terms
        stale = self.stale
        stale_count = self.stale_count
        changed_cells = 0
        for index in range(count):
            source = self.sources[index]
            change = self.reader.level(state, source) - self.levels[source]
            if change == 0:
                continue
            self.levels[source] += change
            self.changed_cells[changed_cells] = source
            changed_cells += source < self.coloured_cells
            for term in range(self.first_term[source], self.first_term[source + 1]):
                number = terms[term].slot
                slot = slots[number]
                slot.index += change * terms[term].weight
                stale[stale_count] = number
                stale_count += 1 - slot.is_stale
                slot.is_stale = 1
        self.stale_count = stale_count
        if changed_cells:
            self.follow_colours(changed_cells)

    def begin(self) -> int:
        """At first every slot is stale, and every source must be read."""
        self.has_begun = True
        for number in range(self.slot_count):
            self.slots[number].is_stale = 1
            self.stale[number] = number
        self.stale_count = self.slot_count
        for source in range(self.reader.count):
            self.sources[source] = source
        for cell in range(self.coloured_cells if self.territory_index >= 0 else 0):
            self.territory.put(cell, 0)
        return self.reader.count

    def follow_colours(self, changed_cells: int) -> None:
        for index in range(changed_cells):
            cell = self.changed_cells[index]
            self.colours[cell] = self.colour_of[self.levels[cell]]
            if self.territory_index >= 0:
                self.territory.put(cell, self.colours[cell])
        if self.group_index >= 0:
            self.groups.update(self.colours, self.changed_cells, changed_cells)
            for index in range(self.groups.news_count):
                news = self.groups.news[3 * index :]
                self.set_index(self.first_slot[news[0]], self.group_index + news[1])
                self.set_index(self.first_slot[news[0]] + 1, self.group_index + news[2])
        if self.territory_index >= 0:
            self.territory.update()
            group_slots = 2 * (self.group_index >= 0)
            for index in range(self.territory.news_count):
                news = self.territory.news[2 * index :]
                self.set_index(self.first_slot[news[0]] + group_slots, self.territory_index + news[1])

    @inline
    def set_index(self, number: int, index: int) -> None:
        slot = self.slots[number]
        goes_stale = (slot.index != index) & (slot.is_stale == 0)
        slot.index = index
        slot.is_stale += goes_stale
        self.stale[self.stale_count] = number
        self.stale_count += goes_stale

    @inline
    def refresh(self, slot: Slot) -> None:
        slot.row = self.table[slot.index]
        slot.is_stale = 0
