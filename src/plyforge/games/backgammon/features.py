"""What a player sees at a glance, from the masks of `board.survey`. The evaluation and the inputs share it."""

from __future__ import annotations

from collections.abc import Callable

from plyforge.games.backgammon.board import BAR, facing
from plyforge.jit import inline
from plyforge.jit.primitives import highest_bit, lowest_bit, popcount, table

SIX_BITS = 63
LONGEST_PRIME = 6
ROLL_LEAD = 4  # pips that being on roll is worth: half an average roll


def _roll_sets(numbers_of: Callable[[int, int], tuple[int, ...]], least: int) -> list[int]:
    """For each set of the six numbers from `least` up, a mask of those of the 36 rolls that give one of them."""
    rolls = [numbers_of(first, second) for first in range(1, 7) for second in range(1, 7)]
    giving = [sum(1 << bit for bit, roll in enumerate(rolls) if least + offset in roll) for offset in range(6)]
    sets = [0]
    for mask in giving:
        sets += [earlier | mask for earlier in sets]
    return sets


WITH_DIE = table(_roll_sets(lambda first, second: (first, second), 1), "int64")
WITH_LOW_SUM = table(_roll_sets(lambda first, second: (first + second,), 1), "int64")
WITH_HIGH_SUM = table(_roll_sets(lambda first, second: (first + second,), 7), "int64")


@inline
def in_contact(occupied: int, enemy: int) -> bool:
    return highest_bit(occupied) + highest_bit(enemy) > BAR


@inline
def prime_length(made: int) -> int:
    """The most points in a row, up to six."""
    length = 0
    for _ in range(LONGEST_PRIME):
        length += int(made != 0)
        made &= made >> 1
    return length


@inline
def blockers(occupied: int, enemy_made: int) -> int:
    """How many of the six points ahead of the rearmost checker are closed to it."""
    return popcount(facing(enemy_made) << 6 >> max(highest_bit(occupied), 0) & SIX_BITS)


@inline
def shots(occupied: int, enemy: int, enemy_made: int) -> int:
    """How many of the 36 rolls hit a blot with one die or with both.

    The third and fourth steps of a double are left out. From the bar, any roll that enters counts as free to hit.
    """
    landings = ~facing(enemy_made)
    blots = facing(enemy & ~enemy_made)
    rolls = 0
    while blots:
        ahead = lowest_bit(blots) + 1
        blots &= blots - 1
        distances = occupied >> ahead
        sums = WITH_LOW_SUM[distances & SIX_BITS] | WITH_HIGH_SUM[distances >> 6 & SIX_BITS]
        rolls |= WITH_DIE[distances & SIX_BITS] | sums & WITH_DIE[landings >> ahead & SIX_BITS]
    if occupied >> BAR:
        rolls &= WITH_DIE[~enemy_made >> 1 & SIX_BITS]
    return popcount(rolls)
