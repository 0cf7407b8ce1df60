"""Quiescence search (Shannon, 1950): beyond the depth, follow noisy moves until the evaluation can be trusted."""

from __future__ import annotations

from typing import Protocol

from plyforge.game.rules import Rules, State
from plyforge.jit import Ints, inline
from plyforge.jit.limits import Limits
from plyforge.search.lines import Lines
from plyforge.search.proofs import ESTIMATED, PROVEN
from plyforge.search.scores import INFINITY


class Quiescing(Protocol):
    """What quiescence search needs of the search that it continues. `DepthFirst` says what each member means."""

    rules: Rules
    limits: Limits
    lines: Lines
    moves: Ints
    priorities: Ints
    flags: int

    def state(self, ply: int) -> State: ...
    def estimate(self, ply: int, side: int) -> float: ...
    def rank(self, ply: int, top: int, count: int) -> None: ...
    def pick(self, top: int, index: int, count: int) -> int: ...
    def skips_noisy(self, ply: int, move: int, hint: int, best: float) -> bool: ...
    def wants_line(self, alpha: float, beta: float) -> bool: ...
    def visit(self, ply: int, move: int, side: int, depth: int, alpha: float, beta: float, top: int) -> float: ...


@inline
def quiescence_search(search: Quiescing, ply: int, side: int, alpha: float, beta: float, top: int) -> float:
    rules = search.rules
    state = search.state(ply)
    best = -INFINITY
    flags = PROVEN

    # 1. The mover may stand pat on the static estimate, unless it must respond to a threat.
    if rules.must_respond(state):
        count = rules.moves(state, search.moves[top:])
    else:
        best = search.estimate(ply, side)
        flags = ESTIMATED
        if best >= beta:
            return best
        count = rules.noisy(state, search.moves[top:])

    # 2. Try the moves, in the order of the game's hints.
    search.rank(ply, top, count)
    for index in range(count):
        move = search.pick(top, index, count)
        if search.skips_noisy(ply, move, search.priorities[top + index], best):
            flags |= ESTIMATED
            continue
        value = search.visit(ply, move, side, -1, max(alpha, best), beta, top + count)
        flags |= search.flags
        if value > best:
            best = value
            if search.wants_line(alpha, beta):
                search.lines.adopt(ply, move)
        if best >= beta or search.limits.stopped:
            break
    search.flags = flags
    return best
