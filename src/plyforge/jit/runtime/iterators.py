"""The built-in iterators, and `itertools`. A loop takes in their bodies, so they cost no more than writing it out."""

from __future__ import annotations

import collections
import itertools
import operator
from collections.abc import Iterator
from types import GeneratorType
from typing import Any

import numpy as np

from plyforge.jit.runtime.support import (
    ABSENT,
    count_round,
    expanded,
    implements,
    is_fixed,
    refuse,
    unrolled,
)

INDEXED = (list, tuple, str, bytes, bytearray, range, collections.deque, np.ndarray)
ENDED = object()


def advanced(iterator: Any) -> Iterator[Any]:
    """The items of an object with `__next__`."""
    while True:
        count_round()
        try:
            item = iterator.__next__()
        except StopIteration:
            return
        yield item


def search(items: Any, wanted: Any) -> bool:
    for item in items:
        if item == wanted:
            return True
    return False


@implements(next)
def _next(iterator: Any, default: Any = ABSENT) -> Any:
    if not isinstance(iterator, GeneratorType) and not hasattr(iterator, "__next__"):
        refuse("next takes an iterator, not {}", iterator)
    for item in iterator:
        return item
    if default is ABSENT:
        raise StopIteration
    return default


@implements(enumerate)
def _enumerate(iterable: Any, start: int = 0) -> Iterator[Any]:
    index = start + 0
    for item in iterable:
        yield index, item
        index += 1


@implements(reversed)
@expanded
def _reversed(items: Any) -> Any:
    if isinstance(items, range):
        return items.__reversed__()
    return _backwards(items if isinstance(items, INDEXED) else list(items))


def _backwards(items: Any) -> Iterator[Any]:
    index = len(items) - 1
    while 0 <= index < len(items):
        yield items[index]
        index -= 1


@implements(zip)
@expanded
def _zip(*sources: Any, strict: bool = False) -> Any:
    if not is_fixed(sources):
        return _zip_many([iter(each) for each in sources], strict)
    return _zip_strictly(sources) if strict else _zip_fixed(_resumable(sources))


def _resumable(sources: Any) -> Any:
    """Each as something that can be indexed, or else as an iterator."""
    if len(sources) == 0:
        return ()
    first = sources[0]
    return (first if isinstance(first, INDEXED) else iter(first), *_resumable(sources[1:]))


def _row(sources: Any, index: int) -> Iterator[Any]:
    """The next item of each, as one tuple, or nothing if any has ended."""
    if len(sources) == 0:
        yield ()
    elif isinstance(sources[0], INDEXED):
        if index < len(sources[0]):
            for others in _row(sources[1:], index):
                yield (sources[0][index], *others)
    else:
        for item in sources[0]:
            for others in _row(sources[1:], index):
                yield (item, *others)
            return


def _zip_fixed(sources: Any) -> Iterator[Any]:
    index = 0
    while len(sources):
        for row in _row(sources, index):
            yield row
            break
        else:
            return
        index += 1


def _zip_strictly(given: Any) -> Iterator[Any]:
    """The others are too long if they have an item after the first has ended, and too short if it has not."""
    if len(given) == 0:
        return
    others = _resumable(given[1:])
    index = 0
    for first in given[0]:
        for row in _row(others, index):
            yield (first, *row)
            break
        else:
            raise ValueError("the arguments of zip() differ in length")
        index += 1
    for source in unrolled(others):
        for _ in _row((source,), index):
            raise ValueError("the arguments of zip() differ in length")


def _zip_many(sources: Any, strict: bool) -> Iterator[Any]:
    while sources:
        row = []
        for source in sources:
            for item in source:
                row.append(item)
                break
            else:
                if strict and (row or any(True for other in sources for _ in other)):
                    raise ValueError("the arguments of zip() differ in length")
                return
        yield tuple(row)


@implements(itertools.zip_longest)
def _zip_longest(*iterables: Any, fillvalue: Any = None) -> Iterator[Any]:
    sources = [iter(each) for each in (unrolled(iterables) if is_fixed(iterables) else iterables)]
    while True:
        row = [next(source, ENDED) for source in sources]
        if all(item is ENDED for item in row):
            return
        yield tuple(fillvalue if item is ENDED else item for item in row)


@implements(map)
def _map(function: Any, first: Any, *others: Any) -> Iterator[Any]:
    if len(others) == 0:
        for item in first:
            yield function(item)
    else:
        for row in zip(first, *others):  # noqa: B905
            yield function(*row)


