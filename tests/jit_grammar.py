"""A Hypothesis grammar that writes small methods, to compare the compiler with CPython.

`python tests/jit_grammar.py MINUTES [SEED]` runs it for longer than the tests do.

A rule is a template. `{int}` in it stands for an expression of that sort, `{$list}` for a variable, `{@int}` for a new
variable that later parts of the template may use, and `{block}` for more statements.
"""

import ast
import itertools
import linecache
import re
import sys
import time

import numpy as np
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from jit_support import Sample, compiled, in_python, sample_states

from plyforge.game.game import unpack

PRELUDE = """\
import bisect, copy, heapq, itertools, math
from collections import Counter, defaultdict, deque
import numpy as np
import plyforge as pf
TABLE = [3, -1, 4, 1, 5]
PAIRS = {(0, 1): 2, (1, 1): -3, (2, 0): 0.5}
ODD = {1, 9, 17, 3, -5}
SMALL = np.array([100, -7, 27], np.int8)
def twice(x, more=0):
    return 2 * x + more
def spread(*values):
    return max(values) - min(values)
def countdown(n):
    while n > 0:
        yield n
        n -= 2
def pushed(items, item):
    items.append(item)
    return len(items)
"""
START = "i0 = g.a; i1 = g.k; n0 = g.b; l0 = list(g.row); l1 = []; s0 = set(); d0 = {}; p0 = (g.k, 1); h0 = g"
MORE = "a0 = g.row.copy(); q0 = set(); m0 = [[0], [g.k]]; t0 = (); o0 = None; e0 = (x for x in l0)"
VARIABLES = {
    "int": ["i0", "i1"], "number": ["n0"], "list": ["l0", "l1"], "set": ["s0"], "dict": ["d0"], "pair": ["p0"],
    "game": ["h0"], "array": ["a0"], "points": ["q0"], "rows": ["m0"], "tuple": ["t0"], "optional": ["o0"],
    "generator": ["e0"],
}  # fmt: skip
LEAVES = {
    "int": "{$int} | g.a | g.b | g.k | g.turn | 0 | 1 | 2 | -1 | 3 | -9 | 255 | g.row[1] | g.scores[-1] | {$game}.k",
    "bits": "g.bits | g.masks[0] | g.masks[1] | 0xFF00FF00FF00FF00 | 0xFFFFFFFFFFFFFFFF | {$int} | -1",
    "small": "g.k | g.turn | 0 | 1 | 2 | 3 | g.board[0, 1]",
    "number": "{$number} | {$int} | 0.5 | -1.25 | 2.0 | g.a | True",
    "bool": "True | False | g.a > g.b | g.turn == 1",
    "list": "{$list} | [] | TABLE[:] | list(g.scores)",
    "items": "{$list} | g.row | range(g.k) | TABLE | (1, 2, 2) | g.board[1] | ODD",
    "set": "{$set} | set() | set(ODD)",
    "points": "{$points} | set(PAIRS)",
    "dict": "{$dict} | dict()",
    "pair": "{$pair} | (0, 1)",
    "tuple": "{$tuple} | () | (1,)",
    "array": "{$array} | g.row | g.row[::-1]",
    "rows": "{$rows}",
    "game": "{$game} | g",
    "optional": "{$optional} | None | g.first(2)",
    "generator": "countdown(g.k)",
}
BRANCHES = {
    "int": """({int} + {int}) | ({int} - {int}) | ({int} * {small}) | ({int} // ({int} or 3))
        | ({int} % ({int} or -4)) | ({int} & {int}) | ({int} ^ {bool}) | (~{int}) | (-{int}) | ({int} << {small})
        | ({int} >> {small}) | abs({int}) | ({int} // {int}) | ({small} ** {small})
        | pow({int}, {small}, {small} + 2) | ({bool} + {bool}) | (-{bool}) | ({bits} % 1000) | ({bits} & 0xFFF)
        | ({bits} >> 50) | ({bits}).bit_count() | ({bits}).bit_length() | pf.popcount({bits}) | int({number})
        | round({number}) | math.floor({number}) | len({list}) | len({set}) | len({dict}) | len({tuple})
        | sum({items}) | max({int}, {int}) | min({items}, default={int}) | spread({int}, *{items})
        | max({items}, key=lambda {@int}: {number}, default=0) | ({list} or [0])[{small} % 2 - 1] | {list}[{int}]
        | {list}.count({int}) | {pair}[{bool}] | TABLE[{int} % 5] | ({int} if {bool} else {int}) | ({int} or {int})
        | ({int} and {int}) | ({optional} or 5) | next({$generator}, -1) | next(iter({set}), 0)
        | pushed({$list}, {int}) | twice({int}, more={int}) | Counter({items})[{int}]
        | bisect.bisect(sorted({items}), {int}) | {array}[{int} % 6] | int({array}.sum()) | int({array}.argmax())
        | int(SMALL[{small} % 3] * {small}) | math.gcd({int}, {int}) | {game}.board[{small} % 3, -1]
        | (lambda {@int}, z={int}: {int} + z)(3) | hash({pair}) % 97""",
    "bits": """({bits} & {bits}) | ({bits} ^ {bits}) | ({bits} ¦ {bits}) | (~{bits}) | (-{bits})
        | ({bits} - {bits}) | ({bits} + {int}) | ({bits} >> {small} * 9) | ({bits} << {small} & 0xFFFFFFFFFFFFFFFF)
        | (1 << {int} % 64) | ({bits} // ({bits} or 1)) | ({bits} % ({bits} or 1)) | max({bits}, {bits})
        | ({bits} if {bool} else {int}) | pf.unsigned({bits}) | abs({bits}) | (2 ** ({int} % 64))""",
    "small": "({int} % 4) | ({int} & 7) | ({bool})",
    "number": """{int} | {bool} | ({number} + {number}) | ({number} - {number}) | ({number} * {number})
        | ({number} / ({number} or 2)) | ({number} // ({number} or 0.5)) | ({number} % ({number} or -1.5))
        | (-{number}) | abs({number}) | float({bool}) | (2 ** ({int} % 7 - 3)) | (abs({number}) ** 0.5)
        | max({number}, {number}) | min({number}, {number}, {number}) | round({number}, {small})
        | ({number} if {bool} else {number}) | sum({number} for {@int} in {items}) | {dict}.get({int}, {number})
        | PAIRS.get({pair}, 1) | ({number} or {number}) | sum({dict}.values()) | ({bits} / 3)
        | float({array}.mean()) | math.sqrt(abs({number}))""",
    "bool": """({number} < {number}) | ({number} == {number}) | ({int} <= {int} < {int}) | ({bits} == {bits})
        | ({bits} > {bits}) | (not {number}) | (not {list}) | ({bool} and {bool}) | ({bool} or {bool})
        | ({bool} & {bool}) | ({int} in {items}) | ({int} not in {set}) | ({int} in {dict}) | ({pair} in {points})
        | ({list} == {list}) | ({list} < {list}) | ({set} == {set}) | ({set} <= {set}) | ({set} > {set})
        | ({tuple} == {pair}) | ({tuple} >= {tuple}) | ({optional} is None) | ({optional} == {int})
        | any({bool} for {@int} in {items}) | all({bool} for {@int} in {items}) | ({$list} is {$list})
        | isinstance({number}, float) | bool({array}.any()) | ({dict} == {dict}) | {set}.isdisjoint({items})""",
    "list": """[{int}, {int}] | ([{int}] * {small}) | ({list} + {list}) | list({items}) | sorted({items})
        | sorted({items}, key=lambda {@int}: {number}, reverse={bool}) | [{int} for {@int} in {items} if {bool}]
        | [{int} for {@int} in {items} for {@int} in range({small})] | {list}[{int}:] | {list}[:{int}]
        | {list}[{int}::-2] | {list}.copy() | [*{items}, {int}] | ({list} or {list})
        | ({list} if {bool} else {list}) | {array}.tolist() | ({rows} or [[]])[-1] | list({dict})""",
    "items": """{list} | {set} | {tuple} | {array} | {generator} | {$generator} | range({int} % 9, {small}, -1)
        | reversed({list}) | itertools.chain({items}, {items}) | map(lambda {@int}: {int}, {items}) | {dict}.keys()
        | filter(lambda {@int}: {bool}, {items}) | itertools.islice({items}, {small})
        | itertools.accumulate({items}) | ({list} if {bool} else range({small})) | deque({items}, 3)
        | frozenset({items})""",
    "generator": """({int} for {@int} in {items} if {bool}) | countdown({small}) | iter({list})
        | (a * b for a, b in zip({items}, {items})) | (a + b for a, b in enumerate({items}))
        | (a - b for a, b in itertools.combinations({list}[:4], 2))""",
    "set": """set({items}) | <{int}, {int}, {int}> | <{int} for {@int} in {items}> | ({set} ¦ {set})
        | ({set} & {set}) | ({set} - {set}) | ({set} ^ {set}) | {set}.union({items}) | {set}.intersection({items})
        | {set}.difference({items}) | {set}.copy()""",
    "points": """<{pair} for {@int} in {items}> | ({points} ¦ <{pair}>) | ({points} - {points})
        | ({points} & {points}) | set(g.neighbours({small} % 3, 1))
        | set(itertools.product(range({small}), {list}[:3]))""",
    "dict": """<{int}: {number} for {@int} in {items}> | <{int}: {number}, 1: {int}> | dict(zip({items}, {items}))
        | dict(Counter({items})) | ({dict} ¦ {dict}) | dict(Counter({items}).most_common(2))""",
    "pair": "({int}, {int}) | divmod({int}, 3) | {pair}[::-1] | min({points}, default={pair}) | max({pair}, {pair})",
    "tuple": "tuple({items}) | ({tuple} + {tuple}) | {pair} | (*{tuple}, {int}) | {tuple}[1:] | {tuple}[:{int}]",
    "array": """({array} + {array}) | ({array} * {small}) | ({array} % 5) | ({int} - {array}) | {array}.copy()
        | np.roll({array}, {int}) | np.where({array} > {int}, {array}, {int}).tolist() + g.row * 0
        | np.sort({array}) | np.maximum({array}, {int}) | {array}[::-1] | {game}.row
        | {array}.reshape(2, 3).T.flatten() | np.cumsum({array})""",
    "rows": """[{list} for {@int} in {items}] | ([{list}] * 2) | copy.deepcopy({rows}) | sorted({rows}, key=len)
        | {rows}[:]""",
    "game": "copy.copy({game}) | pf.duplicate({game})",
    "optional": "{int} | ({int} if {bool} else None) | max({items}, default=None) | <1: {int}>.get({small})",
}
ASSIGNMENTS = [f"{{${sort}}} = {{{sort}}}" for sort in VARIABLES]
SIMPLE = """{$int} += {int} | {$int} = {bits} | {$number} *= {number} | {$number} -= {number}
    | {$int}, {$int} = {pair} | {$list}.append({int}) | {$list}.extend(list({items}))
    | {$list}.insert({int}, {int}) | {$list}.sort() | {$list} += {tuple} | {$list}[{small}:{small}] = {items}
    | {$list}.reverse() | del {$list}[::{small} + 2] | {$int} = {$list}.pop() if {$list} else 0
    | {$int}, *{$list} = [0, *{items}] | heapq.heappush({$list}, {int}) | {$set}.add({int}) | {$set}.discard({int})
    | {$set}.update(list({items})) | {$set} -= {set} | {$set} ^= {set} | {$set} &= {set}
    | {$int} = s0.pop() if s0 else 1 | {$points}.add({pair}) | {$points}.discard({pair})
    | {$dict}[{int}] = {number} | d0[i1] = d0.get(i1, 0) + {number} | {$dict}.pop({int}, None)
    | {$rows}.append({list}) | m0[0].append({int}) | {$game}.a = {int} % 30000
    | {$game}.scores[{small} % 4] = {int} % 999 - 500 | g.b = {int} | {$game}.bits = {bits}
    | g.masks[{bool}] ^= {bits} | g.row[:] = {array} % 100 | g.row[1:] = g.row[:-1]
    | {$array}[{int} % 6] = {int} % 100 | {$array}[{array} > {int}] = {small} | {$array}[::2] = {$array}[1::2]"""
