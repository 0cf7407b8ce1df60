"""Products, combinations and permutations."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

from plyforge.jit.runtime.sequences import in_memory, taken
from plyforge.jit.runtime.support import (
    expanded,
    implements,
    is_fixed,
    is_known,
)

LONGEST_FIXED = 4  # longer combinations are tuples in memory


@expanded
def _picked(items: Any, like: Any) -> Any:
    return tuple(items) if like is None else taken(items._items, like)


@expanded
def _like(count: Any) -> Any:
    """A fixed tuple of this length if it is known and small, and otherwise None."""
    return (0,) * count if is_known(count) and 0 <= count <= LONGEST_FIXED else None


@implements(itertools.product)
@expanded
def _product(*sources: Any, repeat: int = 1) -> Any:
    if is_fixed(sources) and is_known(repeat):
        return _nested_loops(_pools(sources) * repeat)
    return _odometer([list(source) for source in sources] * repeat)


def _pools(sources: Any) -> Any:
    if len(sources) == 0:
        return ()
    first = sources[0]
    return (first if isinstance(first, (range, tuple, str)) else tuple(first), *_pools(sources[1:]))


def _nested_loops(pools: Any) -> Iterator[Any]:
    if len(pools) == 0:
        yield ()
    else:
        for item in pools[0]:
            for others in _nested_loops(pools[1:]):
                yield (item, *others)


def _odometer(pools: Any) -> Iterator[Any]:
    digits = [0] * len(pools)
    is_left = all(pools)
    while is_left:
        yield tuple(pools[place][digits[place]] for place in range(len(pools)))
        is_left = False
        for place in reversed(range(len(pools))):
            digits[place] = (digits[place] + 1) % len(pools[place])
            if digits[place]:
                is_left = True
                break


@implements(itertools.combinations)
@expanded
def _combinations(iterable: Any, r: int) -> Any:
    return _rising(in_memory(tuple(iterable)), r, 1, _like(r))


@implements(itertools.combinations_with_replacement)
@expanded
def _combinations_with_replacement(iterable: Any, r: int) -> Any:
    return _rising(in_memory(tuple(iterable)), r, 0, _like(r))


def _rising(pool: Any, count: int, gap: int, like: Any) -> Iterator[Any]:
    """The items at each choice of indices that rise by at least `gap`."""
    if count < 0:
        raise ValueError("r must not be negative")
    indices = [gap * place for place in range(count)]
    if count and indices[-1] >= len(pool):
        return
    while True:
        yield _picked([pool[index] for index in indices], like)
        place = count - 1
        while place >= 0 and indices[place] == len(pool) - 1 - gap * (count - 1 - place):
            place -= 1
        if place < 0:
            return
        indices[place] += 1
        for later in range(place + 1, count):
            indices[later] = indices[later - 1] + gap


@implements(itertools.permutations)
@expanded
def _permutations(iterable: Any, r: Any = None) -> Any:
    pool = list(iterable)
    return _arrangements(pool, len(pool), None) if r is None else _arrangements(pool, r, _like(r))


def _arrangements(pool: Any, count: int, like: Any) -> Iterator[Any]:
    """Digit `place` says which of the items not yet used comes there."""
    if count < 0:
        raise ValueError("r must not be negative")
    for digits in _odometer([range(len(pool) - place) for place in range(count)]):
        unused = pool.copy()
        yield _picked([unused.pop(digit) for digit in digits], like)
