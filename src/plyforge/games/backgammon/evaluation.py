"""The built-in evaluation and its terms, for the player on roll. The dice, if rolled, play no part."""

from __future__ import annotations

import math

from plyforge.games.backgammon.board import BAR, CHECKERS, HOME, HOME_EDGE, OFF, BackgammonState, move_checkers, survey
from plyforge.games.backgammon.features import ROLL_LEAD, blockers, in_contact, prime_length, shots
from plyforge.jit import Float32s, inline
from plyforge.jit.primitives import duplicate, popcount

# Points for a unit of each term, while the sides are in contact. The first three are the mover's own; each of
# the rest is the mover's count less the opponent's. They are set by judgement, and moved part of the way towards a
# least-squares fit to the results of greedy self-play.
WEIGHT_OF = {
    "race": 0.3,  # the expected result if it were a race
    "shots": 0.25,  # the share of rolls that hit, weighted by the home board that the hit checker would face
    "return_shots": -0.03,  # the same for the opponent, if the mover's blots stayed
    "off": 0.13,
    "shut_out": -0.32,  # checkers on the bar, weighted by the chance of not entering
    "home_points": 0.03,
    "key_points": 0.06,  # the four, five, six and bar points
    "outer_points": 0.02,
    "prime": 0.04,
    "anchor": 0.02,
    "high_anchor": 0.06,
    "blocked": -0.09,  # closed points ahead of the rearmost checker, squared
    "back_checkers": -0.07,
    "buried": -0.025,  # checkers on the one and two points
    "stacked": -0.03,  # checkers beyond the third on the six, eight and mid points
    "blots": -0.02,
}
TERM_NAMES = tuple(WEIGHT_OF)
WEIGHTS = tuple(WEIGHT_OF.values())
TERM_COUNT = len(WEIGHTS)
OWN_TERMS = 3
CONTACT_BOUND = 2.0  # the weighted sum is squashed into this many points

KEY_POINTS = 0b1111 << 4
OUTER_POINTS = 0b1111 << 8
ANCHORS = 0b1111111 << 18
HIGH_ANCHORS = 0b1111 << 18

# Pips that a bear-off wastes: for each checker left, and more for each on the one and two points.
CHECKER_WASTE = 0.5
ACE_WASTE = 1.5
DEUCE_WASTE = 0.8
CROSSING_WASTE = 1.5  # for each checker that must still come home to save a gammon
FIRST_OFF_PIPS = 5.0
SURE = 0.999  # keeps an estimate short of a result

# Priorities, in arbitrary units.
HIT_PIP = 4
HIT = 40
POINT_MADE = 20
KEY_POINT_MADE = 30
BORNE_OFF = 60
SHOT = -3
BLOT = -6
CAME_HOME = 10


@inline
def race_lead(own: float, other: float) -> float:
    """The expected result of a race between these pip counts, by Kleinman's normal approximation."""
    return math.erf((other - own + ROLL_LEAD) / math.sqrt(max(own + other - ROLL_LEAD, 1.0)))


def _pips_to_finish(game: BackgammonState, side: int) -> float:
    waste = ACE_WASTE * game.checkers[side, 1] + DEUCE_WASTE * game.checkers[side, 2]
    return game.pips[side] + CHECKER_WASTE * (CHECKERS - game.checkers[side, OFF]) + waste


def _pips_to_save_gammon(game: BackgammonState, side: int) -> float:
    pips = FIRST_OFF_PIPS
    for place in range(HOME_EDGE + 1, BAR + 1):
        pips += game.checkers[side, place] * (place - HOME_EDGE + CROSSING_WASTE)
    return pips


def _race_value(game: BackgammonState) -> float:
    side = game.on_roll
    other = 1 - game.on_roll
    own = _pips_to_finish(game, side)
    others = _pips_to_finish(game, other)
    value = race_lead(own, others)
    if not game.checkers[other, OFF]:
        value += (1 + race_lead(own, _pips_to_save_gammon(game, other))) / 2
    if not game.checkers[side, OFF]:
        value -= (1 - race_lead(_pips_to_save_gammon(game, side), others)) / 2
    return SURE * value


