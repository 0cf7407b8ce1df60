"""How fast this machine counts and searches, on one core."""

from __future__ import annotations

import random
from dataclasses import dataclass

from plyforge.analysis.checking import playout_rate
from plyforge.game.facts import random_move
from plyforge.game.perft import perft
from plyforge.game.position import Position
from plyforge.games import GameLike, load_rules
from plyforge.players.player import player

POSITIONS = 6
PERFT_SECONDS = 0.1  # the first depth that takes so long is the last
DEEPEST_PERFT = 40
NODES = 300_000  # in each position
PLAYOUT_SECONDS = 0.4


@dataclass(frozen=True)
class Bench:
    """Rates are for a second. The signature changes only when the rules, a search or an evaluator does."""

    game: str
    perft: float
    search: float  # nodes of alphabeta, with chance of star2, and of maxn if there are not two players
    best: float
    playouts: float
    signature: int


def _positions(start: Position) -> list[Position]:
    """Early positions of seeded random games."""
    generator = random.Random(0)
    found = []
    for attempt in range(20 * POSITIONS):
        position = start
        while not position.over and (position.ply < attempt % POSITIONS * 3 or not position.is_decision):
            position = position.play(random_move(start.rules, position.state, list(position.codes), generator))
        if not position.over and len(position.codes) > 1:
            found.append(position)
    return found[:POSITIONS]


def _search(kind: str, positions: list[Position]) -> tuple[float, int]:
    """Return the nodes that a player searches in a second, and a number that sums up its answers."""
    if not positions:
        return 0, 0
    with player(kind, nodes=NODES).start(positions[0].rules) as seat:
        analyses = [seat.think(position) for position in positions]
    rate = sum(each.nodes for each in analyses) / sum(each.seconds for each in analyses)
    signature = sum(each.depth * 1000 + hash(each.lines[0].codes) % 1000 for each in analyses)
    return rate, signature


def _perft_rate(start: Position) -> float:
    counted = perft(start, 1)
    for depth in range(2, DEEPEST_PERFT):
        if counted.seconds > PERFT_SECONDS or not (deeper := perft(start, depth)).leaves:
            break
        counted = deeper
    return counted.leaves / counted.seconds


def bench(game: GameLike) -> Bench:
    start = Position(load_rules(game))
    perft_rate = _perft_rate(start)
    positions = _positions(start)
    plain = "maxn" if start.rules.players != 2 else "star2" if start.rules.facts.has_chance else "alphabeta"
    plain_rate, plain_signature = _search(plain, positions)
    best_rate, best_signature = _search("best", positions)
    playouts = playout_rate(start, PLAYOUT_SECONDS)
    return Bench(start.rules.name, perft_rate, plain_rate, best_rate, playouts, plain_signature + best_signature)
