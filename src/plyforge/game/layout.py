"""Where the cells of a default picture lie, if not in plain rows. `geometry.layouts` finds that out by play."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

Point: TypeAlias = tuple[float, float]  # right and down, in squares


@dataclass(frozen=True)
class Layout:
    field: str = ""  # the board that the rest is about
    places: tuple[Point, ...] = ()  # of each of its cells
    is_hexagonal: bool = False
    lines: tuple[tuple[int, int], ...] = ()  # between cells, along which pieces move
    roller: str = ""  # the field that tells whose turn it is while chance decides


PLAIN = Layout()
