"""Samuel, 1959: rote learning at three plies, with his 53,000 positions and the million that he wished for."""

from __future__ import annotations

from typing import Any

from plyforge.evaluation import Model, load_model
from plyforge.evaluation.model_file import write_model
from plyforge.experiments.intervals import Interval, draw_band, interval
from plyforge.experiments.lab import Lab
from plyforge.experiments.samuel import GAME, duel, from_books, new_learner, score
from plyforge.experiments.verdicts import above, below
from plyforge.games import load_rules
from plyforge.learning.learner import Budget
from plyforge.memory.rote_report import costs

DEPTH = 3
SAMUELS = 53_000
MILLION = 1_000_000
MARKS = (3000, 10_000, 25_000, SAMUELS, 100_000, 250_000, 500_000, MILLION)
TABLES_FILE = "tables.safetensors"


def _learn_tables(lab: Lab) -> None:
    write_model(from_books(lab, "signature", lab.seed, lab.size(None, 1000)), lab.folder / TABLES_FILE)


def _fill(lab: Lab, seed: int, sizes: tuple[int, int], tables: Model | None, games: int) -> list[dict[str, Any]]:
    """Self-play, with a look at the memory at each mark, and matches at the two sizes."""
    learner: Any = new_learner(lab, "rote", "memory", seed, depth=DEPTH)
    steps = learner.learn(Budget(None, None))
    points = []
    progress = lab.progress(f"seed {seed}")
    for mark in (mark for mark in MARKS if mark <= sizes[1]):
        while learner.table.count < mark:
            next(steps)
            progress(learner.table.count / sizes[1], f"{learner.table.count:,} positions")
        point = {"mark": mark, "games": learner.games, **learner.metrics()}
        points.append(point)
        if mark in sizes:
            model = learner.model()
            point |= costs(model, DEPTH) | {"itself": duel(lab, model, model.inner, DEPTH, games, seed)}
            point["tables"] = tables and duel(lab, model, tables, DEPTH, games, seed)
    return points


def run(lab: Lab) -> None:
    sizes = (SAMUELS, lab.size(MILLION, 100_000))
    games = lab.size(160, 30)
    seeds = lab.seeds(3, 2)
    tables = None
    if lab.sources:
        lab.step("tables", _learn_tables, lab)
        tables = load_model(load_rules(GAME), lab.folder / TABLES_FILE)
    runs = [lab.step(f"seed {seed}", _fill, lab, seed, sizes, tables, games) for seed in seeds]
    points = {column[0]["mark"]: column for column in zip(*runs, strict=True)}

    def mean(mark: int, key: str, factor: float = 1) -> Interval:
        return interval(point[key] * factor for point in points[mark])

    def share(mark: int, depth: int) -> Interval:
        percents = (100 * point[f"depth_{depth}_or_more"] / point["records"] for point in points[mark])
        return interval(percents).within(0, 100)

    def scored(mark: int, against: str) -> Interval:
        return score([point[against] for point in points[mark]])

    rows = [
        {
            "positions": mark,
            "games": round(mean(mark, "games").mean),
            "hit rate %": mean(mark, "hit_rate", 100),
            "mean effective depth": mean(mark, "effective_depth"),
            "records at depth 6 or more %": share(mark, 6),
            "at 9 or more %": share(mark, 9),
        }
        for mark in points
    ]
    lab.table("memory", f"Self-play at depth {DEPTH}; hits and depth are of the games since the row above", rows)
    opponents = {"itself": "the same without memory"} | ({"tables": "tables from books"} if tables else {})
    results: list[dict[str, Any]] = [
        {"positions": mark, **{f"against {name} %": scored(mark, key).times(100) for key, name in opponents.items()}}
        for mark in sizes
    ]
    if tables:
        plain = [
            lab.step(f"no memory, seed {seed}", duel, lab, "builtin", tables, DEPTH, games, seed) for seed in seeds
        ]
        results.insert(0, dict.fromkeys(results[0]) | {"positions": 0})
        results[0]["against tables from books %"] = score(plain).times(100)
    lab.table("scores", f"Scores of the built-in evaluation with memory, {games * len(seeds)} games each", results)

    with lab.plot("rote", f"Rote learning at depth {DEPTH}", columns=3) as (hits, depths, scores):
        draw_band(hits, list(points), [mean(mark, "hit_rate", 100) for mark in points], marker="o")
        for depth in (6, 9):
            draw_band(depths, list(points), [share(m, depth) for m in points], marker="o", label=f"{depth} or more")
        for key, name in opponents.items():
            draw_band(
                scores, sizes, [scored(mark, key).times(100) for mark in sizes], marker="o", label=f"against {name}"
            )
        scores.axhline(50, color="grey", linewidth=0.8)
        for axes, label in (
            (hits, "Leaves found in memory, %"),
            (depths, "Records by effective depth, %"),
            (scores, "Score, %"),
        ):
            axes.set(
                xscale="log", xlabel="Positions in memory", ylabel=label, ylim=(0, 100 if axes is scores else None)
            )
        depths.legend()
        scores.legend()

    small, large = sizes
    lab.note("Lines through repeated endings chain without end, which lifts the mean effective depth.")
    lab.note("The memory learns nothing in the matches. Their openings are generated, and self-play may have met some.")
    lab.claim(
        "Stored values raise the effective depth from 3 to 6, then 9",
        "3, 6, 9 and so on",
        f"of {small:,} records, {share(small, 6):.1f} percent reach 6 and {share(small, 9):.1f} reach 9; of {large:,}, "
        f"{share(large, 6):.1f} and {share(large, 9):.1f}; the mean search reaches "
        f"{mean(small, 'effective_depth'):.2f} and {mean(large, 'effective_depth'):.2f}",
        above(f"the mean depth of a search with {small:,} records", mean(small, "effective_depth"), 2 * DEPTH),
    )
    lookup, recompute = (mean(large, f"{name}_seconds", 1e9) for name in ("lookup", "recompute"))
    saving = interval(point["recompute_seconds"] - point["lookup_seconds"] for point in points[large])
    lab.claim(
        "A look-up is cheaper than recomputing",
        "a condition for rote learning to pay",
        f"{lookup.mean:,.0f} ns against {recompute.mean:,.0f} ns",
        above("the time that it saves", saving, 0),
    )
    lab.claim(
        f"{small:,} positions improve play",
        "an above-average novice",
        f"{scored(small, 'itself'):.1%} against the same player without memory",
        above("the score", scored(small, "itself"), 0.5, ".0%"),
    )
    gain = scored(large, "itself")
    lab.claim(
        "A million positions would give master play",
        "an estimate; we ask for 90% against the novice without memory",
        f"{gain:.1%} with {large:,}",
        above("the score", gain, 0.9, ".0%"),
    )
    if not tables:
        lab.note("The comparison with tables learned from books is left out. Give master games with --from.")
        return
    lab.claim(
        "Tables learned from books play better than rote memory",
        "book learning of tables did better",
        f"memory scores {scored(small, 'tables'):.1%} against them, and {scored(large, 'tables'):.1%} with {large:,}",
        below(f"the score with {small:,}", scored(small, "tables"), 0.5, ".0%"),
    )
