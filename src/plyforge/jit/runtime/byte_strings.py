"""`bytes` and `bytearray`: a tuple and a list of the numbers from 0 to 255."""

from __future__ import annotations

from typing import Any

import numpy as np

from plyforge.jit.runtime.hashing import text_hash
from plyforge.jit.runtime.lists import List
from plyforge.jit.runtime.sequences import Sequence, Tuple, collect
from plyforge.jit.runtime.support import as_index, expanded, gap, implements, in_python, stands_in_for


def _byte(number: Any) -> Any:
    if not 0 <= as_index(number) < 256:
        raise ValueError("a byte must be from 0 to 255")
    return as_index(number)


@expanded
def _bytes_of(cls: Any, source: Any) -> Any:
    if isinstance(source, (int, np.integer)):
        if source < 0:
            raise ValueError("negative count")
        return collect(cls, (0 for _ in range(source)))
    if isinstance(source, np.ndarray):
        return collect(cls, source.tobytes())
    return collect(cls, (_byte(number) for number in source))


@implements(bytes)
@expanded
def _bytes(source: Any = ()) -> Any:
    return _bytes_of(bytes, source)


@implements(bytearray)
@expanded
def _bytearray(source: Any = ()) -> Any:
    return _bytes_of(bytearray, source)


def _same_bytes(self: Any, other: Any) -> Any:
    return list(self) == list(other) if isinstance(other, (bytes, bytearray)) else NotImplemented


def _holds(self: Any, wanted: Any) -> Any:
    if isinstance(wanted, (bytes, bytearray)):
        return any(self[start : start + len(wanted)] == wanted for start in range(len(self) + 1))
    return Sequence.__contains__(self, wanted)


def _count(self: Any, wanted: Any) -> Any:
    if isinstance(wanted, (bytes, bytearray)):
        gap("count takes only a number in compiled code, not {}", wanted)
    return Sequence.count(self, wanted)


def _find(self: Any, wanted: Any, start: int = 0) -> Any:
    if isinstance(wanted, (bytes, bytearray)):
        return in_python(bytes.find, self, wanted, start)
    return self.index(wanted, start) if wanted in self[start:] else -1


@stands_in_for(bytes)
class Bytes(Tuple):
    __eq__ = _same_bytes
    __contains__ = _holds
    count = _count
    find = _find

    def __hash__(self: Any) -> int:
        return text_hash(chr(byte) for byte in self)


@stands_in_for(bytearray)
class ByteArray(List):
    __eq__ = _same_bytes
    __contains__ = _holds
    count = _count
    find = _find

    def append(self: Any, item: Any) -> None:
        List.append(self, _byte(item))

    def insert(self: Any, index: int, item: Any) -> None:
        List.insert(self, index, _byte(item))

    def __setitem__(self: Any, index: Any, value: Any) -> None:
        List.__setitem__(self, index, bytes(value) if isinstance(index, slice) else _byte(value))
