"""Trains a model in floats: minibatches of positions, cross-entropy on tanh(output), and AdamW."""

from __future__ import annotations

import math

import numpy as np

from plyforge.core.chance import Random
from plyforge.core.rules import Rules, State
from plyforge.evaluation.inputs import Encoder
from plyforge.evaluation.model import Model, Tensors
from plyforge.evaluation.network import WEIGHT_LIMIT, Network
from plyforge.jit import Float32s, Ints, Struct, Words, aligned_zeros, entry, inline
from plyforge.jit.primitives import clamp, lanes, lowest_bit, prefetch, square_root, store, total, where_inside

TILE = 64  # floats that stay in registers together
MOMENTUM, VARIANCE_MEMORY, EPSILON = 0.9, 0.999, 1e-8
FLOOR = 1e-12  # added to each gradient, so that idle weights never decay into slow subnormal numbers
LAYERS = ("weights", "bias", "heads", "head_bias")


class Fitter(Struct):
    """`forward` then `backward` add one position's gradient, and `step` applies what has been added."""

    rules: Rules
    random: Random
    size: int
    parameters: Float32s
    gradient: Float32s
    mean: Float32s
    variance: Float32s
    steps: int
    decay: float
    limit: float  # on the size of a parameter
    squared: bool  # whether the loss is half the squared error, rather than cross-entropy
    symmetries: int
    spare: Words

    def __init__(self, rules: Rules, parameters: np.ndarray, decay: float, *seed: object) -> None:
        super().__init__(rules=rules, random=Random(*seed), decay=decay, limit=math.inf, spare=rules.new_states(2))
        self.symmetries, self.size = getattr(rules.game, "symmetry_count", 1), len(parameters) + -len(parameters) % TILE
        self.parameters, self.gradient, self.mean, self.variance = aligned_zeros((4, self.size), np.float32)
        self.parameters[: len(parameters)] = parameters

    def model(self) -> Model:
        """A copy of the weights as they are now."""
        raise NotImplementedError

    def copy_cost(self) -> int:
        """The nodes of search that it takes to outweigh a `playing_model`."""
        return 2 * self.size

    def playing_model(self) -> Model:
        """The same, with the output as its value; or, with chance, the expected result."""
        return self.model()

    def forward(self, state: State) -> float:
        """The output, for the viewer."""
        raise NotImplementedError

    def backward(self, slope: float) -> None:
        """`slope` is the loss's derivative by the output of the last `forward`."""
        raise NotImplementedError

    def state(self) -> Tensors:
        counters = np.array([self.steps, self.random.state], np.uint64)
        return {"parameters": self.parameters, "mean": self.mean, "variance": self.variance, "counters": counters}

    def restore(self, tensors: Tensors) -> None:
        self.parameters[:], self.mean[:], self.variance[:] = tensors["parameters"], tensors["mean"], tensors["variance"]
        self.steps, self.random.state = tensors["counters"].tolist()

    @entry
    def step(self, rate: float, samples: int) -> None:
        self.steps += 1
        pace = rate * math.sqrt(1 - VARIANCE_MEMORY ** float(self.steps)) / (1 - MOMENTUM ** float(self.steps))
        parameters, gradient, means, variances = self.parameters, self.gradient, self.mean, self.variance
        share, kept = 1 / samples, 1 - rate * self.decay
        for at in range(0, self.size, 16):
            slope = lanes(gradient[at:], 16) * share + FLOOR
            mean = lanes(means[at:], 16) * MOMENTUM + slope * (1 - MOMENTUM)
            variance = lanes(variances[at:], 16) * VARIANCE_MEMORY + slope * slope * (1 - VARIANCE_MEMORY)
            moved = lanes(parameters[at:], 16) * kept - mean * pace / (square_root(variance) + EPSILON)
            store(parameters[at:], clamp(moved, -self.limit, self.limit))
            store(means[at:], mean)
            store(variances[at:], variance)
            store(gradient[at:], mean * 0.0)

    @inline
    def turned(self, state: State) -> State:
        """The position under a random symmetry."""
        if self.symmetries <= 1:
            return state
        copy = self.rules.at(self.spare, 0)
        self.rules.copy(state, copy)
        self.rules.reflect(copy, self.random.below(self.symmetries))
        return copy

    @entry
    def fit(self, states: Words, targets: Float32s, count: int, batches: int, batch: int, rate: float) -> float:
        """Learn from random ones of `count` positions, whose targets lie in -1..1. Gives the summed squared error."""
        squares, coming = 0.0, self.random.below(count)
        for _ in range(batches):
            for _ in range(batch):
                index, coming = coming, self.random.below(count)
                prefetch(states[coming * self.rules.words :])
                prefetch(states[(coming + 1) * self.rules.words - 1 :])
                prefetch(targets[coming:])
                output = self.forward(self.turned(self.rules.at(states, index)))
                value = 1 - 2 / (1 + math.exp(2 * output))
                error = value - targets[index]
                self.backward(error * (1 - value * value) if self.squared else error)
                squares += error * error
            self.step(rate, batch)
        return squares

    def outputs(self, states: Words) -> Float32s:
        outputs = np.zeros(len(states), np.float32)
        self.write_outputs(states, len(states), outputs)
        return outputs

    @entry
    def write_outputs(self, states: Words, count: int, out: Float32s) -> None:
        for index in range(count):
            out[index] = self.forward(self.rules.at(states, index))