COMPOUND = [
    "if {bool}:\n{block}",
    "if {number}:\n{block}\nelse:\n{block}",
    "for {@int} in list({items})[:8]:\n{block}",
    "for {@int} in {generator}:\n    if {bool}:\n        break\n    {$set}.add({int})\nelse:\n{block}",
    "for {@int} in range({small}):\n    if {bool}:\n        continue\n{block}",
    "for {@pair} in sorted({points})[:5]:\n{block}",
    "for {@int}, {@number} in list({dict}.items())[:5]:\n{block}",
    "left = [0] * {small}\nwhile left and left.pop() == 0:\n    {$rows}.append({list})",
    "if o0 is not None:\n    i0 = o0\n{block}",
    "try:\n{block}\nexcept (LookupError, ArithmeticError, ValueError):\n    {$int} = 11",
    "def inner({@int}):\n    nonlocal i0\n    i0 = {int}\n    return {number}\n{$number} = inner(2) + inner(3)",
    "def walk(n, path):\n    return path if n <= 0 else walk(n - 1, path + [{int}])\n{$list} = walk({small}, [])",
    "def some({@int}):\n    yield {int}\n    if {bool}:\n        yield from {list}[:3]\n{$generator} = some(1)",
    "groups = defaultdict(list)\nfor {@int} in {list}:\n    groups[{small}].append({int})\nm0 = [[], *groups.values()]",
]
PLACEHOLDER = re.compile(r"\{([$@]?)(\w+)\}")
DISPLAY = re.compile(r"<(?=\S)([^<>]*)>")  # <1, 2> is a set, since braces are taken


