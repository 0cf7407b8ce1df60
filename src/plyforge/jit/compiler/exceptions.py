"""`raise`, `assert` and `try`. An exception is only a number, which stands for its class, its text and its line."""

from __future__ import annotations

import ast

from plyforge.jit.compiler import operators
from plyforge.jit.compiler.expressions import condition
from plyforge.jit.compiler.translator import STATEMENTS, Junction, Translator, known_or_refuse, teaches
from plyforge.jit.compiler.types import BOOL, INT, Value
from plyforge.jit.compiler.unit import PLACE_SHIFT, Reason, Refusal, Unit, number_in


def _text(arguments: list[ast.expr]) -> str:
    """Only a literal message is kept. Running the method again as Python gives any other."""
    return next((str(each.value) for each in arguments[:1] if isinstance(each, ast.Constant)), "")


@teaches(STATEMENTS, ast.Raise)
def _raise(tr: Translator, node: ast.Raise) -> None:
    if node.exc is None:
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
        raise Refusal("`finally` does not exist in compiled code")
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
        tr.do("call void @arena_written(ptr %arena, ptr null)")  # regions were left without a word
        _dispatch(tr, node.handlers, code)

    ended.attempt(body)
    ended.attempt(handle)
    ended.close()


def _dispatch(tr: Translator, handlers: list[ast.ExceptHandler], code: Value) -> None:
    if not handlers:
        raise tr.propagate(code.ir)
    handler, *others = handlers
    named = known_or_refuse(tr.evaluate(handler.type), "the class of error") if handler.type else BaseException
    if handler.name and any(getattr(node, "id", None) == handler.name for node in ast.walk(handler)):
        raise Refusal(f"the error {handler.name} itself cannot be used in compiled code")
    number = number_in(tr.unit.round.handlers, named if isinstance(named, tuple) else (named,))
    catches = tr.compute(BOOL, f"call i1 @except_{number}({code})")
    tr.branch(catches, lambda: tr.execute(handler.body), lambda: _dispatch(tr, others, code))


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
