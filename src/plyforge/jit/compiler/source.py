"""Finds the syntax tree of a function, and makes sure that it is the code which Python runs."""

from __future__ import annotations

import ast
import dis
import functools
import linecache
import sys
import warnings
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any, TypeAlias

from plyforge.errors import NeedsPythonError

FunctionNode: TypeAlias = ast.FunctionDef | ast.Lambda

# These differ between a notebook's cell, which is compiled a statement at a time, and the same text as a file.
CALLING_STEPS = ("PUSH_NULL", "EXTENDED_ARG", "NOP")
SAME_STEPS = {"LOAD_METHOD": "LOAD_ATTR"}


def codes_within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_within(constant)


def _steps(code: CodeType) -> list[Any]:
    """What the code does, without the distances that it jumps."""
    steps: list[Any] = []
    for step in dis.get_instructions(code):
        if isinstance(step.argval, CodeType):
            steps.append(_steps(step.argval))
        elif step.opname not in CALLING_STEPS:
            argument = None if step.opcode in dis.hasjrel else step.argval
            steps.append((SAME_STEPS.get(step.opname, step.opname), argument))
    return steps


def _does_the_same(code: CodeType, other: CodeType) -> bool:
    if (code.co_name, code.co_firstlineno) != (other.co_name, other.co_firstlineno):
        return False
    rewritten_by_pytest = any("@pytest_ar" in inner.co_names for inner in codes_within(code))
    return code == other or rewritten_by_pytest or repr(_steps(code)) == repr(_steps(other))


def _text_of(function: FunctionType) -> str:
    file = function.__code__.co_filename
    if file == "<string>" and sys.argv[:1] == ["-c"]:
        return sys.orig_argv[-len(sys.argv)]
    lines = linecache.getlines(file, function.__globals__)
    if not lines and hasattr(linecache, "_getlines_from_code"):  # where Python's own prompt keeps what was typed
        lines = linecache._getlines_from_code(function.__code__)
    return "".join(lines)


@functools.lru_cache(maxsize=256)
def _parsed(text: str, file: str) -> tuple[list[FunctionNode], list[CodeType]]:
    with warnings.catch_warnings(action="ignore"):  # Python has given them already
        tree = ast.parse(text, file)
        code = compile(text, file, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    nodes = [node for node in ast.walk(tree) if isinstance(node, FunctionNode)]
    return nodes, list(codes_within(code))


def _is_at(node: FunctionNode, code: CodeType) -> bool:
    if isinstance(node, ast.FunctionDef):
        first_line = node.decorator_list[0].lineno if node.decorator_list else node.lineno
        return (node.name, first_line) == (code.co_name, code.co_firstlineno)
    if (code.co_name, code.co_firstlineno) != ("<lambda>", node.lineno):
        return False
    # Several lambdas may share a line, so the columns decide.
    body = node.body
    spans = [((line, start), (last, end)) for line, last, start, end in code.co_positions() if end]
    return all((body.lineno, body.col_offset) <= a and b <= (body.end_lineno, body.end_col_offset) for a, b in spans)


def _find(function: FunctionType) -> FunctionNode | None:
    code = function.__code__
    try:
        nodes, codes = _parsed(_text_of(function), code.co_filename)
    except (SyntaxError, ValueError):
        return None
    if not any(_does_the_same(code, other) for other in codes):
        return None
    return next((node for node in reversed(nodes) if _is_at(node, code)), None)


def syntax_of(function: FunctionType) -> FunctionNode:
    if node := _find(function):
        return node
    code = function.__code__
    linecache.checkcache(code.co_filename)  # the module may have been edited and reloaded
    if node := _find(function):
        return node
    raise NeedsPythonError(
        f"{code.co_filename}:{code.co_firstlineno}: The source of {function.__qualname__} cannot be found, "
        "or has changed since it was run. The compiler needs it in a .py file or a notebook's cell."
    )
