"""Plays through the games of a `.mat` or SGF file. The left column is player 0, whoever opens."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator

from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE
from plyforge.games.backgammon import mat_format
from plyforge.games.backgammon.board import PASS
from plyforge.games.backgammon.mat_layout import Action, GameText
from plyforge.games.backgammon.notation import parse_roll, written_steps
from plyforge.records.record import Record, Skipped

_RATED_NAME = re.compile(r"(.+),\s*(\d{3,4})(?:\.\d+)?")


def _is_cut_short(play: str, roll: int) -> bool:
    """Whether the text may be the beginning of a play."""
    try:
        steps = written_steps(play)
    except ValueError:
        return bool(re.fullmatch(r"[\d/*() barof]*", play, re.IGNORECASE)) or "cannot move".startswith(play.lower())
    pips = (roll // 10 + roll % 10) * (1 if roll % 11 else 2)
    return sum(source - target for source, target in steps) < pips or steps[-1][0] > 10 and steps[-1][1] in (1, 2)


class _Replay:
    position: Position

    def __init__(self, rules: Rules, text: GameText) -> None:
        self.rules = rules
        self.text = text
        self.line = text.line
        self.cube: mat_format.CubeActions = {}
        self.winner: int | None = None
        self.points: int | None = None
        self.dropped = False

    def notes(self, kind: str) -> dict[str, str | None]:
        return {name: value for (its_kind, name), value in self.text.notes.items() if its_kind == kind}

    def start(self) -> Position:
        actions = self.text.actions
        turns = [action for action in actions if action.kind in ("roll", "cube")]
        if self.text.board is None and len(turns) > 1 and turns[0].alone and turns[1].side == 0:
            # Where spaces were squeezed, only this shows that the first row's left column is empty.
            place = actions.index(turns[0])
            turns[0] = turns[0]._replace(side=1)
            actions[place] = turns[0]
        opener = turns[0].side if turns else self.text.opener
        if text := self.notes("start").get("position"):
            return Position.parse(self.rules, text)
        letters = mat_format.board_letters(Position(self.rules)) if self.text.board is None else self.text.board
        return mat_format.from_board_letters(self.rules, letters, opener)

    def give_turn_to(self, side: int) -> None:
        """Some servers leave out the turns of a player who is closed out. Any roll stands for them."""
        position = self.position
        if self.dropped or not position.codes:
            raise ValueError("the moves go on after the end of the game")
        if position.turn != CHANCE:
            roll = position.game.roll
            raise ValueError(f"the roll {roll} before this one can be played in several ways, but has no play")
        if position.game.on_roll != side:
            if any(position.play(roll).codes != (PASS,) for roll in position.codes):
                raise ValueError("a player has two turns in a row")
            self.position = position.play(position.codes[0]).play(PASS)

    def roll(self, action: Action) -> None:
        roll = parse_roll(action.word)
        if self.position.ply or self.position.turn == CHANCE or self.position.game.roll != roll:
            self.give_turn_to(action.side)
            if roll not in self.position.codes and not self.position.ply:  # some servers let a game open with a double
                self.position = Position.parse(self.rules, self.position.text.replace(" - ", f" {roll} "))
            else:
                self.position = self.position.after(roll)
        if action.rest.startswith("?"):
            return
        if action.rest.lower().startswith("illegal"):
            raise ValueError("the file marks this play as illegal")
        if not action.rest:
            if len(self.position.codes) == 1:  # a forced play may be left out
                self.position = self.position.play(self.position.codes[0])
            return
        try:
            self.position = self.position.after(action.rest)
        except ValueError:
            if not (self.text.ends_file and action is self.text.actions[-1] and _is_cut_short(action.rest, roll)):
                raise

    def cube_action(self, action: Action) -> None:
        if self.position.ply not in self.cube:
            self.give_turn_to(action.side)
        words = self.cube.setdefault(self.position.ply, [])
        if action.word.lower().startswith(mat_format.REFUSALS):
            self.winner = (self.position.game.on_roll + len(words) + 1) % 2
            self.dropped = True
        words.append(action.word)

    def ending(self, action: Action) -> None:
        if self.winner is None:
            self.winner = action.side if action.kind == "wins" else 1 - action.side
        if points := re.match(r"\d{1,9}", action.rest):
            self.points = int(points[0])

    def result(self) -> float | None:
        if not self.position.codes:
            return self.position.result
        if noted := self.notes("end").get("result"):
            return float(noted)
        if self.winner is None:
            return None
        # A resignation is for 1, 2 or 3 times the cube. Any other figure tells only who won.
        size = math.ceil((self.points or 1) / mat_format.cube_value(self.cube))
        return (1 if self.dropped or size > 3 else size) * (-1 if self.winner else 1)

    def record(self, file: str, number: int) -> Record:
        text = self.text
        lowered = {name.lower(): value.strip() for name, value in text.tags.items()}
        if (variant := lowered.get("variation", "")).lower() not in ("", "backgammon", "standard"):
            raise ValueError(f"this is a game of {variant[:40]}; only standard backgammon is read")
        if text.tags.pop(mat_format.FORMAT_TAG, "1") not in map(str, range(1, mat_format.FORMAT + 1)):
            raise ValueError("a newer Plyforge wrote this game; upgrade to read it")
        if text.fault:
            self.line = text.fault[0]
            raise ValueError(text.fault[1])
        self.position = self.start()
        for action in text.actions:
            self.line = action.line
            if action.kind == "roll":
                self.roll(action)
            elif action.kind == "cube":
                self.cube_action(action)
            else:
                self.ending(action)

        kept = {mat_format.CUBE: mat_format.cube_tag(self.cube), mat_format.POINTS: str(self.points or "")}
        tags = text.tags | {name: value for name, value in kept.items() if value} | self.notes("tag")
        names = text.players or (lowered.get("player 1", ""), lowered.get("player 2", ""))
        first, second = (self.player(str(seat), name) for seat, name in enumerate(names))
        return Record(
            self.position,
            self.result(),
            players=(first[0], second[0]),
            ratings=(first[1], second[1]),
            tags={name: value for name, value in tags.items() if value is not None},
            comments={int(ply): comment or "" for ply, comment in self.notes("comment").items()},
            best=tuple(self.position.name_of(self.position.code_of(name)) for name in self.notes("best")),
            file=file,
            number=number,
            line=text.line,
            dropped=text.dropped,
        )

    def player(self, seat: str, written: str) -> tuple[str, int | None]:
        """The name and the rating, which GamesGrid puts after a comma."""
        rated = _RATED_NAME.fullmatch(written)
        name = self.notes("player").get(seat, rated[1] if rated else written)
        return name or "", int(rated[2]) if rated else None


def read_match(rules: Rules, games: Iterable[GameText], file: str) -> Iterator[Record | Skipped]:
    for number, text in enumerate(games, 1):
        replay = _Replay(rules, text)
        try:
            yield replay.record(file, number)
        except ValueError as error:
            yield Skipped(file, number, replay.line, str(error))
