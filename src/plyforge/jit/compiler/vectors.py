"""Vector registers, for the kernels of the networks. `primitives` says what each operation means."""

from __future__ import annotations

from plyforge.jit import primitives
from plyforge.jit.compiler import records
from plyforge.jit.compiler.integers import INSTRUCTIONS
from plyforge.jit.compiler.numbers import FLOAT_INSTRUCTIONS
from plyforge.jit.compiler.translator import RULES, Translator, known_or_refuse, teaches
from plyforge.jit.compiler.types import BITS, ZERO, Array, Lanes, Value, storage_of


def _is_float(kind: Lanes) -> bool:
    return kind.dtype.startswith("float")


def _shuffled(tr: Translator, values: Value, order: range) -> Value:
    indices = ", ".join(f"i32 {index}" for index in order)
    kind = Lanes(values.type.dtype, len(order))
    return tr.compute(kind, f"shufflevector {values}, {values}, <{len(order)} x i32> <{indices}>")


def spread(tr: Translator, value: Value, kind: Lanes) -> Value:
    """A number in every lane."""
    if isinstance(value.type, Lanes):
        return value
    item = f"{storage_of(kind.dtype)} {records.for_storage(tr, value, kind.dtype)}"
    first = tr.compute(kind, f"insertelement {kind.llvm} poison, {item}, i32 0")
    return tr.compute(kind, f"shufflevector {first}, {kind.llvm} poison, <{kind.count} x i32> {ZERO}")


def calculate(tr: Translator, name: str, a: Value, b: Value) -> Value:
    kind = a.type if isinstance(a.type, Lanes) else b.type
    if _is_float(kind):
        instruction = f"{FLOAT_INSTRUCTIONS[name]} contract"
    else:
        instruction = (INSTRUCTIONS | {"lshift": "shl", "rshift": "lshr" if kind.dtype[0] == "u" else "ashr"})[name]
    return tr.compute(kind, f"{instruction} {spread(tr, a, kind)}, {spread(tr, b, kind).ir}")


def _load(tr: Translator, pointer: Value, kind: Lanes) -> Value:
    address = records.address_of(tr, pointer)
    return tr.compute(kind, f"load {kind.llvm}, ptr {address}, align 1{tr.alias_tag(records.ALIAS_CLASS)}")


@teaches(RULES, primitives.lanes)
def _lanes(tr: Translator, pointer: Value, count: Value) -> Value:
    dtype = pointer.type.stored_as if isinstance(pointer.type, Array) else pointer.type.item
    return _load(tr, pointer, Lanes(dtype, known_or_refuse(count, "the number of lanes")))


@teaches(RULES, primitives.store)
def _store(tr: Translator, pointer: Value, values: Value) -> None:
    tr.do(f"store {values}, ptr {records.address_of(tr, pointer)}, align 1{tr.alias_tag(records.ALIAS_CLASS)}")


@teaches(RULES, primitives.equal_mask)
def _equal_mask(tr: Translator, pointer: Value, value: Value) -> Value:
    kind = Lanes("int8", 64)
    equal = tr.emit(f"icmp eq {_load(tr, pointer, kind)}, {spread(tr, value, kind).ir}")
    return tr.compute(BITS, f"bitcast <64 x i1> {equal} to i64")


def _test(tr: Translator, relation: str, values: Value, bound: Value) -> str:
    instruction = f"fcmp o{relation}" if _is_float(values.type) else f"icmp s{relation}"
    return f"<{values.type.count} x i1> {tr.emit(f'{instruction} {values}, {spread(tr, bound, values.type).ir}')}"


@teaches(RULES, primitives.clamp)
def _clamp(tr: Translator, values: Value, low: Value, high: Value) -> Value:
    for relation, bound in (("gt", low), ("lt", high)):
        keeps = _test(tr, relation, values, bound)
        values = tr.compute(values.type, f"select {keeps}, {values}, {spread(tr, bound, values.type)}")
    return values


@teaches(RULES, primitives.maximum)
def _maximum(tr: Translator, a: Value, b: Value) -> Value:
    return tr.compute(a.type, f"select {_test(tr, 'gt', a, b)}, {a}, {spread(tr, b, a.type)}")


@teaches(RULES, primitives.as_floats)
def _as_floats(tr: Translator, values: Value) -> Value:
    kind = Lanes("float32", values.type.count)
    return tr.compute(kind, f"sitofp {values} to {kind.llvm}")


@teaches(RULES, primitives.where_inside)
def _where_inside(tr: Translator, values: Value, low: Value, high: Value, chosen: Value) -> Value:
    lane_tests, _, below = _test(tr, "lt", values, high).rpartition(" ")
    inside = tr.emit(f"and {_test(tr, 'gt', values, low)}, {below}")
    return tr.compute(chosen.type, f"select {lane_tests} {inside}, {chosen}, {chosen.type.llvm} {ZERO}")


@teaches(RULES, primitives.square_root)
def _square_root(tr: Translator, values: Value) -> Value:
    kind = values.type
    return Value(kind, tr.external(f"llvm.sqrt.v{kind.count}f{kind.dtype[-2:]}", kind.llvm, values))


def _products(tr: Translator, a: Value, b: Value) -> Value:
    kind = Lanes("int32", a.type.count)
    first, second = (tr.compute(kind, f"sext {each} to {kind.llvm}") for each in (a, b))
    return tr.compute(kind, f"mul {first}, {second.ir}")


@teaches(RULES, primitives.high_products)
def _high_products(tr: Translator, a: Value, b: Value) -> Value:
    upper = calculate(tr, "rshift", _products(tr, a, b), tr.constant(16))
    return tr.compute(a.type, f"trunc {upper} to {a.type.llvm}")


@teaches(RULES, primitives.pair_products)
def _pair_products(tr: Translator, a: Value, b: Value) -> Value:
    products = _products(tr, a, b)
    even, odd = (_shuffled(tr, products, range(first, a.type.count, 2)) for first in (0, 1))
    return calculate(tr, "add", even, odd)


@teaches(RULES, primitives.total)
def _total(tr: Translator, values: Value) -> Value:
    assert values.type.count.bit_count() == 1, "total needs a power of two of lanes"
    while half := values.type.count // 2:
        low, high = (_shuffled(tr, values, range(first, first + half)) for first in (0, half))
        values = tr.compute(low.type, f"{'fadd' if _is_float(low.type) else 'add'} {low}, {high.ir}")
    return records.from_storage(tr, tr.emit(f"extractelement {values}, i32 0"), values.type.dtype)
