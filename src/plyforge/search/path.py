"""The line that a search is exploring, on top of the game so far, and the rules that depend on that line.

Every search holds a `Path`, and asks its `ending` whether a position needs searching at all.
"""

from __future__ import annotations

import functools
import logging
import mmap
from typing import Any

import numpy as np

from plyforge.game.position import Position
from plyforge.game.rules import Rules, State
from plyforge.jit import Int8s, Ints, Struct, Words, entry, inline
from plyforge.jit.primitives import view
from plyforge.search.scores import INFINITY

MAX_PLY = 250
MAX_HISTORY = 1024  # earlier positions that count for repetition
FILTER_MASK = (1 << 14) - 1
GOES_ON = INFINITY  # stands for the result of a game that is not over


def move_stack(rules: Rules, dtype: type) -> np.ndarray:
    """Room for an item for every move of every ply. The system provides only the pages that are touched."""
    # np.zeros would not do: once one such block has been freed, glibc reuses its heap, and must then clear every page.
    count = (MAX_PLY + 4) * rules.max_moves
    private: dict[str, Any] = {"flags": mmap.MAP_PRIVATE} if hasattr(mmap, "MAP_PRIVATE") else {}
    return np.frombuffer(mmap.mmap(-1, count * np.dtype(dtype).itemsize, **private), dtype)


@functools.cache
def _warn_of_chance(rules: Rules) -> None:
    logging.getLogger("plyforge").warning(
        "%s has a chance node that no random game reached, so it was taken for a game without chance, and searches "
        "stop at that node. Write `self.turn = CHANCE` in `play`, with CHANCE by name, to have it searched.",
        rules.name,
    )


class Path(Struct):
    """Ply 0 is the root. The game's earlier positions lie at negative plies."""

    rules: Rules
    states: Words  # points at the root's
    words: int  # the size of a state, copied from the rules to spare every node a load
    keys: Ints  # points at the root's
    earlier: int  # how many positions lie before the root
    earlier_filter: Int8s  # marks the low bits of their keys
    plies_allowed: int  # before the game is drawn by its length
    inner_repetitions: int  # the occurrence that ends the game when the cycle lies wholly after the root
    met_chance: bool  # a search has met a chance node in a game that was taken to have none

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.all_states = rules.new_states(MAX_HISTORY + MAX_PLY + 4)
        self.all_keys = np.zeros(MAX_HISTORY + MAX_PLY + 4, np.int64)
        self.states = self.all_states[MAX_HISTORY:]
        self.words = rules.words
        self.keys = self.all_keys[MAX_HISTORY:]
        self.earlier_filter = np.zeros(FILTER_MASK + 1, np.int8)
        self.inner_repetitions = rules.repetitions

    # For Python

    def place(self, position: Position) -> None:
        """Make `position` the root."""
        line = position.line()[-MAX_HISTORY - 1 :] if self.rules.repetitions else [position]
        states = np.frombuffer(b"".join([earlier.state for earlier in line]), np.uint64)
        self.all_states[MAX_HISTORY + 1 - len(line) : MAX_HISTORY + 1] = states.reshape(len(line), -1)
        self.index_history(len(line) - 1, self.rules.max_plies - position.ply)

    def has_repeated(self) -> bool:
        """Whether any position has come twice in the game up to the root."""
        keys = self.all_keys[MAX_HISTORY - self.earlier : MAX_HISTORY + 1].tolist()
        return len(set(keys)) < len(keys)

    def report_chance(self) -> None:
        if self.met_chance:
            _warn_of_chance(self.rules)

    # For compiled code

    @entry
    def index_history(self, earlier: int, plies_allowed: int) -> None:
        for ply in range(-self.earlier, 0):
            self.earlier_filter[self.keys[ply] & FILTER_MASK] = 0
        self.earlier = earlier
        self.plies_allowed = plies_allowed
        for ply in range(-earlier, 1):
            self.keys[ply] = self.rules.key(self.state(ply))
        for ply in range(-earlier, 0):
            self.earlier_filter[self.keys[ply] & FILTER_MASK] = 1

    def start_from(self, start: State) -> None:
        """Begin a game."""
        self.rules.copy(start, self.state(0))
        self.index_history(0, self.rules.max_plies)

    def play_at_root(self, move: int) -> None:
        """Move the root on by one ply."""
        self.make(0, move)
        kept = min(self.earlier + 1, MAX_HISTORY) if self.rules.repetitions else 0
        self.earlier_filter[self.keys[0] & FILTER_MASK] = kept > 0
        for ply in range(-kept, 1):
            self.rules.copy(self.state(ply + 1), self.state(ply))
            self.keys[ply] = self.keys[ply + 1]
        self.earlier = kept
        self.plies_allowed -= 1

    @inline
    def state(self, ply: int) -> State:
        state: State = view(State, self.states[ply * self.words :])
        return state

    @inline
    def make(self, ply: int, move: int) -> State:
        """Put the position after `move` at the next ply."""
        rules = self.rules
        child = self.state(ply + 1)
        rules.make(self.state(ply), move, child)
        self.keys[ply + 1] = rules.key(child)
        return child

    @inline
    def ending(self, ply: int, can_move: bool) -> float:
        """Player 0's result if the game is over at this ply, or after the root if tables know it. Else GOES_ON."""
        rules = self.rules
        if not can_move:
            return rules.result(self.state(ply))
        result = self.ending_by_history(ply)
        if rules.has_oracle and result == GOES_ON and ply > 0:
            return rules.oracle.look_up(rules.oracle, self.state(ply), self.plies_allowed - ply)
        return result

    @inline
    def ending_by_history(self, ply: int) -> float:
        """Player 0's result if a draw rule or a repetition ends a position that has moves, else GOES_ON."""
        rules = self.rules
        if ply >= self.plies_allowed or (rules.has_drawn and rules.drawn(self.state(ply))):
            return 0.0
        if rules.repetitions:
            keys = self.keys
            key = keys[ply]
            occurrences = 1
            oldest = -self.earlier if self.earlier_filter[key & FILTER_MASK] else 0
            for before in range(ply - 1, oldest - 1, -1):
                if keys[before] == key:
                    occurrences += 1
                    if occurrences >= (self.inner_repetitions if before > 0 else rules.repetitions):
                        return rules.repeated(self.state(ply), self.state(before), ply - before)
        return GOES_ON
