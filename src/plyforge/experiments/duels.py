"""What the experiments on selective search share: matches as table rows, and strength against nodes and time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from plyforge.arena.result import MatchResult
from plyforge.evaluation import shipped_file
from plyforge.experiments.intervals import Interval, score_of
from plyforge.experiments.lab import Lab
from plyforge.games import load_rules

REMEDIED = {
    "mgss remedied": "mgss:tempo=true,per_child=true,fallback=true",
    "mgss2 remedied": "mgss2:tempo=true,batch=true,fallback=true",
}
LEVEL = 0.45  # a player that surely scores more holds its own
MARKERS = "os^vDP*Xph"


class Point(NamedTuple):
    """A player's strength, and what it spent on a move."""

    nodes: float
    milliseconds: float
    score: Interval

    @classmethod
    def of(cls, result: MatchResult) -> Point:
        return cls(result.nodes_per_move[0], 1000 * result.seconds_per_move[0], score_of(result))

    def row(self) -> dict[str, Any]:
        return {"score %": self.score.times(100), "nodes a move": self.nodes, "ms a move": self.milliseconds}


def self_taught(lab: Lab, game: str) -> str:
    """The model that ships with the game, or else that of a short run."""
    if shipped_file(load_rules(game)):
        return "shipped"
    return str(lab.train(game, game, games=lab.size(40_000, 500)).folder)


def draw_strength(axes: Sequence[Any], curves: Mapping[str, Sequence[Point]], against: str) -> None:
    """Draw the scores against nodes on the first axes, and against time on the second."""
    for each, measure, label in zip(axes, ("nodes", "milliseconds"), ("Nodes", "Milliseconds"), strict=True):
        for marker, (name, points) in zip(MARKERS, curves.items(), strict=False):
            means, lows, highs = zip(*(point.score.times(100) for point in points), strict=True)
            spent = [getattr(point, measure) for point in points]
            [line] = each.plot(spent, means, marker=marker, label=name)
            each.vlines(spent, lows, highs, color=line.get_color(), alpha=0.4)
        each.axhline(50, color="grey", linewidth=0.8)
        each.set(xscale="log", xlabel=f"{label} a move", ylabel=f"Score against {against}, %")
        each.xaxis.set_major_formatter("{x:g}")
        each.xaxis.set_minor_formatter("")
        each.xaxis.get_major_locator().set_params(subs=(1, 3))
    axes[1].legend(fontsize=8, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)


def ladder(
    lab: Lab, game: str, players: Mapping[str, Mapping[str, Any]], reference: Any, against: str, games: int
) -> dict[str, list[MatchResult]]:
    """Play each player at each of its settings against one opponent, and make a table and a plot."""
    results = {
        name: [lab.match(f"{name} {setting}", game, who, reference, games) for setting, who in settings.items()]
        for name, settings in players.items()
    }
    rows = [
        {"player": name, "setting": setting, **Point.of(result).row(), "points a game": points_of(result)}
        for name, settings in players.items()
        for setting, result in zip(settings, results[name], strict=True)
    ]
    lab.table("strength", f"Against {against}, {games} games each", rows)
    with lab.plot("strength", f"Strength in {game}", columns=2) as axes:
        draw_strength(axes, {name: [Point.of(result) for result in row] for name, row in results.items()}, against)
    return results


def points_of(result: MatchResult) -> Interval:
    return Interval(result.points_per_game, result.points_low, result.points_high)
