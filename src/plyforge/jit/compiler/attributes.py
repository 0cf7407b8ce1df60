"""`owner.name`: fields, methods, properties and the constants of classes and modules."""

from __future__ import annotations

import enum
import functools
import inspect
import operator
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from plyforge.jit.compiler import arrays, numbers, objects, records
from plyforge.jit.compiler.constants import CONSTANT
from plyforge.jit.compiler.members import MISSING, bound_to, member_of, refuse_if_magic
from plyforge.jit.compiler.translator import RULES, Arguments, Junction, Translator, known_or_refuse, teaches
from plyforge.jit.compiler.types import (
    PARTS,
    TRUE,
    Array,
    Bundle,
    Object,
    Record,
    Static,
    Tuple,
    Value,
    boolean,
    static,
)
from plyforge.jit.compiler.unit import Gap, Reason, Refusal, Unreachable
from plyforge.jit.digest import plain_function
from plyforge.jit.runtime import instances, support

RANDOM_ADVICE = (
    "a search cannot look past random numbers. Set `turn` to plyforge.CHANCE instead, and yield the outcomes in `moves`"
)
NAMED_TUPLE_METHODS = {"_replace": support.replaced, "_asdict": instances.as_dictionary}


@dataclass(frozen=True)
class Super(Bundle):
    """What `super()` gives: the receiver, labelled by the class after which its members are sought."""


def from_python(tr: Translator, value: Any) -> Value:
    """A constant that the user's code names."""
    if value is random or value is np.random or isinstance(getattr(value, "__self__", value), random.Random):
        raise Refusal(RANDOM_ADVICE)
    library = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", type(value).__module__)
    if str(library).partition(".")[0] in ("numba", "cmath") or type(value).__module__.startswith("numba."):
        if not plain_function(value):
            raise Gap(f"{Static(value)} does not exist in compiled code")
    return tr.constant(value)


def get_attribute(tr: Translator, owner: Value, name: str) -> Value:
    return tr.by_cases(owner, lambda each: _field(tr, each, name) or _member(tr, each, name))


def _field(tr: Translator, owner: Value, name: str) -> Value | None:
    kind = owner.type
    if name == "__class__":
        return static(kind.python)
    if isinstance(kind, Static):
        if kind.value is None:
            raise tr.fail(Reason(AttributeError, f"None has no attribute {name}"))
        if not hasattr(kind.value, name):
            raise Refusal(f"there is no {kind}.{name}")
        return from_python(tr, getattr(kind.value, name))
    if isinstance(kind, Record):
        return records.get_field(tr, owner, name) if name in kind.layout.fields else None
    if isinstance(kind, Array):
        return arrays.attribute(tr, owner, name)
    if isinstance(kind, Tuple):
        names = PARTS.get(kind.label) or getattr(kind.label, "_fields", ())
        return tr.part(owner, names.index(name)) if name in names else None
    if not isinstance(kind, Object):
        return None
    if not objects.has_flags(kind.cls):
        is_private = tr.scope.definition.is_runtime and name.startswith("_") and member_of(kind.cls, name) is MISSING
        return objects.get_field(tr, owner, name) if is_private else None
    if not issubclass(kind.cls, enum.Enum):
        refuse_if_magic(kind.cls)
    if name not in kind.shape.root.fields:
        return None
    if owner.is_known and hasattr(owner.known, name):
        return from_python(tr, getattr(owner.known, name))

    def missing() -> Value:
        if member_of(kind.cls, name) is MISSING or inspect.ismemberdescriptor(member_of(kind.cls, name)):
            raise tr.fail(Reason(AttributeError, f"{name} has not been set"))
        return _member(tr, owner, name)

    is_set = objects.get_field(tr, owner, objects.flag_of(name))
    return tr.branch(is_set, lambda: objects.get_field(tr, owner, name), missing)


def _member(tr: Translator, owner: Value, name: str, after: type | None = None) -> Value:
    if isinstance(owner.type, Super):
        return tr.by_cases(tr.part(owner, 0), lambda each: _member(tr, each, name, owner.type.label))
    cls = owner.type.python
    if name in NAMED_TUPLE_METHODS and hasattr(cls, "_fields"):
        return bound_to(tr, NAMED_TUPLE_METHODS[name], owner)
    member = member_of(cls, name, after)
    if isinstance(member, property | enum.property):
        return tr.apply(member.fget, owner)
    if isinstance(member, functools.cached_property):
        value = tr.apply(member.func, owner)
        if isinstance(owner.type, Object):
            tr.branch(_is_constant(tr, owner), lambda: None, lambda: _set_own(tr, owner, tr.constant(name), value))
        return value
    if isinstance(member, staticmethod):
        return tr.constant(member.__func__)
    if isinstance(member, classmethod):
        return bound_to(tr, member.__func__, static(cls))
    if plain_function(member):
        return bound_to(tr, member, owner)
    if member is not MISSING and not inspect.ismemberdescriptor(member):
        if hasattr(type(member), "__get__"):
            raise Refusal(f"{name} is a {type(member).__name__}, which compiled code lacks")
        return from_python(tr, member)
    if (inner := numbers.unwrapped(tr, owner)) is not owner:
        return get_attribute(tr, inner, name)
    if isinstance(owner.type, Record):
        if inspect.isfunction(inherited := getattr(cls, name, None)):
            return bound_to(tr, inherited, owner)
        raise Refusal(f"{cls.__name__} has no field or method {name!r}. Declare it in the class")
    if inspect.ismethoddescriptor(descriptor := getattr(cls, name, None)):
        return bound_to(tr, descriptor, owner)  # Python itself may be able to run it
    if hasattr(cls, name):
        raise Gap(f"{owner.type} has no {name} in compiled code")
    raise Refusal(f"{owner.type} has no {name}")


