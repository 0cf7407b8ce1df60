"""Each kind of statement but `match` and `try`."""

from __future__ import annotations

import ast
import importlib
from typing import Any

from plyforge.jit.compiler import loops, operators, subscripts
from plyforge.jit.compiler.attributes import from_python, get_attribute, set_attribute
from plyforge.jit.compiler.constants import CONSTANT
from plyforge.jit.compiler.expressions import OPERATORS, branch_on, closure, condition, iterable
from plyforge.jit.compiler.source import codes_within
from plyforge.jit.compiler.translator import STATEMENTS, Arguments, Junction, Translator, teaches
from plyforge.jit.compiler.types import Tuple, Union, Value
from plyforge.jit.compiler.unit import Reason, Refusal
from plyforge.jit.runtime import sequences


@teaches(STATEMENTS, ast.Pass, ast.Nonlocal, ast.Global)
def _nothing(_tr: Translator, _node: ast.stmt) -> None:
    pass


@teaches(STATEMENTS, ast.Expr)
def _expression(tr: Translator, node: ast.Expr) -> None:
    value = node.value
    on_yield: Any = tr.scope.on_yield
    if isinstance(value, ast.Yield):
        on_yield(tr.started(tr.evaluate(value.value)) if value.value else tr.constant(None))
    elif isinstance(value, ast.YieldFrom):
        loops.iterate(tr, iterable(tr, value.value), on_yield)
    elif not isinstance(value, ast.Constant):
        tr.evaluate(value)


# Assignment


def assign(tr: Translator, target: ast.expr, value: Value) -> None:
    if isinstance(target, ast.Name):
        if target.id in tr.scope.definition.variables.globals:
            raise Refusal(CONSTANT)
        tr.assign(target.id, value)
    elif isinstance(target, ast.Attribute):
        set_attribute(tr, tr.evaluate(target.value), tr.scope.definition.mangled(target.attr), value)
    elif isinstance(target, ast.Subscript):
        subscripts.set_item(tr, tr.evaluate(target.value), tr.evaluate(target.slice), value)
    elif isinstance(target, ast.Tuple | ast.List):
        stars = [index for index, each in enumerate(target.elts) if isinstance(each, ast.Starred)]
        parts = unpacked(tr, value, len(target.elts), stars[0] if stars else None)
        for each, part in zip(target.elts, parts, strict=True):
            assign(tr, each.value if isinstance(each, ast.Starred) else each, part)


def unpacked(tr: Translator, value: Value, count: int, star: int | None) -> list[Value]:
    """`count` values, of which the one at `star` is a list of what the others leave."""
    if isinstance(value.type, Union):
        return tr.parts(tr.by_cases(value, lambda each: tr.pack(unpacked(tr, each, count, star))))
    if not (isinstance(value.type, Tuple) and issubclass(value.type.label, tuple)):
        if star is None:
            return tr.parts(tr.apply(sequences.unpack, value, tr.constant((0,) * count)))
        before, after = (tr.constant((0,) * length) for length in (star, count - star - 1))
        return tr.parts(tr.apply(sequences.unpack_around, value, before, after))
    parts = tr.parts(value)
    if star is None and len(parts) == count:
        return parts
    if star is None or len(parts) < count - 1:
        raise tr.fail(Reason(ValueError, f"{len(parts)} values cannot be unpacked into {count}"))
    end = len(parts) - (count - star - 1)
    return [*parts[:star], tr.apply(list, tr.pack(parts[star:end])), *parts[end:]]


@teaches(STATEMENTS, ast.Assign)
def _assign(tr: Translator, node: ast.Assign) -> None:
    match node:
        case ast.Assign([ast.Name(name)], ast.List()) if tr.scope.definition.variables.only_loops_over(name):
            value = iterable(tr, node.value)  # as a tuple, which takes no memory
        case _:
            value = tr.evaluate(node.value)
    for target in node.targets:
        assign(tr, target, value)


@teaches(STATEMENTS, ast.AnnAssign)
def _annotated(tr: Translator, node: ast.AnnAssign) -> None:
    if node.value:
        assign(tr, node.target, tr.evaluate(node.value))


@teaches(STATEMENTS, ast.AugAssign)
def _augmented(tr: Translator, node: ast.AugAssign) -> None:
    def updated(old: Value) -> Value:
        return operators.binary(tr, OPERATORS[type(node.op)], old, tr.evaluate(node.value), in_place=True)

    target = node.target
    if isinstance(target, ast.Name):
        assign(tr, target, updated(tr.evaluate(target)))
        return
    owner = tr.evaluate(target.value)
    if isinstance(target, ast.Attribute):
        name = tr.scope.definition.mangled(target.attr)
        set_attribute(tr, owner, name, updated(get_attribute(tr, owner, name)))
    else:
        index = tr.evaluate(target.slice)
        subscripts.set_item(tr, owner, index, updated(subscripts.get_item(tr, owner, index)))


