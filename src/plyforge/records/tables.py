"""Games and positions as the rows of a table, with commas, semicolons or tabs between its cells."""

from __future__ import annotations

import contextlib
import csv
import dataclasses
import itertools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.records.record import Record, Skipped
from plyforge.records.results import stated_result, unread_result
from plyforge.records.source import COMMENT_SIGNS, Lines
from plyforge.records.tagged import TAG_LINE, rating_in

Row: TypeAlias = dict[str, str]  # the cells that are not empty, by their columns' names

DELIMITERS = "\t,;"
TITLE_LINES = 10  # above the header, at most
POSITIONS = ("fen", "epd", "position", "position_id", "xgid", "start")
MOVES = ("pgn", "moves", "game_moves", "transcript", "uci", "san")
ANSWERS = ("best", "bm", "best_move", "bestmove")
RESULTS = ("result", "winner")


class Header(NamedTuple):
    line: str  # or nothing, if the table begins without one
    delimiter: str
    columns: list[str]


def _column(cell: str) -> str:
    return re.sub("^position.?id$", "position_id", "_".join(cell.strip('" ').lower().split()))


def header_in(head: list[str]) -> Header | None:
    for line in itertools.takewhile(lambda line: not TAG_LINE.match(line), head[:TITLE_LINES]):
        delimiter = max(DELIMITERS, key=line.strip().count)
        columns = [_column(cell) for cell in line.rstrip()[:10_000].split(delimiter)]
        is_named = {*columns} & {*POSITIONS, *MOVES} and (len(columns) > 1 or columns == ["position_id"])
        if is_named and not line.lstrip().startswith((*COMMENT_SIGNS, "{")) and '":' not in line:
            return Header(line, delimiter, columns)
    return None


def _rows(lines: Lines, header: Header) -> Iterator[tuple[int, list[str] | csv.Error]]:
    """Each row with its first line. A cell in quotes may span lines, and a header may come again."""
    if header.line:
        next(line for _, line in lines if line == header.line)
    numbers: list[int] = []

    def texts() -> Iterator[str]:
        for number, line in lines:
            if numbers or not (line == header.line or line.lstrip().startswith("#")):
                numbers.append(number)
                yield line.rstrip() + "\n"

    reader = csv.reader(texts(), delimiter=header.delimiter, skipinitialspace=True, strict=True)
    while True:
        numbers.clear()
        try:
            if (cells := next(reader, None)) is None:
                return
            if any(cell.strip() for cell in cells):
                yield numbers[0], [cell.strip() for cell in cells]
        except csv.Error as error:
            yield numbers[0], csv.Error(f"the quotes of lines {numbers[0]} to {numbers[-1]} do not pair up ({error})")


def read_table(lines: Lines, header: Header, file: str, parse: Callable[[Row], Record]) -> Iterator[Record | Skipped]:
    """`parse` takes its cells out of the row, and those that it leaves become tags."""
    for count, (line, cells) in enumerate(_rows(lines, header), 1):
        try:
            if isinstance(cells, csv.Error):
                raise cells
            named = list(itertools.zip_longest(header.columns, cells, fillvalue=""))
            row = {name: cell for name, cell in named if name and cell}
            record = parse(row)
            stray = ("cells that have no column",) * any(cell and not name for name, cell in named[1:])
            place = {"file": file, "number": count, "line": line}
            yield dataclasses.replace(record, tags=record.tags | row, dropped=record.dropped + stray, **place)  # type: ignore[arg-type]
        except (ValueError, csv.Error) as error:
            yield Skipped(file, count, line, str(error))


def take(row: Row, names: tuple[str, ...]) -> str:
    return next((row.pop(name) for name in names if name in row), "")


def _played(rules: Rules, row: Row, replay: Callable[[Position, str], Record]) -> Record:
    """Beside moves, a position is where they begin, unless they lead to it from the start."""
    text = take(row, POSITIONS)
    moves = take(row, MOVES).removeprefix("'")
    if not text and not moves:
        raise ValueError("the row has neither a position nor moves")
    given = Position.parse(rules, text or "start")
    if not moves:
        return Record(given, given.result)
    with contextlib.suppress(ValueError):
        if text and (record := replay(Position(rules), moves)).end == given:
            return record
    return replay(given, moves)


def _with_result(record: Record, row: Row) -> Record:
    """A lone 0 is a draw where the column names a winner, or the table is our own export."""
    names = [name.lower() for name in record.end.rules.player_names]
    counts_from_zero = "winner" in row or "player_0" in row
    text = take(row, RESULTS)
    result: float | None = stated_result(text)
    if text.lower() in names[:2]:
        result = 1 - 2 * names.index(text.lower())
    elif counts_from_zero and re.fullmatch(r"[-+]?\d{1,9}(\.\d*)?", text):
        result = float(text)
    if record.result is not None or len(names) != 2:
        result = record.result
    return dataclasses.replace(record, result=result, dropped=record.dropped + unread_result(text, result))


def record_of(rules: Rules, row: Row, replay: Callable[[Position, str], Record]) -> Record:
    """By the usual names of columns. `replay` reads the game's own way of writing moves."""
    record = _with_result(_played(rules, row, replay), row)
    end = record.end
    sides = [_column(name) for name in rules.player_names]
    players = tuple(take(row, (side, f"player_{seat}")) for seat, side in enumerate(sides))
    ratings = tuple(rating_in(take(row, (f"{side}elo", f"{side}_elo", f"{side}_rating"))) for side in sides)
    best = tuple(end.name_of(end.code_of(name)) for name in take(row, ANSWERS).split())
    players = players if any(players) else record.players
    return dataclasses.replace(record, players=players, ratings=ratings if any(ratings) else record.ratings, best=best)
