"""Arithmetic that mixes bitboards with other integers, and arithmetic on vector lanes.

Numba makes a float of a variable that is signed here and unsigned there, and a signed number of
`bitboard & 1`. We keep as close to Python as 64 bits allow: what is masked by a bitboard is a bitboard,
and so is `1 << square`; a difference or a negation is signed.
"""

from __future__ import annotations

import operator as op
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from plyforge.jit.compiler.types import WORD, Lanes, widened

BITWISE = {op.and_: "and_", op.or_: "or_", op.xor: "xor"}
ARITHMETIC = {op.add: "add", op.sub: "sub", op.mul: "mul"}
UNSIGNED_DIVISION = {op.floordiv: "udiv", op.mod: "urem"}
COMPARISONS = {op.eq: "==", op.ne: "!=", op.lt: "<", op.le: "<=", op.gt: ">", op.ge: ">="}
SHIFTS = (op.lshift, op.rshift)
IN_PLACE = {
    getattr(op, f"i{name.rstrip('_')}"): getattr(op, name)
    for name in ("and_", "or_", "xor", "add", "sub", "mul", "floordiv", "truediv", "mod", "lshift", "rshift")
}


def _is_whole(kind: Any) -> bool:
    return isinstance(kind, types.Integer | types.Boolean)


def _word(kind: Any) -> Any:
    return types.uint64 if widened(kind) == types.uint64 else types.int64


def binary_signature(operation: Any, left: Any, right: Any) -> Any:
    """The signature of an operation that we lower ourselves, or None to leave it to Numba."""
    operation = IN_PLACE.get(operation, operation)
    if isinstance(left, Lanes) or isinstance(right, Lanes):
        lanes = left if isinstance(left, Lanes) else right
        return lanes(*(kind if isinstance(kind, Lanes) else lanes.item for kind in (left, right)))
    if not (_is_whole(left) and _is_whole(right)):
        return None
    a, b = _word(left), _word(right)
    if operation in SHIFTS:
        makes_mask = operation is op.lshift and isinstance(left, types.IntegerLiteral) and left.literal_value >= 0
        return (types.uint64 if makes_mask else a)(a, b)
    if all(isinstance(kind, types.Boolean) for kind in (left, right)) and operation not in ARITHMETIC:
        return None
    if operation in COMPARISONS:
        return types.boolean(a, b)
    if operation in BITWISE:
        return (types.uint64 if types.uint64 in (a, b) else types.int64)(a, b)
    if operation in ARITHMETIC:
        return (types.uint64 if a == b == types.uint64 and operation is not op.sub else types.int64)(a, b)
    if operation in UNSIGNED_DIVISION and a == types.uint64:
        return a(a, b)
    return None


def lower_binary(context: Any, builder: Any, operation: Any, signature: Any, a: Any, b: Any) -> Any:
    operation = IN_PLACE.get(operation, operation)
    if isinstance(signature.return_type, Lanes):
        return _lower_lanes(builder, operation, signature.return_type, a, b)
    if operation in SHIFTS:
        return _lower_shift(context, builder, operation, signature.args[0].signed, a, b)
    if operation in COMPARISONS:
        if operation not in (op.eq, op.ne):
            wide = ir.IntType(128)
            a, b = (
                (builder.sext if kind.signed else builder.zext)(value, wide)
                for kind, value in zip(signature.args, (a, b), strict=True)
            )
        return builder.icmp_signed(COMPARISONS[operation], a, b)
    if operation in UNSIGNED_DIVISION:
        raise_if(context, builder, builder.icmp_unsigned("==", b, WORD(0)))
    return getattr(builder, (BITWISE | ARITHMETIC | UNSIGNED_DIVISION)[operation])(a, b)


def raise_if(context: Any, builder: Any, condition: Any) -> None:
    """Fail in a checked program. The message comes later, from running the same code as Python."""
    if context.enable_boundscheck:
        with cgutils.if_unlikely(builder, condition):
            context.call_conv.return_user_exc(builder, ValueError, ())


def _lower_shift(context: Any, builder: Any, operation: Any, signed: bool, value: Any, count: Any) -> Any:
    shift = builder.shl if operation is op.lshift else builder.ashr if signed else builder.lshr
    result = shift(value, builder.and_(count, WORD(63)))
    if not context.enable_boundscheck:
        return result
    raise_if(context, builder, builder.icmp_signed("<", count, WORD(0)))
    beyond = builder.ashr(value, WORD(63)) if signed and operation is op.rshift else WORD(0)
    return builder.select(builder.icmp_signed("<", count, WORD(64)), result, beyond)


def spread(builder: Any, value: Any, count: int) -> Any:
    """A number in every lane."""
    if isinstance(value.type, ir.VectorType):
        return value
    empty = ir.VectorType(value.type, count)(ir.Undefined)
    first = builder.insert_element(empty, value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(cgutils.int32_t, count)(None))


def _lower_lanes(builder: Any, operation: Any, lanes: Lanes, a: Any, b: Any) -> Any:
    a, b = spread(builder, a, lanes.count), spread(builder, b, lanes.count)
    if isinstance(lanes.item, types.Float):
        name = "div" if operation is op.truediv else ARITHMETIC[operation]
        return getattr(builder, f"f{name}")(a, b, flags=("contract",))
    right = "ashr" if lanes.item.signed else "lshr"
    return getattr(builder, (BITWISE | ARITHMETIC | {op.lshift: "shl", op.rshift: right})[operation])(a, b)
