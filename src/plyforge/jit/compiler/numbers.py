"""Operators on numbers of any type: Python's, NumPy's, and the members of enumerations that are numbers."""

from __future__ import annotations

import contextlib
import enum
import math
import operator
from typing import Any

import numpy as np

from plyforge.jit.compiler import integers, objects
from plyforge.jit.compiler.members import call_method
from plyforge.jit.compiler.objects import convert_number
from plyforge.jit.compiler.translator import Translator
from plyforge.jit.compiler.types import BITS, BOOL, FLOAT, INT, WIDE, Number, Object, Value, boolean, number_of
from plyforge.jit.compiler.unit import Reason, Refusal
from plyforge.jit.runtime import numeric

SYMBOLS = {
    "add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**", "matmul": "@",
    "lshift": "<<", "rshift": ">>", "and_": "&", "or_": "|", "xor": "^", "neg": "-", "pos": "+", "invert": "~",
    "eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=",
}  # fmt: skip
FLOAT_INSTRUCTIONS = {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}
FLOAT_RELATIONS = {"eq": "oeq", "ne": "une", "lt": "olt", "le": "ole", "gt": "ogt", "ge": "oge"}
LARGEST_FOLDED_COUNT = 256  # of a shift or a power


def no_operator(name: str, *operands: Value) -> Refusal:
    return Refusal(f"`{SYMBOLS[name]}` does not take {' and '.join(str(each.type) for each in operands)}")


def unwrapped(tr: Translator, value: Value) -> Value:
    """A member of an IntEnum or a StrEnum as its value, and anything else as it is."""
    kind = value.type
    if isinstance(kind, Object) and issubclass(kind.cls, enum.Enum) and issubclass(kind.cls, int | float | str):
        return tr.constant(value.known.value) if value.is_known else objects.get_field(tr, value, "value")
    return value


def plain(value: Value) -> Value:
    """A number of NumPy's as Python's."""
    if not isinstance(value.type, Number) or not value.type.dtype:
        return value
    return Value(Number(value.type.kind), value.ir, value.known.item() if value.is_known else value.known)


def as_number(tr: Translator, value: Value, what: str) -> Value:
    number = plain(unwrapped(tr, value))
    if not isinstance(number.type, Number):
        raise Refusal(f"{what} must be a number, not {value.type}")
    return number


def as_integer(tr: Translator, value: Value, what: str) -> Value:
    def one(each: Value) -> Value:
        number = plain(call_method(tr, each, "__index__") or unwrapped(tr, each))
        if not isinstance(number.type, Number) or number.type == FLOAT:
            raise Refusal(f"{what} must be a whole number, not {each.type}")
        if number.type == BOOL:
            return tr.constant(int(number.known)) if number.is_known else convert_number(tr, number, INT)
        return number

    return tr.by_cases(value, one)


def as_index(tr: Translator, value: Value, what: str = "an index") -> Value:
    return integers.narrowed(tr, as_integer(tr, value, what))


def as_float(tr: Translator, value: Value, what: str) -> Value:
    def one(each: Value) -> Value:
        converted = None if isinstance(each.type, Number) else call_method(tr, each, "__float__")
        return convert_number(tr, as_number(tr, converted or each, what), FLOAT)

    return tr.by_cases(value, one)


def is_nonzero(tr: Translator, number: Value) -> Value:
    if number.is_known:
        return boolean(bool(number.known))
    if number.type.kind == "bool":
        return Value(BOOL, number.ir)
    return tr.compute(BOOL, f"fcmp une {number}, 0.0" if number.type.kind == "float" else f"icmp ne {number}, 0")


def truncated(tr: Translator, number: Value) -> Value:
    """A float as an integer, towards zero."""
    if tr.checks and tr.scope.exact:
        size = tr.external("llvm.fabs.f64", "double", number)
        too_large = Reason(OverflowError, "this float is no integer of 64 bits")
        tr.fail_if(tr.emit(f"fcmp uge double {size}, 0x43E0000000000000"), too_large)  # 2**63, or not a number
    return tr.compute(INT, f"freeze i64 {tr.emit(f'fptosi {number} to i64')}")


