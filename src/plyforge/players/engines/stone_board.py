"""Reads a game in which stones are placed on a square board, knowing nothing of how its class numbers the moves."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from plyforge.game.game import fields_of
from plyforge.game.position import Position
from plyforge.game.rules import Rules

Point: TypeAlias = tuple[int, int] | None  # a row and a column of the field, or None for the pass

SMALLEST = 3  # a smaller board has no room for the trial games that tell one game from another


class StoneBoard:
    """One field of `cells`, and the point that each player's moves fill in it.

    The points are learned on an almost empty board, since later a stone may be captured by its own move.
    """

    def __init__(self, rules: Rules, field: str) -> None:
        self.start = Position(rules)
        self.field = field
        self.size = math.isqrt(fields_of(rules.game)[field].count)
        self.points = [divmod(at, self.size) for at in range(self.size**2)]
        self.point_of: tuple[dict[int, Point], dict[int, Point]] = {}, {}  # by player, then by move

    @classmethod
    def of(cls, rules: Rules) -> StoneBoard | None:
        """The game's board, if it has one on which the players begin by placing a stone anywhere."""
        for name, field in fields_of(rules.game).items():
            side = math.isqrt(field.count)
            if field.kinds and side >= SMALLEST and field.shape in ((side, side), (side * side,)):
                board = cls(rules, name)
                if board._learn_moves():
                    return board
        return None

    def _learn_moves(self) -> bool:
        if not self._learn_from(self.start, 0):
            return False
        # The second player cannot fill the first stone's point, so two first stones are needed.
        for point in (self.points[0], self.points[-1]):
            reply = self.after([point])
            if reply is None or not self._learn_from(reply, 1):
                return False
        return all(set(known.values()) >= set(self.points) for known in self.point_of)

    def _learn_from(self, position: Position, player: int) -> bool:
        if position.turn != player:
            return False
        known = self.point_of[player]
        before = self.cells(position)
        is_empty = before == self.cells(self.start)
        for code in position.codes:
            filled = np.argwhere(is_empty & (self.cells(position.play(code)) != before)).tolist()
            earlier = known.setdefault(code, None)
            if not filled:
                continue  # the pass, or a swap that is written as a move on the first stone
            point = filled[0][0], filled[0][1]
            if len(filled) > 1 or earlier not in (None, point):
                return False
            known[code] = point
        return True

    def cells(self, position: Position) -> Any:
        return np.asarray(getattr(position.game, self.field)).reshape(self.size, self.size)

    def is_empty(self, position: Position, point: Point) -> bool:
        return bool(self.cells(position)[point] == self.cells(self.start)[point])

    def after(self, points: Iterable[Point], position: Position | None = None) -> Position | None:
        """The position after these moves, by default from the start; None unless the players can make them in turn."""
        position = position or self.start
        for point in points:
            if position.over or position.turn != position.ply % 2:
                return None
            known = self.point_of[position.turn]
            codes = [code for code in position.codes if code in known and known[code] == point]
            if not codes:
                return None
            position = position.play(codes[0])
        return position
