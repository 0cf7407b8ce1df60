"""What the depth-first searches for any number of players share: deepening, leaves and chance.

They work with worths. A game of one or two players has one, which is player 0's result, and a larger one has one for
each player: see `Rules.write_worths`.
"""

from __future__ import annotations

import math
from typing import ClassVar

import numpy as np

from plyforge.evaluation import Evaluator, Model
from plyforge.game.position import Position
from plyforge.game.rules import Rules, State
from plyforge.game.turns import MOST_PLAYERS
from plyforge.jit import Floats, Ints, Struct, entry, inline, program_of
from plyforge.jit.limits import Limits
from plyforge.search.agent import ANY_NUMBER, Agent, Analysis, Line, Request, why_stopped
from plyforge.search.path import GOES_ON, MAX_PLY, Path, move_stack
from plyforge.search.scores import line_of_worth

ESTIMATE_SIZE = 0.5  # of the least result of two players without chance, so that a result outranks every estimate


class SeatSearch(Struct, Agent):
    """A subclass gives `value_of_child`."""

    rules: Rules
    evaluator: Evaluator
    limits: Limits
    path: Path
    moves: Ints  # a stack, of which each ply has `max_moves`
    chances: Floats  # likewise
    worths: Floats  # by ply
    root_values: Floats  # beside the root's moves, for its mover
    slope: float  # if not 0, an estimate is squashed by tanh after it
    estimate_size: float
    has_estimated: bool  # whether the search has stopped short of the end anywhere

    players: ClassVar[range] = ANY_NUMBER

    def __init__(self, rules: Rules, model: Model) -> None:
        super().__init__(rules=rules, evaluator=model.evaluator(), limits=Limits(rules.program), path=Path(rules))
        self.moves = move_stack(rules, np.int64)
        self.chances = move_stack(rules, np.float64)
        self.worths = np.zeros((MAX_PLY + 2, MOST_PLAYERS))
        self.root_values = np.zeros(rules.max_moves)
        self.slope = 0.0 if rules.facts.linear else 0.5 / model.scale
        self.estimate_size = ESTIMATE_SIZE * min(rules.facts.typical_result, 1)

    def warm_up(self) -> None:
        program_of(type(self))
        program_of(Path)

    def think(self, position: Position, request: Request) -> Analysis:
        self.warm_up()
        codes = list(request.among or position.codes)
        if request.leaves_no_choice(position):
            return Analysis(position, (Line(tuple(codes), 0),), reason="only move")
        seconds = request.aim or request.time
        last = min(request.depth or MAX_PLY, MAX_PLY)
        lines: tuple[Line, ...] = (Line((codes[0],)),)
        reached = 0
        reason = "depth limit"
        with self.limits.running(request.nodes, seconds, request.control):
            self.path.place(position)
            for depth in range(1 if seconds or request.nodes or not request.depth else last, last + 1):
                self.moves[: len(codes)] = codes
                self.search_root(len(codes), depth, request.lines > 1)
                if self.limits.stopped:
                    reason = why_stopped(self.limits)
                    break
                ranked = sorted(zip(self.root_values[: len(codes)].tolist(), codes, strict=True), key=lambda at: -at[0])
                codes = [code for _, code in ranked]  # the best goes first next time
                exact = not self.has_estimated
                lines = tuple(
                    line_of_worth(self.rules, (code,), worth, exact) for worth, code in ranked[: request.lines]
                )
                reached = depth
                if exact:
                    reason = "solved"
                    break
        return Analysis(position, lines, reached, self.limits.nodes, self.limits.seconds, reason)

    @entry
    def search_root(self, count: int, depth: int, values_all: bool) -> None:
        self.has_estimated = False
        best = -math.inf
        for index in range(count):
            self.path.make(0, self.moves[index])
            self.root_values[index] = self.value_of_child(depth - 1, -math.inf if values_all else best)
            best = max(best, self.root_values[index])

    def value_of_child(self, depth: int, to_beat: float) -> float:
        """The worth of ply 1 for the root's mover. If that is no more than `to_beat`, any such number will do."""
        raise NotImplementedError

    @inline
    def worths_at(self, ply: int) -> Floats:
        return self.worths[ply * MOST_PLAYERS :]

    @inline
    def moves_at(self, ply: int) -> Ints:
        return self.moves[ply * self.rules.max_moves :]

    @inline
    def worth_for(self, state: State, ply: int) -> float:
        """What the worths at this ply mean to the mover in `state`."""
        worth: float = self.worths_at(ply)[self.rules.worth_index(state.turn)] * self.rules.worth_sign(state.turn)
        return worth

    def open_node(self, ply: int, depth: int) -> int:
        """List the moves, with their chances if any, and return how many. At a leaf, write its worths instead."""
        rules = self.rules
        state = self.path.state(ply)
        is_chance = rules.is_chance(state)
        is_leaf = self.limits.spend(1) or ply >= MAX_PLY or (depth <= 0 and (self.evaluator.at_chance or not is_chance))
        count = int(rules.can_move(state, self.moves_at(ply))) if is_leaf else rules.moves(state, self.moves_at(ply))
        result = self.path.ending(ply, count > 0)
        worths = self.worths_at(ply)
        if result != GOES_ON:
            rules.write_worths(state, result, count > 0, worths)
            return 0
        if not is_leaf:
            if is_chance:
                rules.chances(state, self.moves_at(ply), count, self.chances[ply * rules.max_moves :])
            return count
        self.has_estimated = True
        if self.evaluator.at_chance or not is_chance:
            self.evaluator.write_worths(state, worths)
        if self.slope:
            worths[0] = self.estimate_size * math.tanh(worths[0] * self.slope)
        return 0
