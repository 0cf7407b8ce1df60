"""An engine that speaks the Universal Chess Interface, for chess and xiangqi, or its form for any game, UGI.

python-chess's client knows no xiangqi, and waits for ever on a search that has no time limit.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from plyforge.errors import MoveError, PlyforgeError, unknown
from plyforge.game import hooks
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.players.engines.outside import OutsideEngine
from plyforge.players.engines.uci_text import UCI, UGI, Info, Option, Protocol, code_of_word, word_of
from plyforge.search.agent import ANY_NUMBER, Analysis, ForfeitError, Line, Request
from plyforge.settings import Declaration

TIMEOUT = 10.0
PATIENCE = 6  # times the timeout: to load its files, or to search without progress while it answers `isready`
OVERTIME = 0.25  # seconds past its time at which an engine is told to stop
# The only move here is i0h0, which no chess engine can play, and its name shows how the ranks are counted.
RANKS_PROBE = "3k5/9/9/9/9/9/9/9/r8/5K1rR w - - 0 1"
FIRST_RANKS = {"i0h0": 0, "i1h1": 1}
LONGEST_NAME = 60


@dataclass
class _SearchInfo:
    """What an engine has said of one search."""

    depth: int = 0
    nodes: int = 0
    lines: dict[int, Info] = field(default_factory=dict)  # by rank

    def add(self, info: Info) -> bool:
        """Whether it shows progress."""
        before = self.depth, self.nodes
        rank = info.numbers.get("multipv", 1)
        self.nodes = max(self.nodes, info.numbers.get("nodes", 0))
        if info.pv:
            self.depth = max(self.depth, info.numbers.get("depth", 0))
            if not (info.bound and rank in self.lines and self.lines[rank].pv[0] == info.pv[0]):
                self.lines[rank] = info
        return (self.depth, self.nodes) != before


class UciEngine(OutsideEngine):
    options: ClassVar[Mapping[str, Declaration]] = {**OutsideEngine.options, "option.": str}
    protocol = "UCI"
    words_of: ClassVar[Protocol] = UCI
    games = ("chess", "xiangqi")
    example = "uci:cmd=stockfish or uci:cmd=gnuchess --uci"

    def __init__(self, rules: Rules, cmd: str | None = None, timeout: float = TIMEOUT, **options: str) -> None:
        self.settings = {key.removeprefix("option."): str(value) for key, value in options.items()}
        self.declared: dict[str, Option] = {}
        self.first_rank = 0
        self.probed = (self.words_of, rules.name) != (UCI, "xiangqi")
        self.lines_set = 1
        super().__init__(rules, cmd, timeout)

    # Setting up

    def handshake(self) -> None:
        greeting = self.words_of.name
        self.child.send(greeting)
        lines = self.child.until(lambda line: line == f"{greeting}ok", greeting, self.timeout)
        names = [line.removeprefix("id name ") for line in lines if line.startswith("id name ")]
        if names:
            self.name = names[0][:LONGEST_NAME].strip()
        self.declared = {option.name.lower(): option for line in lines if (option := Option.read(line))}
        self.lines_set = 1
        self.child.send(*(self.declared[name].command(value) for name, value in self._wanted_options().items()))
        self._synchronise(PATIENCE * self.timeout)
        if not self.probed:
            self._probe_ranks()

    def _wanted_options(self) -> dict[str, str]:
        wanted = {}
        if (variant := self.declared.get("uci_variant")) and self.rules.name in variant.choices:
            wanted["uci_variant"] = self.rules.name
        for written, value in self.settings.items():
            name = " ".join(written.lower().split())
            name = name if name in self.declared else name.replace("_", " ")
            if not self.declared:
                raise PlyforgeError(f"{self.name} has no options. Leave out {'option.' + written!r}.")
            if name not in self.declared:
                raise unknown(f"option of {self.name}", written, (option.name for option in self.declared.values()))
            wanted[name] = value
        if "uci_elo" in wanted and "uci_limitstrength" in self.declared:
            wanted.setdefault("uci_limitstrength", "true")
        return wanted

    def _synchronise(self, seconds: float) -> None:
        self.child.send("isready")
        self.child.until(lambda line: line == "readyok", "isready", seconds)

    def _probe_ranks(self) -> None:
        self.child.send(f"position fen {RANKS_PROBE}", "go depth 1")
        try:
            answer = self.child.until(lambda line: line.startswith("bestmove"), "go", self.timeout)[-1]
            self.first_rank = FIRST_RANKS[answer.split()[1]]
        except (ForfeitError, LookupError):
            raise PlyforgeError(
                f"{self.name} did not find the only move in a xiangqi position. "
                "Choose an engine that plays xiangqi, such as uci:cmd=fairy-stockfish."
            ) from None
        self.probed = True

    def forget_game(self) -> None:
        self.child.send(f"{self.words_of.name}newgame")
        self._synchronise(self.timeout)

    # Searching

    def ask(self, position: Position, request: Request) -> Analysis:
        wanted = min(request.lines, len(request.among or position.codes))
        if wanted != self.lines_set and (option := self.declared.get("multipv")):
            self.child.send(option.command(str(min(wanted, option.span[1]) if option.span else wanted)))
            self.lines_set = wanted
        self.child.send(self._position_command(position), self._go_command(position, request))
        reported = _SearchInfo()
        move = self._listen(position, request, reported)
        code = self.legal_move(position, request, move)
        lines = self._lines(position, reported)
        best = lines.pop(code, Line((code,)))  # a weakened engine may play a move that is not its first
        return Analysis(position, (best, *lines.values())[:wanted], reported.depth, reported.nodes, reason=self.name)

    def code_of(self, position: Position, name: str) -> int | None:
        try:
            return code_of_word(position, name, self.first_rank)
        except MoveError:
            return None

    def _position_command(self, position: Position) -> str:
        """With the moves, so that the engine knows of repetitions."""
        first = position.line()[0]
        start = "startpos" if first.state == self.rules.start else f"fen {' '.join(first.text.split())}"
        moves = " ".join(word_of(name, self.first_rank) for name in position.history)
        return f"position {start} moves {moves}" if moves else f"position {start}"

    def _go_command(self, position: Position, request: Request) -> str:
        seconds = request.aim or request.time
        milliseconds = max(round(seconds * 1e3), 1) if seconds else None
        limits = {"depth": request.depth, "nodes": request.nodes, "movetime": milliseconds}
        words = [f"{key} {value}" for key, value in limits.items() if value] or ["infinite"]
        if request.among:
            words += ["searchmoves", *(word_of(position.name_of(code), self.first_rank) for code in request.among)]
        return " ".join(["go", *words])

    def _listen(self, position: Position, request: Request, reported: _SearchInfo) -> str:
        """The move. Without a time limit, an engine may go on while it makes progress or answers `isready`."""
        seconds = request.aim or request.time
        stopped = False
        pinged = False  # an `isready` awaits its answer
        last_progress = 0.0
        last_sign_of_life = 0.0
        deadline = seconds + self.timeout if seconds else self.timeout
        while True:
            line = self.child.poll()
            now = self.limits.seconds
            word, *rest = line.split(maxsplit=2) or [""]
            if word == "bestmove":
                if pinged:
                    self.child.until(lambda line: line == "readyok", "isready", self.timeout)
                return rest[0] if rest else ""
            if word == "readyok" and pinged:
                last_sign_of_life = now
                pinged = False
            elif word == "info":
                info = Info.read(line, self.words_of)
                if reported.add(info):
                    last_progress = now
                    last_sign_of_life = now
                if request.report and info.pv and (lines := tuple(self._lines(position, reported).values())):
                    request.report(Analysis(position, lines[: request.lines], reported.depth, reported.nodes, now))

            past_limit = (
                (seconds and now > seconds + OVERTIME)
                or reported.nodes > (request.nodes or math.inf)
                or reported.depth > (request.depth or math.inf)
            )
            if not stopped and (past_limit or self.told_to_stop()):
                self.child.send("stop")
                stopped = True
                deadline = min(deadline, now + self.timeout)
            elif not stopped and not seconds:
                deadline = min(last_sign_of_life + self.timeout, last_progress + PATIENCE * self.timeout)
                if not pinged and now > last_sign_of_life + self.timeout / 2:
                    self.child.send("isready")
                    pinged = True
            if now > deadline:
                raise self.child.timed_out("go", now)

    def _lines(self, position: Position, reported: _SearchInfo) -> dict[int, Line]:
        """By first move, the best first."""
        lines: dict[int, Line] = {}
        for _, info in sorted(reported.lines.items()):
            codes = []
            reached = position
            for name in info.pv:
                if (code := self.code_of(reached, name)) is None:
                    break
                codes.append(code)
                reached = reached.play(code)
            if codes:
                lines.setdefault(codes[0], self._scored(tuple(codes), info))
        return lines

    def _scored(self, codes: tuple[int, ...], info: Info) -> Line:
        if mate := info.numbers.get("mate"):
            won = mate > 0
            plies = 2 * abs(mate) - won
            return Line(codes, 1 if won else -1, exact=not info.bound, plies_to_result=plies, chance=lambda: float(won))
        if "cp" not in info.numbers:
            return Line(codes)
        pawns = info.numbers["cp"] / 100
        scale = hooks.EVALUATION_SCALE.of(self.rules.game) or 1
        return Line(codes, pawns, chance=lambda: 0.5 + 0.5 * math.tanh(pawns / scale / 2))


class UgiEngine(UciEngine):
    protocol = "UGI"
    words_of = UGI
    example = "ugi:cmd=plyforge ugi othello"
    players: ClassVar[range] = ANY_NUMBER

    def check_game(self, rules: Rules) -> None:
        """The protocol names no game, so the engine must be started for the right one."""
