"""Quiescence search (Shannon, 1950): beyond the depth, follow noisy moves until the evaluation can be trusted."""

from __future__ import annotations

from typing import Protocol

from plyforge.game.rules import Rules, State
from plyforge.jit import Ints, inline
from plyforge.jit.limits import Limits
from plyforge.search.lines import Lines
from plyforge.search.ordering import NO_MOVE
from plyforge.search.proofs import ESTIMATED, PROVEN
from plyforge.search.scores import INFINITY


class Quiescing(Protocol):
    """What quiescence search needs of the search that it continues. `DepthFirst` says what each member means."""

    rules: Rules
    limits: Limits
    lines: Lines
    moves: Ints
    flags: int

    def state(self, ply: int) -> State: ...
    def rank(self, ply: int, top: int, count: int) -> None: ...
    def pick(self, top: int, index: int, count: int) -> int: ...
    def noisy_ceiling(self, ply: int, move: int, best: float, alpha: float) -> float: ...
    def wants_line(self, alpha: float, beta: float) -> bool: ...
    def visit(self, ply: int, move: int, side: int, depth: int, alpha: float, beta: float, top: int) -> float: ...


@inline
def quiescence_search(
    search: Quiescing, ply: int, side: int, stand_pat: float, alpha: float, beta: float, top: int
) -> tuple[float, int]:
    """The score, and the move that raised it above alpha, if any.

    The mover may settle for `stand_pat`, which is minus infinity if it must respond to a threat.
    """
    rules = search.rules
    best = stand_pat
    best_move = NO_MOVE
    flags = PROVEN if stand_pat == -INFINITY else ESTIMATED
    count = 0
    if stand_pat == -INFINITY:
        count = rules.moves(search.state(ply), search.moves[top:])
    elif stand_pat < beta:
        count = rules.noisy(search.state(ply), search.moves[top:])
    if count:
        search.rank(ply, top, count)
    for index in range(count):
        move = search.pick(top, index, count)
        floor = max(alpha, best)
        ceiling = search.noisy_ceiling(ply, move, best, floor)
        if ceiling < INFINITY:
            best = max(best, ceiling)
            flags |= ESTIMATED
            continue
        value = search.visit(ply, move, side, -1, floor, beta, top + count)
        flags |= search.flags
        if value > best:
            best = value
            best_move = move if value > alpha else best_move
            if search.wants_line(alpha, beta):
                search.lines.adopt(ply, move)
        if best >= beta or search.limits.stopped:
            break
    search.flags = flags
    return best, best_move
