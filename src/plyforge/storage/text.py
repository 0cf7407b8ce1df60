"""From bytes to text. charset-normalizer chooses among the encodings that the caller thinks likely."""

from __future__ import annotations

import math
from collections.abc import Sequence

WESTERN = ("cp1252", "latin_1")
MARKED = ("utf_16", "utf_32")  # the library considers these only after a byte-order mark
UNMARKED = {"utf_16_le": 1, "utf_16_be": 0}  # by which byte of an ASCII character is zero
HEAD_BYTES = 512
MESS_STEP = 0.5  # the library's measure of mess is rough on short text, so smaller differences do not count

_WITHOUT_SURROGATES = bytes.maketrans(bytes(range(0xD8, 0xE0)), b"NNNNNNNN")


def best_encoding(content: bytes, likely: Sequence[str]) -> str | None:
    """The least messy of the encodings that fit. Between equals it is the one that the caller names first."""
    from charset_normalizer import from_bytes

    matches = from_bytes(content, cp_isolation=list(likely), threshold=math.inf, preemptive_behaviour=False)
    mess = {name: match.chaos // MESS_STEP for match in matches for name in match.could_be_from_charset}
    return min((name for name in likely if name in mess), key=mess.__getitem__, default=None)


def wide_encoding(content: bytes) -> str | None:
    """The UTF-16 or UTF-32 of a file that begins with `content`, or None if its ASCII is one byte a character."""
    head = content[:HEAD_BYTES].translate(_WITHOUT_SURROGATES)  # the cut may have parted a pair of them
    head = head[: len(head) // 4 * 4] or head
    # Any two bytes are some character of UTF-16, so without a mark it is likely only where ASCII left its zeros.
    unmarked = [name for name, start in UNMARKED.items() if head.rstrip(b"\0")[start::2].count(0) > len(head) // 8]
    return best_encoding(head, [*MARKED, *unmarked])


def decode(content: bytes, likely: Sequence[str] = WESTERN) -> str:
    """The text in the best of the likely encodings, or in the first if it is damaged in all of them."""
    return content.decode(best_encoding(content, likely) or likely[0], "replace")
