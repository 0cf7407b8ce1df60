"""Crafty's book learning (Hyatt): a loss bans the last choice, and otherwise the trend out of book scores the line.

Version 25.2 learns nothing from searches of depth 10 or less, and its values never reach its own thresholds. So
the depth factor is fixed at 10 here, the final division by 10 is dropped, and a value is spread as its comments
describe: in full at the last choice, then divided by the number of options at each choice going back.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from plyforge.memory.book.lesson import Lesson, Rule, Step

LOSS = -300
LARGEST_SCORE = 500
DEPTH_FACTOR = 10
RATING_STEP = 200
# By the learner's rating less the opponent's, from five steps below to five above.
IF_BEHIND = (0.00625, 0.0125, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35)
IF_AHEAD = (0.25, 0.2, 0.15, 0.1, 0.05, 0.025, 0.012, 0.006, 0.003, 0.001, 0)


def trend_value(scores: Sequence[float], rating_lead: int = 0, depth_factor: int = DEPTH_FACTOR) -> int:
    """A line is worth its highest score if that comes no earlier than its lowest, and otherwise its lowest."""
    highest = max(scores)
    lowest = min(scores)
    value = highest if highest in scores[scores.index(lowest) :] else lowest
    step = 5 + min(max(math.trunc(rating_lead / RATING_STEP), -5), 5)
    factor = (IF_BEHIND if value < 0 else IF_AHEAD)[step]
    return math.trunc(round(min(max(value, -LARGEST_SCORE), LARGEST_SCORE) * factor * depth_factor, 6))


class Crafty(Rule):
    searches = True
    adds_moves = False

    def _choices(self, side: int) -> list[Step]:
        return [step for step in self.lesson.book_moves(side) if step.alternatives]

    def prepare(self) -> None:
        for side in self.lesson.experience.sides:
            if self.lesson.score(side) and self._choices(side):
                self.lesson.trend(side)

    def apply(self) -> None:
        lesson = self.lesson
        for side in lesson.experience.sides:
            if not (choices := self._choices(side)):
                continue
            if lesson.score(side):
                scores = lesson.trend(side)
                own = lesson.experience.ratings[side]
                other = lesson.experience.ratings[1 - side]
                value = trend_value(scores, own - other if own and other else 0)
                _spread(
                    lesson, choices, value, f"out of book the score went from {scores[0]:+.0f} to {scores[-1]:+.0f}"
                )
                self._ban_dead_end(side, choices)
            else:
                _spread(lesson, choices, LOSS, "the game was lost")
                lesson.ban(choices[-1], "banned: the last book move with an alternative in a lost game")

    def _ban_dead_end(self, side: int, choices: list[Step]) -> None:
        for step in self.lesson.own(side):
            if any(move.banned for move in step.known) and not any(move.playable for move in step.known):
                if earlier := [choice for choice in choices if choice.position.ply < step.position.ply]:
                    self.lesson.ban(earlier[-1], "banned: it leads to a position whose moves are all banned")
                return


def _spread(lesson: Lesson, choices: list[Step], value: float, cause: str) -> None:
    for step in reversed(choices):
        old = step.entry.learn if step.entry else 0
        if (new := round((old + value) / 2 if old else value, 1)) != old:
            lesson.set_learn(step, new, f"learn {old:+g} to {new:+g}: {cause}")
        value /= 1 + step.alternatives
