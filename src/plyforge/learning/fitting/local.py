"""The forward and backward passes of the local network, and RMSprop on just the rows that a minibatch has touched."""

from __future__ import annotations

import math

import numpy as np

from plyforge.evaluation.local import head as layout
from plyforge.evaluation.local.head import (
    CEILING,
    CHANNELS,
    SUM_WEIGHT,
    Head,
    add_to_row,
    output_row,
    row,
    set_row,
    squashed,
)
from plyforge.evaluation.local.model import LAYERS, LocalNetwork
from plyforge.evaluation.local.moves import FIELD, FIELD_MASK
from plyforge.evaluation.local.tracker import Tracker
from plyforge.evaluation.local.wiring import FLAT, FLAT_SITES, NO_ROW, SHARED
from plyforge.evaluation.model import Tensors
from plyforge.game.rules import State
from plyforge.geometry.description import MOST_ROLES
from plyforge.jit import Float32s, Int8s, Int32s, Ints, aligned_zeros, entry, inline
from plyforge.jit.primitives import clamp, maximum, square_root, total, unsigned, where_inside
from plyforge.learning.episodes.policy_examples import KEPT_MOVES
from plyforge.learning.fitting.fitter import Fitter

WEIGHT_LIMIT = 6.0
VARIANCE_RATE = 0.01
FIRST_VARIANCE = 0.01
DAMPING = 0.02  # a row whose gradients are smaller than this moves more slowly than the rate
DENSE_RATE = 0.4  # of the tables' rate; every example moves these rows
COPIED_IN_A_NODE = 64  # with room to spare: a node of this network takes microseconds
TINY = 1e-20


