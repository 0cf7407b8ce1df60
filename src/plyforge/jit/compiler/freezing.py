"""The constants of modules and classes, put into forms that compile."""

from __future__ import annotations

import contextlib
import dataclasses
import enum
import random
from types import ModuleType
from typing import Any

import numpy as np
from numba.core import ir, ir_utils
from numba.core.errors import TypingError

from plyforge.jit.compiler.constants import NUMBER, SHORT, Frozen, common_type
from plyforge.jit.compiler.dictionaries import FrozenDictionary
from plyforge.jit.compiler.standins import OURS, heap_scratch
from plyforge.jit.digest import is_library
from plyforge.jit.primitives import scratch

RANDOM_ADVICE = (
    "a search cannot look past random numbers. Set `turn` to plyforge.CHANCE instead, and yield the outcomes in `moves`"
)


def freeze(value: Any) -> Any:
    if isinstance(value, enum.Enum) and isinstance(value, int):
        return int(value)
    if isinstance(value, np.ndarray):
        return np.ascontiguousarray(value.view(np.ndarray))
    if isinstance(value, dict):
        with contextlib.suppress(TypeError):
            return FrozenDictionary(value)
    if isinstance(value, set | frozenset | range):
        value = list(value)
    if not isinstance(value, tuple | list) or hasattr(value, "_fields"):
        return value
    if all(isinstance(item, NUMBER) for item in value):
        dtype = str(common_type(list(value)))
        if isinstance(value, tuple) and 0 < len(value) <= SHORT:
            return tuple(map(freeze, value)) if dtype == "int64" else tuple(np.array(value, dtype))
        return np.array(value, dtype)
    try:
        return Frozen(value)
    except TypeError:
        return tuple(map(freeze, value))


def _has_members(value: Any) -> bool:
    """Whether it is of no use in compiled code but for its attributes."""
    if isinstance(value, ModuleType):
        return not is_library(value.__name__)
    if not isinstance(value, type):
        return dataclasses.is_dataclass(value)
    plain = type(value) is type and not issubclass(value, tuple | Exception)
    return plain and not is_library(value.__module__)


def _refuse_unfit(value: Any, place: Any) -> None:
    if value is random or value is np.random or isinstance(getattr(value, "__self__", None), random.Random):
        raise TypingError(RANDOM_ADVICE, place)
    numbers = value if isinstance(value, tuple | list) else [value]
    if any(type(number) is int and not -(1 << 63) <= number < 1 << 64 for number in numbers):
        raise TypingError("compiled integers have 64 bits, and this constant needs more. Use several bitboards", place)


def _member(owner: Any, read: ir.Expr) -> Any:
    name = f"{getattr(owner, '__name__', type(owner).__name__)}.{read.attr}"
    if not hasattr(owner, read.attr):
        raise TypingError(f"there is no {name}", read.loc)
    member = getattr(owner, read.attr)
    _refuse_unfit(member, read.loc)
    if isinstance(owner, ModuleType) and is_library(owner.__name__) and not any(member is each for each in OURS):
        return read  # Numba's concern
    return ir.Global(name, member, read.loc)


def freeze_constants(function: Any) -> None:
    """Change a function in Numba's intermediate form. An attribute of a constant becomes a constant itself."""
    owners: dict[str, Any] = {}
    for block in function.blocks.values():
        for assign in block.find_insts(ir.Assign):
            source = assign.value
            if isinstance(source, ir.Expr) and source.op == "getattr" and source.value.name in owners:
                source = assign.value = _member(owners[source.value.name], source)
            if isinstance(source, ir.Global | ir.FreeVar | ir.Const):
                _refuse_unfit(source.value, source.loc)
            if isinstance(source, ir.Global | ir.FreeVar):
                value = source.value
                if isinstance(value, enum.Enum | enum.EnumType | ModuleType) or _has_members(value):
                    owners[assign.target.name] = value
                if _has_members(value) and not hasattr(value, "__layout__"):
                    assign.value = ir.Const(None, source.loc)
                elif isinstance(value, enum.EnumType) and issubclass(value, int):
                    source.value = int
                else:
                    source.value = heap_scratch if value is scratch and function.is_generator else freeze(value)
            elif isinstance(source, ir.Const) and isinstance(source.value, frozenset):
                source.value = tuple(source.value)
    function._definitions = ir_utils.build_definitions(function.blocks)
