"""One finished game as the learning rules see it, and the changes that they may make because of it."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from plyforge.game.game import game_score
from plyforge.game.position import Position
from plyforge.game.turns import CHANCE
from plyforge.memory.book.book import Book
from plyforge.memory.book.entries import BookMove
from plyforge.memory.book.graph import for_mover
from plyforge.memory.book.judge import Judge
from plyforge.search.agent import Analysis
from plyforge.search.scores import centipawns

LONGEST_LINE = 180  # plies
TREND_MOVES = 10


@dataclass(frozen=True)
class Experience:
    """A finished game. Without `analyses`, as for a record, every move of `sides` counts as the learner's choice."""

    end: Position
    result: float  # for player 0
    sides: tuple[int, ...]
    source: str  # where it was played or read
    analyses: Sequence[Analysis] | None = None
    ratings: tuple[int | None, ...] = (None, None)
    digest: str | None = None  # a book learns only once from the games that share one


@dataclass
class Step:
    """A move of the game."""

    position: Position
    after: Position
    own: bool  # the learner chose it
    analysis: Analysis | None
    known: list[BookMove] = field(default_factory=list)  # the book's moves here, before this game's changes

    @functools.cached_property
    def key(self) -> int:
        return self.position.identity

    @functools.cached_property
    def name(self) -> str:
        return self.position.name_of(self.after.last_code)

    @property
    def entry(self) -> BookMove | None:
        return next((move for move in self.known if move.code == self.after.last_code), None)

    @property
    def in_book(self) -> bool:
        entry = self.entry
        return entry is not None and entry.weight > 0

    @property
    def alternatives(self) -> int:
        return sum(move.playable and move.code != self.after.last_code for move in self.known)


class Lesson:
    """The changes must be made in a transaction that began with `read`."""

    def __init__(self, book: Book, experience: Experience, judge: Judge) -> None:
        self.book = book
        self.experience = experience
        self.judge = judge
        self.game = 0
        line = experience.end.line()
        given = experience.analyses
        analyses = {(each.position.ply, each.position, each.code): each for each in given or ()}
        self.steps = []
        for position, after in zip(line, line[1:], strict=False):
            analysis = analyses.get((position.ply, position, after.last_code))
            own = position.turn in experience.sides and (given is None or analysis is not None)
            self.steps.append(Step(position, after, own, analysis))
        self.changed: set[tuple[int, str]] = set()
        self._opinions: dict[int, float] = {}

    def read(self) -> None:
        with self.book.database.transaction(writing=False):
            for step in self.steps[:LONGEST_LINE]:
                step.known = self.book.lookup(step.position)

    def decisions(self) -> list[Step]:
        """Both sides' moves within the longest line, each once even if the game repeated it."""
        steps = [step for step in self.steps[:LONGEST_LINE] if step.position.turn != CHANCE]
        return list({(step.key, step.name): step for step in steps}.values())

    def score(self, side: int) -> float:
        return for_mover(game_score(self.experience.result), side)

    def own(self, side: int) -> list[Step]:
        return [step for step in self.steps if step.own and step.position.turn == side]

    def book_moves(self, side: int) -> list[Step]:
        return [step for step in self.decisions() if step.own and step.position.turn == side and step.in_book]

    def searched(self, side: int) -> list[Step]:
        """The side's first ten moves after its last book move. A forced move is not searched, so it does not count."""
        last = max((step.position.ply for step in self.book_moves(side)), default=-1)
        later = [step for step in self.own(side) if step.position.ply > last and len(step.position.codes) > 1]
        return later[:TREND_MOVES]

    def trend(self, side: int) -> list[float]:
        """Their scores in centipawns. If the game ended first, its result is the last."""
        scores = [centipawns(self._opinion(step)) for step in self.searched(side)]
        if len(scores) < TREND_MOVES:
            scores.append(centipawns(self.score(side)))
        return scores

    def _opinion(self, step: Step) -> float:
        if (ply := step.position.ply) not in self._opinions:
            chance = self.judge.chance(step.analysis.lines[0]) if step.analysis else None
            self._opinions[ply] = self.judge.opinion(step.position) if chance is None else chance
        return self._opinions[ply]

    def explain(self, step: Step, reason: str, ban: bool = False) -> None:
        self.book.database.run(
            "INSERT INTO changes VALUES (?, ?, ?, ?, ?)", step.key, step.name, self.game, ban, reason
        )
        self.changed.add((step.key, step.name))

    def _update(self, step: Step, assignments: str, *values: Any) -> None:
        run = self.book.database.run
        if not step.entry or not step.entry.played:
            run("INSERT OR IGNORE INTO learned (position, move) VALUES (?, ?)", step.key, step.name)
            self.book.keep_fen(step.position)
        run(f"UPDATE learned SET {assignments} WHERE position = ? AND move = ?", *values, step.key, step.name)

    def count(self, step: Step) -> None:
        self._update(step, "games = games + 1, points = points + ?", round(2 * self.score(step.position.turn)))

    def ban(self, step: Step, reason: str) -> None:
        if not (step.entry and step.entry.banned):
            self._update(step, "banned = 1")
            self.explain(step, reason, ban=True)

    def set_weight(self, step: Step, weight: int, reason: str) -> None:
        self._update(step, "shift = ?", weight - (step.entry.given_weight if step.entry else 0))
        self.explain(step, reason)

    def set_learn(self, step: Step, learn: float, reason: str) -> None:
        self._update(step, "learn = ?", learn)
        self.explain(step, reason)


class Rule:
    """A way to learn from one game."""

    searches = False  # whether it may call the judge
    adds_moves = True

    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson

    def prepare(self) -> None:
        """Search, if need be, while the book is still open to other writers."""

    def apply(self) -> None:
        raise NotImplementedError