class LocalFitter(Fitter):
    """The parameters are the layers, end to end, as rows. A minibatch's gradient is the sum over its examples."""

    head: Head
    first_tracker: Tracker
    second_tracker: Tracker
    has_views: bool
    cells: int
    moves_at: int
    dense_at: int
    rows: int
    is_touched: Int8s
    touched: Int32s
    touched_count: int

    # The replay buffer's columns, if it has policies.
    has_policies: bool
    descriptions: Ints
    policies: Float32s
    worths: Float32s  # the targets of all seats, with three or more

    # Of the last `forward`.
    tracker: Tracker
    seat: int  # whose output it gave
    sign: int
    first_role: int
    priors: Float32s

    # The loss's derivatives, which `backward` uses up.
    channel_slopes: Float32s
    hidden_slopes: Float32s
    vector_slopes: Float32s
    input_slopes: Float32s

    def __init__(self, network: LocalNetwork, decay: float, *seed: object) -> None:
        layers = [network.tensors()[name] for name in LAYERS]
        super().__init__(network.rules, np.concatenate(layers).ravel(), decay, *seed)
        wiring = network.wiring
        self.template = network
        self.limit = WEIGHT_LIMIT
        self.symmetries = 1  # the tables are tied instead, and an example's moves would not turn with it
        self.cells = wiring.cells
        self.moves_at, self.dense_at, self.rows = np.cumsum([len(layer) for layer in layers]).tolist()
        self.variance[:] = FIRST_VARIANCE
        self.variance[self.dense_at * CHANNELS :] = 1
        parameters = self.parameters
        self.head = Head(parameters[self.dense_at * CHANNELS :], parameters[self.moves_at * CHANNELS :], self.cells)
        self.has_views = len(wiring.readers) > 1
        self.first_tracker = Tracker(wiring, 0)
        self.second_tracker = Tracker(wiring, 1) if self.has_views else self.first_tracker
        self.is_touched = np.zeros(self.rows, np.int8)
        self.touched = np.zeros(self.rows + 1, np.int32)
        self.priors = np.zeros(KEPT_MOVES, np.float32)
        self.channel_slopes = aligned_zeros((self.cells, CHANNELS), np.float32)
        self.hidden_slopes = aligned_zeros(CHANNELS, np.float32)
        self.vector_slopes = aligned_zeros((MOST_ROLES, CHANNELS), np.float32)
        self.input_slopes = aligned_zeros(layout.INPUTS, np.float32)

    def model(self) -> LocalNetwork:
        rows = aligned_zeros((self.rows, CHANNELS), np.float32)
        rows[:] = self.parameters[: rows.size].reshape(rows.shape)
        layers = np.split(rows, [self.moves_at, self.dense_at])
        return self.template.with_tensors(dict(zip(LAYERS, layers, strict=True)))

    def copy_cost(self) -> int:
        return self.size // COPIED_IN_A_NODE

    def fit_to(self, examples: Tensors, batches: int, batch: int, rate: float) -> float:
        self.has_policies = "policies" in examples
        if self.has_policies:
            self.descriptions = examples["descriptions"]
            self.policies = examples["policies"]
        if self.rules.players > 2:
            self.worths = examples["worths"]
        return super().fit_to(examples, batches, batch, rate)

    def state(self) -> Tensors:
        return {name: tensor for name, tensor in super().state().items() if name != "mean"}  # RMSprop has none

    def restore(self, tensors: Tensors) -> None:
        super().restore({**tensors, "mean": np.zeros(1, np.float32)})

    # Forward

    @inline
    def site_sum(self, site: int, start: Float32s) -> Float32s:
        tracker = self.tracker
        parameters = self.parameters
        for number in range(tracker.first_slot[site], tracker.first_slot[site + 1]):
            start += row(parameters, tracker.slots[number].row)
        return start

    @entry
    def forward(self, state: State) -> float:
        rules = self.rules
        side = rules.viewer(state) if rules.is_chance(state) else state.turn
        self.seat = rules.worth_index(side)
        self.tracker = tracker = self.second_tracker if side else self.first_tracker
        self.sign = 1 if self.has_views else rules.worth_sign(side)
        self.first_role = MOST_ROLES * (self.sign < 0)
        tracker.follow(state)
        for index in range(tracker.stale_count):
            tracker.refresh(tracker.slots[tracker.stale[index]])

        head = self.head
        zero = row(self.parameters, NO_ROW)
        shared = self.site_sum(self.cells + SHARED, zero)
        sums = zero
        maxima = zero
        for cell in range(self.cells):
            channels = clamp(self.site_sum(cell, shared), 0.0, CEILING)
            set_row(head.channels, cell, channels)
            sums += channels
            maxima = maximum(maxima, channels)
        set_row(head.inputs[layout.SUMS :], 0, sums * (SUM_WEIGHT / max(self.cells, 1)))
        set_row(head.inputs[layout.MAXIMA :], 0, maxima)
        for flat in range(FLAT_SITES):
            channels = clamp(self.site_sum(self.cells + FLAT + flat, zero), 0.0, CEILING)
            set_row(head.inputs[layout.FLAT_INPUTS :], flat, channels)
        head.fill_hidden()
        return head.output(self.seat) * self.sign

    # Backward

    @inline
    def reach(self, number: int, slopes: Float32s) -> None:
        add_to_row(self.gradient, number, slopes)
        self.touched[self.touched_count] = number
        self.touched_count += 1 - self.is_touched[number]
        self.is_touched[number] = 1

    @inline
    def reach_site(self, site: int, slopes: Float32s) -> None:
        tracker = self.tracker
        for number in range(tracker.first_slot[site], tracker.first_slot[site + 1]):
            if site < self.cells or tracker.slots[number].row != NO_ROW:
                self.reach(tracker.slots[number].row, slopes)

    @inline
    def learn_more(self, index: int) -> None:
        if self.has_policies:
            self.learn_policy(self.descriptions[index * KEPT_MOVES :], self.policies[index * KEPT_MOVES :])
        if self.rules.players > 2:
            self.learn_other_seats(self.worths[index * self.rules.players :])

    @entry
    def learn_other_seats(self, targets: Float32s) -> None:
        """After `learn_policy`: add the gradient of the cross-entropy of each output but the viewer's."""
        for seat in range(self.rules.players):
            if seat != self.seat:
                self.through_output(seat, squashed(self.head.output(seat)) - targets[seat])

    @inline
    def through_output(self, seat: int, slope: float) -> None:
        add_to_row(self.gradient, self.dense_at + output_row(seat), row(self.head.hidden, 0) * slope)
        add_to_row(self.hidden_slopes, 0, row(self.head.dense, output_row(seat)) * slope)

    @entry
    def learn_policy(self, descriptions: Ints, policy: Float32s) -> float:
        """Between `forward` and `backward`: add the gradient of the cross-entropy over the moves, and return it."""
        head = self.head
        count = 0
        while count < KEPT_MOVES and descriptions[count]:
            count += 1
        if count < 2:
            return 0.0
        head.prepare_policy(self.first_role)
        priors = self.priors
        highest = -math.inf
        for index in range(count):
            priors[index] = head.logit(descriptions[index])
            highest = max(highest, priors[index])
        weight = 0.0
        loss = 0.0
        for index in range(count):
            loss -= policy[index] * (priors[index] - highest)
            priors[index] = math.exp(max(priors[index] - highest, -30.0))
            weight += priors[index]

        context = row(head.context, 0)
        context_slopes = context * 0.0
        roles = 0
        for index in range(count):
            slope = priors[index] / weight - policy[index]
            own = (descriptions[index] & FIELD_MASK) - 1
            context_slopes += row(head.move_rows, own) * slope
            self.reach(self.moves_at + own, context * slope)
            touches = unsigned(descriptions[index]) >> FIELD
            while touches:
                cell = (touches & FIELD_MASK) // MOST_ROLES - 1
                role = touches % MOST_ROLES
                add_to_row(self.channel_slopes, cell, row(head.vectors, role) * slope)
                add_to_row(self.vector_slopes, role, row(head.channels, cell) * slope)
                roles |= 1 << role
                touches >>= FIELD

        dense = self.gradient[self.dense_at * CHANNELS :]
        for role in range(MOST_ROLES):
            if roles >> role & 1:
                slopes = row(self.vector_slopes, role)
                set_row(self.vector_slopes, role, slopes * 0.0)
                add_to_row(dense, layout.ROLES + self.first_role + role, slopes)
                add_to_row(dense, layout.GATES + self.first_role + role, slopes * context)
                context_slopes += slopes * row(head.dense, layout.GATES + self.first_role + role)
        add_to_row(dense, layout.CONTEXT_BIAS, context_slopes)
        for index in range(CHANNELS):
            add_to_row(dense, layout.CONTEXT_WEIGHTS + index, context_slopes * head.hidden[index])
            self.hidden_slopes[index] = total(context_slopes * row(head.dense, layout.CONTEXT_WEIGHTS + index))
        return loss + math.log(weight)

    @inline
    def through_hidden_layer(self, slope: float) -> None:
        head = self.head
        dense = self.gradient[self.dense_at * CHANNELS :]
        hidden = row(head.hidden, 0)
        self.through_output(self.seat, slope)
        slopes = where_inside(hidden, 0.0, math.inf, row(self.hidden_slopes, 0))
        set_row(self.hidden_slopes, 0, hidden * 0.0)
        add_to_row(dense, layout.HIDDEN_BIAS, slopes)
        for index in range(layout.INPUTS):
            add_to_row(dense, layout.HIDDEN_WEIGHTS + index, slopes * head.inputs[index])
            self.input_slopes[index] = total(slopes * row(head.dense, layout.HIDDEN_WEIGHTS + index))

    @entry
    def backward(self, slope: float) -> None:
        head = self.head
        self.through_hidden_layer(slope * self.sign)
        for flat in range(FLAT_SITES):
            channels = row(head.inputs[layout.FLAT_INPUTS :], flat)
            slopes = row(self.input_slopes[layout.FLAT_INPUTS :], flat)
            self.reach_site(self.cells + FLAT + flat, where_inside(channels, 0.0, CEILING, slopes))

        maxima = row(head.inputs[layout.MAXIMA :], 0)
        by_sum = row(self.input_slopes[layout.SUMS :], 0) * (SUM_WEIGHT / max(self.cells, 1))
        unclaimed = row(self.input_slopes[layout.MAXIMA :], 0)  # it goes to the first cell that has the maximum
        shared_slopes = maxima * 0.0
        for cell in range(self.cells):
            channels = row(head.channels, cell)
            claimed = where_inside(channels - maxima, -TINY, 1.0, unclaimed)
            unclaimed -= claimed
            slopes = where_inside(channels, 0.0, CEILING, row(self.channel_slopes, cell) + by_sum + claimed)
            set_row(self.channel_slopes, cell, channels * 0.0)
            shared_slopes += slopes
            self.reach_site(cell, slopes)
        self.reach_site(self.cells + SHARED, shared_slopes)

    # The step

    @inline
    def step_row(self, number: int, rate: float) -> None:
        slopes = row(self.gradient, number)
        variance = row(self.variance, number) * (1 - VARIANCE_RATE) + (slopes * slopes * VARIANCE_RATE + TINY)
        moved = row(self.parameters, number) * (1 - rate * self.decay) - slopes * rate / (
            square_root(variance) + DAMPING
        )
        set_row(self.parameters, number, clamp(moved, -self.limit, self.limit))
        set_row(self.variance, number, variance)
        set_row(self.gradient, number, variance * 0.0)

    @entry
    def step(self, rate: float, samples: int) -> None:
        self.steps += 1
        set_row(self.gradient, NO_ROW, row(self.parameters, NO_ROW))  # which is zero, and stays so
        for index in range(self.touched_count):
            self.is_touched[self.touched[index]] = 0
            self.step_row(self.touched[index], rate)
        self.touched_count = 0
        for number in range(self.dense_at, self.rows):
            self.step_row(number, rate * DENSE_RATE)
