"""What type inference knows beyond Numba: records, pointers, plain functions and bitboards."""

from __future__ import annotations

import functools
import inspect
import operator
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core.errors import TypingError

from plyforge.jit import kinds
from plyforge.jit.compiler.freezing import freeze
from plyforge.jit.compiler.integers import binary_signature
from plyforge.jit.compiler.intrinsics import RULES
from plyforge.jit.compiler.standins import OURS, standin_for
from plyforge.jit.compiler.types import Callee, KindName, Pointer, Record, type_of, widened
from plyforge.jit.digest import plain_function


def bind(function: Any, arguments: Any, keywords: Any, default: Callable[[Any], Any]) -> list[Any]:
    """One item for each of the function's parameters; `default` makes those left out from their values."""
    signature = inspect.signature(function, follow_wrapped=False)
    if any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in signature.parameters.values()):
        raise TypingError(f"{function.__name__} takes *args or **kwargs, which compiled code lacks. Name each argument")
    try:
        given = signature.bind(*arguments, **dict(keywords)).arguments
    except TypeError as error:
        raise TypingError(f"{function.__name__}(): {error}") from None
    return [given[name] if name in given else default(p.default) for name, p in signature.parameters.items()]


def operation_of(callee: Any) -> Any:
    """The Python function or operator that a type stands for, if any."""
    if isinstance(callee, Callee):
        return callee.function
    return (
        callee.typing_key if isinstance(callee, types.Function) else None if isinstance(callee, types.Type) else callee
    )


class Typing:
    """Stands in for Numba's typing context while one of our functions is inferred."""

    def __init__(self, context: Any, result_of: Callable[[Any, tuple[Any, ...]], Any]) -> None:
        self.context = context
        self.result_of = result_of  # compiles a function for argument types

    def __getattr__(self, name: str) -> Any:
        return getattr(self.context, name)

    def resolve_value_type(self, value: Any) -> Any:
        if any(value is each for each in (super, *OURS)):
            return Callee(value)
        if function := plain_function(value):
            return Callee(function)
        if (isinstance(value, type) and hasattr(value, "__layout__")) or hasattr(value, "__metadata__"):
            return KindName(value)
        return self.context.resolve_value_type(value)

    def constant_type(self, value: Any) -> Any:
        kind = self.resolve_value_type(value)
        if isinstance(kind, types.Array):
            return kind.copy(readonly=True)
        return types.maybe_literal(value) or kind

    def unify_pairs(self, first: Any, second: Any) -> Any:
        if first != second and {widened(first), widened(second)} == {types.int64, types.uint64}:
            return types.uint64
        if all(isinstance(kind, types.BaseAnonymousTuple) for kind in (first, second)) and len(first) == len(second):
            items = [self.unify_pairs(a, b) for a, b in zip(first, second, strict=True)]
            return None if None in items else types.BaseTuple.from_types(items)
        return self.context.unify_pairs(first, second)

    def unify_types(self, *candidates: Any) -> Any:
        if {widened(kind) for kind in candidates} == {types.int64, types.uint64}:
            return types.uint64
        common = self.context.unify_types(*candidates)
        return widened(common) if isinstance(common, types.BaseAnonymousTuple) else common

    def resolve_getattr(self, owner: Any, name: str) -> Any:
        if not isinstance(owner, Record):
            return self.context.resolve_getattr(owner, name)
        if name in owner.layout.fields:
            return type_of(owner.layout.fields[name][1])
        try:
            member = owner.member(name)
        except AttributeError:
            raise TypingError(f"{owner} has no field or method {name!r}. Declare it in the class") from None
        receiver = Record(owner.cls)
        if isinstance(member, property):
            return self.result_of(member.fget, (receiver,))
        if isinstance(member, staticmethod):
            return Callee(member.__func__)
        if function := plain_function(member.__func__ if isinstance(member, classmethod) else member):
            return Callee(function, receiver)
        return self.constant_type(freeze(member))

    def resolve_setattr(self, owner: Any, name: str, value: Any) -> Any:
        if not isinstance(owner, Record):
            return self.context.resolve_setattr(owner, name, value)
        if name not in owner.layout.fields:
            raise TypingError(f"{name!r} is not a field. Declare it in the class, as in `{name} = number()`")
        field = type_of(owner.layout.fields[name][1])
        present = value.type if isinstance(value, types.Optional) else value
        if isinstance(field, types.Integer) and not isinstance(present, types.Integer | types.Boolean):
            raise TypingError(f"{name} holds whole numbers, not {widened(value)}. Use // or int()")
        return types.none(owner, value)

    def resolve_static_getitem(self, value: Any, index: Any) -> Any:
        return None if isinstance(value, Pointer) else self.context.resolve_static_getitem(value, index)

    def resolve_static_setitem(self, target: Any, index: Any, value: Any) -> Any:
        return None if isinstance(target, Pointer) else self.context.resolve_static_setitem(target, index, value)

    def resolve_setitem(self, target: Any, index: Any, value: Any) -> Any:
        if isinstance(target, Pointer):
            return types.none(target, types.int64, target.item)
        if standin := standin_for(operator.setitem, (target, index, value)):
            return self._resolve_call(Callee(standin), (target, index, value), {})
        return self.context.resolve_setitem(target, index, value)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        operation, named = operation_of(function), dict(keywords)
        if standin := standin_for(operation, (*arguments, *named.values()), len(named)):
            function = Callee(standin)
        if isinstance(function, Callee):
            return self._resolve_call(function, arguments, keywords)
        if operation in ("getiter", operator.getitem) and isinstance(arguments[0], types.Tuple):
            arguments = (self._uniform(arguments[0]), *arguments[1:])
        if operation is operator.getitem and isinstance(pointer := arguments[0], Pointer):
            sliced = isinstance(arguments[1], types.SliceType)
            return pointer(*arguments) if sliced else widened(pointer.item)(pointer, types.int64)
        if operation is operator.neg and arguments[0] == types.uint64:
            arguments = (types.int64,)
        if operation in (min, max, range, divmod) and all(isinstance(kind, types.Integer) for kind in arguments):
            arguments = (types.int64,) * len(arguments)
        if len(arguments) == 2 and (signature := binary_signature(operation, *arguments)):
            return signature
        return self.context.resolve_function_type(function, arguments, keywords)

    def _uniform(self, items: Any) -> Any:
        """A tuple of numbers of several types, as one that a loop or a variable index can take."""
        item = (
            functools.reduce(lambda a, b: a if a is None else self.unify_pairs(a, b), items, items[0])
            if len(items)
            else None
        )
        return items if item is None else types.UniTuple(widened(item), len(items))

    def _resolve_call(self, callee: Callee, arguments: Any, keywords: Any) -> Any:
        function = callee.function
        if isinstance(function, kinds.Function):
            return type_of(function.result)(*map(type_of, function.arguments))
        if function in RULES:
            return RULES[function](*arguments)[0]
        given = [callee.receiver, *arguments] if callee.receiver else arguments
        parameters = tuple(
            map(widened, bind(function, given, keywords, lambda value: self.constant_type(freeze(value))))
        )
        if not all(kind.is_precise() for kind in parameters):
            raise TypingError("an empty list has no type yet. Start it as `[0 for _ in range(0)]`")
        return self.result_of(function, parameters)(*parameters)
