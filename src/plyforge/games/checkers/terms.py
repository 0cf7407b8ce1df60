"""The 38 terms of Samuel's "Some studies in machine learning using the game of checkers" (1959).

The *active* side is to move, and the *passive* one has just moved. Here the board is turned so that the passive
side is Black, and an active man moves down the numbers. A *step* is an active move without a capture, legal or not.

Samuel took each count less that of the move before, which depends on the path. We take it less the count on the
same board with the other side to move. That would make MOVE zero, so it is +1 or -1 instead.
"""

from __future__ import annotations

from typing import Any

from plyforge.games.checkers.board import (
    BIT_OF,
    BOARD,
    CENTRE,
    DOUBLE_CORNERS,
    MOST_MOVES,
    STEP_CODES,
    above,
    after,
    below,
    jumpers,
    rows,
    squares,
    steps_between,
    turned,
    write_jumps,
)
from plyforge.jit.primitives import lowest_bit, popcount, scratch

COUNTED = (
    *("ADV", "APEX", "BACK", "CENT", "CNTR", "CORN", "CRAMP", "DENY", "DIA", "DIAV", "DYKE", "EXCH", "EXPOS"),
    *("FORK", "GAP", "GUARD", "HOLE", "KCENT", "MOB", "MOBIL", "MOVE", "NODE", "OREO", "POLE", "RECAP", "THRET"),
)
CONNECTIVES = ("DEMO", "DEMMO", "DDEMO", "DDMM", "MODE1", "MODE2", "MODE3", "MODE4", "MOC1", "MOC2", "MOC3", "MOC4")
NAMES = COUNTED + CONNECTIVES
ADV, APEX, BACK, CENT, CNTR, CORN, CRAMP, DENY, DIA, DIAV, DYKE, EXCH, EXPOS = range(13)
FORK, GAP, GUARD, HOLE, KCENT, MOB, MOBIL, MOVE, NODE, OREO, POLE, RECAP, THRET = range(13, 26)
DEMO, MODE1, MOC1 = range(26, 38, 4)


def _diagonals(distance: int) -> int:
    """The squares so far from the line between the double corners."""
    places = {square: divmod(square - 1, 4) for square in BIT_OF}
    return squares(*(s for s, (row, place) in places.items() if abs(row - (2 * place + 1 - row % 2)) == distance))


INNER = _diagonals(1)
MIDDLE = _diagonals(3)
OUTER = _diagonals(5)
ADVANCED = rows(4, 5)
BEHIND = rows(2, 3)
EVEN_ROWS = rows(0, 2, 4, 6)
APEXES = squares(7, 26)
BRIDGE = squares(1, 3)
TRIANGLE = squares(2, 3, 7)
CRAMPING = squares(13)
SUPPORT = squares(9, 14)
CRAMPED = squares(17, 21, 22, 25)
CORNERED_CREDIT = 6
ENDING_CREDIT = 24


def _holds(pieces: int, wanted: int) -> bool:
    return pieces & wanted == wanted


def _credit(pieces: int, kings: int) -> int:
    return 2 * popcount(pieces) + popcount(pieces & kings)


def _three_neighbours(bits: int) -> int:
    """The squares with at least three neighbours among `bits`."""
    a = bits << 4
    b = bits << 5
    c = bits >> 4
    d = bits >> 5
    return a & b & (c | d) | c & d & (a | b)


def _answer(piece: int, active: int, passive: int, kings: int, jumps: Any) -> tuple[bool, bool]:
    """With passive to move: whether it can take `piece` for nothing, and whether it must start an exchange."""
    empty = BOARD & ~(active | passive)
    able = jumpers(passive, passive & kings, active, empty)
    denied = False
    exchanged = able != 0
    for index in range(write_jumps(jumps, able, passive, passive & kings, active, empty)):
        takers, left, crowned = after(passive, active, kings, jumps[index])
        if not jumpers(left & crowned, left, takers, BOARD & ~(takers | left)):
            exchanged = False
            denied = denied or not left & piece
    return denied, exchanged


