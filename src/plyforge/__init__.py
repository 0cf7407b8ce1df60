"""Write a game's rules as a Python class. Plyforge compiles it, teaches itself to play, and plays you.

`__all__` is the whole public API. Its names load on first use, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from plyforge.core.errors import GameError as GameError
    from plyforge.core.errors import MoveError as MoveError
    from plyforge.core.errors import PlyforgeError as PlyforgeError
    from plyforge.core.errors import PositionError as PositionError
    from plyforge.core.fields import bitboard as bitboard
    from plyforge.core.fields import bitboards as bitboards
    from plyforge.core.fields import cells as cells
    from plyforge.core.fields import number as number
    from plyforge.core.fields import numbers as numbers
    from plyforge.core.game import CHANCE as CHANCE
    from plyforge.core.game import Game as Game
    from plyforge.core.native.primitives import duplicate as duplicate
    from plyforge.core.native.primitives import highest_bit as highest_bit
    from plyforge.core.native.primitives import lowest_bit as lowest_bit
    from plyforge.core.native.primitives import popcount as popcount
    from plyforge.core.native.primitives import scratch as scratch
    from plyforge.core.native.primitives import table as table
    from plyforge.core.native.primitives import unsigned as unsigned
    from plyforge.core.position import Position as Position

__version__ = "0.1.0"

_HOMES = {
    "core.errors": "GameError MoveError PlyforgeError PositionError",
    "core.fields": "bitboard bitboards cells number numbers",
    "core.game": "CHANCE Game",
    "core.native.primitives": "duplicate highest_bit lowest_bit popcount scratch table unsigned",
    "core.position": "Position",
}
_MODULE_OF = {name: module for module, names in _HOMES.items() for name in names.split()}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'plyforge' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"plyforge.{_MODULE_OF[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
