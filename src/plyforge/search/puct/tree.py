"""The tree: its nodes and their choices, the proofs that it holds, and what is kept when the root moves on."""

from __future__ import annotations

import numpy as np

from plyforge.game.rules import Rules, State
from plyforge.jit import Floats, Int32s, Ints, Struct, Vector, Words, entry, f32, i16, i32, inline
from plyforge.jit.kinds import layout_of
from plyforge.jit.primitives import copy_record, exchange

ROOT = 0
NO_CHILD = 0  # the root is nobody's child
DROPPED = -1
MOST_ITEMS = (1 << 31) - 1


class Choice(Struct):
    """A move or an outcome. A node's choices lie side by side, after one whose `child` is that node itself."""

    move: int
    prior: f32
    child: i32


class Node(Struct):
    key: int
    mean: float  # of the payoffs of its visits, by the worth of its parent's mover
    own_mean: float  # by that of its own mover; with fewer than three players there is only one worth
    visits: i32
    waiting: i32  # the simulations that have passed through it, and are not yet backed up
    parent: i32
    first: i32
    count: i32  # of its choices; 0 until it is expanded
    tried: i32  # at a decision the choices that have a child come first
    plies: i32  # to the result
    turn: i16
    is_ordered: bool  # whether the likeliest of the untried choices comes next
    solved: bool
    has_floor: bool  # whether a move is solved, so that the mover is sure of its worths
    exact: bool  # a win may be proven while a greater one is still possible


