"""A position as named numbers, for the viewer.

They are the game's `term_names`, after its material: `material_names`, or else one term for `material_balance`.

A game that names no terms gets a count of each cell value and each bitboard, and its numbers. Nothing says whether
a field belongs to a player or to whoever moves, so each comes twice: as `board=1`, which is negated when player 1
is the viewer, and as `board=1 (mover)`, which is not.
"""

from __future__ import annotations

import functools
import random
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from plyforge.errors import PlyforgeError
from plyforge.game import hooks
from plyforge.game.facts import random_game
from plyforge.game.game import fields_of
from plyforge.game.position import Position
from plyforge.game.rules import Rules, State, number_at
from plyforge.game.turns import CHANCE
from plyforge.jit import Float32s, Int8s, Ints, Struct, Words, entry
from plyforge.jit.kinds import layout_of
from plyforge.jit.primitives import equal_mask, popcount, view

SAMPLES = 4000
MOST_PLANES = 32  # cells of more kinds are counts rather than pieces

# The plan has a row for each count: how it is made, and its columns.
CELLS, BITS, NUMBER, ONE = range(4)
HOW, SOURCE, LENGTH, KIND, COLUMNS = range(5)


class _Count(NamedTuple):
    name: str
    row: tuple[int, int, int, int]


def _counts(rules: Rules, material_only: bool) -> tuple[list[_Count], int]:
    """The counts of pieces and then of numbers, and how many of them are material. Without pieces, the numbers are."""
    pieces = []
    numbers = []
    for name, field in fields_of(rules.game).items():
        if name == "turn" or not field.hashed:
            continue
        first = layout_of(rules.game).fields[name][0] // field.width
        items = [f"{name}[{','.join(map(str, at))}]" if at else name for at in np.ndindex(field.shape)]
        if field.is_bitboard:
            pieces += [_Count(item, (BITS, first + index, 1, 0)) for index, item in enumerate(items)]
        elif field.kinds and field.kinds <= MOST_PLANES:
            pieces += [_Count(f"{name}={kind}", (CELLS, first, field.count, kind)) for kind in range(1, field.kinds)]
        else:
            numbers += [_Count(item, (NUMBER, first + index, field.width, 0)) for index, item in enumerate(items)]
    material = pieces or numbers
    rest = [] if material_only and material else [*(numbers if pieces else []), _Count("constant", (ONE, 0, 1, 0))]
    return material + rest, len(material)


def sample_states(rules: Rules, count: int = SAMPLES) -> Words:
    """Decisions from random games, the same every time."""
    generator = random.Random(0)
    states = list[bytes]()
    for _ in range(count):
        line = [state for state, moves in random_game(rules, generator) if moves and rules.turn_of(state) != CHANCE]
        states += generator.sample(line, min(len(line), 40))
        if len(states) >= count:
            break
    states = states or [rules.start]
    out = rules.new_states(len(states) + 8)  # `equal_mask` reads past the end
    out[: len(states)] = np.frombuffer(b"".join(states), np.uint64).reshape(len(states), -1)
    return out[: len(states)]


class Terms(Struct):
    """Writes the terms of a state. It holds nothing that changes, so threads may share it."""

    rules: Rules
    count: int
    write_material: Callable[[State, Float32s], None]
    writes_material: bool
    writes_balance: bool
    write_named: Callable[[State, Float32s], None]
    writes_named: bool
    named_at: int
    plan: Ints
    rows: int
    counts_at: int

    def __init__(self, rules: Rules, material_only: bool = False) -> None:
        game = rules.game
        self.rules = rules
        named = tuple(hooks.TERM_NAMES.of(game)) if rules.has(hooks.WRITE_TERMS) else ()
        material: tuple[str, ...] = ()
        if rules.has(hooks.WRITE_MATERIAL):
            material = tuple(hooks.MATERIAL_NAMES.of(game))
        elif rules.has(hooks.MATERIAL_BALANCE):
            material = (
                tuple(hooks.MATERIAL_NAMES.of(game))[:1] if hooks.MATERIAL_NAMES.is_stated(game) else ("material",)
            )
        self.writes_named = bool(named) and not material_only
        names = list(named) if self.writes_named else []
        if not set(material) <= set(names):
            self.writes_material = rules.has(hooks.WRITE_MATERIAL)
            self.writes_balance = not rules.has(hooks.WRITE_MATERIAL)
            self.named_at = len(material)
            names = [*material, *names]
        if self.writes_material:
            self.write_material = rules.routine(hooks.WRITE_MATERIAL)
        if self.writes_named:
            self.write_named = rules.routine(hooks.WRITE_TERMS)
        if not material or not (material_only or named):
            counts, pieces = _counts(rules, material_only or bool(named))
            self.plan = np.array([count.row for count in counts], np.int64)
            self.rows = len(counts)
            self.counts_at = len(names)
            names += [name for count in counts for name in (count.name, f"{count.name} (mover)")]
            material = material or tuple(names[self.counts_at : self.counts_at + 2 * pieces])
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise PlyforgeError(f"{rules.name} has two terms named {twice!r}. Rename one.")
        self.names = tuple(names)
        self.count = len(names)
        self.material = tuple(names.index(name) for name in material)  # the indices of the material terms
        self.at_chance = rules.has(hooks.NEXT_MOVER)

    def write(self, state: State, out: Float32s) -> None:
        """Write the terms from compiled code. `out` has room for `count`."""
        if self.writes_material:
            self.write_material(state, out)
        elif self.writes_balance:
            out[0] = self.rules.material(state)
        if self.writes_named:
            self.write_named(state, out[self.named_at :])
        sign = 1 - 2 * self.rules.viewer(state) if self.rows else 0
        for index in range(self.rows):
            row = self.plan[index * COLUMNS :]
            value = 0
            how = row[HOW]
            source = row[SOURCE]
            if how == CELLS:
                for at in range(0, row[LENGTH], 64):
                    inside = 0xFFFFFFFFFFFFFFFF >> 64 - min(row[LENGTH] - at, 64)
                    value += popcount(equal_mask(view(Int8s, state)[source + at :], row[KIND]) & inside)
            elif how == BITS:
                value = popcount(view(Words, state)[source])
            elif how == ONE:
                value = 1
            else:
                value = number_at(state, row[LENGTH], source)
            out[self.counts_at + 2 * index] = sign * value
            out[self.counts_at + 2 * index + 1] = value

    @entry
    def write_many(self, states: Words, count: int, out: Float32s) -> None:
        for index in range(count):
            self.write(self.rules.at(states, index), out[index * self.count :])

    def table(self, states: Words) -> Float32s:
        """A row of terms for each of the states, which come from `rules.new_states`."""
        out = np.zeros((len(states), self.count), np.float32)
        self.write_many(states, len(states), out)
        return out

    def of(self, position: Position) -> dict[str, float]:
        states = self.rules.new_states(9)
        states[0] = np.frombuffer(position.state, np.uint64)
        return dict(zip(self.names, self.table(states[:1])[0].tolist(), strict=True))

    @functools.cached_property
    def sample(self) -> Any:
        """The terms of positions from random games."""
        return self.table(sample_states(self.rules)).astype(np.float64)


@functools.lru_cache(maxsize=32)
def terms_of(rules: Rules, material_only: bool = False) -> Terms:
    return Terms(rules, material_only)
