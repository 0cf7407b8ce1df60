"""Chess files: PGN for games, tables, and a line each for positions (EPD, FEN) or openings (moves)."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games.chess import epd, notation, pgn, tables
from plyforge.records.archives import Source, suffix_of
from plyforge.records.plain import JSON_LINE, read_each_line
from plyforge.records.record import Record, Skipped
from plyforge.records.source import read_lines, with_head
from plyforge.records.tagged import TAG_LINE

SUFFIX = ".pgn"

_LATER_MOVE = re.compile(r"\s*([2-9]|[1-9]\d+)(\s*\.|\)?\s+[A-Za-z])")

write = pgn.write


def _is_pgn(head: list[str], suffix: str) -> bool:
    """The content decides if it can, since files are often misnamed."""
    if any(map(TAG_LINE.match, head)):
        return True
    if any(map(epd.POSITION.match, head)):
        return False
    return suffix == SUFFIX or any(map(_LATER_MOVE.match, head))


def read(rules: Rules, source: Source) -> Iterator[Record | Skipped]:
    head, lines = with_head(read_lines(source))
    if any(map(JSON_LINE.match, head)) and not any(map(TAG_LINE.match, head)):
        return read_each_line(rules, lines, source.name)
    if header := tables.header_of(head):
        return tables.read(rules, lines, header, source.name)
    reader = pgn.read if _is_pgn(head, suffix_of(source)) else epd.read
    return reader(rules, lines, source.name)


def writer(path: Path) -> Callable[[Record], str]:
    suffix = suffix_of(path)
    return epd.write if suffix == ".epd" else epd.write_fen if suffix == ".fen" else pgn.write


def written_moves(start: Position, codes: Sequence[int]) -> list[str]:
    """In standard algebraic notation."""
    import chess  # slow to import

    board = chess.Board(start.text)
    return [board.san_and_push(chess.Move.from_uci(notation.move_name(code))) for code in codes]
