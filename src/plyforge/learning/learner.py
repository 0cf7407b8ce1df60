"""What a method of learning must offer to `train`, which does the rest: folder, checkpoints, curve and proof."""

from __future__ import annotations

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Collection, Generator, Mapping
from pathlib import Path
from typing import Any, ClassVar

from plyforge.evaluation.model import Model, Tensors
from plyforge.game.rules import Rules
from plyforge.players.player import Player, player
from plyforge.resolver import Registry
from plyforge.storage.files import digest_of_file

# A method's name, and its module and class in this package.
_HOMES = {
    "selfplay": "selfplay.method:SelfPlay",
    "samuel": "samuel:Samuel",
    "rote": "rote:Rote",
    "book": "imitation.method:BookMoves",
    "td": "temporal.methods:TD",
    "tdleaf": "temporal.methods:TDLeaf",
    "treestrap": "temporal.methods:TreeStrap",
    "td-gammon": "temporal.td_gammon:TDGammon",
    "fit": "results:FitToResults",
}
AUTOMATIC = "auto"  # stands for the model that wins a contest
QUICK_SIMULATIONS = 100


@dataclasses.dataclass(frozen=True)
class Recipe:
    """Everything that decides what is learned, but for the budget."""

    method: str
    model: str
    seed: int
    sources: tuple[Path, ...]  # files of games
    settings: Mapping[str, Any]  # the method's `defaults`, with the user's changes
    chosen: tuple[str, ...] = ()  # the settings, and "model", in which the user departed from the defaults

    def described(self) -> dict[str, Any]:
        """The recipe as the run's files store it."""
        about = {"method": self.method, "model": self.model, "seed": self.seed}
        return about | {"from": [digest_of_file(path) for path in self.sources], **self.settings}


@dataclasses.dataclass
class Budget:
    """How much to learn in all, and with what. At most one of `games` and `seconds` is set."""

    games: int | None
    seconds: float | None
    workers: int | None = None
    cluster: Any = None
    spent: float = 0.0  # seconds, which `train` keeps up to date

    @property
    def local_workers(self) -> int | None:
        """The threads for the matches that measure the run, which a cluster does not play."""
        return None if self.cluster else self.workers

    @property
    def seconds_left(self) -> float | None:
        return None if self.seconds is None else max(self.seconds - self.spent, 0.0)

    def at_most(self, wanted: int, games: int) -> int:
        """How many of the `wanted` games may still be played after `games`."""
        return min(wanted, self.games - games) if self.games else wanted

    def share(self, games: int) -> float:
        """How far the run has come, from 0 to 1. Without a limit it is always 0."""
        if self.games:
            return min(games / self.games, 1.0)
        if self.seconds:
            return min(self.spent / self.seconds, 1.0)
        return 0.0


class Learner(ABC):
    """With a budget of games and one worker, the model must depend on the recipe alone, however often it resumes."""

    models: ClassVar[tuple[str, ...]]  # what it can learn
    takes_records: ClassVar[bool] = False
    needs_records: ClassVar[bool] = False
    default_minutes: ClassVar[float | None] = 2.0  # None for a method that comes to an end by itself
    former_settings: ClassVar[Mapping[str, Any]] = {}  # how runs went that were begun before these settings existed
    files: ClassVar[tuple[str, ...]] = ()  # what else it keeps in the run's folder

    @classmethod
    def models_for(cls, rules: Rules) -> tuple[str, ...]:
        """Those that it can learn for this game. Most methods need two players."""
        return cls.models if rules.players == 2 else ()

    @classmethod
    def default_model(cls, rules: Rules) -> str:
        return cls.models[0]

    @classmethod
    def model_for(cls, rules: Rules, budget: Budget, changed: Collection[str]) -> str:
        """The model for a new run that names none, given its budget and the settings that the user has changed."""
        return cls.default_model(rules)

    @classmethod
    def for_recipe(cls, rules: Rules, recipe: Recipe, folder: Path) -> Learner:
        return cls(rules, recipe, folder)

    @classmethod
    def defaults(cls, rules: Rules, model: str) -> dict[str, Any]:
        """Every setting, with its value for this game: a bool, int, float or str."""
        return {}

    def __init__(self, rules: Rules, recipe: Recipe, folder: Path) -> None:
        """Refuse what cannot work, and compile. The folder may not exist yet, and must not be written."""
        self.rules = rules
        self.recipe = recipe
        self.folder = folder
        self.settings = recipe.settings
        self.games = 0

    @abstractmethod
    def learn(self, budget: Budget) -> Generator[None, None, None]:
        """Yield, at least every second, whenever `state` is whole. It is closed once the budget is spent."""

    @abstractmethod
    def model(self) -> Model:
        """What has been learned so far. Later learning must not change it."""

    @abstractmethod
    def state(self) -> tuple[Tensors, dict[str, Any]]:
        """All that `restore` needs besides `games`: arrays, and notes as JSON."""

    @abstractmethod
    def restore(self, tensors: Tensors, notes: dict[str, Any]) -> None: ...

    def metrics(self) -> dict[str, Any]:
        """Figures for the learning curve. One named `loss` is plotted."""
        return {}

    def player(self, trained: bool) -> Player:
        """A quick player that shows what has been learned. The untrained one is asked for before any learning."""
        return quick_player(self.rules, self.model())

    def typical_plies(self) -> float:
        """Of a game that the trained player plays."""
        return float(self.rules.facts.typical_plies)

    def note_untrained(self) -> None:
        self._untrained = self.player(trained=False)

    def untrained_player(self) -> Player:
        return self._untrained

    def choice(self) -> dict[str, Any]:
        """If the model was chosen by play: the winning `model`, its `score`, the `games`, and `against` which."""
        return {}


def quick_player(rules: Rules, model: Model | str) -> Player:
    if isinstance(model, Model) and model.has_policy:
        return player("puct", nodes=QUICK_SIMULATIONS, hash=8, eval=model)
    if rules.players != 2:
        return player("expectimax" if rules.players == 1 else "maxn", depth=1, eval=model)
    if rules.facts.has_chance:
        return player("star2", depth=1, eval=model)
    return player("alphabeta", nodes=1000, eval=model)


METHODS = Registry[Learner]("method", "plyforge.learning", _HOMES)
learner_class = METHODS.resolve
