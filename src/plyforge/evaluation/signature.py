"""Signature tables (Samuel, 1967): a value for each combination of a few quantised terms.

The first tables read terms. Their values, quantised in turn, index further tables, up to a single one. Each phase of
the game has cells of its own. Unlike Samuel we fold no table by sign, since terms need not be antisymmetric.
"""

from __future__ import annotations

import math
from typing import Any, Self, TypeAlias

import numpy as np

from plyforge.evaluation.evaluator import Evaluator
from plyforge.evaluation.inputs import Encoder, describe_inputs
from plyforge.evaluation.model import Model, Tensors
from plyforge.evaluation.terms import Terms, terms_of
from plyforge.game.rules import Rules, State
from plyforge.jit import Float32s, Ints, Words, entry
from plyforge.jit.primitives import popcount

Input: TypeAlias = tuple[str | int, list[float]]  # a term's name or an earlier table's number, and its cuts
Layer: TypeAlias = list[list[Input]]

SOURCE, CUTS_END, COLUMNS = range(3)


class SignatureEvaluator(Evaluator):
    terms: Terms
    encoder: Encoder
    bits: Words
    counted: Words  # which of them count for the phase
    phase_cuts: Float32s
    phases: int
    tables: int
    first_summed: int  # the value is the sum of the tables from this one on
    starts: Ints  # of each table's cells
    input_ends: Ints
    inputs: Ints
    cuts: Float32s
    cells: Float32s
    stride: int  # cells in a phase

    # These describe the last position.
    phase: int
    values: Float32s  # the terms, then the tables
    chosen: Ints  # each table's cell within the phase

    def occupancy(self, state: State) -> int:
        """How many of the network's inputs that have a factor are set: in most games, the pieces on the board."""
        count = 0
        self.encoder.encode(state, self.bits)
        for word in range(self.encoder.words):
            count += popcount(self.bits[word] & self.counted[word])
        return count

    @entry
    def evaluate(self, state: State) -> float:
        values = self.values
        cuts = self.cuts
        phase = 0
        if self.phases > 1:
            occupancy = self.occupancy(state)
            for index in range(self.phases - 1):
                phase += occupancy > self.phase_cuts[index]
        self.phase = phase
        self.terms.write(state, values)
        total = 0.0
        row = 0
        cut = 0
        for table in range(self.tables):
            cell = 0
            while row < self.input_ends[table]:
                value = values[self.inputs[row * COLUMNS + SOURCE]]
                end = self.inputs[row * COLUMNS + CUTS_END]
                cell *= end - cut + 1
                for index in range(cut, end):
                    cell += value > cuts[index]
                row = row + 1
                cut = end
            self.chosen[table] = cell = self.starts[table] + cell
            values[self.terms.count + table] = found = self.cells[phase * self.stride + cell]
            total += found if table >= self.first_summed else 0.0
        return total

    @entry
    def survey(self, states: Words, count: int, occupancies: Ints, out: Float32s) -> None:
        """For each state, its occupancy and a row of every table's value."""
        for index in range(count):
            state = self.rules.at(states, index)
            occupancies[index] = self.occupancy(state)
            self.evaluate(state)
            for table in range(self.tables):
                out[index * self.tables + table] = self.values[self.terms.count + table]


def shape_of(table: list[Input]) -> list[int]:
    return [len(cuts) + 1 for _, cuts in table]


class Signature(Model):
    """Its value is the sum of the last layer's tables, of which a finished model has one."""

    kind = "signature"

    def __init__(self, rules: Rules, layers: list[Layer], phase_cuts: list[float], inputs: Any = None) -> None:
        super().__init__(rules)
        self.layers = layers
        self.phase_cuts = phase_cuts
        self.inputs = inputs or describe_inputs(rules)
        self.terms = terms_of(rules)
        self.encoder = Encoder(rules, self.inputs)
        self.tables = [table for layer in layers for table in layer]
        self.starts = np.cumsum([0, *(math.prod(shape_of(table)) for table in self.tables)])
        self.first_summed = sum(map(len, layers[:-1]))
        self.cells = np.zeros((len(phase_cuts) + 1, self.starts[-1]), np.float32)
        self._sources = [self._source(source, at) for at, table in enumerate(self.tables) for source, _ in table]

    def _source(self, source: str | int, reader: int) -> int:
        if isinstance(source, int) and 0 <= source < reader:
            return self.terms.count + source
        if source not in self.terms.names:
            raise ValueError(f"the game no longer has the term {source!r}")
        return self.terms.names.index(source)

    def extended(self, *layers: Layer) -> Self:
        """A copy, with these layers of empty tables on top."""
        copy = type(self)(self.rules, [*self.layers, *layers], self.phase_cuts, self.inputs)
        copy.cells[:, : self.starts[-1]] = self.cells
        return copy

    @classmethod
    def restore(cls, rules: Rules, tensors: Tensors, settings: dict[str, Any]) -> Self:
        model = cls(rules, settings["layers"], settings["phase_cuts"], settings["inputs"])
        if tensors["cells"].shape != model.cells.shape:
            raise ValueError("its cells do not fit its tables")
        model.cells[:] = tensors["cells"]
        return model

    def tensors(self) -> Tensors:
        return {"cells": self.cells}

    def settings(self) -> dict[str, Any]:
        return {"layers": self.layers, "phase_cuts": self.phase_cuts, "inputs": self.inputs}

    def evaluator(self) -> SignatureEvaluator:
        cuts = [cuts for table in self.tables for _, cuts in table]
        evaluator: Any = SignatureEvaluator(
            rules=self.rules,
            at_chance=self.terms.at_chance,
            terms=self.terms,
            encoder=self.encoder,
            bits=np.zeros(self.encoder.words + 1, np.uint64),
            counted=np.packbits(self.encoder.factors() >= 0, bitorder="little").view(np.uint64),
            phase_cuts=np.array(self.phase_cuts, np.float32),
            phases=len(self.cells),
            tables=len(self.tables),
            first_summed=self.first_summed,
            starts=self.starts,
            input_ends=np.cumsum([len(table) for table in self.tables], dtype=np.int64),
            inputs=np.array(list(zip(self._sources, np.cumsum(list(map(len, cuts))), strict=True)), np.int64),
            cuts=np.array([cut for each in cuts for cut in each], np.float32),
            cells=self.cells,
            stride=self.cells.shape[1],
            values=np.zeros(self.terms.count + len(self.tables), np.float32),
            chosen=np.zeros(len(self.tables), np.int64),
        )
        evaluator.compute = evaluator.evaluate
        return evaluator

    def survey(self, states: Words) -> tuple[np.ndarray, np.ndarray]:
        """The states' occupancies, which decide their phases, and each table's values."""
        occupancies = np.zeros(len(states), np.int64)
        values = np.zeros((len(states), len(self.tables)), np.float32)
        self.evaluator().survey(states, len(states), occupancies, values)
        return occupancies, values
