"""A whole-program compiler on Numba's front end.

Numba types and lowers each function once. Nothing is optimised until all of them lie in one LLVM module,
which then becomes an object file. Our additions to the language are in `typing` and `lowering`.
"""

from plyforge.jit.compiler.linking import compile_entries, start_runtime

__all__ = ["compile_entries", "start_runtime"]
