"""The tables in memory, and the way from a state to its byte.

A byte is for the side to move: n for a win in n plies, -1 - n for a loss in n, and 0 for a draw.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from plyforge.endgames.materials import Material, materials_of, sides_of, square_images
from plyforge.endgames.pieces import EN_PASSANT, OUTSIDE, PIECES
from plyforge.game.position import Position
from plyforge.game.rules import Rules, State
from plyforge.jit import Int8s, Int32s, Ints, Struct, Vector, Words, entry, inline, program_of
from plyforge.jit.primitives import lowest_bit, popcount, scratch, unsigned, view
from plyforge.search.path import GOES_ON
from plyforge.solving.tables import Bounds, Tables

NO_POSITION = -128
MOST_SETS = 12
MOST_GROUPS = 4
STATE_WORDS = 24  # of any of the games, with room to read past the end
MOST_MOVES = 512
ROWS = 64  # of the table of binomials


class Digit(Struct):
    side: int
    kind: int
    first_square: int
    weight: int


class Numbering(Struct):
    """Of one material."""

    start: int  # in the values of all
    group_count: int
    leading: int  # where its part of `leading_digits` begins, or -1 if it has no symmetries


@inline
def before_move(value: int, restarts: bool) -> int:
    """What a move is worth, given the byte of the position after it."""
    if restarts:
        return 1 if value < 0 else -2 if value > 0 else 0
    return -value if value < 0 else -2 - value if value > 0 else 0


@inline
def distance(value: int) -> int:
    """The plies that a byte tells."""
    return max(value, -1 - value)


@inline
def merit(value: int) -> int:
    """A quick win is best, and a quick loss is worst."""
    return 1000 - value if value > 0 else -1000 - value if value < 0 else 0


class Endgames(Tables):
    values: Int8s
    most: int  # pieces
    kinds: int
    idle_limit: int
    counts_to_end: bool
    read: Callable[[State, int, Words], int]

    side_numbers: Int32s  # by the counts of a side's pieces, as digits
    side_count: int
    material_numbers: Int32s  # by the numbers of the stronger and the weaker side
    numberings: Vector[Numbering]
    digits: Vector[Digit]  # MOST_GROUPS for each material
    leading_digits: Ints
    leading_turns: Ints
    images: Ints
    binomials: Ints

    def __init__(self, rules: Rules, most: int) -> None:
        self.game = game = PIECES[rules.name]
        super().__init__(rules=rules, most=most, kinds=len(game.kinds), look_up=self.result_of)
        self.read = program_of(game.read)[game.read.__name__]
        self.idle_limit = game.idle_limit
        self.counts_to_end = game.counts_to_end
        self.images = square_images(game).astype(np.int64).ravel()
        self.binomials = np.array([math.comb(n, k) for k in range(most + 1) for n in range(ROWS)], np.int64)

        sides = {counts: number for number, counts in enumerate(sides_of(game, most))}
        self.side_count = len(sides)
        self.side_numbers = np.zeros((most + 1,) * self.kinds, np.int32)
        for counts, number in sides.items():
            self.side_numbers[counts] = number
        self.materials = materials_of(game, most)
        self.material_numbers = np.zeros((len(sides), len(sides)), np.int32)
        for number, material in enumerate(self.materials):
            self.material_numbers[sides[material.strong], sides[material.weak]] = number
        self._number_positions()

    def _number_positions(self) -> None:
        self.numberings = Vector(Numbering, len(self.materials))
        self.digits = Vector(Digit, MOST_GROUPS * len(self.materials))
        leading_digits = [np.zeros(0, np.int64)]
        leading_turns = [np.zeros(0, np.int64)]
        start = 0
        for number, material in enumerate(self.materials):
            leading = sum(map(len, leading_digits)) if material.is_turned else -1
            self.numberings.array[number] = start, len(material.groups), leading
            start += material.size
            if material.is_turned:
                leading_digits.append(material.leading.digits)
                leading_turns.append(material.leading.turns)
            for place, group in enumerate(material.groups):
                weight = 2 * math.prod(material.radixes[place + 1 :])
                digit = group.side, group.number, group.kind.squares.start, weight
                self.digits.array[MOST_GROUPS * number + place] = digit
        self.leading_digits = np.concatenate(leading_digits)
        self.leading_turns = np.concatenate(leading_turns)
        self.values = np.zeros(start, np.int8)

    def values_of(self, material: Material) -> np.ndarray:
        start = self.numberings[self.materials.index(material)].start
        return self.values[start : start + material.size]

    # From sets of squares to a place

    @inline
    def side_number(self, sets: Words) -> int:
        counts = 0
        for kind in range(self.kinds):
            counts = counts * (self.most + 1) + popcount(sets[kind])
        return int(self.side_numbers[counts])

    @inline
    def rank(self, digit: Digit, sets: Words, is_weak: bool, symmetry: int) -> int:
        """Of a group's set once it is turned, among all sets of as many squares."""
        squares = sets[(digit.side ^ is_weak) * self.kinds + digit.kind]
        if symmetry:
            image = unsigned(0)
            while squares:
                image |= unsigned(1 << self.images[(2 * symmetry + digit.side) * 64 + lowest_bit(squares)])
                squares &= squares - 1
            squares = image
        rank = 0
        row = ROWS - digit.first_square
        while squares:
            rank += self.binomials[row + lowest_bit(squares)]
            row += ROWS
            squares &= squares - 1
        return rank

    def place_of(self, sets: Words, is_weak_if_equal: bool) -> int:
        """With equal material either side may count as the weaker, and both places hold the same."""
        own = self.side_number(sets)
        other = self.side_number(sets[self.kinds :])
        is_weak = own < other or (own == other and is_weak_if_equal)
        number = self.material_numbers[max(own, other) * self.side_count + min(own, other)]
        numbering = self.numberings[number]
        first = self.digits[MOST_GROUPS * number]
        leading = self.rank(first, sets, is_weak, 0)
        turns = 1
        if numbering.leading >= 0:
            turns = self.leading_turns[numbering.leading + leading]
            leading = self.leading_digits[numbering.leading + leading]
        greatest = 0
        while turns:
            rest = 0
            for place in range(1, numbering.group_count):
                digit = self.digits[MOST_GROUPS * number + place]
                rest += digit.weight * self.rank(digit, sets, is_weak, lowest_bit(turns))
            greatest = max(greatest, rest)
            turns &= turns - 1
        return numbering.start + leading * first.weight + greatest + is_weak

    # From a state to its result

    def byte_by_moves(self, state: State, is_weak: bool) -> int:
        """Of a position in which a pawn can be taken en passant. After the next move none can, with so few pawns."""
        moves = scratch(MOST_MOVES)
        child = view(State, scratch(STATE_WORDS))
        sets = view(Words, scratch(MOST_SETS))
        best = -1
        for index in range(self.rules.moves(state, moves)):
            self.rules.make(state, moves[index], child)
            self.read(child, self.most, sets)
            value = before_move(self.values[self.place_of(sets, not is_weak)], False)
            if merit(value) > merit(best):
                best = value
        return best

    @entry
    def byte_of(self, state: State) -> int:
        """With regard to the plies that have been idle. It is NO_POSITION where the tables do not tell."""
        sets = view(Words, scratch(MOST_SETS))
        idle_plies = self.read(state, self.most, sets)
        if idle_plies == OUTSIDE:
            return NO_POSITION
        if idle_plies == EN_PASSANT:
            return self.byte_by_moves(state, False)
        value = 0 + self.values[self.place_of(sets, False)]
        if idle_plies + distance(value) <= self.idle_limit:
            return value
        return NO_POSITION if self.counts_to_end else 0  # a capture on the way to mate may be in time

    @entry
    def result_of(self, state: State, plies_allowed: int) -> float:
        value = self.byte_of(state)
        if value == NO_POSITION or distance(value) > plies_allowed:
            return GOES_ON
        return float(((value > 0) - (value < 0)) * self.rules.worth_sign(state.turn))

    def bounds(self, position: Position) -> Bounds:
        result = self.result_of(position.state, position.rules.max_plies - position.ply)  # type: ignore[arg-type]
        if result == GOES_ON:
            return Bounds()
        value = self.byte_of(position.state)  # type: ignore[arg-type]
        return Bounds(result, result, distance(value) if value else None)

    def bounds_after_move(self, child: Position) -> Bounds:
        bounds = self.bounds(child)
        idle_plies = self.read(child.state, self.most, np.zeros(MOST_SETS, np.uint64))  # type: ignore[arg-type]
        return bounds._replace(plies=0) if bounds.plies and not self.counts_to_end and idle_plies == 0 else bounds

    @property
    def knows_distances(self) -> bool:
        return self.counts_to_end
