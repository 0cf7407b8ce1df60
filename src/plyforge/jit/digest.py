"""All that some code can reach: its bytecode, and every function, class, module and object that it may read.

The digest of that is the key of whatever is cached about the code. Source text plays no part, so a game from a
notebook cell is cached like any other, and a comment is free.

No kind of object is taken on trust. One that is not known here is read as `pickle` would read it. One that cannot be
read at all makes the digest private to this process, so that nothing cached elsewhere can stand in for it.
"""

from __future__ import annotations

import collections
import contextlib
import copyreg
import dis
import enum
import functools
import hashlib
import inspect
import io
import marshal
import operator
import secrets
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
)
from typing import Any, NamedTuple, cast

import numpy as np

from plyforge.jit.kinds import layout_of

ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes, type(...)})
MARSHAL_FORMAT = 2  # the last in which equal values give equal bytes
THIS_PROCESS = secrets.token_hex(8)
ABSENT = ("absent",)
MOST_INSTALLED = 300  # functions of installed packages that are read; the rest go by when they were installed

# Code that uses one of these may reach a member that it does not name.
REFLECTION = frozenset(
    "getattr hasattr vars dir globals eval exec attrgetter methodcaller __dict__ __getattribute__".split()
)
# What Python reads of a class without being told to, besides its special methods.
IMPLICIT = frozenset({"_fields", "__match_args__", "__hash__"})
# Where and how a class or a module was written, which has no bearing on what it does.
BOOKKEEPING = frozenset(
    "__module__ __doc__ __dict__ __weakref__ __firstlineno__ __static_attributes__ __annotations__ __annotate__ "
    "__annotate_func__ __annotations_cache__ __slotnames__ __builtins__ __loader__ __spec__ __source__ __cached__ "
    "_abc_impl _value2member_map_".split()
)


def is_library(module: str | None) -> bool:
    """Whether the compiler must know what this module defines, since it does not read it."""
    top = str(module).partition(".")[0]  # a type that Cython made may have anything there
    if top in ("numpy", "numba", "scipy"):
        return True
    if top not in sys.stdlib_module_names or top not in sys.modules:
        return False
    file = getattr(sys.modules[top], "__file__", None)
    return file is None or Path(file).is_relative_to(Path(inspect.__file__).parent) or not file.endswith(".py")


def is_ours(module: str | None) -> bool:
    return str(module).partition(".")[0] == "plyforge"


def plain_function(value: Any) -> FunctionType | None:
    """The Python function behind `value`, if it is ours or a user's."""
    if not callable(value) or isinstance(value, type):
        return None
    value = getattr(value, "py_func", value)  # an entry, or a function that the user gave to Numba
    if hasattr(value, "cache_info"):
        value = value.__wrapped__
    return value if isinstance(value, FunctionType) and not is_library(value.__module__) else None


def imported_by(function: FunctionType, name: str, members: Iterable[str] = (), level: int = 0) -> ModuleType:
    """What an `import` statement in the function finds. A game's file has an importer of its own."""
    importer = cast(Any, function).__builtins__["__import__"]  # older stubs lack the attribute
    module: ModuleType = importer(name, function.__globals__, None, tuple(members), level)
    return module


@functools.cache
def _compiler_version() -> bytes:
    files = sorted(Path(__file__).parent.rglob("*.py"))
    versions = f"{sys.version} {np.__version__}".encode()
    return hashlib.blake2b(b"".join(file.read_bytes() for file in files) + versions).digest()


@functools.cache
def _installation(file: str) -> tuple[str, int] | None:
    """The installed package that a file belongs to, and the time at which that was put there."""
    for path in (Path(file), *Path(file).parents):
        if path.parent.name in ("site-packages", "dist-packages") and path.name != "plyforge" and path.exists():
            return path.name, path.stat().st_mtime_ns
    return None


def _is_for_python_alone(name: str, value: Any) -> bool:
    """Whether a global of one of our own modules is nothing that a kernel can use: a lock, a registry, a library.

    A method that only Python calls is read too if a kernel happens to use its name, and would lead to these.
    """
    if isinstance(value, ModuleType | type | FunctionType):
        home = value.__name__ if isinstance(value, ModuleType) else value.__module__
        return not is_ours(home) and not is_library(home)
    is_constant = name.isupper() or callable(value) or isinstance(value, int | float | str | tuple | np.ndarray)
    return not is_constant


