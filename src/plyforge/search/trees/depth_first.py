"""Records a depth-first search, through a subclass that watches `visit`. The plain search pays nothing.

A large search keeps its top: whenever the log is full, its deepest ply is dropped and no longer recorded.
"""

from __future__ import annotations

import functools
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from plyforge.game.position import Position
from plyforge.game.turns import CHANCE
from plyforge.jit import Struct, Vector
from plyforge.jit.kinds import layout_of
from plyforge.jit.primitives import copy_record
from plyforge.search.agent import Analysis, Request
from plyforge.search.depth_first import DepthFirst
from plyforge.search.path import MAX_PLY
from plyforge.search.scores import line_of
from plyforge.search.trees.drawing import SIGNS, number
from plyforge.search.trees.tree import Ending, Fields, Tree, Units, tidy


class Entry(Struct):
    """One call of `visit`. The window and the value are `side`'s."""

    ply: int
    move: int
    side: int
    depth: int
    alpha: float
    beta: float
    value: float
    nodes: int  # made by this call, itself included; 0 if it was cut short


class Log(Struct):
    entries: Vector[Entry]  # in the order of the calls
    capacity: int
    count: int
    open_plies: int  # of the line being searched, how many are in the log
    deepest: int  # the first ply that is not recorded

    def __init__(self, capacity: int) -> None:
        super().__init__(entries=Vector(Entry, capacity), capacity=capacity, deepest=MAX_PLY + 1)

    def make_room(self) -> None:
        kept = 0
        last_ply = 0
        for index in range(self.count):
            last_ply = max(last_ply, self.entries[index].ply)
        self.deepest = max(last_ply, 1)
        for index in range(self.count):
            if self.entries[index].ply < self.deepest:
                copy_record(self.entries[kept], self.entries[index])
                kept += 1
        self.count = kept
        self.open_plies = min(self.open_plies, self.deepest)

    def enter(self, ply: int, move: int, side: int, depth: int, alpha: float, beta: float) -> bool:
        """Whether the call is recorded. Those under a null move, which has no entry, are not."""
        if ply == self.open_plies and ply < self.deepest and self.count == self.capacity:
            self.make_room()
        if ply != self.open_plies or ply >= self.deepest or self.count == self.capacity:
            return False
        entry = self.entries[self.count]
        entry.ply = ply
        entry.move = move
        entry.side = side
        entry.depth = depth
        entry.alpha = alpha
        entry.beta = beta
        entry.nodes = 0
        self.count = self.count + 1
        self.open_plies = ply + 1
        return True

    def leave(self, ply: int, value: float, nodes: int) -> None:
        if ply < self.deepest:
            index = self.count - 1
            while self.entries[index].ply != ply:
                index -= 1
            self.entries[index].value = value
            self.entries[index].nodes = nodes
            self.open_plies = ply


@dataclass
class Visit:
    ply: int
    move: int
    side: int
    depth: int
    alpha: float
    beta: float
    value: float
    nodes: int
    inner: list[Visit] = field(default_factory=list)


class Iteration(NamedTuple):
    depth: int
    visits: list[Visit]
    plies: int  # how many were recorded


@functools.cache
def _watching(kind: Any) -> Any:
    class Watched(kind):
        visit_log: Log

        def visit(self, ply: int, move: int, side: int, depth: int, alpha: float, beta: float, top: int) -> float:
            before = self.limits.nodes
            recorded = not self.limits.stopped and self.visit_log.enter(ply, move, side, depth, alpha, beta)
            value: float = super().visit(ply, move, side, depth, alpha, beta, top)
            if recorded:
                self.visit_log.leave(ply, value, 0 if self.limits.stopped else self.limits.nodes - before)
            return value

        def depths(self, request: Request) -> Iterable[int]:
            capacity = self.visit_log.capacity
            try:
                for depth in super().depths(request):
                    self.visit_log = Log(capacity)
                    self.logs.append((depth, self.visit_log))
                    yield depth
            finally:
                self.visit_log = Log(capacity)  # nothing that follows belongs to the last iteration

    return Watched


def _watch(agent: DepthFirst, position: Position, request: Request, capacity: int) -> tuple[Analysis, Any]:
    """Search as a twin of the agent, which then takes over whatever the twin has learned."""
    plain: Any = type(agent)
    kind = _watching(plain)
    size = layout_of(plain).size
    twin = kind.__new__(kind)
    own = ("memory", "address", "think", "visit_log", "logs")
    twin.memory[:size] = agent.memory
    vars(twin).update({name: value for name, value in vars(agent).items() if name not in own})
    twin.visit_log = Log(capacity)
    twin.logs = []
    try:
        return twin.think(position, request), twin.logs
    finally:
        agent.memory[:] = twin.memory[:size]
        vars(agent).update({name: value for name, value in vars(twin).items() if name not in own})


def _iteration(depth: int, log: Log) -> Iteration:
    visits = [Visit(*row) for row in log.entries.array[: log.count].tolist()]
    return Iteration(depth, visits, log.deepest)


def _lines(visits: Iterable[Visit]) -> Iterator[tuple[int, ...]]:
    line: tuple[int, ...] = ()
    for visit in visits:
        yield (line := (*line[: visit.ply], visit.move))


