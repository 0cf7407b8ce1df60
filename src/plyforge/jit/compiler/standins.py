"""Plain functions that stand in for the parts of Python and NumPy that Numba lacks, or gets wrong.

They are compiled with the program that calls them, so a checked program checks them too.
"""

from __future__ import annotations

import collections
import copy
import functools
import itertools
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numba import types
from numba.core.errors import TypingError
from numba.extending import overload_method

from plyforge.jit.compiler.constants import Table
from plyforge.jit.compiler.dictionaries import Dictionary
from plyforge.jit.compiler.intrinsics import RULES
from plyforge.jit.compiler.types import Record
from plyforge.jit.primitives import duplicate

Function = Callable[..., Any]


def _present(value: Any) -> Any:
    """A value that might have been None, and is not."""
    return value


def _present_rule(kind: Any) -> Any:
    kind = kind.type if isinstance(kind, types.Optional) else kind
    return kind(kind), lambda context, builder, value: _retained(context, builder, kind, value)


def _retained(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    context.nrt.incref(builder, kind, value)
    return value


RULES[_present] = _present_rule


def _is_true(value: Any) -> bool:
    return value is not None and bool(_present(value))


def _is_false(value: Any) -> bool:
    return not bool(value)


def _has_items(items: Any) -> bool:
    return len(items) > 0


def _equal(a: Any, b: Any) -> Any:
    if a is None or b is None:
        return a is None and b is None
    return _present(a) == _present(b)


def _unequal(a: Any, b: Any) -> bool:
    return not a == b


def _any(items: Any) -> bool:
    for item in items:
        if item:
            return True
    return False


def _all(items: Any) -> bool:
    for item in items:
        if not item:
            return False
    return True


def _sum(items: Any, start: Any = 0) -> Any:
    for item in items:
        start = start + item
    return start


def _listed(items: Any) -> list[Any]:
    return [item for item in items]  # noqa: C416


def _among(items: Any, wanted: Any) -> bool:
    for item in items:
        if item == wanted:
            return True
    return False


def _reversed(items: Any) -> Iterator[Any]:
    for index in range(len(items) - 1, -1, -1):
        yield items[index]


def _reversed_range(span: range) -> range:
    return range(span.start + (len(span) - 1) * span.step, span.start - span.step, -span.step)


def _product(first: Any, second: Any) -> Iterator[Any]:
    for a in first:
        for b in second:
            yield a, b


def _product3(first: Any, second: Any, third: Any) -> Iterator[Any]:
    for a in first:
        for b in second:
            for c in third:
                yield a, b, c


def _square(items: Any, repeat: int) -> Any:
    return _product(items, items)


def _cube(items: Any, repeat: int) -> Any:
    return _product3(items, items, items)


def _pairs(items: Any, r: int) -> Iterator[Any]:
    kept = _listed(items)
    for a in range(len(kept)):
        for b in range(a + 1, len(kept)):
            yield kept[a], kept[b]


def _triples(items: Any, r: int) -> Iterator[Any]:
    kept = _listed(items)
    for a in range(len(kept)):
        for b in range(a + 1, len(kept)):
            for c in range(b + 1, len(kept)):
                yield kept[a], kept[b], kept[c]


def _ordered_pairs(items: Any, r: int) -> Iterator[Any]:
    kept = _listed(items)
    for a in range(len(kept)):
        for b in range(len(kept)):
            if a != b:
                yield kept[a], kept[b]


def _greatest(items: Any) -> Any:
    return max(_listed(items))


def _least(items: Any) -> Any:
    return min(_listed(items))


def _prod(items: Any) -> Any:
    total = 1
    for item in items:
        total = total * item
    return total


def _factorial(count: int) -> Any:
    return _prod(range(1, count + 1))


def _comb(count: int, chosen: int) -> int:
    ways = 1
    for index in range(chosen):
        ways = ways * (count - index) // (index + 1)
    return ways


def _isqrt(number: int) -> int:
    root = int(math.sqrt(number))
    return root - (root * root > number)


def _trace(array: Any) -> Any:
    return np.diag(array).sum()


def _copied(array: Any) -> Any:
    return array.copy()


def _by_list(array: Any, indices: Any) -> Any:
    return array[np.array(indices)]


def _by_truth(items: Any, index: bool) -> Any:
    return items[int(index)]


def _by_mask(array: Any, mask: Any) -> Any:
    return array.ravel()[mask.ravel()]


def _set_by_truth(array: Any, index: bool, value: Any) -> None:
    array[int(index)] = value


def _set_by_mask(array: Any, mask: Any, value: Any) -> None:
    for index in np.ndindex(array.shape):
        if mask[index]:
            array[index] = value


def _sliced(table: Any, part: slice) -> list[Any]:
    return [table[index] for index in range(*part.indices(len(table)))]


def heap_scratch(length: int) -> Any:
    """A generator's stack does not outlive a `yield`."""
    return np.zeros(length, np.int64)


# Numba knows none of these, so a call that finds no stand-in is an error.
PLAIN: dict[Any, Function] = {
    any: _any,
    all: _all,
    collections.deque: _listed,
    math.prod: _prod,
    math.factorial: _factorial,
    math.comb: _comb,
    math.isqrt: _isqrt,
}
BY_COUNT: dict[Any, dict[int, Function]] = {
    itertools.product: {2: _square, 3: _cube},
    itertools.combinations: {2: _pairs, 3: _triples},
    itertools.permutations: {2: _ordered_pairs},
}
OF_GENERATORS: dict[Any, Function] = {sum: _sum, list: _listed, max: _greatest, min: _least, operator.contains: _among}
OURS = (*PLAIN, *BY_COUNT, reversed, copy.copy, copy.deepcopy)


def _for_ours(function: Any, kinds: Sequence[Any], named: int) -> Function | None:
    if function in PLAIN:
        return PLAIN[function]
    if function is reversed:
        return _reversed_range if isinstance(kinds[0], types.RangeType) else _reversed
    if function in (copy.copy, copy.deepcopy):
        flat = not isinstance(getattr(kinds[0], "dtype", None), types.Container)
        return duplicate if isinstance(kinds[0], Record) else _copied if flat or function is copy.copy else None
    if function is itertools.product and any(isinstance(kind, types.IteratorType) for kind in kinds):
        return None  # it would be spent after one round
    if function is itertools.product and not named:
        return _product if len(kinds) == 2 else _product3 if len(kinds) == 3 else None
    return BY_COUNT[function].get(getattr(kinds[-1], "literal_value", 0))


def _for_index(items: Any, index: Any, stores: bool) -> Function | None:
    if isinstance(items, Table) and isinstance(index, types.SliceType):
        return _sliced
    if isinstance(index, types.Boolean) and isinstance(items, types.Array | types.List | types.BaseTuple):
        return _set_by_truth if stores else _by_truth
    if not isinstance(items, types.Array):
        return None
    if isinstance(index, types.Array) and index.dtype == types.boolean and index.ndim == items.ndim > 1:
        return _set_by_mask if stores else _by_mask
    return _by_list if isinstance(index, types.List) and not stores else None


def standin_for(function: Any, kinds: Sequence[Any], named: int = 0) -> Function | None:
    """What to compile instead, given the types of the arguments. The last `named` of them are keywords."""
    if function in OURS:
        if found := kinds and _for_ours(function, kinds, named):
            return found
        raise TypingError(f"{function.__name__} does not take these arguments in compiled code")
    if not kinds:
        return None
    first, is_optional = kinds[0], any(isinstance(kind, types.Optional) for kind in kinds)
    is_sized = isinstance(first, types.List | types.Set | Table)
    if function in (operator.getitem, operator.setitem):
        return _for_index(first, kinds[1], function is operator.setitem)
    if function is bool and (is_sized or is_optional):
        return _has_items if is_sized else _is_true
    if function is operator.not_ and (is_sized or is_optional):
        return _is_false
    if function in (operator.eq, operator.ne) and is_optional:
        return _equal if function is operator.eq else _unequal
    if (
        isinstance(first, types.Generator) or (function is sum and isinstance(first, Table | Dictionary))
    ) and not named:
        return OF_GENERATORS.get(function)
    return _trace if function is np.trace and len(kinds) == 1 else None


def _method(name: str, *owners: type) -> Callable[[Function], None]:
    def register(body: Function) -> None:
        for owner in owners:
            overload_method(owner, name, strict=False)(functools.wraps(body)(lambda *_kinds: body))

    return register


@_method("index", types.Array, Table)
def _index(items: Any, wanted: Any) -> int:
    for index, item in enumerate(items):
        if item == wanted:
            return index
    raise ValueError


@_method("count", types.Array, types.UniTuple, Table)
def _count(items: Any, wanted: Any) -> int:
    count = 0
    for item in items:
        count += item == wanted
    return count


@_method("diagonal", types.Array)
def _diagonal(array: Any) -> Any:
    return np.diag(array)


@_method("tolist", types.Array)
def _tolist(array: Any) -> Any:
    return [item + 0 for item in array]


@_method("popleft", types.List)
def _popleft(items: Any) -> Any:
    return items.pop(0)


@_method("appendleft", types.List)
def _appendleft(items: Any, item: Any) -> None:
    items.insert(0, item)
