"""What a reader gives: a game, or the reason why one was skipped."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from plyforge.game.position import Position

MATE_TAG = "dm"  # as in EPD


@dataclass(frozen=True)
class Record:
    """A game, or a position without moves. `end.line()` gives every position from the start."""

    end: Position
    result: Any = None  # in the form of `Position.result`, as recorded; it may come from a resignation
    players: tuple[str, ...] = ("", "")  # from player 0 on
    ratings: tuple[int | None, ...] = (None, None)
    tags: dict[str, str] = field(default_factory=dict)  # as in the file; writers let the fields above overrule them
    comments: dict[int, str] = field(default_factory=dict)  # by the number of plies that come before them
    best: tuple[str, ...] = ()  # a test suite's right answers in `end`, by our move names
    avoid: tuple[str, ...] = ()  # and its wrong ones
    scores: dict[str, float] = field(default_factory=dict)  # the exact values of moves, for the mover
    file: str = ""
    number: int = 0  # from 1, skipped games included
    line: int = 0
    dropped: tuple[str, ...] = ()  # what its reader could not keep or place, such as "variations"

    @property
    def mate_in(self) -> int | None:
        """A test suite's promise of a mate in so many moves, which is negative if the side to move is mated."""
        text = self.tags.get(MATE_TAG, "")
        return int(text) or None if re.fullmatch(r"[-+]?[0-9]{1,4}", text) else None

    def __post_init__(self) -> None:
        for name, blank in (("players", ""), ("ratings", None)):
            if not any(getattr(self, name)):
                object.__setattr__(self, name, (blank,) * self.end.rules.players)


@dataclass(frozen=True)
class Skipped:
    file: str
    game: int
    line: int
    reason: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: game {self.game} skipped: {self.reason}"
