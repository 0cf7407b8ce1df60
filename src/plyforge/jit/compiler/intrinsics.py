"""The machine code of `primitives`. Each rule takes argument types, and gives a signature and a generator."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import intrinsic, overload_method
from numba.np.arrayobj import populate_array

from plyforge.jit import kinds, primitives
from plyforge.jit.compiler.integers import spread
from plyforge.jit.compiler.types import (
    ADDRESS,
    BYTE,
    WORD,
    KindName,
    Lanes,
    Pointer,
    Record,
    type_of,
    widened,
)

RULES: dict[Any, Callable[..., tuple[Any, Callable[..., Any]]]] = {}
INT32 = ir.IntType(32)
FALSE = ir.IntType(1)(0)


def _rule(function: Any) -> Callable[[Any], Any]:
    return lambda rule: RULES.setdefault(function, rule)


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), values)


def _on_word(function: Any, result: Any, generate: Callable[[Any, Any], Any]) -> None:
    RULES[function] = lambda _bits: (result(types.uint64), lambda _context, b, bits: generate(b, bits))


_on_word(primitives.popcount, types.int64, lambda b, x: b.ctpop(x))
_on_word(primitives.lowest_bit, types.int64, lambda b, x: b.cttz(x, FALSE))
_on_word(primitives.highest_bit, types.int64, lambda b, x: b.sub(WORD(63), b.ctlz(x, FALSE)))
_on_word(primitives.unsigned, types.uint64, lambda _, x: x)
_on_word(primitives.signed, types.int64, lambda _, x: x)
_on_word(primitives.swap_bytes, types.uint64, lambda b, x: b.bswap(x))
_on_word(primitives.reverse_bits, types.uint64, lambda b, x: b.bitreverse(x))


def _integer_method(name: str, generate: Callable[[Any, Any], Any]) -> None:
    @intrinsic
    def compute(_typing: Any, _number: Any) -> Any:
        return types.int64(types.uint64), lambda _context, builder, _signature, x: generate(builder, x[0])

    overload_method(types.Integer, name)(lambda number: lambda number: compute(abs(number)))


_integer_method("bit_count", lambda b, x: b.ctpop(x))
_integer_method("bit_length", lambda b, x: b.sub(WORD(64), b.ctlz(x, FALSE)))


@_rule(primitives.multiply_high)
def _multiply_high(_a: Any, _b: Any) -> Any:
    def generate(_context: Any, builder: Any, a: Any, b: Any) -> Any:
        wide = ir.IntType(128)
        return builder.trunc(builder.lshr(builder.mul(builder.zext(a, wide), builder.zext(b, wide)), wide(64)), WORD)

    return types.uint64(types.uint64, types.uint64), generate


def make_array(context: Any, builder: Any, kind: Any, address: Any, shape: list[Any]) -> Any:
    """A NumPy array over memory that it does not own."""
    array = context.make_array(kind)(context, builder)
    strides = [WORD(kind.dtype.bitwidth // 8)]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    data = builder.bitcast(address, array.data.type)
    populate_array(array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()


def copy_bytes(builder: Any, target: Any, source: Any, size: int) -> None:
    _call(builder, "memcpy.p0.p0.i64", ir.VoidType(), target, source, WORD(size), FALSE)


def _on_stack(builder: Any, words: int) -> Any:
    with builder.goto_entry_block():
        return builder.bitcast(builder.alloca(ir.ArrayType(WORD, words)), ADDRESS)


def _constant(kind: Any) -> int:
    if not isinstance(kind, types.IntegerLiteral):
        raise TypingError("the length must be a number or a module-level constant")
    return int(kind.literal_value)


@_rule(primitives.scratch)
def _scratch(length: Any) -> Any:
    count, kind = _constant(length), types.Array(types.int64, 1, "C")

    def generate(context: Any, builder: Any, _length: Any) -> Any:
        address = _on_stack(builder, count)
        cgutils.memset(builder, address, WORD(8 * count), 0)
        return make_array(context, builder, kind, address, [WORD(count)])

    return kind(length), generate


@_rule(primitives.duplicate)
def _duplicate(record: Record) -> Any:
    def generate(_context: Any, builder: Any, source: Any) -> Any:
        copy = _on_stack(builder, (record.layout.size + 7) // 8 + 8)  # equal_mask may read past the end
        copy_bytes(builder, copy, source, record.layout.size)
        return copy

    return record(record), generate


@_rule(primitives.copy_record)
def _copy_record(target: Record, source: Record) -> Any:
    return types.none(target, source), lambda _context, b, to, from_: copy_bytes(b, to, from_, target.layout.size)


@_rule(super)
def _super(base: KindName, record: Record) -> Any:
    return Record(record.cls, base.parts[0])(base, record), lambda _context, _builder, _base, value: value


def _address(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Array):
        return builder.bitcast(context.make_array(kind)(context, builder, value).data, ADDRESS)
    return value


@_rule(primitives.view)
def _view(name: KindName, pointer: Any) -> Any:
    result = type_of(kinds.kind_of(name.parts[0]))
    return result(name, pointer), lambda context, b, _name, value: _address(context, b, pointer, value)


@_rule(primitives.bounded)
def _bounded(pointer: Pointer, _length: Any) -> Any:
    kind = types.Array(pointer.item, 1, "C")
    return kind(pointer, types.int64), lambda context, b, at, length: make_array(context, b, kind, at, [length])


@_rule(primitives.prefetch)
def _prefetch(pointer: Any) -> Any:
    def generate(_context: Any, builder: Any, address: Any) -> None:
        _call(builder, "prefetch.p0", ir.VoidType(), address, INT32(0), INT32(3), INT32(1))

    return types.none(pointer), generate


def _lanes_at(context: Any, builder: Any, pointer: Any, value: Any, vector: Any) -> Any:
    return builder.bitcast(_address(context, builder, pointer, value), vector.as_pointer())


@_rule(primitives.equal_mask)
def _equal_mask(pointer: Any, _value: Any) -> Any:
    def generate(context: Any, builder: Any, address: Any, value: Any) -> Any:
        items = builder.load(_lanes_at(context, builder, pointer, address, ir.VectorType(BYTE, 64)), align=1)
        mask = builder.bitcast(builder.icmp_signed("==", items, spread(builder, value, 64)), WORD)
        return mask

    return types.uint64(pointer, types.int8), generate


@_rule(primitives.lanes)
def _lanes(pointer: Any, count: Any) -> Any:
    kind = Lanes(pointer.item if isinstance(pointer, Pointer) else pointer.dtype, _constant(count))

    def generate(context: Any, builder: Any, address: Any, _count: Any) -> Any:
        return builder.load(_lanes_at(context, builder, pointer, address, context.get_value_type(kind)), align=1)

    return kind(pointer, count), generate


@_rule(primitives.store)
def _store(pointer: Any, lanes: Lanes) -> Any:
    def generate(context: Any, builder: Any, address: Any, values: Any) -> None:
        builder.store(values, _lanes_at(context, builder, pointer, address, values.type), align=1)

    return types.none(pointer, lanes), generate


def _compare(builder: Any, lanes: Lanes, relation: str, values: Any, bound: Any) -> Any:
    compare = builder.fcmp_ordered if isinstance(lanes.item, types.Float) else builder.icmp_signed
    return compare(relation, values, spread(builder, bound, lanes.count))


@_rule(primitives.clamp)
def _clamp(lanes: Lanes, _low: Any, _high: Any) -> Any:
    def generate(_context: Any, builder: Any, values: Any, low: Any, high: Any) -> Any:
        for relation, bound in ((">", low), ("<", high)):
            keep = _compare(builder, lanes, relation, values, bound)
            values = builder.select(keep, values, spread(builder, bound, lanes.count))
        return values

    return lanes(lanes, lanes.item, lanes.item), generate


@_rule(primitives.where_inside)
def _where_inside(lanes: Lanes, _low: Any, _high: Any, _chosen: Any) -> Any:
    def generate(_context: Any, builder: Any, values: Any, low: Any, high: Any, chosen: Any) -> Any:
        inside = builder.and_(_compare(builder, lanes, ">", values, low), _compare(builder, lanes, "<", values, high))
        return builder.select(inside, chosen, chosen.type(None))

    return lanes(lanes, lanes.item, lanes.item, lanes), generate


@_rule(primitives.square_root)
def _square_root(lanes: Lanes) -> Any:
    name = f"sqrt.v{lanes.count}f{lanes.item.bitwidth}"
    return lanes(lanes), lambda _context, builder, values: _call(builder, name, values.type, values)


def _products(builder: Any, a: Any, b: Any) -> Any:
    wide = ir.VectorType(INT32, a.type.count)
    return builder.mul(builder.sext(a, wide), builder.sext(b, wide))


@_rule(primitives.high_products)
def _high_products(lanes: Lanes, _other: Lanes) -> Any:
    def generate(_context: Any, builder: Any, a: Any, b: Any) -> Any:
        return builder.trunc(builder.ashr(_products(builder, a, b), spread(builder, INT32(16), lanes.count)), a.type)

    return lanes(lanes, lanes), generate


@_rule(primitives.pair_products)
def _pair_products(lanes: Lanes, _other: Lanes) -> Any:
    def generate(_context: Any, builder: Any, a: Any, b: Any) -> Any:
        products, half = _products(builder, a, b), ir.VectorType(INT32, lanes.count // 2)
        even, odd = (
            builder.shuffle_vector(products, products, half(list(range(first, lanes.count, 2)))) for first in (0, 1)
        )
        return builder.add(even, odd)

    return Lanes(types.int32, lanes.count // 2)(lanes, lanes), generate


@_rule(primitives.total)
def _total(lanes: Lanes) -> Any:
    def generate(context: Any, builder: Any, values: Any) -> Any:
        assert values.type.count.bit_count() == 1, "total needs a power of two of lanes"
        add = builder.fadd if isinstance(lanes.item, types.Float) else builder.add
        while (count := values.type.count // 2) > 0:
            half = ir.VectorType(INT32, count)
            low, high = (builder.shuffle_vector(values, values, half(list(range(at, at + count)))) for at in (0, count))
            values = add(low, high)
        return context.cast(builder, builder.extract_element(values, INT32(0)), lanes.item, widened(lanes.item))

    return widened(lanes.item)(lanes), generate
