"""Calls: what each kind of callee does, and how arguments meet parameters."""

from __future__ import annotations

import ast
import dataclasses
import enum
import inspect
import itertools
import operator
from collections.abc import Mapping
from types import FunctionType, SimpleNamespace
from typing import Any

from plyforge.jit import kinds
from plyforge.jit.compiler import foreign, functions, numbers, objects, operators
from plyforge.jit.compiler.attributes import from_python, get_attribute
from plyforge.jit.compiler.constants import is_users_class
from plyforge.jit.compiler.foreign import signature_of
from plyforge.jit.compiler.members import MISSING, member_of, method_of, refuse_if_magic
from plyforge.jit.compiler.objects import convert_number
from plyforge.jit.compiler.scopes import Comprehension, defaults_of
from plyforge.jit.compiler.translator import CALLEES, RULES, Arguments, Translator, teaches
from plyforge.jit.compiler.types import (
    BOOL,
    FLOAT,
    INT,
    NOTHING,
    Array,
    Bound,
    Closure,
    FunctionPointer,
    Keywords,
    Static,
    Type,
    Union,
    Value,
    type_of_kind,
)
from plyforge.jit.compiler.unit import Definition, Gap, Reason, Refusal
from plyforge.jit.digest import plain_function
from plyforge.jit.runtime import sequences, support
from plyforge.jit.runtime.support import IMPLEMENTATIONS, STAND_INS

MOST_FLAGS = 10  # each choice of them is a constant


def _default(tr: Translator, default: Any) -> Value:
    return default if isinstance(default, Value) else from_python(tr, default)


def _from_rest(tr: Translator, rest: Value, index: int, default: Any) -> Value:
    def missing() -> Value:
        if default is MISSING:
            raise tr.fail(Reason(TypeError, "the call has too few arguments"))
        return _default(tr, default)

    is_there = operators.binary(tr, "gt", tr.apply(len, rest), tr.constant(index))
    return tr.branch(is_there, lambda: tr.apply(operator.getitem, rest, tr.constant(index)), missing)


def bind(tr: Translator, definition: Definition, given: Arguments, defaults: Mapping[str, Any]) -> dict[str, Value]:
    """A value for each parameter. A default is a Value, or an object of Python's."""
    if isinstance(definition.node, Comprehension):
        return dict(zip(definition.variables.parameters, given.positional, strict=True))
    signature = definition.node.args
    name = definition.name.lstrip("_") if definition.is_runtime else definition.name
    ordered = [each.arg for each in (*signature.posonlyargs, *signature.args)]
    mismatch = Gap if definition.is_runtime else Refusal  # the runtime may lack a rare argument

    positional = list(given.positional)
    rest = given.rest
    if rest:
        unfilled = [each for each in ordered[len(positional) :] if each not in given.keywords]
        positional += [_from_rest(tr, rest, index, defaults.get(each, MISSING)) for index, each in enumerate(unfilled)]
        rest = tr.apply(sequences.left_over, rest, tr.constant(len(unfilled)), tr.constant(bool(signature.vararg)))
    values = dict(zip(ordered, positional, strict=False))
    surplus = positional[len(ordered) :]
    if signature.vararg:
        extra = tr.pack(surplus)
        values[signature.vararg.arg] = operators.binary(tr, "add", extra, rest) if rest else extra
    elif surplus:
        raise mismatch(f"{name}() takes at most {len(ordered)} arguments, not {len(positional)}")

    by_keyword = [each.arg for each in (*signature.args, *signature.kwonlyargs)]
    others = {keyword: value for keyword, value in given.keywords.items() if keyword not in by_keyword}
    for keyword, value in given.keywords.items():
        if keyword in by_keyword and keyword not in values:
            values[keyword] = value
        elif keyword in by_keyword or not signature.kwarg:
            raise mismatch(f"{name}() does not take `{keyword}=`{' in compiled code' * definition.is_runtime}")
    if signature.kwarg and (definition.is_runtime or definition.variables.only_passes_on(signature.kwarg.arg)):
        values[signature.kwarg.arg] = tr.pack(list(others.values()), tuple(others), Keywords)
    elif signature.kwarg:
        values[signature.kwarg.arg] = tr.call(tr.constant(dict), Arguments([], others))
    for parameter in definition.variables.parameters:
        if parameter not in values:
            if parameter not in defaults:
                raise mismatch(f"{name}() needs its argument `{parameter}`")
            values[parameter] = _default(tr, defaults[parameter])
    return {parameter: values[parameter] for parameter in definition.variables.parameters}


