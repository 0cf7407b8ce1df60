"""The method `rote`: fills a memory from the games on record, if there are any, or else from self-play."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Generator, Mapping
from pathlib import Path
from typing import Any, ClassVar

from plyforge.analysis.agreement import GameLine
from plyforge.errors import PlyforgeError
from plyforge.evaluation import Model, load_model
from plyforge.evaluation.model import Tensors
from plyforge.evaluation.remembered import Remembered, RoteTable, as_records, as_tensors
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE
from plyforge.jit import Ints, Words, entry, program_of
from plyforge.jit.random_numbers import derive_seed
from plyforge.learning.episodes.actor import Actor
from plyforge.learning.learner import Budget, Learner, Recipe
from plyforge.learning.recorded import recorded_games, require_moves
from plyforge.memory.rote import DEFAULT_CAPACITY, RoteWriter, is_sweep_due, survivors
from plyforge.memory.rote_file import MEMORY_FILE, RoteFile
from plyforge.memory.rote_player import counters
from plyforge.memory.rote_report import summary
from plyforge.players.player import Player, player
from plyforge.search.driver import Driver, plain_driver, usual_depth
from plyforge.search.proofs import PATH_DEPENDENT
from plyforge.search.scores import DECISIVE, result_of
from plyforge.settings import check_limits
from plyforge.storage.folder import RECIPE_FILE

LIMITS = {"depth": (1, 30), "capacity": (1, 10**8), "opening": (0, 1000), "exploration": (0, 1)}


class RoteActor(Actor):
    """Keeps the value of every position that it searches, in its own games or in recorded ones."""

    driver: Driver
    writer: RoteWriter
    longest_opening: int
    opening: int  # the random plies that open the episode in play
    exploration: float
    least_win: float  # the value of a proven win
    win_slope: float  # what each unit of the win's result adds to that

    def __init__(self, model: Remembered, settings: Mapping[str, Any]) -> None:
        self.driver = plain_driver(model, settings["depth"])
        super().__init__(self.driver.rules, self.driver.search)
        self.longest = self.rules.max_plies
        self.writer = RoteWriter(model)
        self.longest_opening = settings["opening"]
        self.exploration = settings["exploration"]
        facts = self.rules.facts
        if not facts.linear:
            self.least_win = model.value_of_result(math.ulp(0))
            self.win_slope = (model.value_of_result(facts.max_result) - self.least_win) / facts.max_result

    def memorise(self, count: int) -> int:
        """Search the `count` moves of the position in play, keep what was found, and return the best."""
        driver = self.driver
        search = driver.search
        driver.shuffle(count)
        if driver.think(count, 1) and not search.root.moves[0].flags & PATH_DEPENDENT:
            value = search.root.moves[0].score
            line = search.root.line(0)
            if abs(value) >= DECISIVE:
                value = math.copysign(self.least_win + self.win_slope * abs(result_of(value)), value)
            self.writer.note(self.position(), line[1:], line[0], value, driver.depth, False)
        return search.root.moves[0].move

    def begin(self) -> None:
        self.opening = self.random.below(self.longest_opening + 1)

    def choose(self, count: int) -> int:
        random_move = self.driver.any_move(count)
        if self.position().turn == CHANCE:
            return random_move
        best = self.memorise(count)
        return random_move if self.ply < self.opening or self.happens(self.exploration) else best

    def review(self, game: GameLine, seconds: float | None) -> bool:
        """Search the positions of a recorded game, and say whether there was time for all."""
        states = self.rules.new_states(len(game.codes) + 1)
        states[0] = memoryview(game.start).cast("Q")
        with self.limits.running(seconds=seconds):
            self.review_backwards(states, game.codes, len(game.codes))
        return not self.limits.stopped

    @entry
    def review_backwards(self, states: Words, codes: Ints, length: int) -> None:
        """The last position comes first, so that each search finds the records of the later ones."""
        rules = self.rules
        for ply in range(length):
            rules.make(rules.at(states, ply), codes[ply], rules.at(states, ply + 1))
        for ply in range(length, -1, -1):
            self.path.start_from(rules.at(states, ply))
            count = self.driver.legal()
            if count and self.position().turn != CHANCE and not self.limits.stopped:
                self.memorise(count)


class Rote(Learner):
    """Each game builds on those before, so it uses one thread."""

    models: ClassVar[tuple[str, ...]] = ("memory", "material")  # over the usual evaluator, or over material alone
    takes_records: ClassVar[bool] = True
    files: ClassVar[tuple[str, ...]] = (MEMORY_FILE,)

    @classmethod
    def defaults(cls, rules: Rules, model: str) -> dict[str, Any]:
        return {
            "eval": "material" if model == "material" else load_model(rules).kind,
            "depth": usual_depth(rules),
            "capacity": DEFAULT_CAPACITY,
            "opening": 0 if rules.facts.has_chance else min(6, int(rules.facts.typical_plies / 4)),
            "exploration": 0.03,
        }

    def __init__(self, rules: Rules, recipe: Recipe, folder: Path) -> None:
        super().__init__(rules, recipe, folder)
        check_limits(self.settings, LIMITS)
        if recipe.sources:
            require_moves(rules, recipe.sources)
        given = load_model(rules, self.settings["eval"])
        self.inner = given.inner if isinstance(given, Remembered) else given
        self.table = RoteTable(given.table.records() if isinstance(given, Remembered) else None)
        self.memory = Remembered(self.inner, self.table, refreshes=True)
        self.actor = RoteActor(self.memory, self.settings)
        self.swept_at = 0  # by the table's clock
        self.counted = self.counts()  # at the last look at the metrics
        program_of(RoteActor)

    def counts(self) -> dict[str, int]:
        return counters(self.memory, self.actor.writer)

    def learn_from(self, game: GameLine | None, seconds: float | None) -> bool:
        """Review a recorded game, or else play one, and say whether there was time to finish it."""
        self.actor.driver.search.new_game(derive_seed(self.recipe.seed, self.games))
        self.table.make_room(2 * (len(game.codes) + 1 if game else self.rules.max_plies))
        finished = self.actor.review(game, seconds) if game else self.actor.play(1, seconds) == 1
        self.games += finished
        self.forget()
        return finished

    def forget(self) -> None:
        table = self.table
        capacity = self.settings["capacity"]
        if is_sweep_due(table.count, capacity, table.clock - self.swept_at):
            self.swept_at = table.clock
            records = table.records()
            table.replace(records[survivors(records, table.clock, capacity)])

    def learn(self, budget: Budget) -> Generator[None, None, None]:
        games = recorded_games(self.rules, self.recipe.sources) if self.recipe.sources else itertools.repeat(None)
        try:
            for game in itertools.islice(games, self.games, None):
                while not self.learn_from(game, budget.seconds_left):
                    yield
                yield
        finally:
            if (self.folder / RECIPE_FILE).exists():  # an experiment's learner has no folder
                self.export()

    def export(self) -> None:
        """Write the records to the run's memory file, and keep what players have added to it."""
        with contextlib.closing(RoteFile(self.folder / MEMORY_FILE, self.inner, self.settings["capacity"])) as file:
            file.write(self.table.records(), self.counts(), totals=True)

    def model(self) -> Model:
        return Remembered(self.inner, self.table.copy())

    def player(self, trained: bool) -> Player:
        kind = "star2" if self.rules.facts.has_chance else "alphabeta"
        return player(kind, depth=self.settings["depth"], eval=self.model() if trained else self.inner)

    def metrics(self) -> dict[str, Any]:
        """The hit rate and the effective depth are those since the last look."""
        before = self.counted
        self.counted = self.counts()
        depths = self.table.slots.array["depth"]
        return summary(depths[depths > 0], {name: count - before[name] for name, count in self.counted.items()})

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        notes = {"clock": self.table.clock, "swept_at": self.swept_at, "evaluator": self.inner.fingerprint}
        return as_tensors(self.table.records()), notes | self.counts()

    def restore(self, tensors: Tensors, notes: dict[str, Any]) -> None:
        if notes["evaluator"] != self.inner.fingerprint:
            raise PlyforgeError(
                f"The evaluator {self.settings['eval']} has changed since {self.folder} was begun, so the records "
                "there are stale. Choose a new folder."
            )
        self.table.replace(as_records(tensors))
        self.table.clock = notes["clock"]
        self.swept_at = notes["swept_at"]
        writer = self.actor.writer
        writer.moves = notes["moves"]
        writer.depth_sum = notes["depth_sum"]
        writer.reader.lookups = notes["lookups"]
        writer.reader.hits = notes["hits"]
        self.counted = self.counts()
