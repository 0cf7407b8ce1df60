"""How far a leaf's value is likely to move when the leaf is expanded: a normal error for each bucket of positions.

A bucket is a combination of four features: the phase, the kind of node, the number of moves and the value.
The phase is the game's `error_bucket`, else its `plies_to_end`, else how many bits of the state are set.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyforge.game import hooks
from plyforge.game.rules import Rules, State
from plyforge.game.turns import CHANCE
from plyforge.jit import Int8s, Struct, Vector, Words, inline
from plyforge.jit.primitives import popcount, view

QUIET, FORCED, ROLL = range(3)
KINDS = 3
MOBILITIES = 6
VALUES = 6
PHASES = 6
MOST_PHASES = 256
MOST_MOVES = 255  # more moves than this fall in the same bucket
PRIOR_SAMPLES = 30.0  # a bucket's own figures count half once it has so many
LEAST_DEVIATION = 0.05  # of the pooled one
TINY = 1e-12


class Sample(Struct):
    """One leaf and its expansion, from its mover's side."""

    phase: int
    kind: int
    moves: int
    value: float
    after: float
    spread: float  # the standard deviation of its children's values


class Bucket(Struct):
    mean: float  # of the error, from the mover's side
    deviation: float
    precision: float  # 1 / deviation
    log_deviation: float
    spread: float  # of one child's value


