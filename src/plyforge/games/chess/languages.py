"""Games that are written with another language's letters for the pieces."""

from __future__ import annotations

import re
from collections.abc import Iterator

ENGLISH = "KQRBN"
ALPHABETS = (
    "KDTLS",  # German and Scandinavian
    "KDTLP",  # Dutch
    "RDTFC",  # French
    "RDTAC",  # Spanish and Italian
    "RDTBC",  # Portuguese
    "KHWGS",  # Polish
    "KDVSJ",  # Czech
    "KVBFH",  # Hungarian
    "KQRBS",  # problemists'
    "♔ФЛСК",  # Russian, whose king has two letters
)
_PIECE = re.compile(r"(?![OX])[A-ZА-Я♔]")


def translations(names: list[str]) -> Iterator[list[str]]:
    """The moves in English, for each alphabet that has all their letters. There is none if English has them."""
    names = [name.replace("Кр", "♔") for name in names]
    letters = set(_PIECE.findall(" ".join(names)))
    for alphabet in ALPHABETS if not letters <= {*ENGLISH, "P"} else ():
        if letters <= set(alphabet):
            english = str.maketrans(alphabet + "асе", ENGLISH + "ace")  # Russians type three files in Cyrillic
            yield [name.translate(english) for name in names]
