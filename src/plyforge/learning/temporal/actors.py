"""The actors of TD(lambda), TDLeaf(lambda) and TreeStrap. They play alike, and differ in which positions learn."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

from plyforge.evaluation import Model
from plyforge.game import hooks
from plyforge.game.turns import CHANCE
from plyforge.jit import inline
from plyforge.learning.episodes.actor import LONGEST_GAME
from plyforge.learning.episodes.examples import NOT_KEPT, Examples
from plyforge.learning.episodes.replay_actor import ReplayActor, Task
from plyforge.learning.temporal.search import FixedDepthSearch
from plyforge.search.targets import TargetScale


class TemporalActor(ReplayActor):
    search: FixedDepthSearch
    score: float  # of the last search, for player 0
    after_dice: bool

    search_class: ClassVar[Any] = FixedDepthSearch

    def __init__(self, model: Model, settings: Mapping[str, Any]) -> None:
        self.search = self.search_class(model, settings.get("depth", 1), settings.get("quiescence", True))
        super().__init__(model.rules, settings, self.search, looks_ahead=False)
        if self.rules.facts.cycles and not self.rules.facts.has_chance:
            self.longest = LONGEST_GAME

    def prepare(self, task: Task) -> None:
        self.search.use(task.model, task.seed)

    def learn_from_chance(self) -> None:
        """The position in play is a chance node."""

    def learn_from_search(self) -> None:
        """The position in play has just been searched."""

    def add_step(self, ply: int, value: float, learns: bool) -> None:
        """Add a value to the trajectory. The position at `ply` may learn from the changes that follow."""
        example = self.examples.keep(self.path.state(ply)) if learns else NOT_KEPT
        self.trajectory.add(example, value, self.trace)
        if learns and self.scale.linear:  # a leaf that was drawn by chance has not the root's value
            self.trajectory.last().offset = self.static_value(ply) - value

    def static_value(self, ply: int) -> float:
        return self.scale.of_score(self.search.static_score(ply))

    def best_move(self) -> int:
        self.score = self.search.score_from(0, self.search.depth)
        move = self.search.best_move(0)
        if not self.limits.stopped:
            self.learn_from_search()
        return move

    def begin(self) -> None:
        super().begin()
        self.score = 0.0
        self.after_dice = False

    def choose(self, count: int) -> int:
        move = self.random_move(count)
        is_chance = self.position().turn == CHANCE
        # Nothing is learned across a random move, so the trajectory is labelled before one.
        if is_chance:
            self.learn_from_chance()
            move = self.search.draw_outcome(0)
        elif self.ply >= self.opening:
            best = self.best_move()
            if move != best and self.happens(self.exploration):
                self.truncate()
            else:
                move = best
        elif self.trajectory.length:
            self.trajectory.label(self.trajectory.last().value)
        self.after_dice = is_chance
        return move

    def truncate(self) -> None:
        self.trajectory.label(self.scale.of_score(self.score))


class PositionActor(TemporalActor):
    """TD(lambda) (Sutton, 1988): the trajectory holds the static values of the quiet positions that are played."""

    blind_to_dice: bool  # a position looks the same before and after them

    def __init__(self, model: Model, settings: Mapping[str, Any]) -> None:
        super().__init__(model, settings)
        self.blind_to_dice = self.rules.has(hooks.NEXT_MOVER)

    def learn_from_chance(self) -> None:
        if self.search.evaluator.at_chance:
            self.add_step(0, self.static_value(0), True)

    def learn_from_search(self) -> None:
        if not (self.after_dice and self.blind_to_dice) and self.search.is_quiet(0, 0):
            self.add_step(0, self.static_value(0), True)


class LeafActor(TemporalActor):
    """TDLeaf(lambda) (Baxter, Tridgell and Weaver, 1998): the trajectory holds searched values, whose leaves learn."""

    def learn_from_search(self) -> None:
        leaf = self.search.follow_principal_variation()
        self.add_step(leaf, self.scale.of_score(self.score), not self.search.is_over(leaf))


class BootstrappingSearch(FixedDepthSearch):
    """A quiet decision learns from its own search, if its static value breaks the bound that the search found.

    A proven result counts as that result, since in many games nothing else tells a blank evaluator what winning is.
    """

    examples: Examples
    scale: TargetScale
    root_only: bool  # RootStrap

    @inline
    def searched(self, ply: int, side: int, value: float, alpha: float, beta: float, top: int) -> None:
        if (ply == 0 or not self.root_only) and self.is_quiet(ply, top):
            static = self.estimate(ply, side)
            if (static < value and value > alpha) or (static > value and value < beta):
                example = self.examples.keep(self.state(ply))
                self.examples.label(example, self.scale.of_score(value) * (1 - 2 * side))


class TreeActor(TemporalActor):
    """TreeStrap (Veness, Silver, Uther and Blair, 2009): the search makes the examples, and there is no trajectory."""

    search: BootstrappingSearch

    search_class: ClassVar[Any] = BootstrappingSearch

    def __init__(self, model: Model, settings: Mapping[str, Any]) -> None:
        super().__init__(model, settings)
        self.search.examples = self.examples
        self.search.scale = self.scale
        self.search.root_only = settings["root_only"]
