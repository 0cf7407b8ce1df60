"""Filling a new book from games and from other books, and putting it in place without losing an old one."""

from __future__ import annotations

import contextlib
import secrets
from collections.abc import Collection, Iterator
from pathlib import Path

from plyforge.errors import PlyforgeError
from plyforge.game.game import game_score
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.memory.book import polyglot
from plyforge.memory.book.book import Book
from plyforge.memory.book.graph import Edge, for_mover
from plyforge.storage.database import check_writable
from plyforge.storage.files import cannot_write, move_over

BATCH = 100_000  # moves counted in memory before they go to disk


class MoveCounter:
    """Counts the moves of games. Its memory is bounded: batches go to a table that SQLite sorts at the end."""

    def __init__(self, book: Book, plies: int) -> None:
        self.book = book
        self.plies = plies
        self.dialect = polyglot.dialect_of(book.rules)
        self._counts: dict[tuple[bytes, int], list] = {}  # key, name, games, decided, points
        self._keys: dict[bytes, int] = {}
        self._fens: set[tuple[int, str]] = set()
        self._one_sided = False
        book.database.run("CREATE TEMP TABLE counted (position, move, games, decided, points)")

    def add(self, end: Position, result: float | None, sides: Collection[int]) -> None:
        line = end.line()[: self.plies + 1]
        size = end.rules.identity_size
        counts = self._counts
        seen = set()
        points = [0 if result is None else round(2 * for_mover(game_score(result), side)) for side in (0, 1)]
        self._one_sided |= len(sides) < 2
        for position, after in zip(line, line[1:], strict=False):
            state = position.state[:size]
            code = after.last_code
            move = state, code
            if (turn := position.turn) not in sides or move in seen:
                continue
            seen.add(move)
            if (count := counts.get(move)) is None:
                if (key := self._keys.get(state)) is None:
                    key = self._keys[state] = position.identity
                if self.dialect:
                    self._fens.add((key, self.dialect.fen(position)))
                count = counts[move] = [key, position.name_of(code), 0, 0, 0]
            count[2] += 1
            count[3] += result is not None
            count[4] += points[turn]
        if len(counts) >= BATCH:
            self._flush()

    def _flush(self) -> None:
        self.book.database.run_many("INSERT INTO counted VALUES (?, ?, ?, ?, ?)", self._counts.values())
        self.book.database.run_many("INSERT OR IGNORE INTO fens VALUES (?, ?)", sorted(self._fens))
        self._counts = {}
        self._keys = {}
        self._fens = set()

    def finish(self, least_games: int) -> None:
        self._flush()
        self.book.database.set_note("one_sided", "yes" if self._one_sided else "")
        self.book.database.run(
            """INSERT INTO moves SELECT position, move, sum(games), sum(decided), sum(points) FROM counted
            GROUP BY position, move HAVING sum(games) >= ?""",
            least_games,
        )
        self.book.database.run("DELETE FROM fens WHERE position NOT IN (SELECT position FROM moves)")


def _merge_polyglot(target: Book, source: Book) -> None:
    """The first file's entries are kept as they are, in their order. Later ones add to them."""
    database = target.database
    rows = ((key - polyglot.SIGN, *rest) for key, *rest in source.polyglot_entries())
    if not database.one("SELECT 1 FROM polyglot LIMIT 1"):
        database.run_many("INSERT INTO polyglot VALUES (?, ?, ?, ?)", rows)
        return
    for key, move, weight, learn in rows:
        if same := database.run("SELECT rowid, learn FROM polyglot WHERE key = ? AND move = ?", key, move):
            learn = polyglot.with_games(same[0][1], *divmod(learn, polyglot.MOST + 1))
            database.run(
                "UPDATE polyglot SET weight = weight + ?, learn = ? WHERE rowid = ?", weight, learn, same[0][0]
            )
        else:
            database.run("INSERT INTO polyglot VALUES (?, ?, ?, ?)", key, move, weight, learn)


