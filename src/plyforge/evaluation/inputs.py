"""A position as bits for a network: the game's own choice, or a default for any fields.

By default a board has one plane of bits for each kind of cell, a bitboard is itself, and a number is a
thermometer: as many bits as its size, so that near values look alike.

A game may also write the bits for each side in turn, and name a key piece whose place puts each side into a bucket.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from plyforge.errors import GameError, PlyforgeError
from plyforge.evaluation.term_inputs import TermWriter
from plyforge.evaluation.terms import MOST_PLANES
from plyforge.game import hooks
from plyforge.game.game import fields_of
from plyforge.game.rules import Rules, State, number_at
from plyforge.jit import Int8s, Ints, Struct, Words, entry, inline
from plyforge.jit.kinds import layout_of
from plyforge.jit.primitives import equal_mask, lowest_bit, view

MOST_STEPS = 63
MARGIN = 1.25  # good play goes further than the random games that a range was sampled from
FIXED_POINT = 16

# The plan has a row for each group of bits.
PLANE, BITBOARD, THERMOMETER8, THERMOMETER16, THERMOMETER32, THERMOMETER64 = range(6)
THERMOMETERS = {1: THERMOMETER8, 2: THERMOMETER16, 4: THERMOMETER32, 8: THERMOMETER64}  # by a field's width
HOW, SOURCE, PARAMETER, WIDTH, PLACE, COLUMNS = range(6)


def describe_options(rules: Rules, sides: bool, buckets: bool) -> dict[str, Any]:
    """What a model adds to the description of the game's own inputs, for two accumulators or for buckets."""
    game = rules.game
    options: dict[str, Any] = {}
    if (sides or buckets) and "words" not in describe_inputs(rules):
        raise PlyforgeError(f"The settings sides and buckets need `write_inputs`, which {rules.name} lacks.")
    if sides:
        if not rules.has(hooks.WRITE_SIDES):
            raise PlyforgeError(f"sides=true needs `write_sides`, which {rules.name} lacks.")
        options["sides"] = 2
    if buckets:
        words = hooks.INPUT_WORDS.of(game)
        if not hooks.KEY_BUCKETS.of(game):
            raise PlyforgeError(f"buckets=true needs `key_word` and `key_buckets`, which {rules.name} lacks.")
        if hooks.KEY_WORD.of(game) not in range(words):
            raise GameError(f"{rules.name}: key_word must be one of the words of its inputs, from 0 to {words - 1}.")
        options["key_word"] = hooks.KEY_WORD.of(game)
        options["key_buckets"] = [int(bucket) for bucket in hooks.KEY_BUCKETS.of(game)]
    return options


def describe_inputs(rules: Rules) -> dict[str, Any]:
    """What a model stores about its inputs, so that it does not depend on ranges sampled later."""
    game = rules.game
    if rules.has(hooks.WRITE_INPUTS) and (rules.has(hooks.NEXT_MOVER) or not rules.facts.has_chance):
        return {"words": hooks.INPUT_WORDS.of(game), "heads": hooks.INPUT_HEADS.of(game)}
    fields = {}
    for name, field in fields_of(game).items():
        if field.hashed:
            low, high = rules.facts.ranges[name]
            margin = 1 if field.declared or high - low < 8 else MARGIN
            span = [0, 0] if field.is_bitboard else [int(low * margin), int(high * margin)]
            fields[name] = {"shape": list(field.shape), "dtype": field.dtype, "kinds": field.kinds, "range": span}
    return {"fields": fields}


