"""Which rows of weights there are, and how a position picks among them. Stored models rest on their order.

A *site* sums rows into its channels: each cell is one, and the few that follow serve the whole position. A *slot* gives
one row to one site. Its index in `table` is a weighted sum of the levels of some sources, such as the cells of a line.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence

import numpy as np

from plyforge.evaluation.local import territory
from plyforge.evaluation.local.groups import Groups, feature_rows
from plyforge.evaluation.local.moves import MoveTable
from plyforge.evaluation.local.shapes import Shape, tied_tables
from plyforge.game.rules import Rules
from plyforge.geometry.description import IDENTITY, Board, Geometry, Plane
from plyforge.geometry.reader import Reader, level_count
from plyforge.geometry.touches import marked_cells
from plyforge.jit import Struct, Vector, i32

# The sites after the cells.
SHARED = 0  # is added to every cell
FLAT = 1
FLAT_SITES = 2
EXTRA_SITES = FLAT + FLAT_SITES

NO_ROW = 0  # stays zero
COARSE = 4  # so many levels of a large number share a second row, so that near values look alike
FEW_LEVELS = 8
MOST_INDICES = 1 << 24


class Slot(Struct):
    index: i32
    site: i32
    row: i32  # as of the last position that its site has summed
    is_stale: i32


class Term(Struct):
    """A source's share in the index of a slot."""

    slot: i32
    weight: i32


