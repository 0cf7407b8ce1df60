"""Machine code in this process: found in the cache or compiled, then loaded and called.

Loading needs only LLVM. Numba, which is slow to import, is wanted on a cache miss, or by code that allocates.
"""

from __future__ import annotations

import ctypes
import json
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import llvmlite.binding as llvm
import numpy as np

from plyforge.core.storage import read_cache, write_cache
from plyforge.jit.digest import digest_of
from plyforge.jit.kinds import Function, Kind, Pointer, Scalar

Entries: TypeAlias = Mapping[str, tuple[Callable[..., Any], Function]]

# Compiled code cannot unwind into its caller, so an entry that raises returns zero and fills in its
# program's fault record, whose words are these. A copy of the first argument's record follows them.
FAULT_SYMBOL = "plyforge_fault"
COUNTER, SERIAL, ENTRY, ARGUMENT, EVIDENCE = range(5)

_faults = ctypes.c_int64()  # of all programs: one comparison tells that a call went well
_lock = threading.RLock()
_programs: dict[str, Program] = {}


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


def address_of(value: Any, kind: Kind) -> int:
    if isinstance(kind, Pointer):
        if value.dtype != kind.dtype or not value.flags.c_contiguous:
            raise TypeError(f"expected a contiguous {kind.dtype} array, not {value.dtype}")
        return int(value.ctypes.data)
    return int(value.address)


def _c_type(kind: Kind | None) -> Any:
    if isinstance(kind, Scalar):
        return {"f": ctypes.c_double, "u": ctypes.c_uint64}.get(kind.dtype[0], ctypes.c_int64)
    return None if kind is None else ctypes.c_void_p


class Routine:
    """A compiled function. Where it expects a record that it only reads, bytes will do."""

    def __init__(self, program: Program, address: int, signature: Function) -> None:
        self.program, self.address = program, address
        self._call = ctypes.CFUNCTYPE(_c_type(signature.result), *map(_c_type, signature.arguments))(address)
        self._links = [(i, k) for i, k in enumerate(signature.arguments) if not isinstance(k, Scalar)]
        self._is_test = signature.result == Scalar("bool")

    def __call__(self, *arguments: Any) -> Any:
        raw = list(arguments)
        for index, kind in self._links:
            if not isinstance(raw[index], bytes | ctypes.Array):
                raw[index] = address_of(raw[index], kind)
        before = _faults.value
        result = self._call(*raw)
        if _faults.value != before:
            for program in _programs_within([self, *arguments], set()):
                program.raise_fault_since(before)
        return bool(result) if self._is_test else result


def _programs_within(values: Iterable[Any], seen: set[int]) -> Iterator[Program]:
    """The programs that a call could have reached. Other threads' faults are not its concern."""
    for value in values:
        if isinstance(value, Routine):
            yield value.program
        elif hasattr(value, "__layout__") and id(value) not in seen:
            seen.add(id(value))
            yield from _programs_within(vars(value).values(), seen)


class Program:
    """Entries that were compiled together."""

    def __init__(self, name: str, digest: str, entries: Entries, stored: bytes, evidence_size: int) -> None:
        header, _, self.code = stored.partition(b"\n")
        self.name, self.digest, self.entries = name, digest, entries
        self.imports: list[str] = json.loads(header)
        if any(symbol.startswith(("NRT_", "numba_", "Py", "_Py")) for symbol in self.imports):
            from plyforge.jit.compiler import start_runtime

            start_runtime()
        machine = target_machine()
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(self.code))
        self._engine.finalize_object()
        self._routines = {
            key: Routine(self, self._engine.get_function_address(f"entry_{key}"), signature)
            for key, (_, signature) in entries.items()
        }
        record = ctypes.c_int64 * (EVIDENCE + evidence_size // 8)
        self._fault = np.ctypeslib.as_array(record.from_address(self._engine.get_global_value_address(FAULT_SYMBOL)))
        self._fault[COUNTER] = ctypes.addressof(_faults)
        self.explain: Callable[[str, bytes, int], Exception] = lambda key, _record, _argument: RuntimeError(
            f"{name}.{key} failed in compiled code"
        )

    def __getitem__(self, key: str) -> Routine:
        return self._routines[key]

    @property
    def allocates(self) -> bool:
        return any("alloc" in symbol or "new_varsize" in symbol for symbol in self.imports)

    def raise_fault_since(self, count: int) -> None:
        if self._fault[SERIAL] > count:
            which = int(self._fault[ENTRY])
            self._fault[ENTRY] = -abs(which)  # reported: the next fault may overwrite the evidence
            key = list(self.entries)[abs(which) - 1]
            raise self.explain(key, self._fault[EVIDENCE:].tobytes(), int(self._fault[ARGUMENT]))


def load_program(name: str, entries: Entries, *, checked: bool = False, evidence_size: int = 0) -> Program:
    """Compile `entries` and all they call, or take them from the cache.

    A `checked` program tests indices, divisors, shifts and what is stored in narrow fields.
    """
    with _lock:
        digest = digest_of(entries, (checked, evidence_size, processor(), llvm.llvm_version_info))
        if digest not in _programs:
            file = f"{''.join(c for c in name if c.isascii() and c.isalnum())[:40]}-{digest}.code"
            stored = read_cache(file)
            if stored is None:
                from plyforge.jit.compiler import compile_entries

                imports, code = compile_entries(entries, checked, evidence_size)
                stored = json.dumps(imports).encode() + b"\n" + code
                write_cache(file, stored)
            _programs[digest] = Program(name, digest, entries, stored, evidence_size)
        return _programs[digest]
