"""Python compiled to machine code. It knows no game; addresses and LLVM stay in this package."""

from plyforge.jit.kinds import (
    Float32s,
    Floats,
    Int8s,
    Int16s,
    Int32s,
    Ints,
    Words,
    aligned_zeros,
    f32,
    i8,
    i16,
    i32,
    u64,
)
from plyforge.jit.structs import Struct, Vector, entry, inline, program_of

__all__ = [
    "Float32s",
    "Floats",
    "Int8s",
    "Int16s",
    "Int32s",
    "Ints",
    "Struct",
    "Vector",
    "Words",
    "aligned_zeros",
    "entry",
    "f32",
    "i8",
    "i16",
    "i32",
    "inline",
    "program_of",
    "u64",
]
