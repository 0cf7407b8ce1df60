"""Learns signature tables a layer at a time, since new levels for one layer would void all that lies above it."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from plyforge.errors import PlyforgeError
from plyforge.evaluation.blend import Blend
from plyforge.evaluation.model import Model, Tensors
from plyforge.evaluation.quantising import even_cuts, natural_cuts
from plyforge.evaluation.signature import Layer, Signature, SignatureEvaluator
from plyforge.game.rules import Rules, State
from plyforge.jit import Words, entry, program_of
from plyforge.learning.fitting.fitter import Fitter
from plyforge.learning.imitation.choices import Choices
from plyforge.learning.imitation.comparison import ComparisonTrainer, Correlator
from plyforge.learning.imitation.grouping import choose_terms, group_terms
from plyforge.learning.imitation.imitators import Imitator
from plyforge.learning.learner import Recipe

FAN_IN = 3
SURVEY_PASSES = 0.25  # to rank the terms

# An upper layer starts from the sum of what it reads, so it needs only these shares of the first layer's.
UPPER_PASSES = 0.5
UPPER_RATE = 0.15

NEIGHBOUR = 0.5  # the weight of a neighbouring phase's counts
PRIOR = 4.0  # added to the count of every cell
MOST_CELLS = 200_000


class SignatureFitter(Fitter):
    """Fits the last layer. A cell is the sum of two parameters: its phase's, and one that all phases share.

    By Samuel's counts, `gradient` holds D - A and `variance` holds D + A. A counts the recorded moves that reach a
    cell, and D the others.
    """

    reader: SignatureEvaluator
    first: int  # the layer's first cell
    stride: int
    by_counts: bool

    def __init__(self, signature: Signature, by_counts: bool, decay: float) -> None:
        self.signature = signature
        self.reader = signature.evaluator()
        self.by_counts = by_counts
        self.first = int(signature.starts[signature.first_summed])
        self.stride = signature.cells.shape[1] - self.first
        self.rows = len(signature.cells) + 1
        super().__init__(signature.rules, np.zeros(self.rows * self.stride), decay)

    def by_phase(self, array: np.ndarray) -> np.ndarray:
        """The shared row is the last."""
        return array[: self.rows * self.stride].reshape(self.rows, self.stride)

    def model(self) -> Signature:
        model = self.signature.extended()
        parameters = self.by_phase(self.parameters)
        if self.by_counts:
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
        reader = self.reader
        output = 0.0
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
            if self.by_counts:
                self.variance[reader.phase * self.stride + cell] += abs(slope)


def _with_neighbours(rows: np.ndarray) -> np.ndarray:
    edged = np.pad(rows, ((1, 1), (0, 0)))
    return rows + NEIGHBOUR * (edged[:-2] + edged[2:])


def _numbers(settings: Mapping[str, Any], key: str) -> list[int]:
    text = settings[key]
    if re.fullmatch(r"\d\d?(x\d\d?){0,11}", text):
        numbers = [int(part) for part in text.split("x")]
        if min(numbers) >= 2:
            return numbers
    raise PlyforgeError(f"The setting {key} takes numbers from 2 to 99, such as 5x3x3, not {text!r}.")


class TableImitator(Imitator):
    """Stage 0 ranks the terms; each later stage learns one layer."""

    def __init__(self, rules: Rules, recipe: Recipe) -> None:
        super().__init__(rules, recipe)
        self.shape = _numbers(self.settings, "shape")
        self.levels = _numbers(self.settings, "levels")
        if math.prod(self.shape) * self.settings["tables"] > MOST_CELLS or max(self.levels) ** FAN_IN > MOST_CELLS:
            raise PlyforgeError(f"A layer may have {MOST_CELLS:,} cells. Lower the setting shape, tables or levels.")
        self.correlator = Correlator(rules)
        self.stage = 0
        self.use(Signature(rules, [], []), 1.0)
        tables = min(self.settings["tables"], math.ceil(self.correlator.terms.count / len(self.shape)))
        upper_layers = next(layers for layers in range(99) if FAN_IN**layers >= tables)
        [first_passes] = self.passes
        upper_passes = first_passes if self.by_counts else first_passes * UPPER_PASSES
        self.passes = [SURVEY_PASSES, first_passes] + [upper_passes] * upper_layers
        program_of(Correlator)

    def use(self, signature: Signature, material_weight: float) -> None:
        self.fitter = SignatureFitter(signature, self.by_counts, self.settings["decay"])
        self.trainer = ComparisonTrainer(self.fitter)
        self.trainer.material_weight = material_weight

    def begin(self, stage: int, sample: Words) -> None:
        self.stage = stage
        below = self.fitter.model()
        if stage == 1:
            phase_cuts = even_cuts(below.survey(sample)[0], self.settings["phases"])
            self.use(Signature(self.rules, [self.first_layer(sample)], phase_cuts), 1.0)
        elif stage > 1:
            self.add_layer(below, sample)

    def first_layer(self, sample: Words) -> Layer:
        terms = self.correlator.terms
        lower, higher = self.correlator.counts
        values = terms.table(sample)
        values[:, list(terms.material) if self.fixed_material else []] = 0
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
        values = below.survey(sample)[1]
        levels = self.levels[min(len(below.layers), len(self.levels)) - 1]
        cut = even_cuts if self.by_counts else natural_cuts
        count = math.ceil(len(read) / FAN_IN)
        layer: Layer = [[(at, cut(values[:, at], levels)) for at in read[first::count]] for first in range(count)]
        self.use(below.extended(layer), self.trainer.material_weight)
        sums = [functools.reduce(np.add.outer, [_means(values[:, at], cuts) for at, cuts in table]) for table in layer]  # type: ignore[index]
        self.fitter.by_phase(self.fitter.parameters)[-1] = np.concatenate([each.ravel() for each in sums])

    def learn_from(self, choices: Choices, batch: int, rate_factor: float) -> None:
        if self.stage == 0:
            self.correlator.count(choices)
        elif self.by_counts:
            self.trainer.count(choices)
        else:
            super().learn_from(choices, batch, rate_factor * (1.0 if self.stage == 1 else UPPER_RATE))

    def model(self, sample: Words) -> Model:
        signature = self.fitter.model()
        outputs = signature.survey(sample)[1][:, signature.first_summed :].sum(axis=1)
        return Blend(signature, self.factor(outputs), self.fixed_material)

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        tensors, notes = super().state()
        below = self.fitter.signature
        more = {"counts": self.correlator.counts, **below.tensors()}
        return tensors | more, notes | {"signature": below.settings(), "layer": self.stage}

    def restore(self, tensors: Tensors, notes: dict[str, Any]) -> None:
        self.use(Signature.restore(self.rules, tensors, notes["signature"]), 1.0)
        self.stage = notes["layer"]
        self.correlator.counts[:] = tensors["counts"]
        super().restore(tensors, notes)


def _means(values: np.ndarray, cuts: list[float]) -> np.ndarray:
    """The mean value at each level."""
    levels = np.searchsorted(np.array(cuts, np.float32), values)
    return np.bincount(levels, values, len(cuts) + 1) / np.maximum(np.bincount(levels, minlength=len(cuts) + 1), 1)
