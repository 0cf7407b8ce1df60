"""Reading, checking and writing files of games, each in its game's own formats.

A built-in game's folder has a `records` module with `SUFFIX`, `read(rules, source)` and `write(record)`. It may
have `writer(path)`, which gives an object like `Writer` for a format that depends on the file's name or on
the games before, and `written_moves(start, codes)`. Every game can also use the format in `records.plain`.
"""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import itertools
import logging
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

from plyforge.errors import PlyforgeError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games import GameLike, built_in_name, load_rules
from plyforge.records import plain
from plyforge.records.archives import COMPRESSORS, Source, sources_in, suffix_of
from plyforge.records.record import Record, Skipped
from plyforge.records.source import DamagedFileError, checked_encoding, named_encoding
from plyforge.storage.files import FilePath, paths_of, replacing
from plyforge.storage.outputs import check_output

Writer: TypeAlias = Callable[[Record], str]

MOST_FAULTS = 10_000  # in a row
MOST_LOSSES = 100  # kinds that are reported
TRIED_ITEMS = 5  # of a file that is about to be replaced

log = logging.getLogger("plyforge")


def _formats(rules: Rules, path: Path | Source | None = None) -> ModuleType:
    name = built_in_name(rules.game)
    if not name or (path and suffix_of(path) == plain.SUFFIX):
        return plain
    return import_module(f"plyforge.games.{name}.records")


def record_suffix(rules: Rules) -> str:
    return str(_formats(rules).SUFFIX)


def written_moves(start: Position, codes: Sequence[int]) -> list[str]:
    """A line of moves as the game's players write them, where that differs from the moves' names."""
    formats = _formats(start.rules)
    if hasattr(formats, "written_moves"):
        return list(formats.written_moves(start, codes))
    return functools.reduce(Position.play, codes, Position(start.rules, start.state)).history


def read_records(
    game: GameLike, file: FilePath, *, encoding: str | None = None
) -> Generator[Record | Skipped, None, None]:
    """A file's games, one at a time. A faulty one is reported in its place."""
    # It is no generator itself, which would put off the error for an unknown game.
    return _read(load_rules(game), Path(file).expanduser(), checked_encoding(encoding) or named_encoding.get())


def _read_source(rules: Rules, source: Source) -> Iterator[Record | Skipped]:
    count = 0
    faults = 0
    try:
        for item in _formats(rules, source).read(rules, source):
            count += 1
            source.idle_characters = 0
            yield item
            faults = faults + 1 if isinstance(item, Skipped) else 0
            if faults == MOST_FAULTS:
                raise DamagedFileError(f"reading stops after {MOST_FAULTS:,} faulty games in a row", item.line)
    except DamagedFileError as error:
        yield Skipped(source.name, count + 1, error.line, str(error))
    else:
        if not count:
            yield Skipped(source.name, 1, 1, "the file holds no games or positions")


def _read(rules: Rules, path: Path, encoding: str | None) -> Generator[Record | Skipped, None, None]:
    is_empty = True
    for source in sources_in(path, encoding):
        is_empty = False
        try:
            yield from _read_source(rules, source)
        except PlyforgeError as error:
            if source.name == str(path):
                raise
            yield Skipped(source.name, 1, 1, str(error))  # the archive's other members may be sound
    if is_empty:
        yield Skipped(str(path), 1, 1, "the archive holds no files")


@dataclass
class Dropped:
    """Something that was left out of games that were otherwise read."""

    file: str
    what: str
    line: int  # of the first such game
    games: int = 0


def readable(
    rules: Rules,
    files: Iterable[FilePath],
    on_skip: Callable[[Skipped], None] = lambda each: log.warning("%s", each),
    encoding: str | None = None,
) -> Iterator[Record]:
    """The files' sound games. It is an error if there is none. Each kind of loss gets one warning."""
    files = list(files)
    count = 0
    first = None
    losses: set[str] = set()
    for file in files:
        for item in read_records(rules, file, encoding=encoding):
            if isinstance(item, Skipped):
                first = first or item
                on_skip(item)
                continue
            for what in item.dropped:
                if what not in losses and len(losses) < MOST_LOSSES:
                    losses.add(what)
                    log.warning(
                        "%s:%d: game %d and any like it are read without %s.", item.file, item.line, item.number, what
                    )
            count += 1
            yield item
    if not count:
        cause = f"{first.file}:{first.line}: {first.reason.rstrip('.')}" if first else "it holds none"
        raise PlyforgeError(
            f"No game could be read from {', '.join(map(str, files))} ({cause}). "
            f"Give a file of {rules.name} games or positions."
        )


def check_records_output(rules: Rules, path: Path, inputs: Iterable[FilePath]) -> None:
    def holds_records(path: Path) -> bool:
        with contextlib.suppress(PlyforgeError), contextlib.closing(read_records(rules, path)) as items:
            return any(isinstance(item, Record) for item in itertools.islice(items, TRIED_ITEMS))
        return False

    check_output(path, f"{rules.name} games", holds_records, paths_of(inputs))


def writer_for(rules: Rules, path: Path) -> Writer:
    """Turns the records of one file into text, in their order."""
    if path.suffix.lower() == ".zip":
        raise PlyforgeError(f"Zip archives are only read. End the name of {path} in .gz or .zst to compress it.")
    formats = _formats(rules, path)
    writer: Writer = formats.writer(path) if hasattr(formats, "writer") else formats.write
    return writer


def write_records(game: GameLike, games: Iterable[Record], file: FilePath) -> None:
    """Write in the format that the file's name asks for, else in the game's usual one.

    The file is replaced once every record is written. A name that ends in `.gz`, `.zst` or `.bz2` is compressed.
    """
    path = Path(file).expanduser()
    write = writer_for(load_rules(game), path)
    check_output(path, "games")
    with replacing(path) as raw:
        with COMPRESSORS.get(path.suffix.lower(), contextlib.nullcontext)(raw) as out:
            for record in games:
                out.write(write(record).encode(errors="replace"))


@dataclass
class RecordCount:
    games: int
    plies: int
    skipped: list[Skipped]
    dropped: list[Dropped] = field(default_factory=list)

    def as_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


def records(game: GameLike, *files: FilePath, out: FilePath | None = None, encoding: str | None = None) -> RecordCount:
    """Check every game of the files, and write the sound ones to `out`."""
    rules = load_rules(game)
    count = RecordCount(0, 0, [])
    losses: dict[tuple[str, str], Dropped] = {}
    if out is not None:
        check_records_output(rules, Path(out).expanduser(), files)

    def counted() -> Iterator[Record]:
        for record in readable(rules, files, count.skipped.append, encoding):
            count.games += 1
            count.plies += record.end.ply
            for what in record.dropped:
                if (record.file, what) in losses or len(losses) < MOST_LOSSES:
                    losses.setdefault((record.file, what), Dropped(record.file, what, record.line)).games += 1
            yield record
        count.dropped = list(losses.values())

    if out is None:
        for _ in counted():
            pass
    else:
        write_records(rules, counted(), out)
    return count
