"""The board as bits: a1 is bit 0, h1 is bit 7 and h8 is bit 63. Diagrams have a1 at the top left."""

from __future__ import annotations

from plyforge.jit.primitives import highest_bit, reverse_bits, swap_bytes, table, unsigned

PASS = 64
NAMES = (*(f"{column}{row}" for row in range(1, 9) for column in "abcdefgh"), "pass")


def squares(names: str) -> int:
    return sum(1 << NAMES.index(name) for name in names.split())


def _ray(square: int, down: int, right: int) -> int:
    places = ((square // 8 + down * step, square % 8 + right * step) for step in range(1, 8))
    return sum(1 << 8 * row + column for row, column in places if 0 <= row < 8 and 0 <= column < 8)


INNER_COLUMNS = 0x7E7E7E7E7E7E7E7E
COLUMN_A = 0x0101010101010101
CORNERS = squares("a1 h1 a8 h8")
_ASCENDING = ((0, 1), (1, -1), (1, 0), (1, 1))
# Four rays towards higher bits, then four towards lower ones. A pass has none, and so flips nothing.
RAYS = table(
    [[_ray(square, way * down, way * right) for way in (1, -1) for down, right in _ASCENDING] for square in range(64)]
    + [[0] * 8],
    "uint64",
)
DISCS = table([1 << square for square in range(64)] + [0], "uint64")


def _beyond(own: int, other: int, stride: int) -> int:
    """The squares just past a run of `other` that starts beside `own`, either way along one line."""
    pairs = other & other << stride
    up = other & own << stride
    down = other & own >> stride
    up |= other & up << stride
    down |= other & down >> stride
    up |= pairs & up << 2 * stride
    down |= (pairs & down >> stride) >> stride
    up |= pairs & up << 2 * stride
    down |= (pairs & down >> stride) >> stride
    return up << stride | down >> stride


def legal_squares(own: int, other: int) -> int:
    inner = other & INNER_COLUMNS
    ends = _beyond(own, inner, 1) | _beyond(own, inner, 7) | _beyond(own, other, 8) | _beyond(own, inner, 9)
    return unsigned(ends & ~(own | other))


def flips(own: int, other: int, square: int) -> int:
    """The discs that a move turns. On each ray, the nearest square without an enemy must be the mover's."""
    flipped = unsigned(0)
    for direction in range(4):
        ray = RAYS[square, direction]
        stops = ray & ~other
        anchor = stops & -stops & own
        flipped |= ray & anchor - (anchor != 0)
        ray = RAYS[square, direction + 4]
        anchor = 1 << highest_bit(ray & ~other | 1) & own & ray
        flipped |= ray & -(anchor << 1)
    return flipped


def neighbours(bits: int) -> int:
    beside = (bits & ~COLUMN_A) >> 1 | bits << 1 & ~COLUMN_A
    return unsigned(beside | (beside | bits) << 8 | unsigned(beside | bits) >> 8)


def _swap(bits: int, mask: int, distance: int) -> int:
    differing = (bits ^ bits >> distance) & mask
    return bits ^ differing ^ differing << distance


def transformed(bits: int, symmetry: int) -> int:
    """One of the square's eight symmetries; 0 changes nothing."""
    if symmetry & 1:
        bits = reverse_bits(bits)
    if symmetry & 2:
        bits = swap_bytes(bits)
    if symmetry & 4:  # about the diagonal from a1 to h8
        bits = _swap(_swap(_swap(bits, 0x00AA00AA00AA00AA, 7), 0x0000CCCC0000CCCC, 14), 0x00000000F0F0F0F0, 28)
    return bits
