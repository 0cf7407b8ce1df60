"""What a match found."""

from __future__ import annotations

import hashlib
import html
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from plyforge.arena import statistics
from plyforge.game.game import game_score
from plyforge.game.position import Position
from plyforge.game.rules import Rules


@dataclass(frozen=True)
class MatchGame:
    """One game of a match, as its journal keeps it. Pairs are (A, B)."""

    number: int  # from 0; A is player 0 in the even ones
    start: str
    codes: Sequence[int]  # the opening's too
    opening_plies: int
    points: float  # A's result
    moves: Sequence[int]
    nodes: Sequence[int]
    seconds: Sequence[float]
    forfeit: int | None  # 0 if A forfeited, 1 if B did
    reason: str

    @property
    def score(self) -> float:
        return game_score(self.points)

    def end(self, rules: Rules) -> Position:
        position = Position.parse(rules, self.start) if self.start else Position(rules)
        for code in self.codes:
            position = position.play(code)
        return position


@dataclass(frozen=True)
class MatchResult:
    """For player A; pairs are (A, B). Intervals are 95%, over pairs of games."""

    players: tuple[str, str]
    games: int
    wins: int
    draws: int
    losses: int
    score: float  # from 0 to 1, a draw counting half
    score_low: float
    score_high: float
    points_per_game: float  # the mean result, in the game's units
    points_low: float
    points_high: float
    elo: float  # at a score of 0 or 1, only the inner end of the interval means anything
    elo_low: float
    elo_high: float
    distinct_games: int
    nodes_per_move: tuple[float, float]
    seconds_per_move: tuple[float, float]
    forfeits: tuple[int, int]
    pentanomial: tuple[int, ...]  # pairs in which A scored 0, 1/2, 1, 3/2 and 2
    sprt: dict[str, Any] | None  # elo0, elo1, llr, bound, and verdict: "H0", "H1" or "inconclusive"
    points: tuple[float, ...] = field(repr=False)  # A's result in each game, in order

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> MatchResult:
        """From `vars(result)`, after a trip through JSON."""
        restored: dict[str, Any] = {
            name: tuple(item) if isinstance(item, list) else item for name, item in fields.items()
        }
        return cls(**restored)

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        plain = {name: value for name, value in vars(self).items() if name != "points"}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in plain.items()}

    def rows(self) -> list[tuple[str, str]]:
        elo = f"{self.elo:+.0f} ({self.elo_low:+.0f} to {self.elo_high:+.0f})"
        if self.score in (0, 1):
            elo = f"at least {self.elo_low:+.0f}" if self.score else f"at most {self.elo_high:+.0f}"
        rows = [
            ("Games", f"{self.games}: +{self.wins} ={self.draws} -{self.losses}, {self.distinct_games} distinct"),
            ("Score", f"{self.score:.1%} (95% interval: {self.score_low:.1%} to {self.score_high:.1%})"),
            ("Elo", elo),
            ("Points a game", f"{self.points_per_game:+.3f} ({self.points_low:+.3f} to {self.points_high:+.3f})"),
            ("Nodes a move", "{:,.0f} against {:,.0f}".format(*self.nodes_per_move)),
            ("Seconds a move", "{:.3g} against {:.3g}".format(*self.seconds_per_move)),
        ]
        if any(self.forfeits):
            rows.append(("Forfeits", "{} against {}".format(*self.forfeits)))
        if 4 * self.distinct_games <= self.games:
            rows.append(("Caution", "most games were repeats, so the intervals are too narrow; vary the openings"))
        if test := self.sprt:
            verdict = {"H0": f"accepts {test['elo0']:g}", "H1": f"accepts {test['elo1']:g}"}
            outcome = verdict.get(test["verdict"], "inconclusive")
            rows.append(("SPRT", f"{outcome}; log-likelihood ratio {test['llr']:+.2f} of {test['bound']:.2f}"))
        return rows

    def __str__(self) -> str:
        return "\n".join([" against ".join(self.players), *(f"  {name:<15} {text}" for name, text in self.rows())])

    def _repr_html_(self) -> str:
        rows = "".join(f'<tr><th>{name}</th><td style="text-align:left">{text}</td></tr>' for name, text in self.rows())
        return f"<table><caption>{html.escape(' against '.join(self.players))}</caption>{rows}</table>"


