"""Python's objects as values of compiled code: their types, and the read-only data that holds them."""

from __future__ import annotations

import enum
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from plyforge.jit.compiler.inference import Inference
from plyforge.jit.compiler.objects import FROZEN, flag_of, has_flags, struct_of
from plyforge.jit.compiler.types import (
    BITS,
    BOOL,
    INT,
    ITEM,
    NEVER,
    PARTS,
    WIDE,
    ZERO,
    Array,
    Bound,
    Buffer,
    Bundle,
    Keywords,
    Number,
    Object,
    Static,
    Tuple,
    Type,
    Union,
    Value,
    number_of,
    real,
)
from plyforge.jit.compiler.unit import Gap, Refusal
from plyforge.jit.digest import is_library
from plyforge.jit.kinds import Renumbered
from plyforge.jit.primitives import PythonArray
from plyforge.jit.runtime.support import STAND_INS, Items, NamedValues, Words

LONGEST_FIXED_TUPLE = 16
NUMERIC_DTYPES = frozenset("bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64".split())
CONSTANT = "a value of the module or class is constant. Keep what changes in a field, such as `numbers(9)`"
TOO_LARGE = "compiled integers have 64 bits, and this constant needs more. Use several bitboards"
ESCAPED_BYTES = np.array([f"\\{byte:02X}" for byte in range(256)], "S3")


def integer_type(least: int, most: int) -> Number:
    if -(1 << 63) <= least and most < 1 << 63:
        return INT
    if 0 <= least and most < 1 << 64:
        return BITS
    if max(-least, most) > 1 << 64:
        raise Refusal(TOO_LARGE)
    return WIDE


def _parts_of(value: Any) -> tuple[Any, ...]:
    if type(value) in PARTS:
        return tuple(getattr(value, name) for name in PARTS[type(value)])
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, BuiltinMethodType):
        return getattr(type(value.__self__), value.__name__), value.__self__
    return tuple(value.values() if isinstance(value, NamedValues) else value)


def _attributes_of(value: Any) -> dict[str, Any]:
    slots = (name for base in type(value).__mro__ for name, member in vars(base).items() if _is_slot(member))
    found = {name: getattr(value, name) for name in slots if hasattr(value, name)} | getattr(value, "__dict__", {})
    if isinstance(value, enum.Enum):
        own = {name: each for name, each in found.items() if not name.startswith("_")}
        return own | {"name": value.name, "value": value.value}
    return found


def _identity(value: Any) -> Any:
    """Equal for constants that cannot be told apart. Folding makes numbers and tuples anew in every round."""
    if isinstance(value, tuple) or type(value) in PARTS:
        return type(value), *map(_identity, _parts_of(value))
    return (
        (type(value), repr(value))
        if type(value) in (bool, int, float, str, bytes) or isinstance(value, np.generic)
        else id(value)
    )


def _is_slot(member: Any) -> bool:
    return inspect.ismemberdescriptor(member)


def is_users_class(cls: type) -> bool:
    """Whether compiled code can have its instances as objects with attributes."""
    if cls is SimpleNamespace or getattr(cls, "is_object", False):
        return True
    if issubclass(cls, enum.Enum):
        return not is_library(cls.__module__)
    plain = all(not is_library(base.__module__) or base.__name__ in ("ABC", "Generic") for base in cls.__mro__[:-1])
    return plain and cls is not object and not hasattr(cls, "__layout__") and not cls.__module__.startswith("plyforge.")


@dataclass
class _Stored:
    """An object that has an address."""

    original: Any  # kept, so that no other object gets its id
    name: str
    type: Any
    contents: dict[str, Any]


