"""Python's built-in functions and containers, and part of its library, written in Python for the compiler.

Nothing here is run by the interpreter, but for the `contents` methods, which lay out constants. A function is
compiled with the program that calls it, for the types that it is given, so `isinstance` is decided while compiling
and costs nothing. A generator that is passed in may be looped over only once; `iter` makes one that can be resumed.
"""

# Each registers its stand-ins as it is imported.
from plyforge.jit.runtime import (  # noqa: F401
    array_functions,
    array_reductions,
    array_views,
    arrays,
    byte_strings,
    combinatorics,
    complex_numbers,
    counters,
    dict_views,
    dicts,
    folds,
    fractions,
    hashing,
    heaps,
    instances,
    iterators,
    lists,
    math_functions,
    numeric,
    ranges,
    sequences,
    sets,
    sorting,
    strings,
)
