"""How a set keeps its items. Programs can see the order in which they come out, so it must be CPython's.

A set starts *young*: `_keys` lists its items as they were added, and `_marks` has a bit for each small number and
each pair of small numbers. Most sets in a game are of squares, and are only added to and asked, so they stay young.

Anything else *settles* it into CPython's table, with the same probes and the same growth. `_keys` then has
`_mask + 1` slots, and `_marks` has two words for each 64 of them: which have ever been taken, and which hold an item
now. `_fill` counts the former; in a young set it is the room in `_keys`.
"""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from typing import Any

from plyforge.jit.primitives import lowest_bit, signed, unsigned
from plyforge.jit.runtime.hashing import constant_hash, same
from plyforge.jit.runtime.support import (
    Items,
    Words,
    allocate,
    expanded,
    grown,
    hot,
    is_fixed,
    new,
    plain,
    seldom,
    zero_words,
)

YOUNG = -1  # in place of a mask
FIRST_ROOM = 32
SMALL_NUMBERS = 512
SMALL_SIDE = 22  # so that the pairs take no more bits than the numbers
TOO_LARGE = -1  # in place of a bit
NO_SQUARE = -2

LEAST_SIZE = 8
LINEAR_PROBES = 9
PERTURB_SHIFT = 5
TAKEN = 0
LIVE = 1
VACATED = object()


