"""For a game without an evaluator: an exact search proves what it can, and UCT chooses among the moves left open."""

from __future__ import annotations

import dataclasses

from plyforge.core.position import Position
from plyforge.core.rules import Rules
from plyforge.evaluation import Model
from plyforge.search.agent import ALL_MOVES, Agent, Analysis, Request
from plyforge.search.alphabeta import AlphaBeta
from plyforge.search.mcts import MonteCarlo
from plyforge.search.star import Star2

PROVING_SHARE = 0.4


def _part(request: Request, share: float) -> Request:
    nodes, time, aim = request.nodes, request.time, request.aim
    return dataclasses.replace(
        request, nodes=nodes and max(int(nodes * share), 1), time=time and time * share, aim=aim and aim * share
    )


class Unaided(Agent):
    def __init__(self, rules: Rules, zero: Model) -> None:
        self.search = (Star2 if rules.facts.has_chance else AlphaBeta)(rules, zero)
        self.sampler = MonteCarlo(rules)

    def warm_up(self) -> None:
        self.search.warm_up()
        self.sampler.warm_up()

    def new_game(self, seed: int) -> None:
        self.search.new_game(seed)
        self.sampler.new_game(seed)

    def think(self, position: Position, request: Request) -> Analysis:
        codes = request.among or position.codes
        if len(codes) == 1 or not (request.nodes or request.time):
            return self.search.think(position, request)
        self.warm_up()
        proven = self.search.think(position, dataclasses.replace(_part(request, PROVING_SHARE), lines=ALL_MOVES))
        best = proven.lines[0]
        if best.plies_to_result or all(line.exact for line in proven.lines):
            return dataclasses.replace(proven, lines=proven.lines[: request.lines])
        losing = {line.codes[0]: line for line in proven.lines if line.plies_to_result}
        among = tuple(code for code in codes if code not in losing)
        rest = dataclasses.replace(_part(request, 1 - PROVING_SHARE), among=among, depth=None, always_search=True)
        sampled = self.sampler.think(position, rest)
        known = {line.codes[0]: line for line in proven.lines if line.exact}
        lines = [*(known.get(line.codes[0], line) for line in sampled.lines), *losing.values()][: request.lines]
        if lines[0].exact:  # its own value is proven, but another move's might be better
            lines[0] = dataclasses.replace(lines[0], exact=False)
        nodes, seconds = proven.nodes + sampled.nodes, proven.seconds + sampled.seconds
        return Analysis(position, tuple(lines), proven.depth, nodes, seconds, sampled.reason)