class Tree(Struct):
    """A node lies after its parent. Whoever reads or changes the tree while threads are at work holds the lock."""

    rules: Rules
    nodes: Vector[Node]
    states: Words  # of each node that is expanded
    results: Floats  # the worths of each node that is solved or has a floor
    choices: Vector[Choice]
    nodes_used: int
    choices_used: int
    most_nodes: int
    most_choices: int
    new_numbers: Int32s
    lock_word: Ints
    is_shared: bool
    linear: bool
    result_bound: float

    def __init__(self, rules: Rules, nodes: int, choices: int, threads: int = 1) -> None:
        self.rules = rules
        self.most_nodes = min(nodes, MOST_ITEMS // 2)
        # The root's choices always fit, and each thread may finish its simulation once the tree is full.
        self.most_choices = min(choices + rules.max_moves + 1, MOST_ITEMS // 2)
        room = self.most_nodes + rules.max_moves + threads
        self.nodes = Vector(Node, room)
        self.states = rules.new_states(room + 1)
        self.results = np.zeros((room, rules.worth_count))
        self.new_numbers = np.zeros(room, np.int32)
        self.choices = Vector(Choice, self.most_choices + threads * (rules.max_moves + 1))
        self.lock_word = np.zeros(1, np.int64)
        self.is_shared = threads > 1
        self.linear = rules.facts.linear
        self.result_bound = rules.result_bound

    @classmethod
    def of_size(cls, rules: Rules, megabytes: float, threads: int) -> Tree:
        choices = rules.facts.typical_moves + 1
        node_bytes = layout_of(Node).size + rules.size + 8 * rules.worth_count + choices * layout_of(Choice).size
        nodes = max(int(megabytes * 2**20 / node_bytes), 64)
        return cls(rules, nodes, int(nodes * choices), threads)

    @inline
    def lock(self) -> None:
        while self.is_shared and exchange(self.lock_word, 1):
            pass

    @inline
    def unlock(self) -> None:
        if self.is_shared:
            exchange(self.lock_word, 0)

    @inline
    def is_full(self) -> bool:
        return self.nodes_used >= self.most_nodes or self.choices_used >= self.most_choices

    @inline
    def state(self, number: int) -> State:
        return self.rules.at(self.states, number)

    @inline
    def results_of(self, number: int) -> Floats:
        return self.results[number * self.rules.worth_count :]

    @inline
    def result_for(self, mover: Node, number: int) -> float:
        result: float = self.results_of(number)[self.rules.worth_index(mover.turn)] * self.rules.worth_sign(mover.turn)
        return result

    @inline
    def is_chance(self, node: Node) -> bool:
        return node.turn >= self.rules.players

    @inline
    def choice(self, node: Node, index: int) -> Choice:
        return self.choices[node.first + index]

    @entry
    def clear(self) -> None:
        self.nodes_used = 0
        self.choices_used = 0
        self.new_node(DROPPED)

    @inline
    def new_node(self, parent: int) -> int:
        node = self.nodes[self.nodes_used]
        node.parent = parent
        node.mean = node.own_mean = 0.0
        node.turn = 0
        node.visits = node.waiting = node.count = node.tried = 0
        node.solved = node.exact = node.has_floor = False
        self.nodes_used += 1
        return self.nodes_used - 1

    @inline
    def add_child(self, number: int, index: int) -> None:
        node = self.nodes[number]
        self.choice(node, index).child = self.new_node(number)
        node.tried += 1
        node.is_ordered = False

    @inline
    def add_choices(self, number: int, count: int) -> None:
        """Make room for a node's choices, which the caller fills in."""
        heading = self.choices[self.choices_used]
        heading.child = number
        heading.move = count
        node = self.nodes[number]
        node.first = self.choices_used + 1
        node.count = count
        node.tried = 0
        node.is_ordered = False
        self.choices_used += 1 + count

    @inline
    def swap(self, node: Node, one: int, other: int) -> None:
        """Two untried choices change places."""
        first = self.choice(node, one)
        second = self.choice(node, other)
        first.move, second.move = second.move, first.move
        first.prior, second.prior = second.prior, first.prior

    def order(self, node: Node) -> None:
        likeliest = node.tried
        highest = -1.0
        for index in range(node.tried, node.count):
            if self.choice(node, index).prior > highest:
                likeliest = index
                highest = self.choice(node, index).prior
        self.swap(node, node.tried, likeliest)
        node.is_ordered = True

    # Proofs

    @inline
    def is_win(self, result: float) -> bool:
        """Whether the player who can get this result need look no further. With chance, each point counts."""
        return result >= self.result_bound if self.linear else result > 0

    @inline
    def is_preferred(self, mover: Node, one: int, other: int) -> bool:
        """Of two solved children: the better result, then the quicker win or the slower loss."""
        result = self.result_for(mover, one)
        if result != self.result_for(mover, other):
            return result > self.result_for(mover, other)
        sooner = self.nodes[other].plies - self.nodes[one].plies
        return sooner > 0 if result > 0 else sooner < 0

    def settle(self, number: int) -> None:
        """See whether the node is solved, now that one of its children is."""
        node = self.nodes[number]
        results = self.results_of(number)
        is_chance = self.is_chance(node)
        best = NO_CHILD
        solved = 0
        exact = 0
        for index in range(node.count if is_chance else node.tried):
            choice = self.choice(node, index)
            if choice.child == NO_CHILD or not self.nodes[choice.child].solved:
                continue
            if best == NO_CHILD or self.is_preferred(node, choice.child, best):
                best = choice.child
            for seat in range(self.rules.worth_count):
                so_far = results[seat] if solved else 0.0
                expected = so_far + choice.prior * self.results_of(choice.child)[seat]
                results[seat] = expected if is_chance else self.results_of(best)[seat]
            solved += 1
            exact += self.nodes[choice.child].exact
        node.has_floor = not is_chance
        result = self.result_for(node, number)
        is_won = not is_chance and self.is_win(result)
        if is_won or solved == node.count:
            node.solved = True
            node.plies = self.nodes[best].plies + 1
            node.exact = exact == node.count or (is_won and result >= self.result_bound)

    # Keeping a part

    @entry
    def keep(self, root: int, least_visits: int) -> None:
        """Make a node the root, and close the gaps. Nodes with fewer visits lose their children, but for proofs."""
        numbers = self.new_numbers
        kept = 0
        for number in range(self.nodes_used):
            node = self.nodes[number]
            parent = numbers[node.parent] if number > root else DROPPED
            if number != root and (parent == DROPPED or self.nodes[parent].count == 0):
                numbers[number] = DROPPED
                continue
            if number != root and node.visits < least_visits and not node.solved:
                node.count = node.tried = 0
                node.has_floor = False
            node.parent = parent
            numbers[number] = kept
            if kept != number:
                copy_record(self.nodes[kept], node)
                self.rules.copy(self.state(number), self.state(kept))
                for seat in range(self.rules.worth_count):
                    self.results_of(kept)[seat] = self.results_of(number)[seat]
            kept += 1
        self.nodes_used = kept
        self.keep_choices()

    def keep_choices(self) -> None:
        numbers = self.new_numbers
        end = self.choices_used
        self.choices_used = 0
        heading = 0
        while heading < end:
            count = self.choices[heading].move
            owner = numbers[self.choices[heading].child]
            if owner != DROPPED and self.nodes[owner].count:
                self.nodes[owner].first = self.choices_used + 1
                for index in range(1 + count):
                    old = self.choices[heading + index]
                    new = self.choices[self.choices_used + index]
                    new.move = old.move
                    new.prior = old.prior
                    new.child = numbers[old.child] if old.child != NO_CHILD else NO_CHILD
                self.choices_used += 1 + count
            heading += 1 + count
