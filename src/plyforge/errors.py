"""The errors that a user can cause and mend. The command prints their text and exits with 2."""

from collections.abc import Iterable
from difflib import get_close_matches


class PlyforgeError(Exception):
    """Bad input. The message names the cause and the way out."""


class GameError(PlyforgeError):
    """A fault in a game's class. The message starts with the file and line."""


class NeedsPythonError(GameError):
    """Sound code that only Python can run: its source cannot be found, or it uses a rare part of NumPy."""


class PositionError(PlyforgeError, ValueError):
    """Text that is no position of the game."""


class MoveError(PlyforgeError, ValueError):
    """A move that is unreadable or illegal."""


class AmbiguousMoveError(MoveError):
    """A short form that fits several legal moves, whose codes are `candidates`."""

    def __init__(self, message: str, candidates: Iterable[int] = ()) -> None:
        super().__init__(message)
        self.candidates = tuple(candidates)


def unknown(what: str, name: str, choices: Iterable[str]) -> PlyforgeError:
    """The error for a name that is not among `choices`."""
    known = list(choices)
    close = get_close_matches(name.lower(), known, n=1)
    hint = f"Did you mean {close[0]}? " if close else ""
    return PlyforgeError(f"Unknown {what} {name!r}. {hint}Choose from: {', '.join(known)}.")
