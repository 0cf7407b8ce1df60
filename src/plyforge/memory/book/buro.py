"""Buro's book learning: the game joins the graph, and each of its positions gets its best untried move as a leaf."""

from __future__ import annotations

import collections
import dataclasses

from plyforge.game.game import game_score
from plyforge.game.turns import CHANCE
from plyforge.memory.book.graph import DRAW, RESULT, Leaf, for_mover
from plyforge.memory.book.judge import survey_of
from plyforge.memory.book.lesson import LONGEST_LINE, Lesson, Rule, Step

LONGEST_WITH_CHANCE = 24  # plies; dice hardly ever repeat a longer line


class Buro(Rule):
    searches = True

    def __init__(self, lesson: Lesson) -> None:
        super().__init__(lesson)
        self.steps = lesson.steps[: LONGEST_WITH_CHANCE if lesson.book.rules.facts.has_chance else LONGEST_LINE]
        self.leaves: dict[int, list[Leaf]] = {}

    def prepare(self) -> None:
        taken = collections.defaultdict(set)
        for step in self.steps:
            taken[step.key].add(step.after.last_code)
        for step in self.steps:
            if step.position.turn != CHANCE and step.key not in self.leaves:
                survey = survey_of(step.position, step.known, taken[step.key])
                if step.after.turn == CHANCE and not (step.entry and step.entry.kind):  # for the outcomes not seen
                    survey = dataclasses.replace(survey, each={step.after.last_code: (0, 0), **survey.each})
                self.leaves[step.key] = self.lesson.judge.leaves(survey)

    def _value(self, step: Step) -> float | None:
        return next((edge.value for edge in self.lesson.book.graph.edges(step.key) if edge.move == step.name), None)

    def apply(self) -> None:
        lesson = self.lesson
        graph = self.lesson.book.graph
        score = game_score(self.lesson.experience.result)
        before = [self._value(step) for step in self.steps]
        estimate = DRAW
        for step in self.steps:
            if step.position.turn == CHANCE:
                graph.add_outcomes(step.position, estimate, grown=False)
            else:
                graph.add_leaves(step.position, [*self.leaves[step.key], Leaf(step.name, score, RESULT)], grown=False)
            estimate = self._value(step) or 0.0
        for step, following in zip(self.steps, self.steps[1:], strict=False):
            graph.link(step.key, step.name, following.key)
        if self.steps:
            graph.end(self.steps[-1].key, self.steps[-1].name, score)
        graph.back_up(step.key for step in reversed(self.steps))
        outcome = "a draw" if score == DRAW else f"{lesson.book.rules.player_names[score < DRAW]} won"
        for step, old in zip(self.steps, before, strict=True):
            if (turn := step.position.turn) != CHANCE and (new := self._value(step) or 0.0) != old:
                was = "added at" if old is None else f"value {for_mover(old, turn):.1%} to"
                lesson.explain(step, f"{was} {for_mover(new, turn):.1%}: {outcome}")