@inline
def _board_strength(made: int) -> float:
    """The chance that a checker on the bar fails to enter."""
    return popcount(made & HOME) ** 2 / 36


def _side_terms(game: BackgammonState, side: int, occupied: int, made: int, enemy_made: int) -> tuple[float, ...]:
    row = game.checkers[side]
    return (
        float(row[OFF]),
        row[BAR] * _board_strength(enemy_made),
        float(popcount(made & HOME)),
        float(popcount(made & KEY_POINTS)),
        float(popcount(made & OUTER_POINTS)),
        float(prime_length(made)),
        1.0 if made & ANCHORS else 0.0,
        1.0 if made & HIGH_ANCHORS else 0.0,
        blockers(occupied, enemy_made) ** 2 / 6,
        float(row[22] + row[23] + row[24] + row[BAR]),
        float(row[1] + row[2]),
        float(max(row[6] - 3, 0) + max(row[8] - 3, 0) + max(row[13] - 3, 0)),
        float(popcount(occupied & ~made)),
    )


def _terms(game: BackgammonState) -> tuple[tuple[float, ...], tuple[float, ...], tuple[float, ...]]:
    """The mover's own terms, then both sides of the others."""
    side = game.on_roll
    occupied, made, enemy, enemy_made = survey(game, side)
    own = (
        race_lead(game.pips[side], game.pips[1 - side]),
        shots(occupied, enemy, enemy_made) / 36 * (1 + 2 * _board_strength(made)),
        shots(enemy, occupied, made) / 36 * (1 + 2 * _board_strength(enemy_made)),
    )
    return (
        own,
        _side_terms(game, side, occupied, made, enemy_made),
        _side_terms(game, 1 - side, enemy, enemy_made, made),
    )


def write_terms(game: BackgammonState, out: Float32s) -> None:
    own, ours, theirs = _terms(game)
    for index in range(OWN_TERMS):
        out[index] = own[index]
    for index in range(TERM_COUNT - OWN_TERMS):
        out[OWN_TERMS + index] = ours[index] - theirs[index]


def evaluate(game: BackgammonState) -> float:
    occupied, _, enemy, _ = survey(game, game.on_roll)
    if not in_contact(occupied, enemy):
        return _race_value(game)
    own, ours, theirs = _terms(game)
    value = 0.0
    for index in range(OWN_TERMS):
        value += WEIGHTS[index] * own[index]
    for index in range(TERM_COUNT - OWN_TERMS):
        value += WEIGHTS[OWN_TERMS + index] * (ours[index] - theirs[index])
    return value / math.sqrt(1 + (value / CONTACT_BOUND) ** 2)


def priority(game: BackgammonState, play: int) -> int:
    """Scores the position after the play by hits, points made, blots and checkers off."""
    side = game.on_roll
    other = 1 - game.on_roll
    after = duplicate(game)
    move_checkers(after, play)
    occupied, made, enemy, enemy_made = survey(after, side)
    score = BORNE_OFF * (after.checkers[side, OFF] - game.checkers[side, OFF])
    if not in_contact(occupied, enemy):
        for place in range(1, HOME_EDGE + 1):
            score += CAME_HOME * (after.checkers[side, place] - game.checkers[side, place]) * int(occupied > HOME)
        return score + popcount(occupied & HOME)
    score += HIT * (after.checkers[other, BAR] - game.checkers[other, BAR])
    score += HIT_PIP * (after.pips[other] - game.pips[other])
    score += POINT_MADE * popcount(made) + KEY_POINT_MADE * popcount(made & (KEY_POINTS | HIGH_ANCHORS))
    return score + SHOT * shots(enemy, occupied, made) + BLOT * popcount(occupied & ~made)