# Reading bytecode


@functools.lru_cache(maxsize=4096)
def _global_names(code: CodeType) -> tuple[str, ...]:
    """Not all of `co_names`: `self.board` has nothing to do with a notebook's `board`. `dis` would be too slow."""
    names = []
    argument = 0
    for operation, byte in zip(code.co_code[::2], code.co_code[1::2], strict=True):
        argument |= byte
        if operation == dis.opmap["LOAD_GLOBAL"]:
            names.append(code.co_names[argument >> 1])
        elif operation == dis.opmap["LOAD_NAME"]:
            names.append(code.co_names[argument])
        argument = argument << 8 if operation == dis.EXTENDED_ARG else 0
    return tuple(dict.fromkeys(names))


def _imports(code: CodeType) -> list[tuple[str, tuple[str, ...], int]]:
    """The module, the members and the level of each `import` statement."""
    if dis.opmap["IMPORT_NAME"] not in code.co_code[::2]:
        return []
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    return [
        (step.argval, steps[index - 1].argval or (), steps[index - 2].argval)
        for index, step in enumerate(steps)
        if step.opname == "IMPORT_NAME"
    ]


# Reading objects. Each of these is called again to see whether the object has changed.


def _entry(scope: Mapping[str, Any], name: str) -> Any:
    return scope.get(name, ABSENT)


def _slot(descriptor: Any, value: Any) -> Any:
    try:
        return descriptor.__get__(value)
    except AttributeError:
        return ABSENT


def _cell(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return ABSENT


def _definition(function: FunctionType) -> tuple[Any, ...]:
    return function.__code__, function.__defaults__, function.__kwdefaults__


def _items(base: Any, container: Any) -> tuple[Any, ...]:
    """As the built-in class `base` has them, whatever a subclass says."""
    if base in (dict, collections.OrderedDict, MappingProxyType):
        return *base.keys(container), *base.values(container)
    return tuple(base.__iter__(container))


def _array(array: np.ndarray) -> tuple[Any, ...]:
    plain = np.asarray(array)
    content = plain.tolist() if plain.dtype.hasobject else hashlib.sha256(plain.tobytes()).digest()
    return plain.dtype.descr, plain.shape, content


def _pickled(value: Any) -> Any:
    """What `pickle` would rebuild the object from; failing that its memory; failing that its mere identity."""
    with contextlib.suppress(Exception):
        reducer: Any = copyreg.dispatch_table.get(type(value))
        parts = reducer(value) if reducer else value.__reduce_ex__(4)
        if isinstance(parts, str):
            return parts
        return *parts[:3], *(tuple(items or ()) for items in parts[3:5])
    with contextlib.suppress(TypeError, ValueError):
        memory = memoryview(value)
        return memory.format, memory.shape, memory.tobytes()
    return THIS_PROCESS, id(value)


def _attributes(value: Any) -> Mapping[str, Any]:
    try:
        found: Mapping[str, Any] = object.__getattribute__(value, "__dict__")
    except AttributeError:
        return {}
    return found


def _hashes_alike_everywhere(value: Any) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(_hashes_alike_everywhere, value))
    return isinstance(value, int | float | np.number) and not isinstance(value, enum.Enum)


def _sorting_key(value: Any, depth: int = 3) -> str:
    """The same in every process. If two items of a set tie, the worst that follows is a miss in the cache."""
    if type(value) in ATOMS:
        return repr(value)
    if isinstance(value, enum.Enum | type | FunctionType):
        return str(getattr(value, "__qualname__", None) or value)
    if not depth:
        return type(value).__name__
    slots = (getattr(value, name, None) for name in getattr(value, "__slots__", ()))
    parts = value if isinstance(value, tuple | frozenset) else (*_attributes(value).values(), *slots)
    keys = [_sorting_key(part, depth - 1) for part in parts]
    return f"{type(value).__name__}{sorted(keys) if isinstance(value, frozenset) else keys}"


