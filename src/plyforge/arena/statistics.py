"""Elo with an interval, and the sequential test, from pairs of games that share an opening.

The pair is the sample, since its two games are not independent. The model and the test are Fishtest's.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

Z95 = 1.959964
IMAGINED = 2  # values at each end of the range
PAIR_SCORES = np.linspace(0, 1, 5)
ERROR_RATE = 0.05  # of either kind
LLR_BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)
EMPTY_COUNT = 0.001


def elo_of(score: float) -> float:
    return 400 * math.log10(score / (1 - score)) + 0.0


def mean_interval(groups: Sequence[Sequence[float]], least: float, most: float) -> tuple[float, float, float]:
    """The mean of all values, and its 95% interval, when the groups are independent and their values are not.

    A few values tell little of their own spread, so the interval is that of the sample with two more values at each end
    of the range. That is Agresti and Coull's remedy for shares, and it fades as the sample grows.
    """
    sizes = np.array([len(group) for group in groups])
    sums = np.array([sum(group) for group in groups])
    mean = float(sums.sum() / sizes.sum())
    size = sizes.max()
    ends = [least, most] * math.ceil(IMAGINED / size)
    sizes = np.append(sizes, [size] * len(ends))
    sums = np.append(sums, np.multiply(ends, size))
    centre = sums.sum() / sizes.sum()
    error = math.sqrt(np.sum((sums - centre * sizes) ** 2) * len(sizes) / (len(sizes) - 1)) / sizes.sum()
    low, high = np.clip([centre - Z95 * error, centre + Z95 * error], least, most).tolist()
    return mean, min(low, mean), max(high, mean)


def result_interval(groups: Sequence[Sequence[float]], is_zero_sum: bool) -> tuple[float, float, float]:
    """The same for results in a game's units. Their range is taken from those seen, since the rules' may be vast."""
    values = [value for group in groups for value in group]
    size = max(map(abs, values)) or 1
    return mean_interval(groups, -size if is_zero_sum or min(values) < 0 else 0, size)


def share_interval(share: float, count: float, error_rate: float = ERROR_RATE) -> tuple[float, float]:
    """Clopper and Pearson's, which holds for any number of independent trials. Draws only make it safer."""
    from scipy.special import betaincinv

    wins = share * count
    losses = count - wins
    low = float(betaincinv(wins, losses + 1, error_rate / 2)) if wins > 0 else 0.0
    high = float(betaincinv(wins + 1, losses, 1 - error_rate / 2)) if losses > 0 else 1.0
    return low, high


def head_to_head(score: Any, seats: int) -> Any:
    """The score against one rival, from the share of first places among several, by Luce's choice axiom."""
    return score if seats <= 2 else score * (seats - 1) / (score * (seats - 2) + 1)


def elo_interval(pairs: Sequence[Sequence[float]], seats: int = 2) -> tuple[float, float, float]:
    """Elo, least and most. A score beyond what so many games can show is held to half a point from all or none."""
    edge = 0.5 / (sum(map(len, pairs)) + 1)
    scores = (min(max(score, edge), 1 - edge) for score in mean_interval(pairs, 0, 1))
    elo, low, high = (elo_of(head_to_head(score, seats)) for score in scores)
    return elo, low, high


def _likeliest(shares: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """The distribution nearest to `shares` under which `gaps` average zero."""
    from scipy.optimize import brentq

    def mean_gap(multiplier: float) -> float:
        return float(np.sum(shares * gaps / (1 + multiplier * gaps)))

    inside = 1 - 1e-15  # the mean has a pole at each end of the range
    multiplier = brentq(mean_gap, -inside / gaps.max(), -inside / gaps.min(), xtol=1e-18, maxiter=500)
    nearest: np.ndarray = shares / (1 + multiplier * gaps)
    return nearest


def _under(shares: np.ndarray, elo: float) -> np.ndarray:
    return _likeliest(shares, PAIR_SCORES - 1 / (1 + 10 ** (-elo / 400)))


def log_likelihood_ratio(counts: Sequence[int], elo0: float, elo1: float) -> float:
    """The GSPRT's evidence for `elo1` over `elo0`. It decides at plus or minus `LLR_BOUND`."""
    filled = np.array([count or EMPTY_COUNT for count in counts], float)
    shares = filled / filled.sum()
    return float(filled @ np.log(_under(shares, elo1) / _under(shares, elo0)))
