"""`match`."""

from __future__ import annotations

import ast
from collections import deque
from collections.abc import Callable, Sequence

from plyforge.jit.compiler import operators
from plyforge.jit.compiler.attributes import get_attribute
from plyforge.jit.compiler.expressions import condition
from plyforge.jit.compiler.statements import unpacked
from plyforge.jit.compiler.translator import STATEMENTS, Translator, known_or_refuse, teaches
from plyforge.jit.compiler.types import FALSE, TRUE, Value, integer
from plyforge.jit.compiler.unit import Refusal


@teaches(STATEMENTS, ast.Match)
def _match(tr: Translator, node: ast.Match) -> None:
    subject = tr.evaluate(node.subject)

    def from_case(index: int) -> None:
        if index == len(node.cases):
            return
        case = node.cases[index]
        fits = _fits(tr, case.pattern, subject)
        if guard := case.guard:
            fits = tr.branch(fits, lambda: condition(tr, guard), lambda: FALSE)
        tr.branch(fits, lambda: tr.execute(case.body), lambda: from_case(index + 1))

    from_case(0)


def _all(tr: Translator, tests: Sequence[Callable[[], Value]]) -> Value:
    return tr.branch(tests[0](), lambda: _all(tr, tests[1:]), lambda: FALSE) if tests else TRUE


def _all_fit(tr: Translator, patterns: Sequence[ast.pattern], values: Sequence[Value]) -> Value:
    return _all(tr, [lambda pair=pair: _fits(tr, *pair) for pair in zip(patterns, values, strict=True)])


def _fits(tr: Translator, pattern: ast.pattern, subject: Value) -> Value:
    match pattern:
        case ast.MatchValue(value):
            return operators.truth(tr, operators.binary(tr, "eq", subject, tr.evaluate(value)))
        case ast.MatchSingleton(value):
            return operators.identical(tr, subject, tr.constant(value))
        case ast.MatchOr([first, *others]):
            rest = ast.MatchOr(others)
            return tr.branch(_fits(tr, first, subject), lambda: TRUE, lambda: _fits(tr, rest, subject))
        case ast.MatchOr():
            return FALSE
        case ast.MatchAs(name=name) | ast.MatchStar(name=name):
            inner = getattr(pattern, "pattern", None)
            fits = _fits(tr, inner, subject) if inner else TRUE
            if name:
                tr.branch(fits, lambda: tr.assign(name, subject))
            return fits
        case ast.MatchSequence(patterns):
            return tr.by_cases(subject, lambda each: _sequence_fits(tr, patterns, each))
        case ast.MatchClass():
            return tr.by_cases(subject, lambda each: _instance_fits(tr, pattern, each))
    raise Refusal("a pattern for a dictionary does not exist in compiled code")


def _sequence_fits(tr: Translator, patterns: list[ast.pattern], subject: Value) -> Value:
    if not issubclass(subject.type.python, tuple | list | range | deque):
        return FALSE
    star = next((index for index, each in enumerate(patterns) if isinstance(each, ast.MatchStar)), None)
    relation, least = ("eq", len(patterns)) if star is None else ("ge", len(patterns) - 1)
    is_long_enough = operators.binary(tr, relation, tr.apply(len, subject), integer(least))
    return tr.branch(
        is_long_enough, lambda: _all_fit(tr, patterns, unpacked(tr, subject, len(patterns), star)), lambda: FALSE
    )


def _instance_fits(tr: Translator, pattern: ast.MatchClass, subject: Value) -> Value:
    cls = known_or_refuse(tr.evaluate(pattern.cls), "the class of a pattern")
    if not issubclass(subject.type.python, cls):
        return FALSE
    if not hasattr(cls, "__match_args__") and pattern.patterns:  # as in `int(n)`
        return _fits(tr, pattern.patterns[0], subject)
    names = [*getattr(cls, "__match_args__", ())[: len(pattern.patterns)], *pattern.kwd_attrs]
    values = [get_attribute(tr, subject, name) for name in names]
    return _all_fit(tr, [*pattern.patterns, *pattern.kwd_patterns], values)
