"""For a game without cycles whose positions do not fit: tests that close in on the result (MTD; Plaat, 1996)."""

from __future__ import annotations

import dataclasses
import math
from typing import ClassVar

import numpy as np

from plyforge.evaluation.model import Tensors
from plyforge.game import hooks
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.jit.limits import Control
from plyforge.search.table import LOWER, UPPER
from plyforge.solving.method import Answer, Method, Problem
from plyforge.solving.proof_table import SLOT_BYTES
from plyforge.solving.prover import DEEPEST, Prover
from plyforge.solving.solved import Solved

MOST_KEPT = 4_000_000  # proofs in a file; the others are soon found again
BYTES_TO_KEEP = 5 * SLOT_BYTES  # for each, while the file is made


@dataclasses.dataclass
class Progress:
    """What is proven of one position, for its mover."""

    low: float
    high: float
    code: int  # a move that secures `low`


class ProofSearch(Method):
    name: ClassVar[str] = "proof search"
    title = "proof search"
    serves_any_root: ClassVar[bool] = True

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.most_kept = min(MOST_KEPT, int(problem.most_bytes / 5 / BYTES_TO_KEEP))
        self.prover = Prover(self.rules, problem.model, self.limits, problem.most_bytes)
        self.prover.counts_plies = self.rules.max_plies < 2 * DEEPEST and not self.rules.has(hooks.REPEATED)
        self.progress: dict[bytes, Progress] = {}  # by state
        self.earlier_nodes = 0

    @staticmethod
    def suits(rules: Rules) -> bool:
        return rules.players == 2 and not rules.facts.has_chance and not rules.facts.cycles

    @property
    def positions(self) -> int:
        return self.earlier_nodes + self.limits.nodes

    def work(self, seconds: float, control: Control) -> None:
        self.earlier_nodes += self.limits.nodes
        with self.limits.running(None, seconds, control):
            self.advance(control)

    def advance(self, control: Control) -> None:
        position = self.problem.position
        root = self.close_in(position, control)
        values: dict[int, float] = {}
        for code in position.codes if self.problem.all_moves else ():
            child = position.play(code)
            if child.over:
                values[code] = child.result * self.rules.worth_sign(position.turn)
            else:
                values[code] = self.close_in(child, control).low * (1 if child.turn == position.turn else -1)
        self.has_given_up = self.prover.has_given_up
        if not self.limits.stopped:
            self.answer = Answer(root.low, root.code, None, dict(sorted(values.items(), key=lambda each: -each[1])))

    def progress_of(self, position: Position) -> Progress:
        most = self.prover.result_bound
        return self.progress.setdefault(position.state, Progress(-most, most, position.codes[0]))

    def close_in(self, position: Position, control: Control) -> Progress:
        """The first test asks whether the mover wins. Each further one tries to better the last bound."""
        prover = self.prover
        limits = self.limits
        known = self.progress_of(position)
        prover.root = self.rules.record(position.state)
        prover.plies_allowed = self.rules.max_plies - position.ply
        # A proof may end in one from the table, which may be as deep again.
        prover.deepest_allowed = DEEPEST if prover.counts_plies else min(DEEPEST, (prover.plies_allowed - 1) // 2)
        while known.low < known.high and not limits.stopped:
            if known.high > 0:
                threshold = math.nextafter(max(known.low, 0.0), math.inf)
            else:
                threshold = math.nextafter(known.high, -math.inf)
            value = prover.test_root(threshold)
            if limits.stopped and prover.table.is_crowded:
                prover.table.grow()
                limits.stopped = control.stopped or prover.has_given_up
                limits.next_poll = 0  # any other limit that has been reached is noticed at the next node
            elif not limits.stopped and value > threshold:
                known.low = value
                known.code = prover.best_move
            elif not limits.stopped:
                known.high = value
        return known

    def bounds(self) -> tuple[float, float]:
        known = self.progress_of(self.problem.position)
        return known.low, known.high

    def state(self) -> tuple[Solved, Tensors]:
        kept = self.prover.table.tensors(self.most_kept)
        most = self.prover.result_bound
        values = kept["value"].astype(np.float64)
        bounds = kept["bound"] * (not self.prover.has_met_limit)  # else they hold only at their own plies
        lows = np.where(bounds & LOWER, values, -most)
        highs = np.where(bounds & UPPER, values, most)
        solved = Solved(self.rules, self.rules.words, {"keys": kept.pop("key"), "lows": lows, "highs": highs})
        roots = list(self.progress.values())
        return solved, kept | {
            "roots": np.frombuffer(b"".join(self.progress), np.uint8),
            "root_bounds": np.array([(root.low, root.high) for root in roots]).reshape(-1, 2),
            "root_codes": np.array([root.code for root in roots], np.int64),
            "efforts": self.prover.work,
            "history": self.prover.history,
            "has_met_limit": np.array([self.prover.has_met_limit]),
            "nodes": np.array([self.positions], np.int64),
        }

    def restore(self, solved: Solved, tensors: Tensors) -> None:
        self.prover.table.restore(tensors | {"key": solved.keys})
        states = tensors["roots"].reshape(-1, self.rules.size)
        for state, bounds, code in zip(states, tensors["root_bounds"], tensors["root_codes"], strict=True):
            self.progress[state.tobytes()] = Progress(float(bounds[0]), float(bounds[1]), int(code))
        self.prover.work[:] = tensors["efforts"]
        self.prover.history[:] = tensors["history"]
        self.prover.has_met_limit = bool(tensors["has_met_limit"][0])
        self.earlier_nodes = int(tensors["nodes"][0])
