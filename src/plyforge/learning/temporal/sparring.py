"""TDLeaf against another player, as KnightCap learned on a chess server: from its own moves alone."""

from __future__ import annotations

import random
from collections.abc import Generator, Mapping
from typing import Any

from plyforge.arena.referee import Dice
from plyforge.core.chance import derive_seed
from plyforge.core.errors import PlyforgeError
from plyforge.core.game import CHANCE, game_score
from plyforge.core.position import Position
from plyforge.evaluation import Model
from plyforge.learning.selfplay.harvest import Batch, Harvest
from plyforge.learning.temporal.players import LeafStudent
from plyforge.players.seat import Seat
from plyforge.search.agent import Analysis, ForfeitError
from plyforge.search.scores import DECISIVE

MOST_FORFEITS = 5  # in a row


class Sparring:
    def __init__(self, opponent: Seat, model: Model, settings: Mapping[str, Any]) -> None:
        self.opponent, self.rules, self.forfeits = opponent, opponent.rules, 0
        self.harvest = Harvest(self.rules, settings["opening"], 0.0, settings["trace"])
        self.student = LeafStudent(self.harvest, model, settings)

    def _own_move(self, position: Position) -> int:
        student = self.student
        student.place(position)
        # With chance nothing can be foreseen, and to drop every piece of good luck would bias the values.
        if not student.linear and student.foreseen and student.keys[0] != student.foreseen:
            student.doubt_gain(position.turn)
        return student.choose(False)

    def play(self, model: Model, seed: int, number: int) -> Generator[None, None, tuple[Batch, float]]:
        """Yields after each of the opponent's moves. Gives what the game taught, and the learner's score."""
        student, side, seed = self.student, number % 2, derive_seed(seed, number)
        position, dice, generator, analyses = Position(self.rules), Dice(seed), random.Random(seed), list[Analysis]()
        opening, student.foreseen = generator.randint(0, self.harvest.opening), 0
        student.use(model, seed)
        student.limits.start()
        student.limits.hears_signals = False
        try:
            self.opponent.new_game(seed)
            while position.result is None:
                if position.turn == CHANCE:
                    position = dice.roll(position)
                elif position.ply < opening:
                    position = position.play(generator.choice(position.codes))
                elif position.turn == side:
                    position = position.play(self._own_move(position))
                else:
                    analyses.append(self.opponent.think(position))
                    position = position.play(analyses[-1].code)
                    yield
        except ForfeitError as error:
            self.forfeits, self.harvest.games = self.forfeits + 1, 1
            if self.forfeits >= MOST_FORFEITS:
                raise PlyforgeError(f"The opponent failed in {MOST_FORFEITS} games in a row: {error}") from None
            self.harvest.count = 0  # a forfeit says nothing about the positions
            return self.harvest.take(student.limits.nodes), 1.0
        result, self.forfeits = position.result, 0
        if not student.linear and position.parent and position.parent.turn != side and abs(student.score) < DECISIVE:
            student.doubt_gain(side)  # the opponent ended the game in a way that was not foreseen
        student.end_game(result)
        self.opponent.game_over(position, 1 - side, result, analyses)
        own = -result if side else result
        return self.harvest.take(student.limits.nodes), game_score(own)
