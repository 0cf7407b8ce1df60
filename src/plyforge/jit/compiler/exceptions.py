"""`raise`, `assert`, `try` and `with`. An exception is only a number, which stands for its class, text and line."""

from __future__ import annotations

import ast
import contextlib
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from plyforge.jit.compiler import arena, operators
from plyforge.jit.compiler.attributes import get_attribute
from plyforge.jit.compiler.expressions import arguments_of, condition
from plyforge.jit.compiler.statements import assign
from plyforge.jit.compiler.translator import STATEMENTS, Arguments, Junction, Translator, known_or_refuse, teaches
from plyforge.jit.compiler.types import BOOL, INT, NOTHING, Type, Value
from plyforge.jit.compiler.unit import PLACE_SHIFT, Reason, Refusal, Unit, number_in

CONTEXT_MANAGER_CODE = contextlib.contextmanager(iter).__code__  # of all that `contextmanager` makes


@dataclass(frozen=True)
class Caught(Type):
    """What `except ... as error` names. It may be printed or raised, but holds nothing."""

    @property
    def python(self) -> type:
        return Exception


def _text(arguments: list[ast.expr]) -> str:
    """Only a literal message is kept. Running the method again as Python gives any other."""
    return next((str(each.value) for each in arguments[:1] if isinstance(each, ast.Constant)), "")


@teaches(STATEMENTS, ast.Raise)
def _raise(tr: Translator, node: ast.Raise) -> None:
    if node.exc is None or (isinstance(node.exc, ast.Name) and tr.evaluate(node.exc).type == Caught()):
        raise tr.propagate(tr.load(INT, tr.slot((tr.scope.number, "caught"), INT.llvm)).ir)
    raised = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
    error = tr.evaluate(raised).known
    if not (isinstance(error, type) and issubclass(error, BaseException)):
        raise Refusal("`raise` takes a class of error in compiled code, as in `raise ValueError(...)`")
    raise tr.fail(Reason(error, _text(getattr(node.exc, "args", []))))


@teaches(STATEMENTS, ast.Assert)
def _assert(tr: Translator, node: ast.Assert) -> None:
    failed = operators.negation(tr, condition(tr, node.test))
    tr.fail_if(failed.ir, Reason(AssertionError, _text([node.msg] if node.msg else [])))


@teaches(STATEMENTS, ast.Try)
def _try(tr: Translator, node: ast.Try) -> None:
    if not node.finalbody:
        _with_handlers(tr, node)
        return
    if _yields(node) and tr.scope.definition not in tr.unit.context_managers:
        raise Refusal("`finally` cannot have a `yield` before it in compiled code")
    _with_finally(tr, lambda: _with_handlers(tr, node), lambda _has_failed: tr.execute(node.finalbody))


def _yields(node: ast.AST) -> bool:
    return any(isinstance(each, ast.Yield | ast.YieldFrom) for each in ast.walk(node))


def _with_finally(tr: Translator, body: Callable[[], None], tidy_up: Callable[[bool], None]) -> None:
    """`tidy_up` is translated once for each way out: the end, a fault, `return`, `break` and `continue`."""
    scope = tr.scope
    outer = scope.returned, scope.loops, tr.handlers
    exits = {Junction(tr): target for target in (scope.returned, *(scope.loops[-1] if scope.loops else ()))}
    ended = Junction(tr)
    finished = Junction(tr)
    failed = Junction(tr)
    returned, *loop = exits
    scope.returned = returned
    scope.loops = [(loop[0], loop[1])] if loop else []
    tr.handlers = [*tr.handlers, failed]
    finished.attempt(body)
    scope.returned, scope.loops, tr.handlers = outer

    def leave(junction: Junction, target: Junction | None) -> None:
        value = junction.close()
        if target is None:
            _note_skipped_regions(tr)
        tidy_up(target is None)
        if target is None:
            raise tr.propagate(value.ir)
        target.go_to(value)

    for junction, target in [*exits.items(), (finished, ended), (failed, None)]:
        ended.attempt(functools.partial(leave, junction, target))
    ended.close()


def _note_skipped_regions(tr: Translator) -> None:
    """A fault leaves regions without ending them, so nothing that they have allocated may be given back."""
    arena.note_written(tr, "null")


def _with_handlers(tr: Translator, node: ast.Try) -> None:
    ended = Junction(tr)
    caught = Junction(tr)
    outer_handlers = tr.handlers

    def body() -> None:
        tr.handlers = [*outer_handlers, caught]
        try:
            tr.execute(node.body)
        finally:
            tr.handlers = outer_handlers
        tr.execute(node.orelse)

    def handle() -> None:
        code = caught.close()
        tr.store(code, tr.slot((tr.scope.number, "caught"), INT.llvm))
        _note_skipped_regions(tr)
        _dispatch(tr, node.handlers, code)

    ended.attempt(body)
    ended.attempt(handle)
    ended.close()


