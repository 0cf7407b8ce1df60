"""Module-level lists and nested tuples, which Numba refuses or compiles slowly, as constant tables."""

from __future__ import annotations

import contextlib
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
        self.rows = rows
        self.type: Any = Table(common_type(list(rows)))


def common_type(items: list[Any]) -> Any:
    if all(isinstance(item, NUMBER) for item in items):
        if any(isinstance(item, float | np.floating) for item in items):
            return types.float64
        return types.uint64 if any(int(item) >> 63 > 0 for item in items) else types.int64
    if all(isinstance(item, tuple) and 0 < len(item) == len(items[0]) <= SHORT for item in items):
        return _tuple_type(items)
    if not all(isinstance(item, tuple | list | range | set | frozenset | np.ndarray) for item in items):
        raise TypeError("a constant list must hold only numbers, or only lists or tuples of them")
    return Table(common_type([part for item in items for part in item]))


def _tuple_type(rows: list[Any]) -> Any:
    """One type for every column where that loses nothing, since only such a tuple takes a variable index."""
    columns = [common_type(list(column)) for column in zip(*rows, strict=True)]
    if types.float64 not in columns:
        with contextlib.suppress(TypeError):
            columns = [common_type([part for row in rows for part in row])] * len(columns)
    return types.BaseTuple.from_types(columns, type(rows[0]))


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
    if isinstance(kind, types.BaseTuple):
        parts = [_constant(context, module, item, part) for item, part in zip(kind, value, strict=True)]
        return ir.Constant(context.get_value_type(kind), parts)
    items = [_constant(context, module, kind.item, part) for part in value]
    array = ir.Constant(ir.ArrayType(context.get_value_type(kind.item), len(items)), items)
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
