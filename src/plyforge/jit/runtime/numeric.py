"""The built-in functions and methods of numbers, and the arithmetic that takes more than an instruction."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plyforge.jit.primitives import highest_bit, popcount, unsigned
from plyforge.jit.runtime.support import (
    StandIn,
    as_float,
    c_math,
    cast,
    checks,
    choose,
    dtype_of,
    expanded,
    hot,
    implements,
    in_python,
    is_exact,
    is_wide,
    plain,
    refuse,
    seldom,
    stands_in_for,
    truncated,
)

WORD = 1 << 64
EXACT_IN_FLOATS = 1 << 53
DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
CAPITAL_DIGITS = DIGITS.upper()


@implements(int)
@expanded
def _int(given: Any = 0, base: int = 10) -> Any:
    value = plain(given)
    if isinstance(value, str):
        return _parsed(value, base)
    if isinstance(value, float):
        return truncated(value)
    if isinstance(value, int):
        return +value
    if not hasattr(value, "__int__") or isinstance(value, np.ndarray):
        refuse("int() takes a number or a string, not {}", value)
    return value.__int__()


def _parsed(text: Any, base: int) -> Any:
    digits = text.strip()
    is_negative = digits.startswith("-")
    total = unsigned(0)
    for letter in digits.removeprefix("-" if is_negative else "+") or " ":
        digit = max(DIGITS.find(letter), CAPITAL_DIGITS.find(letter))
        if not 0 <= digit < base:
            raise ValueError("invalid literal for int()")
        total = unsigned(total * base + digit)
    return -total if is_negative else total


@implements(float)
@expanded
def _float(given: Any = 0.0) -> Any:
    return in_python(float, given) if isinstance(given, str) else as_float(given)


@implements(abs)
@expanded
def _abs(given: Any) -> Any:
    if isinstance(given, np.generic):
        return cast(abs(plain(given)), dtype_of(given))
    value = plain(given)
    if isinstance(value, float):
        return c_math("fabs", value)
    return choose(value < 0, -value, +value) if isinstance(value, int) else value.__abs__()


@implements(divmod)
@expanded
def _divmod(a: Any, b: Any) -> Any:
    return a // b, a % b


@implements(pow)
@expanded
def _pow(base: Any, exp: Any, mod: Any = None) -> Any:
    return base**exp if mod is None else _modular_power(plain(base), plain(exp), plain(mod))


def _modular_power(base: Any, exponent: Any, modulus: Any) -> Any:
    if modulus == 0:
        raise ValueError("the third argument of pow() cannot be 0")
    size = abs(modulus)
    square = base % size if exponent >= 0 else _inverse(base % size, size)
    result = 1 % size
    left = abs(exponent)
    while left:
        if left & 1:
            result = _modular_product(result, square, size)
        square = _modular_product(square, square, size)
        left >>= 1
    return result % modulus


def _modular_product(a: Any, b: Any, modulus: Any) -> Any:
    """In two halves, since the whole product may not fit in a signed 128 bits."""
    upper = unsigned(a) * (unsigned(b) >> 32) % modulus
    return ((upper << 32) + unsigned(a) * (b & 0xFFFFFFFF)) % modulus


def _inverse(number: Any, modulus: Any) -> Any:
    """Euclid's extended algorithm."""
    a = number
    b = modulus
    x, y = 1, 0
    while b:
        quotient = a // b
        a, b = b, a - quotient * b
        x, y = y, x - quotient * y
    if a != 1:
        raise ValueError("base is not invertible for the given modulus")
    return x % modulus


@implements(round)
@expanded
def _round(number: Any, ndigits: Any = None) -> Any:
    value = plain(number)
    if ndigits is None:
        return truncated(c_math("rint", value)) if isinstance(value, float) else +value
    if not isinstance(value, float):
        return +value if ndigits >= 0 else _rounded_integer(value, repeated_product(10, -ndigits))
    if isinstance(number, np.generic):
        return np.round(number, ndigits)
    return _rounded_float(value, ndigits)


def _rounded_integer(number: Any, unit: int) -> Any:
    count, rest = divmod(number, unit)
    return unit * (count + (2 * rest > unit or (2 * rest == unit and count % 2 == 1)))


def _rounded_float(number: float, digits: int) -> Any:
    """Python rounds the exact value. What scaling has lost therefore decides a seeming tie."""
    if digits > 22 or not math.isfinite(number):
        return number
    scale = c_math("pow", 10.0, abs(digits))
    scaled = number * scale if digits >= 0 else number / scale
    if abs(scaled) >= 2.0**53:
        return number
    lost = c_math("fma", number, scale, -scaled) if digits >= 0 else c_math("fma", -scaled, scale, number)
    whole = c_math("rint", scaled)
    if abs(scaled - whole) == 0.5 and lost:
        whole = scaled + c_math("copysign", 0.5, lost)
    return c_math("copysign", whole / scale if digits >= 0 else whole * scale, number)


