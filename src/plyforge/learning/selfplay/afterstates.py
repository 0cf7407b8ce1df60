"""Self-play for one player: TD(lambda) on afterstates (Szubert and Jaśkowski, 2014), the positions after a move.

An afterstate learns the score still to come. The model is a sum of weights, so the score may have any scale. A game can
last for thousands of moves, and what is learned must travel all the way back. So there is no replay buffer: each worker
learns from a game at its end, backwards, and after each round the workers' weights are averaged.
"""

from __future__ import annotations

import contextlib
import dataclasses
import math
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from plyforge.evaluation.model import Model, Tensors
from plyforge.evaluation.tuples import TupleReader, Tuples, describe_tuples
from plyforge.game.rules import Rules, State
from plyforge.jit import Float32s, Floats, Int32s, Struct, Vector, inline, program_of
from plyforge.jit.limits import Control
from plyforge.jit.random_numbers import derive_seed
from plyforge.learning.episodes.actor import Actor
from plyforge.learning.fitting.shards import averaged
from plyforge.learning.learner import Budget, Learner, Recipe
from plyforge.learning.trainable import annealed
from plyforge.parallel import Job, start_workers
from plyforge.settings import check_limits

ROUND_SECONDS = 1.0
ROUND_NODES = 1_500_000  # instead, with a budget of games
LEAST_ROUNDS = 100  # so that the rate falls smoothly
REMOTE_FACTOR = 10
LIMITS = {"rate": (0, 1), "trace": (0, 1), "detours": (0, 1000)}


class Task(NamedTuple):
    weights: np.ndarray
    seed: int
    games: int
    seconds: float | None
    rate: float
    exploration: float  # the share of moves that are random


class Learned(NamedTuple):
    weights: np.ndarray
    games: int
    nodes: int
    decisions: int
    plies: int
    total_result: float


class Step(Struct):
    score: float  # so far, in its afterstate
    best: float  # the expected final score of the best move
    is_greedy: bool


class AfterstateActor(Actor):
    reader: TupleReader
    weights: Float32s
    rate: float
    trace: float
    exploration: float
    child: State
    probabilities: Floats

    # Of the episode. A step has a row in `places`, and the row after the last is spare.
    steps: Vector[Step]
    places: Int32s
    length: int

    # Of the task.
    decisions: int
    plies: int
    total_result: float

    def __init__(self, rules: Rules, description: dict[str, Any], trace: float) -> None:
        super().__init__(rules)
        self.reader = TupleReader(rules, description)
        self.trace = trace
        self.child = rules.record(rules.start)
        self.probabilities = np.zeros(rules.max_moves)
        self.steps = Vector(Step, rules.max_plies + 1)
        self.places = np.zeros((rules.max_plies + 2, self.reader.count), np.int32)

    def run(self, task: Task, control: Control | None = None) -> Learned:
        self.weights = task.weights.copy()
        self.rate = task.rate / self.reader.count
        self.exploration = task.exploration
        self.reseed(task.seed)
        self.decisions = self.plies = 0
        self.total_result = 0.0
        games = self.play(task.games, task.seconds, control)
        return Learned(self.weights, games, self.limits.nodes, self.decisions, self.plies, self.total_result)

    def begin(self) -> None:
        self.length = 0

    @inline
    def row(self, step: int) -> Int32s:
        return self.places[step * self.reader.count :]

    def choose(self, count: int) -> int:
        rules = self.rules
        state = self.position()
        self.limits.spend(1 if rules.is_chance(state) else count)
        if rules.is_chance(state):
            rules.chances(state, self.moves, count, self.probabilities)
            return self.moves[self.random.pick(self.probabilities, count)]

        step = self.steps[self.length]
        step.best = -math.inf
        step.is_greedy = not self.happens(self.exploration)
        first = self.random.below(count)  # so that ties vary; it is also the random move
        chosen = first
        spare = self.row(self.length + 1)
        for turn in range(count):
            index = first + turn - count * (first + turn >= count)
            rules.make(state, self.moves[index], self.child)
            self.reader.read(self.child, spare)
            score = self.reader.score_so_far(self.child)
            goes_on = rules.can_move(self.child, self.moves[count:])
            value = score + self.reader.total(self.weights, spare) if goes_on else rules.result(self.child)
            if turn == 0 or (value > step.best and step.is_greedy):
                chosen = index
                step.score = score
                for number in range(self.reader.count):
                    self.row(self.length)[number] = spare[number]
            step.best = max(step.best, value)
        self.length += 1
        return self.moves[chosen]

    def finish(self, result: float) -> None:
        state = self.position()
        target = self.rules.result(state)  # which stands even if a draw rule has ended the game
        self.total_result += target
        self.decisions += self.length
        self.plies += self.ply
        for number in range(self.length - 1, -1, -1):
            step = self.steps[number]
            places = self.row(number)
            value = step.score + self.reader.total(self.weights, places)
            change = self.rate * (target - value)
            for index in range(self.reader.count):
                self.weights[places[index]] += change
            value += change * self.reader.count
            target = value + self.trace * (target - value) if step.is_greedy else step.best


