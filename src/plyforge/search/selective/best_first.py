"""The frame of every best-first search: the loop that picks a leaf and expands it, and the answer that it gives.

A search extends it by writing `select`, and keeps its notes up to date in `revise`. The frame joins the parts that they
all use: the tree, the measured errors of the evaluator, and the proof search.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np

from plyforge.errors import PlyforgeError
from plyforge.evaluation import Model
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.jit import Floats, Vector, entry, inline, program_of
from plyforge.jit.kinds import layout_of
from plyforge.jit.limits import UNLIMITED, Limits
from plyforge.jit.random_numbers import Random
from plyforge.search.agent import Agent, Analysis, Line, Request, why_stopped
from plyforge.search.path import MAX_PLY, Path
from plyforge.search.proofs import with_open_rivals
from plyforge.search.scores import DECISIVE, line_of
from plyforge.search.selective.errors import Errors
from plyforge.search.selective.freshness import Freshness
from plyforge.search.selective.growth import ALL, GrowingTree
from plyforge.search.selective.nodes import CLOSED, NOWHERE, Node, NoteKeeper, is_solved
from plyforge.search.selective.proofs import ProofSearch
from plyforge.search.selective.sampling import calibration_of
from plyforge.settings import Declaration, between, positive

DEFAULT_MEGABYTES = 512
MOST_PROBE_DEPTH = 12
FIRST_REPORT = 1000  # nodes; each later report comes after twice as many
ONLY_MOVE_NODES = 2000  # to value a move that needs no choosing

# Why a search has stopped.
GOING, LIMIT, PROVEN, DECIDED, EXHAUSTED, ONLY_MOVE, BARRIER, NOT_WORTH_IT, SEPARATED, UNLIKELY, SETTLED = range(11)
REASONS = {
    GOING: "",
    PROVEN: "solved",
    DECIDED: "the winner is known",
    EXHAUSTED: "depth limit",
    ONLY_MOVE: "only move",
    BARRIER: "no leaf can change the move",
    NOT_WORTH_IT: "no leaf is worth its cost",
    SEPARATED: "one move is shown to be best",
    UNLIKELY: "no other move is likely to be better",
    SETTLED: "the value is settled",
}


class BestFirst(NoteKeeper, Agent):
    tree: GrowingTree
    nodes: Vector[Node]  # the tree's
    limits: Limits  # the tree's
    random: Random
    proofs: ProofSearch
    freshness: Freshness

    step_size: int  # children that are made in a step
    reason: int
    chosen: int  # the node that was last expanded
    worth: float  # the figure for which it was chosen
    timed: bool  # whether to add up the nanoseconds that are spent on the two halves of a step
    choosing: int
    growing: int

    options: ClassVar[Mapping[str, Declaration]] = {
        "quiescence": bool,
        "probe": between(int, 0, MOST_PROBE_DEPTH),
        "tempo": bool,
        "hash": positive(float),
    }
    handles_chance: ClassVar[bool] = False
    note: ClassVar[type]  # a record, of which each expanded node has `notes_each` in the search's field `notes`
    notes_each: ClassVar[int] = 1
    extra_note_bytes: ClassVar[int] = 0  # that a search keeps elsewhere for each expanded node
    worth_name: ClassVar[str] = ""  # what a picture of the tree calls `worth`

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
        note_bytes = self.notes_each * layout_of(self.note).size + self.extra_note_bytes
        try:
            tree = GrowingTree(rules, model, hash, note_bytes, quiescence, probe, replies)
            notes = Vector[Any](self.note, self.notes_each * (tree.capacity // 2 + 2))
        except MemoryError:
            raise PlyforgeError(f"There is no memory for a tree of {hash:g} MB. Give a smaller hash.") from None
        super().__init__(tree=tree, notes=notes, nodes=tree.nodes, limits=tree.limits)
        self.model = model
        self.random = Random(0)
        self.measured = calibration_of(model, quiescence, probe, replies)
        tree.tempo = self.measured.mean / 2 if tempo else 0
        tree.errors = Errors(rules, self.measured, -2 * tree.tempo)
        self.proofs = ProofSearch(tree)
        self.freshness = Freshness(deviation=self.measured.deviation)
        self.step_size = ALL
        self.reuse = reuse
        self.merits = np.zeros(rules.max_moves)
        self.last_root: Position | None = None
        self.watcher: Callable[[], bool] | None = None  # hears of each step, for as long as it returns true

    # What a search writes

    def prepare(self, request: Request) -> None:
        """Set up whatever lasts for one search."""

    def select(self) -> int:
        """Return the node to expand and set `worth`, or `halt`. The root has several moves, and is not closed."""
        raise NotImplementedError

    @inline
    def merit(self, move: Node) -> float:
        """The root move with the most merit is played."""
        return move.value

    def describe(self, index: int) -> dict[str, float]:
        """A node's scores, for a picture of the tree."""
        return {"value": float(self.nodes.array["value"][index])}

    def shown_worth(self) -> float:
        return self.worth

    def last_choice(self) -> dict[str, float]:
        """The figures by which it last chose whether to go on, for the root of its tree."""
        return {}

    # What it may use

    @inline
    def halt(self, reason: int) -> int:
        self.reason = reason
        return NOWHERE

    def in_own_units(self, amount: float) -> float:
        """Convert a difference in the game's units to one in the evaluator's, near an even position."""
        small = self.measured.deviation / 1000
        return amount * 2 * small / (self.model.in_game_units(small) - self.model.in_game_units(-small))

    # In Python

    def warm_up(self) -> None:
        program_of(type(self))
        program_of(Path)

    def new_game(self, seed: int) -> None:
        self.random = Random(seed)
        self.last_root = None
        if self.tree.probes:
            self.tree.prober.search.new_game(seed)

    def think(self, position: Position, request: Request) -> Analysis:
        self.warm_up()
        tree = self.tree
        codes = request.among or position.codes
        with self.limits.running(request.nodes, request.aim or request.time, request.control):
            tree.path.place(position)
            if request.leaves_no_choice(position):
                return self.unsearched(position, codes[0], REASONS[ONLY_MOVE])
            tree.max_depth = min(request.depth or MAX_PLY, MAX_PLY)
            self.prepare(request)

            # 1. Keep what still holds of the last tree, or plant a new one.
            reusable = self.reuse and not (request.among or request.depth)
            played = self.played_since(position) if reusable and not self.watcher else []
            tree.moves[: len(played) + len(codes)] = [*played, *codes]
            self.last_root = None
            self.begin(len(played), len(codes))
            if reusable and self.nodes[0].count == len(codes):
                self.last_root = position

            # 2. Grow it, with a pause for each report.
            self.watch()
            pause = FIRST_REPORT if request.report else UNLIMITED
            while self.grow(pause, UNLIMITED) == GOING and request.report:
                request.report(self.answer(position, request))
                pause *= 2
            tree.path.report_chance()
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
            began = time.perf_counter_ns()
            nodes_before = self.limits.nodes
            wants_more = self.watcher()
            self.limits.deadline += time.perf_counter_ns() - began
            if not wants_more or self.grow(UNLIMITED, 1) != GOING or self.limits.nodes == nodes_before:
                break

    def unsearched(self, position: Position, code: int, reason: str) -> Analysis:
        line = line_of(self.model, (code,), self.root_estimate(), False)
        return Analysis(position, (line,), 0, self.limits.nodes, self.limits.seconds, reason)

    def why(self) -> str:
        if self.reason != LIMIT:
            return REASONS[self.reason]
        if self.tree.full:
            return "memory limit"
        return why_stopped(self.limits) if self.limits.stopped else "node limit"

    def answer(self, position: Position, request: Request) -> Analysis:
        root = self.nodes[0]
        if not root.count:
            return self.unsearched(position, self.nodes[1].move, self.why())
        self.rate_moves(self.merits)
        ranking = root.first + np.argsort(-self.merits[: root.count], kind="stable")
        lines: list[Line] = []
        for index in ranking[: request.lines].tolist():
            move = self.nodes[index]
            proven = is_solved(move) if lines else is_solved(root) and move.value == root.value
            codes = tuple(self.tree.moves[: self.write_line(index)].tolist())
            lines.append(line_of(self.model, codes, move.value, proven))
        found = tuple(lines) if is_solved(root) else with_open_rivals(self.tree.rules, tuple(lines))
        return Analysis(position, found, self.tree.deepest, self.limits.nodes, self.limits.seconds, self.why())

    # The loop

    @entry
    def root_estimate(self) -> float:
        return self.tree.estimate(self.tree.path.state(0))

    @entry
    def begin(self, played: int, moves: int) -> None:
        """The tree's `moves` holds so many that were played since the last root, and then so many of the new root's."""
        tree = self.tree
        self.reason = GOING
        self.chosen = 0
        self.freshness.reset()
        if played == 0 or not tree.keep_only(self, played):
            for index in range(moves):
                tree.moves[index] = tree.moves[played + index]
            self.reason = GOING if tree.plant(self, moves) else LIMIT

    @entry
    def grow(self, pause: int, steps: int) -> int:
        """Expand until there is a reason to stop, which is returned, or until `pause` nodes or so many steps."""
        limits = self.limits
        while self.reason == GOING and limits.nodes < pause and steps > 0:
            steps -= 1

            # 1. Choose a leaf.
            began = limits.host.now() if self.timed else 0
            index = self.next_leaf()
            if index == NOWHERE:
                continue
            self.chosen = index
            chosen_at = limits.host.now() if self.timed else 0

            # 2. Expand it, if the budget allows the whole step.
            node = self.nodes[index]
            affordable = limits.nodes + min(self.step_size, node.moves - node.count) <= limits.max_nodes
            if not (affordable and self.tree.expand(self, index, self.step_size)):
                self.reason = LIMIT
            if self.timed:
                self.choosing += chosen_at - began
                self.growing += limits.host.now() - chosen_at
        return self.reason

    @inline
    def next_leaf(self) -> int:
        """The node to expand, or NOWHERE. The search is asked only while there is a choice to make."""
        root = self.nodes[0]
        if abs(root.value) >= DECISIVE:
            self.proofs.improve_root(self)
            return self.halt(PROVEN if is_solved(root) else DECIDED)
        if root.flags & CLOSED:
            return self.halt(PROVEN if is_solved(root) else EXHAUSTED)
        if root.moves == 1:
            self.worth = 0.0
            index = self.tree.principal_leaf() if self.limits.nodes < ONLY_MOVE_NODES else NOWHERE
            return self.halt(ONLY_MOVE) if index == NOWHERE else index
        self.freshness.adjust(self.tree.used)
        index = self.select()
        if index == NOWHERE and self.proofs.loses_sooner(self):
            self.reason = GOING
        return index

    @entry
    def rate_moves(self, merits: Floats) -> None:
        root = self.nodes[0]
        for index in range(root.count):
            move = self.nodes[root.first + index]
            merits[index] = move.value if abs(root.value) >= DECISIVE else self.merit(move)

    @entry
    def write_line(self, index: int) -> int:
        """Put the expected line through a root move in the tree's `moves`, up to chance. Return its length."""
        tree = self.tree
        node = self.nodes[index]
        tree.moves[0] = node.move
        while node.count and node.sign:
            node = self.nodes[tree.best_child(node, NOWHERE)]
            tree.moves[node.ply - 1] = node.move
        return node.ply

    @entry
    def count_nodes(self, first: int, count: int) -> int:
        """The number of nodes in the subtrees of so many siblings."""
        total = count
        for index in range(first, first + count):
            total += self.count_nodes(self.nodes[index].first, self.nodes[index].count)
        return total


Shared = Any  # the options of `BestFirst`, which a search passes on
