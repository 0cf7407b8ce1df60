"""For a game without an evaluator: an exact search proves what it can, and UCT chooses among the moves left open."""

from __future__ import annotations

import dataclasses

from plyforge.evaluation import Model
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.search.agent import ALL_MOVES, Agent, Analysis, Request
from plyforge.search.alphabeta import AlphaBeta
from plyforge.search.mcts import MonteCarlo
from plyforge.search.star import Star2

PROVING_SHARE = 0.4


def _part(request: Request, share: float) -> Request:
    """The request with a share of each limit."""
    return dataclasses.replace(
        request,
        nodes=request.nodes and max(int(request.nodes * share), 1),
        time=request.time and request.time * share,
        aim=request.aim and request.aim * share,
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

        # 1. Search every move. That is the answer if it finds a forced result, or proves every value.
        searched = self.search.think(position, dataclasses.replace(_part(request, PROVING_SHARE), lines=ALL_MOVES))
        if searched.lines[0].plies_to_result or all(line.exact for line in searched.lines):
            return dataclasses.replace(searched, lines=searched.lines[: request.lines])

        # 2. Let UCT choose among the moves that are not known to lose.
        losing = {line.codes[0]: line for line in searched.lines if line.plies_to_result}
        among = tuple(code for code in codes if code not in losing)
        rest = dataclasses.replace(_part(request, 1 - PROVING_SHARE), among=among, depth=None, always_search=True)
        sampled = self.sampler.think(position, rest)

        # 3. Keep its order, but report a proven value where there is one.
        proven = {line.codes[0]: line for line in searched.lines if line.exact}
        lines = [*(proven.get(line.codes[0], line) for line in sampled.lines), *losing.values()][: request.lines]
        lines[0] = dataclasses.replace(lines[0], exact=False)  # another move may be better
        nodes = searched.nodes + sampled.nodes
        seconds = searched.seconds + sampled.seconds
        return Analysis(position, tuple(lines), searched.depth, nodes, seconds, sampled.reason)