def _call_function(tr: Translator, function: FunctionType, given: Arguments) -> Value:
    definition = tr.unit.definition_of(function)
    if not definition.is_runtime:  # which may loop over an argument twice, or keep it
        keywords = {name: tr.started(value) for name, value in given.keywords.items()}
        given = Arguments([tr.started(value) for value in given.positional], keywords, given.rest)
    code = function.__code__
    listed = reversed(code.co_varnames[: code.co_argcount])
    defaults = dict(zip(listed, reversed(function.__defaults__ or ()), strict=False)) | (function.__kwdefaults__ or {})
    return functions.call(tr, definition, bind(tr, definition, given, defaults))


@teaches(CALLEES, Closure)
def _call_closure(tr: Translator, closure: Value, given: Arguments) -> Value:
    definition = closure.type.label
    parts = tr.parts(closure)
    captured = dict(zip(definition.captured, parts, strict=False))
    defaults = dict(zip(defaults_of(definition.node), parts[len(captured) :], strict=True))
    if isinstance(definition.node, ast.FunctionDef | ast.Lambda) and not definition.is_runtime:
        given = Arguments([tr.started(value) for value in given.positional], given.keywords, given.rest)
    return functions.call(tr, definition, bind(tr, definition, given, defaults) | captured)


@teaches(CALLEES, Bound)
def _call_method(tr: Translator, method: Value, given: Arguments) -> Value:
    function, receiver = tr.parts(method)
    return tr.call(function, Arguments([receiver, *given.positional], given.keywords, given.rest))


@teaches(CALLEES, Type)
def _call_object(tr: Translator, callee: Value, given: Arguments) -> Value:
    if not method_of(callee, "__call__"):
        raise Refusal(f"{callee.type} cannot be called")
    return tr.call(get_attribute(tr, callee, "__call__"), given)


def c_type(kind: kinds.Kind | None) -> str:
    """How a value crosses between programs: as a word, a double or an address."""
    if isinstance(kind, kinds.Scalar):
        return "double" if kind.dtype.startswith("float") else "i64"
    return "void" if kind is None else "ptr"


def to_c(tr: Translator, value: Value, kind: kinds.Kind) -> str:
    if not isinstance(kind, kinds.Scalar):
        return f"ptr {tr.emit(f'extractvalue {value}, 0') if value.type.llvm != 'ptr' else value.ir}"
    if kind.dtype == "bool":
        return str(convert_number(tr, operators.truth(tr, value), INT))
    if c_type(kind) == "double":
        return str(numbers.as_float(tr, value, "this"))

    def as_word(each: Value) -> Value:
        number = numbers.as_number(tr, each, "this")
        return convert_number(tr, numbers.truncated(tr, number) if number.type == FLOAT else number, INT)

    return str(tr.by_cases(value, as_word))


def from_c(tr: Translator, operand: str, kind: kinds.Kind | None) -> Value:
    wanted = type_of_kind(kind)
    if wanted == BOOL:
        return tr.compute(BOOL, f"trunc i64 {operand} to i1")
    return Value(wanted, operand) if kind else NOTHING


@teaches(CALLEES, FunctionPointer)
def _call_address(tr: Translator, callee: Value, given: Arguments) -> Value:
    signature = callee.type.signature
    operands = [to_c(tr, value, kind) for value, kind in zip(given.positional, signature.arguments, strict=True)]
    call = f"call {c_type(signature.result)} {callee.ir}({', '.join(operands)})"
    if signature.result is None:
        tr.do(call)
        return NOTHING
    return from_c(tr, tr.emit(call), signature.result)


def _listed(table: Mapping[Any, Any], function: Any) -> Any:
    try:
        return table.get(function)
    except TypeError:  # it cannot be hashed
        return None


def _is_told_by_cases(argument: Value, index: int, target: Any) -> bool:
    """The runtime chooses its way by the type of a function's first argument, and by that of any array."""
    if not isinstance(argument.type, Union):
        return False
    has_array = any(isinstance(member, Array) for member in argument.type.members)
    return (has_array and target is not support.dtype_of) or (
        index == 0 and _listed(IMPLEMENTATIONS, target) is not None
    )


def _replaced(given: Arguments, index: int, value: Value) -> Arguments:
    return Arguments([*given.positional[:index], value, *given.positional[index + 1 :]], given.keywords, given.rest)