def merge(target: Book, source: Book) -> None:
    """Counts add up, a ban in either holds, `learn` values are averaged, and the reasons come along."""
    database = target.database
    rows = source.database.stream
    with source.database.transaction(writing=False):
        _merge_polyglot(target, source)
        database.run_many(
            """INSERT INTO moves VALUES (?, ?, ?, ?, ?) ON CONFLICT (position, move) DO UPDATE SET
            games = games + excluded.games, decided = decided + excluded.decided, points = points + excluded.points""",
            rows("SELECT * FROM moves"),
        )
        database.run_many("INSERT OR IGNORE INTO fens VALUES (?, ?)", rows("SELECT * FROM fens"))
        database.run_many(
            """INSERT INTO learned VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (position, move) DO UPDATE SET
            shift = shift + excluded.shift, banned = banned OR excluded.banned,
            learn = (learn + excluded.learn) / max((learn != 0) + (excluded.learn != 0), 1),
            games = games + excluded.games, points = points + excluded.points""",
            rows("SELECT * FROM learned"),
        )
        offset = database.one("SELECT max(id) FROM games") or 0
        games = ((number + offset, *rest) for number, *rest in rows("SELECT * FROM games"))
        database.run_many("INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?)", games)
        changes = rows("SELECT * FROM changes ORDER BY rowid")
        database.run_many(
            "INSERT INTO changes VALUES (?, ?, ?, ?, ?)",
            ((key, move, game + offset, ban, reason) for key, move, game, ban, reason in changes),
        )
        if source.database.one("SELECT 1 FROM graph LIMIT 1"):
            target.graph.absorb(map(Edge._make, rows("SELECT * FROM graph")))
        database.set_note("rule", source.rule or target.rule)
        database.set_note("one_sided", database.note("one_sided") or source.database.note("one_sided"))
        database.set_note("grown", target.grown_positions() + source.grown_positions())


@contextlib.contextmanager
def draft(rules: Rules, path: Path) -> Iterator[tuple[Book, Path]]:
    """An empty book beside `path`, and its file, which goes afterwards unless it was moved."""
    check_writable(path, "book")
    file = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        with Book(rules, file, writable=True, name=path) as book:
            book.database.run("PRAGMA journal_mode = MEMORY")
            yield book, file
    finally:
        with contextlib.suppress(OSError):
            file.unlink()


@contextlib.contextmanager
def new_book(rules: Rules, path: Path, keeps_learning: bool, force: bool) -> Iterator[Book]:
    """A book to fill, which then replaces `path`. A kill leaves either the old book or the new one.

    `keeps_learning` says that the old book goes into the new one.
    """
    with contextlib.ExitStack() as resources:
        old = None
        if path.exists():
            try:
                old = resources.enter_context(Book(rules, path, writable=True))
            except PlyforgeError as error:
                check_writable(path, "book")
                if not force or not path.is_file():
                    raise PlyforgeError(f"{path} is in the way. Choose another name, or add --force. {error}") from None
        learned = (old.learned_games(), old.grown_positions()) if old else (0, 0)
        if any(learned) and not keeps_learning and not force:
            raise PlyforgeError(
                f"{path} has learned from {learned[0]:,} games and grown by {learned[1]:,} positions. Name it among "
                "the files to add to it, choose another name, or add --force to replace it."
            )
        book, file = resources.enter_context(draft(rules, path))
        with book.database.transaction():
            yield book
        if old:
            if not force and (old.learned_games(), old.grown_positions()) != learned:
                raise PlyforgeError(f"{path} learned more in the meantime, and is left as it is. Run again later.")
            book.database.copy_to(old.database)
        else:
            book.close()
            try:
                path.with_name(f"{path.name}-journal").unlink(missing_ok=True)  # it would be replayed into the new file
                move_over(file, path)
            except OSError as error:
                raise cannot_write(path, error) from None
