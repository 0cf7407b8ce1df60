"""What a file that the user names may replace: an earlier one of its own kind, and never one that is being read."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path

from plyforge.errors import PlyforgeError
from plyforge.storage.files import cannot_write

HEAD_BYTES = 4096


def head_of(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(HEAD_BYTES)
    except OSError as error:
        raise cannot_write(path, error) from None


def _stored_kind(head: bytes) -> str | None:
    if head.startswith(b"SQLite format 3"):
        return "a book or another database"
    return "a model or a table" if head[4:10] == b'\0\0\0\0{"' else None


def check_output(
    path: Path, what: str, is_alike: Callable[[Path], bool] = lambda _path: True, inputs: Iterable[Path] = ()
) -> None:
    """`what` is the kind that will be written. An empty file holds nothing to lose."""
    if not path.is_file() or not (head := head_of(path)).strip():
        return
    if any(each.exists() and each.samefile(path) for each in inputs):
        raise PlyforgeError(f"{path} is also being read, and what it holds would be lost. Write to another file.")
    if kind := _stored_kind(head):
        raise PlyforgeError(f"{path} is {kind}, and would be lost. Choose another name.")
    if not is_alike(path):
        raise PlyforgeError(f"{path} exists and is no file of {what}, so it would be lost. Choose another name.")
