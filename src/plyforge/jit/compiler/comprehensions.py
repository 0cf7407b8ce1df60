"""Comprehensions and what consumes them, as loops in local functions.

Numba inlines those functions, so `sum`, `any`, `all` and `next` make no list, and the last three stop early.
"""

from __future__ import annotations

import ast
import copy
import functools
from types import FunctionType
from typing import Any

COMPREHENSIONS = (ast.GeneratorExp, ast.ListComp, ast.SetComp)

# What comes before the loop, in it, and after it. Capitals stand for the user's expressions.
LOOPS = {
    "any": ("pass", "if ITEM: return True", "return False"),
    "all": ("pass", "if not ITEM: return False", "return True"),
    "sum": ("_total = 0", "_total = _total + ITEM", "return _total"),
    "list": ("_items = []", "_items.append(ITEM)", "return _items"),
    "reduce": (
        "_total, _started = 0, False",
        "_total, _started = STEP(_total, ITEM) if _started else ITEM, True",
        "return _total",
    ),
    "reduce from": ("_total = START", "_total = STEP(_total, ITEM)", "return _total"),
    "next": ("pass", "return ITEM", "raise StopIteration"),
    "next or": ("pass", "return ITEM", "return DEFAULT"),
}
LISTED = {"map": "[STEP(_item) for _item in ITEMS]", "filter": "[_item for _item in ITEMS if STEP(_item)]"}
EXTREME = """
def _():
    _items = ITEMS
    _key = KEY
    if len(_items) == 0:
        {if_empty}
    _best = _items[0]
    _bound = _key(_best)
    for _item in _items:
        if _key(_item) {relation} _bound:
            _best, _bound = _item, _key(_item)
    return _best
"""


class _Substitute(ast.NodeTransformer):
    def __init__(self, parts: dict[str, Any]) -> None:
        self.parts = parts

    def visit_Name(self, node: ast.Name) -> Any:
        part = self.parts.get(node.id, node)
        if isinstance(part, str):
            return ast.copy_location(ast.Name(part, node.ctx), node)
        return copy.deepcopy(part)


def template(code: str, place: ast.AST, **parts: Any) -> Any:
    """A statement on the line of `place`, with `parts` for the names in capitals."""
    statement = ast.parse(code).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    return _Substitute(parts).visit(statement)


def _holds_loop(node: ast.AST) -> bool:
    return any(isinstance(inner, COMPREHENSIONS) for inner in ast.walk(node) if inner is not node)


class Unroll(ast.NodeTransformer):
    """Each local function goes just before the statement that calls it."""

    def __init__(self, function: FunctionType) -> None:
        self.shadowed = {*function.__globals__, *function.__code__.co_varnames}
        self.has_reduce = function.__globals__.get("reduce", functools.reduce) is functools.reduce
        self.helpers: list[ast.stmt] = []
        self.count = 0

    def visit(self, node: ast.AST) -> Any:
        if not isinstance(node, ast.stmt):
            return super().visit(node)
        outer, self.helpers = self.helpers, []
        statement = super().visit(node)
        helpers, self.helpers = self.helpers, outer
        return [*helpers, statement]

    def visit_ListComp(self, node: Any) -> Any:
        if _holds_loop(node):  # whose function must lie inside this loop, to see its variables
            return self.loop("list", node)
        return self.generic_visit(ast.copy_location(ast.ListComp(node.elt, node.generators), node))

    visit_GeneratorExp = visit_ListComp

    def visit_SetComp(self, node: ast.SetComp) -> Any:
        return template("set(ITEMS)", node, ITEMS=self.visit_ListComp(node)).value

    def visit_Lambda(self, node: ast.Lambda) -> Any:
        if not _holds_loop(node):
            return self.generic_visit(node)
        definition = template("def _(): return VALUE", node, VALUE=node.body)
        definition.args = node.args
        return self.define(definition)

    def visit_Call(self, node: ast.Call) -> Any:
        name = node.func.id if isinstance(node.func, ast.Name) and node.func.id not in self.shadowed else ""
        if not node.args:
            return self.generic_visit(node)
        source, options = node.args[0], {str(each.arg).upper(): each.value for each in node.keywords}
        if name == "next" and isinstance(source, ast.Call):  # a new iterator, such as self.moves()
            source = template("(_item for _item in ITEMS)", node, ITEMS=source).value
        if name in LISTED and len(node.args) == 2 and not isinstance(source, ast.Constant):
            return self.visit(template(LISTED[name], node, STEP=source, ITEMS=node.args[1]).value)
        if ast.unparse(node.func) in ("reduce", "functools.reduce") and len(node.args) > 1 and self.has_reduce:
            items = template("[_item for _item in ITEMS]", node, ITEMS=node.args[1]).value
            return self.loop("reduce from" if node.args[2:] else "reduce", items, STEP=source, START=node.args[-1])
        if name in ("max", "min") and len(node.args) == 1 and options and options.keys() <= {"KEY", "DEFAULT"}:
            return self.extreme(name, source, options)
        if isinstance(source, ast.GeneratorExp | ast.ListComp) and not options:
            if name in ("any", "all", "sum", "next") and len(node.args) == 1:
                return self.loop(name, source)
            if name == "next":
                return self.loop("next or", source, DEFAULT=node.args[1])
        return self.generic_visit(node)

    def loop(self, name: str, source: Any, **parts: Any) -> ast.expr:
        start, step, end = LOOPS[name]
        definition = template(f"def _():\n {start}\n {end}", source, **parts)
        renamed: dict[str, str] = {}  # a comprehension's variables are its own, even where they hide another
        slot, body = 1, definition.body
        for clause in source.generators:
            loop = template("for _ in ITEMS: pass", source, ITEMS=_Substitute(renamed).visit(clause.iter))
            targets = (node.id for node in ast.walk(clause.target) if isinstance(node, ast.Name))
            renamed = renamed | {target: f"{target}_{self.count}_" for target in targets}
            loop.target = _Substitute(renamed).visit(clause.target)
            tests = [template("if TEST: pass", test, TEST=_Substitute(renamed).visit(test)) for test in clause.ifs]
            for statement in (loop, *tests):
                body.insert(slot, statement)
                slot, body = 0, statement.body
        body[:] = [template(step, source.elt, ITEM=_Substitute(renamed).visit(source.elt), **parts)]
        return self.called(definition)

    def extreme(self, name: str, source: ast.expr, options: dict[str, ast.expr]) -> ast.expr:
        if_empty = "return DEFAULT" if "DEFAULT" in options else "raise ValueError"
        code = EXTREME.format(if_empty=if_empty, relation=">" if name == "max" else "<")
        items = template("[_item for _item in ITEMS]", source, ITEMS=source).value
        options = {"KEY": template("lambda _item: _item", source).value} | options
        return self.called(template(code, source, ITEMS=items, **options))

    def define(self, definition: Any) -> ast.expr:
        self.count += 1
        definition.name = f"_loop{self.count}"
        unrolled = self.visit(definition)
        self.helpers.extend(unrolled)
        return ast.copy_location(ast.Name(definition.name, ast.Load()), definition)

    def called(self, definition: Any) -> ast.expr:
        return ast.copy_location(ast.Call(self.define(definition), [], []), definition)