class NetworkFitter(Fitter):
    """The parameters are the layers, end to end, and then `extra` ones for a subclass."""

    encoder: Encoder
    hidden: int
    bias_at: int
    heads_at: int
    head_bias_at: int

    # Of the last `forward`.
    bits: Words
    rows: Ints
    row_count: int
    head: int
    sums: Float32s

    def __init__(self, network: Network, decay: float, *seed: object, extra: int = 0) -> None:
        layers = [network.tensors()[name].ravel() for name in LAYERS]
        super().__init__(network.rules, np.concatenate([*layers, np.zeros(extra)]), decay, *seed)
        self.template, self.encoder, self.hidden, self.limit = network, network.encoder, network.hidden, WEIGHT_LIMIT
        self.ends = np.cumsum([layer.size for layer in layers]).tolist()
        self.bias_at, self.heads_at, self.head_bias_at, _ = self.ends
        self.bits, self.rows = np.zeros(self.encoder.words, np.uint64), np.zeros(64 * self.encoder.words + 1, np.int64)
        self.sums = aligned_zeros(self.hidden, np.float32)

    def model(self) -> Model:
        return self.network()

    def network(self) -> Network:
        parts, shapes = np.split(self.parameters.copy(), self.ends), self.template.tensors()
        return self.template.with_tensors({n: p.reshape(shapes[n].shape) for n, p in zip(LAYERS, parts, strict=False)})

    @entry
    def forward(self, state: State) -> float:
        hidden, rows, parameters, count = self.hidden, self.rows, self.parameters, 1
        self.head, rows[0] = self.encoder.encode(state, self.bits), self.bias_at
        for word in range(self.encoder.words):
            bits = self.bits[word]
            while bits:
                rows[count] = (64 * word + lowest_bit(bits)) * hidden
                bits, count = bits & bits - 1, count + 1
        self.row_count = count
        output, reader = (
            0.0 + parameters[self.head_bias_at + self.head],
            parameters[self.heads_at + self.head * hidden :],
        )
        for first in range(0, hidden, TILE):
            tile = lanes(parameters[rows[0] + first :], TILE)
            for index in range(1, count):
                tile += lanes(parameters[rows[index] + first :], TILE)
            store(self.sums[first:], tile)
            active = clamp(tile, 0.0, 1.0)
            output += total(active * active * lanes(reader[first:], TILE))
        return output

    @entry
    def backward(self, slope: float) -> None:
        gradient, rows, reader_at = self.gradient, self.rows, self.heads_at + self.head * self.hidden
        gradient[self.head_bias_at + self.head] += slope
        for first in range(0, self.hidden, TILE):
            sums, at = lanes(self.sums[first:], TILE), reader_at + first
            active = clamp(sums, 0.0, 1.0)
            store(gradient[at:], lanes(gradient[at:], TILE) + active * active * slope)
            change = where_inside(sums, 0.0, 1.0, sums * lanes(self.parameters[at:], TILE) * (2 * slope))
            for index in range(self.row_count):
                row = gradient[rows[index] + first :]
                store(row, lanes(row, TILE) + change)
