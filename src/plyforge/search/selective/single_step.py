"""The walk of MGSS* and MGSS2, which finds the one step that is worth most.

Below a root move, only some nodes are relevant: those whose change alone could change the move. Times `way`, a node's
value must pass `threshold`, and is worth no more once it passes `cap`. In place of the original's priority queue, whose
entries go stale, each node remembers its best leaf and the bounds for which that holds.
"""

from __future__ import annotations

from typing import Protocol

from plyforge.jit import Struct, Vector, inline
from plyforge.search.scores import INFINITY
from plyforge.search.selective.freshness import VOID, Freshness
from plyforge.search.selective.growth import GrowingTree
from plyforge.search.selective.nodes import CLOSED, NOWHERE, Node

GAIN_WORK = 4  # a gain takes as long to work out as so many children take to look at


class Gain(Struct):
    threshold: float
    cap: float
    gain: float
    pick: int


class SingleStep(Protocol):
    """What the walk needs of a search."""

    tree: GrowingTree
    nodes: Vector[Node]
    notes: Vector[Gain]
    freshness: Freshness
    pick: int

    def note_index(self, node: Node, way: int) -> int: ...

    def weigh_leaf(self, node: Node, way: int, threshold: float, cap: float) -> float:
        """The expected gain from a step at the node itself."""

    def weigh_inner(self, index: int, way: int, threshold: float, cap: float) -> float:
        """The same as `weigh`, for a node that has children and no fresh note."""


@inline
def void_gains(notes: Vector[Gain], node: Node) -> None:
    notes[2 * node.note].threshold = VOID
    notes[2 * node.note + 1].threshold = VOID


def weigh(search: SingleStep, index: int, way: int, threshold: float, cap: float) -> float:
    """The greatest gain from a step at or below a node. It sets the search's `pick` to where that step is."""
    node = search.nodes[index]
    search.pick = index
    if node.flags & CLOSED or threshold >= search.tree.largest_estimate:
        return 0.0
    if node.count == 0:
        return search.weigh_leaf(node, way, threshold, cap)
    note = search.notes[search.note_index(node, way)]
    freshness = search.freshness
    if not (freshness.is_fresh(note.threshold, threshold) and freshness.is_fresh(note.cap, cap)):
        freshness.charge(note.threshold, GAIN_WORK * node.count)
        note.gain = search.weigh_inner(index, way, threshold, cap)
        note.threshold = threshold
        note.cap = cap
        note.pick = search.pick
    search.pick = note.pick
    return note.gain


def weigh_children(search: SingleStep, node: Node, way: int, threshold: float, cap: float) -> float:
    # 1. If the mover resists, only its best child matters, and only up to its second best.
    if node.sign == -way:
        best = search.tree.best_child(node, NOWHERE)
        second = way * search.nodes[search.tree.best_child(node, best)].value if node.count > 1 else INFINITY
        return weigh(search, best, way, threshold, min(cap, second)) if second > threshold else 0.0

    # 2. Otherwise any child will do. An outcome of chance must move further, by the inverse of its probability.
    pick = NOWHERE
    most = 0.0
    for index in range(node.first, node.first + node.count):
        child = search.nodes[index]
        share = 1.0 if node.sign else child.probability
        others = 0.0 if node.sign else way * (node.value - share * child.value)
        gain = share * weigh(search, index, way, (threshold - others) / share, (cap - others) / share)
        if gain > most:
            pick = search.pick
            most = gain
    search.pick = pick
    return most
