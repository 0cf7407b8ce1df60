"""Checking and converting files of games."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from plyforge.core.errors import PlyforgeError
from plyforge.core.storage import FilePath
from plyforge.games import GameLike, load_rules
from plyforge.games import records as formats
from plyforge.games.records import Record, Skipped, readable


@dataclass
class RecordCount:
    games: int
    plies: int
    skipped: list[Skipped]

    def as_dict(self) -> dict[str, Any]:
        return {"games": self.games, "plies": self.plies, "skipped": [vars(each) for each in self.skipped]}


def read_records(game: GameLike, file: FilePath) -> Iterator[Record | Skipped]:
    """A file's games, one at a time. A faulty one is reported in its place."""
    return formats.read_records(load_rules(game), file)


def write_records(game: GameLike, games: Iterable[Record], file: FilePath) -> None:
    """Write in the format that the file's name asks for, else in the game's usual one."""
    formats.write_records(load_rules(game), games, file)


def records(game: GameLike, *files: FilePath, out: FilePath | None = None) -> RecordCount:
    """Check every game of the files, and write the sound ones to `out`."""
    rules, count = load_rules(game), RecordCount(0, 0, [])
    if out is not None and os.path.exists(out) and any(os.path.exists(f) and os.path.samefile(f, out) for f in files):
        raise PlyforgeError(f"{out} is also being read, and would lose its faulty games. Write to another file.")

    def counted() -> Iterator[Record]:
        for record in readable(rules, files, count.skipped.append):
            count.games, count.plies = count.games + 1, count.plies + record.end.ply
            yield record

    if out is None:
        for _ in counted():
            pass
    else:
        formats.write_records(rules, counted(), out)
    return count
