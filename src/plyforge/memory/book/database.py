"""A book's SQLite file: its tables, its transactions, and its faults in users' words.

It keeps SQLite's rollback journal, so a book at rest is one file that may lie on a read-only or shared disk.
"""

from __future__ import annotations

import contextlib
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from plyforge.core.errors import PlyforgeError
from plyforge.core.rules import Rules
from plyforge.core.storage import cannot_write
from plyforge.core.stored import check_label, damaged

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"PlyB")
WAIT_SECONDS = 120  # for another process's transaction

TABLES = {
    "about": "(name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "moves": """(position INTEGER, move TEXT, games INTEGER NOT NULL, decided INTEGER NOT NULL,
        points INTEGER NOT NULL, PRIMARY KEY (position, move)) WITHOUT ROWID""",
    "polyglot": "(key INTEGER NOT NULL, move INTEGER NOT NULL, weight INTEGER NOT NULL, learn INTEGER NOT NULL)",
    "fens": "(position INTEGER, fen TEXT, PRIMARY KEY (position, fen)) WITHOUT ROWID",
    "learned": """(position INTEGER, move TEXT, shift INTEGER NOT NULL DEFAULT 0, learn REAL NOT NULL DEFAULT 0,
        banned INTEGER NOT NULL DEFAULT 0, games INTEGER NOT NULL DEFAULT 0, points INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (position, move)) WITHOUT ROWID""",
    "graph": """(position INTEGER, move TEXT, turn INTEGER NOT NULL, probability REAL, kind TEXT NOT NULL,
        value REAL NOT NULL, estimate REAL, grown INTEGER NOT NULL, child INTEGER,
        PRIMARY KEY (position, move)) WITHOUT ROWID""",
    "games": """(id INTEGER PRIMARY KEY, time TEXT NOT NULL, rule TEXT NOT NULL, source TEXT NOT NULL,
        result REAL NOT NULL, start TEXT NOT NULL, moves TEXT NOT NULL, digest TEXT)""",
    "changes": """(position INTEGER NOT NULL, move TEXT NOT NULL, game INTEGER NOT NULL, ban INTEGER NOT NULL,
        reason TEXT NOT NULL)""",
}
INDEXES = ("polyglot (key)", "graph (child)", "games (digest)", "changes (position, move)")


def is_sqlite(path: Path) -> bool:
    """Asked of SQLite itself: closing any other handle on the file would drop this process's locks on it."""
    if not path.is_file() or not path.stat().st_size:
        return False
    try:
        with contextlib.closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=rw", 0, uri=True)) as connection:
            connection.execute("PRAGMA application_id")
    except sqlite3.Error as error:
        return error.sqlite_errorcode not in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CANTOPEN)
    return True


def _read_only(path: Path) -> PlyforgeError:
    return PlyforgeError(
        f"The book {path} is read-only, or its folder is, so it cannot be changed. Make it writable, or use a copy."
    )


def check_writable(path: Path) -> None:
    """The mode counts even for a superuser, since it says what the file's owner wants."""
    for each in (path, path.resolve().parent):
        if each.exists() and not (os.access(each, os.W_OK) and each.stat().st_mode & 0o222):
            raise _read_only(path)


class Database:
    """Without `file`, it is an empty book in memory. Messages name it `path`. Threads may share it."""

    def __init__(self, rules: Rules, path: Path, file: Path | None, writable: bool) -> None:
        self.rules, self.path, self._lock = rules, path, threading.RLock()
        if file and writable:
            check_writable(file)
            try:
                file.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise cannot_write(path, error) from None
        # Even a reader asks for write access, to roll back what a killed writer left. SQLite does without if it must.
        address = f"{file.resolve().as_uri()}?mode={'rwc' if writable else 'rw'}" if file else ":memory:"
        with self._guarded():
            self.connection = sqlite3.connect(
                address, WAIT_SECONDS, uri=True, isolation_level=None, check_same_thread=False
            )
        try:
            with self.transaction(writing=writable):
                self._prepare(writable or not file)
        except BaseException:
            self.close()
            raise

    def _prepare(self, may_create: bool) -> None:
        if not self.one("SELECT count(*) FROM sqlite_master") and may_create:
            self.run(f"PRAGMA application_id = {APPLICATION_ID}")
            for name, columns in TABLES.items():
                self.run(f"CREATE TABLE {name} {columns}")
            for index in INDEXES:
                self.run(f"CREATE INDEX {index.split()[0]}_index ON {index}")
            self.run_many("INSERT INTO about VALUES (?, ?)", {"format": FORMAT, **self.rules.label}.items())
        if self.one("PRAGMA application_id") != APPLICATION_ID:
            raise damaged(self.path, "book", "it is empty, or another kind of database")
        try:
            check_label(dict(self.run("SELECT name, value FROM about")), self.rules, self.path, FORMAT)
        except (KeyError, ValueError):
            raise damaged(self.path, "book", "its label is incomplete") from None
        for name in TABLES:  # a file that was cut short fails here rather than in mid-game
            self.run(f"SELECT * FROM {name} LIMIT 1")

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
            return _read_only(self.path)
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            return PlyforgeError(
                f"Cannot write {self.path}: {error}. What it held is safe. Free some space, and run again."
            )
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            return PlyforgeError(
                f"Another program has locked {self.path} for {WAIT_SECONDS} s. Close it, and run again."
            )
        if code == sqlite3.SQLITE_CANTOPEN:
            return PlyforgeError(f"Cannot open the book {self.path}. Check its name and its permissions.")
        return damaged(self.path, "book", error)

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

    def stream(self, statement: str) -> Iterator[Any]:
        with self._guarded():
            cursor = self.connection.execute(statement)
        while True:
            with self._guarded():
                rows = cursor.fetchmany(4096)
            if not rows:
                return
            yield from rows

    def run_many(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        with self._guarded():
            self.connection.executemany(statement, rows)

    def note(self, name: str) -> str:
        return str(self.one("SELECT value FROM about WHERE name = ?", name) or "")

    def set_note(self, name: str, value: object) -> None:
        self.run("INSERT OR REPLACE INTO about VALUES (?, ?)", name, str(value))

    def copy_to(self, target: Database) -> None:
        """Replace all that `target` holds, in one transaction that its other users see whole."""
        with target._guarded():
            self.connection.backup(target.connection)

    def close(self) -> None:
        with self._lock:
            self.connection.close()
