"""UCT (Kocsis and Szepesvari, 2006) with uniformly random playouts: the baseline that needs no knowledge.

Its nodes are playouts. Without chance it plays to win, whatever the margin. Repetition is judged in the tree,
but not in playouts, which end by the game's other draw rules. A full tree stops growing and plays on.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from plyforge.core.game import CHANCE
from plyforge.core.position import Position
from plyforge.core.rules import Rules, State
from plyforge.jit import Floats, Ints, Struct, Vector, entry, i32, inline
from plyforge.search.agent import Analysis, Line, Request
from plyforge.search.path import GOES_ON, MAX_PLY, PathSearch

CAPACITY = 3_000_000
EXPLORATION = math.sqrt(2)  # for payoffs from -1 to 1
UNEXPANDED = -1


class Node(Struct):
    move: int
    payoff: float  # the sum for player 0
    visits: int
    first: i32  # its children lie side by side
    count: i32


class MonteCarlo(PathSearch):
    nodes: Vector[Node]
    used: int
    trail: Ints
    probabilities: Floats
    exploration: float
    stake: float  # with chance, the result that is a payoff of 1
    deepest: int

    options: ClassVar[Mapping[str, type]] = {"exploration": float}
    evaluates: ClassVar[bool] = False
    handles_chance: ClassVar[bool] = True

    def __init__(self, rules: Rules, exploration: float = EXPLORATION) -> None:
        super().__init__(rules)
        self.nodes, self.exploration = Vector(Node, CAPACITY + rules.max_moves), exploration
        self.trail, self.probabilities = np.zeros(MAX_PLY + 2, np.int64), np.zeros(rules.max_moves)
        self.stake = rules.facts.typical_result if rules.facts.linear else 0

    def think(self, position: Position, request: Request) -> Analysis:
        self.warm_up()
        codes = request.among or position.codes
        if len(codes) == 1 and request.lines == 1 and not request.always_search:
            return Analysis(position, (Line(codes, 0),), reason="only move")
        seconds = request.aim or request.time or (1.0 if request.depth and not request.nodes else None)
        with self.limits.running(request.nodes, seconds, request.control):
            self.place(position)
            self.moves[: len(codes)] = codes
            self.grow(len(codes), request.depth or MAX_PLY + 1)
        children = self.nodes.array[1 : 1 + len(codes)]
        means = children["payoff"] / np.maximum(children["visits"], 1) * (1 - 2 * position.turn)
        best = np.lexsort((-means, -children["visits"]))[: request.lines]
        lines = tuple(self._line(1 + index, float(means[index])) for index in best)
        reason = self.why_stopped() if self.limits.stopped else "depth limit"
        return Analysis(position, lines, self.deepest, self.limits.nodes, self.limits.seconds, reason)

    def _line(self, index: int, mean: float) -> Line:
        nodes, codes = self.nodes.array, list[int]()
        while True:
            move, _, visits, first, count = nodes[index].tolist()
            if codes and not visits:
                break
            codes.append(move)
            if count <= 0:
                break
            index = first + int(nodes["visits"][first : first + count].argmax())
        chance = functools.partial(min, max((1 + mean) / 2, 0), 1)
        return Line(tuple(codes), mean * self.rules.facts.typical_result + 0.0, chance=chance)

    def expand(self, node: Node, count: int, shuffle: bool) -> None:
        node.first, node.count = self.used, count
        for index in range(count):
            other = index + self.random.below(count - index) if shuffle else index
            child = self.nodes[self.used + index]
            child.move, self.moves[other] = self.moves[other], self.moves[index]
            child.payoff, child.visits, child.count = 0.0, 0, UNEXPANDED
        self.used += count

    @inline
    def outcome(self, state: State, count: int) -> int:
        self.rules.chances(state, self.moves, count, self.probabilities)
        return self.random.pick(self.probabilities, count)

    def select(self, node: Node, state: State) -> int:
        if state.turn == CHANCE:
            return node.first + self.outcome(state, self.rules.moves(state, self.moves))
        sign, bonus = 1 - 2 * state.turn, self.exploration * math.sqrt(math.log(max(node.visits, 1)))
        best, highest = 0, -math.inf
        for index in range(node.first, node.first + node.count):
            child = self.nodes[index]
            if child.visits == 0:
                return index
            share = 1 / child.visits
            promise = sign * child.payoff * share + bonus * math.sqrt(share)
            if promise > highest:
                best, highest = index, promise
        return best

    def playout(self, ply: int, count: int) -> float:
        """Player 0's result of random play from a position whose moves are in `moves`."""
        rules, state, child = self.rules, self.state(ply), self.state(ply + 1)
        for _ in range(self.plies_allowed - ply):
            index = self.outcome(state, count) if state.turn == CHANCE else self.random.below(count)
            rules.make(state, self.moves[index], child)
            state, child = child, state
            count = rules.moves(state, self.moves)
            if count == 0:
                return rules.result(state)
            if rules.has_drawn and rules.drawn(state):
                break
        return 0.0

    @entry
    def grow(self, root_moves: int, depth: int) -> None:
        root, self.used, self.deepest = self.nodes[0], 1, 0
        root.visits = 0
        self.expand(root, root_moves, True)
        while self.deepest < depth:
            node, ply, result = root, 0, GOES_ON
            while result == GOES_ON:
                self.trail[ply] = index = self.select(node, self.state(ply))
                node, ply = self.nodes[index], ply + 1
                state = self.make(ply - 1, node.move)
                if node.count == UNEXPANDED:
                    count = self.rules.moves(state, self.moves)
                    result = self.ending(ply, count > 0)
                    if result == GOES_ON and node.visits and self.used < CAPACITY and ply < MAX_PLY:
                        self.expand(node, count, state.turn != CHANCE)
                    elif result == GOES_ON:
                        result = self.playout(ply, count)
            payoff = result / self.stake if self.stake else float((result > 0) - (result < 0))
            root.visits += 1
            for step in range(ply):
                node = self.nodes[self.trail[step]]
                node.payoff, node.visits = node.payoff + payoff, node.visits + 1
            self.deepest = max(self.deepest, ply)
            if self.limits.spend(1):
                break