def _dispatch(tr: Translator, handlers: list[ast.ExceptHandler], code: Value) -> None:
    if not handlers:
        raise tr.propagate(code.ir)
    handler, *others = handlers
    named = known_or_refuse(tr.evaluate(handler.type), "the class of error") if handler.type else BaseException
    number = number_in(tr.unit.round.handlers, named if isinstance(named, tuple) else (named,))
    catches = tr.compute(BOOL, f"call i1 @except_{number}({code})")

    def run() -> None:
        if handler.name:
            tr.assign(handler.name, Value(Caught(), "null"))
        tr.execute(handler.body)

    tr.branch(catches, run, lambda: _dispatch(tr, others, code))


@teaches(STATEMENTS, ast.With)
def _with(tr: Translator, node: ast.With) -> None:
    if _yields(node):
        raise Refusal("`with` cannot have a `yield` in it in compiled code")
    first, *others = node.items
    body: list[ast.stmt] = [tr.unit.constants.derived(node, _without_first_item)] if others else node.body
    source = first.context_expr
    maker: Any = tr.evaluate(source.func).known if isinstance(source, ast.Call) else None
    if maker is contextlib.suppress:
        _with_handlers(tr, tr.unit.constants.derived(node, _as_try))
        return
    if getattr(maker, "__code__", None) is CONTEXT_MANAGER_CODE and isinstance(source, ast.Call):
        entered, leave = _enter_generator(tr, maker.__wrapped__, source)
    else:
        entered, leave = _enter_object(tr, tr.evaluate(source))
    if first.optional_vars:
        assign(tr, first.optional_vars, entered)
    _with_finally(tr, lambda: tr.execute(body), leave)


def _without_first_item(node: ast.With) -> ast.With:
    return ast.copy_location(ast.With(node.items[1:], node.body, None), node)


def _as_try(node: Any) -> ast.Try:
    handler = ast.ExceptHandler(ast.Tuple(node.items[0].context_expr.args, ast.Load()), None, [])
    body = [_without_first_item(node)] if node.items[1:] else node.body
    return ast.fix_missing_locations(ast.copy_location(ast.Try(body, [handler], [], []), node))


def _enter_generator(tr: Translator, function: Any, call: ast.Call) -> tuple[Value, Callable[[bool], None]]:
    """Python throws a fault into the generator, where only a `finally` around its `yield` then runs."""
    definition = tr.unit.definition_of(function)
    guards = [each for each in definition.variables.nodes if isinstance(each, ast.Try) and _yields(each)]
    if guards and (guards[0].handlers or guards[0] is not definition.variables.body[-1] or guards[1:]):
        raise Refusal(f"{definition.name} must end with one plain `try: yield` and `finally:` in compiled code")
    tr.unit.context_managers.add(definition)
    generator = tr.started(tr.call(tr.constant(function), arguments_of(tr, call)))

    def leave(has_failed: bool) -> None:
        if guards or not has_failed:
            tr.apply(next, generator, NOTHING)

    return tr.apply(next, generator), leave


def _enter_object(tr: Translator, manager: Value) -> tuple[Value, Callable[[bool], None]]:
    def leave(has_failed: bool) -> None:
        error = Value(Caught(), "null") if has_failed else NOTHING
        answer = tr.call(get_attribute(tr, manager, "__exit__"), Arguments([error] * 3))
        if has_failed:
            tr.abort_if(operators.truth(tr, answer).ir, "`__exit__` cannot swallow an error in compiled code")

    return tr.call(get_attribute(tr, manager, "__enter__"), Arguments([])), leave


def handler_tests(unit: Unit) -> list[str]:
    """For each `except`, the function that says whether it catches a fault. Only now are all reasons known."""
    texts = []
    for errors, number in unit.round.handlers.items():
        caught = [code for reason, code in unit.reasons.items() if reason.error and issubclass(reason.error, errors)]
        texts.append(
            f"define internal i1 @except_{number}(i64 %code) {{\n"
            f"%reason = and i64 %code, {(1 << PLACE_SHIFT) - 1}\n"
            f"switch i64 %reason, label %no [{' '.join(f'i64 {code}, label %yes' for code in caught)}]\n"
            "yes:\nret i1 true\nno:\nret i1 false\n}"
        )
    return texts