@dataclasses.dataclass(frozen=True)
class Calibration:
    """What was measured, in the evaluator's units. The lists are by bucket."""

    mean: float
    deviation: float  # of a typical leaf: the median over the samples
    reach: float  # few estimates are larger; a result counts as this much
    phase_range: tuple[float, float]
    phases: int
    value_range: float
    mobility_edges: list[float]
    means: list[float]
    deviations: list[float]
    spreads: list[float]

    @classmethod
    def stated(cls, deviations: tuple[float, ...], reach: float) -> Calibration:
        """Errors that a game gives itself, one for each `error_bucket`."""
        each = np.repeat(deviations, KINDS * MOBILITIES * VALUES).tolist()
        usual = float(np.mean(deviations)) or 1.0
        count = len(deviations)
        return cls(0.0, usual, reach, (0, count), count, reach, [], [0.0] * len(each), each, each)

    def features(self, samples: NDArray[Any]) -> tuple[NDArray[Any], ...]:
        """The four features of each sample, as `Errors.bucket` finds them."""
        low, high = self.phase_range
        phase = np.clip((samples["phase"] - low) * (self.phases / (high - low)), 0, self.phases - 1)
        value = np.clip(samples["value"] * (VALUES / 2 / self.value_range) + VALUES / 2, 0, VALUES - 1)
        mobility = np.searchsorted(self.mobility_edges, np.minimum(samples["moves"], MOST_MOVES))
        return phase.astype(int), samples["kind"], mobility, value.astype(int)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.phases, KINDS, MOBILITIES, VALUES

    def buckets(self, samples: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(np.ravel_multi_index(self.features(samples), self.shape))

    def errors(self, samples: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(np.clip(samples["after"], -self.reach, self.reach) - samples["value"])


def _smoothed(values: NDArray[Any], features: tuple[NDArray[Any], ...], shape: tuple[int, ...], product: bool) -> Any:
    """Each bucket's mean, shrunk towards a sum (or product) of one effect for each feature."""
    fitted = np.full(shape, values.mean() if len(values) else 0.0)
    for axis in [*range(len(shape))] * 3:
        seen, expected, counts = (np.bincount(features[axis], w, shape[axis]) for w in (values, fitted[features], None))
        along = [-1 if other == axis else 1 for other in range(len(shape))]
        if product:
            prior = PRIOR_SAMPLES * fitted.mean() + TINY
            fitted = fitted * ((seen + prior) / (expected + prior)).reshape(along)
        else:
            fitted = fitted + ((seen - expected) / (counts + PRIOR_SAMPLES)).reshape(along)
    buckets = np.ravel_multi_index(features, shape)
    sums, counts = (np.bincount(buckets, weights, fitted.size) for weights in (values, None))
    return (sums + PRIOR_SAMPLES * fitted.ravel()) / (counts + PRIOR_SAMPLES)


def fit(samples: NDArray[Any], rules: Rules) -> Calibration:
    if not len(samples):  # every game ends at once
        return Calibration.stated((1.0,), rules.facts.max_result)
    sizes = np.abs(samples["value"])
    phase = samples["phase"]
    reach = rules.facts.max_result if rules.facts.linear else 1.25 * float(sizes.max()) or 1.0
    low = float(np.quantile(phase, 0.01))
    high = float(np.quantile(phase, 0.99)) + 1
    phases = PHASES
    if rules.has(hooks.ERROR_BUCKET):
        low = 0
        high = phases = min(max(int(phase.max()), 0) + 1, MOST_PHASES)
    edges = np.unique(np.quantile(samples["moves"], [0.04, 0.15, 0.35, 0.6, 0.85])).tolist()
    frame = Calibration(0, 0, reach, (low, high), phases, float(np.quantile(sizes, 0.9)) or 1.0, edges, [], [], [])

    errors = frame.errors(samples)
    features = frame.features(samples)
    means = _smoothed(errors, features, frame.shape, False)
    squares = (errors - means[frame.buckets(samples)]) ** 2
    pooled = max(float(np.sqrt(squares.mean())), reach / 1000)
    deviations, spreads = (
        np.maximum(np.sqrt(_smoothed(square, features, frame.shape, True)), LEAST_DEVIATION * pooled).tolist()
        for square in (squares, np.minimum(samples["spread"], reach) ** 2)
    )
    found = {"means": means.tolist(), "deviations": deviations, "spreads": spreads}
    typical = float(np.median(np.take(deviations, frame.buckets(samples))))
    return dataclasses.replace(frame, mean=float(errors.mean()), deviation=typical, **found)


class Errors(Struct):
    """A calibration, for compiled code."""

    rules: Rules
    buckets: Vector[Bucket]
    phase_hook: Callable[[State], int]
    phase_words: int  # if not 0, the phase is the number of bits set in so many words
    phase_low: float
    phase_scale: float
    last_phase: float
    value_scale: float
    mobilities: Int8s

    def __init__(self, rules: Rules, measured: Calibration, shift: float = 0.0) -> None:
        """Lay out the buckets, with `shift` added to every mean."""
        self.rules = rules
        self.buckets = Vector(Bucket, len(measured.means))
        self.phase_hook = rules.routine(hooks.ERROR_BUCKET) if rules.has(hooks.ERROR_BUCKET) else rules.plies_left
        self.phase_words = (
            0 if rules.has(hooks.ERROR_BUCKET) or rules.has(hooks.PLIES_TO_END) else rules.identity_size // 8
        )
        self.phase_low, high = measured.phase_range
        self.phase_scale = measured.phases / (high - self.phase_low)
        self.last_phase = measured.phases - 1
        self.value_scale = VALUES / 2 / measured.value_range
        self.mobilities = np.searchsorted(measured.mobility_edges, np.arange(MOST_MOVES + 1)).astype(np.int8)
        table = self.buckets.array
        deviations = np.array(measured.deviations)
        table["mean"] = np.add(measured.means, shift)
        table["deviation"] = deviations
        table["precision"] = 1 / np.maximum(deviations, TINY)
        table["log_deviation"] = -np.log(table["precision"])
        table["spread"] = np.maximum(np.array(measured.spreads), TINY)

    @inline
    def phase(self, state: State) -> int:
        if self.phase_words == 0:
            return self.phase_hook(state)
        bits = -state.turn if state.turn < CHANCE else -1
        for word in range(self.phase_words):
            bits += popcount(view(Words, state)[word])
        return bits

    @inline
    def kind(self, state: State) -> int:
        if state.turn == CHANCE:
            return ROLL
        return FORCED if self.rules.has_quiescence and self.rules.must_respond(state) else QUIET

    @inline
    def bucket(self, state: State, moves: int, value: float) -> int:
        phase = int(min(max((self.phase(state) - self.phase_low) * self.phase_scale, 0.0), self.last_phase))
        level = int(min(max(value * self.value_scale + VALUES / 2, 0.0), VALUES - 1.0))
        mobility: int = self.mobilities[min(moves, MOST_MOVES)]
        return ((phase * KINDS + self.kind(state)) * MOBILITIES + mobility) * VALUES + level