def set_attribute(tr: Translator, owner: Value, name: str, value: Value) -> None:
    def store(each: Value) -> None:
        kind = each.type
        member = member_of(kind.python, name)
        if isinstance(kind, Static):
            raise Refusal(CONSTANT)
        if isinstance(member, property) and member.fset:
            tr.apply(member.fset, each, value)
        elif isinstance(kind, Record):
            records.set_field(tr, each, name, value)
        elif isinstance(kind, Object) and objects.has_flags(kind.cls):
            is_frozen = getattr(getattr(kind.cls, "__dataclass_params__", None), "frozen", False)
            if is_frozen or isinstance(member, property):
                raise tr.fail(Reason(AttributeError, f"{name} cannot be set"))
            _set_own(tr, each, tr.constant(name), value)
        elif isinstance(kind, Object) and tr.scope.definition.is_runtime:
            objects.set_field(tr, each, name, tr.started(value))
        else:
            raise Refusal(f"the attributes of {kind} cannot be set")

    tr.by_cases(owner, store)


@teaches(RULES, object.__setattr__)
def _set_own(tr: Translator, owner: Value, name: Value, value: Value) -> None:
    if not isinstance(owner.type, Object) or not objects.has_flags(owner.type.cls):
        raise Refusal(f"the attributes of {owner.type} cannot be set in this way")
    will_change(tr, owner)
    objects.set_field(tr, owner, known_or_refuse(name, "the name"), tr.started(value))
    objects.set_field(tr, owner, objects.flag_of(name.known), TRUE)


@teaches(RULES, support.change_each_attribute)
def _change_each_attribute(tr: Translator, owner: Value, change: Value) -> None:
    def change_one(name: str) -> None:
        _set_own(tr, owner, tr.constant(name), tr.call(change, Arguments([objects.get_field(tr, owner, name)])))

    for name in list(owner.type.shape.root.fields):
        if objects.flag_of(name) in owner.type.shape.root.fields:
            tr.branch(objects.get_field(tr, owner, objects.flag_of(name)), functools.partial(change_one, name))


@teaches(RULES, support.is_constant)
def _is_constant(tr: Translator, owner: Value) -> Value:
    shape = owner.type.shape.root
    if shape.has_constants and shape.has_new_objects:
        return objects.get_field(tr, owner, objects.FROZEN)
    return boolean(shape.has_constants)


@teaches(RULES, support.will_change)
def will_change(tr: Translator, owner: Value) -> None:
    is_constant = _is_constant(tr, owner)
    if is_constant.known is True:
        raise Refusal(CONSTANT)
    if not is_constant.is_known:
        tr.abort_if(is_constant.ir, CONSTANT)


@teaches(RULES, super)
def _super(tr: Translator, cls: Value | None = None, receiver: Value | None = None) -> Value:
    definition = tr.scope.definition
    after = known_or_refuse(cls, "the class") if cls else definition.outer_value("__class__")
    return tr.pack([receiver or tr.read(definition.outermost.__code__.co_varnames[0])], after, Super)


@teaches(RULES, hasattr)
def _hasattr(tr: Translator, owner: Value, name: Value) -> Value:
    wanted = known_or_refuse(name, "the name of an attribute")

    def test(each: Value) -> Value:
        if isinstance(each.type, Object) and wanted in each.type.shape.root.fields:
            if not hasattr(each.type.cls, wanted):
                return objects.get_field(tr, each, objects.flag_of(wanted))
        return boolean(hasattr(each.known if isinstance(each.type, Static) else each.type.python, wanted))

    return tr.by_cases(owner, test)


def _by_name(tr: Translator, owner: Value, name: Value, step: Callable[[str], Value | None]) -> Value:
    """Translate `step` for each field that a name which is not yet known could stand for."""
    kind = owner.type
    if isinstance(kind, Record | Object):
        fields = [
            each for each in (kind.layout if isinstance(kind, Record) else kind.shape.root).fields if " " not in each
        ]
    else:
        fields = getattr(kind.python, "_fields", [])
    ended = Junction(tr)

    def try_fields() -> None:
        for field in fields:
            is_named = tr.apply(operator.eq, name, tr.constant(field))
            tr.branch(is_named, lambda: ended.go_to(step(field)))  # noqa: B023
        tr.abort(tr.fault_code(Reason(None, "a name that is not a constant must be that of a field")))
        raise Unreachable

    refusals_before = len(tr.refusals)
    ended.attempt(try_fields)
    if ended.arrivals:  # as in `by_cases`, the fields that do not suit become faults at run time
        del tr.refusals[refusals_before:]
    return ended.close()


@teaches(RULES, getattr)
def _getattr(tr: Translator, owner: Value, name: Value, default: Value | None = None) -> Value:
    if not name.is_known and not default:
        return tr.by_cases(owner, lambda each: _by_name(tr, each, name, lambda field: get_attribute(tr, each, field)))
    is_there = _hasattr(tr, owner, name) if default else TRUE
    return tr.branch(is_there, lambda: get_attribute(tr, owner, known_or_refuse(name, "the name")), lambda: default)


@teaches(RULES, setattr)
def _setattr(tr: Translator, owner: Value, name: Value, value: Value) -> None:
    if name.is_known:
        set_attribute(tr, owner, name.known, value)
    else:
        tr.by_cases(owner, lambda each: _by_name(tr, each, name, lambda field: set_attribute(tr, each, field, value)))
