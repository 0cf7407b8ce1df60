"""The match equity table: the chance of winning a match, by the points that each player still needs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from plyforge.games.backgammon.match_equity_figures import AFTER_CRAWFORD, BEFORE_CRAWFORD
from plyforge.jit import inline
from plyforge.jit.primitives import table

LONGEST_MATCH = 25
SIDE = LONGEST_MATCH + 1
FIGURE_UNIT = 10_000
FOR_MONEY = (0, 0)

Needs = tuple[int, int]  # the points that a player needs, and then the opponent


def as_worths(before: Sequence[Sequence[float]], after: Sequence[float]) -> np.ndarray:
    """From the leader's chances to worths from -1 to 1, by whether the Crawford game is over and by both needs."""
    worths = np.zeros((2, SIDE, SIDE))
    for leader, chances in enumerate(before, 1):
        worths[0, leader, leader + 1 :][: len(chances)] = 2 * np.array(chances) - 1
    worths[1, 1, 2:][: len(after)] = 2 * np.array(after) - 1
    return (worths - worths.transpose(0, 2, 1)).ravel()


def _chances(figures: str) -> list[list[float]]:
    return [[int(word) / FIGURE_UNIT for word in line.split()] for line in figures.strip().splitlines()]


WORTHS = table(as_worths(_chances(BEFORE_CRAWFORD), _chances(AFTER_CRAWFORD)[0]), "float64")


@inline
def worth(worths: Any, needs: Needs, points: int) -> float:
    """Of winning so many points in this game, or of losing them if they are negative. For money it is the points."""
    own, other = needs
    if not own:
        return float(points)
    if points >= own or -points >= other:
        return 1.0 if points > 0 else -1.0
    after_crawford = int(own == 1 or other == 1)
    return float(worths[(after_crawford * SIDE + own - max(points, 0)) * SIDE + other + min(points, 0)])
