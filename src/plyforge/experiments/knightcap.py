"""KnightCap (Baxter, Tridgell and Weaver, 1998): TDLeaf(lambda) tunes a chess polynomial that knows only material."""

from __future__ import annotations

import contextlib
import math
import time
from typing import Any

from plyforge.arena.statistics import elo_of
from plyforge.evaluation.polynomial import Polynomial
from plyforge.experiments.intervals import Interval, draw_band, interval, score_of
from plyforge.experiments.lab import Lab
from plyforge.experiments.verdicts import above, all_of, counted
from plyforge.games import load_rules
from plyforge.learning.learner import Budget, Recipe, learner_class
from plyforge.players.player import Player, player

METHODS = {"tdleaf": "TDLeaf", "td": "TD", "treestrap": "TreeStrap"}
SETTINGS = {"start": "material", "slope": math.atanh(0.25), "trace": 0.7, "loss": "squared"}
PUBLISHED_GAMES = 308
PUBLISHED_GAIN = 450
ABOUT = 0.8  # of the published gain
TARGETS = {150: 5, 300: 30}  # Elo, and the minutes allowed
CURVE_DEPTH = 2
SUREST = 0.999  # a score's Elo is cut off here, at 1200


def _learn(lab: Lab, method: str, seed: int, marks: list[int], minutes: float | None) -> list[dict[str, Any]]:
    """One run, with one worker. Its weights at each mark, and after `minutes` of processor time in all."""
    rules = load_rules("chess")
    kind = learner_class(method)
    stages = []
    spent = 0.0
    settings = kind.defaults(rules, "polynomial") | SETTINGS
    learner = kind(rules, Recipe(method, "polynomial", seed, (), settings), lab.folder)
    report = lab.progress(f"{method}, seed {seed}")
    for budget in [Budget(games, None, 1) for games in marks] + ([Budget(None, 60 * minutes, 1)] if minutes else []):
        began = time.process_time() - spent
        budget.spent = spent
        with contextlib.closing(learner.learn(budget)) as steps:
            while budget.share(learner.games) < 1:
                next(steps)
                spent = budget.spent = time.process_time() - began
                report(budget.share(learner.games), f"{learner.games:,} games")
        stages.append({"games": learner.games, "seconds": spent, "weights": learner.model().tensors()["weights"]})
    return stages


def _player(stage: dict[str, Any], depth: int) -> Player:
    return player("alphabeta", depth=depth, eval=Polynomial(load_rules("chess"), stage["weights"]))


def _gain(lab: Lab, name: str, stages: dict[int, dict[str, Any]], depth: int, games: int) -> Interval:
    """Elo over material alone at equal depth, from each seed's weights."""
    rules = load_rules("chess")
    matches = []
    for seed, stage in stages.items():
        label = f"{name}-{seed}-{stage['games']}-depth-{depth}"
        material = f"alphabeta:depth={depth},eval=material"
        matches.append(lab.match(label, rules, _player(stage, depth), material, games, seed=seed))
    return Interval(*map(elo_of, score_of(*matches).within(1 - SUREST, SUREST)))


def run(lab: Lab) -> None:
    seeds = lab.seeds(5, 1)
    marks = lab.size([30, 100, PUBLISHED_GAMES, 600], [30, PUBLISHED_GAMES])
    curves: dict[str, list[dict[str, Any]]] = {}
    last: dict[str, dict[int, dict[str, Any]]] = {}
    for method, name in METHODS.items():
        runs = [lab.step(f"{method} {s} {lab.minutes}", _learn, lab, method, s, marks, lab.minutes) for s in seeds]
        curves[name] = []
        for stages in zip(*runs, strict=True):
            last[name] = dict(zip(seeds, stages, strict=True))
            games, seconds = (interval(stage[key] for stage in stages).mean for key in ("games", "seconds"))
            elo = _gain(lab, method, last[name], CURVE_DEPTH, lab.size(100, 20))
            curves[name].append({"method": name, "games": round(games), "processor seconds": seconds, "Elo": elo})
    rows = [row for curve in curves.values() for row in curve]
    lab.table("curves", f"Against material alone, both at depth {CURVE_DEPTH}; seeds: {len(seeds)}", rows)
    marked = {name: curve[marks.index(PUBLISHED_GAMES)]["Elo"] for name, curve in curves.items()}
    _plot(lab, curves, marked["TDLeaf"])

    gain = marked["TDLeaf"]
    lab.claim(
        f"TDLeaf gains about {PUBLISHED_GAIN} Elo in {PUBLISHED_GAMES} games",
        "from 1650 to 2100, against people on a server",
        f"{gain:+.0f} over material alone at depth {CURVE_DEPTH}, from self-play",
        above("the gain in Elo", gain, ABOUT * PUBLISHED_GAIN, ".0f"),
    )
    depth = lab.size(4, 3)
    end = curves["TDLeaf"][-1]
    deep = _gain(lab, "tdleaf", last["TDLeaf"], depth, lab.size(30, 10))
    seconds = end["processor seconds"]
    for target, minutes in TARGETS.items():
        measured = f"{deep:+.0f} at depth {depth}, after {end['games']:,} games in {seconds:.0f} s"
        in_time = counted(f"it took at most {minutes} minutes", seconds <= 60 * minutes * 1.01)
        judged = all_of(above("the gain in Elo", deep, target), in_time)
        lab.claim(
            f"TDLeaf gains {target} Elo at equal depth within {minutes} minutes", "our own mark", measured, judged
        )
    for better, worse, published in (
        ("TDLeaf", "TD", "KnightCap's reason to learn at the leaves"),
        ("TreeStrap", "TDLeaf", "2157 against 1068 Elo, from random weights (Veness et al., 2009)"),
    ):
        matches = []
        for seed in seeds:
            first, second = (_player(last[each][seed], CURVE_DEPTH) for each in (better, worse))
            name = f"{better}-{worse}-{seed}-{lab.minutes}"
            matches.append(lab.match(name, "chess", first, second, lab.size(100, 10), seed=seed))
        score = score_of(*matches)
        measured = f"it scores {score:.0%} against {worse}, both as they ended"
        lab.claim(f"{better} learns more than {worse}", published, measured, above("its score", score, 0.5, ".0%"))
    lab.note("Material alone cannot tell quiet moves apart, so almost any sense of position is worth much against it.")


def _plot(lab: Lab, curves: dict[str, list[dict[str, Any]]], marked: Interval) -> None:
    with lab.plot("curves", "Chess from material alone") as (axes,):
        for name, curve in curves.items():
            draw_band(axes, [row["games"] for row in curve], [row["Elo"] for row in curve], marker="o", label=name)
        axes.axvline(PUBLISHED_GAMES, color="grey", linewidth=0.8, linestyle="--")
        axes.set(xscale="log", xlabel="Games of self-play", ylabel=f"Elo gained, at depth {CURVE_DEPTH}")
        axes.set_title(f"Dashed: {PUBLISHED_GAMES} games, where TDLeaf has gained {marked.mean:.0f}")
        marks = [row["games"] for row in curves["TDLeaf"]]
        axes.set_xticks(marks, [f"{games:,}" for games in marks])
        axes.minorticks_off()
        axes.legend(loc="upper left")
