"""From the moves of a record to a position."""

from __future__ import annotations

import re
from collections.abc import Sequence

from plyforge.errors import AmbiguousMoveError, MoveError
from plyforge.game.position import Position
from plyforge.games.xiangqi.notation import ALGEBRAIC

MOST_READINGS = 64
_RANKS_FROM_ONE = re.compile(r"([a-i])(10|[1-9])-?([a-i])(10|[1-9])", re.IGNORECASE)


class ReplayError(MoveError):
    def __init__(self, message: str, index: int) -> None:
        super().__init__(message)
        self.index = index


def _follow(start: Position, names: Sequence[str]) -> Position:
    """Records often name only the file where two like pieces share it, so every reading is kept until it fails."""
    readings = [start]
    ambiguity = None
    for index, name in enumerate(names):
        following = []
        errors = []
        for position in readings:
            try:
                following.append(position.play(position.code_of(name)))
            except AmbiguousMoveError as error:
                following += map(position.play, error.candidates)
                ambiguity = ambiguity if len(readings) > 1 else ReplayError(str(error), index)
            except MoveError as error:
                errors.append(error)
        if not following:
            raise ReplayError(str(errors[0]), index)
        readings = following
        if len(readings) > MOST_READINGS:
            break
    if ambiguity and len(readings) > 1:
        raise ambiguity
    return readings[0]


def _may_count_from_one(names: Sequence[str]) -> bool:
    """One move that is a rank off is more likely a slip."""
    if all(map(_RANKS_FROM_ONE.fullmatch, names)):
        return any("10" in name for name in names)
    return len(names) > 1 and all(ALGEBRAIC.fullmatch(name) and not re.search("(?<!1)0", name) for name in names)


def replay(start: Position, names: Sequence[str]) -> Position:
    """Fairy-Stockfish and its like number the ranks from 1, which shows only in the game as a whole."""
    try:
        return _follow(start, names)
    except ReplayError as error:
        if not _may_count_from_one(names):
            raise
        try:
            return _follow(start, [re.sub("10|[1-9]", lambda rank: str(int(rank[0]) - 1), name) for name in names])
        except ReplayError as other:
            raise max(error, other, key=lambda fault: fault.index) from None
