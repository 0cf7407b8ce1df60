"""What the best-first searches share: the loop that picks a leaf and expands it, and the answer that it gives.

A subclass writes `select`, and keeps its notes up to date in `revise`.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np

from plyforge.core.errors import PlyforgeError
from plyforge.core.limits import UNLIMITED
from plyforge.core.position import Position
from plyforge.core.rules import Rules
from plyforge.evaluation import Model
from plyforge.jit import Floats, Vector, entry, inline
from plyforge.jit.kinds import layout_of
from plyforge.search.agent import Analysis, Line, Request
from plyforge.search.path import MAX_PLY
from plyforge.search.scores import DECISIVE, INFINITY, line_of, with_open_rivals
from plyforge.search.selective.errors import Errors
from plyforge.search.selective.growth import ALL, CLOSED, NOWHERE, SOLVED, Node
from plyforge.search.selective.proofs import ProvingTree
from plyforge.search.selective.sampling import calibration_of
from plyforge.settings import positive

DEFAULT_MEGABYTES = 512
MOST_PROBE_DEPTH = 12
FIRST_REPORT = 1000  # nodes; each later report comes after twice as many
ONLY_MOVE_NODES = 2000  # to value a move that needs no choosing

# Sums that depend on a threshold are worked out again when it moves. Past this much of such work, counted in
# children looked at, they are kept while the threshold is near: so a step costs what the depth does, not the size.
FREE_REWORK, REWORK_PER_NODE = 50_000, 2.0

REASONS = (
    "",
    "limit",
    "solved",
    "depth limit",
    "only move",
    "no leaf can change the move",
    "no leaf is worth its cost",
    "one move is shown to be best",
    "no other move is likely to be better",
    "the value is settled",
    "the winner is known",
)
GOING, LIMIT, PROVEN, EXHAUSTED, ONLY_MOVE, BARRIER, NOT_WORTH_IT, SEPARATED, UNLIKELY, SETTLED, DECIDED = range(
    len(REASONS)
)


def within(name: str, value: float, low: float, high: float = INFINITY) -> float:
    if not low <= value <= high:
        allowed = f"{low:g} or more" if high == INFINITY else f"from {low:g} to {high:g}"
        raise PlyforgeError(f"A search's {name} cannot be {value:g}. Make it {allowed}.")
    return value


class BestFirst(ProvingTree):
    reason: int
    chosen: int  # the node that was last expanded
    worth: float  # and the figure for which it was chosen
    step_size: int  # children made in a step
    deviation: float  # the usual error of an estimate
    timed: bool  # whether to add up the nanoseconds spent on the two halves of a step
    choosing: int
    growing: int
    rework: int
    slack: float  # how far a threshold may move before what rests on it is worked out again

    options: ClassVar[Mapping[str, type]] = {"quiescence": bool, "probe": int, "tempo": bool, "hash": positive(float)}
    note: ClassVar[type]  # a record, of which each expanded node has `notes_each`
    notes_each: ClassVar[int] = 1
    extra_note_bytes: ClassVar[int] = 0  # that a search keeps elsewhere for each expanded node
    worth_name: ClassVar[str] = ""

    def __init__(
        self,
        rules: Rules,
        model: Model,
        quiescence: bool = True,
        probe: int = 0,
        tempo: bool = False,
        hash: float = DEFAULT_MEGABYTES,
        replies: bool = True,
        reuse: bool = False,
    ) -> None:
        within("probe", probe, 0, MOST_PROBE_DEPTH)
        note_bytes = self.notes_each * layout_of(self.note).size + self.extra_note_bytes
        try:
            super().__init__(rules, model, within("hash", hash, 0), note_bytes, quiescence, probe, replies)
            setattr(self, "notes", Vector(self.note, self.notes_each * (self.capacity // 2 + 2)))  # noqa: B010
        except MemoryError:
            raise PlyforgeError(f"There is no memory for a tree of {hash:g} MB. Give a smaller hash.") from None
        self.measured = calibration_of(model, quiescence, probe, replies)
        self.deviation, self.tempo = self.measured.deviation, self.measured.mean / 2 if tempo else 0
        self.errors = Errors(rules, self.measured, -2 * self.tempo)
        self.step_size, self.proof_nodes, self.reuse = ALL, UNLIMITED, reuse
        self.merits = np.zeros(rules.max_moves)
        self.last_root: Position | None = None
        self.watcher: Callable[[], bool] | None = None  # hears of each step, for as long as it returns true

    def in_own_units(self, amount: float) -> float:
        """A difference in the game's units as one in the evaluator's, near an even position."""
        small = self.deviation / 1000
        return amount * 2 * small / (self.model.in_game_units(small) - self.model.in_game_units(-small))

    def describe(self, index: int) -> dict[str, float]:
        """A node's scores, for a picture of the tree."""
        return {"value": float(self.nodes.array["value"][index])}

    def shown_worth(self) -> float:
        return self.worth

    # Python

    def new_game(self, seed: int) -> None:
        super().new_game(seed)
        self.last_root = None
        if self.probe_depth >= 0:
            self.prober.new_game(seed)

    def prepare(self, request: Request) -> None:
        """Set up whatever lasts for one search."""

    def think(self, position: Position, request: Request) -> Analysis:
        self.warm_up()
        codes = request.among or position.codes
        with self.limits.running(request.nodes, request.aim or request.time, request.control):
            self.place(position)
            if len(codes) == 1 and request.lines == 1 and not request.always_search:
                return self.unsearched(position, codes[0], REASONS[ONLY_MOVE])
            self.max_depth = min(request.depth or MAX_PLY, MAX_PLY)
            self.prepare(request)
            reusable = self.reuse and not (request.among or request.depth)
            played = self.played_since(position) if reusable and not self.watcher else []
            self.moves[: len(played) + len(codes)], self.last_root = [*played, *codes], None
            self.begin(len(played), len(codes))
            self.last_root = position if reusable and self.nodes[0].count == len(codes) else None
            self.watch()
            pause = FIRST_REPORT if request.report else UNLIMITED
            while self.grow(pause, UNLIMITED) == GOING and request.report:
                request.report(self.answer(position, request))
                pause *= 2
            self.report_chance()
            return self.answer(position, request)

    def played_since(self, position: Position) -> list[int]:
        """The moves from the last root, if this is a later turn of the same player in the same game."""
        last = self.last_root
        if last is None or last.turn != position.turn or not 0 < position.ply - last.ply < MAX_PLY:
            return []
        line = position.line()
        if line[last.ply] is not last and [p.state for p in line[: last.ply + 1]] != [p.state for p in last.line()]:
            return []
        return [later.last_code for later in line[last.ply + 1 :]]

    def watch(self) -> None:
        """Take one step at a time for a watcher, whose own time is off the clock."""
        while self.watcher:
            before, steps = time.perf_counter_ns(), self.limits.nodes
            wants_more = self.watcher()
            self.limits.deadline += time.perf_counter_ns() - before
            if not wants_more or self.grow(UNLIMITED, 1) != GOING or self.limits.nodes == steps:
                break

    def unsearched(self, position: Position, code: int, reason: str) -> Analysis:
        line = line_of(self.model, (code,), self.root_estimate(), False)
        return Analysis(position, (line,), 0, self.limits.nodes, self.limits.seconds, reason)

    def why(self) -> str:
        if self.reason != LIMIT:
            return REASONS[self.reason]
        return "memory limit" if self.full else self.why_stopped() if self.limits.stopped else "node limit"

    def answer(self, position: Position, request: Request) -> Analysis:
        root, array = self.nodes[0], self.nodes.array
        if not root.count:
            return self.unsearched(position, self.nodes[1].move, self.why())
        self.rate_moves(self.merits)
        lines: list[Line] = []
        for index in (root.first + np.argsort(-self.merits[: root.count], kind="stable")[: request.lines]).tolist():
            value, flags = float(array["value"][index]), array["flags"][index if lines else 0]
            codes = tuple(self.moves[: self.write_line(index)].tolist())
            lines.append(
                line_of(self.model, codes, value, bool(flags & SOLVED == SOLVED and (lines or value == root.value)))
            )
        found = tuple(lines) if root.flags & SOLVED == SOLVED else with_open_rivals(self.rules, tuple(lines))
        return Analysis(position, found, self.deepest, self.limits.nodes, self.limits.seconds, self.why())

    # What a search says

    def select(self) -> int:
        """The node to expand, with `worth` set; or `halt`. The root has several moves, and is not closed."""
        raise NotImplementedError

    @inline
    def merit(self, move: Node) -> float:
        """The root move with the most is played."""
        return move.value

    @inline
    def halt(self, reason: int) -> int:
        self.reason = reason
        return NOWHERE

    @inline
    def is_fresh(self, known: float, wanted: float) -> bool:
        """Whether a sum made for one threshold will do for another. A void one has NaN."""
        return known == wanted or abs(known - wanted) <= self.slack

    def principal_leaf(self) -> int:
        """The first unfinished node on the expected line, unless that ends in a closed one."""
        index, node = 0, self.nodes[0]
        while node.count == node.moves and not node.flags & CLOSED:
            index = self.best_child(node, NOWHERE)
            node = self.nodes[index]
        return NOWHERE if node.flags & CLOSED else index

    # The loop

    @entry
    def root_estimate(self) -> float:
        return min(max(self.evaluator.value(self.state(0)), -self.bound), self.bound)

    @entry
    def begin(self, played: int, moves: int) -> None:
        """`moves` holds so many that were played since the last root, and then so many of the new root's."""
        self.reason, self.rework, self.slack, self.chosen = GOING, 0, 0.0, 0
        if played == 0 or not self.keep_only(played):
            for index in range(moves):
                self.moves[index] = self.moves[played + index]
            self.reason = GOING if self.plant(moves) else LIMIT

    @entry
    def grow(self, pause: int, steps: int) -> int:
        """Expand until a reason to stop, which is returned, or until `pause` nodes or so many steps."""
        root, limits = self.nodes[0], self.limits
        while self.reason == GOING and limits.nodes < pause and steps > 0:
            index, steps, began = NOWHERE, steps - 1, limits.host.now() if self.timed else 0
            if abs(root.value) >= DECISIVE:
                self.perfect()
                self.reason = PROVEN if root.flags & SOLVED == SOLVED else DECIDED
            elif root.flags & CLOSED:
                self.reason = PROVEN if root.flags & SOLVED == SOLVED else EXHAUSTED
            elif root.moves == 1:
                index, self.worth = self.principal_leaf() if limits.nodes < ONLY_MOVE_NODES else NOWHERE, 0.0
                self.reason = ONLY_MOVE if index == NOWHERE else GOING
            else:
                self.slack = self.deviation * max((self.rework - FREE_REWORK) / self.used - REWORK_PER_NODE, 0.0)
                index = self.select()
                if index == NOWHERE and self.loses_sooner():
                    self.reason = GOING
            if index != NOWHERE:
                self.chosen, node, chosen_at = index, self.nodes[index], limits.host.now() if self.timed else 0
                affordable = limits.nodes + min(self.step_size, node.moves - node.count) <= limits.max_nodes
                if not (affordable and self.expand(index, self.step_size)):
                    self.reason = LIMIT
                if self.timed:
                    self.choosing, self.growing = (
                        self.choosing + chosen_at - began,
                        self.growing + limits.host.now() - chosen_at,
                    )
        return self.reason

    @entry
    def rate_moves(self, merits: Floats) -> None:
        root = self.nodes[0]
        for index in range(root.count):
            move = self.nodes[root.first + index]
            merits[index] = move.value if abs(root.value) >= DECISIVE else self.merit(move)

    @entry
    def write_line(self, index: int) -> int:
        """Put the expected line through a root move in `moves`, up to the next chance node. Gives its length."""
        node = self.nodes[index]
        self.moves[0] = node.move
        while node.count and node.sign:
            node = self.nodes[self.best_child(node, NOWHERE)]
            self.moves[node.ply - 1] = node.move
        return node.ply

    @entry
    def count_nodes(self, first: int, count: int) -> int:
        """In the subtrees of so many siblings."""
        total = count
        for index in range(first, first + count):
            total += self.count_nodes(self.nodes[index].first, self.nodes[index].count)
        return total


Shared = Any  # the options of `BestFirst`, which a subclass passes on
