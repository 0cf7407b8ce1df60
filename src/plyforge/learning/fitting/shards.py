"""Fitting in parallel, by local SGD (Stich, 2019): several fitters start alike, and their results are averaged.

No thread ever waits for another within a shard, and the average does not depend on which finishes first.
"""

from __future__ import annotations

import time
from typing import NamedTuple

import numpy as np

from plyforge.evaluation.model import Tensors
from plyforge.learning.fitting.fitter import Fitter


class Shard(NamedTuple):
    start: Tensors  # the fitter's state
    examples: Tensors
    minibatches: int
    batch: int
    rate: float
    seed: int


class Fitted(NamedTuple):
    state: Tensors
    squared_error: float
    seconds: float


def fit_shard(fitter: Fitter, shard: Shard) -> Fitted:
    fitter.restore(shard.start)
    began = time.thread_time()
    fitter.random.state = shard.seed
    squared_error = fitter.fit_to(shard.examples, shard.minibatches, shard.batch, shard.rate)
    seconds = time.thread_time() - began
    return Fitted({name: tensor.copy() for name, tensor in fitter.state().items()}, squared_error, seconds)


def averaged(start: Tensors, ends: list[Tensors]) -> Tensors:
    """Each number is averaged over the shards that moved it, so that a row which only one has met learns in full."""
    if len(ends) == 1:
        return ends[0]
    state = dict(ends[0])
    for name, first in start.items():
        if first.dtype.kind == "f":
            change = np.zeros_like(first)
            movers = np.zeros_like(first)
            for end in ends:
                change += end[name] - first
                movers += end[name] != first
            state[name] = first + change / np.maximum(movers, 1)
    return state
