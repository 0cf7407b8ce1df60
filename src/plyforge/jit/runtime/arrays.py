"""The methods and operators of NumPy's arrays. The compiler itself has their items and slices."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from plyforge.jit.runtime import array_reductions, array_views
from plyforge.jit.runtime.array_views import (
    as_array,
    broadcast,
    dense_copy,
    filled_from,
    indices,
    mapped,
    numbers_of,
    offset_of,
    offsets_of,
)
from plyforge.jit.runtime.support import (
    StandIn,
    cast,
    dtype_of,
    expanded,
    gap,
    implements,
    is_fixed,
    is_plain,
    number_at,
    placeholder,
    plain,
    refuse,
    stands_in_for,
    store_at,
    unrolled,
    with_items,
)

NUMBERS = (int, float, np.generic)
OPERANDS = (*NUMBERS, np.ndarray, list, tuple, range)


def _operand(value: Any) -> Any:
    return value if isinstance(value, NUMBERS) else as_array(value)


def _element(operand: Any, index: Any) -> Any:
    return number_at(operand, offset_of(operand, index)) if isinstance(operand, np.ndarray) else operand


def _sample(operand: Any) -> Any:
    return cast(1, operand.dtype) if isinstance(operand, np.ndarray) else operand


def _common_shape(a: Any, b: Any) -> Any:
    if len(a) == 0 or len(b) == 0:
        return (*a, *b)
    return (*_common_shape(a[:-1], b[:-1]), b[-1] if a[-1] == 1 else a[-1])


def _shape_for(operands: Any) -> Any:
    if len(operands) == 0:
        return ()
    return _common_shape(operands[0].shape if isinstance(operands[0], np.ndarray) else (), _shape_for(operands[1:]))


@expanded
def _any_is_plain(operands: Any) -> Any:
    return len(operands) > 0 and (is_plain(operands[0]) or _any_is_plain(operands[1:]))


def _results(function: Any, operands: Any, shape: Any) -> Iterator[Any]:
    for index in indices(shape):
        yield function(*mapped(_element, operands, index))


def elementwise(function: Any, *given: Any) -> Any:
    """A new array of the function's results. It gets NumPy's numbers, and so follows NumPy's rules for dtypes."""
    operands = mapped(_operand, given)
    shape = _shape_for(operands)
    if len(shape) == 0:
        return function(cast(operands[0], dtype_of(operands[0])), *operands[1:])
    dtype = dtype_of(function(*mapped(_sample, operands)))
    if len(operands) == 2 and isinstance(operands[1], NUMBERS):  # the commonest case needs no broadcasting
        results = (function(number, operands[1]) for number in numbers_of(operands[0]))
        return filled_from(results, shape, dtype, is_plain(operands[0]))
    return filled_from(
        _results(function, mapped(broadcast, operands, shape), shape), shape, dtype, _any_is_plain(operands)
    )


@implements(np.copyto)
def _copyto(target: Any, source: Any) -> None:
    if isinstance(source, NUMBERS):
        for offset in offsets_of(target):
            store_at(target, offset, source)
        return
    # The two may overlap, so the source is read whole before anything is written.
    spread = broadcast(np.array(source), target.shape)
    for index in indices(target.shape):
        store_at(target, offset_of(target, index), _element(spread, index))


def _operator(function: Any) -> tuple[Any, Any, Any]:
    """The methods for `array + other`, `other + array` and `array += other`."""

    def forwards(self: Any, other: Any) -> Any:
        return elementwise(function, self, other) if isinstance(other, OPERANDS) else NotImplemented

    def backwards(self: Any, other: Any) -> Any:
        return elementwise(function, other, self) if isinstance(other, OPERANDS) else NotImplemented

    def in_place(self: Any, other: Any) -> Any:
        result = elementwise(function, self, other)
        if isinstance(_sample(result), np.floating) and not isinstance(_sample(self), np.floating):
            refuse("an array of whole numbers cannot take floats in place. Write `a = a + b`, or use //")
        np.copyto(self, result)
        return self

    return forwards, backwards, in_place


def _places(array: Any, key: Any) -> Any:
    """For an index of arrays or lists: the shape of what it picks, and the index tuple of each pick."""
    if is_fixed(key):
        columns = mapped(_operand, key)
        for column in unrolled(columns):
            if not isinstance(_sample(column), (int, np.integer)):
                gap("an index of several parts takes only whole numbers here, not {}", column)
        shape = _shape_for(columns)
        return shape, list(_results(_as_tuple, mapped(broadcast, columns, shape), shape))
    chooser = as_array(key)
    if not isinstance(_sample(chooser), np.bool_):
        return _places(array, (chooser,))
    if chooser.shape != array.shape[: chooser.ndim]:
        raise IndexError("the mask does not have the array's shape")
    chosen = [index for index in indices(chooser.shape) if chooser[index]]
    return (len(chosen),), chosen


def _as_tuple(*parts: Any) -> Any:
    return mapped(plain, parts)


def _picked(array: Any, places: Any) -> Iterator[Any]:
    for place in places:
        part = array[place]
        if isinstance(part, np.ndarray):
            yield from numbers_of(part)
        else:
            yield part


