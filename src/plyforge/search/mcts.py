"""UCT (Kocsis and Szepesvari, 2006) with uniformly random playouts: the baseline that needs no knowledge.

It counts playouts as its nodes. Two players without chance play to win, whatever the margin. Repetition is judged
in the tree, but not in playouts, which end by the game's other draw rules. A full tree stops growing and plays on.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from plyforge.game.position import Position
from plyforge.game.rules import Rules, State
from plyforge.jit import Floats, Ints, Struct, Vector, entry, i32, inline, program_of
from plyforge.jit.limits import Limits
from plyforge.jit.random_numbers import Random
from plyforge.search.agent import ANY_NUMBER, Agent, Analysis, Line, Request, why_stopped
from plyforge.search.path import GOES_ON, MAX_PLY, Path
from plyforge.search.scores import line_of_worth
from plyforge.settings import Declaration

CAPACITY = 3_000_000
EXPLORATION = math.sqrt(2)  # for payoffs from -1 to 1
UNEXPANDED = -1
SECONDS_FOR_A_DEPTH = 1.0  # a tree may never reach the depth that is its only limit


class Node(Struct):
    move: int
    payoff: float  # the sum over its visits: for player 0, or with three or more for the player who made its move
    visits: int
    first: i32  # its children lie side by side
    count: i32


class MonteCarlo(Struct, Agent):
    rules: Rules
    limits: Limits
    random: Random
    path: Path
    moves: Ints
    probabilities: Floats
    nodes: Vector[Node]
    used: int
    trail: Ints  # by ply, the nodes that the present playout has passed through
    exploration: float
    stake: float  # with chance, the result that is a payoff of 1
    worths: Floats  # of the last playout
    lowest: float  # of the payoffs so far; for one player, they set the scale of exploration
    highest: float
    deepest: int

    options: ClassVar[Mapping[str, Declaration]] = {"exploration": float}
    evaluates: ClassVar[bool] = False
    players: ClassVar[range] = ANY_NUMBER

    def __init__(self, rules: Rules, exploration: float = EXPLORATION) -> None:
        self.rules = rules
        self.limits = Limits(rules.program)
        self.random = Random(0)
        self.path = Path(rules)
        self.moves = np.zeros(rules.max_moves, np.int64)
        self.probabilities = np.zeros(rules.max_moves)
        self.nodes = Vector(Node, CAPACITY + rules.max_moves)
        self.trail = np.zeros(MAX_PLY + 2, np.int64)
        self.exploration = exploration
        self.stake = rules.facts.typical_result if rules.facts.linear else 0
        if rules.players != 2:
            self.stake = 1.0
        self.worths = np.zeros(rules.worth_count)

    def warm_up(self) -> None:
        program_of(type(self))
        program_of(Path)

    def new_game(self, seed: int) -> None:
        self.random = Random(seed)

    def think(self, position: Position, request: Request) -> Analysis:
        self.warm_up()
        codes = request.among or position.codes
        if request.leaves_no_choice(position):
            return Analysis(position, (Line(codes, 0),), reason="only move")
        seconds = request.aim or request.time or (SECONDS_FOR_A_DEPTH if request.depth and not request.nodes else None)
        with self.limits.running(request.nodes, seconds, request.control):
            self.path.place(position)
            self.moves[: len(codes)] = codes
            self.grow(len(codes), request.depth or MAX_PLY + 1)
        children = self.nodes.array[1 : 1 + len(codes)]
        means = children["payoff"] / np.maximum(children["visits"], 1) * self.rules.worth_sign(position.turn)
        most_visited = np.lexsort((-means, -children["visits"]))[: request.lines]
        lines = tuple(self._line(1 + index, float(means[index])) for index in most_visited)
        reason = why_stopped(self.limits) if self.limits.stopped else "depth limit"
        return Analysis(position, lines, self.deepest, self.limits.nodes, self.limits.seconds, reason)

    def _line(self, index: int, mean: float) -> Line:
        """The line from a root move on, by the most visited children."""
        nodes = self.nodes.array
        codes: list[int] = []
        while True:
            move, _, visits, first, count = nodes[index].tolist()
            if codes and not visits:
                break
            codes.append(move)
            if count <= 0:
                break
            index = first + int(nodes["visits"][first : first + count].argmax())
        if self.rules.players != 2:
            return line_of_worth(self.rules, tuple(codes), mean)
        chance = functools.partial(min, max((1 + mean) / 2, 0), 1)
        return Line(tuple(codes), mean * self.rules.facts.typical_result + 0.0, chance=chance)

    @entry
    def grow(self, root_moves: int, depth: int) -> None:
        """Run playouts from the first `root_moves` of `moves`, until a limit is reached or the tree is so deep."""
        path = self.path
        root = self.nodes[0]
        root.visits = 0
        self.used = 1
        self.deepest = 0
        self.lowest = math.inf
        self.highest = -math.inf
        self.expand(root, root_moves, True)
        while self.deepest < depth:
            node = root
            ply = 0
            while True:
                # 1. Selection: go down the tree to a leaf.
                index = self.select(node, path.state(ply))
                self.trail[ply] = index
                node = self.nodes[index]
                state = path.make(ply, node.move)
                ply += 1
                if node.count != UNEXPANDED:
                    continue
                count = self.rules.moves(state, self.moves)
                result = path.ending(ply, count > 0)
                if result != GOES_ON:
                    self.rules.write_worths(state, result, count > 0, self.worths)
                    break

                # 2. Expansion: a leaf gets its children on its second visit.
                if node.visits and self.used < CAPACITY and ply < MAX_PLY:
                    self.expand(node, count, not self.rules.is_chance(state))

                # 3. Simulation: play the rest of the game at random.
                else:
                    self.playout(ply, count)
                    break

            # 4. Backpropagation.
            self.back_up(ply)
            self.deepest = max(self.deepest, ply)
            if self.limits.spend(1):
                break

    def select(self, node: Node, state: State) -> int:
        """The child with the highest upper confidence bound, or at a chance node a random outcome."""
        if self.rules.is_chance(state):
            return node.first + self.outcome(state, self.rules.moves(state, self.moves))
        sign = self.rules.worth_sign(state.turn)
        bonus = self.exploration * math.sqrt(math.log(max(node.visits, 1)))
        if self.rules.players == 1 and self.highest > self.lowest:
            bonus *= (self.highest - self.lowest) / 2
        best = 0
        highest = -math.inf
        for index in range(node.first, node.first + node.count):
            child = self.nodes[index]
            if child.visits == 0:
                return index
            share = 1 / child.visits
            upper_bound = sign * child.payoff * share + bonus * math.sqrt(share)
            if upper_bound > highest:
                best = index
                highest = upper_bound
        return best

    def expand(self, node: Node, count: int, shuffle: bool) -> None:
        node.first = self.used
        node.count = count
        for index in range(count):
            other = index + self.random.below(count - index) if shuffle else index
            child = self.nodes[self.used + index]
            child.move = self.moves[other]
            child.payoff = 0.0
            child.visits = 0
            child.count = UNEXPANDED
            self.moves[other] = self.moves[index]
        self.used += count

    def playout(self, ply: int, count: int) -> None:
        """Write the worths of random play from a position whose moves are in `moves`."""
        rules = self.rules
        state = self.path.state(ply)
        child = self.path.state(ply + 1)
        for _ in range(self.path.plies_allowed - ply):
            index = self.outcome(state, count) if rules.is_chance(state) else self.random.below(count)
            rules.make(state, self.moves[index], child)
            state, child = child, state
            count = rules.moves(state, self.moves)
            if count == 0 or (rules.has_drawn and rules.drawn(state)):
                break
        rules.write_worths(state, 0.0 if count else rules.result(state), count > 0, self.worths)

    @inline
    def outcome(self, state: State, count: int) -> int:
        """The index in `moves` of an outcome that is drawn by its probability."""
        self.rules.chances(state, self.moves, count, self.probabilities)
        return self.random.pick(self.probabilities, count)

    @inline
    def back_up(self, plies: int) -> None:
        result = self.worths[0]
        payoff = result / self.stake if self.stake else float((result > 0) - (result < 0))
        self.lowest = min(self.lowest, payoff)
        self.highest = max(self.highest, payoff)
        self.nodes[0].visits += 1
        for ply in range(plies):
            node = self.nodes[self.trail[ply]]
            if self.rules.players > 2:
                payoff = self.worths[self.rules.worth_index(self.path.state(ply).turn)]
            node.payoff += payoff
            node.visits += 1