def repeated_product(base: Any, exponent: Any) -> Any:
    result = base * 0 + 1 if isinstance(base, int) else 1.0
    left = abs(exponent)
    while left:
        if left & 1:
            result *= base
        base *= base
        left >>= 1
    return 1 / result if isinstance(base, float) and exponent < 0 else result


@expanded
def power_of_integers(base: Any, exponent: Any) -> Any:
    if exponent < 0:
        return power_of_floats(as_float(base), as_float(exponent))
    return 1 << exponent if base == 2 else repeated_product(base << 0, exponent)


def power_of_floats(base: float, exponent: float) -> Any:
    result = c_math("pow", base, exponent)
    if checks() and math.isfinite(base) and math.isfinite(exponent) and not math.isfinite(result):
        if base == 0:
            raise ZeroDivisionError("zero cannot be raised to a negative power")
        raise OverflowError("the power is too large, or a complex number")
    return result


def numpy_power(base: Any, exponent: Any) -> Any:
    if isinstance(base, float):
        return c_math("pow", base, exponent)
    if exponent < 0:
        raise ValueError("NumPy does not raise integers to negative powers")
    return repeated_product(+base, exponent)


def float_divmod(a: float, b: float) -> tuple[Any, Any]:
    if b == 0:
        return c_math("copysign", math.inf, a) * c_math("copysign", 1.0, b) if a else math.nan, math.nan
    rest = c_math("fmod", a, b)
    quotient = (a - rest) / b
    if rest and (b < 0) != (rest < 0):
        rest += b
        quotient -= 1.0
    whole = c_math("floor", quotient)
    if quotient - whole > 0.5:
        whole += 1.0
    return whole or c_math("copysign", 0.0, a / b), rest or c_math("copysign", 0.0, b)


@hot
def comparable(a: Any, b: Any) -> tuple[Any, Any]:
    """Of an integer and a float, two floats that compare as they do. A seeming tie goes by what rounding has lost."""
    if as_float(a) != as_float(b) or abs(as_float(a)) < 2.0**53:
        return as_float(a), as_float(b)
    return _lost_in_rounding(a), _lost_in_rounding(b)


@seldom
def _lost_in_rounding(number: Any) -> Any:
    if isinstance(number, float):
        return 0.0
    upper = truncated(as_float(number) / 2.0**32)
    return as_float(number - (upper << 32) - truncated(as_float(number) - upper * 2.0**32))


def wide_divmod(a: Any, b: Any) -> tuple[Any, Any]:
    """Of two integers of 128 bits. A divisor of zero gives zeros."""
    size = abs(a)
    unit = abs(b)
    if 0 <= size < WORD and 0 < unit < WORD:
        quotient, rest = divmod(unsigned(size), unsigned(unit))
    else:
        quotient, rest = _long_division(size, unit)
    if (a < 0) == (b < 0):
        return quotient << 0, -rest if b < 0 else rest << 0
    if rest:
        return -quotient - 1, rest - unit if b < 0 else unit - rest
    return -quotient, rest << 0


@hot
def quotient_of_integers(a: Any, b: Any) -> Any:
    if -EXACT_IN_FLOATS <= a <= EXACT_IN_FLOATS and -EXACT_IN_FLOATS <= b <= EXACT_IN_FLOATS:
        return as_float(a) / as_float(b)
    return _wide_quotient(a << 0, b << 0)


@seldom
def _wide_quotient(a: Any, b: Any) -> Any:
    """`a / b`, rounded only once: the quotient is taken to 56 bits, with a last bit for any remainder."""
    if b == 0:
        raise ZeroDivisionError("division by zero")
    shift = 56 + (+b).bit_length() - (+a).bit_length()
    quotient, rest = divmod(abs(a) << max(shift, 0), abs(b) << max(-shift, 0))
    size = as_float(quotient | (rest != 0)) * c_math("pow", 2.0, -shift)
    return -size if (a < 0) != (b < 0) else size


@seldom
def _long_division(size: Any, unit: Any) -> tuple[Any, Any]:
    quotient = rest = size & 0
    for place in range(127 if unit else -1, -1, -1):
        rest = rest << 1 | size >> place & 1
        if rest >= unit:
            rest -= unit
            quotient |= 1 << place
    return quotient, rest


@stands_in_for(int)
class Integer(StandIn):
    @expanded
    def bit_count(self: Any) -> int:
        size = abs(self) if is_exact() or not is_wide(self) else self
        return popcount(size) + popcount(size >> 32 >> 32) * (is_exact() and is_wide(self))

    @expanded
    def bit_length(self: Any) -> int:
        size = abs(self) if is_exact() or not is_wide(self) else self
        if is_exact() and is_wide(self) and size >> 64:
            return 65 + highest_bit(size >> 64)
        return highest_bit(size) + 1


@stands_in_for(float)
class Float(StandIn):
    def is_integer(self: Any) -> Any:
        return math.isfinite(self) and c_math("floor", self) == self


@stands_in_for(np.generic)
class NumPyNumber(StandIn):
    @expanded
    def item(self: Any) -> Any:
        return plain(self)

    tolist = item

    @expanded
    def astype(self: Any, dtype: Any) -> Any:
        return cast(self, dtype)
