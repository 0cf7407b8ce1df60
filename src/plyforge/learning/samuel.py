"""Samuel's learning by generalisation (1959): Alpha, who learns after every move, plays Beta, who does not.

The static value of Alpha's last position is held against the value that a search backs up from the present one.
Each active term keeps its correlation with the sign of that error, and its weight is a power of two that follows
from it. The weakest term makes way for the next in reserve. Material is fixed.

Unlike Samuel we skip a position in which the mover must respond, since its static value means nothing.
"""

from __future__ import annotations

import math
from collections.abc import Generator, Mapping
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from plyforge.core.chance import derive_seed
from plyforge.core.errors import PlyforgeError
from plyforge.core.game import CHANCE
from plyforge.core.rules import Rules, State
from plyforge.evaluation.model import Model, Tensors
from plyforge.evaluation.polynomial import Polynomial, bounded_sum, result_bound
from plyforge.evaluation.terms import Terms
from plyforge.jit import Float32s, Floats, Ints, Struct, entry, program_of
from plyforge.learning.imitation.choices import is_anchored
from plyforge.learning.learner import Budget, Learner, Recipe
from plyforge.search.driver import Driver, plain_driver, usual_depth
from plyforge.search.scores import DECISIVE
from plyforge.settings import check_limits

FIRST_MEMORY, LAST_MEMORY = 16, 256  # N in c += (x - c) / N
USUAL_DEVIATION = 4.0  # a term that varies more has its weight cut down to match
BLACK_MARKS = 3
LONGEST_GAME = 140  # plies, where material can then decide
ARRAYS = ("alpha", "beta", "correlations", "uses", "tallies", "order")
LIMITS = {
    "depth": (1, 30),
    "active": (1, 10**4),
    "span": (0, 60),
    "largest": (1e-9, 1e9),
    "threshold": (0, 1e9),
    "patience": (1, 10**9),
    "opening": (0, 1000),
}


class Contest(Struct):
    rules: Rules
    terms: Terms
    driver: Driver
    in_play: Floats  # the search's weights
    alpha: Floats
    beta: Floats
    sizes: Floats  # the largest weight that each term may have
    correlations: Floats
    uses: Ints
    tallies: Ints
    order: Ints  # the terms that are no material: the active ones, then the queue of the reserve
    learnable: int
    active: int
    earlier: Float32s  # the terms at Alpha's last turn
    span: float
    threshold: float
    patience: int
    opening: int
    anchored: bool
    bound: float

    def __init__(self, rules: Rules, settings: Mapping[str, Any], seed: int) -> None:
        anchored = is_anchored(rules)
        start = Polynomial.from_material(rules) if anchored else Polynomial(rules)
        super().__init__(rules=rules, terms=start.terms, anchored=anchored, bound=result_bound(rules))
        self.alpha, self.beta, self.in_play = start.weights.copy(), start.weights.copy(), start.weights
        self.driver, count = plain_driver(start, settings["depth"]), start.terms.count
        unit, deviations = 1.0 if anchored else rules.facts.typical_result, start.terms.sample.std(axis=0)
        self.sizes = settings["largest"] * unit / np.maximum(deviations / USUAL_DEVIATION, 1)
        self.correlations, self.earlier = np.zeros(count), np.zeros(count, np.float32)
        self.uses, self.tallies = np.zeros((2, count), np.int64)
        free = [term for term in range(count) if not (anchored and term in start.terms.material)]
        if not free:
            raise PlyforgeError(f"{rules.name} has no terms but material, which samuel keeps fixed. Use tdleaf.")
        self.order = np.random.default_rng(derive_seed("terms", seed)).permutation(np.array(free, np.int64))
        self.learnable, self.active = len(free), min(settings["active"], len(free))
        self.span, self.threshold = settings["span"], settings["threshold"] * unit
        self.patience, self.opening = settings["patience"], settings["opening"]

    @entry
    def reweigh(self) -> None:
        """Signed powers of two, from 1 to 2 ** span, scaled so that the largest is a term's `sizes`."""
        strongest = 0.0
        for place in range(self.active):
            strongest = max(strongest, abs(self.correlations[self.order[place]]))
        for place in range(self.learnable):
            term = self.order[place]
            correlation, self.alpha[term] = self.correlations[term], 0.0
            if place < self.active and correlation != 0:
                power = math.floor(self.span * abs(correlation) / strongest + 0.5) - self.span
                self.alpha[term] = math.copysign(self.sizes[term] * 2.0**power, correlation)

    @entry
    def correlate(self, error: float, emphasis: float) -> None:
        """`error` is the backed-up value less the static value of the position in `earlier`."""
        for place in range(self.active):
            term, memory = self.order[place], FIRST_MEMORY
            if self.earlier[term] != 0:
                self.uses[term] += 1
                while memory < LAST_MEMORY and self.uses[term] >= 2 * memory:
                    memory *= 2
                agreement = 1.0 if (self.earlier[term] > 0) == (error > 0) else -1.0
                self.correlations[term] += (agreement - self.correlations[term]) * emphasis / memory

    @entry
    def tally(self) -> None:
        """The term with the least correlation gets a mark, and with enough of them goes to the back of the queue."""
        order, weakest = self.order, 0
        for place in range(self.active):
            if abs(self.correlations[order[place]]) < abs(self.correlations[order[weakest]]):
                weakest = place
        term = order[weakest]
        self.tallies[term] += 1
        if self.tallies[term] >= self.patience and self.learnable > self.active:
            for place in range(weakest, self.learnable - 1):
                order[place] = order[place + 1]
            order[self.learnable - 1] = term
            self.correlations[term], self.uses[term], self.tallies[term] = 0.0, 0, 0

    def learn_from(self, backed_up: float, material_changed: bool) -> None:
        static = 0.0
        for term in range(self.terms.count):
            static += self.alpha[term] * self.earlier[term]
        error = backed_up - bounded_sum(static, self.bound)
        if abs(error) >= self.threshold and error != 0:
            self.correlate(error, 4.0 if abs(backed_up) >= DECISIVE else 2.0 if material_changed else 1.0)
        self.tally()
        self.reweigh()

    @entry
    def play(self, start: State, side: int) -> float:
        """One game with Alpha as `side`. Gives a number whose sign is Alpha's result."""
        rules, driver, search, root = self.rules, self.driver, self.driver.search, self.driver.root()
        has_earlier, material = False, 0.0
        search.start_from(start)
        for ply in range(rules.max_plies + 1):
            count = driver.legal()
            if count == 0 or search.limits.stopped:
                break
            if self.anchored and ply >= LONGEST_GAME and root.turn == side and not rules.must_respond(root):
                return rules.material(root)
            move = driver.any_move(count)
            if root.turn != CHANCE and ply >= self.opening:
                for term in range(self.terms.count):
                    self.in_play[term] = self.alpha[term] if root.turn == side else self.beta[term]
                driver.shuffle(count)
                driver.think(count, 1)
                move = search.root[0].move
                if root.turn == side:
                    now = rules.material(root) if self.anchored else 0.0
                    if has_earlier:
                        self.learn_from(search.root[0].score, now != material)
                    has_earlier, material = not rules.must_respond(root), now
                    self.terms.write(root, self.earlier)
            search.play_at_root(move)
        return driver.result * (1 - 2 * side)


