"""The games that a method learns from, read a little at a time."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from plyforge.analysis.agreement import GameLine
from plyforge.errors import PlyforgeError
from plyforge.game.rules import Rules
from plyforge.games.record_files import readable

_last_read: dict[Any, list[GameLine]] = {}  # an experiment learns from one file many times


def require_moves(rules: Rules, files: tuple[Path, ...]) -> None:
    if not any(record.end.ply for record in readable(rules, files, lambda _: None)):
        raise PlyforgeError(f"There are no moves in {', '.join(map(str, files))}. Give games, not bare positions.")


def recorded_games(rules: Rules, files: tuple[Path, ...]) -> Iterator[GameLine]:
    key = rules, *((file.resolve(), file.stat().st_mtime_ns, file.stat().st_size) for file in files)
    if key in _last_read:
        yield from _last_read[key]
        return
    games = []
    for record in readable(rules, files):
        games.append(GameLine.to(record.end))
        yield games[-1]
    _last_read.clear()
    _last_read[key] = games
