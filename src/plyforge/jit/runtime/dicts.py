"""Dictionaries, in the order of insertion, with `defaultdict` and `OrderedDict`.

The first `_used` entries lie in `_keys`, `_values` and `_is_live`. `_slots` is a table of `_mask + 1` words, each
zero or an entry's index plus one, and is never more than half full.
"""

from __future__ import annotations

import collections
from collections.abc import Iterator
from typing import Any

from plyforge.jit.primitives import signed, unsigned
from plyforge.jit.runtime.hashing import constant_hash, same
from plyforge.jit.runtime.support import (
    ABSENT,
    Items,
    StandIn,
    Words,
    allocate,
    bundle,
    expanded,
    grown,
    implements,
    is_constant,
    is_fixed,
    keyword_pairs,
    new,
    refuse,
    seldom,
    stands_in_for,
    unrolled,
    will_change,
    zero_words,
)

LEAST_SIZE = 16
GOLDEN = 0x9E3779B97F4A7C15  # spreads out hashes that differ only in their high bits
KEYS: Any = type({}.keys())
VALUES: Any = type({}.values())
ITEMS: Any = type({}.items())


def _first_slot(code: int, mask: int) -> int:
    return signed(unsigned(unsigned(code) * GOLDEN) >> 32) & mask


def _link(slots: Any, mask: int, code: int, entry: int) -> None:
    slot = _first_slot(code, mask)
    while slots[slot]:
        slot = slot + 1 & mask
    slots[slot] = unsigned(entry + 1)


@expanded
def empty(cls: Any, factory: Any = None) -> Any:
    room = LEAST_SIZE // 2
    return new(
        cls,
        _keys=allocate(room),
        _values=allocate(room),
        _is_live=allocate(room),
        _slots=zero_words(LEAST_SIZE),
        _mask=LEAST_SIZE - 1,
        _used=0,
        _length=0,
        _factory=factory,
    )


def _find(self: Any, key: Any) -> int:
    """Its entry, or -1."""
    slot = _first_slot(hash(key), self._mask)
    while self._slots[slot]:
        entry = signed(self._slots[slot]) - 1
        if self._is_live[entry] and same(self._keys[entry], key):
            return entry
        slot = slot + 1 & self._mask
    return -1


def _put(self: Any, key: Any, value: Any) -> None:
    entry = _find(self, key)
    if entry < 0:
        if 2 * self._used > self._mask:
            _rebuild(self)
        entry = self._used
        self._keys[entry] = key
        self._is_live[entry] = True
        _link(self._slots, self._mask, hash(key), entry)
        self._used += 1
        self._length += 1
    self._values[entry] = value


