"""Games from the start between players with books. Most are repeats, so no search is made twice."""

from __future__ import annotations

import contextlib
import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from plyforge.arena.referee import play_game
from plyforge.game.game import game_score
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.jit.random_numbers import derive_seed
from plyforge.memory.book.book import Book
from plyforge.memory.book.entries import set_shares
from plyforge.memory.book.graph import for_mover
from plyforge.memory.book.player import BookPlayer
from plyforge.players.player import Player
from plyforge.players.seat import Seat
from plyforge.search.agent import Agent, Analysis, Request

VARIETY_PLIES = 16
RAREST_LINE = 0.002


class CachedAgent(Agent):
    """Caches the answers of an agent that depends on neither the seed nor the clock, by all it was asked in the game.

    At a game's first new question the agent is asked the earlier ones again, so its tables are as they would have been.
    """

    def __init__(self, agent: Agent, answers: dict[Any, Any]) -> None:
        self.agent = agent
        self.answers = answers
        self.new_game(0)

    def new_game(self, seed: int) -> None:
        self.known = self.answers
        self.unasked: list[tuple[Position, Request]] = []
        self.has_begun = False

    def think(self, position: Position, request: Request) -> Analysis:
        self.unasked.append((position, request))
        if (question := (position.state, request.among, request.lines)) not in self.known:
            if not self.has_begun:
                self.agent.new_game(0)
            answers = [self.agent.think(*each) for each in self.unasked]
            self.known[question] = (answers[-1].lines, {})
            self.unasked = []
            self.has_begun = True
        lines, self.known = self.known[question]
        return Analysis(position, lines)


@dataclass(frozen=True)
class Contestant:
    player: Player
    book: Path | None = None
    rule: str | None = None


@dataclass
class CachedMatches:
    """Plays games between contestants, and keeps each player's answers from one game to the next."""

    rules: Rules
    answers: dict[Player, dict[Any, Any]] = field(default_factory=dict)

    @contextlib.contextmanager
    def _seated(self, who: Contestant) -> Iterator[Seat]:
        with who.player.start(self.rules) as seat, contextlib.ExitStack() as resources:
            resources.callback(setattr, seat, "mover", seat.agent)
            seat.mover = CachedAgent(seat.agent, self.answers.setdefault(who.player, {}))
            if who.book:
                book = resources.enter_context(Book(self.rules, who.book, writable=bool(who.rule)))
                seat.mover = BookPlayer(seat.mover, book, who.rule, seat.model, seat.request, seat.name)
            yield seat

    def games(self, a: Contestant, b: Contestant, count: int, seed: int) -> Iterator[tuple[Position, int, float]]:
        """Play the games that `match` would play. Yield each one's end, and A's side and score."""
        with self._seated(a) as own, self._seated(b) as other:
            for number in range(count):
                side = number % 2
                seats = [other, own] if side else [own, other]
                played = play_game(seats, Position(self.rules), derive_seed(seed, number))
                yield played.end, side, for_mover(game_score(played.result), side)

    def contest(self, a: Contestant, b: Contestant, count: int, seed: int) -> dict[str, float]:
        games = [(_identity(end, side), score) for end, side, score in self.games(a, b, count, seed)]
        return {"score": statistics.fmean(score for _, score in games), "distinct": len(dict(games))}

    def curve(self, a: Contestant, b: Contestant, count: int, block: int, seed: int) -> dict[str, Any]:
        """A's score and its book's variety, block by block, and how often it lost the same game again."""
        assert a.book
        scores = []
        lost = set()
        repeated = 0
        avoidable = 0
        with Book(self.rules, a.book) as book:
            varieties = [variety(book)]
            for end, side, score in self.games(a, b, count, seed):
                scores.append(score)
                if not score:
                    if (game := _identity(end, side)) in lost:
                        repeated += 1
                        avoidable += _had_alternative(book, end, side)
                    lost.add(game)
                if len(scores) % block == 0:
                    varieties.append(variety(book) if a.rule else varieties[0])
        means = [statistics.fmean(scores[at : at + block]) for at in range(0, count, block)]
        losses = {"lost": scores.count(0), "repeated": repeated, "avoidable": avoidable}
        return {"scores": means, "variety": varieties, **losses}


def _identity(end: Position, side: int) -> tuple[int, ...]:
    return side, *(each.last_code for each in end.line())


def variety(book: Book) -> float:
    """How many equally likely openings the book's choices amount to, if the opponent plays as the records do."""
    rule = book.rule

    def entropy(position: Position, side: int, reach: float) -> float:
        if position.ply >= VARIETY_PLIES or reach < RAREST_LINE:
            return 0.0
        moves = book.lookup(position)
        total = 0.0
        set_shares(moves, rule)
        given = sum(move.given_weight for move in moves)
        for move in moves:
            if share := move.share if position.turn == side else move.given_weight / max(given, 1):
                total -= reach * share * math.log(share) * (position.turn == side)
                total += entropy(position.play(move.code), side, reach * share)
        return total

    return math.exp(statistics.fmean(entropy(Position(book.rules), side, 1.0) for side in (0, 1)))


def _had_alternative(book: Book, end: Position, side: int) -> bool:
    """Whether the side played a book move somewhere that the book had another."""
    for after in end.line():
        if after.parent and after.parent.turn == side:
            moves = {move.code: move for move in book.lookup(after.parent)}
            played = moves.pop(after.last_code, None)
            if played and played.weight and any(move.playable for move in moves.values()):
                return True
    return False
