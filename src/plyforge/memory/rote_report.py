"""What a rote memory holds, and what it is worth."""

from __future__ import annotations

import contextlib
import time
from pathlib import Path
from typing import Any

import numpy as np

from plyforge.errors import PlyforgeError
from plyforge.evaluation.model import Model
from plyforge.evaluation.remembered import Remembered, RememberingEvaluator, RoteTable
from plyforge.evaluation.terms import sample_states
from plyforge.game.rules import Rules
from plyforge.jit import Struct, Words, entry, program_of
from plyforge.memory.rote_file import RoteFile
from plyforge.search.driver import Driver, plain_driver, usual_depth

LEAST_SECONDS = 0.05  # of a timing


def summary(depths: np.ndarray, counts: dict[str, int]) -> dict[str, Any]:
    """`effective_depth` is the mean over all searches so far; the other depths are the records'."""
    return {
        "records": len(depths),
        "hit_rate": counts["hits"] / max(counts["lookups"], 1),
        "effective_depth": counts["depth_sum"] / max(counts["moves"], 1),
        "deepest": int(depths.max(initial=0)),
        "depth_6_or_more": int((depths >= 6).sum()),
        "depth_9_or_more": int((depths >= 9).sum()),
    }


class _Timer(Struct):
    rules: Rules
    reader: RememberingEvaluator
    driver: Driver
    found: int

    @entry
    def look_up(self, states: Words, count: int) -> None:
        for index in range(count):
            self.found += self.reader.depth_of(self.rules.at(states, index))

    @entry
    def recompute(self, states: Words, count: int) -> None:
        for index in range(count):
            self.driver.search.path.start_from(self.rules.at(states, index))
            moves = self.driver.legal()
            if moves:
                self.driver.think(moves, 1)


def costs(model: Remembered, depth: int) -> dict[str, float]:
    """Processor seconds to look up a position of a random game, and to search it to `depth` instead."""
    timer = _Timer(rules=model.rules, reader=model.evaluator(), driver=plain_driver(model.inner, depth))
    states = sample_states(model.rules)
    seconds = {}
    program_of(_Timer)
    for name, work, count in (("lookup", timer.look_up, len(states)), ("recompute", timer.recompute, 100)):
        began = time.thread_time()
        done = 0
        while (spent := time.thread_time() - began) < LEAST_SECONDS and (not done or done < len(states)):
            part = states[done : done + count]
            work(part, len(part))
            done += len(part)
        seconds[f"{name}_seconds"] = spent / done
    return seconds


def describe(path: Path, model: Model) -> dict[str, Any]:
    """The file, as a player with this evaluator finds it."""
    if not path.is_file():
        raise PlyforgeError(f"There is no rote memory at {path}. Make one with `train --method rote` or memory=FILE.")
    inner = model.inner if isinstance(model, Remembered) else model
    depth = usual_depth(model.rules)
    with contextlib.closing(RoteFile(path, inner)) as file:
        records = file.news()[0]
        stale = sum(file.stale().values())
    found = summary(records["depth"], file.meta) | {"stale": stale, "capacity": file.meta["capacity"]}
    return found | costs(Remembered(inner, RoteTable(records)), depth) | {"recompute_depth": depth}
