"""Rote learning (Samuel, 1959): keep each searched position with its backed-up value, for later searches' leaves.

- Effective depth: a record's depth is the search's, plus that of the record that ended its best line.
- Sense of direction: a value shrinks a little for each ply that it is backed up, so a winner hurries.
- Ageing: ages rise by one every twenty moves, and a use halves one. The old go, and from a full store the shallow.
"""

from __future__ import annotations

import math

import numpy as np

from plyforge.evaluation.remembered import Remembered, RememberingEvaluator, RoteTable
from plyforge.game.rules import Rules, State
from plyforge.game.turns import CHANCE
from plyforge.jit import Ints, Struct, Words, entry
from plyforge.search.lines import LINE_LENGTH

DEFAULT_CAPACITY = 2_000_000
MOVES_A_TICK = 20
FIRST_AGE = 8
LEAST_LIFE = 64
FILLS_A_LIFE = 4  # an unused record lasts about as long as it takes to fill the store so many times
SWEEPS_A_LIFE = 8
KEPT_SHARE = 0.9  # of the capacity, when a full store sheds records
SHRINK = 0.015  # a ply, in the evaluator's scales: about a hundredth of a man or pawn
DEEPEST = 255  # lines through a cycle would otherwise deepen without end


def longest_life(capacity: int) -> int:
    return max(FILLS_A_LIFE * capacity // MOVES_A_TICK, LEAST_LIFE)


def is_sweep_due(size: int, capacity: int, ticks_since_sweep: int) -> bool:
    return size > capacity or ticks_since_sweep >= longest_life(capacity) // SWEEPS_A_LIFE


def survivors(records: np.ndarray, clock: int, capacity: int, stale: np.ndarray | None = None) -> np.ndarray:
    """Which records stay. A full store sheds the stale ones first, then the shallowest, and of those the oldest."""
    kept = clock - records["born"] < longest_life(capacity)
    if kept.sum() > capacity:
        fresh = np.ones(len(records), bool) if stale is None else ~stale
        order = np.lexsort((records["key"], records["born"], records["depth"], fresh, kept))
        kept[order[: len(records) - math.ceil(KEPT_SHARE * capacity)]] = False
    return kept


class RoteWriter(Struct):
    """Writes what searches found into a table, which must have room."""

    rules: Rules
    reader: RememberingEvaluator
    table: RoteTable
    shrink: float
    spare: Words
    moves: int  # that have been noted; they drive the clock
    depth_sum: int  # of their effective depths

    def __init__(self, model: Remembered) -> None:
        rules = model.rules
        super().__init__(rules=rules, reader=model.evaluator(), table=model.table, spare=rules.new_states(LINE_LENGTH))
        self.shrink = 0.0 if rules.facts.linear else SHRINK * model.scale  # an expected result must stay unbiased

    def keep(self, state: State, value: float, plies: int, depth: int) -> None:
        """Where the mover must respond, no search asks for a value."""
        if depth > 0 and not self.rules.must_respond(state):
            shrunk = math.copysign(max(abs(value) - self.shrink * plies, 0.0), value) + 0.0
            self.table.put(self.reader.key_of(state), shrunk, min(depth, DEEPEST), self.table.clock - FIRST_AGE, True)

    @entry
    def note(self, root: State, line: Ints, length: int, value: float, depth: int, child_too: bool) -> None:
        """A search to `depth` gave this best line, and this value for the mover.

        The position after the best move is kept if `child_too`, or if it is one where searches stop before the dice.
        """
        rules = self.rules
        last = root
        for ply in range(length):
            rules.make(last, line[ply], rules.at(self.spare, ply))
            last = rules.at(self.spare, ply)
        child = rules.at(self.spare, 0)
        depth += self.reader.depth_of(last)
        self.keep(root, value, length, depth)
        if self.reader.at_chance if child.turn == CHANCE else child_too and length > 1:
            self.keep(child, value if rules.viewer(child) == root.turn else -value, length - 1, depth - 1)
        self.moves += 1
        self.depth_sum += min(depth, DEEPEST)
        self.table.clock += self.moves % MOVES_A_TICK == 0
