"""Play by shallow search, for long games and those with cycles. Quiet positions learn lambda-returns of the scores."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from plyforge.evaluation import Model
from plyforge.evaluation.builtin import Zero
from plyforge.game.hooks import TACTICAL
from plyforge.jit.limits import UNLIMITED, Limits
from plyforge.learning.episodes.actor import LONGEST_GAME
from plyforge.learning.episodes.examples import NOT_KEPT
from plyforge.learning.episodes.replay_actor import ReplayActor, Task
from plyforge.learning.selfplay.resignation import Resignation
from plyforge.learning.selfplay.schedules import nodes_after, trace_after
from plyforge.search.agent import Request
from plyforge.search.deepening import MAX_DEPTH
from plyforge.search.ordering import NO_MOVE
from plyforge.search.proofs import ESTIMATED
from plyforge.search.pvs import UNITS_PER_LOGIT, PrincipalVariation
from plyforge.search.scores import DECISIVE
from plyforge.search.tuning import tuning_of

OVERRUN = 20  # an iteration may take so many times the nodes of a move before it is cut short
TABLE_NODES = 4096
UNITS_PER_OUTPUT = 2 * UNITS_PER_LOGIT  # tanh(output) spans twice what a chance does
RESIGNING_VALUE = 0.98
LOPSIDED_VALUE = 0.85  # beyond it a deeper search teaches little...
LOPSIDED_SAVING = 4  # ...so a move has so many times fewer nodes
FEWEST_NODES = 20
# So short a search has too little history to order or correct by, and its scores are truer if it trusts that less.
SHORT_SEARCH = {"late_moves": 3, "correction": 0, "history_surprise": 0}


class SearchActor(ReplayActor):
    search: PrincipalVariation
    nodes: int  # for a move; no iteration begins beyond them

    # Of the episode in play.
    last_value: float  # for player 0
    resignation: Resignation

    def __init__(self, model: Model, settings: Mapping[str, Any]) -> None:
        self.search = PrincipalVariation(model.rules, Zero(model.rules), 8, tuning_of(model.rules, SHORT_SEARCH))
        self.search.units_per_value = UNITS_PER_OUTPUT
        self.search.table.fit(Request(nodes=TABLE_NODES))
        super().__init__(model.rules, settings, self.search)
        self.limits = Limits(self.rules.program)  # the search's own stop it at every move
        self.longest = LONGEST_GAME
        self.resignation = Resignation(threshold=RESIGNING_VALUE)

    def prepare(self, task: Task) -> None:
        self.trace = trace_after(task.positions, self.settings["trace"])
        self.nodes = nodes_after(task.positions, self.settings["nodes"], self.settings["most_nodes"])
        self.search.evaluator = task.model.evaluator()
        self.search.new_game(task.seed)
        self.search.table.clear()
        self.search.limits.start()
        self.search.limits.hears_signals = False

    def begin(self) -> None:
        super().begin()
        self.search.table.forget()
        self.last_value = 0.0
        self.resignation.begin(self.random)

    def deepen(self, count: int) -> bool:
        """Search the `count` moves in `moves`, and say whether any depth was finished."""
        search = self.search
        limits = search.limits
        began = limits.nodes
        nodes = self.nodes
        if abs(self.last_value) > LOPSIDED_VALUE:
            nodes = max(nodes // LOPSIDED_SAVING, min(nodes, FEWEST_NODES))
        limits.max_nodes = limits.next_poll = began + OVERRUN * self.nodes
        search.table.next_search()
        search.set_root(count)
        depth = 0
        while depth < MAX_DEPTH and limits.nodes - began < nodes and search.iterate(depth + 1) == count:
            depth += 1
            if abs(search.last_score) >= DECISIVE or not search.root.moves[0].flags & ESTIMATED:
                break
        limits.max_nodes = UNLIMITED
        limits.stopped = False
        self.limits.spend(limits.nodes - began)
        return depth > 0

    def is_quiet(self, best: int) -> bool:
        search = self.search
        search.moves[0] = best
        search.rank(0, 0, 1)
        return search.priorities[0] < TACTICAL and not self.rules.must_respond(self.position())

    def choose(self, count: int) -> int:
        random_move = self.random_move(count)
        if self.ply < self.opening or count == 1 or not self.deepen(count):
            return random_move
        state = self.position()
        best = self.search.root.moves[0].move
        score = self.search.last_score
        output = score if abs(score) >= DECISIVE else score / UNITS_PER_OUTPUT
        self.last_value = self.scale.of_score(output) * (1 - 2 * state.turn)

        explores = self.happens(self.exploration)
        example = self.examples.keep(state) if self.is_quiet(best) else NOT_KEPT
        self.trajectory.add(example, self.last_value, 0.0 if explores else self.trace)

        if self.resignation.is_due(self.last_value):
            return NO_MOVE
        return random_move if explores else best

    def truncate(self) -> None:
        self.trajectory.label(self.last_value)
