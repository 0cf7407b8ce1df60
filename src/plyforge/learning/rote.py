"""The method `rote`: fills a memory from the games on record, if there are any, or else from self-play."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Generator
from pathlib import Path
from typing import Any, ClassVar

from plyforge.analysis.agreement import GameLine
from plyforge.core.chance import derive_seed
from plyforge.core.errors import PlyforgeError
from plyforge.core.folder import RECIPE_FILE
from plyforge.core.game import CHANCE
from plyforge.core.rules import Rules, State
from plyforge.evaluation import Model, load_model
from plyforge.evaluation.model import Tensors
from plyforge.evaluation.remembered import Remembered, RoteTable, as_records, as_tensors
from plyforge.jit import Ints, Struct, Words, entry, program_of
from plyforge.learning.learner import Budget, Learner, Recipe
from plyforge.learning.recorded import recorded_games, require_moves
from plyforge.memory.rote import DEFAULT_CAPACITY, Scribe, is_sweep_due, survivors
from plyforge.memory.rote_file import MEMORY_FILE, RoteFile
from plyforge.memory.rote_player import counters
from plyforge.memory.rote_report import summary
from plyforge.players.player import Player, player
from plyforge.search.deepening import LINE_LENGTH, PATH_DEPENDENT
from plyforge.search.driver import Driver, plain_driver, usual_depth
from plyforge.search.scores import DECISIVE, result_of
from plyforge.settings import check_limits

LIMITS = {"depth": (1, 30), "capacity": (1, 10**8), "opening": (0, 1000), "exploration": (0, 1)}


class _Student(Struct):
    rules: Rules
    driver: Driver
    scribe: Scribe
    states: Words  # of a recorded game
    opening: int
    exploration: float
    least_win: float  # the value of a proven win, and what each unit of its result adds
    win_slope: float

    def __init__(self, model: Remembered, settings: Any) -> None:
        rules = model.rules
        super().__init__(rules=rules, driver=plain_driver(model, settings["depth"]), scribe=Scribe(model))
        self.opening, self.exploration, self.least_win = settings["opening"], settings["exploration"], 0.0
        if not rules.facts.linear:
            self.least_win = model.value_of_result(math.ulp(0))
            self.win_slope = (model.value_of_result(rules.facts.max_result) - self.least_win) / rules.facts.max_result

    def study(self, count: int) -> int:
        """Search the root's moves, keep what was found, and give the best."""
        driver, search = self.driver, self.driver.search
        driver.shuffle(count)
        if driver.think(count, 1) and not search.root[0].doubts & PATH_DEPENDENT:
            value, line = search.root[0].score, search.root_lines[search.root[0].line * LINE_LENGTH :]
            if abs(value) >= DECISIVE:
                value = math.copysign(self.least_win + self.win_slope * abs(result_of(value)), value)
            self.scribe.note(driver.root(), line[1:], line[0], value, driver.depth, False)
        return search.root[0].move

    @entry
    def play(self, start: State) -> None:
        driver, search = self.driver, self.driver.search
        opening = search.random.below(self.opening + 1)
        search.start_from(start)
        for ply in range(self.rules.max_plies):
            count = driver.legal()
            if count == 0 or search.limits.stopped:
                break
            move = driver.any_move(count)
            if driver.root().turn != CHANCE:
                best = self.study(count)
                move = move if ply < opening or search.random.uniform() < self.exploration else best
            search.play_at_root(move)

    @entry
    def review(self, codes: Ints, length: int) -> None:
        """From the last position to the first, so that each search finds the later ones' records."""
        rules, driver = self.rules, self.driver
        for ply in range(length):
            rules.make(rules.at(self.states, ply), codes[ply], rules.at(self.states, ply + 1))
        for ply in range(length, -1, -1):
            driver.search.start_from(rules.at(self.states, ply))
            count = driver.legal()
            if count and driver.root().turn != CHANCE and not driver.search.limits.stopped:
                self.study(count)


class Rote(Learner):
    """Each game builds on those before, so it uses one thread."""

    models: ClassVar[tuple[str, ...]] = ("memory", "material")  # over the usual evaluator, or over material alone
    takes_records: ClassVar[bool] = True
    files: ClassVar[tuple[str, ...]] = (MEMORY_FILE,)

    @classmethod
    def defaults(cls, rules: Rules, model: str) -> dict[str, Any]:
        source = "material" if model == "material" else load_model(rules).kind
        settings = {"eval": source, "depth": usual_depth(rules), "capacity": DEFAULT_CAPACITY}
        opening = 0 if rules.facts.has_chance else min(6, int(rules.facts.typical_plies / 4))
        return settings | {"opening": opening, "exploration": 0.03}

    def __init__(self, rules: Rules, recipe: Recipe, folder: Path) -> None:
        super().__init__(rules, recipe, folder)
        self.settings = recipe.settings
        check_limits(self.settings, LIMITS)
        if recipe.sources:
            require_moves(rules, recipe.sources)
        given = load_model(rules, self.settings["eval"])
        self.inner = given.inner if isinstance(given, Remembered) else given
        self.table = RoteTable(given.table.records() if isinstance(given, Remembered) else None)
        self.memory = Remembered(self.inner, self.table, refreshes=True)
        self.student, self.swept_at = _Student(self.memory, self.settings), 0
        self.counted = self.counts()
        program_of(_Student)

    def counts(self) -> dict[str, int]:
        return counters(self.memory, self.student.scribe)

    def take(self, game: GameLine | None) -> None:
        rules, student, table, capacity = self.rules, self.student, self.table, self.settings["capacity"]
        student.driver.search.new_game(derive_seed(self.recipe.seed, self.games))
        table.make_room(2 * (len(game.codes) + 1 if game else rules.max_plies))
        with student.driver.search.limits.running():
            if game:
                student.states = rules.new_states(len(game.codes) + 1)
                student.states[0] = memoryview(game.start).cast("Q")
                student.review(game.codes, len(game.codes))
            else:
                student.play(rules.record(rules.start))
        self.games += 1
        if is_sweep_due(table.count, capacity, table.clock - self.swept_at):
            records, self.swept_at = table.records(), table.clock
            table.replace(records[survivors(records, table.clock, capacity)])

    def learn(self, budget: Budget) -> Generator[None, None, None]:
        games = recorded_games(self.rules, self.recipe.sources) if self.recipe.sources else itertools.repeat(None)
        try:
            for game in itertools.islice(games, self.games, None):
                self.take(game)
                yield
        finally:
            if (self.folder / RECIPE_FILE).exists():  # it runs in a folder of its own
                self.export()

    def export(self) -> None:
        """What players have added to the file since is kept."""
        with contextlib.closing(RoteFile(self.folder / MEMORY_FILE, self.inner, self.settings["capacity"])) as file:
            file.write(self.table.records(), self.counts(), totals=True)

    def model(self) -> Model:
        return Remembered(self.inner, self.table.copy())

    def player(self, trained: bool) -> Player:
        kind = "star2" if self.rules.facts.has_chance else "alphabeta"
        return player(kind, depth=self.settings["depth"], eval=self.model() if trained else self.inner)

    def metrics(self) -> dict[str, Any]:
        """The hit rate and the effective depth are those since the last look."""
        before, self.counted = self.counted, self.counts()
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
        self.table.clock, self.swept_at, scribe = notes["clock"], notes["swept_at"], self.student.scribe
        scribe.moves, scribe.depth_sum = notes["moves"], notes["depth_sum"]
        scribe.reader.lookups, scribe.reader.hits = notes["lookups"], notes["hits"]
        self.counted = self.counts()
