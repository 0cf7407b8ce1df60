"""The rules by which a claim holds, fails or stays open. Each is written in its experiment before anything is measured.

A figure settles a claim only if its whole 95% interval lies on one side of the mark.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from plyforge.experiments.intervals import Interval

HOLDS = "holds"
FAILS = "fails"
INCONCLUSIVE = "inconclusive"


class Judgement(NamedTuple):
    verdict: str
    rule: str  # what must be so for the claim to hold


def _by_interval(figure: Interval, holds: bool, fails: bool, rule: str) -> Judgement:
    """A figure from one seed has no interval, and settles nothing."""
    is_open = figure.low == figure.high or holds == fails
    return Judgement(INCONCLUSIVE if is_open else HOLDS if holds else FAILS, rule)


def above(what: str, figure: Interval, mark: float, style: str = "g") -> Judgement:
    return _by_interval(figure, figure.low > mark, figure.high < mark, f"{what} is above {mark:{style}}")


def below(what: str, figure: Interval, mark: float, style: str = "g") -> Judgement:
    return _by_interval(figure, figure.high < mark, figure.low > mark, f"{what} is below {mark:{style}}")


def counted(rule: str, is_so: object) -> Judgement:
    """For a count or a cost that is known without an interval."""
    return Judgement(HOLDS if is_so else FAILS, rule)


def overall(verdicts: Iterable[str]) -> str:
    """Of claims that must all hold."""
    found = set(verdicts)
    return FAILS if FAILS in found else INCONCLUSIVE if INCONCLUSIVE in found or not found else HOLDS


def all_of(*parts: Judgement) -> Judgement:
    return Judgement(overall(part.verdict for part in parts), ", and ".join(dict.fromkeys(part.rule for part in parts)))


def any_of(*parts: Judgement) -> Judgement:
    """Give it intervals that were widened for so many tries."""
    found = {part.verdict for part in parts}
    verdict = HOLDS if HOLDS in found else INCONCLUSIVE if INCONCLUSIVE in found else FAILS
    return Judgement(verdict, ", or ".join(dict.fromkeys(part.rule for part in parts)))
