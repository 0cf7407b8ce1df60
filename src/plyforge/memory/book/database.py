"""The tables of a book's SQLite file."""

from __future__ import annotations

from pathlib import Path

from plyforge.game.rules import Rules
from plyforge.storage.database import Database, check_writable
from plyforge.storage.labels import check_label, damaged

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"PlyB")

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


class BookDatabase(Database):
    """Without `file`, it is an empty book in memory. Messages name it `path`."""

    def __init__(self, rules: Rules, path: Path, file: Path | None, writable: bool) -> None:
        if file and writable:
            check_writable(file, "book")
        super().__init__("book", path, file, create=writable)
        self.rules = rules
        try:
            with self.transaction(writing=writable):
                self._prepare(writable or not file)
        except BaseException:
            self.close()
            raise

    def _prepare(self, may_create: bool) -> None:
        if self.is_empty and may_create:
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

    def note(self, name: str) -> str:
        return str(self.one("SELECT value FROM about WHERE name = ?", name) or "")

    def set_note(self, name: str, value: object) -> None:
        self.run("INSERT OR REPLACE INTO about VALUES (?, ?)", name, str(value))
