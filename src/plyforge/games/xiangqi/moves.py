"""Strictly legal moves. Only those that could leave the general in check are tested one by one."""

from __future__ import annotations

from typing import Any

from plyforge.games.xiangqi.attacks import (
    army,
    between,
    both,
    cell,
    either,
    first,
    in_check,
    is_safe,
    occupancy,
    pieces,
    reach,
    rest,
    rook_like,
    row,
    single,
    size,
    some,
    without,
)
from plyforge.games.xiangqi.tables import (
    CANNON,
    CORNERS,
    EMPTY,
    GENERAL,
    HALF,
    KIND_MASK,
    KNIGHT,
    KNIGHT_SOURCES,
    LINES,
    MOVE_SHIFT,
    SIDE,
    SQUARES,
    STEPS,
    WHOLE_HALF,
    Squares,
)
from plyforge.jit import inline
from plyforge.jit.primitives import lowest_bit, unsigned

Hazards = tuple[Squares, Squares, Squares]


def _hazards(game: Any) -> Hazards:
    """The squares that are risky to leave, those that are risky to enter, and those worth entering at all.

    The last holds for the pieces that are not risky to move; it is the whole board unless the mover is in check.
    """
    side = game.turn
    occupied = occupancy(game)
    general = game.generals[side & 1]
    lines = row(LINES, general)
    leaps = cell(KNIGHT_SOURCES, general, 0)
    corners = row(CORNERS, general)
    if in_check(game, side):
        answers = either(lines, either(leaps, corners))
        return either(lines, either(corners, single(general))), answers, answers
    leaving = single(general)
    entering = (unsigned(0), unsigned(0))
    if some(both(leaps, pieces(game, 1 - side, KNIGHT))):
        leaving = either(leaving, corners)
    snipers = both(lines, either(rook_like(game, 1 - side), pieces(game, 1 - side, CANNON)))
    while some(snipers):
        sniper = first(snipers)
        snipers = rest(snipers)
        gap = between(general, sniper)
        screens = size(both(gap, occupied))
        if screens == 0:  # a cannon, or this would be check
            entering = either(entering, gap)
        elif screens == 1 + (game.board[sniper] & KIND_MASK == CANNON):
            leaving = either(leaving, gap)
    return leaving, entering, (unsigned(WHOLE_HALF), unsigned(WHOLE_HALF))


def _unsafe(game: Any, source: int, targets: Squares) -> Squares:
    unsafe = unsigned(0), unsigned(0)
    while some(targets):
        target = first(targets)
        targets = rest(targets)
        if not is_safe(game, game.turn, source, target):
            unsafe = either(unsafe, single(target))
    return unsafe


@inline
def _legal_targets(game: Any, source: int, occupied: Squares, wanted: Squares, hazards: Hazards) -> Squares:
    leaving, entering, useful = hazards
    targets = doubtful = both(reach(game.board[source], source, occupied), wanted)
    if not some(both(leaving, single(source))):
        doubtful = both(targets, entering)
        targets = both(targets, useful)
    return without(targets, _unsafe(game, source, doubtful)) if some(doubtful) else targets


def open_squares(game: Any) -> Squares:
    """Those that the mover does not hold."""
    return without((unsigned(WHOLE_HALF), unsigned(WHOLE_HALF)), army(game, game.turn))


def write_moves_to(game: Any, wanted: Squares, out: Any) -> int:
    """The legal moves that end on the wanted squares."""
    hazards = _hazards(game)
    occupied = occupancy(game)
    sources = army(game, game.turn)
    count = unsigned(0)
    while some(sources):
        source = first(sources)
        sources = rest(sources)
        low, high = _legal_targets(game, source, occupied, wanted, hazards)
        while low:
            out[count] = source << MOVE_SHIFT | lowest_bit(low)
            low = low & low - 1
            count = unsigned(count + 1)
        while high:
            out[count] = source << MOVE_SHIFT | HALF + lowest_bit(high)
            high = high & high - 1
            count = unsigned(count + 1)
    return count


def count_moves(game: Any) -> int:
    hazards = _hazards(game)
    occupied = occupancy(game)
    sources = army(game, game.turn)
    count = 0
    wanted = open_squares(game)
    while some(sources):
        source = first(sources)
        sources = rest(sources)
        count += size(_legal_targets(game, source, occupied, wanted, hazards))
    return count


def can_move(game: Any) -> bool:
    """The general's first step nearly always settles it, in check or not."""
    general = game.generals[game.turn & 1]
    steps = without(cell(STEPS, GENERAL, general), army(game, game.turn))
    while some(steps):
        if is_safe(game, game.turn, general, first(steps)):
            return True
        steps = rest(steps)
    return count_moves(game) > 0


@inline
def move_piece(game: Any, side: int, source: int, target: int) -> None:
    """Keeps `armies` and `generals` in step with the board."""
    piece = game.board[source]
    origin = single(source)
    goal = single(target)
    game.board[source] = EMPTY
    game.board[target] = piece
    ours = side & 1
    theirs = ~side & 1
    game.armies[ours, 0] ^= origin[0] | goal[0]
    game.armies[ours, 1] ^= origin[1] | goal[1]
    game.armies[theirs, 0] &= ~goal[0]
    game.armies[theirs, 1] &= ~goal[1]
    if piece & KIND_MASK == GENERAL:
        game.generals[ours] = target


def index_board(game: Any) -> None:
    """Work out `armies` and `generals` afresh."""
    game.armies[0, 0] = game.armies[0, 1] = game.armies[1, 0] = game.armies[1, 1] = 0
    for square in range(SQUARES):
        piece = game.board[square]
        if piece:
            game.armies[piece // SIDE, square // HALF] |= 1 << square % HALF
            if piece & KIND_MASK == GENERAL:
                game.generals[piece // SIDE] = square
