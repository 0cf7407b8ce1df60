"""The seat behind `Player.choose`, which follows the game that a user's own program is running."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable
from typing import Any

from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.players.seat import Seat

MOST_REPLIES = 1000  # that are tried in order to find the way to a position


def joined(position: Position, last: Position | None) -> Position:
    """A position without a history gets that of the last one, if it is the same or a move leads to it.

    Searches need the history to keep their tree, and to know of repetitions.
    """
    if last is None or position.parent is not None or last.over:
        return position
    state = position.state
    if last.state == state:
        return last
    child = last.rules.child
    code = next((code for code in last.codes[:MOST_REPLIES] if child(last.state, code) == state), None)
    if code is None or last.play(code).over:  # the caller's own loop may know no draw by repetition
        return position
    return last.play(code)


class Companion:
    """It holds one seat, for the game that it was last asked about. A copy starts without one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._seat: Seat | None = None
        self._release: Callable[[], object] = lambda: None
        self._last: Position | None = None  # after the move that was last chosen

    def choose(self, position: Position, start: Callable[[Rules], Seat]) -> str:
        with self._lock:
            if self._seat is None or self._seat.rules is not position.rules:
                self._leave()
                self._seat = start(position.rules)
                self._release = weakref.finalize(self, self._seat.close)
                self._seat.warm_up()
            analysis = self._seat.think(joined(position, self._last))
            self._last = analysis.position.play(analysis.code)
            return analysis.move

    def _leave(self) -> None:
        self._release()
        self._seat = None
        self._last = None

    def close(self) -> None:
        with self._lock:
            self._leave()

    def __reduce__(self) -> tuple[Any, ...]:
        return Companion, ()
