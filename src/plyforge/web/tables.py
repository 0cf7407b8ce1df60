"""The games that are being played. One that is kept is shared by all tabs, and can be opened again from its sheet."""

from __future__ import annotations

import contextlib
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from plyforge.arena.session import Session
from plyforge.game.commentary import status_of
from plyforge.jit.limits import Control
from plyforge.web import limits
from plyforge.web.lessons import UndoableSession
from plyforge.web.lines import line_of
from plyforge.web.sheets import Kept, Place, Sheet, Shelf

CLOSED = "This game is no longer open. Reload the page to go on with it."
CHANGED = "The game has changed in another tab, so that move was not made."


class Table:
    def __init__(self, session: UndoableSession, sheet: Sheet, shelf: Shelf, place: Place | None) -> None:
        self.id = secrets.token_urlsafe(12)
        self.used = time.monotonic()
        self.pages = 1  # that have it open
        self.rules = session.position.rules
        self.sheet = sheet
        self.place = place
        self._shelf = shelf
        self._session = session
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

    def _note(self) -> None:
        """Bring the sheet up to the session. What a loaded record said of its ending goes with that ending."""
        session = self._session
        moves = session.position.history
        changes = {"moves": moves, "resigned": session.resigned, "over": session.result is not None}
        if session.result is None:
            comments = {ply: text for ply, text in self.sheet.comments.items() if ply <= len(moves)}
            changes |= {"players": (), "result": None, "comments": comments}
        self.sheet = self.sheet.model_copy(update=changes)
        self.keep()

    def keep(self) -> None:
        if self.place:
            self._shelf.put(self.place, Kept(sheet=self.sheet, lesson=self._session.lesson))

    def state(self) -> dict[str, Any]:
        session = self._session
        sheet = self.sheet
        return line_of(session.position) | {
            **sheet.model_dump(include={"player", "ratings", "tags", "comments"}, exclude_none=True),
            "id": self.id,
            "version": sheet.version,
            "opponent": session.seat.name,
            "players": sheet.players or session.record().players,
            "side": session.person,
            "first_ply": session.first_ply,
            "result": session.result,
            "resigned": session.resigned,
            "yours": session.waits_for_person,
            "status": status_of(session.position),
            "on_board": session.position.over,
            "lessons": session.lesson.sentences if session.lesson and session.result is not None else [],
        }

    def advance(self, control: Control) -> dict[str, Any]:
        """Roll the dice or have the opponent move, if that is due."""
        self._searches.add(control)
        try:
            with self._held() as session:
                control.stop_after(limits.SECONDS)
                analysis = None
                if session.result is None and not session.waits_for_person:
                    analysis = session.step(control)
                    self._note()
                return self.state() | {"analysis": analysis and analysis.as_dict()}
        finally:
            self._searches.discard(control)

    def change(self, action: Callable[[Session], None], version: str | None = None) -> dict[str, Any]:
        """The person acts, and need not wait for the opponent's search. `version` is the one that the person saw."""
        self._stop_searches()
        with self._held() as session:
            if version not in (None, self.sheet.version):
                raise limits.StaleError(CHANGED)
            action(session)
            self._note()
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
        self.keeping = threading.Lock()  # so that two tabs cannot both open a kept game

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

    def kept(self, place: Place) -> Table | None:
        return next((table for table in list(self._tables.values()) if table.place == place), None)

    def leave(self, name: str) -> None:
        """It closes when its last page has left."""
        if table := self._tables.get(name):
            table.pages -= 1
            if table.pages <= 0:
                self.close(name)

    def close(self, *names: str) -> None:
        """These, or else all."""
        for name in names or list(self._tables):
            if table := self._tables.pop(name, None):
                table.close()
