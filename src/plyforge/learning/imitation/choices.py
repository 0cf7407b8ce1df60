"""Turns recorded games into choices: for each decision, the quiet position that each move leads to."""

from __future__ import annotations

import numpy as np

from plyforge.evaluation import load_model
from plyforge.game.rules import Rules, State
from plyforge.game.turns import CHANCE
from plyforge.jit import Float32s, Floats, Int32s, Ints, Struct, Words, entry
from plyforge.learning.trainable import has_fixed_material
from plyforge.search.driver import Driver, plain_driver

LEAF_BYTES = 16 << 20  # the most in one `Choices`
MOST_ROLLS = 3  # in a row
LEAF_FIELDS = ("leaves", "weights", "material", "move_of")


class Choices(Struct):
    """A move is worth the weighted sum of its leaves' values. It has several only where chance must be summed."""

    count: int  # decisions
    ends: Int32s  # decision d has the leaves from ends[d] to ends[d + 1]
    leaves: Words
    weights: Float32s  # negative if the leaf's viewer is the opponent
    material: Float32s  # for the viewer
    move_of: Int32s  # rises from 0, the recorded move

    @property
    def size(self) -> int:
        return sum(getattr(self, name).nbytes for name in LEAF_FIELDS)


class Expander(Struct):
    """Searches each move of a decision through its captures, and collects the leaves."""

    rules: Rules
    driver: Driver
    out: Choices
    capacity: int
    filled: int
    at_chance: bool
    fixed_material: bool
    spare: Words
    moves: Ints
    probabilities: Floats

    def __init__(self, rules: Rules, at_chance: bool) -> None:
        self.rules = rules
        self.at_chance = at_chance
        self.fixed_material = has_fixed_material(rules)
        self.driver = plain_driver(load_model(rules, "material" if self.fixed_material else "zero"), 1)
        self.capacity = max(LEAF_BYTES // rules.size, 2 * rules.max_moves)
        self.out = Choices(
            ends=np.zeros(self.capacity + 1, np.int32),
            leaves=rules.new_states(self.capacity + 1),
            weights=np.zeros(self.capacity, np.float32),
            material=np.zeros(self.capacity, np.float32),
            move_of=np.zeros(self.capacity + 1, np.int32),
        )
        self.spare = rules.new_states(MOST_ROLLS + 4)
        self.moves = np.zeros((MOST_ROLLS + 2) * rules.max_moves, np.int64)
        self.probabilities = np.zeros(len(self.moves))

    @entry
    def unroll(self, start: State, codes: Ints, length: int, states: Words, moves: Ints) -> int:
        """Write the game's decisions and their moves, but for the forced ones, and return how many there are."""
        rules = self.rules
        count = 0
        rules.copy(start, rules.at(states, 0))
        for ply in range(length):
            state = rules.at(states, count)
            child = rules.at(self.spare, 0)
            rules.make(state, codes[ply], child)
            if state.turn != CHANCE and rules.count(state, self.moves) > 1 and not rules.drawn(state):
                moves[count] = codes[ply]
                count += 1
            rules.copy(child, rules.at(states, count))
        return count

    def add_leaves(self, rolls: int, mover: int, move: int, share: float) -> bool:
        """Add the leaves of the state at `rolls` in `spare`. Fail if the game may end there: that teaches nothing."""
        rules = self.rules
        out = self.out
        state = self.rules.at(self.spare, rolls)
        moves = self.moves[rolls * rules.max_moves :]
        probabilities = self.probabilities[rolls * rules.max_moves :]
        if self.filled == self.capacity or rolls > MOST_ROLLS or not rules.can_move(state, moves) or rules.drawn(state):
            return False
        if state.turn != CHANCE or self.at_chance:
            at = self.filled
            self.filled += 1
            rules.copy(state, rules.at(out.leaves, at))
            out.weights[at] = share if rules.viewer(state) == mover else -share
            out.move_of[at] = move
            out.material[at] = rules.material(state) if self.fixed_material else 0.0
            return True
        count = rules.moves(state, moves)
        rules.chances(state, moves, count, probabilities)
        for index in range(count):
            rules.make(state, moves[index], rules.at(self.spare, rolls + 1))
            if not self.add_leaves(rolls + 1, mover, move, share * probabilities[index]):
                return False
        return True

    def add_move(self, index: int, move: int) -> bool:
        """Follow a root move's line to its end."""
        rules = self.rules
        search = self.driver.search
        before = self.filled
        line = search.root.line(index)
        state = self.spare
        child = self.spare[rules.words :]
        rules.copy(self.driver.root(), rules.at(state, 0))
        for step in range(1, line[0] + 1):
            rules.make(rules.at(state, 0), line[step], rules.at(child, 0))
            rules.copy(rules.at(child, 0), rules.at(state, 0))
        added = self.add_leaves(0, self.driver.root().turn, move, 1.0)
        if not added:
            self.filled = before
        return added

    @entry
    def expand(self, states: Words, moves: Ints, order: Ints, length: int) -> int:
        """Fill `out` from the decisions in `order`, and return how many of them it took."""
        driver = self.driver
        search = self.driver.search
        out = self.out
        out.count = self.filled = 0
        for taken in range(length):
            if 2 * self.filled > self.capacity:
                return taken
            search.path.start_from(self.rules.at(states, order[taken]))
            count = driver.legal()
            added = 0
            if count and driver.think(count, count):
                for index in range(count):
                    if search.root.moves[index].move == moves[order[taken]]:
                        added += self.add_move(index, 0)
                for index in range(count):
                    if added and search.root.moves[index].move != moves[order[taken]]:
                        added += self.add_move(index, added)
            if added > 1:
                out.count += 1
                out.ends[out.count] = self.filled
            self.filled = out.ends[out.count]
        return length

    def take(self) -> Choices:
        out = self.out
        leaves = self.rules.new_states(self.filled + 1)
        leaves[:-1] = out.leaves[: self.filled]
        arrays = {name: getattr(out, name)[: self.filled].copy() for name in LEAF_FIELDS[1:]}
        return Choices(count=out.count, ends=out.ends[: out.count + 1].copy(), leaves=leaves[:-1], **arrays)
