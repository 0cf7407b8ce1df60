"""Classes whose fields lie in flat memory, and whose methods run compiled.

    class Counter(Struct):
        total: int
        weights: Floats

        @entry
        def add(self, count: int) -> None: ...

Annotated fields are shared by Python and compiled code. An `entry` can be called from Python: it runs
without the GIL. Any other method is compiled if an entry calls it, and is otherwise plain Python.
"""

from __future__ import annotations

import functools
import struct
import typing
from collections.abc import Callable
from types import MethodType
from typing import Any, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from plyforge.jit import kinds
from plyforge.jit.kinds import Kind, Layout, Scalar, aligned_zeros, kind_of, layout_of
from plyforge.jit.program import Program, address_of, load_program

F = TypeVar("F", bound=Callable[..., Any])
S = TypeVar("S")


class _Number:
    def __init__(self, offset: int, dtype: str) -> None:
        self.offset = offset
        self.packer = struct.Struct({"int64": "q", "uint64": "Q"}.get(dtype, np.dtype(dtype).char))

    def __get__(self, record: Struct | None, owner: type) -> Any:
        return self if record is None else self.packer.unpack_from(record.memory.data, self.offset)[0]

    def __set__(self, record: Struct, value: Any) -> None:
        # `pack_into` would clear the bytes first, and compiled code in another thread could read that zero.
        record.memory.data[self.offset : self.offset + self.packer.size] = self.packer.pack(value)


class _Link:
    """A field that holds an address. Python keeps, and reads back, the object at that address."""

    def __init__(self, name: str, offset: int, kind: Kind) -> None:
        self.name = name
        self.offset = offset
        self.kind = kind

    def __set__(self, record: Struct, value: Any) -> None:
        if isinstance(value, MethodType) and isinstance(value.__func__, _Entry):
            value = value.__func__.routine(type(value.__self__))
        struct.pack_into("Q", record.memory.data, self.offset, address_of(value, self.kind))
        vars(record)[self.name] = value


class Struct:
    """A record in flat memory. Its fields start at zero, and keyword arguments set them."""

    def __new__(cls, *_arguments: Any, **_keywords: Any) -> Self:
        return cls.over(aligned_zeros(layout_of(cls).size, np.uint8))

    def __init__(self, **fields: Any) -> None:
        for name, value in fields.items():
            setattr(self, name, value)

    @classmethod
    def over(cls, memory: NDArray[np.uint8]) -> Self:
        """A record that lies in the given bytes."""
        layout_of(cls)
        record = object.__new__(cls)
        vars(record).update(memory=memory, address=memory.ctypes.data)
        return record

    if typing.TYPE_CHECKING:
        memory: NDArray[np.uint8]
        address: int

    @classmethod
    @functools.cache
    def __layout__(cls) -> Layout:
        fields: dict[str, tuple[int, Kind]] = {}
        end = 0
        widest = 1
        for name, annotation in typing.get_type_hints(cls, include_extras=True).items():
            if typing.get_origin(annotation) is typing.ClassVar:
                continue
            kind = kind_of(annotation)
            width = np.dtype(kind.dtype).itemsize if isinstance(kind, Scalar) else 8
            offset = end + -end % width
            fields[name] = offset, kind
            end = offset + width
            widest = max(widest, width)
            field = _Number(offset, kind.dtype) if isinstance(kind, Scalar) else _Link(name, offset, kind)
            setattr(cls, name, field)
        return Layout(fields, end + -end % widest)


class Vector(Generic[S]):
    """Records side by side. `array` shows their number fields to NumPy, as `array["value"]`."""

    def __init__(self, record: type[S], length: int) -> None:
        layout = layout_of(record)
        numbers = {n: (k.dtype, at) for n, (at, k) in layout.fields.items() if isinstance(k, Scalar)}
        formats, offsets = zip(*numbers.values(), strict=True)
        dtype = {"names": list(numbers), "formats": formats, "offsets": offsets, "itemsize": layout.size}
        self.record: Any = record
        self.memory = aligned_zeros((length, layout.size), np.uint8)
        self.array = self.memory.reshape(-1).view(np.dtype(typing.cast(Any, dtype)))
        self.address = self.memory.ctypes.data

    def __getitem__(self, index: int) -> S:
        return typing.cast(S, self.record.over(self.memory[index]))

    def __len__(self) -> int:
        return len(self.memory)


class _Entry:
    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function)
        self.py_func = function

    def signature(self, owner: type | None) -> kinds.Function:
        hints = typing.get_type_hints(self.py_func, include_extras=True)
        result = hints.pop("return")
        return kinds.signature_of([owner, *hints.values()] if owner else hints.values(), result)

    def routine(self, owner: type | None) -> Callable[..., Any]:
        return _program(owner or self)[self.py_func.__name__]

    def __get__(self, record: Struct | None, owner: type) -> Any:
        return self if record is None else MethodType(self, record)

    def __call__(self, *arguments: Any) -> Any:
        is_method = self.py_func.__code__.co_varnames[:1] == ("self",)
        return self.routine(type(arguments[0]) if is_method else None)(*arguments)


@functools.cache
def _program(source: Any) -> Program:
    """All the entries of a class make one program; a free entry makes its own."""
    owner = source if isinstance(source, type) else None
    members = [getattr(owner, name) for name in dir(owner)] if owner else [source]
    entries = [member for member in members if isinstance(member, _Entry)]
    return load_program(source.__name__, {e.py_func.__name__: (e.py_func, e.signature(owner)) for e in entries})


def entry(function: F) -> F:
    """Compile a fully annotated function or method on its first call. It takes positional arguments."""
    return typing.cast(F, _Entry(function))


def program_of(source: Any) -> Program:
    """Compile a class's entries, or a free entry, now rather than on the first call."""
    return _program(source)


def inline(function: F) -> F:
    """Have the function's body copied into each compiled caller."""
    vars(function)["always_inline"] = True
    return function
