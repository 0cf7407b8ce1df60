"""Who loses by a repetition, by the Asian (WXF) rules. docs/games/xiangqi.md lists the gaps."""

from __future__ import annotations

from typing import Any

from plyforge.games.xiangqi.attacks import (
    army,
    attackers,
    both,
    either,
    first,
    in_check,
    is_safe,
    occupancy,
    reach,
    rest,
    single,
    some,
    without,
)
from plyforge.games.xiangqi.moves import move_piece
from plyforge.games.xiangqi.tables import BLACK, CANNON, GENERAL, HALF, KIND_MASK, KNIGHT, PAWN, RED, ROOK, Squares
from plyforge.jit.primitives import duplicate, unsigned

IDLE, CHASING, CHECKING = range(3)


def _can_capture(game: Any, side: int, target: int, among: Squares) -> bool:
    sources = both(attackers(game, side, target, occupancy(game)), among)
    while some(sources):
        if is_safe(game, side, first(sources), target):
            return True
        sources = rest(sources)
    return False


def _is_chase(game: Any, side: int, source: int, target: int) -> bool:
    """Whether the threat of this capture counts against the side that makes it."""
    hunter = game.board[source] & KIND_MASK
    prey = game.board[target] & KIND_MASK
    at_home = (target >= HALF) == (side == RED)
    if prey == GENERAL or (prey == PAWN and at_home) or not is_safe(game, side, source, target):
        return False
    if prey == ROOK and (hunter == KNIGHT or hunter == CANNON):
        return True
    if prey == hunter and _can_capture(game, 1 - side, source, single(target)):
        return False  # an offer to exchange
    after = duplicate(game)
    move_piece(after, side, source, target)
    return not _can_capture(after, 1 - side, target, occupancy(after))


def _chased(game: Any, side: int) -> Squares:
    """The pieces that the side is chasing. Generals and pawns may chase as they like."""
    chased = (unsigned(0), unsigned(0))
    sources = army(game, side)
    while some(sources):
        source = first(sources)
        sources = rest(sources)
        if game.board[source] & KIND_MASK < PAWN:
            targets = both(reach(game.board[source], source, occupancy(game)), army(game, 1 - side))
            while some(targets):
                target = first(targets)
                targets = rest(targets)
                if _is_chase(game, side, source, target):
                    chased = either(chased, single(target))
    return chased


def _offence(cycle: Any, length: int, side: int) -> int:
    always_checks = True
    for ply in range(length):
        if cycle[ply].turn == side and not in_check(cycle[ply + 1], 1 - side):
            always_checks = False
            break
    if always_checks:
        return CHECKING
    hunted = army(cycle[0], 1 - side)  # the pieces that each move so far has newly chased
    for ply in range(length):
        before = cycle[ply]
        after = cycle[ply + 1]
        if before.turn == side:
            hunted = both(hunted, _chased(after, side))
            if some(hunted):
                hunted = without(hunted, _chased(before, side))
            if not some(hunted):
                return IDLE
        elif some(without(hunted, army(after, 1 - side))):  # one of them fled, so follow it
            hunted = either(both(hunted, army(after, 1 - side)), without(army(after, 1 - side), army(before, 1 - side)))
    return CHASING


def judge_cycle(cycle: Any, length: int) -> int:
    """The result for Red: the worse offender loses."""
    red = _offence(cycle, length, RED)
    black = _offence(cycle, length, BLACK)
    return 0 if red == black else 1 if red < black else -1
