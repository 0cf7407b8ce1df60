"""The operations that the runtime and the kernels are built from, where Python has no syntax for them."""

from __future__ import annotations

import dataclasses
import enum
import functools
import math
import operator
from collections.abc import Callable
from typing import Any

from plyforge.jit import primitives
from plyforge.jit.compiler import arena, numbers, objects
from plyforge.jit.compiler.attributes import get_attribute
from plyforge.jit.compiler.members import call_method, method_of
from plyforge.jit.compiler.objects import convert_number
from plyforge.jit.compiler.translator import RULES, Translator, known_or_refuse, teaches
from plyforge.jit.compiler.types import (
    BITS,
    FLOAT,
    INT,
    ITEM,
    NEVER,
    NOTHING,
    WIDE,
    ZERO,
    Buffer,
    Number,
    Object,
    Shape,
    Static,
    Tuple,
    Value,
    boolean,
    integer,
    static,
)
from plyforge.jit.compiler.unit import Gap, Reason, Refusal, Unreachable
from plyforge.jit.runtime import support

# Bits


def _word(tr: Translator, bits: Value, kind: Number = BITS) -> Value:
    return convert_number(tr, numbers.as_integer(tr, bits, "this"), kind)


def _on_word(function: Any, result: Number, intrinsic: str, *flags: str) -> None:
    RULES[function] = lambda tr, bits: Value(
        result, tr.external(f"llvm.{intrinsic}.i64", "i64", _word(tr, bits), *flags)
    )


_on_word(primitives.popcount, INT, "ctpop")
_on_word(primitives.lowest_bit, INT, "cttz", "i1 false")
_on_word(primitives.swap_bytes, BITS, "bswap")
_on_word(primitives.reverse_bits, BITS, "bitreverse")
RULES[primitives.unsigned] = lambda tr, bits: _word(tr, bits)
RULES[primitives.signed] = lambda tr, bits: _word(tr, bits, INT)


@teaches(RULES, primitives.highest_bit)
def _highest_bit(tr: Translator, bits: Value) -> Value:
    return tr.compute(INT, f"sub i64 63, {tr.external('llvm.ctlz.i64', 'i64', _word(tr, bits), 'i1 false')}")


@teaches(RULES, primitives.multiply_high)
def _multiply_high(tr: Translator, a: Value, b: Value) -> Value:
    first, second = (convert_number(tr, _word(tr, each), WIDE) for each in (a, b))
    product = tr.compute(WIDE, f"mul {first}, {second.ir}")
    return convert_number(tr, tr.compute(WIDE, f"lshr {product}, 64"), BITS)


# Notes. They are the fields of a shape, so a new one has the program translated again.


def _notes(tr: Translator) -> Shape:
    return tr.unit.inference.shapes.setdefault(support.note, Shape())


@teaches(RULES, support.note)
def _note(tr: Translator, key: Value) -> None:
    tr.unit.inference.widen(_notes(tr), repr(known_or_refuse(key, "a note")), INT)


@teaches(RULES, support.is_noted)
def _is_noted(tr: Translator, key: Value) -> Value:
    return boolean(repr(known_or_refuse(key, "a note")) in _notes(tr).fields)


# Numbers


@teaches(RULES, support.as_index)
def _as_index(tr: Translator, number: Value) -> Value:
    return numbers.as_index(tr, number, "an index or a count")


@teaches(RULES, operator.index)
def _as_integer(tr: Translator, number: Value) -> Value:
    return numbers.as_integer(tr, number, "this")


@teaches(RULES, support.as_float)
def _as_float(tr: Translator, number: Value) -> Value:
    return numbers.as_float(tr, number, "this")


@teaches(RULES, support.plain)
def _plain(tr: Translator, value: Value) -> Value:
    return tr.by_cases(value, lambda each: numbers.plain(numbers.unwrapped(tr, each)))


@teaches(RULES, support.truncated)
def _truncated(tr: Translator, number: Value) -> Value:
    return numbers.truncated(tr, number)


@teaches(RULES, support.float_bits)
def _float_bits(tr: Translator, number: Value) -> Value:
    return tr.compute(BITS, f"bitcast {number} to i64")


@teaches(RULES, support.float_of_bits)
def _float_of_bits(tr: Translator, bits: Value) -> Value:
    return tr.compute(FLOAT, f"bitcast {_word(tr, bits)} to double")


