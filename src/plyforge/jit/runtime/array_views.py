"""Other ways to look at the memory of an array, and the walk over its items on which all array operations rest."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from plyforge.jit.runtime.sequences import in_memory, position, taken
from plyforge.jit.runtime.support import (
    as_index,
    dtype_of,
    expanded,
    gap,
    implements,
    is_dense,
    is_fixed,
    is_plain,
    new_array,
    number_at,
    placeholder,
    store_at,
    strides_of,
    unrolled,
    view_of,
)

AXES = (0, 1, 2, 3, 4, 5, 6, 7)


def mapped(function: Any, items: Any, *more: Any) -> Any:
    """`map` from one fixed tuple to another."""
    if len(items) == 0:
        return ()
    return (function(items[0], *more), *mapped(function, items[1:], *more))


@implements(np.ndindex)
@expanded
def _ndindex(*shape: Any) -> Any:
    return indices(shape[0] if isinstance(shape[0], tuple) else shape)


def indices(shape: Any) -> Iterator[Any]:
    if len(shape) == 0:
        yield ()
    else:
        for front in indices(shape[:-1]):
            for last in range(shape[-1]):
                yield (*front, last)


def offset_of(array: Any, index: Any) -> int:
    offset = 0
    for place, stride in unrolled(index, strides_of(array)):
        offset += place * stride
    return offset


def offsets_of(array: Any) -> Iterator[int]:
    if is_dense(array):
        yield from range(array.size)
    else:
        for index in indices(array.shape):
            yield offset_of(array, index)


def numbers_of(array: Any) -> Iterator[Any]:
    """In reading order, as numbers of NumPy's."""
    for offset in offsets_of(array):
        yield number_at(array, offset)


@expanded
def as_shape(shape: Any) -> Any:
    if is_fixed(shape):
        return mapped(as_index, shape)
    if not isinstance(shape, (int, np.integer)):
        gap("a shape must be a number or a tuple whose length is a constant, not {}", shape)
    return (as_index(shape),)


@expanded
def filled_from(numbers: Any, shape: Any, dtype: Any, plain: bool) -> Any:
    """A new array of exactly as many numbers as it has room for."""
    made = new_array(shape, dtype, plain)
    offset = 0
    for number in numbers:
        store_at(made, offset, number)
        offset += 1
    return made


def dense_copy(array: Any) -> Any:
    return filled_from(numbers_of(array), array.shape, array.dtype, is_plain(array))


@implements(np.asarray, np.ascontiguousarray)
@expanded
def as_array(a: Any, dtype: Any = None) -> Any:
    return a if isinstance(a, np.ndarray) and dtype is None else np.array(a, dtype)


def _nested_shape(source: Any) -> Any:
    if isinstance(source, np.ndarray):
        return source.shape
    if isinstance(source, (int, float, np.generic)):
        return ()
    if not isinstance(source, (list, tuple, range)):
        gap("an array cannot be made of {} in compiled code", source)
    if len(source) == 0:
        return _empty_shape(source)
    inner = _nested_shape(source[0])
    if any(_nested_shape(item) != inner for item in source):
        raise ValueError("the rows of an array must be equally long")
    return (len(source), *inner)


def _empty_shape(source: Any) -> Any:
    """Python would give it one dimension, but here their number must follow from the type."""
    if isinstance(source, range) or is_fixed(source):
        return (0,)
    if isinstance(placeholder(source._items), (int, float, np.generic)):
        return (0,)
    raise ValueError("an array of no rows does not exist in compiled code")


def _nested_numbers(source: Any) -> Iterator[Any]:
    if isinstance(source, np.ndarray):
        yield from numbers_of(source)
    elif isinstance(source, (list, tuple, range)):
        for item in source:
            yield from _nested_numbers(item)
    else:
        yield source


@implements(np.array)
@expanded
def _array(source: Any, dtype: Any = None) -> Any:
    if isinstance(source, np.ndarray):
        return filled_from(numbers_of(source), source.shape, source.dtype if dtype is None else dtype, False)
    numbers = list(_nested_numbers(source))
    return filled_from(
        numbers, _nested_shape(source), dtype_of(placeholder(numbers._items)) if dtype is None else dtype, False
    )


def _without(axis: int, values: Any, dropped: int) -> Any:
    return values[axis + (axis >= dropped)]


def axis_last(array: Any, axis: int) -> Any:
    """The same array with one axis moved to the end."""
    axis = position(axis, array.ndim)
    shape = (*mapped(_without, AXES[: array.ndim - 1], array.shape, axis), array.shape[axis])
    strides = (*mapped(_without, AXES[: array.ndim - 1], strides_of(array), axis), strides_of(array)[axis])
    return view_of(array, 0, shape, strides)


