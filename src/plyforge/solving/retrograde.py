"""Retrograde analysis (Bellman, 1965; Thompson, 1986), which with chance is value iteration.

All positions are listed. Pass n then gives each its value with n plies left to play, until no value changes. So cycles
need no care, a win's distance is the pass that finds it, and the limit on a game's length is kept to the ply. With
chance the changes only shrink, and since no pass can enlarge them, they bound the error.
"""

from __future__ import annotations

import itertools
import math
import random
from typing import ClassVar

import numpy as np

from plyforge.evaluation.model import Tensors
from plyforge.game import hooks
from plyforge.game.facts import random_game
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE
from plyforge.jit.limits import Control
from plyforge.solving.graph import Graph
from plyforge.solving.method import Answer, Method, Problem
from plyforge.solving.solved import Solved
from plyforge.solving.strategy import has_spent_others, holds_in_play
from plyforge.solving.tables import best_play, bounds_by_move, reaches, settled_move

MOST_ERROR = 1e-8  # of the greatest result
LEAST_CHANGE = 1e-15  # of the greatest result; smaller ones are rounding
SAMPLED_PLIES = 3000


def has_idle_counters(rules: Rules) -> bool:
    """Whether the game has fields that are not hashed, and random games show that only `drawn` asks about them."""
    size = rules.identity_size
    if size == rules.size or (rules.has_drawn and rules.facts.linear):
        return False
    generator = random.Random(0)
    games = (random_game(rules, generator) for _ in range(SAMPLED_PLIES))
    for state, moves in itertools.islice(itertools.chain.from_iterable(games), SAMPLED_PLIES):
        fresh = state[:size] + rules.start[size:]
        if rules.legal(fresh) != moves or (not moves and rules.final_numbers(fresh) != rules.final_numbers(state)):
            return False
        if moves and rules.child(fresh, moves[0])[:size] != rules.child(state, moves[0])[:size]:
            return False
    return True