@dataclass
class Tally:
    """A match so far. It keeps a few bytes a game."""

    players: tuple[str, str]
    max_result: float
    sprt: tuple[float, float] | None = None
    points: list[float] = field(default_factory=list)
    outcomes: list[int] = field(default_factory=lambda: [0] * 3)  # wins, draws, losses
    pair_counts: list[int] = field(default_factory=lambda: [0] * 5)
    distinct: set[bytes] = field(default_factory=set)
    totals: dict[str, list[float]] = field(default_factory=dict)
    last: MatchGame | None = None

    def add(self, game: MatchGame) -> None:
        self.points.append(game.points)
        self.outcomes[round(2 - 2 * game.score)] += 1
        if game.number % 2 and self.last:
            self.pair_counts[round(2 * (self.last.score + game.score))] += 1
        self.last = game
        self.distinct.add(hashlib.blake2b(repr((game.start, list(game.codes))).encode(), digest_size=8).digest())
        counts = vars(game) | {"forfeits": [game.forfeit == 0, game.forfeit == 1]}
        for name in ("moves", "nodes", "seconds", "forfeits"):
            self.totals[name] = [a + b for a, b in zip(self.totals.get(name, (0, 0)), counts[name], strict=True)]

    def test(self) -> dict[str, Any] | None:
        if not self.sprt:
            return None
        llr = statistics.log_likelihood_ratio(self.pair_counts, *self.sprt) if any(self.pair_counts) else 0.0
        verdict = "inconclusive" if abs(llr) < statistics.LLR_BOUND else "H1" if llr > 0 else "H0"
        return {
            "elo0": self.sprt[0],
            "elo1": self.sprt[1],
            "llr": llr,
            "bound": statistics.LLR_BOUND,
            "verdict": verdict,
        }

    @property
    def standing(self) -> str:
        return "+{} ={} -{}".format(*self.outcomes)

    @property
    def is_decided(self) -> bool:
        test = self.test() if len(self.points) % 2 == 0 else None
        return test is not None and test["verdict"] != "inconclusive"

    def result(self) -> MatchResult:
        points = [self.points[first : first + 2] for first in range(0, len(self.points), 2)]
        scores = [[game_score(result) for result in pair] for pair in points]
        most = max(self.max_result, *map(abs, self.points))
        moves = [max(count, 1) for count in self.totals["moves"]]
        forfeits = self.totals["forfeits"]
        nodes = self.totals["nodes"]
        seconds = self.totals["seconds"]
        score, score_low, score_high = statistics.mean_interval(scores, 0, 1)
        points_per_game, points_low, points_high = statistics.mean_interval(points, -most, most)
        elo, elo_low, elo_high = statistics.elo_interval(scores)
        wins, draws, losses = self.outcomes
        return MatchResult(
            players=self.players,
            games=len(self.points),
            wins=wins,
            draws=draws,
            losses=losses,
            score=score,
            score_low=score_low,
            score_high=score_high,
            points_per_game=points_per_game,
            points_low=points_low,
            points_high=points_high,
            elo=elo,
            elo_low=elo_low,
            elo_high=elo_high,
            distinct_games=len(self.distinct),
            nodes_per_move=(nodes[0] / moves[0], nodes[1] / moves[1]),
            seconds_per_move=(seconds[0] / moves[0], seconds[1] / moves[1]),
            forfeits=(int(forfeits[0]), int(forfeits[1])),
            pentanomial=tuple(self.pair_counts),
            sprt=self.test(),
            points=tuple(self.points),
        )
