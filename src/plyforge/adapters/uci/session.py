"""The conversation. One thread reads, and answers what cannot wait; the caller's thread does the rest in order."""

from __future__ import annotations

import contextlib
import functools
import queue
import re
import secrets
import threading
from collections.abc import Callable, Iterable
from typing import TextIO

import plyforge
from plyforge.adapters.clock import get_off_the_clock
from plyforge.adapters.uci.go import Go
from plyforge.adapters.uci.options import Options
from plyforge.adapters.uci.search import Search
from plyforge.adapters.uci.tracker import GameTracker
from plyforge.errors import PlyforgeError, unknown
from plyforge.game.position import Position
from plyforge.games import load_rules
from plyforge.players.engines.uci_text import UCI, UGI, Protocol
from plyforge.players.player import Player, PlayerLike, player
from plyforge.players.seat import Seat

GAMES = ("chess", "xiangqi")
COMMANDS = "debug isready setoption register position go stop ponderhit quit".split()
QUERIES = ("p1turn", "gameover", "result")


def _response(position: Position | None, question: str) -> str:
    """To UGI's `query`. With more players there are `p3turn`, `p3win` and so on."""
    turn = re.fullmatch("p([1-8])turn", question)
    if not turn and question not in QUERIES:
        raise unknown("query", question, QUERIES)
    if position is None:
        raise PlyforgeError("There is no position to ask about. Send a legal one first.")
    if turn or question == "gameover":
        return str(position.turn == int(turn[1]) - 1 if turn else position.over).lower()
    if (result := position.result) is None:
        return "none"
    results = result if isinstance(result, tuple) else (result, -result)
    return f"p{results.index(max(results)) + 1}win" if results.count(max(results)) == 1 else "draw"