class Constants:
    """The constants of one program."""

    def __init__(self, inference: Inference, renumbered: bool) -> None:
        self.inference = inference
        self.renumbered = renumbered
        self.stored: dict[Any, _Stored] = {}
        self.derivations: dict[tuple[int, Any], tuple[Any, Any]] = {}

    def derived(self, value: Any, derive: Callable[[Any], Any]) -> Any:
        """`derive(value)`, as the same object in every round."""
        if (id(value), derive) not in self.derivations:
            self.derivations[id(value), derive] = value, derive(value)
        return self.derivations[id(value), derive][1]

    def table_of(self, items: tuple[Any, ...]) -> Value:
        """A buffer of the items, for an index that is not known yet."""
        return self.value_of(self.derivations.setdefault((0, _identity(items)), (items, Items(items)))[1])

    def _numbered(self, value: Any) -> Any:
        """With plain integers for the renumbered ones: the value itself, or those that it holds directly."""
        if isinstance(value, Renumbered):
            return int(value) if self.renumbered else value.former
        if type(value) is tuple and any(isinstance(item, Renumbered) for item in value):
            return tuple(map(self._numbered, value))
        if type(value) in (set, frozenset, dict) and any(isinstance(key, Renumbered) for key in value):
            return self.derived(value, self._with_numbered_keys)
        return value

    def _with_numbered_keys(self, table: Any) -> Any:
        keys = map(self._numbered, table)
        return dict(zip(keys, table.values(), strict=True)) if isinstance(table, dict) else type(table)(keys)

    def value_of(self, value: Any) -> Value:
        value = self._numbered(value)
        kind = self.type_of(value)
        return Value(kind, self._literal(value, kind), value)

    def type_of(self, value: Any) -> Type:
        value = self._numbered(value)
        cls = type(value)
        if cls is int:
            return integer_type(value, value)
        if cls in (bool, float):
            return Number(cls.__name__)
        if isinstance(value, np.generic) and value.dtype.name in NUMERIC_DTYPES:
            return Number(number_of(value.dtype.name).kind, value.dtype.name)
        if isinstance(value, np.ndarray) and value.dtype.name in NUMERIC_DTYPES and value.ndim:
            return self._array(value).type
        if isinstance(value, np.ndarray | np.generic):
            raise Gap(f"an array or number of the dtype {value.dtype} does not exist in compiled code")
        is_named_tuple = isinstance(value, tuple) and hasattr(cls, "_fields")
        if is_named_tuple or cls in PARTS or (cls is tuple and len(value) <= LONGEST_FIXED_TUPLE):
            return Tuple(tuple(map(self.type_of, _parts_of(value))), cls)
        if cls is NamedValues:
            return Keywords(tuple(map(self.type_of, value.values())), tuple(value))
        if cls is MethodType or (cls is BuiltinMethodType and type(value.__self__) in STAND_INS):
            return Bound(tuple(map(self.type_of, _parts_of(value))), None)
        is_code = isinstance(value, type | FunctionType | ModuleType) or hasattr(value, "py_func")
        if not is_code and (hasattr(STAND_INS.get(cls), "contents") or isinstance(value, Items) or is_users_class(cls)):
            return self._object(value).type
        return Static(value)

    def _array(self, array: np.ndarray) -> _Stored:
        if id(array) not in self.stored:
            dtype = array.dtype.name
            kind = Array(dtype, array.ndim, dtype, plain=isinstance(array, PythonArray), refusal=CONSTANT)
            self.stored[id(array)] = _Stored(array, f"@constant{len(self.stored)}", kind, {})
        return self.stored[id(array)]

    def _object(self, value: Any) -> _Stored:
        key = _identity(value)
        if key in self.stored:
            return self.stored[key]
        cls = Buffer if isinstance(value, Items) else type(value)
        kind = self.inference.object_at(("constant", key), cls)
        stored = self.stored[key] = _Stored(value, f"@constant{len(self.stored)}", kind, {})
        self.inference.changed |= not kind.shape.root.has_constants
        kind.shape.root.has_constants = True
        if isinstance(value, Items):
            self.inference.widen(kind.shape, ITEM, self._common_type(value))
            return stored
        try:
            stored.contents = _attributes_of(value) if has_flags(cls) else STAND_INS[cls].contents(value)
        except TypeError as error:
            raise Refusal(str(error)) from None
        if has_flags(cls):
            stored.contents |= {flag_of(name): True for name in stored.contents}
        for name, content in stored.contents.items():
            self.inference.widen(kind.shape, name, self.type_of(content))
        return stored

    def _common_type(self, items: Items) -> Type:
        if isinstance(items, Words):
            return BITS
        present = [item for item in items if item is not Items.UNUSED]
        if present and all(type(item) is int for item in present):  # a table of masks is one of bitboards
            return integer_type(min(present), max(present))
        common: Type = NEVER
        for item in present:
            common = self.inference.join(common, self.type_of(item))
        return common

    def _literal(self, value: Any, kind: Type) -> str:
        """The constant as a type that was joined from its own."""
        value = self._numbered(value)
        if isinstance(kind, Number):
            return real(float(value)).ir if kind.kind == "float" else str(int(value))
        if isinstance(kind, Union):
            family = self.type_of(value).family
            index = [member.family for member in kind.members].index(family)
            members = [f"{member.llvm} {ZERO}" for member in kind.members]
            members[index] = self._operand(value, kind.members[index])
            return f"{{i8 {index}, {', '.join(members)}}}"
        if isinstance(kind, Bundle):
            return "{" + ", ".join(map(self._operand, _parts_of(value), kind.items)) + "}"
        if isinstance(kind, Array):
            strides = [int(np.prod(value.shape[axis + 1 :])) for axis in range(value.ndim)]
            return f"{{ptr {self._array(value).name}, {', '.join(f'i64 {n}' for n in (*value.shape, *strides))}}}"
        if isinstance(kind, Object):
            stored = self._object(value)
            self.inference.merge(kind.shape, stored.type.shape)  # a short tuple has had no shape until now
            return stored.name
        return ZERO

    def _operand(self, value: Any, kind: Type) -> str:
        return f"{kind.llvm} {ZERO if value is Items.UNUSED else self._literal(value, kind)}"

    def definitions(self) -> list[str]:
        """The LLVM globals. Writing them may widen a shape, and then the program needs another round."""
        lines: list[str] = []
        while len(lines) < len(self.stored):
            for stored in list(self.stored.values())[len(lines) :]:
                lines.append(f"{stored.name} = internal constant {self._data(stored)}")
        return lines

    def _data(self, stored: _Stored) -> str:
        if isinstance(stored.type, Array):
            content = np.frombuffer(stored.original.tobytes(), np.uint8)
            return f'[{len(content)} x i8] c"{ESCAPED_BYTES[content].tobytes().decode()}", align 64'
        shape = stored.type.shape.root
        if stored.type.cls is Buffer:
            item = shape.fields[ITEM]
            items = ", ".join(self._operand(each, item) for each in stored.original)
            return f"[{len(stored.original)} x {item.llvm}] [{items}], align 16"
        if shape.has_new_objects:
            self.inference.widen(shape, FROZEN, BOOL)
        contents = stored.contents | {FROZEN: True}
        fields = [self._operand(contents.get(name, Items.UNUSED), kind) for name, kind in list(shape.fields.items())]
        return f"{struct_of(stored.type)} {{{', '.join(fields)}}}"
