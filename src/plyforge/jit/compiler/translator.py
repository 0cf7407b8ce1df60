"""Walks one function's syntax, inferring types and writing LLVM as it goes.

This module has the variables and the flow of control. The modules above it each teach it some constructs, through
the tables STATEMENTS, EXPRESSIONS and CALLEES.
"""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias, TypeVar

from plyforge.jit.compiler import objects
from plyforge.jit.compiler.arena import Region
from plyforge.jit.compiler.emitter import Block, Emitter
from plyforge.jit.compiler.types import (
    BOOL,
    FALSE,
    INT,
    ITEM,
    NEVER,
    NOTHING,
    TRUE,
    UNKNOWN,
    Cell,
    Partly,
    Static,
    Type,
    Union,
    Unstarted,
    Value,
)
from plyforge.jit.compiler.unit import Definition, Gap, Place, Reason, Refusal, Unit, Unreachable, number_in

F = TypeVar("F", bound=Callable[..., Any])
Step: TypeAlias = Callable[[], Value | None]
Key: TypeAlias = tuple[int, str]  # a scope's number and a variable's name

STATEMENTS: dict[type, Callable[..., None]] = {}  # by the class of the node
EXPRESSIONS: dict[type, Callable[..., Value]] = {}  # likewise
CALLEES: dict[type, Callable[..., Value]] = {}  # by the class of the callee's type
RULES: dict[Any, Callable[..., Value]] = {}  # by the Python function whose calls they translate

UNSUPPORTED: dict[type, str] = {
    ast.Yield: "the value of a `yield`",
    ast.YieldFrom: "the value of a `yield from`",
}


def teaches(table: dict[Any, Any], *keys: Any) -> Callable[[F], F]:
    def register(function: F) -> F:
        table.update(dict.fromkeys(keys, function))
        return function

    return register


class Binding(NamedTuple):
    """What a variable holds at one point of the function."""

    type: Type
    known: Any
    is_sure: bool  # whether it has been assigned on every way here
    exact: bool


@dataclass
class Arguments:
    positional: Sequence[Value]
    keywords: Mapping[str, Value] = field(default_factory=dict)
    rest: Value | None = None  # a tuple of further ones, whose number is not known while compiling


@dataclass(eq=False)
class Scope:
    """One function's variables. A function whose body is written out in its caller has a scope there."""

    definition: Definition
    number: int
    exact: bool  # Python's integers, or else a kernel's
    returned: Junction
    on_yield: Callable[[Value], None] | None = None
    loops: list[tuple[Junction, Junction]] = field(default_factory=list)  # where `break` and `continue` go


class Junction:
    """A point where ways through the code meet. The variables, and a value, get the join of their types."""

    def __init__(self, tr: Translator) -> None:
        self.tr = tr
        self.open_scopes = {scope.number for scope in tr.open_scopes}
        self.open_regions = len(tr.regions)
        self.arrivals: list[tuple[Block, dict[Key, Binding], Value]] = []

    def arrive(self, value: Value | None = None) -> None:
        tr = self.tr
        for region in reversed(tr.regions[self.open_regions :]):
            region.leave()
        variables = {key: binding for key, binding in tr.variables.items() if key[0] in self.open_scopes}
        self.arrivals.append((tr.block, variables, value or NOTHING))

    def go_to(self, value: Value | None = None) -> None:
        self.arrive(value)
        raise Unreachable

    def attempt(self, step: Step) -> None:
        """Translate one way, and arrive if control gets to its end."""
        place = self.tr.place
        site = self.tr.site
        try:
            self.arrive(step())
        except Unreachable:
            pass
        except Refusal as refusal:
            # It may be cured as types widen, so translation goes on. Only the last round's refusals count.
            self.tr.refusals.append((self.tr.place, refusal.with_traceback(None)))
            self.tr.abort(self.tr.fault_code(Reason(None, str(refusal))))
        self.tr.place = place
        self.tr.site = site

    def close(self, at_least: Type = NEVER) -> Value:
        """Go on from here, with the value that has arrived."""
        tr = self.tr
        if not self.arrivals:
            raise Unreachable
        tr.block, variables, first = self.arrivals[0]
        kind = at_least
        for _, others, value in self.arrivals:
            kind = tr.join(kind, value.type)
            variables = tr.join_variables(variables, others)
        if len(self.arrivals) == 1:
            tr.variables = variables
            return tr.convert(first, kind)
        meeting = tr.new_block()
        sources = []
        for tr.block, tr.variables, value in self.arrivals:
            tr.convert_variables(variables)
            sources.append(f"[{tr.convert(value, kind).ir}, %{tr.block.label}]")
            tr.jump(meeting)
        tr.block = meeting
        tr.variables = variables
        if isinstance(kind, Static):
            return first
        agreed = all(value.type == kind and same_known(value.known, first.known) for *_, value in self.arrivals)
        return Value(kind, tr.emit(f"phi {kind.llvm} {', '.join(sources)}"), first.known if agreed else UNKNOWN)


