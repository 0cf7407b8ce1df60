"""The tables of a rote memory's SQLite file, which several processes may use at once."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from plyforge.errors import PlyforgeError
from plyforge.evaluation.model import Model
from plyforge.evaluation.remembered import RECORD, key_scheme
from plyforge.game.rules import Rules
from plyforge.memory.rote import DEFAULT_CAPACITY, MOVES_A_TICK, is_sweep_due, survivors
from plyforge.storage.database import Database
from plyforge.storage.labels import check_label, damaged

FORMAT = 1
MEMORY_FILE = "memory.sqlite"
COUNTERS = ("moves", "depth_sum", "lookups", "hits")
SCHEMA = (
    "CREATE TABLE meta (name TEXT PRIMARY KEY, value NOT NULL)",
    "CREATE TABLE evaluators (id INTEGER PRIMARY KEY, fingerprint TEXT UNIQUE NOT NULL, kind TEXT NOT NULL)",
    """CREATE TABLE records (
        evaluator INTEGER NOT NULL, key INTEGER NOT NULL, value REAL NOT NULL, born INTEGER NOT NULL,
        depth INTEGER NOT NULL, revision INTEGER NOT NULL, PRIMARY KEY (evaluator, key)) WITHOUT ROWID""",
    "CREATE INDEX by_revision ON records (revision)",
)
UPSERT = """INSERT INTO records VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (evaluator, key) DO UPDATE SET
    value = CASE WHEN excluded.depth >= depth THEN excluded.value ELSE value END,
    depth = max(depth, excluded.depth), born = max(born, excluded.born), revision = excluded.revision"""
OWNED = np.dtype([("evaluator", "i8"), *RECORD.descr])


def memory_path(name: Any) -> Path:
    """A run's folder stands for the memory in it."""
    path = Path(name).expanduser()
    return path / MEMORY_FILE if path.is_dir() else path


class RoteFile:
    """Records belong to the evaluator that made them. To `model`, those of any other are stale."""

    def __init__(self, path: Path, model: Model, capacity: int = DEFAULT_CAPACITY) -> None:
        """`capacity` is for a file that does not exist yet."""
        self.path = path
        self.model = model
        self.meta: dict[str, Any] = {}
        self._seen = -1, -1  # the sweep and the revision that `news` last gave
        self.database = Database("rote memory", path, path, create=True)
        try:
            if self.database.is_empty:
                self._create(model.rules, capacity)
            with self._transaction(writing=False):
                self._read_meta()
        except BaseException:
            self.close()
            raise

    @contextlib.contextmanager
    def _transaction(self, writing: bool = True) -> Iterator[None]:
        """SQLite lets a column hold anything, so a value of the wrong type is damage too."""
        try:
            with self.database.transaction(writing):
                yield
        except (KeyError, ValueError, TypeError, OverflowError) as error:
            raise damaged(self.path, "rote memory", repr(error)) from None

    def _create(self, rules: Rules, capacity: int) -> None:
        with self._transaction():
            if self.database.is_empty:  # unless another process came first
                for statement in SCHEMA:
                    self.database.run(statement)
                label = {"format": FORMAT, "kind": "rote", **rules.label, "keys": key_scheme(rules)}
                counts = dict.fromkeys(("revision", "sweeps", "swept_at", *COUNTERS), 0)
                self._write_meta(label | counts | {"capacity": capacity})

    def _write_meta(self, meta: dict[str, Any]) -> None:
        self.database.run_many("INSERT OR REPLACE INTO meta VALUES (?, ?)", meta.items())
        self.meta |= meta

    def _read_meta(self) -> None:
        meta = dict(self.database.run("SELECT name, value FROM meta"))
        rules = self.model.rules
        if meta.get("kind") != "rote":
            raise damaged(self.path, "rote memory", "it is another kind of database")
        check_label(meta, rules, self.path, FORMAT)
        if meta["keys"] != key_scheme(rules):
            raise PlyforgeError(
                f"The fields or symmetries of {rules.name} have changed since {self.path} was made. Use a new file."
            )
        self.meta = meta | {name: int(meta[name]) for name in ("revision", "sweeps", "swept_at", "capacity", *COUNTERS)}

    @property
    def clock(self) -> int:
        return int(self.meta["moves"] // MOVES_A_TICK)

    def _owner(self) -> int | None:
        found: int | None = self.database.one("SELECT id FROM evaluators WHERE fingerprint = ?", self.model.fingerprint)
        return found

    def stale(self) -> dict[str, int]:
        """How many records each other kind of evaluator has here."""
        count = "(SELECT count(*) FROM records WHERE evaluator = id)"
        query = f"SELECT kind, sum({count}) FROM evaluators WHERE fingerprint != ? GROUP BY kind"
        with self._transaction(writing=False):
            return {kind: count for kind, count in self.database.run(query, self.model.fingerprint) if count}

    def news(self) -> tuple[np.ndarray, bool]:
        """The model's records that were written since the last call; or, with True, all of them."""
        with self._transaction(writing=False):
            self._read_meta()
            (sweeps, revision) = self._seen
            columns = "SELECT key, value, born, depth FROM records"
            if afresh := sweeps != self.meta["sweeps"]:
                rows = self.database.stream(f"{columns} WHERE evaluator = ? AND depth > 0", self._owner())
            else:
                query = f"{columns} INDEXED BY by_revision WHERE revision > ? AND evaluator = ? AND depth > 0"
                rows = self.database.stream(query, revision, self._owner())
            records = np.fromiter(rows, RECORD)
        self._seen = self.meta["sweeps"], self.meta["revision"]
        return records, afresh

    def write(self, records: np.ndarray, counts: dict[str, int], totals: bool = False) -> None:
        """Merge the records, add the counts (or with `totals` raise ours to them), and forget what is due."""
        with self._transaction():
            self._read_meta()
            names = self.model.fingerprint, self.model.kind
            self.database.run("INSERT OR IGNORE INTO evaluators (fingerprint, kind) VALUES (?, ?)", *names)
            meta = self.meta
            owner = self._owner()
            revision = self.meta["revision"] + 1
            self.database.run_many(UPSERT, ((owner, *row, revision) for row in records.tolist()))
            counts = {name: max(meta[name], count) if totals else meta[name] + count for name, count in counts.items()}
            self._write_meta(counts | {"revision": revision})
            if is_sweep_due(
                self.database.one("SELECT count(*) FROM records"), meta["capacity"], self.clock - meta["swept_at"]
            ):
                self._sweep(owner)

    def _sweep(self, owner: int | None) -> None:
        records = np.fromiter(self.database.stream("SELECT evaluator, key, value, born, depth FROM records"), OWNED)
        gone = records[~survivors(records, self.clock, self.meta["capacity"], records["evaluator"] != owner)]
        self.database.run_many(
            "DELETE FROM records WHERE evaluator = ? AND key = ?", gone[["evaluator", "key"]].tolist()
        )
        self._write_meta({"swept_at": self.clock, "sweeps": self.meta["sweeps"] + bool(len(gone))})

    def close(self) -> None:
        self.database.close()
