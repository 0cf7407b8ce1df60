"""The board as bits, and the moves on it.

          squares                  bits
       1   2   3   4           0   1   2   3        Black starts here, and moves up the numbers
     5   6   7   8           4   5   6   7
       9  10  11  12           9  10  11  12
    13  14  15  16          13  14  15  16
      17  18  19  20          18  19  20  21
    21  22  23  24          22  23  24  25
      25  26  27  28          27  28  29  30
    29  30  31  32          31  32  33  34

Bits 8, 17 and 26 are no squares, so every step is a shift by 4 or 5 and none wraps round an edge.

The low 35 bits of a move's code are the squares that change. A jump also has its first bit plus one at
ORIGIN_SHIFT, and two bits for each hop from ROUTE_SHIFT on. One piece can take nine at most.
"""

from __future__ import annotations

from typing import Any

from plyforge.jit.primitives import lowest_bit, popcount, reverse_bits, table, unsigned

BIT_OF = {square: square - 1 + (square - 1) // 8 for square in range(1, 33)}
SQUARE_OF = {bit: square for square, bit in BIT_OF.items()}
BITS = 35
ORIGIN_SHIFT = BITS
ROUTE_SHIFT = BITS + 6
MOST_MOVES = 128
HOPS = (-8, -10, 8, 10)  # by a hop's two bits


def squares(*numbers: int) -> int:
    return sum(1 << BIT_OF[number] for number in numbers)


def rows(*indices: int) -> int:
    """Rows count from 0, which is Black's back row."""
    return squares(*(4 * row + place for row in indices for place in range(1, 5)))


BOARD = rows(*range(8))
BACK_ROWS = rows(0, 7)
CENTRE = squares(10, 11, 14, 15, 18, 19, 22, 23)
DOUBLE_CORNERS = squares(1, 5, 28, 32)
STEP_CODES = table([1 << low | 1 << low + stride for stride in (4, 5) for low in range(32)], "int64")


def turned(bits: int) -> int:
    """The board from the other side: square s becomes 33 - s."""
    return reverse_bits(bits) >> 64 - BITS


def packed(bits: int) -> int:
    """Square s at bit s - 1."""
    return bits & 0xFF | bits >> 1 & 0xFF00 | bits >> 2 & 0xFF0000 | bits >> 3 & 0xFF000000


def unpacked(bits: int) -> int:
    return bits & 0xFF | (bits & 0xFF00) << 1 | (bits & 0xFF0000) << 2 | (bits & 0xFF000000) << 3


def above(bits: int) -> int:
    return (bits << 4 | bits << 5) & BOARD


def below(bits: int) -> int:
    return (bits >> 4 | bits >> 5) & BOARD


def steps_between(lower: int, upper: int) -> int:
    """The pairs of neighbours with one square in each set, as indices into STEP_CODES."""
    return lower & upper >> 4 | (lower & upper >> 5) << 32


def jumpers(rising: int, falling: int, victims: int, empty: int) -> int:
    """Which pieces can jump, of those that may go up the numbers and those that may go down."""
    up = (empty >> 4 & victims) >> 4 | (empty >> 5 & victims) >> 5
    down = (empty << 4 & victims) << 4 | (empty << 5 & victims) << 5
    return rising & up | falling & down


def landings(rising: int, falling: int, victims: int, empty: int) -> int:
    """Where one hop can take these pieces."""
    up = (rising << 4 & victims) << 4 | (rising << 5 & victims) << 5
    down = (falling >> 4 & victims) >> 4 | (falling >> 5 & victims) >> 5
    return (up | down) & empty


def count_hops(rising: int, falling: int, victims: int, empty: int) -> int:
    """How many first hops there are. No hop's lower end is above bit 26, so two directions share a word."""
    over_four = victims >> 4
    over_five = victims >> 5
    up = rising & over_four & empty >> 8 | (rising & over_five & empty >> 10) << 32
    down = empty & over_four & falling >> 8 | (empty & over_five & falling >> 10) << 32
    return popcount(up) + popcount(down)


def after(own: int, other: int, kings: int, move: int) -> tuple[int, int, int]:
    """The same three sets once `own` has made the move."""
    path = move & BOARD & ~other
    carried = path if path & kings else path & ~own & BACK_ROWS  # a man never returns to its own back row
    return own ^ path, other & ~move, kings & ~(move & other) ^ carried


def write_steps(out: Any, count: int, steps: int) -> int:
    while steps:
        out[count] = STEP_CODES[lowest_bit(steps)]
        count += 1
        steps &= steps - 1
    return count


def write_jumps(out: Any, pieces: int, rising: int, falling: int, victims: int, empty: int) -> int:
    """Every whole jump of `pieces`. A man that is crowned can rise no further, so its move ends by itself."""
    count = 0
    while pieces:
        origin = lowest_bit(pieces)
        piece = 1 << origin
        pieces ^= piece
        up = unsigned(-(rising >> origin & 1))
        down = unsigned(-(falling >> origin & 1))
        targets = landings(piece & up, piece & down, victims, empty)
        code = unsigned(origin + 1 << ORIGIN_SHIFT)
        count = _hop(out, count, code, origin, targets, victims, empty | piece, up, down, ROUTE_SHIFT)
    return count


def _hop(
    out: Any, count: int, code: int, start: int, targets: int, victims: int, empty: int, up: int, down: int, shift: int
) -> int:
    while targets:
        end = lowest_bit(targets)
        piece = 1 << end
        taken = 1 << (start + end >> 1)
        targets ^= piece
        direction = 2 * (end > start) + (end - start >> 1 & 1)
        longer = code ^ 1 << start ^ piece ^ taken | direction << shift
        further = landings(piece & up, piece & down, victims ^ taken, empty)
        if further:
            count = _hop(out, count, longer, end, further, victims ^ taken, empty, up, down, shift + 2)
        else:
            out[count] = longer
            count += 1
    return count
