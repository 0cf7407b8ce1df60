"""What all fitters share: minibatches of positions, a loss on the tanh of the output, and AdamW."""

from __future__ import annotations

import math

import numpy as np

from plyforge.evaluation.model import Model, Tensors
from plyforge.game import hooks
from plyforge.game.rules import Rules, State
from plyforge.jit import Float32s, Struct, Words, aligned_zeros, entry, inline
from plyforge.jit.primitives import clamp, lanes, prefetch, square_root, store
from plyforge.jit.random_numbers import Random

TILE = 64  # floats that stay in registers together
STEP_LANES = 16
MOMENTUM = 0.9
VARIANCE_MEMORY = 0.999
EPSILON = 1e-8
FLOOR = 1e-12  # added to each gradient, so that idle weights never decay into slow subnormal numbers


@inline
def quick_tanh(output: float) -> float:
    return 1 - 2 / (1 + math.exp(2 * output))


class Fitter(Struct):
    """`forward` then `backward` add one position's gradient, and `step` applies what has been added."""

    rules: Rules
    random: Random
    size: int
    parameters: Float32s
    gradient: Float32s
    mean: Float32s  # Adam's first moment
    variance: Float32s  # and its second
    steps: int
    decay: float
    limit: float  # on the size of a parameter
    squared: bool  # whether the loss is half the squared error, rather than cross-entropy
    symmetries: int
    spare: Words  # for a position under a symmetry

    def __init__(self, rules: Rules, parameters: np.ndarray, decay: float, *seed: object) -> None:
        self.rules = rules
        self.random = Random(*seed)
        self.decay = decay
        self.limit = math.inf
        self.spare = rules.new_states(2)
        self.symmetries = hooks.SYMMETRY_COUNT.of(rules.game)
        self.size = len(parameters) + -len(parameters) % TILE
        self.parameters, self.gradient, self.mean, self.variance = aligned_zeros((4, self.size), np.float32)
        self.parameters[: len(parameters)] = parameters

    def model(self) -> Model:
        """A copy of the weights as they are now."""
        raise NotImplementedError

    def copy_cost(self) -> int:
        """The nodes of search that it takes to outweigh a `playing_model`."""
        return 2 * self.size

    def playing_model(self) -> Model:
        """A copy whose value is the output itself, or in a game with chance the expected result."""
        return self.model()

    def forward(self, state: State) -> float:
        """The output, for the viewer."""
        raise NotImplementedError

    def backward(self, slope: float) -> None:
        """`slope` is the loss's derivative by the output of the last `forward`."""
        raise NotImplementedError

    def fit_to(self, examples: Tensors, batches: int, batch: int, rate: float) -> float:
        """As `fit`, from a replay buffer's columns. A fitter that learns more than a value takes its own from them."""
        return self.fit(examples["states"], examples["targets"], len(examples["states"]), batches, batch, rate)

    @inline
    def learn_more(self, index: int) -> None:
        """Between `forward` and `backward`: add the gradient of whatever else that example teaches."""

    def state(self) -> Tensors:
        counters = np.array([self.steps, self.random.state], np.uint64)
        return {"parameters": self.parameters, "mean": self.mean, "variance": self.variance, "counters": counters}

    def restore(self, tensors: Tensors) -> None:
        self.parameters[:] = tensors["parameters"]
        self.mean[:] = tensors["mean"]
        self.variance[:] = tensors["variance"]
        self.steps, self.random.state = tensors["counters"].tolist()

    @entry
    def step(self, rate: float, samples: int) -> None:
        self.steps += 1
        step_size = rate * math.sqrt(1 - VARIANCE_MEMORY ** float(self.steps)) / (1 - MOMENTUM ** float(self.steps))
        parameters = self.parameters
        gradient = self.gradient
        means = self.mean
        variances = self.variance
        share = 1 / samples
        kept = 1 - rate * self.decay
        for at in range(0, self.size, STEP_LANES):
            slope = lanes(gradient[at:], STEP_LANES) * share + FLOOR
            mean = lanes(means[at:], STEP_LANES) * MOMENTUM + slope * (1 - MOMENTUM)
            variance = lanes(variances[at:], STEP_LANES) * VARIANCE_MEMORY + slope * slope * (1 - VARIANCE_MEMORY)
            moved = lanes(parameters[at:], STEP_LANES) * kept - mean * step_size / (square_root(variance) + EPSILON)
            store(parameters[at:], clamp(moved, -self.limit, self.limit))
            store(means[at:], mean)
            store(variances[at:], variance)
            store(gradient[at:], mean * 0.0)

    @inline
    def augmented(self, state: State) -> State:
        """The position under a random symmetry."""
        if self.symmetries <= 1:
            return state
        copy = self.rules.at(self.spare, 0)
        self.rules.copy(state, copy)
        self.rules.reflect(copy, self.random.below(self.symmetries))
        return copy

    @inline
    def learn(self, state: State, target: float, index: int) -> float:
        """Add the gradient of the example with this index, and return its squared error."""
        value = quick_tanh(self.forward(state))
        error = value - target
        self.learn_more(index)
        self.backward(error * (1 - value * value) if self.squared else error)
        return error * error

    @entry
    def fit(self, states: Words, targets: Float32s, count: int, batches: int, batch: int, rate: float) -> float:
        """Learn from `batches` minibatches of the first `count` examples, and return the sum of the squared errors."""
        squared_error = 0.0
        next_index = self.random.below(count)
        for _ in range(batches):
            for _ in range(batch):
                index = next_index
                next_index = self.random.below(count)
                # A replay buffer is far larger than the processor's cache, so the next example is fetched early.
                prefetch(states[next_index * self.rules.words :])
                prefetch(states[(next_index + 1) * self.rules.words - 1 :])
                prefetch(targets[next_index:])
                squared_error += self.learn(self.augmented(self.rules.at(states, index)), targets[index], index)
            self.step(rate, batch)
        return squared_error

    def outputs(self, states: Words) -> Float32s:
        outputs = np.zeros(len(states), np.float32)
        self.write_outputs(states, len(states), outputs)
        return outputs

    @entry
    def write_outputs(self, states: Words, count: int, out: Float32s) -> None:
        for index in range(count):
            out[index] = self.forward(self.rules.at(states, index))