def _alike(new: Any, old: Any) -> bool:
    """Whether a second reading gave the same. An object that is in both has readings of its own."""
    if new is old:
        return True
    kind = type(new)
    if kind is not type(old):
        return False
    if kind is tuple or kind is list:
        return len(new) == len(old) and (all(map(operator.is_, new, old)) or all(map(_alike, new, old)))
    if kind is dict:
        return _alike(_items(dict, new), _items(dict, old))
    return kind in ATOMS and marshal.dumps(new, MARSHAL_FORMAT) == marshal.dumps(old, MARSHAL_FORMAT)


class _Reading(NamedTuple):
    reader: Callable[..., Any]
    arguments: tuple[Any, ...]
    value: Any

    def holds(self) -> bool:
        try:
            return _alike(self.reader(*self.arguments), self.value)
        except RecursionError:  # a structure that holds itself has given way to another
            return False


class Snapshot:
    """What the values could reach when it was taken. It tells quickly whether any of that has changed since.

    An object counts whole. Of a class or a module, only those members count that the code may use.
    """

    def __init__(self, *values: Any, members: Iterable[str] = ()) -> None:
        """`members` count though no code names them."""
        self.names = set(members)  # and those of every global and attribute that the code mentions
        self.functions: list[FunctionType] = []  # ours and the user's
        self._hash = hashlib.blake2b(_compiler_version(), digest_size=12)
        self._seen: dict[int, tuple[int, Any]] = {}
        self._readings: list[_Reading] = []
        self._waiting: list[Any] = [values]  # a stack, since objects may be linked more deeply than Python recurses
        self._owners: list[tuple[Any, set[str]]] = []  # classes and modules, each with the members that are taken
        self._reflects = False
        self._installed = 0
        while self._waiting:
            while self._waiting:
                self._visit(self._waiting.pop())
            self._take_members()
        self.digest = self._hash.hexdigest()

    def is_current(self) -> bool:
        return all(reading.holds() for reading in self._readings)

    def ignore_what_changed(self) -> None:
        """Stop watching what has changed so far, such as a memo that the code itself fills."""
        self._readings = [reading for reading in self._readings if reading.holds()]

    def _note(self, *atoms: Any) -> None:
        self._hash.update(marshal.dumps(atoms, MARSHAL_FORMAT))

    def _read(self, reader: Callable[..., Any], *arguments: Any) -> Any:
        """The one way to look at anything that can change."""
        value = reader(*arguments)
        self._readings.append(_Reading(reader, arguments, value))
        return value

    def _take(self, *values: Any) -> None:
        self._waiting.append(values)

    def _visit(self, value: Any) -> None:
        kind = type(value)
        if kind in ATOMS:
            self._note(value)
        elif kind is tuple and ATOMS.issuperset(map(type, value)):
            self._note("atoms", value)
        elif kind is tuple:
            self._note("tuple", len(value))
            self._waiting += reversed(value)
        elif id(value) in self._seen:
            self._note("again", self._seen[id(value)][0])
        else:
            self._seen[id(value)] = len(self._seen), value
            self._note("object", kind.__name__)
            self._visit_object(value, kind)

    def _visit_object(self, value: Any, kind: type) -> None:
        if kind is FunctionType:
            self._visit_function(value)
        elif issubclass(kind, type):
            self._visit_class(value)
        elif issubclass(kind, ModuleType):
            self._visit_module(value)
        elif kind in (MethodType, staticmethod, classmethod):
            self._take(value.__func__, getattr(value, "__self__", None))
        elif kind in (BuiltinFunctionType, MethodWrapperType):
            self._take(value.__qualname__, value.__self__)
        elif kind is property:
            self._take(value.fget, value.fset, value.fdel)
        elif kind is functools.cached_property:
            self._take(value.func)
        elif "py_func" in _attributes(value):  # an entry, or a function that the user gave to Numba
            self._take(self._read(_entry, _attributes(value), "py_func"))
        elif kind.__module__ == "functools" and hasattr(value, "cache_info"):
            self._take(value.__wrapped__)
        elif issubclass(kind, io.IOBase) and getattr(value, "name", None) in ("<stdout>", "<stderr>"):
            self._note(value.name)
        elif is_library(kind.__module__) and hasattr(value, "__objclass__") and not issubclass(kind, enum.Enum):
            self._take(value.__objclass__, value.__name__)  # a method or a slot of a built-in class
        else:
            self._take(kind)
            self._visit_content(value, kind)
            self._visit_attributes(value, kind)

    def _visit_content(self, value: Any, kind: type) -> None:
        """What the object holds by being a list, an array, a number or the like."""
        if issubclass(kind, np.ndarray):
            self._take(self._read(_array, value))
        elif issubclass(kind, set | frozenset):
            items = self._read(_items, set if issubclass(kind, set) else frozenset, value)
            # The order of numbers is the same in every process, so compiled code may rely on it.
            self._take(*(items if _hashes_alike_everywhere(items) else sorted(items, key=_sorting_key)))
        elif issubclass(kind, enum.Enum):
            pass  # its name and value are attributes
        elif issubclass(kind, collections.defaultdict):
            self._take(self._read(getattr, value, "default_factory"), self._read(_items, dict, value))
        elif issubclass(kind, collections.deque):
            self._take(value.maxlen, self._read(_items, collections.deque, value))
        elif issubclass(kind, operator.attrgetter | operator.methodcaller):
            self._reflects = True
            self._take(_pickled(value))
        else:
            for base in (collections.OrderedDict, dict, MappingProxyType, list, tuple):
                if issubclass(kind, base):
                    self._take(self._read(_items, base, value))
                    return
            if any(is_library(base.__module__) or _is_built_in(base) for base in kind.__mro__[:-1] or [object]):
                self._take(self._read(_pickled, value))

    def _visit_attributes(self, value: Any, kind: type) -> None:
        if kind.__module__ == "logging" or (is_library(kind.__module__) and _is_pickled_by_itself(kind)):
            return  # what it pickles is its state, and the rest is its caches
        self._take_scope(_attributes(value))
        for base in kind.__mro__:
            if "__slots__" in vars(base):
                slots = (member for member in vars(base).values() if isinstance(member, MemberDescriptorType))
                self._take(*(self._read(_slot, slot, value) for slot in slots))

    def _take_scope(self, scope: Mapping[str, Any]) -> None:
        if isinstance(scope, dict):
            self._read(len, scope)
        for name in list(scope):
            if name not in BOOKKEEPING:
                self._take(name, self._read(_entry, scope, name))

    def _visit_function(self, function: FunctionType) -> None:
        code, defaults, keyword_defaults = self._read(_definition, function)
        home = function.__globals__.get("__name__")
        self._take(*(self._read(_cell, cell) for cell in function.__closure__ or ()))
        is_generated = code.co_filename.startswith("<") and not code.co_filename.startswith("<frozen")
        if is_library(home) and not is_generated:
            self._note(home, code.co_qualname)
            return
        if installation := _installation(code.co_filename):
            self._note(installation, code.co_qualname)
            self._installed += 1
            if self._installed > MOST_INSTALLED:
                return
        self.functions.append(function)
        self._take(defaults, keyword_defaults)
        self._take_scope(vars(function))
        self._visit_code(code, function, is_ours(home))

    def _visit_code(self, code: CodeType, function: FunctionType, ours: bool) -> None:
        self._note(code.co_code, code.co_exceptiontable, code.co_flags, code.co_names)
        self._note(code.co_varnames, code.co_cellvars, code.co_freevars)
        self._note(code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount)
        self.names.update(code.co_names)
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                self._visit_code(constant, function, ours)
            else:
                self._take(constant)
        scope = function.__globals__
        names = _global_names(code)
        if ours:
            names = tuple(name for name in names if not _is_for_python_alone(name, _entry(scope, name)))
        found = [self._read(_entry, scope, name) for name in names]
        self._take(*found)
        is_users = not ours and not _installation(code.co_filename)
        if not REFLECTION.isdisjoint(code.co_names) or dis.opmap["MATCH_CLASS"] in code.co_code[::2]:
            self.names.update(constant for constant in code.co_consts if isinstance(constant, str))
            self._reflects |= is_users
        if not is_users:
            return
        if not {"globals", "eval", "exec"}.isdisjoint(code.co_names):
            self._take_scope(scope)
        for statement in _imports(code):
            found.append(self._read(_import, function, *statement))
            self._take(found[-1])
        for module in found:
            if isinstance(module, ModuleType) and is_library(module.__name__):
                self._take_library_values(module, code.co_names)
            elif module is sys.modules["plyforge"] and "games" in code.co_names:
                self._take(sys.modules.get("plyforge.games"))

    def _take_library_values(self, module: ModuleType, names: tuple[str, ...]) -> None:
        """A library's functions go by its version, but a value such as `os.environ` is the user's to change."""
        for name in names:
            value = vars(module).get(name)
            if not (value is None or callable(value) or isinstance(value, ModuleType | io.IOBase)):
                self._take(name, self._read(_entry, vars(module), name))

    def _visit_module(self, module: ModuleType) -> None:
        # Our public names appear as they are first used. Those that compile are part of the compiler's version.
        if is_library(module.__name__) or module.__name__ == "plyforge":
            self._note(module.__name__)
        else:
            self._add_owner(module)

    def _visit_class(self, cls: type) -> None:
        self._note(cls.__name__)
        if _is_library_class(cls):
            self._note(str(cls.__module__))
            return
        self._take(type(cls), *self._read(getattr, cls, "__bases__"))
        self._add_owner(cls)
        if issubclass(cls, enum.Enum):
            self._take(*cls.__members__.items())
        if hasattr(cls, "__layout__"):
            self._take(layout_of(cls))

    def _add_owner(self, owner: Any) -> None:
        self._owners.append((owner, set()))
        self._read(len, vars(owner))  # a new member may hide one of a base class

    def _take_members(self) -> None:
        for index, (owner, taken) in enumerate(self._owners):
            members = vars(owner)
            ours = is_ours(owner.__module__ if isinstance(owner, type) else owner.__name__)
            wanted = set(members) if self._reflects and _is_users(owner) else self.names & members.keys()
            if not taken:
                wanted |= _implicit_members(owner, ours)
            for name in sorted(wanted - taken - BOOKKEEPING):
                member = self._read(_entry, members, name)
                is_field = is_ours(type(member).__module__) and hasattr(member, "__set__")  # those are in the layout
                if not is_field and not (ours and isinstance(member, functools.cached_property)):
                    self._take(index, name, member)
            taken |= wanted | BOOKKEEPING


