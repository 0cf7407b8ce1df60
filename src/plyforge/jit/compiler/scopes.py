"""What can be told about a function's variables from its syntax alone."""

from __future__ import annotations

import ast
import functools
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

Comprehension: TypeAlias = ast.GeneratorExp | ast.ListComp | ast.SetComp | ast.DictComp
Inner: TypeAlias = ast.FunctionDef | ast.Lambda | Comprehension
FIRST_ITERABLE = ".0"

# These have finished with a generator or a key function by the time that they return.
CONSUMERS = frozenset(
    "all any dict frozenset list max min next set sorted sum tuple Counter deque prod reduce "
    "extend join sort update".split()
)


class NoValue(ast.expr):
    """Stands where a value of any type will do, since it is never read."""


def _item_of(node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp) -> ast.expr:
    if not isinstance(node, ast.DictComp):
        return node.elt
    if node.value is None:  # `{**each for each in ...}` of Python 3.15, which is refused as `[*each for ...]` is
        return ast.Starred(node.key, ast.Load())
    return ast.Tuple([node.key, node.value], ast.Load())


def as_statements(node: Inner) -> list[ast.stmt]:
    """The body of a function. A comprehension is a generator function of its first iterable, as in Python."""
    if isinstance(node, ast.FunctionDef):
        return node.body
    if isinstance(node, ast.Lambda):
        return [ast.copy_location(ast.Return(node.body), node.body)]
    item = _item_of(node)
    filtering = node.generators[-1] if isinstance(node, ast.ListComp) else None
    if filtering and not isinstance(item, ast.Starred):  # alone it is refused; in a tuple it would be spread
        item = _with_verdict(item, filtering.ifs)
    statement: ast.stmt = ast.copy_location(ast.Expr(ast.Yield(item)), node)
    for clause in reversed(node.generators):
        for test in reversed([] if clause is filtering else clause.ifs):
            statement = ast.copy_location(ast.If(test, [statement], []), test)
        iterable = ast.Name(FIRST_ITERABLE, ast.Load()) if clause is node.generators[0] else clause.iter
        statement = ast.copy_location(ast.For(clause.target, iterable, [statement], [], None), clause.iter)
    return [ast.fix_missing_locations(statement)]


def _with_verdict(item: ast.expr, tests: list[ast.expr]) -> ast.expr:
    """A list comprehension gives each candidate with whether to keep it, so that the list grows without a branch."""
    kept = ast.Tuple([ast.Constant(True), item], ast.Load())
    dropped = ast.Tuple([ast.Constant(False), NoValue()], ast.Load())
    return ast.IfExp(ast.BoolOp(ast.And(), tests), kept, dropped) if tests else kept


def defaults_of(node: Inner) -> dict[str, ast.expr]:
    if isinstance(node, Comprehension):
        return {}
    positional = [*node.args.posonlyargs, *node.args.args]
    pairs = [
        *zip(positional[len(positional) - len(node.args.defaults) :], node.args.defaults, strict=True),
        *zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True),
    ]
    return {parameter.arg: default for parameter, default in pairs if default}


