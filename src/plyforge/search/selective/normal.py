"""The standard normal distribution, as the value of computation needs it."""

from __future__ import annotations

import math

from plyforge.jit import inline

ROOT_HALF = math.sqrt(0.5)
PEAK = 1 / math.sqrt(2 * math.pi)
FAR = 37.0  # beyond so many deviations the density underflows


@inline
def tail(z: float) -> float:
    """Q(z) = P(Z > z)."""
    return 0.5 * math.erfc(z * ROOT_HALF)


@inline
def excess(z: float) -> float:
    """ψ(z) = E[(Z - z)⁺]."""
    return 0.0 if z > FAR else PEAK * math.exp(-0.5 * z * z) - z * tail(z)


@inline
def capped_gain(mean: float, deviation: float, threshold: float, cap: float) -> float:
    """E[(min(X, cap) - threshold)⁺] for a normal X."""
    if deviation == 0 or cap <= threshold:
        return max(min(mean, cap) - threshold, 0.0)
    return deviation * (excess((threshold - mean) / deviation) - excess((cap - mean) / deviation))
