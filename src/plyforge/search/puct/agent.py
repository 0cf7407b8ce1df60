"""The `puct` player. It keeps the part of its tree that the game has gone into, and counts simulations as its nodes.

Without chance it plays to win, whatever the margin. A model without a policy gives all moves the same prior.
"""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Mapping
from typing import Any, ClassVar

from plyforge.evaluation import Model
from plyforge.game.game import game_score
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.jit import program_of
from plyforge.jit.limits import Control
from plyforge.jit.random_numbers import Random
from plyforge.search.agent import ANY_NUMBER, Agent, Analysis, Line, Request, why_stopped
from plyforge.search.mcts import SECONDS_FOR_A_DEPTH
from plyforge.search.path import Path
from plyforge.search.proofs import is_greatest
from plyforge.search.puct.simulator import DEEPEST, EXPLORATION, Simulator
from plyforge.search.puct.tree import NO_CHILD, ROOT, Tree
from plyforge.search.scores import SUREST, line_of, line_of_worth, whole
from plyforge.settings import Declaration, between, positive
from plyforge.threads import MOST_THREADS, ThreadPool

DEFAULT_MEGABYTES = 256
FURTHEST_REUSE = 64  # plies from the last root
PRUNED_SHARE = 0.6  # a full tree drops its least visited parts until it is no fuller than this


