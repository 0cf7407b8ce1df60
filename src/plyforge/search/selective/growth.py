"""The tree that every best-first search grows: its expansion, and the minimax values that it backs up.

Values are the root player's, on the scale of `scores`. Every node keeps its state, so a position is made once.
Each method that changes the tree takes the `keeper` of the notes, and tells it of the change.
"""

from __future__ import annotations

import numpy as np

from plyforge.evaluation import Evaluator, Model
from plyforge.game.rules import Rules, State
from plyforge.game.turns import CHANCE
from plyforge.jit import Floats, Ints, Struct, Vector, Words, inline
from plyforge.jit.kinds import layout_of
from plyforge.jit.limits import Limits
from plyforge.jit.primitives import copy_record
from plyforge.search.path import GOES_ON, MAX_PLY, Path
from plyforge.search.scores import DECISIVE, INFINITY, PLY_ROOM, largest_estimate, moved_away, result_score
from plyforge.search.selective.errors import Errors
from plyforge.search.selective.nodes import (
    AT_LEAST,
    AT_MOST,
    CLOSED,
    FAR_LEADER,
    KEPT,
    NOWHERE,
    SOLVED,
    Node,
    NoteKeeper,
)
from plyforge.search.selective.probes import Prober

ALL = 1 << 30  # children
MOST_ROLLS = 8  # chance nodes in a row that are looked past, if the evaluator cannot judge them
MOST_NODES = (1 << 31) - (1 << 24)


