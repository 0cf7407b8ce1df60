"""Places, their bit masks, and the steps that a play is made of.

Each side counts from its own end: place 0 is off, 1 to 24 are the points, and 25 is the bar. Bit `n` of a mask
is place `n`. A play is up to four steps of a byte each, the first in the lowest: a source, and a die above it.
"""

from __future__ import annotations

from plyforge.game.fields import cells, number, numbers
from plyforge.game.game import Game
from plyforge.jit import inline
from plyforge.jit.primitives import equal_mask, reverse_bits, unsigned

OFF = 0
HOME_EDGE = 6
BAR = 25
CHECKERS = 15
ROW = 32  # cells a side, so that one comparison of 64 bytes covers both
POINTS = (1 << BAR) - 2
IN_PLAY = POINTS | 1 << BAR
HOME = (2 << HOME_EDGE) - 2
OPENING = {24: 2, 13: 5, 8: 3, 6: 5}

PASS = 0
STEP_BITS = 8
DIE_SHIFT = 5
SOURCE_MASK = 31
DIE_MASK = 7


class BackgammonState(Game):
    """The checkers, the dice and who is on roll."""

    checkers = cells(2, ROW, kinds=CHECKERS + 1)  # by player and place, as above
    on_roll = number(high=1)
    roll = number(high=66)  # as it is written, the high die first; 0 before the roll
    pips = numbers(2, high=CHECKERS * BAR)


@inline
def step(source: int, die: int) -> int:
    return source | die << DIE_SHIFT


@inline
def ends_of(play: int) -> tuple[int, int]:
    """The source and the target of a play's first step."""
    source = play & SOURCE_MASK
    return source, max(source - (play >> DIE_SHIFT & DIE_MASK), OFF)


@inline
def holding(game: BackgammonState, count: int, side: int) -> int:
    """The places with exactly so many checkers: `side` in the low half, and its opponent in the high half."""
    both = equal_mask(game.checkers, count)
    return unsigned(both >> ROW | both << ROW) if side else both


@inline
def facing(points: int) -> int:
    """One side's points, as the other counts them."""
    return reverse_bits(points) >> (63 - BAR) & POINTS


@inline
def survey(game: BackgammonState, side: int) -> tuple[int, int, int, int]:
    """The places that `side` occupies and the points that it has made, then the same for its opponent."""
    occupied = ~holding(game, 0, side)
    made = occupied & ~holding(game, 1, side)
    return occupied & IN_PLAY, made & POINTS, occupied >> ROW & IN_PLAY, made >> ROW & POINTS


@inline
def move_checkers(game: BackgammonState, play: int) -> None:
    side = game.on_roll
    other = 1 - game.on_roll
    while play:
        source, target = ends_of(play)
        game.checkers[side, source] -= 1
        game.checkers[side, target] += 1
        game.pips[side] -= source - target
        if target != OFF and game.checkers[other, BAR - target]:
            game.checkers[other, BAR - target] = 0
            game.checkers[other, BAR] += 1
            game.pips[other] += target
        play >>= STEP_BITS


def arrange(game: BackgammonState, side: int, counts: dict[int, int]) -> None:
    """Put a side's checkers on their places. Those that are left over are off."""
    game.checkers[side] = [CHECKERS - sum(counts.values()), *(counts.get(place, 0) for place in range(1, ROW))]
    game.pips[side] = sum(place * count for place, count in counts.items())
