"""When a value may be called exact.

A depth-first search returns flags with each score, which say what the score rests on. A node has the flags of all its
children, except that one refutation is enough for a cut-off. A score without `ESTIMATED` is proven.

The only other proof is a forced result of the size `Rules.result_bound`, which nothing can better. No proof may use
`Rules.facts`, since those come from a sample of random games.
"""

from __future__ import annotations

import dataclasses
import math

from plyforge.game.rules import Rules
from plyforge.search.agent import Line

PROVEN = 0
ESTIMATED = 1  # the score rests on an evaluation, or on forward pruning
PATH_DEPENDENT = 2  # the score rests on a repetition or a draw counter


def is_greatest(rules: Rules, result: float) -> bool:
    """Whether no game can be won by more."""
    return math.isclose(result, rules.result_bound)


def with_open_rivals(rules: Rules, lines: tuple[Line, ...]) -> tuple[Line, ...]:
    """The lines of a position in which another move may yet prove better. Only the greatest win is then exact."""
    best = lines[0]
    if best.exact and not is_greatest(rules, best.value or 0):
        return dataclasses.replace(best, exact=False), *lines[1:]
    return lines
