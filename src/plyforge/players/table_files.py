"""The key `tables`: a file from `solve`, or a folder from `tables`. All players of a process share what is read."""

from __future__ import annotations

import functools
import threading
from pathlib import Path

from plyforge.errors import PlyforgeError
from plyforge.game.rules import Rules
from plyforge.solving.tables import Tables

_reading = threading.Lock()


@functools.lru_cache(maxsize=2)
def _read(rules: Rules, path: Path, _changed: int) -> Tables:
    if path.is_dir():
        from plyforge.endgames.folder import read_endgames  # it loads chess and checkers

        return read_endgames(rules, path)
    from plyforge.solving.solution_file import read_solution

    return read_solution(rules, path).solved


def load_tables(rules: Rules, source: str) -> Tables:
    path = Path(source).expanduser().resolve()
    if not path.exists():
        raise PlyforgeError(
            f"There are no tables at {path}. Give a file from `plyforge solve`, or a folder from `plyforge tables`."
        )
    with _reading:
        return _read(rules, path, path.stat().st_mtime_ns)
