"""GNU Backgammon, cubeless, for money or in a match. Its 0-ply is our depth 1.

We use its `external` interface, a local socket: its commands and its Python sleep for 10 ms in every evaluation.
"""

from __future__ import annotations

import contextlib
import re
import socket
import tempfile
import time
from collections.abc import Mapping
from typing import Any, ClassVar

from plyforge.errors import PlyforgeError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games.backgammon.board import BAR, OFF
from plyforge.games.backgammon.cube_state import CubeState
from plyforge.players.engines.child import LONGEST_LINE, POLL_SECONDS
from plyforge.players.engines.outside import OutsideEngine
from plyforge.search.agent import Analysis, ForfeitError, Line, Request
from plyforge.settings import Declaration

TIMEOUT = 30.0
USUAL_PLIES = 2
MOST_PLIES = 4
PLY_COST = 21  # a ply looks at every roll
LOOPBACK = "127.0.0.1"
_PLAIN_PATH = re.compile(r"/[\w/.-]{1,90}", re.ASCII)  # short enough for a socket, and one word to gnubg


def _cube_fields(game: Any, side: int) -> tuple[tuple[int, ...], tuple[int, ...], int]:
    """The match's length and the score; the cube, who may double, and whether it is on offer; if Crawford is over."""
    if not isinstance(game, CubeState):  # the cube has been turned, so that no Jacoby rule can discount gammons
        return (0, 0, 0), (2, 1, 0, 0), 0
    # Unlike a FIBS server, gnubg takes the second score for that of the player who is asked.
    asked = 1 - side if game.is_doubled() else side
    score = game.length, game.score[1 - asked], game.score[asked]
    cube = game.cube, int(game.owner != 1 - side), int(game.owner != side), int(game.is_doubled())
    return score, cube, int(1 in game.needs(side) and not game.is_crawford)


def fibs_board(position: Position) -> str:
    """As the player on roll sees it. That is so even when the other must answer a double."""
    game = position.game
    side = game.on_roll
    rows = game.checkers.tolist()
    own = rows[side]
    other = rows[1 - side]
    places = [-other[BAR], *(own[point] - other[BAR - point] for point in range(1, BAR)), own[BAR]]
    score, cube, is_after_crawford = _cube_fields(game, side)
    turn = 1, *divmod(game.roll, 10), 0, 0  # whose turn it is, and both players' dice
    direction = 1, -1, OFF, BAR  # the player's colour and direction, and the numbers of home and bar
    off_the_board = own[OFF], other[OFF], own[BAR], other[BAR]
    fields = *score, *places, *turn, *cube, *direction, *off_the_board, 0, 0, 0, is_after_crawford
    return f"board:own:other:{':'.join(map(str, fields))}"


class Gnubg(OutsideEngine):
    options: ClassVar[Mapping[str, Declaration]] = {**OutsideEngine.options, "plies": int}
    protocol = "gnubg"
    games = ("backgammon",)
    variables: ClassVar[Mapping[str, str]] = {"LC_ALL": "C", "LANGUAGE": "C"}  # or it translates its words and numbers
    example = "gnubg:cmd=/usr/games/gnubg"

    def __init__(self, rules: Rules, plies: int = USUAL_PLIES, cmd: str = "gnubg", timeout: float = TIMEOUT) -> None:
        if not 0 <= plies <= MOST_PLIES:
            raise PlyforgeError(f"gnubg's plies must be from 0 to {MOST_PLIES}, not {plies}.")
        self.plies = plies
        self.has_cube = issubclass(rules.game, CubeState)
        self.connection: socket.socket | None = None
        super().__init__(rules, cmd, timeout, "-t", "-q", "-r")

    def check_game(self, rules: Rules) -> None:
        if not self.has_cube:
            super().check_game(rules)

    def handshake(self) -> None:
        prune = "on" if self.plies else "off"
        cubeful = "on" if self.has_cube else "off"
        for decision in ("chequerplay", "cubedecision") if self.has_cube else ("chequerplay",):
            values = f"plies {self.plies}", f"cubeful {cubeful}", f"prune {prune}"
            self.child.send(*(f"set evaluation {decision} evaluation {value}" for value in values))
        self.child.send("set beavers 0")
        try:
            with tempfile.TemporaryDirectory(prefix="plyforge-") as folder:
                self._connect(f"{folder}/gnubg")
        except OSError as error:
            raise ForfeitError(f"could not be reached: {error}") from None

    def _connect(self, path: str) -> None:
        """By a socket in a private folder, or where there is no such thing, by a free port of this machine."""
        address: str | tuple[str, int] = path
        if hasattr(socket, "AF_UNIX") and _PLAIN_PATH.fullmatch(path):
            self.connection = socket.socket(socket.AF_UNIX)
        else:
            with socket.create_server((LOOPBACK, 0)) as free:
                address = free.getsockname()
            self.connection = socket.socket()
            path = f"{LOOPBACK}:{address[1]}"
        self.child.send(f"external {path}")
        self.child.until(lambda line: path in line and not line.startswith(path), "external", self.timeout)
        self.connection.connect(address)
        self.connection.settimeout(POLL_SECONDS)

    def close(self) -> None:
        if self.connection:
            self.connection.close()
        super().close()

    def _query(self, text: str) -> str:
        assert self.connection
        seconds = self.timeout * PLY_COST ** max(self.plies - USUAL_PLIES, 0)
        answer = b""
        deadline = time.monotonic() + seconds
        try:
            self.connection.sendall(f"{text}\n".encode())
            while b"\n" not in answer:
                if time.monotonic() > deadline or self.told_to_stop():
                    raise self.child.timed_out("board", seconds)
                with contextlib.suppress(TimeoutError):
                    if not (more := self.connection.recv(LONGEST_LINE)):
                        raise ConnectionError
                    answer += more
        except OSError:
            raise ForfeitError("closed its connection") from None
        return answer.decode(errors="replace").strip("\0 \r\n")

    def ask(self, position: Position, request: Request) -> Analysis:
        codes = request.among or position.codes
        if self.has_cube:
            return Analysis(position, (self._with_cube(position, request),), self.plies + 1, reason=self.reason)
        if len(codes) > 1 and not request.among and request.lines == 1:
            codes = (self.legal_move(position, request, self._query(fibs_board(position))),)
        lines = sorted((self._evaluate(position, code) for code in codes), key=lambda line: -(line.value or 0))
        return Analysis(position, tuple(lines[: request.lines]), self.plies + 1, reason=self.reason)

    @property
    def reason(self) -> str:
        return f"gnubg at {self.plies}-ply"

    def _with_cube(self, position: Position, request: Request) -> Line:
        """Its choice alone, since the interface gives no equity for a cube action."""
        codes = request.among or position.codes
        if len(codes) == 1:
            return Line(codes)
        answer = self._query(f"{fibs_board(position)} jacobyrule {'on' if position.game.jacoby else 'off'}")
        return Line((self.legal_move(position, request, "take" if answer == "beaver" else answer),))

    def _evaluate(self, position: Position, code: int) -> Line:
        after = position.play(code)
        if after.result is not None:
            return Line((code,), abs(after.result), True, chance=lambda: 1.0)
        how = f"plies {self.plies} cubeless deterministic{' prune' if self.plies else ''}"
        answer = self._query(f"evaluation fibsboard {fibs_board(after)} {how}")
        try:
            loss, _, _, _, _, equity = map(float, answer.split())  # both are the opponent's
        except ValueError:
            raise ForfeitError(f"gave {answer[:80]!r} for an evaluation") from None
        return Line((code,), -equity, chance=lambda: 1 - loss)
