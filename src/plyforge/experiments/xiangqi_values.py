"""Xiangqi piece values by TD(lambda), after Cheng's "How to Win a Chinese Chess Game"."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from plyforge.experiments.intervals import Interval, draw_band, interval
from plyforge.experiments.lab import Lab
from plyforge.experiments.verdicts import above, all_of
from plyforge.games import load_rules
from plyforge.learning.temporal.piece_values import RATE, TRACE, learn_piece_values

COUNTS = {"rook": 2, "knight": 2, "cannon": 2, "minister": 2, "guard": 2, "pawn": 5}
RANKS = (("rook",), ("knight", "cannon"), ("minister", "guard", "pawn"))
POINTS = 30  # on a curve
SETTLED = 4  # values are averaged over the last of so many parts of a run


class Variant(NamedTuple):
    depth: int
    quiescence: bool
    squashed: bool
    games: int
    quick_games: int

    def __str__(self) -> str:
        name = f"{self.depth} plies, {'with' if self.quiescence else 'no'} quiescence"
        return f"{name}, results as rewards" if self.squashed else name


VARIANTS = (
    Variant(3, False, False, 300, 30),
    Variant(3, True, False, 200, 30),
    Variant(3, False, True, 1200, 150),
    Variant(4, False, False, 80, 8),
    Variant(4, True, False, 80, 8),
)


def _learn(variant: Variant, games: int, seed: int) -> dict[str, Any]:
    """One piece's worth, in rooks' starting worth: the mean of the two sides' weights, over its starting count."""
    counts = list(COUNTS.values())
    options = {"depth": variant.depth, "quiescence": variant.quiescence, "squashed": variant.squashed}
    weights, results = learn_piece_values(load_rules("xiangqi"), counts, games, seed, **options)  # type: ignore[arg-type]
    worth = weights.mean(axis=1) / counts * COUNTS["rook"]
    marks = np.unique(np.linspace(0, games, POINTS + 1).astype(int))
    return {
        "games": marks,
        "curve": worth[marks],
        "end": worth[-(games // SETTLED) :].mean(axis=0),
        "draws": results.count(0),
    }


def _margin(runs: list[dict[str, Any]], tier: int) -> Interval:
    """By how much the least piece of a tier is worth more than the greatest of the next."""
    ends = [dict(zip(COUNTS, run["end"], strict=True)) for run in runs]
    return interval(min(end[p] for p in RANKS[tier]) - max(end[p] for p in RANKS[tier + 1]) for end in ends)


def run(lab: Lab) -> None:
    seeds = lab.seeds(3, 2)
    found = {}
    rows = []
    for variant in VARIANTS:
        games = lab.size(variant.games, variant.quick_games)
        runs = found[variant] = [lab.step(f"{variant}, seed {seed}", _learn, variant, games, seed) for seed in seeds]
        values = {piece: interval(run["end"][at] for run in runs) for at, piece in enumerate(COUNTS)}
        draws = 100 * sum(run["draws"] for run in runs) / (games * len(runs))
        rows.append({"search": str(variant), "games": games, "draws, %": draws, **values})
    lab.table("values", f"One piece's worth in the last quarter of a run, over {len(seeds)} seeds", rows)

    with lab.plot("weights", "Xiangqi piece values: weight over starting count, times 2", columns=3, rows=2) as panels:
        for axes, (variant, runs) in zip(panels, found.items(), strict=False):
            for at, piece in enumerate(COUNTS):
                curve = [
                    interval(point[at] for point in points) for points in zip(*(r["curve"] for r in runs), strict=True)
                ]
                draw_band(axes, runs[0]["games"], curve, label=piece)
            axes.set(title=str(variant), xlabel="Games", ylabel="One piece's worth", ylim=(0, 1.05))
        panels[-1].axis("off")
        panels[-1].legend(*panels[0].get_legend_handles_labels(), loc="center", frameon=False)

    published = "the usual values; the source gives the method, but no learned weights"
    claims = ("A rook is worth more than a cannon or knight", "Cannon and knight are worth more than the rest")
    for squashed, rule in ((False, "By the published rule"), (True, "With results as rewards")):
        for tier, claim in enumerate(claims):
            margins = {v: _margin(runs, tier) for v, runs in found.items() if v.squashed == squashed}
            measured = "; ".join(f"{v._replace(squashed=False)}: {margin:+.2f}" for v, margin in margins.items())
            judged = all_of(*(above("each margin", margin, 0) for margin in margins.values()))
            lab.claim(f"{rule}: {claim.lower()}", published, f"margin, {measured}", judged)
    lab.note(
        f"The rate is {RATE} and lambda is {TRACE}. The published reward is twice the size of a side's last value, "
        "so it depends on the weights being learned. With results as rewards it is 1 or -1, and values are squashed."
    )