def _is_users(owner: Any) -> bool:
    name = owner.__module__ if isinstance(owner, type) else owner.__name__
    return not is_ours(name) and not _installation(getattr(sys.modules.get(name), "__file__", None) or "")


def _import(function: FunctionType, name: str, members: tuple[str, ...], level: int) -> Any:
    try:
        return imported_by(function, name, members, level)
    except Exception:  # it is the user's to see, if that line ever runs
        return ABSENT


def _is_built_in(cls: type) -> bool:
    """Whether it is written in C, and so may hold more than its attributes show."""
    immutable_type = 1 << 8
    return bool(cls.__flags__ & immutable_type)


def _is_library_class(cls: type) -> bool:
    """A class that `exec`, `namedtuple` or `make_dataclass` made may claim a library's module, which lacks it."""
    if _is_built_in(cls):
        return True
    outermost = cls.__qualname__.partition(".")[0]
    return is_library(cls.__module__) and outermost in vars(sys.modules.get(cls.__module__, sys))


def _is_pickled_by_itself(kind: type) -> bool:
    return _is_library_class(kind) and not issubclass(kind, enum.Enum) and kind.__reduce__ is not object.__reduce__


def _implicit_members(owner: Any, ours: bool) -> set[str]:
    """Those that Python or a library may use though no code of the user's names them."""
    members = vars(owner)
    if not isinstance(owner, type):
        return set() if ours else members.keys() & {"__getattr__"}
    if ours and (hasattr(owner, "__layout__") or not owner.__module__.startswith("plyforge.games.")):
        return set()  # their special methods are for Python's side alone
    inherited = {name for base in owner.__mro__ if _is_library_class(base) for name in vars(base)}
    methods = (name for name, member in members.items() if hasattr(type(member), "__get__") or callable(member))
    special = {name for name in methods if name in inherited or (name.startswith("__") and name.endswith("__"))}
    return special | (members.keys() & IMPLICIT)


def digest_of(*values: Any) -> str:
    return Snapshot(*values).digest
