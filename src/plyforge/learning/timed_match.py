"""A match that ends on time, so that measuring a run cannot outlast the run, however slow or long the game."""

from __future__ import annotations

import itertools
import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from plyforge.arena.match import MatchGames, tasks_of
from plyforge.arena.openings import openings_for
from plyforge.arena.result import MatchResult, Tally
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.parallel import ThreadWorkers, worker_count
from plyforge.players.player import Player

log = logging.getLogger("plyforge")


def games_within(rules: Rules, games: int, plies: int) -> int:
    """A match's length, in whole rounds. It goes by the game, and not by the clock that a busy machine would upset."""
    rounds = max(round(plies / rules.facts.typical_plies / rules.players), 2)
    return rules.players * min(rounds, max(games // rules.players, 1))


@dataclass
class TimedMatch:
    """Its games are the first ones of `match` with the same seed. Only whole rounds count, such as pairs."""

    rules: Rules
    players: tuple[Player, Player]
    games: int
    seconds: float
    seed: int = 0
    workers: int | None = None
    grace: float = 0.0  # if any, the first round has so many seconds more, and always counts
    spent: float = 0.0  # the seconds that it took, without compiling

    def play(self, report: Callable[[str], None] = lambda _standing: None) -> MatchResult | None:
        """Return None if no round counts."""
        tasks = self._tasks_once_compiled()
        began = time.perf_counter()

        def seconds_left() -> float:
            return began + self.seconds - time.perf_counter()

        def is_wanted(number: int) -> bool:
            return seconds_left() > 0 or (self.grace > 0 and number < self.rules.players)

        tally = Tally((str(self.players[0]), str(self.players[1])), seats=self.rules.players)
        waiting = []
        with ThreadWorkers(MatchGames(self.rules, self.players, self.seed), worker_count(self.workers)) as pool:
            pool.hurry_after(seconds_left() + self.grace)
            for game in pool.ordered(itertools.takewhile(lambda task: is_wanted(task[0]), tasks), ahead=2):
                if not is_wanted(game.number):
                    break
                if seconds_left() + self.grace <= 0:
                    log.warning("Game %d of the match was not finished in time, and counts as a draw.", game.number + 1)
                    game = game.as_draw()
                waiting.append(game)
                if len(waiting) == self.rules.players:
                    for each in waiting:
                        tally.add(each)
                    waiting.clear()
                    pool.hurry_after(seconds_left())
                report(tally.standing)
        self.spent = time.perf_counter() - began
        return tally.result() if tally.points else None

    def _tasks_once_compiled(self) -> Iterator[tuple[int, Position]]:
        for each in self.players:
            with each.start(self.rules) as seat:
                seat.warm_up()
        openings = openings_for(self.rules, None, self.seed)
        first = next(openings)  # a search judges it
        return itertools.islice(
            tasks_of(self.rules, itertools.chain([first], openings)), max(self.games, self.rules.players)
        )
