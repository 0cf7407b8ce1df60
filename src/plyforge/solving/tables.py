"""What all tables of known results offer, and the moves that they recommend."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from plyforge.game.position import Position
from plyforge.game.rules import Oracle, Rules
from plyforge.search.agent import Line

TOLERANCE = 1e-6  # a proof keeps its results to seven digits
LONGEST_LINE = 2000


class Bounds(NamedTuple):
    """What is known of a result."""

    low: float = -math.inf
    high: float = math.inf
    plies: int | None = None  # that the winner needs to secure it, or to make the next progress

    @property
    def is_exact(self) -> bool:
        return reaches(self.low, self.high)

    def seen_by(self, position: Position) -> Bounds:
        """From player 0's result to the mover's, or back."""
        if position.rules.worth_sign(position.turn) > 0:
            return self
        return Bounds(-self.high + 0.0, -self.low + 0.0, self.plies)


def reaches(value: float, bound: float) -> bool:
    return value >= bound or math.isclose(value, bound, rel_tol=TOLERANCE / 10)


class Tables(Oracle):
    """A subclass sets `look_up` to one of its entries. It changes nothing, so threads share it."""

    rules: Rules

    def bounds(self, position: Position) -> Bounds:
        """For player 0, in a game that is not over."""
        raise NotImplementedError

    def bounds_after_move(self, child: Position) -> Bounds:
        """The same, but `plies` are those that follow the move."""
        return self.bounds(child)

    @property
    def knows_distances(self) -> bool:
        """Whether its wins are the quickest."""
        return False

    @property
    def heeds_counters(self) -> bool:
        """Whether a win in it is sure to come before any draw rule."""
        return True


def bounds_by_move(tables: Tables, position: Position, codes: Iterable[int] = ()) -> dict[int, Bounds]:
    """For the side to move, the best first: the quickest of equal wins, and the slowest of equal losses."""
    found = {}
    for code in codes or position.codes:
        child = position.play(code)
        bounds = Bounds(child.result, child.result, 0) if child.over else tables.bounds_after_move(child)
        found[code] = bounds.seen_by(position)

    def merit(code: int) -> tuple[float, float, float]:
        low, high, plies = found[code]
        hurries = low >= 0 or position.rules.players == 1
        distance = LONGEST_LINE if plies is None else plies
        return low, high, -distance if hurries else distance

    return {code: found[code] for code in sorted(found, key=merit, reverse=True)}


def settled_move(tables: Tables, position: Position, moves: dict[int, Bounds]) -> tuple[int, Bounds] | None:
    """The first of `bounds_by_move` and its result, if the tables show that no move is better."""
    code, best = next(iter(moves.items()))
    own = tables.bounds(position).seen_by(position)
    most = min(own.high, max(bounds.high for bounds in moves.values()), position.rules.result_bound)
    least = max(best.low, -position.rules.result_bound)
    return (code, Bounds(least, least, best.plies)) if math.isfinite(least) and reaches(least, most) else None


def best_play(tables: Tables, position: Position, most_plies: int = LONGEST_LINE) -> Position:
    """Where the tables' moves lead. They may stop short of the end: at chance, in a cycle, or for want of knowledge."""
    seen: set[Position] = set()
    while position.is_decision and position not in seen and len(seen) < most_plies:
        seen.add(position)
        if not (settled := settled_move(tables, position, bounds_by_move(tables, position))):
            break
        position = position.play(settled[0])
    return position


def tidy(value: float) -> float:
    """Without the noise in its last digits, and as an integer if it is one."""
    value = float(value)
    if value.is_integer():
        return int(value)
    value = round(value, 6) if abs(value) >= 1 else float(f"{value:.7g}")
    return 0 if abs(value) < TOLERANCE / 1000 else int(value) if value.is_integer() else value


def win_chance_of(position: Position, value: float) -> float | None:
    """A draw counts half. Where dice average wins of several sizes, the value does not tell."""
    facts = position.rules.facts
    if position.rules.players != 2 or (facts.has_chance and facts.graded):
        return None
    return tidy((1 + value / facts.max_result) / 2) if facts.has_chance else (1 + (value > 0) - (value < 0)) / 2


def line_of_result(position: Position, codes: tuple[int, ...], value: float, exact: bool, plies: int | None) -> Line:
    chance = win_chance_of(position, value)
    return Line(codes, tidy(value), exact, None, plies if value else None, None if chance is None else lambda: chance)
