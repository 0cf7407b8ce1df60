"""Entries that run as Python, behind the same C signatures as compiled ones. Their callers cannot tell them apart.

A record that they take is made by its class's `__unpack__` from bytes, and turned back by its `__pack__`.
"""

from __future__ import annotations

import ctypes
import math
import re
import threading
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from plyforge.jit.digest import digest_of
from plyforge.jit.faults import Fault
from plyforge.jit.kinds import Function, Kind, Pointer, Records, Reference, Scalar, kind_of, layout_of
from plyforge.jit.limits import Limits
from plyforge.jit.primitives import ALL_BITS, PythonArray, signed
from plyforge.jit.program import Entries, Program, Routine, _c_type, _faults

UNBOUNDED = 1 << 24  # items; a bare pointer has no length, and none is touched until it is used


class WordArray(PythonArray):
    """Unsigned words. Bits beyond 64 fall off what is stored, as in compiled code."""

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, int(value) & ALL_BITS if np.ndim(value) == 0 else value)


def python_array(array: np.ndarray) -> Any:
    return array.view(WordArray if array.dtype == np.uint64 else PythonArray)


# The primitives that otherwise exist only in compiled code.


def copy_record(target: Any, source: Any) -> None:
    vars(target).clear()
    vars(target).update(vars(source.__copy__()))


def view(kind: Any, record: Any) -> Any:
    """Only for reading."""
    pointer: Any = kind_of(kind)
    return np.frombuffer(record.__pack__(), pointer.dtype).tolist()


def bounded(pointer: Any, length: int) -> Any:
    return pointer[:length]


class _Records:
    def __init__(self, record: Any, address: int) -> None:
        self.record = record
        self.address = address

    def __getitem__(self, index: int) -> Any:
        size = layout_of(self.record).size
        return self.record.__unpack__(ctypes.string_at(self.address + index * size, size))


def _reader(kind: Kind) -> Callable[[Any], Any]:
    """Makes an argument for Python from what C passed."""
    if isinstance(kind, Pointer):
        memory: Any = ctypes.c_char * (UNBOUNDED * np.dtype(kind.dtype).itemsize)
        return lambda address: python_array(np.frombuffer(memory.from_address(address), kind.dtype))
    if isinstance(kind, Records):
        return lambda address: _Records(kind.record, address)
    if isinstance(kind, Reference):
        record: Any = kind.record
        size = layout_of(record).size
        return lambda address: record.__unpack__(ctypes.string_at(address, size))
    return lambda number: number


def _for_c(value: Any, kind: Kind | None) -> Any:
    if not isinstance(kind, Scalar):
        return None
    if kind.dtype == "bool":
        return int(bool(value))
    if not isinstance(value, Real | np.bool_) or value != value or abs(value) == math.inf and kind.dtype[0] != "f":
        raise TypeError(f"a number was expected, not {value!r}")
    return float(value) if kind.dtype[0] == "f" else signed(int(value))  # type: ignore[arg-type]


def _guard_from_the_start(function: Any) -> None:
    """Extend the function's first `try` back to its first instruction.

    Python runs signal handlers on entering a function, so a Ctrl-C that came during compiled code is raised there,
    before any `try`. It would be lost, and ctypes would hand the caller an undefined result.
    """
    table = function.__code__.co_exceptiontable
    # An entry is a start, a size, a target and a depth. Bit 7 marks its first byte, and bit 6 continues a number.
    first = re.match(rb"([\x80-\xbf])[\x40-\x7f]*[\x00-\x3f]([\x00-\x7f]+)", table)
    assert first
    before = bytes([0x80, first[1][0] & 0x3F]) + first[2]
    function.__code__ = function.__code__.replace(co_exceptiontable=before + table)


class InterpretedProgram(Program):
    """An exception cannot unwind through compiled callers either, so an entry notes it and returns zero."""

    def __init__(self, name: str, entries: Entries) -> None:
        self.name = name
        self.entries = entries
        self.allocates = False
        self.left_to_python = []
        self.digest = digest_of(entries, "interpreted")
        self._thread = threading.local()  # `fault` is its first that is not yet reported, and `serial` its last
        self._callbacks = {key: self._callback(key, *entry) for key, entry in entries.items()}
        self._routines = {
            key: Routine(self, ctypes.cast(self._callbacks[key], ctypes.c_void_p).value or 0, signature)
            for key, (_, signature) in entries.items()
        }

    def _callback(self, key: str, function: Callable[..., Any], signature: Function) -> Any:
        readers = [_reader(kind) for kind in signature.arguments]
        records = [index for index, kind in enumerate(signature.arguments) if isinstance(kind, Reference)]
        zero = None if signature.result is None else 0

        def run(raw: tuple[Any, ...]) -> Any:
            arguments = [read(each) for read, each in zip(readers, raw, strict=True)]
            result = _for_c(function(*arguments), signature.result)
            for index in records:
                content = arguments[index].__pack__()
                if content != ctypes.string_at(raw[index], len(content)):  # what is only read may be shared
                    ctypes.memmove(raw[index], content, len(content))
            return result

        def callback(*raw: Any) -> Any:
            try:
                return run(raw)
            except BaseException as error:
                self._note_fault(key, signature, raw, error)
                return zero

        _guard_from_the_start(callback)
        return ctypes.CFUNCTYPE(_c_type(signature.result), *map(_c_type, signature.arguments))(callback)

    def _note_fault(self, key: str, signature: Function, raw: tuple[Any, ...], error: BaseException) -> None:
        _faults.value += 1
        self._thread.serial = _faults.value
        if getattr(self._thread, "fault", None) is None or isinstance(error, KeyboardInterrupt):
            first, second = (*signature.arguments, None, None)[:2]
            record = ctypes.string_at(raw[0], layout_of(first.record).size) if isinstance(first, Reference) else b""
            self._thread.fault = Fault(key, record, raw[1] if isinstance(second, Scalar) else 0, error)
        Limits.stop_this_thread()

    def raise_fault_since(self, count: int) -> None:
        fault: Fault | None = getattr(self._thread, "fault", None)
        if fault is None or self._thread.serial <= count:
            return
        self._thread.fault = None
        if isinstance(fault.error, KeyboardInterrupt):
            raise fault.error
        raise self.explain(fault)
