"""What a dictionary's `keys`, `values` and `items` give."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from plyforge.jit.runtime.dicts import ITEMS, KEYS, VALUES, live_entries
from plyforge.jit.runtime.sets import SET_LIKE, FrozenSet
from plyforge.jit.runtime.support import (
    StandIn,
    stands_in_for,
    unbundle,
)


@stands_in_for(VALUES)
class Values(StandIn):
    def __len__(self: Any) -> int:
        return len(unbundle(self)[0])

    def __iter__(self: Any) -> Iterator[Any]:
        source = unbundle(self)[0]
        for entry in live_entries(source):
            if isinstance(self, ITEMS):
                yield source._keys[entry], source._values[entry]
            else:
                yield source._keys[entry] if isinstance(self, KEYS) else source._values[entry]


@stands_in_for(KEYS, ITEMS)
class SetLikeView(Values):
    def __contains__(self: Any, item: Any) -> Any:
        source = unbundle(self)[0]
        return item in source if isinstance(self, KEYS) else item[0] in source and source[item[0]] == item[1]

    __eq__ = FrozenSet.__eq__
    __le__ = FrozenSet.__le__
    __lt__ = FrozenSet.__lt__
    isdisjoint = FrozenSet.isdisjoint

    def __and__(self: Any, other: Any) -> Any:
        if isinstance(other, SET_LIKE) and len(other) > len(self):
            return {item for item in self if item in other}
        return {item for item in other if item in self}

    __rand__ = __and__

    def __or__(self: Any, other: Any) -> Any:
        made = _as_set(self)
        made.update(other)
        return made

    def __ror__(self: Any, other: Any) -> Any:
        return SetLikeView.__or__(other, self)

    def __sub__(self: Any, other: Any) -> Any:
        made = _as_set(self)
        made.difference_update(other)
        return made

    def __rsub__(self: Any, other: Any) -> Any:
        return SetLikeView.__sub__(other, self)


def _as_set(source: Any) -> Any:
    return set(unbundle(source)[0]) if isinstance(source, KEYS) else set(source)
