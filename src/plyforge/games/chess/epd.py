"""Files with an entry on each line: EPD, FEN, perft suites, UCI's `position` lines, or the moves of an opening."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Iterator

from plyforge.errors import PositionError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games.chess import pgn
from plyforge.records.entries import Notation, numbered_records
from plyforge.records.record import MATE_TAG, Record, Skipped
from plyforge.records.results import stated_result
from plyforge.records.source import COMMENT_SIGNS

POSITION = re.compile(
    r"""\s*(?:(?:position\s+)?(?:fen|epd):?\s+)?["']?
    (?P<fen>(?:[\w~]{1,20}/){3,12}[^\s;,"']*
        (?:\s+[wb]\b (?:\s+(?:[KQA-H]+\b|-) (?:\s+(?:[a-h][36]\b|-) (?:\s+\d+\b(?![-./])){0,2} )? )? )?
    )["']?,?""",
    re.VERBOSE | re.IGNORECASE,
)
_OPERATION = re.compile(r'([^\s;]+)\s*((?:"(?:[^"\\]|\\.)*+"|[^;])*+)')
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"')
_OPCODE = re.compile(r"[A-Za-z]\w*", re.ASCII)
_START = re.compile(r"(?:position\s+)?start(?:pos)?\b(?:\s+moves\b)?", re.IGNORECASE)
_PERFT_LINE = re.compile(r"\s*(id\s|perft\s+\d)")  # the other lines of a perft suite
_MATE_COUNT = re.compile(r"(?<!\S)[#M]\s*([-+]?\d+)")
_LABEL_SEPARATOR = re.compile(r"[\s|;,\"']+")
_BRACKETED = {"[1]": 1, "[0]": -1}  # White's score
_RESULT_OPCODES = ("c9", "result", "res")
_LIKE_A_MOVE = re.compile(r"\b(?:[NBRQKa-h][a-h1-8]?x?)?[a-h][1-8]\b")
_OWN_OPCODES = ("bm", "am", "hmvc", "fmvn")  # they come from a record's fields, not its tags
_UNQUOTED = re.compile(r"pv|pm|sm|sv|ac[dns]|ce|dm|rc|D\d+")  # operands that are moves or numbers


def _operations(text: str) -> dict[str, str]:
    operations = {}
    for opcode, operand in _OPERATION.findall(text):
        quoted = _QUOTED.fullmatch(operand.strip())
        operations[opcode] = re.sub(r'\\(["\\])', r"\1", quoted[1]) if quoted else operand.strip()
    return operations


def _label(text: str) -> tuple[int | None, str]:
    """Sets of positions for training put White's score last, in brackets or after a separator. Gives the rest too."""
    *others, last = _LABEL_SEPARATOR.split(text.strip(" \t|;,\"'"))
    result = _BRACKETED.get(last, stated_result(last.strip("[]()")))
    if result is None or last.lstrip("+-").isdigit():  # a whole number is more often an engine's value
        return None, text
    return result, " ".join(others)


def _from_position(rules: Rules, fen: str, rest: str) -> Record:
    result, rest = (None, rest) if re.search("[A-Za-z]", rest) else _label(rest)
    operations = _operations(rest)
    own = {name.lower(): operations.pop(name) for name in list(operations) if name.lower() in _OWN_OPCODES}
    if len(fen.split()) == 4:
        fen = f"{fen} {own.get('hmvc', 0)} {own.get('fmvn', 1)}"
    position = Position.parse(rules, fen)
    if len(fen.split()) < 4 and rest[:1] not in ("", ";"):
        raise PositionError(f"{rest.split()[0][:40]!r} is no field of this FEN; write - for one that is empty")
    for name, value in operations.items():
        if result is None:
            result = stated_result(value) if value in pgn.RESULTS or name.lower() in _RESULT_OPCODES else None
    if mate := _MATE_COUNT.search(own.get("bm", "")):
        operations[MATE_TAG] = mate[1]
    best = pgn.answers(position, _MATE_COUNT.sub("", own.get("bm", "")))
    avoid = pgn.answers(position, own.get("am", ""))
    unplaced = ("the meaning of what follows the position",) * (not all(map(_OPCODE.fullmatch, operations)))
    dropped = unplaced + pgn.stale_rights(fen, position)
    return Record(position, result, tags=operations, best=best, avoid=avoid, dropped=dropped)


def _entry(rules: Rules, text: str) -> Record:
    if not (found := POSITION.match(text)):
        if not any(map(str.isalnum, text)):
            raise ValueError("the line holds neither moves nor a position")
        return pgn.from_text(Position(rules), text[start.end() :] if (start := _START.match(text)) else text)
    rest = text[found.end() :].strip()
    if rest.startswith("moves"):
        return pgn.from_text(Position.parse(rules, found["fen"]), rest.removeprefix("moves"))
    return _from_position(rules, found["fen"], rest)


def _is_title(text: str) -> bool:
    return not (POSITION.match(text) or _LIKE_A_MOVE.search(text))


def read(rules: Rules, lines: Iterable[tuple[int, str]], file: str) -> Iterator[Record | Skipped]:
    entries = (entry for entry in lines if not _PERFT_LINE.match(entry[1]))
    return numbered_records(entries, file, Notation(functools.partial(_entry, rules), _is_title, (*COMMENT_SIGNS, ";")))


def write_fen(record: Record) -> str:
    return record.end.text + "\n"


def write(record: Record) -> str:
    """The record's last position, with its answers and tags as operations."""
    import chess  # slow to import, and reading does without it

    board = chess.Board(record.end.text)
    parts = [board.epd()]  # its way of taking operations differs between versions
    for opcode, names in (("bm", record.best), ("am", record.avoid)):
        if names:
            parts.append(f"{opcode} {' '.join(board.san(chess.Move.from_uci(name)) for name in names)};")
    if (board.halfmove_clock, board.fullmove_number) != (0, 1):
        parts.append(f"hmvc {board.halfmove_clock}; fmvn {board.fullmove_number};")
    for opcode, value in record.tags.items():
        if _OPCODE.fullmatch(opcode) and opcode.lower() not in (*_OWN_OPCODES, "fen", "setup"):
            text = " ".join(value.split()).replace("\\", "\\\\").replace('"', '\\"')
            bare = _UNQUOTED.fullmatch(opcode) and re.fullmatch(r"[\w +#=.-]+", text)
            parts.append(f"{opcode} {text};" if bare else f'{opcode} "{text}";')
    return " ".join(parts) + "\n"
