"""A compiler from Python's source to LLVM. docs/compiler.md follows a method through it."""

# These three teach the translator their constructs as they are imported; `linking` brings in the others.
from plyforge.jit.compiler import intrinsics, patterns, statements  # noqa: F401
from plyforge.jit.compiler.linking import Translation, assembly_of, object_file, translate

__all__ = ["Translation", "assembly_of", "object_file", "translate"]
