"""Measures an evaluator's errors: it plays quick games, and expands leaves as a search would meet them."""

from __future__ import annotations

import dataclasses
import json
import math
from typing import Any

from numpy.typing import NDArray

from plyforge.evaluation import Model
from plyforge.game.rules import State
from plyforge.game.turns import CHANCE
from plyforge.jit import Vector, entry
from plyforge.jit.digest import digest_of
from plyforge.jit.random_numbers import Random
from plyforge.search.path import GOES_ON
from plyforge.search.scores import DECISIVE
from plyforge.search.selective.errors import Calibration, Errors, Sample, fit
from plyforge.search.selective.growth import ALL, GrowingTree
from plyforge.search.selective.nodes import CLOSED, NOWHERE, Node, NoteKeeper
from plyforge.storage.cache import read_cache, write_cache

FORMAT = 2  # names the cache entry
SAMPLES = 40_000
MOST_NODES = 4_000_000
MOST_PYTHON_NODES = 30_000  # rules that run as Python would take many minutes over the full count
MOST_POSITIONS = 200_000
RANDOM_SHARE = 0.1  # of the moves of the games
MEGABYTES = 64


class _Sampler(NoteKeeper):
    tree: GrowingTree
    random: Random
    samples: Vector[Sample]
    taken: int

    def random_leaf(self, index: int) -> int:
        nodes = self.tree.nodes
        while nodes[index].count:
            index = nodes[index].first + self.random.below(nodes[index].count)
        return NOWHERE if nodes[index].flags & CLOSED else index

    def spread(self, node: Node) -> float:
        """The standard deviation of the children's estimates, or -1 if they are too few."""
        count = 0
        total = squares = 0.0
        for index in range(node.first, node.first + node.count):
            value = self.tree.nodes[index].value
            if abs(value) < DECISIVE:
                count += 1
                total += value
                squares += value * value
        return math.sqrt(max(squares - total * total / count, 0.0) / (count - 1)) if count > 1 else -1.0

    def measure(self, index: int) -> None:
        tree = self.tree
        node = tree.nodes[index]
        sample = self.samples[self.taken]
        sample.phase = tree.errors.phase(tree.stored_state(index))
        sample.kind = tree.errors.kind(tree.stored_state(index))
        sample.moves = node.moves
        sample.value = node.view * node.value
        if tree.expand(self, index, ALL):
            sample.after = node.view * node.value
            sample.spread = self.spread(node)
            if sample.spread < 0:
                sample.spread = abs(sample.after - sample.value)
            self.taken += 1

    def next_move(self, moves: int) -> int:
        """Measure a leaf and one below it, and choose how the game goes on."""
        tree = self.tree
        state = tree.path.state(0)
        if state.turn == CHANCE:
            tree.rules.chances(state, tree.moves, moves, tree.probabilities)
            return tree.moves[self.random.pick(tree.probabilities, moves)]
        move = tree.moves[self.random.below(moves)]
        if tree.plant(self, moves):
            if self.random.uniform() >= RANDOM_SHARE:
                move = tree.nodes[tree.best_child(tree.nodes[0], NOWHERE)].move
            leaf = 0
            for _ in range(2):
                leaf = self.random_leaf(leaf)
                if leaf == NOWHERE:
                    break
                self.measure(leaf)
        return move

    @entry
    def sample(self, start: State) -> None:
        tree = self.tree
        path = tree.path
        path.start_from(start)
        for _ in range(MOST_POSITIONS):
            if self.taken >= SAMPLES or tree.limits.stopped:
                break
            moves = tree.rules.moves(path.state(0), tree.moves)
            if path.ending(0, moves > 0) == GOES_ON:
                path.play_at_root(self.next_move(moves))
            else:
                path.start_from(start)


def sample_errors(model: Model, quiescence: bool = True, probe: int = 0, replies: bool = True) -> NDArray[Any]:
    """Records of `Sample`, which are the same on every call."""
    rules = model.rules
    tree = GrowingTree(rules, model, MEGABYTES, 0, quiescence, probe, replies)
    tree.errors = Errors(rules, Calibration.stated((1.0,), 1.0))
    sampler = _Sampler(tree=tree, random=Random("errors"), samples=Vector(Sample, SAMPLES + 2))
    with tree.limits.running(MOST_NODES if rules.is_compiled else MOST_PYTHON_NODES):
        sampler.sample(rules.record(rules.start))
    return sampler.samples.array[: sampler.taken]


def calibration_of(model: Model, quiescence: bool = True, probe: int = 0, replies: bool = True) -> Calibration:
    """The errors are measured when they are first needed, and cached under the evaluator's fingerprint."""
    rules = model.rules
    if stated := getattr(rules.facts, "stated_errors", None):
        return Calibration.stated(stated, rules.facts.max_result)
    settings = (FORMAT, rules.digest, rules.is_compiled, quiescence, probe, replies)
    name = f"{model.fingerprint}-{digest_of(settings)}.errors"
    if stored := read_cache(name):
        return Calibration(**json.loads(stored))
    found = fit(sample_errors(model, quiescence, probe, replies), rules)
    write_cache(name, json.dumps(dataclasses.asdict(found)).encode())
    return found
