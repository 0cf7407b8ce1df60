"""Every selective search and alpha-beta in one round robin, on Othello and on checkers, with the same most nodes."""

from __future__ import annotations

import itertools
import statistics

from plyforge.experiments.duels import REMEDIED, Point, draw_strength
from plyforge.experiments.intervals import interval, score_of
from plyforge.experiments.lab import Lab
from plyforge.experiments.verdicts import above
from plyforge.game.game import game_score
from plyforge.players.player import player

GAMES = ("othello", "checkers")
KINDS = ("alphabeta", "mgss", "mgss2", "mgss-sets", "bstar", "pbstar", "rivest", "conspiracy")
PLAYERS = {kind: kind for kind in KINDS} | REMEDIED
NODES = 1000


def _round_robin(lab: Lab, game: str) -> dict[str, Point]:
    """The best first."""
    scores: dict[str, list[float]] = {name: [] for name in PLAYERS}
    spent: dict[str, list[tuple[float, float]]] = {name: [] for name in PLAYERS}
    crossed: dict[str, dict[str, float | None]] = {name: dict.fromkeys(PLAYERS) for name in PLAYERS}
    for number, pair in enumerate(itertools.combinations(PLAYERS, 2)):
        a, b = (player(PLAYERS[name], nodes=NODES) for name in pair)
        result = lab.match(f"{game} {' v '.join(pair)}", game, a, b, lab.size(16, 2), seed=1000 * lab.seed + number)
        own = [game_score(points) for points in result.points]
        paired = [(first + second) / 2 for first, second in zip(own[::2], own[1::2], strict=True)]
        for side, name in enumerate(pair):
            scores[name] += [1 - score if side else score for score in paired]
            spent[name].append((result.nodes_per_move[side], 1000 * result.seconds_per_move[side]))
            crossed[name][pair[1 - side]] = 100 * (1 - result.score if side else result.score)
    points = {}
    for name in sorted(PLAYERS, key=lambda name: -statistics.fmean(scores[name])):
        nodes, milliseconds = map(statistics.fmean, zip(*spent[name], strict=True))
        points[name] = Point(nodes, milliseconds, interval(scores[name]).within(0, 1))
    rows = [{"player": name, **point.row(), **crossed[name]} for name, point in points.items()]
    lab.table(game, f"{game.title()} at {NODES:,} nodes a move: the score overall, and against each", rows)
    return points


def run(lab: Lab) -> None:
    for game in GAMES:
        points = _round_robin(lab, game)
        with lab.plot(game, f"A round robin in {game}, with at most {NODES:,} nodes a move", columns=2) as axes:
            draw_strength(axes, {name: [points[name]] for name in PLAYERS}, "the field")
        # The round robin only picks the challenger. Its luck there must not count, so it plays on other openings.
        challenger = next(name for name in points if name != "alphabeta")
        a, b = (player(PLAYERS[name], nodes=NODES) for name in (challenger, "alphabeta"))
        score = score_of(lab.match(f"{game} final", game, a, b, lab.size(400, 4), seed=1000 * lab.seed + 999))
        lab.claim(
            f"In {game}, some selective search does better than alpha-beta with as many nodes",
            "each was offered as an alternative to it",
            f"{challenger}, the best in the round robin, scores {score:.0%} against it",
            above("that score, on other openings,", score, 0.5, ".0%"),
        )
