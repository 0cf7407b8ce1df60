"""The folder of a long job: one process at a time, one recipe for life, and a journal that survives a kill."""

from __future__ import annotations

import contextlib
import json
import os
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from plyforge.errors import PlyforgeError
from plyforge.storage.files import cannot_write, write_atomically
from plyforge.storage.labels import check_format, damaged

FORMAT = 1
RECIPE_FILE = "recipe.json"
RESULT_FILE = "result.json"
LOCK_FILE = ".lock"
GLANCE_SECONDS = 0.2  # `is_claimed` holds the lock for a moment, which must not turn a job away


def write_json(path: Path, content: Any) -> None:
    write_atomically(path, (json.dumps(content, indent=2) + "\n").encode())


def read_recipe(folder: Path) -> dict[str, Any]:
    path = folder / RECIPE_FILE
    try:
        recipe: dict[str, Any] = json.loads(path.read_bytes())
        check_format(recipe["format"], path, FORMAT)
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise damaged(path, "recipe", error) from None
    return recipe


def _check_recipe(folder: Path, wanted: dict[str, Any]) -> None:
    stored = read_recipe(folder)
    for key, value in wanted.items():
        if key != "format" and stored.get(key, value if key != "job" else None) != value:
            if key.startswith("code of "):
                raise PlyforgeError(
                    f"The {key} has changed since {folder} was begun. Undo that, or choose a new folder."
                )
            raise PlyforgeError(
                f"{folder} was begun with another recipe: its {key} is {json.dumps(stored.get(key))}, not "
                f"{json.dumps(value)}. Repeat the first command to go on, or choose a new folder."
            )


@contextlib.contextmanager
def claimed(folder: Path, job: str, recipe: dict[str, Any], files: Collection[str] = ()) -> Iterator[None]:
    """Hold the folder for a job that will write `files`. It must be new to us, or hold the same recipe."""
    import filelock

    wanted = json.loads(json.dumps({"format": FORMAT, "job": job, **recipe}))
    lock = filelock.FileLock(folder / LOCK_FILE)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=GLANCE_SECONDS)
    except filelock.Timeout:
        raise PlyforgeError(f"Another process is using {folder}. Wait for it, or choose another folder.") from None
    except OSError as error:
        raise cannot_write(folder, error) from None
    try:
        is_new = not (folder / RECIPE_FILE).exists()
        if not is_new:
            _check_recipe(folder, wanted)
        elif clashes := [name for name in files if (folder / name).exists()]:
            raise PlyforgeError(
                f"{folder} holds {clashes[0]} but no {RECIPE_FILE}, so it cannot be resumed. Choose a new folder."
            )
        else:
            write_json(folder / RECIPE_FILE, wanted)
        for leftover in folder.glob(".*.partial"):
            leftover.unlink()
        try:
            yield
        except PlyforgeError:
            if is_new and not any((folder / name).exists() for name in files):  # the mended command may differ
                (folder / RECIPE_FILE).unlink()
            raise
    finally:
        lock.release()


def is_claimed(folder: Path) -> bool:
    """Whether any process is at work in the folder."""
    import filelock

    if (folder / LOCK_FILE).exists():
        try:
            with filelock.FileLock(folder / LOCK_FILE, timeout=0):
                pass
        except OSError as error:
            return isinstance(error, filelock.Timeout)
    return False


def _checksum(entry: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(entry).encode())


class Journal:
    """JSON objects, one a line, each with a checksum, each on disk before `append` returns.

    A last line without its end is what a kill or a full disk left. It was never recorded, and is dropped.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._whole: int | None = None  # how many bytes the whole lines take

    def __iter__(self) -> Iterator[dict[str, Any]]:
        whole = 0
        with contextlib.suppress(FileNotFoundError), self.path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if not line.endswith(b"\n"):
                    break
                try:
                    entry = json.loads(line)
                    if entry.pop("crc") != _checksum(entry):
                        raise ValueError
                except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
                    raise damaged(self.path, "journal", f"line {number} fails its checksum") from None
                whole += len(line)
                yield entry
        self._whole = whole

    def append(self, entry: dict[str, Any]) -> None:
        if self._whole is None:
            for _ in self:
                pass
        assert self._whole is not None
        entry = json.loads(json.dumps(entry))
        line = json.dumps({**entry, "crc": _checksum(entry)}).encode() + b"\n"
        try:
            with self.path.open("ab") as file:
                file.truncate(self._whole)
                file.write(line)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise cannot_write(self.path, error) from None
        self._whole += len(line)