def same_known(a: Any, b: Any) -> bool:
    return a is b or (type(a) is type(b) is int and a == b)


class Translator(Emitter):
    scope: Scope

    def __init__(self, unit: Unit, place: Place) -> None:
        super().__init__(unit, place)
        self.variables: dict[Key, Binding] = {}
        self.open_scopes: list[Scope] = []
        self.regions: list[Region] = []
        self.handlers: list[Junction] = []  # of the `try` statements around
        self.site: Any = None  # the node at hand, which tells apart the objects that are made
        self.assignments: list[Key] = []
        self.refusals: list[tuple[Place, Refusal]] = []
        self.is_settled = True  # False once something is found that earlier lines should have known

    # The syntax

    @contextlib.contextmanager
    def at(self, node: ast.AST) -> Iterator[None]:
        """After a refusal the place stays, to be reported."""
        outer_site = self.site
        outer_place = self.place
        self.site = node
        if not self.scope.definition.is_runtime:
            self.place = Place(self.scope.definition.file, node)
            if not self.scope.definition.is_kernel:
                self.unit.latest_place = self.place
        yield
        self.site = outer_site
        self.place = outer_place

    def execute(self, statements: Sequence[ast.stmt]) -> None:
        variables = self.scope.definition.variables
        for statement in statements:
            self.keep_only(variables.needed_before.get(statement))
            with self.at(statement):
                self._handler(STATEMENTS, statement)(self, statement)
            self.keep_only(variables.needed_after.get(statement))

    def evaluate(self, node: ast.expr, lazily: bool = False) -> Value:
        """With `lazily` a new generator stays unstarted, which suits a caller that loops over it once."""
        with self.at(node):
            value: Value = self._handler(EXPRESSIONS, node)(self, node)
            return value if lazily or self.scope.definition.is_runtime else self.started(value)

    def started(self, value: Value) -> Value:
        is_unstarted = any(isinstance(kind, Unstarted) for kind in getattr(value.type, "members", [value.type]))
        if not is_unstarted:
            return value
        return self.by_cases(value, lambda each: self.apply(iter, each) if isinstance(each.type, Unstarted) else each)

    @staticmethod
    def _handler(table: dict[type, Any], node: ast.AST) -> Any:
        if type(node) not in table:
            raise Refusal(f"{UNSUPPORTED.get(type(node), 'this construct')} does not exist in compiled code")
        return table[type(node)]

    def call(self, callee: Value, arguments: Arguments) -> Value:
        def call_one(each: Value) -> Value:
            return CALLEES.get(type(each.type), CALLEES[Type])(self, each, arguments)

        return self.by_cases(callee, call_one)

    def apply(self, function: Any, *arguments: Value) -> Value:
        """Translate a call of a Python function, such as `len`."""
        return self.call(self.constant(function), Arguments(arguments))

    def constant(self, value: Any) -> Value:
        result: Value = self.unit.constants.value_of(value)
        return result

    @property
    def site_key(self) -> Hashable:
        return self.scope.number, self.site

    # Types

    def join(self, first: Type, second: Type) -> Type:
        return self.unit.inference.join(first, second, self.scope.exact)

    def convert(self, value: Value, kind: Type) -> Value:
        return objects.convert(self, value, kind)

    def join_variables(self, first: dict[Key, Binding], second: dict[Key, Binding]) -> dict[Key, Binding]:
        joined = dict(first)
        for key in [*first, *(key for key in second if key not in first)]:
            a = first.get(key)
            b = second.get(key)
            if a is None or b is None:
                joined[key] = (a or second[key])._replace(is_sure=False)
            elif a is not b:
                kind = self.unit.inference.join(a.type, b.type, a.exact)
                known = a.known if a.type == b.type and same_known(a.known, b.known) else UNKNOWN
                joined[key] = Binding(kind, known, a.is_sure and b.is_sure, a.exact)
        return joined

    def convert_variables(self, wanted: dict[Key, Binding]) -> None:
        for key, binding in self.variables.items():
            if key in wanted and (kind := wanted[key].type) != binding.type:
                value = self.load(binding.type, self.slot(key, binding.type.llvm))
                self.store(self.convert(value, kind), self.slot(key, kind.llvm))
                self.assignments.append(key)
        self.variables = dict(wanted)

    # Variables

    @contextlib.contextmanager
    def scope_of(self, definition: Definition, exact: bool, identity: Hashable) -> Iterator[Scope]:
        """A new scope. Its `returned` is left for the caller to close, afterwards."""
        scope = Scope(definition, number_in(self.unit.scopes, identity), exact, Junction(self))
        self.open_scopes.append(scope)
        try:
            with self.within(scope):
                yield scope
        finally:
            self.open_scopes.pop()

    @contextlib.contextmanager
    def within(self, scope: Scope) -> Iterator[None]:
        outer = getattr(self, "scope", scope)
        outer_site = self.site
        self.scope = scope
        try:
            yield
        finally:
            self.scope = outer
            self.site = outer_site

    def begin_body(self, values: Mapping[str, Value]) -> None:
        """Give the current scope its arguments and what it has captured."""
        definition = self.scope.definition
        for name in sorted(definition.variables.own):
            self._note_assigned(name, FALSE)
            if name in definition.variables.shared:
                self.bind(name, objects.new_object(self, (self.scope.number, name), Cell, {}))
        for name, value in values.items():
            if name in definition.captured:
                self.bind(name, value)
            else:
                self.assign(name, value)

    def _note_assigned(self, name: str, truth: Value) -> None:
        key = self.scope.number, name
        if key in self.unit.maybe_unbound:
            self.store(truth, self.slot((key, "is assigned"), BOOL.llvm))

    def bind(self, name: str, value: Value) -> None:
        key = self.scope.number, name
        self.store(value, self.slot(key, value.type.llvm))
        self._note_assigned(name, TRUE)
        known = UNKNOWN if name in self.scope.definition.variables.changed_in_loops else value.known
        self.variables[key] = Binding(value.type, known, True, self.scope.exact)
        self.assignments.append(key)

    def unbind(self, name: str) -> None:
        self._note_assigned(name, FALSE)
        self.variables.pop((self.scope.number, name), None)

    def bound(self, name: str) -> Value:
        key = self.scope.number, name
        unbound = Reason(UnboundLocalError, f"{name} has no value here")
        if (binding := self.variables.get(key)) is None:
            raise self.fail(unbound)
        if not binding.is_sure:
            self.is_settled &= key in self.unit.maybe_unbound
            self.unit.maybe_unbound.add(key)
            self.fail_unless(self.load(BOOL, self.slot((key, "is assigned"), BOOL.llvm)).ir, unbound)
        value = self.load(binding.type, self.slot(key, binding.type.llvm))
        return value if value.is_known else Value(value.type, value.ir, binding.known)

    def assign(self, name: str, value: Value) -> None:
        if name not in self.scope.definition.cells:
            self.bind(name, value)
            return
        cell = self.bound(name)
        objects.set_field(self, cell, ITEM, value)
        objects.set_field(self, cell, objects.flag_of(ITEM), TRUE)

    def read(self, name: str) -> Value:
        value = self.bound(name)
        if name not in self.scope.definition.cells:
            return value
        is_assigned = objects.get_field(self, value, objects.flag_of(ITEM))
        self.fail_unless(is_assigned.ir, Reason(UnboundLocalError, f"{name} has no value here"))
        return objects.get_field(self, value, ITEM)

    def keep_only(self, needed: set[str] | None) -> None:
        """Forget the current scope's other variables."""
        if needed is None:
            return
        number = self.scope.number
        cells = self.scope.definition.cells
        for key in [key for key in self.variables if key[0] == number and key[1] not in needed]:
            if key[1] not in cells:
                del self.variables[key]

    # Control

    def branch(self, test: Value, if_true: Step, if_false: Step = lambda: None, rarely: bool = False) -> Value:
        if test.is_known:
            return (if_true if test.known else if_false)() or NOTHING
        return self._ways(list(zip(self.fork(test.ir, rarely), (if_true, if_false), strict=True)))

    def _ways(self, ways: Sequence[tuple[Block, Step]]) -> Value:
        junction = Junction(self)
        variables = self.variables
        for self.block, step in ways:
            self.variables = dict(variables)
            junction.attempt(step)
        return junction.close()

    def by_cases(self, value: Value, step: Callable[[Value], Value | None]) -> Value:
        """Translate `step` for each type that the value may have.

        Python would fail too on most cases that are refused, as on the None in `found + 1`. So if any case
        compiles, the others become faults at run time.
        """
        if not isinstance(value.type, Union):
            return step(value) or NOTHING
        members = [self.member(value, index) for index in range(len(value.type.members))]
        blocks = [self.new_block() for _ in members]
        targets = " ".join(f"i8 {index}, label %{block.label}" for index, block in enumerate(blocks) if index)
        self.do(f"switch i8 {self.emit(f'extractvalue {value}, 0')}, label %{blocks[0].label} [{targets}]")
        refusals_before = len(self.refusals)
        compiled = []

        def case(member: Value) -> Value | None:
            before = len(self.refusals)
            result = step(member)
            compiled.append(len(self.refusals) == before)
            return result

        try:
            return self._ways([(block, lambda m=m: case(m)) for block, m in zip(blocks, members, strict=True)])
        finally:
            if any(compiled):
                del self.refusals[refusals_before:]

    def propagate(self, code: str) -> Unreachable:
        """End this block with a fault, which the nearest `try` may catch."""
        if self.handlers:
            self.handlers[-1].arrive(Value(INT, code))
        else:
            self.abort(code)
        return Unreachable()

    def fail(self, reason: Reason) -> Unreachable:
        return self.propagate(self.fault_code(reason))

    def fail_if(self, test: str, reason: Reason) -> None:
        self.block, going_on = self.fork(test, rarely=True)
        self.fail(reason)
        self.block = going_on

    def fail_unless(self, test: str, reason: Reason) -> None:
        self.fail_if(self.emit(f"xor i1 {test}, true"), reason)

    @property
    def checks(self) -> bool:
        """Whether to test indices, divisors and ranges here."""
        return self.unit.checked or bool(self.handlers)


def known_or_refuse(value: Value, what: str) -> Any:
    if value.known is UNKNOWN or isinstance(value.known, Partly):
        raise Gap(f"{what} must be a constant in compiled code")
    return value.known
