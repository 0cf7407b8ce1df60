"""Numbers that name a place on the board: the ko point, the queen in hand, the small board that is to be played in.

A number names a cell, a row or a column if that is where the board has just changed, or is about to.
"""

from __future__ import annotations

import dataclasses
import itertools

import numpy as np

from plyforge.game.game import field_columns
from plyforge.game.rules import Rules
from plyforge.geometry.description import Board, Geometry, Number
from plyforge.geometry.reader import Reader
from plyforge.geometry.sample import Sample

MOST_MARKS = 4
LEAST_CASES = 8
LEAST_VALUES = 3
AGREEMENT = 0.9
LUCKY_AGREEMENT = 0.5  # a move that changes much of the board agrees with anything


def named_cells(board: Board, number: Number) -> np.ndarray:
    """For each of a number's values from `low` on, which cells it names."""
    cells = np.array(board.cells)
    width = board.width or board.size
    names = {"cell": cells, "row": cells // width, "column": cells % width}[number.names]
    return np.asarray(np.arange(number.low, number.high + 1)[:, None] - number.origin == names)


def _agreement(board: Board, number: Number, values: np.ndarray, changed: np.ndarray) -> float:
    """How often a place that the number names has changed."""
    named = named_cells(board, number)[np.clip(values, number.low, number.high) - number.low]
    names_a_place = named.any(axis=1)
    if names_a_place.mean() < 0.5:
        return 0.0
    named = named[names_a_place]
    changed = changed[names_a_place]
    if (np.roll(named, len(named) // 2, axis=0) & changed).any(axis=1).mean() > LUCKY_AGREEMENT:
        return 0.0
    return float((named & changed).any(axis=1).mean())


def _as_mark(board: Board, number: Number, values: np.ndarray, changed: np.ndarray) -> Number:
    """`changed` has the cells that changed on the way to each position."""
    # Its commonest value may well mean that it names nothing.
    met, counts = np.unique(values, return_counts=True)
    cases = np.flatnonzero(values[:-1] != met[counts.argmax()])
    if len(cases) < LEAST_CASES or len(met) <= LEAST_VALUES:
        return number
    coming = changed[cases + 1]
    best = number
    highest = AGREEMENT
    extents = {"cell": board.size} | ({"row": board.size // board.width, "column": board.width} if board.width else {})
    for nearby, (names, extent), origin in itertools.product(
        (coming, coming | changed[cases]), extents.items(), (0, 1)
    ):
        if met[-1] > extent + origin or met[0] < -1:
            continue
        mark = dataclasses.replace(number, names=names, origin=origin, low=-1, high=extent + origin)
        agreement = _agreement(board, mark, values[cases], nearby)
        if agreement > highest:
            best = mark
            highest = agreement
    return best


def with_marks(rules: Rules, geometry: Geometry, sample: Sample) -> Geometry:
    board = geometry.boards[0]
    states = sample.states
    sources = len(board.planes) * len(board.cells)
    kinds = Reader(rules, geometry).read(states)[:, :sources].reshape(len(states), len(board.planes), -1)
    changed = (kinds != np.roll(kinds, 1, axis=0)).any(axis=1)
    changed[np.cumsum([0, *map(len, sample.games[:-1])])] = False
    columns = field_columns(rules.game, states.tobytes())
    numbers = list(geometry.numbers)
    for index, number in enumerate(numbers):
        if number.field != "turn" and sum(bool(each.names) for each in numbers) < MOST_MARKS:
            values = columns[number.field].reshape(len(states), -1)[:, number.item].astype(np.int64)
            numbers[index] = _as_mark(board, number, values, changed)
    return dataclasses.replace(geometry, numbers=tuple(numbers))
