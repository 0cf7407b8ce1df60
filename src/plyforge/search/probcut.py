"""ProbCut's margins (Buro, 1995): how far a deep search strays from a shallow one, measured for an evaluator."""

from __future__ import annotations

import dataclasses
import json
import random
import time

import numpy as np

from plyforge.evaluation import Model
from plyforge.game.position import Position
from plyforge.jit import inline
from plyforge.search.agent import Analysis, Request
from plyforge.search.alphabeta import AlphaBeta
from plyforge.search.path import MAX_PLY
from plyforge.storage.cache import read_cache, write_cache

METHOD = 1  # names the cache entry
POSITIONS = 120
REQUEST = Request(depth=7, nodes=15_000, always_search=True)
MOST_SECONDS = 30.0  # a game that is too slow to be measured in about so long does without ProbCut
RANDOM_SHARE = 0.15
OPEN = 3.0  # logits; beyond them the game is decided and its errors say little
FEWEST_SAMPLES = 15
GROWTH = 1.03  # of the deviation for each ply beyond the depths that were measured


@inline
def shallow_depth(depth: int) -> int:
    """The depth that predicts this one: about half of it, with the same side moving last."""
    return depth // 4 * 2 + (depth & 1) if depth > 3 else max(depth - 2, 0)


def _logits_by_depth(search: AlphaBeta, position: Position) -> tuple[list[float], int]:
    """The values at depths 0, 1, ... for as long as they are estimates, and the best move."""
    found: list[Analysis] = []
    best = search.think(position, dataclasses.replace(REQUEST, report=found.append)).code
    values = [search.root_estimate()]
    for analysis in found:
        if analysis.lines[0].estimate is None:
            break
        values.append(analysis.lines[0].estimate)
    return [value / search.model.scale for value in values], best


def _measure(model: Model) -> list[float]:
    search = AlphaBeta(model.rules, model, hash=1)
    generator = random.Random(0)
    errors: dict[int, list[float]] = {}
    position = start = Position(model.rules)
    began = time.thread_time()
    for done in range(0 if start.over else POSITIONS):
        if time.thread_time() - began > MOST_SECONDS * (0.1 + done / POSITIONS):
            return [0.0] * MAX_PLY
        search.new_game(0)
        values, best = _logits_by_depth(search, position)
        if abs(values[-1]) < OPEN and not model.rules.must_respond(model.rules.record(position.state)):
            for depth in range(1, len(values)):
                errors.setdefault(depth, []).append(values[depth] - values[shallow_depth(depth)])
        position = position.play(generator.choice(position.codes) if generator.random() < RANDOM_SHARE else best)
        if position.over or abs(values[-1]) > OPEN:
            position = start
    deviations = [0.0]
    for depth in range(1, MAX_PLY):
        sample = errors.get(depth, [])
        measured = len(sample) >= FEWEST_SAMPLES
        deviations.append(float(np.sqrt(np.mean(np.square(sample)))) if measured else max(deviations[-2:]) * GROWTH)
    return deviations


def deviations(model: Model) -> np.ndarray:
    """For each depth, the root mean square of its value less that of `shallow_depth`, in logits of winning."""
    name = f"{model.fingerprint}-{model.rules.digest}-{METHOD}.probcut"
    if not (stored := read_cache(name)):
        stored = json.dumps(_measure(model)).encode()
        write_cache(name, stored)
    return np.array(json.loads(stored))
