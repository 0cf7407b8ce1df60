"""A figure with its 95% interval: over seeds, or from a match."""

from __future__ import annotations

import math
import statistics
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from plyforge.arena.result import MatchResult
from plyforge.arena.statistics import Z95


class Interval(NamedTuple):
    """`f"{interval:.1%}"` gives `52.0% (48.1% to 55.9%)`."""

    mean: float
    low: float
    high: float

    def __format__(self, style: str) -> str:
        mean, low, high = (format(value, style or ".4g") for value in self)
        return mean if self.low == self.high else f"{mean} ({low} to {high})"

    def times(self, factor: float) -> Interval:
        """The same in another unit, such as percent."""
        return Interval(*(factor * value for value in self))

    def among(self, tries: int) -> Interval:
        """Widened by Bonferroni's rule, for a figure that is picked as the best of so many."""
        factor = statistics.NormalDist().inv_cdf(1 - 0.025 / tries) / Z95
        return Interval(self.mean, *(self.mean + factor * (end - self.mean) for end in (self.low, self.high)))

    def within(self, least: float, most: float) -> Interval:
        return Interval(*(min(max(value, least), most) for value in self))


def interval(values: Iterable[float]) -> Interval:
    """The mean of independent values, by Student's t. One value has no interval."""
    from scipy.special import stdtrit

    found = [float(value) for value in values]
    mean = statistics.fmean(found)
    count = len(found)
    margin = float(stdtrit(count - 1, 0.975)) * statistics.stdev(found) / count**0.5 if count > 1 else 0.0
    return Interval(mean, mean - margin, mean + margin)


def difference(first: Sequence[float], second: Sequence[float]) -> Interval:
    """The difference between the means of two independent samples, by Welch's test."""
    from scipy.stats import ttest_ind

    gap = statistics.fmean(first) - statistics.fmean(second)
    if len(set(first)) == len(set(second)) == 1:
        return Interval(gap, gap, gap)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Precision loss")  # SciPy says so of a sample whose values are all equal
        low, high = ttest_ind(first, second, equal_var=False).confidence_interval()
    return Interval(gap, float(low), float(high))


def score_of(*matches: MatchResult) -> Interval:
    """The score of one match, or the mean of several seeds' matches.

    Seeds may agree by luck, so the interval is never narrower than the games alone allow.
    """
    over_seeds = interval(result.score for result in matches)
    downwards = math.hypot(*(result.score - result.score_low for result in matches)) / len(matches)
    upwards = math.hypot(*(result.score_high - result.score for result in matches)) / len(matches)
    mean = over_seeds.mean
    return Interval(mean, min(over_seeds.low, mean - downwards), max(over_seeds.high, mean + upwards)).within(0, 1)


def draw_band(axes: Any, xs: Sequence[float], intervals: Sequence[Interval], **style: Any) -> None:
    """A curve through the means, in a band of its own colour."""
    means, lows, highs = zip(*intervals, strict=True)
    [line] = axes.plot(xs, means, **style)
    axes.fill_between(xs, lows, highs, color=line.get_color(), alpha=0.18, linewidth=0)


def draw_bars(axes: Any, bars: dict[str, Interval], **style: Any) -> None:
    """Level bars with whiskers, the first on top."""
    errors = [[bar.mean - bar.low for bar in bars.values()], [bar.high - bar.mean for bar in bars.values()]]
    axes.barh(list(bars), [bar.mean for bar in bars.values()], xerr=errors, **style)
    axes.yaxis.set_inverted(True)
    axes.grid(False, axis="y")
