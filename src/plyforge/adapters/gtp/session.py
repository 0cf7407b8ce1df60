"""The conversation. Each command gets one answer, in order, so one thread does it all.

The game is loaded by the first command that needs it, and the player is compiled at `clear_board`.
"""

from __future__ import annotations

import contextlib
import dataclasses
import inspect
import logging
import math
import re
import secrets
from collections.abc import Callable, Iterable
from typing import Any, TextIO

import plyforge
from plyforge.adapters.clock import budget, get_off_the_clock
from plyforge.adapters.gtp.board import Board
from plyforge.errors import PlyforgeError
from plyforge.game.options import values_of
from plyforge.game.position import Position
from plyforge.games import game as game_class
from plyforge.games import load_rules
from plyforge.players.player import Player, PlayerLike, player
from plyforge.players.resignation import ResignedError
from plyforge.players.seat import Seat
from plyforge.search.agent import Analysis, Request

SIDES = {"b": 0, "black": 0, "w": 1, "white": 1}
OVERHEAD = 0.05  # seconds that a move is taken to lose on its way
_CONTROL_SIGNS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ufeff]")

log = logging.getLogger("plyforge")


class FailureError(Exception):
    """Its text is the answer to a command that has failed."""


def _side(colour: str) -> int:
    if colour.lower() not in SIDES:
        raise FailureError("syntax error")
    return SIDES[colour.lower()]


def _number(text: str, kind: Callable[[str], Any] = int) -> Any:
    with contextlib.suppress(ValueError, OverflowError):
        if math.isfinite(number := kind(text)):
            return number
    raise FailureError("syntax error")


