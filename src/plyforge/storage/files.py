"""Paths, and writes that leave either the old file or the new one."""

import contextlib
import errno
import hashlib
import os
import secrets
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, TypeAlias

from plyforge.errors import PlyforgeError

OPEN_FILES_ARE_LOCKED = sys.platform == "win32"  # there, a file that any program has open cannot be replaced
SECONDS_FOR_READERS = 5.0
FilePath: TypeAlias = str | os.PathLike[str]


def paths_of(files: FilePath | Iterable[FilePath]) -> tuple[Path, ...]:
    return tuple(Path(file).expanduser() for file in ([files] if isinstance(files, str | os.PathLike) else files))


def digest_of_file(path: Path) -> str:
    """Files of games go by their content, so a run may move."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError as error:
        raise PlyforgeError(f"Cannot read {path}: {error.strerror}. Give a file of games.") from None


def cannot_write(path: Path, error: OSError) -> PlyforgeError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        way_out = "Free some space"
    elif OPEN_FILES_ARE_LOCKED and isinstance(error, PermissionError):
        way_out = "Close any program that has it open, or choose another place"
    else:
        way_out = "Choose another place"
    return PlyforgeError(f"Cannot write {path}: {error.strerror}. {way_out}, and run again.")


def move_over(source: Path, target: Path) -> None:
    """Put `source` in the place of `target`. On Windows that must wait for readers, such as a virus scanner."""
    deadline = time.monotonic() + SECONDS_FOR_READERS
    while True:
        try:
            source.replace(target)
            return
        except PermissionError:
            if not OPEN_FILES_ARE_LOCKED or time.monotonic() >= deadline:
                raise
        time.sleep(0.01)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that replaces `path`, so that a kill or a full disk leaves either the old file or the new one."""
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        move_over(partial, path)
    except OSError as error:
        raise cannot_write(path, error) from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)