def _stretched(axis: int, array: Any, shape: Any) -> int:
    own = axis - (len(shape) - array.ndim)
    if own < 0 or array.shape[own] == 1:
        return 0
    if array.shape[own] != shape[axis]:
        raise ValueError("the arrays' shapes do not fit together")
    return strides_of(array)[own]


def broadcast(value: Any, shape: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return value
    if value.ndim > len(shape):
        if value.shape[0] != 1:
            raise ValueError("the arrays' shapes do not fit together")
        return broadcast(value[0], shape)
    return view_of(value, 0, shape, mapped(_stretched, AXES[: len(shape)], value, shape))


@implements(np.transpose)
def transposed(a: Any, axes: Any = None) -> Any:
    array = as_array(a)
    if axes is None:
        return view_of(array, 0, array.shape[::-1], strides_of(array)[::-1])
    order = taken(in_memory(axes)._items, array.shape)
    if sorted(axis % array.ndim for axis in axes) != list(range(array.ndim)):
        raise ValueError("the axes do not match the array")
    return view_of(array, 0, mapped(_item_of, order, array.shape), mapped(_item_of, order, strides_of(array)))


def _item_of(index: int, items: Any) -> Any:
    return items[index]


def _negated_at(axis: int, strides: Any, chosen: int) -> Any:
    return -strides[axis] if axis == chosen else strides[axis]


@implements(np.flip)
def _flip(m: Any, axis: Any = None) -> Any:
    array = as_array(m)
    for each in range(array.ndim) if axis is None else axis if isinstance(axis, tuple) else (axis,):
        chosen = position(each, array.ndim)
        strides = strides_of(array)
        offset = (array.shape[chosen] - 1) * strides[chosen]
        array = view_of(array, offset, array.shape, mapped(_negated_at, AXES[: array.ndim], strides, chosen))
    return array


@implements(np.fliplr)
def _fliplr(m: Any) -> Any:
    return as_array(m)[:, ::-1]


@implements(np.flipud)
def _flipud(m: Any) -> Any:
    return as_array(m)[::-1]


@implements(np.rot90)
def _rot90(m: Any, k: int = 1) -> Any:
    array = as_array(m)
    for _ in range(k % 4):
        array = transposed(array[:, ::-1], (1, 0, *AXES[2 : array.ndim]))
    return array


@implements(np.diagonal)
def diagonal(a: Any, offset: int = 0) -> Any:
    array = as_array(a)
    rows, columns = array.shape
    down, right = strides_of(array)
    length = max(min(rows + min(offset, 0), columns - max(offset, 0)), 0)
    return view_of(array, offset * right if offset >= 0 else -offset * down, (length,), (down + right,))


@expanded
def _lies_densely(array: Any) -> Any:
    return is_dense(array) or _has_dense_strides(array)


def _has_dense_strides(array: Any) -> bool:
    expected = 1
    for length, stride in unrolled(array.shape[::-1], strides_of(array)[::-1]):
        if length != 1 and stride != expected:
            return False
        expected *= length
    return True


def _known_length(length: int, missing: int) -> int:
    return missing if length < 0 else length


def _dense_stride(axis: int, shape: Any, step: int) -> Any:
    for later in range(axis + 1, len(shape)):
        step *= shape[later]
    return step


@implements(np.reshape)
def reshaped(a: Any, shape: Any) -> Any:
    """A view if NumPy would make one of a dense array or of a single row, and otherwise a copy."""
    array = as_array(a)
    given = as_shape(shape)
    wanted = mapped(_known_length, given, array.size // max(abs(math.prod(given)), 1))
    if math.prod(wanted) != array.size:
        raise ValueError("the array cannot be given this shape")
    if array.ndim == 1:
        strides = mapped(_dense_stride, AXES[: len(wanted)], wanted, strides_of(array)[0])
        return view_of(array, 0, wanted, strides, is_dense(array))
    return reshaped(ravelled(array), wanted)


@implements(np.ravel)
def ravelled(a: Any) -> Any:
    array = as_array(a)
    if _lies_densely(array):
        return view_of(array, 0, (array.size,), (1,), True)
    return view_of(dense_copy(array), 0, (array.size,), (1,), True)


def in_a_row(array: Any) -> Any:
    """Its items along one axis, only to be read."""
    return array if array.ndim == 1 else ravelled(array if is_dense(array) else dense_copy(array))
