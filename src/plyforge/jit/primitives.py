"""Operations that compile to a few instructions. Those that games use also run as plain Python."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

T = TypeVar("T")
ALL_BITS = (1 << 64) - 1


def popcount(bits: int) -> int:
    """How many of the 64 bits are set."""
    return (int(bits) & ALL_BITS).bit_count()


def lowest_bit(bits: int) -> int:
    """The index of the lowest set bit, or 64 if there is none."""
    bits = int(bits) & ALL_BITS
    return (bits & -bits).bit_length() - 1 if bits else 64


def highest_bit(bits: int) -> int:
    """The index of the highest set bit, or -1 if there is none."""
    return (int(bits) & ALL_BITS).bit_length() - 1


def unsigned(bits: int) -> int:
    """The low 64 bits as a bitboard: `>>` then shifts in zeros, compiled or not."""
    return int(bits) & ALL_BITS


def signed(bits: int) -> int:
    """The low 64 bits as a signed integer."""
    return (int(bits) + (1 << 63) & ALL_BITS) - (1 << 63)


def swap_bytes(bits: int) -> int:
    """An 8x8 bitboard upside down."""
    return int.from_bytes(unsigned(bits).to_bytes(8, "little"), "big")


def reverse_bits(bits: int) -> int:
    """An 8x8 bitboard turned half a circle."""
    return int(f"{unsigned(bits):064b}"[::-1], 2)


def multiply_high(a: int, b: int) -> int:
    """The upper 64 bits of an unsigned product."""
    return unsigned(a) * unsigned(b) >> 64


class PythonArray(np.ndarray):
    """An array whose items come out as Python's numbers, which cannot overflow as NumPy's do."""

    def __getitem__(self, index: Any) -> Any:
        item = super().__getitem__(int(index) if isinstance(index, bool) else index)
        return item.item() if isinstance(item, np.generic) else item

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(int(index) if isinstance(index, bool) else index, value)

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array.item() if array.ndim == 0 else array.view(PythonArray)


def table(values: ArrayLike, dtype: Any = None) -> Any:
    """A constant array for a game to look things up in: `table(masks, "uint64")`."""
    return np.array(values, dtype, order="C").view(PythonArray)


def scratch(length: int) -> Any:
    """`length` zeros, on the stack of the calling function. The length must be a constant."""
    return np.zeros(length, np.int64).view(PythonArray)


def duplicate(record: T) -> T:
    """A copy of a game's state to try a move on. It lasts until the calling function returns."""
    copy: T = record.__copy__()  # type: ignore[attr-defined]
    return copy


def _compiled_only(*_arguments: Any) -> Any:
    raise TypeError("this operation exists only in compiled code")


def view(kind: Any, pointer: Any) -> Any:
    """The memory at `pointer` as a record class or an array kind: `view(Words, state)`."""
    return _compiled_only()


def bounded(pointer: NDArray[Any], length: int) -> NDArray[Any]:
    """A pointer as a NumPy array, whose indices a checked program tests."""
    return _compiled_only()


def copy_record(target: T, source: T) -> None:
    _compiled_only()


def prefetch(pointer: Any) -> None:
    """Start to bring a record or an array's first item into the processor's cache."""
    _compiled_only()


def exchange(pointer: NDArray[Any], value: int) -> int:
    """Store an int64 and return what was there, in one step. No load or store moves across it, so it can be a lock."""
    previous: int = _compiled_only()
    return previous


def equal_mask(bytes_: NDArray[Any], value: int) -> int:
    """A bitboard of which of the 64 int8 items from `bytes_` on equal `value`."""
    return sum(1 << index for index, item in enumerate(bytes_.ravel()[:64]) if item == value)


# Vector registers. Lanes add, subtract, multiply and divide with lanes or a number; LLVM splits them
# to suit the processor.


def lanes(pointer: NDArray[Any], count: int) -> Any:
    """Load `count` items, a constant."""
    return _compiled_only()


def store(pointer: NDArray[Any], values: Any) -> None:
    _compiled_only()


def clamp(values: Any, low: float, high: float) -> Any:
    return _compiled_only()


def maximum(a: Any, b: Any) -> Any:
    return _compiled_only()


def as_floats(values: Any) -> Any:
    """Lanes of integers as lanes of float32."""
    return _compiled_only()


def where_inside(values: Any, low: float, high: float, chosen: Any) -> Any:
    """`chosen` in the lanes where low < values < high, and zero elsewhere."""
    return _compiled_only()


def square_root(values: Any) -> Any:
    return _compiled_only()


def high_products(a: Any, b: Any) -> Any:
    """The upper halves of the products of int16 lanes."""
    return _compiled_only()


def pair_products(a: Any, b: Any) -> Any:
    """Products of int16 lanes, neighbours added, in half as many int32 lanes."""
    return _compiled_only()


def total(values: Any) -> Any:
    """The sum of the lanes, whose number must be a power of two."""
    return _compiled_only()
