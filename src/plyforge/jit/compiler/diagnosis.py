"""Numba's pages of diagnostics, cut down to a file, a line and a sentence."""

from __future__ import annotations

import re
from types import FunctionType

from numba.core.errors import NumbaError

from plyforge.core.errors import GameError
from plyforge.core.source import fault_at

ADVICE = (
    "Compiled methods may use numbers, tuples, lists, sets, arrays, loops, and constants and functions "
    "of the module. Rewrite the line with those, or move the work to `setup` or to module level."
)

CONSTANT = "a value of the module or class is constant. Keep what changes in a field, such as `numbers(9)`"
UNKNOWN_ITEMS = re.compile(r"undefined|undecided|Cannot infer the type|has no type yet")

# What Numba says, and what we say instead.
PHRASES = (
    (r"setitem\(readonly array|attribute '(append|pop)' of type readonly", CONSTANT),
    (r"Invalid use of none", "objects of other classes do not exist in compiled code"),
    (r"exception_match", "`except` with a class of error does not exist in compiled code"),
    (r"UNPACK_EX", "unpacking with * does not exist in compiled code"),
    (r"MATCH_(SEQUENCE|CLASS|MAPPING|KEYS)", "`match` takes only numbers as patterns in compiled code"),
    (r"IMPORT_NAME", "`import` belongs at the top of the file"),
    (r"STORE_GLOBAL", CONSTANT),
    (r"Illegal IR, del", "`del` does not exist in compiled code"),
    (
        r"cell variable|function that may escape",
        "a local function cannot call itself or be passed on; make it a method",
    ),
    (r"Invalid use of getiter", "this cannot be looped over in compiled code"),
    (r"name '(\w+\.\w+)' is not defined", r"\1 cannot be used in compiled code"),
    (r"name '(\w+)' is not defined", r"the name \1 is not defined"),
    (r"Untyped global name '([\w.]+)'.*?<class '([\w.]+)'>", r"\1, a \2, cannot be used in compiled code"),
    (r"Untyped global name '([\w.]+)'", r"\1 cannot be used in compiled code"),
    (
        r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)'",
        r"\2.\1 cannot be used in compiled code",
    ),
    (r"Cannot determine Numba type of <class '([\w.]+)'>", r"a \1 of this sort cannot be used in compiled code"),
    (r"Unknown attribute '(\w+)' of type (?:readonly )?(\w+)", r"a value of type \2 has no \1 in compiled code"),
    (r"Cannot unify (.+?) and (.+?) for '([^.']+)", r"\3 is \1 in one place and \2 in another"),
    (r"Can't unify return type", "the method returns values of different types"),
    (
        r"Cannot infer the type of variable '([^.']+)",
        r"the type of \1 cannot be told; an empty list needs an item",
    ),
    (r"Undecided type", "the type of an empty list or set cannot be told; it needs an item"),
    (r"No implementation of function.*?>>> ([^\n]+)", r"the operation \1 does not exist in compiled code"),
    (r"unsupported opcode \((\w+)\)", r"this construct (\1) does not exist in compiled code"),
    (r"Invalid use of (\w+)", r"\1 cannot be used in this way"),
)
JARGON = (
    (r"Literal\[(\w+)\]\([^)]*\)", r"\1"),
    (r"unicode_type", "str"),
    (r"<iv=[^>]*>", ""),
    (r"\$[\w.]+", "a value"),
    (r"generator\(func=.*?has_finalizer=\w+\)", "generator"),
    (r"Function\(<[^>]*>\)", "function"),
)


def explain(error: Exception, function: FunctionType) -> GameError:
    code = function.__code__
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    lines = re.findall(rf'(?:{re.escape(code.co_filename)} \(|{re.escape(code.co_filename)}", line )(\d+)', text)
    place = getattr(error, "loc", None)
    if place is not None and place.filename == code.co_filename:
        lines.insert(0, place.line)
    lines += re.findall(r'", line (\d+)', text)
    line = int(lines[0]) if lines else code.co_firstlineno

    first = next((part for part in text.splitlines() if part and not part.startswith("Failed in")), "")
    found = (match.expand(phrase) for pattern, phrase in PHRASES if (match := re.search(pattern, text, re.DOTALL)))
    cause = next(found, first if isinstance(error, NumbaError) else "").rstrip(".") or "this cannot be compiled"
    for pattern, plain in JARGON:
        cause = re.sub(pattern, plain, cause)
    return fault_at(code.co_filename, line, f"{cause}." if ". " in cause else f"{cause}. {ADVICE}")
