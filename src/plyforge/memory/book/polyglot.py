"""Polyglot's `.bin` file: big-endian entries of 16 bytes, sorted by key. Keys and moves are the game's business."""

from __future__ import annotations

import bisect
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from plyforge.errors import PlyforgeError
from plyforge.game import hooks
from plyforge.game.position import Position
from plyforge.game.rules import Rules

SUFFIX = ".bin"
ENTRY = struct.Struct(">QHHI")
MOST = 0xFFFF  # of a weight, and of each half of `learn`
SIGN = 1 << 63  # keys are stored less this, since SQLite's integers are signed
SAMPLE = 1 << 16
_ENTRY_TYPE = np.dtype([("key", ">u8"), ("move", ">u2"), ("weight", ">u2"), ("learn", ">u4")])


class Entry(NamedTuple):
    key: int
    move: int
    weight: int
    learn: int  # games, then points, in 16 bits each


def with_games(learn: int, games: int, points: int) -> int:
    """A `learn` field after more games. When a half would overflow, both shrink alike."""
    games += learn >> 16
    points += learn & MOST
    most = max(games, points, MOST)
    return games * MOST // most << 16 | points * MOST // most


class Dialect(Protocol):
    """What a game's `__polyglot__()` gives."""

    def fen(self, position: Position) -> str:
        """Text that holds all that the key depends on."""

    def key(self, fen: str) -> int: ...

    def move_name(self, fen: str, move: int) -> str: ...

    def move_code(self, fen: str, name: str) -> int: ...


def dialect_of(rules: Rules) -> Dialect | None:
    method = hooks.POLYGLOT.of(rules.game)
    return method() if method else None


def needed_dialect(rules: Rules, path: Path) -> Dialect:
    if dialect := dialect_of(rules):
        return dialect
    raise PlyforgeError(f"{path} names a Polyglot book, and those are for chess, not {rules.name}. Use a .book file.")


class PolyglotFile:
    """Read in place, whatever its size."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            size = path.stat().st_size
            if size % ENTRY.size:
                raise self._foreign(f"its {size:,} bytes are no whole number of entries")
            self._entries = np.memmap(path, _ENTRY_TYPE, "r").view(np.ndarray) if size else np.zeros(0, _ENTRY_TYPE)
        except OSError as error:
            raise PlyforgeError(f"Cannot read {path}: {error.strerror}. Check its name and its permissions.") from None
        self._keys = self._entries["key"]
        self._check(self._entries[:: len(self) // SAMPLE + 1])

    def _foreign(self, cause: str) -> PlyforgeError:
        return PlyforgeError(f"{self.path} is damaged, or is no Polyglot book ({cause}). Fetch or export it again.")

    def _check(self, entries: np.ndarray) -> None:
        keys = entries["key"]
        moves = entries["move"]
        if (keys[1:] < keys[:-1]).any():
            raise self._foreign("its keys are not in order")
        if ((moves >> 12 > 4) & (keys != 0)).any():  # the key 0 marks a header
            raise self._foreign("it holds impossible moves")

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Entry]:
        for start in range(0, len(self), SAMPLE):
            self._check(self._entries[start : start + SAMPLE + 1])
            yield from map(Entry._make, self._entries[start : start + SAMPLE].tolist())

    def find(self, key: int) -> list[Entry]:
        first = last = bisect.bisect_left(range(len(self)), key, key=self._keys.item)
        while last < len(self) and self._keys.item(last) == key:
            last += 1
        return list(map(Entry._make, self._entries[first:last].tolist()))

    def close(self) -> None:
        """Drop the memory map, as Windows lets nobody replace a file that is mapped."""
        self._entries = np.zeros(0, _ENTRY_TYPE)
        self._keys = self._entries["key"]
