"""The functions of NumPy that games use most. Any other is left to NumPy itself, which is slower."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from plyforge.jit.runtime.array_views import (
    AXES,
    as_array,
    as_shape,
    axis_last,
    filled_from,
    indices,
    mapped,
    numbers_of,
)
from plyforge.jit.runtime.arrays import NUMBERS, elementwise
from plyforge.jit.runtime.support import (
    ABSENT,
    c_math,
    cast,
    dtype_of,
    expanded,
    gap,
    implements,
    in_python,
    is_dense,
    is_plain,
    new_array,
    plain,
    with_items,
)

# New arrays


@implements(np.full)
@expanded
def _full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    made = new_array(as_shape(shape), dtype_of(fill_value) if dtype is None else dtype, False)
    made[...] = fill_value
    return made


@implements(np.zeros, np.empty)
@expanded
def _zeros(shape: Any, dtype: Any = float) -> Any:
    return np.full(shape, 0, dtype)


@implements(np.ones)
@expanded
def _ones(shape: Any, dtype: Any = float) -> Any:
    return np.full(shape, 1, dtype)


@implements(np.full_like)
@expanded
def _full_like(a: Any, fill_value: Any, dtype: Any = None) -> Any:
    array = as_array(a)
    return with_items(np.full(array.shape, fill_value, array.dtype if dtype is None else dtype), is_plain(array))


@implements(np.zeros_like, np.empty_like)
@expanded
def _zeros_like(a: Any, dtype: Any = None) -> Any:
    return np.full_like(a, 0, dtype)


@implements(np.ones_like)
@expanded
def _ones_like(a: Any, dtype: Any = None) -> Any:
    return np.full_like(a, 1, dtype)


@implements(np.copy)
def _copy(a: Any) -> Any:
    return np.array(a)


@implements(np.arange)
@expanded
def _arange(start: Any, stop: Any = ABSENT, step: Any = 1, dtype: Any = None) -> Any:
    first, end = (0, start) if stop is ABSENT else (start, stop)
    if isinstance(plain(first) + plain(end) + plain(step), float):
        return np.array(in_python(np.arange, first, end, step), dtype)
    return np.array(range(first, end, step), dtype)


# Item by item


def _ufunc(original: Any, function: Any) -> None:
    def unary(x: Any) -> Any:
        return elementwise(function, x)

    def binary(x1: Any, x2: Any) -> Any:
        return elementwise(function, x1, x2)

    implements(original)(unary if original.nin == 1 else binary)


def _float_ufunc(original: Any, name: str) -> None:
    def of_number(x: Any) -> Any:
        return cast(c_math(name, x), dtype_of(x, cast(0, np.float32)))

    _ufunc(original, of_number)


def _maximum(a: Any, b: Any) -> Any:
    return cast(max(a, b), dtype_of(a + b))


def _minimum(a: Any, b: Any) -> Any:
    return cast(min(a, b), dtype_of(a + b))


def _sign(x: Any) -> Any:
    return cast(int(x > 0) - int(x < 0), dtype_of(x))


def _logical_and(a: Any, b: Any) -> Any:
    return cast(a, bool) & cast(b, bool)


def _logical_or(a: Any, b: Any) -> Any:
    return cast(a, bool) | cast(b, bool)


def _logical_not(x: Any) -> Any:
    return ~cast(x, bool)


def _square(x: Any) -> Any:
    return x * x


for _original, _function in {
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.divide: operator.truediv,
    np.floor_divide: operator.floordiv,
    np.mod: operator.mod,
    np.power: operator.pow,
    np.equal: operator.eq,
    np.not_equal: operator.ne,
    np.negative: operator.neg,
    np.bitwise_and: operator.and_,
    np.bitwise_or: operator.or_,
    np.bitwise_xor: operator.xor,
    np.abs: abs,
    np.maximum: _maximum,
    np.minimum: _minimum,
    np.sign: _sign,
    np.square: _square,
    np.logical_and: _logical_and,
    np.logical_or: _logical_or,
    np.logical_not: _logical_not,
}.items():
    _ufunc(_original, _function)

for _name in ("sqrt", "exp", "log", "log2", "tanh", "sin", "cos"):
    _float_ufunc(getattr(np, _name), _name)


@implements(np.clip)
def _clip(a: Any, a_min: Any, a_max: Any) -> Any:
    raised = a if a_min is None else np.maximum(a, a_min)
    return raised if a_max is None else np.minimum(raised, a_max)


def _either(test: Any, a: Any, b: Any) -> Any:
    return cast(a if test else b, dtype_of(a + b if not isinstance(a, (bool, np.bool_)) else a * b))


@implements(np.where)
def _where(condition: Any, x: Any = ABSENT, y: Any = ABSENT) -> Any:
    if x is ABSENT:
        return np.nonzero(condition)
    chosen = elementwise(_either, condition, x, y)
    return with_items(chosen, False) if isinstance(chosen, np.ndarray) else chosen


@implements(np.array_equal)
def _array_equal(a1: Any, a2: Any) -> bool:
    a = as_array(a1)
    b = as_array(a2)
    if a.ndim != b.ndim or a.shape != b.shape:
        return False
    return all(a[index] == b[index] for index in indices(a.shape))


def _is_among(number: Any, numbers: Any) -> Any:
    return cast(number in numbers, bool)


@implements(np.isin)
def _isin(element: Any, test_elements: Any) -> Any:
    among = as_array(test_elements)
    if isinstance(element, NUMBERS):
        return _is_among(element, among)
    array = as_array(element)
    return filled_from((_is_among(number, among) for number in numbers_of(array)), array.shape, bool, False)


# Searching and rearranging


@implements(np.ndenumerate)
def _ndenumerate(arr: Any) -> Iterator[Any]:
    array = with_items(as_array(arr), False)
    for index in indices(array.shape):
        yield index, array[index]


@implements(np.nditer)
def _nditer(op: Any) -> Iterator[Any]:
    if not is_dense(op):
        gap("nditer goes through a view in the order of memory, which compiled code does not")
    yield from numbers_of(op)


@implements(np.argwhere)
def _argwhere(a: Any) -> Any:
    array = as_array(a)
    found = [index for index in indices(array.shape) if array[index]]
    return filled_from((place for index in found for place in index), (len(found), array.ndim), int, False)


def _column(axis: int, table: Any) -> Any:
    return table[:, axis]


@implements(np.nonzero)
def _nonzero(a: Any) -> Any:
    array = as_array(a)
    return mapped(_column, AXES[: array.ndim], np.argwhere(array))


@implements(np.flatnonzero)
def _flatnonzero(a: Any) -> Any:
    return np.nonzero(np.ravel(a))[0]


def _digit(axis: int, index: Any, shape: Any) -> Any:
    return cast(index // math.prod(shape[later] for later in range(axis + 1, len(shape))) % shape[axis], np.int64)


@implements(np.unravel_index)
def _unravel_index(indices: Any, shape: Any) -> Any:
    if isinstance(indices, np.ndarray):
        return in_python(np.unravel_index, indices, shape)
    if not 0 <= indices < math.prod(shape):
        raise ValueError("the index is out of bounds")
    return mapped(_digit, AXES[: len(shape)], indices, shape)


@implements(np.sort)
def _sort(a: Any) -> Any:
    made = as_array(a).copy()
    made.sort()
    return made


@implements(np.unique)
def _unique(ar: Any) -> Any:
    array = as_array(ar)
    distinct = sorted(set(numbers_of(array)))
    return filled_from(distinct, (len(distinct),), array.dtype, is_plain(array))


@implements(np.bincount)
def _bincount(x: Any, *, minlength: int = 0) -> Any:
    array = as_array(x)
    if len(array) and array.min() < 0:
        raise ValueError("bincount takes no negative number")
    counts = np.zeros(max(int(array.max()) + 1 if len(array) else 0, minlength), int)
    for number in array:
        counts[number] += 1
    return counts


@implements(np.diag)
def _diag(v: Any, k: int = 0) -> Any:
    return np.diagonal(v, k) if as_array(v).ndim == 2 else in_python(np.diag, v, k)


@implements(np.roll)
def _roll(a: Any, shift: Any, axis: Any = None) -> Any:
    array = as_array(a)
    if isinstance(shift, tuple):
        for steps, each in zip(shift, axis, strict=True):
            array = np.roll(array, steps, each)
        return array
    if axis is None:
        return np.roll(array.ravel(), shift, 0).reshape(array.shape)
    made = array.copy()
    source = axis_last(array, axis)
    target = axis_last(made, axis)
    length = source.shape[-1]
    for index in range(length):
        target[..., (index + shift) % length] = source[..., index]
    return made


@implements(np.concatenate)
def _concatenate(arrays: Any) -> Any:
    parts = [np.array(part) for part in arrays]
    rest = parts[0].shape[1:]
    if any(part.shape[1:] != rest for part in parts):
        raise ValueError("the arrays' shapes do not fit together")
    numbers = (number for part in parts for number in numbers_of(part))
    return filled_from(numbers, (sum(len(part) for part in parts), *rest), dtype_of(parts[0]), False)
