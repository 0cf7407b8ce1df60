"""Tuples, and what all sequences share. All but fixed tuples keep `_length` items in the buffer `_items`."""

from __future__ import annotations

import collections
from collections.abc import Iterator
from typing import Any

import numpy as np

from plyforge.jit.runtime.hashing import same, tuple_hash
from plyforge.jit.runtime.support import (
    Items,
    StandIn,
    allocate,
    as_index,
    checks,
    expanded,
    grown,
    hot,
    implements,
    is_fixed,
    new,
    stands_in_for,
    unrolled,
)

FIRST_CAPACITY = 16  # room that is never touched costs next to nothing in an arena
GROWTH = 4
NO_LIMIT = 1 << 62
SIZED = (list, tuple, str, bytes, bytearray, set, frozenset, dict, range, collections.deque, np.ndarray)


@expanded
def made_of(cls: Any, items: Any, length: int, capacity: int) -> Any:
    if cls is list or cls is bytearray:
        return new(cls, _items=items, _length=length, _capacity=capacity)
    if cls is collections.deque:
        return new(cls, _items=items, _length=length, _capacity=capacity, _most=NO_LIMIT)
    return new(cls, _items=items, _length=length)


@expanded
def collect(cls: Any, source: Any) -> Any:
    """A new sequence of any of these classes. Its length stays in a register until it is complete."""
    length = 0
    if is_fixed(source):
        capacity = len(source) if cls is tuple or len(source) > FIRST_CAPACITY else FIRST_CAPACITY
        items = allocate(capacity)
        for item in unrolled(source):
            items[length] = item
            length += 1
    elif isinstance(source, SIZED):
        capacity = len(source)
        items = allocate(capacity)
        for item in source:
            items[length] = item
            length += 1
    else:
        capacity = FIRST_CAPACITY
        items = allocate(capacity)
        for item in source:
            if length == capacity:
                capacity *= GROWTH
                items = grown(items, length, capacity)
            items[length] = item
            length += 1
    return made_of(cls, items, length, capacity)


@expanded
def collect_kept(verdicts: Any, candidates: Any, is_constant: bool) -> Any:
    """The list of a comprehension. Every item is stored, and then counted only if it is kept.

    On a board the test is as good as random, and a branch that is guessed wrongly costs more than the store.
    """
    capacity = len(candidates) if isinstance(candidates, SIZED) else FIRST_CAPACITY
    may_overflow = not isinstance(candidates, SIZED) or not (is_constant or isinstance(candidates, (tuple, range)))
    items = allocate(capacity)
    length = 0
    for is_kept, item in verdicts:
        if may_overflow and length == capacity:
            capacity = GROWTH * max(capacity, 1)
            items = grown(items, length, capacity)
        items[length] = item
        length += is_kept
    return made_of(list, items, length, capacity)


@implements(list)
@expanded
def _list(source: Any = ()) -> Any:
    return collect(list, source)


@implements(tuple)
@expanded
def _tuple(source: Any = ()) -> Any:
    return source if type(source) is tuple else collect(tuple, source)


@implements(collections.deque)
@expanded
def _deque(iterable: Any = (), maxlen: Any = None) -> Any:
    made = collect(collections.deque, iterable)
    if maxlen is not None:
        made._most = as_index(maxlen)
        while len(made) > made._most:
            made.popleft()
    return made


@expanded
def in_memory(source: Any) -> Any:
    """A sequence with a buffer, which may be `source` itself."""
    if isinstance(source, (list, tuple, collections.deque)) and not is_fixed(source):
        return source
    return collect(tuple, source)


def taken(items: Any, like: Any) -> Any:
    """As many items of a buffer as the fixed tuple `like` has."""
    if len(like) == 0:
        return ()
    return (items[0], *taken(items[1:], like[1:]))


def unpack(source: Any, like: Any) -> Any:
    """Its items as a fixed tuple, of which there must be as many as `like` has."""
    held = in_memory(source)
    if len(held) != len(like):
        raise ValueError("the number of values to unpack is wrong")
    return taken(held._items, like)


def left_over(arguments: Any, used: int, is_allowed: bool) -> Any:
    if len(arguments) > used and not is_allowed:
        raise TypeError("the call has too many arguments")
    return arguments[used:]


@expanded
def unpack_around(source: Any, before: Any, after: Any) -> Any:
    """The parts of `a, *b, c = source`."""
    held = collect(list, source)
    end = len(held) - len(after)
    if end < len(before):
        raise ValueError("not enough values to unpack")
    return (*taken(held._items, before), held[len(before) : end], *taken(held._items[end:], after))


def member_with(members: Any, value: Any) -> Any:
    if value not in members:
        raise ValueError("no member of the enumeration has this value")
    return members[value]


@expanded
def _bound(given: Any, length: int, step: int, default: int) -> int:
    if given is None:
        return default
    index: int = as_index(given)
    if index < 0:
        return max(index + length, -1 if step < 0 else 0)
    return min(index, length - 1 if step < 0 else length)


