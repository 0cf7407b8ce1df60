"""Where a finished run stands: which search suits its model, how it does against UCT, and whether it still gains."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from plyforge.arena.result import MatchResult
from plyforge.evaluation.model import Model
from plyforge.game.position import Position
from plyforge.game.turns import CHANCE
from plyforge.jit.random_numbers import derive_seed
from plyforge.learning.learner import Budget, quick_player
from plyforge.learning.timed_match import TimedMatch
from plyforge.parallel import worker_count
from plyforge.players.best import usual_search
from plyforge.players.player import Player, player
from plyforge.search import probcut
from plyforge.search.agent import Request
from plyforge.search.alphabeta import AlphaBeta
from plyforge.search.mcts import MonteCarlo

# The match against UCT takes a share of the time of learning, within these limits, but never longer than that time.
SHARE = 1 / 8
USUAL_SECONDS = 10.0
MOST_SECONDS = 120.0
LEAST_SECONDS = 0.2
SIDE_SHARE = 0.4  # of that match's time, for each of the other two
GRACE_SECONDS = 20.0
MOST_GAMES = 200

# The time for a move is cut to fit so many games, and raised to give UCT so many playouts.
MOVE_SECONDS = 0.01
LEAST_MOVE_SECONDS = 0.001
MOST_MOVE_SECONDS = 0.1
WANTED_GAMES = 20
LEAST_GAMES = 6
LEAST_PLAYOUTS = 10

SHORT_RUN_SECONDS = 5.0  # a shorter run plays only the match against UCT
CHANGE_OF_SEARCH = 0.05  # how far above par the other search must score against the usual one
SMALL_GAIN = 0.1  # above par
PROBE_SECONDS = 0.02
PROBCUT_SECONDS = 3.0  # where measuring its margins would take longer, `best` does without


def verdict_of(match: MatchResult) -> str:
    return "stronger" if match.score_low > match.par else "weaker" if match.score_high < match.par else "unclear"


def _scored(match: MatchResult) -> str:
    found = f"{match.score_low:.0%} to {match.score_high:.0%} in {match.games} games"
    if match.seats == 1:
        found += ", with a mean result of {:,.6g} against {:,.6g}".format(*match.results)
    if match.seats > 2:
        found += f", where an equal player takes {match.par:.0%} of first places"
    return f"{match.score:.0%} ({found})"


@dataclass(frozen=True)
class Standing:
    advice: dict[str, Any]  # for `best`
    move_seconds: float
    baseline: MatchResult  # `best` with the model, against `mcts` at equal time
    rejected: MatchResult | None = None  # that match as the model's own search played it, if it lost
    progress: MatchResult | None = None  # against the model as it was halfway

    def as_json(self) -> dict[str, Any]:
        return {name: vars(part) if isinstance(part, MatchResult) else part for name, part in vars(self).items()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Standing:
        names = ("baseline", "rejected", "progress")
        matches = {name: MatchResult.from_dict(stored[name]) for name in names if stored[name]}
        return cls(stored["advice"], stored["move_seconds"], **matches)

    def against_uct(self) -> str:
        conditions = f"Against plain UCT at equal time, {1000 * self.move_seconds:.0f} ms a move,"
        if self.rejected:
            return (
                f"{conditions} the model scores only {_scored(self.rejected)}, so with this run `best` plays by UCT "
                "and leaves the model unused."
            )
        verdicts = {
            "stronger": "it is stronger",
            "weaker": "it is weaker",
            "unclear": "it is not clear which is stronger",
        }
        return f"{conditions} it scores {_scored(self.baseline)}: {verdicts[verdict_of(self.baseline)]}."

    def outlook(self) -> str:
        if not self.progress:
            return "More training is likely to help, but this run was too short to measure that."
        found = f"it scores {_scored(self.progress)} against itself as it was halfway"
        if verdict_of(self.progress) == "stronger":
            return f"More training is likely to help: {found}."
        if self.progress.score_high < self.progress.par + SMALL_GAIN:
            return f"More training is unlikely to help much: {found}."
        return f"Whether more training would help is not clear: {found}."

    def __str__(self) -> str:
        return f"{self.against_uct()} {self.outlook()}"


class Judge:
    """Plays the matches. Each has openings of its own, so the luck of a choice does not flatter the verdict."""

    def __init__(
        self, model: Model, budget: Budget, seed: int, report: Callable[[str], None], plies: float, most_seconds: float
    ) -> None:
        self.rules = model.rules
        self.plies = plies  # of a game
        self.model = model
        self.seed = seed
        self.report = report
        self.workers = budget.local_workers
        self.is_short = budget.spent < SHORT_RUN_SECONDS
        self.seconds = max(min(max(SHARE * budget.spent, USUAL_SECONDS), budget.spent, most_seconds), LEAST_SECONDS)
        self.decision = self._first_decision()
        self.move_seconds = self._move_seconds()

    def _first_decision(self) -> Position:
        position = Position(self.rules)
        while position.turn == CHANCE and not (following := position.play(position.codes[0])).over:
            position = following
            if position.ply > self.rules.facts.typical_plies:
                break
        return position

    def _rate(self, search: AlphaBeta | MonteCarlo) -> float:
        """Nodes a second."""
        analysis = search.think(self.decision, Request(time=PROBE_SECONDS, always_search=True))
        return max(analysis.nodes, 1) / analysis.seconds

    def _move_seconds(self) -> float:
        for_one_game = self.seconds * worker_count(self.workers) / self.plies
        seconds = min(for_one_game / WANTED_GAMES, MOVE_SECONDS)
        if self.decision.turn != CHANCE:
            for_playouts = LEAST_PLAYOUTS / self._rate(MonteCarlo(self.rules))
            seconds = max(seconds, min(for_playouts, for_one_game / LEAST_GAMES, MOST_MOVE_SECONDS))
        return float(f"{max(seconds, LEAST_MOVE_SECONDS):.1g}")

    def _play(self, name: str, players: tuple[Player, Player], share: float = 1.0) -> MatchResult:
        self.report(f"playing {name}")
        seed = derive_seed(name, self.seed)
        match = TimedMatch(self.rules, players, MOST_GAMES, share * self.seconds, seed, self.workers, GRACE_SECONDS)
        result = match.play(lambda standing: self.report(f"playing {name} {standing}"))
        assert result  # with grace, the first pair always counts
        return result

    def _best(self, advice: dict[str, Any], share: float = 1.0) -> Player:
        return player("best", eval=self.model, time=max(share * self.move_seconds, LEAST_MOVE_SECONDS), **advice)

    def _against_uct(self, advice: dict[str, Any]) -> MatchResult:
        uct = player("mcts", time=self.move_seconds)
        result = self._play("UCT", (self._best(advice), uct))
        return dataclasses.replace(result, players=(f"best:time={self.move_seconds:g}", str(uct)))

    def _advice(self) -> dict[str, Any]:
        minimax: dict[str, Any] = {"search": "minimax"}
        if not self.rules.facts.linear:
            seconds = (
                probcut.POSITIONS * (probcut.REQUEST.nodes or 0) / self._rate(AlphaBeta(self.rules, self.model, hash=1))
            )
            minimax |= {"probcut": 0} if seconds > PROBCUT_SECONDS else {}
        usual, other = minimax, {"search": "puct"}
        if usual_search(self.model) == "puct":
            usual, other = other, usual
        if self.is_short or self.rules.players == 1:
            return usual
        players = self._best(other, SIDE_SHARE), self._best(usual, SIDE_SHARE)
        result = self._play("one search against the other", players, SIDE_SHARE)
        return other if result.score >= result.par + CHANGE_OF_SEARCH and result.games >= LEAST_GAMES else usual

    def standing(self, halfway: Model | None) -> Standing:
        advice = self._advice()
        baseline = self._against_uct(advice)
        rejected = None
        if baseline.score < baseline.par:
            rejected = baseline
            advice = {"search": "mcts"}
            baseline = self._against_uct(advice)
        progress = None
        if halfway and not self.is_short:
            players = quick_player(self.rules, self.model), quick_player(self.rules, halfway)
            progress = self._play("its earlier self", players, SIDE_SHARE)
        return Standing(advice, self.move_seconds, baseline, rejected, progress)
