"""The test at the heart of a proof search: is the mover's result above a threshold?

It is alpha-beta with a null window, to the end of the game, and knows nothing but the rules. Every child is looked up
before any is searched. Small searches order their moves by the model and by earlier cut-offs (Tromp, 2008),
and large ones ask a `Guide`. It ignores repetitions, and gives up at chance or at a line without end.
"""

from __future__ import annotations

import math

import numpy as np

from plyforge.evaluation import Evaluator, Model
from plyforge.game.rules import Rules, State
from plyforge.jit import Floats, Int32s, Ints, Struct, Vector, Words, entry, f32, i16, i32, inline
from plyforge.jit.limits import Limits
from plyforge.jit.primitives import highest_bit, signed, unsigned, view
from plyforge.search.ordering import MOST_SORTED, write_hints
from plyforge.search.table import LOWER, UPPER
from plyforge.solving.guide import Guide
from plyforge.solving.keys import FIRST_MIXER, SALT, SECOND_MIXER, keys_of
from plyforge.solving.proof_table import ProofTable

DEEPEST = 1000
STACK_ROOM = 50_000  # children of the positions on the path
HISTORY_BITS = 16
FEATURES = 3
MOST_REPLIES = 12  # more than the fewest, that are told apart
HINT_WEIGHT = 4
POINTS_PER_LOGIT = 50.0  # of a model's value, beside the points of the history

# A position gets about the square root of the nodes that those at its ply have taken, as simulations.
GUIDED_NODES = 64_000.0
MOST_SIMULATIONS = 1 << 16
MEMORY_OF_WORK = 16.0  # searches


class Child(Struct):
    move: int
    key: int
    change: int  # a hash of the bits that the move flips, which for a stone tell its cell and colour
    replies: i32
    check: i16


