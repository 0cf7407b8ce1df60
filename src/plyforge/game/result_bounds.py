"""The size that no result of a game can exceed, worked out from the source of `result` by interval arithmetic.

A win of that size cannot be bettered, so a search that finds one may call it exact. Random games cannot supply the
bound, since they may miss a rare large win. Whatever is not understood here counts as unbounded, which is safe: a
search then has to see the whole tree before it claims a proof.
"""

from __future__ import annotations

import ast
import inspect
import math
import numbers
from collections import ChainMap
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from plyforge.errors import NeedsPythonError
from plyforge.game import hooks
from plyforge.game.game import Game, fields_of
from plyforge.jit.digest import digest_of
from plyforge.storage.cache import read_cache, write_cache

METHOD = 1  # names the cache entry
DEEPEST = 12  # of calls and variables that refer to one another; this also ends any recursion
MOST_STEPS = 2000


class Interval(NamedTuple):
    low: float
    high: float

    @property
    def size(self) -> float:
        return max(-self.low, self.high)


ANYTHING = Interval(-math.inf, math.inf)
TRUTH = Interval(0, 1)


def _hull(intervals: Iterable[Interval]) -> Interval:
    """The least interval that holds them all."""
    ends = [end for interval in intervals for end in interval]
    return Interval(min(ends), max(ends)) if ends else ANYTHING


def _of_constant(value: Any) -> Interval:
    """The interval of a number, or of all the numbers in a table."""
    if isinstance(value, numbers.Real):
        return Interval(float(value), float(value))
    if isinstance(value, np.ndarray):
        return _of_constant(value.tolist())
    if isinstance(value, dict):
        return _of_constant(list(value.values()))
    if isinstance(value, tuple | list):
        return _hull(map(_of_constant, value))
    return ANYTHING


def _arithmetic(operator: ast.operator, left: Interval, right: Interval) -> Interval:
    if math.isinf(left.size) or math.isinf(right.size):
        return ANYTHING
    match operator:
        case ast.Add():
            return Interval(left.low + right.low, left.high + right.high)
        case ast.Sub():
            return Interval(left.low - right.high, left.high - right.low)
        case ast.Mult():
            return _of_constant([one * other for one in left for other in right])
    return ANYTHING


class _Method:
    """One of the game's methods, read without regard to the order of its statements."""

    def __init__(self, game: type[Game], function: Any, steps: list[int]) -> None:
        from plyforge.jit.compiler.source import syntax_of  # a start with a warm cache does not load the compiler

        definition = syntax_of(function) if inspect.isfunction(function) else None
        if not isinstance(definition, ast.FunctionDef) or not definition.args.args:
            raise TypeError("only a plain method can be read")
        self.game = game
        self.steps = steps  # how many expressions have been read, in all methods together
        self.nodes = [node for statement in definition.body for node in ast.walk(statement)]
        self.state_name = definition.args.args[0].arg
        self.parameters = {node.arg for node in ast.walk(definition) if isinstance(node, ast.arg)}
        self.local_names = {*function.__code__.co_varnames, *function.__code__.co_cellvars}
        self.constants = ChainMap(dict(inspect.getclosurevars(function).nonlocals), function.__globals__)

    def returned(self, depth: int) -> Interval:
        return _hull(self.interval(node.value, depth) for node in self.nodes if isinstance(node, ast.Return))

    def variable(self, name: str, depth: int) -> Interval:
        """A local variable is understood if nothing but `name = number` ever sets it."""
        uses = [node for node in self.nodes if isinstance(node, ast.Name) and node.id == name]
        stores = [node for node in uses if not isinstance(node.ctx, ast.Load)]
        values = [node.value for node in self.nodes if isinstance(node, ast.Assign) and node.targets[0] in stores]
        if name in self.parameters or len(values) < len(stores):
            return ANYTHING
        return _hull(self.interval(value, depth + 1) for value in values)

    def is_state(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Name) and node.id == self.state_name

    def item(self, table: ast.expr, depth: int) -> Interval:
        """The interval of the items of a field, a constant or a literal. A local table may have been changed."""
        match table:
            case ast.Tuple(items) | ast.List(items) | ast.Dict(_, items):
                return _hull(
                    self.item(item, depth) if _is_literal(item) else self.interval(item, depth) for item in items
                )
            case ast.Subscript(outer):
                return self.item(outer, depth)
            case ast.Name(name) if name not in self.local_names:
                return _of_constant(self.constants.get(name))
            case ast.Attribute(owner, name) if self.is_state(owner):
                if field := fields_of(self.game).get(name):
                    return Interval(*field.limits) if field.declared and not field.is_bitboard else ANYTHING
                return _of_constant(getattr(self.game, name, None))
        return ANYTHING

    def interval(self, node: ast.expr | None, depth: int) -> Interval:
        """The interval of an expression that gives a number."""
        self.steps[0] += 1
        if depth > DEEPEST or self.steps[0] > MOST_STEPS:
            return ANYTHING
        match node:
            case ast.Constant(value):
                return _of_constant(value)
            case ast.Name(name) if name in self.local_names:
                return self.variable(name, depth)
            case ast.Name() | ast.Attribute() | ast.Subscript():
                return self.item(node, depth)
            case ast.Compare() | ast.UnaryOp(ast.Not()):
                return TRUTH
            case ast.UnaryOp(ast.USub(), operand):
                low, high = self.interval(operand, depth)
                return Interval(-high, -low)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.interval(operand, depth)
            case ast.IfExp(_, one, other):
                return _hull(self.interval(choice, depth) for choice in (one, other))
            case ast.BoolOp(_, choices):
                return _hull(self.interval(choice, depth) for choice in choices)
            case ast.BinOp(left, operator, right):
                return _arithmetic(operator, self.interval(left, depth), self.interval(right, depth))
            case ast.Call(ast.Attribute(owner, name)) if self.is_state(owner):
                return _returned(self.game, getattr(self.game, name, None), self.steps, depth + 1)
            case ast.Call(ast.Name(name), [argument]) if name not in self.local_names and name not in self.constants:
                return self.converted(name, self.interval(argument, depth))
        return ANYTHING

    @staticmethod
    def converted(builtin: str, value: Interval) -> Interval:
        if builtin == "int" and math.isfinite(value.size):
            return Interval(int(value.low), int(value.high))
        return {"float": value, "bool": TRUTH}.get(builtin, ANYTHING)


def _is_literal(node: ast.expr) -> bool:
    return isinstance(node, ast.Tuple | ast.List | ast.Dict)


def _returned(game: type[Game], function: Any, steps: list[int], depth: int) -> Interval:
    try:
        method = _Method(game, function, steps)
    except (NeedsPythonError, TypeError, ValueError):  # the source or the closure cannot be read
        return ANYTHING
    return method.returned(depth)


def result_bound(game: type[Game]) -> float:
    """The declared `max_result`, or else a bound that the game's source proves, or else infinity."""
    if game.max_result is not None:
        return float(game.max_result)
    endings = [method for hook in (hooks.RESULT, hooks.REPEATED) if (method := hook.of(game))]
    ranges = [(field.name, field.limits, field.declared) for field in fields_of(game).values()]
    entry = f"{digest_of(METHOD, game, endings, ranges)}.bound"
    if not (stored := read_cache(entry)):
        results = _hull(_returned(game, method, [0], 0) for method in endings)
        stored = repr(float(results.size or 1)).encode()  # a game of nothing but draws has no greatest win
        write_cache(entry, stored)
    return float(stored)
