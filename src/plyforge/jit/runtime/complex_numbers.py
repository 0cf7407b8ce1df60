"""Complex numbers, which some use for the squares of a grid."""

from __future__ import annotations

import math
from typing import Any

from plyforge.jit.primitives import signed
from plyforge.jit.runtime.support import StandIn, as_float, bundle, expanded, implements, stands_in_for

NUMBERS = (int, float, complex)
IMAGINARY_MULTIPLIER = 1000003  # in CPython's hash


@implements(complex)
@expanded
def _complex(real: Any = 0.0, imag: Any = None) -> Any:
    if isinstance(real, complex) and imag is None:
        return real
    return bundle(complex, as_float(real), 0.0 if imag is None else as_float(imag))


@stands_in_for(complex)
class Complex(StandIn):
    def __add__(self: Any, other: Any) -> Any:
        if not isinstance(other, NUMBERS):
            return NotImplemented
        return complex(self.real + complex(other).real, self.imag + complex(other).imag)

    def __sub__(self: Any, other: Any) -> Any:
        return self + -complex(other) if isinstance(other, NUMBERS) else NotImplemented

    def __rsub__(self: Any, other: Any) -> Any:
        return -self + other if isinstance(other, NUMBERS) else NotImplemented

    def __mul__(self: Any, other: Any) -> Any:
        if not isinstance(other, NUMBERS):
            return NotImplemented
        by = complex(other)
        return complex(self.real * by.real - self.imag * by.imag, self.real * by.imag + self.imag * by.real)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self: Any) -> Any:
        return complex(-self.real, -self.imag)

    def __abs__(self: Any) -> Any:
        return math.hypot(self.real, self.imag)

    def __bool__(self: Any) -> Any:
        return self.real != 0 or self.imag != 0

    def __eq__(self: Any, other: Any) -> Any:
        if not isinstance(other, NUMBERS):
            return NotImplemented
        return self.real == complex(other).real and self.imag == complex(other).imag

    def __hash__(self: Any) -> int:
        mixed = signed(hash(self.real) + IMAGINARY_MULTIPLIER * hash(self.imag))
        return -2 if mixed == -1 else mixed

    def conjugate(self: Any) -> Any:
        return complex(self.real, -self.imag)