@expanded
def empty(cls: Any) -> Any:
    marks = zero_words(2 * SMALL_NUMBERS // 64)
    return new(cls, _keys=allocate(FIRST_ROOM), _marks=marks, _mask=YOUNG, _fill=FIRST_ROOM, _length=0, _finger=0)


@hot
def _bit_of(item: Any) -> int:
    if is_fixed(item) and len(item) == 2:
        row = plain(item[0])
        column = plain(item[1])
        if isinstance(row, int) and isinstance(column, int):
            is_small = 0 <= row < SMALL_SIDE and 0 <= column < SMALL_SIDE
            return signed(SMALL_NUMBERS + SMALL_SIDE * row + column) if is_small else TOO_LARGE
    number = plain(item)
    if isinstance(number, int):
        return signed(number) if 0 <= number < SMALL_NUMBERS else TOO_LARGE
    return NO_SQUARE


@hot
def holds(self: Any, item: Any) -> bool:
    bit = _bit_of(item)
    if self._mask == YOUNG and bit != NO_SQUARE:
        return bit >= 0 and bool(self._marks[bit >> 6] >> (bit & 63) & 1)
    return _find(self, item) >= 0


@hot
def add(self: Any, item: Any) -> None:
    bit = _bit_of(item)
    length = self._length
    if self._mask != YOUNG or bit < 0 or length == self._fill:
        _add_slowly(self, item)
        return
    word = self._marks[bit >> 6]
    self._marks[bit >> 6] = word | unsigned(1 << (bit & 63))
    self._keys[length] = item
    self._length = length + 1 - (word >> (bit & 63) & 1)


@seldom
def _add_slowly(self: Any, item: Any) -> None:
    bit = _bit_of(item)
    if self._mask != YOUNG or bit < 0:
        settle(self)
        _insert(self, item)
        return
    self._fill *= 4
    self._keys = grown(self._keys, self._length, self._fill)
    if not holds(self, item):
        self._marks[bit >> 6] |= unsigned(1 << (bit & 63))
        self._keys[self._length] = item
        self._length += 1


@hot
def settle(self: Any) -> None:
    if self._mask == YOUNG:
        _replay(self)


@seldom
def _replay(self: Any) -> None:
    """A table's layout depends on its history, so the items are added again, with each growth on the way."""
    added = self._keys
    count = self._length
    self._keys = grown(added, 0, LEAST_SIZE)
    self._marks = zero_words(2)
    self._mask = LEAST_SIZE - 1
    self._fill = self._length = 0
    for index in range(count):
        _place(self._keys, self._marks, self._mask, added[index])
        _count_new_slot(self)


def _is_marked(marks: Any, which: int, slot: int) -> bool:
    return bool(marks[2 * (slot >> 6) + which] >> (slot & 63) & 1)


def _flip(marks: Any, which: int, slot: int) -> None:
    marks[2 * (slot >> 6) + which] ^= unsigned(1 << (slot & 63))


def _take(keys: Any, marks: Any, slot: int, item: Any) -> None:
    keys[slot] = item
    _flip(marks, TAKEN, slot)
    _flip(marks, LIVE, slot)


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


def _find(self: Any, item: Any) -> int:
    """Its slot, or -1."""
    settle(self)
    for slot in _probes(hash(item), self._mask):
        if not _is_marked(self._marks, TAKEN, slot):
            break
        if _is_marked(self._marks, LIVE, slot) and same(self._keys[slot], item):
            return slot
    return -1


def _insert(self: Any, item: Any) -> None:
    marks = self._marks
    vacated = -1
    for slot in _probes(hash(item), self._mask):
        if not _is_marked(marks, TAKEN, slot):
            break
        if not _is_marked(marks, LIVE, slot):
            vacated = slot
        elif same(self._keys[slot], item):
            return
    if vacated >= 0:
        self._keys[vacated] = item
        self._length += 1
        _flip(marks, LIVE, vacated)
    else:
        _take(self._keys, marks, slot, item)
        _count_new_slot(self)


@hot
def _count_new_slot(self: Any) -> None:
    self._length += 1
    self._fill += 1
    if self._fill * 5 >= self._mask * 3:
        _resize(self, _roomy(self._length))


def _roomy(length: int) -> int:
    return length * 2 if length > 50_000 else length * 4


@hot
def _place(keys: Any, marks: Any, mask: int, item: Any) -> None:
    """Put an item into a table that lacks it, and from which nothing has been removed."""
    for slot in _probes(hash(item), mask):
        if not _is_marked(marks, TAKEN, slot):
            _take(keys, marks, slot, item)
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


def make_room_for(self: Any, count: int) -> None:
    """Python does this before it adds the items of another set or of a dictionary."""
    settle(self)
    if (self._fill + count) * 5 >= self._mask * 3:
        _resize(self, (self._length + count) * 2)


def merge(self: Any, source: Any) -> None:
    settle(source)
    make_room_for(self, source._length)
    is_unused = self._fill == 0
    keeps_slots = self._mask == source._mask and source._fill == source._length
    for slot in _live_slots(source):
        if not is_unused:
            _insert(self, source._keys[slot])
        elif keeps_slots:
            _take(self._keys, self._marks, slot, source._keys[slot])
        else:
            _place(self._keys, self._marks, self._mask, source._keys[slot])
    if is_unused:
        self._fill = self._length = source._length


def items_of(self: Any) -> Iterator[Any]:
    settle(self)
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


def discard(self: Any, item: Any) -> bool:
    slot = _find(self, item)
    if slot >= 0:
        _flip(self._marks, LIVE, slot)
        self._length -= 1
    return slot >= 0


def tidy(self: Any) -> None:
    """Python does this after it has taken many items away."""
    settle(self)
    if self._fill - self._length > self._mask // 4:
        _resize(self, _roomy(self._length))


def pop(self: Any) -> Any:
    settle(self)
    slot = self._finger & self._mask
    while not _is_marked(self._marks, LIVE, slot):
        slot = slot + 1 & self._mask
    _flip(self._marks, LIVE, slot)
    self._length -= 1
    self._finger = slot + 1
    return self._keys[slot]


def become(self: Any, other: Any) -> None:
    self._keys = other._keys
    self._marks = other._marks
    self._mask = other._mask
    self._fill = other._fill
    self._length = other._length


def _slots_in_python(items: Any) -> list[Any]:
    """The interpreter's own table, read from its memory, since the order that it came by is lost."""
    _, _, mask, table = (ctypes.c_ssize_t * 4).from_address(id(items) + object.__basicsize__)
    by_address = {id(item): item for item in items}
    addresses = (ctypes.c_size_t * (2 * mask + 2)).from_address(table)[::2]
    return [by_address.get(address, VACATED if address else Items.UNUSED) for address in addresses]


def contents(items: Any) -> dict[str, Any]:
    """The fields of a constant set."""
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
    keys = Items(Items.UNUSED if item is VACATED else item for item in slots)
    return {"_keys": keys, "_marks": marks, "_mask": mask, "_fill": fill, "_length": len(items), "_finger": 0}
