"""Sets, with CPython's table: the same probes, the same growth, and so the same order of items.

`_keys` has `_mask + 1` slots. `_marks` has two words for each 64 of them: which have ever been taken, and which
hold an item now. `_fill` counts the former and `_length` the latter.
"""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from typing import Any

from plyforge.jit.primitives import lowest_bit, signed, unsigned
from plyforge.jit.runtime.hashing import constant_hash, unordered_hash
from plyforge.jit.runtime.support import (
    Items,
    StandIn,
    Words,
    allocate,
    expanded,
    grown,
    implements,
    is_fixed,
    new,
    refuse,
    seldom,
    stands_in_for,
    unrolled,
    will_change,
    zero_words,
)

LEAST_SIZE = 8
LINEAR_PROBES = 9
PERTURB_SHIFT = 5
TAKEN = 0
LIVE = 1
SETS = (set, frozenset)
SET_LIKE: Any = (set, frozenset, type({}.keys()), type({}.items()))


def _is_marked(marks: Any, which: int, slot: int) -> bool:
    return bool(marks[2 * (slot >> 6) + which] >> (slot & 63) & 1)


def _flip(marks: Any, which: int, slot: int) -> None:
    marks[2 * (slot >> 6) + which] ^= unsigned(1 << (slot & 63))


def _probes(code: int, mask: int) -> Iterator[int]:
    """The slots to try, without end: a short run of neighbours, then a jump that more of the hash decides."""
    perturb = unsigned(code)
    start = code & mask
    slot = start
    while True:
        yield slot
        if slot < start + LINEAR_PROBES <= mask:
            slot += 1
        else:
            perturb >>= PERTURB_SHIFT
            start = signed(start * 5 + 1 + perturb) & mask
            slot = start


@expanded
def _empty(cls: Any) -> Any:
    keys = allocate(LEAST_SIZE)
    return new(cls, _keys=keys, _marks=zero_words(2), _mask=LEAST_SIZE - 1, _fill=0, _length=0, _finger=0)


def _find(self: Any, item: Any) -> int:
    """Its slot, or -1."""
    for slot in _probes(hash(item), self._mask):
        if not _is_marked(self._marks, TAKEN, slot):
            break
        if self._keys[slot] == item and _is_marked(self._marks, LIVE, slot):
            return slot
    return -1


def _add(self: Any, item: Any) -> None:
    marks = self._marks
    vacated = -1
    for slot in _probes(hash(item), self._mask):
        if not _is_marked(marks, TAKEN, slot):
            break
        if not _is_marked(marks, LIVE, slot):
            vacated = slot
        elif self._keys[slot] == item:
            return
    self._length += 1
    if vacated >= 0:
        self._keys[vacated] = item
        _flip(marks, LIVE, vacated)
        return
    self._keys[slot] = item
    _flip(marks, TAKEN, slot)
    _flip(marks, LIVE, slot)
    self._fill += 1
    if self._fill * 5 >= self._mask * 3:
        _resize(self, _roomy(self._length))


def _roomy(length: int) -> int:
    return length * 2 if length > 50_000 else length * 4


def _place(keys: Any, marks: Any, mask: int, item: Any) -> None:
    """Put an item into a table that lacks it, and from which nothing has been removed."""
    for slot in _probes(hash(item), mask):
        if not _is_marked(marks, TAKEN, slot):
            keys[slot] = item
            _flip(marks, TAKEN, slot)
            _flip(marks, LIVE, slot)
            return


@seldom
def _resize(self: Any, least: int) -> None:
    size = LEAST_SIZE
    while size <= least:
        size *= 2
    if size == LEAST_SIZE == self._mask + 1 and self._fill == self._length:
        return
    keys = grown(self._keys, 0, size)
    marks = zero_words(2 * ((size + 63) >> 6))
    for slot in _live_slots(self):
        _place(keys, marks, size - 1, self._keys[slot])
    self._keys = keys
    self._marks = marks
    self._mask = size - 1
    self._fill = self._length


def _live_slots(self: Any) -> Iterator[int]:
    word = 0
    while word <= self._mask >> 6:
        bits = self._marks[2 * word + LIVE]
        while bits:
            yield 64 * word + lowest_bit(bits)
            bits &= bits - 1
        word += 1


def _update(self: Any, source: Any) -> None:
    if isinstance(source, SETS) or type(source) is dict:
        if source is self or (isinstance(source, SETS) and len(source) == 0):
            return
        if (self._fill + len(source)) * 5 >= self._mask * 3:
            _resize(self, (self._length + len(source)) * 2)
    if isinstance(source, SETS) and self._fill == 0:
        _fill_from(self, source)
        return
    for item in unrolled(source) if is_fixed(source) else source:
        _add(self, item)


def _fill_from(self: Any, source: Any) -> None:
    keeps_slots = self._mask == source._mask and source._fill == source._length
    for slot in _live_slots(source):
        if keeps_slots:
            self._keys[slot] = source._keys[slot]
            _flip(self._marks, TAKEN, slot)
            _flip(self._marks, LIVE, slot)
        else:
            _place(self._keys, self._marks, self._mask, source._keys[slot])
    self._fill = self._length = source._length


