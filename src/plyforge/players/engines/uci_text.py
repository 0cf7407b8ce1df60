"""The words of the Universal Chess Interface: options, moves and `info` lines.

The Universal Game Interface has the same words but for a few, which a `Protocol` holds.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from plyforge.errors import MoveError, PlyforgeError
from plyforge.game.position import Position
from plyforge.game.turns import MOST_PLAYERS

_OPTION = re.compile(r"option\s+name\s+(.+?)\s+type\s+(\w+)(.*)")
_RANGE = re.compile(r"\bmin\s+(-?\d+)\s+max\s+(-?\d+)")
_NUMBER = re.compile(r"\b(depth|nodes|multipv|cp|mate)\s+([-+]?\d{1,18})\b")
SWITCH = dict.fromkeys(("true", "yes", "on", "1"), "true") | dict.fromkeys(("false", "no", "off", "0"), "false")


@dataclass(frozen=True)
class Protocol:
    name: str  # the greeting, from which `uciok` and `ucinewgame` follow
    seats: tuple[str, ...]  # as the words of the clocks begin
    move: re.Pattern[str]


UCI = Protocol("uci", ("w", "b"), re.compile(r"[a-i]\d\d?[a-i]\d\d?[nbrq]?", re.IGNORECASE))
UGI = Protocol("ugi", tuple(f"p{seat + 1}" for seat in range(MOST_PLAYERS)), re.compile(r"\S+"))


def word_of(name: str, first_rank: int = 0) -> str:
    """A move's name as one word of a command."""
    return "_".join(shift_ranks(name, first_rank).split())


def code_of_word(position: Position, word: str, first_rank: int = 0) -> int:
    name = shift_ranks(word, -first_rank)
    try:
        return position.code_of(name)
    except MoveError:
        for code in position.codes if "_" in name else ():
            if word_of(position.name_of(code)) == name:
                return code
        raise


def shift_ranks(move: str, by: int) -> str:
    """Xiangqi's ranks are 0-9 to us and to most engines, and 1-10 to some."""
    return re.sub(r"\d{1,2}", lambda rank: str(int(rank[0]) + by), move) if by else move


@dataclass(frozen=True)
class Option:
    """One that an engine declares."""

    name: str
    kind: str
    span: tuple[int, int] | None
    choices: tuple[str, ...]

    @classmethod
    def read(cls, line: str) -> Option | None:
        if not (parts := _OPTION.match(line)):
            return None
        name, kind, details = parts.groups()
        limits = _RANGE.search(details)
        span = (int(limits[1]), int(limits[2])) if limits else None
        choices = tuple(choice.strip() for choice in re.split(r"\svar\s", details)[1:])
        return cls(" ".join(name.split()), kind, span, choices)

    def command(self, value: str) -> str:
        """Engines ignore a bad value in silence, which would spoil a match, so it is refused here."""
        sent = value
        wanted = "one line of plain text"
        if self.kind == "button":
            return f"setoption name {self.name}"
        if self.kind == "check":
            sent = SWITCH.get(value.lower(), "")
            wanted = "true or false"
        elif self.kind == "combo" and self.choices:
            sent = next((choice for choice in self.choices if choice.lower() == value.lower()), "")
            wanted = f"one of {', '.join(self.choices)}"
        elif self.kind == "spin" and self.span:
            least, most = self.span
            fits = re.fullmatch(r"[-+]?[0-9]{1,18}", value) and least <= int(value) <= most
            sent = value if fits else ""
            wanted = f"a whole number from {least} to {most}"
        elif not value:
            sent = "<empty>"
        if not sent or not sent.isprintable():
            raise PlyforgeError(f"The engine's option {self.name} must be {wanted}, not {value[:80]!r}.")
        return f"setoption name {self.name} value {sent}"


@dataclass(frozen=True)
class Info:
    numbers: dict[str, int]  # those given, of depth, nodes, multipv, cp and mate
    pv: tuple[str, ...]
    bound: bool  # the score is only a bound

    @classmethod
    def read(cls, line: str, protocol: Protocol = UCI) -> Info:
        text = f"{' '.join(line.split())} ".partition(" string ")[0]
        pv = []
        for word in text.partition(" pv ")[2].split():
            if not protocol.move.fullmatch(word):
                break
            pv.append(word)
        numbers = {key: int(value) for key, value in _NUMBER.findall(text)}
        return cls(numbers, tuple(pv), bound="lowerbound" in text or "upperbound" in text)
