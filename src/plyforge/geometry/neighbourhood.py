"""Which cells are neighbours, and whether the groups that they join matter: by their liberties, or by their reach."""

from __future__ import annotations

import collections
import dataclasses

import numpy as np

from plyforge.game.rules import Rules
from plyforge.geometry.description import FALLING, ORTHOGONAL, RISING, Board, Geometry, Step
from plyforge.geometry.reader import Reader
from plyforge.geometry.sample import Sample, table_of
from plyforge.geometry.symmetries import FALLING_HEXAGON, RISING_HEXAGON, SQUARE

NEIGHBOURHOODS = (ORTHOGONAL, ORTHOGONAL + RISING, ORTHOGONAL + FALLING, ORTHOGONAL + RISING + FALLING)
COLOURS = (1, 2)
CROWDED_BOARDS = 60
SMOTHERED_BY_CHANCE = 0.2  # of shuffled boards; with fewer, it says nothing that no group ever lacks a liberty
LEAST_ENDINGS = 12
FORETOLD = 0.8  # the share of endings and other moves that the edges of a group must tell apart


def groups_of(kinds: np.ndarray, beside: np.ndarray) -> np.ndarray:
    """For each cell of several boards, the first cell of its group."""
    joined = (kinds[:, beside] == kinds[:, :, None]) & (beside >= 0)
    groups = np.broadcast_to(np.arange(kinds.shape[1]), kinds.shape)
    while True:
        least = np.minimum(groups, np.where(joined, groups[:, beside], len(beside)).min(axis=2))
        if (least == groups).all():
            return np.asarray(groups)
        groups = np.take_along_axis(least, least, axis=1)


def _smothered(kinds: np.ndarray, beside: np.ndarray) -> float:
    """The share of boards on which some group has no liberty."""
    groups = groups_of(kinds, beside)
    breathes = ((kinds[:, beside] == 0) & (beside >= 0)).any(axis=2)
    stones = np.isin(kinds, COLOURS)
    boards = zip(groups, stones, breathes, strict=True)
    return float(np.mean([not np.isin(group[stone], group[free]).all() for group, stone, free in boards]))


def _liberties_matter(crowded: np.ndarray, beside: np.ndarray) -> bool:
    """As in Go: no group ever lacks a liberty, though one would if the same stones lay at random."""
    shuffled = np.random.default_rng(0).permuted(crowded, axis=1)
    return _smothered(crowded, beside) == 0 and _smothered(shuffled, beside) >= SMOTHERED_BY_CHANCE


def _endings_foretold(board: Board, last_plies: np.ndarray, beside: np.ndarray) -> float:
    """As in Hex: how well the edges that a new stone's group touches tell a last move from that player's one before."""
    edges = board.edges()
    cases: dict[tuple[int, int], list[int]] = collections.defaultdict(lambda: [0, 0])
    for is_last, ply in enumerate((1, 3)):
        kinds = last_plies[:, ply]
        placed = (kinds != last_plies[:, ply - 1]) & np.isin(kinds, COLOURS)
        if not placed.any(axis=1).all():
            return 0.0
        for cells, groups, cell in zip(kinds, groups_of(kinds, beside), placed.argmax(axis=1), strict=True):
            cases[cells[cell], np.bitwise_or.reduce(edges[groups == groups[cell]])][is_last] += 1
    # A case that was met once foretells nothing, so each gives up one of its hits.
    return sum(max(counts) - 0.5 for counts in cases.values()) / (2 * len(last_plies))


def _possible(geometry: Geometry) -> list[tuple[Step, ...]]:
    """The neighbourhoods that the symmetries allow."""
    found = set(geometry.symmetries)
    if not found <= set(SQUARE):
        return [ORTHOGONAL + (RISING if found <= set(RISING_HEXAGON) else FALLING)]
    if found <= set(RISING_HEXAGON) or found <= set(FALLING_HEXAGON):
        return list(NEIGHBOURHOODS)
    return [NEIGHBOURHOODS[0], NEIGHBOURHOODS[-1]]


def has_two_colours(geometry: Geometry) -> bool:
    """On a first board that has rows."""
    return set(COLOURS) <= set(geometry.colours) and geometry.boards[0].places[-1][0] > 0


def with_neighbourhood(rules: Rules, geometry: Geometry, sample: Sample) -> Geometry:
    board = geometry.boards[0]
    reader = Reader(rules, geometry)

    def kinds_of(states: list[bytes]) -> np.ndarray:
        return np.asarray(geometry.colours[reader.read(table_of(states))[:, : len(board.cells)]])

    possible = _possible(geometry)
    if rules.players == 2 and has_two_colours(geometry):
        late = [game[-2 - back] for back in (0, 4, 8) for game in sample.games if len(game) > 2 + back]
        crowded = kinds_of(late[:CROWDED_BOARDS] or [rules.start])
        for steps in possible:
            if _liberties_matter(crowded, board.beside(steps)):
                return dataclasses.replace(geometry, neighbours=steps, groups="liberties")

        ends = [game[-4:] for game, ended in zip(sample.games, sample.finished, strict=True) if ended and len(game) > 4]
        if len(ends) >= LEAST_ENDINGS:
            last_plies = np.array([kinds_of(end) for end in ends])
            shares = {steps: _endings_foretold(board, last_plies, board.beside(steps)) for steps in possible}
            best = max(shares, key=shares.__getitem__)
            alone = _endings_foretold(board, last_plies, board.beside(((0, 0),)))  # as in a race to the last row
            if shares[best] >= FORETOLD and shares[best] > alone:
                return dataclasses.replace(geometry, neighbours=best, groups="edges")
    return dataclasses.replace(geometry, neighbours=possible[-1])