def _add_steps(out: Any, sign: int, active: int, passive: int, kings: int) -> None:
    """The terms that try each step."""
    empty = BOARD & ~(active | passive)
    jumps = scratch(MOST_MOVES)
    reached = denied = exchanged = threatening = empty & 0
    for backwards in range(2):
        steps = steps_between(active & kings, empty) if backwards else steps_between(empty, active)
        while steps:
            step = STEP_CODES[lowest_bit(steps)]
            steps &= steps - 1
            moved, _, crowned = after(active, passive, kings, step)
            piece = moved & step
            reached |= piece
            is_denied, is_exchanged = _answer(piece, moved, passive, crowned, jumps)
            if is_denied:
                denied |= piece
            if is_exchanged:
                exchanged |= piece
            threatening |= jumpers(piece & crowned, piece, passive, empty ^ step)
    credit = _credit(active, kings)
    cornered = credit <= CORNERED_CREDIT and credit < _credit(passive, kings)
    out[CNTR] += sign * popcount((active | reached) & CENTRE)
    out[CORN] += sign * (cornered and reached & DOUBLE_CORNERS != 0)
    out[DENY] += sign * popcount(denied)
    out[EXCH] += sign * popcount(exchanged)
    out[RECAP] += sign * popcount(exchanged)
    out[MOB] += sign * popcount(reached)
    out[MOBIL] += sign * popcount(reached & ~denied)
    out[THRET] += sign * popcount(threatening)


def _add_shapes(out: Any, sign: int, active: int, passive: int, kings: int) -> None:
    """The terms of how the passive pieces stand among themselves."""
    empty = BOARD & ~(active | passive)
    taken = active | passive
    out[DYKE] += sign * (
        popcount(passive & passive >> 4 & passive >> 8) + popcount(passive & passive >> 5 & passive >> 10)
    )
    out[EXPOS] += sign * popcount(passive & (empty << 4 & empty >> 4 | empty << 5 & empty >> 5))
    forks = passive << 4 & passive << 5 & empty << 8 & empty << 10
    if active & kings:
        forks |= passive >> 4 & passive >> 5 & empty >> 8 & empty >> 10
    out[FORK] += sign * popcount(empty & forks)
    clear = empty | active  # neither passive nor off the board
    gaps = passive << 4 & ~(clear >> 4) | passive >> 4 & ~(clear << 4)
    gaps |= passive << 5 & ~(clear >> 5) | passive >> 5 & ~(clear << 5)
    out[GAP] += sign * popcount(empty & gaps)
    out[HOLE] += sign * popcount(empty & _three_neighbours(passive))
    out[NODE] += sign * popcount(passive & _three_neighbours(empty))
    out[POLE] += sign * popcount(passive & ~kings & ~(above(taken) | below(taken)))


def _add_places(out: Any, sign: int, active: int, passive: int, kings: int) -> None:
    """The terms of particular squares."""
    men = passive & ~kings
    uncrowned = active & kings == 0
    bridge = _holds(passive, BRIDGE)
    triangle = _holds(passive, TRIANGLE)
    out[ADV] += sign * (popcount(men & ADVANCED) - popcount(men & BEHIND))
    out[APEX] -= sign * ((kings == 0) & (active & APEXES != 0) & (passive & APEXES == 0))
    out[BACK] += sign * (uncrowned & bridge)
    out[CENT] += sign * popcount(men & CENTRE)
    out[CRAMP] += 2 * sign * (_holds(passive, CRAMPING) & (passive & SUPPORT != 0) & _holds(active, CRAMPED))
    out[DIA] += sign * popcount(passive & INNER)
    out[DIAV] += sign * (3 * popcount(passive & INNER) + 2 * popcount(passive & MIDDLE) + popcount(passive & OUTER)) / 2
    out[GUARD] += sign * (uncrowned & (bridge | triangle))
    out[KCENT] += sign * popcount(passive & kings & CENTRE)
    out[OREO] += sign * ((passive & kings == 0) & triangle)


def add_counts(out: Any, sign: int, active: int, passive: int, kings: int) -> None:
    """Add `sign` times the raw counts, MOVE aside."""
    _add_places(out, sign, active, passive, kings)
    _add_shapes(out, sign, active, passive, kings)
    _add_steps(out, sign, active, passive, kings)


def _connect(out: Any, first: int, a: int, b: int) -> None:
    """Both, only a, only b, neither."""
    out[first + 2 * int(out[a] <= 0) + int(out[b] <= 0)] = 1


def write_terms(out: Any, active: int, passive: int, kings: int) -> None:
    add_counts(out, 1, active, passive, kings)
    add_counts(out, -1, turned(passive), turned(active), turned(kings))
    level = popcount(active) == popcount(passive) and popcount(active & kings) == popcount(passive & kings)
    if level and _credit(active | passive, kings) < ENDING_CREDIT:
        out[MOVE] = 2 * (popcount((active | passive) & EVEN_ROWS) & 1) - 1
    _connect(out, DEMO, DENY, MOB)
    _connect(out, MODE1, MOBIL, DENY)
    _connect(out, MOC1, MOBIL, CENT)
