"""Grows a book by search, with Lincke's drop-out expansion (2000).

The book's side keeps to its best moves. The opponent may play any, but the more a move gives away, the sooner its
line drops out. The two sides take turns to be the book's. Lincke values every move of a node; here, as in Buro's
book, a node has a leaf only for its best untried move, and gets the next when that one is expanded. The order of
expansion is the same, since a worse move never comes before a better one.

Each expansion is one transaction, and the book is the whole state: to resume is to run again.
"""

from __future__ import annotations

import collections
import contextlib
import dataclasses
import itertools
import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any, TypeAlias

from plyforge.game.game import game_score
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE_OF_TWO
from plyforge.jit.limits import Control, Progress
from plyforge.memory.book.book import Book
from plyforge.memory.book.entries import TIE
from plyforge.memory.book.graph import DRAW, ESTIMATE, Edge, Graph, Leaf, for_mover, node_value
from plyforge.memory.book.judge import Judge, Survey, survey_of
from plyforge.parallel import Job, start_workers
from plyforge.players.player import Player
from plyforge.search.scores import centipawns

DROP_OUT = 10.0  # centipawns that cost a line one ply

Found: TypeAlias = list[list[Leaf]]


class Priorities:
    """How far off the next leaf to expand is, in plies, for each node and side."""

    def __init__(self, graph: Graph, drop_out: float) -> None:
        self.graph = graph
        self.drop_out = drop_out
        self._closed: set[tuple[int, str]] = set()
        self._known: tuple[dict[int, float], dict[int, float]] = {}, {}

    def _costs(self, edges: list[Edge], side: int) -> Iterator[tuple[float, Edge]]:
        """What choosing each edge adds to the priority of what lies below it."""
        turn = edges[0].turn
        best = node_value(edges)
        likeliest = max(edge.probability or 0 for edge in edges)
        for edge in edges:
            if turn == CHANCE_OF_TWO:
                if edge.probability:
                    yield math.log2(likeliest / edge.probability), edge
            elif turn != side:
                given_away = centipawns(for_mover(best, turn)) - centipawns(for_mover(edge.value, turn))
                yield given_away / self.drop_out, edge
            elif abs(edge.value - best) <= TIE:
                yield 0.0, edge

    def _below(self, edge: Edge, side: int) -> float:
        if edge.child is not None:
            return self._known[side][edge.child]
        return 0.0 if edge.kind == ESTIMATE and (edge.position, edge.move) not in self._closed else math.inf

    def best(self, key: int, side: int) -> Edge | None:
        """The first move on the way to the next leaf, if there is one."""
        known = self._known[side]
        waiting = [key]
        chosen = None
        while waiting:
            costs = list(self._costs(edges, side)) if (edges := self.graph.edges(waiting[-1])) else []
            if unknown := [edge.child for _, edge in costs if edge.child is not None and edge.child not in known]:
                waiting += unknown
                continue
            options = [(cost + self._below(edge, side), cost, edge) for cost, edge in costs]
            priority, _, chosen = min(options, key=lambda option: option[:2], default=(math.inf, 0, None))
            known[waiting.pop()] = 1 + priority
        return chosen if known[key] < math.inf else None

    def close(self, edge: Edge) -> None:
        """Pass over a leaf from now on."""
        self._closed.add((edge.position, edge.move))
        self.changed(edge.position)

    def changed(self, key: int) -> None:
        for node, known in itertools.product(self.graph.ancestors([key]), self._known):
            known.pop(node, None)


@dataclasses.dataclass(frozen=True)
class Expansion:
    position: Position  # the new node
    edge: Edge | None  # the leaf that it replaces, unless it is the root
    surveys: list[Survey]


@dataclasses.dataclass
class _Searches(Job[list[Survey], Found]):
    rules: Rules
    player: Player
    seed: int

    def worker(self, resources: contextlib.ExitStack, control: Control) -> Callable[[list[Survey]], Found]:
        seat = resources.enter_context(self.player.start(self.rules))
        judge = Judge(self.rules, seat.model, dataclasses.replace(seat.request, control=control), seat.think)

        def search(surveys: list[Survey]) -> Found:
            seat.new_game(self.seed)
            return [judge.leaves(survey) for survey in surveys]

        return search


