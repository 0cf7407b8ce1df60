"""Stable sorting, and `bisect`."""

from __future__ import annotations

import bisect
from typing import Any

from plyforge.jit.runtime.support import expanded, grown, implements

LONGEST_INSERTION_SORT = 16


@implements(sorted)
@expanded
def _sorted(iterable: Any, *, key: Any = None, reverse: bool = False) -> Any:
    items = list(iterable)
    _sort(items, key, bool(reverse))
    return items


def _sort(items: Any, key: Any, reverse: bool) -> None:
    ranked = items if key is None else [(key(item), item) for item in items]
    if reverse:  # turning round twice keeps equal items in their order
        ranked.reverse()
    _merge_sort(ranked._items, len(ranked), None if key is None else 0)
    if reverse:
        ranked.reverse()
    if key is not None:
        for index in range(len(items)):
            items[index] = ranked[index][1]


@expanded
def _before(a: Any, b: Any, ranked: Any) -> Any:
    return a < b if ranked is None else a[0] < b[0]


def _merge_sort(items: Any, count: int, ranked: Any) -> None:
    for start in range(0, count, LONGEST_INSERTION_SORT):
        for index in range(start + 1, min(start + LONGEST_INSERTION_SORT, count)):
            item = items[index]
            while index > start and _before(item, items[index - 1], ranked):
                items[index] = items[index - 1]
                index -= 1
            items[index] = item
    width = LONGEST_INSERTION_SORT
    while width < count:
        for start in range(0, count - width, 2 * width):
            _merge(items[start:], width, min(2 * width, count - start), ranked)
        width *= 2


def _merge(items: Any, middle: int, end: int, ranked: Any) -> None:
    left = grown(items, middle, middle)
    taken = 0
    right = middle
    while taken < middle:
        place = taken + right - middle
        if right < end and _before(items[right], left[taken], ranked):
            items[place] = items[right]
            right += 1
        else:
            items[place] = left[taken]
            taken += 1


def _bisect(a: Any, x: Any, lo: int, hi: Any, key: Any, after_equals: bool) -> int:
    if lo < 0:
        raise ValueError("lo must not be negative")
    end = len(a) if hi is None else hi
    while lo < end:
        middle = (lo + end) // 2
        rank = a[middle] if key is None else key(a[middle])
        if not x < rank if after_equals else rank < x:
            lo = middle + 1
        else:
            end = middle
    return lo


@implements(bisect.bisect_left)
def _bisect_left(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return _bisect(a, x, lo, hi, key, False)


@implements(bisect.bisect_right)
def _bisect_right(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return _bisect(a, x, lo, hi, key, True)


@implements(bisect.insort_left)
def _insort_left(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> None:
    a.insert(_bisect(a, x if key is None else key(x), lo, hi, key, False), x)


@implements(bisect.insort_right)
def _insort_right(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> None:
    a.insert(_bisect(a, x if key is None else key(x), lo, hi, key, True), x)
