"""Module-level lists and nested tuples, which Numba refuses or compiles slowly, as constant tables."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl, lower_builtin, lower_constant
from numba.extending import intrinsic, make_attribute_wrapper, models, overload, register_model, typeof_impl

SHORT = 8  # a tuple of numbers up to this length stays a tuple, so that it can index a board
NUMBER = (int, float, np.number, np.bool_)


class Table(types.IterableType):
    """A constant sequence whose rows may differ in length."""

    def __init__(self, item: Any) -> None:
        self.item = item
        super().__init__(f"table of {item}")

    @property
    def iterator_type(self) -> Any:
        return TableIterator(self)


class TableIterator(types.SimpleIteratorType):
    def __init__(self, table: Table) -> None:
        self.table = table
        super().__init__(f"iterator of {table}", table.item)


class Frozen:
    def __init__(self, rows: Any) -> None:
        self.rows, self.type = rows, Table(_common_type(list(rows)))


def _common_type(items: list[Any]) -> Any:
    if all(isinstance(item, NUMBER) for item in items):
        if any(isinstance(item, float | np.floating) for item in items):
            return types.float64
        return types.uint64 if any(int(item) >> 63 > 0 for item in items) else types.int64
    if not all(isinstance(item, tuple | list | range) for item in items):
        raise TypeError("a constant list must hold only numbers, or only lists or tuples of them")
    inner = _common_type([part for item in items for part in item])
    if all(isinstance(item, tuple) and 0 < len(item) == len(items[0]) <= SHORT for item in items):
        return types.UniTuple(inner, len(items[0]))
    return Table(inner)


def freeze(value: Any) -> Any:
    """A constant in a form that compiles."""
    if isinstance(value, np.ndarray):
        return np.ascontiguousarray(value.view(np.ndarray))
    if isinstance(value, set | frozenset):
        value = list(value)
    if isinstance(value, range):
        value = list(value)
    if not isinstance(value, tuple | list) or hasattr(value, "_fields"):
        return value
    if all(isinstance(item, NUMBER) for item in value):
        dtype = str(_common_type(list(value)))
        if isinstance(value, tuple) and 0 < len(value) <= SHORT:
            return value if dtype == "int64" else tuple(np.array(value, dtype))
        return np.array(value, dtype)
    try:
        return Frozen(value)
    except TypeError:
        return tuple(map(freeze, value))


@typeof_impl.register(Frozen)
def _type_of_frozen(value: Frozen, _context: Any) -> Any:
    return value.type


@register_model(Table)
class _TableModel(models.StructModel):
    def __init__(self, manager: Any, table: Table) -> None:
        super().__init__(manager, table, [("items", types.voidptr), ("length", types.int64)])


@register_model(TableIterator)
class _IteratorModel(models.StructModel):
    def __init__(self, manager: Any, iterator: TableIterator) -> None:
        members = [("table", iterator.table), ("index", types.EphemeralPointer(types.int64))]
        super().__init__(manager, iterator, members)


make_attribute_wrapper(Table, "length", "length")


def _constant(context: Any, module: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Number):
        return context.get_value_type(kind)(float(value) if kind == types.float64 else int(value))
    item = kind.item if isinstance(kind, Table) else kind.dtype
    items = [_constant(context, module, item, part) for part in value]
    array = ir.Constant(ir.ArrayType(context.get_value_type(item), len(items)), items)
    if not isinstance(kind, Table):
        return array
    stored = cgutils.global_constant(module, module.get_unique_name("table"), array)
    return ir.Constant.literal_struct([stored.bitcast(cgutils.voidptr_t), cgutils.intp_t(len(items))])


@lower_constant(Table)
def _lower_table(context: Any, builder: Any, table: Table, value: Frozen) -> Any:
    return _constant(context, builder.module, table, value.rows)


def _load(context: Any, builder: Any, table: Table, value: Any, index: Any) -> Any:
    items = builder.bitcast(builder.extract_value(value, 0), context.get_value_type(table.item).as_pointer())
    return builder.load(builder.gep(items, [index]))


@intrinsic
def _item(_typing: Any, table: Table, _index: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return _load(context, builder, table, *values)

    return table.item(table, types.int64), generate


def _for_tables(function: Callable[..., Any]) -> Callable[[Callable[..., Any]], None]:
    def register(body: Callable[..., Any]) -> None:
        overload(function, strict=False)(lambda *kinds: body if isinstance(kinds[0], Table) else None)

    return register


@_for_tables(len)
def _length(table: Any) -> Any:
    return table.length


@_for_tables(operator.getitem)
def _get(table: Any, index: Any) -> Any:
    at = np.int64(index)
    if not -table.length <= at < table.length:
        raise IndexError("list index out of range")
    return _item(table, at + table.length if at < 0 else at)


@_for_tables(operator.contains)
def _contains(table: Any, wanted: Any) -> Any:
    for item in table:
        if item == wanted:
            return True
    return False


@lower_builtin("getiter", Table)
def _iterate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    iterator = context.make_helper(builder, signature.return_type)
    iterator.table = values[0]
    iterator.index = cgutils.alloca_once_value(builder, cgutils.intp_t(0))
    return iterator._getvalue()


@lower_builtin("iternext", TableIterator)
@iternext_impl(RefType.BORROWED)
def _advance(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    iterator = context.make_helper(builder, signature.args[0], values[0])
    index = builder.load(iterator.index)
    more = builder.icmp_signed("<", index, builder.extract_value(iterator.table, 1))
    result.set_valid(more)
    with builder.if_then(more):
        result.yield_(_load(context, builder, signature.args[0].table, iterator.table, index))
        builder.store(builder.add(index, cgutils.intp_t(1)), iterator.index)
