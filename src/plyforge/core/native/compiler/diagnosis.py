"""Numba's pages of diagnostics, cut down to a file, a line and a sentence."""

from __future__ import annotations

import re
from types import FunctionType

from plyforge.core.errors import GameError
from plyforge.core.source import fault_at

ADVICE = (
    "Compiled methods may use numbers, tuples, lists, arrays, loops, and constants and functions "
    "of the module. Rewrite the line with those, or move the work to `setup` or to module level."
)

# What Numba says, and what we say instead.
PHRASES = (
    (r"name '(\w+)' is not defined", r"the name \1 is not defined"),
    (r"Untyped global name '(\w+)'.*?<class '([\w.]+)'>", r"\1, a \2, cannot be used in compiled code"),
    (r"Untyped global name '(\w+)'", r"\1 cannot be used in compiled code"),
    (
        r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)'",
        r"\2.\1 cannot be used in compiled code",
    ),
    (r"Unknown attribute '(\w+)' of type (\w+)", r"a value of type \2 has no \1 in compiled code"),
    (r"Cannot unify (.+?) and (.+?) for '([^.']+)", r"\3 is \1 in one place and \2 in another"),
    (r"Can't unify return type", "the method returns values of different types"),
    (
        r"Cannot infer the type of variable '([^.']+)",
        r"the type of \1 cannot be told; an empty list needs an item",
    ),
    (r"No implementation of function.*?>>> ([^\n]+)", r"the operation \1 does not exist in compiled code"),
    (r"unsupported opcode \((\w+)\)", r"this construct (\1) does not exist in compiled code"),
    (r"Invalid use of (\w+)", r"\1 cannot be used in this way"),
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

    for pattern, phrase in PHRASES:
        if found := re.search(pattern, text, re.DOTALL):
            cause = re.sub(r"Literal\[(\w+)\]\([^)]*\)", r"\1", found.expand(phrase)).replace("unicode_type", "str")
            return fault_at(code.co_filename, line, f"{cause}. {ADVICE}")
    cause = next((part for part in text.splitlines() if part and not part.startswith("Failed in")), "")
    cause = cause.rstrip(".") or "this cannot be compiled"
    return fault_at(code.co_filename, line, f"{cause}." if ". " in cause else f"{cause}. {ADVICE}")
