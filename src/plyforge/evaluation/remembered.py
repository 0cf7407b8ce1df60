"""An evaluator that looks a position up among remembered ones, and otherwise asks another (Samuel, 1959).

A record holds the value that a search backed up, for the viewer. Positions that differ by one of the game's
symmetries, or by `swap_sides`, share a record.
"""

from __future__ import annotations

import logging
import math
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from plyforge.evaluation.evaluator import Evaluator
from plyforge.evaluation.model import Model, Tensors
from plyforge.evaluation.nested import inner_settings, inner_tensors, restore_inner
from plyforge.game import hooks
from plyforge.game.game import fields_of
from plyforge.game.position import Position
from plyforge.game.rules import Rules, State
from plyforge.jit import Ints, Struct, Vector, Words, entry, i8, i16, i32, inline
from plyforge.jit.primitives import signed, unsigned, view

RECORD = np.dtype([("key", "i8"), ("value", "f8"), ("born", "i4"), ("depth", "i2")])
COLUMNS: tuple[str, ...] = RECORD.names or ()
FEWEST_SLOTS = 1 << 12

# The values of the smallest and the greatest proven win, in multiples of the evaluator's scale.
WON = 100.0
WON_BY_MOST = 150.0

log = logging.getLogger("plyforge")


class RoteSlot(Struct):
    key: int
    value: float
    born: i32  # its age is the clock less this
    depth: i16  # 0 if the slot is free
    changed: i8


