"""One `go`, from its arrival to its `bestmove`. `stop` and `ponderhit` reach it from the thread that reads."""

from __future__ import annotations

import dataclasses
import threading
import time
from collections.abc import Callable

from plyforge.adapters.uci.go import Go
from plyforge.adapters.uci.info import best_move, info_lines, moves_to_mate
from plyforge.adapters.uci.options import Options
from plyforge.errors import MoveError, PlyforgeError
from plyforge.game.position import Position
from plyforge.game.turns import CHANCE
from plyforge.jit.limits import Control
from plyforge.players.engines.uci_text import code_of_word
from plyforge.players.seat import Seat
from plyforge.search.agent import Analysis, Line, Request
from plyforge.search.scores import line_of

REPORT_SECONDS = 0.05  # against a clock, the least between reports, since writing them takes time too
LEAST_AFTER_PONDERING = 0.25  # of the aim; the time spent pondering counts for the rest


def _with_value(seat: Seat, analysis: Analysis) -> Analysis:
    """A move that came without a search, as from a book, gets the evaluator's estimate of the position."""
    if analysis.value is not None or not seat.model or seat.rules.players != 2:
        return analysis
    line = line_of(seat.model, analysis.lines[0].codes, seat.model.value_of(analysis.position), False)
    return dataclasses.replace(analysis, lines=(line,))


class Search:
    def __init__(self, go: Go, say: Callable[..., None]) -> None:
        self.go = go
        self.say = say
        self.control = Control()
        self.arrived = time.perf_counter()
        self.is_a_move = not go.flags  # rather than analysis, or a guess at the opponent's move
        self.answered = False
        self._released = threading.Event()  # may `bestmove` be given?
        self._lock = threading.Lock()
        self._ponder_hit_at: float | None = None
        self._aim: float | None = None
        self._reported_at = 0.0
        if self.is_a_move:
            self._released.set()

    def stop(self) -> None:
        self.control.stop()
        self._released.set()

    def stop_if_endless(self) -> None:
        if not self._released.is_set():
            self.stop()

    def ponder_hit(self) -> None:
        if self.go.flags == {"ponder"} and not self._released.is_set():
            self._ponder_hit_at = time.perf_counter()
            self.is_a_move = True
            self._start_the_clock()
            self._released.set()

    def _start_the_clock(self) -> None:
        """Once both the hit and the aim are known, whichever comes first."""
        with self._lock:
            if self._ponder_hit_at and self._aim:
                left = max(self._aim - (self._ponder_hit_at - self.arrived), LEAST_AFTER_PONDERING * self._aim)
                self.control.stop_after(self._ponder_hit_at + left - time.perf_counter())

    def run(self, seat: Seat, position: Position | None, options: Options) -> Analysis | None:
        """Always answers, with a legal move if there is one. Gives the analysis if its move was played."""
        analysis = None
        first_rank = options["First Rank"]
        if position is None:
            self.say("info string There is no position to search. Send a legal one first.")
        elif not position.codes:
            self.say(f"info depth 0 score {'mate' if position.result else 'cp'} 0")
        elif position.turn == CHANCE:
            self.say("info string Chance decides now. Add its outcome to the moves of the position.")
        else:
            request = self._request(seat, position, options)
            try:
                # A draw that nobody has claimed does not end the game for the other program.
                analysis = (seat.mover if position.over else seat).think(position, request)
            except (PlyforgeError, MemoryError) as error:
                self.say(f"info string The player failed, so any move is played: {error}")
                analysis = Analysis(position, (Line((request.among or position.codes)[:1]),))
        lines = list(info_lines(_with_value(seat, analysis), first_rank)) if analysis else []
        answer = best_move(analysis, first_rank) if analysis else "bestmove (none)"
        if not self._released.is_set():
            self.say(*lines)
            lines = []
        while not self._released.wait(1):  # in steps, as Ctrl-C does not end a wait everywhere
            pass
        self.answered = True
        self.say(*lines, answer)
        return analysis if self.is_a_move else None

    def _request(self, seat: Seat, position: Position, options: Options) -> Request:
        pondering = "ponder" in self.go.flags
        first_rank = options["First Rank"]
        late = 0 if pondering else time.perf_counter() - self.arrived
        own_time = options.player.settings.get("time")
        overhead = options["Move Overhead"] / 1e3
        limits = self.go.limits(seat.request, own_time, position.turn, overhead, late)
        on_the_clock = limits.aim is not None
        if pondering:
            self._aim = limits.aim or limits.time
            limits = Request(limits.depth, limits.nodes)
            self._start_the_clock()

        def report(analysis: Analysis) -> None:
            if pondering or not on_the_clock or analysis.seconds >= self._reported_at + REPORT_SECONDS:
                self._reported_at = analysis.seconds
                self.say(*info_lines(analysis, first_rank))
            if 0 < (moves_to_mate(analysis.lines[0]) or 0) <= self.go.numbers.get("mate", 0):
                self.control.stop()

        among = []
        for name in self.go.searchmoves:
            try:
                among.append(code_of_word(position, name, first_rank))
            except MoveError as error:
                self.say(f"info string {error}")
        return dataclasses.replace(
            limits,
            lines=options["MultiPV"],
            among=tuple(dict.fromkeys(among)),
            always_search=not on_the_clock,
            book_first="infinite" not in self.go.flags,
            report=report,
            control=self.control,
        )
