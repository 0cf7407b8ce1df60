"""The functions that boil an iterable down to one value."""

from __future__ import annotations

import functools
import math
import operator
import sys
from typing import Any

from plyforge.jit.runtime.support import (
    ABSENT,
    as_float,
    choose,
    expanded,
    implements,
    is_exact,
    is_fixed,
    unrolled,
)

COMPENSATES_FLOATS = sys.version_info >= (3, 12)  # `sum` keeps what rounding loses (Neumaier, 1974)
COMPENSATES_INTEGERS = sys.version_info >= (3, 14)


@implements(any)
def _any(items: Any) -> bool:
    for item in items:
        if item:
            return True
    return False


@implements(all)
def _all(items: Any) -> bool:
    for item in items:
        if not item:
            return False
    return True


@implements(sum)
def _sum(items: Any, start: Any = 0) -> Any:
    total = start
    lost = 0.0
    for item in items:
        if COMPENSATES_FLOATS and is_exact() and type(total) is float:
            if type(item) is float or (COMPENSATES_INTEGERS and isinstance(item, int)):
                lost += _rounding_error(as_float(total), as_float(item))
        total = total + item
    if type(total) is float and lost and math.isfinite(lost):
        return total + lost
    return total


def _rounding_error(a: float, b: float) -> float:
    return (a - (a + b)) + b if abs(a) >= abs(b) else (b - (a + b)) + a


@implements(math.prod)
def _prod(iterable: Any, *, start: Any = 1) -> Any:
    return functools.reduce(operator.mul, iterable, start)


@implements(functools.reduce)
def _reduce(function: Any, iterable: Any, initial: Any = ABSENT) -> Any:
    has_begun = initial is not ABSENT
    if initial is not ABSENT:
        total = initial
    for item in iterable:
        total = function(total, item) if has_begun else item
        has_begun = True
    if not has_begun:
        raise TypeError("reduce() of an empty iterable with no initial value")
    return total


@implements(max)
@expanded
def _max(*values: Any, key: Any = None, default: Any = ABSENT) -> Any:
    return _extreme(operator.gt, values, key, default)


@implements(min)
@expanded
def _min(*values: Any, key: Any = None, default: Any = ABSENT) -> Any:
    return _extreme(operator.lt, values, key, default)


@expanded
def _extreme(beats: Any, values: Any, key: Any, default: Any) -> Any:
    if not is_fixed(values):
        return _first_best(beats, values[0] if len(values) == 1 else values, key, default)
    if len(values) == 1:
        return _first_best(beats, values[0], key, default)
    if key is not None:
        return _first_best(beats, values, key, default)
    best = choose(bool(beats(values[1], values[0])), values[1], values[0])
    if len(values) == 2:
        return best
    return _best_of_fixed(beats, best, values[2:])


@expanded
def _best_of_fixed(beats: Any, best: Any, others: Any) -> Any:
    for other in unrolled(others):
        best = choose(bool(beats(other, best)), other, best)
    return best


def _first_best(beats: Any, items: Any, key: Any, default: Any) -> Any:
    has_begun = False
    for item in items:
        rank = item if key is None else key(item)
        if not has_begun or beats(rank, best_rank):  # type: ignore[has-type]  # noqa: F821
            best = item
            best_rank = rank  # noqa: F841
            has_begun = True
    if has_begun:
        return best
    if default is ABSENT:
        raise ValueError("there is no greatest or least of nothing")
    return default