class Retrograde(Method):
    name: ClassVar[str] = "retrograde"

    def __init__(self, problem: Problem, most_positions: float = math.inf) -> None:
        super().__init__(problem)
        self.title = "value iteration" if self.rules.facts.has_chance else "retrograde analysis"
        self.most_positions = most_positions
        self.graph: Graph | None = Graph(self.rules, self.limits, problem.position.state, self.key_words)
        self.passes = 0
        self.values = np.zeros(0)
        self.plies = np.zeros(0, np.int32)
        self.table = Solved.empty(self.rules)

    @property
    def key_words(self) -> int:
        return self.rules.words

    @property
    def positions(self) -> int:
        graph = self.graph
        return graph.count if graph else self.table.count

    def work(self, seconds: float, control: Control) -> None:
        with self.limits.running(None, seconds, control):
            self.advance()

    def advance(self) -> None:
        if graph := self.graph:
            self.is_out_of_room = not graph.explore(self.problem.most_bytes, self.most_positions)
            self.has_given_up = self.is_out_of_room
            if self.has_given_up or graph.expanded < graph.count or not self.iterate(graph):
                return
            self.table = self.tabulate(graph)
            self.graph = None
            del graph  # its memory may be needed again
        self.answer = self.read_answer()
        self.has_given_up = self.answer is None and not self.limits.stopped

    def iterate(self, graph: Graph) -> bool:
        """Say whether the values are final. They are those of the root's children, so one ply fewer is left."""
        rules = self.rules
        if not self.passes:
            self.values = graph.results[: graph.count].copy()
            self.plies = np.zeros(graph.count, np.int32)
            if rules.players == 1 and rules.repetitions and not graph.chance_count:  # it must get to an end
                self.values[graph.goes_on()] = -math.inf
        new_values = self.values.copy()
        allowed = rules.max_plies - self.problem.position.ply - 1
        size = float(np.abs(graph.results[: graph.count]).max())
        while self.passes < allowed:
            self.passes += 1
            change = graph.look_one_ply_further(self.values, new_values, self.plies, self.passes)
            self.values, new_values = new_values, self.values
            negligible = size * max(MOST_ERROR / max(allowed - self.passes, 1), LEAST_CHANGE)
            if change <= (negligible if graph.chance_count else 0):
                break
            if self.limits.stopped:
                return False
        return True

    def tabulate(self, graph: Graph) -> Solved:
        keys = np.zeros(graph.count, np.int64)
        graph.write_keys(keys)
        bounds = self.bounds_with_repetition(graph)
        graph.arrays["states"].resize(0, refcheck=False)  # to make room for the sorted arrays
        order = np.argsort(keys)
        tensors: Tensors = {"keys": keys, "plies": self.plies, **bounds}
        self.values = np.zeros(0)
        return Solved(self.rules, self.key_words, {name: tensors.pop(name)[order] for name in list(tensors)})

    def bounds_with_repetition(self, graph: Graph) -> Tensors:
        """The values hold if a repetition is a draw that no winner need allow. Otherwise they are only bounds."""
        rules = self.rules
        values = self.values
        is_a_draw = rules.players == 2 and not rules.has(hooks.REPEATED) and not graph.chance_count
        if is_a_draw or not rules.repetitions or not graph.has_cycles():
            return {"lows": values}
        most = rules.result_bound
        if graph.chance_count:
            return {"lows": np.full(graph.count, -most), "highs": np.full(graph.count, most)}
        if rules.players == 2:
            return {"lows": np.where(values > 0, values, -most), "highs": np.where(values < 0, values, most)}
        if not rules.facts.has_running_score:
            return {"lows": values, "highs": np.where(np.isfinite(values), values, most)}
        # Alone, a repetition ends the game with the score so far.
        goes_on = graph.goes_on()
        scores = graph.results[: graph.count][goes_on]
        highs = np.where(goes_on, np.maximum(values, scores.max()), values)
        return {"lows": np.where(np.isfinite(values), values, scores.min()), "highs": highs}

    def read_answer(self) -> Answer | None:
        position = self.problem.position
        moves = bounds_by_move(self.table, position)
        if position.turn == CHANCE:
            wanted = list(moves)
            chances = zip(position.codes, position.probabilities, strict=True)
            answer = Answer(sum(chance * moves[code].low for code, chance in chances))
        elif settled := settled_move(self.table, position, moves):
            wanted = list(moves) if self.problem.all_moves else []
            end = best_play(self.table, position)
            answer = Answer(settled[1].low, settled[0], end.ply - position.ply if end.over else None)
        else:
            return None
        if not all(moves[code].is_exact for code in wanted):
            return None
        claims = [(position, answer.value), *((position.play(code), moves[code].low) for code in wanted)]
        sign = self.rules.worth_sign(position.turn)
        if not all(self.holds(each, sign * value) for each, value in claims):
            return None
        values = {code: moves[code].low for code in wanted if self.problem.all_moves}
        return Answer(answer.value, answer.code, answer.plies, values)

    def holds(self, position: Position, value: float) -> bool:
        """Whether player 0's value also holds after the game so far, and with the true counters."""
        if self.rules.facts.has_chance:  # no counter was left out, and a repetition would have shown in the bounds
            return True
        if self.rules.players == 1:
            if not has_spent_others(position):
                return True
            end = best_play(self.table, position)
            return end.over and reaches(end.result, value)
        return holds_in_play(self.table, position, value, self.limits, self.problem.most_bytes / 2)

    def state(self) -> tuple[Solved, Tensors]:
        if not self.graph:
            return self.table, {}
        passes: Tensors = {"values": self.values, "plies": self.plies, "passes": np.array([self.passes])}
        return self.table, self.graph.tensors() | passes

    def restore(self, solved: Solved, tensors: Tensors) -> None:
        self.table = solved
        if self.graph and tensors:
            self.graph.restore(tensors)
            self.values = tensors["values"]
            self.plies = tensors["plies"]
            self.passes = int(tensors["passes"][0])
        else:
            self.graph = None

    def guess(self) -> Answer | None:
        graph = self.graph
        if not graph or not self.passes or not graph.chance_count or self.problem.position.turn == CHANCE:
            return None
        sign = self.rules.worth_sign(self.problem.position.turn)
        children = graph.edges[: graph.first_edges[1]]
        values = dict(zip(self.problem.position.codes, (sign * self.values[children]).tolist(), strict=True))
        best = max(values, key=values.__getitem__)
        return Answer(values[best], best, None, values if self.problem.all_moves else {}, exact=False)


class RetrogradeWithoutCounters(Retrograde):
    """Positions that differ only in their counters are one, which leaves far fewer."""

    name: ClassVar[str] = "retrograde without counters"

    @property
    def key_words(self) -> int:
        return self.rules.identity_size // 8
