"""The local network in play. Each site's sum is kept in 16-bit integers, and only the rows that change are swapped."""

from __future__ import annotations

from plyforge.evaluation.evaluator import Evaluator
from plyforge.evaluation.local.head import (
    CEILING,
    CHANNELS,
    FLAT_INPUTS,
    MAXIMA,
    SUM_WEIGHT,
    SUMS,
    Head,
    set_row,
    squashed,
)
from plyforge.evaluation.local.moves import Describer
from plyforge.evaluation.local.tracker import Tracker
from plyforge.evaluation.local.wiring import FLAT, FLAT_SITES, SHARED, Wiring
from plyforge.game.rules import State
from plyforge.geometry.description import MOST_ROLES
from plyforge.jit import Float32s, Floats, Int16s, Ints, aligned_zeros, entry, inline
from plyforge.jit.primitives import as_floats, clamp, lanes, maximum, store

ONE = 512
TOP = int(CEILING * ONE) - 1
RUN = (1 << 15) // (TOP + 1)  # so many cells' channels can be added without overflow


class LocalEvaluator(Evaluator):
    weights: Int16s
    head: Head
    describer: Describer
    cells: int
    bound: float  # if not 0, the value is bound * tanh(output)
    has_views: bool  # without, both sides see the first player's view, and the output is that player's

    first_tracker: Tracker
    second_tracker: Tracker
    all_sums: Int16s  # for each view and site
    sums: Int16s  # of the last position's view

    def __init__(self, wiring: Wiring, weights: Int16s, head: Head, bound: float) -> None:
        super().__init__(rules=wiring.rules, weights=weights, head=head, bound=bound, at_chance=True, has_policy=True)
        self.describer = Describer(wiring.rules, wiring.moves, wiring.readers[0])
        self.cells = wiring.cells
        self.has_views = len(wiring.readers) > 1
        self.first_tracker = Tracker(wiring, 0)
        self.second_tracker = Tracker(wiring, 1) if self.has_views else self.first_tracker
        self.all_sums = aligned_zeros((2, wiring.sites, CHANNELS), "int16")
        self.compute = self.evaluate  # type: ignore[assignment]
        self.compute_all = self.evaluate_all  # type: ignore[assignment]
        self.write_logits = self.policy  # type: ignore[assignment]

    @inline
    def site(self, number: int) -> Int16s:
        return lanes(self.sums[number * CHANNELS :], CHANNELS)

    @inline
    def update_sums(self, tracker: Tracker) -> None:
        weights = self.weights
        sums = self.sums
        for index in range(tracker.stale_count):
            slot = tracker.slots[tracker.stale[index]]
            site = sums[slot.site * CHANNELS :]
            rest = lanes(site, CHANNELS) - lanes(weights[slot.row * CHANNELS :], CHANNELS)
            tracker.refresh(slot)
            store(site, rest + lanes(weights[slot.row * CHANNELS :], CHANNELS))

    @inline
    def pool(self) -> None:
        inputs = self.head.inputs
        shared = self.site(self.cells + SHARED)
        maxima = shared * 0
        sums = as_floats(maxima)
        for first in range(0, self.cells, RUN):
            run = shared * 0
            for cell in range(first, min(first + RUN, self.cells)):
                channels = clamp(self.site(cell) + shared, 0, TOP)
                run += channels
                maxima = maximum(maxima, channels)
            sums += as_floats(run)
        store(inputs[SUMS:], sums * (SUM_WEIGHT / ONE / max(self.cells, 1)))
        store(inputs[MAXIMA:], as_floats(maxima) * (1 / ONE))
        for flat in range(FLAT_SITES):
            set_row(
                inputs[FLAT_INPUTS:], flat, as_floats(clamp(self.site(self.cells + FLAT + flat), 0, TOP)) * (1 / ONE)
            )

    @entry
    def evaluate(self, state: State) -> float:
        rules = self.rules
        side = rules.viewer(state) if rules.is_chance(state) else state.turn
        tracker = self.second_tracker if side else self.first_tracker
        view = side if self.has_views else 0
        self.sums = self.all_sums[view * (self.cells + FLAT + FLAT_SITES) * CHANNELS :]
        tracker.follow(state)
        self.update_sums(tracker)
        self.pool()
        self.head.fill_hidden()
        output = self.head.output(rules.worth_index(side)) * rules.worth_sign(side - view)
        return self.bound * squashed(output) if self.bound else output

    @entry
    def evaluate_all(self, state: State, out: Floats) -> None:
        self.compute(self, state)
        for seat in range(self.rules.players):
            out[seat] = squashed(self.head.output(seat))

    @entry
    def policy(self, state: State, moves: Ints, count: int, logits: Float32s) -> None:
        head = self.head
        shared = self.site(self.cells + SHARED)
        for cell in range(self.cells):
            set_row(head.channels, cell, as_floats(clamp(self.site(cell) + shared, 0, TOP)) * (1 / ONE))
        head.prepare_policy(MOST_ROLES * (not self.has_views and self.rules.worth_sign(state.turn) < 0))
        for index in range(count):
            logits[index] = head.logit(self.describe(state, moves[index]))

    @entry
    def describe(self, state: State, move: int) -> int:
        tracker = self.second_tracker if state.turn else self.first_tracker
        return self.describer.describe(state, move, tracker.reader)