@teaches(STATEMENTS, ast.Delete)
def _delete(tr: Translator, node: ast.Delete) -> None:
    for target in node.targets:
        if isinstance(target, ast.Subscript):
            subscripts.delete_item(tr, tr.evaluate(target.value), tr.evaluate(target.slice))
        elif isinstance(target, ast.Name) and target.id not in tr.scope.definition.cells:
            tr.unbind(target.id)
        else:
            raise Refusal("this cannot be deleted in compiled code")


@teaches(STATEMENTS, ast.FunctionDef)
def _define(tr: Translator, node: ast.FunctionDef) -> None:
    decorators = [tr.evaluate(decorator) for decorator in node.decorator_list]
    function = closure(tr, node)
    for decorator in reversed(decorators):
        function = tr.call(decorator, Arguments([function]))
    tr.assign(node.name, function)


@teaches(STATEMENTS, ast.ClassDef)
def _class(tr: Translator, node: ast.ClassDef) -> None:
    """A class that uses none of the function's variables is made once, while compiling."""
    definition = tr.scope.definition
    code = compile(ast.Module([node], []), definition.file, "exec", dont_inherit=True)
    named = {name for inner in codes_within(code) for name in inner.co_names}
    outer = {*definition.variables.own, *definition.captured, *definition.outermost.__code__.co_freevars}
    read = {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)}
    if used := sorted(named & read & outer):
        raise Refusal(f"this class uses {used[0]}, so it cannot be compiled here. Move it to the top of the file")
    if node not in tr.unit.inner_classes:
        made: dict[str, Any] = {}
        exec(code, definition.outermost.__globals__, made)
        tr.unit.inner_classes[node] = made[node.name]
    tr.assign(node.name, tr.constant(tr.unit.inner_classes[node]))


@teaches(STATEMENTS, ast.Import, ast.ImportFrom)
def _import(tr: Translator, node: ast.Import | ast.ImportFrom) -> None:
    scope = tr.scope.definition.outermost.__globals__
    for alias in node.names:
        try:
            if isinstance(node, ast.ImportFrom):
                value = getattr(__import__(node.module or "", scope, None, [alias.name], node.level), alias.name)
            else:
                value = importlib.import_module(alias.name) if alias.asname else __import__(alias.name, scope)
        except (ImportError, AttributeError) as error:
            raise Refusal(str(error)) from None
        tr.assign(alias.asname or alias.name.partition(".")[0], from_python(tr, value))


# Control


@teaches(STATEMENTS, ast.If)
def _if(tr: Translator, node: ast.If) -> None:
    needed = tr.scope.definition.variables.needed_after.get(node)

    def run(body: list[ast.stmt]) -> None:
        tr.execute(body)
        tr.keep_only(needed)

    branch_on(tr, node.test, lambda: run(node.body), lambda: run(node.orelse))


@teaches(STATEMENTS, ast.For)
def _for(tr: Translator, node: ast.For) -> None:
    items = iterable(tr, node.iter)

    def drive(one_round: loops.OneRound) -> None:
        loops.iterate(tr, items, lambda item: one_round(lambda: assign(tr, node.target, item)))

    loops.run_loop(tr, node, drive)


@teaches(STATEMENTS, ast.While)
def _while(tr: Translator, node: ast.While) -> None:
    def drive(one_round: loops.OneRound) -> None:
        failed = Junction(tr)

        def test() -> None:
            tr.branch(condition(tr, node.test), lambda: None, failed.go_to)
            if not tr.scope.definition.is_runtime:
                loops.count_round(tr)

        failed.attempt(lambda: loops.repeat(tr, lambda: one_round(test)))
        failed.close()

    loops.run_loop(tr, node, drive)


@teaches(STATEMENTS, ast.Break, ast.Continue)
def _leave_round(tr: Translator, node: ast.Break | ast.Continue) -> None:
    tr.scope.loops[-1][isinstance(node, ast.Continue)].go_to()


@teaches(STATEMENTS, ast.Return)
def _return(tr: Translator, node: ast.Return) -> None:
    value = tr.evaluate(node.value) if node.value else None
    tr.scope.returned.go_to(None if tr.scope.on_yield else value)