class Session:
    """A method `do_NAME` answers the command NAME, and its parameters are the command's arguments."""

    def __init__(self, game: str, who: Player) -> None:
        self.game = game_class(game)
        self.player = who
        self.commands = {name[3:]: getattr(self, name) for name in dir(self) if name.startswith("do_")}
        self.commands["grhino-setup_board"] = self.set_up
        self._board: Board | None = None
        self._seat: Seat | None = None
        self.analyses: list[Analysis] = []
        self.games = 0
        self.first_clock: tuple[float, int] | None = None  # seconds, and the moves that they must last or 0 for all
        self.clocks: dict[int, tuple[float, int]] = {}
        self.overtime = 0.0  # seconds a move, once the main time has run out

    @property
    def board(self) -> Board:
        self._board = self._board or Board(load_rules(self.game))
        return self._board

    @property
    def seat(self) -> Seat:
        if self._seat is None:
            self._seat = self.player.start(self.board.rules)
            get_off_the_clock(self._seat)
            self.reseed()
        return self._seat

    def reseed(self) -> None:
        self.games += 1
        self.seat.new_game(self.games if "seed" in self.player.settings else secrets.randbits(32))

    def end_game(self) -> None:
        """The player may learn from a game that was played out."""
        if self._seat and (end := self.board.position).over:
            for side in range(2):
                if own := [each for each in self.analyses if each.position.turn == side]:
                    self._seat.game_over(end, side, end.result, own)
        self.analyses = []

    def close(self) -> None:
        if self._seat:
            with contextlib.closing(self._seat):
                self.end_game()
        self._seat = None

    def change_option(self, name: str, value: float) -> None:
        """Play the variant with this value, if the player can. A trained model knows only its own."""
        game = game_class(self.game, **{name: value})
        board = Board(load_rules(game))
        self.player.start(board.rules).close()
        self.close()
        self.game = game
        self._board = board

    def option_named(self, word: str) -> tuple[str, Any] | None:
        return next((option for option in values_of(self.game).items() if word in option[0].lower()), None)

    def answer(self, name: str, arguments: list[str]) -> str:
        if (command := self.commands.get(name)) is None:
            raise FailureError("unknown command")
        try:
            inspect.signature(command).bind(*arguments)
        except TypeError:
            raise FailureError("syntax error") from None
        return str(command(*arguments) or "")

    # About the engine

    def do_protocol_version(self) -> str:
        return "2"

    def do_name(self) -> str:
        return "Plyforge"

    def do_version(self) -> str:
        return plyforge.__version__

    def do_known_command(self, name: str) -> str:
        return str(name in self.commands).lower()

    def do_list_commands(self) -> str:
        return "\n".join(self.commands)

    def do_quit(self) -> None:
        self.close()

    # Setting up

    def do_boardsize(self, width: str, height: str | None = None) -> None:
        size = _number(width)
        if size < 1 or _number(height or width) != size:
            raise FailureError("unacceptable size")
        option = self.option_named("size")
        try:
            if option and option[1] != size:
                self.change_option(option[0], size)
        except PlyforgeError as error:
            log.warning("%s", error)
            raise FailureError("unacceptable size") from None
        if not option and self.board.dialect.size not in (0, size):
            raise FailureError("unacceptable size")
        if self._board:
            self.end_game()
            self._board.clear()

    def do_komi(self, points: str) -> None:
        """The protocol lets no komi be refused, so one that cannot be had gets a warning."""
        komi = _number(points, float)
        option = self.option_named("komi")
        if not option:
            log.warning("This game has no option komi, so it is scored by its own rules.")
        elif option[1] != komi:
            before = self._board
            was_ready = self._seat is not None
            try:
                self.change_option(option[0], int(komi) if komi.is_integer() else komi)
            except PlyforgeError as error:
                log.warning("The komi stays at %s. %s", option[1], error)
                return
            if before:
                self.board.copy_game(before)
            if was_ready:
                self.reseed()

    def do_clear_board(self) -> None:
        self.end_game()
        self.board.clear()
        self.clocks = {}
        self.reseed()

    def set_up(self, *words: str) -> None:
        """GRhino's command, which takes a position's text."""
        self.end_game()
        self.board.clear(Position.parse(self.board.rules, " ".join(words)))

    def do_time_settings(self, main: str, overtime: str, stones: str) -> None:
        seconds = _number(main, float)
        period = _number(overtime, float), _number(stones)
        self.overtime = period[0] / period[1] if period[1] > 0 else 0.0
        is_untimed = not period[1] and (period[0] > 0 or not seconds)
        self.first_clock = None if is_untimed else (seconds, 0) if seconds else period
        self.clocks = {}

    def do_time_left(self, colour: str, seconds: str, stones: str) -> None:
        self.clocks[_side(colour)] = _number(seconds, float), max(_number(stones), 0)

    # Playing

    def do_play(self, colour: str, vertex: str) -> None:
        if vertex.lower() != "resign" and not self.board.play(_side(colour), vertex):
            raise FailureError("illegal move")

    def request_for(self, side: int) -> Request:
        """The player's own limits hold beside the clock."""
        if not (clock := self.clocks.get(side, self.first_clock)):
            return self.seat.request
        seconds, stones = clock
        spare = 0.0 if stones else self.overtime
        aim, most = budget(seconds + spare, spare, stones or None, OVERHEAD)
        most = min(most, self.player.settings.get("time", most))
        return dataclasses.replace(self.seat.request, aim=min(aim, most), time=most)

    def do_genmove(self, colour: str) -> str:
        side = _side(colour)
        board = self.board
        position = board.with_turn_of(side) or board.position
        if not position.codes:
            board.reach(position)
            return board.answer_at_the_end()
        if position.turn != side:
            raise FailureError(f"it is not the turn of {colour}")
        try:
            # A draw that nobody has claimed does not end the game for the controller.
            analysis = self.seat.mover.think(position, self.request_for(side))
        except ResignedError:
            return "resign"
        if (clock := self.clocks.get(side, self.first_clock)) and not clock[1]:  # some controllers send no `time_left`
            self.clocks[side] = max(clock[0] - analysis.seconds - OVERHEAD, 0), 0
        self.analyses.append(analysis)
        board.reach(position.play(analysis.code))
        return board.dialect.vertex(position, analysis.code)

    def do_undo(self) -> None:
        board = self.board
        if not board.earlier:
            raise FailureError("cannot undo")
        board.position = board.earlier.pop()
        self.analyses = [each for each in self.analyses if each.position.ply < board.position.ply]

    def do_showboard(self) -> str:
        return f"\n{self.board.position}"

    def do_final_score(self) -> str:
        if (score := self.board.score()) is None:
            raise FailureError("cannot score")
        return score


def serve(game: str, who: PlayerLike, lines: Iterable[str], out: TextIO) -> None:
    """Obey the commands in `lines` until `quit` or their end."""
    with contextlib.closing(Session(game, player(who))) as session:
        for line in lines:
            words = _CONTROL_SIGNS.sub("", line).partition("#")[0].split()
            if not words:
                continue
            number = words.pop(0) if re.fullmatch("[0-9]+", words[0]) else ""
            try:
                answer = f"={number} {session.answer(words[0] if words else '', words[1:])}"
            except (FailureError, PlyforgeError) as error:
                answer = f"?{number} {error}"
            # An empty line ends the answer, so there must be none within it.
            out.write("".join(f"{part}\n" for part in answer.splitlines() if part.strip()) + "\n")
            out.flush()
            if words == ["quit"]:
                return
