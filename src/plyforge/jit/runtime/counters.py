"""`collections.Counter`."""

from __future__ import annotations

import collections
import operator
from collections.abc import Iterator
from typing import Any

from plyforge.jit.runtime.dicts import Dict, empty, put_all
from plyforge.jit.runtime.support import (
    expanded,
    implements,
    keyword_pairs,
    stands_in_for,
)


@implements(collections.Counter)
@expanded
def _counter(source: Any = (), /, **keywords: Any) -> Any:
    made = empty(collections.Counter)
    made.update(source)
    if keyword_pairs(keywords):
        made.update(dict(**keywords))
    return made


@stands_in_for(collections.Counter)
class Counter(Dict):
    def __missing__(self: Any, _key: Any) -> int:
        return 0

    def __delitem__(self: Any, key: Any) -> None:
        self.pop(key, 0)

    def update(self: Any, source: Any = (), /) -> None:  # type: ignore[override]
        if isinstance(source, dict):
            for key, count in source.items():
                self[key] += count
        else:
            for key in source:
                self[key] += 1

    def subtract(self: Any, source: Any) -> None:
        for key, count in (source if isinstance(source, dict) else collections.Counter(source)).items():
            self[key] -= count

    def most_common(self: Any, n: Any = None) -> Any:
        ranked = sorted(self.items(), key=lambda item: item[1], reverse=True)
        return ranked if n is None else ranked[: max(n, 0)]

    def elements(self: Any) -> Iterator[Any]:
        for key, count in self.items():
            for _ in range(count):
                yield key

    def total(self: Any) -> Any:
        return sum(self.values())

    def __eq__(self: Any, other: Any) -> Any:
        if not isinstance(other, collections.Counter):
            return Dict.__eq__(self, other)
        return self <= other <= self

    def __le__(self: Any, other: Any) -> bool:
        return all(self[key] <= other[key] for key in self) and all(self[key] <= other[key] for key in other)

    def __lt__(self: Any, other: Any) -> Any:
        return self <= other and not other <= self

    def __add__(self: Any, other: Any) -> Any:
        return _combined(self, other, operator.add)

    def __sub__(self: Any, other: Any) -> Any:
        return _combined(self, other, operator.sub)

    def __or__(self: Any, other: Any) -> Any:
        return _combined(self, other, max)

    def __and__(self: Any, other: Any) -> Any:
        return _combined(self, other, min)

    def __pos__(self: Any) -> Any:
        return self + collections.Counter()

    def __neg__(self: Any) -> Any:
        return collections.Counter() - self

    def __iadd__(self: Any, other: Any) -> Any:
        return _replaced(self, self + other)

    def __isub__(self: Any, other: Any) -> Any:
        return _replaced(self, self - other)

    def __ior__(self: Any, other: Any) -> Any:
        return _replaced(self, self | other)

    def __iand__(self: Any, other: Any) -> Any:
        return _replaced(self, self & other)


def _combined(a: Any, b: Any, combine: Any) -> Any:
    """Only the counts above zero are kept."""
    made = empty(collections.Counter)
    for key in [*a, *b]:
        if (count := combine(a[key], b[key])) > 0:
            made[key] = count
    return made


def _replaced(self: Any, source: Any) -> Any:
    self.clear()
    put_all(self, source)
    return self
