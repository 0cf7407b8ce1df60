"""The processor for which code is compiled, and the C library that it calls."""

from __future__ import annotations

import ctypes
import functools
import os
import sys
from typing import Any

import llvmlite.binding as llvm

# What compiled code may call, whether the compiler wrote the call or LLVM's optimiser did.
MEMORY_FUNCTIONS = "malloc calloc free memcmp memcpy memmove memset".split()
MATH_FUNCTIONS = (
    "sqrt cbrt hypot pow exp exp2 expm1 ldexp log log2 log10 log1p erf erfc fma fmod floor ceil trunc rint "
    "sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh"
).split()


def processor() -> tuple[str, str]:
    """The LLVM name and features of the processor to compile for."""
    if chosen := os.environ.get("PLYFORGE_CPU"):
        return chosen, ""
    try:
        return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        return llvm.get_host_cpu_name(), ""


def target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    name, features = processor()
    reloc = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(name, features, opt=3, reloc=reloc, codemodel="jitdefault", jit=True)


@functools.cache
def link_to_pythons_c_library() -> None:
    """Windows has several C libraries in one process, which round differently, and LLVM would take any of them."""
    if sys.platform == "win32":
        library = ctypes.CDLL("ucrtbase")
        for name in MEMORY_FUNCTIONS + MATH_FUNCTIONS:
            llvm.add_symbol(name, ctypes.cast(library[name], ctypes.c_void_p).value)