class Puct(Agent):
    options: ClassVar[Mapping[str, Declaration]] = {
        "exploration": between(float, 0),
        "threads": between(int, 1, MOST_THREADS),
        "hash": positive(float),
    }
    players: ClassVar[range] = ANY_NUMBER

    def __init__(
        self,
        rules: Rules,
        model: Model,
        exploration: float = EXPLORATION,
        threads: int = 1,
        hash: float = DEFAULT_MEGABYTES,
    ) -> None:
        self.rules = rules
        self.model = model
        self.tree = Tree.of_size(rules, hash, threads)
        self.simulators = [Simulator(self.tree, model.evaluator(), exploration) for _ in range(threads)]
        for simulator in self.simulators:
            simulator.scale.graded = False
            simulator.slope = 1.0 if rules.facts.linear else 0.5 / model.scale
        self.pool = ThreadPool(threads - 1) if threads > 1 else None
        self.root: Position | None = None  # if the tree may be used again

    def warm_up(self) -> None:
        for kind in (Simulator, Tree, Path):
            program_of(kind)

    def new_game(self, seed: int) -> None:
        self.root = None
        for number, simulator in enumerate(self.simulators):
            simulator.random = Random(seed, number)

    def close(self) -> None:
        if self.pool:
            self.pool.close()

    def think(self, position: Position, request: Request) -> Analysis:
        self.warm_up()
        codes = request.among or position.codes
        if request.leaves_no_choice(position):
            return Analysis(position, (Line(codes, 0),), reason="only move")
        main = self.simulators[0]
        seconds = request.aim or request.time or (None if request.nodes else SECONDS_FOR_A_DEPTH)
        each = request.nodes and max(request.nodes // len(self.simulators), 1)
        with main.limits.running(each, seconds, request.control):
            for simulator in self.simulators:
                simulator.path.place(position)
                simulator.deepest = 0
                simulator.deepest_allowed = min(request.depth or DEEPEST, DEEPEST)
            if request.among or request.depth or not self._move_root_to(position):
                main.moves[: len(codes)] = codes
                main.plant(len(codes))
            self.root = None  # until the search has ended well
            helped = self._search(request.lines > 1, each)
        self.root = None if request.among else position

        root = self.tree.nodes[ROOT]
        reason = why_stopped(main.limits) if main.limits.stopped else "solved" if root.solved else "the tree is full"
        deepest = max(simulator.deepest for simulator in self.simulators)
        lines = self._lines(request.lines)
        return Analysis(position, lines, deepest, main.limits.nodes + helped, main.limits.seconds, reason)

    def _move_root_to(self, position: Position) -> bool:
        """Keep the position's part of the tree, if it follows from the last root. Proofs hold only for that history."""
        codes: list[int] = []
        earlier: Position | None = position
        while earlier is not None and earlier is not self.root and len(codes) < FURTHEST_REUSE:
            codes.append(earlier.last_code)
            earlier = earlier.parent
        if earlier is None or earlier is not self.root:
            return False
        number = ROOT
        for code in reversed(codes):
            choices = self._choices(number)
            found = choices["child"][choices["move"] == code].tolist()
            if not found or found[0] == NO_CHILD:
                return False
            number = found[0]
        if not self.tree.nodes[number].count:
            return False
        self.tree.keep(number, 0)
        return True

    def _search(self, values_all: bool, nodes_each: int | None) -> int:
        """Return the helpers' simulations."""
        main, *helpers = self.simulators
        helped = 0
        while True:
            control = Control()
            with contextlib.ExitStack() as helping:
                for helper in helpers:
                    assert self.pool
                    left = nodes_each and max(nodes_each - main.limits.nodes, 1)
                    helping.callback(self.pool.result, self.pool.submit(_assist, helper, values_all, left, control))
                    helping.callback(control.stop)
                main.run(values_all)
            helped += sum(helper.limits.nodes for helper in helpers)
            if main.limits.stopped or not self.tree.is_full() or not self._prune():
                return helped

    def _prune(self) -> bool:
        """Say whether there is room again."""
        tree = self.tree
        least_visits = 2
        while least_visits <= 2 * tree.nodes[ROOT].visits:
            tree.keep(ROOT, least_visits)
            if max(tree.nodes_used / tree.most_nodes, tree.choices_used / tree.most_choices) <= PRUNED_SHARE:
                return True
            least_visits *= 2
        return not tree.is_full()

    def _choices(self, number: int) -> Any:
        node = self.tree.nodes.array[number]
        return self.tree.choices.array[node["first"] : node["first"] + node["count"]]

    def _ranked(self, number: int) -> list[tuple[int, int]]:
        """A node's moves that have a child, with those children, the best first."""
        choices = self._choices(number)
        choices = choices[choices["child"] != NO_CHILD]
        children = self.tree.nodes.array[choices["child"]][["solved", "plies", "visits", "mean"]].tolist()
        parent = self.tree.nodes[number]
        sign = self.rules.worth_sign(parent.turn)
        results = (sign * self.tree.results[choices["child"], self.rules.worth_index(parent.turn)]).tolist()
        scale = self.simulators[0].scale

        # A solved move gets no more visits. It comes first if it is as good as the most visited move looks.
        open_moves = [(visits, sign * mean) for is_solved, _, visits, mean in children if not is_solved]
        hope = -math.inf if parent.solved or not open_moves else max(open_moves)[1]

        def merit(index: int) -> tuple[float, ...]:
            is_solved, plies, visits, mean = children[index]
            if not is_solved:
                return 0, visits, sign * mean
            result = results[index]
            is_enough = scale.of_result(result) >= hope and (parent.solved or not self.tree.is_win(-result))
            return (1 if is_enough else -1), result, (-plies if result > 0 else plies)

        pairs = choices[["move", "child"]].tolist()
        return [pairs[index] for index in sorted(range(len(pairs)), key=merit, reverse=True)]

    def _lines(self, wanted: int) -> tuple[Line, ...]:
        root = self.tree.nodes[ROOT]
        ranked = self._ranked(ROOT)
        best = ranked[0][1]
        if root.tried < root.count and self.tree.nodes[best].solved and self.tree.is_win(-self._result(best)):
            # All that was tried loses, so the likeliest of the rest is better.
            untried = self._choices(ROOT)[root.tried :]
            return (self._estimated_line((int(untried["move"][untried["prior"].argmax()]),), root.own_mean),)
        return tuple(self._line(move, child, index == 0) for index, (move, child) in enumerate(ranked[:wanted]))

    def _result(self, number: int) -> float:
        """Of a solved node, for the root's mover."""
        turn = self.tree.nodes[ROOT].turn
        return float(self.tree.results[number, self.rules.worth_index(turn)]) * self.rules.worth_sign(turn) + 0.0

    def _line(self, move: int, number: int, is_best: bool) -> Line:
        root = self.tree.nodes[ROOT]
        node = self.tree.nodes[number]
        result = self._result(number)
        codes = [move]
        while ranked := self._ranked(number):
            move, number = ranked[0]
            codes.append(move)
        if not node.solved:
            return self._estimated_line(tuple(codes), node.mean)
        exact = root.exact if is_best else node.exact or is_greatest(self.rules, abs(result))
        if self.rules.players != 2:
            return line_of_worth(self.rules, tuple(codes), result, root.exact if is_best else node.exact)
        if self.rules.facts.linear:
            return Line(
                tuple(codes), whole(result), exact, result, chance=functools.partial(self.model.win_chance, result)
            )
        plies = node.plies + 1 if result else None
        return Line(tuple(codes), whole(result), exact, None, plies, functools.partial(game_score, result))

    def _estimated_line(self, codes: tuple[int, ...], mean: float) -> Line:
        payoff = mean * self.rules.worth_sign(self.tree.nodes[ROOT].turn)
        facts = self.rules.facts
        if self.rules.players != 2:
            return line_of_worth(self.rules, codes, payoff * self.simulators[0].scale.max_result)
        if facts.linear:
            estimate = payoff * facts.max_result
        else:
            estimate = math.atanh(min(max(payoff, -SUREST), SUREST)) * 2 * self.model.scale
        return line_of(self.model, codes, estimate, proven=False)


def _assist(helper: Simulator, values_all: bool, nodes: int | None, control: Control) -> None:
    with helper.limits.running(nodes, control=control):
        helper.run(values_all)
