"""GNU Backgammon, playing cubeless money games. Its 0-ply is our depth 1."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, ClassVar

from plyforge.arena.engines import gnubg_script
from plyforge.arena.engines.gnubg_script import MARK
from plyforge.arena.engines.outside import OutsideEngine
from plyforge.core.errors import PlyforgeError
from plyforge.core.position import Position
from plyforge.core.rules import Rules
from plyforge.search.agent import Analysis, ForfeitError, Line, Request

TIMEOUT = 30.0
USUAL_PLIES, MOST_PLIES = 2, 4
PLAYS_A_QUESTION = 20
PLY_COST = 21  # a ply looks at every roll


class Gnubg(OutsideEngine):
    options: ClassVar[Mapping[str, type]] = {**OutsideEngine.options, "plies": int}
    protocol, games, example = "gnubg", ("backgammon",), "gnubg:cmd=gnubg (a build with Python)"

    def __init__(self, rules: Rules, plies: int | None = None, cmd: str = "gnubg", timeout: float = TIMEOUT) -> None:
        if plies is not None and not 0 <= plies <= MOST_PLIES:
            raise PlyforgeError(f"gnubg's plies must be from 0 to {MOST_PLIES}, not {plies}.")
        self.plies = plies
        super().__init__(rules, cmd, timeout, "-t", "-q", "-r", "-p", gnubg_script.__file__)

    def handshake(self) -> None:
        self.child.until(lambda line: line.startswith(MARK), "new game", self.timeout)

    def _question(self, name: str, plies: int, *words: str) -> Any:
        self.child.send(" ".join([name, str(plies), *words]))
        seconds = self.timeout * PLY_COST ** max(plies - USUAL_PLIES, 0)
        line = self.child.until(lambda line: line.startswith(MARK), name, seconds, self.told_to_stop)[-1]
        return json.loads(line.removeprefix(MARK))

    def ask(self, position: Position, request: Request) -> Analysis:
        plies = self.plies
        if plies is None:
            plies = min(request.depth - 1, MOST_PLIES) if request.depth else USUAL_PLIES
        try:
            if request.among or request.lines > 1:
                lines = self._judge(position, plies, request.among or position.codes)[: request.lines]
            else:
                board, dice, _ = position.text.split()
                equity, chance, steps = self._question("play", plies, board, *dice)
                name = " ".join(f"{source}/{target}" for source, target in steps) or "pass"
                lines = [_line(position, self.legal_move(position, request, name), equity, chance)]
        except (TypeError, ValueError):
            raise ForfeitError("gave an answer that cannot be read") from None
        return Analysis(position, tuple(lines), plies + 1, reason=f"gnubg at {plies}-ply")

    def _judge(self, position: Position, plies: int, codes: tuple[int, ...]) -> list[Line]:
        lines = []
        for first in range(0, len(codes), PLAYS_A_QUESTION):
            some = codes[first : first + PLAYS_A_QUESTION]
            answers = self._question("judge", plies, *(position.play(code).text.split()[0] for code in some))
            lines += [_line(position, code, *answer) for code, answer in zip(some, answers, strict=True)]
        return sorted(lines, key=lambda line: -(line.value or 0))


def _line(position: Position, code: int, equity: float, chance: float) -> Line:
    return Line((code,), float(equity), position.play(code).over, chance=lambda: chance)
