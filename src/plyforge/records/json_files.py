"""Files that are one JSON value, perhaps below a title."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile, islice
from typing import Any

from plyforge.records.source import DamagedFileError, Lines, is_heading
from plyforge.records.tagged import LONGEST_GAME

_LIST = re.compile(r'\s*\[\s*[{"\]]')
_SEPARATOR = re.compile(r"[\s,]*")
_PIECE = 1 << 16  # characters that are taken at a time


def _opens(line: str) -> bool:
    return line.lstrip().startswith(("[", "{"))


def json_opening(head: list[str]) -> str:
    """How a file begins once its title is passed over."""
    return "".join(islice(dropwhile(lambda line: not _opens(line) and is_heading(line), head), 3))


def is_list(head: list[str]) -> bool:
    return bool(_LIST.match(json_opening(head)))


def from_json_start(lines: Iterable[tuple[int, str]]) -> Lines:
    return dropwhile(lambda line: not _opens(line[1]), lines)


def _pieces(lines: Iterable[tuple[int, str]]) -> Iterator[str]:
    """The text in runs of whole lines, with as many line breaks as the file has."""
    parts: list[str] = []
    size = 0
    last = 1
    try:
        for number, line in lines:
            parts.append("\n" * min(number - last, _PIECE) + line)
            size += len(parts[-1])
            last = number
            if size >= _PIECE:
                yield "".join(parts)
                parts = []
                size = 0
    except DamagedFileError:
        yield "".join(parts)
        raise
    yield "".join(parts)


def list_items(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, Any]]:
    """The items of a JSON list with their lines, one at a time, so that a file cut short keeps its start."""
    pieces = _pieces(from_json_start(lines))
    decoder = json.JSONDecoder()
    text = ""
    at = 0
    line = 1
    opened = False
    while gap := _SEPARATOR.match(text, at):
        line += gap[0].count("\n")
        at = gap.end()
        if text.startswith("]" if opened else "[", at):  # files that were joined hold several lists
            at += 1
            opened = not opened
            continue
        try:
            entry, end = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            if len(text) - at <= LONGEST_GAME and (more := next(pieces, None)) is not None:
                text = text[at:] + more
                at = 0
                continue
            if opened or at < len(text):
                cause = getattr(error, "msg", "it is too deep or too large")
                raise DamagedFileError(f"the JSON breaks off here, and the rest is unread ({cause})", line) from None
            return
        yield line, entry
        line += text.count("\n", at, end)
        at = end
