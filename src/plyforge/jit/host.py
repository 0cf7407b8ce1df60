"""The interpreter's clock and signal handlers, for code that runs without the GIL."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from plyforge.jit.kinds import Ints
from plyforge.jit.primitives import scratch, view
from plyforge.jit.structs import Struct


def _c_function(name: str) -> Any:
    return SimpleNamespace(address=ctypes.cast(getattr(ctypes.pythonapi, name), ctypes.c_void_p).value)


class Host(Struct):
    clock: Callable[[Ints], int]
    clock_writes: bool  # from Python 3.13 the clock writes its reading; before, it returns it
    take_gil: Callable[[], int]
    drop_gil: Callable[[int], None]
    check_signals: Callable[[], int]
    clear_error: Callable[[], None]

    def __init__(self) -> None:
        self.clock_writes = hasattr(ctypes.pythonapi, "PyTime_PerfCounterRaw")
        self.clock = _c_function("PyTime_PerfCounterRaw" if self.clock_writes else "_PyTime_GetPerfCounter")
        self.take_gil = _c_function("PyGILState_Ensure")
        self.drop_gil = _c_function("PyGILState_Release")
        self.check_signals = _c_function("PyErr_CheckSignals")
        self.clear_error = _c_function("PyErr_Clear")

    @staticmethod
    @functools.cache
    def shared() -> Host:
        return Host()

    def now(self) -> int:
        """What `time.perf_counter_ns` gives in Python."""
        written = scratch(1)
        returned = self.clock(view(Ints, written))
        return written[0] if self.clock_writes else returned

    def was_interrupted(self) -> bool:
        """Run the pending signal handlers, and say whether one raised. For the main thread."""
        held = self.take_gil()
        raised = self.check_signals() & 0xFFFFFFFF != 0
        if raised:
            self.clear_error()
        self.drop_gil(held)
        return raised
