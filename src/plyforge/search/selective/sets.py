"""Set values: our extension of MGSS*, which passes the meta-greedy barrier.

It values a set of leaves that could change the move together: the chance that they all pass the threshold, times
the mean overshoot of the worst of them, for each node that expanding them would cost. It expands the member that is
least likely to pass, since that one's failure saves the rest. Overshoots count as exponential.

Left at that, it dives down narrow lines whose leaves could barely move the root. So with `caps` a sibling just past
the threshold limits the overshoot, and `discount` lowers the chance at each node where the mover resists.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from plyforge.evaluation import Model
from plyforge.game.rules import Rules
from plyforge.jit import Struct, Vector, f32, i32, inline
from plyforge.search.scores import INFINITY
from plyforge.search.selective.best_first import Shared
from plyforge.search.selective.freshness import VOID
from plyforge.search.selective.metareasoning import Metareasoner
from plyforge.search.selective.nodes import CLOSED, NOWHERE, Node
from plyforge.search.selective.normal import excess, tail
from plyforge.settings import Declaration, between

# These two come from Othello matches of 200 games at 3,000 nodes. The optimum is broad.
DISCOUNT = 0.6
OPTIMISM = 1.25

EDGE = 7.0  # a leaf that must move by more deviations than this has no chance
POINTS_PER_UNIT = 16
LEAST_LOG = -700.0
MOST_MOVES = 1023

# Tables of the normal distribution, by how many deviations a leaf must move.
GRID = np.arange(-EDGE * POINTS_PER_UNIT, EDGE * POINTS_PER_UNIT + 2) / POINTS_PER_UNIT
LOG_TAILS = np.log([tail(z) for z in GRID])
LOG_EXCESSES = np.log([excess(z) for z in GRID])
RATES = np.exp(LOG_TAILS - LOG_EXCESSES)
LOGS = np.log(np.maximum(np.arange(MOST_MOVES + 1), 1))


@inline
def interpolate(low: float, high: float, share: float) -> float:
    return low + share * (high - low)


class LeafSet(Struct):
    threshold: float  # VOID if the note holds nothing
    score: f32  # log(chance / (rate * work)); -inf if there is no such set
    log_chance: f32
    rate: f32  # 1 / the mean overshoot
    work: f32
    pick: i32


class MgssSets(Metareasoner):
    notes: Vector[LeafSet]
    lone: LeafSet  # the set of the leaf that was last looked at
    caps: bool
    discount: float

    options: ClassVar[Mapping[str, Declaration]] = {
        **Metareasoner.options,
        **dict.fromkeys(("replies", "reuse", "caps"), bool),
        **dict.fromkeys(("discount", "optimism"), between(float, 0, 100)),
    }
    handles_chance: ClassVar[bool] = True
    note: ClassVar[type] = LeafSet

    def __init__(
        self,
        rules: Rules,
        model: Model,
        reuse: bool = True,
        caps: bool = True,
        discount: float = DISCOUNT,
        optimism: float = OPTIMISM,
        **shared: Shared,
    ) -> None:
        super().__init__(rules, model, reuse=reuse, **shared)
        self.tree.errors.buckets.array["mean"] *= optimism
        self.caps = caps
        self.discount = discount
        self.lone = LeafSet()

    @inline
    def start_note(self, node: Node) -> None:
        self.revise(node)

    @inline
    def revise(self, node: Node) -> bool:
        self.notes[2 * node.note].threshold = self.notes[2 * node.note + 1].threshold = VOID
        return True

    def weigh_move(self, index: int, way: int, threshold: float) -> float:
        self.refresh(index, way, threshold)
        found = self.set_of(index, way, threshold)
        self.pick = found.pick
        return math.exp(max(found.score, LEAST_LOG)) if found.score > -INFINITY else 0.0

    @inline
    def refresh(self, index: int, way: int, threshold: float) -> None:
        node = self.nodes[index]
        if node.count and not node.flags & CLOSED and threshold < self.tree.largest_estimate:
            note = self.notes[self.note_index(node, way)]
            if not self.freshness.is_fresh(note.threshold, threshold):
                self.gather(node, way, threshold, note)

    @inline
    def set_of(self, index: int, way: int, threshold: float) -> LeafSet:
        """The best set that could lift a node's value, times `way`, past the threshold. Call `refresh` first."""
        node = self.nodes[index]
        found = self.lone
        if node.flags & CLOSED or threshold >= self.tree.largest_estimate:
            found.score = -INFINITY
        elif node.count:
            found = self.notes[self.note_index(node, way)]
        else:
            bucket = self.tree.errors.buckets[node.bucket]
            z = (threshold - way * self.tree.expected(node)) * bucket.precision
            place = (min(max(z, -EDGE), EDGE) + EDGE) * POINTS_PER_UNIT
            at = int(place)
            found.work = self.work(node)
            gain = interpolate(LOG_EXCESSES[at], LOG_EXCESSES[at + 1], place - at) + bucket.log_deviation
            found.score = gain - LOGS[min(int(found.work), MOST_MOVES)] if z < EDGE else -INFINITY
            found.log_chance = interpolate(LOG_TAILS[at], LOG_TAILS[at + 1], place - at)
            found.rate = interpolate(RATES[at], RATES[at + 1], place - at) * bucket.precision
            found.pick = index
        return found

    def gather(self, node: Node, way: int, threshold: float, note: LeafSet) -> None:
        """Work out an expanded node's best set from those of its children."""
        self.freshness.charge(note.threshold, node.count)
        note.threshold = threshold
        note.score = -INFINITY
        if node.sign == way:
            self.gather_any(node, way, threshold, note)
        elif node.sign:
            self.gather_all(node, way, threshold, note)
        else:
            self.gather_average(node, way, threshold, note)

    @inline
    def gather_any(self, node: Node, way: int, threshold: float, note: LeafSet) -> None:
        """The mover wants the change, so one child is enough."""
        for index in range(node.first, node.first + node.count):
            self.refresh(index, way, threshold)
            found = self.set_of(index, way, threshold)
            if found.score > note.score:
                note.score = found.score
                note.log_chance = found.log_chance
                note.rate = found.rate
                note.work = found.work
                note.pick = found.pick

    @inline
    def gather_all(self, node: Node, way: int, threshold: float, note: LeafSet) -> None:
        """The mover resists, so every child that is not yet past the threshold must pass it."""
        log_chance = -self.discount
        rate = 0.0
        work = 0.0
        least_log_chance = INFINITY
        room = INFINITY  # between the threshold and the nearest child that is past it
        for index in range(node.first, node.first + node.count):
            if way * self.nodes[index].value > threshold:
                room = min(room, way * self.nodes[index].value - threshold)
                continue
            self.refresh(index, way, threshold)
            found = self.set_of(index, way, threshold)
            if found.score == -INFINITY:
                return
            log_chance += found.log_chance
            rate += found.rate
            work += found.work
            if found.log_chance < least_log_chance:
                least_log_chance = found.log_chance
                note.pick = found.pick
        if work:
            rate += 1 / room if self.caps else 0.0
            note.score = log_chance - math.log(rate * work)
            note.log_chance = log_chance
            note.rate = rate
            note.work = work

    def gather_average(self, node: Node, way: int, threshold: float, note: LeafSet) -> None:
        """The outcomes of a chance node make one set.

        An average of independent outcomes moves `norm` times as far as one does. So it is about as likely to close a
        gap as one outcome is to move by gap / norm.
        """
        squares = 0.0
        for index in range(node.first, node.first + node.count):
            squares += 0.0 if self.nodes[index].flags & CLOSED else self.nodes[index].probability ** 2
        norm = max(math.sqrt(squares), 1e-150)
        stretch = max(threshold - way * node.value, 0.0) / norm

        chance = gain = work = open_share = 0.0
        best_score = -INFINITY
        pick = NOWHERE
        for index in range(node.first, node.first + node.count):
            child = self.nodes[index]
            open_share += 0.0 if child.flags & CLOSED else child.probability
            self.refresh(index, way, way * child.value + stretch)
            found = self.set_of(index, way, way * child.value + stretch)
            if found.score > -INFINITY:
                part = child.probability * math.exp(found.log_chance)
                chance += part
                gain += part / found.rate
                work += found.work
                score = found.score + math.log(child.probability)
                if score > best_score:
                    best_score = score
                    pick = found.pick
        if gain > 0:
            note.log_chance = math.log(chance / open_share)
            note.rate = chance / (gain * norm)
            note.work = work
            note.score = note.log_chance - math.log(note.rate * work)
            note.pick = pick
