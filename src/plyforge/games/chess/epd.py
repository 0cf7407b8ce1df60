"""Files with an entry on each line: EPD, FEN, perft suites, UCI's `position` lines, or the moves of an opening."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterable, Iterator

from plyforge.errors import MoveError, PositionError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games.chess import pgn
from plyforge.records.record import Record, Skipped
from plyforge.records.tagged import Tagged, split_games

POSITION = re.compile(
    r"""\s*(?:(?:position\s+)?(?:fen|epd):?\s+)?["']?
    (?P<fen>(?:[\w~]{1,20}/){3,12}[^\s;,"']*
        (?:\s+[wb]\b (?:\s+(?:[KQA-H]+\b|-) (?:\s+(?:[a-h][36]\b|-) (?:\s+\d+\b){0,2} )? )? )?
    )["']?,?""",
    re.VERBOSE | re.IGNORECASE,
)
_OPERATION = re.compile(r'([^\s;]+)\s*((?:"(?:[^"\\]|\\.)*+"|[^;])*+)')
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"')
_OPCODE = re.compile(r"[A-Za-z]\w*", re.ASCII)
_START = re.compile(r"(?:position\s+)?start(?:pos)?\b(?:\s+moves\b)?", re.IGNORECASE)
_NO_ENTRY = re.compile(r"#|%|;|//|id\s|perft\s+\d|$")  # comments, and the other lines of a perft suite
_LIKE_A_MOVE = re.compile(r"\b(?:[NBRQKa-h][a-h1-8]?x?)?[a-h][1-8]\b")
_OWN_OPCODES = ("bm", "am", "hmvc", "fmvn")  # they come from a record's fields, not its tags
_UNQUOTED = re.compile(r"pv|pm|sm|sv|ac[dns]|ce|dm|rc|D\d+")  # operands that are moves or numbers


def _operations(text: str) -> dict[str, str]:
    operations = {}
    for opcode, operand in _OPERATION.findall(text):
        quoted = _QUOTED.fullmatch(operand.strip())
        operations[opcode] = re.sub(r'\\(["\\])', r"\1", quoted[1]) if quoted else operand.strip()
    return operations


def _from_position(rules: Rules, fen: str, rest: str) -> Record:
    operations = _operations(rest)
    own = {name.lower(): operations.pop(name) for name in list(operations) if name.lower() in _OWN_OPCODES}
    if len(fen.split()) == 4:
        fen = f"{fen} {own.get('hmvc', 0)} {own.get('fmvn', 1)}"
    position = Position.parse(rules, fen)
    if len(fen.split()) < 4 and rest[:1] not in ("", ";"):
        raise PositionError(f"{rest.split()[0][:40]!r} is no field of this FEN; write - for one that is empty")
    # Sets of positions for training give the game's result in a comment.
    result = next((pgn.RESULTS[value] for value in operations.values() if value in pgn.RESULTS), None)
    best = pgn.answers(position, own.get("bm", ""))
    avoid = pgn.answers(position, own.get("am", ""))
    return Record(position, result, tags=operations, best=best, avoid=avoid)


def _from_moves(start: Position, text: str, file: str, number: int, line: int) -> Record | Skipped:
    games = list(split_games([(line, text.replace(",", " "))], pgn.RESULTS)) or [Tagged(line)]
    if len(games) > 1:
        return Skipped(file, number, line, "moves follow the result; give each game a line")
    return pgn.replay(start.rules, games[0], file, number, start)


def _entry(rules: Rules, text: str, file: str, number: int, line: int) -> Record | Skipped:
    if not (found := POSITION.match(text)):
        moves = text[start.end() :] if (start := _START.match(text)) else text
        return _from_moves(Position(rules), moves, file, number, line)
    rest = text[found.end() :].strip()
    try:
        if rest.startswith("moves"):
            return _from_moves(Position.parse(rules, found["fen"]), rest.removeprefix("moves"), file, number, line)
        return dataclasses.replace(_from_position(rules, found["fen"], rest), file=file, number=number, line=line)
    except (MoveError, PositionError) as error:
        return Skipped(file, number, line, str(error))


def read(rules: Rules, lines: Iterable[tuple[int, str]], file: str) -> Iterator[Record | Skipped]:
    count = 0
    title = None
    for line, text in lines:
        if _NO_ENTRY.match(text := text.strip()):
            continue
        item = _entry(rules, text, file, count + 1, line)
        if not count and isinstance(item, Skipped) and not (POSITION.match(text) or _LIKE_A_MOVE.search(text)):
            title = title or item  # words above the first entry; a fault only if none follows
            continue
        count += 1
        yield item
    if title and not count:
        yield title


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
