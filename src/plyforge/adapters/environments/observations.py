"""A position as one row of floats, for a learner.

The hashed fields come in the order of their declaration. `cells` give a plane for each kind, a bitboard gives its 64
bits, and a number is divided by its usual greatest size. Then a 1 marks the player to move, and a 1 marks the observer.
"""

from __future__ import annotations

import numpy as np

from plyforge.evaluation.terms import MOST_PLANES
from plyforge.game.game import fields_of
from plyforge.game.rules import Rules, State, number_at
from plyforge.jit import Float32s, Floats, Ints, Struct, Words, entry
from plyforge.jit.kinds import layout_of
from plyforge.jit.primitives import lowest_bit, view

PLANES, BITS, NUMBERS = range(3)
FORM, FIRST, COUNT, WIDTH, PLACE, COLUMNS = range(6)  # of the plan, which has a row for each field
ROUNDING = 1e-6  # of a float32


class Observer(Struct):
    plan: Ints
    scales: Floats
    fields: int
    players: int
    size: int

    def __init__(self, rules: Rules) -> None:
        plan = []
        scales = []
        lows: list[float] = []
        highs: list[float] = []
        for name, field in fields_of(rules.game).items():
            if name == "turn" or not field.hashed:
                continue
            scale = 1 / max(*map(abs, rules.facts.ranges[name]), 1)
            low, high = 0.0, 1.0
            if field.is_bitboard:
                form, length = BITS, 64 * field.count
            elif field.kinds and field.kinds <= MOST_PLANES:
                form, length = PLANES, field.kinds * field.count
            else:
                form, length = NUMBERS, field.count
                low, high = (scale * (1 + ROUNDING) * limit for limit in (field.limits[0], max(field.limits[1], 1)))
            plan.append(
                (form, layout_of(rules.game).fields[name][0] // field.width, field.count, field.width, len(lows))
            )
            scales.append(scale)
            lows += [low] * length
            highs += [high] * length
        self.plan = np.array([*plan, [0] * COLUMNS], np.int64)
        self.scales = np.array([*scales, 0.0])
        self.fields = len(plan)
        self.players = rules.players
        self.size = len(lows) + 2 * rules.players
        self.lows = np.array(lows + [0] * 2 * rules.players, np.float32)
        self.highs = np.array(highs + [1] * 2 * rules.players, np.float32)

    @entry
    def write(self, state: State, seat: int, out: Float32s) -> None:
        for index in range(self.size):
            out[index] = 0
        for number in range(self.fields):
            row = self.plan[number * COLUMNS :]
            first = row[FIRST]
            count = row[COUNT]
            width = row[WIDTH]
            part = out[row[PLACE] :]
            if row[FORM] == PLANES:
                for index in range(count):
                    part[number_at(state, 1, first + index) * count + index] = 1
            elif row[FORM] == NUMBERS:
                for index in range(count):
                    part[index] = number_at(state, width, first + index) * self.scales[number]
            else:
                for index in range(count):
                    bits = view(Words, state)[first + index]
                    while bits:
                        part[64 * index + lowest_bit(bits)] = 1
                        bits &= bits - 1
        if state.turn < self.players:
            out[self.size - 2 * self.players + state.turn] = 1
        out[self.size - self.players + seat] = 1
