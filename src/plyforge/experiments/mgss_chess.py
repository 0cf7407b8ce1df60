"""Metareasoning in chess, which Russell and Wefald did not try. All use one evaluation, and quiescence search."""

from __future__ import annotations

from plyforge.experiments.duels import LEVEL, REMEDIED, ladder
from plyforge.experiments.intervals import score_of
from plyforge.experiments.lab import Lab
from plyforge.experiments.verdicts import above
from plyforge.players.player import player

BUDGETS = (700, 2000, 6000)
REFERENCE = BUDGETS[1]
PLAYERS = {
    "alphabeta": "alphabeta",
    "mgss": "mgss",
    "mgss remedied": REMEDIED["mgss remedied"],
    "mgss-sets": "mgss-sets",
}


def run(lab: Lab) -> None:
    players = {name: {f"nodes={n}": player(kind, nodes=n) for n in BUDGETS} for name, kind in PLAYERS.items()}
    against = f"alpha-beta at {REFERENCE:,} nodes"
    results = ladder(lab, "chess", players, f"alphabeta:nodes={REFERENCE}", against, lab.size(30, 2))
    for name, title in (("mgss", "MGSS*"), ("mgss-sets", "Set values")):
        result = results[name][BUDGETS.index(REFERENCE)]
        lab.claim(
            f"{title} can match alpha-beta in chess, given as many nodes",
            "never tried",
            f"{score_of(result):.0%}, using {result.nodes_per_move[0]:,.0f} nodes a move of {REFERENCE:,}",
            above("its score", score_of(result), LEVEL, ".0%"),
        )
