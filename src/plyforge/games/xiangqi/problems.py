"""Collections without tags: puzzles in JSON, and lines that each hold a position, a problem or some moves."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from plyforge.errors import PlyforgeError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games.xiangqi.notation import looks_like_move, movers_of
from plyforge.games.xiangqi.replay import replay
from plyforge.records import plain
from plyforge.records.entries import Notation, numbered_records
from plyforge.records.json_files import list_items
from plyforge.records.record import Record, Skipped

FEN = re.compile(r"(?:\w{1,9}/){2,20}+\w++(?:\s+(?:w|b|r|red|black)\b(?![-+=.]))?(?:\s+(?:-|\d+)(?!\S))*", re.A | re.I)
_FILLERS = {"position", "fen", "startpos", "start", "moves"}
_FAULTS = (ValueError, TypeError, AttributeError, RecursionError, OverflowError)


def _words(text: str) -> list[str]:
    return [word for word in re.split(r"[\s,;，]+", text) if word and word.lower() not in _FILLERS]


def _problem(start: Position, solution: list[str], tags: dict[str, str], **place: Any) -> Record:
    """The position is what matters. The solution is checked, and its first move is the right answer."""
    line = replay(start, solution).history
    tags = {name: value for name, value in (tags | {"Solution": " ".join(line)}).items() if value}
    return Record(start, tags=tags, best=tuple(line[:1]), **place)


def from_moves(start: Position, text: str) -> Record:
    end = replay(start, [word for word in _words(text) if not re.fullmatch(r"\d+\.+", word)])
    return Record(end, end.result)


def _from_line(rules: Rules, line: str) -> Record:
    if line.startswith("{"):
        return _from_json(rules, json.loads(line))
    if not (fen := FEN.search(line)):
        return from_moves(Position(rules), line)
    start = Position.parse(rules, fen[0])
    before = line[: fen.start()].strip()
    after = line[fen.end() :]
    if "|" in line:
        return _problem(start, _words(after.replace("|", " ")), {"Event": before.strip("| \t")})
    end = replay(start, _words(after))
    return Record(end, end.result, tags={"Event": before} if _words(before) else {})


def _is_title(line: str) -> bool:
    return not FEN.search(line) and not any(map(looks_like_move, _words(line)))


def read_plain(
    rules: Rules, file: str, head: list[str], lines: Iterable[tuple[int, str]]
) -> Iterator[Record | Skipped]:
    def parse(line: str) -> Record:
        try:
            return _from_line(rules, line)
        except _FAULTS as error:  # JSON may hold a value of any type where text belongs
            raise ValueError(str(error)) from None

    mover_of = movers_of([word for line in head for word in _words(line)])
    notation = Notation(parse, _is_title, ("#",), lambda line: mover_of("".join(_words(line)[:1])))
    return numbered_records(lines, file, notation)


def _from_json(rules: Rules, entry: Any, /, **place: Any) -> Record:
    if isinstance(entry, str):
        return Record(Position.parse(rules, entry), **place)
    if not isinstance(entry, dict):
        raise ValueError("a puzzle is a FEN, or an object with the key `fen`")
    values = {name.strip().lower(): value for name, value in entry.items()}
    if "fen" not in values:
        return plain.from_json(rules, entry, **place)
    if not isinstance(fen := values.pop("fen"), str):
        raise ValueError("`fen` must be a string")
    solution = values.pop("solution", None) or values.pop("moves", None) or []
    tags = {name.title(): str(value).strip() for name, value in values.items() if isinstance(value, str | int | float)}
    names = _words(solution) if isinstance(solution, str) else [str(name) for name in solution]
    return _problem(Position.parse(rules, fen), names, tags, **place)


def read_json(rules: Rules, file: str, lines: Iterable[tuple[int, str]]) -> Iterator[Record | Skipped]:
    for count, (line, entry) in enumerate(list_items(lines), 1):
        try:
            yield _from_json(rules, entry, file=file, number=count, line=line)
        except (*_FAULTS, PlyforgeError) as error:
            yield Skipped(file, count, line, str(error))
