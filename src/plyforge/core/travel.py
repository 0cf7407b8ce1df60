"""A game in a form that another process, perhaps on another machine, can rebuild. Users' files go as source."""

from __future__ import annotations

import functools
import hashlib
import sys
import tempfile
from pathlib import Path
from typing import Any, TypeAlias

from plyforge.core.loading import FILE_MODULE, compile_game, game_in_file
from plyforge.core.rules import Rules
from plyforge.core.storage import write_atomically

Files: TypeAlias = tuple[tuple[str, bytes], ...]


@functools.cache
def _source_files(module_name: str) -> Files:
    """A game's file, then the modules that were imported from its folder."""
    module = sys.modules[module_name]
    path = Path(str(module.__file__))
    files = [(path.name, vars(module)["__source__"])]
    for name, other in sorted(sys.modules.copy().items()):
        file = Path(getattr(other, "__file__", None) or "")
        stem = path.parent.joinpath(*name.split("."))
        if file in (stem.parent / f"{stem.name}.py", stem / "__init__.py") and name.split(".")[0] != "plyforge":
            files.append((file.relative_to(path.parent).as_posix(), file.read_bytes()))
    return tuple(files)


@functools.cache
def _scratch_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="plyforge-")


@functools.cache
def _from_files(files: Files, module_name: str, class_name: str) -> Rules:
    if module_name in sys.modules:
        return compile_game(getattr(sys.modules[module_name], class_name))
    folder = Path(_scratch_folder().name) / hashlib.sha256(repr(files).encode()).hexdigest()[:16]
    for name, source in files:
        write_atomically(folder / name, source)
    return compile_game(game_in_file(f"{folder / files[0][0]}:{class_name}"))


def reduced(rules: Rules) -> tuple[Any, ...]:
    """What `pickle` needs."""
    game = rules.game
    if game.__module__.startswith(FILE_MODULE):
        return _from_files, (_source_files(game.__module__), game.__module__, game.__name__)
    return compile_game, (game,)
