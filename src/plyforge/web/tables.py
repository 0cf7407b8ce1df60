"""The games that are being played. A page keeps its own copy of the moves, so it can always open one again."""

from __future__ import annotations

import contextlib
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from plyforge.arena.session import Session
from plyforge.jit.limits import Control
from plyforge.web import limits
from plyforge.web.catalogue import line_of

CLOSED = "This game is no longer open. Reload the page to go on with it."


class Table:
    def __init__(self, session: Session, opponent: str) -> None:
        self.id = secrets.token_urlsafe(12)
        self.used = time.monotonic()
        self._session = session
        self._opponent = opponent
        self._lock = threading.Lock()
        self._closed = False
        self._searches: set[Control] = set()

    @contextlib.contextmanager
    def _held(self) -> Iterator[Session]:
        with self._lock:
            if self._closed:
                raise limits.GoneError(CLOSED)
            yield self._session

    def _stop_searches(self) -> None:
        for control in list(self._searches):
            control.stop()

    def state(self) -> dict[str, Any]:
        session = self._session
        return line_of(session.position) | {
            "id": self.id,
            "opponent": self._opponent,
            "side": session.person,
            "first_ply": session.first_ply,
            "result": session.result,
            "resigned": session.resigned,
            "yours": session.waits_for_person,
        }

    def advance(self, control: Control) -> dict[str, Any]:
        """Roll the dice or have the opponent move, if that is due."""
        self._searches.add(control)
        try:
            with self._held() as session:
                control.stop_after(limits.SECONDS)
                analysis = session.step(control) if session.result is None and not session.waits_for_person else None
                return self.state() | {"analysis": analysis and analysis.as_dict()}
        finally:
            self._searches.discard(control)

    def change(self, action: Callable[[Session], None]) -> dict[str, Any]:
        """The person acts, and need not wait for the opponent's search."""
        self._stop_searches()
        with self._held() as session:
            action(session)
            return self.state()

    def close(self) -> None:
        self._stop_searches()
        with contextlib.suppress(limits.GoneError), self._held() as session:
            self._closed = True
            session.seat.close()


class Tables:
    def __init__(self) -> None:
        self._tables: dict[str, Table] = {}
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._tables)

    def make_room(self) -> None:
        if len(self) >= limits.OPEN_GAMES:
            oldest = min(list(self._tables.values()), key=lambda table: table.used)
            if time.monotonic() - oldest.used < limits.IDLE_SECONDS:
                raise limits.BusyError(
                    f"{limits.OPEN_GAMES} games are open, which is the limit. Close a tab, and try again."
                )
            self.close(oldest.id)

    def add(self, table: Table) -> None:
        with self._lock:
            self.make_room()
            self._tables[table.id] = table

    def find(self, name: str) -> Table:
        if not (table := self._tables.get(name)):
            raise limits.GoneError(CLOSED)
        table.used = time.monotonic()
        return table

    def close(self, *names: str) -> None:
        """These, or else all."""
        for name in names or list(self._tables):
            if table := self._tables.pop(name, None):
                table.close()
