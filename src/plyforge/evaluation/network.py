"""A network with one hidden layer over sparse binary inputs, in the manner of NNUE (Nasu, 2018).

    hidden = bias + the rows of `weights` whose input bit is set
    output = head_bias[head] + heads[head] . clamp(hidden, 0, 1) ** 2

It is stored and trained as floats, and played in 16-bit integers. The hidden sums of the last position are
kept for each player, so a new position costs only the rows whose bits differ.

With inputs for each side there are two rows of hidden sums, or accumulators, which share their weights. The heads read
the mover's and then the opponent's. With buckets by a key piece, each bucket has its own `weights`.

A network of chances has an output for each of the game's results but the best. Its tanh is twice the chance of doing
better than that result, less 1. In backgammon these are the usual five outcomes.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from plyforge.errors import PlyforgeError
from plyforge.evaluation.evaluator import Evaluator
from plyforge.evaluation.inputs import Encoder, describe_inputs
from plyforge.evaluation.learned import Learned, quantised, result_sizes
from plyforge.evaluation.model import Model, Tensors
from plyforge.game import hooks
from plyforge.game.position import Position
from plyforge.game.rules import Rules, State
from plyforge.jit import Floats, Int16s, Ints, Words, aligned_zeros, entry, inline
from plyforge.jit.primitives import (
    clamp,
    high_products,
    lanes,
    lowest_bit,
    pair_products,
    popcount,
    store,
    total,
)

TILE = 128  # hidden units that stay in registers together; the layer is a multiple of it
ONE = 512  # a hidden sum of 1.0; shifted left by 6 it fills an int16, and its square's upper half is 2**14
HEAD_ONE = 1024
OUTPUT_UNIT = 1 / (2**14 * HEAD_ONE)
WEIGHT_LIMIT = 4.0
TURNS = 4  # a turn is 0, 1 or chance's 2, and the opponent's sums are kept under its lowest bit flipped


@inline
def read_tile(sums: Any, reader: Int16s) -> int:
    active = clamp(sums, 0, ONE - 1) << 6
    read: int = total(pair_products(high_products(active, active), lanes(reader, TILE)))
    return read


class NetworkEvaluator(Evaluator):
    encoder: Encoder
    hidden: int
    weights: Int16s
    bias: Int16s
    heads: Int16s
    head_bias: Floats
    bound: float  # if not 0, the value is bound * tanh(output)
    sums: Int16s  # for each player and bucket, of the inputs in `known`
    known: Words
    bits: Words
    added: Ints
    removed: Ints

    @entry
    def evaluate(self, state: State) -> float:
        encoder = self.encoder
        head = encoder.encode(state, self.bits)
        output = 0
        for side in range(encoder.sides):
            reader = self.heads[(head * encoder.sides + side) * self.hidden :]
            output += self.accumulate(state.turn ^ side, self.bits[side * encoder.words :], reader)
        value = output * OUTPUT_UNIT + self.head_bias[head]
        return self.bound * (1 - 2 / (1 + math.exp(2 * value))) if self.bound else value

    @inline
    def accumulate(self, player: int, bits: Words, reader: Int16s) -> int:
        """Bring one side's sums up to date, and return what `reader` makes of them."""
        words = self.encoder.words
        hidden = self.hidden
        bucket = self.encoder.bucket_of(bits)
        known = self.known[(bucket * TURNS + player) * words :]
        sums = self.sums[(bucket * TURNS + player) * hidden :]

        # Start from the last position, unless starting afresh takes fewer rows.
        saving = 0
        for word in range(words):
            saving += popcount(bits[word]) - popcount(bits[word] ^ known[word])
        start = sums
        if saving < 0:
            start = self.bias
            for word in range(words):
                known[word] = 0

        added = self.added
        removed = self.removed
        additions = 0
        removals = 0
        for group in range(0, words, 64):
            differing = 0
            for word in range(group, min(group + 64, words)):
                differing |= (bits[word] != known[word]) << word - group
            while differing:
                word = group + lowest_bit(differing)
                differing &= differing - 1
                now = bits[word]
                changed = now ^ known[word]
                known[word] = now
                while changed:
                    bit = lowest_bit(changed)
                    changed &= changed - 1
                    added[additions] = removed[removals] = (64 * word + bit) * hidden
                    is_set = now >> bit & 1
                    additions = additions + is_set
                    removals = removals + 1 - is_set

        output = 0
        weights = self.weights[bucket * 64 * words * hidden :]
        for first in range(0, hidden, TILE):
            tile = lanes(start[first:], TILE)
            for index in range(additions):
                tile += lanes(weights[added[index] + first :], TILE)
            for index in range(removals):
                tile -= lanes(weights[removed[index] + first :], TILE)
            store(sums[first:], tile)
            output += read_tile(tile, reader[first:])
        return output


