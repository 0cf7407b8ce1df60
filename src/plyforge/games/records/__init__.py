"""Reading and writing games.

A built-in game's folder has a `records` module with `SUFFIX`, `read(rules, path)` and `write(record)`. It may
have `writer(path)`, which gives an object like `Writer` for a format that depends on the file's name or on
the games before. Every game can also use the format in `plain`.
"""

from __future__ import annotations

import gzip
import logging
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TypeAlias

from plyforge.core.errors import PlyforgeError
from plyforge.core.rules import Rules
from plyforge.core.storage import FilePath, replacing
from plyforge.games import BUILT_IN
from plyforge.games.records import plain
from plyforge.games.records.record import Record, Skipped
from plyforge.games.records.source import DamagedFileError, suffix_of

__all__ = ["Record", "Skipped", "read_records", "readable", "record_suffix", "write_records", "writer_for"]

Writer: TypeAlias = Callable[[Record], str]

log = logging.getLogger("plyforge")


def _formats(rules: Rules, path: Path | None = None) -> ModuleType:
    built_in = rules.name in BUILT_IN and rules.game.__module__ == f"plyforge.games.{rules.name}.rules"
    if not built_in or (path and suffix_of(path) == plain.SUFFIX):
        return plain
    return import_module(f"plyforge.games.{rules.name}.records")


def record_suffix(rules: Rules) -> str:
    return str(_formats(rules).SUFFIX)


def read_records(rules: Rules, file: FilePath) -> Iterator[Record | Skipped]:
    """A file's games, one at a time. A faulty one is reported in its place."""
    path, count = Path(file).expanduser(), 0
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
    files, count, first = list(files), 0, None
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


def write_records(rules: Rules, records: Iterable[Record], file: FilePath) -> None:
    """Replace the file once every record is written. A name that ends in `.gz` is compressed."""
    path = Path(file).expanduser()
    write = writer_for(rules, path)
    with replacing(path) as raw:
        out = gzip.GzipFile("", "wb", fileobj=raw, mtime=0) if path.suffix.lower() == ".gz" else raw
        for record in records:
            out.write(write(record).encode(errors="replace"))
        if out is not raw:
            out.close()
