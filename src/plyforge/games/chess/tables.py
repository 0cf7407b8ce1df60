"""Chess in tables: any with the usual columns, and Lichess's puzzles."""

from __future__ import annotations

import re
from collections.abc import Iterator

from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games.chess import pgn
from plyforge.records.record import Record, Skipped
from plyforge.records.source import Lines
from plyforge.records.tables import Header, Row, header_in, read_table, record_of

PUZZLE_COLUMNS = "puzzleid fen moves rating ratingdeviation popularity nbplays themes gameurl openingtags".split()
_PUZZLE_ROW = re.compile(r"\s*\w{5},(?:\w+/){7}[^,]+,[a-h][1-8][a-h][1-8]")


def header_of(head: list[str]) -> Header | None:
    """Older files of puzzles, and parts cut from any, have no header."""
    is_bare = head and _PUZZLE_ROW.match(head[0])
    return Header("", ",", PUZZLE_COLUMNS) if is_bare else header_in(head)


def _puzzle(rules: Rules, row: Row) -> Record:
    """The first move is the opponent's mistake, and the second is the answer."""
    start = Position.parse(rules, row.pop("fen", ""))
    line = start.after_text(row.pop("moves", "")).line()
    if len(line) < 3:
        raise ValueError("a puzzle's moves are the opponent's and then the answer, and this has fewer than two")
    solution = line[-1].history[1:]
    return Record(Position(rules, line[1].state), tags={"Solution": " ".join(solution)}, best=(solution[0],))


def read(rules: Rules, lines: Lines, header: Header, file: str) -> Iterator[Record | Skipped]:
    if {"puzzleid", "puzzle_id"} & {*header.columns}:
        return read_table(lines, header, file, lambda row: _puzzle(rules, row))
    return read_table(lines, header, file, lambda row: record_of(rules, row, pgn.from_text))
