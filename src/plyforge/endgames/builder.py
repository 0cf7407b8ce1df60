"""Retrograde analysis of one material, a slice at a time (Thompson, 1986; Lake, Schaeffer and Lu, 1994).

The game's own rules give each position's moves, once. Those that leave the slice lead to known results. The others are
turned round, so that wins and losses can spread backwards from the nearest to the furthest. What is left is drawn.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from plyforge.endgames.lookup import (
    MOST_GROUPS,
    MOST_MOVES,
    MOST_SETS,
    NO_POSITION,
    Endgames,
    before_move,
    distance,
    merit,
)
from plyforge.endgames.materials import Material
from plyforge.endgames.pieces import EN_PASSANT
from plyforge.game.rules import Rules, State
from plyforge.jit import Int8s, Int32s, Ints, Struct, Words, entry, inline, program_of
from plyforge.jit.limits import Limits

LOST_AT_ONCE = -1


class Builder(Struct):
    rules: Rules
    tables: Endgames
    limits: Limits
    write: Callable[[Words, State], bool]
    state: State
    child: State
    moves: Ints
    sets: Words

    # Of the material.
    number: int
    size: int
    radixes: Ints
    group_sets: Words  # those of one group after another
    first_sets: Ints

    # Of the slice. Its positions are counted from its start.
    slice_size: int
    first_edges: Int32s
    children: Int32s
    first_parents: Int32s
    parents: Int32s
    hopes: Int8s  # the moves that are not yet known to lose
    best_exits: Int8s  # the byte of the best move that leaves the slice
    furthest: int  # the greatest distance so far

    def __init__(self, tables: Endgames, material: Material) -> None:
        rules = tables.rules
        super().__init__(rules=rules, tables=tables, limits=Limits(), size=material.size)
        self.write = program_of(tables.game.write)[tables.game.write.__name__]
        self.state = rules.record(rules.start)
        self.child = rules.record(rules.start)
        self.moves = np.zeros(MOST_MOVES, np.int64)
        self.sets = np.zeros(MOST_SETS, np.uint64)
        self.number = tables.materials.index(material)
        self.radixes = np.array(material.radixes, np.int64)
        self.group_sets = np.concatenate([material.sets(place) for place in range(len(material.groups))])
        self.first_sets = np.cumsum([0, *material.radixes], dtype=np.int64)
        self.slice_size = material.slice_size
        self.first_edges = np.zeros(self.slice_size + 1, np.int32)
        self.first_parents = np.zeros(self.slice_size + 2, np.int32)
        self.children = np.zeros(material.most_edges + 1, np.int32)
        self.parents = np.zeros(material.most_edges + 1, np.int32)
        self.hopes = np.zeros(self.slice_size, np.int8)
        self.best_exits = np.zeros(self.slice_size, np.int8)

    @entry
    def build(self) -> None:
        start = self.tables.numberings[self.number].start
        for first in range(start + self.size - self.slice_size, start - 1, -self.slice_size):
            self.furthest = 0
            for index in range(self.slice_size):
                self.first_edges[index + 1] = self.first_edges[index]
                self.tables.values[first + index] = self.open(first, index)
                if self.limits.spend(1):
                    return
            if self.first_edges[self.slice_size]:
                self.turn_edges_round()
                self.spread(self.tables.values[first:])

    @inline
    def set_up(self, place: int) -> bool:
        """Make `state` the position at this place. A place is empty if pieces collide, or if it has a mirror image."""
        tables = self.tables
        numbering = tables.numberings[self.number]
        rest, is_weak = divmod(place - numbering.start, 2)
        for index in range(2 * tables.kinds):
            self.sets[index] = 0
        for group in range(numbering.group_count - 1, -1, -1):
            digit = tables.digits[MOST_GROUPS * self.number + group]
            rest, rank = divmod(rest, self.radixes[group])
            self.sets[(digit.side ^ is_weak) * tables.kinds + digit.kind] = self.group_sets[
                self.first_sets[group] + rank
            ]
        if not self.write(self.sets, self.state):
            return False
        return numbering.leading < 0 or tables.place_of(self.sets, is_weak == 1) == place

    def open(self, first: int, index: int) -> int:
        """List a position's moves within the slice. Return its byte as far as the other moves tell it."""
        rules = self.rules
        tables = self.tables
        if not self.set_up(first + index):
            return NO_POSITION
        count = rules.moves(self.state, self.moves)
        if count == 0:
            return LOST_AT_ONCE if rules.result(self.state) else 0
        if rules.drawn(self.state):
            return 0

        best = LOST_AT_ONCE
        is_child_weak = index % 2 == 0
        for move in range(count):
            rules.make(self.state, self.moves[move], self.child)
            if tables.read(self.child, tables.most, self.sets) == EN_PASSANT:
                value = tables.byte_by_moves(self.child, is_child_weak)
            else:
                place = tables.place_of(self.sets, is_child_weak)
                if first <= place < first + self.slice_size:
                    self.children[self.first_edges[index + 1]] = place - first
                    self.first_edges[index + 1] += 1
                    continue
                value = tables.values[place]
            value = before_move(value, not tables.counts_to_end)
            if merit(value) > merit(best):
                best = value

        inner_moves = self.first_edges[index + 1] - self.first_edges[index]
        self.hopes[index] = inner_moves + (best >= 0)
        self.best_exits[index] = best
        self.furthest = max(self.furthest, distance(best))
        return best if best > 0 or inner_moves == 0 else 0

    def turn_edges_round(self) -> None:
        """A counting sort, after which a position's parents begin at its own item of `first_parents`."""
        firsts = self.first_parents
        for index in range(self.slice_size + 2):
            firsts[index] = 0
        for edge in range(self.first_edges[self.slice_size]):
            firsts[self.children[edge] + 2] += 1
        for index in range(self.slice_size):
            firsts[index + 2] += firsts[index + 1]
        for index in range(self.slice_size):
            for edge in range(self.first_edges[index], self.first_edges[index + 1]):
                child = self.children[edge]
                self.parents[firsts[child + 1]] = index
                firsts[child + 1] += 1

    def spread(self, values: Int8s) -> None:
        """It stops at the limit on idle plies, beyond which a win is none."""
        for plies in range(self.tables.idle_limit):
            if plies > self.furthest:
                break
            for index in range(self.slice_size):
                is_lost = values[index] == -1 - plies
                if not is_lost and not 0 < plies == values[index]:
                    continue
                for edge in range(self.first_parents[index], self.first_parents[index + 1]):
                    parent = self.parents[edge]
                    self.furthest = max(self.furthest, plies + 1)
                    if not is_lost:
                        self.hopes[parent] -= 1
                        if self.hopes[parent] == 0:
                            values[parent] = min(-2 - plies, self.best_exits[parent])
                    elif values[parent] == 0 or values[parent] > plies + 1:
                        values[parent] = plies + 1
