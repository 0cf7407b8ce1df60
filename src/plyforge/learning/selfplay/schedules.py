"""How self-play changes as the model learns. An untrained model's values teach nothing, but a good one's teach most."""

from __future__ import annotations

import math

UNTRAINED_POSITIONS = 100_000
SHALLOW_POSITIONS = 1_000_000


def trace_after(positions: int, final_trace: float) -> float:
    """Lambda falls from 1, at which only the result counts, towards its setting."""
    return 1 - (1 - final_trace) * (1 - math.exp(-positions / UNTRAINED_POSITIONS))


def nodes_after(positions: int, first_nodes: int, most_nodes: int) -> int:
    """The nodes for a move grow with the square root of the positions, up to `most_nodes` unless that is 0."""
    nodes = int(first_nodes * math.sqrt(max(positions / SHALLOW_POSITIONS, 1)))
    return min(nodes, most_nodes or nodes)
