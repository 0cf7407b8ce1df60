"""Compiled code's side of a foreign call: it writes the arguments as words, and reads the answer.

`jit.foreign_calls` is Python's side. The arguments say what they are; the answer is known to be like a sample.
"""

from __future__ import annotations

import collections
from numbers import Real
from typing import Any

import numpy as np

from plyforge.jit.foreign_calls import (
    ARRAY,
    BOOLEAN,
    BYTES,
    DTYPES,
    FLOAT,
    INTEGER,
    LIST,
    NONE,
    NUMPY_NUMBER,
    STRING,
    TUPLE,
)
from plyforge.jit.primitives import signed, unsigned
from plyforge.jit.runtime.array_views import filled_from, mapped, numbers_of
from plyforge.jit.runtime.support import (
    allocate,
    ask_python,
    cast,
    dtype_of,
    float_bits,
    float_of_bits,
    gap,
    is_fixed,
    is_plain,
    new,
    plain,
    unrolled,
)


def _word_of(number: Any) -> int:
    return signed(float_bits(plain(number)) if isinstance(plain(number), float) else plain(number))


def _dtype_number(dtype: Any) -> int:
    number = 0
    for each in unrolled(DTYPES):
        if each == dtype:
            return number
        number += 1
    return number


def _write(words: Any, value: Any) -> None:
    if value is None:
        words.append(NONE)
    elif isinstance(value, np.generic):
        words += (NUMPY_NUMBER, _dtype_number(dtype_of(value)), _word_of(value))
    elif isinstance(value, (bool, float)):
        words += (BOOLEAN if isinstance(value, bool) else FLOAT, _word_of(value))
    elif isinstance(value, int):
        words += (INTEGER, signed(value), signed(plain(value) >> 64))
    elif isinstance(value, str):
        words += (STRING, len(value))
        words += (ord(letter) for letter in value)
    elif isinstance(value, (bytes, bytearray)):
        words += (BYTES, len(value), *value)
    elif isinstance(value, np.ndarray):
        words += (ARRAY, _dtype_number(value.dtype), int(is_plain(value)), value.ndim, *value.shape)
        words += (_word_of(number) for number in numbers_of(value))
    elif isinstance(value, (tuple, list, range, collections.deque)):
        words += (TUPLE if isinstance(value, tuple) else LIST, len(value))
        for item in unrolled(value) if is_fixed(value) else value:
            _write(words, item)
    else:
        gap("{} cannot be given to this function in compiled code", value)


def _next_word(reader: Any) -> Any:
    word = reader._items[0]
    reader._items = reader._items[1:]
    return signed(word)


def _length(_sample: int, reader: Any) -> Any:
    return _next_word(reader)


def _read(sample: Any, reader: Any) -> Any:
    if sample is None:
        return None
    if sample is Real:
        return _read(0, reader) if _next_word(reader) else _read(0.0, reader)
    if is_fixed(sample):
        return mapped(_read, sample, reader)
    if isinstance(sample, np.ndarray):
        shape = mapped(_length, sample.shape, reader)
        numbers = (_read(cast(0, sample.dtype), reader) for _ in np.ndindex(shape))
        return filled_from(numbers, shape, sample.dtype, is_plain(sample))
    word = _next_word(reader)
    if isinstance(sample, (str, bytes)):
        items = allocate(word)
        for index in range(word):
            items[index] = _next_word(reader)
        return new(type(sample), _items=items, _length=word)
    if isinstance(sample, list):
        return [_read(sample[0], reader) for _ in range(word)]
    if type(sample) is int:
        return _next_word(reader) << 64 | unsigned(word)
    number = float_of_bits(word) if isinstance(plain(sample), float) else word
    if isinstance(sample, np.generic):
        return cast(unsigned(word) if isinstance(sample, np.uint64) else number, dtype_of(sample))
    return number != 0 if isinstance(sample, bool) else number


def exchange(index: int, arguments: Any, sample: Any) -> Any:
    words: Any = []
    _write(words, arguments)
    return _read(sample, new(tuple, _items=ask_python(index, words._items), _length=0))