class Samuel(Learner):
    """What it has learned is Beta's polynomial. Each game builds on those before, so it uses one thread."""

    models: ClassVar[tuple[str, ...]] = ("polynomial",)
    default_minutes: ClassVar[float | None] = 0.5

    @classmethod
    def defaults(cls, rules: Rules, model: str) -> dict[str, Any]:
        opening = 0 if rules.facts.has_chance else min(4, int(rules.facts.typical_plies / 4))
        weights = {"active": 16, "span": 18, "largest": 0.125, "threshold": 0.05, "patience": 32}
        return {"depth": usual_depth(rules), "opening": opening, **weights}

    def __init__(self, rules: Rules, recipe: Recipe, folder: Path) -> None:
        super().__init__(rules, recipe, folder)
        check_limits(recipe.settings, LIMITS)
        self.contest = Contest(rules, recipe.settings, recipe.seed)
        self.black_marks = self.adoptions = 0
        program_of(Contest)

    def judge(self, result: float) -> None:
        contest = self.contest
        if result > 0:
            contest.beta[:] = contest.alpha
            self.black_marks, self.adoptions = 0, self.adoptions + 1
        elif result < 0:
            self.black_marks += 1
        if self.black_marks == BLACK_MARKS:  # Alpha is on the wrong track, so it loses its leading term
            active, self.black_marks = contest.order[: contest.active], 0
            contest.correlations[active[np.argmax(abs(contest.correlations[active]))]] = 0
            contest.reweigh()

    def learn(self, budget: Budget) -> Generator[None, None, None]:
        search, start = self.contest.driver.search, self.rules.record(self.rules.start)
        while True:
            search.new_game(derive_seed(self.recipe.seed, self.games))
            with search.limits.running():
                result = self.contest.play(start, self.games % 2)
            self.judge(result)
            self.games += 1
            yield

    def model(self) -> Model:
        return Polynomial(self.rules, self.contest.beta)

    def metrics(self) -> dict[str, Any]:
        contest = self.contest
        active = sorted(contest.order[: contest.active].tolist(), key=lambda term: -abs(contest.correlations[term]))
        correlations = {contest.terms.names[term]: round(float(contest.correlations[term]), 3) for term in active}
        return {"adoptions": self.adoptions, "active": correlations}

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        notes = {"black_marks": self.black_marks, "adoptions": self.adoptions, "terms": self.contest.terms.names}
        return {name: getattr(self.contest, name) for name in ARRAYS}, notes

    def restore(self, tensors: Tensors, notes: dict[str, Any]) -> None:
        if tuple(notes["terms"]) != self.contest.terms.names:
            raise ValueError("the game's terms have changed")
        for name in ARRAYS:
            getattr(self.contest, name)[:] = tensors[name]
        self.black_marks, self.adoptions = notes["black_marks"], notes["adoptions"]
