"""The method `samuel`: Alpha, who learns after every move, plays Beta, who does not (Samuel, 1959).

The static value of Alpha's last position is held against the value that a search backs up from the present one.
Unlike Samuel we skip a position in which the mover must respond, since its static value means nothing.
"""

from __future__ import annotations

from collections.abc import Generator, Mapping
from pathlib import Path
from typing import Any, ClassVar

from plyforge.evaluation.model import Model, Tensors
from plyforge.evaluation.polynomial import Polynomial
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE
from plyforge.jit import Floats, program_of
from plyforge.jit.random_numbers import derive_seed
from plyforge.learning.episodes.actor import Actor
from plyforge.learning.generalisation import Generaliser
from plyforge.learning.learner import Budget, Learner, Recipe
from plyforge.learning.trainable import has_fixed_material
from plyforge.search.driver import Driver, plain_driver, usual_depth
from plyforge.search.ordering import NO_MOVE
from plyforge.settings import check_limits

BLACK_MARKS = 3  # losses after which Alpha is taken to be on the wrong track
ADJUDICATION_PLY = 140  # from here on, material decides the game
LIMITS = {
    "depth": (1, 30),
    "active": (1, 10**4),
    "span": (0, 60),
    "largest": (1e-9, 1e9),
    "threshold": (0, 1e9),
    "patience": (1, 10**9),
    "opening": (0, 1000),
}


class SamuelActor(Actor):
    """Plays both sides with one search, whose weights it changes before each move."""

    driver: Driver
    weights_in_play: Floats
    alpha: Generaliser
    beta: Floats
    opening: int  # random plies
    counts_material: bool
    side: int  # Alpha's

    # Of the episode in play.
    has_earlier: bool  # whether Alpha's last position can learn
    earlier_material: float
    outcome: float  # its sign is Alpha's result

    def __init__(self, rules: Rules, settings: Mapping[str, Any], seed: int) -> None:
        self.counts_material = has_fixed_material(rules)
        start = Polynomial.from_material(rules) if self.counts_material else Polynomial(rules)
        self.driver = plain_driver(start, settings["depth"])
        super().__init__(self.driver.rules, self.driver.search)
        self.weights_in_play = start.weights
        self.alpha = Generaliser(start, settings, seed)
        self.beta = start.weights.copy()
        self.opening = settings["opening"]

    def begin(self) -> None:
        self.has_earlier = False

    def choose(self, count: int) -> int:
        state = self.position()
        is_alpha = state.turn == self.side
        if self.counts_material and self.ply >= ADJUDICATION_PLY and is_alpha and not self.rules.must_respond(state):
            return NO_MOVE
        random_move = self.driver.any_move(count)
        if state.turn == CHANCE or self.ply < self.opening:
            return random_move
        for term in range(self.alpha.terms.count):
            self.weights_in_play[term] = self.alpha.weights[term] if is_alpha else self.beta[term]
        self.driver.shuffle(count)
        if self.driver.think(count, 1) and is_alpha:
            self.teach_alpha(self.driver.search.root.moves[0].score)
        return self.driver.search.root.moves[0].move

    def teach_alpha(self, backed_up: float) -> None:
        state = self.position()
        material = self.rules.material(state) if self.counts_material else 0.0
        if self.has_earlier:
            self.alpha.learn_from(backed_up, material != self.earlier_material)
        self.has_earlier = not self.rules.must_respond(state)
        self.earlier_material = material
        self.alpha.terms.write(state, self.alpha.earlier)

    def finish(self, result: float) -> None:
        self.outcome = result * (1 - 2 * self.side)

    def truncate(self) -> None:
        self.outcome = self.rules.material(self.position())


class Samuel(Learner):
    """What it has learned is Beta's polynomial. Each game builds on those before, so it uses one thread."""

    models: ClassVar[tuple[str, ...]] = ("polynomial",)
    default_minutes: ClassVar[float | None] = 0.5

    @classmethod
    def defaults(cls, rules: Rules, model: str) -> dict[str, Any]:
        return {
            "depth": usual_depth(rules),
            "opening": 0 if rules.facts.has_chance else min(4, int(rules.facts.typical_plies / 4)),
            "active": 16,
            "span": 18,
            "largest": 0.125,
            "threshold": 0.05,
            "patience": 32,
        }

    def __init__(self, rules: Rules, recipe: Recipe, folder: Path) -> None:
        super().__init__(rules, recipe, folder)
        check_limits(self.settings, LIMITS)
        self.actor = SamuelActor(rules, self.settings, recipe.seed)
        self.alpha = self.actor.alpha
        self.beta = self.actor.beta
        self.black_marks = 0
        self.adoptions = 0  # how often Beta has taken Alpha's weights
        program_of(SamuelActor)
        program_of(Generaliser)

    def judge(self, outcome: float) -> None:
        if outcome > 0:
            self.beta[:] = self.alpha.weights
            self.adoptions += 1
            self.black_marks = 0
        elif outcome < 0:
            self.black_marks += 1
        if self.black_marks == BLACK_MARKS:
            self.black_marks = 0
            self.alpha.correlations[self.alpha.strongest_first()[0]] = 0
            self.alpha.reweigh()

    def learn(self, budget: Budget) -> Generator[None, None, None]:
        while True:
            self.actor.side = self.games % 2
            self.actor.driver.search.new_game(derive_seed(self.recipe.seed, self.games))
            if self.actor.play(1, budget.seconds_left):
                self.judge(self.actor.outcome)
                self.games += 1
            yield

    def model(self) -> Model:
        return Polynomial(self.rules, self.beta)

    def metrics(self) -> dict[str, Any]:
        names = self.alpha.terms.names
        active = {names[term]: round(float(self.alpha.correlations[term]), 3) for term in self.alpha.strongest_first()}
        return {"adoptions": self.adoptions, "active": active}

    def _arrays(self) -> Tensors:
        return {
            "alpha": self.alpha.weights,
            "beta": self.beta,
            "correlations": self.alpha.correlations,
            "uses": self.alpha.uses,
            "tallies": self.alpha.tallies,
            "order": self.alpha.order,
        }

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        notes = {"black_marks": self.black_marks, "adoptions": self.adoptions, "terms": self.alpha.terms.names}
        return self._arrays(), notes

    def restore(self, tensors: Tensors, notes: dict[str, Any]) -> None:
        if tuple(notes["terms"]) != self.alpha.terms.names:
            raise ValueError("the game's terms have changed")
        for name, array in self._arrays().items():
            array[:] = tensors[name]
        self.black_marks = notes["black_marks"]
        self.adoptions = notes["adoptions"]
