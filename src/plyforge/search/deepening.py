"""Iterative deepening: search to one depth after another, until a limit is reached or the position is solved."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Protocol

from plyforge.game.position import Position
from plyforge.jit.limits import Limits
from plyforge.search.agent import Analysis, Line, Request, why_stopped
from plyforge.search.proofs import ESTIMATED
from plyforge.search.root import Root

MAX_DEPTH = 120
LAST_START = 0.6  # of the time that a move aims at; an iteration that began later would seldom finish


class Deepening(Protocol):
    """What a search must offer to be deepened. `DepthFirst` says what each method means."""

    limits: Limits
    root: Root

    def depths(self, request: Request) -> Iterable[int]: ...
    def iterate(self, depth: int) -> int: ...
    def full_width_depth(self, depth: int) -> int: ...
    def has_time_to_deepen(self, request: Request) -> bool: ...
    def best_lines(self, count: int, complete: bool) -> tuple[Line, ...]: ...
    def unsearched(self, position: Position, reason: str) -> Analysis: ...


def every_depth(request: Request) -> range:
    return range(1, min(request.depth or MAX_DEPTH, MAX_DEPTH) + 1)


def needed_depths(request: Request) -> range:
    """A search that remembers nothing gains nothing from deepening, unless it may be cut short."""
    depths = every_depth(request)
    return depths[-1:] if request.depth and request.nodes is None and request.time is None else depths


def _is_solved(root: Root, lines: tuple[Line, ...], depth: int) -> bool:
    """A win that lies beyond the depth may not be the shortest, unless the whole tree was seen."""
    flags = root.moves.array["flags"]
    return all(
        line.exact and (not flags[index] & ESTIMATED or (line.plies_to_result or 0) <= depth)
        for index, line in enumerate(lines)
    )


def deepen(search: Deepening, position: Position, request: Request) -> Analysis:
    """The search's root must be set to the position, and its limits must be running."""
    root = search.root
    limits = search.limits
    lines: tuple[Line, ...] = ()
    reached = 0
    reason = "depth limit"
    for depth in search.depths(request):
        # 1. Search. Part of an iteration is worth having, since it begins with the best move of the last.
        searched = search.iterate(depth)
        complete = searched == root.count
        if complete or (searched and (root.wanted == 1 or not lines)):
            lines = search.best_lines(min(root.wanted, searched), complete)
        if not complete:
            reason = why_stopped(limits)
            break

        # 2. Report.
        reached = depth
        if request.report:
            request.report(Analysis(position, lines, depth, limits.nodes, limits.seconds))

        # 3. Decide whether to go deeper.
        solved = _is_solved(root, lines, search.full_width_depth(depth))
        late = request.aim is not None and limits.seconds > LAST_START * request.aim
        if solved or late or not search.has_time_to_deepen(request) or (request.until and request.until(depth)):
            reason = "solved" if lines[0].exact else "time limit"
            break
    if not lines:
        return search.unsearched(position, reason)
    return Analysis(position, lines, reached, limits.nodes, limits.seconds, reason)
