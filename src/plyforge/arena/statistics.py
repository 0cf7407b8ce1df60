"""Elo with an interval, and the sequential test, from pairs of games that share an opening.

The pair is the sample, since its two games are not independent. The model and the test are Fishtest's.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

Z95 = 1.959964
PAIR_SCORES = np.linspace(0, 1, 5)
ERROR_RATE = 0.05  # of either kind
LLR_BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)
EMPTY_COUNT = 0.001


def elo_of(score: float) -> float:
    return 400 * math.log10(score / (1 - score)) + 0.0


def mean_interval(groups: Sequence[Sequence[float]], least: float, most: float) -> tuple[float, float, float]:
    """The mean of all values, and its 95% interval, when the groups are independent and their values are not."""
    sums = np.array([sum(group) for group in groups])
    sizes = np.array([len(group) for group in groups])
    mean = float(sums.sum() / sizes.sum())
    margin = Z95 * float(np.sqrt(np.sum((sums - mean * sizes) ** 2)) / sizes.sum())
    if margin > 1e-12:
        return mean, max(mean - margin, least), min(mean + margin, most)
    unseen = 1 - 0.025 ** (1 / len(groups))  # all were alike: at most this share of groups would differ
    return mean, mean - unseen * (mean - least), mean + unseen * (most - mean)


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
