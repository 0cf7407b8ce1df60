"""Tells that memory has run out, which Python reports in many ways besides MemoryError."""

from __future__ import annotations

import errno
import mmap

OUT_OF_MEMORY = "There is not enough memory: free some, or use fewer workers or a smaller table or model."
LARGEST_LIBRARY = 256 << 20  # bytes that an import may need to map


def has_room(size: int) -> bool:
    """Whether the system would grant so many more bytes."""
    try:
        mmap.mmap(-1, size).close()
    except (OSError, MemoryError):
        return False
    return True


def is_out_of_memory(error: BaseException) -> bool:
    if isinstance(error, OSError) and error.errno is not None:
        return error.errno == errno.ENOMEM
    # A library that cannot be loaded, a thread that cannot start and a failure inside C each blame something else.
    if isinstance(error, ImportError | OSError | RuntimeError | SystemError):
        return not has_room(LARGEST_LIBRARY)
    return isinstance(error, MemoryError)
