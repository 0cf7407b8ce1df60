"""Lists and deques. Beyond what every sequence has, `_capacity` is the room in their buffer."""

from __future__ import annotations

import collections
from typing import Any

from plyforge.jit.runtime.sequences import (
    FIRST_CAPACITY,
    NO_LIMIT,
    Sequence,
    collect,
    copy_into,
    position,
    slice_bounds,
)
from plyforge.jit.runtime.support import (
    ABSENT,
    Items,
    drop_first,
    expanded,
    grown,
    hot,
    refuse,
    seldom,
    stands_in_for,
    will_change,
)


@stands_in_for(list)
class List(Sequence):
    @staticmethod
    def contents(items: Any) -> dict[str, Any]:
        return {"_items": Items(items), "_length": len(items), "_capacity": len(items)}

    def __hash__(self: Any) -> Any:
        refuse("{} cannot be in a set or the key of a dictionary; make a tuple of it", self)

    @hot
    def append(self: Any, item: Any) -> None:
        will_change(self)
        length = self._length
        if length == self._capacity:
            _make_room(self, length + 1)
        self._items[length] = item
        self._length = length + 1

    def extend(self: Any, source: Any) -> None:
        if isinstance(source, (list, collections.deque)):  # which may be this very one
            for index in range(len(source)):
                self.append(source._items[index])
        else:
            for item in source:
                self.append(item)

    def __iadd__(self: Any, source: Any) -> Any:
        self.extend(source)
        return self

    def __imul__(self: Any, times: Any) -> Any:
        self[:] = self * times
        return self

    def insert(self: Any, index: int, item: Any) -> None:
        place = slice_bounds(slice(index, None), self._length)[0]
        List.append(self, item)
        for later in range(self._length - 1, place, -1):
            self._items[later] = self._items[later - 1]
        self._items[place] = item

    @expanded
    def pop(self: Any, index: Any = ABSENT) -> Any:
        return _pop_last(self) if index is ABSENT else _pop_at(self, index)

    def remove(self: Any, item: Any) -> None:
        _pop_at(self, self.index(item))

    def clear(self: Any) -> None:
        will_change(self)
        self._length = 0

    def copy(self: Any) -> Any:
        return collect(type(self), self)

    def reverse(self: Any) -> None:
        will_change(self)
        items = self._items
        last = self._length - 1
        for index in range(self._length // 2):
            items[index], items[last - index] = items[last - index], items[index]

    def sort(self: Any, *, key: Any = None, reverse: bool = False) -> None:
        will_change(self)
        copy_into(self._items, sorted(self, key=key, reverse=reverse))

    def __setitem__(self: Any, index: Any, value: Any) -> None:
        will_change(self)
        if not isinstance(index, slice):
            self._items[position(index, self._length)] = value
            return
        values = list(value)
        first, step, count = slice_bounds(index, self._length)
        if step == 1:
            tail = self[first + count :]
            self._length = first
            self.extend(values)
            self.extend(tail)
        elif count == len(values):
            for place in range(count):
                self._items[first + place * step] = values[place]
        else:
            raise ValueError("the slice and the sequence differ in length")

    def __delitem__(self: Any, index: Any) -> None:
        if not isinstance(index, slice):
            _pop_at(self, index)
            return
        first, step, count = slice_bounds(index, self._length)
        for place in range(count):  # from the back, so that no index shifts
            _pop_at(self, first + (count - 1 - place if step > 0 else place) * step)


@seldom
def _make_room(self: Any, length: int) -> None:
    self._capacity = max(2 * length, FIRST_CAPACITY)
    self._items = grown(self._items, self._length, self._capacity)


def _pop_last(self: Any) -> Any:
    will_change(self)
    if self._length == 0:
        raise IndexError("pop from an empty list")
    self._length -= 1
    return self._items[self._length]


def _pop_first(self: Any) -> Any:
    will_change(self)
    if self._length == 0:
        raise IndexError("pop from an empty list")
    item = self._items[0]
    drop_first(self)
    self._length -= 1
    self._capacity -= 1
    return item


def _pop_at(self: Any, index: Any) -> Any:
    will_change(self)
    place = position(index, self._length)
    if place == 0:
        return _pop_first(self)
    item = self._items[place]
    self._length -= 1
    for later in range(place, self._length):
        self._items[later] = self._items[later + 1]
    return item


@stands_in_for(collections.deque)
class Deque(List):
    """Taking from the front moves the buffer's start. Adding there shifts the items, which suits short queues."""

    @staticmethod
    def contents(items: Any) -> dict[str, Any]:
        return List.contents(items) | {"_most": NO_LIMIT if items.maxlen is None else items.maxlen}

    def append(self: Any, item: Any) -> None:
        List.append(self, item)
        if self._length > self._most:
            _pop_first(self)

    def appendleft(self: Any, item: Any) -> None:
        self.insert(0, item)
        self._length = min(self._length, self._most)

    def extendleft(self: Any, source: Any) -> None:
        for item in list(source):
            self.appendleft(item)

    def copy(self: Any) -> Any:
        return collections.deque(self, self._most)

    popleft = _pop_first

    def rotate(self: Any, steps: int = 1) -> None:
        if self._length:
            for _ in range(-steps % self._length):
                List.append(self, _pop_first(self))
