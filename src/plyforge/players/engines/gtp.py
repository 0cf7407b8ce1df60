"""An Othello engine that speaks the Go Text Protocol, version 2, such as GRhino."""

from __future__ import annotations

import math
import re

from plyforge.errors import PlyforgeError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games.othello.board import PASS
from plyforge.players.engines.outside import OutsideEngine
from plyforge.search.agent import Analysis, ForfeitError, Line, Request

TIMEOUT = 30.0  # such engines often search to a fixed depth, in silence, whatever time they are given
HANDSHAKE_SECONDS = 10.0
COLOURS = ("black", "white")
SET_UP = "grhino-setup_board"
_ANSWER = re.compile(r"([=?])\d*\s*(.*)")


class RefusedError(ForfeitError):
    """The engine answered a command with `?`."""


class GtpEngine(OutsideEngine):
    protocol = "GTP"
    games = ("othello",)
    example = "gtp:cmd=gtp-rhino -l 3"

    def __init__(self, rules: Rules, cmd: str | None = None, timeout: float = TIMEOUT) -> None:
        self.shown: Position | None = None  # what is on the engine's board
        self.takes_time = False
        super().__init__(rules, cmd, timeout)

    def command(self, text: str, seconds: float | None = None) -> str:
        """The first line of the answer, which is all that we need of any."""
        self.child.send(text)
        lines = self.child.until(lambda line: line[0] in "=?", text, seconds or self.timeout, self.told_to_stop)
        mark, answer = _ANSWER.findall(lines[-1])[0]
        if mark == "?":
            raise RefusedError(f"refused `{text}`: {answer[:200]!r}")
        return str(answer)

    def told_to_stop(self) -> bool:
        return self.shown is not None and super().told_to_stop()

    def accepts(self, text: str) -> bool:
        try:
            self.command(text)
        except RefusedError:
            return False
        return True

    def handshake(self) -> None:
        self.shown = None
        self.command("protocol_version", HANDSHAKE_SECONDS if self.timeout == TIMEOUT else self.timeout)
        self.accepts("set_game Othello")
        self.command("boardsize 8")
        self.command("clear_board")
        self.takes_time = True

    def forget_game(self) -> None:
        self.shown = None

    def ask(self, position: Position, request: Request) -> Analysis:
        codes = request.among or position.codes
        if len(codes) == 1:
            return Analysis(position, (Line(codes),), reason="only move")
        seconds = request.aim or request.time or 0
        self._show(position, seconds)
        name = self.command(f"genmove {COLOURS[position.turn]}", seconds + self.timeout)
        if name.lower() == "resign":
            raise ForfeitError("resigned")
        code = self.legal_move(position, request, name)
        self.shown = position.play(code)
        return Analysis(position, (Line((code,)),), reason=self.name)

    def _show(self, position: Position, seconds: float) -> None:
        """Bring the engine's board to the position."""
        line = position.line()
        if self.shown not in line:
            self.shown = None
            self.command("clear_board")
            if seconds and self.takes_time:
                self.takes_time = self.accepts(f"time_settings 0 {math.ceil(seconds)} 1")
            self.shown = line[0] if line[0].state == self.rules.start else self._set_up(position)
        line = line[line.index(self.shown) :]
        for before, after in zip(line, line[1:], strict=False):
            text = f"play {COLOURS[before.turn]} {before.name_of(after.last_code)}"
            if after.last_code == PASS:
                self.accepts(text)  # some engines want to hear of a pass, and others make it themselves
            else:
                self.command(text)
        self.shown = position

    def _set_up(self, position: Position) -> Position:
        if not self.accepts(f"{SET_UP} {position.text}"):
            raise PlyforgeError(
                f"{self.name} cannot be given a position, as it refuses {SET_UP}. "
                "Use openings that are moves from the start."
            )
        return position
