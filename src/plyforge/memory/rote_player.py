"""The key `memory=FILE`: a player's searches consult the file's records, and add to them."""

from __future__ import annotations

import dataclasses
import logging
import time
from typing import Any

import numpy as np

from plyforge.evaluation.model import Model
from plyforge.evaluation.remembered import RECORD, Remembered, RoteTable
from plyforge.game.position import Position
from plyforge.memory.rote import RoteWriter
from plyforge.memory.rote_file import COUNTERS, RoteFile, memory_path
from plyforge.search.agent import Agent, Analysis, Request, Wrapper
from plyforge.search.depth_first import DepthFirst
from plyforge.search.lines import LINE_LENGTH
from plyforge.search.proofs import PATH_DEPENDENT

SAVE_SECONDS = 5.0  # within a game

log = logging.getLogger("plyforge")
_warned: set[tuple[Any, ...]] = set()


class RoteMemory:
    """One seat's copy of a file's records. It trades changes with the file after each game, and every few seconds."""

    def __init__(self, name: Any, model: Model) -> None:
        """A model that is itself a rote run lends its records, and the evaluator that made them."""
        self.lent = model.table.records() if isinstance(model, Remembered) else np.zeros(0, RECORD)
        inner = model.inner if isinstance(model, Remembered) else model
        self.model = Remembered(inner, RoteTable(), refreshes=True)
        self.writer = RoteWriter(self.model)
        self.file = RoteFile(memory_path(name), inner)
        self.saved = dict.fromkeys(COUNTERS, 0)
        self.saved_at = 0.0
        self.save()
        if (stale := self.file.stale()) and (case := (self.file.path, inner.fingerprint)) not in _warned:
            _warned.add(case)
            log.warning(
                "%s holds %s records by another evaluator (%s) than this player's. They are kept, but not used.",
                self.file.path,
                f"{sum(stale.values()):,}",
                ", ".join(stale),
            )

    def note(self, analysis: Analysis, depth: int) -> None:
        """Of a search of all the position's moves."""
        line = analysis.lines[0]
        rules = self.model.rules
        if line.value is None or (line.estimate is None and not (line.exact or line.plies_to_result)):
            return  # it is in neither the evaluator's units nor proven
        codes: list[int] = []
        end = analysis.position
        for code in line.codes[: LINE_LENGTH - 1]:
            if code not in end.codes:
                break
            codes.append(code)
            end = end.play(code)
        if end.over and end.codes:
            return  # a repetition or a counter decided it, and another path here may not have them
        value = self.model.value_of_result(line.value) if line.estimate is None else line.estimate
        self.model.table.make_room(2)
        root = rules.record(analysis.position.state)
        self.writer.note(root, np.array(codes, np.int64), len(codes), value, depth, True)
        if time.monotonic() - self.saved_at > SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        table = self.model.table
        totals = counters(self.model, self.writer)
        if totals["moves"] > self.saved["moves"]:
            self.file.write(table.take_changes(), {name: totals[name] - self.saved[name] for name in COUNTERS})
            self.saved = totals
        records, afresh = self.file.news()
        if afresh:
            table.replace(self.lent, len(records))
        table.merge(records)
        table.clock = self.file.clock
        self.saved_at = time.monotonic()

    def close(self) -> None:
        try:
            if self.writer.moves > self.saved["moves"]:
                self.save()
        finally:
            self.saved["moves"] = self.writer.moves
            self.file.close()


class RotePlayer(Wrapper):
    """`inner` must search with the memory's model."""

    def __init__(self, inner: Agent, memory: RoteMemory) -> None:
        super().__init__(inner)
        search: Any = inner
        while search and not isinstance(search, DepthFirst):
            search = getattr(search, "inner", None) or vars(search).get("search")
        self.memory = memory
        self.search = search

    def think(self, position: Position, request: Request) -> Analysis:
        """It notes the last whole iteration, since the answer may rest on part of one, or be weakened on purpose."""
        whole: list[Analysis] = []

        def report(analysis: Analysis) -> None:
            whole[:] = [] if self.search.root.moves[0].flags & PATH_DEPENDENT else [analysis]
            if request.report:
                request.report(analysis)

        answer = self.inner.think(position, dataclasses.replace(request, report=report) if self.search else request)
        if whole and not request.among:
            self.memory.note(whole[0], whole[0].depth)
        elif not self.search and answer.depth and not request.among:
            self.memory.note(answer, 1)  # a selective search vouches for no depth
        return answer

    def game_over(self, end: Position, side: int, result: float, analyses: list[Analysis]) -> None:
        super().game_over(end, side, result, analyses)
        self.memory.save()

    def last_lessons(self) -> list[str]:
        memory = self.memory
        lesson = f"The memory {memory.file.path.name} now holds {memory.model.table.count:,} positions."
        return [lesson, *super().last_lessons()]

    def close(self) -> None:
        try:
            self.memory.close()
        finally:
            super().close()


def counters(model: Remembered, writer: RoteWriter) -> dict[str, int]:
    uses = {name: sum(getattr(each, name) for each in model.evaluators) for name in ("lookups", "hits")}
    return {"moves": writer.moves, "depth_sum": writer.depth_sum, **uses}
