"""Arithmetic on integers, in two dialects.

A user's code gets Python's answers wherever they fit in 64 bits, signed or not. So whatever mixes a bitboard with
a signed number, or shifts left, is worked out in 128 bits; LLVM drops the upper half wherever it is not needed.

Plyforge's own kernels are written for the machine's integers: what is masked by a bitboard is a bitboard, and so is
`1 << square`; a difference or a negation is signed.
"""

from __future__ import annotations

from plyforge.jit.compiler.objects import convert_number
from plyforge.jit.compiler.translator import Translator
from plyforge.jit.compiler.types import BITS, BOOL, INT, WIDE, Number, Value, integer
from plyforge.jit.compiler.unit import Reason
from plyforge.jit.runtime import numeric

INSTRUCTIONS = {"add": "add", "sub": "sub", "mul": "mul", "and_": "and", "or_": "or", "xor": "xor"}
RELATIONS = {"eq": "eq", "ne": "ne", "lt": "slt", "le": "sle", "gt": "sgt", "ge": "sge"}
BITWISE = ("and_", "or_", "xor")
SMALL = 1 << 31  # a bitboard that is cut down to less than this is an ordinary integer again
BY_ZERO = Reason(ZeroDivisionError, "division by zero")
TOO_LARGE = Reason(None, "compiled integers have 64 bits, and this one needs more")


def _is_below(value: Value, bound: int) -> bool:
    return value.type == BOOL or (value.is_known and 0 <= value.known < bound)


def _is_unsigned(value: Value) -> bool:
    return value.type == BITS or _is_below(value, 1 << 64)


def exact_type(name: str, a: Value, b: Value) -> Number:
    """The narrowest type that is sure to hold Python's answer."""
    signed = a.type in (INT, BOOL) and b.type in (INT, BOOL)
    if name == "lshift":
        return WIDE
    if name == "rshift":
        return INT if a.type == BOOL else a.type
    if signed or (name == "and_" and (_is_below(a, SMALL) or _is_below(b, SMALL))):
        return INT
    if name == "mod" and b.type == INT:
        return INT if _is_below(b, SMALL) or not b.is_known or b.known < 0 else BITS
    if name == "and_" and (_is_unsigned(a) or _is_unsigned(b)):
        return BITS
    if name in ("or_", "xor", "floordiv", "mod") and _is_unsigned(a) and _is_unsigned(b):
        return BITS
    return WIDE


def machine_type(name: str, a: Value, b: Value) -> Number:
    if name == "lshift" and a.is_known and a.known >= 0:
        return BITS
    if name in ("lshift", "rshift", "floordiv", "mod"):
        return BITS if a.type == BITS else INT
    if name in BITWISE:
        return BITS if BITS in (a.type, b.type) else INT
    return BITS if a.type == b.type == BITS and name != "sub" else INT


def wrapped(number: int, kind: Number) -> int:
    return number % (1 << 64) if kind == BITS else (number + (1 << 63)) % (1 << 64) - (1 << 63)


def calculate(tr: Translator, name: str, a: Value, b: Value, exact: bool, checks: bool) -> Value:
    if name in BITWISE and a.type == b.type == BOOL:
        return tr.compute(BOOL, f"{INSTRUCTIONS[name]} {a}, {b.ir}")
    exact = exact or WIDE in (a.type, b.type)
    kind = exact_type(name, a, b) if exact else machine_type(name, a, b)
    if name in INSTRUCTIONS:
        return tr.compute(kind, f"{INSTRUCTIONS[name]} {convert_number(tr, a, kind)}, {convert_number(tr, b, kind).ir}")
    if name in ("lshift", "rshift"):
        return _shift(tr, name, convert_number(tr, a, kind), b, checks, clamps=exact or checks)
    if checks and not (b.is_known and b.known):
        tr.fail_if(tr.emit(f"icmp eq {b}, 0"), BY_ZERO)
    if not exact or (a.type in (INT, BOOL) and b.type in (INT, BOOL)):
        return _divide(tr, name, convert_number(tr, a, kind), convert_number(tr, b, kind), b)
    if _is_unsigned(a) and _is_unsigned(b):
        result = _divide(tr, name, convert_number(tr, a, BITS), convert_number(tr, b, BITS), b)
    else:
        both = tr.apply(numeric.wide_divmod, convert_number(tr, a, WIDE), convert_number(tr, b, WIDE))
        result = tr.parts(both)[name == "mod"]
    return convert_number(tr, result, kind)


