"""`for` and `while`, and taking the items of any iterable."""

from __future__ import annotations

import ast
import enum
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from plyforge.jit.compiler import functions, numbers
from plyforge.jit.compiler.arena import Region
from plyforge.jit.compiler.members import call_method, method_of
from plyforge.jit.compiler.translator import RULES, Junction, Translator, teaches
from plyforge.jit.compiler.types import INT, NONE, UNKNOWN, Bundle, Generator, Tuple, Union, Unstarted, Value
from plyforge.jit.compiler.unit import Reason, Refusal, Unreachable
from plyforge.jit.runtime import iterators, support

OneRound: TypeAlias = Callable[[Callable[[], None]], None]  # translates a first step, and then the loop's body

MOST_ROUNDS = 100_000_000  # of the `while` loops in one call of one function
MOST_GENERATORS = 8  # that one variable may hold


@dataclass(frozen=True)
class Unrolled(Bundle):
    """Items of different types, for each of which a loop's body is translated anew."""


def repeat(tr: Translator, one_round: Callable[[], None]) -> None:
    """A loop that is left only by arriving at a junction outside it."""
    key = tr.site_key
    found = tr.unit.loop_heads.setdefault(key, {})  # by earlier attempts
    head_variables = tr.join_variables(tr.variables, tr.variables | found)
    tr.convert_variables(head_variables)
    head = tr.new_block()
    tr.jump(head)
    tr.block = head
    assignments = len(tr.assignments)
    region = Region(tr)
    tr.regions.append(region)
    try:
        again = Junction(tr)
        again.attempt(one_round)
        again.close()
    finally:
        tr.regions.pop()

    for name, binding in tr.join_variables(head_variables, tr.variables).items():
        before = head_variables.get(name)
        if before is None or (before.type, before.is_sure) != (binding.type, binding.is_sure):
            if sum(isinstance(each, Generator) for each in getattr(binding.type, "members", ())) > MOST_GENERATORS:
                tr.refusals.append(
                    (tr.place, Refusal("each round wraps the last one's generator. Make a list instead"))
                )
                tr.abort(tr.fault_code(Reason(None, "too many generators")))
                raise Unreachable
            found[name] = binding._replace(known=UNKNOWN)
            head_variables[name] = binding
            tr.is_settled = False
    tr.convert_variables(head_variables)
    if any(binding.type.in_arena for binding in functions.assigned_since(tr, assignments)):
        region.leave()
    else:
        region.release()
    tr.jump(head)
    raise Unreachable


@teaches(RULES, support.count_round)
def count_round(tr: Translator) -> None:
    if not tr.unit.checked:
        return
    is_first = ("rounds", INT.llvm) not in tr.slots
    counter = tr.slot("rounds", INT.llvm)
    if is_first:
        tr.preamble.append(f"store i64 0, ptr {counter}")
    rounds = tr.compute(INT, f"add {tr.load(INT, counter)}, 1")
    tr.store(rounds, counter)
    tr.abort_if(
        tr.emit(f"icmp sgt {rounds}, {MOST_ROUNDS}"), f"this loop never ends: it went round {MOST_ROUNDS:,} times"
    )


def iterate(tr: Translator, iterable: Value, on_item: Callable[[Value], None]) -> None:
    """Translate `on_item` as the body of a loop over the iterable, and go on after the last item."""
    kind = iterable.type
    if isinstance(kind, Union):
        tr.by_cases(iterable, lambda each: iterate(tr, each, on_item))
    elif isinstance(kind, Unrolled):
        address = tr.slot(tr.site_key, kind.llvm)  # in a generator, only slots outlast a `yield`
        tr.store(iterable, address)
        for index in range(len(kind.items)):
            on_item(tr.part(Value(kind, tr.load(kind, address).ir, iterable.known), index))
    elif isinstance(kind, Unstarted) and functions.can_take_in(tr, iterable):
        functions.take_in(tr, iterable, on_item)
    elif isinstance(kind, Unstarted | Generator):
        _resume_to_the_end(tr, tr.started(iterable), on_item)
    else:
        iterate(tr, _source_of_items(tr, iterable), on_item)


def _source_of_items(tr: Translator, iterable: Value) -> Value:
    if isinstance(iterable.known, enum.EnumType):
        return tr.constant(tr.unit.constants.derived(iterable.known, tuple))
    if method_of(iterable, "__next__"):
        return tr.apply(iterators.advanced, iterable)
    if source := call_method(tr, iterable, "__iter__"):
        return source
    if (inner := numbers.unwrapped(tr, iterable)).type.python is str:
        return inner
    if iterable.type == NONE:
        raise tr.fail(Reason(TypeError, "None has no items"))
    raise Refusal(f"{iterable.type} cannot be looped over")


def _resume_to_the_end(tr: Translator, generator: Value, on_item: Callable[[Value], None]) -> None:
    address = tr.slot(tr.site_key, "ptr")
    tr.store(generator, address)
    exhausted = Junction(tr)

    def one_round() -> None:
        on_item(functions.resume(tr, tr.load(generator.type, address), exhausted.go_to))

    exhausted.attempt(lambda: repeat(tr, one_round))
    exhausted.close()


@teaches(RULES, iter)
def _iter(tr: Translator, iterable: Value) -> Value:
    def start(each: Value) -> Value:
        if isinstance(each.type, Generator) or method_of(each, "__next__"):
            return each
        if isinstance(each.type, Unstarted):
            return functions.start(tr, each)
        return _iter(tr, _source_of_items(tr, each))

    return tr.by_cases(iterable, start)


@teaches(RULES, support.unrolled)
def _unrolled(tr: Translator, *tuples: Value) -> Value:
    columns = [tr.parts(each) for each in tuples]
    rows = columns[0] if len(columns) == 1 else [tr.pack(row) for row in zip(*columns, strict=False)]
    return tr.pack(rows, None, Unrolled)


@teaches(RULES, support.is_fixed)
def _is_fixed(tr: Translator, value: Value) -> Value:
    return tr.constant(isinstance(value.type, Tuple) and issubclass(value.type.label, tuple))


def run_loop(tr: Translator, node: ast.For | ast.While, drive: Callable[[OneRound], None]) -> None:
    """What `for` and `while` share."""
    scope = tr.scope
    variables = scope.definition.variables
    ended = Junction(tr)

    def one_round(first_step: Callable[[], None]) -> None:
        def body() -> None:
            first_step()
            tr.execute(node.body)

        continued = Junction(tr)
        scope.loops.append((ended, continued))
        continued.attempt(body)
        scope.loops.pop()
        continued.close()
        tr.keep_only(variables.needed_in_loop.get(node))

    def whole() -> None:
        tr.keep_only(variables.needed_in_loop.get(node))
        drive(one_round)
        tr.execute(node.orelse)
        tr.keep_only(variables.needed_after.get(node))

    ended.attempt(whole)
    ended.close()
