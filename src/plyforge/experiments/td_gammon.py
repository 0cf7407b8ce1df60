"""TD-Gammon (Tesauro, 1992): a network that starts from nothing learns backgammon by playing itself."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Any

from plyforge.arena.result import MatchResult
from plyforge.errors import PlyforgeError
from plyforge.experiments.intervals import draw_band, interval, score_of
from plyforge.experiments.lab import Lab
from plyforge.experiments.verdicts import above, all_of, counted
from plyforge.games import load_rules
from plyforge.players.player import Player, player

GAME = "backgammon"
GNUBG = "gnubg:plies=0"
TARGET = 0.42
TARGET_MINUTES = 15
FIRST_GAMES = 5000


def _greedy(model: Path | str) -> Player:
    return player("star2", depth=1, eval=model)


def _stage(lab: Lab, method: str, seed: int, path: Path, budget: dict[str, Any]) -> dict[str, Any]:
    """Go on with the seed's run, and keep its model as it then is."""
    run = lab.train(f"{method}-{seed}", GAME, method=method, seed=seed, **budget)
    shutil.copyfile(run.model, path)
    return {"games": run.games, "seconds": run.seconds}


def _plan(lab: Lab) -> list[tuple[dict[str, Any], range]]:
    """Budgets, each with the seeds that go so far. The long ones are for the first seed alone."""
    seeds = lab.seeds(3, 2)
    stages: list[tuple[dict[str, Any], range]] = []
    stages += [({"games": games}, seeds) for games in lab.size([FIRST_GAMES, 20_000], [1000, FIRST_GAMES])]
    if lab.minutes:
        return [*stages, ({"minutes": lab.minutes}, seeds[:1])]
    return stages + [({"games": games}, seeds[:1]) for games in lab.size([60_000, 250_000], [])]


def run(lab: Lab) -> None:
    rows: list[dict[str, Any]] = []
    models: list[dict[int, Path]] = []

    def against(stage: int, opponent: Any, label: str, games: int) -> list[MatchResult]:
        return [
            lab.match(f"{model.stem}-{label}", GAME, _greedy(model), opponent, games, seed=seed)
            for seed, model in models[stage].items()
        ]

    for budget, seeds in _plan(lab):
        ((unit, amount),) = budget.items()
        models.append({seed: lab.folder / "runs" / f"seed-{seed}-{amount}-{unit}.safetensors" for seed in seeds})
        done = [lab.step(path.stem, _stage, lab, "td-gammon", seed, path, budget) for seed, path in models[-1].items()]
        row = {key: round(interval(each[key] for each in done).mean) for key in ("games", "seconds")}
        wins = score_of(*against(-1, _greedy("builtin"), "builtin", lab.size(400, 100)))
        rows.append({**row, "seeds": len(seeds), "wins, %": wins.times(100)})
    lab.table("curve", "Against the built-in evaluation, both at one ply", rows)
    with lab.plot("curve", "TD-Gammon: 198 inputs, 80 hidden units") as (axes,):
        draw_band(axes, [row["games"] for row in rows], [row["wins, %"] for row in rows], marker="o")
        axes.axhline(50, color="grey", linewidth=0.8)
        axes.set(xscale="log", xlabel="Games of self-play", ylabel="Wins against the built-in evaluation, %")

    wins = score_of(*against([row["games"] for row in rows].index(FIRST_GAMES), "random", "random", 200))
    lab.claim(
        f"After {FIRST_GAMES:,} games it wins 95% against random play",
        "our own mark",
        f"{wins:.1%}",
        above("the share", wins, 0.95, ".0%"),
    )

    # Later versions of TD-Gammon added features to the raw inputs, and so does the default network.
    budget = {"minutes": lab.minutes} if lab.minutes else {"games": lab.size(120_000, 3000)}
    path = lab.folder / "runs" / f"features-{next(iter(budget.values()))}.safetensors"
    featured = lab.step(path.stem, _stage, lab, "td", lab.seeds(1, 1)[0], path, budget)
    published = "level with the best programs of its day after 300,000 games"
    _against_gnubg(lab, "On raw inputs", published, list(models[-1].values())[0], rows[-1])
    _against_gnubg(lab, "With added features", "lost only 13 points in 51 games against experts", path, featured)


def _against_gnubg(lab: Lab, inputs: str, published: str, model: Path, learned: dict[str, Any]) -> None:
    claim = f"{inputs}, within {TARGET_MINUTES} minutes, it wins {TARGET:.0%} against GNU Backgammon at 0-ply"
    try:
        player(GNUBG).start(load_rules(GAME)).close()
    except PlyforgeError as error:
        lab.note(f"{inputs}, the match against GNU Backgammon is left out. {error}")
        return
    result = lab.match(f"{model.stem}-gnubg", GAME, _greedy(model), GNUBG, lab.size(2000, 40))
    wins = score_of(result)
    seconds = learned["seconds"]
    measured = f"{wins:.1%} of {result.games:,} games and {result.points_per_game:+.2f} points a game"
    in_time = counted("it learned in that time", seconds <= 60 * TARGET_MINUTES + 1)  # a run ends just after it
    judged = all_of(above("the share of wins", wins, TARGET, ".0%"), in_time)
    lab.claim(claim, published, f"{measured}, after {learned['games']:,} games in {seconds:.0f} s", judged)
