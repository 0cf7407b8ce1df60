"""Building, reading, teaching, growing and exporting opening books."""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from plyforge.errors import PlyforgeError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games import GameLike, load_rules
from plyforge.games.positions import position
from plyforge.games.record_files import check_records_output, readable, write_records
from plyforge.jit.limits import Progress
from plyforge.learning import growing
from plyforge.memory.book import building, export, polyglot
from plyforge.memory.book.book import Book, is_book
from plyforge.memory.book.entries import BookMove
from plyforge.memory.book.judge import Judge
from plyforge.memory.book.learning import DEFAULT_RULE, learn, open_to_learn, rule_name
from plyforge.memory.book.lesson import Experience
from plyforge.parallel import worker_count
from plyforge.players.player import DEFAULT_PLAYER, Player, PlayerLike
from plyforge.players.player import player as make_player
from plyforge.records.record import Record, Skipped
from plyforge.storage.files import FilePath, paths_of
from plyforge.storage.outputs import check_output, head_of

PLIES = 30
GROWING_MINUTES = 1.0
COPY_SUFFIXES = (".book", ".db", ".sqlite", ".sqlite3")


@dataclass
class BookReport:
    """What a change to a book came to. `positions` and `moves` are the whole book's."""

    book: Path
    positions: int = 0
    moves: int = 0
    games: int = 0  # that were used; for a reset, forgotten
    left_out: int = 0  # sound games that a limit excluded, that have no result, or that were learned before
    changes: int = 0  # moves that learning changed, positions that growing added, or what was exported
    skipped: list[Skipped] = field(default_factory=list)
    reason: str = ""  # why growing stopped, or what an export counts

    def as_dict(self) -> dict[str, Any]:
        return {**vars(self), "book": str(self.book), "skipped": [vars(each) for each in self.skipped]}

    def _of(self, book: Book) -> BookReport:
        size = book.size()
        return dataclasses.replace(self, positions=size["positions"], moves=size["moves"])


def _check_positive(**numbers: float | None) -> None:
    for name, number in numbers.items():
        if number is not None and not 0 < number < math.inf:
            raise PlyforgeError(f"{name.replace('_', '-')} must be more than 0, not {number}.")


def _sides(rules: Rules, side: int | str | None) -> tuple[int, ...]:
    return (0, 1) if side is None or str(side).strip().lower() == "both" else (rules.side_named(str(side)),)


def _chosen(record: Record, sides: tuple[int, ...], name: str | None, min_rating: int | None = None) -> tuple[int, ...]:
    """The sides whose moves count in this game."""
    return tuple(
        side
        for side in sides
        if (name or "").casefold() in record.players[side].casefold()
        and (min_rating is None or (record.ratings[side] or 0) >= min_rating)
    )


def _games(rules: Rules, files: Iterable[Path], report: BookReport, progress: Progress | None) -> Iterator[Record]:
    files = list(files)
    order = {str(path): index / len(files) for index, path in enumerate(files)}
    for count, record in enumerate(readable(rules, files, report.skipped.append), 1):
        yield record
        if progress:
            progress(order.get(record.file, 0), f"{count:,} games")


def _paths(files: Iterable[FilePath]) -> list[Path]:
    if not (paths := list(paths_of(files))):
        raise PlyforgeError("No file is named. Give at least one file of games.")
    return paths


def _is_among(path: Path, others: Iterable[Path]) -> bool:
    return path.exists() and any(other.exists() and other.samefile(path) for other in others)


def _check_polyglot_target(rules: Rules, path: Path, force: bool = False) -> None:
    polyglot.needed_dialect(rules, path)
    check_output(path, "Polyglot entries", lambda path: force or _holds_polyglot(path))


def _holds_polyglot(path: Path) -> bool:
    """Its entries are of one size, and sorted by their keys."""
    size = polyglot.ENTRY.size
    head = head_of(path)
    keys = [head[start : start + 8] for start in range(0, len(head), size)]
    return path.stat().st_size % size == 0 and keys == sorted(keys) and b"\0" in head


