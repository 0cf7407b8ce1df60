"""The French federation's WTHOR base: a header, then games of a fixed size that refer to lists of names."""

from __future__ import annotations

import contextlib
import itertools
import struct
from collections.abc import Iterator
from pathlib import PurePath
from typing import IO

from plyforge.errors import PlyforgeError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games.othello.transcript import advance
from plyforge.records.archives import READ_ERRORS, Source, suffix_of
from plyforge.records.record import Record, Skipped
from plyforge.records.source import DamagedFileError, damaged

SUFFIX = ".wtb"
HEADER = struct.Struct("<4xIHHBB2x")  # after the date: games, names, the games' year, the board's size, puzzles
GAME = struct.Struct("<HHHBx60s")  # tournament, Black, White, Black's discs, moves
# For each list of names: its file, and the bytes of a name.
PLAYERS = ("wthor.jou", 20)
TOURNAMENTS = ("wthor.trn", 26)
MOST_NAMES = 1 << 16
CENTURIES = (b"\x13", b"\x14")  # the first byte, with which no text begins
CODE_OF_BYTE = {10 * (code // 8 + 1) + code % 8 + 1: code for code in range(64)}


def is_wthor(source: Source) -> bool:
    if not source.is_rereadable:
        return suffix_of(source) == SUFFIX
    with contextlib.suppress(*READ_ERRORS), source.open() as file:
        head = file.read(HEADER.size)
        return head[:1] in CENTURIES or (suffix_of(source) == SUFFIX and head[6:8] == bytes(2))
    return False


def _names(games: Source, name: str, width: int) -> dict[int, str]:
    """Empty if the list is missing or unreadable: the games are sound without it."""
    with contextlib.suppress(PlyforgeError, StopIteration, *READ_ERRORS):
        lists = (each for each in games.neighbours() if PurePath(each.name).name.lower().removesuffix(".gz") == name)
        with next(lists).open() as file:
            content = file.read(HEADER.size + width * MOST_NAMES)
        entries = (content[at : at + width].partition(b"\0")[0] for at in range(HEADER.size, len(content), width))
        return dict(enumerate(entry.decode("latin-1").strip() for entry in entries))
    return {}


def _take(file: IO[bytes], size: int) -> bytes:
    try:
        return file.read(size)
    except READ_ERRORS as error:
        raise damaged(error, 0) from None


def _header(file: IO[bytes]) -> tuple[int, int]:
    """The number of games and their year."""
    if len(head := _take(file, HEADER.size)) < HEADER.size:
        raise DamagedFileError("the file is cut short within its header; fetch it again", 0)
    games, names, year, size, puzzles = HEADER.unpack(head)
    if names and not games:
        raise DamagedFileError("this is a list of names; give the .wtb files, and keep it beside them", 0)
    if size not in (0, 8) or puzzles:
        raise DamagedFileError("this WTHOR file holds puzzles or a larger board; only games on 8x8 can be read", 0)
    return games, year


def _replay(start: Position, moves: bytes) -> Position:
    for byte in moves.rstrip(b"\0"):
        if byte not in CODE_OF_BYTE:
            raise ValueError(f"the byte {byte} is no square")
        start = advance(start, CODE_OF_BYTE[byte])
    return start


def read(rules: Rules, source: Source) -> Iterator[Record | Skipped]:
    players = _names(source, *PLAYERS)
    tournaments = _names(source, *TOURNAMENTS)
    start = Position(rules)
    name = source.name
    with source.open() as file:
        promised, year = _header(file)
        for number in itertools.count(1):
            if len(game := _take(file, GAME.size)) < GAME.size:
                if number <= promised:
                    raise DamagedFileError(f"the file ends after {number - 1} of {promised} games; fetch it again", 0)
                return
            tournament, black, white, discs, moves = GAME.unpack(game)
            try:
                end = _replay(start, moves)
            except ValueError as error:
                yield Skipped(name, number, 0, str(error))
                continue
            tags = {"Date": str(year)} | ({"Event": tournaments[tournament]} if tournament in tournaments else {})
            names = players.get(black, ""), players.get(white, "")
            yield Record(end, 2 * discs - 64 if discs <= 64 else end.result, names, tags=tags, file=name, number=number)