class ChancesEvaluator(NetworkEvaluator):
    """Each head has a row for each output."""

    outputs: int
    results: Floats  # the least first
    chances: Floats  # of the last position's viewer
    has_own_value: bool
    own_value: Callable[[State, Floats], float]  # the game's, from the chances

    @inline
    def find_chances(self, state: State) -> None:
        encoder = self.encoder
        hidden = self.hidden
        chances = self.chances
        first_row = encoder.encode(state, self.bits) * self.outputs
        for output in range(self.outputs):
            chances[output] = self.head_bias[first_row + output]
        for side in range(encoder.sides):
            bits = self.bits[side * encoder.words :]
            readers = self.heads[(first_row * encoder.sides + side) * hidden :]
            chances[0] += self.accumulate(state.turn ^ side, bits, readers) * OUTPUT_UNIT
            sums = self.sums[(encoder.bucket_of(bits) * TURNS + (state.turn ^ side)) * hidden :]
            for output in range(1, self.outputs):
                reader = readers[output * encoder.sides * hidden :]
                read = 0
                for first in range(0, hidden, TILE):
                    read += read_tile(lanes(sums[first:], TILE), reader[first:])
                chances[output] += read * OUTPUT_UNIT
        for output in range(self.outputs):
            chances[output] = 1 / (1 + math.exp(-2 * chances[output]))

    @entry
    def evaluate(self, state: State) -> float:
        self.find_chances(state)
        if self.has_own_value:
            return self.own_value(state, self.chances)
        value = self.results[0]
        for output in range(self.outputs):
            value += self.chances[output] * (self.results[output + 1] - self.results[output])
        return value

    @entry
    def write_all(self, state: State, out: Floats) -> None:
        self.find_chances(state)
        is_second = self.rules.viewer(state) == 1
        for output in range(self.outputs):
            out[output] = 1 - 2 * self.chances[self.outputs - 1 - output] if is_second else 2 * self.chances[output] - 1


