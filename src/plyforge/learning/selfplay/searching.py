"""Games by shallow search, for long games and those with cycles. Quiet positions learn lambda-returns of the scores."""

from __future__ import annotations

import math

from plyforge.core.limits import UNLIMITED
from plyforge.core.rules import TACTICAL
from plyforge.evaluation import Model
from plyforge.evaluation.builtin import Zero
from plyforge.jit import entry
from plyforge.learning.selfplay.harvest import NOT_KEPT, Harvest
from plyforge.search.agent import Request
from plyforge.search.deepening import ESTIMATED, MAX_DEPTH
from plyforge.search.path import GOES_ON
from plyforge.search.pvs import UNITS_PER_LOGIT, PrincipalVariation
from plyforge.search.scores import DECISIVE, result_of

OVERRUN = 20  # an iteration may take so many times the nodes of a move before it is cut short
TABLE_NODES = 4096
LONGEST_GAME = 400  # plies; the last score then stands in for the result
HOPELESS, HOPELESS_PLIES = 0.98, 8  # as it does after so many plies beyond this value...
PLAYED_OUT = 0.2  # ...in all but this share of games


class Searching(PrincipalVariation):
    harvest: Harvest

    def __init__(self, harvest: Harvest, model: Model, _options: object) -> None:
        super().__init__(harvest.rules, Zero(harvest.rules), hash=8)
        self.harvest = harvest
        self.grain = 2 * UNITS_PER_LOGIT  # tanh(output) spans twice what a chance does
        self.table.fit(Request(nodes=TABLE_NODES))

    def use(self, model: Model, seed: int) -> None:
        self.evaluator = model.evaluator()
        self.new_game(seed)
        self.table.clear()

    def deepen_root(self, count: int) -> bool:
        """Search the `count` moves in `moves`. Gives whether any depth was finished."""
        limits, began = self.limits, self.limits.nodes
        limits.max_nodes = limits.next_poll = began + OVERRUN * self.harvest.nodes
        self.table.next_search()
        self.set_root(count)
        depth = 0
        while depth < MAX_DEPTH and limits.nodes - began < self.harvest.nodes and self.iterate(depth + 1) == count:
            depth += 1
            if abs(self.last_score) >= DECISIVE or not self.root[0].doubts & ESTIMATED:
                break
        limits.max_nodes, limits.stopped = UNLIMITED, False
        return depth > 0

    def is_calm(self, move: int) -> bool:
        self.moves[0] = move
        self.rank(0, 0, 1)
        return self.priorities[0] < TACTICAL and not self.rules.must_respond(self.state(0))

    def play_game(self) -> float:
        """Gives the last target, for player 0."""
        harvest, state, value, hopeless = self.harvest, self.state(0), 0.0, 0
        opening, played_out = harvest.opening_plies(self.random), self.random.uniform() < PLAYED_OUT
        self.start_from(harvest.start)
        for ply in range(LONGEST_GAME):
            count = self.rules.moves(state, self.moves)
            result = self.ending(0, count > 0)
            if result != GOES_ON:
                return harvest.target_of(result)
            move = self.moves[self.random.below(count)]
            if ply >= opening and count > 1 and self.deepen_root(count):
                score, explores = self.last_score, self.random.uniform() < harvest.exploration
                own = harvest.target_of(result_of(score)) if abs(score) >= DECISIVE else math.tanh(score / self.grain)
                value, move = own * (1 - 2 * state.turn), move if explores else self.root[0].move
                place = harvest.keep(state) if self.is_calm(self.root[0].move) else NOT_KEPT
                harvest.note(place, value, 0.0 if explores else harvest.trace)
                hopeless = hopeless + 1 if abs(value) > HOPELESS else 0
            if harvest.watch.spend(1) or (hopeless >= HOPELESS_PLIES and not played_out):
                break
            self.play_at_root(move)
        return value

    @entry
    def play_games(self, games: int) -> None:
        while self.harvest.games < games and not self.harvest.watch.stopped:
            self.table.forget()
            self.harvest.end_game(self.play_game())