class Prover(Struct):
    """A threshold must lie between the results that can occur, so that none is equal to it."""

    rules: Rules
    limits: Limits
    table: ProofTable
    guide: Guide
    evaluator: Evaluator
    points_per_value: float  # of the evaluator; 0 without a model
    root: State
    result_bound: float
    deepest_allowed: int
    plies_allowed: int  # before the game is drawn by its length
    counts_plies: bool  # whether that is so near that a position is another at each ply
    has_met_limit: bool
    has_given_up: bool
    best_move: int  # that decided the last test of the root
    rounded: f32  # results pass through it, so that the table holds them exactly

    # Stacks, on which each ply's items follow its parent's.
    states: Words
    children: Vector[Child]
    moves: Ints
    ranks: Ints
    order: Int32s
    features: Int32s  # of each child, its places in `history`

    history: Int32s
    work: Floats  # by ply, the nodes that a search has lately taken
    finishers: Ints  # by ply, the move that last ended the game well

    def __init__(self, rules: Rules, model: Model, limits: Limits, most_bytes: float) -> None:
        super().__init__(rules=rules, limits=limits, table=ProofTable(most_bytes), guide=Guide(rules, model))
        self.result_bound = float(np.float32(rules.result_bound))
        self.evaluator = model.evaluator()
        self.points_per_value = 0.0 if model.kind == "zero" else POINTS_PER_LOGIT / model.scale
        room = STACK_ROOM + 2 * rules.max_moves
        self.states = rules.new_states(room)
        self.children = Vector(Child, room)
        self.moves = np.zeros(room, np.int64)
        self.ranks = np.zeros(room, np.int64)
        self.order = np.zeros(room, np.int32)
        self.features = np.zeros(FEATURES * room, np.int32)
        self.history = np.zeros(1 << HISTORY_BITS, np.int32)
        self.work = np.zeros(DEEPEST + 1)
        self.finishers = np.zeros(DEEPEST + 1, np.int64)

    @entry
    def test_root(self, threshold: float) -> float:
        key, check = keys_of(self.root, self.rules.words)
        return self.test(self.root, key, self.at_ply(check, 0), 0, 0, threshold, 0)

    @inline
    def at_ply(self, check: int, ply: int) -> int:
        return check ^ self.plies_allowed - ply if self.counts_plies else check

    def test(self, state: State, key: int, check: int, change: int, ply: int, threshold: float, top: int) -> float:
        """A lower bound on the mover's result if that is above the threshold, and otherwise an upper bound."""
        rules = self.rules
        if rules.is_chance(state) or ply >= self.deepest_allowed or top > STACK_ROOM:
            self.has_given_up = self.limits.stopped = True
            return 0.0
        began = self.limits.nodes
        moves = self.moves[top:]
        count = rules.moves(state, moves)

        # 1. Make every move. One that ends the game may be enough.
        for index in range(1, count):
            if moves[index] == self.finishers[ply]:
                moves[0], moves[index] = moves[index], moves[0]
        best = -math.inf
        open_count = 0
        for index in range(count):
            child = rules.at(self.states, top + open_count)
            rules.make(state, moves[index], child)
            replies = rules.count(child, moves[count:])
            self.has_met_limit |= replies > 0 and ply + 1 >= self.plies_allowed
            if replies and ply + 1 < self.plies_allowed and not (rules.has_drawn and rules.drawn(child)):
                self.children[top + open_count].move = moves[index]
                self.children[top + open_count].replies = replies
                open_count += 1
                continue
            self.rounded = 0.0 if replies else rules.result(child) * rules.worth_sign(state.turn)
            best = max(best, self.rounded)
            if best > threshold:
                self.limits.nodes += index + 1
                self.best_move = self.finishers[ply] = moves[index]
                return best
        if self.limits.spend(count):
            return 0.0

        # 2. Look up the other children. One may be enough, and some may be known to fall short.
        for index in range(top, top + open_count):
            child_key, child_check = keys_of(rules.at(self.states, index), rules.words)
            self.children[index].key = child_key
            self.children[index].check = self.at_ply(child_check, ply + 1)
            self.table.prefetch(child_key)
        self.describe(state, change, top, open_count)
        count = 0
        for index in range(top, top + open_count):
            known = self.known_bound(index, state.turn, threshold)
            if known == -math.inf:
                self.order[top + count] = index
                count += 1
            best = max(best, known)
            if best > threshold:
                self.best_move = self.children[index].move
                count = 0
                break

        # 3. Search the rest.
        if count:
            self.rank(state, key, ply, top, count)
            best = max(best, self.search_children(state.turn, ply, threshold, top, count, top + open_count))
            spent = self.limits.nodes - began
            if self.limits.stopped:
                self.work[ply] = max(self.work[ply], spent)
                return 0.0
            self.work[ply] += (spent - self.work[ply]) / MEMORY_OF_WORK

        # 4. Remember the bound, for player 0.
        bound = LOWER if (best > threshold) == (state.turn == 0) else UPPER
        self.table.store(key, check, best * rules.worth_sign(state.turn), bound, self.limits.nodes - began)
        self.limits.stopped |= self.table.stores == self.table.most_stores
        return best

    @inline
    def search_children(self, side: int, ply: int, threshold: float, top: int, count: int, free: int) -> float:
        best = -math.inf
        for tried in range(count):
            index = self.pick(top, tried, count)
            entry = self.children[index]
            child = self.rules.at(self.states, index)
            value = self.known_bound(index, side, threshold) if tried else -math.inf  # a sibling may have found it
            if value == -math.inf:
                sign = 1 if child.turn == side else -1
                value = sign * self.test(child, entry.key, entry.check, entry.change, ply + 1, sign * threshold, free)
            if self.limits.stopped:
                break
            best = max(best, value)
            if best > threshold:
                self.best_move = entry.move
                self.reward(top, tried)
                break
        return best

    @inline
    def known_bound(self, index: int, side: int, threshold: float) -> float:
        """A bound on a child's result for `side` that decides the test, or else minus infinity."""
        entry = self.children[index]
        slot = self.table.slot_for(entry.key, entry.check)
        if slot.key != entry.key or slot.check != entry.check:
            return -math.inf
        value = slot.value * self.rules.worth_sign(side) + 0.0
        return value if slot.bound & (LOWER if (value > threshold) == (side == 0) else UPPER) else -math.inf

    # The order of moves

    @inline
    def describe(self, state: State, last_change: int, top: int, count: int) -> None:
        """A move's features are what it changes, that after the last change, and the replies that it leaves."""
        rules = self.rules
        fewest_replies = rules.max_moves
        for index in range(top, top + count):
            fewest_replies = min(fewest_replies, self.children[index].replies)
        for index in range(top, top + count):
            child = rules.at(self.states, index)
            change = 0 + state.turn
            for word in range(rules.words):
                flipped = view(Words, state)[word] ^ view(Words, child)[word]
                change += signed((flipped ^ flipped >> 29) * unsigned((2 * word + 1) * SALT))
            entry = self.children[index]
            entry.change = change
            mobility = 2 * min(entry.replies - fewest_replies, MOST_REPLIES) + (child.turn == state.turn)
            features = self.features[FEATURES * index :]
            features[0] = _place(change)
            features[1] = _place(change + signed(last_change * SECOND_MIXER))
            features[2] = mobility

    @inline
    def rank(self, state: State, key: int, ply: int, top: int, count: int) -> None:
        moves = self.moves[top:]
        ranks = self.ranks[top:]
        for place in range(count):
            moves[place] = self.children[self.order[top + place]].move
        if count > 1 and self.work[ply] >= GUIDED_NODES:
            simulations = min(1 << highest_bit(int(self.work[ply])) // 2, MOST_SIMULATIONS)
            self.guide.rank(state, key, moves, count, simulations, ranks)
            return
        write_hints(self.rules, state, moves, count, ranks)
        for place in range(count):
            features = self.features[FEATURES * self.order[top + place] :]
            ranks[place] *= HINT_WEIGHT
            for feature in range(FEATURES):
                ranks[place] += self.history[features[feature]]
            if self.points_per_value and count > 1:
                child = self.rules.at(self.states, self.order[top + place])
                points = int(self.evaluator.value(child) * self.points_per_value)
                ranks[place] += points if child.turn == state.turn else -points

    @inline
    def pick(self, top: int, tried: int, count: int) -> int:
        """Bring the highest of the untried children to the front, and return its place on the stacks."""
        order = self.order[top:]
        ranks = self.ranks[top:]
        best = tried
        for other in range(tried + 1, count if tried < MOST_SORTED else 0):
            if ranks[other] > ranks[best]:
                best = other
        order[tried], order[best] = order[best], order[tried]
        ranks[best] = ranks[tried]
        return int(order[tried])

    @inline
    def reward(self, top: int, tried: int) -> None:
        """The move that cut takes a point from each that was tried before it."""
        for place in range(tried + 1 if tried else 0):
            features = self.features[FEATURES * self.order[top + place] :]
            for feature in range(FEATURES):
                self.history[features[feature]] += tried if place == tried else -1


@inline
def _place(bits: int) -> int:
    return signed(unsigned((bits ^ bits >> 31) * FIRST_MIXER) >> 64 - HISTORY_BITS)
