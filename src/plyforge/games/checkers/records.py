"""Checkers files: PDN, a list of ballots in JSON, or a line each for openings and positions."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games.checkers import pdn
from plyforge.records.archives import Source, suffix_of
from plyforge.records.json_files import from_json_start, json_opening
from plyforge.records.plain import JSON_LINE, read_each_line, read_rows
from plyforge.records.record import Record, Skipped
from plyforge.records.results import DECIMAL_PAIR, stated_result
from plyforge.records.source import LONGEST_LINE, DamagedFileError, Lines, read_lines, with_head
from plyforge.records.tables import header_in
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
        fen, _, rest = line.partition(";")
        result = stated_result(rest)
        unplaced = ("what follows the position",) * (result is None and bool(rest.strip()))
        return Record(Position.parse(rules, fen), result, dropped=unplaced)
    return _from_moves(Position(rules), line)


def _from_moves(start: Position, line: str) -> Record:
    words = re.findall(rf"{DECIMAL_PAIR}|{pdn.SPACED_MOVE}|[^\s,]+", re.sub(r"(?<![-\d])\d+\.+(?![05]\b)", " ", line))
    words = ["".join(word.split()) for word in words]
    has_result = words and (words[-1] in pdn.RESULTS or re.fullmatch(DECIMAL_PAIR, words[-1]))
    recorded = stated_result(words.pop()) if has_result else None
    if len(words) > 1 and words[0].rstrip(":").isdigit():
        del words[0]
    if not words:
        raise ValueError("the line holds neither moves nor a position")
    end = pdn.replay(start, words)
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


def read(rules: Rules, source: Source) -> Iterator[Record | Skipped]:
    head, lines = with_head(read_lines(source))
    if _BALLOTS.match(json_opening(head)):
        return _read_ballots(rules, lines, source.name)
    if header := header_in(head):
        return read_rows(rules, lines, header, source.name, _from_moves)
    if _is_pdn(head, suffix_of(source)):
        return pdn.read(rules, lines, source.name)
    return read_each_line(rules, lines, source.name, _from_line)
