"""The frame of every depth-first search. A search extends it by writing `search`, and adds the parts that it needs.

The frame joins the parts that they all use: the path, the limits, the root's moves, the principal variations,
iterative deepening and quiescence search. Every edge of the tree passes through `visit`, which asks the position who
moves, so passes, extra turns and dice need no special case.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import ClassVar

import numpy as np

from plyforge.evaluation import Evaluator, Model
from plyforge.game.position import Position
from plyforge.game.rules import Rules, State
from plyforge.game.turns import CHANCE
from plyforge.jit import Floats, Ints, Struct, entry, inline, program_of
from plyforge.jit.limits import Limits
from plyforge.jit.random_numbers import Random
from plyforge.search.agent import Agent, Analysis, Line, Request
from plyforge.search.deepening import deepen, needed_depths
from plyforge.search.lines import Lines
from plyforge.search.ordering import pick_next, write_hints
from plyforge.search.path import GOES_ON, MAX_PLY, Path, move_stack
from plyforge.search.proofs import ESTIMATED, PATH_DEPENDENT, PROVEN, with_open_rivals
from plyforge.search.quiescence import quiescence_search
from plyforge.search.root import Root
from plyforge.search.scores import INFINITY, largest_estimate, line_of, result_score
from plyforge.settings import Declaration


class DepthFirst(Struct, Agent):
    rules: Rules
    evaluator: Evaluator
    limits: Limits
    random: Random
    path: Path
    root: Root
    lines: Lines

    # Stacks, on which each ply's items follow its parent's. A method's `top` is where the free part begins.
    moves: Ints
    priorities: Ints
    probabilities: Floats

    linear: bool  # results count as they are, as they must where chance averages them
    largest_estimate: float
    quiescence: bool
    flags: int  # what the score that was last returned rests on

    options: ClassVar[Mapping[str, Declaration]] = {"quiescence": bool, "table": bool}
    handles_chance: ClassVar[bool] = False

    def __init__(self, rules: Rules, model: Model, quiescence: bool = True, table: bool = True) -> None:
        """Every search takes `table`, so that the same settings give the textbook form of each."""
        self.rules = rules
        self.model = model
        self.evaluator = model.evaluator()
        self.limits = Limits(rules.program)
        self.random = Random(0)
        self.path = Path(rules)
        self.root = Root(rules.max_moves)
        self.lines = Lines()
        self.moves = move_stack(rules, np.int64)
        self.priorities = move_stack(rules, np.int64)
        self.probabilities = move_stack(rules, np.float64)
        self.linear = rules.facts.linear
        self.largest_estimate = largest_estimate(rules)
        self.quiescence = quiescence and rules.has_quiescence

    # In Python: one call of `iterate` for each depth.

    def warm_up(self) -> None:
        program_of(type(self))
        program_of(Path)

    def new_game(self, seed: int) -> None:
        self.random.state = Random(seed).state  # in place, since a learner may share the generator

    def think(self, position: Position, request: Request) -> Analysis:
        self.warm_up()
        self.reserve(request)
        with self.limits.running(request.nodes, request.time, request.control):
            self.prepare(position, request)
            if request.leaves_no_choice(position):
                return self.unsearched(position, "only move")
            analysis = deepen(self, position, request)
        self.path.report_chance()
        return analysis

    def reserve(self, request: Request) -> None:
        """Take the memory that the search will need, before its clock starts."""

    def prepare(self, position: Position, request: Request) -> None:
        """Make the position the root."""
        self.path.place(position)
        codes = request.among or position.codes
        self.moves[: len(codes)] = codes
        self.root.wanted = min(request.lines, len(codes))
        self.set_root(len(codes))

    def depths(self, request: Request) -> Iterable[int]:
        """The depths to search, in order."""
        return needed_depths(request)

    def full_width_depth(self, depth: int) -> int:
        """How deep an iteration is sure to have seen every move."""
        return depth

    def has_time_to_deepen(self, request: Request) -> bool:
        """Whether the next iteration is worth beginning."""
        return True

    def to_estimate(self, score: float) -> float:
        """Convert from this search's units to the evaluator's."""
        return score

    def best_lines(self, count: int, complete: bool) -> tuple[Line, ...]:
        """The first of the root's moves, after an iteration that may have been cut short."""
        lines = []
        for index, (score, flags) in enumerate(self.root.moves.array[["score", "flags"]][:count].tolist()):
            proven = complete and not flags & ESTIMATED
            lines.append(line_of(self.model, self.root.codes(index), self.to_estimate(score), proven))
        # When only some moves are listed, the flags of the first include those of the rest.
        settled = complete and (count < self.root.count or all(line.exact for line in lines))
        return tuple(lines) if settled else with_open_rivals(self.rules, tuple(lines))

    def unsearched(self, position: Position, reason: str) -> Analysis:
        """The first move, with the position's static estimate."""
        line = line_of(self.model, (self.root.moves[0].move,), self.to_estimate(self.root_estimate()), False)
        return Analysis(position, (line,), 0, self.limits.nodes, self.limits.seconds, reason)

    # The root

    @entry
    def root_estimate(self) -> float:
        return self.estimate(0, self.state(0).turn)

    @entry
    def set_root(self, count: int) -> None:
        """Take the first `count` of `moves` as the root's."""
        if self.sorts_root():
            self.rank(0, 0, count)
            for index in range(count):
                self.pick(0, index, count)
        self.root.reset(self.moves, count)

    @inline
    def sorts_root(self) -> bool:
        """Whether the first iteration takes the root's moves in the order of the game's hints."""
        return True

    @entry
    def iterate(self, depth: int) -> int:
        """Search every root move and sort the best to the front. Return how many were done before a stop."""
        return self.search_root(depth, -INFINITY, INFINITY)

    def search_root(self, depth: int, alpha: float, beta: float) -> int:
        root = self.root
        side = self.state(0).turn
        all_flags = PROVEN
        for index in range(root.count):
            entry = root.moves[index]
            floor = root.floor(index, alpha)
            nodes_before = self.limits.nodes
            score = self.visit_root_move(index, side, depth, floor, beta)
            entry.nodes += self.limits.nodes - nodes_before
            if self.limits.stopped:
                return index
            entry.score = score
            entry.flags = self.flags
            all_flags |= self.flags
            if score > floor or index < root.wanted:
                self.lines.adopt(0, entry.move)
                root.promote(index, self.lines.at(0))
            if score >= beta:
                break
        if root.wanted < root.count:  # the best move is only as sure as the refutations of the rest
            root.moves[0].flags |= all_flags
        return root.count

    def visit_root_move(self, index: int, side: int, depth: int, alpha: float, beta: float) -> float:
        return self.visit(0, self.root.moves[index].move, side, depth - 1, alpha, beta, 0)

    # The tree

    def search(self, ply: int, side: int, depth: int, alpha: float, beta: float, top: int) -> float:
        """The position's value for `side`, who is to move unless it is a chance node. It sets `flags`."""
        raise NotImplementedError

    @entry
    def value_at(self, ply: int, side: int, depth: int) -> float:
        """Search a position on the path with a full window, for a caller that shares the path."""
        return self.search(ply, side, depth, -INFINITY, INFINITY, 0)

    @inline
    def visit(self, ply: int, move: int, side: int, depth: int, alpha: float, beta: float, top: int) -> float:
        """The value for `side` of the position after `move`. It is meaningless once `limits.stopped`."""
        if self.limits.spend(1):
            return 0.0
        turn = self.make(ply, move).turn
        self.lines.clear(ply + 1)
        if turn == CHANCE and not self.linear:
            return self.unexpected_chance(ply + 1, side, top)
        if turn == side or turn == CHANCE:
            return self.search(ply + 1, side, depth, alpha, beta, top)
        return -self.search(ply + 1, turn, depth, -beta, -alpha, top)

    @inline
    def state(self, ply: int) -> State:
        return self.path.state(ply)

    @inline
    def make(self, ply: int, move: int) -> State:
        return self.path.make(ply, move)

    @inline
    def rank(self, ply: int, top: int, count: int) -> None:
        """Write the game's hints as the priorities of the moves at `top`."""
        write_hints(self.rules, self.state(ply), self.moves[top:], count, self.priorities[top:])

    @inline
    def pick(self, top: int, index: int, count: int) -> int:
        """The next of the moves at `top`, by priority."""
        return pick_next(self.moves[top:], self.priorities[top:], index, count)

    # The leaves

    @inline
    def is_leaf(self, ply: int, depth: int) -> bool:
        """A chance node is searched beyond the depth if the evaluator cannot judge it."""
        if ply >= MAX_PLY:
            return True
        return depth <= 0 and (self.state(ply).turn != CHANCE or self.evaluator.at_chance)

    @inline
    def leaf(self, ply: int, side: int, alpha: float, beta: float, top: int) -> float:
        state = self.state(ply)
        can_move = self.rules.can_move(state, self.moves[top:])
        result = self.path.ending(ply, can_move)
        if result != GOES_ON:
            return self.finished(ply, side, result, can_move)
        if self.quiescence and ply < MAX_PLY and state.turn != CHANCE:
            return self.quiesce(ply, side, alpha, beta, top)
        return self.estimate(ply, side)

    @inline
    def finished(self, ply: int, side: int, result: float, can_move: bool) -> float:
        """The score for `side` of a game that has ended with this result for player 0."""
        is_looked_up = self.rules.has_oracle and can_move and self.path.ending_by_history(ply) == GOES_ON
        self.flags = PATH_DEPENDENT if can_move and not is_looked_up else PROVEN
        own = -result if side else result
        return own if self.linear else result_score(own, ply)

    @inline
    def estimate(self, ply: int, side: int) -> float:
        """The static value for `side`."""
        state = self.state(ply)
        self.flags = ESTIMATED
        if state.turn == CHANCE and not self.evaluator.at_chance:
            return 0.0
        value = min(max(self.evaluator.value(state), -self.largest_estimate), self.largest_estimate)
        return -value if state.turn == CHANCE and self.rules.viewer(state) != side else value

    def unexpected_chance(self, ply: int, side: int, top: int) -> float:
        """Scores without chance cannot be averaged, and no player may choose the outcome, so the value is unknown."""
        can_move = self.rules.can_move(self.state(ply), self.moves[top:])
        result = self.path.ending(ply, can_move)
        if result != GOES_ON:
            return self.finished(ply, side, result, can_move)
        self.path.met_chance = True
        self.flags = ESTIMATED
        return 0.0

    def quiesce(self, ply: int, side: int, alpha: float, beta: float, top: int) -> float:
        stand_pat = -INFINITY if self.rules.must_respond(self.state(ply)) else self.estimate(ply, side)
        return quiescence_search(self, ply, side, stand_pat, alpha, beta, top)[0]

    @inline
    def noisy_ceiling(self, ply: int, move: int, best: float, alpha: float) -> float:
        """If quiescence search leaves the move out, the most that it is taken to be worth. Otherwise infinity."""
        return INFINITY

    @inline
    def wants_line(self, alpha: float, beta: float) -> bool:
        """Whether a line that is found in this window can become the principal variation."""
        return True
