"""Everyday Python that Numba lacks, rewritten into Python that it has.

`yield from`, `super()` without arguments, and generator expressions. This needs the function's source;
without it the function is compiled as it is.
"""

from __future__ import annotations

import ast
import inspect
import textwrap
from types import CodeType, FunctionType
from typing import Any

# These become loops in a local function, which Numba inlines: no list, and `any` still stops early.
REDUCTIONS = {
    "any": ("pass", "if ITEM: return True", "return False"),
    "all": ("pass", "if not ITEM: return False", "return True"),
    "sum": ("_total = 0", "_total = _total + ITEM", "return _total"),
}


class _Rewrite(ast.NodeTransformer):
    def __init__(self, function: FunctionType) -> None:
        self.function = function
        self.helpers: list[ast.stmt] = []
        self.count = 0

    def visit(self, node: ast.AST) -> Any:
        if not isinstance(node, ast.stmt):
            return super().visit(node)
        outer, self.helpers = self.helpers, []
        statement = super().visit(node)
        helpers, self.helpers = self.helpers, outer
        return [*helpers, statement]

    def visit_Expr(self, node: ast.Expr) -> Any:
        self.generic_visit(node)
        if not isinstance(node.value, ast.YieldFrom):
            return node
        loop: Any = self.template("for _item in _: yield _item", node)
        loop.iter = node.value.value
        return loop

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> Any:
        self.generic_visit(node)
        return ast.copy_location(ast.ListComp(node.elt, node.generators), node)

    def visit_Call(self, node: ast.Call) -> Any:
        name = node.func.id if isinstance(node.func, ast.Name) else ""
        if name == "super" and not node.args:
            node.args = [ast.Name(n, ast.Load()) for n in ("__class__", self.function.__code__.co_varnames[0])]
        single = node.args[0] if len(node.args) == 1 and not node.keywords else None
        if name in REDUCTIONS and name not in self.function.__globals__:
            if isinstance(single, ast.GeneratorExp | ast.ListComp):
                return self.reduce(name, single)
        return self.generic_visit(node)

    def reduce(self, name: str, source: ast.GeneratorExp | ast.ListComp) -> ast.expr:
        start, step, end = REDUCTIONS[name]
        self.count += 1
        helper = f"_{name}{self.count}"
        lines, indent = [f"def {helper}():", f" {start}"], " "
        for clause in source.generators:
            for header in (
                f"for {ast.unparse(clause.target)} in ({ast.unparse(clause.iter)}):",
                *(f"if ({ast.unparse(test)}):" for test in clause.ifs),
            ):
                lines.append(indent + header)
                indent += " "
        lines += [indent + step.replace("ITEM", f"({ast.unparse(source.elt)})"), f" {end}"]
        definition = self.visit(self.template("\n".join(lines), source))
        self.helpers.extend(definition)
        call: ast.expr = self.template(f"{helper}()", source).value
        return call

    @staticmethod
    def template(code: str, place: ast.AST) -> Any:
        statement = ast.parse(code).body[0]
        for node in ast.walk(statement):
            ast.copy_location(node, place)
        return statement


def _recompile(function: FunctionType, definition: ast.stmt) -> CodeType:
    code = function.__code__
    outer: Any = ast.parse(f"def outer({', '.join(code.co_freevars)}): pass")
    outer.body[0].body = [definition]
    scope = compile(ast.fix_missing_locations(outer), code.co_filename, "exec")
    for name in ("outer", code.co_name):
        scope = next(item for item in scope.co_consts if isinstance(item, CodeType) and item.co_name == name)
    return scope


def desugar(function: FunctionType) -> FunctionType:
    code = function.__code__
    nested = any(isinstance(item, CodeType) for item in code.co_consts)
    if not (nested or "super" in code.co_names or inspect.isgeneratorfunction(function)):
        return function
    try:
        definition = ast.parse(textwrap.dedent(inspect.getsource(code))).body[0]
    except (OSError, SyntaxError):
        return function
    if not isinstance(definition, ast.FunctionDef) or definition.name != code.co_name:
        return function
    ast.increment_lineno(definition, code.co_firstlineno - 1)
    before = ast.dump(definition)
    _Rewrite(function).visit(definition)
    if ast.dump(definition) == before:
        return function
    rewritten = _recompile(function, definition)
    cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
    closure = tuple(cells[name] for name in rewritten.co_freevars)
    return FunctionType(rewritten, function.__globals__, function.__name__, function.__defaults__, closure)
