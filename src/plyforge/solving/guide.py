"""Where a proof is dear, a tree search is cheap beside it, and says which moves to try first."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from plyforge.evaluation import Evaluator, Model
from plyforge.game.rules import Rules, State
from plyforge.jit import Ints, Struct, entry
from plyforge.jit.random_numbers import Random
from plyforge.search.path import MAX_PLY
from plyforge.search.puct.agent import Puct
from plyforge.search.puct.simulator import Simulator
from plyforge.search.puct.tree import NO_CHILD, ROOT
from plyforge.search.scores import result_score

MEGABYTES = 32
CERTAIN = 1 << 30  # more than any count of visits


class Playouts(Evaluator):
    """For a game without a model: the result of one random game."""

    random: Random
    moves: Ints
    one: State
    other: State

    def __init__(self, rules: Rules, random: Random) -> None:
        super().__init__(rules=rules, random=random, compute=self.play_out, moves=np.zeros(rules.max_moves, np.int64))
        self.one = rules.record(rules.start)
        self.other = rules.record(rules.start)

    @entry
    def play_out(self, start: State) -> float:
        rules = self.rules
        state = self.one
        child = self.other
        rules.copy(start, state)
        for _ in range(MAX_PLY):
            count = rules.moves(state, self.moves)
            if count == 0:
                return result_score(rules.result(state) * rules.worth_sign(start.turn), 0)
            rules.make(state, self.moves[self.random.below(count)], child)
            state, child = child, state
        return 0.0


class Guide(Struct):
    simulator: Simulator
    plant: Callable[[Simulator, int], None]
    run: Callable[[Simulator, bool], None]

    def __init__(self, rules: Rules, model: Model) -> None:
        simulator = Puct(rules, model, hash=MEGABYTES).simulators[0]
        simulator.scale.graded = rules.facts.graded
        if model.kind == "zero":
            simulator.evaluator = Playouts(rules, simulator.random)
            simulator.slope = 1.0
            simulator.exploration = math.sqrt(2 * rules.facts.typical_moves)  # the priors are one in so many
        super().__init__(simulator=simulator, plant=simulator.plant, run=simulator.run)

    def rank(self, state: State, key: int, moves: Ints, count: int, simulations: int, ranks: Ints) -> None:
        """The ranks depend on the position and the simulations alone, so a search that goes on takes the same way."""
        simulator = self.simulator
        simulator.random.state = key
        simulator.path.start_from(state)
        limits = simulator.limits
        limits.nodes = limits.next_poll = 0
        limits.max_nodes = simulations
        limits.stopped = False
        for index in range(count):
            simulator.moves[index] = moves[index]
            ranks[index] = 0
        self.plant(simulator, count)
        self.run(simulator, False)

        tree = simulator.tree
        root = tree.nodes[ROOT]
        for place in range(count):
            choice = tree.choice(root, place)
            if choice.child == NO_CHILD:
                continue
            rank = 0 + tree.nodes[choice.child].visits
            if tree.nodes[choice.child].solved:
                result = tree.result_for(root, choice.child)
                rank = CERTAIN if result > 0 else rank if result == 0 else -1
            for index in range(count):
                if moves[index] == choice.move:
                    ranks[index] = rank
