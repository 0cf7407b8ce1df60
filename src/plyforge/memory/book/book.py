"""A book, open for looking up positions. Moves on record, Polyglot entries and learning lie in tables of their own."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from plyforge.errors import MoveError, PlyforgeError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE_OF_TWO
from plyforge.memory.book import polyglot
from plyforge.memory.book.database import BookDatabase
from plyforge.memory.book.entries import BookMove, set_shares
from plyforge.memory.book.graph import ESTIMATE, PROVEN, Graph, for_mover
from plyforge.memory.book.polyglot import Entry, PolyglotFile
from plyforge.storage.database import is_sqlite
from plyforge.storage.files import FilePath

REASONS_SHOWN = 3


def is_polyglot(path: Path) -> bool:
    return path.suffix.lower() == polyglot.SUFFIX and not is_sqlite(path)


def is_book(path: Path) -> bool:
    return is_polyglot(path) or is_sqlite(path)


class Book:
    """With `writable`, a missing file is made. Other processes may use the file at the same time."""

    def __init__(self, rules: Rules, file: FilePath, writable: bool = False, name: Path | None = None):
        rules.require_two("An opening book", "Train a model with selfplay instead.")
        path = Path(file).expanduser()
        self.rules = rules
        self.path = name or path
        self.foreign = None
        if path.is_dir() or (path.exists() and not path.is_file()):
            raise PlyforgeError(f"{path} is no file. Give a book's file name, such as {rules.name}.book.")
        if not writable and not path.exists():
            raise PlyforgeError(f"There is no book at {path}. Make one with `plyforge book build`.")
        if is_polyglot(path):
            polyglot.needed_dialect(rules, path)
            if writable:
                raise PlyforgeError(
                    f"{path} names a Polyglot book, which has no room for learning. Convert it with "
                    f"`plyforge book build {rules.name} {path} --out {path.with_suffix('.book')}`, and use that."
                )
            self.foreign = PolyglotFile(path)
        self.database = BookDatabase(rules, self.path, path if self.foreign is None else None, writable)
        self.graph = Graph(self.database, self.keep_fen)

    @property
    def rule(self) -> str:
        """The rule that taught it last, which decides how a player that learns nothing chooses."""
        return self.database.note("rule")

    def keep_fen(self, position: Position) -> None:
        """A key cannot be turned back into a position, so exporting needs this of each."""
        if dialect := polyglot.dialect_of(self.rules):
            self.database.run("INSERT OR IGNORE INTO fens VALUES (?, ?)", position.identity, dialect.fen(position))

    def polyglot_entries(self) -> Iterator[Entry]:
        if self.foreign is not None:
            return iter(self.foreign)
        rows = self.database.stream("SELECT * FROM polyglot ORDER BY key, rowid")
        return (Entry(key + polyglot.SIGN, *rest) for key, *rest in rows)

    def _polyglot_moves(self, position: Position, fen: str) -> Iterator[tuple[str, Entry]]:
        if self.foreign is None and not self.database.one("SELECT 1 FROM polyglot LIMIT 1"):
            return
        dialect = polyglot.needed_dialect(self.rules, self.path)
        key = dialect.key(fen := fen or dialect.fen(position))
        rows = self.database.run("SELECT * FROM polyglot WHERE key = ? ORDER BY rowid", key - polyglot.SIGN)
        for entry in map(Entry._make, rows) if self.foreign is None else self.foreign.find(key):
            yield dialect.move_name(fen, entry.move), entry

    def lookup(self, position: Position, fen: str = "") -> list[BookMove]:
        """The legal moves that it knows, without shares or reasons. `fen` is Polyglot's, if the history is lost."""
        if position.turn == CHANCE_OF_TWO:
            return []
        key = position.identity
        run = self.database.run
        found: dict[str, BookMove] = {}

        def named(name: str) -> BookMove:
            return found.get(name) or found.setdefault(name, BookMove(name, -1))

        with self.database.transaction(writing=False):
            for _, name, games, decided, points in run("SELECT * FROM moves WHERE position = ?", key):
                found[name] = BookMove(name, -1, games, games, decided=decided, points=points)
            for name, entry in self._polyglot_moves(position, fen):
                move = named(name)
                (games, points) = divmod(entry.learn, polyglot.MOST + 1)
                move.weight += entry.weight
                if points <= 2 * games:  # else another program has used the field in its own way
                    move.games += games
                    move.decided += games
                    move.points += points
            for move in found.values():
                move.given_weight = move.weight
            for _, name, shift, learn, banned, games, points in run("SELECT * FROM learned WHERE position = ?", key):
                move = named(name)
                move.weight = max(move.weight + shift, min(move.weight, 1))
                move.learn = learn
                move.banned = bool(banned)
                move.played = games
                move.played_points = points
                move.games += games
                move.decided += games
                move.points += points
            for edge in self.graph.edges(key):
                move = named(edge.move)
                move.value = for_mover(edge.value, position.turn)
                move.kind = edge.kind
                move.is_guess = edge.kind in (ESTIMATE, PROVEN) and not edge.grown and not move.weight
        for move in found.values():
            with contextlib.suppress(MoveError):  # two positions may share a key
                move.code = position.code_of(move.move)
        return [move for move in found.values() if move.code >= 0]

    def moves(self, position: Position) -> list[BookMove]:
        """All that it knows of a position, the likeliest move first."""
        with self.database.transaction(writing=False):
            moves = self.lookup(position)
            set_shares(moves, self.rule)
            for move in moves:
                if move.played or move.banned or move.kind:
                    move.reasons = self._reasons(position.identity, move)
        return sorted(moves, key=lambda move: (-move.share, move.banned, -move.weight, -(move.value or 0)))

    def _reasons(self, key: int, move: BookMove) -> list[str]:
        rows = self.database.run(
            """SELECT reason, game, rule, source FROM changes JOIN games ON game = id WHERE position = ? AND move = ?
            ORDER BY ban DESC, changes.rowid DESC LIMIT ?""",
            key,
            move.move,
            REASONS_SHOWN,
        )
        reasons = [f"{reason} ({rule}, game {game}: {source})" for reason, game, rule, source in rows]
        return reasons or (["valued by search"] if move.kind else [])

    def size(self) -> dict[str, int]:
        """A position that came both from records and from a Polyglot file counts twice."""
        union = "SELECT position, move FROM moves UNION SELECT position, move FROM learned"
        union += f" UNION SELECT position, move FROM graph WHERE turn != {CHANCE_OF_TWO}"
        (own,) = self.database.run(f"SELECT count(DISTINCT position), count(*) FROM ({union})")
        (foreign,) = self.database.run("SELECT count(DISTINCT key), count(*) FROM polyglot")
        return {"positions": own[0] + foreign[0], "moves": own[1] + foreign[1]}

    def learned_games(self) -> int:
        return int(self.database.one("SELECT count(*) FROM games"))

    def grown_positions(self) -> int:
        return int(self.database.note("grown") or 0)

    def reset(self, grown: bool = False) -> int:
        """Forget what games taught it, and with `grown` what search added. Gives how many games it forgot."""
        with self.database.transaction():
            games = self.learned_games()
            for table in ("learned", "changes", "games"):
                self.database.run(f"DELETE FROM {table}")
            self.graph.forget(grown)
            self.database.run(
                "DELETE FROM fens WHERE position NOT IN (SELECT position FROM moves UNION SELECT position FROM graph)"
            )
            self.database.set_note("rule", "buro" if self.database.one("SELECT 1 FROM graph LIMIT 1") else "")
            if grown:
                self.database.set_note("grown", 0)
        return games

    def close(self) -> None:
        self.database.close()
        if self.foreign is not None:
            self.foreign.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()