class Network(Learned):
    kind = "network"

    def __init__(
        self, rules: Rules, tensors: Tensors, settings: dict[str, Any], encoder: Encoder | None = None
    ) -> None:
        super().__init__(rules, tensors, settings)
        self.encoder = encoder or Encoder(rules, settings["inputs"])
        self.hidden = len(tensors["bias"])
        self.results: list[float] = settings.get("results", [])
        self.outputs = max(len(self.results) - 1, 1)

    @classmethod
    def untrained(
        cls, rules: Rules, hidden: int, seed: int, inputs: dict[str, Any] | None = None, results: Sequence[float] = ()
    ) -> Self:
        """With `results`, a network of chances."""
        inputs = inputs or describe_inputs(rules)
        encoder = Encoder(rules, inputs)
        generator = np.random.default_rng(seed)
        width = encoder.sides * hidden
        rows = encoder.heads * max(len(results) - 1, 1)
        tensors = {
            "weights": np.tile(generator.uniform(-0.07, 0.07, (64 * encoder.words, hidden)), (encoder.buckets, 1)),
            "bias": np.full(hidden, 0.25),
            "heads": generator.uniform(-1, 1, (rows, width)) / math.sqrt(width),
            "head_bias": np.zeros(rows),
        }
        settings = {"inputs": inputs, **result_sizes(rules)} | ({"results": list(results)} if results else {})
        return cls(rules, {name: tensor.astype(np.float32) for name, tensor in tensors.items()}, settings)

    @classmethod
    def restore(cls, rules: Rules, tensors: Tensors, settings: dict[str, Any]) -> Self:
        network = cls(rules, tensors, settings)
        hidden = network.hidden
        inputs = 64 * network.encoder.words * network.encoder.buckets
        width = network.encoder.sides * hidden
        heads = network.encoder.heads * network.outputs
        shapes = {"weights": (inputs, hidden), "bias": (hidden,), "heads": (heads, width), "head_bias": (heads,)}
        if not hidden or hidden % TILE or shapes != {name: tensor.shape for name, tensor in tensors.items()}:
            raise ValueError("its layers do not fit the game's inputs")
        return network

    def taught_by(self, teacher: Model) -> Self:
        """This network with the teacher's weights. What it has beyond the teacher's layers is silent at first."""
        if not isinstance(teacher, Network) or not self._can_grow_from(teacher):
            raise PlyforgeError(
                "The teacher must be a network with the same inputs and outputs, "
                "and with no more hidden units, sides or buckets."
            )
        encoder = self.encoder
        units = teacher.hidden
        taught = teacher.tensors()
        tensors = {name: tensor.copy() for name, tensor in self._tensors.items()}
        tensors["weights"][:, :units] = np.tile(taught["weights"], (encoder.buckets // teacher.encoder.buckets, 1))
        tensors["bias"][:units] = taught["bias"]
        heads = tensors["heads"].reshape(-1, encoder.sides, self.hidden)
        heads[:] = 0
        heads[:, : teacher.encoder.sides, :units] = taught["heads"].reshape(len(heads), -1, units)
        tensors["head_bias"][:] = taught["head_bias"]
        return type(self)(self.rules, tensors, teacher.settings() | {"inputs": self._settings["inputs"]}, encoder)

    def _can_grow_from(self, teacher: Network) -> bool:
        has_its_inputs = teacher.settings()["inputs"].items() <= self._settings["inputs"].items()
        return has_its_inputs and teacher.hidden <= self.hidden and teacher.results == self.results

    def with_tensors(self, tensors: Tensors) -> Self:
        return type(self)(self.rules, tensors, self._settings, self.encoder)

    def win_chance(self, value: float) -> float:
        """A game that is only won or lost, such as a match, has the chance in its value."""
        return (1 + value) / 2 if self.results and not self.rules.facts.graded else super().win_chance(value)

    def chances_in(self, position: Position) -> list[float]:
        """Of a network of chances: for each result but the best, the chance of more, for the side of its inputs."""
        evaluator: Any = self.evaluator()
        evaluator.compute(evaluator, self.rules.record(position.state))
        return list(evaluator.chances.tolist())

    @functools.cached_property
    def _integers(self) -> dict[str, np.ndarray]:
        ones = {"weights": ONE, "bias": ONE, "heads": HEAD_ONE}
        integers = {name: quantised(self._tensors[name], one) for name, one in ones.items()}
        return integers | {"head_bias": self._tensors["head_bias"].astype(np.float64)}

    def evaluator(self) -> Evaluator:
        words = self.encoder.words
        kept = TURNS * self.encoder.buckets
        evaluator: Any = (ChancesEvaluator if self.results else NetworkEvaluator)(
            rules=self.rules,
            at_chance=True,
            encoder=self.encoder,
            hidden=self.hidden,
            bound=self.bound,
            sums=aligned_zeros((kept, self.hidden), np.int16),
            known=aligned_zeros((kept, words), np.uint64),
            bits=aligned_zeros(self.encoder.sides * words, np.uint64),
            added=np.zeros(64 * words + 1, np.int64),
            removed=np.zeros(64 * words + 1, np.int64),
            **self._integers,
        )
        evaluator.sums[:] = evaluator.bias
        evaluator.compute = evaluator.evaluate
        if self.results:
            evaluator.outputs = self.outputs
            evaluator.results = np.array(self.results, np.float64)
            evaluator.chances = np.zeros(self.outputs)
            evaluator.compute_all = evaluator.write_all
            if hooks.VALUE_FROM_CHANCES.is_called(self.rules.game):
                evaluator.has_own_value = True
                evaluator.own_value = self.rules.routine(hooks.VALUE_FROM_CHANCES)
        return evaluator
