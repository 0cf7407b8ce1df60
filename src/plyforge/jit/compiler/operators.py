"""Truth, identity, comparison and arithmetic on any values. Beyond numbers, their special methods answer."""

from __future__ import annotations

import contextlib
import enum
import functools
import operator
from typing import Any

from plyforge.jit.compiler import numbers, vectors
from plyforge.jit.compiler.integers import BITWISE
from plyforge.jit.compiler.members import call_method, method_of
from plyforge.jit.compiler.translator import RULES, Translator, teaches
from plyforge.jit.compiler.types import (
    BOOL,
    FALSE,
    NONE,
    TRUE,
    Array,
    Bundle,
    Lanes,
    Number,
    Static,
    Tuple,
    Union,
    Value,
    boolean,
)
from plyforge.jit.compiler.unit import Gap, Reason, Refusal
from plyforge.jit.runtime import iterators

REFLECTED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
LONGEST_BUILT_TUPLE = 64


@teaches(RULES, bool, operator.truth)
def truth(tr: Translator, value: Value = FALSE) -> Value:
    if isinstance(value.type, Union):
        return tr.by_cases(value, lambda each: truth(tr, each))
    value = numbers.unwrapped(tr, value)
    if isinstance(value.type, Number):
        return numbers.is_nonzero(tr, value)
    if isinstance(value.type, Static):
        return boolean(bool(value.known))
    if _is_fixed_tuple(value):
        return boolean(bool(value.type.items))
    answer = call_method(tr, value, "__bool__") or call_method(tr, value, "__len__")
    return truth(tr, answer) if answer else TRUE


@teaches(RULES, operator.not_)
def negation(tr: Translator, value: Value) -> Value:
    test = truth(tr, value)
    return boolean(not test.known) if test.is_known else tr.compute(BOOL, f"xor {test}, true")


@teaches(RULES, operator.is_)
def identical(tr: Translator, a: Value, b: Value) -> Value:
    def compare(a: Value, b: Value) -> Value:
        if a.type.python is not b.type.python:
            return FALSE
        if isinstance(a.type, Static) or isinstance(b.type, Static):
            return boolean(a.type == b.type)
        if isinstance(a.type, Number):  # Python keeps one object for each truth value and small integer
            return truth(tr, binary(tr, "eq", a, b))
        if isinstance(a.type, Bundle | Array) or a.type.python in (str, tuple):
            raise Refusal(f"`is` cannot tell {a.type} from an equal one in compiled code. Use ==")
        if a.is_known and b.is_known:
            return boolean(a.known is b.known)
        return tr.compute(BOOL, f"icmp eq {a}, {b.ir}")

    return tr.by_cases(a, lambda first: tr.by_cases(b, lambda second: compare(first, second)))


@teaches(RULES, operator.contains)
def contains(tr: Translator, container: Value, item: Value) -> Value:
    def search(each: Value) -> Value:
        each = each if method_of(each, "__contains__") else numbers.unwrapped(tr, each)
        answer = call_method(tr, each, "__contains__", item)
        return truth(tr, answer or tr.apply(iterators.search, each, item))

    return tr.by_cases(container, search)


def unary(tr: Translator, name: str, operand: Value) -> Value:
    def apply(each: Value) -> Value:
        each = each if name == "invert" and method_of(each, "__invert__") else numbers.unwrapped(tr, each)
        if isinstance(each.type, Number):
            return numbers.change_sign(tr, name, each)
        if result := call_method(tr, each, f"__{name}__"):
            return result
        raise _refusal(tr, name, each)

    return tr.by_cases(operand, apply)


