"""The functions of `math` that the C library lacks, or has only for floats."""

from __future__ import annotations

import math
from typing import Any

from plyforge.jit.primitives import unsigned
from plyforge.jit.runtime.support import (
    as_float,
    c_math,
    expanded,
    implements,
    is_fixed,
    plain,
    truncated,
    unrolled,
)


@implements(math.floor)
@expanded
def _floor(x: Any) -> Any:
    return truncated(c_math("floor", x)) if isinstance(plain(x), float) else int(x)


@implements(math.ceil)
@expanded
def _ceil(x: Any) -> Any:
    return truncated(c_math("ceil", x)) if isinstance(plain(x), float) else int(x)


@implements(math.trunc)
def _trunc(x: Any) -> Any:
    return int(x)


@implements(math.isnan)
def _isnan(x: Any) -> Any:
    return as_float(x) != as_float(x)


@implements(math.isinf)
def _isinf(x: Any) -> Any:
    return abs(as_float(x)) == math.inf


@implements(math.isfinite)
def _isfinite(x: Any) -> Any:
    return abs(as_float(x)) < math.inf


@implements(math.isclose)
def _isclose(a: Any, b: Any, *, rel_tol: float = 1e-09, abs_tol: float = 0.0) -> Any:
    if math.isinf(a) or math.isinf(b):
        return as_float(a) == as_float(b)
    return abs(as_float(a) - as_float(b)) <= max(rel_tol * max(abs(as_float(a)), abs(as_float(b))), abs_tol)


@implements(math.hypot)
def _hypot(x: Any, y: Any) -> Any:
    return c_math("hypot", x, y)


@implements(math.dist)
def _dist(p: Any, q: Any) -> Any:
    return math.sqrt(sum((a - b) * (a - b) for a, b in zip(p, q, strict=True)))


@implements(math.radians)
def _radians(x: Any) -> Any:
    return as_float(x) * (math.pi / 180)


@implements(math.degrees)
def _degrees(x: Any) -> Any:
    return as_float(x) * (180 / math.pi)


@implements(math.gcd)
def _gcd(*integers: Any) -> Any:
    common = 0
    for number in unrolled(integers) if is_fixed(integers) else integers:
        other = abs(int(number))
        while other:
            common, other = other, common % other
    return common


@implements(math.lcm)
def _lcm(*integers: Any) -> Any:
    common = 1
    for number in unrolled(integers) if is_fixed(integers) else integers:
        common = common // max(math.gcd(common, number), 1) * abs(int(number))
    return common


@implements(math.isqrt)
def _isqrt(n: Any) -> Any:
    if n < 0:
        raise ValueError("isqrt() takes no negative number")
    root = int(math.sqrt(n))
    return root - (unsigned(root) * root > n) + (unsigned(root + 1) * (root + 1) <= n)


@implements(math.factorial, math.perm)
def _perm(n: Any, k: Any = None) -> Any:
    if n < 0 or (k is not None and k < 0):
        raise ValueError("the arguments must not be negative")
    return math.prod(range(max(n - (n if k is None else k) + 1, 0), n + 1))


@implements(math.comb)
def _comb(n: Any, k: Any) -> Any:
    if n < 0 or k < 0:
        raise ValueError("the arguments must not be negative")
    ways = int(k <= n)
    for index in range(min(k, n - k)):
        ways = unsigned(unsigned(ways) * (n - index) // (index + 1))
    return ways
