"""The operations of sets. Each adds and removes items in the order that CPython does, which decides their layout."""

from __future__ import annotations

from typing import Any

from plyforge.jit.runtime import set_tables
from plyforge.jit.runtime.hashing import unordered_hash
from plyforge.jit.runtime.set_tables import add, become, discard, empty
from plyforge.jit.runtime.support import (
    StandIn,
    expanded,
    hot,
    implements,
    is_fixed,
    refuse,
    stands_in_for,
    unrolled,
    will_change,
)

SETS = (set, frozenset)
SET_LIKE: Any = (set, frozenset, type({}.keys()), type({}.items()))


def _update(self: Any, source: Any) -> None:
    if isinstance(source, SETS):
        if source is not self and len(source):
            set_tables.merge(self, source)
        return
    if type(source) is dict:
        set_tables.make_room_for(self, len(source))
    for item in unrolled(source) if is_fixed(source) else source:
        add(self, item)


def _take_away(self: Any, source: Any) -> None:
    if isinstance(source, SETS) and source is self:
        become(self, empty(set))
        return
    for item in source:
        discard(self, item)
    set_tables.tidy(self)


def _toggle(self: Any, source: Any) -> None:
    for item in source if isinstance(source, SETS) or type(source) is dict else set(source):
        if not discard(self, item):
            add(self, item)


@expanded
def _set_of(cls: Any, source: Any) -> Any:
    made = empty(cls)
    _update(made, source)
    return made


@implements(set)
@expanded
def _set(source: Any = ()) -> Any:
    return _set_of(set, source)


@implements(frozenset)
@expanded
def _frozenset(source: Any = ()) -> Any:
    return source if isinstance(source, frozenset) else _set_of(frozenset, source)


def _intersection(self: Any, other: Any) -> Any:
    made = empty(type(self))
    if isinstance(other, SETS) and other is self:
        _update(made, self)
    elif isinstance(other, SETS) and len(other) > len(self):
        _update(made, (item for item in self if item in other))
    else:
        _update(made, (item for item in other if item in self))
    return made


def _difference(self: Any, other: Any) -> Any:
    made = empty(type(self))
    if (isinstance(other, SETS) or type(other) is dict) and len(self) >> 2 <= len(other):
        _update(made, (item for item in self if item not in other))
    else:
        _update(made, self)
        _take_away(made, other)
    return made


@stands_in_for(frozenset)
class FrozenSet(StandIn):
    contents = staticmethod(set_tables.contents)
    __iter__ = set_tables.items_of

    def __len__(self: Any) -> Any:
        return self._length

    @hot
    def __contains__(self: Any, item: Any) -> bool:
        return set_tables.holds(self, frozenset(item) if isinstance(item, set) else item)

    def __hash__(self: Any) -> int:
        return unordered_hash((hash(item) for item in self), len(self))

    def copy(self: Any) -> Any:
        return self if isinstance(self, frozenset) else _set_of(set, self)

    def union(self: Any, *others: Any) -> Any:
        made = _set_of(type(self), self)
        for other in unrolled(others) if is_fixed(others) else others:
            _update(made, other)
        return made

    def intersection(self: Any, *others: Any) -> Any:
        made = self if others else _set_of(type(self), self)
        for other in unrolled(others) if is_fixed(others) else others:
            made = _intersection(made, other)
        return made

    def difference(self: Any, other: Any = (), *others: Any) -> Any:
        made = _difference(self, other)
        for another in unrolled(others) if is_fixed(others) else others:
            _take_away(made, another)
        return made

    def symmetric_difference(self: Any, other: Any) -> Any:
        made = _set_of(type(self), other)
        _toggle(made, self)
        return made

    def issubset(self: Any, other: Any) -> bool:
        whole = other if isinstance(other, SET_LIKE) else set(other)
        return all(item in whole for item in self)

    def issuperset(self: Any, other: Any) -> bool:
        return all(item in self for item in other)

    def isdisjoint(self: Any, other: Any) -> bool:
        return not any(item in self for item in other)

    def __eq__(self: Any, other: Any) -> Any:
        return len(self) == len(other) and self <= other if isinstance(other, SET_LIKE) else NotImplemented

    def __le__(self: Any, other: Any) -> Any:
        return all(item in other for item in self) if isinstance(other, SET_LIKE) else NotImplemented

    def __lt__(self: Any, other: Any) -> Any:
        return len(self) < len(other) and self <= other if isinstance(other, SET_LIKE) else NotImplemented

    def __or__(self: Any, other: Any) -> Any:
        return self.union(other) if isinstance(other, SETS) else NotImplemented

    def __and__(self: Any, other: Any) -> Any:
        return _intersection(self, other) if isinstance(other, SETS) else NotImplemented

    def __sub__(self: Any, other: Any) -> Any:
        return _difference(self, other) if isinstance(other, SETS) else NotImplemented

    def __xor__(self: Any, other: Any) -> Any:
        return self.symmetric_difference(other) if isinstance(other, SETS) else NotImplemented


@stands_in_for(set)
class Set(FrozenSet):
    def __hash__(self: Any) -> Any:
        refuse("a set cannot be in a set or the key of a dictionary; make a frozenset of it")

    @hot
    def add(self: Any, item: Any) -> None:
        will_change(self)
        add(self, item)

    def update(self: Any, *sources: Any) -> None:
        will_change(self)
        for source in unrolled(sources) if is_fixed(sources) else sources:
            _update(self, source)

    def discard(self: Any, item: Any) -> None:
        will_change(self)
        discard(self, item)

    def remove(self: Any, item: Any) -> None:
        will_change(self)
        if not discard(self, item):
            raise KeyError("the item is not in the set")

    def pop(self: Any) -> Any:
        will_change(self)
        if self._length == 0:
            raise KeyError("pop from an empty set")
        return set_tables.pop(self)

    def clear(self: Any) -> None:
        will_change(self)
        become(self, empty(set))

    def difference_update(self: Any, *sources: Any) -> None:
        will_change(self)
        for source in unrolled(sources) if is_fixed(sources) else sources:
            _take_away(self, source)

    def intersection_update(self: Any, *sources: Any) -> None:
        will_change(self)
        become(self, self.intersection(*sources))

    def symmetric_difference_update(self: Any, source: Any) -> None:
        if isinstance(source, SETS) and source is self:
            self.clear()
        else:
            will_change(self)
            _toggle(self, source)

    def __ior__(self: Any, other: Any) -> Any:
        if not isinstance(other, SETS):
            return NotImplemented
        self.update(other)
        return self

    def __iand__(self: Any, other: Any) -> Any:
        if not isinstance(other, SETS):
            return NotImplemented
        self.intersection_update(other)
        return self

    def __isub__(self: Any, other: Any) -> Any:
        if not isinstance(other, SETS):
            return NotImplemented
        self.difference_update(other)
        return self

    def __ixor__(self: Any, other: Any) -> Any:
        if not isinstance(other, SETS):
            return NotImplemented
        self.symmetric_difference_update(other)
        return self
