"""Samuel, 1959: Alpha against Beta, from no knowledge but material, with 16 of 38 terms in play."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

from plyforge.experiments.intervals import Interval, difference, draw_band, draw_bars, interval
from plyforge.experiments.lab import Lab
from plyforge.experiments.samuel import duel, new_learner, score
from plyforge.experiments.verdicts import HOLDS, above, all_of, any_of
from plyforge.jit.random_numbers import derive_seed
from plyforge.learning.learner import Budget

DEPTH = 4
ACTIVE = 16
TERMS = 38
SURVIVORS_SHOWN = 16


def _learn(lab: Lab, seed: int, marks: tuple[int, ...], games: int) -> dict[str, Any]:
    """Terms are counted after every game of the second half."""
    learner: Any = new_learner(lab, "samuel", "polynomial", seed)
    steps = learner.learn(Budget(None, None))
    duels = []
    tenure: dict[str, list[float]] = {}  # each term's correlations, after the games in which it was active
    while learner.games < marks[-1]:
        next(steps)
        if learner.games in marks:
            duels.append(duel(lab, learner.model(), "material", DEPTH, games, seed))
        if 2 * learner.games > marks[-1]:
            for name, correlation in learner.metrics()["active"].items():
                tenure.setdefault(name, []).append(correlation)
    counted = marks[-1] - marks[-1] // 2
    return {"duels": duels, "terms": {name: [len(seen) / counted, np.mean(seen)] for name, seen in tenure.items()}}


def _guess(lab: Lab, seed: int, games: int) -> dict[str, Any]:
    """Random correlations for 16 random terms, turned into weights in the same way."""
    learner: Any = new_learner(lab, "samuel", "polynomial", derive_seed("guess", seed))
    alpha = learner.alpha
    alpha.correlations[:] = np.random.default_rng(derive_seed(seed)).uniform(-1, 1, alpha.terms.count)
    alpha.reweigh()
    learner.judge(1)
    return duel(lab, learner.model(), "material", DEPTH, games, seed)


def _fall(earlier: dict[str, Any], later: dict[str, Any]) -> Interval:
    fall = earlier["score"] - later["score"]
    downwards = math.hypot(earlier["score"] - earlier["score_low"], later["score_high"] - later["score"])
    upwards = math.hypot(earlier["score_high"] - earlier["score"], later["score"] - later["score_low"])
    return Interval(fall, fall - downwards, fall + upwards)


def run(lab: Lab) -> None:
    marks = lab.size((4, 14, 42, 150, 500), (4, 14, 42))
    games = lab.size(60, 20)
    seeds = lab.seeds(10, 4)
    runs = [lab.step(f"seed {seed}", _learn, lab, seed, marks, games) for seed in seeds]
    guesses = [lab.step(f"random weights {seed}", _guess, lab, seed, games) for seed in lab.seeds(24, 6)]
    by_mark = list(zip(*(each["duels"] for each in runs), strict=True))
    curve = [score(list(duels)) for duels in by_mark]
    chance = score(guesses)
    rows = [
        {"weights": name, "score %": mean.times(100)}
        | {f"{end.__name__} %": 100 * end(each["score"] for each in duels) for end in (min, max)}
        for name, mean, duels in [
            ("random", chance, guesses),
            *zip((f"after {mark} games" for mark in marks), curve, by_mark, strict=True),
        ]
    ]
    lab.table("strength", f"Against material alone at depth {DEPTH}: {len(seeds)} seeds, {games} games each", rows)

    names = {name for each in runs for name in each["terms"]}
    tenure = {name: interval(100 * each["terms"].get(name, [0])[0] for each in runs).within(0, 100) for name in names}
    ranked = sorted(names, key=lambda name: (-tenure[name].mean, name))
    signs = {name: interval(each["terms"][name][1] for each in runs if name in each["terms"]) for name in names}
    terms = [{"term": name, "active %": tenure[name], "correlation while active": signs[name]} for name in ranked]
    lab.table("terms", f"Which terms survive, over the last {marks[-1] // 2} games", terms)

    with lab.plot("terms", "Learning by generalisation", columns=2) as (left, right):
        draw_band(left, marks, [point.times(100) for point in curve], marker="o", label="Beta")
        draw_band(left, marks, [chance.times(100)] * len(marks), color="grey", linestyle="--", label="random weights")
        left.set(xscale="log", xlabel="Games of Alpha against Beta", ylabel="Score against material alone, %")
        left.set_xticks(marks, map(str, marks))
        left.set_xticks([], minor=True)
        left.legend()
        draw_bars(right, {name: tenure[name] for name in ranked[:SURVIVORS_SHOWN]})
        right.set(xlabel="Share of the later games in which it is active, %", xlim=(0, 100))

    lead = difference(*([each["score"] for each in duels] for duels in (by_mark[-1], guesses)))
    lab.claim(
        "Alpha against Beta learns weights that beat random ones",
        "a good middle game",
        f"{curve[-1]:.1%} against material alone after {marks[-1]} games; random weights score {chance:.1%}, "
        f"a lead of {lead.times(100):.1f} points",
        all_of(above("the lead", lead, 0), above("the score against material alone", curve[-1], 0.5, ".0%")),
    )
    turn = 100 * ACTIVE / TERMS
    sure = {
        name: above("some term's active share in percent", tenure[name].among(TERMS), turn, ".0f") for name in ranked
    }
    stayers = [name for name in ranked if sure[name].verdict == HOLDS]
    lab.claim(
        "Selection keeps some terms and discards others",
        "the weakest of 16 active terms makes way for one of 22 in reserve",
        f"active more often than their turn: {', '.join(stayers) or 'none'}; least often: {', '.join(ranked[-3:])}",
        any_of(*sure.values()),
    )
    falls = [_fall(*pair) for each in runs for pair in itertools.combinations(each["duels"], 2)]
    greatest = max(falls).among(len(falls))
    lab.claim(
        "Self-play can make the polynomial worse",
        "nothing ties the values to winning",
        f"the greatest of {len(falls)} falls from an earlier polynomial to a later is {greatest.times(100):.0f} points",
        any_of(*(above("some fall, allowing for their number,", fall.among(len(falls)), 0) for fall in falls)),
    )
