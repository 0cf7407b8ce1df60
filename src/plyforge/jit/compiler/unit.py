"""What the functions of one program share while it is being compiled."""

from __future__ import annotations

import ast
import builtins
import itertools
from collections.abc import Hashable
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any, NamedTuple, TypeVar

from plyforge.jit.compiler.inference import Inference
from plyforge.jit.compiler.scopes import Inner, Variables, variables_of
from plyforge.jit.compiler.source import syntax_of
from plyforge.jit.compiler.types import NEVER, Type

T = TypeVar("T")
PLACE_SHIFT = 32  # a fault's code is the number of its place above the number of its reason
EXHAUSTED = 1  # the code with which a generator ends


class Refusal(Exception):
    """The construct at hand cannot be compiled. The text says so in the user's words."""


class Gap(Refusal):
    """A sound use of a library, such as NumPy, that the runtime lacks. The game then runs as Python, with a warning."""


class Unreachable(Exception):
    """Control does not go on from here, so the rest of the block is not translated."""


class Place(NamedTuple):
    file: str
    node: Any


class Reason(NamedTuple):
    """Why compiled code stops: an error of Python's, or without a class a limit of our own."""

    error: type[BaseException] | None
    text: str


class Definition:
    """A function's syntax, with the Python function whose globals it reads: itself, or the one around it."""

    def __init__(self, node: Inner, outermost: FunctionType, captured: tuple[str, ...], cells: frozenset[str]) -> None:
        self.node = node
        self.outermost = outermost
        self.variables: Variables = variables_of(node)
        self.captured = captured  # the variables of the functions around it that it uses
        self.cells = cells | self.variables.shared  # the names that stand for a Cell
        self.name: str = getattr(node, "name", "lambda" if isinstance(node, ast.Lambda) else "comprehension")
        self.file = outermost.__code__.co_filename
        module = outermost.__module__ or ""
        self.is_runtime = module.startswith("plyforge.jit.runtime.")
        self.is_kernel = module.startswith("plyforge.") and not self.is_runtime
        self.marks: dict[str, Any] = {}  # what decorators such as `inline` have noted on the function

    def mangled(self, name: str) -> str:
        """A private name of a class, as Python spells it."""
        if not name.startswith("__") or name.endswith("__"):
            return name
        parts = self.outermost.__code__.co_qualname.split(".")
        classes = [part for part, following in itertools.pairwise(parts) if "<locals>" not in (part, following)]
        return f"_{classes[-1].lstrip('_')}{name}" if classes else name

    def outer_value(self, name: str) -> Any:
        """What a name that is no variable stands for. Raises KeyError if it is not defined."""
        function = self.outermost
        name = self.mangled(name)
        if name in function.__code__.co_freevars and function.__closure__:
            return function.__closure__[function.__code__.co_freevars.index(name)].cell_contents
        return function.__globals__[name] if name in function.__globals__ else vars(builtins)[name]


@dataclass(eq=False)
class Specialisation:
    """A function, compiled for the types of its arguments."""

    definition: Definition
    exact: bool
    parameters: dict[str, Type]
    name: str
    symbol: str = ""  # its name, or that of another function with the same code
    result: Type = NEVER  # for a generator, what it yields
    can_fail: bool = False
    allocates: bool = False
    leaves_garbage: bool = False
    is_recursive: bool = False
    refusal: Refusal | None = None  # of a runtime function, to be reported at its caller's line
    last_round: int = -1


@dataclass
class Round:
    """What one translation of the whole program has written. Only the last round's is kept."""

    functions: dict[str, str] = field(default_factory=dict)  # the symbol of each text
    frames: dict[str, str] = field(default_factory=dict)
    declarations: dict[str, str] = field(default_factory=dict)
    handlers: dict[tuple[type[BaseException], ...], int] = field(default_factory=dict)
    refusals: list[tuple[Place, Refusal]] = field(default_factory=list)
    foreign_calls: list[Any] = field(default_factory=list)
    had_retries: bool = False
    allocates: bool = False


class Unit:
    def __init__(self, checked: bool, inference: Inference, constants: Any) -> None:
        self.checked = checked
        self.inference = inference
        self.constants = constants
        self.definitions: dict[Hashable, Definition] = {}
        self.specialisations: dict[Hashable, Specialisation] = {}
        self.under_way: list[Specialisation] = []
        self.loop_heads: dict[Hashable, Any] = {}  # what the variables have been found to hold there
        self.maybe_unbound: set[Hashable] = set()  # the variables that need a flag
        self.scopes: dict[Hashable, int] = {}
        self.places: dict[Place, int] = {}
        self.reasons: dict[Reason, int] = {Reason(None, "no fault"): 0, Reason(None, "exhausted"): EXHAUSTED}
        self.alias_classes: dict[str, int] = {}
        self.foreign_samples: dict[Any, Any] = {}  # the same objects in every round
        self.latest_place = Place("", None)  # in a user's code
        self.context_managers: set[Definition] = set()  # generators that `with` is sure to run to their end
        self.inner_classes: dict[ast.ClassDef, type] = {}
        self.rounds = 0
        self.round = Round()

    def begin_round(self) -> None:
        self.rounds += 1
        self.round = Round()
        self.inference.changed = False

    def definition_of(self, function: FunctionType) -> Definition:
        if function not in self.definitions:
            self.definitions[function] = Definition(syntax_of(function), function, (), frozenset())
            self.definitions[function].marks = vars(function)
        return self.definitions[function]

    def inner_definition(self, node: Inner, outer: Definition) -> Definition:
        if (node, outer) not in self.definitions:
            captured = variables_of(node).free & {*outer.variables.own, *outer.captured}
            definition = Definition(node, outer.outermost, tuple(sorted(captured)), frozenset(outer.cells & captured))
            self.definitions[node, outer] = definition
        return self.definitions[node, outer]


def number_in(numbering: dict[T, int], key: T) -> int:
    return numbering.setdefault(key, len(numbering))
