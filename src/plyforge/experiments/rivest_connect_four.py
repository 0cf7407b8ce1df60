"""Min/max approximation against alpha-beta in Connect Four (Rivest, 1987): at equal move calls, and at equal time.

His alpha-beta deepened iteratively and had no transposition table, so neither has this one. A turn's seconds are
scaled down to give about as many nodes as the move calls do.
"""

from __future__ import annotations

from collections.abc import Iterator

from plyforge.arena.result import MatchResult
from plyforge.experiments.duels import Point, draw_strength
from plyforge.experiments.intervals import score_of
from plyforge.experiments.lab import Lab
from plyforge.experiments.verdicts import above, below
from plyforge.game.fields import bitboards
from plyforge.game.game import Game
from plyforge.jit.primitives import popcount, unsigned
from plyforge.players.player import player

COLUMNS = 7
STRIDE = 7  # a column has six cells and an empty guard
BOARD = sum(63 << STRIDE * column for column in range(COLUMNS))
DIRECTIONS = (1, STRIDE - 1, STRIDE, STRIDE + 1)

# Rivest's evaluation: what an open line with so many discs is worth, the mover's bonus, and the limit on the sum.
ONE = 1
TWO = 10
THREE = 50
TEMPO = 16
MOST = 510

CALLS = (1000, 2000, 3000, 4000, 5000)
SECONDS_A_CALL = 2e-7
RIVAL = "alphabeta:table=false"


def _has_four(discs: int) -> bool:
    for step in DIRECTIONS:
        pairs = discs & discs >> step
        if pairs & pairs >> 2 * step:
            return True
    return False


def _segments(own: int, other: int) -> int:
    """Each line of four that the opponent has not blocked counts by how many discs it holds."""
    free = unsigned(BOARD & ~other)
    total = 0
    for step in DIRECTIONS:
        lines = free & free >> step & free >> 2 * step & free >> 3 * step
        a = own
        b = own >> step
        c = own >> 2 * step
        d = own >> 3 * step
        odd = lines & (a ^ b ^ c ^ d)
        several = lines & (a & b | c & d | (a | b) & (c | d))
        total += ONE * popcount(odd & ~several) + TWO * popcount(several & ~odd) + THREE * popcount(several & odd)
    return total


class SegmentsConnectFour(Game):
    """Connect Four, judged by its open lines."""

    discs = bitboards(2)

    max_result = 1
    max_moves = COLUMNS
    evaluation_scale = 100.0

    def moves(self) -> Iterator[int]:
        if not _has_four(self.discs[1 - self.turn]):
            for column in range(COLUMNS):
                if not (self.discs[0] | self.discs[1]) >> STRIDE * column + 5 & 1:
                    yield column

    def play(self, column: int) -> None:
        height = popcount((self.discs[0] | self.discs[1]) >> STRIDE * column & 63)
        self.discs[self.turn] |= 1 << STRIDE * column + height
        self.turn = 1 - self.turn

    def result(self) -> int:
        return 1 if _has_four(self.discs[0]) else -1 if _has_four(self.discs[1]) else 0

    def evaluate(self) -> float:
        own = self.discs[self.turn]
        other = self.discs[1 - self.turn]
        return min(max(_segments(own, other) - _segments(other, own) + TEMPO, -MOST), MOST)


def _record(results: list[MatchResult]) -> str:
    won, lost, drawn = (sum(getattr(result, count) for result in results) for count in ("wins", "losses", "draws"))
    return f"{won}-{lost}-{drawn}, {score_of(*results):.1%}"


def run(lab: Lab) -> None:
    games = lab.size(98, 10)
    results: dict[str, list[MatchResult]] = {}
    rows = []
    for name, key, unit in (("equal nodes", "nodes", 1), ("equal time", "time", SECONDS_A_CALL)):
        for calls in CALLS:
            ours, theirs = (player(kind, **{key: calls * unit}) for kind in ("rivest", RIVAL))
            result = lab.match(f"{name} {calls}", SegmentsConnectFour, ours, theirs, games, seed=lab.seed + calls)
            results.setdefault(name, []).append(result)
            rows.append({"player": str(ours), **Point.of(result).row(), "its nodes": result.nodes_per_move[1]})
    lab.table("scores", f"Against {RIVAL} with the same limit, {games} games each", rows)
    with lab.plot("strength", "Min/max approximation in Connect Four", columns=2) as axes:
        draw_strength(axes, {name: [Point.of(result) for result in row] for name, row in results.items()}, "alpha-beta")
    by_nodes, by_time = results.values()
    lab.claim(
        "With as many move calls, min/max approximation beats alpha-beta",
        "249-190-51 won, lost and drawn, 56.0%",
        _record(by_nodes),
        above("its score", score_of(*by_nodes), 0.5, ".0%"),
    )
    lab.claim(
        "With as much time, it loses",
        "186-239-65, 44.6%",
        _record(by_time),
        below("its score", score_of(*by_time), 0.5, ".0%"),
    )
