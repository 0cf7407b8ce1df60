"""What a match found."""

from __future__ import annotations

import hashlib
import html
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from plyforge.arena import statistics
from plyforge.game.game import first_place_shares, game_score
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.records.record import Record

OPTIONAL_KEYS = frozenset({"results", "rival_codes"})  # of a journal's line


@dataclass(frozen=True)
class MatchGame:
    """One game of a match, as its journal keeps it. Pairs are (A, B)."""

    number: int  # from 0; A's seat is this modulo the number of players
    start: str
    codes: Sequence[int]  # the opening's too
    opening_plies: int
    points: float  # A's result
    moves: Sequence[int]
    nodes: Sequence[int]
    seconds: Sequence[float]
    forfeit: int | None  # 0 if A forfeited, 1 if B did
    reason: str

    # Only where there are not two players.
    results: Sequence[float] = ()  # by seat; with one player, A's and then B's
    rival_codes: Sequence[int] | None = None  # with one player, B's game

    def as_entry(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if self.results or name not in OPTIONAL_KEYS}

    def as_draw(self) -> MatchGame:
        return replace(self, points=0, results=[0] * len(self.results))

    @property
    def seat(self) -> int:
        """A's place in `results`, or in a game of two."""
        return 0 if self.rival_codes is not None else self.number % (len(self.results) or 2)

    @property
    def score(self) -> float:
        """A's share of first place."""
        return first_place_shares(self.results)[self.seat] if self.results else game_score(self.points)

    @property
    def rival_points(self) -> float:
        """B's result, or the mean of its copies'."""
        return (sum(self.results) - self.points) / (len(self.results) - 1) if self.results else -self.points + 0

    def end(self, rules: Rules, codes: Sequence[int] | None = None) -> Position:
        position = Position.parse(rules, self.start) if self.start else Position(rules)
        for code in self.codes if codes is None else codes:
            position = position.play(code)
        return position

    def records(self, rules: Rules, names: tuple[str, str]) -> list[Record]:
        """One, or with one player A's and then B's."""
        ending = self.reason if self.forfeit is None else f"Forfeit: {self.reason}"
        tags = {"Event": "Plyforge match", "Round": str(self.number + 1)}

        def record(end: Position, result: Any, players: tuple[str, ...], is_told: bool = True) -> Record:
            return Record(end, result, players, tags=tags, comments={end.ply: ending} if ending and is_told else {})

        if self.rival_codes is not None:
            games = enumerate((self.codes, self.rival_codes))
            return [
                record(self.end(rules, codes), self.results[at], (names[at],), at == self.forfeit)
                for at, codes in games
            ]
        players = tuple(names[seat != self.seat] for seat in range(rules.players))
        return [
            record(self.end(rules), tuple(self.results) or (self.rival_points if self.seat else self.points), players)
        ]


@dataclass(frozen=True)
class MatchResult:
    """For player A; pairs are (A, B). Intervals are 95%, over the rounds of games that share an opening."""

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
    results: tuple[float, float] = (0.0, 0.0)  # the mean result of each
    seats: int = 2  # the game's number of players

    @property
    def par(self) -> float:
        """The score of an equal player."""
        return 1 / max(self.seats, 2)

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> MatchResult:
        """From `vars(result)`, after a trip through JSON."""
        restored: dict[str, Any] = {
            name: tuple(item) if isinstance(item, list) else item for name, item in fields.items()
        }
        mean = restored["points_per_game"]
        restored.setdefault("results", (mean, -mean + 0))  # which earlier runs did not store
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
        if self.seats > 2:
            rows[1] = ("First places", f"{rows[1][1]}; an equal player takes {self.par:.1%}")
        if self.seats != 2:
            interval = f"{self.points_low:,.6g} to {self.points_high:,.6g}"
            rows[3] = ("Mean result", f"{self.results[0]:,.6g} ({interval}) against {self.results[1]:,.6g}")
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
    sprt: tuple[float, float] | None = None
    seats: int = 2
    points: list[float] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    rival_total: float = 0.0
    outcomes: list[int] = field(default_factory=lambda: [0] * 3)  # wins, draws, losses
    pair_counts: list[int] = field(default_factory=lambda: [0] * 5)
    distinct: set[bytes] = field(default_factory=set)
    totals: dict[str, list[float]] = field(default_factory=dict)
    last: MatchGame | None = None

    def add(self, game: MatchGame) -> None:
        self.points.append(game.points)
        self.scores.append(game.score)
        self.rival_total += game.rival_points
        self.outcomes[(game.score < 1) + (game.score == 0)] += 1
        if self.seats == 2 and game.number % 2 and self.last:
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
        firsts = range(0, len(self.points), self.seats)
        points = [self.points[first : first + self.seats] for first in firsts]
        scores = [self.scores[first : first + self.seats] for first in firsts]
        moves = [max(count, 1) for count in self.totals["moves"]]
        forfeits = self.totals["forfeits"]
        nodes = self.totals["nodes"]
        seconds = self.totals["seconds"]
        score, score_low, score_high = statistics.mean_interval(scores, 0, 1)
        points_per_game, points_low, points_high = statistics.result_interval(points, self.seats == 2)
        elo, elo_low, elo_high = statistics.elo_interval(scores, self.seats)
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
            results=(points_per_game, self.rival_total / len(self.points)),
            seats=self.seats,
        )