def _groups(rules: Rules, name: str, stored: dict[str, Any]) -> list[tuple[int, int, int, int]]:
    field = fields_of(rules.game).get(name)
    shape = field and (list(field.shape), field.dtype, field.kinds)
    if field is None or shape != (stored["shape"], stored["dtype"], stored["kinds"]):
        raise ValueError(f"the field {name} has changed since the model was trained")
    first = layout_of(rules.game).fields[name][0] // field.width
    if field.is_bitboard:
        return [(BITBOARD, first + index, 0, 64) for index in range(field.count)]
    if field.kinds and field.kinds <= MOST_PLANES:
        starts = range(0, field.count, 64)
        return [(PLANE, first + at, kind, min(64, field.count - at)) for kind in range(1, field.kinds) for at in starts]
    groups = []
    for end in filter(None, stored["range"]):  # one thermometer upwards from zero, and one downwards
        steps = min(abs(end), MOST_STEPS)
        slope = -(-(steps << FIXED_POINT) // abs(end)) * (1 if end > 0 else -1)
        how = THERMOMETERS[field.width]
        if how >= THERMOMETER32:  # a fixed point would round its slope away, so it has the size of a step instead
            slope = end // steps
        groups += [(how, first + index, slope, steps) for index in range(field.count)]
    return groups


class Encoder(Struct):
    rules: Rules
    writer: TermWriter
    has_writer: bool
    plan: Ints
    rows: int  # 0 if the game writes its own inputs
    write: Callable[[State, Words], int]  # the game's own
    sides: int  # 1, or 2 if the opponent's words follow the mover's
    words: int  # for each side
    heads: int
    buckets: int
    key_word: int
    key_buckets: Ints  # by the lowest bit of the key word; the last is for none

    def __init__(self, rules: Rules, description: dict[str, Any]) -> None:
        self.rules = rules
        self.sides = 2 if "sides" in description else 1
        self.key_word = description.get("key_word", 0)
        self.key_buckets = np.array([*description.get("key_buckets", [0] * 64), 0], np.int64)
        self.buckets = int(self.key_buckets.max()) + 1
        if "terms" in description:
            self.writer = writer = TermWriter(rules, description["terms"])
            self.has_writer = True
            self.words = -(-writer.count // 64)
            self.heads = 2
            return
        if "fields" not in description:
            hook = hooks.WRITE_SIDES if self.sides == 2 else hooks.WRITE_INPUTS
            # The model keeps its own buckets, whatever the game says of them later.
            if not rules.has(hook) or not describe_inputs(rules).items() <= description.items():
                raise ValueError("the game's network inputs have changed since the model was trained")
            self.write = rules.routine(hook)
            self.words = description["words"]
            self.heads = description["heads"]
            return
        plan = []
        place = 0
        for name, stored in sorted(description["fields"].items()):
            for group in _groups(rules, name, stored):
                if place % 64 + group[WIDTH] > 64:  # no group straddles two words
                    place += -place % 64
                plan.append((*group, place))
                place += group[WIDTH]
        self.plan = np.array(plan, np.int64)
        self.rows = len(plan)
        self.words = -(-place // 64)
        self.heads = 3

    def factors(self) -> np.ndarray:
        """For feature factorisation: the factor that each input shares with those of its kind, or -1 for none.

        Unless the game declares `input_families`, the inputs of one word, or of one group of bits, share a factor.
        """
        count = 64 * self.words
        factors = np.arange(count) // 64
        if self.rows:
            for number, group in enumerate(self.plan):
                factors[group[PLACE] :] = number
        elif not self.has_writer:
            stated = hooks.INPUT_FAMILIES.of(self.rules.game)
            factors = np.array(factors if stated is None else stated)
            if factors.shape != (count,) or not np.isin(factors, range(-1, count)).all():
                raise GameError(
                    f"{self.rules.name}: input_families must hold a whole number from -1 to {count - 1} for each of "
                    f"the {count} input bits."
                )
        return factors.astype(np.int64)

    @inline
    def encode(self, state: State, out: Words) -> int:
        """Write the bits, and return which head reads them."""
        if self.has_writer:
            return self.writer.write(self.writer, state, out)
        for word in range(self.sides * self.words):
            out[word] = 0
        if self.rows == 0:
            return min(max(self.write(state, out), 0), self.heads - 1)
        for index in range(self.rows):
            row = self.plan[index * COLUMNS :]
            how = row[HOW]
            source = row[SOURCE]
            width = row[WIDTH]
            if how == PLANE:
                bits = equal_mask(view(Int8s, state)[source:], row[PARAMETER]) & 0xFFFFFFFFFFFFFFFF >> 64 - width
            elif how == BITBOARD:
                bits = view(Words, state)[source]
            else:
                size = number_at(state, 1 << how - THERMOMETER8, source)
                steps = size * row[PARAMETER] >> FIXED_POINT if how < THERMOMETER32 else size // row[PARAMETER]
                bits = (1 << min(max(steps, 0), width)) - 1
            out[row[PLACE] >> 6] |= bits << (row[PLACE] & 63)
        return state.turn

    @inline
    def bucket_of(self, bits: Words) -> int:
        """Given one side's words."""
        return self.key_buckets[lowest_bit(bits[self.key_word])] if self.buckets > 1 else 0

    @entry
    def bits_of(self, state: State, out: Words) -> int:
        return self.encode(state, out)
