"""The line that a search is exploring, on top of the game so far; and the rules that depend on that line."""

from __future__ import annotations

import functools
import logging
from typing import ClassVar

import numpy as np

from plyforge.core.chance import Random
from plyforge.core.limits import Limits
from plyforge.core.position import Position
from plyforge.core.rules import Rules, State
from plyforge.jit import Int8s, Ints, Struct, Words, entry, inline, program_of
from plyforge.search.agent import Agent
from plyforge.search.scores import INFINITY

MAX_PLY = 250
MAX_HISTORY = 1024  # earlier positions that count for repetition
FILTER_MASK = (1 << 14) - 1
GOES_ON = INFINITY


@functools.cache
def _warn_of_chance(rules: Rules) -> None:
    logging.getLogger("plyforge").warning(
        "%s has a chance node that no random game reached, so it was taken for a game without chance, and searches "
        "stop at that node. Write `self.turn = CHANCE` in `play`, with CHANCE by name, to have it searched.",
        rules.name,
    )


class PathSearch(Struct, Agent):
    """The base of every search. Ply 0 is the root; the game's earlier positions lie at negative plies."""

    rules: Rules
    limits: Limits
    random: Random
    states: Words  # points at the root's
    keys: Ints  # likewise
    earlier: int  # how many positions lie before the root
    earlier_filter: Int8s  # marks their keys' low bits
    plies_allowed: int  # before the game is drawn by its length
    moves: Ints  # a stack: each ply's moves follow its parent's
    met_chance: bool  # in a game that was taken to have none

    handles_chance: ClassVar[bool] = False

    def __init__(self, rules: Rules) -> None:
        self.rules, self.limits, self.random = rules, Limits(), Random(0)
        self.all_states = rules.new_states(MAX_HISTORY + MAX_PLY + 4)
        self.all_keys = np.zeros(MAX_HISTORY + MAX_PLY + 4, np.int64)
        self.states, self.keys = self.all_states[MAX_HISTORY:], self.all_keys[MAX_HISTORY:]
        self.earlier_filter = np.zeros(FILTER_MASK + 1, np.int8)
        self.moves = self.move_stack(np.int64)

    def move_stack(self, dtype: type) -> np.ndarray:
        """Room for the worst case. The system provides only the pages that are touched."""
        return np.zeros((MAX_PLY + 4) * self.rules.max_moves, dtype)

    def warm_up(self) -> None:
        program_of(type(self))

    def new_game(self, seed: int) -> None:
        self.random = Random(seed)

    def place(self, position: Position) -> None:
        """Make `position` the root."""
        line = position.line()[-MAX_HISTORY - 1 :] if self.rules.repetitions else [position]
        states = np.frombuffer(b"".join([earlier.state for earlier in line]), np.uint64)
        self.all_states[MAX_HISTORY + 1 - len(line) : MAX_HISTORY + 1] = states.reshape(len(line), -1)
        self.index_history(len(line) - 1, self.rules.max_plies - position.ply)

    @entry
    def index_history(self, earlier: int, plies_allowed: int) -> None:
        for ply in range(-self.earlier, 0):
            self.earlier_filter[self.keys[ply] & FILTER_MASK] = 0
        self.earlier, self.plies_allowed = earlier, plies_allowed
        for ply in range(-earlier, 1):
            self.keys[ply] = self.rules.key(self.state(ply))
        for ply in range(-earlier, 0):
            self.earlier_filter[self.keys[ply] & FILTER_MASK] = 1

    def start_from(self, start: State) -> None:
        """Begin a game in compiled code."""
        self.rules.copy(start, self.state(0))
        self.index_history(0, self.rules.max_plies)

    def play_at_root(self, move: int) -> None:
        """Move the root on by one ply, in compiled code."""
        self.rules.make(self.state(0), move, self.state(1))
        kept = min(self.earlier + 1, MAX_HISTORY) if self.rules.repetitions else 0
        self.keys[1] = self.rules.key(self.state(1))
        self.earlier_filter[self.keys[0] & FILTER_MASK] = kept > 0
        for ply in range(-kept, 1):
            self.rules.copy(self.state(ply + 1), self.state(ply))
            self.keys[ply] = self.keys[ply + 1]
        self.earlier, self.plies_allowed = kept, self.plies_allowed - 1

    @inline
    def state(self, ply: int) -> State:
        return self.rules.at(self.states, ply)

    @inline
    def make(self, ply: int, move: int) -> State:
        """Put the position after `move` at the next ply."""
        child = self.state(ply + 1)
        self.rules.make(self.state(ply), move, child)
        self.keys[ply + 1] = self.rules.key(child)
        return child

    @inline
    def repetitions_within(self) -> int:
        """Which occurrence ends the game when the cycle lies wholly after the root."""
        return self.rules.repetitions

    @inline
    def ending_by_history(self, ply: int) -> float:
        """Player 0's result if a draw rule or a repetition ends a position that has moves, else GOES_ON."""
        rules, state = self.rules, self.state(ply)
        if ply >= self.plies_allowed or (rules.has_drawn and rules.drawn(state)):
            return 0.0
        if rules.repetitions:
            key, occurrences = self.keys[ply], 1
            oldest = -self.earlier if self.earlier_filter[key & FILTER_MASK] else 0
            for before in range(ply - 1, oldest - 1, -1):
                if self.keys[before] == key:
                    occurrences += 1
                    if occurrences >= (self.repetitions_within() if before > 0 else rules.repetitions):
                        return rules.repeated(state, self.state(before), ply - before)
        return GOES_ON

    @inline
    def ending(self, ply: int, can_move: bool) -> float:
        """Player 0's result if the game is over at this ply, else GOES_ON."""
        return self.ending_by_history(ply) if can_move else self.rules.result(self.state(ply))

    def report_chance(self) -> None:
        if self.met_chance:
            _warn_of_chance(self.rules)

    def why_stopped(self) -> str:
        """Which limit was reached."""
        limits = self.limits
        return "node limit" if limits.nodes >= limits.max_nodes else "time limit" if limits.late else "stopped"
