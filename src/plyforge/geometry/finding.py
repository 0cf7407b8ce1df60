"""Finds a game's geometry, step by step, and keeps it in the cache."""

from __future__ import annotations

import contextlib
import functools
import sys
from pathlib import Path

from plyforge.game.rules import Rules
from plyforge.geometry.boards import MOST_CELLS, find_boards
from plyforge.geometry.description import Geometry, described_fields
from plyforge.geometry.marks import with_marks
from plyforge.geometry.neighbourhood import with_neighbourhood
from plyforge.geometry.sample import sample_games
from plyforge.geometry.symmetries import with_symmetries
from plyforge.geometry.territory import with_territory
from plyforge.geometry.touches import with_touches
from plyforge.jit.digest import digest_of
from plyforge.storage.cache import read_cache, write_cache

STEPS = (with_marks, with_symmetries, with_neighbourhood, with_territory, with_touches)


def find_geometry(rules: Rules) -> Geometry:
    sample = sample_games(rules)
    geometry = Geometry(described_fields(rules.game), *find_boards(rules, sample))
    if 0 < geometry.cell_count <= MOST_CELLS:
        for step in STEPS:
            geometry = step(rules, geometry, sample)
    return geometry


@functools.lru_cache(maxsize=16)
def geometry_of(rules: Rules) -> Geometry:
    sources = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
    name = f"{digest_of(rules.play_digest, sources)}.geometry"
    if stored := read_cache(name):
        return Geometry.from_json(stored)
    with contextlib.redirect_stdout(sys.stderr):
        geometry = find_geometry(rules)
    write_cache(name, geometry.as_json().encode())
    return geometry