def _shift(tr: Translator, name: str, value: Value, count: Value, checks: bool, clamps: bool) -> Value:
    kind = value.type
    width = 128 if kind == WIDE else 64
    instruction = "shl" if name == "lshift" else "lshr" if kind == BITS else "ashr"
    steps = convert_number(tr, count, kind)
    if _is_below(count, width):
        return tr.compute(kind, f"{instruction} {value}, {steps.ir}")
    shifted = tr.compute(kind, f"{instruction} {value}, {tr.emit(f'and {steps}, {width - 1}')}")
    if checks and count.type != BITS:
        tr.fail_if(tr.emit(f"icmp slt {count}, 0"), Reason(ValueError, "negative shift count"))
    if not clamps:
        return shifted
    beyond = tr.compute(kind, f"ashr {value}, {width - 1}") if instruction == "ashr" else Value(kind, "0")
    return tr.select(tr.emit(f"icmp ult {count}, {width}"), shifted, beyond)


def _divide(tr: Translator, name: str, a: Value, b: Value, divisor: Value) -> Value:
    """Python rounds down, and the processor towards zero. The processor also traps, which must not happen."""
    kind = a.type
    is_safe = divisor.is_known and divisor.known > 0
    if not is_safe:
        is_zero = tr.emit(f"icmp eq {b}, 0")
        a = tr.select(is_zero, Value(kind, "0"), a)
        b = tr.select(is_zero, Value(kind, "1"), b)
    if kind == BITS:
        return tr.compute(kind, f"{'urem' if name == 'mod' else 'udiv'} {a}, {b.ir}")
    if is_safe and divisor.known.bit_count() == 1:
        mask = f"and {a}, {divisor.known - 1}"
        return tr.compute(kind, mask if name == "mod" else f"ashr {a}, {divisor.known.bit_length() - 1}")
    if not is_safe:
        is_minus_one = tr.emit(f"icmp eq {b}, -1")
        a = tr.select(is_minus_one, tr.compute(kind, f"sub i64 0, {a.ir}"), a)
        b = tr.select(is_minus_one, integer(1), b)
    remainder = tr.compute(kind, f"srem {a}, {b.ir}")
    if is_safe:
        rounded_up = tr.emit(f"icmp slt {remainder}, 0")
    else:
        opposed = tr.emit(f"icmp slt i64 {tr.emit(f'xor {remainder}, {b.ir}')}, 0")
        rounded_up = tr.emit(f"and i1 {opposed}, {tr.emit(f'icmp ne {remainder}, 0')}")
    if name == "mod":
        return tr.select(rounded_up, tr.compute(kind, f"add {remainder}, {b.ir}"), remainder)
    return tr.compute(kind, f"sub i64 {tr.emit(f'sdiv {a}, {b.ir}')}, {tr.emit(f'zext i1 {rounded_up} to i64')}")


def compare(tr: Translator, name: str, a: Value, b: Value, exact: bool) -> Value:
    relation = RELATIONS[name]
    if BITS in (a.type, b.type) and _is_unsigned(a) and _is_unsigned(b):
        kind = BITS
        relation = relation.replace("s", "u")
    elif WIDE in (a.type, b.type) or (BITS in (a.type, b.type) and (exact or name not in ("eq", "ne"))):
        kind = WIDE
    else:
        kind = INT
    return tr.compute(BOOL, f"icmp {relation} {convert_number(tr, a, kind)}, {convert_number(tr, b, kind).ir}")


def negate(tr: Translator, name: str, value: Value, exact: bool) -> Value:
    """`-value` or `~value`."""
    kind = INT if value.type == BOOL else value.type
    if kind == BITS:
        kind = WIDE if exact else INT if name == "neg" else BITS
    operand = convert_number(tr, value, kind)
    return tr.compute(kind, f"sub {kind.llvm} 0, {operand.ir}" if name == "neg" else f"xor {operand}, -1")


def outside(tr: Translator, value: Value, least: int, most: int) -> str:
    """The test of whether an integer lies outside a range."""
    if value.type == INT and most < 1 << 63:
        return tr.emit(f"icmp ugt i64 {tr.emit(f'sub {value}, {least}')}, {most - least}")
    return tr.emit(f"icmp ugt i128 {tr.emit(f'sub {convert_number(tr, value, WIDE)}, {least}')}, {most - least}")


def narrowed(tr: Translator, value: Value, reason: Reason = TOO_LARGE) -> Value:
    """An integer as a signed word, as an index or a count must be."""
    if value.is_known and -(1 << 63) <= value.known < 1 << 63:
        return integer(int(value.known))
    if value.type in (BITS, WIDE) and tr.checks and tr.scope.exact:
        tr.fail_if(outside(tr, value, -(1 << 63), (1 << 63) - 1), reason)
    return convert_number(tr, value, INT)
