"""Levels for people. A low level looks less far and misjudges a little, so its mistakes are plausible moves."""

from __future__ import annotations

import dataclasses
import math
import random
from typing import NamedTuple

from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.search.agent import ALL_MOVES, Agent, Analysis, Line, Request, Wrapper

TOP_LEVEL = 10
SUREST = 1e-4  # the least chance of winning or losing that is told apart


class Level(NamedTuple):
    depth: int | None
    nodes: int
    temperature: float  # a move that is so many logits worse is chosen e times less often
    candidates: int = ALL_MOVES  # the best moves, among which it chooses


LEVELS = (
    Level(1, 20_000, 1.0),
    Level(1, 20_000, 0.45),
    Level(2, 20_000, 0.3),
    Level(2, 20_000, 0.15),
    Level(3, 20_000, 0.1),
    Level(4, 40_000, 0.05),
    Level(None, 3_000, 0),
    Level(None, 20_000, 0),
    Level(None, 150_000, 0),
)
# With chance, moves differ far less, and depth brings little.
CHANCE_LEVELS = (
    *(Level(1, 20_000, temperature) for temperature in (0.3, 0.16, 0.1, 0.07, 0.05, 0.033, 0.02, 0)),
    Level(2, 50_000, 0),
)


def _logit(rules: Rules, line: Line) -> float:
    if rules.players == 1:  # there is no chance of winning, so a typical score stands for a logit
        return float((line.value or 0) / rules.facts.typical_result)
    chance = min(max(line.win_chance or 0, SUREST), 1 - SUREST)
    return math.log(chance / (1 - chance))


def level_of(rules: Rules, number: int) -> Level:
    return (CHANCE_LEVELS if rules.facts.has_chance else LEVELS)[number - 1]


class Handicapped(Wrapper):
    def __init__(self, search: Agent, level: Level) -> None:
        super().__init__(search)
        self.level = level
        self.random = random.Random(0)

    def new_game(self, seed: int) -> None:
        super().new_game(seed)
        self.random.seed(seed)

    def think(self, position: Position, request: Request) -> Analysis:
        depth, nodes, temperature, candidates = self.level
        limited = dataclasses.replace(
            request,
            depth=min(filter(None, (depth, request.depth)), default=None),
            nodes=min(nodes, request.nodes or nodes),
            lines=candidates if temperature and len(position.codes) > 1 else request.lines,
        )
        analysis = self.inner.think(position, limited)
        lines = list(analysis.lines)
        if temperature and not lines[0].plies_to_result:  # it always takes a win that it sees
            logits = [_logit(position.rules, line) for line in lines]
            weights = [math.exp((logit - max(logits)) / temperature) for logit in logits]
            chosen = lines.pop(self.random.choices(range(len(lines)), weights)[0])
            lines.insert(0, dataclasses.replace(chosen, exact=chosen.exact and chosen is analysis.lines[0]))
        return dataclasses.replace(analysis, lines=tuple(lines[: request.lines]))
