"""Descent (Cohen-Solal, 2020), for short games: follow the best unsolved line to the end, and learn the whole tree.

One tree serves a whole episode, which ends as soon as the position in play is solved.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from plyforge.evaluation import Evaluator, Model
from plyforge.jit import Ints, Struct, Vector, i32, inline
from plyforge.learning.episodes.replay_actor import ReplayActor, Task
from plyforge.search.ordering import NO_MOVE
from plyforge.search.path import GOES_ON, MAX_PLY

CAPACITY = 1_000_000
DESCENTS = 2  # before each move
SUREST = 0.9999  # a won game's target must be a finite output


class Node(Struct):
    move: int
    value: float  # an output, for player 0
    first: i32  # its children lie side by side
    count: i32  # 0 until it is expanded
    example: i32
    solved: bool
    mover: i32


class DescentActor(ReplayActor):
    evaluator: Evaluator
    nodes: Vector[Node]
    used: int
    descended: Ints  # the nodes of the descent in hand, by ply
    played: Ints  # the nodes of the game, up to the position in play
    current: int  # that position's place in `played`

    def __init__(self, model: Model, settings: Mapping[str, Any]) -> None:
        super().__init__(model.rules, settings)
        self.nodes = Vector(Node, CAPACITY + self.rules.max_moves)
        self.descended = np.zeros(MAX_PLY + 2, np.int64)
        self.played = np.zeros(self.rules.max_plies + 2, np.int64)

    def prepare(self, task: Task) -> None:
        self.evaluator = task.model.evaluator()
        self.reseed(task.seed)

    # The tree

    def expand(self, node: Node, ply: int) -> None:
        path = self.path
        state = path.state(ply)
        count = self.rules.moves(state, self.moves)
        node.first = self.used
        node.count = count
        node.mover = state.turn
        node.example = self.examples.keep(state)
        for index in range(count):
            child = self.nodes[self.used + index]
            child.move = self.moves[index]
            child.count = 0
            after = path.make(ply, child.move)
            result = path.ending(ply + 1, self.rules.can_move(after, self.moves[count:]))
            child.solved = result != GOES_ON
            if child.solved:
                child.value = math.atanh(SUREST * self.scale.of_result(result))
            else:
                child.value = self.evaluator.value(after) * (1 - 2 * after.turn)
        self.used += count
        self.limits.spend(count)

    @inline
    def best_child(self, node: Node, unsolved_only: bool) -> int:
        sign = 1 - 2 * node.mover
        best = 0
        highest = -math.inf
        for index in range(node.first, node.first + node.count):
            child = self.nodes[index]
            if sign * child.value > highest and not (unsolved_only and child.solved):
                best = index
                highest = sign * child.value
        return best

    def back_up(self, node: Node) -> None:
        """A node is solved by a child that is a proven win, or once all its children are solved."""
        sign = 1 - 2 * node.mover
        highest = -math.inf
        highest_solved = -math.inf
        all_solved = True
        for index in range(node.first, node.first + node.count):
            child = self.nodes[index]
            highest = max(highest, sign * child.value)
            all_solved = all_solved and child.solved
            if child.solved:
                highest_solved = max(highest_solved, sign * child.value)
        won = highest_solved > 0 and (highest_solved >= highest or not self.scale.graded)
        node.value = sign * (highest_solved if won else highest)
        node.solved = all_solved or won

    def descend(self, root: int) -> None:
        index = root
        ply = 0
        while True:
            node = self.nodes[index]
            self.descended[ply] = index
            if node.count == 0:
                self.expand(node, ply)
                self.back_up(node)
            if node.solved or ply >= MAX_PLY - 2 or self.used >= CAPACITY:
                break
            index = self.best_child(node, True)
            self.path.make(ply, self.nodes[index].move)
            ply += 1
        for earlier in range(ply - 1, -1, -1):
            self.back_up(self.nodes[self.descended[earlier]])

    # The episode

    def begin(self) -> None:
        super().begin()
        self.nodes[0].count = 0
        self.nodes[0].solved = False
        self.used = 1
        self.current = 0

    def opening_move(self, count: int) -> int:
        """Return a random move that does not end the game, or NO_MOVE once the opening's draws are used up."""
        path = self.path
        while self.opening > 0:
            self.opening -= 1
            move = self.random_move(count)
            if path.ending(1, self.rules.can_move(path.make(0, move), self.moves[count:])) == GOES_ON:
                return move
        return NO_MOVE

    def choose(self, count: int) -> int:
        move = self.opening_move(count)
        if move != NO_MOVE:
            return move
        node = self.nodes[self.played[self.current]]
        if node.solved or self.used >= CAPACITY:
            return NO_MOVE
        for _ in range(DESCENTS):
            if not node.solved and self.used < CAPACITY:
                self.descend(self.played[self.current])
        if self.happens(self.exploration):
            child = node.first + self.random.below(node.count)
        else:
            child = self.best_child(node, False)
        self.current += 1
        self.played[self.current] = child
        return self.nodes[child].move

    def finish(self, result: float) -> None:
        self.truncate()  # the tree knows the result

    def truncate(self) -> None:
        """Each expanded node learns its minimax value."""
        for earlier in range(self.current - 1, -1, -1):
            self.back_up(self.nodes[self.played[earlier]])
        for index in range(self.used):
            node = self.nodes[index]
            if node.count:
                self.examples.label(node.example, math.tanh(node.value))
