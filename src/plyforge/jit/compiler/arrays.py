"""The core of NumPy's arrays: their items, views and memory. `runtime.arrays` builds the rest on these."""

from __future__ import annotations

import dataclasses

import numpy as np

from plyforge.jit.compiler import arena, numbers, records
from plyforge.jit.compiler.constants import NUMERIC_DTYPES
from plyforge.jit.compiler.translator import RULES, Translator, known_or_refuse, teaches
from plyforge.jit.compiler.types import (
    BITS,
    FALSE,
    INT,
    NONE,
    Array,
    Number,
    Object,
    Static,
    Tuple,
    Union,
    Value,
    integer,
    static,
    storage_of,
)
from plyforge.jit.compiler.unit import Gap, Reason, Refusal
from plyforge.jit.runtime import sequences, support

OUT_OF_BOUNDS = Reason(IndexError, "index out of bounds")


def shape_of(tr: Translator, array: Value) -> list[Value]:
    if array.is_known:
        return [integer(length) for length in array.known.shape]
    return [tr.compute(INT, f"extractvalue {array}, {1 + axis}") for axis in range(array.type.ndim)]


def strides_of(tr: Translator, array: Value) -> list[Value]:
    ndim = array.type.ndim
    strides = [tr.compute(INT, f"extractvalue {array}, {1 + ndim + axis}") for axis in range(ndim)]
    return [*strides[:-1], integer(1)] if array.type.is_dense else strides


def attribute(tr: Translator, array: Value, name: str) -> Value | None:
    if name == "shape":
        return tr.pack(shape_of(tr, array))
    if name == "ndim":
        return integer(array.type.ndim)
    return static(np.dtype(array.type.dtype)) if name == "dtype" else None


def _position(tr: Translator, index: Value, length: Value) -> Value:
    """An index counted from the front."""
    is_unsigned = index.type == BITS
    index = numbers.as_index(tr, index)
    from_back = tr.compute(INT, f"add {index}, {length.ir}")
    if not tr.checks:
        return index if is_unsigned else tr.select(tr.emit(f"icmp slt {index}, 0"), from_back, index)

    def counted_from_back() -> Value:
        tr.fail_if(tr.emit(f"icmp uge {from_back}, {length.ir}"), OUT_OF_BOUNDS)
        return from_back

    beyond = tr.compute(Number("bool"), f"icmp uge {index}, {length.ir}")
    return tr.branch(beyond, counted_from_back, lambda: index, rarely=True)


def _is_whole(kind: object) -> bool:
    if isinstance(kind, Union):
        return all(_is_whole(member) or member == NONE for member in kind.members)
    return isinstance(kind, Number) or (isinstance(kind, Object) and hasattr(kind.cls, "__index__"))


def basic_keys(tr: Translator, array: Value, index: Value) -> list[Value] | None:
    """A whole number, a slice or None for each axis, or None if the index picks items in another way."""
    keys = tr.parts(index) if isinstance(index.type, Tuple) and issubclass(index.type.label, tuple) else [index]
    ellipsis = Static(...)
    if not all(_is_whole(key.type) or key.type.python is slice or key.type in (NONE, ellipsis) for key in keys):
        return None
    missing = array.type.ndim - sum(key.type not in (NONE, ellipsis) for key in keys)
    if missing < 0:
        raise Refusal(f"too many indices for an array with {array.type.ndim} dimension{'s' * (array.type.ndim > 1)}")
    gap = next((place for place, key in enumerate(keys) if key.type == ellipsis), len(keys))
    return [*keys[:gap], *[tr.constant(slice(None))] * missing, *keys[gap + 1 :]]


def _takes_all(key: Value) -> bool:
    return isinstance(key.type, Tuple) and key.type.items == (NONE, NONE, NONE)


def _select(tr: Translator, array: Value, keys: list[Value]) -> tuple[str, list[Value], list[Value]]:
    """The address, lengths and strides of what the keys pick."""
    axes = zip(shape_of(tr, array), strides_of(tr, array), strict=True)
    offset = integer(0)
    shape = []
    strides = []
    for key in keys:
        length, stride = (integer(1), integer(0)) if key.type == NONE else next(axes)
        if key.type == NONE or _takes_all(key):
            shape.append(length)
            strides.append(stride)
            continue
        if key.type.python is slice:
            bounds = tr.parts(tr.apply(sequences.slice_bounds, key, length))
            first, step, count = (numbers.as_index(tr, each) for each in bounds)
            shape.append(count)
            strides.append(tr.compute(INT, f"mul {stride}, {step.ir}"))
        else:
            first = _position(tr, key, length)
        offset = tr.compute(INT, f"add nsw {offset}, {tr.emit(f'mul nsw {first}, {stride.ir}')}")
    return _moved(tr, array, offset), shape, strides


def _moved(tr: Translator, array: Value, offset: Value) -> str:
    return tr.emit(f"getelementptr {storage_of(array.type.stored_as)}, ptr {records.address_of(tr, array)}, {offset}")


def _load(tr: Translator, array: Value, address: str, plain: bool) -> Value:
    number = records.load_number(tr, address, array.type.stored_as)
    return number if plain else Value(Number(number.type.kind, array.type.dtype), number.ir)


def _store(tr: Translator, array: Value, address: str, value: Value) -> None:
    kind = array.type
    if kind.refusal:
        raise Refusal(kind.refusal)
    limits = kind.limits
    is_pythons = not getattr(value.type, "dtype", None)
    if not limits and np.dtype(kind.dtype).kind in "iu" and kind.dtype[-2:] != "64" and is_pythons:
        limits = int(np.iinfo(kind.dtype).min), int(np.iinfo(kind.dtype).max)
    records.store_number(tr, address, kind.stored_as, value, limits, "this field" if kind.is_field else "")


