"""Numba types for records, pointers, functions and vector lanes."""

from __future__ import annotations

from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.extending import models, register_model

from plyforge.jit import kinds

BYTE = ir.IntType(8)
WORD = ir.IntType(64)
ADDRESS = BYTE.as_pointer()


class Keyed(types.Type):
    """A type that is identified by its `parts`."""

    def __init__(self, *parts: Any) -> None:
        self.parts = parts
        super().__init__(getattr(parts[0], "__name__", None) or str(parts[0]))

    @property
    def key(self) -> Any:
        return self.parts

    @property
    def mangling_args(self) -> Any:
        return type(self).__name__, (self._code,)


class Record(Keyed):
    """A reference to an instance of a class with a layout."""

    def __init__(self, cls: type, after: type | None = None) -> None:
        super().__init__(cls, after)
        self.cls = cls
        self.after = after  # as in super(): members are sought after this base
        self.layout = kinds.layout_of(cls)

    def member(self, name: str) -> Any:
        bases = self.cls.__mro__
        for base in bases[bases.index(self.after) + 1 if self.after else 0 :]:
            if name in vars(base):
                return vars(base)[name]
        raise AttributeError(name)

    def unify(self, _context: Any, other: Any) -> Any:
        return self if isinstance(other, Record) and issubclass(other.cls, self.cls) else None


class Pointer(Keyed):
    """The address of numbers or of records."""

    def __init__(self, item: Any) -> None:
        super().__init__(item)
        self.item = item


class Callee(Keyed):
    """A Python function, perhaps bound to a record; or, with a signature instead, a function's address."""

    def __init__(self, function: Any, receiver: Record | None = None) -> None:
        super().__init__(function, receiver)
        self.function, self.receiver = function, receiver


class KindName(Keyed):
    """A record class or an array annotation, named in code."""


class Lanes(Keyed):
    def __init__(self, item: Any, count: int) -> None:
        super().__init__(item, count)
        self.item, self.count = item, count


for _type in (Record, Pointer, Callee, KindName):
    register_model(_type)(models.OpaqueModel)


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager[lanes.item].get_value_type(), lanes.count))


def number_type(dtype: str) -> Any:
    return from_dtype(np.dtype(dtype))


def widened(kind: Any) -> Any:
    """Narrow numbers are for storage. Arithmetic has int64, uint64 (bitboards) and float64."""
    kind = types.unliteral(kind)
    if isinstance(kind, types.BaseAnonymousTuple) and len(kind):
        return types.BaseTuple.from_types([widened(item) for item in kind])
    if isinstance(kind, types.Integer) and kind.bitwidth < 64:
        return types.int64
    return types.float64 if isinstance(kind, types.Float) else kind


def type_of(kind: kinds.Kind | None) -> Any:
    match kind:
        case kinds.Scalar(dtype):
            return widened(number_type(dtype))
        case kinds.Block(dtype, shape):
            return types.Array(number_type(dtype), len(shape), "C")
        case kinds.Pointer(dtype):
            return Pointer(number_type(dtype))
        case kinds.Reference(record):
            return Record(record)
        case kinds.Records(record):
            return Pointer(Record(record))
        case kinds.Function():
            return Callee(kind)
    return types.none


def c_type(kind: kinds.Kind | None) -> Any:
    """How a value crosses between programs: as a word, a double or an address."""
    if isinstance(kind, kinds.Scalar):
        return ir.DoubleType() if kind.dtype.startswith("float") else WORD
    return ir.VoidType() if kind is None else ADDRESS


def c_function(signature: kinds.Function) -> Any:
    return ir.FunctionType(c_type(signature.result), [c_type(kind) for kind in signature.arguments])


def to_c(builder: Any, value: Any) -> Any:
    return builder.zext(value, WORD) if value.type == ir.IntType(1) else value


def from_c(builder: Any, value: Any, kind: Any) -> Any:
    return builder.trunc(value, ir.IntType(1)) if kind == types.boolean else value
