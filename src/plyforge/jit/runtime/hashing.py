"""CPython's hashes of numbers, tuples and frozensets. They decide the order in which a set gives its items.

Strings hash differently in every run of Python, so no program can rely on their order, and any hash will do.
"""

from __future__ import annotations

import dataclasses
import enum
from numbers import Complex
from typing import Any

import numpy as np

from plyforge.jit.primitives import signed, unsigned
from plyforge.jit.runtime.support import (
    as_float,
    float_bits,
    has_method,
    hot,
    implements,
    is_fixed,
    is_object,
    plain,
    refuse,
    seldom,
    stop,
    unrolled,
)

MODULUS = (1 << 61) - 1
PRIME_1 = 11400714785074694791  # of xxHash
PRIME_2 = 14029467366897019727
PRIME_5 = 2870177450012600261
NONE_HASH = 0xFCA86420
INFINITY_HASH = 314159
NOT_A_NUMBER = "Python's containers tell NaNs apart by identity, which compiled floats lack. Keep NaN out of them"


@hot
def same(a: Any, b: Any) -> bool:
    """Whether a container takes two items for equal."""
    if isinstance(a, float) and isinstance(b, float) and a != a and b != b:
        stop(NOT_A_NUMBER)
    return (is_object(a) and a is b) or bool(a == b)


@implements(hash)
@hot
def _hash(given: Any) -> Any:
    value = plain(given)
    if isinstance(value, int):
        return signed(value) if 0 <= value < MODULUS else _signed_hash(abs(value) % MODULUS, value < 0)
    if isinstance(value, float):
        return _float_hash(as_float(value))
    if value is None:
        return NONE_HASH
    if has_method(value, "__hash__"):
        return signed(value.__hash__())
    if type(value).__hash__ is not object.__hash__:
        refuse("{} cannot be in a set or the key of a dictionary", value)
    return 0  # it goes by identity, so any order is Python's


@seldom
def _signed_hash(size: Any, is_negative: bool) -> int:
    if not is_negative:
        return signed(size)
    return -2 if size == 1 else -signed(size)


def _float_hash(number: float) -> int:
    """The number's exact fraction, modulo MODULUS. There, doubling 61 times changes nothing."""
    bits = float_bits(number)
    exponent = bits >> 52 & 0x7FF
    mantissa = bits & (1 << 52) - 1
    if exponent == 0x7FF:
        if mantissa:
            stop(NOT_A_NUMBER)
        return INFINITY_HASH if number > 0 else -INFINITY_HASH
    if exponent:
        mantissa |= 1 << 52
    return _signed_hash((mantissa << (max(exponent, 1) - 1075) % 61) % MODULUS, number < 0)


def _mixed_in(mixed: int, lane: int) -> int:
    mixed = unsigned(mixed + unsigned(lane) * PRIME_2)
    return unsigned(unsigned(mixed << 31 | mixed >> 33) * PRIME_1)


def _finished(mixed: int, length: int) -> int:
    result = signed(mixed + (length ^ PRIME_5 ^ 3527539))
    return 1546275796 if result == -1 else result


@hot
def tuple_hash(items: Any) -> int:
    mixed = unsigned(PRIME_5)
    for item in unrolled(items) if is_fixed(items) else items:
        mixed = _mixed_in(mixed, hash(item))
    return _finished(mixed, len(items))


def unordered_hash(hashes: Any, count: int) -> int:
    mixed = unsigned((count + 1) * 1927868237)
    for each in hashes:
        mixed ^= unsigned(unsigned(each ^ 89869747 ^ each << 16) * 3644798167)
    mixed ^= mixed >> 11 ^ mixed >> 25
    result = signed(mixed * 69069 + 907133923)
    return 590923713 if result == -1 else result


def text_hash(text: Any) -> int:
    mixed = unsigned(PRIME_5)
    for letter in text:
        mixed = _mixed_in(mixed, ord(letter))
    return signed(mixed >> 1)


def range_key(span: Any) -> Any:
    """What Python compares and hashes of a range."""
    return len(span), span.start if span else None, span.step if len(span) > 1 else None


def constant_hash(value: Any) -> int:
    """What compiled code will give for `hash(value)`. The interpreter runs this."""
    if isinstance(value, Complex | np.number | np.bool_):
        return hash(value)
    if isinstance(value, str | enum.Enum):
        return text_hash(value if isinstance(value, str) else value.name)
    if isinstance(value, range):
        return constant_hash(range_key(value))
    if isinstance(value, bytes):
        return text_hash(map(chr, value))
    if isinstance(value, frozenset):
        return unordered_hash(map(constant_hash, value), len(value))
    if isinstance(value, tuple):
        mixed = PRIME_5
        for item in value:
            mixed = _mixed_in(mixed, constant_hash(item))
        return _finished(mixed, len(value))
    if value is None or type(value).__hash__ is object.__hash__:
        return NONE_HASH if value is None else 0
    if dataclasses.is_dataclass(value) and "__create_fn__" in type(value).__hash__.__code__.co_qualname:
        return constant_hash(tuple(getattr(value, each.name) for each in dataclasses.fields(value) if each.compare))
    if any(constant_hash(each) != hash(each) for each in getattr(value, "__dict__", {"": ""}).values()):
        raise TypeError(f"a constant set or dictionary cannot have keys of the class {type(value).__name__}")
    return hash(value)