def get(tr: Translator, array: Value, keys: list[Value]) -> Value:
    address, shape, strides = _select(tr, array, keys)
    if shape:
        is_dense = array.type.is_dense and all(map(_takes_all, keys[len(keys) - len(shape) :]))
        kind = dataclasses.replace(array.type, ndim=len(shape), is_dense=is_dense)
        return records.make_array(tr, kind, address, shape, strides)
    return _load(tr, array, address, array.type.plain or not tr.scope.exact)


def put(tr: Translator, array: Value, keys: list[Value], value: Value) -> None:
    if all(_is_whole(key.type) for key in keys):
        _store(tr, array, _select(tr, array, keys)[0], value)
    else:
        tr.by_cases(value, lambda each: tr.apply(np.copyto, get(tr, array, keys), each))


def dtype_named(value: Value) -> str:
    named = known_or_refuse(value, "a dtype")
    try:
        dtype = np.dtype(named).name
    except TypeError:
        dtype = repr(named)
    if dtype not in NUMERIC_DTYPES:
        raise Gap(f"an array of {dtype} does not exist in compiled code")
    return dtype


@teaches(RULES, support.new_array)
def _new_array(tr: Translator, shape: Value, dtype: Value, plain: Value) -> Value:
    if not isinstance(shape.type, Tuple) or not shape.type.items:
        raise Gap("the number of an array's dimensions must be a constant in compiled code")
    lengths = [numbers.as_index(tr, length, "a length") for length in tr.parts(shape)]
    count = integer(1)
    for length in lengths:
        tr.fail_if(tr.emit(f"icmp slt {length}, 0"), Reason(ValueError, "negative dimensions are not allowed"))
        product = tr.emit(f"mul {count}, {tr.external('llvm.umin.i64', 'i64', length, f'i64 {arena.MOST_BYTES + 1}')}")
        count = Value(INT, tr.external("llvm.umin.i64", "i64", f"i64 {product}", f"i64 {arena.MOST_BYTES + 1}"))
    name = dtype_named(dtype)
    kind = Array(name, len(lengths), name, plain=known_or_refuse(plain, "plain"))
    return records.dense_array(tr, kind, arena.allocate(tr, storage_of(name), count.ir), lengths)


@teaches(RULES, support.view_of)
def _view_of(
    tr: Translator, array: Value, offset: Value, shape: Value, strides: Value, is_dense: Value = FALSE
) -> Value:
    lengths, steps = ([numbers.as_index(tr, part) for part in tr.parts(each)] for each in (shape, strides))
    kind = dataclasses.replace(array.type, ndim=len(lengths), is_dense=is_dense.known)
    return records.make_array(tr, kind, _moved(tr, array, numbers.as_index(tr, offset)), lengths, steps)


@teaches(RULES, support.with_items)
def _with_items(tr: Translator, array: Value, plain: Value) -> Value:
    return Value(dataclasses.replace(array.type, plain=plain.known), array.ir)


@teaches(RULES, support.read_only)
def _read_only(tr: Translator, array: Value, text: Value) -> Value:
    return Value(dataclasses.replace(array.type, refusal=text.known), array.ir)


@teaches(RULES, support.number_at)
def _number_at(tr: Translator, array: Value, offset: Value) -> Value:
    return _load(tr, array, _moved(tr, array, offset), plain=False)


@teaches(RULES, support.store_at)
def _store_at(tr: Translator, array: Value, offset: Value, value: Value) -> None:
    _store(tr, array, _moved(tr, array, offset), value)


@teaches(RULES, support.cast)
def _cast(tr: Translator, number: Value, dtype: Value) -> Value:
    name = dtype_named(dtype)
    return tr.by_cases(number, lambda each: numbers.as_dtype(tr, numbers.as_number(tr, each, "this"), name))


@teaches(RULES, support.dtype_of)
def _dtype_of(tr: Translator, *samples: Value) -> Value:
    def dtype(kind: object) -> np.dtype:
        if isinstance(kind, Union):
            return np.result_type(*map(dtype, kind.members))
        if isinstance(kind, Array | Number) and kind.dtype:
            return np.dtype(kind.dtype)
        if not _is_whole(kind):
            raise Gap(f"an array holds numbers in compiled code, not {kind}")
        return np.dtype(kind.python if isinstance(kind, Number) else int)

    return static(np.result_type(*(dtype(sample.type) for sample in samples)))


def _scalar_rule(dtype: str) -> None:
    @teaches(RULES, np.dtype(dtype).type)
    def make(tr: Translator, number: Value) -> Value:
        if isinstance(number.type, Array):
            return tr.apply(np.ndarray.astype, number, static(np.dtype(dtype)))
        tr.by_cases(number, lambda each: numbers.check_fits(tr, each, dtype))
        return _cast(tr, number, static(np.dtype(dtype)))


for _dtype in NUMERIC_DTYPES:
    _scalar_rule(_dtype)

RULES[support.strides_of] = lambda tr, array: tr.pack(strides_of(tr, array))
RULES[support.is_dense] = lambda tr, value: tr.constant(isinstance(value.type, Array) and value.type.is_dense)
RULES[support.is_plain] = lambda tr, value: tr.constant(isinstance(value.type, Array) and value.type.plain)