class RoteTable(Struct):
    """A hash table with open addressing, at most two thirds full. Threads may share it as long as none changes it."""

    slots: Vector[RoteSlot]
    mask: int
    count: int
    clock: int
    changes: Ints  # the slots that are marked as changed
    change_count: int

    def __init__(self, records: np.ndarray | None = None) -> None:
        self.replace(np.zeros(0, RECORD) if records is None else records)

    def replace(self, records: np.ndarray, room: int = 0) -> None:
        size = max(1 << (3 * (len(records) + room) // 2).bit_length(), FEWEST_SLOTS)
        self.slots = Vector(RoteSlot, size)
        self.changes = np.zeros(size, np.int64)
        self.mask = size - 1
        self.count = 0
        self.change_count = 0
        self.merge(records)

    def copy(self) -> RoteTable:
        return RoteTable(self._records(self.slots.array["depth"] > 0))

    def make_room(self, more: int) -> None:
        if 3 * (self.count + more) > 2 * len(self.slots):
            changed = self.take_changes()
            self.replace(self._records(self.slots.array["depth"] > 0), more)
            self.merge(changed, as_changes=True)

    def merge(self, records: np.ndarray, as_changes: bool = False) -> None:
        """Add records. Of two for one position, the deeper stays."""
        self.make_room(0 if as_changes else len(records))
        given = Vector(RoteSlot, len(records) + 1)
        for name in COLUMNS:
            given.array[name][:-1] = records[name]
        self.insert(given, len(records), as_changes)

    def _records(self, chosen: np.ndarray) -> np.ndarray:
        slots = self.slots.array[chosen]
        records = np.zeros(len(slots), RECORD)
        for name in COLUMNS:
            records[name] = slots[name]
        return records

    def records(self) -> np.ndarray:
        """All the records, in the order of their keys."""
        records = self._records(self.slots.array["depth"] > 0)
        return records[np.argsort(records["key"])]

    def take_changes(self) -> np.ndarray:
        places = self.changes[: self.change_count]
        self.change_count = 0
        self.slots.array["changed"][places] = 0
        return self._records(places)

    @inline
    def place_of(self, key: int) -> int:
        """The key's slot, or the free one where it belongs."""
        place = key & self.mask
        while self.slots[place].depth and self.slots[place].key != key:
            place = place + 1 & self.mask
        return place

    @inline
    def mark(self, place: int) -> None:
        if not self.slots[place].changed:
            self.slots[place].changed = 1
            self.changes[self.change_count] = place
            self.change_count += 1

    def put(self, key: int, value: float, depth: int, born: int, marked: bool) -> None:
        place = self.place_of(key)
        slot = self.slots[place]
        self.count += slot.depth == 0
        slot.key = key
        slot.born = max(slot.born, born) if slot.depth else born
        if depth >= slot.depth:
            slot.value = value
            slot.depth = depth
        if marked:
            self.mark(place)

    @entry
    def insert(self, given: Vector[RoteSlot], count: int, marked: bool) -> None:
        for index in range(count):
            self.put(given[index].key, given[index].value, given[index].depth, given[index].born, marked)


class RememberingEvaluator(Evaluator):
    inner: Evaluator
    table: RoteTable
    refreshes: bool  # whether a use halves a record's age
    swap: Callable[[State], None]
    swaps: bool
    symmetries: int
    identity_words: int
    spare: Words
    lookups: int
    hits: int

    @inline
    def digest(self, state: State) -> int:
        """Mix each word of the hashed fields in turn, as SplitMix64 does. This is part of the rote file's format."""
        mixed = unsigned(0)
        for index in range(self.identity_words):
            mixed = unsigned((mixed ^ view(Words, state)[index]) + 0x9E3779B97F4A7C15)
            mixed = unsigned((mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9)
            mixed = unsigned((mixed ^ mixed >> 27) * 0x94D049BB133111EB)
            mixed ^= mixed >> 31
        return signed(mixed)

    @entry
    def key_of(self, state: State) -> int:
        """The least digest of the position's equals in which player 0 is the viewer."""
        rules = self.rules
        normal = state
        turned = self.rules.at(self.spare, 1)
        if self.swaps and rules.viewer(state) == 1:
            normal = rules.at(self.spare, 0)
            rules.copy(state, normal)
            self.swap(normal)
        key = self.digest(normal)
        for symmetry in range(1, self.symmetries):
            rules.copy(normal, turned)
            rules.reflect(turned, symmetry)
            key = min(key, self.digest(turned))
        return key

    @entry
    def evaluate(self, state: State) -> float:
        table = self.table
        place = table.place_of(self.key_of(state))
        slot = table.slots[place]
        self.lookups += 1
        if not slot.depth:
            return self.inner.value(state)
        self.hits += 1
        if self.refreshes and slot.born < table.clock:
            slot.born = table.clock - (table.clock - slot.born) // 2
            table.mark(place)
        return slot.value

    @entry
    def depth_of(self, state: State) -> int:
        """The depth of the position's record, or 0 if it has none."""
        return self.table.slots[self.table.place_of(self.key_of(state))].depth


class Remembered(Model):
    """`inner`, with records that searches by it have made. As a file, or as `eval`, it learns no more."""

    kind = "rote"

    def __init__(self, inner: Model, table: RoteTable, refreshes: bool = False) -> None:
        super().__init__(inner.rules)
        self.inner = inner
        self.table = table
        self.refreshes = refreshes
        self.evaluators: list[RememberingEvaluator] = []  # if it refreshes, all that were made
        if refreshes:  # it keeps changing, and what is calibrated for it need not be done again each time
            self.fingerprint = f"{inner.fingerprint}-rote"

    @classmethod
    def restore(cls, rules: Rules, tensors: Tensors, settings: dict[str, Any]) -> Self:
        model = cls(restore_inner(rules, tensors, settings["inner"]), RoteTable())
        if settings == model.settings():
            model.table.replace(as_records(tensors))
        else:
            log.warning("The evaluator or the game has changed since this rote run, so its records are not used.")
        return model

    def tensors(self) -> Tensors:
        return as_tensors(self.table.records()) | inner_tensors(self.inner)

    def settings(self) -> dict[str, Any]:
        return {"inner": inner_settings(self.inner), "keys": key_scheme(self.rules)}

    def known_scale(self) -> float | None:
        return self.inner.scale

    def value_of_result(self, result: float) -> float:
        """A proven result as a value beyond every estimate. A larger win is worth more."""
        share = min(abs(result) / self.rules.facts.max_result, 1.0)
        return math.copysign(self.scale * (WON + (WON_BY_MOST - WON) * share), result) if result else 0.0

    def in_game_units(self, value: float) -> float:
        facts = self.rules.facts
        if facts.linear or abs(value) < 0.9 * WON * self.scale:
            return self.inner.in_game_units(value)
        share = max((abs(value) / self.scale - WON) / (WON_BY_MOST - WON), 0.001)
        return math.copysign(facts.max_result * share, value)

    def evaluator(self) -> RememberingEvaluator:
        rules = self.rules
        inner = self.inner.evaluator()
        evaluator: Any = RememberingEvaluator(
            rules=rules,
            at_chance=inner.at_chance,
            inner=inner,
            table=self.table,
            refreshes=self.refreshes,
            swaps=rules.has(hooks.SWAP_SIDES),
            symmetries=hooks.SYMMETRY_COUNT.of(rules.game),
            identity_words=rules.identity_size // 8,
            spare=rules.new_states(2),
        )
        if evaluator.swaps:
            evaluator.swap = rules.routine(hooks.SWAP_SIDES)
        evaluator.compute = evaluator.evaluate
        self.evaluators += [evaluator] * self.refreshes
        return evaluator

    def explain(self, position: Position) -> dict[str, float] | None:
        shares = self.inner.explain(position)
        gap = self.value_of(position) - self.inner.value_of(position)
        return shares and (shares | {"(memory)": gap} if gap else shares)


def as_tensors(records: np.ndarray) -> Tensors:
    return {name: np.ascontiguousarray(records[name]) for name in COLUMNS}


def as_records(tensors: Tensors) -> np.ndarray:
    records = np.zeros(len(tensors["key"]), RECORD)
    for name in COLUMNS:
        records[name] = tensors[name]
    return records[records["depth"] > 0]


def key_scheme(rules: Rules) -> str:
    """What the keys depend on besides the game's version: its hashed fields, and which positions are folded."""
    fields = [f"{name}:{f.dtype}*{f.count}" for name, f in fields_of(rules.game).items() if f.hashed]
    return " ".join(
        [*fields, f"symmetries:{hooks.SYMMETRY_COUNT.of(rules.game)}", f"swap:{rules.has(hooks.SWAP_SIDES)}"]
    )
