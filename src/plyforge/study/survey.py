"""The work on one variant: try to solve it, learn it, value its first moves, and play it. Each stage is kept."""

from __future__ import annotations

import dataclasses
import json
import random
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from plyforge.analysis.solve import solve
from plyforge.arena.referee import Dice
from plyforge.evaluation import load_model
from plyforge.game.facts import random_game
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE
from plyforge.geometry.finding import geometry_of
from plyforge.jit.limits import Control, Progress
from plyforge.jit.random_numbers import derive_seed
from plyforge.learning.learner import Budget
from plyforge.learning.recipes import recipe_for
from plyforge.learning.standing import verdict_of
from plyforge.learning.train import StoppedError, learned
from plyforge.parallel import start_workers, worker_count
from plyforge.players.player import Player, player
from plyforge.search.agent import ALL_MOVES, Request
from plyforge.storage.folder import Journal
from plyforge.storage.labels import damaged
from plyforge.study.games import TOP, TOP_GAMES, StudyGame, StudyGames, round_of

# Shares of a variant's time. The games get what is left, and at least their share.
SOLVING = 0.06
LEARNING = 0.45
JUDGING = 0.03  # for the match against UCT; the two others together take as long
FIRST_MOVES = 0.03
PLAYING = 0.25

SOLVING_MEGABYTES = 1000
PLAYER_MEGABYTES = 32
WANTED_GAMES = 200  # between the strongest; the time for a move is set to allow so many
MOST_GAMES = 400
ALL_GAMES_COST = 2.5  # times that of those games
WITNESS_SHARE = 0.5  # of their time for a move
MOST_MOVE_SECONDS = 0.05
STEP = 4.0  # times the nodes, from one rung to the next
LEAST_STEP = 1.6  # where nodes are too dear for that
PROBE_SECONDS = 0.005
PROBED_MOVES = 12
FREQUENT_CHANCE = 0.1  # of the plies
RUN_FOLDER = "run"


@dataclasses.dataclass
class Survey:
    """What was found of one variant, before any statistics."""

    rules: Rules
    solution: dict[str, Any]
    training: dict[str, Any]
    ladder: dict[str, Any]
    first_moves: dict[str, Any]
    games: list[StudyGame]
    treats_seats_alike: bool = False  # whether the player does so by its construction


def first_decision(rules: Rules, seed: int) -> Position:
    """The start, or if chance begins, where one fall of the dice leads."""
    position = Position(rules)
    dice = Dice(derive_seed(seed, "first"))
    while position.turn == CHANCE and not position.over:
        position = dice.roll(position)
    return position


