"""Chess files: PGN for games, and a line each for positions (EPD, FEN) or openings (moves)."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from plyforge.core.rules import Rules
from plyforge.games.chess import epd, pgn
from plyforge.games.records.record import Record, Skipped
from plyforge.games.records.source import DamagedFileError, read_lines, suffix_of

SUFFIX = ".pgn"
LINES_SNIFFED = 200

_TAG = re.compile(r'\s*\[\s*\w+\s*"')
_LATER_MOVE = re.compile(r"\s*([2-9]|[1-9]\d+)\s*\.")

write = pgn.write


def _is_pgn(head: list[str], suffix: str) -> bool:
    """The content decides if it can, since files are often misnamed."""
    if any(map(_TAG.match, head)):
        return True
    if any(map(epd.POSITION.match, head)):
        return False
    return suffix == SUFFIX or any(map(_LATER_MOVE.match, head))


def read(rules: Rules, path: Path) -> Iterator[Record | Skipped]:
    lines, head, damage = read_lines(path), [], None
    try:
        for line in itertools.islice(lines, LINES_SNIFFED):
            head.append(line)
    except DamagedFileError as error:
        damage = error

    def all_lines() -> Iterator[tuple[int, str]]:
        yield from head
        if damage:
            raise damage
        yield from lines

    reader = pgn.read if _is_pgn([text for _, text in head], suffix_of(path)) else epd.read
    yield from reader(rules, all_lines(), str(path))


def writer(path: Path) -> Callable[[Record], str]:
    suffix = suffix_of(path)
    return epd.write if suffix == ".epd" else epd.write_fen if suffix == ".fen" else pgn.write
