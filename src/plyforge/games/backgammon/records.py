"""Backgammon files: `.mat` and SGF matches, lists of GNU position IDs, and tables of best plays.

A file's content says which it is, since servers export matches as `.txt` too.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from pathlib import Path

from plyforge.errors import PlyforgeError
from plyforge.game.loading import compile_game
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games.backgammon import mat_layout, sgf
from plyforge.games.backgammon.cube_records import with_cube
from plyforge.games.backgammon.cube_state import CubeState
from plyforge.games.backgammon.mat_layout import GAME_LINE, MATCH_LINE, GameText
from plyforge.games.backgammon.mat_reader import read_match
from plyforge.games.backgammon.mat_writer import MatchWriter
from plyforge.games.backgammon.position_id import POSITION, XGID
from plyforge.games.backgammon.rules import Backgammon
from plyforge.records import plain
from plyforge.records.archives import Source, suffix_of
from plyforge.records.record import Record, Skipped
from plyforge.records.source import DamagedFileError, Lines, read_lines, with_head
from plyforge.records.tables import ANSWERS, POSITIONS, Header, Row, header_in, read_table, take

SUFFIX = ".mat"
OTHER_FORMATS = {".xg": "eXtreme Gammon", ".xgp": "eXtreme Gammon", ".bgf": "BGBlitz"}
# The board and the captions that GNU Backgammon and eXtreme Gammon print around an ID.
_DIAGRAM = re.compile(r"\s*([v^]?\||\+[-\d]|pip\b|[XO]:|score is|cube:|[XO] (to play|on roll))", re.IGNORECASE)
_MATCH_ROW = re.compile(r"\s*\d+\)\s+\d\d:")
_MATCH_ID_LINE = re.compile(r"\s*match\s*id\b", re.IGNORECASE)


def _with_match_ids(lines: Lines) -> Lines:
    """GNU Backgammon prints a match ID on the line below its position ID."""
    held: tuple[int, str] | None = None
    try:
        for number, line in lines:
            if held and _MATCH_ID_LINE.match(line):
                held = held[0], f"{held[1]} {line}"
                continue
            if held:
                yield held
            held = number, line
    except DamagedFileError:
        yield from [held] if held else []
        raise
    yield from [held] if held else []


def _read_positions(rules: Rules, lines: Lines, file: str) -> Iterator[Record | Skipped]:
    count = 0
    for number, line in _with_match_ids(lines):
        text = line.partition("#")[0].strip(' \t",;')
        is_title = not count and not re.search(r"[A-Za-z0-9+/]{13}|[-a-pA-P]{26}:", text)
        if not text or is_title or _DIAGRAM.match(text):
            continue
        count += 1
        try:
            end = Position.parse(rules, text)
            yield Record(end, end.result, file=file, number=count, line=number)
        except ValueError as error:
            yield Skipped(file, count, number, str(error))


def _from_row(rules: Rules, header: Header, row: Row) -> Record:
    """A test suite's columns are `position_id`, `dice` and `best`."""
    text = take(row, POSITIONS)
    if "match_id" in row and (issubclass(rules.game, CubeState) or not row.get("dice")):  # else the dice say enough
        text += f":{row['match_id']}"
    text += f" {row.pop('dice', '').removesuffix('.0')}"  # as spreadsheets may write it
    end = Position.parse(rules, text)
    if {*ANSWERS} & {*header.columns} and not end.is_decision:
        raise ValueError("the row has no dice; fill in its `dice` column")
    best = (end.name_of(end.code_of(name)),) if (name := take(row, ANSWERS)) else ()
    return Record(end, end.result, best=best)


def _read_games(rules: Rules, games: Iterator[GameText], file: str) -> Iterator[Record | Skipped]:
    if not issubclass(rules.game, CubeState):
        return read_match(rules, games, file)
    return with_cube(rules, read_match(compile_game(Backgammon), games, file))


def _is_position(text: str) -> bool:
    bare = text.partition("#")[0].strip(' \t",;')
    return bool(POSITION.fullmatch(bare) or XGID.fullmatch(bare))


def read(rules: Rules, source: Source) -> Iterator[Record | Skipped]:
    if name := OTHER_FORMATS.get(suffix_of(source)):
        raise PlyforgeError(f"{source} is in {name} format, which is not read. Export the match as a .mat file.")
    head, lines = with_head(read_lines(source))
    file = source.name
    texts = [line[:1000].strip() for line in head]
    if any(GAME_LINE.match(text) or MATCH_LINE.match(text) or _MATCH_ROW.match(text) for text in texts):
        return _read_games(rules, mat_layout.split_games(lines), file)
    if any(map(sgf.OPENING.match, texts)):
        return _read_games(rules, sgf.split_games(lines), file)
    if header := header_in(head):
        if "moves" not in header.columns:
            return read_table(lines, header, file, functools.partial(_from_row, rules, header))
        return plain.read_rows(rules, lines, header, file)
    if any(map(_is_position, texts)):
        return _read_positions(rules, lines, file)
    return plain.read_each_line(rules, lines, file)


def writer(path: Path) -> MatchWriter:
    if (suffix := suffix_of(path)) in (".sgf", *OTHER_FORMATS):
        raise PlyforgeError(f"Cannot write {suffix} files. End the name in .mat or .jsonl.")
    return MatchWriter()


def write(record: Record) -> str:
    """One game as a whole file."""
    return MatchWriter()(record)
