"""Buro's negamaxed book: positions joined by moves, with results and searched values at the leaves.

A value is player 0's expected score, so passes and extra turns need no care, and a chance node takes the mean. The
graph has no cycle: a move that would close one stays a leaf, and counts as a draw.
"""

from __future__ import annotations

import collections
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from plyforge.game.position import Position
from plyforge.game.turns import CHANCE_OF_TWO
from plyforge.memory.book.database import BookDatabase

# What an edge is: a leaf that search valued or solved, the end of a game, or the way to another node.
ESTIMATE = "estimate"
PROVEN = "proven"
RESULT = "result"
INNER = "inner"
DRAW = 0.5


class Edge(NamedTuple):
    position: int
    move: str
    turn: int
    probability: float | None  # of a chance outcome
    kind: str
    value: float
    estimate: float | None  # what search first said
    grown: int  # 1 if growing made it, rather than a game
    child: int | None


class Leaf(NamedTuple):
    move: str
    value: float
    kind: str = ESTIMATE


def for_mover(value: float, turn: int) -> float:
    """Between player 0's view and the mover's, either way."""
    return 1 - value if turn == 1 else value


def node_value(edges: Sequence[Edge]) -> float:
    if edges[0].turn == CHANCE_OF_TWO:
        return sum((edge.probability or 0) * edge.value for edge in edges)
    return (min if edges[0].turn else max)(edge.value for edge in edges)


class Graph:
    """Change it within a transaction, and end with `back_up`."""

    def __init__(self, database: BookDatabase, keep: Callable[[Position], None]) -> None:
        self.database = database
        self._keep = keep

    def edges(self, key: int) -> list[Edge]:
        return list(map(Edge._make, self.database.run("SELECT * FROM graph WHERE position = ?", key)))

    def add_leaves(self, position: Position, leaves: Iterable[Leaf], grown: bool) -> None:
        """A move that is there already stays as it is."""
        key = position.identity
        turn = position.turn
        chances = {}
        if turn == CHANCE_OF_TWO:
            chances = dict(zip(map(position.name_of, position.codes), position.probabilities, strict=True))
        rows = [
            Edge(key, move, turn, chances.get(move), kind, value, None if kind == RESULT else value, grown, None)
            for move, value, kind in leaves
        ]
        self.database.run_many("INSERT OR IGNORE INTO graph VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        self._keep(position)

    def add_outcomes(self, position: Position, estimate: float, grown: bool) -> None:
        """Until an outcome is explored, it is worth what the chance node was."""
        self.add_leaves(position, (Leaf(position.name_of(code), estimate) for code in position.codes), grown)

    def end(self, key: int, move: str, score: float) -> None:
        """A game ended with this move. If another went on from there, the graph knows better."""
        statement = "UPDATE graph SET kind = ?, value = ? WHERE position = ? AND move = ? AND child IS NULL"
        self.database.run(statement, RESULT, score, key, move)

    def link(self, key: int, move: str, child: int) -> None:
        """Lead a leaf on to a node."""
        edge = next(edge for edge in self.edges(key) if edge.move == move)
        if edge.child is not None:
            return
        below = self.edges(child)
        if child == key or (any(each.child is not None for each in below) and child in self.ancestors([key])):
            self.end(key, move, edge.value if self.database.rules.facts.has_chance else DRAW)
        else:
            statement = "UPDATE graph SET kind = ?, child = ?, value = ? WHERE position = ? AND move = ?"
            self.database.run(statement, INNER, child, node_value(below), key, move)

    def _parents(self, key: int) -> list[int]:
        return [parent for (parent,) in self.database.run("SELECT DISTINCT position FROM graph WHERE child = ?", key)]

    def ancestors(self, keys: Iterable[int]) -> set[int]:
        """These nodes, and all from which they can be reached."""
        found = set(waiting := list(keys))
        while waiting:
            fresh = set(self._parents(waiting.pop())) - found
            found |= fresh
            waiting += fresh
        return found

    def back_up(self, keys: Iterable[int]) -> None:
        """After changes to these nodes' edges, make every value above them true again. Give the deepest first."""
        waiting = collections.OrderedDict.fromkeys(keys)
        while waiting:
            key, _ = waiting.popitem(last=False)
            if edges := self.edges(key):
                value = node_value(edges)
                if stale := self.database.run("SELECT position FROM graph WHERE child = ? AND value != ?", key, value):
                    self.database.run("UPDATE graph SET value = ? WHERE child = ?", value, key)
                    waiting.update((parent, None) for (parent,) in stale)

    def nodes(self) -> list[int]:
        return [key for (key,) in self.database.run("SELECT DISTINCT position FROM graph")]

    def forget(self, grown: bool) -> None:
        """Drop what games added, and with `grown` the rest too."""
        self.database.run("DELETE FROM graph WHERE ? OR NOT grown", grown)
        self.database.run(
            """UPDATE graph SET kind = ?, value = estimate, child = NULL WHERE estimate IS NOT NULL
            AND (kind = ? OR child NOT IN (SELECT position FROM graph))""",
            ESTIMATE,
            RESULT,
        )
        self.back_up(self.nodes())

    def absorb(self, edges: Iterable[Edge]) -> None:
        """Merge another graph into this one."""
        statement = "INSERT OR IGNORE INTO graph VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        if not self.database.one("SELECT 1 FROM graph LIMIT 1"):
            self.database.run_many(statement, edges)
            return
        links = []
        for edge in edges:
            self.database.run(statement, *edge._replace(child=None))
            if edge.child is not None:
                links.append((edge.position, edge.move, edge.child))
        for link in links:
            self.link(*link)
        self.back_up(self.nodes())
