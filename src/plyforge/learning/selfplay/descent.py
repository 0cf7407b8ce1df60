"""Descent (Cohen-Solal, 2020), for short games: follow the best unsolved line to the end, and learn the whole tree."""

from __future__ import annotations

import math

import numpy as np

from plyforge.evaluation import Evaluator, Model
from plyforge.jit import Ints, Struct, Vector, entry, i32, inline
from plyforge.learning.selfplay.harvest import Harvest
from plyforge.search.path import GOES_ON, MAX_PLY, PathSearch

CAPACITY = 1_000_000
DESCENTS = 2  # before each move
SUREST = 0.9999  # a won game's target, as an output


class Node(Struct):
    move: int
    value: float  # an output, for player 0
    first: i32  # its children lie side by side
    count: i32  # 0 until it is expanded
    place: i32
    solved: bool
    mover: i32


class Descent(PathSearch):
    harvest: Harvest
    evaluator: Evaluator
    nodes: Vector[Node]
    used: int
    trail: Ints

    def __init__(self, harvest: Harvest, model: Model, _options: object) -> None:
        super().__init__(harvest.rules)
        self.harvest, self.nodes = harvest, Vector(Node, CAPACITY + self.rules.max_moves)
        self.trail = np.zeros(MAX_PLY + 2, np.int64)

    def use(self, model: Model, seed: int) -> None:
        self.evaluator = model.evaluator()
        self.new_game(seed)

    def expand(self, node: Node, ply: int) -> None:
        rules, state = self.rules, self.state(ply)
        count = rules.moves(state, self.moves)
        node.first, node.count, node.mover, node.place = self.used, count, state.turn, self.harvest.keep(state)
        for index in range(count):
            child, after = self.nodes[self.used + index], self.make(ply, self.moves[index])
            result = self.ending(ply + 1, rules.can_move(after, self.moves[count:]))
            child.move, child.count, child.solved = self.moves[index], 0, result != GOES_ON
            if child.solved:
                child.value = math.atanh(SUREST * self.harvest.target_of(result))
            else:
                child.value = self.evaluator.value(after) * (1 - 2 * after.turn)
        self.used += count
        self.limits.nodes += count

    @inline
    def best_child(self, node: Node, unsolved: bool) -> int:
        sign, best, highest = 1 - 2 * node.mover, 0, -math.inf
        for index in range(node.first, node.first + node.count):
            child = self.nodes[index]
            if sign * child.value > highest and not (unsolved and child.solved):
                best, highest = index, sign * child.value
        return best

    def back_up(self, node: Node) -> None:
        """A node is solved by a child that is a proven win, or once all its children are solved."""
        sign, highest, surest, all_solved = 1 - 2 * node.mover, -math.inf, -math.inf, True
        for index in range(node.first, node.first + node.count):
            child = self.nodes[index]
            highest, all_solved = max(highest, sign * child.value), all_solved and child.solved
            if child.solved:
                surest = max(surest, sign * child.value)
        won = surest > 0 and (surest >= highest or not self.harvest.graded)
        node.value, node.solved = sign * (surest if won else highest), all_solved or won

    def descend(self, root: int) -> None:
        index, ply = root, 0
        while True:
            node, self.trail[ply] = self.nodes[index], index
            if node.count == 0:
                self.expand(node, ply)
                self.back_up(node)
            if node.solved or ply >= MAX_PLY - 2 or self.used >= CAPACITY:
                break
            index = self.best_child(node, True)
            self.make(ply, self.nodes[index].move)
            ply += 1
        for step in range(ply - 1, -1, -1):
            self.back_up(self.nodes[self.trail[step]])

    def play_tree(self, played: Ints) -> None:
        """Play on from the root with one tree, until the position is solved."""
        harvest, index, length, self.used = self.harvest, 0, 0, 1
        self.nodes[0].count, self.nodes[0].solved = 0, False
        while not self.nodes[index].solved and self.used < CAPACITY and not harvest.watch.spend(1):
            node, played[length] = self.nodes[index], index
            length += 1
            for _ in range(DESCENTS):
                if not node.solved and self.used < CAPACITY:
                    self.descend(index)
            explores = self.random.uniform() < harvest.exploration
            index = node.first + self.random.below(node.count) if explores else self.best_child(node, False)
            self.play_at_root(self.nodes[index].move)
        for step in range(length - 1, -1, -1):
            self.back_up(self.nodes[played[step]])
        for index in range(self.used):
            if self.nodes[index].count:
                harvest.label(self.nodes[index].place, math.tanh(self.nodes[index].value))

    @entry
    def play_games(self, games: int) -> None:
        rules, harvest = self.rules, self.harvest
        while harvest.games < games and not harvest.watch.stopped:
            self.start_from(harvest.start)
            for _ in range(harvest.opening_plies(self.random)):
                move = self.moves[self.random.below(rules.moves(self.state(0), self.moves))]
                if self.ending(1, rules.can_move(self.make(0, move), self.moves)) == GOES_ON:
                    self.play_at_root(move)
            self.play_tree(harvest.places)
            harvest.games += 1
