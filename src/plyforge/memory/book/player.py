"""A player with a book: any agent, wrapped."""

from __future__ import annotations

import dataclasses
import random
import time
from pathlib import Path

from plyforge.errors import PlyforgeError
from plyforge.evaluation import Model
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE
from plyforge.jit.random_numbers import derive_seed
from plyforge.memory.book.book import Book
from plyforge.memory.book.entries import BookMove, is_winning_line, set_shares
from plyforge.memory.book.graph import INNER, RESULT
from plyforge.memory.book.judge import QUICK_NODES, Judge
from plyforge.memory.book.learning import RULES, learn, open_to_learn, rule_name
from plyforge.memory.book.lesson import Experience
from plyforge.search.agent import Agent, Analysis, Line, Request, Wrapper
from plyforge.search.scores import centipawns

MOST_BONUS_LINES = 4


class SharedPath(str):
    """A book's path for another machine, where the same file must be: a new one there would learn in vain."""


def open_for_player(rules: Rules, file: str, rule: str | None) -> Book:
    path = Path(file).expanduser()
    if isinstance(file, SharedPath) and not path.exists():
        raise PlyforgeError(f"A worker cannot find the book {file}. Put it on a disk that all machines share.")
    return open_to_learn(rules, path, rule) if rule else Book(rules, path)


class BookPlayer(Wrapper):
    """It plays from the book while it can. `Analysis.reason` then begins with "book"."""

    def __init__(self, agent: Agent, book: Book, rule: str | None, model: Model | None, limits: Request, name: str):
        super().__init__(agent)
        self.book = book
        self.rule = rule and rule_name(rule)
        self.name = name
        self.changed: int | None = None  # how many moves the last game changed
        self.random = random.Random(0)
        self.evaluator = model.evaluator() if model else None
        depth = limits.depth if model else None
        self.judge = Judge(book.rules, model, Request(depth=depth, nodes=min(limits.nodes or QUICK_NODES, QUICK_NODES)))

    def think(self, position: Position, request: Request) -> Analysis:
        if request.lines > 1 or (request.always_search and not request.book_first):  # values are wanted, not a move
            return self.inner.think(position, request)
        began = time.perf_counter()
        legal = request.among or position.codes
        moves = [move for move in self.book.lookup(position) if move.code in legal]
        if not moves:
            return self.inner.think(position, request)
        rule = self.rule or self.book.rule
        set_shares(moves, rule, lambda move: self._evaluation(position, move))
        shares = [move.share for move in moves]
        chosen = self.random.choices(moves, shares)[0] if any(shares) else None
        if chosen is None or chosen.is_guess:
            # The player's own search knows better than a guess, but must not walk back into a known line.
            shunned = {move.code for move in moves if move.banned or (chosen and move.kind in (INNER, RESULT))}
            among = tuple(code for code in legal if code not in shunned) if shunned else request.among
            request = dataclasses.replace(
                request, among=among or request.among, lenient=request.lenient or not request.among
            )
            analysis = self._search(position, request, moves if rule == "romi" else [])
            if chosen is None or analysis.code not in shunned:
                return analysis
        line = Line((chosen.code,), chance=None if (value := chosen.value) is None else lambda: value)
        return Analysis(position, (line,), seconds=time.perf_counter() - began, reason=_reason(chosen, rule))

    def _evaluation(self, position: Position, move: BookMove) -> float:
        child = position.play(move.code)
        evaluator = self.evaluator
        if evaluator is None or child.over or (child.turn == CHANCE and not evaluator.at_chance):
            return 0.0
        state = position.rules.record(child.state)
        return evaluator.compute(evaluator, state) * (1 if position.rules.viewer(state) == position.turn else -1)

    def _search(self, position: Position, request: Request, moves: list[BookMove]) -> Analysis:
        """RomiChess's bonuses are added to the values of the best few moves."""
        if not (bonuses := {move.code: move.learn for move in moves if move.learn}):
            return self.inner.think(position, request)
        analysis = self.inner.think(
            position, dataclasses.replace(request, lines=min(len(bonuses) + 1, MOST_BONUS_LINES))
        )

        def worth(line: Line) -> float:
            chance = self.judge.chance(line)
            return centipawns(chance or 0) + (0 if line.exact else bonuses.get(line.codes[0], 0))

        best = max(analysis.lines, key=worth)
        reason = analysis.reason if best is analysis.lines[0] else f"{analysis.reason}, then learned bonuses"
        return dataclasses.replace(analysis, lines=(best,), reason=reason)

    def warm_up(self) -> None:
        super().warm_up()
        if self.rule and RULES[self.rule].searches:
            self.judge.quick.warm_up()

    def new_game(self, seed: int) -> None:
        self.random.seed(derive_seed("book", seed))
        super().new_game(seed)

    def game_over(self, end: Position, side: int, result: float, analyses: list[Analysis]) -> None:
        if self.rule:
            outcome = "drew" if not result else "won" if (result > 0) == (side == 0) else "lost"
            source = f"{self.name} {outcome} as {end.rules.player_names[side]}"
            self.changed = learn(self.book, self.rule, Experience(end, result, (side,), source, analyses), self.judge)
        super().game_over(end, side, result, analyses)

    def last_lessons(self) -> list[str]:
        if not self.rule:
            lesson = "has no rule to learn by, so it stays as it was"
        elif self.changed is None:
            lesson = "has learned from this very game before"
        elif self.changed or RULES[self.rule].adds_moves:
            lesson = f"has changed {self.changed} of its moves, by the rule {self.rule}"
        else:
            lesson = f"is unchanged: {self.rule} adds no moves, and found none of the book's to weigh anew"
        return [f"The book {self.book.path.name} {lesson}.", *super().last_lessons()]

    def close(self) -> None:
        self.book.close()
        super().close()


def _reason(move: BookMove, rule: str) -> str:
    if rule == "romi" and is_winning_line(move):
        return f"book: a winning line, {move.played_points / move.played / 2:.0%} in {move.played} games"
    if move.value is not None and (rule == "buro" or not move.weight):
        return f"book: the best negamaxed value, {move.value:.0%}"
    return f"book: weight {move.weight}, played {move.share:.0%} of the time"
