"""Calls of pure library functions that the runtime lacks. Python makes them, so they are slow but always right.

The type of the answer is found by trying the function, while compiling, on arguments of the same types.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
import itertools
import pickle
import warnings
from numbers import Real
from types import FunctionType
from typing import Any

import numpy as np

from plyforge.jit import foreign_calls
from plyforge.jit.compiler.translator import RULES, Arguments, Translator, teaches
from plyforge.jit.compiler.types import (
    BITS,
    ITEM,
    NEVER,
    NOTHING,
    Array,
    Buffer,
    Number,
    Object,
    Static,
    Tuple,
    Union,
    Value,
)
from plyforge.jit.compiler.unit import Gap, Reason, Refusal
from plyforge.jit.foreign_calls import ForeignCall
from plyforge.jit.primitives import PythonArray
from plyforge.jit.runtime import messages, support

PURE_MODULES = ("numpy", "math", "statistics", "scipy", "_struct")
PURE_CLASSES = (np.ndarray, np.generic, str, bytes, int, float)
PURE_FUNCTIONS = (str.maketrans, format, repr, ascii, oct)
IMPURE = ("random", "load", "save", "file", "dump", "open", "print", "seterr", "memmap")  # parts of names
DESCRIPTIONS = (np.dtype, np.iinfo, np.finfo, dict)  # of use only while compiling
SAMPLE_LENGTHS = (3, 4, 2, 9, 1, 6, 8)
SAMPLE_NUMBERS = (1, 0, 2)
A_COPY = "this array is a view in Python, but a copy in compiled code, so it cannot be changed"

signature_of = functools.cache(inspect.signature)


def _name_of(function: Any) -> str:
    owner = getattr(function, "__objclass__", None) or getattr(function, "__self__", None)
    prefix = f"{owner.__name__}." if isinstance(owner, type | np.ufunc) else ""
    module = (getattr(function, "__module__", None) or "builtins").partition(".")[0].lstrip("_")
    return (prefix or f"{module}." * (module != "builtins")) + getattr(function, "__name__", type(function).__name__)


def _is_pure(function: Any) -> bool:
    if any(word in f"{getattr(function, '__module__', '')}.{_name_of(function)}" for word in IMPURE):
        return False
    if isinstance(function, np.ufunc) or isinstance(getattr(function, "__self__", None), np.ufunc):
        return True
    owner = getattr(function, "__objclass__", None) or getattr(function, "__self__", None)
    if (isinstance(owner, type) and issubclass(owner, PURE_CLASSES)) or any(function is f for f in PURE_FUNCTIONS):
        return True
    return (getattr(function, "__module__", None) or "").partition(".")[0] in PURE_MODULES


def _sample(kind: Any, length: int, number: int) -> Any:
    if isinstance(kind, Union):
        return _sample(kind.members[-1], length, number)
    if isinstance(kind, Static):
        return kind.value
    if isinstance(kind, Number):
        return kind.python(number)
    if isinstance(kind, Array):
        array = np.full((length,) * kind.ndim, number, kind.dtype)
        return array.view(PythonArray) if kind.plain else array
    if kind.python in (str, bytes, bytearray):
        return f"{number}" if kind.python is str else bytes([number] * 8)
    if kind.python is range:
        return range(length)
    if isinstance(kind, Tuple):
        return tuple(_sample(item, length, number) for item in kind.items)
    if isinstance(kind, Object) and (items := kind.shape.root.fields.get("_items")):
        item = items.shape.root.fields.get(ITEM, NEVER)  # type: ignore[attr-defined]
        return (tuple if kind.cls is tuple else list)([_sample(item, length, number)] * length if item != NEVER else [])
    if issubclass(kind.python, int):
        return number
    raise Gap(f"{kind} cannot be given to this function in compiled code")


def _try_out(call: ForeignCall, sent: list[Value]) -> tuple[Any, list[Any]]:
    """An answer, and the arguments that gave it. It also finds out whether the function works in place."""
    failure = ""
    for length, number, call.changes_first in itertools.product(SAMPLE_LENGTHS, SAMPLE_NUMBERS, (True, False)):
        samples = [_sample(value.type, length, number) for value in sent]
        try:
            with warnings.catch_warnings(action="ignore"):
                answer = call.run(samples)
            if sent or not isinstance(answer, DESCRIPTIONS):
                foreign_calls.words_of(answer, answer)
            return answer, samples
        except Exception as error:  # the function's own, for arguments that do not suit it
            failure = failure or str(error).rstrip(".")
    raise Gap(f"{call.name} cannot be used with these arguments in compiled code ({failure})")


@teaches(RULES, support.in_python)
def _in_python(tr: Translator, function: Value, *arguments: Value) -> Value:
    return _call(tr, function.known, Arguments(arguments))


def call(tr: Translator, function: Any, given: Arguments) -> Value:
    if not callable(function) or not _is_pure(function):
        raise Refusal(f"{_name_of(function)} cannot be used in compiled code")
    if given.rest:
        raise Gap(f"{_name_of(function)} takes no `*` arguments in compiled code")
    return _call(tr, function, given)


def _call(tr: Translator, function: Any, given: Arguments) -> Value:
    values = [*given.positional, *given.keywords.values()]
    constants = {index: value.known for index, value in enumerate(values) if _is_kept(value)}
    sent = [tr.apply(list, value) if value.type.python.__name__ == "generator" else value for value in values]
    sent = [value for index, value in enumerate(sent) if index not in constants]
    names = [*[None] * len(given.positional), *given.keywords]
    foreign = ForeignCall(function, _name_of(function), names, constants, None, False)
    answer, samples = _try_out(foreign, sent)
    foreign.sample = tr.unit.foreign_samples.setdefault((tr.site_key, repr(answer), type(answer)), answer)
    if not sent and isinstance(answer, (int, float, str, bytes, np.generic, *DESCRIPTIONS)):
        return tr.constant(foreign.sample)
    if foreign.name.startswith("statistics.") and type(answer) in (int, float):
        foreign.sample = Real  # the mean of integers is one too, if it comes out even
    tr.unit.round.foreign_calls.append(foreign)
    index = tr.constant(len(tr.unit.round.foreign_calls) - 1)
    result = tr.apply(messages.exchange, index, tr.pack(sent), tr.constant(foreign.sample))
    if foreign.changes_first:
        tr.apply(np.copyto, values[0], result)
        return NOTHING
    arrays = [each for each in samples if isinstance(each, np.ndarray)]
    if isinstance(answer, np.ndarray) and any(np.shares_memory(answer, each) for each in arrays):
        return tr.apply(support.read_only, result, tr.constant(A_COPY))
    return result


def _is_kept(value: Value) -> bool:
    """Whether the argument can be kept with the compiled code, so that it need not be sent."""
    if value.is_known:
        with contextlib.suppress(pickle.PicklingError, TypeError, AttributeError):
            return b"_plyforge_file_" not in (packed := pickle.dumps(value.known)) and b"__main__" not in packed
    return False


def unless_possible(tr: Translator, function: Any, implementation: FunctionType, given: Arguments) -> Value | None:
    """The runtime's version of a function of NumPy's may lack a rare argument. Then NumPy's own is called."""
    try:
        signature_of(implementation).bind(*given.positional, **given.keywords)
    except TypeError:
        return call(tr, function, given) if _is_pure(function) and not given.rest else None
    return None


@teaches(RULES, support.ask_python)
def _ask_python(tr: Translator, index: Value, words: Value) -> Value:
    callback = tr.emit(f"load ptr, ptr @{foreign_calls.SYMBOL}")
    kind = tr.unit.inference.object_at("words", Buffer)
    tr.unit.inference.widen(kind.shape, ITEM, BITS)
    answer = tr.compute(kind, f"call ptr {callback}({index}, {words})")
    failure = Reason(ValueError, "this function fails, or gives another type of answer than it did while compiling")
    tr.fail_if(tr.emit(f"icmp eq {answer}, null"), failure)
    return answer
