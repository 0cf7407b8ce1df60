"""Finds what a class offers under a name. For a class of Python's own, the runtime's stand-in answers."""

from __future__ import annotations

import dataclasses
import enum
from typing import Any

from plyforge.jit.compiler.translator import Arguments, Translator
from plyforge.jit.compiler.types import Bound, Static, Value
from plyforge.jit.compiler.unit import Refusal
from plyforge.jit.digest import is_library, plain_function
from plyforge.jit.runtime import instances
from plyforge.jit.runtime.support import STAND_INS

MISSING: Any = object()
MAGIC = ("__new__", "__del__", "__getattr__", "__getattribute__", "__setattr__")


def _is_generated(member: Any) -> bool:
    """Whether `dataclass` or `namedtuple` has written the method, so that it has no source."""
    code = getattr(getattr(member, "__wrapped__", member), "__code__", None)
    return code is not None and (code.co_filename == "<string>" and "__create_fn__" in code.co_qualname)


def _sources(cls: type, after: type | None) -> list[type]:
    """The classes whose dictionaries are searched, in order."""
    found: list[type] = []
    for base in cls.__mro__[cls.__mro__.index(after) + 1 if after else 0 :]:
        if base in (enum.Enum, enum.Flag):
            found.append(instances.Member if base is enum.Enum else instances.Flag)
        elif base in STAND_INS and not issubclass(cls, enum.Enum):
            found += STAND_INS[base].__mro__[:-1]
        elif not is_library(base.__module__):
            found.append(base)
    return found


def member_of(cls: type, name: str, after: type | None = None) -> Any:
    """The function, property or constant, or MISSING. With `after`, as `super` would find it."""
    for source in _sources(cls, after):
        if name in vars(source):
            member = vars(source)[name]
            if dataclasses.is_dataclass(source) and _is_generated(member):
                return vars(instances.Dataclass).get(name, MISSING)
            if is_library(getattr(member, "__module__", None)) and callable(member) and not isinstance(member, type):
                if not hasattr(member, "__wrapped__") and name.startswith("_"):
                    continue  # copied in by the metaclass of an enumeration or a named tuple
            return member
    return MISSING


def refuse_if_magic(cls: type) -> None:
    """Refuse a class that changes how objects are made, or how their attributes are found."""
    for base in cls.__mro__:
        for name in MAGIC:
            member = vars(base).get(name)
            is_written = plain_function(getattr(member, "__func__", member)) and not _is_generated(member)
            if is_written and not (name == "__new__" and "_fields" in vars(base)):
                raise Refusal(f"{cls.__name__} has {name}, which compiled code lacks")
    if not is_library(type(cls).__module__):
        raise Refusal(f"{cls.__name__} has a metaclass, which compiled code lacks")


def method_of(owner: Value, name: str) -> Any:
    """The function behind a special method such as `__len__`, or None."""
    return None if isinstance(owner.type, Static) else plain_function(member_of(owner.type.python, name))


def call_method(tr: Translator, owner: Value, name: str, *arguments: Value) -> Value | None:
    """None if there is no such method."""
    method = method_of(owner, name)
    return tr.call(tr.constant(method), Arguments([owner, *arguments])) if method else None


def bound_to(tr: Translator, function: Any, receiver: Value) -> Value:
    return tr.pack([tr.constant(function), receiver], None, Bound)