@teaches(CALLEES, Static)
def _call_constant(tr: Translator, callee: Value, given: Arguments) -> Value:
    target = callee.type.value
    function = plain_function(target)
    is_users = function and not (function.__module__ or "").startswith("plyforge.jit.")
    split = [index for index, value in enumerate(given.positional) if _is_told_by_cases(value, index, target)]
    if split and not is_users:
        argument = given.positional[split[0]]
        return tr.by_cases(argument, lambda each: _call_constant(tr, callee, _replaced(given, split[0], each)))
    if rule := _listed(RULES, target):
        try:
            signature_of(rule).bind(tr, *given.positional, **given.keywords)
        except TypeError:
            rule = None
        if rule and not given.rest:
            return rule(tr, *given.positional, **given.keywords) or NOTHING
    if implementation := _listed(IMPLEMENTATIONS, target):
        return foreign.unless_possible(tr, target, implementation, given) or _call_function(tr, implementation, given)
    if function:
        return _call_function(tr, function, given)
    if isinstance(target, type) and (is_users_class(target) or hasattr(target, "_fields")):
        return _construct(tr, target, given)
    if (owner := getattr(target, "__objclass__", None)) in STAND_INS:  # as in `map(str.upper, words)`
        if (method := member_of(owner, target.__name__)) is not MISSING:
            return _call_function(tr, method, given)
    return foreign.call(tr, target, given)


def _construct(tr: Translator, cls: Any, given: Arguments) -> Value:
    if issubclass(cls, enum.Enum):
        if len(given.positional) != 1 or (issubclass(cls, enum.Flag) and len(cls) > MOST_FLAGS):
            raise Gap(f"{cls.__name__}(...) does not exist in compiled code")
        by_value = tr.unit.constants.derived(cls, members_by_value)
        return tr.apply(sequences.member_with, tr.constant(by_value), given.positional[0])
    refuse_if_magic(cls)
    if issubclass(cls, tuple):
        return tr.pack(list(_by_signature(tr, cls, given).values()), cls)
    made = objects.new_object(tr, tr.site_key, cls, {})
    initialiser = member_of(cls, "__init__")
    if cls is SimpleNamespace:
        for name, value in given.keywords.items():
            tr.apply(setattr, made, tr.constant(name), value)
    if getattr(initialiser, "sets_fields", False):
        for name, value in _by_signature(tr, cls, given).items():
            tr.apply(object.__setattr__, made, tr.constant(name), value)
        if method_of(made, "__post_init__"):
            tr.call(get_attribute(tr, made, "__post_init__"), Arguments([]))
    elif initialiser is not MISSING:
        tr.call(get_attribute(tr, made, "__init__"), given)
    return made


def members_by_value(cls: Any) -> dict[Any, Any]:
    if not issubclass(cls, enum.Flag):
        return {member.value: member for member in cls}
    choices = (chosen for count in range(len(cls) + 1) for chosen in itertools.combinations(cls, count))
    return {value: cls(value) for value in (sum(member.value for member in chosen) for chosen in choices)}


@teaches(RULES, dataclasses.replace, support.replaced)
def _replace(tr: Translator, original: Value, /, **changes: Value) -> Value:
    def replace(each: Value) -> Value:
        names = signature_of(each.type.python).parameters
        kept = {name: get_attribute(tr, each, name) for name in names if name not in changes}
        return _construct(tr, each.type.python, Arguments([], kept | changes))

    return tr.by_cases(original, replace)


def _by_signature(tr: Translator, cls: Any, given: Arguments) -> dict[str, Value]:
    """The fields of a new named tuple or dataclass."""
    signature = inspect.signature(cls)
    positional = list(given.positional)
    if given.rest:
        count = len(signature.parameters) - len(positional) - len(given.keywords)
        positional += tr.parts(tr.apply(sequences.unpack, given.rest, tr.constant((0,) * count)))
    try:
        values = signature.bind(*positional, **given.keywords).arguments
    except TypeError as error:
        raise Refusal(f"{cls.__name__}(): {error}") from None
    fields = getattr(cls, "__dataclass_fields__", {})
    found = {}
    for name in fields or signature.parameters:
        if name in values:
            found[name] = tr.started(values[name])
        elif fields and callable(factory := fields[name].default_factory):
            found[name] = tr.apply(factory)
        elif name in signature.parameters:
            found[name] = from_python(tr, signature.parameters[name].default)
    return found
