"""Machine code in this process: found in the cache or compiled, then loaded and called.

Loading needs only LLVM. The compiler is imported on a cache miss, or to find the line of a fault.
"""

from __future__ import annotations

import ctypes
import functools
import operator
import pickle
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import llvmlite.binding as llvm
import numpy as np

from plyforge.errors import GameError
from plyforge.jit import foreign_calls
from plyforge.jit.digest import digest_of
from plyforge.jit.faults import ARGUMENT, CODE, COUNTER, ENTRY, EVIDENCE, FAULT_SYMBOL, SERIAL, Fault
from plyforge.jit.kinds import Entries, Function, Kind, Pointer, Scalar
from plyforge.jit.machine import link_to_pythons_c_library, processor, target_machine
from plyforge.storage.cache import read_cache, write_cache

_faults = ctypes.c_int64()  # of all programs: one comparison tells that a call went well
_lock = threading.RLock()
_programs: dict[str, Program] = {}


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
        self.program = program
        self.address = address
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


class Settings(NamedTuple):
    checked: bool
    evidence_size: int
    renumbered: bool


@dataclass
class Compiled:
    """What the cache keeps of a program."""

    code: bytes  # an object file
    allocates: bool
    foreign_calls: list[foreign_calls.ForeignCall]


class Program:
    """Entries that were compiled together."""

    explain: Callable[[Fault], BaseException] = operator.attrgetter("error")  # its owner may know better

    def __init__(self, name: str, digest: str, entries: Entries, compiled: Compiled, settings: Settings) -> None:
        self.name = name
        self.digest = digest
        self.entries = entries
        self.allocates = compiled.allocates
        self.left_to_python = sorted({call.name for call in compiled.foreign_calls})
        self._settings = settings
        link_to_pythons_c_library()
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(compiled.code))
        self._engine.finalize_object()
        self._routines = {
            key: Routine(self, self._engine.get_function_address(f"entry_{key}"), signature)
            for key, (_, signature) in entries.items()
        }
        record = ctypes.c_int64 * (EVIDENCE + settings.evidence_size // 8)
        self._fault = np.ctypeslib.as_array(record.from_address(self._engine.get_global_value_address(FAULT_SYMBOL)))
        self._fault[COUNTER] = ctypes.addressof(_faults)
        self.answerer = foreign_calls.Answerer(compiled.foreign_calls)
        callback = ctypes.c_void_p.from_address(self._engine.get_global_value_address(foreign_calls.SYMBOL))
        callback.value = ctypes.cast(self.answerer.callback, ctypes.c_void_p).value

    def __getitem__(self, key: str) -> Routine:
        return self._routines[key]

    def raise_fault_since(self, count: int) -> None:
        if self._fault[SERIAL] > count:
            which = int(self._fault[ENTRY])
            self._fault[ENTRY] = -abs(which)  # reported: the next fault may overwrite the evidence
            key = list(self.entries)[abs(which) - 1]
            if interruption := self.answerer.interruption:
                self.answerer.interruption = None
                raise interruption
            try:
                error, is_limit = self._translation.fault(int(self._fault[CODE]))
            except (GameError, IndexError):  # the code is from the cache, and its source is gone or has changed
                error = GameError(f"{self.name} fails in compiled code.")
                is_limit = False
            evidence = self._fault[EVIDENCE:].tobytes()
            raise self.explain(Fault(key, evidence, int(self._fault[ARGUMENT]), error, is_limit))

    @functools.cached_property
    def _translation(self) -> Any:
        """The cache keeps no lines, since a comment moves them. To place a fault, the program is translated again."""
        from plyforge.jit.compiler import translate

        with _lock:
            return translate(self.entries, *self._settings)


def _compile(entries: Entries, settings: Settings) -> Compiled:
    from plyforge.jit.compiler import object_file, translate

    translation = translate(entries, *settings)
    written = translation.unit.round
    return Compiled(object_file(translation), written.allocates, written.foreign_calls)


def load_program(
    name: str, entries: Entries, *, checked: bool = False, evidence_size: int = 0, renumbered: bool = False
) -> Program:
    """Compile `entries` and all they call, or take them from the cache.

    A `checked` program tests indices, divisors, shifts and what is stored in narrow fields.
    """
    settings = Settings(checked, evidence_size, renumbered)
    with _lock:
        target = llvm.get_process_triple(), processor(), llvm.llvm_version_info
        digest = digest_of(entries, (*settings, target))
        if digest not in _programs:
            file = f"{''.join(c for c in name if c.isascii() and c.isalnum())[:40]}-{digest}.code"
            if stored := read_cache(file):
                compiled = pickle.loads(stored)
            else:
                compiled = _compile(entries, settings)
                write_cache(file, pickle.dumps(compiled))
            _programs[digest] = Program(name, digest, entries, compiled, settings)
        return _programs[digest]