def _own_nodes(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes that run in this function, in order. Of an inner function, only its head does."""
    for node in nodes:
        yield node
        if isinstance(node, Comprehension):
            yield from _own_nodes([node.generators[0].iter])
        elif isinstance(node, ast.FunctionDef | ast.Lambda):
            yield from _own_nodes(defaults_of(node).values())
        elif isinstance(node, ast.AnnAssign):
            yield from _own_nodes([node.value, node.target] if node.value else [])
        elif isinstance(node, ast.Assign):
            yield from _own_nodes([node.value, *node.targets])
        elif not isinstance(node, ast.ClassDef):
            yield from _own_nodes(ast.iter_child_nodes(node))


def _bound_names(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
        return [node.id]
    if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.MatchAs | ast.MatchStar | ast.ExceptHandler) and node.name:
        return [node.name]
    if isinstance(node, ast.alias):
        return [node.asname or node.name.partition(".")[0]]
    return []


class Variables:
    """Which of a function's names are its own, which it shares with inner functions, and where each is needed."""

    def __init__(self, node: Inner) -> None:
        self.node = node
        self.body = as_statements(node)
        self.nodes = list(_own_nodes(self.body))
        self.parameters = [FIRST_ITERABLE] if isinstance(node, Comprehension) else self._parameters(node.args)
        self.inner = {each: variables_of(each) for each in self.nodes if isinstance(each, Inner)}
        self.yields = sum(isinstance(each, ast.Yield | ast.YieldFrom) for each in self.nodes)

        declared = {name for each in self.nodes if isinstance(each, ast.Nonlocal) for name in each.names}
        if isinstance(node, Comprehension):  # `:=` there assigns in the function around it
            declared = {each.target.id for each in self.nodes if isinstance(each, ast.NamedExpr)}
        self.globals = {name for each in self.nodes if isinstance(each, ast.Global) for name in each.names}
        assigned_within = {name for inner in self.inner.values() for name in inner.assigns_outside}
        assigned = {name for each in self.nodes for name in _bound_names(each)}
        if not isinstance(node, Comprehension):
            comprehensions = (inner for each, inner in self.inner.items() if isinstance(each, Comprehension))
            assigned |= {name for inner in comprehensions for name in inner.assigns_outside}
        self.own: set[str] = {*self.parameters, *assigned} - declared - self.globals
        self.assigns_outside: set[str] = (declared | assigned_within) - self.own
        self.free: set[str] = (self._reads(self.body) | declared) - self.own - self.globals

        self.loops = [set(_own_nodes([each])) for each in self.nodes if isinstance(each, ast.For | ast.While)]
        self.changed_in_loops = {name for loop in self.loops for each in loop for name in _bound_names(each)}
        self.shared = (assigned_within | self._changed_after_capture()) & self.own

        self.needed_before: dict[ast.AST, set[str]] = {}
        self.needed_after: dict[ast.AST, set[str]] = {}
        self.needed_in_loop: dict[ast.AST, set[str]] = {}
        if not any(
            isinstance(each, ast.Try | ast.With) for each in self.nodes
        ):  # a handler may be reached from anywhere
            self._trace(self.body, set(), set(), set())

    @staticmethod
    def _parameters(arguments: ast.arguments) -> list[str]:
        listed = (*arguments.posonlyargs, *arguments.args, arguments.vararg, *arguments.kwonlyargs, arguments.kwarg)
        return [parameter.arg for parameter in listed if parameter]

    def _reads(self, nodes: Iterable[ast.AST]) -> set[str]:
        names = set()
        for node in _own_nodes(nodes):
            if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
                names.add(node.id)
                if node.id == "super":
                    names.update(self.parameters[:1])
            elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
                names.add(node.target.id)
            elif node in self.inner:
                names |= self.inner[node].free
        return names

    def _changed_after_capture(self) -> set[str]:
        """An inner function gets copies of the variables that it reads, unless they may change while it lives."""
        consumed: set[ast.AST] = set()
        for call in self.nodes:
            if isinstance(call, ast.Call) and getattr(call.func, "id", getattr(call.func, "attr", "")) in CONSUMERS:
                consumed.update(call.args[:1], (keyword.value for keyword in call.keywords if keyword.arg == "key"))
        changed = set()
        for node, inner in self.inner.items():
            is_eager = isinstance(node, Comprehension) and not isinstance(node, ast.GeneratorExp)
            if (is_eager or node in consumed) and not inner.lets_closures_out:
                continue
            later = set(self.nodes[self.nodes.index(node) :]).union(*(loop for loop in self.loops if node in loop))
            changed |= inner.free & {name for each in later for name in _bound_names(each)}
        return changed

    def _is_only_among(self, name: str, allowed: set[ast.expr]) -> bool:
        uses = {each for each in self.nodes if isinstance(each, ast.Name) and name in self._reads([each])}
        is_updated = any(isinstance(each, ast.AugAssign) and name in self._reads([each]) for each in self.nodes)
        is_captured = any(name in inner.free for inner in self.inner.values())
        return name in self.own and uses <= allowed and not is_updated and not is_captured

    def only_passes_on(self, name: str) -> bool:
        """Whether the variable's only use is as `**name` in calls."""
        spread = {each.value for each in self.nodes if isinstance(each, ast.keyword) and each.arg is None}
        return self._is_only_among(name, spread)

    def only_loops_over(self, name: str) -> bool:
        loops = {each.iter for each in self.nodes if isinstance(each, ast.For)}
        comprehensions = {each.generators[0].iter for each in self.nodes if isinstance(each, Comprehension)}
        return self._is_only_among(name, loops | comprehensions)

    @property
    def lets_closures_out(self) -> bool:
        """Whether what a comprehension gives may itself go on reading variables."""
        return isinstance(getattr(self.node, "elt", getattr(self.node, "value", None)), ast.Lambda | ast.GeneratorExp)

    def _trace(self, body: list[ast.stmt], after: set[str], on_break: set[str], on_continue: set[str]) -> set[str]:
        """Liveness, backwards. A variable that is no longer needed takes no part in the joining of types."""
        for statement in reversed(body):
            self.needed_after[statement] = after
            after = self._needed_by(statement, after, on_break, on_continue)
            self.needed_before[statement] = after
        return after

    def _needed_by(self, statement: Any, after: set[str], on_break: set[str], on_continue: set[str]) -> set[str]:
        if isinstance(statement, ast.If | ast.Match):
            cases: list[Any] = getattr(statement, "cases", [])
            bodies = [*(case.body for case in cases), []] if cases else [statement.body, statement.orelse]  # type: ignore[union-attr]
            heads = [part for case in cases for part in (case.pattern, case.guard) if part]
            needed = self._reads([statement.subject if cases else statement.test, *heads])  # type: ignore[union-attr]
            return needed.union(*(self._trace(body, after, on_break, on_continue) for body in bodies))
        if isinstance(statement, ast.For | ast.While):
            head = statement.target if isinstance(statement, ast.For) else statement.test
            needed = self._reads([head]) | self._trace(statement.orelse, after, on_break, on_continue)
            assigned = self._surely_assigned([head]) if isinstance(statement, ast.For) else set()
            while more := self._trace(statement.body, needed, after, needed) - assigned - needed:
                needed = needed | more
            self.needed_in_loop[statement] = needed
            return needed | self._reads([statement.iter] if isinstance(statement, ast.For) else [])
        if isinstance(statement, ast.Break | ast.Continue):
            return on_break if isinstance(statement, ast.Break) else on_continue
        if isinstance(statement, ast.Return | ast.Raise):
            return self._reads([statement])
        targets = statement.targets if isinstance(statement, ast.Assign) else []
        if isinstance(statement, ast.AnnAssign) and statement.value:
            targets = [statement.target]
        return (after - self._surely_assigned(targets)) | self._reads([statement])

    @staticmethod
    def _surely_assigned(targets: list[ast.expr]) -> set[str]:
        return {name for node in _own_nodes(targets) for name in _bound_names(node)}


@functools.lru_cache(maxsize=8192)
def variables_of(node: Inner) -> Variables:
    return Variables(node)
