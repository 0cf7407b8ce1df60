"""One thread's simulations: down the tree to a leaf, which is valued by the model, and back up."""

from __future__ import annotations

import math

import numpy as np

from plyforge.evaluation import Evaluator
from plyforge.game.rules import Rules, State
from plyforge.jit import Float32s, Floats, Ints, Struct, aligned_zeros, entry, inline
from plyforge.jit.limits import Limits
from plyforge.jit.primitives import lanes, maximum, store
from plyforge.jit.random_numbers import Random
from plyforge.search.path import GOES_ON, MAX_PLY, Path
from plyforge.search.puct.tree import NO_CHILD, ROOT, Node, Tree
from plyforge.search.targets import TargetScale

EXPLORATION = 1.5
UNTRIED_PENALTY = 0.2  # an untried move counts as so much worse than its parent's mean
LONGEST_LUCK = 16  # chance nodes in a row that are played through to reach a position that the model can judge
DEEPEST = MAX_PLY - LONGEST_LUCK
LEAST_SPREAD = 1e-6
ANY = -1

LANES = 8
LEAST_LOGIT = -40.0
SQUARINGS = 8


@inline
def to_weights(logits: Float32s, count: int) -> float:
    """Replace each logit by about its exponential, the greatest being 1, and return their sum."""
    highest = -math.inf
    for index in range(count):
        highest = max(highest, logits[index])
    # (1 + x / n) ** n is within a few percent where a move has any chance, and far quicker than `exp`.
    for first in range(0, count, LANES):
        weights = maximum(lanes(logits[first:], LANES) - highest, LEAST_LOGIT) * 2.0**-SQUARINGS + 1.0
        for _ in range(SQUARINGS):
            weights *= weights
        store(logits[first:], weights)
    weight = 0.0
    for index in range(count):
        weight += logits[index]
    return weight


