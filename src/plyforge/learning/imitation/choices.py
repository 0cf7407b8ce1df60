"""Turns recorded games into choices: for each decision, the quiet position that each move leads to."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from plyforge.analysis.agreement import GameLine
from plyforge.core.game import CHANCE
from plyforge.core.rules import Rules, State
from plyforge.evaluation import load_model
from plyforge.jit import Float32s, Floats, Int32s, Ints, Struct, Words, entry, program_of
from plyforge.learning.trainable import has_fixed_material
from plyforge.search.driver import Driver, plain_driver

ROOM_BYTES = 16 << 20
CACHE_BYTES = 500 << 20
MOVES_A_LESSON = 60_000  # about
FEWEST_LESSONS = 16
MOST_ROLLS = 3  # in a row
SAMPLE_BYTES, SAMPLE_LEAVES = 4 << 20, 30_000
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


class _Expander(Struct):
    rules: Rules
    driver: Driver
    out: Choices
    room: int
    filled: int
    at_chance: bool
    anchored: bool
    spare: Words
    moves: Ints
    probabilities: Floats

    def __init__(self, rules: Rules, at_chance: bool) -> None:
        super().__init__(rules=rules, at_chance=at_chance, anchored=has_fixed_material(rules))
        self.driver = plain_driver(load_model(rules, "material" if self.anchored else "zero"), 1)
        self.room = room = max(ROOM_BYTES // rules.size, 2 * rules.max_moves)
        weights, material = np.zeros((2, room), np.float32)
        ends, move_of = np.zeros((2, room + 1), np.int32)
        self.out = Choices(ends=ends, leaves=rules.new_states(room + 1), move_of=move_of)
        self.out.weights, self.out.material, self.spare = weights, material, rules.new_states(MOST_ROLLS + 4)
        self.moves = np.zeros((MOST_ROLLS + 2) * rules.max_moves, np.int64)
        self.probabilities = np.zeros(len(self.moves))

    @entry
    def unroll(self, start: State, codes: Ints, length: int, states: Words, moves: Ints) -> int:
        """Write the game's decisions, but for the forced ones. Gives their number."""
        rules, count = self.rules, 0
        rules.copy(start, rules.at(states, 0))
        for ply in range(length):
            state, child = rules.at(states, count), rules.at(self.spare, 0)
            rules.make(state, codes[ply], child)
            if state.turn != CHANCE and rules.count(state, self.moves) > 1 and not rules.drawn(state):
                moves[count] = codes[ply]
                count += 1
            rules.copy(child, rules.at(states, count))
        return count

    def add_leaves(self, rolls: int, mover: int, move: int, share: float) -> bool:
        """Those of the state at `rolls` in `spare`. False if the game may end there, which teaches no evaluator."""
        rules, out, state = self.rules, self.out, self.rules.at(self.spare, rolls)
        moves, probabilities = self.moves[rolls * rules.max_moves :], self.probabilities[rolls * rules.max_moves :]
        if self.filled == self.room or rolls > MOST_ROLLS or not rules.can_move(state, moves) or rules.drawn(state):
            return False
        if state.turn != CHANCE or self.at_chance:
            at, self.filled = self.filled, self.filled + 1
            rules.copy(state, rules.at(out.leaves, at))
            out.weights[at], out.move_of[at] = share if rules.viewer(state) == mover else -share, move
            out.material[at] = rules.material(state) if self.anchored else 0.0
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
        rules, search, before = self.rules, self.driver.search, self.filled
        line, state, child = (
            search.root.line(index),
            self.spare,
            self.spare[rules.words :],
        )
        rules.copy(self.driver.root(), rules.at(state, 0))
        for step in range(1, line[0] + 1):
            rules.make(rules.at(state, 0), line[step], rules.at(child, 0))
            rules.copy(rules.at(child, 0), rules.at(state, 0))
        added = self.add_leaves(0, self.driver.root().turn, move, 1.0)
        self.filled = self.filled if added else before
        return added

    @entry
    def expand(self, states: Words, moves: Ints, order: Ints, length: int) -> int:
        """Fill `out` from the decisions in `order`. Gives how many it took."""
        driver, search, out = self.driver, self.driver.search, self.out
        out.count = self.filled = 0
        for taken in range(length):
            if 2 * self.filled > self.room:
                return taken
            search.path.start_from(self.rules.at(states, order[taken]))
            count, added = driver.legal(), 0
            if count and driver.think(count, count):
                for index in range(count):
                    if search.root.moves[index].move == moves[order[taken]]:
                        added += self.add_move(index, 0)
                for index in range(count if added else 0):
                    if search.root.moves[index].move != moves[order[taken]]:
                        added += self.add_move(index, added)
            if added > 1:
                out.count += 1
                out.ends[out.count] = self.filled
            self.filled = out.ends[out.count]
        return length

    def take(self) -> Choices:
        out, leaves = self.out, self.rules.new_states(self.filled + 1)
        leaves[:-1] = out.leaves[: self.filled]
        arrays = {name: getattr(out, name)[: self.filled].copy() for name in LEAF_FIELDS[1:]}
        return Choices(count=out.count, ends=out.ends[: out.count + 1].copy(), leaves=leaves[:-1], **arrays)


class Lessons:
    """The games' decisions, shuffled and dealt into lessons. Each is worked out when wanted, and kept if it fits."""

    def __init__(self, rules: Rules, at_chance: bool) -> None:
        self.rules, self.expander = rules, _Expander(rules, at_chance)
        program_of(_Expander)
        self.deal([], 0)

    def deal(self, games: Sequence[GameLine], seed: int) -> None:
        rules, plies, count = self.rules, sum(len(game.codes) for game in games), 0
        self.states, self.moves = rules.new_states(plies + 2), np.zeros(plies + 1, np.int64)
        for start, codes in games:
            count += self.expander.unroll(
                rules.record(start), codes, len(codes), self.states[count:], self.moves[count:]
            )
        lessons = min(max(int(count * rules.facts.typical_moves / MOVES_A_LESSON), FEWEST_LESSONS), max(count, 1))
        self.decisions, self.orders = count, np.array_split(np.random.default_rng(seed).permutation(count), lessons)
        self.kept: dict[int, list[Choices]] = {}
        self.kept_bytes = 0

    def __len__(self) -> int:
        return len(self.orders)

    def __getitem__(self, number: int) -> list[Choices]:
        if number in self.kept:
            return self.kept[number]
        order, parts = self.orders[number], []
        while len(order):
            order = order[self.expander.expand(self.states, self.moves, order, len(order)) :]
            parts.append(self.expander.take())
        if self.kept_bytes < CACHE_BYTES:
            self.kept[number], self.kept_bytes = parts, self.kept_bytes + sum(part.size for part in parts)
        return parts

    def sample(self) -> Words:
        """Some leaves, to judge the sizes of terms and values by."""
        wanted, found = min(SAMPLE_LEAVES, SAMPLE_BYTES // self.rules.size), [self.rules.new_states(0)]
        for number in range(len(self)):
            if sum(map(len, found)) < wanted:
                found += [part.leaves for part in self[number]]
        return padded(self.rules, np.concatenate(found)[:wanted])


def padded(rules: Rules, states: Words) -> Words:
    """A copy that compiled code may read past the end of."""
    copy = rules.new_states(len(states))
    copy[:] = states
    return copy
