"""The forward and backward passes of the network."""

from __future__ import annotations

import numpy as np

from plyforge.evaluation.inputs import Encoder
from plyforge.evaluation.model import Model, Tensors
from plyforge.evaluation.network import WEIGHT_LIMIT, Network
from plyforge.game.rules import State
from plyforge.jit import Float32s, Floats, Ints, Words, aligned_zeros, entry, inline
from plyforge.jit.primitives import clamp, lanes, lowest_bit, store, total, where_inside
from plyforge.learning.fitting.fitter import TILE, Fitter, quick_tanh

LAYERS = ("weights", "bias", "heads", "head_bias")


class NetworkFitter(Fitter):
    """The parameters are the layers, end to end, and then `extra` ones for a subclass."""

    encoder: Encoder
    hidden: int
    output_count: int
    bias_at: int
    heads_at: int
    head_bias_at: int

    worths: Float32s  # the examples' targets for a network of chances, which are player 0's

    # Of the last `forward`.
    bits: Words
    rows: Ints  # for each side in turn, where the bias and each active input's weights begin
    row_ends: Ints  # 0, and then where each side's rows end
    head: int
    sums: Float32s
    values: Floats  # by output
    slopes: Floats

    def __init__(self, network: Network, decay: float, *seed: object, extra: int = 0) -> None:
        layers = [network.tensors()[name].ravel() for name in LAYERS]
        super().__init__(network.rules, np.concatenate([*layers, np.zeros(extra)]), decay, *seed)
        self.template = network
        self.encoder = network.encoder
        self.hidden = network.hidden
        self.limit = WEIGHT_LIMIT
        self.ends = np.cumsum([layer.size for layer in layers]).tolist()
        self.bias_at, self.heads_at, self.head_bias_at, _ = self.ends
        self.output_count = network.outputs
        self.values, self.slopes = np.zeros((2, network.outputs))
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

    @inline
    def head_at(self, output: int, side: int) -> int:
        return self.heads_at + ((self.head * self.output_count + output) * self.encoder.sides + side) * self.hidden

    @entry
    def forward(self, state: State) -> float:
        hidden = self.hidden
        rows = self.rows
        parameters = self.parameters
        values = self.values
        self.head = self.encoder.encode(state, self.bits)
        for output in range(self.output_count):
            values[output] = parameters[self.head_bias_at + self.head * self.output_count + output]
        for side in range(self.encoder.sides):
            self.list_rows(side)
            start = self.row_ends[side]
            end = self.row_ends[side + 1]
            for first in range(0, hidden, TILE):
                tile = lanes(parameters[rows[start] + first :], TILE)
                for index in range(start + 1, end):
                    tile += lanes(parameters[rows[index] + first :], TILE)
                store(self.sums[side * hidden + first :], tile)
                active = clamp(tile, 0.0, 1.0)
                for output in range(self.output_count):
                    values[output] += total(
                        active * active * lanes(parameters[self.head_at(output, side) + first :], TILE)
                    )
        return self.values[0] + 0.0

    @entry
    def backward(self, slope: float) -> None:
        """The slopes of any further outputs are in `slopes`."""
        hidden = self.hidden
        gradient = self.gradient
        rows = self.rows
        slopes = self.slopes
        slopes[0] = slope
        for output in range(self.output_count):
            gradient[self.head_bias_at + self.head * self.output_count + output] += slopes[output]
        for side in range(self.encoder.sides):
            start = self.row_ends[side]
            end = self.row_ends[side + 1]
            for first in range(0, hidden, TILE):
                sums = lanes(self.sums[side * hidden + first :], TILE)
                active = clamp(sums, 0.0, 1.0)
                change = sums * 0.0
                for output in range(self.output_count):
                    at = self.head_at(output, side) + first
                    store(gradient[at:], lanes(gradient[at:], TILE) + active * active * slopes[output])
                    change += sums * lanes(self.parameters[at:], TILE) * (2 * slopes[output])
                change = where_inside(sums, 0.0, 1.0, change)
                for index in range(start, end):
                    row = gradient[rows[index] + first :]
                    store(row, lanes(row, TILE) + change)

    def fit_to(self, examples: Tensors, batches: int, batch: int, rate: float) -> float:
        if self.output_count > 1:
            self.worths = examples["worths"]
        return super().fit_to(examples, batches, batch, rate)

    @inline
    def learn(self, state: State, target: float, index: int) -> float:
        count = self.output_count
        if count == 1:
            return super().learn(state, target, index)
        self.forward(state)
        worths = self.worths[index * count :]
        is_second = self.rules.viewer(state) == 1
        squared_error = 0.0
        for output in range(count):
            error = quick_tanh(self.values[output]) - (-worths[count - 1 - output] if is_second else worths[output])
            self.slopes[output] = error
            squared_error += error * error
        self.backward(self.slopes[0])
        return squared_error
