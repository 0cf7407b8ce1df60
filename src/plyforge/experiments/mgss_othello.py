"""MGSS* and MGSS2 against alpha-beta in Othello (Russell and Wefald, 1989 and 1991), beside our set values.

Both sides use the hand-written evaluation. As in the papers, the cost is tuned for each depth; here it is tuned to
a share of alpha-beta's nodes, on other openings and with no regard to the score.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plyforge.arena.match import match
from plyforge.arena.result import MatchResult
from plyforge.evaluation import load_model
from plyforge.experiments.duels import LEVEL, REMEDIED, Point, draw_strength, self_taught
from plyforge.experiments.intervals import score_of
from plyforge.experiments.lab import Lab
from plyforge.experiments.verdicts import Judgement, above, all_of, below, counted
from plyforge.game.position import Position
from plyforge.games import load_rules
from plyforge.players.player import player
from plyforge.search.selective.error_plot import draw_errors

GAME = "othello"
PLAYERS = {"mgss": "mgss", "mgss2": "mgss2", "mgss-sets": "mgss-sets"}
SHARE = 0.6  # of alpha-beta's nodes, at which the cost aims
CAP = 6  # the most nodes for one move, as a multiple of alpha-beta's
FIRST_COST = 5.0  # in discs, for a search of one node
LEAST_COST = 1e-7
STEEPEST = 20.0  # the greatest factor by which one match changes the cost
PILOT_SEED = 1 << 20
EQUAL_TIME = 0.01


def _tuned(kind: str, rival: str, seed: int, games: int) -> dict[str, Any]:
    """Play a few short matches. Each moves the cost by how far its nodes were from the aim."""
    nodes = match(GAME, rival, rival, 4, seed=seed, workers=1).nodes_per_move[0]
    cost = FIRST_COST / nodes
    cap = round(CAP * nodes)
    for count in (games // 4, games // 4, games // 2, games):
        result = match(GAME, player(kind, cost=cost, nodes=cap), rival, count, seed=seed, workers=1)
        ours, theirs = result.nodes_per_move
        cost = max(cost * min(max(ours / (SHARE * theirs), 1 / STEEPEST), STEEPEST), LEAST_COST)
    return {"cost": float(f"{cost:.2g}"), "nodes": cap}


def _choosing(kind: str, settings: dict[str, Any]) -> float:
    """The share of the steps' time that goes into choosing leaves: the median search, since other work may intrude."""
    start = Position(load_rules(GAME)).after("f5", "d6")
    shares = []
    with player(kind, **settings).start(start.rules) as seat:
        search: Any = seat.agent
        search.timed = True
        for position in map(start.play, start.codes):
            while not position.over:
                search.choosing = search.growing = 0
                position = position.play(seat.think(position).code)
                if search.growing:
                    shares.append(search.choosing / (search.choosing + search.growing))
    return float(np.median(shares or [0]))


def _versus(result: MatchResult) -> str:
    return f"{score_of(result):.1%} on {result.nodes_per_move[0] / result.nodes_per_move[1]:.0%} of its nodes"


def _scores_above(results: list[MatchResult], mark: float, most_nodes: float) -> Judgement:
    is_thrifty = all(result.nodes_per_move[0] <= most_nodes * result.nodes_per_move[1] for result in results)
    scores = (above("each score", score_of(result), mark, ".0%") for result in results)
    return all_of(*scores, counted(f"it uses at most {most_nodes:.0%} of the nodes", is_thrifty))


