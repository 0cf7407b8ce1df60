"""One scale for estimates and results, in games without chance.

A won game scores above every estimate: first by the size of the result, then by how soon it comes. A draw is 0.
"""

from __future__ import annotations

import functools
import math

from plyforge.evaluation import Model
from plyforge.game.game import game_score
from plyforge.game.rules import Rules
from plyforge.jit import inline
from plyforge.search.agent import Line
from plyforge.search.proofs import is_greatest

INFINITY = math.inf
DECISIVE = 2.0**50  # estimates lie below
WIN = 2.0**51  # the least score of a won game
PLY_ROOM = 4096  # scores that each result has for its distances in plies
RESULT_STEPS = 2.0**20  # to a unit of result
CENTIPAWNS = 170  # the advantage in chess at which the odds of winning are e to 1
SUREST = 0.9999  # an estimate stays below a result


def largest_estimate(rules: Rules) -> float:
    """The size to which a search cuts estimates down. With chance they share the scale of results."""
    return rules.facts.max_result if rules.facts.linear else DECISIVE / 2


@inline
def result_score(result: float, ply: int) -> float:
    """The score of a game that ends `ply` plies from the root, for the player whose result it is."""
    if result == 0:
        return 0.0
    size = WIN + math.floor(abs(result) * RESULT_STEPS + 0.5) * PLY_ROOM + (PLY_ROOM - 1 - ply)
    return size if result > 0 else -size


@inline
def moved_away(score: float, plies: int) -> float:
    """The same score, seen from so many plies earlier."""
    if abs(score) < DECISIVE:
        return score
    return score - plies if score > 0 else score + plies


@inline
def result_of(score: float) -> float:
    """The result behind a decisive score."""
    return math.copysign((abs(score) - WIN) // PLY_ROOM / RESULT_STEPS, score)


def decode(score: float) -> tuple[float, int]:
    """The result and the distance in plies behind a decisive score."""
    return round(result_of(score), 6), PLY_ROOM - 1 - int(abs(score) - WIN) % PLY_ROOM


def centipawns(chance: float) -> float:
    """The advantage that gives this chance of winning in chess."""
    chance = min(max(chance, 1 - SUREST), SUREST)
    return CENTIPAWNS * math.log(chance / (1 - chance))


def whole(value: float) -> float:
    """The value as an integer if it is one, so that it prints without a point."""
    return int(value) if value.is_integer() else value


def line_of(model: Model, codes: tuple[int, ...], score: float, proven: bool) -> Line:
    """A search's score in users' terms. `proven` says that no estimate went into it."""
    if model.rules.facts.linear or (abs(score) < DECISIVE and not proven):
        value = whole(model.in_game_units(score + 0.0))
        return Line(codes, value, proven, score, chance=functools.partial(model.win_chance, score))
    result, plies = decode(score) if score else (0.0, None)
    unbeatable = is_greatest(model.rules, abs(result))
    return Line(codes, whole(result), proven or unbeatable, None, plies, lambda: game_score(result))


def line_of_worth(rules: Rules, codes: tuple[int, ...], worth: float, exact: bool = False) -> Line:
    """`worth` is the mover's. With three or more players, the value is the expected share of first place."""
    if rules.players <= 2:
        return Line(codes, whole(worth + 0.0), exact, None if exact else worth)
    share = (1 + worth) / 2
    return Line(codes, whole(share), exact, None if exact else share, chance=functools.partial(float, share))
