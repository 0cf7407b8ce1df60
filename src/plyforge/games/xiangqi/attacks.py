"""What attacks what. Occupancy is an argument, so that a move can be tested without making it."""

from __future__ import annotations

from typing import Any

from plyforge.games.xiangqi.tables import (
    BELOW,
    CANNON,
    FILE_OF,
    FILES,
    GENERAL,
    GUARD,
    HALF,
    KIND_MASK,
    KNIGHT,
    KNIGHT_LEAPS,
    KNIGHT_SOURCES,
    LINES,
    MINISTER,
    MINISTER_LEAPS,
    PAWN,
    PAWN_SOURCES,
    RANK_OF,
    ROOK,
    SIDE,
    SINGLE,
    SLIDES,
    SQUARES,
    STEPS,
    WHOLE_HALF,
    Squares,
)
from plyforge.jit import inline
from plyforge.jit.primitives import equal_mask, lowest_bit, popcount, unsigned

LAST_64 = SQUARES - 64  # the square at which the board's last 64 cells begin
WHOLE_RANK = (1 << FILES) - 1
# Multiplying by SHUFFLE moves a half's five bits of one file next to each other, or spreads them out again.
FIRST_FILE = sum(1 << FILES * rank for rank in range(5))
SHUFFLE = sum(1 << 8 * rank for rank in range(5))


def both(a: Squares, b: Squares) -> Squares:
    return a[0] & b[0], a[1] & b[1]


def either(a: Squares, b: Squares) -> Squares:
    return a[0] | b[0], a[1] | b[1]


def without(a: Squares, b: Squares) -> Squares:
    return a[0] & ~b[0], a[1] & ~b[1]


def some(squares: Squares) -> bool:
    return squares[0] | squares[1] != 0


def size(squares: Squares) -> int:
    return popcount(squares[0]) + popcount(squares[1])


def first(squares: Squares) -> int:
    return lowest_bit(squares[0]) if squares[0] else HALF + lowest_bit(squares[1])


def rest(squares: Squares) -> Squares:
    """All but the first."""
    low, high = squares
    return low & low - 1, high & high - (low == 0)


def row(sets: Any, index: int) -> Squares:
    return sets[index, 0], sets[index, 1]


def cell(sets: Any, outer: int, inner: int) -> Squares:
    return sets[outer, inner, 0], sets[outer, inner, 1]


def single(square: int) -> Squares:
    return row(SINGLE, square)


def between(a: int, b: int) -> Squares:
    """Of two squares on one line."""
    span = BELOW[a, 0] ^ BELOW[b, 0], BELOW[a, 1] ^ BELOW[b, 1]
    return both(span, both(row(LINES, a), row(LINES, b)))


def army(game: Any, side: int) -> Squares:
    return row(game.armies, side & 1)


def occupancy(game: Any) -> Squares:
    return either(army(game, 0), army(game, 1))


@inline
def pieces(game: Any, side: int, kind: int) -> Squares:
    piece = kind + SIDE * side
    return equal_mask(game.board, piece) & WHOLE_HALF, equal_mask(game.board[LAST_64:], piece) >> HALF - LAST_64


@inline
def slides(cannon: int, square: int, occupied: Squares) -> Squares:
    """Where a rook (0) or a cannon (1) could move or capture."""
    rank = RANK_OF[square]
    file = FILE_OF[square]
    (low, high) = occupied
    on_file = ((low >> file & FIRST_FILE) * SHUFFLE >> 32 & 31) | ((high >> file & FIRST_FILE) * SHUFFLE >> 27 & 992)
    along = unsigned(SLIDES[cannon, rank, on_file])
    near = ((along & 31) * SHUFFLE & FIRST_FILE) << file
    far = ((along >> 5) * SHUFFLE & FIRST_FILE) << file
    shift = square - file - (HALF if square >= HALF else 0)
    on_rank = (high if square >= HALF else low) >> shift & WHOLE_RANK
    across = unsigned(SLIDES[cannon, file, on_rank] & WHOLE_RANK) << shift
    return (near, far | across) if square >= HALF else (near | across, far)


def _around(square: int, occupied: Squares) -> int:
    """The occupancy, shifted so that the square is bit 10."""
    low, high = occupied
    if square < HALF:
        return low << 10 >> square | high << HALF + 10 - square
    return (low >> HALF - 10 | high << 10) >> square - HALF


def _legs(square: int, occupied: Squares) -> int:
    near = _around(square, occupied)
    return near >> 1 & 1 | near >> 8 & 2 | near >> 9 & 4 | near >> 16 & 8


def _eyes(square: int, occupied: Squares) -> int:
    near = _around(square, occupied)
    return near & 1 | near >> 1 & 2 | near >> 16 & 4 | near >> 17 & 8


@inline
def reach(piece: int, square: int, occupied: Squares) -> Squares:
    """Where the piece could move or capture, if its own side's pieces were the enemy's and checks were ignored."""
    kind = piece & KIND_MASK
    if kind > MINISTER:
        return cell(STEPS, piece & 15, square)
    if kind == KNIGHT:
        return cell(KNIGHT_LEAPS, square, _legs(square, occupied))
    if kind == MINISTER:
        return cell(MINISTER_LEAPS, square, _eyes(square, occupied))
    return slides(kind >> 1, square, occupied)


def _strikers(game: Any, side: int, square: int, occupied: Squares, rooks: Squares) -> Squares:
    """Those of `rooks`, and of the side's knights, cannons and pawns, that attack the square."""
    found = both(slides(0, square, occupied), rooks)
    found = either(found, both(both(slides(1, square, occupied), occupied), pieces(game, side, CANNON)))
    found = either(found, both(cell(KNIGHT_SOURCES, square, _eyes(square, occupied)), pieces(game, side, KNIGHT)))
    return either(found, both(cell(PAWN_SOURCES, side & 1, square), pieces(game, side, PAWN)))


def rook_like(game: Any, side: int) -> Squares:
    """The rooks, and the general, which the other general may not face."""
    return either(pieces(game, side, ROOK), single(game.generals[side & 1]))


def checkers(game: Any, side: int, general: int, occupied: Squares) -> Squares:
    """The pieces that would check the side's general on that square."""
    return _strikers(game, 1 - side, general, occupied, rook_like(game, 1 - side))


def in_check(game: Any, side: int) -> bool:
    return some(checkers(game, side, game.generals[side & 1], occupancy(game)))


def is_safe(game: Any, side: int, source: int, target: int) -> bool:
    """Whether the side's general is out of check after this move."""
    general = game.generals[side & 1]
    occupied = either(without(occupancy(game), single(source)), single(target))
    return not some(without(checkers(game, side, target if source == general else general, occupied), single(target)))


def attackers(game: Any, side: int, square: int, occupied: Squares) -> Squares:
    """The side's pieces among `occupied` that could capture on the square, checks aside."""
    found = _strikers(game, side, square, occupied, pieces(game, side, ROOK))
    found = either(found, both(cell(MINISTER_LEAPS, square, _eyes(square, occupied)), pieces(game, side, MINISTER)))
    found = either(found, both(cell(STEPS, GUARD, square), pieces(game, side, GUARD)))
    found = either(found, both(cell(STEPS, GENERAL, square), single(game.generals[side & 1])))
    return both(found, occupied)
