"""Learns signature tables a layer at a time, since new levels for one layer would void all that lies above it."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from plyforge.core.chance import derive_seed
from plyforge.core.errors import PlyforgeError
from plyforge.core.rules import Rules, State
from plyforge.evaluation.blend import Blend
from plyforge.evaluation.model import Model, Tensors
from plyforge.evaluation.quantising import even_cuts, natural_cuts
from plyforge.evaluation.signature import Layer, Signature, SignatureEvaluator
from plyforge.jit import Words, entry, program_of
from plyforge.learning.fitting import Fitter
from plyforge.learning.imitation.choices import Choices
from plyforge.learning.imitation.pupils import Pupil
from plyforge.learning.imitation.teachers import Comparer, Correlator
from plyforge.learning.learner import Recipe

GROUPINGS = ("dealt", "related", "random")
FAN_IN = 3
SURVEY_PASSES = 0.25  # to rank the terms
UPPER_PASSES, UPPER_RATE = 0.5, 0.15  # of the first layer's: the others start from the sum of what they read
NEIGHBOUR, PRIOR = 0.5, 4.0  # the weight of the next phase's counts, and what every denominator gains
DUPLICATE = 0.999  # a correlation
MOST_CELLS = 200_000


class SignatureFitter(Fitter):
    """Of the last layer. A cell is the sum of two parameters: its phase's, and one that all phases share.

    When counting, `gradient` holds D - A and `variance` D + A.
    """

    reader: SignatureEvaluator
    first: int  # the layer's first cell
    stride: int
    counts: bool

    def __init__(self, signature: Signature, counts: bool, decay: float) -> None:
        self.signature, self.reader, self.counts = signature, signature.evaluator(), counts
        self.first = int(signature.starts[signature.first_summed])
        self.stride, self.rows = signature.cells.shape[1] - self.first, len(signature.cells) + 1
        super().__init__(signature.rules, np.zeros(self.rows * self.stride), decay)

    def by_phase(self, array: np.ndarray) -> np.ndarray:
        """The shared row is the last."""
        return array[: self.rows * self.stride].reshape(self.rows, self.stride)

    def model(self) -> Signature:
        model, parameters = self.signature.extended(), self.by_phase(self.parameters)
        if self.counts:
            against, seen = (_with_neighbours(self.by_phase(array)[:-1]) for array in (self.gradient, self.variance))
            model.cells[:, self.first :] = -against / (seen + PRIOR)
        else:
            model.cells[:, self.first :] = parameters[:-1] + parameters[-1]
        return model

    def state(self) -> Tensors:
        return super().state() | {"gradient": self.gradient}

    def restore(self, tensors: Tensors) -> None:
        super().restore(tensors)
        self.gradient[:] = tensors["gradient"]

    @entry
    def forward(self, state: State) -> float:
        reader, output = self.reader, 0.0
        reader.evaluate(state)
        for table in range(reader.first_summed, reader.tables):
            cell = self.parameters[reader.chosen[table] - self.first :]
            output += cell[reader.phase * self.stride] + cell[reader.phases * self.stride]
        return output

    @entry
    def backward(self, slope: float) -> None:
        reader = self.reader
        for table in range(reader.first_summed, reader.tables):
            cell = reader.chosen[table] - self.first
            self.gradient[reader.phase * self.stride + cell] += slope
            self.gradient[reader.phases * self.stride + cell] += slope
            if self.counts:
                self.variance[reader.phase * self.stride + cell] += abs(slope)


def _with_neighbours(rows: np.ndarray) -> np.ndarray:
    edged = np.pad(rows, ((1, 1), (0, 0)))
    return rows + NEIGHBOUR * (edged[:-2] + edged[2:])


def _numbers(settings: Mapping[str, Any], key: str) -> list[int]:
    if (
        not re.fullmatch(r"\d\d?(x\d\d?){0,11}", settings[key])
        or min(found := [*map(int, settings[key].split("x"))]) < 2
    ):
        raise PlyforgeError(f"The setting {key} takes numbers from 2 to 99, such as 5x3x3, not {settings[key]!r}.")
    return found


def choose_terms(values: np.ndarray, merits: np.ndarray, wanted: int) -> list[int]:
    """The best terms that vary and repeat no better one, the best first."""
    chosen, units = list[int](), _standardised(values)
    for term in np.argsort(-merits, kind="stable").tolist():
        if len(chosen) < wanted and units[term].any() and np.all(abs(_likeness(units, chosen, term)) < DUPLICATE):
            chosen.append(term)
    return chosen


def _standardised(values: np.ndarray) -> np.ndarray:
    centred = (values - values.mean(axis=0, dtype=np.float64)).T
    return centred / np.maximum(np.sqrt((centred**2).sum(axis=1, keepdims=True)), 1e-9)


def _likeness(units: np.ndarray, others: list[int], term: int) -> np.ndarray:
    return np.einsum("ij,j", units[others], units[term])


def group_terms(values: np.ndarray, terms: list[int], size: int, grouping: str, seed: int) -> list[list[int]]:
    """`dealt` gives each table one of the best terms; `related` puts together terms that vary together."""
    count = -(-len(terms) // size)
    if grouping == "random":
        terms = np.random.default_rng(derive_seed("groups", seed)).permutation(terms).tolist()
    if grouping != "related":
        return [terms[first::count] for first in range(count)]
    units, left, groups = _standardised(values), list(terms), []
    while left:
        group = [left.pop(0)]
        while left and len(group) < size:
            group.append(left.pop(int(np.argmax(sum(abs(_likeness(units, left, term)) for term in group)))))
        groups.append(group)
    return groups


class TablePupil(Pupil):
    """Stage 0 ranks the terms; each later stage learns one layer."""

    def __init__(self, rules: Rules, recipe: Recipe) -> None:
        super().__init__(rules, recipe)
        self.shape, self.levels = _numbers(self.settings, "shape"), _numbers(self.settings, "levels")
        if math.prod(self.shape) * self.settings["tables"] > MOST_CELLS or max(self.levels) ** FAN_IN > MOST_CELLS:
            raise PlyforgeError(f"A layer may have {MOST_CELLS:,} cells. Lower the setting shape, tables or levels.")
        self.correlator, self.stage = Correlator(rules), 0
        self.use(Signature(rules, [], []), 1.0)
        tables = min(self.settings["tables"], -(-self.correlator.terms.count // len(self.shape)))
        upper = next(layers for layers in range(99) if FAN_IN**layers >= tables)
        self.passes = [SURVEY_PASSES, *self.passes, *[self.passes[0] * (1 if self.counts else UPPER_PASSES)] * upper]
        program_of(Correlator)

    def use(self, signature: Signature, material_weight: float) -> None:
        self.fitter = SignatureFitter(signature, self.counts, self.settings["decay"])
        self.comparer = Comparer(self.fitter)
        self.comparer.material_weight = material_weight

    def begin(self, stage: int, sample: Words) -> None:
        self.stage, below = stage, self.fitter.model()
        if stage == 1:
            phase_cuts = even_cuts(below.survey(sample)[0], self.settings["phases"])
            self.use(Signature(self.rules, [self.first_layer(sample)], phase_cuts), 1.0)
        elif stage > 1:
            self.add_layer(below, sample)

    def first_layer(self, sample: Words) -> Layer:
        terms, (lower, higher) = self.correlator.terms, self.correlator.counts
        values = terms.table(sample)
        values[:, list(terms.material) if self.anchored else []] = 0
        merits = abs(lower - higher) / np.sqrt(lower + higher + 1)
        chosen = choose_terms(values, merits, self.settings["tables"] * len(self.shape))
        groups = group_terms(values, chosen, len(self.shape), self.settings["grouping"], self.recipe.seed)
        return [
            [
                (terms.names[term], natural_cuts(values[:, term], levels))
                for term, levels in zip(group, self.shape, strict=False)
            ]
            for group in groups
        ]

    def add_layer(self, below: Signature, sample: Words) -> None:
        read = range(below.first_summed, len(below.tables))
        if len(read) < 2:
            return
        values, levels = below.survey(sample)[1], self.levels[min(len(below.layers), len(self.levels)) - 1]
        cut = even_cuts if self.counts else natural_cuts
        count = -(-len(read) // FAN_IN)
        layer: Layer = [[(at, cut(values[:, at], levels)) for at in read[first::count]] for first in range(count)]
        self.use(below.extended(layer), self.comparer.material_weight)
        sums = [functools.reduce(np.add.outer, [_means(values[:, at], cuts) for at, cuts in table]) for table in layer]  # type: ignore[index]
        self.fitter.by_phase(self.fitter.parameters)[-1] = np.concatenate([each.ravel() for each in sums])

    def study(self, choices: Choices, batch: int, pace: float) -> None:
        if self.stage == 0:
            self.correlator.count(choices)
        elif self.counts:
            self.comparer.count(choices)
        else:
            super().study(choices, batch, pace * (1.0 if self.stage == 1 else UPPER_RATE))

    def model(self, sample: Words) -> Model:
        signature = self.fitter.model()
        outputs = signature.survey(sample)[1][:, signature.first_summed :].sum(axis=1)
        return Blend(signature, self.factor(outputs), self.anchored)

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        (tensors, notes), below = super().state(), self.fitter.signature
        more = {"counts": self.correlator.counts, **below.tensors()}
        return tensors | more, notes | {"signature": below.settings(), "layer": self.stage}

    def restore(self, tensors: Tensors, notes: dict[str, Any]) -> None:
        self.use(Signature.restore(self.rules, tensors, notes["signature"]), 1.0)
        self.stage, self.correlator.counts[:] = notes["layer"], tensors["counts"]
        super().restore(tensors, notes)


def _means(values: np.ndarray, cuts: list[float]) -> np.ndarray:
    """The mean value at each level."""
    levels = np.searchsorted(np.array(cuts, np.float32), values)
    return np.bincount(levels, values, len(cuts) + 1) / np.maximum(np.bincount(levels, minlength=len(cuts) + 1), 1)
