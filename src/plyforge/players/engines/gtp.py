"""An engine that speaks the Go Text Protocol, version 2, such as GNU Go or GRhino."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Mapping
from typing import ClassVar

from plyforge.errors import PlyforgeError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.players.engines.gtp_dialects import PASS, dialect_of
from plyforge.players.engines.outside import OutsideEngine
from plyforge.players.resignation import ResignedError
from plyforge.search.agent import Analysis, ForfeitError, Line, Request
from plyforge.settings import Declaration

TIMEOUT = 30.0  # such engines often search to a fixed depth, in silence, whatever time they are given
HANDSHAKE_SECONDS = 10.0
COLOURS = ("black", "white")
_ANSWER = re.compile(r"([=?])\d*\s*(.*)")


class RefusedError(ForfeitError):
    """The engine answered a command with `?`."""


class GtpEngine(OutsideEngine):
    options: ClassVar[Mapping[str, Declaration]] = {**OutsideEngine.options, "komi": float}
    protocol = "GTP"

    def __init__(
        self, rules: Rules, cmd: str | None = None, timeout: float = TIMEOUT, komi: float | None = None
    ) -> None:
        self.dialect = dialect_of(rules, komi)
        self.example = self.dialect.example
        self.paces_itself = self.dialect.paces_itself
        self.shown: Position | None = None  # what is on the engine's board
        self.takes_time = False
        self.cleans_up = False
        super().__init__(rules, cmd, timeout)

    def check_game(self, rules: Rules) -> None:
        """Any game that has a dialect will do, whatever its name."""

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

    def knows(self, command: str) -> bool:
        try:
            return self.command(f"known_command {command}").lower() == "true"
        except RefusedError:
            return False

    def handshake(self) -> None:
        self.shown = None
        self.command("protocol_version", HANDSHAKE_SECONDS if self.timeout == TIMEOUT else self.timeout)
        self.accepts(f"set_game {self.dialect.game}")
        *others, last = self.dialect.size_commands()
        if not any(self.accepts(text) for text in others):
            self.command(last)
        for text in self.dialect.trial_commands():
            self.command(text)
        self._clear_board()
        self.takes_time = True
        self.cleans_up = self.dialect.cleanup is not None and self.knows(self.dialect.cleanup)

    def forget_game(self) -> None:
        self.shown = None

    def ask(self, position: Position, request: Request) -> Analysis:
        codes = request.among or position.codes
        if len(codes) == 1:
            return Analysis(position, (Line(codes),), reason="only move")
        vertex = self._choose(position, request.aim or request.time or 0)
        if vertex == "resign":
            raise ForfeitError("resigned") if self.dialect.resigning_forfeits else ResignedError("resigned")
        code = self.legal_move(position, request, vertex)
        self.shown = position.play(code)
        return Analysis(position, (Line((code,)),), reason=self.name)

    def code_of(self, position: Position, name: str) -> int | None:
        return self.dialect.code_of(position, name)

    def _choose(self, position: Position, seconds: float) -> str:
        """Engines pass once the dead stones are plain to see, but rules that score the board as it stands count them.

        So a pass is taken only from the cleanup command, if the engine has one.
        """
        if not self.cleans_up:
            return self._generate("genmove", position, seconds)
        if not self._follows_a_pass(position):
            vertex = self._generate("genmove", position, seconds)
            if vertex != PASS:
                return vertex
            self.shown = None  # the pass is on the engine's board, and not every engine can undo
        return self._generate(str(self.dialect.cleanup), position, seconds)

    def _follows_a_pass(self, position: Position) -> bool:
        """Whether either player's last move was one."""
        recent = itertools.pairwise(position.line()[-3:])
        return any(self.dialect.vertex(before, after.last_code) == PASS for before, after in recent)

    def _generate(self, command: str, position: Position, seconds: float) -> str:
        self._show(position, seconds)
        return self.command(f"{command} {COLOURS[position.turn]}", seconds + self.timeout).lower()

    def _clear_board(self) -> None:
        self.command("clear_board")
        for text in self.dialect.settings():
            self.command(text)

    def _show(self, position: Position, seconds: float) -> None:
        """Bring the engine's board to the position."""
        line = position.line()
        if self.shown not in line:
            self.shown = None
            self._clear_board()
            if seconds and self.takes_time:
                self.takes_time = self.accepts(self.dialect.time_command(math.ceil(seconds)))
            self.shown = line[0] if line[0].state == self.rules.start else self._set_up(position)
        reached = max(ply for ply, each in enumerate(line) if each == self.shown)  # in Go a position can come again
        for before, after in itertools.pairwise(line[reached:]):
            self._play(before, after.last_code)
        self.shown = position

    def _play(self, position: Position, code: int) -> None:
        vertex = self.dialect.vertex(position, code)
        try:
            self.command(f"play {COLOURS[position.turn]} {vertex}")
        except RefusedError as error:
            if vertex == PASS:
                return  # some engines want to hear of a pass, and others make it themselves
            if self.dialect.on_refusal is None:
                raise
            # Its rules are not the game's, so a win by forfeit would measure nothing.
            raise PlyforgeError(
                f"{self.name} {error}, though {self.rules.name} allows that move. {self.dialect.on_refusal}"
            ) from None

    def _set_up(self, position: Position) -> Position:
        command = self.dialect.set_up
        if command is None or not self.accepts(f"{command} {position.text}"):
            cause = f"it refuses {command}" if command else f"GTP has no command for that in {self.dialect.game}"
            raise PlyforgeError(
                f"{self.name} cannot be given a position, as {cause}. Use openings that are moves from the start."
            )
        return position