def _choices(text):
    return [" ".join(choice.split()) for choice in re.split(r"\s\|\s", text)]


class Writer:
    def __init__(self, draw):
        self.draw = draw
        self.names = itertools.count()

    def choose(self, choices):
        return choices[self.draw(st.integers(0, len(choices) - 1))]

    def fill(self, template, depth, scope):
        """In a comprehension a variable is used before it is named, so all are made first."""
        is_statement = "\n" in template
        own = {sort: list(names) for sort, names in scope.items()}
        parts = {}
        for found in PLACEHOLDER.finditer(template):
            if found[1] == "@":
                parts[found.start()] = name = f"x{next(self.names)}"
                own.setdefault(found[2], []).extend([name] * 3)
        first_new = min(parts, default=len(template))

        def replacement(found):
            mark, sort = found.groups()
            if mark == "@":
                return parts[found.start()]
            if mark == "$":
                return self.choose(scope[sort])
            before = template[: found.start()]
            if is_statement:
                sees = ":\n" in before[first_new:]
            elif " for " in template:
                sees = not before.endswith((" in ", "range("))
            else:
                sees = found.start() > first_new and before.endswith(": ")
            visible = own if sees else scope
            return self.block(depth - 1, visible) if sort == "block" else self.expression(sort, depth - 1, visible)

        braced = DISPLAY.sub(lambda found: f"\0{found[1]}\1", template)
        return PLACEHOLDER.sub(replacement, braced).replace("\0", "{").replace("\1", "}").replace("¦", "|")

    def expression(self, sort, depth, scope):
        branches = depth > 0 and self.draw(st.integers(0, 3)) > 0
        text = self.fill(self.choose(_choices((BRANCHES if branches else LEAVES)[sort])), depth, scope)
        return f"({text})" if " " in text or text[0] == "-" else text

    def statement(self, depth, scope):
        kind = self.draw(st.integers(0, 4 if depth > 1 else 2))
        templates = ASSIGNMENTS if kind == 0 else _choices(SIMPLE) if kind <= 2 else COMPOUND
        return self.fill(self.choose(templates), depth if kind > 2 else 3, scope)

    def block(self, depth, scope, most=2):
        statements = [self.statement(depth, scope) for _ in range(self.draw(st.integers(1 + most // 2, most)))]
        return "\n".join(f"    {line}" for statement in statements for line in statement.splitlines())


@st.composite
def methods(draw):
    body = Writer(draw).block(3, VARIABLES, most=8)
    shown = [name for names in VARIABLES.values() for name in names if name in body and name not in ("h0", "e0")]
    start = "".join(f"    {line}\n" for line in f"{START}; {MORE}".split("; ") if line[:2] in body + "l0")
    return f"def method(g):\n{start}{body}\n    return ({', '.join(['0', *shown])},)\n"


class Beyond(BaseException):
    """A number needs more than 64 bits, or a loop has run away. Compiled code does not promise those."""


MOST_STEPS = 100_000
_steps = [0]  # of the method that is being watched


def _watched(value, *operands):
    _steps[0] += 1
    if _steps[0] > MOST_STEPS:
        raise Beyond
    signed = all(type(each) in (int, bool) and each < 1 << 63 for each in operands) if operands else False
    if type(value) is int and not -(1 << 63) <= value < 1 << (63 if signed else 64):
        raise Beyond
    if isinstance(value, float | np.floating) and not abs(value) < 2**53:
        raise Beyond
    return value


def _operation(name, a, b):
    if name in ("Add", "Sub", "Mult") and isinstance(a, np.ndarray) != isinstance(b, np.ndarray):
        _watched(a if isinstance(b, np.ndarray) else b, 0)
    symbol = ast.unparse(ast.BinOp(ast.Name("a"), getattr(ast, name)(), ast.Name("b")))
    return _watched(eval(symbol), *((a, b) if name in ("Add", "Sub", "Mult") else ()))


class _Watch(ast.NodeTransformer):
    def visit_BinOp(self, node):
        self.generic_visit(node)
        return ast.Call(
            ast.Name("_operation", ast.Load()), [ast.Constant(type(node.op).__name__), node.left, node.right], []
        )

    def visit_Call(self, node):
        return ast.Call(ast.Name("_watched", ast.Load()), [self.generic_visit(node)], [])

    visit_UnaryOp = visit_Call

    def visit_Name(self, node):
        return self.visit_Call(node) if isinstance(node.ctx, ast.Load) else node


_files = itertools.count()


def compare(method, states):
    """Gives the number of states in which Python had an answer."""
    source = PRELUDE + method
    file = f"<method {next(_files)}>"
    linecache.cache[file] = len(source), None, source.splitlines(True), file
    plain = {"__name__": "generated"}
    exec(compile(source, file, "exec"), plain)
    watched = {"_watched": _watched, "_operation": _operation}
    _steps[0] = 0
    exec(compile(ast.fix_missing_locations(_Watch().visit(ast.parse(source))), "", "exec"), watched)
    run = compiled(plain["method"])
    answers = 0
    for state in states:
        _steps[0] = 0
        try:
            in_python(watched["method"], state)
        except Beyond:
            continue
        expected, value = in_python(plain["method"], state)
        assert run(state) == expected, f"{method}\nIn {unpack(Sample, state)}, Python gives {value!r}"
        answers += expected is not None
    return answers


def explore(number, count, on_method):
    @seed(number)
    @settings(
        max_examples=count, deadline=None, database=None, suppress_health_check=HealthCheck, phases=[Phase.generate]
    )
    @given(methods())
    def run(method):
        on_method(method)

    run()


def main(minutes, first_seed=0):
    states = sample_states(12)
    deadline = time.monotonic() + 60 * float(minutes)
    tally = {"methods": 0, "answers": 0, "faults": 0}

    def on_method(method):
        if time.monotonic() < deadline:
            tally["methods"] += 1
            try:
                tally["answers"] += compare(method, states)
            except Exception as error:
                tally["faults"] += 1
                print(
                    f"{type(error).__name__}: {error}", *[method] * (method not in str(error)), "", sep="\n", flush=True
                )

    for number in itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.count(int(first_seed))):
        explore(number, 100, on_method)
    print(tally)
    return tally["faults"] > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
