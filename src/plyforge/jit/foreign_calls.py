"""Python's side of a foreign call: a pure function of a library that the runtime lacks, run by the interpreter."""

from __future__ import annotations

import ctypes
import itertools
import struct
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from plyforge.jit.primitives import PythonArray, signed

NONE, BOOLEAN, INTEGER, FLOAT, STRING, BYTES, TUPLE, LIST, ARRAY, NUMPY_NUMBER = range(10)
DTYPES = tuple(map(np.dtype, "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64".split()))
SYMBOL = "plyforge_ask_python"
Callback = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_int64, ctypes.POINTER(ctypes.c_int64))


@dataclass
class ForeignCall:
    function: Any
    name: str  # as the user would write it
    names: list[str | None]  # of each argument, or None for a positional one
    constants: dict[int, Any]  # the arguments that are not sent, by their index
    sample: Any  # an answer of the type that the compiled code expects
    changes_first: bool  # whether it works in place, so that its first argument is the answer

    def run(self, sent: Sequence[Any]) -> Any:
        unsent = iter(sent)
        values = [
            self.constants[index] if index in self.constants else next(unsent) for index in range(len(self.names))
        ]
        for value in sent[self.changes_first :]:
            if isinstance(value, np.ndarray):
                value.flags.writeable = False  # it is a copy, so a change would be lost
        pairs = list(zip(self.names, values, strict=True))
        answer = self.function(*(value for name, value in pairs if not name), **{n: value for n, value in pairs if n})
        if self.changes_first and (answer is not None or 0 in self.constants or not sent):
            raise TypeError("it changes an argument")
        return values[0] if self.changes_first else answer


def _numbers(words: Iterator[int], dtype: np.dtype, count: int) -> np.ndarray:
    raw = np.fromiter(words, np.int64, count)
    return (raw.view(np.float64) if dtype.kind == "f" else raw).astype(dtype)


def _read(words: Iterator[int]) -> Any:
    tag = next(words)
    if tag == NONE:
        return None
    first = next(words)
    if tag == BOOLEAN:
        return bool(first)
    if tag == INTEGER:
        return first % (1 << 64) + (next(words) << 64)
    if tag == FLOAT:
        return struct.unpack("d", struct.pack("q", first))[0]
    if tag == STRING:
        return "".join(chr(next(words)) for _ in range(first))
    if tag == BYTES:
        return bytes(itertools.islice(words, first))
    if tag == NUMPY_NUMBER:
        return _numbers(words, DTYPES[first], 1)[0]
    if tag == ARRAY:
        is_plain = next(words)
        shape = [next(words) for _ in range(next(words))]
        array = _numbers(words, DTYPES[first], int(np.prod(shape))).reshape(shape)
        return array.view(PythonArray) if is_plain else array
    items = [_read(words) for _ in range(first)]
    return tuple(items) if tag == TUPLE else items


def words_of(value: Any, sample: Any) -> list[int]:
    """Raises TypeError unless the value is like the sample, and of a kind that compiled code can read."""
    if sample is Real and type(value) in (int, float):
        return [type(value) is int, *words_of(value, value)]
    if type(value) is not type(sample) or getattr(value, "dtype", None) != getattr(sample, "dtype", None):
        raise TypeError(f"the answer is a {type(value).__name__} here, and a {type(sample).__name__} elsewhere")
    if value is None:
        return []
    if isinstance(value, str):
        return [len(value), *map(ord, value)]
    if isinstance(value, bytes):
        return [len(value), *value]
    if isinstance(value, tuple) and len(value) == len(sample):
        return [word for pair in zip(value, sample, strict=True) for word in words_of(*pair)]
    if isinstance(value, list) and sample:
        return [len(value), *(word for item in value for word in words_of(item, sample[0]))]
    if type(value) is int:
        if not -(1 << 63) <= value < 1 << 64:
            raise TypeError("the answer needs more than 64 bits")
        return [signed(value), value >> 64]
    array = np.asarray(value if isinstance(value, bool | float | np.generic | np.ndarray) else None)
    if array.dtype not in DTYPES or array.ndim != np.ndim(sample):
        raise TypeError(f"compiled code cannot take this {type(value).__name__} as the answer")
    raw = array.astype(np.float64).view(np.int64) if array.dtype.kind == "f" else array.astype(np.int64)
    return [*array.shape, *raw.ravel().tolist()]


class Answerer:
    """Makes the foreign calls of one program. An answer lasts until the thread's next call."""

    def __init__(self, calls: Sequence[ForeignCall]) -> None:
        self.calls = calls
        self.answers = threading.local()
        self.interruption: BaseException | None = None  # such as Ctrl-C, which cannot pass through compiled code
        self.callback = Callback(self._answer)

    def _answer(self, index: int, words: Any) -> int | None:
        call = self.calls[index]
        try:
            answer = call.run(_read(words[place] for place in itertools.count()))
            self.answers.words = np.array([*words_of(answer, call.sample), 0], np.int64)
        except Exception:
            return None  # running the method again as Python gives the message
        except BaseException as interruption:
            self.interruption = interruption
            return None
        return int(self.answers.words.ctypes.data)