@stands_in_for(np.ndarray)
class Array(StandIn):
    __add__, __radd__, __iadd__ = _operator(operator.add)
    __sub__, __rsub__, __isub__ = _operator(operator.sub)
    __mul__, __rmul__, __imul__ = _operator(operator.mul)
    __truediv__, __rtruediv__, __itruediv__ = _operator(operator.truediv)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operator(operator.floordiv)
    __mod__, __rmod__, __imod__ = _operator(operator.mod)
    __pow__, __rpow__, __ipow__ = _operator(operator.pow)
    __and__, __rand__, __iand__ = _operator(operator.and_)
    __or__, __ror__, __ior__ = _operator(operator.or_)
    __xor__, __rxor__, __ixor__ = _operator(operator.xor)
    __lshift__, __rlshift__, __ilshift__ = _operator(operator.lshift)
    __rshift__, __rrshift__, __irshift__ = _operator(operator.rshift)
    __eq__ = _operator(operator.eq)[0]
    __ne__ = _operator(operator.ne)[0]
    __lt__ = _operator(operator.lt)[0]
    __le__ = _operator(operator.le)[0]
    __gt__ = _operator(operator.gt)[0]
    __ge__ = _operator(operator.ge)[0]

    sum = array_reductions.array_sum
    prod = array_reductions.array_prod
    mean = array_reductions.array_mean
    any = array_reductions.array_any
    all = array_reductions.array_all
    max = array_reductions.array_max
    min = array_reductions.array_min
    argmax = array_reductions.array_argmax
    argmin = array_reductions.array_argmin
    cumsum = array_reductions.array_cumsum
    trace = array_reductions.array_trace
    dot = __matmul__ = array_reductions.array_dot
    diagonal = array_views.diagonal
    ravel = array_views.ravelled
    copy = dense_copy
    T = property(array_views.transposed)

    def __neg__(self: Any) -> Any:
        return elementwise(operator.neg, self)

    def __invert__(self: Any) -> Any:
        return elementwise(operator.invert, self)

    def __abs__(self: Any) -> Any:
        return elementwise(abs, self)

    @expanded
    def __len__(self: Any) -> Any:
        return self.shape[0]

    def __bool__(self: Any) -> bool:
        if self.size != 1:
            raise ValueError("the truth of an array is ambiguous. Use a.any() or a.all()")
        return bool(number_at(self, 0))

    def __hash__(self: Any) -> Any:
        refuse("an array cannot be in a set or the key of a dictionary; make a tuple of it")

    def __iter__(self: Any) -> Iterator[Any]:
        for index in range(len(self)):
            yield self[index]

    def __contains__(self: Any, wanted: Any) -> bool:
        if not isinstance(wanted, NUMBERS):
            return isinstance(wanted, OPERANDS) and bool((self == wanted).any())
        for number in numbers_of(self):
            if number == wanted:
                return True
        return False

    def __getitem__(self: Any, key: Any) -> Any:
        if is_fixed(key) and len(key) == 2 and isinstance(key[0], slice):
            return self[key[0]].T[key[1]].T
        if is_fixed(key) and len(key) == 2 and isinstance(key[1], slice):
            return self[:, key[1]][key[0]]
        shape, places = _places(self, key)
        rest = self.shape[len(placeholder(places._items)) :]
        return filled_from(_picked(self, places), (*shape, *rest), self.dtype, is_plain(self))

    def __setitem__(self: Any, key: Any, value: Any) -> None:
        shape, places = _places(self, key)
        rest = self.shape[len(placeholder(places._items)) :]
        values = broadcast(value if isinstance(value, NUMBERS) else np.array(value), (*shape, *rest))
        for index, place in zip(indices(shape), places, strict=False):
            self[place] = values[index] if isinstance(values, np.ndarray) else values

    @property
    def size(self: Any) -> Any:
        size = 1
        for length in unrolled(self.shape):
            size *= length
        return size

    @property
    @expanded
    def itemsize(self: Any) -> Any:
        return self.dtype.itemsize

    @property
    def flat(self: Any) -> Any:
        return with_items(self.reshape(-1), False)

    def reshape(self: Any, *shape: Any) -> Any:
        return array_views.reshaped(self, shape[0] if len(shape) == 1 else shape)

    def transpose(self: Any, *axes: Any) -> Any:
        return array_views.transposed(self, None if len(axes) == 0 else axes[0] if len(axes) == 1 else axes)

    def flatten(self: Any) -> Any:
        return dense_copy(self).ravel()

    def fill(self: Any, value: Any) -> None:
        np.copyto(self, value)

    @expanded
    def astype(self: Any, dtype: Any) -> Any:
        return filled_from(numbers_of(self), self.shape, dtype, is_plain(self))

    def tolist(self: Any) -> Any:
        return [part.tolist() if self.ndim > 1 else plain(part) for part in self]

    def item(self: Any) -> Any:
        if self.size != 1:
            raise ValueError("only an array of one item can be made a number")
        return plain(number_at(self, 0))

    def nonzero(self: Any) -> Any:
        return np.nonzero(self)

    def clip(self: Any, min: Any = None, max: Any = None) -> Any:
        return np.clip(self, min, max)

    def sort(self: Any) -> None:
        for index in indices(self.shape[:-1]):
            row = self[(*index, ...)]
            row[:] = sorted(numbers_of(row))
