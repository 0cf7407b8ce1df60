"""The figures of one variant. Most are Browne's (2008), but they come from a player that has learned the game."""

from __future__ import annotations

import collections
import functools
import math
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from plyforge.arena.statistics import ERROR_RATE, share_interval
from plyforge.game.game import first_place_shares
from plyforge.game.position import Position
from plyforge.game.turns import CHANCE
from plyforge.study.games import NOVICE, RANDOM, TOP, WITNESS, Pairing, StudyGame
from plyforge.study.survey import Survey

# A player may happen to have learned one seat better than another, which no number of games would average out. So much
# is added to the margin of a seat's score, as an independent error. It is twice the spread that short runs show in a
# fair game. The smaller one is for a player whose seats share their weights, or whose bias the witness confirms.
LUCK_OF_TRAINING = 0.22
LEAST_LUCK_OF_TRAINING = 0.04
CLEAR_LEAD = 0.1  # of the expected share of first place, over the last leader
DECIDED = 0.8  # the winner's expected share, from where it never falls again
MOST_REPLAYED = 60_000  # plies
LEAST_EXPECTED_USES = 7  # a move that random choice would take so often is missed by it once in a thousand times
TYPICAL_GAMES = 3


class Estimate(NamedTuple):
    """With its 95% interval."""

    mean: float
    low: float
    high: float
    games: int


def share_estimate(
    shares: Sequence[float], count: int, error_rate: float = ERROR_RATE, allowance: float = 0.0
) -> Estimate:
    mean = statistics.fmean(shares)
    low, high = share_interval(mean, count, error_rate)
    low = max(mean - math.hypot(mean - low, allowance), 0.0)
    high = min(mean + math.hypot(high - mean, allowance), 1.0)
    return Estimate(mean, low, high, len(shares))


def mean_estimate(values: Sequence[float]) -> Estimate:
    from scipy.stats import t

    mean = statistics.fmean(values)
    margin = float(t.ppf(0.975, len(values) - 1)) * statistics.stdev(values) / math.sqrt(len(values))
    return Estimate(mean, mean - margin, mean + margin, len(values))


def distinct(games: Sequence[StudyGame]) -> int:
    """A game that is played again tells nothing new, so intervals count it once."""
    return len({game.digest for game in games})


