"""A player with tables. Where they settle the position it plays their move, and elsewhere its search asks them."""

from __future__ import annotations

import dataclasses
import time

from plyforge.game.position import Position
from plyforge.search.agent import Agent, Analysis, Line, Request, Wrapper
from plyforge.solving.strategy import has_spent_others
from plyforge.solving.tables import Bounds, Tables, best_play, bounds_by_move, line_of_result, reaches, settled_move

SHOWN_PLIES = 4  # of a line; each takes a look at every move, in Python


class TablePlayer(Wrapper):
    def __init__(self, inner: Agent, tables: Tables) -> None:
        super().__init__(inner)
        self.tables = tables

    def think(self, position: Position, request: Request) -> Analysis:
        began = time.perf_counter()
        own = self.tables.bounds(position).seen_by(position)
        if own == Bounds():
            return self.search(position, request)
        moves = bounds_by_move(self.tables, position, request.among)
        settled = settled_move(self.tables, position, moves)

        # 1. The tables' own order makes progress in a win, and holds out longest in a loss.
        wanted = list(moves)[: request.lines]
        if settled and all(moves[code].is_exact for code in wanted[1:]):
            results = {code: moves[code] for code in wanted} | {settled[0]: settled[1]}
            lines = tuple(self.line(position, code, result) for code, result in results.items())
            analysis = Analysis(position, lines, 0, len(moves), time.perf_counter() - began, "tables")
            if request.report:
                request.report(analysis)
            return analysis

        # 2. Otherwise the search chooses, among the moves that keep what the position is known to be worth.
        safe = tuple(code for code, bounds in moves.items() if reaches(bounds.low, own.low))
        if 0 < len(safe) < len(moves) and request.lines == 1 and own.low > -position.rules.result_bound:
            request = dataclasses.replace(request, among=safe, lenient=True)
        return self.search(position, request)

    def search(self, position: Position, request: Request) -> Analysis:
        analysis = self.inner.think(position, request)
        return dataclasses.replace(analysis, lines=tuple(self.told(position, line) for line in analysis.lines))

    def is_sure(self, position: Position, value: float | None) -> bool:
        """The tables know nothing of how the game came here, and an earlier repetition may spoil a win."""
        return not value or (self.tables.heeds_counters and not has_spent_others(position))

    def line(self, position: Position, code: int, result: Bounds) -> Line:
        end = best_play(self.tables, position.play(code), SHOWN_PLIES - 1)
        codes = tuple(each.last_code for each in end.line()[position.ply + 1 :])
        facts = position.rules.facts
        has_distance = self.tables.knows_distances and not facts.graded and not facts.has_chance
        plies = result.plies + 1 if has_distance and result.plies is not None else None
        return line_of_result(position, codes, result.low, self.is_sure(position, result.low), plies)

    def told(self, position: Position, line: Line) -> Line:
        """A search takes a position in the tables for the end of the game, so its count of plies may be short."""
        end = position
        for code in line.codes if line.plies_to_result else ():
            end = end.play(code) if code in end.codes else end
        if end.over:
            return line
        return dataclasses.replace(line, exact=line.exact and self.is_sure(position, line.value), plies_to_result=None)
