"""Memory that Python shares: the fields of games and structs, and what pointers point at."""

from __future__ import annotations

import numpy as np

from plyforge.jit import kinds, primitives
from plyforge.jit.compiler import arena, integers, numbers
from plyforge.jit.compiler.objects import convert_number
from plyforge.jit.compiler.translator import RULES, Translator, known_or_refuse, teaches
from plyforge.jit.compiler.types import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    ZERO,
    Array,
    Record,
    Value,
    integer,
    number_of,
    storage_of,
    type_of_kind,
)
from plyforge.jit.compiler.unit import Reason, Refusal

ALIAS_CLASS = "shared"  # one for all, since `view` reads the same bytes as different types
OVERREAD_WORDS = 8  # `equal_mask` may read this far past a record's end
MOST_STACK_WORDS = 1 << 13


def from_storage(tr: Translator, stored: str, dtype: str) -> Value:
    kind = number_of(dtype)
    llvm = storage_of(dtype)
    if llvm == kind.llvm:
        return Value(kind, stored)
    if kind == BOOL:
        return tr.compute(BOOL, f"icmp ne i8 {stored}, 0")
    widening = "fpext" if kind == FLOAT else "zext" if dtype.startswith("u") else "sext"
    return tr.compute(kind, f"{widening} {llvm} {stored} to {kind.llvm}")


def for_storage(tr: Translator, number: Value, dtype: str) -> str:
    """The number as it lies in memory. What does not fit is cut off."""
    number = numbers.plain(number)
    llvm = storage_of(dtype)
    if dtype == "bool":
        return tr.emit(f"zext {numbers.is_nonzero(tr, number)} to i8")
    if number_of(dtype) == FLOAT:
        number = convert_number(tr, number, FLOAT)
        return number.ir if dtype == "float64" else tr.emit(f"fptrunc {number} to float")
    word = convert_number(tr, numbers.truncated(tr, number) if number.type == FLOAT else number, INT)
    return word.ir if llvm == "i64" else tr.emit(f"trunc {word} to {llvm}")


def load_number(tr: Translator, address: str, dtype: str) -> Value:
    return from_storage(tr, tr.emit(f"load {storage_of(dtype)}, ptr {address}{tr.alias_tag(ALIAS_CLASS)}"), dtype)


def store_number(
    tr: Translator, address: str, dtype: str, value: Value, limits: tuple[int, int] | None = None, field: str = ""
) -> None:
    """With `field`, the name of a game's field, a float is refused as it is in Python."""

    def store(each: Value) -> None:
        if each.type == NONE:
            raise tr.fail(Reason(TypeError, "None is no number"))
        number = numbers.as_number(tr, each, f"what is stored in {field or 'an array'}")
        if field and number.type == FLOAT and number_of(dtype) != FLOAT:
            raise Refusal(f"{field} holds whole numbers, not a float. Use // or int()")
        if limits and dtype != "uint64" and tr.checks:
            whole = numbers.truncated(tr, number) if number.type == FLOAT else number
            overflow = Reason(OverflowError, f"this does not fit in {field or dtype}, which holds %d to %d" % limits)
            tr.fail_if(integers.outside(tr, whole, *limits), overflow)
        stored = for_storage(tr, number, dtype)
        tr.do(f"store {storage_of(dtype)} {stored}, ptr {address}{tr.alias_tag(ALIAS_CLASS)}")

    tr.by_cases(value, store)


def make_array(tr: Translator, kind: Array, address: str, shape: list[Value], strides: list[Value]) -> Value:
    array = tr.emit(f"insertvalue {kind.llvm} {ZERO}, ptr {address}, 0")
    for index, number in enumerate([*shape, *strides], 1):
        array = tr.emit(f"insertvalue {kind.llvm} {array}, {number}, {index}")
    return Value(kind, array)


def dense_array(tr: Translator, kind: Array, address: str, shape: list[Value]) -> Value:
    strides = [integer(1)]
    for length in reversed(shape[1:]):
        strides.insert(0, tr.compute(INT, f"mul {strides[0]}, {length.ir}"))
    return make_array(tr, kind, address, shape, strides)


def address_of(tr: Translator, value: Value) -> str:
    return tr.emit(f"extractvalue {value}, 0") if isinstance(value.type, Array) else value.ir


