"""What a tournament found: ratings, a cross table and a plot."""

from __future__ import annotations

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from plyforge.arena.ratings import ratings_of
from plyforge.arena.result import MatchResult
from plyforge.drawing.plots import new_figure, picture_path, plain, save_figure
from plyforge.storage.files import FilePath

LONGEST_LABEL = 44  # in the plot


@dataclass(frozen=True)
class Standing:
    player: str
    elo: float
    elo_low: float  # of a 95% interval
    elo_high: float
    games: int
    wins: int
    draws: int
    losses: int
    score: float
    forfeits: int

    @property
    def interval(self) -> str:
        """A player who won or lost every game has only a bound."""
        if self.elo_low == self.elo_high:
            return ""
        bounds = {1.0: f"at least {self.elo_low:+.0f}", 0.0: f"at most {self.elo_high:+.0f}"}
        return bounds.get(self.score, f"{self.elo_low:+.0f} to {self.elo_high:+.0f}")


@dataclass(frozen=True)
class TournamentResult:
    """Elo counts from the players' average, or in a gauntlet from the player who meets all."""

    game: str
    ratings: tuple[Standing, ...]  # the best first
    matches: tuple[MatchResult, ...]

    @classmethod
    def of(
        cls, game: str, names: Sequence[str], matches: Mapping[tuple[int, int], MatchResult], anchor: int | None
    ) -> TournamentResult:
        totals = np.zeros((len(names), 4), int)
        won = np.zeros(len(names))
        for (a, b), result in matches.items():
            totals[a] += result.wins, result.draws, result.losses, result.forfeits[0]
            won[a] += round(result.score * result.games, 9)
            if result.seats <= 2:  # with more, B has a match of its own among copies of A
                totals[b] += result.losses, result.draws, result.wins, result.forfeits[1]
                won[b] += result.losses + result.draws / 2
        standings = []
        ratings = ratings_of(len(names), matches, anchor)
        for name, elo, counts, points in zip(names, ratings, totals.tolist(), won.tolist(), strict=True):
            wins, draws, losses, forfeits = counts
            games = wins + draws + losses
            standings.append(Standing(name, *elo, games, wins, draws, losses, points / games, forfeits))
        return cls(game, tuple(sorted(standings, key=lambda each: -each.elo)), tuple(matches.values()))

    @property
    def games(self) -> int:
        return sum(result.games for result in self.matches)

    @property
    def cross_table(self) -> list[list[float | None]]:
        """Each player's score against each other, in the order of `ratings`; None where two did not meet."""
        scores = {result.players: result.score for result in self.matches}
        scores = {(b, a): 1 - score for (a, b), score in scores.items()} | scores
        return [[scores.get((row.player, column.player)) for column in self.ratings] for row in self.ratings]

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "games": self.games,
            "ratings": [dict(vars(each)) for each in self.ratings],
            "cross_table": self.cross_table,
            "matches": [result.as_dict() for result in self.matches],
        }

    def rows(self) -> list[list[str]]:
        ranks = [str(rank) for rank in range(1, len(self.ratings) + 1)]
        rows = [["", "Player", "Elo", "95% interval", "Games", "Score", *ranks]]
        for rank, each, scores in zip(ranks, self.ratings, self.cross_table, strict=True):
            name = f"{each.player} ({each.forfeits} forfeits)" if each.forfeits else each.player
            against = ("-" if score is None else f"{score:.0%}" for score in scores)
            rows.append([rank, name, f"{each.elo:+.0f}", each.interval, str(each.games), f"{each.score:.1%}", *against])
        return rows

    def __str__(self) -> str:
        rows = self.rows()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        aligned = ([f"{cell:{'<' if at == 1 else '>'}{widths[at]}}" for at, cell in enumerate(row)] for row in rows)
        return "\n".join("  ".join(row) for row in aligned)

    def _repr_html_(self) -> str:
        header, *rows = ([html.escape(cell) for cell in row] for row in self.rows())
        body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
        return f"<table><tr><th>{'</th><th>'.join(header)}</th></tr>{body}</table>"

    def plot(self, file: FilePath) -> None:
        """Save the ratings and the cross table as a picture, in a .png, .svg or .pdf file."""
        count = len(self.ratings)
        figure, (left, right) = new_figure(f"{self.game}: {self.games:,} games", columns=2)
        figure.set_size_inches(9 + 0.45 * count, 1.8 + 0.42 * count)
        places = np.arange(count)
        cut = LONGEST_LABEL // 2
        elo, low, high = np.transpose([(each.elo, each.elo_low, each.elo_high) for each in self.ratings])
        names = [each.player for each in self.ratings]
        names = [name if len(name) <= LONGEST_LABEL else f"{name[:cut]}...{name[-cut:]}" for name in names]
        left.errorbar(elo, places, xerr=[elo - low, high - elo], fmt="o", capsize=3)
        left.set_yticks(places, [plain(f"{rank}. {name}") for rank, name in enumerate(names, 1)])
        left.set(title="Ratings", xlabel="Elo (95% interval)", ylim=(count - 0.5, -0.5))

        scores = np.array(self.cross_table, float)
        right.imshow(scores, cmap="RdBu", vmin=-0.4, vmax=1.4, aspect="auto")
        for row, column in np.argwhere(~np.isnan(scores)):
            right.text(column, row, f"{100 * scores[row, column]:.0f}", ha="center", va="center")
        right.set_xticks(places, places + 1)
        right.set_yticks(places, places + 1)
        right.set(title="Score of the row's player, %", xlabel="Opponent")
        right.grid(False)
        save_figure(figure, picture_path(file))