def as_dtype(tr: Translator, number: Value, dtype: str) -> Value:
    """NumPy's `astype` on one number: what does not fit wraps round."""
    number = plain(number)
    kind = Number(number_of(dtype).kind, dtype)
    if dtype == "bool":
        return Value(kind, is_nonzero(tr, number).ir)
    if kind.kind == "float":
        number = convert_number(tr, number, FLOAT)
        if dtype == "float32":
            return tr.compute(kind, f"fpext float {tr.emit(f'fptrunc {number} to float')} to double")
        return Value(kind, number.ir)
    word = convert_number(tr, truncated(tr, number) if number.type == FLOAT else number, INT)
    if (width := 8 * np.dtype(dtype).itemsize) == 64:
        return Value(kind, word.ir)
    low_bits = tr.emit(f"trunc {word} to i{width}")
    return tr.compute(kind, f"{'zext' if dtype.startswith('u') else 'sext'} i{width} {low_bits} to i64")


def check_fits(tr: Translator, number: Value, dtype: str) -> None:
    """NumPy refuses an integer of Python's that its dtype cannot hold."""
    if tr.checks and number.type in (INT, BITS, WIDE) and np.dtype(dtype).kind in "iu":
        limits = np.iinfo(dtype)
        does_not_fit = Reason(OverflowError, f"this integer is out of bounds for {dtype}")
        tr.fail_if(integers.outside(tr, number, int(limits.min), int(limits.max)), does_not_fit)


def _folded(tr: Translator, name: str, *operands: Value) -> Value | None:
    """The result, if it can be worked out now."""
    if not all(each.is_known for each in operands):
        return None
    known = [each.known for each in operands]
    if name in ("lshift", "pow") and abs(known[1]) > LARGEST_FOLDED_COUNT:
        return None
    if name == "invert":
        known = [int(known[0]) if type(known[0]) is bool else known[0]]  # Python has deprecated `~True`
    with contextlib.suppress(ArithmeticError, ValueError, TypeError):
        result = getattr(operator, name)(*known)
        if type(result) is int and abs(result) > 1 << 64:
            return None  # it is worked out at run time, like any other that is too large
        if tr.scope.exact or type(result) is not int or result == 1 << 64 or WIDE in (each.type for each in operands):
            return None if isinstance(result, complex) else tr.constant(result)
        if len(operands) == 1:
            kind = BITS if name == "invert" and operands[0].type == BITS else INT
        else:
            kind = BITS if result >> 63 == 1 else integers.machine_type(name, *operands)
        return Value(kind, str(integers.wrapped(result, kind)), integers.wrapped(result, kind))
    return None


def calculate(tr: Translator, name: str, a: Value, b: Value) -> Value:
    if (a.type.dtype or b.type.dtype) and tr.scope.exact:
        return _calculate_as_numpy(tr, name, a, b)
    a = plain(a)
    b = plain(b)
    return _folded(tr, name, a, b) or _calculate(tr, name, a, b, tr.scope.exact, tr.checks)


