"""The record format of a user's game, and lists of openings or positions for any game.

We write JSON Lines, a game to a line. We also read a line that is just moves, or just a position.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from plyforge.core.errors import MoveError, PositionError
from plyforge.core.position import Position
from plyforge.core.rules import Rules
from plyforge.games.records.record import Record, Skipped
from plyforge.games.records.source import read_lines

SUFFIX = ".jsonl"
FORMAT = 1


def to_json(record: Record) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "game": record.end.rules.name,
        "position": record.end.line()[0].text,
        "moves": record.end.history,
        "result": record.result,
        "players": record.players,
        "tags": record.tags,
        "comments": record.comments,
    }


def write(record: Record) -> str:
    return json.dumps(to_json(record)) + "\n"


def from_json(rules: Rules, entry: dict[str, Any], **place: Any) -> Record:
    if entry.get("format", FORMAT) > FORMAT:
        raise ValueError("a newer Plyforge wrote this game; upgrade to read it")
    if entry.get("game", rules.name) != rules.name:
        raise ValueError(f"this is a game of {entry['game']}, not of {rules.name}")
    if not isinstance(entry.get("moves", []), list) or not entry.keys() & {"position", "moves"}:
        raise ValueError("a game needs `moves`, a list, or `position`")
    first, second = entry.get("players", ("", ""))
    return Record(
        Position.parse(rules, entry.get("position", "start")).after(*entry.get("moves", ())),
        result=None if entry.get("result") is None else float(entry["result"]),
        players=(str(first), str(second)),
        tags={str(name): str(value) for name, value in entry.get("tags", {}).items()},
        comments={int(ply): str(text) for ply, text in entry.get("comments", {}).items()},
        **place,
    )


def _from_line(rules: Rules, line: str, /, **place: Any) -> Record:
    if line.startswith("{"):
        return from_json(rules, json.loads(line), **place)
    try:
        end = Position.parse(rules, line)
    except PositionError:
        if any(sign in line for sign in "=:") and not any(sign in "".join(Position(rules).moves) for sign in "=:"):
            raise
        end = Position(rules).after_text(line)
    return Record(end, end.result, **place)


def read(rules: Rules, path: Path) -> Iterator[Record | Skipped]:
    count, title = 0, None
    for number, line in read_lines(path):
        if not (line := line.strip()) or line.startswith("#"):
            continue
        item: Record | Skipped
        try:
            item = _from_line(rules, line, file=str(path), number=count + 1, line=number)
        except (ValueError, TypeError, AttributeError, RecursionError, OverflowError) as error:
            item = Skipped(str(path), count + 1, number, str(error))
            if not count and not title and isinstance(error, MoveError) and _is_prose(line):
                title = item
                continue
        count += 1
        yield item
    if title and not count:
        yield title


def _is_prose(line: str) -> bool:
    return line.split()[0].strip(",:").isalpha()
