"""TDLeaf against another player, as KnightCap learned on a chess server: from its own moves alone."""

from __future__ import annotations

import random
from collections.abc import Generator, Mapping
from typing import Any

from plyforge.arena.referee import Dice
from plyforge.errors import PlyforgeError
from plyforge.evaluation import Model
from plyforge.game.game import game_score
from plyforge.game.position import Position
from plyforge.game.turns import CHANCE
from plyforge.learning.episodes.replay_actor import Batch
from plyforge.learning.temporal.actors import LeafActor
from plyforge.players.resignation import ResignedError
from plyforge.players.seat import Seat
from plyforge.search.agent import Analysis, ForfeitError
from plyforge.search.ordering import NO_MOVE
from plyforge.search.scores import DECISIVE

MOST_FORFEITS = 5  # in a row


class SparringActor(LeafActor):
    """Plays one side. It is stepped from Python, which supplies the dice, the opening and the opponent's moves."""

    side: int
    given_move: int  # for the next step, or NO_MOVE if the actor is to choose
    last_move: int
    last_mover: int
    result: float  # for player 0

    def __init__(self, model: Model, settings: Mapping[str, Any]) -> None:
        super().__init__(model, settings)
        self.longest = self.rules.max_plies + 1

    def ignore_gain(self) -> None:
        """The opponent's move was not foreseen, so a gain that follows is its blunder, and teaches nothing."""
        # With chance nothing can be foreseen, and to drop every piece of good luck would bias the values.
        if self.trajectory.length and not self.scale.linear:
            self.trajectory.last().ignored_sign = 1 - 2 * self.side

    def begin(self) -> None:
        self.search.foreseen = 0

    def choose(self, count: int) -> int:
        self.last_mover = self.position().turn
        if self.given_move != NO_MOVE:
            return self.given_move
        if self.search.foreseen and self.search.foreseen != self.path.keys[0]:
            self.ignore_gain()
        return self.best_move()

    def observe(self, move: int) -> None:
        self.last_move = move

    def finish(self, result: float) -> None:
        self.result = result
        if self.last_mover != self.side and abs(self.score) < DECISIVE:
            self.ignore_gain()
        super().finish(result)


class Sparring:
    def __init__(self, opponent: Seat, model: Model, settings: Mapping[str, Any]) -> None:
        self.opponent = opponent
        self.actor = SparringActor(model, settings)
        self.forfeits = 0  # in a row

    def play(self, model: Model, seed: int, side: int) -> Generator[None, None, tuple[Batch, float]]:
        """Play one game, and return its examples and the learner's score. Yield after each of the opponent's moves."""
        actor = self.actor
        actor.side = side
        actor.search.use(model, seed)
        actor.limits.start()
        actor.limits.hears_signals = False
        actor.begin_episode()
        try:
            yield from self._relay_moves(seed)
        except ResignedError:
            self.forfeits = 0
            actor.truncate()
            return actor.take_batch(1), 1.0
        except ForfeitError as error:
            self.forfeits += 1
            if self.forfeits >= MOST_FORFEITS:
                raise PlyforgeError(f"The opponent failed in {MOST_FORFEITS} games in a row: {error}") from None
            actor.abandon()  # a forfeit says nothing about the positions
            return actor.take_batch(1), 1.0
        self.forfeits = 0
        return actor.take_batch(1), game_score(-actor.result if side else actor.result)

    def _relay_moves(self, seed: int) -> Generator[None, None, None]:
        """Keep a `Position`, which is what a player reads, in step with the actor's game."""
        actor = self.actor
        position = Position(actor.rules)
        dice = Dice(seed)
        generator = random.Random(seed)
        opening = generator.randint(0, actor.longest_opening)
        analyses: list[Analysis] = []
        self.opponent.new_game(seed)
        while True:
            if position.over:
                actor.given_move = NO_MOVE
            elif position.turn == CHANCE:
                actor.given_move = dice.roll(position).last_code
            elif position.ply < opening:
                actor.given_move = generator.choice(position.codes)
            elif position.turn == actor.side:
                actor.given_move = NO_MOVE
            else:
                analyses.append(self.opponent.think(position))
                actor.given_move = analyses[-1].code
                yield
            if not actor.step():
                break
            position = position.play(actor.last_move)
        self.opponent.game_over(position, 1 - actor.side, actor.result, analyses)
