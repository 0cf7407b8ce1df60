"""Gumbel self-play (Danihelka, Guez, Schrittwieser and Silver, 2022), which improves a policy by few simulations.

A few moves are drawn by their priors, and sequential halving shares the simulations among them. The policy's target is
its logits plus the searched values. Unlike the paper, we use PUCT below the root, weigh the values by a constant, and
let the value learn lambda-returns of the searched values.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from plyforge.evaluation import Model
from plyforge.evaluation.local.evaluator import LocalEvaluator
from plyforge.jit import Floats, Ints, inline
from plyforge.learning.episodes.actor import LONGEST_GAME
from plyforge.learning.episodes.examples import NOT_KEPT
from plyforge.learning.episodes.policy_examples import KEPT_MOVES, PolicyExamples
from plyforge.learning.episodes.replay_actor import ReplayActor, Task
from plyforge.learning.selfplay.resignation import Resignation
from plyforge.learning.selfplay.schedules import nodes_after
from plyforge.search.ordering import NO_MOVE
from plyforge.search.puct.simulator import Simulator
from plyforge.search.puct.tree import ROOT, Node, Tree

VALUE_WEIGHT = 8.0  # the logits that a payoff of 1 is worth
PROOF_WEIGHT = 100.0
RESIGNING_VALUE = 0.95
MOST_GROWTH = 4  # of the simulations, as the model learns
LONG_GAME = 3  # typical games
TINY = 1e-12


class GumbelActor(ReplayActor):
    examples: PolicyExamples
    evaluator: LocalEvaluator
    tree: Tree
    simulator: Simulator
    resignation: Resignation
    simulations: int
    candidates: int
    value_weight: float
    last_worths: Floats
    sums: Floats  # of the payoffs of each candidate

    noisy_logits: Floats  # by the root's choice
    ranking: Ints  # the candidates, the best first
    merits: Floats  # beside them

    task_nodes: ClassVar[int] = 12_000

    def __init__(self, model: Model, settings: Mapping[str, Any]) -> None:
        rules = model.rules
        super().__init__(rules, settings, examples=PolicyExamples(rules))
        self.candidates = settings["candidates"]
        nodes = MOST_GROWTH * settings["nodes"] + 2 * self.candidates
        self.tree = Tree(rules, nodes, nodes * min(rules.max_moves + 1, int(20 * rules.facts.typical_moves) + 200))
        self.simulator = Simulator(self.tree, model.evaluator())
        self.simulator.path = self.path
        self.simulator.random = self.random
        self.moves = self.simulator.moves
        self.resignation = Resignation(threshold=RESIGNING_VALUE)
        self.value_weight = VALUE_WEIGHT / self.simulator.spread
        self.longest = max(LONGEST_GAME, int(LONG_GAME * rules.facts.typical_plies))
        self.noisy_logits = np.zeros(rules.max_moves)
        self.ranking = np.zeros(KEPT_MOVES, np.int64)
        self.merits = np.zeros(KEPT_MOVES)
        self.last_worths = np.zeros(rules.worth_count)
        self.sums = np.zeros((KEPT_MOVES, rules.worth_count))

    def prepare(self, task: Task) -> None:
        self.evaluator = self.simulator.evaluator = task.model.evaluator()  # type: ignore[assignment]
        nodes = self.settings["nodes"]
        self.simulations = nodes_after(task.positions, nodes, self.settings["most_nodes"] or MOST_GROWTH * nodes)
        self.reseed(task.seed)

    # The search

    def draw(self, root: Node, count: int) -> None:
        """Bring to the front so many moves, drawn by their priors without replacement, with their Gumbel noise."""
        tree = self.tree
        odds = self.noisy_logits
        # A logit plus Gumbel noise is the logarithm of a prior over exponential noise, which takes one `log` less.
        for index in range(root.count):
            odds[index] = (tree.choice(root, index).prior + TINY) / -math.log(self.random.uniform() * (1 - TINY) + TINY)
        for place in range(count):
            best = place
            for index in range(place + 1, root.count):
                best = index if odds[index] > odds[best] else best
            tree.swap(root, place, best)
            odds[place], odds[best] = odds[best], odds[place]
            odds[place] = math.log(odds[place])

    @inline
    def child(self, root: Node, index: int) -> Node:
        return self.tree.nodes[self.tree.choice(root, index).child]

    @inline
    def payoff(self, root: Node, index: int) -> float:
        """Of a move that has been tried, for the mover."""
        return self.simulator.payoff_for(root, self.tree.choice(root, index).child)

    def rank(self, root: Node, count: int) -> None:
        for place in range(count):
            index = self.ranking[place]
            merit = -math.inf
            if index < root.tried:
                is_proven = self.child(root, index).solved and not self.scale.linear
                merit = self.noisy_logits[index] + self.payoff(root, index) * (
                    self.value_weight + is_proven * PROOF_WEIGHT
                )
            while place > 0 and self.merits[place - 1] < merit:
                self.merits[place] = self.merits[place - 1]
                self.ranking[place] = self.ranking[place - 1]
                place -= 1
            self.merits[place] = merit
            self.ranking[place] = index

    @inline
    def simulate(self, index: int) -> None:
        self.simulator.simulate(index)
        count = self.rules.worth_count
        is_first = self.child(self.tree.nodes[ROOT], index).visits == 1
        for seat in range(count):
            so_far = 0.0 if is_first else self.sums[index * count + seat]
            self.sums[index * count + seat] = so_far + self.simulator.payoffs[seat]

    def note_worths(self, root: Node, index: int) -> None:
        """The tree has the mean for the mover, and the others' come from `sums`."""
        rules = self.rules
        child = self.tree.choice(root, index).child
        for seat in range(rules.worth_count):
            self.last_worths[seat] = self.sums[index * rules.worth_count + seat] / self.tree.nodes[child].visits
            if self.tree.nodes[child].solved:
                self.last_worths[seat] = self.scale.of_result(self.tree.results_of(child)[seat])
        self.last_worths[rules.worth_index(root.turn)] = self.payoff(root, index) * rules.worth_sign(root.turn)

    def lead(self) -> float:
        """The worth of the player who is ahead."""
        lead: float = abs(self.last_worths[0]) if self.rules.players == 2 else -1.0
        for seat in range(self.rules.worth_count):
            lead = max(lead, self.last_worths[seat])
        return lead

    def halve(self, root: Node, running: int) -> int:
        """Search by sequential halving, and return the best of the candidates."""
        for index in range(running):
            self.ranking[index] = index
        rounds = max(int(math.ceil(math.log(running) / math.log(2) - TINY)), 1)
        left = self.simulations
        while left > 0 and not root.solved and not self.tree.is_full():
            each = max(left // (rounds * running), 1)
            for turn in range(each * running):
                if not root.solved and not self.tree.is_full():
                    self.simulate(self.ranking[turn % running])
            left -= each * running
            self.rank(root, running)
            running = max((running + 1) // 2, 2)
            rounds = max(rounds - 1, 1)
        self.limits.spend(root.visits)
        best: int = self.ranking[0]
        return best

    def keep_policy(self, root: Node, example: int, first_estimate: float) -> None:
        """A move that was not searched is taken to be worth a mix of the model's estimate and the searched values."""
        tree = self.tree
        weight = 0.0
        weighted = 0.0
        for index in range(root.tried):
            weight += tree.choice(root, index).prior + TINY
            weighted += (tree.choice(root, index).prior + TINY) * self.payoff(root, index)
        unsearched = (first_estimate + (root.visits - 1) * weighted / weight) / root.visits

        kept = min(root.count, KEPT_MOVES)
        policy = self.examples.policies[example * KEPT_MOVES :]
        whole = 0.0
        for index in range(kept):
            if index >= root.tried:
                tree.swap(root, index, index + self.random.below(root.count - index))
            choice = tree.choice(root, index)
            gain = self.payoff(root, index) - unsearched if index < root.tried else 0.0
            policy[index] = (choice.prior + TINY) * math.exp(min(self.value_weight * gain, 40.0))
            whole += policy[index]
            self.examples.descriptions[example * KEPT_MOVES + index] = self.evaluator.describe(
                self.position(), choice.move
            )
        for index in range(kept):
            policy[index] /= whole

    # The episode

    def begin(self) -> None:
        super().begin()
        self.resignation.begin(self.random)
        for seat in range(self.rules.worth_count):
            self.last_worths[seat] = 2 / self.rules.players - 1

    def without_choice(self, count: int) -> int:
        """Such a position has no value of its own, and takes the next step's return."""
        state = self.position()
        self.limits.spend(1)
        if self.ply >= self.opening:
            self.trajectory.add_worths(self.examples.keep_with_room_for_moves(state), self.last_worths, 1.0)
        if not self.rules.is_chance(state):
            return self.random_move(count)
        probabilities = self.simulator.probabilities
        self.rules.chances(state, self.moves, count, probabilities)
        outcome: int = self.moves[self.random.pick(probabilities, count)]
        return outcome

    def choose(self, count: int) -> int:
        state = self.position()
        if self.rules.is_chance(state) or count == 1 or self.ply < self.opening:
            return self.without_choice(count)
        root = self.tree.nodes[ROOT]
        self.simulator.plant(count)
        first_estimate = root.own_mean * self.rules.worth_sign(state.turn)
        candidates = min(count, self.candidates, max(self.simulations, 2))
        self.draw(root, candidates)
        best = self.halve(root, candidates)
        self.note_worths(root, best)

        example = self.examples.keep_with_room_for_moves(state)
        if example != NOT_KEPT:
            self.keep_policy(root, example, first_estimate)
        explores = self.happens(self.exploration)
        self.trajectory.add_worths(example, self.last_worths, 0.0 if explores else self.trace)
        if self.resignation.is_due(self.lead()):
            return NO_MOVE
        return self.tree.choice(root, self.random.below(count) if explores else best).move

    def finish(self, result: float) -> None:
        state = self.position()
        self.rules.write_worths(state, result, self.rules.can_move(state, self.moves), self.last_worths)
        self.simulator.take_results(self.last_worths)
        self.trajectory.label_worths(self.simulator.payoffs)

    def truncate(self) -> None:
        self.trajectory.label_worths(self.last_worths)
