"""`raise`, `assert` and `try`. An exception is only a number, which stands for its class, its text and its line."""

from __future__ import annotations

import ast
import functools

from plyforge.jit.compiler import arena, operators
from plyforge.jit.compiler.expressions import condition
from plyforge.jit.compiler.translator import STATEMENTS, Junction, Translator, known_or_refuse, teaches
from plyforge.jit.compiler.types import BOOL, INT, Value, static
from plyforge.jit.compiler.unit import PLACE_SHIFT, Reason, Refusal, Unit, number_in


class Caught:
    """What `except ... as error` names. It may be printed or raised, but holds nothing."""


def _text(arguments: list[ast.expr]) -> str:
    """Only a literal message is kept. Running the method again as Python gives any other."""
    return next((str(each.value) for each in arguments[:1] if isinstance(each, ast.Constant)), "")


@teaches(STATEMENTS, ast.Raise)
def _raise(tr: Translator, node: ast.Raise) -> None:
    if node.exc is None or (isinstance(node.exc, ast.Name) and tr.evaluate(node.exc).known is Caught):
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
    if node.finalbody:
        _with_finally(tr, node)
    else:
        _with_handlers(tr, node)


def _with_finally(tr: Translator, node: ast.Try) -> None:
    """The last block is translated once for each way out: the end, a fault, `return`, `break` and `continue`."""
    scope = tr.scope
    if any(isinstance(each, ast.Yield | ast.YieldFrom) for each in ast.walk(node)):
        raise Refusal("`finally` cannot have a `yield` before it in compiled code")
    outer = scope.returned, scope.loops, tr.handlers
    exits = {Junction(tr): target for target in (scope.returned, *(scope.loops[-1] if scope.loops else ()))}
    ended = Junction(tr)
    finished = Junction(tr)
    failed = Junction(tr)
    returned, *loop = exits
    scope.returned = returned
    scope.loops = [(loop[0], loop[1])] if loop else []
    tr.handlers = [*tr.handlers, failed]
    finished.attempt(lambda: _with_handlers(tr, node))
    scope.returned, scope.loops, tr.handlers = outer

    def leave(junction: Junction, target: Junction | None) -> None:
        value = junction.close()
        if target is None:
            _note_skipped_regions(tr)
        tr.execute(node.finalbody)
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
            tr.assign(handler.name, static(Caught))
        tr.execute(handler.body)

    tr.branch(catches, run, lambda: _dispatch(tr, others, code))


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