class Measures:
    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.rules = survey.rules
        self.players = survey.rules.players
        self.par = 1 / max(self.players, 2)
        self.by_pairing: dict[Pairing, list[StudyGame]] = collections.defaultdict(list)
        for game in survey.games:
            self.by_pairing[game.pairing].append(game)
        self.games = self.by_pairing[Pairing(TOP, TOP)]

    @property
    def nodes(self) -> list[int]:
        """For a move, by rung."""
        return list(self.survey.ladder["nodes"])

    # Balance

    def seat_scores(self, rung: int = TOP) -> list[Estimate]:
        """Shares of first place, or with one player the mean result. The intervals hold for all seats together."""
        games = self.by_pairing[Pairing(rung, rung)]
        if self.players == 1:
            return [mean_estimate([game.results[0] for game in games])]
        error_rate = ERROR_RATE if self.players == 2 else ERROR_RATE / self.players
        by_seat = list(zip(*(first_place_shares(game.results) for game in games), strict=True))
        if rung in (RANDOM, WITNESS):
            return [share_estimate(shares, len(games), error_rate) for shares in by_seat]
        return [
            share_estimate(shares, distinct(games), error_rate, self.allowance(seat, statistics.fmean(shares)))
            for seat, shares in enumerate(by_seat)
        ]

    def allowance(self, seat: int, score: float) -> float:
        if self.survey.treats_seats_alike:
            return LEAST_LUCK_OF_TRAINING
        witnessed = self.witnessed[seat]
        is_confirmed = witnessed.low > self.par if score > self.par else witnessed.high < self.par
        return LEAST_LUCK_OF_TRAINING if is_confirmed else LUCK_OF_TRAINING

    @functools.cached_property
    def witnessed(self) -> list[Estimate]:
        return self.seat_scores(WITNESS)

    def winner(self, game: StudyGame) -> int | None:
        shares = first_place_shares(game.results)
        return shares.index(1) if 1 in shares else None

    @functools.cached_property
    def draws(self) -> Estimate:
        """The share of games without a sole winner."""
        return share_estimate([self.winner(game) is None for game in self.games], len(self.games))

    # Shape

    @property
    def plies(self) -> float:
        return statistics.median(game.plies for game in self.games)

    @property
    def branching(self) -> float:
        decisions, moves = (sum(column) for column in zip(*(game.choices for game in self.games), strict=True))
        return float(moves / max(decisions, 1))

    # Skill and luck

    def score(self, pairing: Pairing) -> Estimate:
        games = self.by_pairing[pairing]
        return share_estimate([first_place_shares(game.results)[game.seat] for game in games], distinct(games))

    @functools.cached_property
    def ladder(self) -> list[Estimate]:
        """How each rung scores against the one below."""
        return [self.score(Pairing(rung + 1, rung)) for rung in range(TOP)]

    @functools.cached_property
    def luck(self) -> Estimate | None:
        """The share of games that a coin would have to decide, if the strongest won all others against the novice."""
        if not self.rules.facts.has_chance:
            return None
        score = self.score(Pairing(TOP, NOVICE))
        mean, high, low = (min((1 - each) / (1 - self.par), 1.0) for each in score[:3])
        return Estimate(mean, low, high, score.games)

    # The course of a game

    def hopes(self, game: StudyGame) -> Iterator[tuple[int, list[float]]]:
        """At each decision, the share of first place that each seat has last expected."""
        latest = [self.par] * self.players
        for ply, seat, hope in game.hopes:
            latest = list(latest)
            latest[seat] = hope
            if self.players == 2:
                latest[1 - seat] = 1 - hope
            yield ply, latest

    def lead_changes_in(self, game: StudyGame) -> int:
        leader = None
        changes = 0
        for _, hopes in self.hopes(game):
            best = hopes.index(max(hopes))
            if hopes[best] >= CLEAR_LEAD + (self.par if leader is None else hopes[leader]):
                changes += leader is not None
                leader = best
        return changes

    @functools.cached_property
    def lead_changes(self) -> Estimate | None:
        return mean_estimate([self.lead_changes_in(game) for game in self.games]) if self.players > 1 else None

    @functools.cached_property
    def decided_after(self) -> float | None:
        """The median share of a won game that has passed when it is decided."""
        shares = []
        for game in self.games:
            if self.players > 1 and (winner := self.winner(game)) is not None and game.hopes:
                last_doubt = max((ply + 1 for ply, hopes in self.hopes(game) if hopes[winner] < DECIDED), default=0)
                shares.append(last_doubt / game.plies)
        return statistics.median(shares) if shares else None

    # Moves

    @functools.cached_property
    def unused_moves(self) -> list[str]:
        """Those that were on offer so often that chance cannot explain it, the most often offered first."""
        expected_uses: dict[int, float] = collections.defaultdict(float)
        first_seen: dict[int, Position] = {}
        used = set()
        replayed = 0
        for game in self.games:
            replayed += game.plies
            if replayed > MOST_REPLAYED:
                used.update(game.codes)
                continue
            for position, code in zip(game.end(self.rules).line(), game.codes, strict=False):
                if position.turn != CHANCE:
                    used.add(code)
                    for offered in position.codes:
                        expected_uses[offered] += 1 / len(position.codes)
                        first_seen.setdefault(offered, position)
        least = LEAST_EXPECTED_USES * len(self.games) / distinct(self.games)
        unused = [code for code, uses in expected_uses.items() if code not in used and uses >= least]
        return [first_seen[code].name_of(code) for code in sorted(unused, key=lambda code: -expected_uses[code])]

    @property
    def first_moves(self) -> dict[str, float]:
        """The best first: the results if they are proven, and otherwise the mover's expected score."""
        values = self.survey.solution.get("values") or self.survey.first_moves["values"]
        return dict(sorted(values.items(), key=lambda item: -item[1]))

    @property
    def first_moves_are_proven(self) -> bool:
        return bool(self.survey.solution.get("values"))

    def typical_games(self) -> list[StudyGame]:
        """Of about the usual length, and with each of the commonest endings."""
        by_length = sorted({game.digest: game for game in self.games}.values(), key=self.oddness)
        endings = collections.Counter(map(self.winner, self.games))
        chosen = [
            next(game for game in by_length if self.winner(game) == ending) for ending, _ in endings.most_common()
        ]
        return [*chosen, *(game for game in by_length if game not in chosen)][:TYPICAL_GAMES]

    def oddness(self, game: StudyGame) -> float:
        return abs(game.plies - self.plies)
