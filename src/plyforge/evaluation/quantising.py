"""Where to cut a number's range into levels. A value's level is how many cuts lie below it."""

from __future__ import annotations

import numpy as np


def natural_cuts(sample: np.ndarray, levels: int) -> list[float]:
    """Each cut in turn lies where it best parts the values, so a term that is mostly zero keeps its rare values."""
    values, counts = np.unique(sample.astype(np.float64), return_counts=True)
    sizes, sums = (np.concatenate([[0], np.cumsum(column)]) for column in (counts, counts * values))
    edges = np.array([0, len(values)])
    while len(edges) <= min(levels, len(values)):
        places = np.setdiff1d(np.arange(1, len(values)), edges)
        above = np.searchsorted(edges, places)
        low, high = edges[above - 1], edges[above]
        left = sizes[places] - sizes[low]
        right = sizes[high] - sizes[places]
        gap = (sums[high] - sums[places]) / right - (sums[places] - sums[low]) / left
        edges = np.union1d(edges, places[np.argmax(left * right / (left + right) * gap**2)])
    return [float(np.float32((values[edge - 1] + values[edge]) / 2)) for edge in edges[1:-1]]


def even_cuts(sample: np.ndarray, levels: int) -> list[float]:
    """Levels that hold about equal shares of the sample, as far as ties allow."""
    values, counts = np.unique(sample.astype(np.float64), return_counts=True)
    if len(values) < 2:
        return []
    shares = np.cumsum(counts)[:-1] / len(sample)
    places = sorted({int(np.argmin(abs(shares - level / levels))) for level in range(1, levels)})
    return [float(np.float32((values[place] + values[place + 1]) / 2)) for place in places]
