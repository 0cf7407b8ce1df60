"""The tree that every best-first search grows: nodes, their expansion, and the minimax values that it backs up.

Values are the root player's, on the scale of `scores`. Children lie side by side, after their parent. Every node
keeps its state, so a position is made once. A search keeps what else it knows in a note for each expanded node.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from plyforge.core.game import CHANCE
from plyforge.core.rules import Rules, State
from plyforge.evaluation import Evaluator, Model
from plyforge.jit import Floats, Ints, Struct, Vector, Words, i8, i16, i32, inline
from plyforge.jit.kinds import layout_of
from plyforge.jit.primitives import copy_record
from plyforge.search.deepening import ESTIMATED, DeepeningSearch
from plyforge.search.path import GOES_ON, MAX_PLY, PathSearch
from plyforge.search.scores import DECISIVE, INFINITY, PLY_ROOM, moved_away, result_score
from plyforge.search.selective.errors import Errors
from plyforge.search.selective.probes import prober_for

AT_LEAST, AT_MOST = 1, 2  # the value is a proven bound
SOLVED = AT_LEAST | AT_MOST
CLOSED = 4  # nothing at or below it is worth expanding
KEPT = 8
NOWHERE = -1
ALL = 1 << 30
FAR_LEADER = (1 << 15) - 1
MOST_ROLLS = 8  # chance nodes in a row that are looked past, if the evaluator cannot judge them
MOST_NODES = (1 << 31) - (1 << 24)


class Node(Struct):
    move: int
    value: float
    probability: float  # below a chance node
    parent: i32
    first: i32
    count: i32  # of the children that have been made
    moves: i32
    note: i32
    bucket: i16
    leader: i16  # the best child's place among them, or FAR_LEADER
    ply: i16
    depth: i16  # in decisions
    sign: i8  # 1 if the root's player moves, -1 if the other does, 0 at a chance node
    view: i8  # the same for the player whose side the evaluator takes
    flags: i8


class GrowingTree(PathSearch):
    evaluator: Evaluator
    errors: Errors
    nodes: Vector[Node]
    stored: Words  # the nodes' states
    capacity: int
    used: int
    notes_used: int
    full: bool
    trail: Ints  # by ply, up to `placed`: the nodes whose states lie on the path
    placed: int
    probabilities: Floats
    side: int
    max_depth: int
    deepest: int
    linear: bool
    bound: float  # on the size of an estimate
    greatest: float  # the largest result; if that is unknown, one beyond all
    sure: float  # no result betters a score of this size
    tempo: float  # added to every estimate, for its mover
    replies: bool  # whether expanding a chance node also expands its outcomes
    rolls: int
    prober: DeepeningSearch
    probe: Callable[[DeepeningSearch, int, int, int], float]
    probe_depth: int  # -1 for static values

    def __init__(
        self, rules: Rules, model: Model, megabytes: float, note_bytes: int, quiescence: bool, probe: int, replies: bool
    ) -> None:
        super().__init__(rules)
        facts, self.model, self.evaluator = rules.facts, model, model.evaluator()
        node_bytes = layout_of(Node).size + rules.size + note_bytes / 2  # at most half of the nodes may be expanded
        self.capacity = min(int(megabytes * 2**20 / node_bytes), MOST_NODES)
        self.nodes = Vector(Node, self.capacity + rules.max_moves + 1)  # the root's children always fit
        self.stored = rules.new_states(len(self.nodes))
        self.trail, self.probabilities = np.zeros(MAX_PLY + 2, np.int64), np.zeros(rules.max_moves)
        self.linear, self.replies = facts.linear, replies
        self.bound = facts.max_result if self.linear else DECISIVE / 2
        self.greatest = rules.result_bound
        bounded = self.greatest < INFINITY
        self.sure = result_score(self.greatest, PLY_ROOM - 1) if bounded and not self.linear else INFINITY
        self.probe_depth = probe if probe or (quiescence and rules.has_quiescence) else -1
        if self.probe_depth >= 0:
            self.prober = prober_for(self, model, probe, quiescence)
            self.probe = vars(type(self.prober))["probe_leaf"].routine(type(self.prober))

    # What a search may change.

    @inline
    def start_note(self, node: Node) -> None:
        """A leaf is about to get its first child. Its moves are in place, and its value is still static."""

    @inline
    def revise(self, node: Node) -> bool:
        """Update an expanded node's note, after its value. False if its parent's note cannot be affected."""
        return False

    # Reading

    @inline
    def stored_state(self, index: int) -> State:
        return self.rules.at(self.stored, index)

    @inline
    def expected(self, leaf: Node) -> float:
        """The mean of the value that a leaf will have once it is expanded."""
        return leaf.value + leaf.view * self.errors.buckets[leaf.bucket].mean

    @inline
    def best_child(self, node: Node, without: int) -> int:
        """For its mover, or the likeliest outcome; the first of equals."""
        if without == NOWHERE and node.sign and node.leader != FAR_LEADER:
            return node.first + node.leader
        best, highest = NOWHERE, -INFINITY
        for index in range(node.first, node.first + node.count):
            child = self.nodes[index]
            merit = node.sign * child.value if node.sign else child.probability
            if merit > highest and index != without:
                best, highest = index, merit
        return best

    # Growing

    def plant(self, moves: int) -> bool:
        """Start a tree from the position at ply 0 and so many of `moves`. If cut short, it keeps what it made."""
        root, state = self.nodes[0], self.state(0)
        self.side, self.used, self.notes_used, self.placed, self.deepest = state.turn, 1, 0, 0, 0
        self.trail[0], self.full, self.rolls = 0, False, 0
        root.parent, root.count, root.ply, root.depth, root.sign, root.view, root.flags = NOWHERE, 0, 0, 0, 1, 1, 0
        self.rules.copy(state, self.stored_state(0))
        self.reserve(root, moves)
        self.share_history()
        while root.count < moves and self.make_child(0, root.first + root.count):
            root.count += 1
        if root.count:
            self.settle(root)
            self.revise(root)
        return root.count == moves

    @inline
    def share_history(self) -> None:
        if self.probe_depth >= 0:
            self.prober.earlier, self.prober.plies_allowed = self.earlier, self.plies_allowed

    def reserve(self, node: Node, moves: int) -> None:
        """Give a leaf a note, and a place for each of `moves` that can happen."""
        if node.sign == 0:
            self.rules.chances(self.state(node.ply), self.moves, moves, self.probabilities)
        node.first, node.note = self.used, self.notes_used
        for index in range(moves):
            if node.sign or self.probabilities[index] > 0:
                child = self.nodes[self.used]
                child.move, child.probability, child.flags = self.moves[index], self.probabilities[index], 0
                self.used += 1
        node.moves, self.notes_used = self.used - node.first, self.notes_used + 1
        self.start_note(node)

    def make_child(self, parent: int, index: int) -> bool:
        """Make and judge a reserved node. False if the budget or the memory runs out."""
        if self.limits.stopped:
            return False
        self.limits.spend(1)
        rules, above, node = self.rules, self.nodes[parent], self.nodes[index]
        ply, state = above.ply + 1, self.state(above.ply + 1)
        rules.make(self.state(above.ply), node.move, state)
        rules.copy(state, self.stored_state(index))
        if rules.repetitions or self.probe_depth >= 0:
            self.keys[ply] = rules.key(state)
        viewer = rules.viewer(state) if state.turn == CHANCE else state.turn
        node.parent, node.count, node.ply, node.depth = parent, 0, ply, above.depth + (above.sign != 0)
        node.view = 1 if viewer == self.side else -1
        node.sign = 0 if state.turn == CHANCE else node.view
        node.moves, node.bucket = rules.count(state, self.moves), 0
        self.deepest = max(self.deepest, node.depth)

        result = self.ending(ply, node.moves > 0)
        if result != GOES_ON:
            own = -result if self.side else result
            node.value, node.flags = own if self.linear else result_score(own, ply), SOLVED | CLOSED
            return True
        node.flags = CLOSED if node.depth >= self.max_depth or ply >= MAX_PLY else 0
        if node.sign == 0 and not self.linear:  # scores without chance cannot be averaged, so its value is unknown
            self.met_chance = True
            node.sign = node.view
            node.value = 0.0
            node.flags = CLOSED
            return True
        if node.sign == 0 and not self.evaluator.at_chance:
            return self.look_past(index)
        if self.probe_depth >= 0 and ply < MAX_PLY:
            value = self.probe(self.prober, ply, viewer, self.probe_depth)
            if self.limits.stopped:
                return False
            proven = not self.prober.doubts & ESTIMATED or abs(value) >= self.sure
            if proven or abs(value) >= DECISIVE:
                node.value, node.flags = node.view * value, CLOSED | (SOLVED if proven else 0)
                return True
        else:
            value = min(max(self.evaluator.value(state), -self.bound), self.bound)
        node.value, node.bucket = node.view * (value + self.tempo), self.errors.bucket(state, node.moves, value)
        return True

    def look_past(self, index: int) -> bool:
        """Give a chance node its outcomes at once, since the evaluator has no opinion of it."""
        node = self.nodes[index]
        if node.ply >= MAX_PLY or self.rolls >= MOST_ROLLS:
            node.value, node.flags = 0.0, CLOSED
            return True
        self.rolls += 1
        done = self.add_children(index, ALL)
        self.rolls -= 1
        return done

    def add_children(self, index: int, wanted: int) -> bool:
        """To the node at the end of the path. If that cannot be finished, the tree stays as it was."""
        node = self.nodes[index]
        used, notes_used, had = self.used, self.notes_used, node.count
        if had == 0:
            if self.used + node.moves > self.capacity or 2 * self.notes_used >= self.capacity:
                self.full = True
                return False
            self.reserve(node, self.rules.moves(self.state(node.ply), self.moves))
        last = min(had + wanted, node.moves)
        for child in range(node.first + had, node.first + last):
            done = self.make_child(index, child)
            if done and node.sign == 0 and self.replies and self.evaluator.at_chance:
                outcome = self.nodes[child]
                done = outcome.sign == 0 or outcome.flags & CLOSED != 0 or self.add_children(child, ALL)
            if not done:
                self.used, self.notes_used = used, notes_used
                return False
        node.count = last
        self.settle(node)
        self.revise(node)
        return True

    def expand(self, index: int, wanted: int) -> bool:
        """Give a node up to so many more children, and back up the news."""
        self.walk_to(index)
        node = self.nodes[index]
        value, flags = node.value, node.flags
        if not self.add_children(index, wanted):
            return False
        matters = True
        while node.parent != NOWHERE:
            changed = node.value != value or node.flags != flags
            if not (changed or matters):
                break
            node = self.nodes[node.parent]
            value, flags = node.value, node.flags
            if changed:
                self.settle(node)
            matters = self.revise(node)
        return True

    @inline
    def walk_to(self, index: int) -> None:
        """Lay a node's state on the path; and its ancestors' too, if a repetition could end the game."""
        node = self.nodes[index]
        placed, self.placed = self.placed, node.ply
        while node.ply > placed or self.trail[node.ply] != index:
            self.trail[node.ply] = index
            self.rules.copy(self.stored_state(index), self.state(node.ply))
            if not self.rules.repetitions:
                self.placed = 0
                break
            self.keys[node.ply] = self.rules.key(self.state(node.ply))
            index = node.parent
            node = self.nodes[index]

    def settle(self, node: Node) -> None:
        """Back up the children's values, and what is proven of them."""
        sign, shared = node.sign, SOLVED | CLOSED if node.count == node.moves else 0
        best, leader, of_best, average = -INFINITY, 0, 0, 0.0
        for index in range(node.first, node.first + node.count):
            child = self.nodes[index]
            shared &= child.flags
            average += child.probability * child.value
            value = sign * child.value
            of_best = child.flags if value > best else of_best | child.flags if value == best else of_best
            best, leader = max(best, value), index if value > best else leader
        node.value, node.leader = sign * best if sign else average, min(leader - node.first, FAR_LEADER)
        flags = shared | of_best & (AT_LEAST if sign > 0 else AT_MOST if sign < 0 else 0)
        decided = abs(best) >= self.sure and (best > 0 or node.count == node.moves)
        node.flags = SOLVED | CLOSED if decided or flags & SOLVED == SOLVED else flags

    # Moving on

    def keep_only(self, plies: int) -> bool:
        """Make the node after the first so many of `moves` the root, and slide its subtree to the front."""
        top = 0
        for step in range(plies):
            node, top = self.nodes[top], NOWHERE
            for index in range(node.first, node.first + node.count):
                top = index if self.nodes[index].move == self.moves[step] else top
            if top == NOWHERE or self.nodes[top].count == 0:
                return False
        end, depth = self.used, self.nodes[top].depth
        self.used, self.notes_used, self.placed, self.deepest, self.full = 0, 0, 0, 0, False
        self.nodes[top].flags |= KEPT
        self.nodes[top].parent = NOWHERE
        for index in range(top, end):
            if self.nodes[index].flags & KEPT:
                self.move_forward(index, plies, depth)
        self.share_history()
        return True

    @inline
    def move_forward(self, index: int, plies: int, depth: int) -> None:
        node = self.nodes[self.used]
        copy_record(node, self.nodes[index])
        self.rules.copy(self.stored_state(index), self.stored_state(self.used))
        node.flags, node.ply, node.depth = node.flags & ~KEPT, node.ply - plies, node.depth - depth
        node.value, self.deepest = moved_away(node.value, -plies), max(self.deepest, node.depth)
        if node.parent != NOWHERE and self.nodes[node.parent].first == index:
            self.nodes[node.parent].first = self.used
        if node.count:
            for child in range(node.first, node.first + node.count):
                self.nodes[child].parent = self.used
                self.nodes[child].flags |= KEPT
            node.note, self.notes_used = self.notes_used, self.notes_used + 1
            self.start_note(node)
        self.used += 1
