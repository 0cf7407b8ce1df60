"""A SQLite file: its transactions, and its faults in users' words. Books and rote memories are such files.

It keeps SQLite's rollback journal, so a database at rest is one file that may lie on a read-only or shared disk.
"""

from __future__ import annotations

import contextlib
import os
import sqlite3
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePath
from typing import Any

from plyforge.errors import PlyforgeError
from plyforge.storage.files import cannot_write
from plyforge.storage.labels import damaged

WAIT_SECONDS = 120  # for another process's transaction
STREAMED_ROWS = 4096  # at a time


def sqlite_uri(path: PurePath, mode: str) -> str:
    """SQLite refuses a host in a URI, so the server of a Windows share goes into the path."""
    uri = path.as_uri()
    if not uri.startswith("file:///"):
        uri = uri.replace("file://", "file:////", 1)
    return f"{uri}?mode={mode}"


def is_sqlite(path: Path) -> bool:
    """Asked of SQLite itself: closing any other handle on the file would drop this process's locks on it."""
    if not path.is_file() or not path.stat().st_size:
        return False
    try:
        with contextlib.closing(sqlite3.connect(sqlite_uri(path.resolve(), "rw"), timeout=0, uri=True)) as connection:
            connection.execute("PRAGMA application_id")
    except sqlite3.Error as error:
        return error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CANTOPEN)
    return True


def _read_only(path: Path, what: str) -> PlyforgeError:
    return PlyforgeError(
        f"The {what} {path} is read-only, or its folder is, so it cannot be changed. Make it writable, or use a copy."
    )


def check_writable(path: Path, what: str) -> None:
    """The mode counts even for a superuser, since it says what the file's owner wants."""
    # Windows marks folders such as Documents as read-only, and means by it only that they have their own icon.
    places = [path] if sys.platform == "win32" else [path, path.resolve().parent]
    for each in places:
        if each.exists() and not (os.access(each, os.W_OK) and each.stat().st_mode & 0o222):
            raise _read_only(path, what)


class Database:
    """An open database, which threads may share. Each change is one transaction, so a kill never spoils it."""

    def __init__(self, what: str, path: Path, file: Path | None, create: bool) -> None:
        """Messages speak of `what` at `path`. Without `file` it lies in memory. With `create` a missing one is made."""
        self.what = what
        self.path = path
        self._lock = threading.RLock()
        if file and create:
            try:
                file.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise cannot_write(path, error) from None
        # Even a reader asks for write access, to roll back what a killed writer left. SQLite does without if it must.
        address = sqlite_uri(file.resolve(), "rwc" if create else "rw") if file else ":memory:"
        with self._guarded():
            self.connection = sqlite3.connect(
                address, timeout=WAIT_SECONDS, uri=True, isolation_level=None, check_same_thread=False
            )

    @property
    def is_empty(self) -> bool:
        return not self.one("SELECT count(*) FROM sqlite_master")

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (sqlite3.ProgrammingError, sqlite3.InterfaceError):
            raise
        except sqlite3.Error as error:
            raise self._explained(error) from None

    def _explained(self, error: sqlite3.Error) -> PlyforgeError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_READONLY:
            return _read_only(self.path, self.what)
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            return PlyforgeError(
                f"Cannot write {self.path}: {error}. What it held is safe. Free some space, and run again."
            )
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            return PlyforgeError(
                f"Another program has locked {self.path} for {WAIT_SECONDS} s. Close it, and run again."
            )
        if code == sqlite3.SQLITE_CANTOPEN:
            return PlyforgeError(f"Cannot open the {self.what} {self.path}. Check its name and its permissions.")
        return damaged(self.path, self.what, error)

    @contextlib.contextmanager
    def transaction(self, writing: bool = True) -> Iterator[None]:
        """All of it or none. Within another transaction, it is part of that one."""
        with self._guarded():
            if self.connection.in_transaction:
                yield
                return
            try:
                self.connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                yield
                self.connection.execute("COMMIT")
            finally:
                self.connection.rollback()

    def run(self, statement: str, *values: Any) -> list[Any]:
        """The statement's rows. It spells out `_guarded`, which would be a good part of the cost of a look-up."""
        try:
            with self._lock:
                return self.connection.execute(statement, values).fetchall()
        except (sqlite3.ProgrammingError, sqlite3.InterfaceError):
            raise
        except sqlite3.Error as error:
            raise self._explained(error) from None

    def one(self, statement: str, *values: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.run(statement, *values)
        return rows[0][0] if rows else None

    def stream(self, statement: str, *values: Any) -> Iterator[Any]:
        with self._guarded():
            cursor = self.connection.execute(statement, values)
        while True:
            with self._guarded():
                rows = cursor.fetchmany(STREAMED_ROWS)
            if not rows:
                return
            yield from rows

    def run_many(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        with self._guarded():
            self.connection.executemany(statement, rows)

    def copy_to(self, target: Database) -> None:
        """Replace all that `target` holds, in one transaction that its other users see whole."""
        with target._guarded():
            self.connection.backup(target.connection)

    def close(self) -> None:
        with self._lock:
            self.connection.close()
