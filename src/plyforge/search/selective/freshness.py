"""When a note that was worked out for one threshold will do for another.

Notes that depend on a threshold are worked out again when it moves. Once that has taken too much work, they are kept
while the threshold stays near, so that a step costs what the tree's depth does, and not what its size does.
"""

from __future__ import annotations

import math

from plyforge.jit import Struct, inline

VOID = math.nan  # the threshold of a note that holds nothing

# The work that is done without any slack, counted in children looked at.
FREE_REWORK = 50_000
REWORK_PER_NODE = 2.0


class Freshness(Struct):
    deviation: float  # the usual error of an estimate
    rework: int
    slack: float  # how far a threshold may move

    @inline
    def reset(self) -> None:
        self.rework = 0
        self.slack = 0.0

    @inline
    def adjust(self, tree_size: int) -> None:
        self.slack = self.deviation * max((self.rework - FREE_REWORK) / tree_size - REWORK_PER_NODE, 0.0)

    @inline
    def is_fresh(self, known: float, wanted: float) -> bool:
        return known == wanted or abs(known - wanted) <= self.slack

    @inline
    def charge(self, known: float, work: int) -> None:
        """A note is being worked out. That counts as rework unless it was void."""
        self.rework += 0 if math.isnan(known) else work
