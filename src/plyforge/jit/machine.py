"""The processor for which code is compiled."""

from __future__ import annotations

import os
from typing import Any

import llvmlite.binding as llvm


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
