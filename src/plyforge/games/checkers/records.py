"""Checkers files: PDN, a list of ballots in JSON, or a line each for openings and positions."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games.checkers import pdn
from plyforge.records.json_files import from_json_start, json_opening
from plyforge.records.plain import JSON_LINE, read_each_line
from plyforge.records.record import Record, Skipped
from plyforge.records.source import LONGEST_LINE, DamagedFileError, Lines, read_lines, suffix_of, with_head
from plyforge.records.tagged import TAG_LINE

SUFFIX = ".pdn"
DECKS = ("standard", "lost")

_BALLOTS = re.compile(r'\s*\{\s*"(all|standard|lost)"\s*:', re.IGNORECASE)
_NUMBERED_MOVE = re.compile(r"(^|\s)\d{1,4}\.+\s*\d\d? ?[-xX:]")
_FEN = re.compile(r'"?[BWR]\s*:', re.IGNORECASE)

write = pdn.write


def _from_line(rules: Rules, line: str) -> Record:
    """A position, or moves from the start with perhaps a serial number before them and a result after."""
    if _FEN.match(line) or line.lower() in ("start", "startpos"):
        return Record(Position.parse(rules, line.partition(";")[0]))
    words = re.findall(rf"{pdn.SPACED_MOVE}|[^\s,]+", line)
    words = ["".join(word.split()) for word in words]
    recorded = pdn.RESULTS[words.pop()] if words and words[-1] in pdn.RESULTS else None
    if len(words) > 1 and words[0].rstrip(":").isdigit():
        del words[0]
    if not words:
        raise ValueError("the line holds neither moves nor a position")
    end = pdn.replay(Position(rules), words)
    return Record(end, pdn.outcome(end, recorded))


def _whole_json(lines: Lines) -> Any:
    parts = []
    numbers = []
    size = 0
    for number, line in lines:
        parts.append(line)
        numbers.append(number)
        if (size := size + len(line) + 1) > LONGEST_LINE:
            raise DamagedFileError(f"a list of ballots may have {LONGEST_LINE:,} characters; split it", number)
    try:
        return json.loads("\n".join(parts))
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "it is too deep or too large")
        index = getattr(error, "lineno", 1) - 1
        raise DamagedFileError(f"the list of ballots is not valid JSON ({cause})", numbers[index]) from None


def _ballot(rules: Rules, name: str, fen: Any) -> Position:
    """Its name gives its moves, which must lead to its position; a ballot of set-up men has only the position."""
    if fen and "-" not in name:
        return Position.parse(rules, str(fen))
    end = _from_line(rules, name).end
    if fen and end != Position.parse(rules, str(fen)):
        raise ValueError(f"the moves of {name[:80]!r} lead to {end.text}, not to its position")
    return end


def _read_ballots(rules: Rules, lines: Lines, file: str) -> Iterator[Record | Skipped]:
    """`all` maps each ballot's name to its position, and the other keys list names."""
    content = {key.lower(): value for key, value in _whole_json(from_json_start(lines)).items()}
    if not all(isinstance(content.get(key, []), list | dict) for key in ("all", *DECKS)):
        raise DamagedFileError("`all`, `standard` and `lost` must each list ballots", 1)
    decks = {str(name): deck for deck in DECKS for name in content.get(deck, ())}
    listed = content.get("all", list(decks))
    ballots = listed if isinstance(listed, dict) else dict.fromkeys(map(str, listed))
    for number, (name, fen) in enumerate(ballots.items(), 1):
        tags = {"Event": f"Ballot {name}"} | ({"Deck": decks[name]} if name in decks else {})
        try:
            yield Record(_ballot(rules, name, fen), tags=tags, file=file, number=number, line=1)
        except ValueError as error:
            yield Skipped(file, number, 1, str(error))


def _is_pdn(head: list[str], suffix: str) -> bool:
    """The content decides if it can, since files are often misnamed."""
    if any(map(TAG_LINE.match, head)):
        return True
    if any(map(JSON_LINE.match, head)) or any(_FEN.match(line.lstrip()) for line in head):
        return False
    ends_a_game = suffix == SUFFIX and any(line.split()[-1] in pdn.RESULTS for line in head)
    return ends_a_game or any(map(_NUMBERED_MOVE.search, head))


def read(rules: Rules, path: Path) -> Iterator[Record | Skipped]:
    head, lines = with_head(read_lines(path))
    if _BALLOTS.match(json_opening(head)):
        return _read_ballots(rules, lines, str(path))
    if _is_pdn(head, suffix_of(path)):
        return pdn.read(rules, lines, str(path))
    return read_each_line(rules, lines, str(path), _from_line)
