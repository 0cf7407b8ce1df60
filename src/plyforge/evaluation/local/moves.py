"""A move as the policy sees it: a row of its own, and up to three cells with their roles, packed into one number.

Its lowest 16 bits hold the row plus one, so no description is 0. Each further 16 hold a touch: the cell plus one, and
below that four bits for the role.
"""

from __future__ import annotations

import numpy as np

from plyforge.game.rules import Rules, State
from plyforge.geometry.description import MOST_ROLES, VARIES, Geometry
from plyforge.geometry.reader import Reader
from plyforge.geometry.touches import MOST_TOUCHED, cells_and_roles
from plyforge.jit import Int32s, Ints, Struct, Vector, inline
from plyforge.jit.primitives import multiply_high, signed, unsigned

MOVE_ROWS = 4093  # a prime, so that moves of any packing spread over them
FIELD = 16
FIELD_MASK = (1 << FIELD) - 1
SPREAD = 0x9E3779B97F4A7C15


@inline
def own_row(move: int, side: int, players: int) -> int:
    return (players * (move % MOVE_ROWS) + side) % MOVE_ROWS + 1


@inline
def touch_field(cell: int, role: int, number: int) -> int:
    return signed(((cell + 1) * MOST_ROLES + role) << FIELD * (number + 1))


@inline
def home_of(move: int, size: int) -> int:
    return signed(multiply_high(unsigned(unsigned(move) * SPREAD), size))


class Known(Struct):
    move: int
    description: int  # 0 in an empty place


class MoveTable(Struct):
    """The moves that touch the same cells every time, in a hash table for each side."""

    known: Vector[Known]
    size: int  # of a side's table; as many places again follow it, so that a probe need not wrap round
    cells: Int32s  # of each source on a board
    first_roles: Int32s
    board_sources: int

    def __init__(self, geometry: Geometry, players: int) -> None:
        self.size = size = 2 * len(geometry.touches) + 1
        self.known = Vector(Known, 2 * size * players)
        self.cells, self.first_roles = cells_and_roles(geometry)
        self.board_sources = len(self.cells)
        known = self.known.array
        for touch in geometry.touches:
            pairs = list(zip(touch.cells, touch.roles, strict=True))
            if not 0 <= touch.side < players:
                raise ValueError("its number of players has changed")
            if len(pairs) > MOST_TOUCHED or not all(
                0 <= c < geometry.cell_count and 0 <= r <= VARIES for c, r in pairs
            ):
                raise ValueError("a move touches a cell that there is not")
            place = 2 * size * touch.side + home_of(touch.move, size)
            while known["description"][place]:
                place += 1
            fields = [touch_field(cell, role, number) for number, (cell, role) in enumerate(pairs)]
            known[place] = touch.move, own_row(touch.move, touch.side, players) + sum(fields)


class Describer(Struct):
    """Describes moves for one thread."""

    rules: Rules
    table: MoveTable
    child: State
    sources: Ints

    def __init__(self, rules: Rules, table: MoveTable, reader: Reader) -> None:
        super().__init__(rules=rules, table=table, child=rules.record(rules.start))
        self.sources = np.zeros(reader.most_differing, np.int64)

    @inline
    def describe(self, state: State, move: int, reader: Reader) -> int:
        """The reader is that of the mover's view."""
        table = self.table
        place = 2 * table.size * state.turn + home_of(move, table.size)
        while table.known[place].description:
            if table.known[place].move == move:
                return table.known[place].description
            place += 1
        touches = self.touches(state, move, reader) if table.board_sources else 0
        return own_row(move, state.turn, self.rules.players) + touches

    def touches(self, state: State, move: int, reader: Reader) -> int:
        """Make the move, and see what it changes. Cells that fill or empty come before those that change their kind."""
        table = self.table
        self.rules.make(state, move, self.child)
        count = reader.differing(state, self.child, self.sources)
        fields = 0
        number = 0
        for stage in range(3):
            for index in range(count):
                source = self.sources[index]
                if source >= table.board_sources or number == MOST_TOUCHED:
                    continue
                before = reader.level(state, source)
                after = reader.level(self.child, source)
                if before != after and stage == (0 if before == 0 else 1 if after == 0 else 2):
                    fields += touch_field(table.cells[source], min(table.first_roles[source] + after, VARIES), number)
                    number += 1
        return fields
