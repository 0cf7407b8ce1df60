"""What the runtime is written with: its registers of stand-ins, and the operations that the compiler provides."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

F = TypeVar("F", bound=Callable[..., Any])
C = TypeVar("C", bound=type)

IMPLEMENTATIONS: dict[Any, Any] = {}  # what to compile in place of one of Python's functions
STAND_INS: dict[type, Any] = {}  # the class whose methods serve one of Python's classes
ABSENT: Any = object()  # the default of an argument for which None means something


def implements(*originals: Any) -> Callable[[F], F]:
    def register(function: F) -> F:
        IMPLEMENTATIONS.update(dict.fromkeys(originals, function))
        return function

    return register


def by_cases(function: F) -> F:
    """Have it compiled apart for each type that its first argument may have, as an implementation is."""
    return implements(function)(function)


def stands_in_for(*originals: type) -> Callable[[C], C]:
    """`self` in its methods has the original class. Attributes that start with an underscore are its fields."""

    def register(cls: C) -> C:
        STAND_INS.update(dict.fromkeys(originals, cls))
        return cls

    return register


def expanded(function: F) -> F:
    """Have the body translated at each call. It then sees constants, and each call's containers get their own types."""
    vars(function)["expanded"] = True
    return function


def hot(function: F) -> F:
    """Have LLVM copy the function into each caller."""
    vars(function)["always_inline"] = True
    return function


def seldom(function: F) -> F:
    """Keep a rare path out of its callers."""
    vars(function)["seldom"] = True
    return function


class StandIn:
    """The base of the stand-ins, whose `self` only the compiler can type."""

    __getattr__: ClassVar[Callable[..., Any]]
    __setattr__: ClassVar[Callable[..., Any]]


class Items(list[Any]):
    """The contents of a constant buffer."""

    UNUSED: ClassVar[Any] = object()


class Words(Items):
    """The contents of a constant buffer like those of `zero_words`."""


class NamedValues(dict[str, Any]):
    """Constant keywords, for `**` in a call."""


def _intrinsic(meaning: str) -> Any:
    def intrinsic(*_arguments: Any, **_keywords: Any) -> Any:
        raise TypeError("this operation exists only in compiled code")

    intrinsic.__doc__ = meaning
    return intrinsic


# Decided while compiling
checks = _intrinsic("(): whether indices and divisors are tested")
is_exact = _intrinsic("(): whether integers are Python's, and not a kernel's")
is_known = _intrinsic("(value): whether it is a constant")
is_fixed = _intrinsic("(value): whether it is a tuple whose length is known")
is_wide = _intrinsic("(integer): whether it may lie outside the signed 64 bits")
is_plain = _intrinsic("(value): whether it is an array whose items come out as Python's numbers")
is_dense = _intrinsic("(value): whether it is an array whose items surely lie side by side, in reading order")
has_method = _intrinsic("(value, name): whether it has a method of this name that can be compiled")
is_object = _intrinsic("(value): whether it is an object of a user's class")
is_made_of_words = _intrinsic("(value): whether it is a number of Python's, or a fixed tuple of such values")
note = _intrinsic("(constant): remember, for the whole program, that this line has been compiled")
is_noted = _intrinsic("(constant): whether any line of the program notes it")
refuse = _intrinsic("(text, *values): refuse to compile; each {} in the text becomes the type of a value")
gap = _intrinsic("(text, *values): the same for what Python can do and the runtime cannot, so that Python runs it")
stop = _intrinsic("(text): end with this fault at run time, which no `except` catches")
keyword_pairs = _intrinsic("(keywords): the `**keywords` of a runtime function, as a fixed tuple of names and values")
unrolled = _intrinsic("(*fixed tuples): their items, zipped, for a loop whose body is compiled for each")

# Numbers
as_index = _intrinsic("(integer): as a signed word")
as_float = _intrinsic("(number): as a float")
plain = _intrinsic("(value): a number of NumPy's, or a member of an IntEnum or StrEnum, as Python's own value")
truncated = _intrinsic("(float): the integer next towards zero")
float_bits = _intrinsic("(float): its 64 bits")
float_of_bits = _intrinsic("(bits): the float with these 64 bits")
c_math = _intrinsic("(name, *floats): a function of the C library")
choose = _intrinsic("(test, chosen, otherwise): one of two values, without a branch")
count_round = _intrinsic("(): stop a loop that never ends")

# Objects
new = _intrinsic("(cls, **fields): an object")
address_of = _intrinsic("(object or array): where it lies")
cloned = _intrinsic("(object): a new object with the same fields")
bundle = _intrinsic("(cls, *parts): a value of a class, such as `range`, that needs no memory")
unbundle = _intrinsic("(value): its parts as a tuple")
parts_of = _intrinsic("(dataclass, compared): its fields as a tuple, perhaps only those that are compared")
replaced = _intrinsic("(named tuple, **changes): another like it")
change_each_attribute = _intrinsic("(object, function): replace each attribute by what the function makes of it")
is_constant = _intrinsic("(object): whether it belongs to a module or class")
will_change = _intrinsic("(object): refuse to go on if it is a constant")

# Buffers: bare memory, which takes an index, or a slice without an end
allocate = _intrinsic("(count): a buffer, whose items have the join of the types of all that is stored there")
grown = _intrinsic("(buffer, kept, count): a new buffer of the same type, which starts with so many of its items")
drop_first = _intrinsic("(sequence): let `_items` start one item later, which gives it hold of nothing new")
zero_words = _intrinsic("(count): a buffer of bitboards, all zero")
placeholder = _intrinsic("(buffer): a value with the type of its items, which must not be used")

# Arrays
new_array = _intrinsic("(shape, dtype, plain): an array whose items are not yet set")
view_of = _intrinsic("(array, offset, shape, strides, is_dense=False): another array over the same memory")
strides_of = _intrinsic("(array): its strides, in items")
with_items = _intrinsic("(array, plain): the same array, with items that come out as Python's or NumPy's numbers")
read_only = _intrinsic("(array, text): the same array, with this refusal of any change")
number_at = _intrinsic("(array, offset): an item as a number of NumPy's")
store_at = _intrinsic("(array, offset, number)")
cast = _intrinsic("(number, dtype): as a number of NumPy's, wrapping round if it does not fit")
dtype_of = _intrinsic("(*numbers or arrays): the dtype that holds them all")

# Python itself
in_python = _intrinsic("(function, *arguments): have the interpreter make this call")
ask_python = _intrinsic("(index, words): send a foreign call's arguments to Python; gives its answer's words")