class Wiring:
    """It never changes, so all threads share it."""

    def __init__(self, rules: Rules, geometry: Geometry, shapes: Sequence[Sequence[Shape]]) -> None:
        self.rules = rules
        self.geometry = geometry
        self.cells = geometry.cell_count
        self.sites = self.cells + EXTRA_SITES
        self.readers = [Reader(rules, geometry, view) for view in range(geometry.views)]
        self.moves = MoveTable(geometry, rules.players)
        self.rows = NO_ROW + 1
        self._tables: list[np.ndarray] = []
        self._table_size = 0
        self._slots: list[tuple[int, int]] = []  # the index at which each starts, and its site
        self._terms: list[tuple[int, int, int]] = []  # source, slot and weight

        self.group_tables = Groups.tables(geometry) if geometry.groups else None
        if geometry.groups:
            self.group_index = self._add_table(np.append(NO_ROW, self._new_rows(feature_rows(geometry))))
            for cell in range(len(geometry.boards[0].cells)):
                self._slots += [(self.group_index, cell)] * 2  # the first two of the cell, which `Groups` sets
        if geometry.territory:
            self.territory_index = self._add_table(np.append(NO_ROW, self._new_rows(np.arange(territory.FEATURES - 1))))
            for cell in range(len(geometry.boards[0].cells)):
                self._slots.append((self.territory_index, cell))  # the next, which `Territory` sets
        source = 0
        site = 0
        planes = iter(shapes)
        for board in geometry.boards:
            for plane in board.planes:
                self._wire_patterns(board, plane, next(planes), source, site)
                self._wire_places(board, plane, source, site)
                source += len(board.cells)
            site += len(board.cells)
        for index, number in enumerate(geometry.numbers):
            if number.names:
                self._wire_mark(index, source + index)
            else:
                self._wire_number(level_count(number), source + index)
        self._finish()

    def _new_rows(self, numbers: np.ndarray) -> np.ndarray:
        """Make room for rows that are counted from 0."""
        first = self.rows
        self.rows += int(numbers.max(initial=-1)) + 1
        return first + numbers

    def _add_table(self, rows: np.ndarray) -> int:
        self._tables.append(rows.ravel())
        self._table_size += rows.size
        return self._table_size - rows.size

    def _add_slot(self, site: int, index: int, terms: Iterable[tuple[int, int]]) -> None:
        self._terms += [(source, len(self._slots), weight) for source, weight in terms]
        self._slots.append((index, site))

    def _wire_patterns(self, board: Board, plane: Plane, shapes: Sequence[Shape], source: int, site: int) -> None:
        """Near an edge a shape loses the steps that leave the board, and what is left has a table of its own."""
        patterns = []
        for shape in shapes:
            steps = tuple(sorted(shape))
            for cell, members in enumerate(board.beside(steps).tolist()):
                kept = {step: member for step, member in zip(steps, members, strict=True) if member >= 0}
                if len(kept) > 1:
                    patterns.append((cell, tuple(kept), list(kept.values())))
        cut_shapes = sorted({shape for _, shape, _ in patterns})
        if sum(plane.kinds ** len(shape) for shape in cut_shapes) > MOST_INDICES:
            raise ValueError("its patterns are too large")
        tables = tied_tables(cut_shapes, plane.kinds, self.geometry.symmetries)
        starts = dict(zip(tables, np.cumsum([0, *map(len, tables.values())]).tolist(), strict=False))
        first = self._add_table(self._new_rows(np.concatenate([np.zeros(0, np.int64), *tables.values()])))
        for cell, shape, members in patterns:
            terms = [(source + member, plane.kinds**digit) for digit, member in enumerate(reversed(members))]
            self._add_slot(site + cell, first + starts[shape], terms)

    def _wire_places(self, board: Board, plane: Plane, source: int, site: int) -> None:
        """A row for each kind on each cell: for the cell's own channels, and for the flat ones."""
        cells = len(board.cells)
        # If a pawn's column is a number, a wall to the left is not the same as a wall to the right.
        symmetries = (IDENTITY,) if self.geometry.numbers_turn else self.geometry.symmetries
        images = np.array([board.cell_map(matrix) for matrix in symmetries])
        orbits = np.unique(images.min(axis=0), return_inverse=True)[1]
        tables = {None: self._new_rows(orbits[:, None] * plane.kinds + np.arange(plane.kinds))}
        for flat in range(FLAT_SITES):
            pieces = self._new_rows(np.arange(cells * (plane.kinds - 1)).reshape(cells, -1))
            tables[self.cells + FLAT + flat] = np.insert(pieces, 0, NO_ROW, axis=1)  # type: ignore[index]
        for flat_site, table in tables.items():
            first = self._add_table(table)
            for cell in range(cells):
                self._add_slot(flat_site or site + cell, first + cell * plane.kinds, [(source + cell, 1)])

    def _wire_mark(self, number: int, source: int) -> None:
        """The cells that a number names get one row, and the cells beside them another."""
        named = marked_cells(self.geometry, number)
        beside = self.geometry.boards[0].beside(self.geometry.neighbours)
        is_near = (named[:, beside] & (beside >= 0)).any(axis=2)
        on, near = self._new_rows(np.arange(2))
        first = self._add_table(np.where(named, on, np.where(is_near, near, NO_ROW)).T)
        for cell in range(len(beside)):
            self._add_slot(cell, first + cell * len(named), [(source, 1)])
        self._wire_number(len(named) // self.geometry.views, source, first_site=FLAT)

    def _wire_number(self, levels: int, source: int, first_site: int = SHARED) -> None:
        views = np.arange(self.geometry.views)[:, None]
        for step in (1, COARSE) if levels > FEW_LEVELS else (1,):
            rows = views * -(-levels // step) + np.arange(levels) // step
            for site in range(self.cells + first_site, self.sites):
                self._add_slot(site, self._add_table(self._new_rows(rows)), [(source, 1)])

    def _finish(self) -> None:
        """Put the slots in the order of their sites, and the terms in the order of their sources."""
        self.table = np.concatenate(self._tables).astype(np.int32)
        indices, sites = np.array(self._slots).T
        order = np.argsort(sites, kind="stable")
        self.slots = Vector(Slot, len(order))
        self.slots.array["index"] = indices[order]
        self.slots.array["site"] = sites[order]
        self.first_slot = np.searchsorted(sites[order], np.arange(self.sites + 1)).astype(np.int32)

        sources, slots, weights = np.array(sorted(self._terms)).T
        self.terms = Vector(Term, len(sources))
        self.terms.array["slot"] = np.argsort(order)[slots]
        self.terms.array["weight"] = weights
        self.first_term = np.searchsorted(sources, np.arange(self.readers[0].count + 1)).astype(np.int32)
        del self._tables, self._slots, self._terms


@functools.lru_cache(maxsize=4)
def wiring_of(rules: Rules, geometry: str, shapes: tuple[tuple[Shape, ...], ...]) -> Wiring:
    """The geometry comes as JSON. A worker on a cluster gets the same with every task, and wires it once."""
    return Wiring(rules, Geometry.from_json(geometry), shapes)
