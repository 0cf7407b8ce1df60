"""A constant dictionary: tables of its keys, values and items, and a binary search."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_builtin, lower_constant
from numba.extending import make_attribute_wrapper, models, overload, overload_method, register_jitable, register_model

from plyforge.jit.compiler.constants import Frozen, Table

PARTS = ("key_table", "value_table", "item_table", "order")


class Dictionary(types.IterableType):
    def __init__(self, *tables: Table) -> None:
        self.tables = tables
        super().__init__(f"dict of {tables[0].item} to {tables[1].item}")

    @property
    def iterator_type(self) -> Any:
        return self.tables[0].iterator_type


class FrozenDictionary(Frozen):
    """Raises TypeError unless keys and values are each of one sort that a table can hold."""

    def __init__(self, source: dict[Any, Any]) -> None:
        keys = list(source)
        order = sorted(range(len(keys)), key=keys.__getitem__)
        self.parts = [Frozen(rows) for rows in (keys, list(source.values()), list(source.items()), order)]
        self.type = Dictionary(*(part.type for part in self.parts))


@register_model(Dictionary)
class _Model(models.StructModel):
    def __init__(self, manager: Any, kind: Dictionary) -> None:
        super().__init__(manager, kind, list(zip(PARTS, kind.tables, strict=True)))


for _part in PARTS:
    make_attribute_wrapper(Dictionary, _part, _part)


@lower_constant(Dictionary)
def _constant(context: Any, builder: Any, _kind: Dictionary, value: FrozenDictionary) -> Any:
    return cgutils.pack_struct(builder, [context.get_constant_generic(builder, p.type, p) for p in value.parts])


@lower_builtin("getiter", Dictionary)
def _iterate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    of_keys = signature.return_type(signature.args[0].tables[0])
    return context.get_function("getiter", of_keys)(builder, [builder.extract_value(values[0], 0)])


@register_jitable
def _find(dictionary: Any, key: Any) -> Any:
    """The key's place in the tables, or -1."""
    keys, order = dictionary.key_table, dictionary.order
    low, high = 0, len(order)
    while low < high:
        middle = (low + high) // 2
        if keys[order[middle]] < key:
            low = middle + 1
        else:
            high = middle
    return order[low] if low < len(order) and keys[order[low]] == key else -1


def _for_dictionaries(function: Callable[..., Any]) -> Callable[[Callable[..., Any]], None]:
    def register(body: Callable[..., Any]) -> None:
        overload(function, strict=False)(lambda *kinds: body if isinstance(kinds[0], Dictionary) else None)

    return register


@_for_dictionaries(len)
def _length(dictionary: Any) -> Any:
    return len(dictionary.order)


@_for_dictionaries(operator.contains)
def _contains(dictionary: Any, key: Any) -> Any:
    return _find(dictionary, key) >= 0


@_for_dictionaries(operator.getitem)
def _lookup(dictionary: Any, key: Any) -> Any:
    place = _find(dictionary, key)
    if place < 0:
        raise KeyError
    return dictionary.value_table[place]


@overload_method(Dictionary, "get")
def _get(dictionary, key, default=None):  # type: ignore[no-untyped-def]
    def get(dictionary, key, default=None):  # type: ignore[no-untyped-def]
        place = _find(dictionary, key)
        return default if place < 0 else dictionary.value_table[place]

    return get


overload_method(Dictionary, "keys")(lambda dictionary: lambda dictionary: dictionary.key_table)
overload_method(Dictionary, "values")(lambda dictionary: lambda dictionary: dictionary.value_table)
overload_method(Dictionary, "items")(lambda dictionary: lambda dictionary: dictionary.item_table)
