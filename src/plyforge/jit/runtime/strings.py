"""Strings: buffers of code points. A method that is missing here is left to Python itself, which is slower."""

from __future__ import annotations

import enum
import operator
from collections.abc import Iterator
from typing import Any

from plyforge.jit.primitives import signed
from plyforge.jit.runtime.hashing import text_hash
from plyforge.jit.runtime.sequences import Buffered, position
from plyforge.jit.runtime.support import (
    Items,
    allocate,
    as_index,
    expanded,
    has_method,
    implements,
    in_python,
    is_known,
    new,
    plain,
    refuse,
    stands_in_for,
)

SPACES = " \t\n\r\v\f"


def _part(text: Any, start: int, length: int) -> Any:
    return new(str, _items=text._items[start:], _length=length)


def _is_at(text: Any, start: int, part: Any) -> bool:
    return 0 <= start <= len(text) - len(part) and _part(text, start, len(part)) == part


@implements(ord)
def _ord(letter: Any) -> Any:
    if len(letter) != 1:
        raise TypeError("ord() takes one character")
    return letter._items[0]


@implements(chr)
def _chr(code: Any) -> Any:
    if not 0 <= code < 0x110000:
        raise ValueError("chr() takes a code point")
    items = allocate(1)
    items[0] = as_index(code)
    return new(str, _items=items, _length=1)


def _digits(number: Any, base: int, prefix: str) -> str:
    items = allocate(128)
    start = 128
    left = abs(number)
    while left or start == 128:
        start -= 1
        digit = signed(left % base)
        items[start] = digit + (ord("0") if digit < 10 else ord("a") - 10)
        left //= base
    return ("-" if number < 0 else "") + prefix + new(str, _items=items[start:], _length=128 - start)


@implements(str)
@expanded
def _str(given: Any = "") -> Any:
    if isinstance(given, bool) or given is None:
        return "None" if given is None else "True" if given else "False"
    if has_method(given, "__str__"):
        return given.__str__()
    if isinstance(given, enum.Enum) and not isinstance(given, enum.ReprEnum):
        return type(given).__name__ + "." + given.name
    value = plain(given)
    if isinstance(value, str):
        return value
    if isinstance(value, int) and not isinstance(value, bool):
        return _digits(value, 10, "")
    return in_python(str, given)


@implements(bin)
def _bin(number: Any) -> str:
    return _digits(+plain(number), 2, "0b")


@implements(hex)
def _hex(number: Any) -> str:
    return _digits(+plain(number), 16, "0x")


@stands_in_for(str)
class String(Buffered):
    @staticmethod
    def contents(text: str) -> dict[str, Any]:
        return {"_items": Items(map(ord, text)), "_length": len(text)}

    def __hash__(self: Any) -> int:
        return text_hash(self)

    def __iter__(self: Any) -> Iterator[Any]:
        for index in range(self._length):
            yield _part(self, index, 1)

    def __getitem__(self: Any, index: Any) -> Any:
        if isinstance(index, slice):
            return Buffered.__getitem__(self, index)
        return _part(self, position(index, self._length), 1)

    def __contains__(self: Any, part: Any) -> bool:
        if not isinstance(plain(part), str):
            refuse("only a string can be `in` a string, not {}", part)
        return bool(self.find(plain(part)) >= 0)

    @expanded
    def __mod__(self: Any, values: Any) -> Any:
        return in_python(operator.mod, self, values)

    def find(self: Any, part: Any, start: int = 0) -> int:
        for index in range(start if start >= 0 else max(start + len(self), 0), len(self) - len(part) + 1):
            if _is_at(self, index, part):
                return index
        return -1

    def index(self: Any, part: Any, start: int = 0) -> Any:
        if (found := self.find(part, start)) < 0:
            raise ValueError("substring not found")
        return found

    @expanded
    def count(self: Any, part: Any) -> int:
        if is_known(part) and len(part) == 1:  # as in bin(bits).count("1")
            return sum(self._items[index] == ord(part) for index in range(self._length))
        return _count(self, part)

    def startswith(self: Any, prefix: Any) -> bool:
        return _is_at(self, 0, prefix) if isinstance(prefix, str) else any(_is_at(self, 0, each) for each in prefix)

    def endswith(self: Any, suffix: Any) -> bool:
        return any(
            _is_at(self, len(self) - len(each), each) for each in ((suffix,) if isinstance(suffix, str) else suffix)
        )

    def removeprefix(self: Any, prefix: Any) -> Any:
        return self[len(prefix) :] if self.startswith(prefix) else self

    def lstrip(self: Any, chars: Any = SPACES) -> Any:
        start = 0
        while start < len(self) and self[start] in chars:
            start += 1
        return _part(self, start, len(self) - start)

    def rstrip(self: Any, chars: Any = SPACES) -> Any:
        length = len(self)
        while length and self[length - 1] in chars:
            length -= 1
        return _part(self, 0, length)

    def strip(self: Any, chars: Any = SPACES) -> Any:
        return self.lstrip(chars).rstrip(chars)

    def join(self: Any, iterable: Any) -> Any:
        pieces = [plain(piece) for piece in iterable]
        length = sum(len(piece) for piece in pieces) + len(self) * max(len(pieces) - 1, 0)
        items = allocate(length)
        end = 0
        for number, piece in enumerate(pieces):
            if not isinstance(piece, str):
                refuse("join takes strings, not {}", piece)
            for part in (self if number else "", piece):
                for index in range(len(part)):
                    items[end + index] = part._items[index]
                end += len(part)
        return new(str, _items=items, _length=length)


def _count(text: Any, part: Any) -> int:
    count = 0
    start = text.find(part)
    while start >= 0:
        count += 1
        start = text.find(part, start + max(len(part), 1))
    return count
