"""Games that live in a script or a notebook, where a later cell can change what the class relies on."""

from __future__ import annotations

import dis
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

from plyforge.core.game import Game
from plyforge.jit.digest import digest_of


def is_in_script(game: type[Game]) -> bool:
    return game.__module__ == "__main__"


def _global_names(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _global_names(inner)


def parts_of(game: type[Game]) -> list[Any]:
    """The class's methods, the script's functions that they call, and all else that they read."""
    waiting: list[Any] = [game]
    parts, seen = [], set[int]()
    for value in waiting:
        value = value.fget if isinstance(value, property) else getattr(value, "__func__", value)
        if not isinstance(value, FunctionType | type) or value.__module__ != game.__module__:
            parts.append(value)
        elif id(value) not in seen:
            seen.add(id(value))
            if isinstance(value, type):
                waiting += (member for name, member in vars(value).items() if not name.endswith("_"))
                waiting += value.__bases__
            else:
                parts.append(value)
                waiting += (value.__globals__.get(name) for name in _global_names(value.__code__))
    return parts


def edition_of(game: type[Game]) -> tuple[Any, ...]:
    """Changes when the game does. Only a script's game can change without becoming a new class."""
    if not is_in_script(game):
        return ()
    parts = parts_of(game)
    codes = (part.__code__ for part in parts if isinstance(part, FunctionType))
    return digest_of([part for part in parts if not callable(part)]), *codes
