"""Moves as `11-15` and `9x18x27`, and positions as the FEN of Portable Draughts Notation."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence

from plyforge.errors import AmbiguousMoveError
from plyforge.games.checkers.board import BIT_OF, BOARD, HOPS, ORIGIN_SHIFT, ROUTE_SHIFT, SQUARE_OF, rows, squares
from plyforge.jit.primitives import highest_bit, lowest_bit

SEPARATOR = "[-x:×–—]"
_MOVE = re.compile(rf"\d\d?(?:\s*{SEPARATOR}\s*\d\d?)+", re.IGNORECASE | re.ASCII)
_PIECES = re.compile(r"(K?)(\d\d?)(?:-K?(\d\d?))?", re.ASCII)
_COUNTER = re.compile(r"[HF]\d+")
_REMEMBERED = 1 << 14


def is_jump(code: int) -> bool:
    return code > BOARD


@functools.lru_cache(_REMEMBERED)
def _jump_route(code: int) -> tuple[int, ...]:
    bits = [(code >> ORIGIN_SHIFT & 63) - 1]
    ends = 2 * (code >> bits[0] & 1)  # a jump in a circle changes neither
    for hop in range((code & BOARD).bit_count() - ends):
        bits.append(bits[-1] + HOPS[code >> ROUTE_SHIFT + 2 * hop & 3])
    return tuple(SQUARE_OF[bit] for bit in bits)


def route(code: int, own: int) -> tuple[int, ...]:
    """The squares that the piece stands on, first to last. `own` are the mover's pieces."""
    if is_jump(code):
        return _jump_route(code)
    low, high = SQUARE_OF[lowest_bit(code)], SQUARE_OF[highest_bit(code)]
    return (low, high) if own >> BIT_OF[low] & 1 else (high, low)


def move_name(code: int, own: int) -> str:
    return ("x" if is_jump(code) else "-").join(map(str, route(code, own)))


@functools.lru_cache(_REMEMBERED)
def _read_move(text: str) -> tuple[tuple[int, ...], int]:
    """The squares named, and the code if they make a step."""
    named = tuple(map(int, re.findall(r"\d+", text))) if _MOVE.fullmatch(text) else ()
    if not named or not all(square in BIT_OF for square in named):
        return (), 0
    return named, squares(*named) if len(named) == 2 else 0


def fitting_moves(text: str, legal: Sequence[int], own: int) -> list[int]:
    """The moves that `text` may mean. Records mix up `-` and `x`, and leave out squares within a jump."""
    named, step = _read_move(text)
    if not named or not legal:
        return []
    if not is_jump(legal[0]):
        return [step] if step in legal and own >> BIT_OF[named[0]] & 1 else []
    fitting = []
    for code in legal:
        visited = _jump_route(code)
        if visited == named:
            return [code]
        between = iter(visited[1:-1])
        if (visited[0], visited[-1]) == (named[0], named[-1]) and all(square in between for square in named[1:-1]):
            fitting.append(code)
    return fitting


def parse_move(text: str, legal: Sequence[int], own: int) -> int:
    fitting = fitting_moves(text, legal, own)
    if len(fitting) > 1:
        names = " or ".join(move_name(code, own) for code in fitting)
        raise AmbiguousMoveError(f"{text!r} could be {names}. Write the jump in full.", fitting)
    if not fitting:
        if not _read_move(text)[0]:
            raise ValueError("a move is written as 11-15 or 9x18x27, with squares from 1 to 32")
        raise ValueError("a jump must be made, and finished" if legal and is_jump(legal[0]) else "")
    return fitting[0]


def _listed(pieces: int, kings: int) -> str:
    return ",".join(f"{'K' * (kings >> bit & 1)}{square}" for square, bit in BIT_OF.items() if pieces >> bit & 1)


def position_text(turn: int, black: int, white: int, kings: int) -> str:
    if (black, white, kings) == (rows(0, 1, 2), rows(5, 6, 7), 0):
        return f"{'BW'[turn]}:W21-32:B1-12"
    return f"{'BW'[turn]}:W{_listed(white, kings)}:B{_listed(black, kings)}"


def parse_position(text: str) -> tuple[int, int, int, int]:
    """The turn, Black's pieces, White's, and the kings. A man on its last row is taken for a king."""
    tag = re.fullmatch(r'\[\s*FEN\s*"(.*)"\s*\]', text, re.IGNORECASE)
    bare = "".join((tag[1] if tag else text).upper().split()).strip('"').rstrip(".")
    side, *lists = bare.replace("R", "B").split(":")  # Black is also called Red
    lists = [part for part in lists if not _COUNTER.fullmatch(part)]
    if side not in ("B", "W") or len(lists) < 2:
        raise ValueError("it needs the side to move, B or W, and each side's squares, with colons between")
    pieces = {"B": 0, "W": 0}
    kings = 0
    for part in filter(None, lists):
        if part[0] not in pieces:
            raise ValueError(f"the list {part[:20]!r} must begin with W or B")
        for item in filter(None, part[1:].split(",")):
            found = _PIECES.fullmatch(item)
            if not found or not 1 <= int(found[2]) <= int(found[3] or found[2]) <= 32:
                raise ValueError(f"{item[:20]!r} is no square from 1 to 32, nor a range of them")
            bits = squares(*range(int(found[2]), int(found[3] or found[2]) + 1))
            if twice := bits & (pieces["B"] | pieces["W"]):
                raise ValueError(f"square {SQUARE_OF[lowest_bit(twice)]} is listed twice")
            pieces[part[0]] |= bits
            kings |= bits if found[1] else 0
    return "BW".index(side), pieces["B"], pieces["W"], kings | pieces["B"] & rows(7) | pieces["W"] & rows(0)


def board_text(black: int, white: int, kings: int) -> str:
    """The pieces, with kings in capitals, beside the squares' numbers."""

    def piece(bit: int) -> str:
        letter = "b" if black >> bit & 1 else "w" if white >> bit & 1 else "."
        return letter.upper() if kings >> bit & 1 else letter

    lines = []
    for row in range(8):
        numbers = range(4 * row + 1, 4 * row + 5)
        indent = "" if row % 2 else "  "
        pieces = indent + "   ".join(piece(BIT_OF[square]) for square in numbers)
        lines.append(f"{pieces:<20}{indent}{'  '.join(f'{square:>2}' for square in numbers)}")
    return "\n".join(lines)
