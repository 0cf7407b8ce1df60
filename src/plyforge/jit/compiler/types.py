"""The types of compiled values, and the values themselves."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Hashable
from dataclasses import dataclass, field
from fractions import Fraction
from types import FunctionType, GeneratorType, MethodType
from typing import Any, Final

import numpy as np

from plyforge.jit import kinds


class Type:
    """What a value is while the program runs."""

    @property
    def llvm(self) -> str:
        return "ptr"

    @property
    def python(self) -> type:
        """The class that the value has in Python."""
        return object

    @property
    def family(self) -> Hashable:
        """Two types of one family can be joined into one. Any others make a union."""
        return self

    @property
    def in_arena(self) -> bool:
        """Whether the value may point at memory that the program has allocated."""
        return False

    def __str__(self) -> str:
        name = self.python.__name__
        return f"{'an' if name[0] in 'aeiouAEIOU' else 'a'} {name}"


@dataclass(frozen=True)
class Never(Type):
    """The type of what is never computed, such as an item of a list that stays empty. All inference starts here."""

    @property
    def llvm(self) -> str:
        return "{}"


@dataclass(frozen=True)
class Number(Type):
    """A number of Python's, or with a `dtype` one of NumPy's, whose arithmetic keeps to that dtype."""

    kind: str  # "bool", "float", or one of the integers: "int", "bits" and "wide"
    dtype: str | None = None

    @property
    def llvm(self) -> str:
        return {"bool": "i1", "float": "double", "wide": "i128"}.get(self.kind, "i64")

    @property
    def python(self) -> type:
        if self.dtype:
            return np.dtype(self.dtype).type
        return {"bool": bool, "float": float}.get(self.kind, int)

    @property
    def family(self) -> Hashable:
        return self.python


NEVER: Final = Never()
BOOL: Final = Number("bool")
FLOAT: Final = Number("float")
INT: Final = Number("int")  # signed, in 64 bits
BITS: Final = Number("bits")  # unsigned, in 64 bits: a bitboard
WIDE: Final = Number("wide")  # signed, in 128 bits, and so able to hold either of the two


def number_of(dtype: str) -> Number:
    """The number of Python's that holds any value of a dtype."""
    if dtype == "uint64":
        return BITS
    return {"b": BOOL, "f": FLOAT}.get(np.dtype(dtype).kind, INT)


def storage_of(dtype: str) -> str:
    """The LLVM type in which a dtype lies in memory."""
    return {"float32": "float", "float64": "double"}.get(dtype) or f"i{8 * np.dtype(dtype).itemsize}"


class Static(Type):
    """One object that is known while compiling and takes no room: None, a function, a class or a module."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Static) and self.value is other.value

    def __hash__(self) -> int:
        return id(self.value)

    @property
    def llvm(self) -> str:
        return "{}"

    @property
    def python(self) -> type:
        return type(self.value)

    def __str__(self) -> str:
        return "None" if self.value is None else getattr(self.value, "__name__", None) or super().__str__()


NONE: Final = Static(None)


@dataclass(frozen=True)
class Bundle(Type):
    """A fixed number of values, which are passed together and need no memory."""

    items: tuple[Type, ...]
    label: Any

    @functools.cached_property
    def llvm(self) -> str:
        return "{" + ", ".join(item.llvm for item in self.items) + "}"

    @property
    def family(self) -> Any:
        return type(self), self.label, len(self.items)

    @property
    def in_arena(self) -> bool:
        return any(item.in_arena for item in self.items)


# The classes whose values are fixed tuples of these attributes.
PARTS: Final[dict[type, tuple[str, ...]]] = {
    range: ("start", "stop", "step"),
    slice: ("start", "stop", "step"),
    complex: ("real", "imag"),
    Fraction: ("numerator", "denominator"),
}


class Tuple(Bundle):
    """A tuple whose length is known. Its label is its class, which may also be a named tuple or one of PARTS."""

    @property
    def python(self) -> type:
        label: type = self.label
        return label

    @property
    def family(self) -> Hashable:
        return tuple if self.label is tuple else super().family


class Keywords(Bundle):
    """The `**keywords` of a runtime function, labelled by their names."""


class Closure(Bundle):
    """An inner function, labelled by its definition: the variables that it captures, then its defaults."""

    @property
    def python(self) -> type:
        return FunctionType


class Bound(Bundle):
    """A method: a function and its receiver."""

    @property
    def python(self) -> type:
        return MethodType

    @property
    def family(self) -> Hashable:
        return MethodType, self.items[0]


class Unstarted(Bundle):
    """The arguments of a call of a generator function, which labels it. A loop can take in the function's body."""

    @property
    def python(self) -> type:
        return GeneratorType


@dataclass(frozen=True)
class Generator(Type):
    """A generator that has a frame in memory, so that it can be kept, passed on and resumed."""

    specialisation: Any

    @property
    def python(self) -> type:
        return GeneratorType

    @property
    def in_arena(self) -> bool:
        return True


