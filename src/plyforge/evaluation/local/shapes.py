"""The patterns that lie around each cell, and their tables."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping
from typing import TypeAlias

import numpy as np

from plyforge.geometry.description import FALLING, ORTHOGONAL, RISING, Geometry, Matrix, Step, turned

Shape: TypeAlias = tuple[Step, ...]

CENTRE = (0, 0)
LONGEST_REACH = 3
LINE_ROWS = 20_000  # at most; a larger table would be too slow to learn
PATCH_ROWS = 40_000


def _lines(steps: Shape, kinds: int) -> list[Shape]:
    reach = max(reach for reach in range(LONGEST_REACH + 1) if kinds ** (2 * reach + 1) <= LINE_ROWS)
    directions = [step for step in steps if step > CENTRE]
    return [tuple((far * down, far * right) for far in range(-reach, reach + 1)) for down, right in directions]


def _bridges(steps: Shape) -> Shape:
    """The hexagons that two paths of two steps lead to."""
    ends = {(one[0] + other[0], one[1] + other[1]) for one, other in itertools.combinations(steps, 2)}
    return tuple(sorted(ends - {CENTRE, *steps}))


def usual_shapes(geometry: Geometry) -> list[list[Shape]]:
    """For each plane, the largest lines and patches whose tables stay small."""
    is_hexagonal = len(geometry.neighbours) == 6
    around = geometry.neighbours if is_hexagonal else ORTHOGONAL + RISING + FALLING
    shapes = []
    for _, plane in geometry.planes:
        most = PATCH_ROWS * len(geometry.symmetries)
        patches = [around, _bridges(around)] if is_hexagonal else [around]
        if not is_hexagonal and plane.kinds**9 > most:
            patches = [ORTHOGONAL, RISING + FALLING]
        fitting = [(CENTRE, *patch) for patch in patches if plane.kinds ** (len(patch) + 1) <= most]
        shapes.append(_lines(around, plane.kinds) + fitting)
    return shapes


def tied_tables(shapes: Iterable[Shape], levels: int, symmetries: Iterable[Matrix]) -> Mapping[Shape, np.ndarray]:
    """For each shape, a row for all that it can hold, the first step's level being the highest digit of the index.

    Contents that a symmetry turns into one another share a row. The rows are counted from 0, through all shapes.
    """
    indices = {}
    end = 0
    for shape in shapes:
        indices[shape] = np.arange(end, end + levels ** len(shape), dtype=np.int32).reshape((levels,) * len(shape))
        end += indices[shape].size
    least = {shape: own.copy() for shape, own in indices.items()}
    for shape, matrix in itertools.product(indices, symmetries):
        steps = [turned(step, matrix) for step in shape]
        image = tuple(sorted(steps))
        if image in indices:
            np.minimum(least[shape], indices[image].transpose([image.index(step) for step in steps]), out=least[shape])
    is_first = np.zeros(end, bool)
    for table in least.values():
        is_first[table] = True
    rows = np.cumsum(is_first) - 1
    return {shape: rows[table.ravel()] for shape, table in least.items()}
