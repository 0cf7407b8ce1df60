"""Each kind of expression."""

from __future__ import annotations

import ast
import functools
from collections.abc import Sequence
from typing import Any

from plyforge.jit.compiler import operators, subscripts
from plyforge.jit.compiler.attributes import from_python, get_attribute
from plyforge.jit.compiler.scopes import Comprehension, Inner, NoValue, defaults_of
from plyforge.jit.compiler.source import codes_within
from plyforge.jit.compiler.translator import EXPRESSIONS, Arguments, Junction, Step, Translator, teaches
from plyforge.jit.compiler.types import (
    FALSE,
    NEVER,
    NONE,
    NOTHING,
    TRUE,
    ZERO,
    Closure,
    Keywords,
    Tuple,
    Union,
    Value,
    boolean,
)
from plyforge.jit.compiler.unit import Refusal
from plyforge.jit.runtime import dicts, sequences, sets, strings

OPERATORS: dict[type, str] = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv", ast.Mod: "mod",
    ast.Pow: "pow", ast.MatMult: "matmul", ast.LShift: "lshift", ast.RShift: "rshift", ast.BitAnd: "and_",
    ast.BitOr: "or_", ast.BitXor: "xor", ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert",
    ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge",
}  # fmt: skip
COLLECTORS = {ast.SetComp: set, ast.DictComp: dict}


@teaches(EXPRESSIONS, ast.Constant)
def _constant(tr: Translator, node: ast.Constant) -> Value:
    return tr.constant(node.value)


@teaches(EXPRESSIONS, NoValue)
def _no_value(_tr: Translator, _node: NoValue) -> Value:
    return Value(NEVER, ZERO)


@teaches(EXPRESSIONS, ast.Name)
def _name(tr: Translator, node: ast.Name) -> Value:
    definition = tr.scope.definition
    if node.id in definition.variables.own or node.id in definition.captured:
        return tr.read(node.id)
    try:
        value = definition.outer_value(node.id)
    except (KeyError, ValueError):
        raise Refusal(f"the name {node.id} is not defined") from None
    return from_python(tr, value)


@teaches(EXPRESSIONS, ast.NamedExpr)
def _named(tr: Translator, node: ast.NamedExpr) -> Value:
    value = tr.evaluate(node.value)
    tr.assign(node.target.id, value)
    return value


@teaches(EXPRESSIONS, ast.Attribute)
def _attribute(tr: Translator, node: ast.Attribute) -> Value:
    return get_attribute(tr, tr.evaluate(node.value), tr.scope.definition.mangled(node.attr))


@teaches(EXPRESSIONS, ast.Subscript)
def _subscript(tr: Translator, node: ast.Subscript) -> Value:
    return subscripts.get_item(tr, tr.evaluate(node.value), tr.evaluate(node.slice))


@teaches(EXPRESSIONS, ast.Slice)
def _slice(tr: Translator, node: ast.Slice) -> Value:
    return tr.pack([tr.evaluate(part) if part else NOTHING for part in (node.lower, node.upper, node.step)], slice)


# Operators


@teaches(EXPRESSIONS, ast.BinOp)
def _binary(tr: Translator, node: ast.BinOp) -> Value:
    return operators.binary(tr, OPERATORS[type(node.op)], tr.evaluate(node.left), tr.evaluate(node.right))


@teaches(EXPRESSIONS, ast.UnaryOp)
def _unary(tr: Translator, node: ast.UnaryOp) -> Value:
    if isinstance(node.op, ast.Not):
        return operators.negation(tr, condition(tr, node.operand))
    return operators.unary(tr, OPERATORS[type(node.op)], tr.evaluate(node.operand))


def condition(tr: Translator, node: ast.expr) -> Value:
    """The truth of an expression whose value does not matter, so that its operands need no common type."""
    if not isinstance(node, ast.BoolOp):
        value = tr.evaluate(node)
        with tr.at(node):
            return operators.truth(tr, value)

    def from_operand(index: int) -> Value:
        test = condition(tr, node.values[index])
        if index == len(node.values) - 1:
            return test
        rest = functools.partial(from_operand, index + 1)
        return (
            tr.branch(test, rest, lambda: FALSE)
            if isinstance(node.op, ast.And)
            else tr.branch(test, lambda: TRUE, rest)
        )

    return from_operand(0)


def _variable_whose_type_is_tested(test: ast.expr) -> str | None:
    match test:
        case ast.UnaryOp(ast.Not(), inner) | ast.BoolOp(values=[inner, *_]):
            return _variable_whose_type_is_tested(inner)
        case ast.Call(ast.Name("isinstance"), [ast.Name(name), _]):
            return name
        case ast.Compare(ast.Name(name) | ast.Call(ast.Name("type"), [ast.Name(name)]), [ast.Is() | ast.IsNot()]):
            return name
    return None