def _discard(self: Any, item: Any) -> bool:
    slot = _find(self, item)
    if slot >= 0:
        _flip(self._marks, LIVE, slot)
        self._length -= 1
    return slot >= 0


def _take_away(self: Any, source: Any) -> None:
    if isinstance(source, SETS) and source is self:
        _become(self, _empty(set))
        return
    for item in source:
        _discard(self, item)
    if self._fill - self._length > self._mask // 4:
        _resize(self, _roomy(self._length))


def _toggle(self: Any, source: Any) -> None:
    for item in source if isinstance(source, SETS) or type(source) is dict else set(source):
        if not _discard(self, item):
            _add(self, item)


def _become(self: Any, other: Any) -> None:
    self._keys = other._keys
    self._marks = other._marks
    self._mask = other._mask
    self._fill = other._fill
    self._length = other._length


@expanded
def _set_of(cls: Any, source: Any) -> Any:
    made = _empty(cls)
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
    made = _empty(type(self))
    if isinstance(other, SETS) and other is self:
        _update(made, self)
    elif isinstance(other, SETS) and len(other) > len(self):
        _update(made, (item for item in self if item in other))
    else:
        _update(made, (item for item in other if item in self))
    return made


def _difference(self: Any, other: Any) -> Any:
    made = _empty(type(self))
    if (isinstance(other, SETS) or type(other) is dict) and len(self) >> 2 <= len(other):
        _update(made, (item for item in self if item not in other))
    else:
        _update(made, self)
        _take_away(made, other)
    return made


def _slots_in_python(items: Any) -> list[Any]:
    """The interpreter's own table, read from its memory, since the order that it came by is lost."""
    _, _, mask, table = (ctypes.c_ssize_t * 4).from_address(id(items) + object.__basicsize__)
    by_address = {id(item): item for item in items}
    addresses = (ctypes.c_size_t * (2 * mask + 2)).from_address(table)[::2]
    return [by_address.get(address, VACATED if address else Items.UNUSED) for address in addresses]


VACATED = object()


@stands_in_for(frozenset)
class FrozenSet(StandIn):
    @staticmethod
    def contents(items: Any) -> dict[str, Any]:
        slots = _slots_in_python(items)
        mask = len(slots) - 1
        if any(constant_hash(item) != hash(item) for item in items):
            slots = [Items.UNUSED] * len(slots)
            for item in items:
                slots[next(slot for slot in _probes(constant_hash(item), mask) if slots[slot] is Items.UNUSED)] = item
        marks = Words([0] * (2 * (mask // 64 + 1)))
        for slot, item in enumerate(slots):
            if item is not Items.UNUSED:
                _flip(marks, TAKEN, slot)
                if item is not VACATED:
                    _flip(marks, LIVE, slot)
        fill = sum(item is not Items.UNUSED for item in slots)
        filler = next(iter(items), Items.UNUSED)  # a vacated slot is compared before its mark is read
        keys = Items(filler if item is VACATED else item for item in slots)
        return {"_keys": keys, "_marks": marks, "_mask": mask, "_fill": fill, "_length": len(items), "_finger": 0}

    def __len__(self: Any) -> Any:
        return self._length

    def __iter__(self: Any) -> Iterator[Any]:
        length = self._length
        slot = 0
        while slot <= self._mask:
            bits = self._marks[2 * (slot >> 6) + LIVE] >> (slot & 63)
            if not bits:
                slot = (slot | 63) + 1
                continue
            slot += lowest_bit(bits)
            yield self._keys[slot]
            if self._length != length:
                raise RuntimeError("Set changed size during iteration")
            slot += 1

    def __contains__(self: Any, item: Any) -> bool:
        return _find(self, frozenset(item) if isinstance(item, set) else item) >= 0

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

    def add(self: Any, item: Any) -> None:
        will_change(self)
        _add(self, item)

    def update(self: Any, *sources: Any) -> None:
        will_change(self)
        for source in unrolled(sources) if is_fixed(sources) else sources:
            _update(self, source)

    def discard(self: Any, item: Any) -> None:
        will_change(self)
        _discard(self, item)

    def remove(self: Any, item: Any) -> None:
        will_change(self)
        if not _discard(self, item):
            raise KeyError("the item is not in the set")

    def pop(self: Any) -> Any:
        will_change(self)
        if self._length == 0:
            raise KeyError("pop from an empty set")
        slot = self._finger & self._mask
        while not _is_marked(self._marks, LIVE, slot):
            slot = slot + 1 & self._mask
        _flip(self._marks, LIVE, slot)
        self._length -= 1
        self._finger = slot + 1
        return self._keys[slot]

    def clear(self: Any) -> None:
        will_change(self)
        _become(self, _empty(set))

    def difference_update(self: Any, *sources: Any) -> None:
        will_change(self)
        for source in unrolled(sources) if is_fixed(sources) else sources:
            _take_away(self, source)

    def intersection_update(self: Any, *sources: Any) -> None:
        will_change(self)
        _become(self, self.intersection(*sources))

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