@dataclasses.dataclass
class Surveyor:
    rules: Rules
    folder: Path
    seconds: float
    seed: int
    workers: int | None
    cluster: Any
    progress: Progress
    control: Control

    def __post_init__(self) -> None:
        self.folder.mkdir(exist_ok=True)
        self.stages = Journal(self.folder / "stages.jsonl")
        self.done = {entry["stage"]: entry for entry in self.stages}
        self.spent = sum(entry["seconds"] for entry in self.done.values())
        self.began = time.perf_counter()

    def report(self, words: str) -> None:
        self.progress(min((self.spent + time.perf_counter() - self.began) / self.seconds, 1.0), words)
        if self.control.stopped:
            raise StoppedError(f"The study in {self.folder.parent} was stopped. Start it again to go on.")

    def stage(self, name: str, work: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        if name not in self.done:
            found = json.loads(json.dumps(work()))
            self.report(name)
            seconds = time.perf_counter() - self.began
            self.done[name] = {"stage": name, "seconds": round(seconds, 3), "found": found}
            self.stages.append(self.done[name])
            self.spent += seconds
            self.began = time.perf_counter()
        return dict(self.done[name]["found"])

    def survey(self) -> Survey:
        solution = self.stage("solving", self.try_to_solve)
        training = self.stage("learning", self.learn)
        strongest = player("best", eval=self.folder / RUN_FOLDER, hash=PLAYER_MEGABYTES, probcut=0)
        first_moves = self.stage("first moves", lambda: self.value_first_moves(strongest))
        ladder = self.stage("ladder", lambda: self.build_ladder(strongest, training))
        self.stage("playing", lambda: self.play(strongest, ladder))
        is_local = load_model(self.rules, self.folder / RUN_FOLDER).kind == "local"
        is_alike = training["search"] == "mcts" or (is_local and geometry_of(self.rules).exchange is not None)
        return Survey(self.rules, solution, training, ladder, first_moves, self.recorded_games(), is_alike)

    def try_to_solve(self) -> dict[str, Any]:
        """Nothing, unless there is a proof."""
        if self.rules.players > 2:
            return {}
        deadline = time.perf_counter() + SOLVING * self.seconds

        def attempt(start: Position, all_moves: bool) -> Any:
            minutes = max(deadline - time.perf_counter(), 0.01) / 60
            settings: dict[str, Any] = {"minutes": minutes, "megabytes": SOLVING_MEGABYTES, "all_moves": all_moves}
            return solve(start, **settings, progress=lambda _share, words: self.report(words))

        solution = attempt(Position(self.rules), all_moves=False)
        if not solution.exact:
            return {}
        found = {
            "result": solution.value * self.rules.worth_sign(solution.position.turn),
            "verdict": solution.verdict(),
        }
        if not self.rules.facts.has_chance and (moves := attempt(Position(self.rules), all_moves=True)).exact:
            found["values"] = moves.values
        return found

    def learn(self) -> dict[str, Any]:
        budget = Budget(None, LEARNING * self.seconds, worker_count(self.workers), self.cluster)
        folder = self.folder / RUN_FOLDER
        recipe = recipe_for(self.rules, folder, "selfplay", None, self.seed, (), {}, budget)

        def report(_share: float, words: str) -> None:
            self.progress(min((self.spent + budget.spent) / self.seconds, 1.0), f"learning, {words}")

        with learned(self.rules, folder, recipe, budget, self.control, report) as training:
            standing = training.judge(JUDGING * self.seconds)
            learner = training.learner
            # A run that was resumed has spent time that this process has not seen.
            self.began = min(self.began, time.perf_counter() - budget.spent)
            return {
                "games": learner.games,
                "seconds": round(budget.spent, 1),
                "plies": learner.typical_plies(),
                "search": standing.advice["search"],
                "verdict": verdict_of(standing.baseline),
                "against_uct": standing.against_uct(),
                "outlook": standing.outlook(),
            }

    def value_first_moves(self, strongest: Player) -> dict[str, Any]:
        start = first_decision(self.rules, self.seed)
        found = {"after": start.history, "values": {}}
        if not start.over and len(start.codes) > 1:
            self.report("valuing the first moves")
            with strongest.start(self.rules) as seat:
                seat.warm_up()
                analysis = seat.think(start, Request(time=FIRST_MOVES * self.seconds, lines=ALL_MOVES))
            values = ((line, line.value if self.rules.players == 1 else line.win_chance) for line in analysis.lines)
            found["values"] = {start.name_of(line.codes[0]): value for line, value in values if value is not None}
        return found

    def build_ladder(self, strongest: Player, training: dict[str, Any]) -> dict[str, Any]:
        """The rungs count nodes, so that the games do not depend on the clock. A few timed moves tell how many."""
        rules = self.rules
        games = (random_game(rules, random.Random(number)) for number in range(10))
        states = [state for game in games for state, moves in game if moves]
        choices = [Position(rules, state) for state in states if rules.turn_of(state) != CHANCE]
        choices = [position for position in choices if not position.over]
        probed = choices[:: 1 + len(choices) // PROBED_MOVES]
        decisions = max(training["plies"] * len(choices) / max(len(states), 1), 1)
        thinking = self.playing_seconds() * worker_count(self.workers)
        move_seconds = min(thinking / (ALL_GAMES_COST * WANTED_GAMES * decisions), MOST_MOVE_SECONDS)
        affordable = move_seconds * self.nodes_a_second(strongest, probed)
        fewest = 2 * rules.facts.typical_moves if training["search"] == "minimax" else 2
        novice = round(max(affordable / STEP ** (TOP - 1), fewest))
        step = min(max((affordable / novice) ** (1 / (TOP - 1)), LEAST_STEP), STEP)
        nodes = [0, *(round(novice * step**rung) for rung in range(TOP))]
        has_dice = len(choices) < (1 - FREQUENT_CHANCE) * len(states)
        playouts = max(round(WITNESS_SHARE * move_seconds * self.nodes_a_second(player("mcts"), probed)), 1)
        return {"nodes": nodes, "playouts": playouts, "plies": training["plies"], "has_dice": has_dice}

    def nodes_a_second(self, who: Player, positions: list[Position]) -> float:
        with who.start(self.rules) as seat:
            seat.warm_up()
            analyses = [seat.think(each, Request(time=PROBE_SECONDS, always_search=True)) for each in positions]
        return statistics.median([max(each.nodes, 1) / each.seconds for each in analyses] or [1])

    def playing_seconds(self) -> float:
        return max(self.seconds - self.spent, PLAYING * self.seconds)

    @property
    def journal(self) -> Journal:
        return Journal(self.folder / "games.jsonl")

    def recorded_games(self) -> list[StudyGame]:
        journal = self.journal
        try:
            return [StudyGame(**game) for entry in journal for game in entry["games"]]
        except (KeyError, TypeError) as error:
            raise damaged(journal.path, "journal", error) from None

    def play(self, strongest: Player, ladder: dict[str, Any]) -> dict[str, Any]:
        """Whole rounds, and at least one."""
        journal = self.journal
        rounds = list(journal)
        round_size = len(round_of(self.rules))
        self.began -= rounds[-1]["seconds"] if rounds else 0
        sent = strongest if self.cluster is None else strongest.portable(self.rules)
        job = StudyGames(self.rules, sent, seed=self.seed, **ladder)
        numbers = range(len(rounds) * round_size, MOST_GAMES // TOP_GAMES * round_size)
        with start_workers(job, self.workers, self.cluster) as pool:
            games = []
            for game in pool.ordered(numbers, ahead=8):
                self.report(f"playing game {game.number + 1:,}")
                games.append(vars(game))
                if len(games) == round_size:
                    seconds = time.perf_counter() - self.began
                    journal.append({"seconds": round(seconds, 3), "games": games})
                    games = []
                    if seconds >= self.playing_seconds():
                        break
        return {}