@dataclasses.dataclass
class _Work(Job[Task, Learned]):
    rules: Rules
    description: dict[str, Any]
    trace: float

    def worker(self, resources: contextlib.ExitStack, control: Control) -> Callable[[Task], Learned]:
        actor = AfterstateActor(self.rules, self.description, self.trace)
        return lambda task: actor.run(task, control)


class AfterstateLearner(Learner):
    models = (Tuples.kind,)

    @classmethod
    def defaults(cls, rules: Rules, model: str) -> dict[str, Any]:
        return {"rate": 0.2, "trace": 0.5, "detours": 0.5 if rules.facts.has_chance else 2.0}

    def __init__(self, rules: Rules, recipe: Recipe, folder: Path) -> None:
        super().__init__(rules, recipe, folder)
        check_limits(self.settings, LIMITS)
        self.tuples = Tuples(rules, describe_tuples(rules))
        self.tuples.evaluator()
        program_of(AfterstateActor)
        self.rounds = 0
        plies = rules.facts.typical_plies
        self.last = {"nodes": plies, "decisions": plies, "plies": plies}  # for a game, in the last round

    def model(self) -> Model:
        return self.tuples

    def typical_plies(self) -> float:
        return self.last["plies"]

    def next_tasks(self, count: int, budget: Budget, is_remote: bool) -> list[Task]:
        factor = REMOTE_FACTOR if is_remote else 1
        share = budget.share(self.games)
        seconds = None if budget.seconds_left is None else min(ROUND_SECONDS * factor, budget.seconds_left)
        each = self.games + 1  # at first the weights change quickly, so the rounds start short
        if budget.games:
            each = min(each, math.ceil(min(ROUND_NODES * factor / self.last["nodes"], budget.games / LEAST_ROUNDS)))
        rate = annealed(self.settings["rate"], share)
        exploration = self.settings["detours"] * (1 - share) / max(self.last["decisions"], 1)
        tasks: list[Task] = []
        for number in range(count):
            if games := budget.at_most(each, self.games + sum(task.games for task in tasks)):
                seed = derive_seed(self.recipe.seed, self.rounds, number)
                limit = seconds if games > 1 else budget.seconds_left  # a slow game must still get to its end
                tasks.append(Task(self.tuples.weights, seed, games, limit, rate, exploration))
        return tasks

    def learn(self, budget: Budget) -> Generator[None, None, None]:
        job = _Work(self.rules, self.tuples.description, self.settings["trace"])
        with start_workers(job, budget.workers, budget.cluster) as pool:
            while True:
                pending = [pool.submit(task) for task in self.next_tasks(pool.count, budget, pool.is_remote)]
                self.take((yield from pool.results(pending)))
                yield

    def take(self, results: list[Learned]) -> None:
        self.rounds += 1
        if games := sum(each.games for each in results):
            weights = averaged(self.tuples.tensors(), [{"weights": each.weights} for each in results])["weights"]
            self.tuples = Tuples(self.rules, self.tuples.description, weights)
            self.games += games
            names = {"nodes": "nodes", "decisions": "decisions", "plies": "plies", "result": "total_result"}
            self.last = {key: sum(getattr(each, name) for each in results) / games for key, name in names.items()}

    def metrics(self) -> dict[str, Any]:
        return {"result": self.last["result"]} if "result" in self.last else {}

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        return self.tuples.tensors(), {"rounds": self.rounds, "last": self.last, "tuples": self.tuples.description}

    def restore(self, tensors: Tensors, notes: dict[str, Any]) -> None:
        self.tuples = Tuples.restore(self.rules, tensors, notes["tuples"])
        self.rounds = notes["rounds"]
        self.last = notes["last"]