@seldom
def _rebuild(self: Any) -> None:
    size = LEAST_SIZE
    while size < 4 * self._length:
        size *= 2
    keys = grown(self._keys, 0, size // 2)
    values = grown(self._values, 0, size // 2)
    is_live = grown(self._is_live, 0, size // 2)
    slots = zero_words(size)
    used = 0
    for entry in live_entries(self):
        keys[used] = self._keys[entry]
        values[used] = self._values[entry]
        is_live[used] = True
        _link(slots, size - 1, hash(keys[used]), used)
        used += 1
    self._keys = keys
    self._values = values
    self._is_live = is_live
    self._slots = slots
    self._mask = size - 1
    self._used = used


def live_entries(self: Any) -> Iterator[int]:
    length = self._length
    entry = 0
    while entry < self._used:
        if self._is_live[entry]:
            yield entry
            if self._length != length:
                raise RuntimeError("dictionary changed size during iteration")
        entry += 1


def _remove(self: Any, entry: int) -> Any:
    will_change(self)
    self._is_live[entry] = False
    self._length -= 1
    return self._values[entry]


def put_all(self: Any, source: Any) -> None:
    if isinstance(source, dict):
        for entry in live_entries(source):
            _put(self, source._keys[entry], source._values[entry])
    else:
        for key, value in unrolled(source) if is_fixed(source) else source:
            _put(self, key, value)


@implements(dict)
@expanded
def _dict(source: Any = (), /, **keywords: Any) -> Any:
    made = empty(dict)
    put_all(made, source)
    put_all(made, keyword_pairs(keywords))
    return made


@implements(collections.OrderedDict)
@expanded
def _ordered_dict(source: Any = ()) -> Any:
    made = empty(collections.OrderedDict)
    put_all(made, source)
    return made


@implements(collections.defaultdict)
@expanded
def _defaultdict(factory: Any, source: Any = ()) -> Any:
    made = empty(collections.defaultdict, factory)
    put_all(made, source)
    return made


@expanded
def from_keys(keys: Any, value: Any = None) -> Any:
    made = empty(dict)
    put_all(made, ((key, value) for key in keys))
    return made


implements(dict.fromkeys)(from_keys)


@stands_in_for(dict)
class Dict(StandIn):
    @staticmethod
    def contents(source: Any) -> dict[str, Any]:
        size = max(1 << (2 * len(source)).bit_length(), LEAST_SIZE)
        slots = Words([0] * size)
        for entry, key in enumerate(source):
            _link(slots, size - 1, constant_hash(key), entry)
        return {
            "_keys": Items(source),
            "_values": Items(source.values()),
            "_is_live": Items([True] * len(source)),
            "_slots": slots,
            "_mask": size - 1,
            "_used": len(source),
            "_length": len(source),
            "_factory": getattr(source, "default_factory", None),
        }

    def __len__(self: Any) -> Any:
        return self._length

    def __hash__(self: Any) -> Any:
        refuse("a dictionary cannot be in a set or the key of a dictionary")

    def __iter__(self: Any) -> Iterator[Any]:
        for entry in live_entries(self):
            yield self._keys[entry]

    def __contains__(self: Any, key: Any) -> bool:
        return _find(self, key) >= 0

    def __getitem__(self: Any, key: Any) -> Any:
        entry = _find(self, key)
        return self.__missing__(key) if entry < 0 else self._values[entry]

    def __missing__(self: Any, _key: Any) -> Any:
        raise KeyError("the key is not in the dictionary")

    def __setitem__(self: Any, key: Any, value: Any) -> None:
        will_change(self)
        _put(self, key, value)

    def __delitem__(self: Any, key: Any) -> None:
        self.pop(key)

    def __eq__(self: Any, other: Any) -> Any:
        if not isinstance(other, dict):
            return NotImplemented
        return len(self) == len(other) and all(key in other and other[key] == value for key, value in self.items())

    def __or__(self: Any, other: Any) -> Any:
        made = self.copy()
        put_all(made, other)
        return made

    def __ior__(self: Any, other: Any) -> Any:
        Dict.update(self, other)
        return self

    def get(self: Any, key: Any, default: Any = None) -> Any:
        entry = _find(self, key)
        return default if entry < 0 else self._values[entry]

    def setdefault(self: Any, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self: Any, key: Any, default: Any = ABSENT) -> Any:
        entry = _find(self, key)
        if entry >= 0:
            return _remove(self, entry)
        if default is ABSENT:
            raise KeyError("the key is not in the dictionary")
        return default

    def popitem(self: Any) -> Any:
        for entry in range(self._used - 1, -1, -1):
            if self._is_live[entry]:
                return self._keys[entry], _remove(self, entry)
        raise KeyError("the dictionary is empty")

    def update(self: Any, source: Any = (), /, **keywords: Any) -> None:
        will_change(self)
        put_all(self, source)
        put_all(self, keyword_pairs(keywords))

    def clear(self: Any) -> None:
        while self._length:
            self.popitem()
        _rebuild(self)

    def copy(self: Any) -> Any:
        made = empty(type(self), self._factory)
        put_all(made, self)
        return made

    def keys(self: Any) -> Any:
        return bundle(KEYS, self)

    def values(self: Any) -> Any:
        return bundle(VALUES, self)

    def items(self: Any) -> Any:
        return bundle(ITEMS, self)


@stands_in_for(collections.defaultdict)
class DefaultDict(Dict):
    def __missing__(self: Any, key: Any) -> Any:
        if self._factory is None:
            raise KeyError("the key is not in the dictionary")
        value = self._factory()
        if not is_constant(self):
            _put(self, key, value)
        return value


@stands_in_for(collections.OrderedDict)
class OrderedDict(Dict):
    def __eq__(self: Any, other: Any) -> Any:
        is_alike = Dict.__eq__(self, other)
        return is_alike and list(self) == list(other) if isinstance(other, collections.OrderedDict) else is_alike

    def popitem(self: Any, last: bool = True) -> Any:
        if last or not self:
            return Dict.popitem(self)
        key = next(iter(self))
        return key, self.pop(key)

    def move_to_end(self: Any, key: Any) -> None:
        self[key] = self.pop(key)
