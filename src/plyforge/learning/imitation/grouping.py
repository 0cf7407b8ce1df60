"""Which terms the first layer of signature tables reads, and which of them share a table."""

from __future__ import annotations

import math

import numpy as np

from plyforge.jit.random_numbers import derive_seed

GROUPINGS = ("dealt", "related", "random")
DUPLICATE = 0.999  # the correlation at which a term repeats another


def choose_terms(values: np.ndarray, merits: np.ndarray, wanted: int) -> list[int]:
    """The best terms that vary and repeat no better one, the best first."""
    chosen: list[int] = []
    units = _standardised(values)
    for term in np.argsort(-merits, kind="stable").tolist():
        if len(chosen) < wanted and units[term].any() and np.all(abs(_correlations(units, chosen, term)) < DUPLICATE):
            chosen.append(term)
    return chosen


def _standardised(values: np.ndarray) -> np.ndarray:
    centred = (values - values.mean(axis=0, dtype=np.float64)).T
    return centred / np.maximum(np.sqrt((centred**2).sum(axis=1, keepdims=True)), 1e-9)


def _correlations(units: np.ndarray, others: list[int], term: int) -> np.ndarray:
    return np.einsum("ij,j", units[others], units[term])


def group_terms(values: np.ndarray, terms: list[int], size: int, grouping: str, seed: int) -> list[list[int]]:
    """`dealt` gives each table one of the best terms; `related` puts together terms that vary together."""
    count = math.ceil(len(terms) / size)
    if grouping == "random":
        terms = np.random.default_rng(derive_seed("groups", seed)).permutation(terms).tolist()
    if grouping != "related":
        return [terms[first::count] for first in range(count)]
    units = _standardised(values)
    left = list(terms)
    groups = []
    while left:
        group = [left.pop(0)]
        while left and len(group) < size:
            group.append(left.pop(int(np.argmax(sum(abs(_correlations(units, left, term)) for term in group)))))
        groups.append(group)
    return groups
