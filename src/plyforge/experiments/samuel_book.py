"""Samuel, 1967: polynomials and signature tables learn the masters' moves. Networks join them."""

from __future__ import annotations

import itertools
from typing import Any

from plyforge.analysis.agreement import GameLine, agreement
from plyforge.errors import PlyforgeError
from plyforge.experiments.intervals import Interval, draw_bars, interval
from plyforge.experiments.lab import Lab
from plyforge.experiments.samuel import GAME, duel, from_books, score
from plyforge.experiments.verdicts import Judgement, above, all_of, any_of
from plyforge.games import load_rules
from plyforge.learning.recorded import recorded_games
from plyforge.players.player import player

HOLDOUT = 5
PLAY_DEPTH = 4
QUICK_GAMES = 400
VARIANT_GAMES = 3000
COUNTS = {"rule": "counts"}
COARSE = {"tables": 6, "shape": "5x3x3x3", "levels": "5x15"}  # Samuel's later layout
MATERIAL = "material alone"
POLYNOMIAL = "polynomial, softmax"
TABLES = "tables, softmax"
NETWORK = "network, board"
HIS_POLYNOMIAL = "polynomial, Samuel's counts"
HIS_TABLES = "tables, Samuel's counts and layout"
FINE_TABLES = "finer tables, Samuel's counts"
EVALUATORS: dict[str, tuple[str, dict[str, Any]]] = {
    HIS_POLYNOMIAL: ("polynomial", COUNTS),
    HIS_TABLES: ("signature", COUNTS | COARSE),
    FINE_TABLES: ("signature", COUNTS),
    POLYNOMIAL: ("polynomial", {}),
    TABLES: ("signature", {}),
    "network, terms": ("network", {"inputs": "terms", "epochs": 2.0}),
    NETWORK: ("network", {}),
}
VARIANTS: dict[str, dict[str, Any]] = {
    "Samuel's layout": COARSE,
    "the same, related terms together": COARSE | {"grouping": "related"},
    "the same, random groups": COARSE | {"grouping": "random"},
    "the same, one phase": COARSE | {"phases": 1},
    "finer: 9 tables of 7x5x3x3, 15 and 25 levels": {},
}
FAR_BETTER = 0.1  # in the coefficient


def _measure(lab: Lab, seed: int, model: str, changes: Any, games: int | None, plays: int) -> dict[str, Any]:
    """Each seed is judged on its own part of the held-out games, so that the intervals cover the choice of games."""
    rules = load_rules(GAME)
    seeds = _seeds(lab)
    learned = from_books(lab, model, seed, games, holdout=HOLDOUT, **changes) if model else "material"
    read: list[GameLine] = list(itertools.islice(recorded_games(rules, lab.sources), games))
    if len(read) < HOLDOUT * len(seeds):
        raise PlyforgeError(f"samuel-book needs at least {HOLDOUT * len(seeds)} games, not {len(read)}. Give more.")
    held_out = read[HOLDOUT - 1 :: HOLDOUT][seeds.index(seed) :: len(seeds)]
    found = agreement(rules, held_out, player("alphabeta", depth=1, eval=learned), workers=lab.workers).as_dict()
    return found | {"duel": duel(lab, learned, "material", PLAY_DEPTH, plays, seed) if plays and model else None}


def _seeds(lab: Lab) -> range:
    return lab.seeds(3, 2)


def _trials(lab: Lab, name: str, *arguments: Any) -> list[dict[str, Any]]:
    return [lab.step(f"{name}, seed {seed}", _measure, lab, seed, *arguments) for seed in _seeds(lab)]


def _mean(trials: list[dict[str, Any]], key: str) -> Interval:
    return interval(trial[key] for trial in trials)


def _gap(a: list[dict[str, Any]], b: list[dict[str, Any]], key: str) -> Interval:
    return interval(first[key] - second[key] for first, second in zip(a, b, strict=True))


def _variants(lab: Lab) -> None:
    rows = []
    for name, layout in {"polynomial": None, **VARIANTS}.items():
        row: dict[str, Any] = {"evaluator": name}
        for rule in ("counts", "softmax"):
            changes = {"rule": rule, **(layout or {})}
            model = "polynomial" if layout is None else "signature"
            trials = _trials(lab, f"variant {name}, {rule}", model, changes, VARIANT_GAMES, 0)
            row[f"first %, {rule}"] = _mean(trials, "top1").times(100)
        rows.append(row)
    lab.table("tables", f"Groups, phases and quantising, on at most {VARIANT_GAMES:,} games", rows)