def book_build(
    game: GameLike,
    *files: FilePath,
    out: FilePath,
    plies: int = PLIES,
    min_games: int = 1,
    min_rating: int | None = None,
    side: int | str | None = None,
    name: str | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> BookReport:
    """Make a book from files of games, and merge other books into it, Polyglot's included.

    The limits apply to the games: their first `plies`, the moves played in `min_games`, and only by a `side` whose
    player has `min_rating` and `name`. `force` replaces a book that has learned, or a file that is no book.
    """
    _check_positive(plies=plies, min_games=min_games)
    rules = load_rules(game)
    paths = _paths(files)
    target = Path(out).expanduser()
    books = [path for path in paths if is_book(path)]
    records = [path for path in paths if path not in books]
    sides = _sides(rules, side)
    report = BookReport(target)
    if _is_among(target, records):
        raise PlyforgeError(f"{target} is also being read, and its games would be lost. Choose another name.")
    for path in books:
        Book(rules, path).close()

    def fill(book: Book) -> BookReport:
        counter = building.MoveCounter(book, plies)
        for record in _games(rules, records, report, progress) if records else ():
            if record.end.ply and (counted := _chosen(record, sides, name, min_rating)):
                counter.add(record.end, record.result, counted)
                report.games += 1
            else:
                report.left_out += 1
        counter.finish(min_games)
        for path in books:
            with Book(rules, path) as source:
                building.merge(book, source)
        if not (filled := report._of(book)).moves and not books:
            raise PlyforgeError(
                f"No move is left for a book from {report.games + report.left_out:,} games, of which "
                f"{report.left_out:,} have no moves or no such player. Give whole games, or ease the limits."
            )
        return filled

    if target.suffix.lower() == polyglot.SUFFIX:
        _check_polyglot_target(rules, target, force)
        with building.draft(rules, target) as (book, _):
            with book.database.transaction():
                filled = fill(book)
            export.write_polyglot(book, target)
        return filled
    with building.new_book(rules, target, _is_among(target, books), force) as book:
        return fill(book)


def book_show(start: GameLike | Position, book: FilePath) -> list[BookMove]:
    """A position's book moves, the likeliest first, each with what was learned about it and why."""
    shown = position(start)
    with Book(shown.rules, book) as opened:
        return opened.moves(shown)


def _searcher(player: PlayerLike) -> Player:
    who = make_player(player)
    return Player(who.kind, {key: value for key, value in who.settings.items() if key not in ("book", "learn")})


def _experience(record: Record, result: float, sides: tuple[int, ...], rule: str, again: bool) -> Experience:
    """The same game is one with the same moves, tags and number in its file, wherever that file is now."""
    first = record.end.line()[0]
    players = " - ".join(filter(None, record.players))
    same = rule, sides, first.text, record.end.history, result, record.players, record.tags, record.number
    digest = None if again else hashlib.sha256(repr(same).encode()).hexdigest()[:24]
    source = f"number {record.number} of {Path(record.file).name}" + (f", {players}" if players else "")
    return Experience(record.end, result, sides, source, None, record.ratings, digest)


def book_learn(
    game: GameLike,
    book: FilePath,
    *files: FilePath,
    rule: str | None = None,
    side: int | str | None = None,
    name: str | None = None,
    player: PlayerLike = None,
    again: bool = False,
    progress: Progress | None = None,
) -> BookReport:
    """Learn from games on record, by `rule`: by default the book's last one, else crafty.

    The learner is both sides, or the `side` whose player has `name`. `player` scores positions for the rules that
    need it; by default a quick search does. A game that the book has learned is left out, unless `again`.
    """
    rules = load_rules(game)
    paths = _paths(files)
    rule = rule and rule_name(rule)
    sides = _sides(rules, side)
    report = BookReport(Path(book).expanduser())
    judge = Judge(rules)
    with contextlib.ExitStack() as resources:
        if player is not None:
            seat = resources.enter_context(_searcher(player).start(rules))
            judge = Judge(rules, seat.model, seat.request, seat.think)
        games = _games(rules, paths, report, progress)
        first = next(games)  # a file without games must not leave a new book behind
        opened = resources.enter_context(open_to_learn(rules, report.book, rule or DEFAULT_RULE))
        rule = rule or opened.rule or DEFAULT_RULE
        for record in itertools.chain([first], games):
            result = record.end.result if record.result is None else record.result
            changes = None
            learners = _chosen(record, sides, name)
            if result is not None and learners and record.end.ply:
                changes = learn(opened, rule, _experience(record, result, learners, rule, again), judge)
            report.games += changes is not None
            report.left_out += changes is None
            report.changes += changes or 0
        return report._of(opened)


def book_grow(
    start: GameLike | Position,
    book: FilePath,
    player: PlayerLike = DEFAULT_PLAYER,
    *,
    positions: int | None = None,
    minutes: float | None = None,
    plies: int = PLIES,
    drop_out: float = growing.DROP_OUT,
    seed: int = 0,
    workers: int | None = None,
    cluster: Any = None,
    progress: Progress | None = None,
) -> BookReport:
    """Extend a book, new or old, by `player`'s searches, at most `plies` beyond `start`.

    It stops once growing has added `positions` in all runs together, or after `minutes`; with neither, after one.
    An opponent's move is followed one ply less far for each `drop_out` centipawns that it gives away.
    """
    _check_positive(positions=positions, minutes=minutes, plies=plies, drop_out=drop_out)
    root = position(start)
    who = _searcher(player)
    if root.over:
        raise PlyforgeError(f"The game is over in {root.text}. Grow the book from an earlier position.")
    workers = worker_count(who.most_workers if workers is None else workers)
    if cluster is None:
        who.start(root.rules).close()  # a faulty player must not leave a new book behind
    seconds = None if minutes is None and positions else 60 * (minutes or GROWING_MINUTES)
    with Book(root.rules, book, writable=True) as opened:
        before = opened.grown_positions()
        grower = growing.Grower(opened, root, plies, drop_out)
        reason = growing.grow(grower, who, positions, seconds, seed, workers, cluster, progress)
        return BookReport(opened.path, changes=opened.grown_positions() - before, reason=reason)._of(opened)


def book_export(game: GameLike, book: FilePath, out: FilePath) -> BookReport:
    """By the name of `out`: a Polyglot `.bin`, a `.book` that is a safe copy, or the book's lines as game records."""
    rules = load_rules(game)
    target = Path(out).expanduser()
    if target.suffix.lower() in COPY_SUFFIXES and not _is_among(target, [Path(book).expanduser()]):
        if not is_book(Path(book).expanduser()):
            Book(rules, book).close()  # says what is wrong with it
        copy = book_build(rules, book, out=target)
        return dataclasses.replace(copy, changes=copy.moves, reason="moves")
    with Book(rules, book) as opened:
        report = BookReport(target, reason="lines")._of(opened)
        if _is_among(target, [opened.path]):
            raise PlyforgeError(f"{target} is the book itself. Export it to another file.")
        if target.suffix.lower() == polyglot.SUFFIX:
            _check_polyglot_target(rules, target)
            return dataclasses.replace(report, changes=export.write_polyglot(opened, target), reason="entries")
        check_records_output(rules, target, [])

        def records() -> Iterator[Record]:
            for end in export.lines(opened):
                report.changes += 1
                yield Record(end, end.result, tags={"Event": f"Line {report.changes} of {opened.path.name}"})

        write_records(rules, records(), target)
        return report


def book_reset(game: GameLike, book: FilePath, *, grown: bool = False) -> BookReport:
    """Forget all that games taught the book, and with `grown` what growing added."""
    rules = load_rules(game)
    Book(rules, book).close()  # it must exist
    with Book(rules, book, writable=True) as opened:
        return BookReport(opened.path, games=opened.reset(grown))._of(opened)
