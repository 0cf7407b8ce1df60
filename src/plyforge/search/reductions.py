"""How much less or more deep principal variation search looks at a move than its depth would say."""

from __future__ import annotations

import numpy as np

from plyforge.jit import Int8s, Ints, Struct, inline
from plyforge.search.ordering import KILLER_RANK, ContinuationOrdering, is_quiet
from plyforge.search.path import MAX_PLY
from plyforge.search.tuning import Tuning

LOGARITHMS = np.log(np.maximum(np.arange(64), 1))
HISTORY_PER_PLY = 10_000
MANY_REFUTED = 3
LARGE_CORRECTION = 100  # units
LARGE_REDUCTION = 3  # plies


class Reductions(Struct):
    tuning: Tuning
    ordering: ContinuationOrdering

    # By ply.
    expects_cut: Int8s
    cut_offs: Ints  # at that ply, since the search entered the grandparent
    reduced_by: Ints  # the plies that the move which led there has lost

    def __init__(self, tuning: Tuning, ordering: ContinuationOrdering) -> None:
        self.tuning = tuning
        self.ordering = ordering
        self.expects_cut = np.zeros(MAX_PLY + 2, np.int8)
        self.cut_offs = np.zeros(MAX_PLY + 3, np.int64)
        self.reduced_by = np.zeros(MAX_PLY + 2, np.int64)

    def clear(self) -> None:
        self.expects_cut[:] = 0
        self.cut_offs[:] = 0

    @inline
    def usual(self, depth: int, place: int) -> float:
        tuning = self.tuning
        return float(tuning.reduction_base + LOGARITHMS[min(depth, 63)] * LOGARITHMS[min(place, 63)] * tuning.reduction)

    @inline
    def relief(self, side: int, move: int, rank: int) -> float:
        """How much less than usual a move is reduced."""
        weight = self.tuning.reduction_history
        if not is_quiet(rank):
            return self.tuning.reduction_tactical + weight * self.ordering.capture_history(side, move) / HISTORY_PER_PLY
        return weight if rank == KILLER_RANK else weight * rank / HISTORY_PER_PLY

    @inline
    def for_all(self, ply: int, worsening: bool, main_lines: int, best_is_tactical: bool, correction: float) -> float:
        """How much more than usual all moves of the position are reduced."""
        tuning = self.tuning
        more = self.expects_cut[ply] * tuning.reduction_cut + worsening * tuning.reduction_worsening
        more -= main_lines * tuning.reduction_main_line / 2
        more += best_is_tactical * tuning.reduction_after_tactical
        return float(more - tuning.reduction_corrected * min(abs(correction) / LARGE_CORRECTION, 1.0))

    @inline
    def for_refuted(self, ply: int) -> float:
        return float((self.cut_offs[ply + 1] > MANY_REFUTED) * self.tuning.reduction_refuted)

    @inline
    def in_hindsight(self, ply: int, depth: int, gain: float) -> int:
        """The plies to add, now that the last move is seen to have raised our static estimate by `gain`."""
        if not self.tuning.hindsight or not self.reduced_by[ply]:
            return 0
        if self.reduced_by[ply] >= LARGE_REDUCTION and gain < 0:
            return 1
        return -1 if depth >= 2 and gain > self.tuning.hindsight else 0

    @inline
    def singular_extension(self, ply: int, lead: float, cuts: bool, on_main_line: bool) -> int:
        """The plies to add for the table's move. They are negative if it has no lead over the others."""
        if lead > 0:
            return 2 if lead > self.tuning.very_singular and not on_main_line else 1
        return -2 if cuts or self.expects_cut[ply] else 0

    @inline
    def surprise_extension(self, ply: int, shortfall: float) -> int:
        """For a move that the table says will cut, although the static estimate lies `shortfall` below alpha."""
        return int(0 < self.tuning.surprising <= shortfall and self.expects_cut[ply] != 0)