class Simulator(Struct):
    """Payoffs are worths, as in `Rules.write_worths`, from -1 to 1. The root's position is that of `path`."""

    rules: Rules
    tree: Tree
    evaluator: Evaluator
    scale: TargetScale
    limits: Limits
    random: Random
    path: Path
    slope: float  # turns the evaluator's value into the units that `scale` takes
    exploration: float
    spread: float  # how far apart payoffs lie, beside those of a game that is just won or lost
    lowest: float  # of the payoffs so far, which tell that for one player
    highest: float
    deepest_allowed: int
    deepest: int

    trail: Ints  # by ply, the nodes of the simulation in hand
    payoffs: Floats  # of that simulation
    moves: Ints
    weights: Float32s  # of those moves, in proportion to their priors
    weight: float  # their sum
    probabilities: Floats

    def __init__(self, tree: Tree, evaluator: Evaluator, exploration: float = EXPLORATION) -> None:
        rules = tree.rules
        super().__init__(rules=rules, tree=tree, evaluator=evaluator, scale=TargetScale(rules), slope=1.0)
        self.limits = Limits(rules.program)
        self.random = Random(0)
        self.path = Path(rules)
        # Where a rare result is far greater than most, payoffs lie close together.
        self.spread = rules.facts.typical_result / rules.facts.max_result if rules.facts.has_chance else 1.0
        if rules.players != 2:
            self.spread = 1.0
        self.exploration = exploration
        self.payoffs = np.zeros(rules.worth_count)
        self.deepest_allowed = DEEPEST
        self.trail = np.zeros(MAX_PLY + 2, np.int64)
        self.moves = np.zeros(2 * rules.max_moves, np.int64)
        self.weights = aligned_zeros(rules.max_moves + LANES, np.float32)
        self.probabilities = np.zeros(rules.max_moves)

    @inline
    def payoff_for(self, mover: Node, child: int) -> float:
        tree = self.tree
        if tree.nodes[child].solved:
            return self.scale.of_result(tree.result_for(mover, child))
        return tree.nodes[child].mean * self.rules.worth_sign(mover.turn)

    @inline
    def take_results(self, results: Floats) -> None:
        for seat in range(self.rules.worth_count):
            self.payoffs[seat] = self.scale.of_result(results[seat])

    # Selection

    @inline
    def select(self, node: Node) -> int:
        """The unsolved choice with the highest value plus bonus, or at a chance node a random outcome."""
        tree = self.tree
        if tree.is_chance(node):
            return self.outcome(node)
        sign = self.rules.worth_sign(node.turn)
        bonus = self.exploration * self.spread * math.sqrt(node.visits + node.waiting)
        best = 0
        highest = -math.inf
        if node.tried < node.count:
            if not node.is_ordered:
                tree.order(node)
            best = node.tried
            highest = sign * node.own_mean - UNTRIED_PENALTY * self.spread + bonus * tree.choice(node, best).prior
        for index in range(node.tried):
            choice = tree.choice(node, index)
            child = tree.nodes[choice.child]
            value = sign * child.mean
            if child.solved:
                continue
            if child.waiting:  # another thread is there, and is taken to lose
                value -= (
                    (1 + value if self.rules.players > 1 else self.spread)
                    * child.waiting
                    / (child.visits + child.waiting)
                )
            value += bonus * choice.prior / (1 + child.visits + child.waiting)
            if value > highest:
                best = index
                highest = value
        return best

    def outcome(self, node: Node) -> int:
        left = self.random.uniform()
        for index in range(node.count):
            left -= self.tree.choice(node, index).prior
            if left < 0:
                return index
        return node.count - 1

    # Expansion

    def estimate(self, state: State) -> None:
        self.evaluator.write_worths(state, self.payoffs)
        for seat in range(self.rules.worth_count):
            self.payoffs[seat] = self.scale.of_score(self.payoffs[seat] * self.slope)

    def past_the_dice(self, ply: int) -> None:
        """The payoffs of a chance node that the model cannot judge are those of one random way on from it."""
        rules = self.rules
        moves = self.moves[rules.max_moves :]
        for later in range(ply, ply + LONGEST_LUCK):
            state = self.path.state(later)
            count = rules.moves(state, moves)
            rules.chances(state, moves, count, self.probabilities)
            state = self.path.make(later, moves[self.random.pick(self.probabilities, count)])
            can_move = rules.can_move(state, moves)
            result = self.path.ending(later + 1, can_move)
            if result != GOES_ON:
                rules.write_worths(state, result, can_move, self.payoffs)
                self.take_results(self.payoffs)
                return
            if not rules.is_chance(state):
                self.estimate(state)
                return
        for seat in range(rules.worth_count):
            self.payoffs[seat] = 0.0

    def judge(self, ply: int, count: int) -> None:
        """Write the payoffs of an unfinished position, and weigh its moves, which are in `moves`."""
        state = self.path.state(ply)
        evaluator = self.evaluator
        self.weight = 1.0
        if self.rules.is_chance(state):
            self.rules.chances(state, self.moves, count, self.probabilities)
            for index in range(count):
                self.weights[index] = self.probabilities[index]
            if evaluator.at_chance:
                self.estimate(state)
            else:
                self.past_the_dice(ply)
            return
        self.estimate(state)
        if evaluator.has_policy and count > 1:
            evaluator.write_logits(evaluator, state, self.moves, count, self.weights)
            self.weight = to_weights(self.weights, count)
        else:
            for index in range(count):  # a little noise, so that the first moves are not always tried first
                self.weights[index] = (0.999 + 0.002 * self.random.uniform()) / count

    @inline
    def expand(self, number: int, ply: int, count: int) -> None:
        tree = self.tree
        node = tree.nodes[number]
        node.key = self.path.keys[ply]
        node.turn = self.path.state(ply).turn
        self.rules.copy(self.path.state(ply), tree.state(number))
        tree.add_choices(number, count)
        share = 1 / self.weight
        for index in range(count):
            choice = tree.choice(node, index)
            choice.move = self.moves[index]
            choice.prior = self.weights[index] * share
            choice.child = NO_CHILD

    @entry
    def plant(self, count: int) -> None:
        """Begin a new tree, whose root has the first `count` of `moves`."""
        self.tree.clear()
        root = self.tree.nodes[ROOT]
        self.judge(0, count)
        self.expand(ROOT, 0, count)
        root.own_mean = self.payoffs[self.rules.worth_index(root.turn)]
        root.visits = 1
        self.lowest = self.highest = self.payoffs[0]

    # A simulation

    def simulate(self, first_choice: int) -> None:
        """The first choice may be given, and otherwise is ANY. The caller holds the lock."""
        tree = self.tree
        path = self.path

        # 1. Go down to a node that is new or solved.
        number = ROOT
        node = tree.nodes[ROOT]
        node.waiting += 1
        ply = 0
        while True:
            index = first_choice if ply == 0 and first_choice != ANY else self.select(node)
            choice = tree.choice(node, index)
            if choice.child == NO_CHILD:
                tree.add_child(number, index)
            number = choice.child
            node = tree.nodes[number]
            node.waiting += 1
            ply += 1
            self.trail[ply] = number
            if node.solved or node.count == 0 or ply >= self.deepest_allowed:
                break
            path.keys[ply] = node.key
            self.rules.copy(tree.state(number), path.state(ply))
        self.deepest = max(self.deepest, ply)
        if node.solved or node.count:
            if not node.solved:  # it lies at the deepest ply that is allowed
                self.rules.copy(tree.state(number), path.state(ply))
                self.judge(ply, self.rules.moves(path.state(ply), self.moves))
            self.back_up(ply, False)
            return

        # 2. Judge it. That is most of the work, and other threads may use the tree meanwhile.
        move = choice.move
        tree.unlock()
        count = self.rules.moves(path.make(ply - 1, move), self.moves)
        result = path.ending(ply, count > 0)
        if result == GOES_ON:
            self.judge(ply, count)
        tree.lock()

        # 3. Add what was found, unless another thread has been quicker.
        if result != GOES_ON:
            node.solved = node.exact = True
            self.rules.write_worths(path.state(ply), result, count > 0, tree.results_of(number))
            node.plies = 0
        elif node.count == 0:
            self.expand(number, ply, count)
        self.back_up(ply, result != GOES_ON)

    @inline
    def back_up(self, leaf_ply: int, is_newly_solved: bool) -> None:
        tree = self.tree
        rules = self.rules
        for ply in range(leaf_ply, -1, -1):
            number = self.trail[ply]
            node = tree.nodes[number]
            if is_newly_solved and ply < leaf_ply:
                tree.settle(number)
                is_newly_solved = node.solved
            if node.solved or (ply < leaf_ply and node.has_floor and self.prefers_floor(number, self.trail[ply + 1])):
                self.take_results(tree.results_of(number))
            node.waiting -= 1
            node.visits += 1
            share = 1 / node.visits
            chooser = tree.nodes[self.trail[max(ply - 1, 0)]]
            node.mean += (self.payoffs[rules.worth_index(chooser.turn)] - node.mean) * share
            node.own_mean += (self.payoffs[rules.worth_index(node.turn)] - node.own_mean) * share
        if rules.players == 1:
            self.lowest = min(self.lowest, self.payoffs[0])
            self.highest = max(self.highest, self.payoffs[0])
            self.spread = max((self.highest - self.lowest) / 2, LEAST_SPREAD)

    @inline
    def prefers_floor(self, number: int, searched: int) -> bool:
        """Whether the mover's best proven result is better than the move that was searched looks."""
        node = self.tree.nodes[number]
        return self.scale.of_result(self.tree.result_for(node, number)) > self.payoff_for(node, searched)

    def least_known(self) -> int:
        """The root's choice that has had the fewest visits and is not solved, or ANY if all are solved."""
        tree = self.tree
        root = tree.nodes[ROOT]
        if root.tried < root.count:
            return root.tried
        best = ANY
        fewest = 1 << 40
        for index in range(root.count):
            child = tree.nodes[tree.choice(root, index).child]
            if not child.solved and child.visits + child.waiting < fewest:
                best = index
                fewest = child.visits + child.waiting
        return best

    @entry
    def run(self, values_all: bool) -> None:
        """Simulate until a limit is reached, the root is solved or the tree is full.

        If every move is to have a value, each is tried first, and then half of the simulations are spread evenly.
        """
        tree = self.tree
        root = tree.nodes[ROOT]
        while True:
            tree.lock()
            first_choice = ANY
            if values_all and (root.solved or root.tried < root.count or root.visits % 2):
                first_choice = self.least_known()
            is_done = tree.is_full() or (root.solved and first_choice == ANY)
            if not is_done:
                self.simulate(first_choice)
            tree.unlock()
            if is_done or self.limits.spend(1):
                return
