"""Sums, extremes and counts of arrays, whole or along an axis."""

from __future__ import annotations

import itertools
import operator
from typing import Any

import numpy as np

from plyforge.jit.runtime.array_views import as_array, axis_last, filled_from, in_a_row, indices, numbers_of
from plyforge.jit.runtime.support import (
    cast,
    dtype_of,
    expanded,
    implements,
    in_python,
    is_plain,
    number_at,
    placeholder,
    plain,
    strides_of,
)

UNROLLED_SUMS = 8  # NumPy adds floats in so many interleaved sums, and rounding shows it
LONGEST_BLOCK = 128


@expanded
def _reduced(reduce: Any, source: Any, axis: Any) -> Any:
    array = as_array(source)
    if axis is None or array.ndim == 1:
        return plain(reduce(array)) if is_plain(array) else reduce(array)
    return _along(reduce, axis_last(array, axis))


def _along(reduce: Any, rows: Any) -> Any:
    results = [reduce(rows[index]) for index in indices(rows.shape[:-1])]
    return filled_from(results, rows.shape[:-1], dtype_of(placeholder(results._items)), is_plain(rows))


def _widened(number: int, array: Any) -> Any:
    """The number, in the dtype in which NumPy adds up the array."""
    sample = cast(number, array.dtype)
    if isinstance(sample, np.floating):
        return sample
    return cast(number, np.uint64) if isinstance(sample, np.unsignedinteger) else cast(number, np.int64)


def _sum_of(array: Any) -> Any:
    total = _widened(0, array)
    if isinstance(total, np.floating):
        return _float_sum(in_a_row(array))
    for number in numbers_of(array):
        total = total + number
    return total


def _float_sum(row: Any) -> Any:
    count = len(row)
    if count > LONGEST_BLOCK:
        half = count // 2 // UNROLLED_SUMS * UNROLLED_SUMS
        return _float_sum(row[:half]) + _float_sum(row[half:])
    total = cast(0, row.dtype)
    whole = count // UNROLLED_SUMS * UNROLLED_SUMS
    if whole:
        a, b, c, d, e, f, g, h = [_running_sum(row[first:whole:UNROLLED_SUMS], total) for first in range(UNROLLED_SUMS)]
        total = ((a + b) + (c + d)) + ((e + f) + (g + h))
    return _running_sum(row[whole:], total)


def _running_sum(row: Any, total: Any) -> Any:
    for number in numbers_of(row):
        total = total + number
    return total


def _product_of(array: Any) -> Any:
    total = _widened(1, array)
    for number in numbers_of(array):
        total = total * number
    return total


def _mean_of(array: Any) -> Any:
    return _sum_of(array) / array.size


def _count_of(array: Any) -> Any:
    count = 0
    for number in numbers_of(array):
        count += bool(number)
    return count


def _any_of(array: Any) -> Any:
    return cast(any(numbers_of(array)), bool)


def _all_of(array: Any) -> Any:
    return cast(all(numbers_of(array)), bool)


def _max_of(array: Any) -> Any:
    return max(numbers_of(array))


def _min_of(array: Any) -> Any:
    return min(numbers_of(array))


def _best_index(array: Any, beats: Any) -> Any:
    row = in_a_row(array)
    if len(row) == 0:
        raise ValueError("an empty array has no greatest or least item")
    best = 0
    for index in range(1, len(row)):
        if beats(row[index], row[best]):
            best = index
    return cast(best, np.int64)


def _argmax_of(array: Any) -> Any:
    return _best_index(array, operator.gt)


def _argmin_of(array: Any) -> Any:
    return _best_index(array, operator.lt)


def _reduction(reduce: Any, *originals: Any) -> Any:
    def reduction(a: Any, axis: Any = None) -> Any:
        return _reduced(reduce, a, axis)

    return implements(*originals)(reduction)


array_sum = _reduction(_sum_of, np.sum)
array_prod = _reduction(_product_of, np.prod)
array_mean = _reduction(_mean_of, np.mean)
array_any = _reduction(_any_of, np.any)
array_all = _reduction(_all_of, np.all)
array_max = _reduction(_max_of, np.max, np.amax)
array_min = _reduction(_min_of, np.min, np.amin)
array_argmax = _reduction(_argmax_of, np.argmax)
array_argmin = _reduction(_argmin_of, np.argmin)
_reduction(_count_of, np.count_nonzero)


@implements(np.cumsum)
def array_cumsum(a: Any) -> Any:
    array = as_array(a)
    totals = itertools.accumulate(numbers_of(array), initial=_widened(0, array))
    return filled_from(itertools.islice(totals, 1, None), (array.size,), dtype_of(_widened(0, array)), is_plain(array))


@implements(np.trace)
def array_trace(a: Any, offset: int = 0) -> Any:
    return array_sum(np.diagonal(a, offset))


@implements(np.dot, np.matmul)
def array_dot(a: Any, b: Any) -> Any:
    left = as_array(a)
    right = as_array(b)
    if left.ndim > 2 or right.ndim > 2:
        return in_python(np.dot, left, right)
    if left.shape[-1] != right.shape[0]:
        raise ValueError("the arrays' shapes do not fit together")
    dtype = dtype_of(left, right)
    shape = (*left.shape[:-1], *right.shape[1:])
    if len(shape) == 0:
        return _inner(left, right, dtype)
    rows = (left,) if left.ndim == 1 else left
    columns = (right,) if right.ndim == 1 else right.T
    products = (_inner(row, column, dtype) for row in rows for column in columns)
    return filled_from(products, shape, dtype, is_plain(left) or is_plain(right))


def _inner(a: Any, b: Any, dtype: Any) -> Any:
    total = cast(0, dtype)
    for index in range(len(a)):
        total = total + number_at(a, index * strides_of(a)[0]) * number_at(b, index * strides_of(b)[0])
    return total