def branch_on(tr: Translator, test: ast.expr, if_true: Step, if_false: Step) -> Value:
    """After `isinstance(x, ...)` or `x is None`, each way knows which of its types `x` can still have."""
    name = _variable_whose_type_is_tested(test) or ""
    binding = tr.variables.get((tr.scope.number, name))
    if not binding or not isinstance(binding.type, Union):
        return tr.branch(condition(tr, test), if_true, if_false)
    ended = Junction(tr)
    was_true = Junction(tr)
    was_false = Junction(tr)

    def sort_out(member: Value) -> None:
        tr.bind(name, member)
        tr.branch(condition(tr, test), was_true.go_to, was_false.go_to)

    ended.attempt(lambda: tr.by_cases(tr.bound(name), sort_out))
    ended.attempt(lambda: was_true.close() and if_true())
    ended.attempt(lambda: was_false.close() and if_false())
    return ended.close()


@teaches(EXPRESSIONS, ast.BoolOp)
def _and_or(tr: Translator, node: ast.BoolOp) -> Value:
    def from_operand(index: int) -> Value:
        value = tr.evaluate(node.values[index])
        if index == len(node.values) - 1:
            return value
        rest = functools.partial(from_operand, index + 1)
        if isinstance(node.op, ast.And):
            return tr.branch(operators.truth(tr, value), rest, lambda: value)
        return tr.branch(operators.truth(tr, value), lambda: _without_none(tr, value), rest)

    return from_operand(0)


def _without_none(tr: Translator, true_value: Value) -> Value:
    if not isinstance(true_value.type, Union) or NONE not in true_value.type.members:
        return true_value

    def unless_none(each: Value) -> Value:
        if each.type == NONE:
            raise Refusal("None is never true")
        return each

    return tr.by_cases(true_value, unless_none)


@teaches(EXPRESSIONS, ast.IfExp)
def _choice(tr: Translator, node: ast.IfExp) -> Value:
    return branch_on(tr, node.test, lambda: tr.evaluate(node.body), lambda: tr.evaluate(node.orelse))


@teaches(EXPRESSIONS, ast.Compare)
def _compare(tr: Translator, node: ast.Compare) -> Value:
    def from_link(left: Value, index: int) -> Value:
        relation = node.ops[index]
        source = node.comparators[index]
        is_last = index == len(node.ops) - 1
        if isinstance(relation, ast.In | ast.NotIn):
            is_display = is_last and isinstance(source, ast.List | ast.Set)  # which need not be built
            right = _tuple(tr, source) if is_display else tr.evaluate(source, lazily=is_last)
            result = operators.contains(tr, right, left)
        elif isinstance(relation, ast.Is | ast.IsNot):
            right = tr.evaluate(source)
            result = operators.identical(tr, left, right)
        else:
            right = tr.evaluate(source)
            result = operators.binary(tr, OPERATORS[type(relation)], left, right)
        if isinstance(relation, ast.NotIn | ast.IsNot):
            result = operators.negation(tr, result)
        if is_last:
            return result
        return tr.branch(operators.truth(tr, result), lambda: from_link(right, index + 1), lambda: result)

    return from_link(tr.evaluate(node.left), 0)


# Displays


def _items(tr: Translator, nodes: Sequence[ast.expr], lazily: bool = False) -> Arguments:
    """The values, with starred ones spread out. From the first whose length is unknown, they form `rest`."""
    fixed: list[Value] = []
    rest = None
    for node in nodes:
        if isinstance(node, ast.Starred):
            items = tr.evaluate(node.value, lazily=True)
        else:
            items = tr.evaluate(node, lazily and not rest)
        with tr.at(node):
            if not rest and not isinstance(node, ast.Starred):
                fixed.append(items)
            elif not rest and isinstance(items.type, Tuple) and issubclass(items.type.label, tuple):
                fixed += tr.parts(items)
            else:
                more = tr.apply(
                    sequences.collect, tr.constant(tuple), items if isinstance(node, ast.Starred) else tr.pack([items])
                )
                rest = operators.binary(tr, "add", rest, more) if rest else more
    return Arguments(fixed, {}, rest)


@teaches(EXPRESSIONS, ast.Tuple)
def _tuple(tr: Translator, node: Any) -> Value:
    items = _items(tr, node.elts)
    fixed = tr.pack(items.positional)
    return operators.binary(tr, "add", fixed, items.rest) if items.rest else fixed


@teaches(EXPRESSIONS, ast.List)
def _list(tr: Translator, node: ast.List) -> Value:
    return tr.apply(list, _tuple(tr, node))