@dataclass(frozen=True)
class Union(Type):
    """One of several types. A tag says which, and each has room of its own."""

    members: tuple[Type, ...]

    @functools.cached_property
    def llvm(self) -> str:
        return "{i8, " + ", ".join(member.llvm for member in self.members) + "}"

    @property
    def in_arena(self) -> bool:
        return any(member.in_arena for member in self.members)

    def __str__(self) -> str:
        return " or ".join(map(str, self.members))


@dataclass(eq=False)
class Shape:
    """The types of what the objects made in one place hold. Shapes merge when their objects meet in a variable."""

    fields: dict[str, Type] = field(default_factory=dict)
    has_constants: bool = False
    has_new_objects: bool = False
    merged_into: Shape | None = None

    @property
    def root(self) -> Shape:
        shape = self
        while shape.merged_into:
            shape = shape.merged_into
        return shape


@dataclass(frozen=True)
class Object(Type):
    """The address of a list, set, dictionary, string or tuple of any length, or of an object of a user's class."""

    cls: type
    shape: Shape

    @property
    def python(self) -> type:
        return self.cls

    @property
    def family(self) -> Hashable:
        return self.cls

    @property
    def in_arena(self) -> bool:
        return True


class Buffer:
    """The class of the bare memory in which containers keep their items. Its shape has one field, ITEM."""


class Cell:
    """The class of a variable that inner functions share with the function around them. Its one field is ITEM."""


ITEM: Final = "item"


@dataclass(frozen=True)
class Array(Type):
    """A NumPy array: the address of its first item, its lengths, and its strides in items."""

    dtype: str
    ndim: int
    stored_as: str  # a game's field acts as int64, but is stored more narrowly
    plain: bool  # whether its items come out as Python's numbers, like those of fields and tables
    limits: tuple[int, int] | None = None  # of what may be stored
    is_field: bool = False
    refusal: str = ""  # of any change
    is_dense: bool = True  # whether its items surely lie side by side, in reading order

    @property
    def family(self) -> Hashable:
        return dataclasses.replace(self, is_dense=False)

    @property
    def llvm(self) -> str:
        return "{ptr" + ", i64" * (2 * self.ndim) + "}"

    @property
    def python(self) -> type:
        return np.ndarray

    @property
    def in_arena(self) -> bool:
        return True

    def __str__(self) -> str:
        return "an array"


@dataclass(frozen=True)
class Record(Type):
    """The address of an instance of a class with a layout: a game or a struct."""

    cls: type

    @property
    def python(self) -> type:
        return self.cls

    @property
    def layout(self) -> kinds.Layout:
        return kinds.layout_of(self.cls)

    @property
    def in_arena(self) -> bool:
        return True  # a copy of a game does


@dataclass(frozen=True)
class Pointer(Type):
    """The address of numbers of a dtype, or of records, with no length and no checks."""

    item: str | Record


@dataclass(frozen=True)
class FunctionPointer(Type):
    signature: kinds.Function


@dataclass(frozen=True)
class Lanes(Type):
    """A vector register."""

    dtype: str
    count: int

    @property
    def llvm(self) -> str:
        return f"<{self.count} x {storage_of(self.dtype)}>"


def type_of_kind(kind: kinds.Kind | None) -> Type:
    match kind:
        case kinds.Scalar(dtype):
            return number_of(dtype)
        case kinds.Block(dtype, shape, limits):
            acts_as = "uint64" if dtype == "uint64" else "int64"
            return Array(acts_as, len(shape), dtype, plain=True, limits=limits, is_field=True)
        case kinds.Pointer(dtype):
            return Pointer(dtype)
        case kinds.Reference(record):
            return Record(record)
        case kinds.Records(record):
            return Pointer(Record(record))
        case kinds.Function():
            return FunctionPointer(kind)
    return NONE


UNKNOWN: Final[Any] = object()


@dataclass(frozen=True)
class Partly:
    """What is known of the items of a bundle. Any of them may be UNKNOWN."""

    items: tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Value:
    """An LLVM operand with its type, and what it is in Python if that is known while compiling."""

    type: Any
    ir: str
    known: Any = UNKNOWN

    @property
    def is_known(self) -> bool:
        return self.known is not UNKNOWN and not isinstance(self.known, Partly)

    def __str__(self) -> str:
        return f"{self.type.llvm} {self.ir}"


ZERO: Final = "zeroinitializer"
TRUE: Final = Value(BOOL, "true", True)
FALSE: Final = Value(BOOL, "false", False)


def static(value: Any) -> Value:
    return Value(Static(value), ZERO, value)


NOTHING: Final = static(None)


def boolean(truth: bool) -> Value:
    return TRUE if truth else FALSE


def integer(number: int) -> Value:
    return Value(INT, str(number), number)


def real(number: float) -> Value:
    return Value(FLOAT, f"0x{int(np.float64(number).view(np.uint64)):016X}", number)


def known_of(value: Value) -> tuple[Any] | None:
    """The value in a tuple of one, if it is known. A slice is known when its three parts are."""
    if value.type.python is slice and isinstance(value.known, Partly):
        return None if any(part is UNKNOWN for part in value.known.items) else (slice(*value.known.items),)
    return (value.known,) if value.is_known else None
