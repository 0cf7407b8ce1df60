"""The runs folder. A page knows its runs, books and memories by name, and nothing outside it."""

from __future__ import annotations

import contextlib
import re
from pathlib import Path
from typing import Any

from plyforge.errors import PlyforgeError
from plyforge.storage.folder import RECIPE_FILE, read_recipe

NAME = re.compile(r"\w(?:[\w .+-]{0,62}[\w+-])?")
DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # no files on Windows
BOOKS = (".book", ".bin")
MEMORIES = (".rote",)
RECORDS = (".pdn", ".pgn", ".ggf", ".wtb", ".mat", ".sgf", ".txt", ".jsonl", ".gz")


class RunsFolder:
    def __init__(self, root: Path) -> None:
        self.root = root.expanduser().resolve()
        if self.root.exists() and not self.root.is_dir():
            raise PlyforgeError(f"{root} is no folder. Give --runs a folder, which need not exist yet.")

    def path(self, name: str, suffixes: tuple[str, ...] = ("",)) -> Path:
        """It need not exist. A link that leads out of the folder is refused."""
        if not NAME.fullmatch(name) or DEVICES.fullmatch(name):
            raise PlyforgeError(
                f"{name[:80]!r} cannot be a name. Use up to 64 letters, digits and hyphens, without a path."
            )
        if not name.lower().endswith(suffixes):
            raise PlyforgeError(f"{name!r} is the wrong kind of file. Its name must end in {' or '.join(suffixes)}.")
        path = self.root / name
        parts = [path, *(path.iterdir() if path.is_dir() else ())]
        if not all(part.resolve().is_relative_to(self.root) for part in parts):
            raise PlyforgeError(f"{name} is or holds a link out of the runs folder. Put a copy there instead.")
        return path

    def _entries(self, suffixes: tuple[str, ...] = ("",)) -> list[Path]:
        found = []
        for entry in self.root.iterdir() if self.root.is_dir() else ():
            with contextlib.suppress(PlyforgeError, OSError, RuntimeError):  # the last is a loop of links
                found.append(self.path(entry.name, suffixes))
        return sorted(found)

    def files(self, suffixes: tuple[str, ...]) -> list[str]:
        return [path.name for path in self._entries(suffixes) if path.is_file()]

    def runs(self) -> dict[str, dict[str, Any]]:
        """The recipe of each training run, the newest first."""
        folders = [path for path in self._entries() if (path / RECIPE_FILE).is_file()]
        recipes = {}
        for folder in sorted(folders, key=lambda path: -(path / RECIPE_FILE).stat().st_mtime):
            with contextlib.suppress(PlyforgeError):
                if (recipe := read_recipe(folder)).get("job") == "train":
                    recipes[folder.name] = recipe
        return recipes
