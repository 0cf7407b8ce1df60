"""Portable Draughts Notation. Black moves first, and `1-0` means that Black won."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from plyforge.errors import AmbiguousMoveError, MoveError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games.checkers.notation import SEPARATOR, fitting_moves
from plyforge.records.record import Record, Skipped
from plyforge.records.source import Lines
from plyforge.records.tagged import Tagged, comment_text, format_game, split_games

RESULTS = {"1-0": 1, "2-0": 1, "0-1": -1, "0-2": -1, "1/2-1/2": 0, "1-1": 0, "½-½": 0, "1/2": 0, "0-0": None, "*": None}
ENGLISH = "21"
OTHER_GAMES = {
    "0": "chess",
    "1": "xiangqi",
    "20": "international draughts",
    "22": "Italian draughts",
    "23": "pool checkers",
    "24": "Spanish draughts",
    "25": "Russian draughts",
    "26": "Brazilian draughts",
    "27": "Canadian draughts",
    "28": "Portuguese draughts",
    "29": "Czech draughts",
    "30": "Turkish draughts",
    "31": "Thai draughts",
    "40": "Frisian draughts",
    "41": "Spantsiretti draughts",
    "50": "Othello",
}
MOST_READINGS = 64  # of one game's short jumps, followed side by side
SPACED_MOVE = rf"[\d/]{{1,3}}(?: ?{SEPARATOR} ?[\d/]{{1,3}})++[!?*]*+(?![^\s{{}}()\[;])"
_REMARKED_MOVE = re.compile(r"(\d\d?(?:[-x]\d\d?)++)[A-Za-z]{4,}")  # a comment that lost its braces and spaces
_ENGLISH_NAMES = re.compile(r"(english|american)( draughts| checkers)?|checkers", re.IGNORECASE)
_OWN_TAGS = {"black", "white", "red", "result", "gametype", "fen", "setup"}


class _Replay:
    """Follows every reading of the short jumps, until later moves rule out all but one."""

    def __init__(self, start: Position) -> None:
        self.readings = [start]
        self.line = 0  # of the move at fault

    def run(self, moves: Iterable[tuple[str, int]]) -> Position:
        seen = []
        for text, self.line in moves:
            seen.append((text := text.rstrip("*!?") or text, self.line))
            following = [child for reading in self.readings for child in _children(reading, text)]
            if not following:
                self.readings[0].code_of(text)  # raises, with the legal moves
            if len(following) > MOST_READINGS:
                break
            self.readings = following
        if len(self.readings) > 1:
            fork = next(a for a, b in zip(*map(Position.line, self.readings[:2]), strict=True) if a is not b)
            text, self.line = seen[fork.ply - 1]
            raise _ambiguity(fork.parent or fork, text)
        return self.readings[0]


def _children(position: Position, text: str) -> list[Position]:
    """Routes that come to the same position, as a circle does either way round, count as one."""
    codes = fitting_moves(text, position.codes, position.game.own)
    if not codes and (remarked := _REMARKED_MOVE.fullmatch(text)):
        return _children(position, remarked[1])
    children = [position.play(code) for code in codes]
    return children if len(children) < 2 else list(dict.fromkeys(children))


def _ambiguity(position: Position, text: str) -> MoveError:
    codes = fitting_moves(text, position.codes, position.game.own)
    names = " or ".join(map(position.name_of, codes))
    return AmbiguousMoveError(
        f"{text!r} could be {names}, and no later move settles it. Write the jump in full.", codes
    )


def replay(start: Position, moves: Iterable[str]) -> Position:
    return _Replay(start).run((text, 0) for text in moves)


def outcome(end: Position, recorded: int | None) -> float | None:
    """A game that was played out needs no word on who won; some programs write `1-0` for White."""
    return end.result if end.ply and not end.codes else recorded


def _check_game_type(game: Tagged) -> None:
    kind = game.tag("GameType").partition(",")[0].strip()
    if kind not in ("", "?", ENGLISH) and not _ENGLISH_NAMES.fullmatch(kind):
        name = OTHER_GAMES.get(kind, "another game")
        raise ValueError(f"GameType {kind[:20]} is {name}; only English checkers, GameType {ENGLISH}, can be read")


def _read_game(rules: Rules, game: Tagged, file: str, number: int) -> Record | Skipped:
    replaying = None
    try:
        if game.fault:
            raise ValueError(game.fault)
        _check_game_type(game)
        setup = game.tag("FEN").strip() or (game.tag("Setup") if ":" in game.tag("Setup") else "start")
        replaying = _Replay(Position.parse(rules, setup))
        end = replaying.run(game.moves)
    except ValueError as error:
        return Skipped(file, number, replaying.line if replaying else game.line, str(error))
    result = outcome(end, game.stated_result)
    return Record(
        end,
        result,
        players=(game.tag("Black") or game.tag("Red"), game.tag("White")),
        ratings=(game.rating("Black") or game.rating("Red"), game.rating("White")),
        tags=game.tags,
        comments=game.comments,
        file=file,
        number=number,
        line=game.line,
        dropped=game.dropped(result),
    )


def read(rules: Rules, lines: Lines, file: str) -> Iterator[Record | Skipped]:
    for number, game in enumerate(split_games(lines, RESULTS, SPACED_MOVE), 1):
        yield _read_game(rules, game, file, number)


def _shortest_name(after: Position) -> str:
    """Version 3.0 of the standard wants a jump in full only where its ends do not tell it from another."""
    before = after.parent or after
    name = before.name_of(after.last_code)
    squares = name.split("x")
    short = f"{squares[0]}x{squares[-1]}"
    return (
        short if len(squares) > 2 and fitting_moves(short, before.codes, before.game.own) == [after.last_code] else name
    )


def _words(record: Record, start: Position) -> Iterator[str]:
    if 0 in record.comments:
        yield comment_text(record.comments[0])
    for ply, name in enumerate(map(_shortest_name, record.end.line()[1:])):
        number, is_white = divmod(ply + start.turn, 2)
        if not is_white or not ply:
            yield f"{number + 1}{'...' if is_white else '.'}"
        yield name
        if ply + 1 in record.comments:
            yield comment_text(record.comments[ply + 1])


def _identifier(name: str) -> str:
    """A tag's name must begin with a capital."""
    return name[0].upper() + name[1:] if re.match("[A-Za-z]", name) else f"X{name}"


def write(record: Record) -> str:
    start = record.end.line()[0]
    won = record.result
    result = "*" if won is None else "1-0" if won > 0 else "0-1" if won < 0 else "1/2-1/2"
    tags = {"Event": next((value for name, value in record.tags.items() if name.lower() == "event"), "?")}
    tags |= {"Black": record.players[0], "White": record.players[1], "Result": result, "GameType": ENGLISH}
    kept = (name for name in record.tags if name.lower() not in (*_OWN_TAGS, "event"))
    tags |= {_identifier(name): record.tags[name] for name in kept}
    for side, rating in zip(("Black", "White"), record.ratings, strict=True):
        if rating:
            tags[f"{side}Elo" if f"{side}Elo" in tags else f"{side}Rating"] = str(rating)
    if start != Position(start.rules):
        tags |= {"SetUp": "1", "FEN": start.text}
    return format_game(tags, [*_words(record, start), "*"])  # the only ending that the standard still lets one write