def run(lab: Lab) -> None:
    games = lab.size(None, QUICK_GAMES)
    plays = lab.size(120, 16)
    found = {name: _trials(lab, name, *how, games, plays) for name, how in EVALUATORS.items()}
    scores = {name: score([trial["duel"] for trial in trials]) for name, trials in found.items()}
    found = {MATERIAL: _trials(lab, MATERIAL, "", {}, games, 0), **found}
    firsts = {name: _mean(trials, "top1") for name, trials in found.items()}
    rows = [
        {
            "evaluator": name,
            "first %": firsts[name].times(100),
            "in the first two %": _mean(trials, "top2").times(100),
            "coefficient": _mean(trials, "coefficient"),
            "score against material %": scores[name].times(100) if name in scores else None,
        }
        for name, trials in found.items()
    ]
    lab.table("agreement", "The master's move in held-out games, with captures resolved", rows)
    with lab.plot("agreement", "Learning from book moves", columns=2) as (left, right):
        draw_bars(left, {name: share.times(100) for name, share in firsts.items()})
        draw_bars(right, {name: scores.get(name, Interval(0.5, 0.5, 0.5)).times(100) for name in found}, color="C1")
        left.set(xlabel="The master's move ranks first, %")
        right.set(xlabel=f"Score against material alone at depth {PLAY_DEPTH}, %", yticklabels=[], xlim=(0, 100))
        right.axvline(50, color="grey", linewidth=0.8)
    if not lab.quick:
        _variants(lab)
    held_out = {key: sum(trial[key] for trial in found[MATERIAL]) for key in ("games", "positions")}
    lab.note(
        f"Every fifth game is held out: {held_out['games']:,} games, {held_out['positions']:,} positions. "
        "They share opening positions with the rest, which favours models that can memorise. "
        f"A score is of {plays * len(_seeds(lab))} games at depth {PLAY_DEPTH}, on generated openings."
    )

    def has_learned(name: str) -> Judgement:
        lead = _gap(found[name], found[MATERIAL], "top1")
        return all_of(above("the lead over material", lead, 0), above("the score", scores[name], 0.5, ".0%"))

    lab.claim(
        "Book moves teach a polynomial and signature tables to predict the master, and to play",
        "both learned from books",
        f"first in {firsts[POLYNOMIAL]:.1%} and {firsts[TABLES]:.1%}, against {firsts[MATERIAL]:.1%} for material; "
        f"they score {scores[POLYNOMIAL]:.0%} and {scores[TABLES]:.0%}",
        all_of(has_learned(POLYNOMIAL), has_learned(TABLES)),
    )
    pairs = (HIS_TABLES, HIS_POLYNOMIAL), (FINE_TABLES, HIS_POLYNOMIAL), (TABLES, POLYNOMIAL)
    his, fine, ours = (_gap(found[tables], found[polynomial], "coefficient") for tables, polynomial in pairs)
    lab.claim(
        "Signature tables learn far better than the polynomial",
        f"far better; we ask for {FAR_BETTER} more in the coefficient, by the same rule",
        f"by Samuel's counts it gains {his:+.3f} with his layout and {fine:+.3f} with finer tables; "
        f"by softmax, {ours:+.3f}",
        any_of(*(above("one of the gains", gain.among(3), FAR_BETTER) for gain in (his, fine, ours))),
    )
    gap = _gap(found[TABLES], found[POLYNOMIAL], "top1").times(100)
    lab.claim(
        "Tables capture interactions of terms that a polynomial cannot",
        "the reason given for them",
        f"the master's move is first in {gap:+.1f} more of 100 positions, both fitted by softmax",
        above("that lead", gap, 0),
    )
    lab.claim(
        "A network is a third form that can learn from book moves",
        "proposed, with no figure",
        f"over the terms, first in {firsts['network, terms']:.1%}; over the board, {firsts[NETWORK]:.1%}, "
        f"with a score of {scores[NETWORK]:.0%}",
        has_learned(NETWORK),
    )
