"""Fractions, as people write the probabilities of dice. Both parts have 64 bits."""

from __future__ import annotations

import math
import operator
from fractions import Fraction
from typing import Any

from plyforge.jit.runtime.hashing import MODULUS
from plyforge.jit.runtime.support import StandIn, as_index, bundle, c_math, implements, plain, stands_in_for


@implements(Fraction)
def _fraction(numerator: Any = 0, denominator: Any = 1) -> Any:
    if isinstance(numerator, Fraction):
        return numerator / denominator
    if denominator == 0:
        raise ZeroDivisionError("the denominator is zero")
    common = math.gcd(operator.index(numerator), operator.index(denominator)) * (-1 if denominator < 0 else 1)
    return bundle(Fraction, as_index(plain(numerator) // common), as_index(plain(denominator) // common))


def _times(a: Any, b: Any) -> Any:
    return (a << 0) * b  # in 128 bits, so that a result that is too large is told and does not wrap round


def _add(a: Any, b: Any) -> Any:
    numerator = _times(a.numerator, b.denominator) + _times(b.numerator, a.denominator)
    return Fraction(numerator, _times(a.denominator, b.denominator))


def _subtract(a: Any, b: Any) -> Any:
    return _add(a, -b)


def _multiply(a: Any, b: Any) -> Any:
    return Fraction(_times(a.numerator, b.numerator), _times(a.denominator, b.denominator))


def _divide(a: Any, b: Any) -> Any:
    return Fraction(_times(a.numerator, b.denominator), _times(a.denominator, b.numerator))


def _operator(exactly: Any, on_floats: Any) -> tuple[Any, Any]:
    def forwards(self: Any, other: Any) -> Any:
        if isinstance(plain(other), float):
            return on_floats(float(self), plain(other))
        return exactly(self, Fraction(other)) if isinstance(plain(other), (int, Fraction)) else NotImplemented

    def backwards(self: Any, other: Any) -> Any:
        if isinstance(plain(other), float):
            return on_floats(plain(other), float(self))
        return exactly(Fraction(other), self) if isinstance(plain(other), int) else NotImplemented

    return forwards, backwards


def _comparison(relation: Any) -> Any:
    def compare(self: Any, other: Any) -> Any:
        if not isinstance(plain(other), float):
            return (
                relation((self - other).numerator, 0) if isinstance(plain(other), (int, Fraction)) else NotImplemented
            )
        if not math.isfinite(other):
            return relation(0.0, plain(other))
        return relation(c_math("fma", -other, self.denominator, self.numerator), 0)

    return compare


@stands_in_for(Fraction)
class Rational(StandIn):
    __add__, __radd__ = _operator(_add, operator.add)
    __sub__, __rsub__ = _operator(_subtract, operator.sub)
    __mul__, __rmul__ = _operator(_multiply, operator.mul)
    __truediv__, __rtruediv__ = _operator(_divide, operator.truediv)
    __eq__ = _comparison(operator.eq)
    __lt__ = _comparison(operator.lt)
    __le__ = _comparison(operator.le)
    __gt__ = _comparison(operator.gt)
    __ge__ = _comparison(operator.ge)

    def __pow__(self: Any, exponent: Any) -> Any:
        result = Fraction(1)
        for _ in range(abs(exponent)):
            result = result * self if exponent > 0 else result / self
        return result

    def __neg__(self: Any) -> Any:
        return bundle(Fraction, -self.numerator, self.denominator)

    def __abs__(self: Any) -> Any:
        return bundle(Fraction, abs(self.numerator), self.denominator)

    def __bool__(self: Any) -> Any:
        return self.numerator != 0

    def __float__(self: Any) -> Any:
        return _times(self.numerator, 1) / self.denominator

    def __int__(self: Any) -> Any:
        return abs(self.numerator) // self.denominator * (-1 if self.numerator < 0 else 1)

    def __hash__(self: Any) -> int:
        size = _times(abs(self.numerator) % MODULUS, pow(self.denominator, -1, MODULUS)) % MODULUS
        return hash(-size if self.numerator < 0 else size)