class Grower:
    def __init__(self, book: Book, root: Position, plies: int, drop_out: float = DROP_OUT) -> None:
        self.book = book
        self.graph = book.graph
        self.root = root
        self.plies = plies
        self.priorities = Priorities(book.graph, drop_out)
        self._root_begun = False

    def _expansion(self, position: Position, edge: Edge | None) -> Expansion:
        surveys = []
        parent = position.parent
        if edge and parent and parent.turn != CHANCE_OF_TWO:
            surveys.append(survey_of(parent, self.book.lookup(parent), [position.last_code]))
        if position.turn != CHANCE_OF_TWO and not position.over and not self.graph.edges(position.identity):
            surveys.append(survey_of(position, self.book.lookup(position)))
        return Expansion(position, edge, surveys)

    def choose(self, side: int) -> Expansion | None:
        """The next expansion for the book of one side. It is not offered again."""
        with self.book.database.transaction(writing=False):
            if not self._root_begun and not self.graph.edges(self.root.identity):
                self._root_begun = True
                return self._expansion(self.root, None)
            position = self.root
            while (edge := self.priorities.best(position.identity, side)) or position is not self.root:
                if edge is None:  # another process has changed the graph
                    self.priorities.changed(position.identity)
                    position = self.root
                    continue
                position = position.after(edge.move)
                if edge.child is None:
                    self.priorities.close(edge)
                    if position.ply - self.root.ply < self.plies:
                        return self._expansion(position, edge)
                    position = self.root
        return None

    def record(self, expansion: Expansion, found: Found) -> None:
        graph = self.graph
        position = expansion.position
        edge = expansion.edge
        key = expansion.position.identity
        with self.book.database.transaction():
            is_new = not graph.edges(key)
            for survey, leaves in zip(expansion.surveys, found, strict=True):
                graph.add_leaves(survey.position, leaves, grown=True)
            if position.turn == CHANCE_OF_TWO and not position.over:
                graph.add_outcomes(position, edge.value if edge else DRAW, grown=True)
            is_node = not position.over and bool(graph.edges(key))
            if edge and position.result is not None:
                graph.end(edge.position, edge.move, game_score(position.result))
            elif edge and is_node:
                graph.link(edge.position, edge.move, key)
            graph.back_up([key, edge.position] if edge else [key])
            if is_new and is_node and position.turn != CHANCE_OF_TWO:
                self.book.database.set_note("grown", self.book.grown_positions() + 1)
            self.book.database.set_note("rule", "buro")
        self.priorities.changed(key)
        if edge:
            self.priorities.changed(edge.position)


def grow(
    grower: Grower,
    player: Player,
    positions: int | None,
    seconds: float | None,
    seed: int = 0,
    workers: int | None = None,
    cluster: Any = None,
    progress: Progress | None = None,
) -> str:
    """Grow until the book has gained so many positions in all, or for so long. Return why it stopped."""
    book = grower.book
    rules = grower.book.rules
    began = 0.0
    job = _Searches(rules, player if cluster is None else player.portable(rules), seed)
    pending: collections.deque[tuple[Expansion, Future[Found]]] = collections.deque()
    with start_workers(job, workers, cluster) as pool:
        while True:
            grown = book.grown_positions()
            spent = time.monotonic() - began if began else 0.0
            if progress:
                share = max(grown / (positions or math.inf), spent / (seconds or math.inf))
                progress(min(share, 1), f"{grown:,} positions")
            if positions is not None and grown >= positions:
                return "enough positions"
            if seconds is not None and spent >= seconds:
                return "time is up"
            while len(pending) < min(pool.enough_tasks, (positions or math.inf) - grown):
                side = (grown + len(pending)) % 2
                if not (expansion := grower.choose(side) or grower.choose(1 - side)):
                    break
                pending.append((expansion, pool.submit(expansion.surveys)))
            if not pending:
                return "no line is left to extend"
            expansion, future = pending.popleft()
            grower.record(expansion, pool.result(future))
            began = began or time.monotonic()  # compiling is over
