"""Scores for the learning rules, on one scale for all games, and the searches that find a node's leaves."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from plyforge.evaluation import Model, load_model
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.memory.book.entries import BookMove
from plyforge.memory.book.graph import ESTIMATE, PROVEN, Leaf, for_mover
from plyforge.search.agent import Agent, Analysis, Line, Request
from plyforge.search.scores import SUREST

QUICK_NODES = 20_000
MOST_LINES = 4  # a node gets leaves for so many moves on record at a time
SEARCH_WORTH = 10  # games on record that count as much as a search

Think = Callable[[Position, Request], Analysis]


@dataclass(frozen=True)
class Survey:
    """The searches that a node still needs."""

    position: Position
    each: dict[int, tuple[int, int]]  # moves that want a value of their own, with their games and points on record
    rest: tuple[int, ...]  # the best of these is to be its extra leaf


def survey_of(position: Position, known: Sequence[BookMove], taken: Collection[int] = ()) -> Survey:
    """What a node lacks, once the moves `taken` are no longer leaves."""
    absent = [move for move in known if move.playable and not move.kind and move.code not in taken]
    absent = sorted(absent, key=lambda move: -move.weight)[:MOST_LINES]
    each = {move.code: (move.decided - move.played, move.points - move.played_points) for move in absent}
    if any(move.kind in (ESTIMATE, PROVEN) and not move.weight and move.code not in taken for move in known):
        return Survey(position, each, ())
    listed = {move.code for move in known if move.kind or move.weight or move.banned}.union(taken)
    return Survey(position, each, tuple(code for code in position.codes if code not in listed))


class Judge:
    """A search that gives opinions: a player's, or by default a quick one with `model`."""

    def __init__(
        self, rules: Rules, model: Model | None = None, request: Request | None = None, think: Think | None = None
    ) -> None:
        self.rules = rules
        self._model = model
        self._think = think
        self.request = request or Request(nodes=QUICK_NODES)

    @functools.cached_property
    def model(self) -> Model:
        return self._model or load_model(self.rules)

    @functools.cached_property
    def quick(self) -> Agent:
        from plyforge.search.alphabeta import AlphaBeta
        from plyforge.search.star import Star2

        if self.rules.facts.has_chance:
            return Star2(self.rules, self.model)
        return AlphaBeta(self.rules, self.model, hash=1)

    def chance(self, line: Line) -> float | None:
        """The mover's. An outside engine may give only a value."""
        if line.chance or line.value is None:
            return line.win_chance
        return self.model.win_chance(line.value)

    def _lines(self, position: Position, among: tuple[int, ...], count: int) -> list[tuple[Line, float]]:
        """The quick search stands in for a player that gives no value, or does not keep to `among`."""
        request = dataclasses.replace(self.request, among=among, lines=count, always_search=True, lenient=True)
        if self._think:
            lines = [line for line in self._think(position, request).lines if not among or line.codes[0] in among]
            if valued := [(line, chance) for line in lines if (chance := self.chance(line)) is not None]:
                return valued
            request = dataclasses.replace(request, depth=None, time=None, nodes=QUICK_NODES)
        self.quick.new_game(0)
        return [(line, self.chance(line) or 0) for line in self.quick.think(position, request).lines]

    def opinion(self, position: Position) -> float:
        """The mover's chance of winning."""
        return self._lines(position, (), 1)[0][1]

    def leaves(self, survey: Survey) -> list[Leaf]:
        """A move on record is worth a blend of its search and its games."""
        position = survey.position
        leaves = []
        lines = self._lines(position, tuple(survey.each), len(survey.each)) if survey.each else []
        for line, chance in lines + (self._lines(position, survey.rest, 1) if survey.rest else []):
            if not line.exact:
                games, points = survey.each.get(line.codes[0], (0, 0))
                chance = min(max((SEARCH_WORTH * chance + points / 2) / (SEARCH_WORTH + games), 1 - SUREST), SUREST)
            kind = PROVEN if line.exact else ESTIMATE
            leaves.append(Leaf(position.name_of(line.codes[0]), for_mover(chance, position.turn), kind))
        return leaves
