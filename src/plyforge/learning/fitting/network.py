"""The forward and backward passes of the network."""

from __future__ import annotations

import numpy as np

from plyforge.evaluation.inputs import Encoder
from plyforge.evaluation.model import Model
from plyforge.evaluation.network import WEIGHT_LIMIT, Network
from plyforge.game.rules import State
from plyforge.jit import Float32s, Ints, Words, aligned_zeros, entry, inline
from plyforge.jit.primitives import clamp, lanes, lowest_bit, store, total, where_inside
from plyforge.learning.fitting.fitter import TILE, Fitter

LAYERS = ("weights", "bias", "heads", "head_bias")


class NetworkFitter(Fitter):
    """The parameters are the layers, end to end, and then `extra` ones for a subclass."""

    encoder: Encoder
    hidden: int
    bias_at: int
    heads_at: int
    head_bias_at: int

    # Of the last `forward`.
    bits: Words
    rows: Ints  # for each side in turn, where the bias and each active input's weights begin
    row_ends: Ints  # 0, and then where each side's rows end
    head: int
    sums: Float32s

    def __init__(self, network: Network, decay: float, *seed: object, extra: int = 0) -> None:
        layers = [network.tensors()[name].ravel() for name in LAYERS]
        super().__init__(network.rules, np.concatenate([*layers, np.zeros(extra)]), decay, *seed)
        self.template = network
        self.encoder = network.encoder
        self.hidden = network.hidden
        self.limit = WEIGHT_LIMIT
        self.ends = np.cumsum([layer.size for layer in layers]).tolist()
        self.bias_at, self.heads_at, self.head_bias_at, _ = self.ends
        sides = self.encoder.sides
        self.bits = np.zeros(sides * self.encoder.words, np.uint64)
        self.rows = np.zeros(sides * (64 * self.encoder.words + 1), np.int64)
        self.row_ends = np.zeros(sides + 1, np.int64)
        self.sums = aligned_zeros(sides * self.hidden, np.float32)

    def model(self) -> Model:
        return self.network()

    def network(self) -> Network:
        parts = np.split(self.parameters.copy(), self.ends)
        like = self.template.tensors()
        layers = {name: part.reshape(like[name].shape) for name, part in zip(LAYERS, parts, strict=False)}
        return self.template.with_tensors(layers)

    @inline
    def list_rows(self, side: int) -> None:
        words = self.encoder.words
        rows = self.rows
        side_bits = self.bits[side * words :]
        first_word = self.encoder.bucket_of(side_bits) * words
        count = self.row_ends[side]
        rows[count] = self.bias_at
        count += 1
        for word in range(words):
            bits = side_bits[word]
            while bits:
                rows[count] = (64 * (first_word + word) + lowest_bit(bits)) * self.hidden
                bits &= bits - 1
                count += 1
        self.row_ends[side + 1] = count

    @entry
    def forward(self, state: State) -> float:
        hidden = self.hidden
        sides = self.encoder.sides
        rows = self.rows
        parameters = self.parameters
        self.head = self.encoder.encode(state, self.bits)
        output = 0.0 + parameters[self.head_bias_at + self.head]
        for side in range(sides):
            self.list_rows(side)
            start = self.row_ends[side]
            end = self.row_ends[side + 1]
            head_weights = parameters[self.heads_at + (self.head * sides + side) * hidden :]
            for first in range(0, hidden, TILE):
                tile = lanes(parameters[rows[start] + first :], TILE)
                for index in range(start + 1, end):
                    tile += lanes(parameters[rows[index] + first :], TILE)
                store(self.sums[side * hidden + first :], tile)
                active = clamp(tile, 0.0, 1.0)
                output += total(active * active * lanes(head_weights[first:], TILE))
        return output

    @entry
    def backward(self, slope: float) -> None:
        hidden = self.hidden
        sides = self.encoder.sides
        gradient = self.gradient
        rows = self.rows
        gradient[self.head_bias_at + self.head] += slope
        for side in range(sides):
            start = self.row_ends[side]
            end = self.row_ends[side + 1]
            head_at = self.heads_at + (self.head * sides + side) * hidden
            for first in range(0, hidden, TILE):
                sums = lanes(self.sums[side * hidden + first :], TILE)
                at = head_at + first
                active = clamp(sums, 0.0, 1.0)
                store(gradient[at:], lanes(gradient[at:], TILE) + active * active * slope)
                change = where_inside(sums, 0.0, 1.0, sums * lanes(self.parameters[at:], TILE) * (2 * slope))
                for index in range(start, end):
                    row = gradient[rows[index] + first :]
                    store(row, lanes(row, TILE) + change)