def _by_depth(lab: Lab) -> tuple[dict[str, dict[int, MatchResult]], dict[str, list[float]]]:
    results: dict[str, dict[int, MatchResult]] = {name: {} for name in PLAYERS | REMEDIED}
    shares: dict[str, list[float]] = {name: [] for name in results}
    rows = []
    for depth in range(2, 7):
        rival = f"alphabeta:depth={depth}"
        for name, kind in (PLAYERS | REMEDIED).items():
            games = lab.size(400 if name in ("mgss", "mgss-sets") and depth >= 3 else 100, 8)
            if name in REMEDIED:  # these never stop for the cost
                settings: dict[str, Any] = {"nodes": math.ceil(0.7 * results["mgss"][depth].nodes_per_move[1])}
            else:
                pilot = lab.size(32 if name == "mgss-sets" else 8, 8)
                settings = lab.step(f"cost {name} {depth}", _tuned, kind, rival, PILOT_SEED + lab.seed, pilot)
            result = results[name][depth] = lab.match(f"{name} {depth}", GAME, player(kind, **settings), rival, games)
            shares[name].append(lab.step(f"choosing {name} {depth}", _choosing, kind, settings))
            row = {"depth": depth, "player": str(player(kind, **settings)), "games": games, **Point.of(result).row()}
            theirs = {"its nodes": result.nodes_per_move[1], "its ms": 1000 * result.seconds_per_move[1]}
            rows.append(row | theirs | {"time choosing %": 100 * shares[name][-1]})
    lab.table("depths", "Against ordered alpha-beta with a transposition table", rows)
    with lab.plot("strength", "Othello, against alpha-beta at depths 2 to 6", columns=2) as axes:
        curves = {name: [Point.of(result) for result in row.values()] for name, row in results.items()}
        even = score_of(results["mgss"][2])._replace(mean=0.5, low=0.5, high=0.5)
        rivals = results["mgss-sets"].values()
        curves["alpha-beta"] = [Point(r.nodes_per_move[1], 1000 * r.seconds_per_move[1], even) for r in rivals]
        draw_strength(axes, curves, "alpha-beta")
    return results, shares


def run(lab: Lab) -> None:
    results, shares = _by_depth(lab)
    with lab.plot("errors", "One-ply errors of the hand-written evaluation", columns=2) as axes:
        draw_errors(axes, load_model(load_rules(GAME), "builtin"))

    def summary(name: str, depths: tuple[int, ...]) -> str:
        return "; ".join(f"depth {depth}: {_versus(results[name][depth])}" for depth in depths)

    mgss = results["mgss"]
    sets = [results["mgss-sets"][depth] for depth in (4, 5, 6)]
    lab.claim(
        "MGSS* beats alpha-beta at depths 3 to 5, on fewer nodes",
        "clearly ahead at 3 and 4, slightly at 5",
        summary("mgss", (3, 4, 5)),
        _scores_above([mgss[depth] for depth in (3, 4, 5)], 0.5, 1.0),
    )
    behind = below("its score", score_of(mgss[6]), 0.5, ".0%")
    lab.claim("MGSS* falls behind at depth 6", "poor at 6", summary("mgss", (6,)), behind)
    lab.claim(
        "MGSS2 holds its own against deep alpha-beta on far fewer nodes",
        "up to thirteen times as effective",
        summary("mgss2", (4, 5, 6)),
        _scores_above([results["mgss2"][depth] for depth in (4, 5, 6)], LEVEL, 0.5),
    )
    medians = {name: float(np.median(shares[name])) for name in PLAYERS}
    lab.claim(
        "Choosing leaves takes a small share of the time",
        "small",
        ", ".join(f"{name} {share:.0%}" for name, share in medians.items()),
        counted("in mgss it is under a quarter", medians["mgss"] < 0.25),
    )
    lab.claim(
        "Set values score 55% at depths 4 to 6, on at most 70% of alpha-beta's nodes",
        "our own claim",
        summary("mgss-sets", (4, 5, 6)),
        _scores_above(sets, 0.55, 0.7),
    )
    common = {"time": EQUAL_TIME, "eval": self_taught(lab, GAME)}
    timed = lab.match(
        "equal time", GAME, player("mgss-sets", **common), player("alphabeta", **common), lab.size(100, 4)
    )
    lab.claim(
        "Set values match alpha-beta at 10 ms a move, with a self-taught evaluator",
        "not shown before",
        _versus(timed),
        above("their score", score_of(timed), LEVEL, ".0%"),
    )
