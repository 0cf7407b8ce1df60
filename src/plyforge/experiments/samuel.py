"""What the three experiments on Samuel's checkers share. They drive learners directly, to look inside as they learn."""

from __future__ import annotations

from typing import Any

from plyforge.arena.match import match
from plyforge.arena.result import MatchResult
from plyforge.evaluation import Model
from plyforge.experiments.intervals import Interval, score_of
from plyforge.experiments.lab import Lab
from plyforge.games import load_rules
from plyforge.learning.learner import Budget, Learner, Recipe, learner_class
from plyforge.players.player import player

GAME = "checkers"


def new_learner(lab: Lab, method: str, model: str, seed: int, **changes: Any) -> Learner:
    """It writes nothing, since its folder is never made."""
    rules = load_rules(GAME)
    kind = learner_class(method)
    sources = lab.sources if method == "book" else ()
    return kind(rules, Recipe(method, model, seed, sources, kind.defaults(rules, model) | changes), lab.folder / "none")


def from_books(lab: Lab, model: str, seed: int, games: int | None, **changes: Any) -> Model:
    learner = new_learner(lab, "book", model, seed, **changes)
    for _ in learner.learn(Budget(games, None)):
        pass
    return learner.model()


def duel(lab: Lab, a: Model | str, b: Model | str, depth: int, games: int, seed: int) -> dict[str, Any]:
    """A match of two evaluators under the same search, in a form that a step can keep."""
    first, second = (player("alphabeta", depth=depth, eval=each) for each in (a, b))
    return vars(match(GAME, first, second, games, seed=seed, workers=lab.workers))


def score(duels: list[dict[str, Any]]) -> Interval:
    return score_of(*map(MatchResult.from_dict, duels))
