"""The Generic Game Format of the GGS server: `(;GM[Othello]PB[name]BO[8 ... *]B[f5]W[d6];)`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games.othello.board import NAMES, PASS
from plyforge.games.othello.transcript import after_word
from plyforge.records.record import Record, Skipped
from plyforge.records.source import Lines
from plyforge.records.tagged import LONGEST_GAME, one_line, rating_in

OPENING = re.compile(r"[\s\d]*+\(\s*;\s*[A-Za-z]+\s*\[")
_TOKEN = re.compile(r"\(\s?;|;\s?\)|([A-Za-z]{1,40})\s?\[")
_VALUE = re.compile(r"((?:[^\]\\]|\\.?)*+)(\]?)")
_SCORE = re.compile(r"\s*([+-]?\d{1,3}(?:\.\d*)?)\s*(?::.*)?")
_COLOURS = ("B", "W")
_COMMENT = "C"
_OWN_PROPERTIES = {"GM", "PB", "PW", "RB", "RW", "RE", "BO", _COMMENT, *_COLOURS}
_IN_FIELDS = re.compile("(black|white)(elo|rating)?|result|fen|setup", re.IGNORECASE)
# Edax gives up a game at a property of more than two letters, and ends a value at any `]`, even after a backslash.
_PROPERTY_OF_TAG = {"date": "DT", "site": "PC", "event": "EV", "round": "RO"}
_TAG_OF_PROPERTY = {"EV": "Event", "RO": "Round"}
_OTHER_TAG = "XT"  # holds NAME=VALUE
_ESCAPES = {"]": ")", "\\": "\\"}
_ESCAPED = {"]": "]", **{escape: sign for sign, escape in _ESCAPES.items()}}


@dataclass
class _Game:
    line: int
    properties: list[tuple[str, list[str], int]] = field(default_factory=list)  # name, the value's lines, line
    size: int = 0
    closed: bool = False


def _split(lines: Lines) -> Iterator[_Game]:
    game: _Game | None = None
    value: list[str] | None = None  # collects a property whose bracket is still open
    for number, line in lines:
        at = 0
        value = None if OPENING.match(line) else value
        while at < len(line):
            if game and value is not None and (part := _VALUE.match(line, at)):
                game.size += part.end() - at + 1
                if game.size <= LONGEST_GAME:
                    value.append(re.sub(r"\\([\])\\])", lambda escape: _ESCAPED[escape[1]], part[1]))
                at = part.end()
                value = None if part[2] else value
                continue
            if not (token := _TOKEN.search(line, at)):
                break
            at = token.end()
            if token[1]:
                game = game or _Game(number)
                value = []
                if game.size <= LONGEST_GAME:
                    game.properties.append((token[1].upper(), value, number))
                continue
            if game:
                game.closed = token[0].endswith(")")
                yield game
            game = _Game(number) if token[0].startswith("(") else None
    if game:
        yield game


def _start(rules: Rules, tags: dict[str, str]) -> Position:
    if tags.get("GM", "othello").strip().lower() not in ("othello", "reversi"):
        raise ValueError(f"this is a game of {tags['GM'][:20]}, not of Othello")
    if re.match(r"s?\d+[a-z\d]*a|anti", tags.get("TY", "").lower()):
        raise ValueError("this is anti-Othello, in which the fewest discs win")
    if "BO" not in tags:
        return Position(rules)
    size, _, board = " ".join(tags["BO"].split()).partition(" ")
    if size != "8":
        raise ValueError(f"the board's size is {size[:20]}, and only 8 can be read")
    return Position.parse(rules, board)


def _move(position: Position, colour: str, value: str) -> Position:
    after = after_word(position, value.partition("/")[0].strip())
    if after is not position and after.turn == _COLOURS.index(colour):
        raise ValueError(f"{colour}[{value[:20]}] is played out of turn")
    return after


def _as_tag(name: str, value: str) -> tuple[str, str]:
    if name == _OTHER_TAG and "=" in value:
        name, _, value = value.partition("=")
        return name, value
    return _TAG_OF_PROPERTY.get(name, name), value


def _read_game(rules: Rules, game: _Game, file: str, number: int) -> Record | Skipped:
    properties = [(name, " ".join(parts), line) for name, parts, line in game.properties]
    tags = dict(_as_tag(name, value) for name, value, _ in properties if name not in (*_COLOURS, _COMMENT))
    remarks: dict[int, list[str]] = {}
    line = game.line
    try:
        if game.size > LONGEST_GAME:
            raise ValueError(f"the game is over {LONGEST_GAME:,} characters long")
        if not game.closed:
            raise ValueError("the game is cut short: it has no closing ;)")
        end = _start(rules, tags)
        for name, value, line in properties:  # noqa: B007
            if name in _COLOURS:
                end = _move(end, name, value)
            elif name == _COMMENT:
                remarks.setdefault(end.ply, []).append(value)
    except ValueError as error:
        return Skipped(file, number, line, str(error))
    score = _SCORE.fullmatch(tags.get("RE", ""))
    return Record(
        end,
        max(-64, min(float(score[1]), 64)) if score else end.result,
        players=(tags.get("PB", ""), tags.get("PW", "")),
        ratings=(rating_in(tags.get("RB", "")), rating_in(tags.get("RW", ""))),
        tags=tags,
        comments={ply: " ".join(parts) for ply, parts in remarks.items()},
        file=file,
        number=number,
        line=game.line,
    )


def read(rules: Rules, lines: Lines, file: str) -> Iterator[Record | Skipped]:
    for number, game in enumerate(_split(lines), 1):
        yield _read_game(rules, game, file, number)


def _properties(record: Record) -> Iterator[tuple[str, str]]:
    yield from (("GM", "Othello"), ("PB", record.players[0]), ("PW", record.players[1]))
    yield from ((name, str(rating)) for name, rating in zip(("RB", "RW"), record.ratings, strict=True) if rating)
    for name, value in {"TY": "8", **record.tags}.items():
        name = _PROPERTY_OF_TAG.get(name.lower(), name)
        if name not in _OWN_PROPERTIES and not _IN_FIELDS.fullmatch(name):
            is_property = re.fullmatch("[A-Z]{1,2}", name)
            yield (name, value) if is_property else (_OTHER_TAG, f"{name.replace('=', '-')}={value}")
    yield "RE", "?" if record.result is None else f"{record.result:+.3f}"
    line = record.end.line()
    marks = line[0].text.replace("X", "*")
    yield "BO", " ".join(["8", *(marks[at : at + 8] for at in range(0, 64, 8)), marks[-1]])
    for position in line:
        if position.parent:
            yield _COLOURS[position.parent.turn], "PA" if position.last_code == PASS else NAMES[position.last_code]
        if position.ply in record.comments:
            yield _COMMENT, record.comments[position.ply]


def write(record: Record) -> str:
    escaped = (
        (name, re.sub(r"[\]\\]", lambda sign: "\\" + _ESCAPES[sign[0]], one_line(value)))
        for name, value in _properties(record)
    )
    return "(;" + "".join(f"{name}[{value}]" for name, value in escaped) + ";)\n"
