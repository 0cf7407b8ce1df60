"""The value of computation with chance nodes, against Star2 in backgammon. All use the hand-written evaluation."""

from __future__ import annotations

from plyforge.experiments.duels import ladder, points_of
from plyforge.experiments.lab import Lab
from plyforge.experiments.verdicts import above, all_of, counted
from plyforge.players.player import player

BUDGETS = (2000, 8000)
LEVEL = -0.05  # points a game
PLAYERS = {"mgss": "mgss", "mgss-sets": "mgss-sets"}


def run(lab: Lab) -> None:
    players = {name: {f"nodes={n}": player(kind, nodes=n) for n in BUDGETS} for name, kind in PLAYERS.items()}
    players["mgss, a roll at a time"] = {f"nodes={BUDGETS[-1]}": player("mgss", nodes=BUDGETS[-1], replies=False)}
    players["star2"] = {"depth=1": player("star2:depth=1")}
    results = ladder(lab, "backgammon", players, "star2:depth=2", "Star2 at depth 2", lab.size(150, 6))
    for name, title in (("mgss", "MGSS*"), ("mgss-sets", "Set values")):
        result = results[name][-1]
        share = result.nodes_per_move[0] / result.nodes_per_move[1]
        lab.claim(
            f"{title} with chance nodes can match two plies of Star2, on fewer nodes",
            "preliminary success, without figures",
            f"{points_of(result):+.2f} points a game on {share:.0%} of its nodes",
            all_of(above("its points a game", points_of(result), LEVEL), counted("it uses fewer nodes", share < 1)),
        )
    shallow = points_of(results["star2"][0])
    lab.note(
        f"For scale, Star2 at depth 1 makes {shallow:+.2f} points a game. The two games of a pair share their dice."
    )
