"""Objects of other classes: dataclasses, enumerations, named tuples, copies, and the functions that make functions."""

from __future__ import annotations

import collections
import copy
import enum
import functools
import operator
from typing import Any

import numpy as np

from plyforge.jit.primitives import duplicate
from plyforge.jit.runtime.array_views import mapped
from plyforge.jit.runtime.support import (
    NamedValues,
    StandIn,
    address_of,
    by_cases,
    change_each_attribute,
    cloned,
    expanded,
    has_method,
    implements,
    is_fixed,
    is_made_of_words,
    is_object,
    new,
    parts_of,
    refuse,
    stands_in_for,
    stop,
    unbundle,
)

COPIED = (list, bytearray, set, dict, collections.deque, np.ndarray)
UNCHANGING = (int, float, complex, str, bytes, range, frozenset, np.generic, enum.Enum, type(None))


class Member(StandIn):
    """Of an enumeration."""

    def __hash__(self: Any) -> int:
        return hash(self.name)


class Flag(Member):
    def __or__(self: Any, other: Any) -> Any:
        return type(self)(self.value | other.value) if type(other) is type(self) else NotImplemented

    def __and__(self: Any, other: Any) -> Any:
        return type(self)(self.value & other.value) if type(other) is type(self) else NotImplemented

    def __xor__(self: Any, other: Any) -> Any:
        return type(self)(self.value ^ other.value) if type(other) is type(self) else NotImplemented

    def __invert__(self: Any) -> Any:
        return type(self)(sum(member.value for member in type(self)) & ~self.value)

    def __contains__(self: Any, other: Any) -> Any:
        return self.value & other.value == other.value

    def __bool__(self: Any) -> Any:
        return self.value != 0

    def __iter__(self: Any) -> Any:
        return (member for member in type(self) if member in self)

    def __len__(self: Any) -> Any:
        return self.value.bit_count()


def _sets_fields() -> None:
    """Stands for the `__init__` that `dataclass` writes. The compiler itself does its work."""


vars(_sets_fields)["sets_fields"] = True


class Dataclass(StandIn):
    """In place of the methods that `dataclass` writes, which have no source."""

    __init__ = _sets_fields

    def __eq__(self: Any, other: Any) -> Any:
        return parts_of(self, True) == parts_of(other, True) if type(other) is type(self) else NotImplemented

    def __lt__(self: Any, other: Any) -> Any:
        return parts_of(self, True) < parts_of(other, True) if type(other) is type(self) else NotImplemented

    def __le__(self: Any, other: Any) -> Any:
        return parts_of(self, True) <= parts_of(other, True) if type(other) is type(self) else NotImplemented

    def __hash__(self: Any) -> int:
        return hash(parts_of(self, True))


def as_dictionary(named_tuple: Any) -> Any:
    return dict(zip(type(named_tuple)._fields, named_tuple, strict=True))


@implements(copy.copy)
@expanded
def _copy(x: Any) -> Any:
    if hasattr(x, "__layout__"):
        return duplicate(x)
    if isinstance(x, COPIED):
        return x.copy()
    if isinstance(x, (*UNCHANGING, tuple)):
        return x
    return x.__copy__() if hasattr(x, "__copy__") else cloned(x)


@implements(copy.deepcopy)
@expanded
def _deepcopy(x: Any) -> Any:
    return duplicate(x) if hasattr(x, "__layout__") else _deep_copy_of(x, set())


@by_cases
def _deep_copy_of(x: Any, seen: Any) -> Any:
    if isinstance(x, UNCHANGING) or is_made_of_words(x):
        return x
    if isinstance(x, tuple):
        if not is_fixed(x):
            return tuple(_copies(x, seen))
        parts = mapped(_deep_copy_of, unbundle(x), seen)
        return parts if type(x) is tuple else type(x)(*parts)
    if address_of(x) in seen:
        stop("deepcopy meets one object twice here, and compiled code would make two of it")
    seen.add(address_of(x))
    if has_method(x, "__deepcopy__") and not hasattr(x, "__layout__"):
        refuse("{} has __deepcopy__, which compiled code lacks", x)
    if isinstance(x, list):
        return _copies(x, seen)
    made = cloned(x) if is_object(x) else copy.copy(x)
    if isinstance(x, dict):
        for key, value in zip(x, _copies(list(x.values()), seen), strict=True):
            made[key] = value
    elif isinstance(x, collections.deque):
        for index, item in enumerate(_copies(x, seen)):
            made[index] = item
    elif is_object(x):
        change_each_attribute(made, lambda value: _deep_copy_of(value, seen))
    return made


def _copies(items: Any, seen: Any) -> Any:
    """An item that comes twice is copied once, as the rows of `[[0] * 3] * 3` are."""
    made: list[Any] = []
    for index, item in enumerate(items):
        first = index
        if isinstance(item, (list, set, dict)) or is_object(item):
            first = next(earlier for earlier in range(index + 1) if items[earlier] is item)
        made.append(made[first] if first < index else _deep_copy_of(item, seen))
    return made


@implements(functools.partial)
@expanded
def _partial(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    return new(functools.partial, _function=function, _arguments=arguments, _keywords=keywords)


@stands_in_for(functools.partial)
class Partial(StandIn):
    @staticmethod
    def contents(partial: Any) -> dict[str, Any]:
        return {"_function": partial.func, "_arguments": partial.args, "_keywords": NamedValues(partial.keywords)}

    def __call__(self: Any, *arguments: Any, **keywords: Any) -> Any:
        return self._function(*self._arguments, *arguments, **self._keywords, **keywords)


@implements(operator.itemgetter)
@expanded
def _itemgetter(item: Any, *items: Any) -> Any:
    return new(operator.itemgetter, _wanted=(item, *items))


@stands_in_for(operator.itemgetter)
class ItemGetter(StandIn):
    @staticmethod
    def contents(getter: Any) -> dict[str, Any]:
        return {"_wanted": getter.__reduce__()[1]}

    def __call__(self: Any, source: Any) -> Any:
        return source[self._wanted[0]] if len(self._wanted) == 1 else tuple(source[each] for each in self._wanted)


@implements(operator.attrgetter)
@expanded
def _attrgetter(name: Any, *names: Any) -> Any:
    return new(operator.attrgetter, _wanted=(name, *names))


@stands_in_for(operator.attrgetter)
class AttributeGetter(ItemGetter):
    def __call__(self: Any, source: Any) -> Any:
        found = [getattr(source, name) for name in self._wanted]
        return found[0] if len(self._wanted) == 1 else tuple(found)


class _Compared:
    """A key that `cmp_to_key` makes."""

    is_object = True

    def __init__(self, compare: Any, item: Any) -> None:
        self.compare = compare
        self.item = item

    def __lt__(self, other: Any) -> Any:
        return self.compare(self.item, other.item) < 0


@implements(functools.cmp_to_key)
def _cmp_to_key(mycmp: Any) -> Any:
    return lambda item: _Compared(mycmp, item)


class _Memoised:
    """An inner function with `functools.cache`. Its table lasts as long as the call of the method."""

    is_object = True

    def __init__(self, function: Any) -> None:
        self.function = function
        self.answers: dict[Any, Any] = {}

    def __call__(self, *arguments: Any) -> Any:
        if arguments not in self.answers:
            self.answers[arguments] = self.function(*arguments)
        return self.answers[arguments]


@implements(functools.cache, functools.lru_cache)
@expanded
def _cache(maxsize: Any = None) -> Any:
    return _Memoised if maxsize is None or isinstance(maxsize, int) else _Memoised(maxsize)
