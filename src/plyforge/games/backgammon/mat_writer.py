"""Writes games as one `.mat` session, in the dialect that GNU Backgammon exports.

Cubeless games make a money session whatever they came from: other programs stop reading when a match is won. A match
that was played as one has a header of its own.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from plyforge.game.position import Position
from plyforge.game.turns import CHANCE
from plyforge.games.backgammon import mat_format
from plyforge.games.backgammon.cube_records import RESULT, START, without_cube
from plyforge.games.backgammon.cube_state import CubeState
from plyforge.games.backgammon.mat_format import CUBE, JACOBY, MATCH_LENGTH, POINTS, SCORE, note_lines
from plyforge.games.backgammon.notation import enemy_points, steps_of
from plyforge.records.record import Record

COLUMN = 30
LONGEST_NAME = 24
_HEADER_NAME = re.compile(r"\w+( \w+){0,5}", re.ASCII)
_HEADER_VALUE = re.compile(r"[ !#-~]{0,200}")


def _play_text(at: Position, play: int) -> str:
    """A step for each die, since other programs guess at the route of joined ones."""
    blots = set(enemy_points(at.game))
    words = []
    for source, target in steps_of(play):
        words.append(f"{source}/{target}{'*' * (target in blots)}")
        blots.discard(target)
    return " ".join(words)


def _actions(line: list[Position], cube: mat_format.CubeActions) -> Iterator[tuple[int, str]]:
    for ply, at in enumerate(line):
        game = at.game
        if at.turn == CHANCE:
            yield from (((game.on_roll + index) % 2, f" {word}") for index, word in enumerate(cube.get(ply, ())))
        elif at.codes:
            play = _play_text(at, line[ply + 1].last_code) if at is not line[-1] else "???"
            yield game.on_roll, f"{game.roll}: {play}"


def _rows(actions: Iterator[tuple[int, str]]) -> Iterator[str]:
    rows: list[list[str]] = []
    for side, text in actions:
        if side == 0 or not rows or rows[-1][1]:
            rows.append(["", ""])
        rows[-1][side] = text
    for number, (left, right) in enumerate(rows, 1):
        # The padding stays: GNU Backgammon reads past the end of a short row, into what is left of the one before.
        yield f"{number:3}) {left:<{COLUMN - 2}}  {right}"


def _plain_name(name: str, seat: int) -> str:
    words = "".join(sign if sign.isprintable() and sign not in ":;#,()" else " " for sign in name).split()
    return " ".join(words)[:LONGEST_NAME].strip() or f"Player {seat}"


def _score_keys(record: Record) -> list[str]:
    """A score follows its player from seat to seat, unless both have one name."""
    names = [_plain_name(name, seat) for seat, name in enumerate(record.players)]
    return names if names[0] != names[1] else ["seat:0", "seat:1"]


class MatchWriter:
    """Gives the text of each game in turn, and the file's header with the first."""

    def __init__(self) -> None:
        self.games = 0
        self.length = 0
        self.header: dict[str, str] = {}
        self.scores: Counter[str] = Counter()

    def __call__(self, record: Record) -> str:
        if not isinstance(game := record.end.line()[0].game, CubeState):
            return self._text(record)
        if game.length:
            self.games = 0
            self.length = game.length
            self.header = {}
            self.scores = Counter(dict(zip(_score_keys(record), game.score.tolist(), strict=True)))
        return "".join(map(self._text, without_cube(record)))

    def _text(self, record: Record) -> str:
        lines = [] if self.games else list(self._header_lines(record))
        self.games += 1
        return "\n".join([*lines, *self._game_lines(record), "", ""])

    def _header_lines(self, record: Record) -> Iterator[str]:
        for name, value in record.tags.items():
            ours = name in (CUBE, POINTS, SCORE, MATCH_LENGTH, START, RESULT, mat_format.FORMAT_TAG)
            if not ours and _HEADER_NAME.fullmatch(name) and _HEADER_VALUE.fullmatch(value):
                self.header[name] = value
        for name, value in ({JACOBY: "Off"} | self.header | {mat_format.FORMAT_TAG: str(mat_format.FORMAT)}).items():
            yield f'; [{name} "{value}"]'
        yield from ("", f" {self.length} point match", "")

    def _game_lines(self, record: Record) -> Iterator[str]:
        line = record.end.line()
        cube = mat_format.cube_actions(record.tags.get(CUBE, ""))
        names = [_plain_name(name, seat) for seat, name in enumerate(record.players)]
        keys = _score_keys(record)
        left, right = (
            f"{name}{f',{rating}' if rating and 100 <= rating < 10_000 else ''} : {self.scores[key]}"
            for name, rating, key in zip(names, record.ratings, keys, strict=True)
        )
        yield f" Game {self.games}"
        yield f" {left:<{COLUMN + 2}}  {right}"
        yield from self._notes(record, names, line[0])
        if (letters := mat_format.board_letters(line[0])) != mat_format.board_letters(Position(line[0].rules)):
            yield f"; Set Pos={letters}/0"
        yield from _rows(_actions(line, cube))
        if record.result in (1, 2, 3, -1, -2, -3):
            winner = int(record.result < 0)
            points = abs(int(record.result)) * mat_format.cube_value(cube)
            self.scores[keys[winner]] += points
            yield f"{'':{6 + COLUMN * winner}}Wins {points} point{'s' * (points > 1)}"
        elif record.result is not None:
            yield from note_lines("end", "result", str(record.result))

    def _notes(self, record: Record, names: list[str], start: Position) -> Iterator[str]:
        if start.turn != CHANCE or start is record.end:  # the rows cannot show these
            yield from note_lines("start", "position", start.text)
        for seat, name in enumerate(record.players):
            if name != names[seat]:
                yield from note_lines("player", str(seat), name)
        for name in self.header | record.tags:
            is_in_rows = name == CUBE or (self.length and name in (SCORE, MATCH_LENGTH))
            if not is_in_rows and record.tags.get(name) != self.header.get(name):
                yield from note_lines("tag", name, record.tags.get(name))
        for ply, comment in record.comments.items():
            yield from note_lines("comment", str(ply), comment)
        for name in record.best:
            yield from note_lines("best", name, "")
