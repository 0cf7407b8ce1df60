"""Errors that point at a line of the user's code."""

import contextlib
import inspect
import io
import linecache
import traceback
from pathlib import Path
from typing import Any

from plyforge.errors import GameError

PACKAGE = Path(__file__).parent
MACHINERY = (PACKAGE / "game", PACKAGE / "jit", PACKAGE / "drawing", Path(traceback.__file__).parent)


def keep_source(file: str, text: str) -> None:
    """Have messages and the compiler read the text that was run, whatever becomes of the file."""
    linecache.cache[file] = len(text), None, io.StringIO(text, None).readlines(), file


def fault_at(file: str, line: int, message: str) -> GameError:
    code = linecache.getline(file, line).strip()
    return GameError(f"{file}:{line}: {message}" + (f"\n    {code}" if code else ""))


def fault_in(function: Any, message: str) -> GameError:
    """A fault of a whole function, placed at its first line."""
    return fault_at(function.__code__.co_filename, function.__code__.co_firstlineno, message)


def fault_of_class(cls: type, message: str) -> GameError:
    with contextlib.suppress(OSError, TypeError):
        return fault_at(inspect.getfile(cls), inspect.getsourcelines(cls)[1], message)
    methods = [member for member in vars(cls).values() if inspect.isfunction(member)]
    return fault_in(methods[0], message) if methods else GameError(message)


def _is_users(file: str) -> bool:
    is_machinery = any(map(Path(file).is_relative_to, MACHINERY))
    return not (is_machinery or file.startswith("<frozen") or "site-packages" in file)


def arose_in_users_code(error: BaseException) -> bool:
    return any(_is_users(frame.filename) for frame in traceback.extract_tb(error.__traceback__))


def fault_from(error: BaseException, advice: str = "") -> GameError:
    """An exception from the user's code, placed at the last line of theirs that ran."""
    if isinstance(error, GameError):
        return error
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return fault_at(error.filename, error.lineno, f"SyntaxError: {error.msg}.")
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if _is_users(frame.filename)]
    frame = (theirs or frames)[-1]
    message = f"{type(error).__name__}: {str(error).rstrip('.')}. {advice}".strip()
    return fault_at(frame.filename, frame.lineno or 0, message)
