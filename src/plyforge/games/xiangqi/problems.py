"""Collections without tags: puzzles in JSON, and lines that each hold a position, a problem or some moves."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from plyforge.core.errors import PlyforgeError
from plyforge.core.position import Position
from plyforge.core.rules import Rules
from plyforge.games.records import plain
from plyforge.games.records.record import Record, Skipped
from plyforge.games.records.source import DamagedFileError
from plyforge.games.records.tagged import LONGEST_GAME
from plyforge.games.xiangqi.notation import looks_like_move
from plyforge.games.xiangqi.replay import replay

FEN = re.compile(r"(?:\w{1,9}/){2,}+\w++(?:\s+(?:w|b|r|red|black)\b(?![-+=.]))?(?:\s+(?:-|\d+)(?!\S))*", re.A | re.I)
_FILLERS = {"position", "fen", "startpos", "start", "moves"}
_SEPARATOR = re.compile(r"[\s,]*")
_PIECE = 1 << 16  # characters of JSON that are taken at a time
_FAULTS = (ValueError, TypeError, AttributeError, RecursionError, OverflowError)


def _words(text: str) -> list[str]:
    return [word for word in re.split(r"[\s,;，]+", text) if word and word.lower() not in _FILLERS]


def _problem(start: Position, solution: list[str], tags: dict[str, str], **place: Any) -> Record:
    """The position is what matters. The solution is checked, and its first move is the right answer."""
    line = replay(start, solution).history
    tags = {name: value for name, value in (tags | {"Solution": " ".join(line)}).items() if value}
    return Record(start, tags=tags, best=tuple(line[:1]), **place)


def _from_line(rules: Rules, line: str, /, **place: Any) -> Record:
    if line.startswith("{"):
        return _from_json(rules, json.loads(line), **place)
    if not (fen := FEN.search(line)):
        end = replay(Position(rules), _words(line))
        return Record(end, end.result, **place)
    start, before, after = Position.parse(rules, fen[0]), line[: fen.start()].strip(), line[fen.end() :]
    if "|" in line:
        return _problem(start, _words(after.replace("|", " ")), {"Event": before.strip("| \t")}, **place)
    end = replay(start, _words(after))
    return Record(end, end.result, tags={"Event": before} if _words(before) else {}, **place)


def read_plain(rules: Rules, path: Path, lines: Iterable[tuple[int, str]]) -> Iterator[Record | Skipped]:
    count, title = 0, None
    for number, line in lines:
        if not (line := line.strip()) or line.startswith("#"):
            continue
        item: Record | Skipped
        try:
            item = _from_line(rules, line, file=str(path), number=count + 1, line=number)
        except _FAULTS as error:
            item = Skipped(str(path), count + 1, number, str(error))
            if not count and not (line[0] == "{" or FEN.search(line) or any(map(looks_like_move, _words(line)))):
                title = title or item
                continue
        count += 1
        yield item
    if title and not count:
        yield title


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


def _pieces(lines: Iterable[tuple[int, str]]) -> Iterator[str]:
    """The text in runs of whole lines, with as many line breaks as the file has, and without comment lines."""
    parts: list[str] = []
    size, last = 0, 1
    try:
        for number, line in lines:
            parts.append("\n" * min(number - last, _PIECE) + ("" if line.lstrip().startswith("#") else line))
            size, last = size + len(parts[-1]), number
            if size >= _PIECE:
                yield "".join(parts)
                parts, size = [], 0
    except DamagedFileError:
        yield "".join(parts)
        raise
    yield "".join(parts)


def _entries(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, Any]]:
    """The items of a JSON list with their lines, one at a time, so that a file cut short keeps its start."""
    pieces, decoder = _pieces(lines), json.JSONDecoder()
    text, at, line, opened = "", 0, 1, False
    while gap := _SEPARATOR.match(text, at):
        line, at = line + gap[0].count("\n"), gap.end()
        if text.startswith("]" if opened else "[", at):  # files that were joined hold several lists
            at, opened = at + 1, not opened
            continue
        try:
            entry, end = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            if len(text) - at <= LONGEST_GAME and (more := next(pieces, None)) is not None:
                text, at = text[at:] + more, 0
                continue
            if opened or at < len(text):
                cause = getattr(error, "msg", "it is too deep or too large")
                raise DamagedFileError(f"the JSON breaks off here, and the rest is unread ({cause})", line) from None
            return
        yield line, entry
        line, at = line + text.count("\n", at, end), end


def read_json(rules: Rules, path: Path, lines: Iterable[tuple[int, str]]) -> Iterator[Record | Skipped]:
    for count, (line, entry) in enumerate(_entries(lines), 1):
        try:
            yield _from_json(rules, entry, file=str(path), number=count, line=line)
        except (*_FAULTS, PlyforgeError) as error:
            yield Skipped(str(path), count, line, str(error))
