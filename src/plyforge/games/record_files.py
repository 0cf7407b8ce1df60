"""Reading, checking and writing files of games, each in its game's own formats.

A built-in game's folder has a `records` module with `SUFFIX`, `read(rules, path)` and `write(record)`. It may
have `writer(path)`, which gives an object like `Writer` for a format that depends on the file's name or on
the games before. Every game can also use the format in `records.plain`.
"""

from __future__ import annotations

import gzip
import logging
import os
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, TypeAlias

from plyforge.errors import PlyforgeError
from plyforge.game.rules import Rules
from plyforge.games import GameLike, built_in_name, load_rules
from plyforge.records import plain
from plyforge.records.record import Record, Skipped
from plyforge.records.source import DamagedFileError, suffix_of
from plyforge.storage.files import FilePath, replacing

Writer: TypeAlias = Callable[[Record], str]

log = logging.getLogger("plyforge")


def _formats(rules: Rules, path: Path | None = None) -> ModuleType:
    name = built_in_name(rules.game)
    if not name or (path and suffix_of(path) == plain.SUFFIX):
        return plain
    return import_module(f"plyforge.games.{name}.records")


def record_suffix(rules: Rules) -> str:
    return str(_formats(rules).SUFFIX)


def read_records(game: GameLike, file: FilePath) -> Generator[Record | Skipped, None, None]:
    """A file's games, one at a time. A faulty one is reported in its place."""
    return _read(load_rules(game), Path(file).expanduser())  # a generator would put off the error for an unknown game


def _read(rules: Rules, path: Path) -> Generator[Record | Skipped, None, None]:
    count = 0
    try:
        for item in _formats(rules, path).read(rules, path):
            count += 1
            yield item
    except DamagedFileError as error:
        yield Skipped(str(path), count + 1, error.line, str(error))
    else:
        if not count:
            yield Skipped(str(path), 1, 1, "the file holds no games or positions")


def readable(
    rules: Rules,
    files: Iterable[FilePath],
    on_skip: Callable[[Skipped], None] = lambda each: log.warning("%s", each),
) -> Iterator[Record]:
    """The files' sound games. It is an error if there is none."""
    files = list(files)
    count = 0
    first = None
    for file in files:
        for item in read_records(rules, file):
            if isinstance(item, Skipped):
                first = first or item
                on_skip(item)
            else:
                count += 1
                yield item
    if not count:
        cause = f"{first.file}:{first.line}: {first.reason.rstrip('.')}" if first else "it holds none"
        raise PlyforgeError(
            f"No game could be read from {', '.join(map(str, files))} ({cause}). "
            f"Give a file of {rules.name} games or positions."
        )


def writer_for(rules: Rules, path: Path) -> Writer:
    """Turns the records of one file into text, in their order."""
    formats = _formats(rules, path)
    writer: Writer = formats.writer(path) if hasattr(formats, "writer") else formats.write
    return writer


def write_records(game: GameLike, games: Iterable[Record], file: FilePath) -> None:
    """Write in the format that the file's name asks for, else in the game's usual one.

    The file is replaced once every record is written. A name that ends in `.gz` is compressed.
    """
    path = Path(file).expanduser()
    write = writer_for(load_rules(game), path)
    with replacing(path) as raw:
        out = gzip.GzipFile("", "wb", fileobj=raw, mtime=0) if path.suffix.lower() == ".gz" else raw
        for record in games:
            out.write(write(record).encode(errors="replace"))
        if out is not raw:
            out.close()


@dataclass
class RecordCount:
    games: int
    plies: int
    skipped: list[Skipped]

    def as_dict(self) -> dict[str, Any]:
        return {"games": self.games, "plies": self.plies, "skipped": [vars(each) for each in self.skipped]}


def records(game: GameLike, *files: FilePath, out: FilePath | None = None) -> RecordCount:
    """Check every game of the files, and write the sound ones to `out`."""
    rules = load_rules(game)
    count = RecordCount(0, 0, [])
    if out is not None and os.path.exists(out) and any(os.path.exists(f) and os.path.samefile(f, out) for f in files):
        raise PlyforgeError(f"{out} is also being read, and would lose its faulty games. Write to another file.")

    def counted() -> Iterator[Record]:
        for record in readable(rules, files, count.skipped.append):
            count.games += 1
            count.plies += record.end.ply
            yield record

    if out is None:
        for _ in counted():
            pass
    else:
        write_records(rules, counted(), out)
    return count
