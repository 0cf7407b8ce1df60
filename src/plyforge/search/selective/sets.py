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

from plyforge.core.rules import Rules
from plyforge.evaluation import Model
from plyforge.jit import Struct, Vector, f32, i32, inline
from plyforge.search.scores import INFINITY
from plyforge.search.selective.best_first import Shared, within
from plyforge.search.selective.growth import CLOSED, NOWHERE, Node
from plyforge.search.selective.metareasoning import Metareasoner
from plyforge.search.selective.normal import excess, tail

DISCOUNT, OPTIMISM = 0.6, 1.25  # from Othello matches of 200 games at 3,000 nodes; the optimum is broad
EDGE, POINTS_PER_UNIT = 7.0, 16  # a leaf that must move more deviations than EDGE has no chance
LEAST_LOG = -700.0
MOST_MOVES = 1023
GRID = np.arange(-EDGE * POINTS_PER_UNIT, EDGE * POINTS_PER_UNIT + 2) / POINTS_PER_UNIT
LOG_TAILS, LOG_EXCESSES = np.log([tail(z) for z in GRID]), np.log([excess(z) for z in GRID])
RATES = np.exp(LOG_TAILS - LOG_EXCESSES)
LOGS = np.log(np.maximum(np.arange(MOST_MOVES + 1), 1))


@inline
def between(low: float, high: float, share: float) -> float:
    return low + share * (high - low)


class LeafSet(Struct):
    threshold: float  # NaN if the note is void
    score: f32  # log(chance / (rate * work)); -inf if there is no such set
    log_chance: f32
    rate: f32  # 1 / the mean overshoot
    work: f32
    pick: i32


class MgssSets(Metareasoner):
    notes: Vector[LeafSet]
    lone: LeafSet  # the set of the leaf that was last looked at
    replies_each: float  # the nodes that an outcome of chance costs
    caps: bool
    discount: float

    options: ClassVar[Mapping[str, type]] = {
        **Metareasoner.options,
        **dict.fromkeys(("replies", "reuse", "caps"), bool),
        **dict.fromkeys(("discount", "optimism"), float),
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
        self.errors.buckets.array["mean"] *= within("optimism", optimism, 0, 100)
        self.caps, self.discount = caps, within("discount", discount, 0, 100)
        self.lone, self.replies_each = LeafSet(), 1 + self.replies * rules.facts.typical_moves

    @inline
    def start_note(self, node: Node) -> None:
        self.revise(node)

    @inline
    def revise(self, node: Node) -> bool:
        self.notes[2 * node.note].threshold = self.notes[2 * node.note + 1].threshold = math.nan
        return True

    def weigh_move(self, index: int, way: int, threshold: float) -> float:
        self.refresh(index, way, threshold)
        found = self.set_of(index, way, threshold)
        self.pick = found.pick
        return math.exp(max(found.score, LEAST_LOG)) if found.score > -INFINITY else 0.0

    @inline
    def refresh(self, index: int, way: int, threshold: float) -> None:
        node = self.nodes[index]
        if node.count and not node.flags & CLOSED and threshold < self.bound:
            note = self.notes[self.note_index(node, way)]
            if not self.is_fresh(note.threshold, threshold):
                self.gather(node, way, threshold, note)

    @inline
    def set_of(self, index: int, way: int, threshold: float) -> LeafSet:
        """The best set that could lift a node's value, times `way`, past the threshold. Call `refresh` first."""
        node, found = self.nodes[index], self.lone
        if node.flags & CLOSED or threshold >= self.bound:
            found.score = -INFINITY
        elif node.count:
            found = self.notes[self.note_index(node, way)]
        else:
            bucket = self.errors.buckets[node.bucket]
            z = (threshold - way * self.expected(node)) * bucket.precision
            place = (min(max(z, -EDGE), EDGE) + EDGE) * POINTS_PER_UNIT
            at = int(place)
            found.work = node.moves if node.sign else node.moves * self.replies_each
            gain = between(LOG_EXCESSES[at], LOG_EXCESSES[at + 1], place - at) + bucket.log_deviation
            found.score = gain - LOGS[min(int(found.work), MOST_MOVES)] if z < EDGE else -INFINITY
            found.log_chance = between(LOG_TAILS[at], LOG_TAILS[at + 1], place - at)
            found.rate, found.pick = between(RATES[at], RATES[at + 1], place - at) * bucket.precision, index
        return found

    def gather(self, node: Node, way: int, threshold: float, note: LeafSet) -> None:
        self.rework += 0 if math.isnan(note.threshold) else node.count
        note.threshold, note.score = threshold, -INFINITY
        if node.sign == way:
            self.gather_any(node, way, threshold, note)
        elif node.sign:
            self.gather_all(node, way, threshold, note)
        else:
            self.gather_average(node, way, threshold, note)

    @inline
    def gather_any(self, node: Node, way: int, threshold: float, note: LeafSet) -> None:
        """The mover wants it: one child is enough."""
        for index in range(node.first, node.first + node.count):
            self.refresh(index, way, threshold)
            found = self.set_of(index, way, threshold)
            if found.score > note.score:
                note.score, note.log_chance, note.pick = found.score, found.log_chance, found.pick
                note.rate, note.work = found.rate, found.work

    @inline
    def gather_all(self, node: Node, way: int, threshold: float, note: LeafSet) -> None:
        """The mover resists: every child that is not yet past the threshold must pass it."""
        log_chance, rate, work, least, room = -self.discount, 0.0, 0.0, INFINITY, INFINITY
        for index in range(node.first, node.first + node.count):
            if way * self.nodes[index].value > threshold:
                room = min(room, way * self.nodes[index].value - threshold)
            else:
                self.refresh(index, way, threshold)
                found = self.set_of(index, way, threshold)
                if found.score == -INFINITY:
                    return
                log_chance, rate, work = log_chance + found.log_chance, rate + found.rate, work + found.work
                if found.log_chance < least:
                    least, note.pick = found.log_chance, found.pick
        if work:
            rate += 1 / room if self.caps else 0.0
            note.score, note.log_chance = log_chance - math.log(rate * work), log_chance
            note.rate, note.work = rate, work

    def gather_average(self, node: Node, way: int, threshold: float, note: LeafSet) -> None:
        """An average of independent outcomes moves `norm` times as far as one does. So it is about as likely to
        close the gap as one outcome is to move by gap / norm."""
        squares = 0.0
        for index in range(node.first, node.first + node.count):
            squares += 0.0 if self.nodes[index].flags & CLOSED else self.nodes[index].probability ** 2
        norm = max(math.sqrt(squares), 1e-150)
        stretch = max(threshold - way * node.value, 0.0) / norm
        chance, gain, work, open_share, most, pick = 0.0, 0.0, 0.0, 0.0, -INFINITY, NOWHERE
        for index in range(node.first, node.first + node.count):
            child = self.nodes[index]
            open_share += 0.0 if child.flags & CLOSED else child.probability
            self.refresh(index, way, way * child.value + stretch)
            found = self.set_of(index, way, way * child.value + stretch)
            if found.score > -INFINITY:
                part = child.probability * math.exp(found.log_chance)
                chance, gain, work = chance + part, gain + part / found.rate, work + found.work
                if found.score + math.log(child.probability) > most:
                    most, pick = found.score + math.log(child.probability), found.pick
        if gain > 0:
            note.log_chance, note.rate, note.work = math.log(chance / open_share), chance / (gain * norm), work
            note.score, note.pick = note.log_chance - math.log(note.rate * work), pick
