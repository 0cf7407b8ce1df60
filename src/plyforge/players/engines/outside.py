"""What all outside engines share: a start that is checked, and a fresh process after any failure."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import ClassVar

from plyforge.errors import MoveError, PlyforgeError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.jit.limits import Limits
from plyforge.players.engines.child import Child, command_words
from plyforge.players.resignation import ResignedError
from plyforge.search.agent import Agent, Analysis, ForfeitError, Request
from plyforge.settings import Declaration


def legal_code(position: Position, name: str) -> int | None:
    """The move with this name in the game's own notation, if it is legal."""
    try:
        return position.code_of(name)
    except MoveError:
        return None


class OutsideEngine(Agent):
    """A subclass speaks one protocol. The text of its ForfeitErrors is written to follow the engine's name."""

    options: ClassVar[Mapping[str, Declaration]] = {"cmd": str, "timeout": float}
    evaluates: ClassVar[bool] = False
    protocol: ClassVar[str]
    games: ClassVar[tuple[str, ...]]
    variables: ClassVar[Mapping[str, str]] = {}  # for its environment
    example: str

    def __init__(self, rules: Rules, cmd: str | None, timeout: float, *arguments: str) -> None:
        self.check_game(rules)
        if not cmd:
            raise PlyforgeError(f"A {self.protocol} engine needs its command. Write, for example, {self.example}.")
        if not timeout > 0:
            raise PlyforgeError(f"An engine's timeout must be more than 0 seconds, not {timeout}.")
        self.rules = rules
        self.timeout = timeout
        self.limits = Limits()
        self.words = [*command_words(cmd), *arguments]
        self.name = Path(self.words[0]).name
        self._child: Child | None = None
        try:
            with self._talking():
                pass
        except ForfeitError as error:
            raise PlyforgeError(
                f"Cannot start {cmd!r} as a {self.protocol} engine: {error}. "
                f"Check the command and its arguments, as in {self.example}."
            ) from None

    def check_game(self, rules: Rules) -> None:
        if rules.name not in self.games:
            raise PlyforgeError(
                f"A {self.protocol} engine plays {' or '.join(self.games)}, not {rules.name}. Choose another player."
            )

    def handshake(self) -> None:
        raise NotImplementedError

    def forget_game(self) -> None:
        """Tell the engine that a new game begins."""

    def ask(self, position: Position, request: Request) -> Analysis:
        raise NotImplementedError

    @property
    def child(self) -> Child:
        assert self._child
        return self._child

    @contextlib.contextmanager
    def _talking(self) -> Iterator[None]:
        """An exchange that is cut short leaves the engine in an unknown state, so it is replaced."""
        try:
            if self._child is None:
                self._child = Child(self.words, self.variables)
                self.handshake()
            yield
        except ResignedError as error:  # the exchange is complete
            raise ResignedError(f"{self.name} {error}") from None
        except BaseException as error:
            self.close()
            if isinstance(error, ForfeitError):
                raise ForfeitError(f"{self.name} {error}") from None
            raise

    def new_game(self, seed: int) -> None:
        # One that failed between games has forfeited nothing: `think` starts it again.
        with contextlib.suppress(ForfeitError), self._talking():
            self.forget_game()

    def think(self, position: Position, request: Request) -> Analysis:
        with self._talking(), self.limits.running(control=request.control):
            return dataclasses.replace(self.ask(position, request), seconds=self.limits.seconds)

    def told_to_stop(self) -> bool:
        return self.limits.stopped or self.limits.late

    def code_of(self, position: Position, name: str) -> int | None:
        return legal_code(position, name)

    def legal_move(self, position: Position, request: Request, name: str) -> int:
        code = self.code_of(position, name)
        if code is None:
            raise ForfeitError(f"played the illegal move {name[:40]!r} in {position.text}")
        if request.among and code not in request.among and not request.lenient:
            raise ForfeitError(f"played {name}, which is not among the moves that it was asked about")
        return code

    def close(self) -> None:
        child = self._child
        self._child = None
        if child:
            child.send("quit")
            child.close()
