"""The learning curve: short matches against a fixed opponent, and their plot."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from plyforge.drawing.plots import new_figure, save_figure
from plyforge.game import hooks
from plyforge.game.rules import Rules
from plyforge.learning.learner import Budget, quick_player
from plyforge.learning.timed_match import TimedMatch, games_within
from plyforge.players.player import Player, player

# The most that a match may have.
GAMES = 60
PLIES = 1500

# Only a slow game is cut short: after a share of the budget of time, or else after a fixed time.
SHARE_OF_BUDGET = 0.05
LEAST_SECONDS = 5.0
FIXED_SECONDS = 10.0

PLAYOUT_PLIES = 20_000  # for one move of the opponent


def baseline(rules: Rules) -> Player:
    """An opponent that is not beaten at once, as the untrained player is."""
    if rules.has(hooks.EVALUATE):
        return quick_player(rules, "builtin")
    return player("mcts", nodes=min(max(int(PLAYOUT_PLIES / rules.facts.typical_plies), 10), 1000))


def measure(rules: Rules, learner: Player, budget: Budget) -> tuple[dict[str, Any], float]:
    """Return the figures for a point of the curve, if a pair of games was finished, and the seconds that it took."""
    if rules.players == 1:  # its own results are the curve
        return {}, 0.0
    opponent = baseline(rules)
    seconds = max(SHARE_OF_BUDGET * budget.seconds, LEAST_SECONDS) if budget.seconds else FIXED_SECONDS
    games = games_within(rules, GAMES, PLIES)
    match = TimedMatch(rules, (learner, opponent), games, seconds, workers=budget.local_workers)
    result = match.play()
    if result is None:
        return {}, match.spent
    scores = {"score": result.score, "score_low": result.score_low, "score_high": result.score_high}
    return scores | {"opponent": str(opponent)}, match.spent


def plot(title: str, metrics: list[dict[str, Any]], path: Path, players: int = 2) -> None:
    scores = [row for row in metrics if "score" in row]
    losses = [row for row in metrics if row.get("loss")]
    figure, axes = new_figure(title, columns=2 if losses else 1)
    if scores:
        games = [row["games"] for row in scores]
        score, low, high = ([100 * row[key] for row in scores] for key in ("score", "score_low", "score_high"))
        axes[0].plot(games, score, marker="o", clip_on=False)
        axes[0].fill_between(games, low, high, alpha=0.2, linewidth=0)
        axes[0].axhline(100 / players, color="grey", linewidth=0.8)
        axes[0].set(title=f"Against {scores[-1]['opponent']}", ylabel="Score, % (95% interval)", ylim=(0, 100))
    elif results := [row for row in metrics if "result" in row]:
        axes[0].plot([row["games"] for row in results], [row["result"] for row in results], marker="o")
        axes[0].set(title="In its own games, at one ply", ylabel="Mean result")
    else:
        axes[0].set(title="No match was finished in its time")
    if losses:
        axes[1].plot([row["games"] for row in losses], [row["loss"] for row in losses])
        axes[1].set(title="Error on the positions it learns from", ylabel="Loss", ylim=(0, None))
    for each in axes:
        each.set_xlabel("Games")
    save_figure(figure, path)
