"""Everyday Python that Numba lacks, rewritten into Python that it has.

This needs the function's source; without it the function is compiled as it is.
"""

from __future__ import annotations

import ast
import inspect
from types import CodeType, FunctionType
from typing import Any

from numba.core.errors import TypingError
from numba.core.ir import Loc

from plyforge.jit.compiler.comprehensions import Unroll, template

DTYPES = {"bool": "bool", "int": "int64", "float": "float64"}
ALONG_AXIS = {"all": "(ARRAY == 0).sum(axis=AXIS) == 0", "any": "(ARRAY != 0).sum(axis=AXIS) > 0"}
TAKE_DTYPE = ("zeros", "ones", "empty", "full", "array", "astype")


def _called_name(node: ast.AST | None) -> str:
    function = getattr(node, "func", None)
    return str(getattr(function, "id", None) or getattr(function, "attr", ""))


def _is_empty(node: Any) -> bool:
    """Whether this is `[]`, `list()`, `set()` or `deque()`."""
    if isinstance(node, ast.List):
        return not node.elts and isinstance(node.ctx, ast.Load)
    return _called_name(node) in ("list", "set", "deque") and not node.args and not node.keywords


class _Idioms(ast.NodeTransformer):
    def __init__(self, code: CodeType) -> None:
        self.receiver, self.file = (*code.co_varnames, "_")[0], code.co_filename

    def visit_Expr(self, node: ast.Expr) -> Any:
        self.generic_visit(node)
        if isinstance(node.value, ast.YieldFrom):
            return template("for _item in ITEMS: yield _item", node, ITEMS=node.value.value)
        return node

    def visit_With(self, node: ast.With) -> Any:
        raise TypingError("`with` does not exist in compiled code", Loc(self.file, node.lineno))

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        name, owner = _called_name(node), getattr(node.func, "value", None)
        options = {each.arg: each.value for each in node.keywords}
        if name == "super" and not node.args:
            return template(f"super(__class__, {self.receiver})", node).value
        if name == "type" and [ast.unparse(each) for each in node.args] == [self.receiver]:
            return node.args[0]
        if name == "deque" and _is_empty(node):
            return template("[]", node).value
        if name == "count" and _called_name(owner) == "bin" and [ast.unparse(each) for each in node.args] == ["'1'"]:
            return template("BITS.bit_count()", node, BITS=owner.args[0]).value  # type: ignore[union-attr]
        if name in ALONG_AXIS and owner and options.keys() == {"axis"}:
            return template(ALONG_AXIS[name], node, ARRAY=(*node.args, owner)[0], AXIS=options["axis"]).value
        if name == "extend" and len(node.args) == 1 and isinstance(node.args[0], ast.Call):  # perhaps a generator
            node.args = [template("[_item for _item in ITEMS]", node, ITEMS=node.args[0]).value]
        if name in TAKE_DTYPE:
            node.args = [self.dtype(each) for each in node.args]
        for keyword in node.keywords:
            keyword.value = self.dtype(keyword.value) if keyword.arg == "dtype" else keyword.value
        return node

    @staticmethod
    def dtype(node: ast.expr) -> ast.expr:
        named = DTYPES.get(node.id) if isinstance(node, ast.Name) else None
        return ast.copy_location(ast.Constant(named), node) if named else node


class _YieldReturned(ast.NodeTransformer):
    """`return []` here and `return range(n)` there have no common type, but their items do."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        return node

    def visit_Return(self, node: ast.Return) -> Any:
        if node.value is None or _is_empty(node.value) or ast.unparse(node.value) in ("()", "None"):
            return template("return", node)
        if isinstance(node.value, ast.IfExp):
            choice = node.value
            branches = {"TEST": choice.test, "ONE": choice.body, "OTHER": choice.orelse}
            return self.visit(template("if TEST: return ONE\nelse: return OTHER", node, **branches))
        return [template("for _item in ITEMS: yield _item", node, ITEMS=node.value), template("return", node)]


class _TypeEmpties(ast.NodeTransformer):
    """Gives items of one type to the empty lists and sets that only another function fills."""

    def __init__(self, definition: ast.AST, item: str) -> None:
        calls: list[Any] = [node for node in ast.walk(definition) if _called_name(node) in ("append", "add")]
        self.filled = {ast.unparse(call.func).rpartition(".")[0] for call in calls}
        self.items = f"[{item} for _item in range(0)]"

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) in self.filled:
            return node
        if _is_empty(node):
            return template(f"set({self.items})" if _called_name(node) == "set" else self.items, node).value
        return self.generic_visit(node)


def _definition(code: CodeType) -> ast.FunctionDef | None:
    try:
        source = inspect.getsource(code)
        indented = source[:1].isspace()  # not dedented, since a comment or a string may reach the margin
        module: Any = ast.parse("if 1:\n" * indented + source)
    except (OSError, SyntaxError):
        return None
    definition = (module.body[0] if indented else module).body[0]
    if not isinstance(definition, ast.FunctionDef) or definition.name != code.co_name:
        return None
    return ast.increment_lineno(definition, code.co_firstlineno - 1 - indented)


def _recompile(function: FunctionType, definition: ast.stmt) -> FunctionType:
    code = function.__code__
    owner = ("_", *code.co_qualname.replace("<locals>", "_").split("."))[-2]  # its class mangles private names
    source = f"class {owner}:\n def outer({', '.join(code.co_freevars)}): pass"
    module: Any = ast.parse(source)
    module.body[0].body[0].body = [definition]
    if code.co_name not in code.co_freevars:  # a recursive call still goes to the module's function
        module.body[0].body[0].body.insert(0, ast.Global([code.co_name]))
    scope = compile(ast.fix_missing_locations(module), code.co_filename, "exec")
    for name in (owner, "outer", code.co_name):
        scope = next(item for item in scope.co_consts if isinstance(item, CodeType) and item.co_name == name)
    cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
    closure = tuple(cells[name] for name in scope.co_freevars)
    rewritten = FunctionType(scope, function.__globals__, function.__name__, function.__defaults__, closure)
    rewritten.__kwdefaults__ = function.__kwdefaults__
    return rewritten


def desugar(function: FunctionType, empty_item: str = "") -> FunctionType:
    """`empty_item` is an item, as source, like those of the empty collections whose type could not be told."""
    code = function.__code__
    if (definition := _definition(code)) is None:
        return function
    before = ast.dump(definition)
    if vars(function).get("only_iterated") and not inspect.isgeneratorfunction(function):
        returns = [node.value for node in ast.walk(definition) if isinstance(node, ast.Return)]
        if len(returns) > 1 or any(isinstance(value, ast.IfExp) for value in returns):
            _YieldReturned().generic_visit(definition)
            definition.body.append(template("for _item in range(0): yield _item", definition))
    if empty_item:
        _TypeEmpties(definition, empty_item).visit(definition)
    _Idioms(code).visit(definition)
    Unroll(function).visit(definition)
    return function if ast.dump(definition) == before else _recompile(function, definition)
