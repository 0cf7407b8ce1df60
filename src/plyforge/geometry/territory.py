"""Whether a game is about room: whether the colour that is nearer to more empty cells tends to win, or to lose."""

from __future__ import annotations

import dataclasses

import numpy as np

from plyforge.game.rules import Rules
from plyforge.geometry.description import Geometry
from plyforge.geometry.neighbourhood import has_two_colours
from plyforge.geometry.reader import Reader
from plyforge.geometry.sample import Sample, table_of

WIDEST = 60  # a step must stay within the next word of a bitboard
LATE = 0.9  # of a game
LEAST_GAMES = 12
FORETOLD = 0.25  # how far from a half the share of winners with more room must be


def room_difference(colours: np.ndarray, beside: np.ndarray) -> np.ndarray:
    """For each of several boards, the empty cells that the first colour reaches first, less those of the second."""
    reached = np.array([colours == 1, colours == 2])
    leads = np.zeros_like(reached)
    while True:
        further = reached | ((reached[:, :, beside] & (beside >= 0)).any(axis=3) & (colours == 0))
        if (further == reached).all():
            return np.asarray(leads[0].sum(axis=1) - leads[1].sum(axis=1))
        reached = further
        leads |= reached & ~reached[::-1] & (colours == 0)


def with_territory(rules: Rules, geometry: Geometry, sample: Sample) -> Geometry:
    board = geometry.boards[0]
    if rules.players != 2 or not has_two_colours(geometry) or max(column for _, column in board.places) >= WIDEST:
        return geometry
    if geometry.groups:  # to surround is to take room, and to connect is not
        return dataclasses.replace(geometry, territory=geometry.groups == "liberties")
    games = [game for game, ended in zip(sample.games, sample.finished, strict=True) if ended]
    if len(games) < LEAST_GAMES:
        return geometry
    late = table_of([game[int(LATE * (len(game) - 1))] for game in games])
    colours = geometry.colours[Reader(rules, geometry).read(late)[:, : len(board.cells)]]
    results = [rules.result(game[-1]) for game in games]  # type: ignore[arg-type]
    agreement = np.sign(room_difference(colours, board.beside(geometry.neighbours))) * np.sign(results)
    return dataclasses.replace(geometry, territory=bool(abs(agreement.mean()) / 2 >= FORETOLD))