@expanded
def slice_bounds(part: Any, length: int) -> tuple[int, int, int]:
    """The first index, the step and the number of items."""
    step = 1 if part.step is None else as_index(part.step)
    if step == 0:
        raise ValueError("slice step cannot be zero")
    first = _bound(part.start, length, step, length - 1 if step < 0 else 0)
    stop = _bound(part.stop, length, step, -1 if step < 0 else length)
    return first, step, length_of_range(first, stop, step)


@expanded
def length_of_range(first: int, stop: int, step: int) -> int:
    if step > 0:
        return max((stop - first + step - 1) // step, 0)
    return max((first - stop - step - 1) // -step, 0)


@expanded
def position(index: Any, length: int) -> int:
    """An index counted from the front."""
    place: int = as_index(index)
    if 0 <= place < length:
        return place
    if checks() and not -length <= place < 0:
        raise IndexError("index out of range")
    return place + length


def _first_difference(a: Any, b: Any) -> int:
    index = 0
    while index < len(a) and index < len(b) and same(a._items[index], b._items[index]):
        index += 1
    return index


def precedes(a: Any, b: Any, if_equal: bool) -> bool:
    """The order of a dictionary."""
    if is_fixed(a) and is_fixed(b):
        for x, y in unrolled(a, b):
            if not same(x, y):
                return bool(x < y)
    else:
        first = a if isinstance(a, (str, bytes)) else in_memory(a)
        second = b if isinstance(b, (str, bytes)) else in_memory(b)
        index = _first_difference(first, second)
        if index < len(a) and index < len(b):
            return bool(first._items[index] < second._items[index])
    return len(a) < len(b) or (if_equal and len(a) == len(b))


@expanded
def class_of(sequence: Any) -> Any:
    return tuple if isinstance(sequence, tuple) else type(sequence)


class Buffered(StandIn):
    """What strings share with the other sequences."""

    def __len__(self: Any) -> Any:
        return self._length

    def __getitem__(self: Any, index: Any) -> Any:
        if not isinstance(index, slice):
            return self._items[position(index, self._length)]
        first, step, count = slice_bounds(index, self._length)
        items = allocate(count)
        for place in range(count):
            items[place] = self._items[first + place * step]
        return made_of(class_of(self), items, count, count)

    def __eq__(self: Any, other: Any) -> Any:
        if not isinstance(other, class_of(self)):
            return NotImplemented
        if len(self) != len(other):
            return False
        if is_fixed(self) and is_fixed(other):
            is_same = True
            for a, b in unrolled(self, other):
                is_same = is_same and same(a, b)
            return is_same
        if is_fixed(self) or is_fixed(other):
            fixed, held = (self, other) if is_fixed(self) else (other, self)
            return fixed == taken(held._items, fixed)
        return _first_difference(self, other) == len(self)

    def __lt__(self: Any, other: Any) -> Any:
        return precedes(self, other, False) if isinstance(other, class_of(self)) else NotImplemented

    def __le__(self: Any, other: Any) -> Any:
        return precedes(self, other, True) if isinstance(other, class_of(self)) else NotImplemented

    def __add__(self: Any, other: Any) -> Any:
        if not isinstance(other, class_of(self)):
            return NotImplemented
        length = len(self) + len(other)
        items = allocate(length)
        copy_into(items, self)
        copy_into(items[len(self) :], other)
        return made_of(class_of(self), items, length, length)

    def __mul__(self: Any, times: Any) -> Any:
        if not isinstance(times, (int, np.integer)):
            return NotImplemented
        count = min(max(as_index(times), 0), 1 << 32) if len(self) else 0
        items = allocate(count * len(self))
        for index in range(count):
            copy_into(items[index * len(self) :], self)
        return made_of(class_of(self), items, count * len(self), count * len(self))

    __rmul__ = __mul__


def copy_into(items: Any, source: Any) -> None:
    if is_fixed(source):
        index = 0
        for item in unrolled(source):
            items[index] = item
            index += 1
    else:
        for index in range(source._length):
            items[index] = source._items[index]


class Sequence(Buffered):
    def __iter__(self: Any) -> Iterator[Any]:
        index = 0
        while index < len(self):
            yield self[index] if is_fixed(self) else self._items[index]
            index += 1

    def __contains__(self: Any, wanted: Any) -> bool:
        for item in unrolled(self) if is_fixed(self) else self:
            if same(item, wanted):
                return True
        return False

    def index(self: Any, wanted: Any, start: int = 0, stop: int = NO_LIMIT) -> int:
        first, _, count = slice_bounds(slice(start, stop), len(self))
        for index in range(first, first + count):
            if same(self[index], wanted):
                return index
        raise ValueError("the item is not there")

    def count(self: Any, wanted: Any) -> int:
        count = 0
        for item in self:
            count += same(item, wanted)
        return count


@stands_in_for(tuple)
class Tuple(Sequence):
    @staticmethod
    def contents(items: tuple[Any, ...]) -> dict[str, Any]:
        return {"_items": Items(items), "_length": len(items)}

    @hot
    def __hash__(self: Any) -> int:
        return tuple_hash(self)
