"""The local network's weights, with the geometry and the shapes that they were learned for."""

from __future__ import annotations

import functools
import json
from typing import Any, Self

import numpy as np

from plyforge.errors import PlyforgeError
from plyforge.evaluation.learned import Learned, quantised, result_sizes
from plyforge.evaluation.local import head
from plyforge.evaluation.local.evaluator import ONE, LocalEvaluator
from plyforge.evaluation.local.head import CHANNELS, Head, dense_rows
from plyforge.evaluation.local.moves import MOVE_ROWS
from plyforge.evaluation.local.shapes import usual_shapes
from plyforge.evaluation.local.wiring import NO_ROW, Wiring, wiring_of
from plyforge.evaluation.model import Tensors
from plyforge.game.rules import Rules
from plyforge.geometry.boards import MOST_CELLS
from plyforge.geometry.description import described_fields
from plyforge.geometry.finding import geometry_of

LAYERS = ("rows", "moves", "dense")
FIRST_SUM_GAIN = 8  # a mean over the cells varies little, and with usual weights is slow to be noticed


def _wiring(rules: Rules, settings: dict[str, Any]) -> Wiring:
    fields = [[name, dtype, list(shape)] for name, dtype, shape in described_fields(rules.game)]
    if changed := [field[0] for field in settings["geometry"]["fields"] if field not in fields]:
        raise ValueError(f"the field {changed[0]} has changed since the model was trained")
    shapes = tuple(tuple(tuple(map(tuple, shape)) for shape in plane) for plane in settings["shapes"])
    try:
        return wiring_of(rules, json.dumps(settings["geometry"]), shapes)
    except (IndexError, StopIteration):
        raise ValueError("its geometry does not hold together") from None


def _layer_shapes(wiring: Wiring) -> dict[str, tuple[int, ...]]:
    return {
        name: (rows, CHANNELS)
        for name, rows in zip(LAYERS, (wiring.rows, MOVE_ROWS, dense_rows(wiring.rules)), strict=True)
    }


class LocalNetwork(Learned):
    kind = "local"
    has_policy = True

    def __init__(self, rules: Rules, tensors: Tensors, settings: dict[str, Any], wiring: Wiring | None = None) -> None:
        super().__init__(rules, tensors, settings)
        self.wiring = wiring or _wiring(rules, settings)

    @classmethod
    def untrained(cls, rules: Rules, seed: int) -> Self:
        geometry = geometry_of(rules)
        if geometry.cell_count > MOST_CELLS:
            raise PlyforgeError(
                f"{rules.name} has {geometry.cell_count:,} cells, and the local network takes {MOST_CELLS:,} at most. "
                "Use the model network."
            )
        settings = {"geometry": json.loads(geometry.as_json()), "shapes": usual_shapes(geometry), **result_sizes(rules)}
        wiring = _wiring(rules, settings)
        shapes = _layer_shapes(wiring)
        generator = np.random.default_rng(seed)
        rows = generator.uniform(-0.05, 0.05, shapes["rows"])
        rows[NO_ROW] = 0
        dense = generator.uniform(-0.2, 0.2, shapes["dense"])
        dense[head.FLAT_INPUTS : head.INPUTS] /= 2
        dense[head.SUMS : head.MAXIMA] *= FIRST_SUM_GAIN
        tensors = {"rows": rows, "moves": np.zeros(shapes["moves"]), "dense": dense}
        return cls(rules, {name: tensor.astype(np.float32) for name, tensor in tensors.items()}, settings, wiring)

    @classmethod
    def restore(cls, rules: Rules, tensors: Tensors, settings: dict[str, Any]) -> Self:
        network = cls(rules, tensors, settings)
        if _layer_shapes(network.wiring) != {name: each.shape for name, each in tensors.items() if each.dtype == "f4"}:
            raise ValueError("its layers do not fit the game's boards")
        return network

    def with_tensors(self, tensors: Tensors) -> Self:
        return type(self)(self.rules, tensors, self._settings, self.wiring)

    @functools.cached_property
    def _integers(self) -> np.ndarray:
        return quantised(self._tensors["rows"], ONE)

    def evaluator(self) -> LocalEvaluator:
        layers = Head(self._tensors["dense"], self._tensors["moves"], self.wiring.cells)
        return LocalEvaluator(self.wiring, self._integers, layers, self.bound)
