"""A match that ends on time, so that measuring a run cannot outlast the run, however slow or long the game."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from plyforge.arena.match import MatchGames
from plyforge.arena.openings import openings_for
from plyforge.arena.result import MatchResult, Tally
from plyforge.core.position import Position
from plyforge.core.rules import Rules
from plyforge.parallel import ThreadWorkers, worker_count
from plyforge.players.player import Player


def games_within(rules: Rules, games: int, plies: int) -> int:
    """A match's length, in whole pairs. It goes by the game and not by the clock, so a busy machine changes nothing."""
    return min(games, 2 * max(round(plies / rules.facts.typical_plies / 2), 2))


@dataclass
class TimedMatch:
    """Its games are the first ones of `match` with the same seed. Only whole pairs count."""

    rules: Rules
    players: tuple[Player, Player]
    games: int
    seconds: float
    seed: int = 0
    workers: int | None = None
    sure_games: int = 0  # so many are played however long they take
    spent: float = 0.0  # the seconds that it took, without compiling

    def play(self, report: Callable[[str], None] = lambda _standing: None) -> MatchResult | None:
        """Return None if no pair was finished in time."""
        tasks = self._tasks_once_compiled()
        began = time.perf_counter()
        deadline = began + self.seconds

        def counts(number: int) -> bool:
            return number < self.sure_games or time.perf_counter() < deadline

        tally = Tally((str(self.players[0]), str(self.players[1])), self.rules.facts.max_result)
        pair = []
        with ThreadWorkers(MatchGames(self.rules, self.players, self.seed), worker_count(self.workers)) as pool:
            if not self.sure_games:
                pool.hurry_after(deadline - time.perf_counter())
            for game in pool.ordered(itertools.takewhile(lambda task: counts(task[0]), tasks)):
                if not counts(game.number):
                    break
                if game.number + 1 == self.sure_games:
                    pool.hurry_after(deadline - time.perf_counter())
                pair.append(game)
                if len(pair) == 2:
                    tally.add(pair.pop(0))
                    tally.add(pair.pop(0))
                report(tally.standing)
        self.spent = time.perf_counter() - began
        return tally.result() if tally.points else None

    def _tasks_once_compiled(self) -> Iterator[tuple[int, Position]]:
        for each in self.players:
            with each.start(self.rules) as seat:
                seat.warm_up()
        openings = openings_for(self.rules, None, self.seed)
        first = next(openings)  # a search judges it
        twice = (opening for opening in itertools.chain([first], openings) for _ in range(2))
        return itertools.islice(enumerate(twice), self.games)
