"""The network's input bits, for the player on roll. The dice play no part.

The low half of each word describes that player and the high half the opponent, each counting from its own end.
Counts are thermometers, so a small change in the position changes few bits.

| Word | Bits of a half |
| 0-6  | 1-25: the places with at least 1 to 7 checkers |
| 7    | a byte each for at least 8 to 11 checkers on the points 1-8 |
| 8    | 0-14: checkers off; 15-26: half of the rearmost place; 27-31: the longest prime, beyond its first point |
| 9    | 0-19: the lead in the race; 20-31: a third of the rolls that hit |
| 10   | 0-5: home points made; 6-11: points that block the rearmost checker; 12-26: checkers not yet home |
"""

from __future__ import annotations

import math

from plyforge.games.backgammon.board import (
    CHECKERS,
    HOME,
    HOME_EDGE,
    IN_PLAY,
    OFF,
    POINTS,
    ROW,
    BackgammonState,
    holding,
)
from plyforge.games.backgammon.features import ROLL_LEAD, blockers, in_contact, prime_length, shots
from plyforge.jit import Words, inline
from plyforge.jit.primitives import highest_bit, popcount, unsigned

PLANES = 7
TALL_PLANES = 4
WORDS = PLANES + 4
CONTACT, RACE, LATE_CONTACT = range(3)
HEADS = 3

BOTH_IN_PLAY = IN_PLAY | IN_PLAY << ROW
BOTH_LOW_BYTES = 255 | 255 << ROW
LEAD_LEVELS = 20
LEAD_STEPS = 8.0  # levels for a lead of the square root of both pip counts, which wins 92% of races
FEW_ACTIVE = 6  # a side with no more checkers than this above its two point has crashed, or has nearly finished


@inline
def _level(count: int) -> int:
    return unsigned((1 << count) - 1)


@inline
def _progress(game: BackgammonState, side: int, occupied: int, made: int) -> int:
    rearmost = max(highest_bit(occupied), 0)
    prime = max(prime_length(made) - 1, 0)
    return _level(game.checkers[side, OFF]) | _level(rearmost >> 1) << 15 | _level(prime) << 27


@inline
def _chances(lead: int, hitting_rolls: int) -> int:
    return _level(min(max(lead, 0), LEAD_LEVELS)) | _level((hitting_rolls + 2) // 3) << LEAD_LEVELS


@inline
def _structure(game: BackgammonState, side: int, occupied: int, made: int, enemy_made: int) -> int:
    outside = CHECKERS
    for place in range(HOME_EDGE + 1):
        outside -= game.checkers[side, place]
    return _level(popcount(made & HOME)) | _level(blockers(occupied, enemy_made)) << 6 | _level(outside) << 12


@inline
def _is_late(game: BackgammonState, side: int, occupied: int) -> bool:
    spent = game.checkers[side, OFF] + game.checkers[side, 1] + game.checkers[side, 2]
    return (occupied <= HOME) | (CHECKERS - spent <= FEW_ACTIVE)


def write_inputs(game: BackgammonState, out: Words) -> int:
    side = game.on_roll
    other = 1 - game.on_roll
    any_checker = ~holding(game, 0, side) & BOTH_IN_PLAY
    plane = several = any_checker & ~holding(game, 1, side)
    out[0] = any_checker
    out[1] = several
    for count in range(2, PLANES):
        plane &= ~holding(game, count, side)
        out[count] = plane
    tall = unsigned(0)
    if plane:
        for extra in range(TALL_PLANES):
            plane &= ~holding(game, PLANES + extra, side)
            tall |= (plane >> 1 & BOTH_LOW_BYTES) << 8 * extra
    out[PLANES] = tall

    occupied = any_checker & IN_PLAY
    made = several & POINTS
    enemy = any_checker >> ROW
    enemy_made = several >> ROW & POINTS
    own_pips = game.pips[side]
    enemy_pips = game.pips[other]
    lead = int(LEAD_STEPS * (enemy_pips - own_pips + ROLL_LEAD) / math.sqrt(own_pips + enemy_pips))
    contact = in_contact(occupied, enemy)
    own_shots = shots(occupied, enemy, enemy_made) if contact else 0
    enemy_shots = shots(enemy, occupied, made) if contact else 0
    out[PLANES + 1] = _progress(game, side, occupied, made) | _progress(game, other, enemy, enemy_made) << ROW
    out[PLANES + 2] = _chances(lead, own_shots) | _chances(-lead, enemy_shots) << ROW
    out[PLANES + 3] = (
        _structure(game, side, occupied, made, enemy_made) | _structure(game, other, enemy, enemy_made, made) << ROW
    )
    if not contact:
        return RACE
    return LATE_CONTACT if _is_late(game, side, occupied) | _is_late(game, other, enemy) else CONTACT
