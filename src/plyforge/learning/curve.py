"""The learning curve: short matches against a fixed opponent, and their plot."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from plyforge.arena.match import match
from plyforge.core.plots import new_figure, save_figure
from plyforge.core.rules import Rules
from plyforge.learning.learner import Budget, quick_player
from plyforge.players.player import Player, player

GAMES, PLIES = 60, 1500  # at most, in a match
SECONDS = 10.0  # only a very slow game is cut short
PLAYOUT_PLIES = 20_000  # a move


def yardstick(rules: Rules) -> Player:
    """An opponent that is not beaten at once, as the untrained player is."""
    if rules.has("evaluate"):
        return quick_player(rules, "builtin")
    return player("mcts", nodes=min(max(int(PLAYOUT_PLIES / rules.facts.typical_plies), 10), 1000))


def games_within(rules: Rules, games: int, plies: int) -> int:
    """A match's length, in whole pairs. It goes by the game and not by the clock, so a busy machine changes nothing."""
    return min(games, 2 * max(round(plies / rules.facts.typical_plies / 2), 2))


def measure(rules: Rules, learner: Player, budget: Budget) -> dict[str, Any]:
    opponent, games = yardstick(rules), games_within(rules, GAMES, PLIES)
    result = match(rules, learner, opponent, games, seconds=SECONDS, workers=budget.local_workers)
    return {
        "score": result.score,
        "score_low": result.score_low,
        "score_high": result.score_high,
        "opponent": str(opponent),
    }


def plot(title: str, metrics: list[dict[str, Any]], path: Path) -> None:
    scores, losses = [row for row in metrics if "score" in row], [row for row in metrics if row.get("loss")]
    figure, axes = new_figure(title, columns=1 + bool(losses))
    if scores:
        games, *columns = ([row[key] for row in scores] for key in ("games", "score", "score_low", "score_high"))
        score, low, high = ([100 * value for value in column] for column in columns)
        axes[0].plot(games, score, marker="o", clip_on=False)
        axes[0].fill_between(games, low, high, alpha=0.2, linewidth=0)
        axes[0].axhline(50, color="grey", linewidth=0.8)
        axes[0].set(title=f"Against {scores[-1]['opponent']}", ylabel="Score, % (95% interval)", ylim=(0, 100))
    if losses:
        axes[1].plot([row["games"] for row in losses], [row["loss"] for row in losses])
        axes[1].set(title="Error on the positions it learns from", ylabel="Loss", ylim=(0, None))
    for each in axes:
        each.set_xlabel("Games")
    save_figure(figure, path)
