"""The plots of a report."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence
from typing import Any

import numpy as np

from plyforge.drawing.plots import new_figure, plain
from plyforge.study.games import RANDOM, TOP, Pairing
from plyforge.study.measures import Estimate, Measures

TRACED_GAMES = 25
MOST_BINS = 25


def _as_address(figure: Any) -> str:
    """The picture itself, so that the page needs no other file."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=130)
    return f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def _intervals(axes: Any, places: Any, estimates: Sequence[Estimate], scale: float = 100, **style: Any) -> None:
    means, lows, highs = (scale * np.array([each[part] for each in estimates]) for part in range(3))
    axes.errorbar(places, means, np.maximum([means - lows, highs - means], 0), marker="o", capsize=4, **style)


def _as_percent(axes: Any, par: float, label: str) -> None:
    axes.axhline(100 * par, color="grey", linestyle="--", linewidth=1)
    axes.set(ylim=(-2, 102), ylabel=plain(label))


def _by_seat(axes: Any, columns: Sequence[tuple[Measures, int]], labels: Sequence[str]) -> None:
    """With two players the second's score follows from the first's."""
    most = max((measures for measures, _ in columns), key=lambda measures: measures.players)
    seats = most.players if most.players > 2 else 1
    scores = [measures.seat_scores(rung) for measures, rung in columns]
    for seat in range(seats):
        places = np.array([place for place, each in enumerate(scores) if seat < len(each)])
        shifted = places + 0.08 * (seat - (seats - 1) / 2)
        style = {"label": plain(f" {most.rules.player_names[seat]}"), "scale": 1 if most.players == 1 else 100}
        _intervals(axes, shifted, [scores[place][seat] for place in places], **style)  # type: ignore[arg-type]
    axes.set_xticks(range(len(labels)), map(plain, labels), rotation=30 if max(map(len, labels)) > 12 else 0)
    if most.players == 1:
        axes.set_ylabel("mean result")
    elif seats == 1:
        _as_percent(axes, most.par, f"score of {most.rules.player_names[0]}, %")
    else:
        _as_percent(axes, most.par, "first places, %")
        axes.legend(fontsize=8)


def _ladder(axes: Any, measures: Measures, labels: Sequence[str]) -> None:
    _intervals(axes, range(TOP), measures.ladder, linestyle="none")
    _as_percent(axes, measures.par, "score of the stronger, %")
    axes.set_xticks(range(TOP), [f"{labels[rung + 1]}\nv {labels[rung]}" for rung in range(TOP)])
    axes.set(title="Each rung against the one below", xlabel="nodes a move", xlim=(-0.5, TOP - 0.5))


def _lengths(axes: Any, measures: Measures) -> None:
    lengths = {
        "strongest": [game.plies for game in measures.games],
        "random": [game.plies for game in measures.by_pairing[Pairing(RANDOM, RANDOM)]],
    }
    every = lengths["strongest"] + lengths["random"]
    width = 2 * (1 + (max(every) - min(every)) // (2 * MOST_BINS))  # even, since one side may always end the game
    bins = np.arange(min(every), max(every) + width + 1, width) - 0.5
    for name, plies in lengths.items():
        axes.hist(plies, bins, weights=np.full(len(plies), 100 / len(plies)), alpha=0.6, label=name)
    axes.set(title="Length", xlabel="plies", ylabel="games, %")
    axes.legend(fontsize=8)


def _courses(axes: Any, measures: Measures) -> None:
    if measures.players == 1:
        axes.hist([game.results[0] for game in measures.games], MOST_BINS)
        axes.set(title="Results of the strongest player", xlabel="result", ylabel="games")
        return
    grid = np.linspace(0, 100, 41)
    courses = []
    for game in measures.games:
        if (winner := measures.winner(game)) is not None and game.hopes:
            points = [(100 * ply / game.plies, 100 * hopes[winner]) for ply, hopes in measures.hopes(game)]
            shares, expected = np.transpose(points)
            courses.append(np.interp(grid, shares, expected))
    for course in courses[:TRACED_GAMES]:
        axes.plot(grid, course, color="C0", alpha=0.2, linewidth=1)
    if courses:
        axes.plot(grid, np.median(courses, axis=0), color="C0", linewidth=2.5, label="median")
        axes.legend(fontsize=8, loc="lower right")
    else:
        axes.text(50, 75, "No game was won.", horizontalalignment="center")
    _as_percent(axes, measures.par, "expected score, %")
    axes.set(title="The winner's hopes during the game", xlabel="share of the game played, %", xlim=(0, 100))


def plots_of(measures: Measures) -> str:
    figure, axes = new_figure("", columns=2, rows=2)
    labels = ["random", *(f"{nodes:,}" for nodes in measures.nodes[1:])]
    _by_seat(axes[0], [(measures, rung) for rung in range(TOP + 1)], labels)
    axes[0].set(title="Result by skill" if measures.players == 1 else "Balance by skill", xlabel="nodes a move")
    _ladder(axes[1], measures, labels)
    _lengths(axes[2], measures)
    _courses(axes[3], measures)
    return _as_address(figure)


def comparison_plot(variants: Sequence[Measures], labels: Sequence[str]) -> str:
    figure, (balance, skill) = new_figure("", columns=2)
    _by_seat(balance, [(measures, TOP) for measures in variants], labels)
    balance.set_title("Between the strongest players")
    _intervals(skill, range(len(variants)), [measures.ladder[-1] for measures in variants], linestyle="none")
    _as_percent(skill, variants[0].par, "score of the stronger, %")
    skill.set_xticks(range(len(labels)), map(plain, labels), rotation=30 if max(map(len, labels)) > 12 else 0)
    skill.set_title("The top step of the ladder")
    return _as_address(figure)
