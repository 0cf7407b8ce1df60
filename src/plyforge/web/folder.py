"""The runs folder. A page knows its runs, books and memories by name, and nothing outside it."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from plyforge.errors import PlyforgeError
from plyforge.storage.folder import RECIPE_FILE

NAME = re.compile(r'(?![. ])[^\x00-\x1f\ud800-\udfff\\/:*?"<>|]{1,100}(?<![. ])')  # what every system takes, and shows
MOST_PARTS = 3  # of a name with subfolders
DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # no files on Windows
BOOKS = (".book", ".bin")
MEMORIES = (".rote",)
RECORDS = (".pdn", ".pgn", ".ggf", ".wtb", ".mat", ".sgf", ".txt", ".jsonl", ".csv", ".gz", ".zst", ".zip", ".bz2")


class RunsFolder:
    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()
        if self.root.exists() and not self.root.is_dir():
            raise PlyforgeError(f"{root} is no folder. Give --runs a folder, which need not exist yet.")

    def path(self, name: str, suffixes: tuple[str, ...] = ("",)) -> Path:
        """It need not exist. A link that leads out of the folder is refused."""
        steps = name.split("/")
        if len(steps) > MOST_PARTS or not all(NAME.fullmatch(step) and not DEVICES.fullmatch(step) for step in steps):
            raise PlyforgeError(f"{name[:80]!r} cannot be a name. Use up to 100 letters, digits and hyphens.")
        if not name.lower().endswith(suffixes):
            raise PlyforgeError(f"{name!r} is the wrong kind of file. Its name must end in {' or '.join(suffixes)}.")
        path = self.root / name
        parts = [path, *(path.iterdir() if path.is_dir() else ())]
        if not all(part.resolve().is_relative_to(self.root) for part in parts):
            raise PlyforgeError(f"{name} is or holds a link out of the runs folder. Put a copy there instead.")
        return path

    def _entries(self, within: str = "", suffixes: tuple[str, ...] = ("",)) -> dict[str, Path]:
        found = {}
        with contextlib.suppress(OSError):
            for entry in sorted((self.root / within).iterdir()):
                with contextlib.suppress(PlyforgeError, OSError, RuntimeError):  # the last is a loop of links
                    found[within + entry.name] = self.path(within + entry.name, suffixes)
        return found

    def files(self, suffixes: tuple[str, ...]) -> list[str]:
        return [name for name, path in self._entries("", suffixes).items() if path.is_file()]

    def _with_recipes(self, within: str) -> Iterator[tuple[float, str]]:
        for name, path in self._entries(within).items():
            if (path / RECIPE_FILE).is_file():
                yield (path / RECIPE_FILE).stat().st_mtime, name
            elif path.is_dir():
                yield from self._with_recipes(f"{name}/")

    def jobs(self) -> list[str]:
        """The folders of runs, studies and other long jobs, the newest first."""
        return [name for _, name in sorted(self._with_recipes(""), reverse=True)]
