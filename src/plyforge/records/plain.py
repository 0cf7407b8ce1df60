"""The record format of a user's game, and lists of openings or positions for any game.

We write JSON Lines, a game to a line. We also read a JSON list of games, and a line that is just moves, or just
a position.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Iterator
from typing import Any

from plyforge.errors import MoveError, PositionError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.records.archives import Source
from plyforge.records.entries import Notation, numbered_records
from plyforge.records.json_files import is_list, list_items
from plyforge.records.record import Record, Skipped
from plyforge.records.source import Lines, is_heading, read_lines, with_head
from plyforge.records.tables import Header, header_in, read_table, record_of

SUFFIX = ".jsonl"
FORMAT = 1
JSON_LINE = re.compile(r'\s*\{\s*"\w+"\s*:')


def to_json(record: Record) -> dict[str, Any]:
    ratings = record.ratings if any(record.ratings) else ()
    rare = {"ratings": ratings, "best": record.best, "avoid": record.avoid, "scores": record.scores}
    return {
        "format": FORMAT,
        "game": record.end.rules.name,
        "position": record.end.line()[0].text,
        "moves": record.end.history,
        "result": record.result,
        "players": record.players,
        "tags": record.tags,
        "comments": record.comments,
    } | {key: value for key, value in rare.items() if value}


def write(record: Record) -> str:
    return json.dumps(to_json(record)) + "\n"


def _finite(value: Any) -> float:
    if not math.isfinite(value := float(value)):
        raise ValueError
    return int(value) if value.is_integer() else value


def _listed(value: Any) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise TypeError
    return list(value)


def _each(value: Any, convert: Callable[[Any], Any]) -> tuple[Any, ...]:
    return tuple(map(convert, _listed(value)))


def _check_one_for_each(rules: Rules, values: dict[str, Any]) -> None:
    for key in ("players", "ratings"):
        if key in values and len(values[key]) != rules.players:
            raise ValueError(f"`{key}` must be a list of {rules.players}, one for each player")
    length = len(values["result"]) if isinstance(values.get("result"), tuple) else 0
    if "result" in values and length != (rules.players if rules.players > 2 else 0):
        raise ValueError(
            f"`result` must be {f'a list of {rules.players} numbers' if rules.players > 2 else 'a number'}"
        )


# What each key holds, and how to read it.
_KEYS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "format": ("a whole number", int),
    "game": ("text", str),
    "position": ("text", str),
    "moves": ("a list", _listed),
    "result": (
        "a number",
        lambda result: _each(result, _finite) if isinstance(result, list | tuple) else _finite(result),
    ),
    "players": ("a list of names", lambda names: _each(names, lambda name: str(name or ""))),
    "ratings": ("a list of numbers", lambda ratings: _each(ratings, lambda rating: round(float(rating or 0)) or None)),
    "tags": ("an object", lambda tags: {str(name): str(value) for name, value in tags.items()}),
    "comments": ("text by ply", lambda comments: {int(ply): str(text) for ply, text in comments.items()}),
    "best": ("a list", lambda names: tuple(map(str, _listed(names)))),
    "avoid": ("a list", lambda names: tuple(map(str, _listed(names)))),
    "scores": ("numbers by move", lambda scores: {str(name): _finite(score) for name, score in scores.items()}),
}


def from_json(rules: Rules, entry: dict[str, Any], **place: Any) -> Record:
    values = {}
    for key, (wanted, convert) in _KEYS.items():
        try:
            if entry.get(key) is not None:
                values[key] = convert(entry[key])
        except (ValueError, TypeError, AttributeError, OverflowError):
            raise ValueError(f"`{key}` must be {wanted}") from None
        if values.pop("format", FORMAT) > FORMAT:
            raise ValueError("a newer Plyforge wrote this game; upgrade to read it")
    if (game := values.pop("game", rules.name)).strip().lower() != rules.name.lower():
        raise ValueError(f"this is a game of {game}, not of {rules.name}")
    _check_one_for_each(rules, values)
    if not values.keys() & {"position", "moves"}:
        raise ValueError("a game needs `moves` or `position`")
    end = Position.parse(rules, values.pop("position", "start")).after(*values.pop("moves", ()))
    return Record(end, **values, **place)


def _from_text(rules: Rules, line: str) -> Record:
    try:
        end = Position.parse(rules, line)
    except PositionError:
        if any(sign in line for sign in "=:") and not any(sign in "".join(Position(rules).moves) for sign in "=:"):
            raise
        end = Position(rules).after_text(line)
    return Record(end, end.result)


def _from_json_line(rules: Rules, line: str) -> Record:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the line is no whole JSON object ({error}); write each game on one line") from None
    return from_json(rules, entry)


def _begins_with_move(rules: Rules, line: str) -> bool:
    try:
        Position(rules).code_of(line.replace(",", " ").strip().partition(" ")[0].partition("\t")[0])
    except MoveError:
        return False
    return True


def read_each_line(
    rules: Rules, lines: Lines, file: str, parse: Callable[[Rules, str], Record] = _from_text
) -> Iterator[Record | Skipped]:
    """A game to a line: in JSON, or in whatever form `parse` reads."""

    def parse_any(line: str) -> Record:
        return _from_json_line(rules, line) if line.startswith("{") else parse(rules, line)

    def is_title(line: str) -> bool:
        return is_heading(line) and not _begins_with_move(rules, line)

    return numbered_records(lines, file, Notation(parse_any, is_title))


def _replayed(start: Position, moves: str) -> Record:
    end = start.after_text(moves)
    return Record(end, end.result)


def read_rows(
    rules: Rules, lines: Lines, header: Header, file: str, replay: Callable[[Position, str], Record] = _replayed
) -> Iterator[Record | Skipped]:
    return read_table(lines, header, file, lambda row: record_of(rules, row, replay))


def _read_list(rules: Rules, lines: Lines, file: str) -> Iterator[Record | Skipped]:
    for number, (line, entry) in enumerate(list_items(lines), 1):
        try:
            if not isinstance(entry, dict):
                raise ValueError("each item of the list must be an object with `moves` or `position`")
            yield from_json(rules, entry, file=file, number=number, line=line)
        except ValueError as error:
            yield Skipped(file, number, line, str(error))


def read(rules: Rules, source: Source) -> Iterator[Record | Skipped]:
    head, lines = with_head(read_lines(source))
    if is_list(head):
        return _read_list(rules, lines, source.name)
    if header := header_in(head):
        return read_rows(rules, lines, header, source.name)
    return read_each_line(rules, lines, source.name)
