"""Every position that can be reached from one, each once, with the moves between them."""

from __future__ import annotations

import numpy as np

from plyforge.evaluation.model import Tensors
from plyforge.game.rules import Rules, State
from plyforge.jit import Floats, Int8s, Int32s, Ints, Struct, Words, entry, inline
from plyforge.jit.limits import Limits
from plyforge.jit.primitives import view
from plyforge.solving.keys import keys_of

GROWTH = 1.3
BYTES_FOR_VALUES = 40  # for each position, which the arrays of a solution take later
MOST_POSITIONS = (1 << 31) - 2
EMPTY = 0


class Graph(Struct):
    """Positions are numbered as they are found, from the root's 0. One without edges has ended the game."""

    rules: Rules
    limits: Limits
    key_words: int  # of a state, which say which position it is; the counters after them stay as at the start
    fresh: State
    child: State
    moves: Ints

    count: int
    expanded: int
    states: Words
    turns: Int8s
    results: Floats  # player 0's, where the game has ended; with one player, also the score so far
    first_edges: Ints  # of each position, and then the number of edges
    edges: Int32s
    chances: Floats  # of the edges that leave chance nodes, in their order
    chance_count: int

    slots: Int32s  # a hash table of each position's number plus one
    mask: int
    position_room: int
    edge_room: int
    chance_room: int
    scores_early: bool

    def __init__(self, rules: Rules, limits: Limits, root: bytes, key_words: int) -> None:
        super().__init__(rules=rules, limits=limits, key_words=key_words, scores_early=rules.facts.has_running_score)
        self.fresh = rules.record(rules.start)
        self.child = rules.record(root)
        self.moves = np.zeros(rules.max_moves, np.int64)
        self.arrays: Tensors = {"states": np.zeros(0, np.uint64), "turns": np.zeros(0, np.int8)}
        self.arrays |= {"results": np.zeros(0), "first_edges": np.zeros(0, np.int64)}
        self.arrays |= {"edges": np.zeros(0, np.int32), "chances": np.zeros(0)}
        self.make_room(np.inf)
        self.number_of_child()

    # In Python

    @property
    def edge_count(self) -> int:
        return int(self.first_edges[self.expanded])

    def goes_on(self) -> np.ndarray:
        """For each position, whether it has edges. All must have been expanded."""
        return np.diff(self.first_edges[: self.count + 1]) > 0

    def _lengths(self, positions: int, edges: int, chances: int) -> dict[str, int]:
        # Compiled code may read a little past the end of a state.
        of_positions = {"states": (positions + 8) * self.rules.words, "first_edges": positions + 1}
        return of_positions | {"turns": positions, "results": positions, "edges": edges, "chances": chances}

    def make_room(self, most_bytes: float) -> bool:
        """Let the arrays grow where they are nearly full. Say whether that was possible."""
        spare = self.rules.max_moves + 1
        used = self.count, self.edge_count if self.count else 0, self.chance_count
        rooms = self.position_room, self.edge_room, self.chance_room
        positions, edges, chances = (
            room if taken * 1.1 + spare <= room else int(taken * GROWTH) + 2 * spare
            for taken, room in zip(used, rooms, strict=True)
        )
        lengths = self._lengths(positions, edges, chances)
        slot_count = 1 << (positions * 4 // 3).bit_length()
        needed = sum(length * self.arrays[name].itemsize for name, length in lengths.items())
        if needed + 4 * slot_count + BYTES_FOR_VALUES * positions > most_bytes or positions > MOST_POSITIONS:
            return False
        for name, length in lengths.items():
            self.arrays[name].resize(length, refcheck=False)  # in place, so that it need not exist twice
            setattr(self, name, self.arrays[name])
        self.position_room = positions
        self.edge_room = edges
        self.chance_room = chances
        if slot_count != self.mask + 1:
            self.slots = np.zeros(slot_count, np.int32)
            self.mask = slot_count - 1
            self.index_all()
        return True

    def explore(self, most_bytes: float, most_positions: float = np.inf) -> bool:
        """Find positions until there are no more, or the limits stop it. Say whether they fit so far."""
        while self.expanded < self.count and not self.limits.stopped:
            if self.count > most_positions or not self.make_room(most_bytes):
                return False
            self.expand()
        return True

    def tensors(self) -> Tensors:
        lengths = self._lengths(self.count, self.edge_count, self.chance_count)
        counts = np.array([self.count, self.expanded, self.chance_count], np.int64)
        return {name: self.arrays[name][:length] for name, length in lengths.items()} | {"counts": counts}

    def restore(self, tensors: Tensors) -> None:
        self.count, self.expanded, self.chance_count = tensors["counts"].tolist()
        self.arrays = {name: np.array(tensors.pop(name)) for name in self.arrays}  # it must own them, to resize them
        self.first_edges = self.arrays["first_edges"]
        self.position_room = self.edge_room = self.chance_room = self.mask = 0
        self.make_room(np.inf)

    # Compiled

    @inline
    def is_same(self, one: State, other: State) -> bool:
        for index in range(self.key_words):
            if view(Words, one)[index] != view(Words, other)[index]:
                return False
        return True

    @inline
    def slot_of(self, state: State) -> int:
        """The position's slot, or the empty one that it would take."""
        slot = keys_of(state, self.key_words)[0] & self.mask
        while self.slots[slot] != EMPTY and not self.is_same(state, self.rules.at(self.states, self.slots[slot] - 1)):
            slot = slot + 1 & self.mask
        return slot

    @entry
    def index_all(self) -> None:
        for number in range(self.count):
            self.slots[self.slot_of(self.rules.at(self.states, number))] = number + 1

    @entry
    def number_of_child(self) -> int:
        slot = self.slot_of(self.child)
        if self.slots[slot] == EMPTY:
            for index in range(self.key_words, self.rules.words):
                view(Words, self.child)[index] = view(Words, self.fresh)[index]
            self.rules.copy(self.child, self.rules.at(self.states, self.count))
            self.turns[self.count] = self.child.turn
            self.count += 1
            self.slots[slot] = self.count
        return int(self.slots[slot]) - 1

    @inline
    def followed_moves(self, state: State, count: int) -> int:
        """How many of `moves` become edges. With none, the game ends in a draw."""
        return 0 if self.rules.has_drawn and self.rules.drawn(state) else count

    @entry
    def expand(self) -> None:
        """List the moves of one position after another, until an array is nearly full."""
        rules = self.rules
        while self.expanded < self.count:
            first = self.first_edges[self.expanded]
            room = min(self.position_room - self.count, self.edge_room - first, self.chance_room - self.chance_count)
            if room <= rules.max_moves:
                return
            state = rules.at(self.states, self.expanded)
            count = rules.moves(state, self.moves)
            self.results[self.expanded] = rules.result(state) if count == 0 or self.scores_early else 0.0
            if count:
                count = self.followed_moves(state, count)
            if count and rules.is_chance(state):
                rules.chances(state, self.moves, count, self.chances[self.chance_count :])
                self.chance_count += count
            for index in range(count):
                rules.make(state, self.moves[index], self.child)
                self.edges[first + index] = self.number_of_child()
            self.expanded += 1
            self.first_edges[self.expanded] = first + count
            if self.limits.spend(count):
                return

    @entry
    def write_keys(self, out: Ints) -> None:
        for number in range(self.count):
            out[number] = keys_of(self.rules.at(self.states, number), self.key_words)[0]

    @entry
    def count_outside_cycles(self, parents: Int32s, ready: Int32s) -> int:
        """How many positions no cycle leads to (Kahn, 1962). Both arrays are zeros, one for each position."""
        for edge in range(self.first_edges[self.count]):
            parents[self.edges[edge]] += 1
        found = int(parents[0] == 0)
        done = 0
        while done < found:
            for edge in range(self.first_edges[ready[done]], self.first_edges[ready[done] + 1]):
                parents[self.edges[edge]] -= 1
                if parents[self.edges[edge]] == 0:
                    ready[found] = self.edges[edge]
                    found += 1
            done += 1
        return found

    def has_cycles(self) -> bool:
        return self.count_outside_cycles(np.zeros(self.count, np.int32), np.zeros(self.count, np.int32)) < self.count

    @entry
    def look_one_ply_further(self, values: Floats, new_values: Floats, plies: Int32s, ply: int) -> float:
        """From the values with `ply - 1` plies left to play, those with `ply`. Return the greatest change."""
        rules = self.rules
        greatest_change = 0.0
        chance = 0
        for number in range(self.count):
            first = self.first_edges[number]
            end = self.first_edges[number + 1]
            if first == end:
                continue
            if self.turns[number] >= rules.players:
                value = 0.0
                for edge in range(first, end):
                    value += self.chances[chance] * values[self.edges[edge]]
                    chance += 1
            else:
                sign = rules.worth_sign(self.turns[number])
                value = sign * values[self.edges[first]]
                for edge in range(first + 1, end):
                    value = max(value, sign * values[self.edges[edge]])
                value *= sign
            if value != values[number]:
                greatest_change = max(greatest_change, abs(value - values[number]))
                plies[number] = ply
            new_values[number] = value
        self.limits.spend(self.count)
        return greatest_change