def _field(tr: Translator, record: Value, name: str) -> tuple[str, kinds.Kind]:
    offset, kind = record.type.layout.fields[name]
    return tr.emit(f"getelementptr inbounds i8, {record}, i64 {offset}"), kind


def get_field(tr: Translator, record: Value, name: str) -> Value:
    address, field = _field(tr, record, name)
    kind = type_of_kind(field)
    if isinstance(field, kinds.Block) and isinstance(kind, Array):
        return dense_array(tr, kind, address, [integer(length) for length in field.shape])
    if isinstance(field, kinds.Scalar):
        return load_number(tr, address, field.dtype)
    return tr.load(kind, address, ALIAS_CLASS)


def set_field(tr: Translator, record: Value, name: str, value: Value) -> None:
    if name not in record.type.layout.fields:
        raise Refusal(f"{name!r} is not a field. Declare it in the class, as in `{name} = number()`")
    address, field = _field(tr, record, name)
    if isinstance(field, kinds.Block):
        tr.apply(np.ndarray.__setitem__, get_field(tr, record, name), tr.constant(...), value)
    elif isinstance(field, kinds.Scalar):
        store_number(tr, address, field.dtype, value, field.limits, name)
    else:
        tr.store(value, address, ALIAS_CLASS)


def item_address(tr: Translator, pointer: Value, index: Value) -> str:
    item = pointer.type.item
    llvm = f"[{item.layout.size} x i8]" if isinstance(item, Record) else storage_of(item)
    return tr.emit(f"getelementptr inbounds {llvm}, {pointer}, {numbers.as_index(tr, index)}")


def get_item(tr: Translator, pointer: Value, index: Value) -> Value:
    if index.type.python is slice:
        return Value(pointer.type, item_address(tr, pointer, tr.part(index, 0)))
    item = pointer.type.item
    address = item_address(tr, pointer, index)
    return Value(item, address) if isinstance(item, Record) else load_number(tr, address, item)


@teaches(RULES, primitives.view)
def _view(tr: Translator, kind: Value, pointer: Value) -> Value:
    return Value(type_of_kind(kinds.kind_of(known_or_refuse(kind, "the kind"))), address_of(tr, pointer))


@teaches(RULES, primitives.bounded)
def _bounded(tr: Translator, pointer: Value, length: Value) -> Value:
    dtype = pointer.type.item
    return dense_array(tr, Array(dtype, 1, dtype, plain=True), pointer.ir, [numbers.as_index(tr, length)])


@teaches(RULES, primitives.prefetch)
def _prefetch(tr: Translator, pointer: Value) -> None:
    tr.external("llvm.prefetch.p0", "void", pointer, "i32 0", "i32 3", "i32 1")


@teaches(RULES, primitives.exchange)
def _exchange(tr: Translator, pointer: Value, value: Value) -> Value:
    stored = for_storage(tr, value, "int64")
    return tr.compute(INT, f"atomicrmw xchg ptr {address_of(tr, pointer)}, i64 {stored} seq_cst")


@teaches(RULES, primitives.copy_record)
def _copy_record(tr: Translator, target: Value, source: Value) -> None:
    arena.copy(tr, target.ir, source.ir, target.type.layout.size)


def _room(tr: Translator, words: Value) -> str:
    """A kernel promises to finish with it before it returns or comes here again, so its room is on the stack."""
    if not tr.scope.exact and words.is_known and words.known <= MOST_STACK_WORDS:
        return tr.slot(tr.site_key, f"[{words.known} x i64]")
    return arena.allocate(tr, "i64", words.ir)


@teaches(RULES, primitives.scratch)
def _scratch(tr: Translator, length: Value) -> Value:
    length = numbers.as_index(tr, length, "the length")
    if not length.is_known or length.known < 0:
        tr.fail_if(tr.emit(f"icmp slt {length}, 0"), Reason(ValueError, "negative dimensions are not allowed"))
    address = _room(tr, length)
    arena.clear(tr, address, "i64", length.ir)
    return dense_array(tr, Array("int64", 1, "int64", plain=True), address, [length])


@teaches(RULES, primitives.duplicate)
def _duplicate(tr: Translator, record: Value) -> Value:
    if not isinstance(record.type, Record):
        raise Refusal(f"duplicate takes a game, not {record.type}")
    size = record.type.layout.size
    address = _room(tr, integer((size + 7) // 8 + OVERREAD_WORDS))
    arena.copy(tr, address, record.ir, size)
    return Value(record.type, address)