@implements(filter)
def _filter(function: Any, iterable: Any) -> Iterator[Any]:
    for item in iterable:
        if item if function is None else function(item):
            yield item


@implements(itertools.filterfalse)
def _filterfalse(function: Any, iterable: Any) -> Iterator[Any]:
    for item in iterable:
        if not (item if function is None else function(item)):
            yield item


@implements(itertools.starmap)
def _starmap(function: Any, iterable: Any) -> Iterator[Any]:
    for row in iterable:
        yield function(*row)


@implements(itertools.compress)
def _compress(data: Any, selectors: Any) -> Iterator[Any]:
    for item, is_chosen in zip(data, selectors):  # noqa: B905
        if is_chosen:
            yield item


@implements(itertools.chain)
def _chain(*sources: Any) -> Iterator[Any]:
    for source in unrolled(sources) if is_fixed(sources) else sources:
        yield from source


@implements(itertools.chain.from_iterable)
def _flattened(sources: Any) -> Iterator[Any]:
    for source in sources:
        yield from source


@implements(itertools.count)
def _count(start: Any = 0, step: Any = 1) -> Iterator[Any]:
    while True:
        count_round()
        yield start
        start = start + step


@implements(itertools.cycle)
def _cycle(iterable: Any) -> Iterator[Any]:
    items = list(iterable)
    while items:
        count_round()
        yield from items


@implements(itertools.repeat)
def _repeat(item: Any, times: Any = None) -> Iterator[Any]:
    for _ in itertools.count() if times is None else range(times):
        yield item


@implements(itertools.islice)
def _islice(iterable: Any, start: Any, stop: Any = ABSENT, step: Any = None) -> Iterator[Any]:
    wanted = 0 if stop is ABSENT or start is None else start
    end = start if stop is ABSENT else stop
    if wanted < 0 or (end is not None and end < 0) or (step is not None and step < 1):
        raise ValueError("the indices of islice() must not be negative")
    if end is not None and max(end, wanted) == 0:
        return
    last = None if end is None else max(end, wanted) - 1
    for index, item in enumerate(iterable):
        if index == wanted and (end is None or index < end):
            yield item
            wanted += 1 if step is None else step
        if index == last:
            return


@implements(itertools.tee)
@expanded
def _tee(iterable: Any, n: int = 2) -> Any:
    source = iter(iterable)
    seen: list[Any] = []
    return tuple(_replayed(source, seen) for _ in range(n))


def _replayed(source: Any, seen: Any) -> Iterator[Any]:
    for index in itertools.count():
        if index == len(seen):
            seen.extend(itertools.islice(source, 1))
        if index == len(seen):
            return
        yield seen[index]


@implements(itertools.takewhile)
def _takewhile(test: Any, iterable: Any) -> Iterator[Any]:
    for item in iterable:
        if not test(item):
            return
        yield item


@implements(itertools.dropwhile)
def _dropwhile(test: Any, iterable: Any) -> Iterator[Any]:
    is_dropping = True
    for item in iterable:
        is_dropping = is_dropping and bool(test(item))
        if not is_dropping:
            yield item


@implements(itertools.accumulate)
def _accumulate(iterable: Any, func: Any = operator.add, *, initial: Any = None) -> Iterator[Any]:
    has_begun = False
    for item in iterable if initial is None else itertools.chain((initial,), iterable):
        total = func(total, item) if has_begun else item  # type: ignore[has-type]  # noqa: F821
        has_begun = True
        yield total


@implements(itertools.pairwise)
def _pairwise(iterable: Any) -> Iterator[Any]:
    has_begun = False
    for item in iterable:
        if has_begun:
            yield previous, item  # type: ignore[has-type]  # noqa: F821
        previous = item  # noqa: F841
        has_begun = True


@implements(itertools.groupby)
def _groupby(iterable: Any, key: Any = None) -> Iterator[Any]:
    """A group is spent once the next is asked for, as in Python."""
    items = list(iterable)
    keys = items if key is None else [key(item) for item in items]
    start = 0
    while start < len(items):
        end = start + 1
        while end < len(items) and keys[end] == keys[start]:
            end += 1
        group = items[start:end]
        yield keys[start], iter(group)
        group.clear()
        start = end


if hasattr(itertools, "batched"):

    @implements(itertools.batched)
    def _batched(iterable: Any, n: int) -> Iterator[Any]:
        items = list(iterable)
        if n < 1:
            raise ValueError("n must be at least one")
        for start in range(0, len(items), n):
            yield tuple(items[start : start + n])
