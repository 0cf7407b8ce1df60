"""What a field or an argument of compiled code can be, and the annotations that say so."""

from __future__ import annotations

import collections.abc
import typing
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

i8: TypeAlias = Annotated[int, "int8"]
i16: TypeAlias = Annotated[int, "int16"]
i32: TypeAlias = Annotated[int, "int32"]
u64: TypeAlias = Annotated[int, "uint64"]
f32: TypeAlias = Annotated[float, "float32"]

# In Python these are NumPy arrays. In compiled code they are bare pointers: no length, no checks, no
# negative indices, and `array[start:]` is the only slice. Their items are typed Any, since compiled
# code reads them as int and float.
Int8s: TypeAlias = Annotated[NDArray[Any], "int8"]
Int16s: TypeAlias = Annotated[NDArray[Any], "int16"]
Int32s: TypeAlias = Annotated[NDArray[Any], "int32"]
Ints: TypeAlias = Annotated[NDArray[Any], "int64"]
Words: TypeAlias = Annotated[NDArray[Any], "uint64"]
Float32s: TypeAlias = Annotated[NDArray[Any], "float32"]
Floats: TypeAlias = Annotated[NDArray[Any], "float64"]


class Renumbered(int):
    """A constant that has changed its number. A program takes the former one, unless it is loaded as `renumbered`."""

    former: int


@dataclass(frozen=True)
class Scalar:
    dtype: str
    limits: tuple[int, int] | None = None  # enforced by checked programs


@dataclass(frozen=True)
class Block:
    """An array that lies inside its record."""

    dtype: str
    shape: tuple[int, ...]
    limits: tuple[int, int] | None = None  # of each item, enforced by checked programs


@dataclass(frozen=True)
class Pointer:
    dtype: str


@dataclass(frozen=True)
class Reference:
    record: type


@dataclass(frozen=True)
class Records:
    """The address of the first of many records."""

    record: type


@dataclass(frozen=True)
class Function:
    arguments: tuple[Kind, ...]
    result: Kind | None


Kind: TypeAlias = Scalar | Block | Pointer | Reference | Records | Function
Entries: TypeAlias = collections.abc.Mapping[str, tuple[collections.abc.Callable[..., Any], Function]]


@dataclass(frozen=True)
class Layout:
    """Where a record's fields lie. A class that compiled code can use has one as `__layout__`."""

    fields: dict[str, tuple[int, Kind]]
    size: int


def layout_of(record: type) -> Layout:
    return typing.cast(Any, record).__layout__()


def kind_of(annotation: Any) -> Kind:
    origin = typing.get_origin(annotation)
    arguments = typing.get_args(annotation)
    if annotation in (int, float, bool):
        return Scalar(np.dtype(annotation).name)
    if origin is Annotated:
        return Scalar(arguments[1]) if arguments[0] in (int, float) else Pointer(arguments[1])
    if origin is collections.abc.Callable:
        return signature_of(arguments[0], arguments[1])
    if origin is not None and hasattr(arguments[0], "__layout__"):
        return Records(arguments[0])
    if hasattr(annotation, "__layout__"):
        return Reference(annotation)
    raise TypeError(f"compiled code cannot hold a {annotation}")


def signature_of(arguments: collections.abc.Iterable[Any], result: Any) -> Function:
    return Function(tuple(map(kind_of, arguments)), None if result in (None, type(None)) else kind_of(result))


def aligned_zeros(shape: int | tuple[int, ...], dtype: Any) -> NDArray[Any]:
    """Zeros that start on a cache line, and may be read up to one line past their end."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 128, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)
