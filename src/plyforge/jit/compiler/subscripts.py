"""`container[index]`: reading, storing and deleting."""

from __future__ import annotations

import contextlib
import enum
import operator

import numpy as np

from plyforge.jit.compiler import arrays, numbers, objects, records
from plyforge.jit.compiler.members import call_method, method_of
from plyforge.jit.compiler.translator import RULES, Translator, teaches
from plyforge.jit.compiler.types import INT, Array, Buffer, Pointer, Static, Tuple, Union, Value, known_of
from plyforge.jit.compiler.unit import Reason, Refusal

OUT_OF_RANGE = Reason(IndexError, "tuple index out of range")
FOLDED = (tuple, list, dict, str, range)


def _members_by_name(cls: enum.EnumType) -> dict[str, enum.Enum]:
    return dict(cls.__members__)


def _from_constant(tr: Translator, container: Value, index: Value) -> Value | None:
    if not (container.is_known and (key := known_of(index))):
        return None
    is_new = isinstance(key[0], slice) and isinstance(container.known, list)  # a slice of a list may be changed
    if not is_new and (type(container.known) in FOLDED or isinstance(container.known, enum.EnumType)):
        with contextlib.suppress(LookupError, TypeError, ValueError):
            return tr.constant(container.known[key[0]])
    return None


def _from_fixed_tuple(tr: Translator, items: Value, index: Value) -> Value:
    count = len(items.type.items)
    if index.type.python is slice:
        if key := known_of(index):
            return tr.pack(tr.parts(items)[key[0]])
        return get_item(tr, objects.tuple_in_memory(tr, items, tr.site_key), index)
    index = numbers.as_index(tr, index)
    if index.is_known or not count:
        if not count or not -count <= index.known < count:
            raise tr.fail(OUT_OF_RANGE)
        return tr.part(items, index.known % count)
    index = tr.select(tr.emit(f"icmp slt {index}, 0"), tr.compute(INT, f"add {index}, {count}"), index)
    if tr.checks:
        tr.fail_if(tr.emit(f"icmp uge {index}, {count}"), OUT_OF_RANGE)
    if items.is_known:
        return objects.get_item(tr, tr.unit.constants.table_of(items.known), index)
    kind = items.type.items[0]
    for other in items.type.items:
        kind = tr.join(kind, other)
    chosen, *others = (tr.convert(part, kind) for part in tr.parts(items))
    for place, other in enumerate(others, 1):
        chosen = tr.select(tr.emit(f"icmp eq {index}, {place}"), other, chosen)
    return tr.load(kind, "") if isinstance(kind, Static) else Value(kind, chosen.ir)


@teaches(RULES, operator.getitem, np.ndarray.__getitem__)
def get_item(tr: Translator, container: Value, index: Value) -> Value:
    kind = container.type
    if isinstance(kind, Union):
        return tr.by_cases(container, lambda each: get_item(tr, each, index))
    if isinstance(index.type, Union):
        return tr.by_cases(index, lambda each: get_item(tr, container, each))
    if isinstance(kind, Pointer):
        return records.get_item(tr, container, index)
    if kind.python is Buffer:
        if index.type.python is slice:
            return Value(kind, objects.item_address(tr, container, numbers.as_index(tr, tr.part(index, 0))))
        return objects.get_item(tr, container, numbers.as_index(tr, index))
    if isinstance(kind, Array) and (keys := arrays.basic_keys(tr, container, index)):
        return arrays.get(tr, container, keys)
    if folded := _from_constant(tr, container, index):
        return folded
    is_overridden = kind.python is not tuple and "__getitem__" in vars(kind.python)
    if isinstance(kind, Tuple) and issubclass(kind.label, tuple) and not is_overridden:
        return _from_fixed_tuple(tr, container, index)
    if isinstance(container.known, enum.EnumType):
        return get_item(tr, tr.constant(tr.unit.constants.derived(container.known, _members_by_name)), index)
    return call_method(tr, container, "__getitem__", index) or _no_items(tr, container)


@teaches(RULES, operator.setitem, np.ndarray.__setitem__)
def set_item(tr: Translator, container: Value, index: Value, value: Value) -> None:
    kind = container.type
    if isinstance(kind, Union):
        tr.by_cases(container, lambda each: set_item(tr, each, index, value))
    elif isinstance(index.type, Union):
        tr.by_cases(index, lambda each: set_item(tr, container, each, value))
    elif isinstance(kind, Pointer) and isinstance(kind.item, str):
        records.store_number(tr, records.item_address(tr, container, index), kind.item, value)
    elif kind.python is Buffer:
        objects.set_item(tr, container, numbers.as_index(tr, index), tr.started(value))
    elif isinstance(kind, Array) and (keys := arrays.basic_keys(tr, container, index)):
        arrays.put(tr, container, keys, value)
    elif not call_method(tr, container, "__setitem__", index, value):
        _no_items(tr, container)


def delete_item(tr: Translator, container: Value, index: Value) -> None:
    tr.by_cases(container, lambda each: call_method(tr, each, "__delitem__", index) or _no_items(tr, each))


def _no_items(tr: Translator, container: Value) -> Value:
    if container.known is None:
        raise tr.fail(Reason(TypeError, "None has no items"))
    if method_of(container, "__getitem__"):
        raise Refusal(f"the items of {container.type} cannot be changed in this way")
    raise Refusal(f"{container.type} has no items")
