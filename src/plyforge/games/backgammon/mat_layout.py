"""Cuts a `.mat` file into games, and their rows into the actions of two columns. No move is checked here."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from plyforge.games.backgammon.mat_format import CUBE_ACTION, MATCH_LENGTH, SCORE, parse_note
from plyforge.records.tagged import LONGEST_GAME

GAME_LINE = re.compile(r"\s*game\s+\d+\s*$", re.IGNORECASE)
MATCH_LINE = re.compile(r"\s*(\d{1,9})[\s-]+points?\s+match\b", re.IGNORECASE)
_ROW_NUMBER = re.compile(r"\s*\d+\)")
_SCORE = re.compile(r"\s:\s*(\d{1,9})(?=\s|$)")
_TIGHT_SCORE = re.compile(r":\s*(\d{1,9})(?=\s|$)")
_TAG = re.compile(r'\[\s*([^"\]]{1,200})"(.*)"\s*\]')
_ACTION = re.compile(
    rf"(?<!\S)(?:(?P<roll>\d-?\d) ?:|(?P<cube>{CUBE_ACTION})(?!\S)|(?P<wins>wins?)\b|(?P<loses>los+es|resigns?)\b)",
    re.IGNORECASE,
)
RIGHT_COLUMN = 15  # an action that is alone in its row is player 1's if it starts this far in
LONGEST_ROW = 2000
MOST_ACTIONS = 20_000
MOST_HEADER_TAGS = 1000


class Action(NamedTuple):
    kind: str  # roll, cube, wins or loses
    word: str
    rest: str  # a roll's play, or a win's points
    side: int
    line: int
    alone: bool  # in its row


@dataclass
class GameText:
    line: int
    tags: dict[str, str]
    players: tuple[str, str] | None = None
    board: str | None = None  # from `Set Pos`
    opener: int = 0  # if no action shows it
    actions: list[Action] = field(default_factory=list)
    notes: dict[tuple[str, str], str | None] = field(default_factory=dict)
    fault: tuple[int, str] | None = None
    stray: tuple[int, str] | None = None  # text that is no row; it is a fault only if more moves follow
    ends_file: bool = False
    size: int = 0  # characters
    dropped: tuple[str, ...] = ()

    def fail(self, line: int, reason: str) -> None:
        self.fault = self.fault or (line, reason)

    def read_scores(self, line: str) -> bool:
        if self.players or self.actions or _ROW_NUMBER.match(line) and not _SCORE.search(line):
            return False
        for pattern in (_SCORE, _TIGHT_SCORE):
            if len(parts := pattern.split(line)) == 5:
                self.players = parts[0].strip(), parts[2].strip()
                self.tags[SCORE] = f"{parts[1]}-{parts[3]}"
                return True
        return False

    def read_row(self, number: int, row: str) -> None:
        numbered = _ROW_NUMBER.match(row)
        row = (" " * numbered.end() + row[numbered.end() :] if numbered else row).expandtabs()
        found = list(_ACTION.finditer(row))
        # `pass` is also a play, where it follows a roll at once.
        found = [
            action
            for before, action in zip([None, *found], found, strict=False)
            if not (before and before["roll"] and row[before.end() : action.end()].lower() == " pass")
        ]
        if lead := row[: found[0].start() if found else None].strip():
            self.stray = self.stray or (number, lead)
            if not numbered and not any(action["roll"] for action in found):
                return
        if self.stray and any(action["roll"] for action in found):
            self.fail(self.stray[0], f"{self.stray[1][:40]!r} is no roll, cube action or result")
        if len(self.actions) > MOST_ACTIONS:
            self.fail(number, f"the game has over {MOST_ACTIONS:,} turns")
            return
        for index, action in enumerate(found):
            rest = row[action.end() : found[index + 1].start() if index + 1 < len(found) else None].strip()
            side = int(index > 0 or action.start() >= RIGHT_COLUMN and len(found) == 1)
            kind = str(action.lastgroup)
            self.actions.append(Action(kind, action[kind], rest, side, number, len(found) == 1))

    def read_comment(self, number: int, comment: str) -> None:
        if note := parse_note(comment):
            kind, name, value = note
            self.notes[kind, name] = value and (self.notes.get((kind, name)) or "") + value
        elif comment.lower().startswith("set pos="):
            if self.actions:
                self.fail(number, "the board is set anew in the middle of the game")
            self.board = comment[len("set pos=") :].partition("/")[0]


def split_games(lines: Iterable[tuple[int, str]]) -> Iterator[GameText]:
    """Files that were joined hold several matches, each with its own header."""
    header: dict[str, str] = {}
    header_used = False
    game: GameText | None = None
    for number, line in lines:
        if len(line := line.rstrip()) > LONGEST_ROW:
            if game and not line.lstrip().startswith((";", "#")):
                game.fail(number, f"the line is over {LONGEST_ROW:,} characters long")
            continue
        if game and not (GAME_LINE.match(line) or MATCH_LINE.match(line)):
            game.size += len(line)
            if game.size > LONGEST_GAME:
                game.fail(number, f"the game is over {LONGEST_GAME:,} characters long")
                continue
        if game and not line.lstrip().startswith((";", "#")) and game.read_scores(line):
            continue
        row, _, comment = re.sub(r"^\s*#", ";", line).partition(";")
        length = MATCH_LINE.match(row)
        tag = _TAG.fullmatch(comment.strip() or row.strip())
        if GAME_LINE.match(row) or game is None and _ROW_NUMBER.match(row) and _ACTION.search(row):
            if game:
                yield game
            game = GameText(number, dict(header))
            header_used = True
        if game and row.strip() and not (length or GAME_LINE.match(row) or tag and not comment):
            game.read_row(number, row)
        if game and tag and not game.actions and not game.players:
            game.tags[tag[1].strip()] = tag[2]
        elif length or tag:
            if header_used:
                header = {}
                header_used = False
            if length:
                header[MATCH_LENGTH] = length[1]
            elif tag and len(header) < MOST_HEADER_TAGS:
                header[tag[1].strip()] = tag[2]
        elif game and comment:
            game.read_comment(number, comment.strip())
    if game:
        game.ends_file = True
        yield game
