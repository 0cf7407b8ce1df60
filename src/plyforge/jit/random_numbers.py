"""Random numbers for compiled code: SplitMix64 (Steele, Lea and Flood, 2014), whose state is one word."""

from __future__ import annotations

import hashlib

from plyforge.jit import Floats, Struct, inline, u64
from plyforge.jit.primitives import multiply_high, signed, unsigned


def derive_seed(*parts: object) -> int:
    """A 63-bit seed that differs for different parts, and is the same on every machine."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest(), "little") >> 1


class Random(Struct):
    state: u64

    def __init__(self, *seed: object) -> None:
        self.state = derive_seed(*seed)

    @inline
    def bits(self) -> int:
        self.state = mixed = unsigned(self.state + 0x9E3779B97F4A7C15)
        mixed = unsigned((mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9)
        mixed = unsigned((mixed ^ mixed >> 27) * 0x94D049BB133111EB)
        return mixed ^ mixed >> 31

    @inline
    def below(self, count: int) -> int:
        return signed(multiply_high(self.bits(), count))

    @inline
    def uniform(self) -> float:
        return signed(self.bits() >> 11) * 2.0**-53

    def pick(self, probabilities: Floats, count: int) -> int:
        """An index drawn by its probability."""
        left = self.uniform()
        chosen = 0
        for index in range(count):
            if probabilities[index] > 0:
                chosen = index
                left -= probabilities[index]
                if left < 0:
                    break
        return chosen
