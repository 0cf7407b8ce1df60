"""The rules that need only a game's result: probability lowering, and RomiChess's copying (Sherwin)."""

from __future__ import annotations

from plyforge.memory.book.entries import HALVING
from plyforge.memory.book.lesson import Rule

BONUS = 2  # centipawns
LARGEST_BONUS = 50


class Lower(Rule):
    """A weight stops at 1, and `learn` takes the halvings from there. Else, in a book that loses often, all
    weights would soon be 1, and the one line that wins would be no likelier than the rest."""

    adds_moves = False

    def apply(self) -> None:
        lesson = self.lesson
        for side in lesson.experience.sides:
            for step in () if lesson.score(side) else lesson.book_moves(side):
                if step.entry and (old := step.entry.weight) > 1:
                    lesson.set_weight(step, old // 2, f"weight {old} to {old // 2}: the game was lost")
                elif step.entry and step.alternatives:
                    learn = step.entry.learn - HALVING
                    lesson.set_learn(step, learn, f"learn {step.entry.learn:+g} to {learn:+g}: the game was lost")


class Romi(Rule):
    """It learns from both sides, whichever it played."""

    def apply(self) -> None:
        lesson = self.lesson
        for step in lesson.decisions() if lesson.experience.result else ():
            won = lesson.score(step.position.turn) == 1
            old = step.entry.learn if step.entry else 0
            if won and not step.in_book:
                lesson.set_weight(step, 1, "copied from the winner")
            if (new := min(max(old + (BONUS if won else -BONUS), -LARGEST_BONUS), LARGEST_BONUS)) != old:
                lesson.set_learn(step, new, f"learn {old:+g} to {new:+g}: the {'winner' if won else 'loser'} played it")