class Session:
    def __init__(self, game: str, who: Player, out: TextIO, protocol: Protocol) -> None:
        self.game = game
        self.protocol = protocol
        self.commands = [protocol.name, f"{protocol.name}newgame", *COMMANDS, *["query"] * (protocol is UGI)]
        self.out = out
        self.options = Options(game if protocol is UCI else "", who)
        self.name = f"Plyforge {plyforge.__version__}" + ("" if str(who) == "best" else f" ({who})")
        self.jobs: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self.searches: list[Search] = []  # those without an answer, and perhaps some with
        self.writing = threading.Lock()
        self.output_closed = False  # nobody reads our output any more
        self.games = 0
        self.readiness = threading.Lock()
        self.warm = False  # whether all is compiled
        self.pending_readyok = 0  # how many answers wait for that
        self.unsearched = False  # the last position was sent only to show how the game went on
        self.tracker: GameTracker
        self.seat: Seat
        self.seated = who  # the player in the seat; the options may since have asked for another

    def say(self, *lines: str) -> None:
        try:
            with self.writing:
                self.out.write("".join(" ".join(line.split()) + "\n" for line in lines))
                self.out.flush()
        except (OSError, ValueError):
            self.output_closed = True
            for search in self.searches:
                search.stop()

    # The reading thread

    def read(self, lines: Iterable[str]) -> None:
        try:
            for line in lines:
                words = line.lstrip("\ufeff").split()
                at = next((at for at, word in enumerate(words) if word in self.commands), None)
                if at is not None:
                    self.dispatch(words[at], words[at + 1 :])
                    if words[at] == "quit":
                        break
                elif words:
                    known = ", ".join(self.commands)
                    self.say(f"info string Unknown command {words[0][:40]!r}. Choose from: {known}.")
        finally:  # at the end of a pipe, a search with limits still gives its answer
            for search in self.searches:
                search.stop_if_endless()
            self.jobs.put(None)

    def dispatch(self, command: str, words: list[str]) -> None:
        searches = [search for search in self.searches if not search.answered]
        self.searches = searches
        if command == self.protocol.name:
            self.say(f"id name {self.name}", "id author Plyforge", *self.options.declarations, f"{command}ok")
        elif command in ("stop", "quit"):
            for search in searches:
                search.stop()
        elif command == "ponderhit":
            for search in searches:
                search.ponder_hit()
        elif command == "isready" and searches:  # they may never end, so the answer cannot wait behind them
            with self.readiness:
                if self.warm:
                    self.say("readyok")
                else:
                    self.pending_readyok += 1
        elif command == "isready":
            self.jobs.put(self.report_ready)
        elif command == "go":
            for search in searches:
                search.stop_if_endless()
            search = Search(Go.read(words, self.protocol), self.say)
            self.searches = [*searches, search]
            self.jobs.put(functools.partial(self.search, search))
        elif command == "position":
            self.jobs.put(functools.partial(self.set_position, words))
        elif command == "setoption":
            self.jobs.put(functools.partial(self.set_option, words))
        elif command == "query":
            self.jobs.put(functools.partial(self.answer, " ".join(words)))
        elif command.endswith("newgame"):
            self.jobs.put(self.new_game)

    # The working thread

    def work(self) -> None:
        rules = load_rules(self.game)
        self.tracker = GameTracker(rules)
        self.seat = self.seated.start(rules)
        try:
            self.reseed()
            while not self.output_closed and (job := self.next_job()):
                try:
                    job()
                except PlyforgeError as error:
                    self.say(f"info string {error}")
        finally:
            with contextlib.closing(self.seat):
                self.end_game()

    def next_job(self) -> Callable[[], object] | None:
        """In short waits, since on Windows Ctrl-C cannot end a long one."""
        while True:
            with contextlib.suppress(queue.Empty):
                return self.jobs.get(timeout=1)

    def get_ready(self) -> None:
        """Everything slow happens here, so that it is off the clock."""
        if self.options.player != self.seated:
            try:
                seat = self.options.player.start(self.seat.rules)
            except (PlyforgeError, MemoryError) as error:
                self.say(f"info string The options stay as they were: {error}")
                self.options.player = self.seated
            else:
                self.seat.close()
                self.seat = seat
                self.seated = self.options.player
                self.warm = False
                self.reseed()
        if not self.warm:
            get_off_the_clock(self.seat)
            with self.readiness:
                self.warm = True
                pending = self.pending_readyok
                self.pending_readyok = 0
            for _ in range(pending):
                self.say("readyok")

    def report_ready(self) -> None:
        self.get_ready()
        self.say("readyok")

    def answer(self, question: str) -> None:
        self.say(f"response {_response(self.tracker.position, question)}")

    def set_option(self, words: list[str]) -> None:
        if self.options.set(words) == "Clear Hash":
            self.seat.agent.new_game(0)

    def set_position(self, words: list[str]) -> None:
        self.confirm_position()
        self.tracker.read(words, self.options["First Rank"])
        self.unsearched = True
        if self.tracker.has_left_the_game() and self.tracker.finish(self.seat):
            self.reseed()

    def search(self, search: Search) -> None:
        self.get_ready()
        self.unsearched = False
        if analysis := search.run(self.seat, self.tracker.position, self.options):
            self.tracker.played(analysis)

    def confirm_position(self) -> None:
        if self.unsearched:
            self.tracker.confirm(self.tracker.position)

    def end_game(self) -> None:
        self.confirm_position()
        self.tracker.finish(self.seat)

    def new_game(self) -> None:
        self.end_game()
        self.reseed()

    def reseed(self) -> None:
        """A bot is started afresh for each game, so without a seed of its own it must not always open alike."""
        self.games += 1
        self.seat.new_game(self.games if "seed" in self.seated.settings else secrets.randbits(32))


def serve(game: str, who: PlayerLike, lines: Iterable[str], out: TextIO, protocol: Protocol = UCI) -> None:
    """Obey the commands in `lines` until `quit` or their end."""
    if protocol is UCI and (game := game.strip().lower()) not in GAMES:
        raise PlyforgeError(f"UCI is for chess and xiangqi, not {game!r}. For other games, use ugi or gtp.")
    session = Session(game, player(who), out, protocol)
    threading.Thread(target=session.read, args=(lines,), daemon=True).start()
    session.work()