@teaches(RULES, support.c_math)
def _c_math(tr: Translator, name: Value, *operands: Value) -> Value:
    floats = [numbers.as_float(tr, each, f"the argument of {name.known}") for each in operands]
    is_llvms = name.known in ("sqrt", "fabs", "floor", "ceil", "roundeven", "copysign", "exp", "log", "pow")
    return Value(FLOAT, tr.external(f"llvm.{name.known}.f64" if is_llvms else name.known, "double", *floats))


@teaches(RULES, support.choose)
def _choose(tr: Translator, test: Value, chosen: Value, otherwise: Value) -> Value:
    if test.is_known:
        return chosen if test.known else otherwise
    if not tr.scope.exact and {chosen.type, otherwise.type} == {INT, BITS}:
        kind: Any = INT  # a kernel's `min` and `max` are of counts and indices
    else:
        kind = tr.join(chosen.type, otherwise.type)
    if isinstance(kind, Static):
        return chosen
    return tr.select(test.ir, tr.convert(chosen, kind), tr.convert(otherwise, kind))


def _math_rule(function: Callable[..., float], name: str) -> None:
    @teaches(RULES, function)
    def rule(tr: Translator, *operands: Value) -> Value:
        if function is math.log and len(operands) == 2:
            return numbers.calculate(tr, "truediv", *(rule(tr, each) for each in operands))
        result = _c_math(tr, tr.constant(name), *operands)
        if tr.checks and tr.scope.exact:  # Python raises where C makes an infinity or a NaN out of finite numbers
            sizes = [tr.external("llvm.fabs.f64", "double", numbers.as_float(tr, each, "this")) for each in operands]
            tests = [tr.emit(f"fcmp one double {size}, 0x7FF0000000000000") for size in sizes]
            tests.append(
                tr.emit(f"fcmp ueq double {tr.external('llvm.fabs.f64', 'double', result)}, 0x7FF0000000000000")
            )
            failed = functools.reduce(lambda a, b: tr.emit(f"and i1 {a}, {b}"), tests)
            overflows = name in ("exp", "exp2", "expm1", "sinh", "cosh")
            tr.fail_if(failed, Reason(OverflowError if overflows else ValueError, "math domain or range error"))
        return result


for _name in (
    "sqrt fabs copysign exp exp2 expm1 log log2 log10 log1p pow fmod cbrt erf erfc "
    "sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh"
).split():
    _math_rule(getattr(math, _name), _name)


# Types


@teaches(RULES, type)
def _type(tr: Translator, value: Value) -> Value:
    return tr.by_cases(value, lambda each: static(each.type.python))


@teaches(RULES, isinstance)
def _isinstance(tr: Translator, value: Value, classes: Value) -> Value:
    wanted = known_or_refuse(classes, "the class")
    return tr.by_cases(value, lambda each: boolean(issubclass(each.type.python, wanted)))


@teaches(RULES, len)
def _len(tr: Translator, value: Value) -> Value:
    def length(each: Value) -> Value:
        each = numbers.unwrapped(tr, each) if issubclass(each.type.python, str) else each
        if each.is_known and isinstance(each.known, tuple | list | str | dict | frozenset | set | enum.EnumType):
            return integer(len(each.known))
        if isinstance(each.type, Tuple) and issubclass(each.type.python, tuple):
            return integer(len(each.type.items))
        if found := call_method(tr, each, "__len__"):
            return found
        if each.known is None:
            raise tr.fail(Reason(TypeError, "None has no length"))
        raise Refusal(f"{each.type} has no length")

    return tr.by_cases(value, length)


@teaches(RULES, support.refuse)
def _refuse(_tr: Translator, text: Value, *values: Value) -> None:
    raise Refusal(text.known.format(*(value.type for value in values)))


@teaches(RULES, support.gap)
def _gap(_tr: Translator, text: Value, *values: Value) -> None:
    raise Gap(text.known.format(*(value.type for value in values)))


@teaches(RULES, support.stop)
def _stop(tr: Translator, text: Value) -> None:
    tr.abort(tr.fault_code(Reason(None, text.known)))
    raise Unreachable


@teaches(RULES, support.parts_of)
def _parts_of(tr: Translator, value: Value, compared: Value) -> Value:
    fields = [each for each in dataclasses.fields(value.type.python) if each.compare or not compared.known]
    return tr.pack([get_attribute(tr, value, each.name) for each in fields])