def binary(tr: Translator, name: str, a: Value, b: Value, in_place: bool = False) -> Value:
    """`name` is that of the function in the module `operator`."""
    if isinstance(a.type, Union):
        return tr.by_cases(a, lambda each: binary(tr, name, each, b, in_place))
    if isinstance(b.type, Union):
        return tr.by_cases(b, lambda each: binary(tr, name, a, each, in_place))
    if not (name in BITWISE and a.type.python is b.type.python and issubclass(a.type.python, enum.Flag)):
        a = numbers.unwrapped(tr, a)
        b = numbers.unwrapped(tr, b)
    if isinstance(a.type, Number) and isinstance(b.type, Number):
        return numbers.calculate(tr, name, a, b)
    if isinstance(a.type, Lanes) or isinstance(b.type, Lanes):
        return vectors.calculate(tr, name, a, b)
    if result := _on_constants(tr, name, a, b) or _on_fixed_tuples(tr, name, a, b):
        return result

    stem = name.rstrip("_")
    reflected = REFLECTED.get(name, f"r{stem}")
    attempts = [(a, stem, b), (b, reflected, a)]
    if b.type.python is not a.type.python and issubclass(b.type.python, a.type.python):
        is_overridden = method_of(b, f"__{reflected}__") is not method_of(a, f"__{reflected}__")
        attempts = attempts[::-1] if is_overridden or name in REFLECTED else attempts  # a subclass is asked first
    attempts = [(a, f"i{stem}", b)] * in_place + attempts
    for owner, method, other in attempts:
        result = call_method(tr, owner, f"__{method}__", other)
        if result and result.known is not NotImplemented:
            return _without(tr, result, NotImplemented)
    if name == "ne":
        return negation(tr, binary(tr, "eq", a, b))
    if name == "eq":
        return identical(tr, a, b) if not isinstance(a.type, Bundle) else FALSE
    raise _refusal(tr, name, a, b)


def _refusal(tr: Translator, name: str, *operands: Value) -> Exception:
    refusal = numbers.no_operator(name, *operands)
    if any(each.type.python is complex for each in operands):
        return Gap(str(refusal))
    if any(each.type == NONE for each in operands):  # most likely on a path that the caller never takes
        return tr.fail(Reason(TypeError, str(refusal)))
    return refusal


def _without(tr: Translator, value: Value, unwanted: Any) -> Value:
    def keep(each: Value) -> Value:
        if each.type == Static(unwanted):
            raise Refusal(f"whether this gives {unwanted} must follow from the types of its operands")
        return each

    return tr.by_cases(value, keep) if Static(unwanted) in getattr(value.type, "members", ()) else value


def _is_fixed_tuple(value: Value) -> bool:
    return isinstance(value.type, Tuple) and issubclass(value.type.label, tuple)


def _on_constants(tr: Translator, name: str, a: Value, b: Value) -> Value | None:
    """Strings and dtypes steer the runtime's functions while they are compiled, so their comparisons must fold."""
    foldable = all(each.is_known and (isinstance(each.type, Static) or each.type.python is str) for each in (a, b))
    if foldable and (name in REFLECTED or name == "or_"):
        with contextlib.suppress(TypeError):
            return tr.constant(getattr(operator, name)(a.known, b.known))
    return None


def _on_fixed_tuples(tr: Translator, name: str, a: Value, b: Value) -> Value | None:
    if any(each.type.python is not tuple and not isinstance(each.type, Number) for each in (a, b)):
        return None
    if name == "add" and _is_fixed_tuple(a) and _is_fixed_tuple(b):
        parts = [*tr.parts(a), *tr.parts(b)]
    elif name == "mul" and _is_fixed_tuple(a) and type(b.known) is int and b.known <= LONGEST_BUILT_TUPLE:
        parts = tr.parts(a) * b.known
    else:
        return None
    return tr.pack(parts) if len(parts) <= LONGEST_BUILT_TUPLE else None


def _rule(name: str, tr: Translator, a: Value, b: Value | None = None) -> Value:
    return binary(tr, name, a, b) if b else unary(tr, name, a)


RULES.update({getattr(operator, name): functools.partial(_rule, name) for name in numbers.SYMBOLS})
