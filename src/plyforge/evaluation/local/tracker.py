"""Follows the positions that it is shown, and lists the slots whose rows may have changed since the last one.

It finds the changes itself, so a search need not tell it about moves.
"""

from __future__ import annotations

import numpy as np

from plyforge.evaluation.local.groups import Groups
from plyforge.evaluation.local.wiring import Slot, Term, Wiring
from plyforge.game.rules import Rules, State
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
    groups: Groups
    grouped_cells: int  # the sources below this may form groups
    group_index: int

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
        if wiring.group_tables:
            self.groups = Groups(wiring.geometry, wiring.group_tables)
            self.grouped_cells = len(wiring.geometry.boards[0].cells)
            self.group_index = wiring.group_index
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
            changed_cells += source < self.grouped_cells
            for term in range(self.first_term[source], self.first_term[source + 1]):
                number = terms[term].slot
                slot = slots[number]
                slot.index += change * terms[term].weight
                stale[stale_count] = number
                stale_count += 1 - slot.is_stale
                slot.is_stale = 1
        self.stale_count = stale_count
        if changed_cells:
            self.follow_groups(changed_cells)

    def begin(self) -> int:
        """At first every slot is stale, and every source must be read."""
        self.has_begun = True
        for number in range(self.slot_count):
            self.slots[number].is_stale = 1
            self.stale[number] = number
        self.stale_count = self.slot_count
        for source in range(self.reader.count):
            self.sources[source] = source
        return self.reader.count

    def follow_groups(self, changed_cells: int) -> None:
        groups = self.groups
        groups.update(self.levels, self.changed_cells, changed_cells)
        stale_count = self.stale_count
        for index in range(groups.news_count):
            news = groups.news[3 * index :]
            for which in range(2):
                number = self.first_slot[news[0]] + which
                slot = self.slots[number]
                goes_stale = (slot.index != self.group_index + news[1 + which]) & (slot.is_stale == 0)
                slot.index = self.group_index + news[1 + which]
                slot.is_stale += goes_stale
                self.stale[stale_count] = number
                stale_count += goes_stale
        self.stale_count = stale_count

    @inline
    def refresh(self, slot: Slot) -> None:
        slot.row = self.table[slot.index]
        slot.is_stale = 0
