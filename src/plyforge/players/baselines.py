"""The player that moves at random."""

from __future__ import annotations

import random
from typing import ClassVar

from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.search.agent import ANY_NUMBER, Agent, Analysis, Line, Request


class RandomMover(Agent):
    players: ClassVar[range] = ANY_NUMBER
    evaluates: ClassVar[bool] = False

    def __init__(self, rules: Rules) -> None:
        self.random = random.Random(0)

    def new_game(self, seed: int) -> None:
        self.random.seed(seed)

    def think(self, position: Position, request: Request) -> Analysis:
        return Analysis(position, (Line((self.random.choice(request.among or position.codes),)),), reason="at random")
