"""Moves as the integers that searches and files hold.

An integer is its own code. A tuple's code has its length plus one in bits 60 to 62, and below them ten bits for each
item plus one, the first item lowest. Journals store codes, so this must never change.
"""

from __future__ import annotations

import operator
import weakref
from numbers import Integral
from typing import Any

import numpy as np

from plyforge.jit import inline
from plyforge.jit.runtime.support import by_cases, is_fixed, is_noted, note

LARGEST_MOVE = (1 << 63) - 1
MOST_ITEMS = 6
ITEM_BITS = 10
ITEM_MASK = (1 << ITEM_BITS) - 1
LEAST_ITEM = -1
GREATEST_ITEM = ITEM_MASK + LEAST_ITEM
LENGTH_SHIFT = MOST_ITEMS * ITEM_BITS

# The classes that are known to give tuples. In any other, an integer may use the bits that hold a tuple's length.
with_tuples: weakref.WeakSet[type] = weakref.WeakSet()


@inline
def _packed(move: Any) -> int:
    if len(move) > MOST_ITEMS:
        raise OverflowError
    code = len(move) + 1 << LENGTH_SHIFT
    shift = 0
    for item in move:
        if not LEAST_ITEM <= operator.index(item) <= GREATEST_ITEM:
            raise OverflowError
        code |= int(item) - LEAST_ITEM << shift
        shift += ITEM_BITS
    return code


@inline
def _item(code: int, index: int) -> int:
    return (code >> ITEM_BITS * index & ITEM_MASK) + LEAST_ITEM


# As Python


def _is_whole(value: Any) -> bool:
    return isinstance(value, Integral | np.bool_)


def fault_of_move(game: type, move: Any) -> str | None:
    """Why this cannot be a move."""
    if not isinstance(move, tuple):
        if not _is_whole(move):
            return f"A move is an integer or a tuple of integers, not {move!r}."
        if game in with_tuples and not 0 <= int(move) < 1 << LENGTH_SHIFT:
            return f"Beside tuples, an integer that is a move runs from 0 to 2**{LENGTH_SHIFT} - 1, not {move}."
        if not 0 <= int(move) <= LARGEST_MOVE:
            return f"A move is an integer from 0 to 2**63 - 1, not {move}. Use a tuple for its parts."
    elif not all(map(_is_whole, move)):
        return f"The items of a move are integers, which those of {move!r} are not. List them in one flat tuple."
    elif len(move) > MOST_ITEMS:
        return f"A move has at most {MOST_ITEMS} items, and {move!r} has {len(move)}. Pack some of them into one."
    elif not all(LEAST_ITEM <= item <= GREATEST_ITEM for item in move):
        limits = f"from {LEAST_ITEM} to {GREATEST_ITEM}"
        return f"The items of a move run {limits}, which those of {move!r} do not. Shift or split the one that is out."
    return None


def code_of(game: type, move: Any) -> int:
    if isinstance(move, tuple):
        with_tuples.add(game)
    if fault := fault_of_move(game, move):
        raise OverflowError(fault)
    return _packed(tuple(map(int, move))) if isinstance(move, tuple) else int(move)


def move_of(game: type, code: int) -> Any:
    length = (code >> LENGTH_SHIFT) - 1
    return tuple(_item(code, index) for index in range(length)) if length >= 0 and game in with_tuples else code


def default_name(_game: Any, move: Any) -> str:
    """`3:4` for (3, 4). It has no comma or space, and no two moves share one."""
    if not isinstance(move, tuple):
        return str(move)
    return ":".join(map(str, move)) if len(move) > 1 else f"({''.join(map(str, move))})"


# Compiled. Encoding notes which forms the game's moves take, so that `play` is compiled for just those.


@by_cases
def compiled_code_of(move: Any) -> int:
    if isinstance(move, tuple):
        note("tuples")
        if is_fixed(move):
            note(len(move))
        else:
            note("any length")
        return _packed(move)
    note("integers")
    if not 0 <= operator.index(move) <= (LARGEST_MOVE >> 3 if is_noted("tuples") else LARGEST_MOVE):
        raise OverflowError
    return int(move)


@inline
def compiled_move_of(code: int) -> Any:
    if not is_noted("tuples"):
        return code
    length = (code >> LENGTH_SHIFT) - 1
    if is_noted("integers") and length < 0:
        return code
    if is_noted("any length"):
        return tuple([_item(code, index) for index in range(length)])
    a, b, c, d, e, f = _item(code, 0), _item(code, 1), _item(code, 2), _item(code, 3), _item(code, 4), _item(code, 5)
    if is_noted(0) and length == 0:
        return ()
    if is_noted(1) and length == 1:
        return (a,)
    if is_noted(2) and length == 2:
        return a, b
    if is_noted(3) and length == 3:
        return a, b, c
    if is_noted(4) and length == 4:
        return a, b, c, d
    if is_noted(5) and length == 5:
        return a, b, c, d, e
    if is_noted(6) and length == 6:
        return a, b, c, d, e, f
    raise ValueError


def compiled_has_tuples(_state: Any) -> bool:
    return bool(is_noted("tuples"))
