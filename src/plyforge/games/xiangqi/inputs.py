"""The network's inputs: a bit for each piece on each point that it can stand on.

Each side has six words, the mover's first, and sees the board from its own end, so Black's squares are turned.

    0-2  rooks, knights and cannons on squares 0-63
    3    pawns on squares 26-89
    4    rooks and knights on squares 64-89, and the general's nine points
    5    cannons on squares 64-89, guards and ministers
"""

from __future__ import annotations

from typing import Any

from plyforge.games.xiangqi.attacks import LAST_64
from plyforge.games.xiangqi.tables import BLACK, CANNON, GUARD, KNIGHT, MINISTER, PAWN, RED, ROOK, SIDE, SQUARES
from plyforge.jit import inline
from plyforge.jit.primitives import equal_mask, popcount, reverse_bits, table

SIDE_WORDS = 6
INPUT_WORDS = 2 * SIDE_WORDS
TAIL = LAST_64  # how many squares do not fit in a word
# Guards and ministers share no point. Folding the two points on the river bank down makes them fit in 28 bits.
FOLD = 28
PALACE_BIT = table([3 * (square // 9) + square % 9 - 3 + 2 * TAIL for square in range(27)], "uint8")
HEAD_BY_PIECES = table([0, 0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3], "uint8")  # by rooks, knights and cannons left
INPUT_HEADS = 4
_RUNS = (0, 64), (1, 64), (2, 64), (3, 64), (0, TAIL), (1, TAIL), (4, 64 - 2 * TAIL), (2, TAIL), (5, 64 - TAIL)
INPUT_FAMILIES = tuple(6 * side + kind for side in range(2) for kind, bits in _RUNS for _ in range(bits))


@inline
def _near(game: Any, side: int, kind: int) -> int:
    """Squares 0-63, as the side sees them."""
    return reverse_bits(equal_mask(game.board[LAST_64:], kind + SIDE)) if side else equal_mask(game.board, kind)


@inline
def _far(game: Any, side: int, kind: int) -> int:
    """Squares 26-89."""
    return reverse_bits(equal_mask(game.board, kind + SIDE)) if side else equal_mask(game.board[LAST_64:], kind)


@inline
def _side_words(game: Any, side: int) -> tuple[int, int, int, int, int, int]:
    general = SQUARES - 1 - game.generals[BLACK] if side else game.generals[RED]
    defenders = _near(game, side, GUARD) | _near(game, side, MINISTER)
    rooks = _far(game, side, ROOK) >> 64 - TAIL
    knights = _far(game, side, KNIGHT) >> 64 - TAIL
    return (
        _near(game, side, ROOK),
        _near(game, side, KNIGHT),
        _near(game, side, CANNON),
        _far(game, side, PAWN),
        rooks | knights << TAIL | 1 << PALACE_BIT[general],
        _far(game, side, CANNON) >> 64 - TAIL | (defenders & (1 << FOLD) - 1 | defenders >> FOLD) << TAIL,
    )


@inline
def _store(words: tuple[int, int, int, int, int, int], out: Any, at: int) -> int:
    """Returns how many rooks, knights and cannons the words hold."""
    out[at], out[at + 1], out[at + 2], out[at + 3], out[at + 4], out[at + 5] = words
    tails = popcount(words[4]) - 1 + popcount(words[5] & (1 << TAIL) - 1)
    return popcount(words[0]) + popcount(words[1]) + popcount(words[2]) + tails


def write_planes(game: Any, out: Any) -> int:
    red = _side_words(game, RED)
    black = _side_words(game, BLACK)
    turn = game.turn & 1
    return int(HEAD_BY_PIECES[_store(red, out, SIDE_WORDS * turn) + _store(black, out, SIDE_WORDS * (1 - turn))])
