"""Measures an evaluator's errors: it plays quick games, and expands leaves as a search would meet them."""

from __future__ import annotations

import dataclasses
import json
import math
from typing import Any

from numpy.typing import NDArray

from plyforge.core.chance import Random
from plyforge.core.game import CHANCE, hook
from plyforge.core.rules import State
from plyforge.core.storage import read_cache, write_cache
from plyforge.evaluation import Model
from plyforge.jit import Vector, entry
from plyforge.jit.digest import digest_of
from plyforge.search.path import GOES_ON, MAX_PLY
from plyforge.search.scores import DECISIVE
from plyforge.search.selective.errors import Calibration, Errors, Sample, fit
from plyforge.search.selective.growth import ALL, CLOSED, NOWHERE, GrowingTree, Node

FORMAT = 2
SAMPLES, MOST_NODES, MOST_POSITIONS = 40_000, 4_000_000, 200_000
RANDOM_SHARE = 0.1
MEGABYTES = 64


class _Sampler(GrowingTree):
    samples: Vector[Sample]
    taken: int

    def random_leaf(self, index: int) -> int:
        while self.nodes[index].count:
            index = self.nodes[index].first + self.random.below(self.nodes[index].count)
        return NOWHERE if self.nodes[index].flags & CLOSED else index

    def spread(self, node: Node) -> float:
        count, total, squares = 0, 0.0, 0.0
        for index in range(node.first, node.first + node.count):
            value = self.nodes[index].value
            if abs(value) < DECISIVE:
                count, total, squares = count + 1, total + value, squares + value * value
        return math.sqrt(max(squares - total * total / count, 0.0) / (count - 1)) if count > 1 else -1.0

    def measure(self, index: int) -> None:
        node, sample, state = self.nodes[index], self.samples[self.taken], self.stored_state(index)
        sample.phase, sample.kind, sample.moves = self.errors.phase(state), self.errors.kind(state), node.moves
        sample.value = node.view * node.value
        if self.expand(index, ALL):
            sample.after, sample.spread = node.view * node.value, self.spread(node)
            if sample.spread < 0:
                sample.spread = abs(sample.after - sample.value)
            self.taken += 1

    def next_move(self, moves: int) -> int:
        """Measure a leaf and one below it, and choose how the game goes on."""
        if self.state(0).turn == CHANCE:
            self.rules.chances(self.state(0), self.moves, moves, self.probabilities)
            return self.moves[self.random.pick(self.probabilities, moves)]
        move = self.moves[self.random.below(moves)]
        if self.plant(moves):
            if self.random.uniform() >= RANDOM_SHARE:
                move = self.nodes[self.best_child(self.nodes[0], NOWHERE)].move
            leaf = 0
            for _ in range(2):
                leaf = self.random_leaf(leaf)
                if leaf == NOWHERE:
                    break
                self.measure(leaf)
        return move

    @entry
    def sample(self, start: State) -> None:
        self.start_from(start)
        for _ in range(MOST_POSITIONS):
            if self.taken >= SAMPLES or self.limits.stopped:
                break
            moves = self.rules.moves(self.state(0), self.moves)
            if self.ending(0, moves > 0) == GOES_ON:
                self.play_at_root(self.next_move(moves))
            else:
                self.start_from(start)


def sample_errors(model: Model, quiescence: bool = True, probe: int = 0, replies: bool = True) -> NDArray[Any]:
    """Records of `Sample`, the same on every call."""
    rules = model.rules
    sampler = _Sampler(rules, model, MEGABYTES, 0, quiescence, probe, replies)
    sampler.errors, sampler.max_depth = Errors(rules, Calibration.stated((1.0,), 1.0)), MAX_PLY
    sampler.random, sampler.samples = Random("errors"), Vector(Sample, SAMPLES + 2)
    with sampler.limits.running(MOST_NODES):
        sampler.sample(rules.record(rules.start))
    return sampler.samples.array[: sampler.taken]


def calibration_of(model: Model, quiescence: bool = True, probe: int = 0, replies: bool = True) -> Calibration:
    """Measured on first need, and cached under the evaluator's fingerprint."""
    rules = model.rules
    if stated := getattr(rules.facts, "stated_errors", None):
        return Calibration.stated(stated, rules.facts.max_result)
    settings = (FORMAT, rules.program.digest, rules.start, quiescence, probe, replies)
    own = rules.method_digest("error_bucket") if hook(rules.game, "error_bucket") else ""
    name = f"{model.fingerprint}-{digest_of(own, settings)}.errors"
    if stored := read_cache(name):
        return Calibration(**json.loads(stored))
    found = fit(sample_errors(model, quiescence, probe, replies), rules)
    write_cache(name, json.dumps(dataclasses.asdict(found)).encode())
    return found
