"""MChess's book learning (Hirsch): delete a line that turned bad after the book, and add one that rose steadily.

The account that we follow gives no numbers, so the thresholds are ours. Nor does it say how much later the score is
taken. Ten moves show little of an Othello game's end, so where they settle nothing, a lost game counts as the fall.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Literal

from plyforge.memory.book.lesson import LONGEST_LINE, Rule, Step

# Centipawns, for player 0 and player 1.
NOT_TOO_HIGH = (30, 10)
WORSE = (-40, -60)
NOT_TOO_LOW = (-20, -40)
SATISFACTORY = (50, 30)
LEAST_FALL = 50
DIP = 10
MOST_DIPS = 2
DEEPEST_DIP = 30
MOVES_ADDED = 4


def verdict(scores: Sequence[float], side: int, is_lost: bool = False) -> Literal["delete", "add", "wait"]:
    first = scores[0]
    last = scores[-1]
    if first <= NOT_TOO_HIGH[side] and last <= min(WORSE[side], first - LEAST_FALL):
        return "delete"
    falls = [before - after for before, after in itertools.pairwise(scores)]
    steady = sum(fall > DIP for fall in falls) <= MOST_DIPS and max(falls, default=0) <= DEEPEST_DIP
    if steady and first >= NOT_TOO_LOW[side] and last >= max(first, SATISFACTORY[side]):
        return "add"
    return "delete" if is_lost and first <= NOT_TOO_HIGH[side] else "wait"


class MChess(Rule):
    searches = True

    def prepare(self) -> None:
        for side in self.lesson.experience.sides:
            self.lesson.trend(side)

    def apply(self) -> None:
        lesson = self.lesson
        for side in lesson.experience.sides:
            scores = lesson.trend(side)
            in_book = lesson.book_moves(side)
            found = verdict(scores, side, is_lost=not lesson.score(side))
            course = f"from {scores[0]:+.0f} to {scores[-1]:+.0f}"
            if found == "delete" and in_book:
                cause = f"fell {course}" if verdict(scores, side) == found else f"went {course}, and the game was lost"
                lesson.ban(in_book[-1], f"deleted: out of book the score {cause}")
            elif found == "add" and (searched := lesson.searched(side)[:MOVES_ADDED]):
                self._add(side, searched, f"added: out of book the score rose steadily {course}")

    def _add(self, side: int, searched: list[Step], reason: str) -> None:
        """The replies get no weight: they belong to the line, but they are not to be imitated."""
        first = searched[0].position.ply
        last = min(searched[-1].position.ply, LONGEST_LINE)
        later = [step.position.ply for step in self.lesson.own(side) if step.position.ply > last]
        for step in self.lesson.decisions():
            if first <= step.position.ply < min(later, default=LONGEST_LINE) and not step.in_book:
                if step.position.turn == side:
                    self.lesson.set_weight(step, 1, reason)
                elif not step.entry:
                    self.lesson.set_weight(step, 0, "added as the reply in a good line")
