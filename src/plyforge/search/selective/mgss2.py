"""MGSS2 (Russell and Wefald, 1991): a step makes one child, so a refuted node can be left unfinished.

A node's children are taken to be independent and normal, centred so that an untouched node keeps its static value,
and a partly seen node is worth the expected best of them all. The formulas are derived from a summary of the idea,
and may differ from the authors'. `batch`, `tempo` and `fallback` are remedies of ours for early stopping.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from plyforge.evaluation import Model
from plyforge.game.rules import Rules
from plyforge.jit import Floats, Vector, inline
from plyforge.search.scores import DECISIVE, INFINITY
from plyforge.search.selective.best_first import Shared
from plyforge.search.selective.maxima import EDGE, MOST_UNSEEN, Maxima, maxima
from plyforge.search.selective.metareasoning import Metareasoner
from plyforge.search.selective.nodes import NOWHERE, Node
from plyforge.search.selective.normal import tail
from plyforge.search.selective.single_step import Gain, void_gains, weigh, weigh_children
from plyforge.settings import Declaration


class Mgss2(Metareasoner):
    """Within a node, values are its mover's. Those named z are standardised by its children's distribution."""

    notes: Vector[Gain]
    maxima: Maxima
    centres: Floats  # by note: the mean of a child's value
    batch: bool

    options: ClassVar[Mapping[str, Declaration]] = {**Metareasoner.options, "batch": bool}
    note: ClassVar[type] = Gain
    extra_note_bytes: ClassVar[int] = 8

    def __init__(self, rules: Rules, model: Model, batch: bool = False, **shared: Shared) -> None:
        super().__init__(rules, model, **shared)
        self.maxima = maxima()
        self.centres = np.zeros(len(self.notes) // 2)
        self.batch = batch
        self.step_size = 1

    @inline
    def spread(self, node: Node) -> float:
        return self.tree.errors.buckets[node.bucket].spread

    @inline
    def unseen(self, node: Node) -> int:
        return min(node.moves - node.count, MOST_UNSEEN)

    @inline
    def centre(self, node: Node) -> float:
        if node.count:
            centre: float = self.centres[node.note]
            return centre
        return node.sign * node.value - self.spread(node) * self.maxima.best(self.unseen(node), -INFINITY)

    @inline
    def start_note(self, node: Node) -> None:
        """The model assumes that children come in no useful order."""
        if node.ply:
            self.centres[node.note] = self.centre(node)
            for index in range(node.moves - 1):
                one = self.nodes[node.first + index]
                other = self.nodes[node.first + index + self.random.below(node.moves - index)]
                one.move, other.move = other.move, one.move

    def revalue(self, node: Node) -> None:
        """A partly seen node is worth the expected best of all its children, and nothing is proven of it."""
        seen = node.sign * node.value
        if node.ply and node.count < node.moves and seen < DECISIVE:
            node.flags = 0
            centre = self.centre(node)
            spread = self.spread(node)
            if seen < centre + EDGE * spread:
                z_best = self.maxima.best(self.unseen(node), (seen - centre) / spread)
                node.value = node.sign * (centre + spread * z_best)

    @inline
    def revise(self, node: Node) -> bool:
        void_gains(self.notes, node)
        return True

    def rise(self, unseen: int, z: float) -> float:
        """How much the next child is expected to lift the node beyond z."""
        needed = self.maxima.inverse(unseen - 1, z)
        return 0.0 if needed >= EDGE else self.maxima.best(unseen, needed) - self.maxima.best(unseen - 1, needed)

    def fall(self, unseen: int, z_seen: float, z_threshold: float, z_cap: float) -> float:
        """How much the next child is expected to lower the node beyond the threshold, by proving poor."""
        maxima = self.maxima
        needed = maxima.inverse(unseen - 1, z_threshold)
        floor = max(maxima.inverse(unseen - 1, z_cap), z_seen)
        gain = maxima.best(unseen, needed) - maxima.best(unseen, floor) if needed > floor else 0.0
        if self.batch and max(z_cap, z_seen) < z_threshold:
            refutes = tail(z_threshold)
            children = (1 - (1 - refutes) ** unseen) / refutes if refutes > 1e-9 else float(unseen)
            gain = max(gain, (maxima.best(unseen, z_threshold) - maxima.best(unseen, max(z_cap, z_seen))) / children)
        return gain

    def weigh_move(self, index: int, way: int, threshold: float) -> float:
        return weigh(self, index, way, threshold, INFINITY)

    def weigh_leaf(self, node: Node, way: int, threshold: float, cap: float) -> float:
        """The gain from a node's next child."""
        centre = self.centre(node)
        spread = self.spread(node)
        unseen = self.unseen(node)
        up = way * node.sign
        z_threshold = (up * threshold - centre) / spread
        z_cap = (up * cap - centre) / spread
        if up > 0:
            return spread * (self.rise(unseen, z_threshold) - self.rise(unseen, z_cap))
        seen = node.sign * self.nodes[self.tree.best_child(node, NOWHERE)].value if node.count else -INFINITY
        return spread * self.fall(unseen, (seen - centre) / spread, z_threshold, z_cap)

    def weigh_inner(self, index: int, way: int, threshold: float, cap: float) -> float:
        node = self.nodes[index]
        if node.count == node.moves:
            return weigh_children(self, node, way, threshold, cap)

        # 1. The bounds on a partly seen node become bounds on its best seen child.
        centre = self.centre(node)
        spread = self.spread(node)
        unseen = self.unseen(node)
        up = way * node.sign
        z_threshold = self.maxima.inverse(unseen, (up * threshold - centre) / spread)
        z_cap = self.maxima.inverse(unseen, (up * cap - centre) / spread)

        # 2. A step below that child counts only if no unseen child would outdo it.
        below = 0.0
        if z_threshold > -INFINITY:
            child_threshold = up * (centre + spread * z_threshold)
            child_cap = up * (centre + spread * z_cap)
            below = weigh_children(self, node, way, child_threshold, child_cap)
            below *= tail(-z_threshold) ** unseen

        # 3. The other choice is to make the node's next child.
        own = self.weigh_leaf(node, way, threshold, cap)
        self.pick = index if own >= below else self.pick
        return max(own, below)
