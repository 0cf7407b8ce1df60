"""TD-Gammon's network (Tesauro, 1992): 198 raw inputs, one layer of sigmoids, and sigmoid outputs.

The outputs are the chances that player 0 wins, wins a gammon, and loses one. As in the original, a backgammon
counts as a gammon. The game supplies the inputs, with `write_td_gammon_inputs`.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from plyforge.errors import PlyforgeError
from plyforge.evaluation.evaluator import Evaluator
from plyforge.evaluation.model import Model, Tensors
from plyforge.game import hooks
from plyforge.game.rules import Rules, State
from plyforge.jit import Float32s, Floats, Ints, aligned_zeros, entry, inline
from plyforge.jit.primitives import clamp, lanes, store, total

INPUTS = 198
OUTPUTS = 3
WIN, GAMMON, LOST_GAMMON = range(OUTPUTS)
TILE = 40  # the hidden layer is a multiple of it
HOOK = hooks.WRITE_TD_GAMMON_INPUTS

# The parameters have a column for each hidden unit. There is a row for each input and one for the hidden biases,
# then one for each output, and a last that begins with the outputs' biases.
BIAS_ROW = INPUTS
OUTPUT_ROW = INPUTS + 1
LAST_ROW = OUTPUT_ROW + OUTPUTS
FIRST_SIZE = 0.1  # of the random weights


@inline
def _sigmoid(sums: Any) -> Any:
    """The sigmoid of each lane, to within 0.0001, by Lambert's continued fraction for tanh."""
    x = clamp(sums * 0.5, -4.9, 4.9)
    square = x * x
    above = ((square + 378.0) * square + 17325.0) * square + 135135.0
    below = ((square * 28.0 + 3150.0) * square + 62370.0) * square + 135135.0
    return x * above / below * 0.5 + 0.5


class TDGammonEvaluator(Evaluator):
    write_inputs: Callable[[State, Float32s], None]
    hidden: int
    parameters: Float32s

    # These describe the last position.
    inputs: Float32s  # and a 1 for the biases
    active: Ints  # those that are not zero
    active_count: int
    units: Float32s
    outputs: Floats

    @entry
    def evaluate(self, state: State) -> float:
        inputs = self.inputs
        active = self.active
        outputs = self.outputs
        parameters = self.parameters
        hidden = self.hidden
        self.write_inputs(state, inputs)
        count = 0
        for row in range(INPUTS + 1):
            active[count] = row
            count += inputs[row] != 0
        self.active_count = count
        for first in range(0, hidden, TILE):
            tile = lanes(parameters[BIAS_ROW * hidden + first :], TILE)
            for index in range(count - 1):
                tile += lanes(parameters[active[index] * hidden + first :], TILE) * inputs[active[index]]
            store(self.units[first:], _sigmoid(tile))
        for output in range(OUTPUTS):
            weights = parameters[(OUTPUT_ROW + output) * hidden :]
            sums = lanes(self.units, 8) * lanes(weights, 8)  # `total` needs a power of two
            for first in range(8, hidden, 8):
                sums += lanes(self.units[first:], 8) * lanes(weights[first:], 8)
            outputs[output] = 1 / (1 + math.exp(-total(sums) - parameters[LAST_ROW * hidden + output]))
        points = 2 * outputs[WIN] - 1 + outputs[GAMMON] - outputs[LOST_GAMMON]
        return -points if self.rules.viewer(state) else points


class TDGammonNetwork(Model):
    kind = "td-gammon"

    def __init__(self, rules: Rules, parameters: np.ndarray) -> None:
        if not (rules.has(HOOK) and rules.has(hooks.NEXT_MOVER) and rules.facts.has_chance):
            raise PlyforgeError(
                f"TD-Gammon's network reads backgammon boards, through `{HOOK.name}`, and cannot read {rules.name}. "
                "Use the method td."
            )
        super().__init__(rules)
        if parameters.ndim != 2 or len(parameters) != LAST_ROW + 1 or not parameters.size or parameters.shape[1] % TILE:
            raise ValueError("its layers do not fit its inputs")
        self.parameters = aligned_zeros(parameters.shape, np.float32)
        self.parameters[:] = parameters

    @classmethod
    def untrained(cls, rules: Rules, hidden: int, seed: int) -> Self:
        return cls(rules, np.random.default_rng(seed).uniform(-FIRST_SIZE, FIRST_SIZE, (LAST_ROW + 1, hidden)))

    @classmethod
    def restore(cls, rules: Rules, tensors: Tensors, settings: dict[str, Any]) -> Self:
        return cls(rules, tensors["parameters"])

    def tensors(self) -> Tensors:
        return {"parameters": self.parameters}

    def evaluator(self) -> TDGammonEvaluator:
        hidden = self.parameters.shape[1]
        evaluator: Any = TDGammonEvaluator(
            rules=self.rules,
            at_chance=True,
            write_inputs=self.rules.routine(HOOK),
            hidden=hidden,
            parameters=self.parameters,
            inputs=np.ones(INPUTS + 1, np.float32),
            active=np.zeros(INPUTS + 2, np.int64),
            units=aligned_zeros(hidden, np.float32),
            outputs=np.zeros(OUTPUTS),
        )
        evaluator.compute = evaluator.evaluate
        return evaluator