def _calculate(tr: Translator, name: str, a: Value, b: Value, exact: bool, checks: bool) -> Value:
    is_whole = FLOAT not in (a.type, b.type)
    if name in FLOAT_RELATIONS and is_whole:
        return integers.compare(tr, name, a, b, exact)
    if name == "pow":
        return _power(tr, a, b, exact)
    if name == "matmul" or (not is_whole and name in (*integers.BITWISE, "lshift", "rshift")):
        raise no_operator(name, a, b)
    if is_whole and name != "truediv":
        return integers.calculate(tr, name, a, b, exact, checks)
    if is_whole and exact:
        return tr.apply(numeric.quotient_of_integers, a, b)
    x = convert_number(tr, a, FLOAT)
    y = convert_number(tr, b, FLOAT)
    if name in FLOAT_RELATIONS:
        if exact and a.type != b.type and not any(map(_is_small, (a, b))):
            x, y = tr.parts(tr.apply(numeric.comparable, a, b))
        return tr.compute(BOOL, f"fcmp {FLOAT_RELATIONS[name]} {x}, {y.ir}")
    if checks and name in ("truediv", "floordiv", "mod"):
        tr.fail_if(tr.emit(f"fcmp oeq {y}, 0.0"), integers.BY_ZERO)
    if name in FLOAT_INSTRUCTIONS:
        return tr.compute(FLOAT, f"{FLOAT_INSTRUCTIONS[name]} {x}, {y.ir}")
    return tr.parts(tr.apply(numeric.float_divmod, x, y))[name == "mod"]


def _is_small(number: Value) -> bool:
    """Whether rounding an integer to a float surely leaves a comparison with this number as it is."""
    return number.type == BOOL or (number.is_known and not 2**53 <= abs(number.known) < math.inf)


def _power(tr: Translator, base: Value, exponent: Value, exact: bool) -> Value:
    is_whole = FLOAT not in (base.type, exponent.type)
    if exponent.is_known and exponent.known == 2 and exponent.type != FLOAT:
        return _calculate(tr, "mul", base, base, exact, False)
    if is_whole and exact and not (exponent.is_known and exponent.known >= 0):
        return tr.apply(numeric.power_of_integers, base, exponent)
    if exponent.type != FLOAT and (is_whole or not exact):
        return tr.apply(numeric.repeated_product, convert_number(tr, base, WIDE) if exact else base, exponent)
    return tr.apply(numeric.power_of_floats, convert_number(tr, base, FLOAT), convert_number(tr, exponent, FLOAT))


def _sample(number: Value) -> Any:
    return number.type.python(1)


def _calculate_as_numpy(tr: Translator, name: str, a: Value, b: Value) -> Value:
    if name in FLOAT_RELATIONS:
        if "float32" in (a.type.dtype, b.type.dtype) and None in (a.type.dtype, b.type.dtype):
            a, b = (as_dtype(tr, each, "float32") for each in (a, b))
        return Value(
            Number("bool", "bool"),
            _calculate(tr, name, plain(a), plain(b), FLOAT not in (plain(a).type, plain(b).type), False).ir,
        )
    try:
        dtype = np.asarray(getattr(operator, name)(_sample(a), _sample(b))).dtype.name
    except TypeError:
        raise no_operator(name, a, b) from None
    for each in (a, b):
        check_fits(tr, each, dtype)
    x, y = (plain(as_dtype(tr, each, dtype)) for each in (a, b))
    if name == "pow":
        result = tr.apply(numeric.numpy_power, x, y)
    elif name in ("lshift", "rshift"):  # a count that is negative or too large shifts everything out
        count = tr.compute(INT, f"and i64 {tr.external('llvm.umin.i64', 'i64', y, 'i64 64')}, 127")
        result = _calculate(tr, name, x, count, True, False)
    else:
        result = _calculate(tr, name, x, y, False, False)
    return as_dtype(tr, result, dtype)


def change_sign(tr: Translator, name: str, number: Value) -> Value:
    """`-number`, `+number` or `~number`."""
    dtype = number.type.dtype if tr.scope.exact else None
    if (name == "invert" and number.type.kind == "float") or (dtype == "bool" and name != "invert"):
        raise no_operator(name, number)
    if dtype == "bool":
        return tr.compute(number.type, f"xor {number}, true")
    number = plain(number)
    if not dtype and (folded := _folded(tr, name, number)):
        return folded
    if name == "pos":
        result = convert_number(tr, number, INT) if number.type == BOOL else number
    elif number.type == FLOAT:
        result = tr.compute(FLOAT, f"fneg {number}")
    else:
        result = integers.negate(tr, name, number, tr.scope.exact)
    return as_dtype(tr, result, dtype) if dtype else result
