"""Who won, in the many ways that files say it. A result here is 1, 0 or -1, for the player who is named first."""

from __future__ import annotations

import re

UNKNOWN = ("", "*", "?", "??", "-", "0-0", "0:0", "-:-", "-/-", "---", "?-?", "未知")  # or lost by both
DECIMAL_PAIR = r"[012][.,][05][-–:][012][.,][05](?![.\d])"
_SHARES = {"1/2": 0.5, "½": 0.5, "=": 0.5, "+": 1.0, "-": 0.0}
_SHARE = r"1/2|[½=+-]|[012](?:[.,]\d{1,3})?|[.,]5"
_PAIR = re.compile(rf"({_SHARE})[-–—−:/]({_SHARE})")
_ALONE = {"1": 1, "+1": 1, "1.0": 1, "0.5": 0, "1/2": 0, "½": 0, "=": 0, "draw": 0, "drawn": 0, "0.0": -1, "-1": -1}
_FORFEIT = re.compile(r"ff?|\(.*\)$|k$")  # as in 1F-0F, or 1-0 (forfeit)


def _share(text: str) -> float:
    return _SHARES[text] if text in _SHARES else float(text.replace(",", "."))


def stated_result(text: str) -> int | None:
    """A lone 0 is none, since some mean a draw by it, and some a loss."""
    bare = _FORFEIT.sub("", "".join(text.lower().split())[:40])
    if (alone := _ALONE.get(re.sub(r"[.,](\d)0*$", r".\1", bare))) is not None:
        return alone
    if pair := _PAIR.fullmatch(bare):
        first, second = map(_share, pair.groups())
        if first + second in (1, 2):
            return (first > second) - (first < second)
    return None


def unread_result(text: str, result: float | None) -> tuple[str, ...]:
    """What to report of a game that has no result, though its file says something."""
    is_unread = result is None and "".join(text.split()) not in UNKNOWN
    return (f"the result {text[:20]!r}, which is not understood",) if is_unread else ()
