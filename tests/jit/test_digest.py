"""Whatever code can read is in its digest, and nothing else is."""

import os
import re
import subprocess
import sys
import threading

import pytest

from plyforge.jit.digest import Snapshot, digest_of

HEADER = "import collections as c, dataclasses, enum, fractions, functools, operator, re, types\nimport numpy as np\n"

# Each is the source of a module whose function `f` depends on the number N.
SOURCES = [
    "X = slice(0, N)",
    "X = range(N)",
    "X = bytes([N])",
    "X = bytearray([N])",
    "X = np.float32(N)",
    "X = np.arange(5000); X[2500] = N",
    "X = np.array([[N], None], object)",
    "X = np.zeros(2, f'int{8 * N}')",
    "X = {N % 4: 0, 2 - N % 4: 0}",
    "X = set([0, 8] if N == 2 else [8, 0])",
    "X = {'a', 'b', str(N)}",
    "X = c.Counter(a=N)",
    "X = c.defaultdict(lambda: N)",
    "X = c.deque([1], N)",
    "X = c.OrderedDict(a=1, b=2); X.move_to_end('a', N == 2)",
    "X = c.ChainMap({}, {1: N})",
    "X = c.namedtuple('P', 'a b', defaults=[N])",
    "X = types.SimpleNamespace(a=[N])",
    "X = types.MappingProxyType({1: N})",
    "X = fractions.Fraction(1, N)",
    "X = re.compile('a' * N)",
    "X = functools.partial(max, N)",
    "X = functools.partial(lambda a, b: a + b, b=N)",
    "X = functools.cache(lambda: N)",
    "X = operator.itemgetter(N)",
    "X = {1: N}.get",
    "X = 10**5000 + N",
    "X = 1 if N == 2 else 1.0",
    "X = (lambda n: lambda: n)(N)",
    "def X(*, a=N): pass",
    "def X(): pass\nX.limit = N",
    "class A: pass\nX = A(); X.a = N",
    "class A: __slots__ = ('a', 'b')\nX = A(); X.a = N",
    "class A(list): pass\nX = A(); X.a = N",
    "class A(int): pass\nX = A(N)",
    "class A:\n def __reduce__(self): return A, ()\nX = A(); X.a = N",
    "class A:\n def __len__(self): return N\nX = A()",
    "class A:\n def __init__(self): self.a = N\nX = A",
    "class A(dict):\n def __missing__(self, key): return N\nX = A()",
    "class A:\n def m(self): return N\nX = A().m",
    "class A:\n @property\n def used(self): return N\nX = A()",
    "class A:\n @functools.cached_property\n def used(self): return N\nX = A()",
    "class A:\n @classmethod\n def used(cls): return N\nclass X(A): pass",
    "class D:\n def __get__(s, o, t): return N\n def __set__(s, o, v): pass\nclass X: used = D()",
    "class M(type):\n def used(cls): return N\nclass X(metaclass=M): pass",
    "@dataclasses.dataclass\nclass X:\n a: int\n def __post_init__(self): self.a = N",
    "@dataclasses.dataclass\nclass X:\n a: list = dataclasses.field(default_factory=lambda: [N])",
    "X = dataclasses.make_dataclass('A', [('a', int, N)])",
    "class A(enum.IntEnum):\n K = 1\n @property\n def used(self): return N\nX = A.K",
    "class A(enum.Enum):\n K = 1, N\nX = {A.K}",
    "class X(enum.Enum):\n K = 1\n L = N",
    "class A: hidden = N\ndef X(): return getattr(A, 'hid' + 'den'.lower())",
    "class A: hidden = N\nX = A, operator.attrgetter('hidden')",
    "X = types.ModuleType('mine'); X.used = N",
    "class A: pass\nX = A(); X.a = N\nfor _ in range(5000): X, X.next = A(), X",
]


def function_of(source, n):
    scope = {"__name__": "mine"}
    exec(HEADER + re.sub(r"\bN\b", str(n), source) + "\ndef f(): return X.used", scope)
    return scope["f"]


def digests(n):
    return [digest_of(function_of(source, n)) for source in SOURCES]


@pytest.mark.parametrize("source", SOURCES)
def test_a_difference_counts(source):
    first, again, other = (Snapshot(function_of(source, n)) for n in (2, 2, 4))
    assert first.digest == again.digest != other.digest
    assert first.is_current()


def test_every_process_agrees():
    code = f"import runpy; print(runpy.run_path({__file__!r})['digests'](2))"
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "7"}, text=True)
    assert printed.strip() == str(digests(2))


@pytest.mark.parametrize(
    ("source", "change"),
    [
        ("X = 1", "X = True"),
        ("X = [[1], [2]]", "X[1].append(3)"),
        ("X = {1: {2}}", "X[1].add(3)"),
        ("X = np.zeros(9)", "X[4] = 1"),
        ("X = bytearray(2)", "X[0] = 1"),
        ("X = c.deque([1, 2])", "X.rotate()"),
        ("X = functools.partial(max, key=abs)", "X.keywords['key'] = int"),
        ("class A: pass\nX = A()", "X.a = 1"),
        ("class A: __slots__ = ('a',)\nX = A()", "X.a = 1"),
        ("class A: used = 1\nclass X(A): pass", "X.used = 2"),
        ("class X:\n def used(self): return 1", "X.used = lambda self: 2"),
        ("def X(a=1): pass", "X.__defaults__ = (2,)"),
        ("def X(): return len", "len = 3"),
        ("X = (lambda n: lambda: n)(1)", "X.__closure__[0].cell_contents = 2"),
        ("def X():\n import string\n return string.digits", "import string; patch(string, 'digits', '01')"),
    ],
)
def test_a_later_change_is_seen(source, change, monkeypatch):
    function = function_of(source, 2)
    snapshot = Snapshot(function)
    function.__globals__["patch"] = monkeypatch.setattr
    assert snapshot.is_current()
    exec(change, function.__globals__)
    assert not snapshot.is_current() and digest_of(function) != snapshot.digest


def test_what_the_code_cannot_reach_is_free():
    plain = function_of("class X: used = 1", 2)
    more = function_of("# A comment.\nused = [3]\nclass X:\n used = 1\n def other(self): pass", 2)
    assert digest_of(plain) == digest_of(more)


def test_an_object_that_cannot_be_read_stands_only_for_itself():
    first = threading.Lock()
    second = threading.Lock()
    assert digest_of(first) == digest_of(first) != digest_of(second)
