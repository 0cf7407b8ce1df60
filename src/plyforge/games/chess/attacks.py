"""Which squares the pieces attack.

Sliders use kindergarten bitboards (Gerd Isenberg): one multiplication gathers the six inner squares of a
line into an index. The two tables take 8 KB, where magic bitboards take a hundred times that, so they
leave the processor's cache to the network and are built in a few milliseconds.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from plyforge.games.chess.board import BISHOP, FILE_A, FILE_H, KNIGHT, ROOK, ChessState, enemy_king, kings, own_king
from plyforge.jit import inline
from plyforge.jit.primitives import lowest_bit, table, unsigned

Step = tuple[int, int]  # files, ranks

_RISING = ((1, 1), (-1, -1))
_FALLING = ((1, -1), (-1, 1))
_ACROSS = ((1, 0), (-1, 0))
_UPRIGHT = ((0, 1), (0, -1))
_ALL_WAYS = _RISING + _FALLING + _ACROSS + _UPRIGHT
_JUMPS = [(files, ranks) for files in (-2, -1, 1, 2) for ranks in (-2, -1, 1, 2) if abs(files) != abs(ranks)]

_FILE_B = FILE_A << 1  # multiplying by it gathers files b to g in the top six bits
_FILE_GATHER = 0x0004081020408000  # and this does so for a2 to a7


def _ray(square: int, step: Step) -> list[int]:
    squares = []
    file = square % 8
    rank = square // 8
    while 0 <= (file := file + step[0]) < 8 and 0 <= (rank := rank + step[1]) < 8:
        squares.append(rank * 8 + file)
    return squares


def _reach(steps: Iterable[Step], distance: int = 7) -> Any:
    masks = [sum(1 << to for step in steps for to in _ray(square, step)[:distance]) for square in range(64)]
    return table(masks, "uint64")


def _slide(place: int, inner: int) -> list[int]:
    """The places in a line of eight that a slider reaches, given which of the inner six are occupied."""
    blockers = inner << 1 | 0x81
    low = next((other for other in range(place - 1, -1, -1) if blockers >> other & 1), place)
    high = next((other for other in range(place + 1, 8) if blockers >> other & 1), place)
    return [other for other in range(low, high + 1) if other != place]


def _pair_tables() -> tuple[Any, Any]:
    between = [0] * 4096
    through = [0] * 4096
    for square in range(64):
        for step in _ALL_WAYS:
            ray = _ray(square, step)
            passed = 0
            whole = sum(1 << other for other in ray)
            for other in ray:
                between[square << 6 | other] = passed
                through[square << 6 | other] = whole
                passed |= 1 << other
    return table(between, "uint64"), table(through, "uint64")


KNIGHT_REACH = _reach(_JUMPS, 1)
KING_REACH = _reach(_ALL_WAYS, 1)
_RISING_LINE = _reach(_RISING)
_FALLING_LINE = _reach(_FALLING)
_RANK_LINE = _reach(_ACROSS)
# On an empty board.
BISHOP_REACH = _RISING_LINE | _FALLING_LINE
ROOK_REACH = _RANK_LINE | _reach(_UPRIGHT)
_BETWEEN, _THROUGH = _pair_tables()
_SLIDES = [_slide(place, inner) for place in range(8) for inner in range(64)]
_FILES_REACHED = table([sum(FILE_A << file for file in files) for files in _SLIDES], "uint64")
_RANKS_REACHED = table([sum(1 << 8 * rank for rank in ranks) for ranks in _SLIDES], "uint64")  # on the a-file


@inline
def between(square: int, other: int) -> int:
    """The squares strictly between two on a line; none if they share no line."""
    return _BETWEEN[square << 6 | other]


@inline
def ray_through(square: int, other: int) -> int:
    """The squares from `square`, which is left out, through `other` to the edge."""
    return _THROUGH[square << 6 | other]


@inline
def bishop_attacks(square: int, occupied: int) -> int:
    rising = _RISING_LINE[square]
    falling = _FALLING_LINE[square]
    row = (square & 7) << 6
    return (
        rising & _FILES_REACHED[row | unsigned((occupied & rising) * _FILE_B) >> 58]
        | falling & _FILES_REACHED[row | unsigned((occupied & falling) * _FILE_B) >> 58]
    )


@inline
def rook_attacks(square: int, occupied: int) -> int:
    file = square & 7
    rank_start = square & 56
    across = _FILES_REACHED[file << 6 | occupied >> rank_start + 1 & 63] & _RANK_LINE[square]
    return across | _RANKS_REACHED[rank_start << 3 | unsigned((occupied >> file & FILE_A) * _FILE_GATHER) >> 58] << file


@inline
def piece_attacks(piece: int, square: int, occupied: int) -> int:
    """For a knight, bishop, rook or queen."""
    if piece == KNIGHT:
        return KNIGHT_REACH[square]
    diagonal = 0 if piece == ROOK else bishop_attacks(square, occupied)
    return diagonal if piece == BISHOP else diagonal | rook_attacks(square, occupied)


@inline
def beside(squares: int) -> int:
    """The neighbours on the same rank."""
    return (squares & ~FILE_A) >> 1 | (squares & ~FILE_H) << 1


@inline
def own_pawn_attacks(pawns: int) -> int:
    return unsigned(beside(pawns) << 8)


@inline
def enemy_pawn_attacks(pawns: int) -> int:
    return beside(pawns) >> 8


@inline
def sliders_attacking(game: ChessState, square: int, occupied: int) -> int:
    return bishop_attacks(square, occupied) & game.diagonal | rook_attacks(square, occupied) & game.straight


@inline
def steppers_checking(game: ChessState, king: int) -> int:
    """The opponent's pawns and knights that attack a square."""
    return (own_pawn_attacks(1 << king) & game.pawns | KNIGHT_REACH[king] & game.knights) & game.enemy


@inline
def in_check(game: ChessState) -> bool:
    king = own_king(game)
    return steppers_checking(game, king) | sliders_attacking(game, king, game.own | game.enemy) & game.enemy != 0


@inline
def attackers(game: ChessState, square: int, occupied: int) -> int:
    """The pieces of both players, among `occupied`, that attack a square."""
    own_pawns = enemy_pawn_attacks(1 << square) & game.pawns & game.own
    near = own_pawns | KNIGHT_REACH[square] & game.knights | KING_REACH[square] & kings(game)
    return (near | steppers_checking(game, square) | sliders_attacking(game, square, occupied)) & occupied


@inline
def enemy_attacks(game: ChessState, occupied: int) -> int:
    """Every square that the opponent attacks."""
    attacked = enemy_pawn_attacks(game.pawns & game.enemy) | KING_REACH[enemy_king(game)]
    pieces = game.knights & game.enemy
    while pieces:
        attacked |= KNIGHT_REACH[lowest_bit(pieces)]
        pieces &= pieces - 1
    pieces = game.diagonal & game.enemy
    while pieces:
        attacked |= bishop_attacks(lowest_bit(pieces), occupied)
        pieces &= pieces - 1
    pieces = game.straight & game.enemy
    while pieces:
        attacked |= rook_attacks(lowest_bit(pieces), occupied)
        pieces &= pieces - 1
    return attacked
