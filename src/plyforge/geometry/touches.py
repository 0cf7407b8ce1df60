"""What a move touches: the cells that it changes every time, and what they become."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

import numpy as np

from plyforge.game.rules import Rules
from plyforge.geometry.description import VARIES, Geometry, Touch
from plyforge.geometry.marks import named_cells
from plyforge.geometry.reader import Reader
from plyforge.geometry.sample import Sample

MOST_TOUCHED = 3
LEAST_TRIES = 3  # with fewer, what a move happened to capture would count as its own
MOST_MOVES = 4096  # of each side
UNTOUCHED = -1


def cells_and_roles(geometry: Geometry) -> tuple[np.ndarray, np.ndarray]:
    """For each cell of each plane: its number among all cells, and the role that stands for its kind 0."""
    cells: list[int] = []
    roles: list[int] = []
    first_cell = 0
    for board in geometry.boards:
        first_role = 0
        for plane in board.planes:
            cells += range(first_cell, first_cell + len(board.cells))
            roles += [first_role] * len(board.cells)
            first_role += plane.kinds
        first_cell += len(board.cells)
    return np.array(cells, np.int32), np.array(roles, np.int32)


def marked_cells(geometry: Geometry, index: int) -> np.ndarray:
    """For each level of a number that names a place, in each view, which cells of the first board it names."""
    board = geometry.boards[0]
    named = named_cells(board, geometry.numbers[index])
    if not geometry.exchange:
        return named
    seen = np.zeros_like(named)
    seen[:, board.cell_map(geometry.exchange.matrix)] = named
    return np.concatenate([named, seen])


def _roles(geometry: Geometry, before: np.ndarray, after: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The role of each cell in each move, given the levels before and after it."""
    cells, first_roles = cells_and_roles(geometry)
    roles = np.full((len(before), geometry.cell_count), UNTOUCHED, np.int8)
    for index, number in enumerate(geometry.numbers):
        source = len(cells) + index
        if number.names == "cell":  # to take up a piece changes no board, but it does touch a cell
            is_set = (before[:, source] != after[:, source]) & (after[:, source] != start[source])
            tries, named = np.nonzero(marked_cells(geometry, index)[after[:, source]] & is_set[:, None])
            roles[tries, named] = VARIES
    tries, sources = np.nonzero(before[:, : len(cells)] != after[:, : len(cells)])
    roles[tries, cells[sources]] = np.minimum(first_roles[sources] + after[tries, sources], VARIES)
    return roles


def _touches(rules: Rules, geometry: Geometry, sample: Sample, side: int) -> Iterator[Touch]:
    """A move that is left out is made whenever its cells are wanted, as is a drop into a column."""
    tries = np.flatnonzero(sample.parents.view(np.int16)[:, 0] == side)
    if not len(tries):
        return
    tries = tries[np.argsort(sample.moves[tries], kind="stable")]
    reader = Reader(rules, geometry, side if geometry.exchange else 0)
    start = reader.read(sample.states[:1])[0]
    roles = _roles(geometry, reader.read(sample.parents[tries]), reader.read(sample.children[tries]), start)
    moves, firsts, counts = np.unique(sample.moves[tries], return_index=True, return_counts=True)
    least = np.minimum.reduceat(roles, firsts)
    most = np.maximum.reduceat(roles, firsts)
    for index in np.sort(np.argsort(-counts, kind="stable")[:MOST_MOVES]):
        cells = np.flatnonzero(least[index] != UNTOUCHED)
        changes_nothing = (most[index] == UNTOUCHED).all()
        if counts[index] >= LEAST_TRIES and (0 < len(cells) <= MOST_TOUCHED or changes_nothing):
            kept = np.where(least[index] == most[index], least[index], VARIES)[cells]
            yield Touch(side, int(moves[index]), tuple(cells.tolist()), tuple(kept.tolist()))


def with_touches(rules: Rules, geometry: Geometry, sample: Sample) -> Geometry:
    touches = tuple(touch for side in range(rules.players) for touch in _touches(rules, geometry, sample, side))
    return dataclasses.replace(geometry, touches=touches)