class GrowingTree(Struct):
    rules: Rules
    evaluator: Evaluator
    errors: Errors
    limits: Limits
    path: Path
    moves: Ints
    probabilities: Floats

    nodes: Vector[Node]
    stored: Words  # the nodes' states
    capacity: int
    used: int
    notes_used: int
    full: bool
    deepest: int
    side: int  # the root's player
    trail: Ints  # by ply, up to `placed`: the nodes whose states lie on the path
    placed: int
    rolls: int  # chance nodes that are being looked past

    max_depth: int
    linear: bool  # results count as they are, as they must where chance averages them
    largest_estimate: float
    unbeatable: float  # no result betters a score of this size
    tempo: float  # added to every estimate, for its mover
    replies: bool  # whether expanding a chance node also expands its outcomes
    probes: bool  # whether leaves are valued by the prober, and not by the evaluator alone
    prober: Prober

    def __init__(
        self, rules: Rules, model: Model, megabytes: float, note_bytes: int, quiescence: bool, probe: int, replies: bool
    ) -> None:
        self.rules = rules
        self.evaluator = model.evaluator()
        self.limits = Limits(rules.program)
        self.path = Path(rules)
        self.moves = np.zeros(rules.max_moves + MAX_PLY, np.int64)
        self.probabilities = np.zeros(rules.max_moves)

        node_bytes = layout_of(Node).size + rules.size + note_bytes / 2  # at most half of the nodes may be expanded
        self.capacity = min(int(megabytes * 2**20 / node_bytes), MOST_NODES)
        self.nodes = Vector(Node, self.capacity + rules.max_moves + 1)  # the root's children always fit
        self.stored = rules.new_states(len(self.nodes))
        self.trail = np.zeros(MAX_PLY + 2, np.int64)

        self.max_depth = MAX_PLY
        self.linear = rules.facts.linear
        self.largest_estimate = largest_estimate(rules)
        bounded = rules.result_bound < INFINITY and not self.linear
        self.unbeatable = result_score(rules.result_bound, PLY_ROOM - 1) if bounded else INFINITY
        self.replies = replies
        self.probes = probe > 0 or (quiescence and rules.has_quiescence)
        if self.probes:
            self.prober = Prober(rules, model, self.path, self.limits, probe, quiescence)

    # Reading

    @inline
    def stored_state(self, index: int) -> State:
        return self.rules.at(self.stored, index)

    @inline
    def estimate(self, state: State) -> float:
        return min(max(self.evaluator.value(state), -self.largest_estimate), self.largest_estimate)

    @inline
    def expected(self, leaf: Node) -> float:
        """The mean of the value that a leaf will have once it is expanded."""
        return leaf.value + leaf.view * self.errors.buckets[leaf.bucket].mean

    @inline
    def best_child(self, node: Node, without: int) -> int:
        """The best child for its mover, or the likeliest outcome, but not `without`. Of equals it is the first."""
        if without == NOWHERE and node.sign and node.leader != FAR_LEADER:
            return node.first + node.leader
        best = NOWHERE
        highest = -INFINITY
        for index in range(node.first, node.first + node.count):
            child = self.nodes[index]
            merit = node.sign * child.value if node.sign else child.probability
            if merit > highest and index != without:
                best = index
                highest = merit
        return best

    def principal_leaf(self) -> int:
        """The first unfinished node on the expected line, unless that line ends in a closed one."""
        index = 0
        node = self.nodes[0]
        while node.count == node.moves and not node.flags & CLOSED:
            index = self.best_child(node, NOWHERE)
            node = self.nodes[index]
        return NOWHERE if node.flags & CLOSED else index

    # Growing

    def plant(self, keeper: NoteKeeper, moves: int) -> bool:
        """Start a tree from the path's root and so many of `moves`. If it is cut short, it keeps what it has made."""
        self.empty()
        self.side = self.path.state(0).turn
        self.rules.copy(self.path.state(0), self.stored_state(0))
        self.used = 1
        root = self.nodes[0]
        root.parent = NOWHERE
        root.count = root.ply = root.depth = root.flags = 0
        root.sign = root.view = 1
        self.reserve(keeper, root, moves)
        while root.count < moves and self.make_child(keeper, 0, root.first + root.count):
            root.count += 1
        if root.count:
            self.back_up(keeper, root)
            keeper.revise(root)
        return root.count == moves

    @inline
    def empty(self) -> None:
        self.used = self.notes_used = self.deepest = self.placed = self.rolls = 0
        self.trail[0] = 0
        self.full = False

    def expand(self, keeper: NoteKeeper, index: int, wanted: int) -> bool:
        """Give a node up to so many more children. Return False if the budget or the memory runs out."""
        # 1. Add the children.
        self.walk_to(index)
        node = self.nodes[index]
        old_value = node.value
        old_flags = node.flags
        if not self.add_children(keeper, index, wanted):
            return False

        # 2. Back up the news, for as far as it changes a value or a note.
        note_changed = True
        while node.parent != NOWHERE:
            changed = node.value != old_value or node.flags != old_flags
            if not (changed or note_changed):
                break
            node = self.nodes[node.parent]
            old_value = node.value
            old_flags = node.flags
            if changed:
                self.back_up(keeper, node)
            note_changed = keeper.revise(node)
        return True

    @inline
    def walk_to(self, index: int) -> None:
        """Lay a node's state on the path, and its ancestors' too if a repetition could end the game."""
        path = self.path
        node = self.nodes[index]
        placed = self.placed
        self.placed = node.ply
        while node.ply > placed or self.trail[node.ply] != index:
            self.trail[node.ply] = index
            self.rules.copy(self.stored_state(index), path.state(node.ply))
            if not self.rules.repetitions:
                self.placed = 0
                break
            path.keys[node.ply] = self.rules.key(path.state(node.ply))
            index = node.parent
            node = self.nodes[index]

    def add_children(self, keeper: NoteKeeper, index: int, wanted: int) -> bool:
        """Add them to the node at the end of the path. If that cannot be finished, the tree stays as it was."""
        node = self.nodes[index]
        used_before = self.used
        notes_before = self.notes_used
        had = node.count
        if had == 0:
            if self.used + node.moves > self.capacity or 2 * self.notes_used >= self.capacity:
                self.full = True
                return False
            self.reserve(keeper, node, self.rules.moves(self.path.state(node.ply), self.moves))
        last = min(had + wanted, node.moves)
        for child in range(node.first + had, node.first + last):
            done = self.make_child(keeper, index, child)
            if done and node.sign == 0 and self.replies and self.evaluator.at_chance:
                outcome = self.nodes[child]
                done = outcome.sign == 0 or outcome.flags & CLOSED != 0 or self.add_children(keeper, child, ALL)
            if not done:
                self.used = used_before
                self.notes_used = notes_before
                return False
        node.count = last
        self.back_up(keeper, node)
        keeper.revise(node)
        return True

    def reserve(self, keeper: NoteKeeper, node: Node, moves: int) -> None:
        """Give a leaf a note, and a place for each of `moves` that can happen."""
        if node.sign == 0:
            self.rules.chances(self.path.state(node.ply), self.moves, moves, self.probabilities)
        node.first = self.used
        for index in range(moves):
            if node.sign or self.probabilities[index] > 0:
                child = self.nodes[self.used]
                child.move = self.moves[index]
                child.probability = self.probabilities[index]
                child.flags = 0
                self.used += 1
        node.moves = self.used - node.first
        node.note = self.notes_used
        self.notes_used += 1
        keeper.start_note(node)

    def make_child(self, keeper: NoteKeeper, parent: int, index: int) -> bool:
        """Make and judge a reserved node. Return False if the budget or the memory runs out."""
        if self.limits.stopped:
            return False
        self.limits.spend(1)

        # 1. Make the position.
        rules = self.rules
        path = self.path
        above = self.nodes[parent]
        node = self.nodes[index]
        ply = above.ply + 1
        state = path.state(ply)
        rules.make(path.state(above.ply), node.move, state)
        rules.copy(state, self.stored_state(index))
        if rules.repetitions or self.probes:
            path.keys[ply] = rules.key(state)
        viewer = rules.viewer(state) if state.turn == CHANCE else state.turn
        node.parent = parent
        node.count = 0
        node.ply = ply
        node.depth = above.depth + (above.sign != 0)
        node.view = 1 if viewer == self.side else -1
        node.sign = 0 if state.turn == CHANCE else node.view
        node.moves = rules.count(state, self.moves)
        node.bucket = 0
        self.deepest = max(self.deepest, node.depth)

        # 2. A finished game has its result.
        result = path.ending(ply, node.moves > 0)
        if result != GOES_ON:
            own = -result if self.side else result
            node.value = own if self.linear else result_score(own, ply)
            node.flags = SOLVED | CLOSED
            return True
        node.flags = CLOSED if node.depth >= self.max_depth or ply >= MAX_PLY else 0

        # 3. A chance node may have no estimate. If none was expected, scores cannot be averaged: it stays unknown.
        if node.sign == 0 and not self.linear:
            path.met_chance = True
            node.sign = node.view
            node.value = 0.0
            node.flags = CLOSED
            return True
        if node.sign == 0 and not self.evaluator.at_chance:
            return self.look_past(keeper, index)

        # 4. Any other is estimated, unless a probe settles it.
        if self.probes and ply < MAX_PLY:
            value = self.prober.value(ply, viewer)
            if self.limits.stopped:
                return False
            proven = self.prober.was_proven() or abs(value) >= self.unbeatable
            if proven or abs(value) >= DECISIVE:
                node.value = node.view * value
                node.flags = CLOSED | (SOLVED if proven else 0)
                return True
        else:
            value = self.estimate(state)
        node.value = node.view * (value + self.tempo)
        node.bucket = self.errors.bucket(state, node.moves, value)
        return True

    def look_past(self, keeper: NoteKeeper, index: int) -> bool:
        """Give a chance node its outcomes at once, since the evaluator has no opinion of it."""
        node = self.nodes[index]
        if node.ply >= MAX_PLY or self.rolls >= MOST_ROLLS:
            node.value = 0.0
            node.flags = CLOSED
            return True
        self.rolls += 1
        done = self.add_children(keeper, index, ALL)
        self.rolls -= 1
        return done

    def back_up(self, keeper: NoteKeeper, node: Node) -> None:
        """Work out a node's value from its children's, and what is proven of it."""
        sign = node.sign
        is_whole = node.count == node.moves
        flags_of_all = SOLVED | CLOSED if is_whole else 0
        flags_of_best = 0
        best = -INFINITY
        leader = 0
        average = 0.0
        for index in range(node.first, node.first + node.count):
            child = self.nodes[index]
            flags_of_all &= child.flags
            average += child.probability * child.value
            value = sign * child.value
            flags_of_tie = flags_of_best | child.flags if value == best else flags_of_best
            flags_of_best = child.flags if value > best else flags_of_tie
            leader = index if value > best else leader
            best = max(best, value)
        node.value = sign * best if sign else average
        node.leader = min(leader - node.first, FAR_LEADER)

        # A bound holds if it holds for every child, or if it is in the mover's favour and holds for the best.
        flags = flags_of_all | flags_of_best & (AT_LEAST if sign > 0 else AT_MOST if sign < 0 else 0)
        decided = abs(best) >= self.unbeatable and (best > 0 or is_whole)
        node.flags = SOLVED | CLOSED if decided or flags & SOLVED == SOLVED else flags
        keeper.revalue(node)

    # Moving on

    def keep_only(self, keeper: NoteKeeper, plies: int) -> bool:
        """Make the node after the first so many of `moves` the root, and slide its subtree to the front."""
        top = 0
        for step in range(plies):
            node = self.nodes[top]
            top = NOWHERE
            for index in range(node.first, node.first + node.count):
                top = index if self.nodes[index].move == self.moves[step] else top
            if top == NOWHERE or self.nodes[top].count == 0:
                return False
        end = self.used
        depth = self.nodes[top].depth
        self.empty()
        self.nodes[top].flags |= KEPT
        self.nodes[top].parent = NOWHERE
        for index in range(top, end):
            if self.nodes[index].flags & KEPT:
                self.move_forward(keeper, index, plies, depth)
        return True

    @inline
    def move_forward(self, keeper: NoteKeeper, index: int, plies: int, depth: int) -> None:
        """Move a kept node to the first free place, and mark its children to follow."""
        node = self.nodes[self.used]
        copy_record(node, self.nodes[index])
        self.rules.copy(self.stored_state(index), self.stored_state(self.used))
        node.flags &= ~KEPT
        node.ply -= plies
        node.depth -= depth
        node.value = moved_away(node.value, -plies)
        self.deepest = max(self.deepest, node.depth)
        if node.parent != NOWHERE and self.nodes[node.parent].first == index:
            self.nodes[node.parent].first = self.used
        if node.count:
            for child in range(node.first, node.first + node.count):
                self.nodes[child].parent = self.used
                self.nodes[child].flags |= KEPT
            node.note = self.notes_used
            self.notes_used += 1
            keeper.start_note(node)
        self.used += 1
