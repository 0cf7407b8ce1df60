"""The textbook's facts about minimax: pruning (Knuth and Moore, 1975), chance, the horizon, and noisy leaves."""

from __future__ import annotations

import math
import random
from typing import Any

import numpy as np

from plyforge.experiments.intervals import Interval, draw_band, interval
from plyforge.experiments.lab import Lab
from plyforge.experiments.uniform_dice import CHOICES, UniformDice
from plyforge.experiments.verdicts import above, all_of, below, counted
from plyforge.game.position import Position
from plyforge.game.turns import CHANCE
from plyforge.games import load_rules
from plyforge.players.player import player
from plyforge.search.agent import Analysis, Request
from plyforge.search.alphabeta import AlphaBeta
from plyforge.search.trees import typed

SEARCHES = {
    "minimax": "minimax:quiescence=false",
    "unordered alpha-beta": "alphabeta:quiescence=false,table=false,ordering=false",
    "ordered alpha-beta": "alphabeta:quiescence=false",
}
ROLLS = (1, 2, 3, 6, 11, 21)
DICE_DEPTH = 4
STEADY = (100, 101, 102)
RISKY = (99, 1000, 1000)
NOISES = (0.0, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
BLUNDER = 0.9  # pawns
JUDGE_DEPTH = 5


def _think(position: Position, who: str, depth: int, lines: int = 1) -> Analysis:
    with player(who, depth=depth).start(position.rules) as seat:
        return seat.think(position, Request(depth=depth, lines=lines, always_search=True))


def _middle_game(game: str, seed: int, plies: int) -> Position:
    """Reached by shallow search, with a random move now and then."""
    generator = random.Random(seed)
    position = Position(load_rules(game))
    with player("alphabeta:depth=2").start(position.rules) as seat:
        while position.ply < plies and not position.over:
            explores = position.ply < 4 or generator.random() < 0.15
            position = position.play(generator.choice(position.codes) if explores else seat.think(position).code)
    return _middle_game(game, seed + (1 << 32), plies) if position.over else position


def _count_nodes(seed: int, deepest: int) -> dict[str, Any]:
    position = _middle_game("othello", seed, 20)
    found = {name: [_think(position, who, d) for d in range(1, deepest + 1)] for name, who in SEARCHES.items()}
    same = all(len({each.value for each in row}) == 1 for row in zip(*found.values(), strict=True))
    return {"same": same, **{name: [each.nodes for each in row] for name, row in found.items()}}


def _geometric(values: Any) -> Interval:
    return Interval(*map(math.exp, interval(map(math.log, values))))


def _pruning(lab: Lab) -> None:
    deepest = lab.size(7, 5)
    depths = range(1, deepest + 1)
    counts = [lab.step(f"nodes {s}", _count_nodes, s, deepest) for s in lab.seeds(12, 4)]
    nodes = {name: [_geometric(count[name][d - 1] for count in counts) for d in depths] for name in SEARCHES}
    # Growth over two plies at a time, since odd and even depths differ; as a power of minimax's.
    growth = {name: [(c[name][-1] / c[name][-5]) ** 0.25 for c in counts] for name in SEARCHES}
    power = {name: interval(map(math.log, growth[name], growth["minimax"])) for name in SEARCHES}
    b = _geometric(growth["minimax"]).mean
    rows = [{"depth": d, **{n: nodes[n][d - 1] for n in nodes}, "b^d": b**d, "b^(d/2)": b ** (d / 2)} for d in depths]
    lab.table("nodes", f"Nodes in {len(counts)} Othello positions (geometric mean), b = {b:.1f}", rows)
    with lab.plot("nodes", "Nodes against depth, in Othello") as (axes,):
        for name, curve in nodes.items():
            draw_band(axes, depths, curve, marker="o", label=name)
        for share, style, label in ((1, "--", "$b^d$"), (0.5, ":", "$b^{d/2}$")):
            axes.plot(depths, [b ** (share * d) for d in depths], style, color="grey", label=label)
        axes.set(yscale="log", xlabel="Depth", ylabel="Nodes", xticks=depths, title=f"b = {b:.1f}")
        axes.legend()
    same = sum(count["same"] for count in counts)
    lab.claim(
        "Alpha-beta finds minimax's value",
        "always",
        f"at every depth in {same} of {len(counts)} positions",
        counted("the values agree in every position", same == len(counts)),
    )
    unordered = power["unordered alpha-beta"]
    ordered = power["ordered alpha-beta"]
    lab.claim(
        "Unordered alpha-beta grows no faster than about b^(3d/4)",
        "exponent 0.75, against 1 for minimax",
        f"exponent {unordered:.2f}",
        below("the exponent", unordered, 0.75),
    )
    lab.claim(
        "Good ordering brings alpha-beta near b^(d/2)",
        "exponent 0.5 with perfect ordering",
        f"exponent {ordered:.2f}, earlier iterations included",
        below("the exponent", ordered, 0.625),
    )


def _dice_nodes() -> list[int]:
    rules = load_rules(UniformDice)
    starts = [Position.parse(rules, f"turn=0 rolls={rolls} lead=0 mover=0") for rolls in ROLLS]
    return [_think(start, "expectiminimax", DICE_DEPTH).nodes for start in starts]


def _backgammon_nodes(seed: int) -> list[int]:
    generator = random.Random(seed)
    position = Position(load_rules("backgammon"))
    while position.ply < 12 or position.turn == CHANCE:
        position = position.play(generator.choice(position.codes))
    return [_think(position, "expectiminimax", depth).nodes for depth in (1, 2)]


def _chance(lab: Lab) -> None:
    nodes = lab.step("dice", _dice_nodes)
    b = CHOICES
    leaves = [b**DICE_DEPTH * rolls ** (DICE_DEPTH - 1) for rolls in ROLLS]
    rows = [{"rolls": r, "nodes": n, "b^d n^(d-1)": f} for r, n, f in zip(ROLLS, nodes, leaves, strict=True)]
    lab.table("rolls", f"Expectiminimax to depth {DICE_DEPTH}, with {b} moves a turn", rows)
    with lab.plot("rolls", "Expectiminimax against the number of rolls") as (axes,):
        axes.loglog(ROLLS, nodes, marker="o", label=f"nodes at depth {DICE_DEPTH}")
        axes.loglog(ROLLS, leaves, "--", color="grey", label="$b^d n^{d-1}$")
        axes.set_xticks(ROLLS, map(str, ROLLS))
        axes.set_xticks([], minor=True)
        axes.set(xlabel="Distinct rolls, n", ylabel="Nodes")
        axes.legend()
    slope = math.log(nodes[-1] / nodes[-2]) / math.log(ROLLS[-1] / ROLLS[-2])
    real = [lab.step(f"backgammon {seed}", _backgammon_nodes, seed) for seed in lab.seeds(12, 4)]
    factor = _geometric(second / first for first, second in real)
    lab.claim(
        "Each further decision multiplies expectiminimax's work by the number of rolls, n",
        f"growth as n^{DICE_DEPTH - 1} at depth {DICE_DEPTH}; in backgammon 21 rolls of about 20 plays each",
        f"n^{slope:.2f}; in backgammon a second decision costs {factor:.0f} times the first",
        counted(f"the power of n is within 0.2 of {DICE_DEPTH - 1}", abs(slope - (DICE_DEPTH - 1)) < 0.2),
    )


def _horizon_losses(seed: int, count: int) -> list[dict[str, Any]]:
    """What each search's move loses, by a deeper search of every move."""
    found = []
    for index in range(count):
        position = _middle_game("chess", seed * count + index, 24)
        row: dict[str, Any] = {"position": position.text}
        with player("alphabeta:eval=material").start(position.rules) as judge:
            best = judge.think(position, Request(depth=JUDGE_DEPTH, always_search=True)).lines[0]
            for name, quiescence in (("plain", "false"), ("quiescent", "true")):
                chosen = _think(position, f"alphabeta:eval=material,quiescence={quiescence}", 3)
                request = Request(depth=JUDGE_DEPTH, among=(chosen.code,), always_search=True)
                true = judge.think(position, request).lines[0]
                loss = None if best.estimate is None or true.estimate is None else best.estimate - true.estimate
                row[name] = {"line": " ".join(chosen.pv), "value": chosen.value, "true": true.value, "loss": loss}
        if row["plain"]["loss"] is not None and row["quiescent"]["loss"] is not None:
            found.append(row)
    return found


def _horizon(lab: Lab) -> None:
    groups = [lab.step(f"horizon {seed}", _horizon_losses, seed, lab.size(30, 10)) for seed in lab.seeds(6, 2)]
    rows = [row for group in groups for row in group]
    unit = _think(Position.parse(load_rules("chess"), "7k/8/8/8/8/8/P7/K7 w"), "alphabeta:eval=material", 1).value or 1
    share = {
        name: interval(row[name]["loss"] >= BLUNDER * unit for row in rows).within(0, 1)
        for name in ("plain", "quiescent")
    }
    saved = interval(
        (row["plain"]["loss"] >= BLUNDER * unit) - (row["quiescent"]["loss"] >= BLUNDER * unit) for row in rows
    )
    worst = max(rows, key=lambda row: row["plain"]["loss"] - row["quiescent"]["loss"])
    example = [
        {
            "search": name,
            "line": worst[name]["line"],
            "pawns expected": worst[name]["value"] / unit,
            "pawns by deeper search": worst[name]["true"] / unit,
            "blunders in all positions %": share[name].times(100),
        }
        for name in share
    ]
    lab.table("horizon", f"Three plies of chess on material alone, in `{worst['position']}`", example)
    lab.claim(
        "A fixed depth blunders at its horizon, and quiescence search cures it",
        "losses are pushed out of sight, or a capture's answer is missed",
        f"a pawn or more is lost in {share['plain']:.0%} of {len(rows)} chess positions, "
        f"and in {share['quiescent']:.0%} with quiescence",
        above("the share of positions that quiescence saves, less those that it spoils", saved, 0),
    )


def _risky_is_better(seed: int, trials: int) -> list[float]:
    """For each size of the leaves' errors, how often the move with the worse minimax value is truly the better."""
    errors = np.random.default_rng(seed).standard_normal((2, trials, 3))
    return [float(np.mean((RISKY + n * errors[0]).min(1) > (STEADY + n * errors[1]).min(1))) for n in NOISES]


def _noise(lab: Lab) -> None:
    steady, risky = (" ".join(map(str, leaves)) for leaves in (STEADY, RISKY))
    position, model = typed(f"max(risky=min({risky}) steady=min({steady}))")
    choice = AlphaBeta(position.rules, model).think(position, Request(depth=2)).move
    runs = [lab.step(f"noise {seed}", _risky_is_better, abs(seed), 100_000) for seed in lab.seeds(8, 4)]
    shares = [interval(column).times(100) for column in zip(*runs, strict=True)]
    rows = [{"error of a leaf": n, "99 1000 1000 is truly better %": s} for n, s in zip(NOISES, shares, strict=True)]
    lab.table("noise", "Leaves with independent normal errors of so great a standard deviation", rows)
    with lab.plot("noise", "Minimax prefers 100 101 102 to 99 1000 1000") as (axes,):
        draw_band(axes, NOISES, shares, marker="o")
        axes.axhline(50, color="grey", linewidth=0.8)
        axes.set(xlabel="Standard deviation of a leaf's error", ylabel="Its choice is the worse move, %")
    wrong = shares[NOISES.index(8)]
    lab.claim(
        "Minimax prefers replies of 100, 101, 102 to 99, 1000, 1000, and with noisy leaves that is wrong",
        "one leaf near 100 is less of a risk than three",
        f"it chooses the {choice} move, which at an error of 8 is the worse in {wrong.times(0.01):.1%} of trees",
        all_of(counted("it chooses the steady move", choice == "steady"), above("its errors in percent", wrong, 50)),
    )


def run(lab: Lab) -> None:
    for part in (_pruning, _chance, _horizon, _noise):
        part(lab)