@teaches(RULES, support.bundle)
def _bundle(tr: Translator, cls: Value, *parts: Value) -> Value:
    return tr.pack(parts, cls.known)


@teaches(RULES, support.keyword_pairs)
def _keyword_pairs(tr: Translator, keywords: Value) -> Value:
    pairs = zip(keywords.type.label, tr.parts(keywords), strict=True)
    return tr.pack([tr.pack([tr.constant(name), value]) for name, value in pairs])


RULES[dataclasses.astuple] = lambda tr, value: _parts_of(tr, value, boolean(False))
RULES[support.unbundle] = lambda tr, value: tr.pack(tr.parts(value))
RULES[support.checks] = lambda tr: boolean(tr.checks)
RULES[support.is_exact] = lambda tr: boolean(tr.scope.exact)
RULES[support.has_method] = lambda tr, value, name: boolean(method_of(value, name.known) is not None)
RULES[support.is_object] = lambda tr, value: tr.by_cases(value, lambda each: boolean(_is_object(each.type)))
RULES[support.is_known] = lambda tr, value: boolean(value.is_known)
RULES[support.is_wide] = lambda tr, value: boolean(value.type in (BITS, WIDE))
RULES[support.is_made_of_words] = lambda tr, value: boolean(_is_made_of_words(value.type))
RULES[slice] = lambda tr, *parts: tr.pack(
    [NOTHING, *parts, NOTHING] if len(parts) == 1 else [*parts, NOTHING][:3], slice
)


def _is_object(kind: Any) -> bool:
    return isinstance(kind, Object) and objects.has_flags(kind.cls)


def _is_made_of_words(kind: Any) -> bool:
    if isinstance(kind, Tuple):
        return kind.label is tuple and all(map(_is_made_of_words, kind.items))
    return isinstance(kind, Number) and not kind.dtype


# Memory


@teaches(RULES, support.new)
def _new(tr: Translator, cls: Value, **fields: Value) -> Value:
    return objects.new_object(tr, tr.site_key, cls.known, {name: tr.started(value) for name, value in fields.items()})


@teaches(RULES, support.address_of)
def _address_of(tr: Translator, value: Value) -> Value:
    address = tr.emit(f"extractvalue {value}, 0") if value.type.llvm != "ptr" else value.ir
    return tr.compute(INT, f"ptrtoint ptr {address} to i64")


@teaches(RULES, support.cloned)
def _cloned(tr: Translator, original: Value) -> Value:
    if not isinstance(original.type, Object):
        raise Refusal(f"{original.type} cannot be copied in compiled code")
    shape = original.type.shape.root
    tr.unit.inference.changed |= not shape.has_new_objects
    shape.has_new_objects = True
    struct = objects.struct_of(original.type)
    made = Value(original.type, arena.allocate(tr, struct))
    arena.copy(tr, made.ir, original.ir, arena.size_of(struct))
    if shape.has_constants:
        objects.set_field(tr, made, objects.FROZEN, boolean(False))
    return made


@teaches(RULES, support.allocate)
def _allocate(tr: Translator, count: Value) -> Value:
    return objects.new_buffer(tr, tr.site_key, numbers.as_index(tr, count))


@teaches(RULES, support.grown)
def _grown(tr: Translator, items: Value, kept: Value, capacity: Value) -> Value:
    item = objects.item_type(items).llvm
    address = arena.allocate(tr, item, capacity.ir)
    if kept.known != 0:
        arena.copy(tr, address, items.ir, tr.emit(f"mul {kept}, {arena.size_of(item)}"), f"item {item}")
    return Value(items.type, address)


@teaches(RULES, support.drop_first)
def _drop_first(tr: Translator, sequence: Value) -> None:
    items = objects.get_field(tr, sequence, "_items")
    rest = Value(items.type, objects.item_address(tr, items, integer(1)))
    objects.set_field(tr, sequence, "_items", rest, keeps_nothing_alive=True)


@teaches(RULES, support.zero_words)
def _zero_words(tr: Translator, count: Value) -> Value:
    tr.unit.inference.widen(tr.unit.inference.object_at("words", Buffer).shape, ITEM, BITS)
    words = objects.new_buffer(tr, "words", count)
    arena.clear(tr, words.ir, "i64", count.ir, "item i64")
    return words


@teaches(RULES, support.placeholder)
def _placeholder(tr: Translator, items: Value) -> Value:
    kind = objects.item_type(items)
    return integer(0) if kind == NEVER else Value(kind, ZERO)
