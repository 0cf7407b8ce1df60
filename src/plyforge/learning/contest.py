"""The model `auto`: no one recipe wins everywhere, so the candidates learn for a short while, and then play a match.

The candidates learn one after the other, and the winner goes on from where it stopped. The local network is the slower
to start, and goes on gaining for longer, so the flat one must win clearly. With chance it is the other way round: there
the flat one plays ten times as many games, which is what it takes to average out the dice.
"""

from __future__ import annotations

import contextlib
import dataclasses
import math
from collections.abc import Generator, Mapping
from pathlib import Path
from typing import Any

from plyforge.evaluation.model import Model, Tensors
from plyforge.game.rules import Rules
from plyforge.geometry.finding import geometry_of
from plyforge.jit.random_numbers import derive_seed
from plyforge.learning.learner import AUTOMATIC, Budget, Learner, Recipe
from plyforge.learning.timed_match import TimedMatch, games_within
from plyforge.players.player import Player, player

CANDIDATES = ("local", "network")
LARGE_BOARD = 48  # cells; from here on the local network is the better in a short run too

# A smaller budget has no room for trials.
LEAST_SECONDS = 20.0
LEAST_GAMES = 5000

# A trial takes this share of the least budget, and grows with the budget's square root: 8 s of two minutes.
TRIAL_SHARE = 1 / 6

# The match. With a budget of games it must not depend on the clock, so it counts nodes that take about equally long.
MOST_GAMES = 100
MOST_PLIES = 4000
MATCH_SHARE = 0.7  # of a trial's time
NO_HURRY = 86_400.0  # seconds
MOVE_SECONDS = 0.002
MOVE_NODES = {"local": 300, "network": 2000}
UPSET = 0.55  # the score that the challenger needs


def favourite(rules: Rules) -> str:
    """The model for a run without trials."""
    return "local" if geometry_of(rules).cell_count >= LARGE_BOARD else "network"


def has_room_for_contest(budget: Budget) -> bool:
    return budget.games >= LEAST_GAMES if budget.games else (budget.seconds or 0) >= LEAST_SECONDS


def _own(named: Mapping[str, Any], model: str) -> dict[str, Any]:
    """The entries that are named `model.something`."""
    return {key.partition(".")[2]: value for key, value in named.items() if key.startswith(f"{model}.")}


def prefixed(model: str, named: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{model}.{key}": value for key, value in named.items()}


class Contest(Learner):
    models = (AUTOMATIC,)

    def __init__(self, rules: Rules, recipe: Recipe, folder: Path, method: type[Learner]) -> None:
        super().__init__(rules, recipe, folder)
        self.learners = {}  # those that are still in the running
        for model in CANDIDATES:
            own = dataclasses.replace(recipe, model=model, settings=_own(recipe.settings, model))
            self.learners[model] = method(rules, own, folder)
            self.learners[model].note_untrained()
        self.trials_done = 0
        self.trial_began = 0.0  # in the budget's seconds
        self.outcome: dict[str, Any] = {}

    @property
    def leader(self) -> Learner:
        return next(iter(self.learners.values()))

    def model(self) -> Model:
        return self.leader.model()

    def player(self, trained: bool) -> Player:
        return self.leader.player(trained)

    def note_untrained(self) -> None:
        """Each candidate has done so."""

    def untrained_player(self) -> Player:
        return self.leader.untrained_player()

    def metrics(self) -> dict[str, Any]:
        return self.leader.metrics() | {"model": self.leader.recipe.model}

    def choice(self) -> dict[str, Any]:
        return self.outcome

    def steps_of(self, learner: Learner, budget: Budget) -> Generator[None, None, None]:
        """A candidate counts its own games alone."""
        others = self.games - learner.games
        own = dataclasses.replace(budget, games=budget.games - others) if budget.games else budget
        with contextlib.closing(learner.learn(own)) as steps:
            for _ in steps:
                self.games = others + learner.games
                yield

    def trial(self, learner: Learner, budget: Budget) -> Generator[None, None, None]:
        with contextlib.closing(self.steps_of(learner, budget)) as steps:
            while not self.has_had_trial(learner, budget):
                yield next(steps)
        self.trials_done += 1
        self.trial_began = budget.spent

    def has_had_trial(self, learner: Learner, budget: Budget) -> bool:
        if budget.games:
            return learner.games >= TRIAL_SHARE * math.sqrt(LEAST_GAMES * budget.games)
        return budget.spent - self.trial_began >= self.trial_seconds(budget)

    def trial_seconds(self, budget: Budget) -> float:
        return TRIAL_SHARE * math.sqrt(LEAST_SECONDS * (budget.seconds or 0))

    def contestant(self, name: str, budget: Budget) -> Player:
        limit = {"nodes": MOVE_NODES[name]} if budget.games else {"time": MOVE_SECONDS}
        return player("best", eval=self.learners[name].model(), probcut=0, hash=8, **limit)

    def play_off(self, budget: Budget) -> None:
        first, challenger = CANDIDATES[::-1] if self.rules.facts.has_chance else CANDIDATES
        seconds = MATCH_SHARE * self.trial_seconds(budget) or NO_HURRY
        players = self.contestant(challenger, budget), self.contestant(first, budget)
        games = games_within(self.rules, MOST_GAMES, MOST_PLIES) if budget.games else MOST_GAMES
        seed = derive_seed("contest", self.recipe.seed)
        result = TimedMatch(self.rules, players, games, seconds, seed, budget.local_workers).play()
        winner, loser = (challenger, first) if result and result.score >= UPSET else (first, challenger)
        self.outcome = {"model": winner}
        if result:
            score = result.score if winner == challenger else 1 - result.score
            self.outcome |= {"against": loser, "games": result.games, "score": score}

    def learn(self, budget: Budget) -> Generator[None, None, None]:
        if not self.outcome:
            if has_room_for_contest(budget):
                for learner in list(self.learners.values())[self.trials_done :]:
                    yield from self.trial(learner, budget)
                self.play_off(budget)
            else:
                self.outcome = {"model": favourite(self.rules)}
            self.learners = {self.outcome["model"]: self.learners[self.outcome["model"]]}
        yield from self.steps_of(self.leader, budget)

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        tensors: Tensors = {}
        candidates = {}
        for name, learner in self.learners.items():
            own_tensors, own_notes = learner.state()
            tensors |= prefixed(name, own_tensors)
            candidates[name] = {"games": learner.games, "notes": own_notes}
        progress = {"trials_done": self.trials_done, "trial_began": self.trial_began, "outcome": self.outcome}
        return tensors, {"candidates": candidates, **progress}

    def restore(self, tensors: Tensors, notes: dict[str, Any]) -> None:
        self.learners = {name: self.learners[name] for name in notes["candidates"]}
        for name, learner in self.learners.items():
            learner.games = notes["candidates"][name]["games"]
            learner.restore(_own(tensors, name), notes["candidates"][name]["notes"])
        self.trials_done = notes["trials_done"]
        self.trial_began = notes["trial_began"]
        self.outcome = notes["outcome"]
