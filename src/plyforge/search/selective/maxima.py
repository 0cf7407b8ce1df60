"""The expected best of what is known and of some unseen normal values: g(r, z) = E[max(z, Z_1 .. Z_r)]."""

from __future__ import annotations

import functools

import numpy as np

from plyforge.jit import Floats, Struct, inline
from plyforge.search.scores import INFINITY
from plyforge.search.selective.normal import tail

EDGE = 7.0
STEP = 0.02
POINTS = 701
MOST_UNSEEN = 255  # more count as this many


class Maxima(Struct):
    table: Floats  # a row for each r, from z = -EDGE to EDGE

    @inline
    def best(self, unseen: int, z: float) -> float:
        if unseen == 0 or z >= EDGE:
            return z
        place = (max(z, -EDGE) + EDGE) / STEP
        below = min(int(place), POINTS - 2)
        row = self.table[unseen * POINTS + below :]
        value: float = row[0] + (place - below) * (row[1] - row[0])
        return value

    def inverse(self, unseen: int, value: float) -> float:
        """The z for which `best` has this value; -inf if the unseen alone are expected to reach it."""
        row = self.table[unseen * POINTS :]
        if unseen == 0 or value >= EDGE:
            return value
        if value <= row[0]:
            return -INFINITY
        low, high = 0, POINTS - 1
        while high - low > 1:
            middle = (low + high) >> 1
            low, high = (middle, high) if row[middle] < value else (low, middle)
        z: float = (low + (value - row[low]) / (row[high] - row[low])) * STEP - EDGE
        return z


@functools.cache
def maxima() -> Maxima:
    """The slope of g is Φ(z)**r, and g(r, z) = z far to the right."""
    below = np.array([tail(-z) for z in np.linspace(-EDGE, EDGE, 2 * POINTS - 1)])
    slopes = below ** np.arange(MOST_UNSEEN + 1)[:, None]
    pieces = (slopes[:, :-1:2] + 4 * slopes[:, 1::2] + slopes[:, 2::2]) * (STEP / 6)  # Simpson's rule
    rises = np.cumsum(np.pad(pieces, ((0, 0), (1, 0))), axis=1)
    return Maxima(table=(rises + (EDGE - rises[:, -1:])).ravel())
