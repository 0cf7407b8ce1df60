"""The cache key of a program: its bytecode, and every function, constant and layout that it can reach.

Source text plays no part, so a game from a notebook cell is cached like any other, and a comment is free.
"""

from __future__ import annotations

import dataclasses
import enum
import functools
import hashlib
import inspect
import sys
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from plyforge.jit.kinds import Kind, Layout, layout_of


def is_library(module: str | None) -> bool:
    """Whether Numba, rather than we, must know how to compile what this module defines."""
    top = (module or "").partition(".")[0]
    if top in ("numpy", "numba", "scipy"):
        return True
    if top not in sys.stdlib_module_names or top not in sys.modules:
        return False
    file = getattr(sys.modules[top], "__file__", None)
    return file is None or Path(file).is_relative_to(Path(inspect.__file__).parent) or not file.endswith(".py")


def plain_function(value: Any) -> FunctionType | None:
    """The Python function behind `value`, if it is ours or a user's."""
    if not callable(value) or isinstance(value, type):
        return None
    value = getattr(value, "py_func", value)  # an entry, or a function that the user gave to Numba
    if hasattr(value, "cache_info"):
        value = value.__wrapped__
    return value if isinstance(value, FunctionType) and not is_library(value.__module__) else None


@functools.cache
def _compiler_version() -> bytes:
    files = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.blake2b(
        b"".join(file.read_bytes() for file in files) + (sys.version + np.__version__).encode()
    ).digest()


class _Walk:
    def __init__(self) -> None:
        self.hash = hashlib.blake2b(_compiler_version(), digest_size=12)
        self.seen: dict[int, tuple[int, Any]] = {}
        self.names: set[str] = set()
        self.owners: list[Any] = []  # classes and modules, whose members count once code names them

    def note(self, *parts: Any) -> None:
        self.hash.update(repr(parts).encode())

    def visit(self, value: Any) -> None:
        if value is None or isinstance(value, int | float | str | bytes | range | np.generic | enum.Enum):
            return self.note(value)
        if isinstance(value, tuple | list):
            if all(type(item) is int for item in value):
                return self.note(value)
            self.note(type(value).__name__, len(value), getattr(value, "_fields", None))
            return self.visit_all(value)
        if isinstance(value, set | frozenset):
            return self.note(sorted(map(repr, value)))
        if id(value) in self.seen:
            return self.note("again", self.seen[id(value)][0])
        self.seen[id(value)] = len(self.seen), value
        self.visit_object(value)

    def visit_all(self, values: Any) -> None:
        for value in values:
            self.visit(value)

    def visit_object(self, value: Any) -> None:
        if function := plain_function(value):
            self.visit_function(function)
        elif isinstance(value, np.ndarray):
            self.note(value.dtype.str, value.shape)
            self.hash.update(value.tobytes())
        elif isinstance(value, dict):
            self.visit_all(value.items())
        elif isinstance(value, staticmethod | classmethod | property):
            self.note(type(value).__name__)
            self.visit(value.fget if isinstance(value, property) else value.__func__)
        elif isinstance(value, enum.EnumType):
            self.note(dict(value.__members__))
        elif isinstance(value, type | ModuleType):
            if is_library(value.__module__ if isinstance(value, type) else value.__name__):
                return self.note(value.__name__)
            self.owners.extend(value.__mro__[:-1] if isinstance(value, type) else [value])
            if hasattr(value, "__layout__") and isinstance(value, type):
                self.visit(layout_of(value))
        elif dataclasses.is_dataclass(value):
            self.note(type(value).__name__)
            self.visit_all(getattr(value, field.name) for field in dataclasses.fields(value))
            self.visit(None if isinstance(value, Layout | Kind) else type(value))
        elif hasattr(value, "__metadata__"):
            self.note(value.__metadata__)
        else:
            self.note(type(value).__name__, getattr(value, "__name__", None))

    def visit_function(self, function: FunctionType) -> None:
        self.note(vars(function).get("always_inline"), vars(function).get("only_iterated"))
        self.visit((function.__defaults__, function.__kwdefaults__))
        self.visit_all(cell.cell_contents for cell in function.__closure__ or ())
        self.visit_code(function.__code__, function.__globals__)

    def visit_code(self, code: CodeType, scope: dict[str, Any]) -> None:
        self.note(code.co_code, code.co_names, code.co_varnames, code.co_exceptiontable, code.co_argcount)
        self.names.update(code.co_names)
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                self.visit_code(constant, scope)
            else:
                self.visit(constant)
        for name in code.co_names:
            if name in scope and not name.startswith("__"):
                self.note(name)
                self.visit(scope[name])

    def visit_members(self) -> None:
        done: set[tuple[int, str]] = set()
        while pending := [
            (index, name)
            for index, owner in enumerate(self.owners)
            for name in sorted(self.names & vars(owner).keys())
            if (index, name) not in done
        ]:
            done.update(pending)
            for index, name in pending:
                member = vars(self.owners[index])[name]
                if isinstance(member, property) or not hasattr(member, "__set__"):  # fields are in the layout
                    self.note(index, name)
                    self.visit(member)


def digest_of(*values: Any) -> str:
    walk = _Walk()
    walk.visit(values)
    walk.visit_members()
    return walk.hash.hexdigest()
