"""How a fault gets out of compiled code, which cannot unwind into its caller.

An entry that fails returns zero and fills in its program's fault record, whose words are named here. A copy of the
first argument's record follows them, so that the method can be run again as Python.
"""

from typing import Any, NamedTuple

import numpy as np

from plyforge.jit.kinds import Ints

FAULT_SYMBOL = "plyforge_fault"
COUNTER, SERIAL, ENTRY, CODE, ARGUMENT, EVIDENCE = range(6)


class Fault(NamedTuple):
    """A call of an entry that failed."""

    key: str
    record: bytes  # its first argument
    argument: int  # its second, if that is an integer
    error: BaseException  # as Python raised it, or as compiled code tells it
    is_limit: bool = False  # whether compiled code met a limit of its own, so that running Python would tell nothing


def serial_of(program: Any) -> Ints:
    """A word that changes whenever the program fails, for compiled code to watch. Without a record it never does."""
    record = getattr(program, "_fault", None)
    return np.zeros(1, np.int64) if record is None else record[SERIAL:]