def _worth_showing(iterations: list[Iteration], reached: int, tree: Tree) -> tuple[list[Iteration], int]:
    """Keep all the iterations if they fit, or else the last whole one and any after it. Say how many plies fit."""
    everything = [visit for iteration in iterations for visit in iteration.visits]
    whole = all(iteration.plies > MAX_PLY for iteration in iterations)
    if whole and len(everything) <= 4 * tree.most_nodes and len(set(_lines(everything))) < tree.most_nodes:
        return iterations, MAX_PLY + 1
    tree.truncated = True
    last = [iteration for iteration in iterations if iteration.depth >= reached]
    widths = Counter(map(len, set(_lines(visit for iteration in last for visit in iteration.visits))))
    totals = itertools.accumulate(widths[ply] for ply in range(1, len(widths) + 1))
    return last, max(sum(total < tree.most_nodes for total in totals), 1)


class _Replay:
    """Turns visits into steps."""

    def __init__(self, tree: Tree, units: Units, spare: int) -> None:
        self.tree = tree
        self.units = units
        self.order = 0
        self.plies = 0
        self.spare = spare  # room for moves that were cut off

    def iteration(self, iteration: Iteration, plies: int) -> None:
        self.plies = min(plies, iteration.plies)
        self.order = 0
        top: list[Visit] = []
        lists = [top]
        for visit in iteration.visits:
            if visit.ply < self.plies:
                lists[visit.ply].append(visit)
                lists[visit.ply + 1 :] = [visit.inner]
        self.tree.step("deepen", 0, f"Search to depth {iteration.depth}.", {0: {"state": "open"}})
        for visit in top:
            self.visit(0, visit)

    def visit(self, parent: int, visit: Visit) -> None:
        tree = self.tree
        if not visit.nodes or (node := tree.child(parent, visit.move)) is None:
            return  # what was cut short has changed nothing
        sign = 1 if visit.side == tree.positions[0].turn else -1
        alpha, beta = sorted((sign * visit.alpha, sign * visit.beta))
        self.order += 1
        blank = dict.fromkeys(("value", "bound", "skipped", "hidden", "alpha", "beta", "order"))
        changes: dict[int, Fields] = {member: blank | {"state": "unseen"} for member in tree.below(node)}
        changes[node] |= {"state": "open", "order": self.order, "alpha": self.units(alpha), "beta": self.units(beta)}
        window = f"α = {number(self.units(alpha), '-∞')}, β = {number(self.units(beta), '∞')}"
        tree.step("enter", node, f"Search {tree.label(node)} with {window}.", changes)
        for inner in visit.inner:
            self.visit(node, inner)
        self.leave(node, visit, sign * visit.value, alpha, beta)

    def leave(self, node: int, visit: Visit, value: float, alpha: float, beta: float) -> None:
        tree = self.tree
        position = tree.positions[node]
        kind = tree.nodes[node]["kind"]
        tried = {inner.move for inner in visit.inner}
        seen_below = visit.ply + 1 < self.plies and kind != "end"
        full_width = seen_below and (visit.depth > 0 or position.turn == CHANCE and bool(tried))
        skipped = [code for code in position.codes if code not in tried] if full_width else []
        bound = "upper" if value <= alpha else "lower" if value >= beta else None
        if kind == "end" or (visit.nodes == 1 and visit.depth <= 0):
            bound = None  # a result or a static value, whatever the window
        elif bound is None and skipped and tried and kind != "chance":
            bound = "lower" if kind == "max" else "upper"  # a probe, or forward pruning

        changes: dict[int, Fields] = {}
        for code in skipped:
            if code in tree.children[node] or (not tree.truncated and self.spare >= len(skipped)):
                self.spare -= code not in tree.children[node]
                child = tree.child(node, code)
                changes |= {member: {"state": "pruned"} for member in tree.below(child)} if child else {}
        changes[node] = {"state": "done", "value": self.units(value), "bound": bound, "skipped": len(skipped) or None}
        changes[node]["hidden"] = visit.nodes - 1 - sum(inner.nodes for inner in visit.inner) or None
        text = f"{tree.label(node)} {SIGNS.get(bound or '', '=')} {number(self.units(value))}"
        if skipped:
            text += f": {len(skipped)} of {len(position.codes)} cut off" if tried else ", known without its moves"
        tree.step("cut" if skipped else "leave", node, f"{text}.", changes)


def record_depth_first(agent: DepthFirst, position: Position, request: Request, tree: Tree) -> tuple[Analysis, Ending]:
    analysis, logs = _watch(agent, position, request, 2 * tree.most_nodes)
    iterations, plies = _worth_showing([_iteration(*pair) for pair in logs], analysis.depth, tree)

    def units(score: float) -> float | None:
        return None if tidy(score) is None else tidy(line_of(agent.model, (), agent.to_estimate(score), False).value)

    searched = {line for iteration in iterations for line in _lines(iteration.visits) if len(line) <= plies}
    replay = _Replay(tree, units, spare=tree.most_nodes - 1 - len(searched))
    for iteration in iterations:
        replay.iteration(iteration, plies)
    return analysis, {}