def _compiled_set(tr: Translator, node: ast.expr) -> Value | None:
    """Python turns a display of constants into a frozenset, whose order is not that of the display."""
    if not isinstance(node, ast.Set):
        return None
    try:
        wanted = ast.literal_eval(node)
    except (ValueError, TypeError):  # it is not made of constants
        return None
    constants = (each for code in codes_within(tr.scope.definition.outermost.__code__) for each in code.co_consts)
    return next((tr.constant(each) for each in constants if type(each) is frozenset and each == wanted), None)


def iterable(tr: Translator, node: ast.expr) -> Value:
    """An expression that is only looped over."""
    if isinstance(node, ast.List):
        return _tuple(tr, node)
    return _compiled_set(tr, node) or tr.evaluate(node, lazily=True)


@teaches(EXPRESSIONS, ast.Set)
def _set(tr: Translator, node: ast.Set) -> Value:
    if len(node.elts) > 2 and (frozen := _compiled_set(tr, node)):
        return tr.apply(set, frozen)
    if not any(isinstance(each, ast.Starred) for each in node.elts):
        return tr.apply(set, _tuple(tr, node))
    made = tr.apply(set)
    for each in node.elts:
        if isinstance(each, ast.Starred):
            tr.apply(sets.Set.update, made, tr.evaluate(each.value))
        else:
            tr.apply(sets.Set.add, made, tr.evaluate(each))
    return made


@teaches(EXPRESSIONS, ast.Dict)
def _dict(tr: Translator, node: ast.Dict) -> Value:
    made = tr.apply(dict)
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            tr.apply(dicts.Dict.update, made, tr.evaluate(value))
        else:
            subscripts.set_item(tr, made, tr.evaluate(key), tr.evaluate(value))
    return made


@teaches(EXPRESSIONS, ast.JoinedStr)
def _formatted(tr: Translator, node: ast.JoinedStr) -> Value:
    pieces = []
    for part in node.values:
        if not isinstance(part, ast.FormattedValue):
            pieces.append(tr.evaluate(part))
            continue
        value = tr.evaluate(part.value)
        if part.conversion != -1:
            value = tr.apply({"s": str, "r": repr, "a": ascii}[chr(part.conversion)], value)
        pieces.append(
            tr.apply(format, value, tr.evaluate(part.format_spec)) if part.format_spec else tr.apply(str, value)
        )
    if all(piece.is_known for piece in pieces):
        return tr.constant("".join(piece.known for piece in pieces))
    return tr.apply(strings.String.join, tr.constant(""), tr.pack(pieces))


# Functions


@teaches(EXPRESSIONS, ast.Lambda)
def closure(tr: Translator, node: Inner) -> Value:
    definition = tr.unit.inner_definition(node, tr.scope.definition)
    captured = [tr.bound(name) for name in definition.captured]
    defaults = [tr.evaluate(default) for default in defaults_of(node).values()]
    return tr.pack([*captured, *defaults], definition, Closure)


@teaches(EXPRESSIONS, ast.GeneratorExp, ast.ListComp, *COLLECTORS)
def _comprehension(tr: Translator, node: Comprehension) -> Value:
    first = iterable(tr, node.generators[0].iter)
    items = tr.call(closure(tr, node), Arguments([first]))
    if isinstance(node, ast.ListComp):
        candidates = first if len(node.generators) == 1 else NOTHING
        return tr.apply(sequences.collect_kept, items, candidates, boolean(candidates.is_known))
    return items if isinstance(node, ast.GeneratorExp) else tr.apply(COLLECTORS[type(node)], items)


def _spread_keywords(tr: Translator, source: Value) -> dict[str, Value]:
    if isinstance(source.type, Keywords):
        return dict(zip(source.type.label, tr.parts(source), strict=True))
    if not isinstance(source.known, dict):
        raise Refusal("`**` in a call takes only a dictionary of the module in compiled code. Name each argument")
    return {name: tr.constant(value) for name, value in source.known.items()}


@teaches(EXPRESSIONS, ast.Call)
def _call(tr: Translator, node: ast.Call) -> Value:
    callee = tr.evaluate(node.func)
    if callee.known is print:  # a search would print millions of lines
        for each in node.args:
            if isinstance(each, ast.Call) and isinstance(each.func, ast.Attribute):
                tr.evaluate(each)
        return NOTHING
    return tr.call(callee, arguments_of(tr, node))


def arguments_of(tr: Translator, node: ast.Call) -> Arguments:
    items = _items(tr, node.args, lazily=True)
    keywords: dict[str, Value] = {}
    for keyword in node.keywords:
        source = keyword.value
        if keyword.arg:
            keywords[keyword.arg] = tr.evaluate(source)
        elif isinstance(source, ast.Dict) and all(isinstance(key, ast.Constant) for key in source.keys):
            pairs: Any = zip(source.keys, source.values, strict=True)
            keywords |= {key.value: tr.evaluate(value) for key, value in pairs}
        else:
            keywords |= _spread_keywords(tr, tr.evaluate(source))
    return Arguments(items.positional, keywords, items.rest)
